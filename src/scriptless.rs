//! The mesh engine, for Rust code that has no script.

use crate::canvas::{self, Blend, CanvasError, DrawOptions, Drawable, MeshKind, Settings, Traffic};
use crate::geometry::{self, Attribute, Mode, Rgba};
use crate::gpu::{Gpu, GpuError, Renderer, SharedRenderer, Wireframe, Work};
use glam::{Affine2, DAffine3, Vec2, Vec3};

/// What a mesh is made from. Without indices the vertices are taken in order, and without colours they are white.
#[derive(Clone, Copy, Debug, Default)]
pub struct Geometry<'a> {
    pub mode: Mode,
    pub vertices: &'a [Vec3],
    /// With straight alpha, as everywhere here.
    pub colors: &'a [Rgba],
    pub indices: &'a [u32],
}

/// Geometry on the GPU. It belongs to the [`Canvas`] that made it.
#[derive(Clone, Debug)]
pub struct Vbo(Drawable);

impl Vbo {
    /// All that has been sent for it.
    pub fn uploaded(&self) -> Traffic {
        self.0.uploaded()
    }
}

/// Each is the fault, a line break, and the cure.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct DrawError(#[from] CanvasError);

/// A picture that keeps its pixels. Calls are recorded and batched, and [`Canvas::finish`] draws them.
pub struct Canvas {
    recording: canvas::Canvas,
    renderer: SharedRenderer,
}

fn words(items: &[impl bytemuck::Pod]) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(items)
}

impl Canvas {
    /// It starts black. The origin is at the top left, and y points down.
    pub fn new(gpu: &Gpu, width: u32, height: u32) -> Result<Self, DrawError> {
        let renderer = SharedRenderer::new(Renderer::new(gpu).into());
        let mut recording = canvas::Canvas::new(gpu.limits(), Box::new(renderer.clone()));
        recording.begin(Settings::default());
        recording.set_size(Vec2::new(width as f32, height as f32))?;
        Ok(Self { recording, renderer })
    }

    pub fn upload(&mut self, geometry: Geometry) -> Result<Vbo, DrawError> {
        let mut mesh = geometry::Mesh::default();
        mesh.mode = geometry.mode;
        mesh.set(Attribute::Vertices, words(geometry.vertices));
        mesh.set(Attribute::Colors, words(geometry.colors));
        mesh.set(Attribute::Indices, words(geometry.indices));
        Ok(Vbo(Drawable::new(&mut self.recording, MeshKind::Vbo, "Vbo".into(), mesh)?))
    }

    /// Sends only these, in place of those from `first` on. Earlier draws keep the old ones.
    pub fn write_vertices(&mut self, vbo: &Vbo, first: usize, vertices: &[Vec3]) -> Result<(), DrawError> {
        Ok(vbo.0.write(&mut self.recording, Attribute::Vertices, first, words(vertices))?)
    }

    /// As [`Canvas::write_vertices`].
    pub fn write_colors(&mut self, vbo: &Vbo, first: usize, colors: &[Rgba]) -> Result<(), DrawError> {
        Ok(vbo.0.write(&mut self.recording, Attribute::Colors, first, words(colors))?)
    }

    pub fn clear(&mut self, color: Rgba) {
        self.recording.clear(color);
    }

    /// For the draws that follow.
    pub fn set_blend(&mut self, blend: Blend) {
        self.recording.settings.style.blend = blend;
    }

    /// Draws of one Vbo in a row become one draw call, whatever their transforms and tints.
    pub fn draw(&mut self, vbo: &Vbo, transform: Affine2, tint: Rgba) -> Result<(), DrawError> {
        let [x, y, origin] = transform.to_cols_array_2d().map(|column| Vec2::from(column).as_dvec2().extend(0.0));
        self.recording.transform.matrix = DAffine3::from_cols(x, y, glam::DVec3::Z, origin);
        self.recording.settings.style.tint = tint;
        Ok(self.recording.draw_mesh(&vbo.0, DrawOptions::default())?)
    }

    /// Ends the frame, and hands it to the GPU.
    pub fn finish(&mut self) -> Result<Work, GpuError> {
        let renderer = &mut *self.renderer.borrow_mut();
        let played = renderer.play(vec![self.recording.finish()]);
        self.recording.ledger.report();
        self.recording.begin(self.recording.settings);
        played.and_then(|()| renderer.keep_pace()).map(|()| renderer.effort().work)
    }

    /// As [`Sketch::texture`](crate::Sketch::texture).
    pub fn texture(&mut self) -> wgpu::TextureView {
        self.renderer.borrow_mut().picture(|_| Wireframe::Off)
    }

    /// As [`Sketch::pixels`](crate::Sketch::pixels).
    pub fn pixels(&mut self) -> Result<image::RgbaImage, GpuError> {
        self.renderer.borrow_mut().pixels()
    }
}
