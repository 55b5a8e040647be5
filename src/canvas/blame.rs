//! Which line of the sketch is behind each upload and each new batch.

use super::frame::Draw;
use super::{MeshKind, Traffic};
use foldhash::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cargo {
    WholeArray(MeshKind),
    PartOfArray,
    Pixels,
    /// Polygons, paths, uniforms and the like.
    Other,
}

/// Why a draw could not join the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Break {
    Pass,
    Blend,
    Mesh,
    Texture,
    Staging,
    Other,
}

impl Break {
    pub(super) fn between(last: Option<&Draw>, next: &Draw) -> Self {
        match last {
            None => Self::Pass,
            Some(last) if last.blend != next.blend => Self::Blend,
            Some(last) if last.mesh != next.mesh => Self::Mesh,
            Some(last) if last.staging != next.staging => Self::Staging,
            Some(last) if last.texture != next.texture => Self::Texture,
            Some(_) => Self::Other,
        }
    }
}

/// By line.
#[derive(Default)]
pub struct Blame {
    pub uploads: HashMap<(u16, Cargo), Traffic>,
    pub breaks: HashMap<(u16, Break), u64>,
}
