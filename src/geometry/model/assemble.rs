//! From what a file lists to a mesh: one index per corner, and triangles only.

use super::{MAX_VERTICES, ModelError, Result};
use crate::geometry::topology::triangulate;
use crate::geometry::{Attribute, Color, Mesh, Mode};
use foldhash::HashMap;
use glam::DVec4;

pub const NONE: u32 = u32::MAX;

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
}

impl Listing {
    pub fn assemble(mut self) -> Result<Mesh> {
        let count = self.positions.len();
        if let Some(index) =
            self.corners.iter().chain(&self.edges).copied().max().filter(|index| *index as usize >= count)
        {
            return Err(ModelError(format!("a face uses vertex {}, but there are only {count}", u64::from(index) + 1)));
        }
        self.split_vertices()?;
        if self.positions.len() > MAX_VERTICES {
            return Err(ModelError(format!("it has more than {MAX_VERTICES} vertices")));
        }
        let mut mesh = Mesh::default();
        let (mode, indices) = match (self.face_sizes.is_empty(), self.edges.is_empty()) {
            (false, _) => (Mode::Triangles, triangulate(&self.positions, self.corners, &self.face_sizes)),
            (true, false) => (Mode::Lines, self.edges),
            (true, true) => (Mode::Points, Vec::new()),
        };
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
        Ok(mesh)
    }

    /// A position that corners use with different extras becomes several vertices. The first keeps its place.
    fn split_vertices(&mut self) -> Result<()> {
        if self.corner_extras.is_empty() {
            return Ok(());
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
        let picked = |which: usize| extras.iter().map(move |extra| extra.map_or(NONE, |extra| extra[which]));
        self.tex_coords = per_vertex(&self.tex_coords, picked(0), "texture coordinate")?;
        self.normals = per_vertex(&self.normals, picked(1), "normal")?;
        Ok(())
    }
}

fn into_words<const N: usize>(items: Vec<[f32; N]>) -> Vec<u32> {
    bytemuck::cast_vec(items.into_flattened())
}

fn per_vertex<const N: usize>(
    listed: &[[f32; N]],
    indices: impl Iterator<Item = u32> + Clone,
    what: &str,
) -> Result<Vec<[f32; N]>> {
    if indices.clone().all(|index| index == NONE) {
        return Ok(Vec::new());
    }
    let look_up = |(vertex, index): (usize, u32)| match listed.get(index as usize) {
        Some(item) => Ok(*item),
        // A vertex that no face uses keeps what is listed in its place.
        None if index == NONE => Ok(listed.get(vertex).copied().unwrap_or([0.0; N])),
        None => Err(ModelError(format!("a face uses {what} {}, but there are only {}", index + 1, listed.len()))),
    };
    indices.enumerate().map(look_up).collect()
}
