//! From what a file lists to a mesh: one index per corner, and triangles only.

use super::omissions::{Omissions, Part};
use super::{MAX_VERTICES, Model, ModelError, Result};
use crate::geometry::topology::triangulate;
use crate::geometry::{Attribute, Color, Mesh, Mode};
use foldhash::HashMap;
use glam::{DVec4, Vec3};
use std::mem::take;

pub const NONE: u32 = u32::MAX;
/// Fills a normal or a texture coordinate that the file does not give.
pub const UNKNOWN: f32 = f32::NAN;

#[derive(Default)]
pub struct Listing {
    pub positions: Vec<[f32; 3]>,
    /// One for each position or none, from 0 to 1 or from 0 to 255.
    pub colors: Vec<[f32; 4]>,
    pub colors_reach_255: bool,
    pub tex_coords: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// The position at each corner of each face.
    pub corners: Vec<u32>,
    /// Each corner's texture coordinate and normal, or `NONE`. Empty if those go with the positions.
    pub corner_extras: Vec<[u32; 2]>,
    pub face_sizes: Vec<u32>,
    /// Two positions for each line, used if there are no faces.
    pub edges: Vec<u32>,
    /// The positions that could not be read, in order.
    pub unreadable: Vec<u32>,
    /// How the file numbers its vertices, which messages follow.
    pub counts_from_1: bool,
    pub omissions: Omissions,
}

impl Listing {
    pub fn assemble(mut self) -> Result<Model> {
        self.drop_bad_faces();
        if self.face_sizes.is_empty() {
            self.check_without_faces()?;
        } else if !self.edges.is_empty() {
            self.omissions.note(Part::Lines, || "a mesh has triangles or lines, and this file has both".into());
        }
        self.split_vertices();
        if self.positions.len() > MAX_VERTICES {
            return Err(ModelError(format!("it has more than {MAX_VERTICES} vertices")));
        }
        let mut mesh = Mesh::default();
        let (mode, indices) = match (self.face_sizes.is_empty(), self.edges.is_empty()) {
            (false, _) => (Mode::Triangles, triangulate(&self.positions, take(&mut self.corners), &self.face_sizes)),
            (true, false) => (Mode::Lines, take(&mut self.edges)),
            (true, true) => (Mode::Points, Vec::new()),
        };
        self.fill_unknowns(if mode == Mode::Triangles { &indices } else { &[] });
        mesh.mode = mode;
        mesh.set(Attribute::Indices, indices);
        let to_255 = if self.colors_reach_255 { 1.0 } else { 255.0 };
        let color =
            |channels: &[f32; 4]| u32::from_ne_bytes(Color(DVec4::from(channels.map(f64::from)) * to_255).to_rgba());
        let count = self.positions.len();
        let arrays = [
            (Attribute::Colors, self.colors.iter().map(color).collect()),
            (Attribute::Vertices, into_words(self.positions)),
            (Attribute::TexCoords, into_words(self.tex_coords)),
            (Attribute::Normals, into_words(self.normals)),
        ];
        for (attribute, words) in
            arrays.into_iter().filter(|(attribute, words)| words.len() == count * attribute.words())
        {
            mesh.set(attribute, words);
        }
        Ok(Model { mesh, warnings: self.omissions.warnings() })
    }

    /// Leaves out each face that has too few corners, or a corner with no position.
    pub fn drop_bad_faces(&mut self) {
        let count = self.positions.len();
        let all_in_range = (self.corners.iter().copied().fold(0, u32::max) as usize) < count;
        let all_have_area = self.face_sizes.iter().copied().fold(3, u32::min) == 3;
        if all_in_range && all_have_area && self.unreadable.is_empty() {
            return;
        }
        let corners = take(&mut self.corners);
        let extras = take(&mut self.corner_extras);
        let is_absent = |corner: &u32| *corner as usize >= count || self.unreadable.binary_search(corner).is_ok();
        let mut end = 0;
        for size in take(&mut self.face_sizes) {
            let face = end..end + size as usize;
            end = face.end;
            let absent = corners[face.clone()].iter().copied().find(is_absent);
            if size >= 3 && absent.is_none() {
                self.face_sizes.push(size);
                self.corners.extend(&corners[face.clone()]);
                self.corner_extras.extend(extras.get(face).unwrap_or_default());
                continue;
            }
            self.omissions.note(Part::Face, || match absent {
                None => format!("a face has {size} of at least 3 corners"),
                Some(index) => bad_corner("face", index, count, self.counts_from_1),
            });
        }
        // Those vertices stay, so that the others keep their numbers. They must not stretch the model's bounds.
        if let Some(&used) = self.corners.first() {
            for vertex in take(&mut self.unreadable) {
                self.positions[vertex as usize] = self.positions[used as usize];
            }
        }
    }

    /// With no triangle to show for it, a fault is an error and not a warning.
    fn check_without_faces(&self) -> Result<()> {
        if let Some(cause) = self.omissions.first_cause(&[Part::Vertex, Part::Face, Part::Lines]) {
            return Err(ModelError(cause.into()));
        }
        let count = self.positions.len();
        match self.edges.iter().copied().max().filter(|index| *index as usize >= count) {
            Some(index) => Err(ModelError(bad_corner("line", index, count, self.counts_from_1))),
            None => Ok(()),
        }
    }

    /// A vertex with no normal gets that of the triangles round it.
    fn fill_unknowns(&mut self, triangles: &[u32]) {
        for tex_coord in self.tex_coords.iter_mut().filter(|tex_coord| is_unknown(tex_coord)) {
            *tex_coord = [0.0; 2];
        }
        if self.normals.len() != self.positions.len() || !self.normals.iter().any(is_unknown) {
            return;
        }
        let mut sums = vec![Vec3::ZERO; self.positions.len()];
        for triangle in triangles.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|corner| Vec3::from(self.positions[corner as usize]));
            triangle.iter().for_each(|corner| sums[*corner as usize] += (b - a).cross(c - a));
        }
        for (normal, sum) in self.normals.iter_mut().zip(sums).filter(|(normal, _)| is_unknown(normal)) {
            *normal = sum.normalize_or_zero().into();
        }
    }

    /// A position that corners use with different extras becomes several vertices. The first keeps its place.
    fn split_vertices(&mut self) {
        if self.corner_extras.is_empty() {
            return;
        }
        let mut extras: Vec<Option<[u32; 2]>> = vec![None; self.positions.len()];
        let mut copies = HashMap::default();
        for (corner, wanted) in self.corners.iter_mut().zip(&self.corner_extras) {
            let original = *corner as usize;
            if extras[original].get_or_insert(*wanted) != wanted {
                *corner = *copies.entry((*corner, *wanted)).or_insert_with(|| {
                    self.positions.push(self.positions[original]);
                    self.colors.extend(self.colors.get(original).copied());
                    extras.push(Some(*wanted));
                    extras.len() as u32 - 1
                });
            }
        }
        let picked = |which: usize| extras.iter().map(move |extra| extra.map(|extra| extra[which]));
        self.tex_coords = per_vertex(&self.tex_coords, picked(0), |index| {
            self.omissions.note(Part::TexCoords, || not_listed("texture coordinate", index, self.tex_coords.len()));
        });
        self.normals = per_vertex(&self.normals, picked(1), |index| {
            self.omissions.note(Part::Normals, || not_listed("normal", index, self.normals.len()));
        });
    }
}

fn into_words<const N: usize>(items: Vec<[f32; N]>) -> Vec<u32> {
    bytemuck::cast_vec(items.into_flattened())
}

fn is_unknown<const N: usize>(item: &[f32; N]) -> bool {
    item.iter().any(|value| value.is_nan())
}

/// Why a face or a line cannot use this one of `count` vertices.
fn bad_corner(owner: &str, index: u32, count: usize, counts_from_1: bool) -> String {
    if index == NONE {
        return format!("a {owner} has a corner that is not the number of a vertex");
    }
    let uses = format!("a {owner} uses vertex {}", index + u32::from(counts_from_1));
    if (index as usize) < count {
        format!("{uses}, which was left out")
    } else if counts_from_1 {
        format!("{uses}, but there are only {count}")
    } else {
        format!("{uses}, but there are only {count}, numbered from 0")
    }
}

fn not_listed(what: &str, index: u32, count: usize) -> String {
    format!("a face uses {what} {}, but the file has {count}", u64::from(index) + 1)
}

/// `indices` has `None` for a vertex that no face uses. The result is empty if no face has any such item.
fn per_vertex<const N: usize>(
    listed: &[[f32; N]],
    indices: impl Iterator<Item = Option<u32>> + Clone,
    mut on_absent: impl FnMut(u32),
) -> Vec<[f32; N]> {
    let used = indices.clone().flatten();
    if let Some(absent) = used.clone().find(|index| *index != NONE && *index as usize >= listed.len()) {
        on_absent(absent);
    }
    if !used.into_iter().any(|index| (index as usize) < listed.len()) {
        return Vec::new();
    }
    // A vertex that no face uses keeps what is listed in its place.
    let look_up = |(vertex, index): (usize, Option<u32>)| listed.get(index.map_or(vertex, |index| index as usize));
    indices.enumerate().map(|entry| look_up(entry).copied().unwrap_or([UNKNOWN; N])).collect()
}
