use super::{Mode, Named};
use std::collections::BTreeMap;
use std::rc::Rc;
use strum::{EnumCount, VariantArray};

/// One of the arrays that make up a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, EnumCount, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Attribute {
    Vertices,
    Colors,
    TexCoords,
    Normals,
    Indices,
}

impl Attribute {
    /// The 32-bit words in one item: floats, four colour bytes, or an index.
    pub const fn words(self) -> usize {
        match self {
            Self::Vertices | Self::Normals => 3,
            Self::TexCoords => 2,
            Self::Colors | Self::Indices => 1,
        }
    }
}

/// Each message is the fault, a line break, and the cure.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    #[error(transparent)]
    Interrupted(#[from] crate::checkpoint::Interrupted),
    #[error("there are {vertices} vertices but {found} {attribute}\nGive {attribute} for every vertex, or for none.")]
    Length { attribute: Attribute, found: usize, vertices: usize },
    #[error(
        "index {index} is past the last of the {vertices} vertices\nIndices count from 0, so each must be less than {vertices}."
    )]
    Index { index: u32, vertices: usize },
    #[error(
        "{count} {attribute} from position {first} run past the end: there are {len}\nKeep the start plus the count at or below {len}."
    )]
    Range { attribute: Attribute, first: usize, count: usize, len: usize },
    #[error(
        "there are {vertices} vertices but the attribute `{name}` has {found} items\nGive it one for every vertex."
    )]
    NamedLength { name: String, found: usize, vertices: usize },
    #[error("the attribute `{0}` is not alike in both\nGive it as many numbers for each item.")]
    Unlike(String),
    #[error("a mesh of {1} cannot be added to one of {0}\nKeep surfaces, lines and points in meshes of their own.")]
    Modes(&'static str, &'static str),
    #[error("a mesh of {0} has no faces to take normals from\nSet its `normals` instead.")]
    NoFaces(&'static str),
    #[error("face {0} has fewer than three corners\nGive each face as a list of the vertices round it.")]
    Face(usize),
}

/// Vertex data in the layout that the GPU reads. A clone shares its arrays until one is edited.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub mode: Mode,
    pub named: BTreeMap<Rc<str>, Named>,
    arrays: [Rc<Vec<u32>>; Attribute::COUNT],
    /// No index reaches this, so most checks need not read the indices.
    index_bound: usize,
}

/// A mesh without its named attributes, in a form that can go to another thread.
pub struct PlainMesh {
    mode: Mode,
    arrays: [Vec<u32>; Attribute::COUNT],
    index_bound: usize,
}

impl From<Mesh> for PlainMesh {
    fn from(mesh: Mesh) -> Self {
        Self { mode: mesh.mode, arrays: mesh.arrays.map(Rc::unwrap_or_clone), index_bound: mesh.index_bound }
    }
}

impl From<PlainMesh> for Mesh {
    fn from(PlainMesh { mode, arrays, index_bound }: PlainMesh) -> Self {
        Self { mode, named: BTreeMap::new(), arrays: arrays.map(Rc::new), index_bound }
    }
}

impl Mesh {
    pub fn words(&self, attribute: Attribute) -> &[u32] {
        &self.arrays[attribute as usize]
    }

    pub fn len(&self, attribute: Attribute) -> usize {
        self.words(attribute).len() / attribute.words()
    }

    /// What a draw steps through: the indices if there are any, else the vertices.
    pub fn elements(&self) -> Attribute {
        match self.len(Attribute::Indices) {
            0 => Attribute::Vertices,
            _ => Attribute::Indices,
        }
    }

    pub fn set(&mut self, attribute: Attribute, words: Vec<u32>) {
        self.note_indices(attribute, &words);
        self.arrays[attribute as usize] = Rc::new(words);
    }

    #[inline(always)]
    pub fn extend(&mut self, attribute: Attribute, words: &[u32]) {
        self.note_indices(attribute, words);
        Rc::make_mut(&mut self.arrays[attribute as usize]).extend_from_slice(words);
    }

    /// Overwrites the items from `first` on.
    pub fn write(&mut self, attribute: Attribute, first: usize, words: &[u32]) -> Result<(), MeshError> {
        self.check_range(attribute, first, words.len() / attribute.words())?;
        if attribute == Attribute::Indices {
            self.check_indices(words)?;
        }
        self.note_indices(attribute, words);
        let array = Rc::make_mut(&mut self.arrays[attribute as usize]);
        array[first * attribute.words()..][..words.len()].copy_from_slice(words);
        Ok(())
    }

    pub fn words_mut(&mut self, attribute: Attribute) -> &mut [u32] {
        if attribute == Attribute::Indices {
            self.index_bound = usize::MAX;
        }
        Rc::make_mut(&mut self.arrays[attribute as usize]).as_mut_slice()
    }

    /// Empties every array, keeping its room for the next build.
    pub fn clear(&mut self) {
        for array in &mut self.arrays {
            Rc::make_mut(array).clear();
        }
        self.named.clear();
        self.index_bound = 0;
    }

    pub fn check_range(&self, attribute: Attribute, first: usize, count: usize) -> Result<(), MeshError> {
        let len = self.len(attribute);
        if first.saturating_add(count) > len {
            return Err(MeshError::Range { attribute, first, count, len });
        }
        Ok(())
    }

    /// Whether `words`, as the whole of `attribute`, would suit the vertices.
    pub fn check_fit(&self, attribute: Attribute, words: &[u32]) -> Result<(), MeshError> {
        let (found, vertices) = (words.len() / attribute.words(), self.len(Attribute::Vertices));
        match attribute {
            Attribute::Vertices => Ok(()),
            Attribute::Indices => self.check_indices(words),
            _ if found == 0 || found == vertices => Ok(()),
            _ => Err(MeshError::Length { attribute, found, vertices }),
        }
    }

    /// Whether the arrays agree with one another.
    pub fn check(&mut self) -> Result<(), MeshError> {
        let vertices = self.len(Attribute::Vertices);
        for &attribute in Attribute::VARIANTS {
            if attribute != Attribute::Indices || self.index_bound > vertices {
                self.check_fit(attribute, self.words(attribute))?;
            }
        }
        self.index_bound = self.index_bound.min(vertices);
        self.named.iter().try_for_each(|(name, named)| self.check_named(name, named))
    }

    pub fn check_named(&self, name: &str, named: &Named) -> Result<(), MeshError> {
        let (found, vertices) = (named.items(), self.len(Attribute::Vertices));
        if !named.per_instance && found != vertices {
            return Err(MeshError::NamedLength { name: name.to_owned(), found, vertices });
        }
        Ok(())
    }

    fn check_indices(&self, indices: &[u32]) -> Result<(), MeshError> {
        let vertices = self.len(Attribute::Vertices);
        match indices.iter().find(|&&index| index as usize >= vertices) {
            Some(&index) => Err(MeshError::Index { index, vertices }),
            None => Ok(()),
        }
    }

    fn note_indices(&mut self, attribute: Attribute, words: &[u32]) {
        if attribute == Attribute::Indices
            && let Some(&largest) = words.iter().max()
        {
            self.index_bound = self.index_bound.max((largest as usize).saturating_add(1));
        }
    }
}

impl std::hash::Hash for Mesh {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.mode, &self.arrays, &self.named).hash(state);
    }
}
