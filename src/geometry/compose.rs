//! Building a mesh from others, and working out its normals.

use super::array::NumArray;
use super::{Attribute, Mesh, MeshError, Mode, Named, topology};
use crate::checkpoint;
use foldhash::HashMap;
use glam::{DAffine3, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Shading {
    Flat,
    #[default]
    Smooth,
}

pub fn vector_words(vector: Vec3) -> [u32; 3] {
    vector.to_array().map(f32::to_bits)
}

impl Mesh {
    pub fn vectors(&self, attribute: Attribute) -> impl Iterator<Item = Vec3> {
        self.words(attribute).as_chunks().0.iter().map(|words| Vec3::from(words.map(f32::from_bits)))
    }

    /// The mode in which it can be joined to others, and its indices in that mode.
    fn as_list(&self) -> (Mode, Vec<u32>) {
        let all = 0..self.len(self.elements());
        match self.mode {
            mode if mode.is_filled() => (Mode::Triangles, topology::triangles(self, mode, all)),
            Mode::Points => (Mode::Points, topology::vertex_numbers(self, all)),
            mode => (Mode::Lines, topology::segments(self, mode, all)),
        }
    }

    /// Adds a transformed copy of `part`, in time that does not grow with this mesh. Both must
    /// have been checked. Where only one has an array, the other gets white, or zeros.
    pub fn append(&mut self, part: &Self, transform: DAffine3) -> Result<(), MeshError> {
        let (before, added) = (self.len(Attribute::Vertices), part.len(Attribute::Vertices));
        if added == 0 {
            return Ok(());
        }
        let (mode, mut indices) = part.as_list();
        let differs = |(name, theirs): &(&_, &Named)| {
            self.named
                .get(*name)
                .is_some_and(|ours| (ours.width(), ours.per_instance) != (theirs.width(), theirs.per_instance))
        };
        if let Some((name, _)) = part.named.iter().find(differs) {
            return Err(MeshError::Unlike(name.to_string()));
        }
        let is_list = self.mode == mode
            && self.elements() == Attribute::Indices
            && mode.usable(self.len(Attribute::Indices)) == self.len(Attribute::Indices);
        if before > 0 && !is_list {
            let (own_mode, own_indices) = self.as_list();
            if own_mode != mode {
                return Err(MeshError::Modes(self.mode.into(), part.mode.into()));
            }
            self.set(Attribute::Indices, own_indices);
        }
        self.mode = mode;

        let turn = transform.matrix3.inverse().transpose().as_mat3();
        if mode == Mode::Triangles && turn.determinant() < 0.0 {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.reverse());
        }
        indices.iter_mut().for_each(|index| *index += before as u32);
        self.extend(Attribute::Indices, &indices);
        let moved =
            part.vectors(Attribute::Vertices).map(|point| transform.transform_point3(point.as_dvec3()).as_vec3());
        self.extend(Attribute::Vertices, &moved.flat_map(vector_words).collect::<Vec<_>>());
        let normals: Vec<_> = part
            .vectors(Attribute::Normals)
            .flat_map(|normal| vector_words((turn * normal).normalize_or_zero()))
            .collect();
        let arrays = [
            (Attribute::Normals, &normals[..], 0),
            (Attribute::TexCoords, part.words(Attribute::TexCoords), 0),
            (Attribute::Colors, part.words(Attribute::Colors), u32::MAX),
        ];
        for (attribute, words, blank) in arrays {
            if !words.is_empty() || self.len(attribute) > 0 {
                self.extend(attribute, &vec![blank; (before - self.len(attribute)) * attribute.words()]);
                self.extend(attribute, words);
                self.extend(attribute, &vec![blank; added * attribute.words() - words.len()]);
            }
        }

        for (name, theirs) in part.named.iter().filter(|(_, named)| !named.per_instance) {
            let empty = || Named { values: theirs.values.rows(&[]), per_instance: false };
            let ours = &mut self.named.entry(name.clone()).or_insert_with(empty).values;
            ours.pad_rows(before);
            ours.push_rows(theirs.values.values());
        }
        self.named
            .values_mut()
            .filter(|named| !named.per_instance)
            .for_each(|named| named.values.pad_rows(before + added));
        Ok(())
    }

    /// It must have been checked. Flat normals give each triangle vertices of its own.
    pub fn compute_normals(&mut self, shading: Shading) -> Result<(), MeshError> {
        let (Mode::Triangles, corners) = self.as_list() else { return Err(MeshError::NoFaces(self.mode.into())) };
        let points: Vec<_> = self.vectors(Attribute::Vertices).collect();
        let triangles = corners.as_chunks::<3>().0.iter().map(|corners| corners.map(|corner| points[corner as usize]));
        let facing = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize_or_zero();
        let normals = match shading {
            Shading::Flat => {
                // A position, a normal, a colour and texture coordinates for each.
                checkpoint::reserve(corners.len() * 9 * size_of::<u32>())?;
                let normals = triangles.flat_map(|triangle| [vector_words(facing(triangle)); 3]).flatten().collect();
                *self = self.with_vertices(&corners);
                normals
            }
            Shading::Smooth => {
                // Vertices in one place share a normal, so that a seam in the texture does not show.
                let place = |point: Vec3| vector_words(point + 0.0);
                let mut sums: HashMap<_, Vec3> = HashMap::default();
                for (number, triangle @ [a, b, c]) in triangles.enumerate() {
                    checkpoint::at_step(number)?;
                    let normal = facing(triangle);
                    for [at, next, last] in
                        [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|_| normal != Vec3::ZERO)
                    {
                        *sums.entry(place(at)).or_default() += normal * (next - at).angle_between(last - at);
                    }
                }
                let mut normals = Vec::with_capacity(points.len() * 3);
                for (number, point) in points.iter().enumerate() {
                    checkpoint::at_step(number)?;
                    let sum = sums.get(&place(*point)).copied().unwrap_or_default();
                    normals.extend(vector_words(sum.normalize_or_zero()));
                }
                normals
            }
        };
        self.set(Attribute::Normals, normals);
        Ok(())
    }

    /// Unindexed triangles, from the vertices with these numbers.
    fn with_vertices(&self, numbers: &[u32]) -> Self {
        let mut mesh = Self::default();
        for attribute in [Attribute::Vertices, Attribute::Colors, Attribute::TexCoords]
            .into_iter()
            .filter(|attribute| self.len(*attribute) > 0)
        {
            let (words, width) = (self.words(attribute), attribute.words());
            mesh.set(
                attribute,
                numbers.iter().flat_map(|number| &words[*number as usize * width..][..width]).copied().collect(),
            );
        }
        mesh.named = self.named.clone();
        mesh.named
            .values_mut()
            .filter(|named| !named.per_instance)
            .for_each(|named| named.values = NumArray::rows(&named.values, numbers));
        mesh
    }
}
