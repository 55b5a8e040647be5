//! What a recorded draw carries when there is a camera or a user's shader.

use super::frame::{Binding, Buffer};
use crate::shader::{Program, Scalar};
use std::hash::Hash;
use std::sync::Arc;

/// How a draw uses the depth buffer. The numbers are those in `common.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layer {
    /// Not at all.
    Flat = 0,
    Solid = 1,
    /// As `Solid`, but leaves out the pixels that are wholly transparent.
    Cutout = 2,
    /// Draws only its opaque pixels. A draw of `Glass` follows for the rest.
    OpaqueParts = 3,
    /// Draws only its translucent pixels, and hides nothing.
    Glass = 4,
    /// Draws all its pixels, and hides nothing.
    Glow = 5,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    Block(Buffer),
    /// For a texture's slot and for its sampler's alike.
    Picture(Binding),
    Words(Buffer),
}

/// A user's shader, with its uniforms as they were at one draw.
#[derive(Clone, Debug)]
pub struct Effect {
    pub program: Arc<Program>,
    /// One for each of the program's slots.
    pub resources: smallvec::SmallVec<[Resource; 4]>,
}

impl PartialEq for Effect {
    fn eq(&self, other: &Self) -> bool {
        self.program.id == other.program.id && self.resources == other.resources
    }
}

/// As much of a camera as tells how large things look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Perspective {
    /// The row of the view matrix that gives a point's z.
    pub depth: glam::Vec4,
    /// In half heights of the target.
    pub focal_length: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Staging {
    /// `Scene` in `scene.wgsl`.
    pub scene: Buffer,
    pub perspective: Option<Perspective>,
    pub lit: bool,
    pub effect: Option<Effect>,
}

// With this, comparing two `Arc`s looks at their addresses first.
impl Eq for Staging {}

impl Staging {
    /// The ids of the buffers and surfaces that it reads.
    pub(super) fn resources(&self) -> impl Iterator<Item = u64> {
        let id = |resource: &Resource| match resource {
            Resource::Block(buffer) | Resource::Words(buffer) => buffer.id,
            Resource::Picture(binding) => binding.surface.id,
        };
        self.effect.iter().flat_map(|effect| &effect.resources).map(id).chain([self.scene.id])
    }

    /// All else that bears on what it paints.
    pub(super) fn manner(&self) -> impl Hash {
        let sampling =
            |resource: &Resource| if let Resource::Picture(binding) = resource { Some(binding.sampling) } else { None };
        self.effect
            .as_ref()
            .map(|effect| (effect.program.id, effect.resources.iter().filter_map(sampling).collect::<Vec<_>>()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StreamFormat {
    ColorBytes,
    Numbers(Scalar, usize),
}

/// The array behind one input of a raw program.
#[derive(Clone, Debug, PartialEq)]
pub struct Stream {
    pub buffer: Buffer,
    pub format: StreamFormat,
    pub per_instance: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Feed {
    /// One for each of the program's inputs.
    pub streams: Vec<Stream>,
    pub instances: u32,
    /// Whether a stream stands in for colours, or for texture coordinates, that the mesh lacks.
    pub lacks: [bool; 2],
    /// Whether each point becomes a square of `gl_PointSize`.
    pub sprites: bool,
}
