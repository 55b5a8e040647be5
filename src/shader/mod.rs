//! Compiles a user's GLSL or WGSL to WGSL that fits our pipelines, with its inputs and uniforms.
//!
//! Each stage becomes a plain function that works on private variables. `link` then writes the
//! entry points round it, and those hold every difference between OpenGL's conventions and wgpu's.

mod cost;
mod depth;
mod glsl;
mod layout;
mod link;
mod names;
mod source;
mod stage;
mod wgsl;

pub use cost::Cost;
pub use layout::{Scalar, Shape, Uniform, Value};
pub use names::Supplied;
pub use source::{Includes, Origin, Place, ShaderError, Text};
pub use stage::deepest_cause;

use crate::geometry::Attribute;
use std::sync::OnceLock;

/// The bind group that holds a user's uniforms and textures.
pub const GROUP: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum StageKind {
    Vertex,
    Fragment,
}

/// What a vertex stage reads from a mesh. Its location is its place in the list.
#[derive(Debug)]
pub struct Input {
    pub name: String,
    pub scalar: Scalar,
    /// The array that feeds it, if the mesh has no attribute of its name.
    pub standard: Option<Attribute>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureKind {
    Picture,
    /// A `samplerBuffer`.
    Buffer,
}

/// One binding of [`GROUP`]. The numbers are places in the program's `blocks` and `textures`.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    /// It is storage where its layout is not one that a uniform buffer may have.
    Block {
        block: usize,
        storage: bool,
    },
    Texture(usize),
    Sampler(usize),
}

/// What a shader can set and read, over both stages.
#[derive(Debug, Default)]
pub struct Resources {
    /// The words of each block of uniforms, holding the declared defaults.
    pub blocks: Vec<Vec<u32>>,
    /// A name that both stages declare is here twice.
    pub uniforms: Vec<Uniform>,
    pub textures: Vec<(String, TextureKind)>,
    /// Only what the code uses. A binding's number is its place in the list.
    pub slots: Vec<(StageKind, Slot)>,
}

#[derive(Debug)]
pub struct Program {
    /// Equal for programs whose code is the same.
    pub id: u64,
    /// With one, this is a raw program. Without, `fragment` defines `recolor` for the built-in shaders.
    pub vertex: Option<String>,
    pub fragment: String,
    pub vertex_cost: Cost,
    pub fragment_cost: Cost,
    pub inputs: Vec<Input>,
    pub resources: Resources,
    /// Whether it finds its place by `gl_FragCoord`, and so expects textures that start at the bottom.
    pub bottom_up: bool,
    pub sizes_points: bool,
    pub is_shadertoy: bool,
    /// Where its code starts.
    pub place: Place,
    /// Set by a GPU that cannot run it.
    pub refusal: OnceLock<String>,
}

type Result<T> = std::result::Result<T, ShaderError>;

/// Without `vertex`, `fragment` may hold both stages.
pub fn compile(vertex: Option<&Text>, fragment: &Text, includes: &mut dyn Includes) -> Result<Program> {
    let attempt = std::panic::AssertUnwindSafe(|| {
        let mut stage = |text: &Text, kind| match text.is_wgsl() {
            true => wgsl::parse(text, kind),
            false => glsl::parse(text, kind, includes),
        };
        let both = fragment.has_vertex_stage().then_some(fragment);
        let vertex = vertex.or(both).map(|text| stage(text, StageKind::Vertex)).transpose()?;
        link::link(vertex, stage(fragment, StageKind::Fragment)?)
    });
    // The translators panic on some valid code that they do not expect.
    std::panic::catch_unwind(attempt).unwrap_or_else(|_| {
        Err(fragment
            .at_word("main")
            .error("this shader could not be translated\nTry writing the last thing that you changed another way."))
    })
}

/// For code that includes no files.
#[cfg(test)]
pub fn compile_alone(code: &str) -> Program {
    struct NoFiles;

    impl Includes for NoFiles {
        fn read(&mut self, name: &std::path::Path, _: &Origin) -> std::result::Result<Text, String> {
            Err(format!("there is no {}", name.display()))
        }
    }

    compile(None, &Text::new(Origin::Inline, code), &mut NoFiles).unwrap()
}
