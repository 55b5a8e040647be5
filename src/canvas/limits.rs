use crate::geometry::{Attribute, MeshError};

/// Shapes, or uses of a mesh, in one frame.
pub const MAX_ITEMS: usize = 4_000_000;
/// Draw calls, or uploads, in one frame.
pub const MAX_COMMANDS: usize = 200_000;
/// Edits in one frame to Vbos that it has already drawn.
pub const MAX_PASSES: usize = 5_000;
/// The words in one array of a mesh: 20 million vertices.
const MAX_WORDS: usize = 60_000_000;

/// What the device can do, so that asking for more is an error at the call that asks.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub texture_side: u32,
    pub buffer_bytes: u64,
    pub smooth_by_default: bool,
}

impl Limits {
    pub fn check_words(&self, attribute: Attribute, words: usize) -> Result<(), CanvasError> {
        // Strokes read a copy of the array that is held in a texture.
        let in_texture = 1_u64 << (2 * self.texture_side.ilog2());
        let most = MAX_WORDS.min(in_texture.min(self.buffer_bytes / 4).try_into().unwrap_or(usize::MAX));
        if words > most {
            let most = most / attribute.words();
            return Err(CanvasError::MeshTooLarge { attribute, most });
        }
        Ok(())
    }
}

/// Each message is the fault, a line break, and the cure.
#[derive(Debug, thiserror::Error)]
pub enum CanvasError {
    #[error(transparent)]
    Mesh(#[from] MeshError),
    #[error("a mesh can hold at most {most} {attribute}\nSplit it up, or call `clear()` before building it again.")]
    MeshTooLarge { attribute: Attribute, most: usize },
    #[error(
        "one frame can hold at most {most} {what}\nCheck that the loop round this line ends, or do less in each frame."
    )]
    FrameTooLarge { what: &'static str, most: usize },
    #[error("a canvas of {width} x {height} is not possible\nKeep each side between 1 and {most}.")]
    Size { width: f32, height: f32, most: u32 },
}

/// Refuses one more of something that a frame already has `count` of.
pub fn check_room(count: usize, most: usize, what: &'static str) -> Result<(), CanvasError> {
    if count >= most {
        return Err(CanvasError::FrameTooLarge { what, most });
    }
    Ok(())
}
