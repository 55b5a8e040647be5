use super::Format;
use crate::geometry::outline::MAX_CORNERS;
use crate::geometry::{Attribute, MeshError};
use glam::UVec2;

/// Shapes, or uses of a mesh, in one frame.
pub const MAX_ITEMS: usize = 4_000_000;
/// Draw calls, or uploads, in one frame.
pub const MAX_COMMANDS: usize = 200_000;
pub const MAX_TEXT_BYTES: usize = 1 << 20;
/// All Fbos together. During a save, two versions' exist at once.
pub const MAX_FBO_BYTES: u64 = 4 << 30;
/// Changes of Fbo in one frame, and edits to what it has already drawn.
pub const MAX_PASSES: usize = 5_000;
pub const MAX_LIGHTS: usize = 8;
pub const MAX_DRAWN_VERTICES: usize = 1_000_000_000;
/// The words in one array of a mesh: 20 million vertices.
const MAX_WORDS: usize = 60_000_000;

/// What the device can do, so that asking for more is an error at the call that asks.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub texture_side: u32,
    pub buffer_bytes: u64,
    pub smooth_by_default: bool,
    /// Whether it can draw into, blend and filter `rgba16f` and `rgba32f`.
    pub float_formats: [bool; 2],
}

impl Limits {
    pub fn check_fbo(&self, size: UVec2, format: Format) -> Result<(), CanvasError> {
        if size.min_element() == 0 || size.max_element() > self.texture_side {
            return Err(CanvasError::Size { width: size.x as f32, height: size.y as f32, most: self.texture_side });
        }
        match (format, self.float_formats) {
            (Format::Rgba16f, [false, _]) | (Format::Rgba32f, [_, false]) => Err(CanvasError::Format(format.into())),
            _ => Ok(()),
        }
    }

    fn most_words(&self) -> usize {
        // Strokes read a copy of the array that is held in a texture.
        let in_texture = 1_u64 << (2 * self.texture_side.ilog2());
        MAX_WORDS.min(in_texture.min(self.buffer_bytes / 4).try_into().unwrap_or(usize::MAX))
    }

    /// For a named attribute or a Buffer.
    pub fn check_numbers(&self, count: usize) -> Result<(), CanvasError> {
        if count > self.most_words() { Err(CanvasError::TooManyNumbers(self.most_words())) } else { Ok(()) }
    }

    #[inline]
    pub fn check_words(&self, attribute: Attribute, words: usize) -> Result<(), CanvasError> {
        let most = self.most_words();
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
    #[error(transparent)]
    Interrupted(#[from] crate::checkpoint::Interrupted),
    #[error("a mesh can hold at most {most} {attribute}\nSplit it up, or call `clear()` before building it again.")]
    MeshTooLarge { attribute: Attribute, most: usize },
    #[error(
        "one frame can hold at most {most} {what}\nCheck that the loop round this line ends, or do less in each frame."
    )]
    FrameTooLarge { what: &'static str, most: usize },
    #[error("a size of {width} x {height} is not possible\nKeep each side between 1 and {most}.")]
    Size { width: f32, height: f32, most: u32 },
    #[error("this GPU cannot draw into {0}\nUse rgba16f or, failing that, rgba8.")]
    Format(&'static str),
    #[error("the sketch's Fbos need more than {} GiB\nMake each Fbo once, in the set-up, and use it again.", MAX_FBO_BYTES >> 30)]
    TooManyFbos,
    #[error("an Fbo cannot be drawn into itself\nUse two Fbos: draw one into the other, then swap them.")]
    Feedback,
    #[error("an Fbo's pixels can be read but not set\nDraw into it with `with fbo {{ }}`, or use an Image.")]
    FboIsReadOnly,
    #[error("the Fbo could not be read: {0}")]
    Readback(String),
    #[error("this view has no width or no height\nMake `left` differ from `right`, and `bottom` from `top`.")]
    EmptyView,
    #[error("this polygon has more than {MAX_CORNERS} corners, counting where it crosses itself\nUse fewer points.")]
    Tangled,
    #[error("one text can be at most {MAX_TEXT_BYTES} bytes long\nDraw only the part that fits.")]
    TextTooLong,
    #[error("an attribute or a Buffer can hold at most {0} numbers\nSplit it up.")]
    TooManyNumbers(usize),
    #[error(
        "{count} items from position {first} run past the end: there are {len}\nKeep the start plus the count at or below {len}."
    )]
    PastTheEnd { first: usize, count: usize, len: usize },
    #[error(
        "one draw can hold at most {MAX_DRAWN_VERTICES} vertices, over all its instances\nDraw fewer instances, or a simpler mesh."
    )]
    TooManyInstances,
    #[error(
        "there can be at most {MAX_LIGHTS} lights\nThose that the set-up made count too. `no_lights()` removes them all."
    )]
    TooManyLights,
    #[error("`view` is for flat drawing\nUse it outside `with camera`.")]
    ViewInCamera,
    #[error("this camera's eye is at its target\nMove one of the two.")]
    BlindCamera,
    /// A mismatch between a shader and what it is given.
    #[error("{0}")]
    Shader(String),
}

/// Refuses one more of something that a frame already has `count` of.
pub fn check_room(count: usize, most: usize, what: &'static str) -> Result<(), CanvasError> {
    if count >= most {
        return Err(CanvasError::FrameTooLarge { what, most });
    }
    Ok(())
}
