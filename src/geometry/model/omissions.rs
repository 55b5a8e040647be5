//! What had to be left out of a model, and why.

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Vertex,
    Face,
    Normals,
    TexCoords,
    Lines,
    Curves,
    SpareValues,
    /// A PLY element that joins vertices in a way that is not read.
    Element,
    /// What follows the last record that a PLY header declares.
    Trailer,
}

struct Omission {
    part: Part,
    count: usize,
    first_cause: String,
}

/// One for each kind of part, in the order met.
#[derive(Default)]
pub struct Omissions(Vec<Omission>);

impl Omissions {
    /// Only the first cause of each kind is put into words, since a large file can have millions.
    #[cold]
    pub fn note(&mut self, part: Part, cause: impl FnOnce() -> String) {
        match self.0.iter_mut().find(|omission| omission.part == part) {
            Some(omission) => omission.count += 1,
            None => self.0.push(Omission { part, count: 1, first_cause: cause() }),
        }
    }

    /// The cause of the first omission of any of these parts.
    pub fn first_cause(&self, parts: &[Part]) -> Option<&str> {
        self.0.iter().find(|omission| parts.contains(&omission.part)).map(|omission| omission.first_cause.as_str())
    }

    pub fn warnings(&self) -> Vec<String> {
        self.0.iter().map(Omission::warning).collect()
    }
}

impl Omission {
    fn warning(&self) -> String {
        let what = match (self.part, self.count) {
            (Part::Vertex, 1) => "1 vertex".into(),
            (Part::Vertex, count) => format!("{count} vertices"),
            (Part::Face, 1) => "1 face".into(),
            (Part::Face, count) => format!("{count} faces"),
            (Part::Normals, _) => "normals".into(),
            (Part::TexCoords, _) => "texture coordinates".into(),
            (Part::Lines, _) => "lines".into(),
            (Part::Curves, _) => "curves and curved surfaces".into(),
            (Part::SpareValues, _) => "spare values".into(),
            (Part::Element, 1) => "1 element".into(),
            (Part::Element, count) => format!("{count} elements"),
            (Part::Trailer, _) => "the end of the file".into(),
        };
        format!("left out {what} ({})", self.first_cause)
    }
}
