//! A recorded frame: plain commands that can cross to the thread that owns the GPU.

use super::footprint::Footprint;
use super::staging::{Feed, Layer, Staging};
use super::{Blend, Format, Sampling};
use crate::digest::digest;
use crate::geometry::Rgba;
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Affine2, Affine3, UVec2, Vec2, Vec3};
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

/// How a shader is to see a surface. Ours take it as it is held, and users' with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    AsHeld,
    Straight,
    StraightBottomUp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub surface: Surface,
    pub sampling: Sampling,
    pub form: Form,
}

/// A rectangle of RGBA bytes.
#[derive(Clone, Debug)]
pub struct PixelUpload {
    pub surface: Surface,
    pub corner: UVec2,
    pub width: u32,
    pub bytes: Vec<u8>,
    /// Whether the surface holds straight alpha, and not premultiplied.
    pub straight: bool,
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
        /// A large picture with a texel on each whole unit. A batch has this only if all of its shapes do.
        const ON_GRID = 512;
        /// An upright rectangle whose left and right edges go to the nearest pixel boundaries.
        const SNAPS_X = 1024;
        const SNAPS_Y = 2048;
        /// A translucent tile. If it snaps to no width it is left out, since it would double its neighbours.
        const MAY_VANISH = 4096;
        /// No pipeline is specialised for these.
        const SNAPPING = Self::SNAPS_X.bits() | Self::SNAPS_Y.bits() | Self::MAY_VANISH.bits();
        /// These stand apart, so that their many pixels do not run the other shapes' code.
        const APART = Self::VEIL.bits() | Self::ON_GRID.bits();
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

    /// A glyph has no stroke, so those bytes hold the part of the whole text that it covers, for a material.
    pub fn with_share(self, corners: [Vec2; 2]) -> Self {
        let [start, end] = corners.map(|corner| (corner * 8192.0).as_i16vec2());
        Self { stroke: bytemuck::cast(start), stroke_width: bytemuck::cast(end), ..self }
    }
}

/// The numbers are those in `strokes.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub transform: [Vec3; 4],
    pub tint: Rgba,
    pub stroke_width: f32,
    /// For a stroke that lies flat, the x and y of its plane's normal, scaled so that |x| + |y| + z is 1.
    pub plane: [i16; 2],
    /// What the stroke shader needs to find its own vertices: first, count and flags. The lift is above the flags.
    pub layout: [u32; 3],
    /// The columns of the transform from a vertex to a material's `uv`.
    pub to_uv: [Vec2; 3],
}

impl Placement {
    // These numbers are also in `common.wgsl`.
    const COLORED: u32 = 1 << 8;
    const INDEXED: u32 = 1 << 9;
    /// The z of each vertex is how far it has faded, at a polygon's rim.
    pub const FEATHERED: u32 = 1 << 10;
    pub const FRONT_ONLY: u32 = 1 << 11;
    pub const BACK_ONLY: u32 = 1 << 12;
    const LIES_FLAT: u32 = 1 << 13;
    const WHOLE_LIFT: f32 = 524_288.0;

    /// The share of its distance by which it is brought nearer in the depth test.
    pub fn lift(&self) -> f32 {
        (self.layout[2] >> 16) as f32 / Self::WHOLE_LIFT
    }

    pub fn set_lift(&mut self, lift: f32) {
        self.layout[2] = self.layout[2] & 0xffff | u32::from((lift * Self::WHOLE_LIFT + 0.5) as u16) << 16;
    }

    pub fn flagged(mut self, flag: u32) -> Self {
        self.layout[2] |= flag;
        self
    }

    /// Gives a stroke the depths of a plane all across its width.
    pub fn lay_flat(&mut self, normal: Vec3, lift: f32) {
        let scaled = normal.truncate() / normal.abs().element_sum().copysign(normal.z);
        self.plane = (scaled * f32::from(i16::MAX)).round().as_i16vec2().to_array();
        self.set_lift(lift);
        self.layout[2] |= Self::LIES_FLAT;
    }

    pub fn mapped_by(self, to_uv: Affine2) -> Self {
        Self { to_uv: [to_uv.matrix2.x_axis, to_uv.matrix2.y_axis, to_uv.translation], ..self }
    }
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
    pub normals: Option<Buffer>,
    /// For a raw program, which reads nothing else but the indices.
    pub feed: Option<Arc<Feed>>,
    /// Counted in indices if there are any, else in vertices.
    pub elements: Range<u32>,
    pub footprint: Footprint,
}

impl MeshDraw {
    pub fn plain(topology: Topology, vertices: Buffer, elements: Range<u32>) -> Self {
        Self {
            source: None,
            topology,
            vertices,
            colors: None,
            indices: None,
            tex_coords: None,
            normals: None,
            feed: None,
            elements,
            footprint: Footprint::default(),
        }
    }

    #[inline]
    pub fn placement(&self, transform: Affine3, tint: Rgba, stroke_width: f32) -> Placement {
        let flag = |flag: u32, array: &Option<Buffer>| if array.is_some() { flag } else { 0 };
        let flags =
            self.topology as u32 | flag(Placement::COLORED, &self.colors) | flag(Placement::INDEXED, &self.indices);
        Placement {
            transform: [
                transform.matrix3.x_axis,
                transform.matrix3.y_axis,
                transform.matrix3.z_axis,
                transform.translation,
            ],
            to_uv: Default::default(),
            plane: [0; 2],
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
    /// `None` in plain 2D, with no shader.
    pub staging: Option<Arc<Staging>>,
    pub layer: Layer,
    /// Of all its shapes together.
    pub traits: Traits,
    /// A range of [`Frame::placements`] for a mesh, else of [`Frame::shapes`].
    pub items: Range<u32>,
    /// Of the sketch, for its first item.
    pub line: u16,
}

impl Draw {
    /// In 2D. The recorder fills in the items and the line.
    #[inline]
    pub fn new(blend: Blend, mesh: Option<MeshDraw>, texture: Option<Binding>, staging: Option<Arc<Staging>>) -> Self {
        Self { blend, mesh, texture, staging, layer: Layer::Flat, traits: Traits::empty(), items: 0..0, line: 0 }
    }

    pub fn feed(&self) -> Option<&Feed> {
        self.mesh.as_ref()?.feed.as_deref()
    }

    /// What the GPU repeats it over: its items or, for a raw program, its instances or its points' squares.
    pub fn instances(&self) -> Range<u32> {
        match &self.mesh {
            Some(MeshDraw { feed: Some(feed), elements, .. }) if feed.sprites => elements.clone(),
            Some(MeshDraw { feed: Some(feed), .. }) => 0..feed.instances,
            _ => self.items.clone(),
        }
    }

    /// Whether it can take a shape that has no texture and no shader, and does not stand apart.
    #[inline(always)]
    pub fn takes_plain(&self, blend: Blend) -> bool {
        self.blend == blend && self.mesh.is_none() && self.staging.is_none() && !self.traits.intersects(Traits::APART)
    }

    #[inline]
    pub fn can_take(&self, next: &Self) -> bool {
        // Each shape says whether it reads the texture, so plain ones can go among pictures and text.
        let can_mix = self.mesh.is_none() && !(self.traits | next.traits).intersects(Traits::APART);
        let shares_texture =
            self.texture == next.texture || (can_mix && (self.texture.is_none() || next.texture.is_none()));
        self.blend == next.blend
            && self.mesh == next.mesh
            && shares_texture
            && self.staging == next.staging
            && self.layer == next.layer
            && self.feed().is_none()
            && !(self.traits ^ next.traits).contains(Traits::VEIL)
    }

    /// The ids of the buffers and the surface that it reads.
    pub fn resources(&self) -> impl Iterator<Item = u64> {
        let buffers = self.mesh.iter().flat_map(|mesh| {
            [
                Some(&mesh.vertices),
                mesh.colors.as_ref(),
                mesh.indices.as_ref(),
                mesh.tex_coords.as_ref(),
                mesh.normals.as_ref(),
            ]
        });
        let fed = self.feed().into_iter().flat_map(|feed| &feed.streams).map(|stream| &stream.buffer);
        let ids = buffers.flatten().chain(fed).map(|buffer| buffer.id);
        ids.chain(self.texture.iter().map(|texture| texture.surface.id))
            .chain(self.staging.iter().flat_map(|staging| staging.resources()))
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
    pub clears_depth: bool,
    pub draws: Vec<Draw>,
    /// Whether it outlines its draws for the overlay, and does not paint them.
    pub wires: bool,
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

/// Lets painting be undone. Each goes by a number, until it is restored or forgotten.
#[derive(Clone, Debug)]
pub enum Bookmark {
    /// Copies the canvas and these Fbos.
    Keep(u64, Vec<Surface>),
    Restore(u64),
    Forget(u64),
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub view: View,
    pub passes: Vec<Pass>,
    pub shapes: Vec<Shape>,
    pub placements: Vec<Placement>,
    /// The first shape of each run that one line of the sketch drew, and that line.
    pub lines: Vec<(u32, u16)>,
    pub is_set_up: bool,
    /// They are seen to before any of its passes.
    pub bookmarks: Vec<Bookmark>,
}

impl Frame {
    /// What a new canvas holds.
    pub const BLANK: Rgba = [0, 0, 0, 255];

    /// Stands for the canvas among the ids of surfaces.
    pub const CANVAS: u64 = 0;

    pub fn canvas_passes(&self) -> impl DoubleEndedIterator<Item = &Pass> + Clone {
        self.passes.iter().filter(|pass| pass.target.is_none())
    }

    /// The line that made the draw's item with this number. A mesh goes by its first item.
    pub fn line_of(&self, draw: &Draw, item: u32) -> u16 {
        let before = &self.lines[..self.lines.partition_point(|(shape, _)| *shape <= draw.items.start + item)];
        let run = before.last().filter(|(shape, _)| draw.mesh.is_none() && *shape >= draw.items.start);
        run.map_or(draw.line, |(_, line)| *line)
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
                let manner = (
                    draw.blend,
                    draw.layer,
                    draw.staging.as_ref().map(|staging| staging.manner()),
                    draw.feed().map(|feed| feed.instances),
                );
                add(
                    &mut contents,
                    target,
                    digest((manner, items, reads, draw.texture.as_ref().map(|texture| texture.sampling))),
                );
            }
        }
        contents
    }
}
