/// How a run of vertices is read.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Mode {
    #[default]
    Triangles,
    TriangleStrip,
    TriangleFan,
    Quads,
    Lines,
    LineStrip,
    LineLoop,
    Points,
}

impl Mode {
    /// Whether it makes surfaces, rather than lines or dots.
    pub fn is_filled(self) -> bool {
        matches!(self, Self::Triangles | Self::TriangleStrip | Self::TriangleFan | Self::Quads)
    }

    /// How many of `count` vertices belong to whole primitives.
    pub fn usable(self, count: usize) -> usize {
        let (least, step) = match self {
            Self::Triangles => (3, 3),
            Self::TriangleStrip | Self::TriangleFan => (3, 1),
            Self::Quads => (4, 4),
            Self::Lines => (2, 2),
            Self::LineStrip | Self::LineLoop => (2, 1),
            Self::Points => (1, 1),
        };
        if count < least { 0 } else { count - count % step }
    }
}
