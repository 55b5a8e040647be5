//! A recorded frame: plain commands that can cross to the thread that owns the GPU.

use super::Blend;
use crate::digest::{Digest, digest};
use crate::geometry::Rgba;
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{UVec2, Vec2};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

/// Stands for a GPU buffer, which lives for as long as a clone of this does.
pub type Buffer = Arc<BufferInfo>;

#[derive(Debug, PartialEq)]
pub struct BufferInfo {
    pub id: u64,
    pub bytes: u64,
}

#[derive(Debug)]
pub struct Upload {
    pub buffer: Buffer,
    pub byte_offset: u64,
    pub words: Vec<u32>,
}

/// One kind of shape, and how it is painted. The numbers are those in `shapes.wgsl`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Traits(u32);

bitflags::bitflags! {
    impl Traits: u32 {
        const CIRCLE = 1;
        const ELLIPSE = 2;
        const RECT = 4;
        const TRIANGLE = 8;
        /// Covers the whole canvas.
        const VEIL = 16;
        const STROKED = 32;
        const UNFILLED = 64;
    }
}

/// A shape that is already transformed, so that any run of them is one draw call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Shape {
    /// A triangle's corners; otherwise the centre and the two half axes.
    pub points: [Vec2; 3],
    pub fill: Rgba,
    pub stroke: Rgba,
    pub stroke_width: f32,
    pub traits: Traits,
}

/// The numbers are those in `strokes.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Topology {
    Triangles = 0,
    TriangleStrip = 1,
    Lines = 2,
    LineStrip = 3,
    LineLoop = 4,
    Points = 5,
}

impl Topology {
    pub fn is_filled(self) -> bool {
        matches!(self, Self::Triangles | Self::TriangleStrip)
    }
}

/// One use of a mesh. Neighbouring uses of the same mesh are instances of one draw call.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Placement {
    /// The transform's columns.
    pub transform: [Vec2; 3],
    pub tint: Rgba,
    pub stroke_width: f32,
    /// From [`MeshDraw::layout`].
    pub layout: [u32; 3],
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeshDraw {
    /// The id of the Mesh or Vbo.
    pub source: u64,
    pub topology: Topology,
    pub vertices: Buffer,
    pub colors: Option<Buffer>,
    pub indices: Option<Buffer>,
    /// Counted in indices if there are any, else in vertices.
    pub elements: Range<u32>,
}

impl MeshDraw {
    pub fn buffers(&self) -> [Option<&Buffer>; 3] {
        [Some(&self.vertices), self.colors.as_ref(), self.indices.as_ref()]
    }

    /// What the stroke shader needs to find its own vertices: first, count and flags.
    pub fn layout(&self) -> [u32; 3] {
        let colored = u32::from(self.colors.is_some());
        let indexed = u32::from(self.indices.is_some());
        let flags = self.topology as u32 | colored << 8 | indexed << 9;
        [self.elements.start, self.elements.len() as u32, flags]
    }
}

/// One draw call.
#[derive(Clone, Debug)]
pub struct Draw {
    pub blend: Blend,
    /// `None` draws shapes.
    pub mesh: Option<MeshDraw>,
    /// Of all its shapes together.
    pub traits: Traits,
    /// A range of [`Frame::placements`] for a mesh, else of [`Frame::shapes`].
    pub items: Range<u32>,
}

/// Uploads, then a clear, then draws. Editing a buffer that a pass has drawn starts another.
#[derive(Debug, Default)]
pub struct Pass {
    pub uploads: Vec<Upload>,
    pub clear: Option<Rgba>,
    pub draws: Vec<Draw>,
}

impl Pass {
    pub fn paints(&self) -> bool {
        self.clear.is_some() || !self.draws.is_empty()
    }
}

/// The canvas that a frame is meant for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In the sketch's units.
    pub size: Vec2,
    /// Pixels per unit.
    pub scale: f32,
    pub multisampled: bool,
}

impl View {
    pub fn pixels(&self) -> UVec2 {
        (self.size * self.scale).round().as_uvec2().max(UVec2::ONE)
    }
}

#[derive(Debug)]
pub struct Frame {
    pub view: View,
    pub passes: Vec<Pass>,
    pub shapes: Vec<Shape>,
    pub placements: Vec<Placement>,
}

impl Frame {
    /// What a new canvas holds.
    pub const BLANK: Rgba = [0, 0, 0, 255];

    /// Drops the picture but keeps the uploads, which meshes that live on rely upon.
    pub fn drop_drawing(&mut self) {
        for pass in &mut self.passes {
            pass.clear = None;
            pass.draws.clear();
        }
        self.shapes.clear();
        self.placements.clear();
    }

    pub fn start_from_blank(&mut self) {
        self.passes[0].clear.get_or_insert(Self::BLANK);
    }

    /// Drops the uploads to buffers that nothing else refers to any more.
    pub fn drop_unused_uploads(&mut self) {
        for pass in &mut self.passes {
            pass.uploads.retain(|upload| Arc::strong_count(&upload.buffer) > 1);
        }
    }

    /// Equal for frames that paint the same thing, provided that each uploads all that it draws.
    pub fn drawing_digest(&self) -> u64 {
        let mut contents: HashMap<u64, u64> = HashMap::default();
        let mut hasher = Digest::new();
        for pass in &self.passes {
            for upload in &pass.uploads {
                let content = contents.entry(upload.buffer.id).or_default();
                *content = digest((*content, upload.byte_offset, &upload.words));
            }
            pass.clear.hash(&mut hasher);
            for draw in &pass.draws {
                (draw.blend, &draw.items).hash(&mut hasher);
                for buffer in draw.mesh.iter().flat_map(MeshDraw::buffers).flatten() {
                    contents.get(&buffer.id).hash(&mut hasher);
                }
            }
        }
        hasher.write(bytemuck::cast_slice(&self.shapes));
        hasher.write(bytemuck::cast_slice(&self.placements));
        hasher.finish()
    }
}
