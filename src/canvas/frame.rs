//! A recorded frame: plain commands that can cross to the thread that owns the GPU.

use super::{Blend, Format, Sampling};
use crate::digest::digest;
use crate::geometry::Rgba;
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Affine2, UVec2, Vec2};
use std::ops::Range;
use std::sync::Arc;

/// Stands for a GPU buffer, which lives for as long as a clone of this does.
pub type Buffer = Arc<BufferInfo>;

#[derive(Debug, PartialEq, Eq)]
pub struct BufferInfo {
    pub id: u64,
    pub bytes: u64,
}

/// Stands for a GPU texture, in the same way. It starts transparent.
pub type Surface = Arc<SurfaceInfo>;

#[derive(Debug, PartialEq, Eq)]
pub struct SurfaceInfo {
    pub id: u64,
    pub size: UVec2,
    pub format: Format,
    pub multisampled: bool,
}

impl SurfaceInfo {
    pub fn bytes(&self) -> u64 {
        let per_pixel = match self.format {
            Format::Rgba8 if self.multisampled => 20,
            Format::Rgba8 => 4,
            Format::Rgba16f => 8,
            Format::Rgba32f => 16,
        };
        self.size.as_u64vec2().element_product() * per_pixel
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub surface: Surface,
    pub sampling: Sampling,
}

/// A rectangle of premultiplied RGBA bytes.
#[derive(Clone, Debug)]
pub struct PixelUpload {
    pub surface: Surface,
    pub corner: UVec2,
    pub width: u32,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug)]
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
        const TEXTURED = 128;
        /// Its texture is coverage, not colour.
        const GLYPH = 256;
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
    /// The left, top, right and bottom of the part of the texture that it shows.
    pub region: [u16; 4],
}

impl Shape {
    pub const WHOLE_TEXTURE: u16 = 1 << 15;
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
    /// What the stroke shader needs to find its own vertices: first, count and flags.
    pub layout: [u32; 3],
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeshDraw {
    /// The id of the Mesh or Vbo; `None` for a polygon or a path.
    pub source: Option<u64>,
    pub topology: Topology,
    pub vertices: Buffer,
    pub colors: Option<Buffer>,
    pub indices: Option<Buffer>,
    pub tex_coords: Option<Buffer>,
    /// Counted in indices if there are any, else in vertices.
    pub elements: Range<u32>,
}

impl MeshDraw {
    pub fn plain(topology: Topology, vertices: Buffer, elements: Range<u32>) -> Self {
        Self { source: None, topology, vertices, colors: None, indices: None, tex_coords: None, elements }
    }

    pub fn placement(&self, transform: Affine2, tint: Rgba, stroke_width: f32) -> Placement {
        let flags =
            self.topology as u32 | u32::from(self.colors.is_some()) << 8 | u32::from(self.indices.is_some()) << 9;
        Placement {
            transform: [transform.matrix2.x_axis, transform.matrix2.y_axis, transform.translation],
            tint,
            stroke_width,
            layout: [self.elements.start, self.elements.len() as u32, flags],
        }
    }
}

/// One draw call.
#[derive(Clone, Debug)]
pub struct Draw {
    pub blend: Blend,
    /// `None` draws shapes.
    pub mesh: Option<MeshDraw>,
    pub texture: Option<Binding>,
    /// Of all its shapes together.
    pub traits: Traits,
    /// A range of [`Frame::placements`] for a mesh, else of [`Frame::shapes`].
    pub items: Range<u32>,
}

impl Draw {
    #[inline]
    pub fn can_take(&self, next: &Self) -> bool {
        // Each shape says whether it reads the texture, so plain ones can go among pictures and text.
        let shares_texture =
            self.texture == next.texture || (self.mesh.is_none() && (self.texture.is_none() || next.texture.is_none()));
        // A veil stands apart, so that its many pixels do not run the other shapes' code.
        self.blend == next.blend
            && self.mesh == next.mesh
            && shares_texture
            && !(self.traits ^ next.traits).contains(Traits::VEIL)
    }

    /// The ids of the buffers and the surface that it reads.
    pub fn resources(&self) -> impl Iterator<Item = u64> {
        let buffers = self.mesh.iter().flat_map(|mesh| {
            [Some(&mesh.vertices), mesh.colors.as_ref(), mesh.indices.as_ref(), mesh.tex_coords.as_ref()]
        });
        buffers.flatten().map(|buffer| buffer.id).chain(self.texture.iter().map(|texture| texture.surface.id))
    }
}

/// Uploads, then a clear, then draws. Another starts with a change of target, or an edit to
/// something that this one has drawn.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    pub uploads: Vec<Upload>,
    pub pixel_uploads: Vec<PixelUpload>,
    /// `None` is the canvas.
    pub target: Option<Surface>,
    /// Whether it writes straight alpha, as `replace` does in a float Fbo, and not premultiplied.
    pub straight: bool,
    pub clear: Option<Rgba>,
    pub draws: Vec<Draw>,
}

impl Pass {
    pub fn paints(&self) -> bool {
        self.clear.is_some() || !self.draws.is_empty()
    }

    fn drop_drawing(&mut self) {
        self.clear = None;
        self.draws.clear();
    }
}

/// A request to read an Fbo in the middle of a frame. The frame itself is played later, whole or not at all.
#[derive(Debug)]
pub struct Probe {
    /// Whether it follows on from the last probe, and not from the last frame that was played.
    pub continues: bool,
    pub frames: Vec<Frame>,
    pub surface: Surface,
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

#[derive(Clone, Debug)]
pub struct Frame {
    pub view: View,
    pub passes: Vec<Pass>,
    pub shapes: Vec<Shape>,
    pub placements: Vec<Placement>,
}

impl Frame {
    /// What a new canvas holds.
    pub const BLANK: Rgba = [0, 0, 0, 255];

    /// Stands for the canvas among the ids of surfaces.
    pub const CANVAS: u64 = 0;

    pub fn canvas_passes(&self) -> impl DoubleEndedIterator<Item = &Pass> + Clone {
        self.passes.iter().filter(|pass| pass.target.is_none())
    }

    /// Drops all drawing but keeps the uploads, which meshes and pictures that live on rely upon.
    pub fn drop_drawing(&mut self) {
        self.passes.iter_mut().for_each(Pass::drop_drawing);
        self.shapes.clear();
        self.placements.clear();
    }

    pub fn drop_canvas_drawing(&mut self) {
        self.passes.iter_mut().filter(|pass| pass.target.is_none()).for_each(Pass::drop_drawing);
        if !self.passes.iter().any(Pass::paints) {
            self.drop_drawing();
        }
    }

    pub fn start_from_blank(&mut self) {
        self.passes.insert(0, Pass { clear: Some(Self::BLANK), ..Pass::default() });
    }

    /// Drops the uploads to buffers and surfaces that nothing else refers to any more.
    pub fn drop_unused_uploads(&mut self) {
        for pass in &mut self.passes {
            pass.uploads.retain(|upload| Arc::strong_count(&upload.buffer) > 1);
            pass.pixel_uploads.retain(|upload| Arc::strong_count(&upload.surface) > 1);
        }
    }

    /// For each buffer and surface by id, a digest of what this frame puts in it. They are equal
    /// for frames that paint the same thing, provided that each uploads all that it draws.
    pub fn digests(&self) -> HashMap<u64, u64> {
        let mut contents: HashMap<u64, u64> = HashMap::default();
        let add = |contents: &mut HashMap<u64, u64>, id: u64, change: u64| {
            let content = contents.entry(id).or_default();
            *content = digest((*content, change));
        };
        for pass in &self.passes {
            for upload in &pass.uploads {
                add(&mut contents, upload.buffer.id, digest((upload.byte_offset, &upload.words)));
            }
            for upload in &pass.pixel_uploads {
                add(&mut contents, upload.surface.id, digest((upload.corner, upload.width, &upload.bytes)));
            }
            let target = pass.target.as_ref().map_or(Self::CANVAS, |fbo| fbo.id);
            if let Some(color) = pass.clear {
                add(&mut contents, target, digest(color));
            }
            for draw in &pass.draws {
                let range = draw.items.start as usize..draw.items.end as usize;
                let items: &[u8] = if draw.mesh.is_some() {
                    bytemuck::cast_slice(&self.placements[range])
                } else {
                    bytemuck::cast_slice(&self.shapes[range])
                };
                let reads: Vec<_> = draw.resources().map(|id| contents.get(&id).copied()).collect();
                add(
                    &mut contents,
                    target,
                    digest((draw.blend, items, reads, draw.texture.as_ref().map(|texture| texture.sampling))),
                );
            }
        }
        contents
    }
}
