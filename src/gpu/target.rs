//! A texture to draw into.

use super::blending::{Equation, Opacity};
use super::buffers::filled_buffer;
use super::encoder::Encoder;
use super::fade::PreciseCopy;
use super::pipelines::{PipelineKey, Pipelines, bind};
use super::programs::{Copying, Program};
use super::{FORMAT, Gpu};
use crate::canvas::frame::View;
use crate::canvas::{Blend, Format};
use crate::geometry::Rgba;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use wgpu::{BindingResource, TextureUsages as Usage};

pub const SAMPLES: u32 = 4;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub fn texture(
    device: &wgpu::Device,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: Usage,
) -> wgpu::TextureView {
    let dimension = wgpu::TextureDimension::D2;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count,
        dimension,
        format,
        usage,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

pub fn texture_format(format: Format) -> wgpu::TextureFormat {
    match format {
        Format::Rgba8 => FORMAT,
        Format::Rgba16f => wgpu::TextureFormat::Rgba16Float,
        Format::Rgba32f => wgpu::TextureFormat::Rgba32Float,
    }
}

/// A clone draws into the same texture.
#[derive(Clone)]
pub struct Target {
    pub view: View,
    /// Whether it holds straight alpha, and not premultiplied.
    pub straight: bool,
    pub texture: wgpu::TextureView,
    /// Holds the painting between frames when multisampling; `texture` is resolved from it.
    multisampled: Option<wgpu::TextureView>,
    /// Made when a camera first needs it.
    pub depths: Rc<OnceCell<wgpu::TextureView>>,
    /// Made when a fade first needs it.
    pub precise: Rc<RefCell<Option<PreciseCopy>>>,
    pub opacity: Rc<Cell<Opacity>>,
    pub for_painting: wgpu::BindGroup,
    pub for_wires: wgpu::BindGroup,
    as_picture: wgpu::BindGroup,
}

impl Target {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, view: View, format: wgpu::TextureFormat) -> Self {
        let (device, pixels) = (&gpu.device, view.pixels());
        let size = wgpu::Extent3d { width: pixels.x, height: pixels.y, depth_or_array_layers: 1 };
        let uniforms = |wires: u32| {
            let words = [(pixels.x as f32).to_bits(), (pixels.y as f32).to_bits(), view.scale.to_bits(), wires];
            let buffer = filled_buffer(device, bytemuck::cast_slice(&words), wgpu::BufferUsages::UNIFORM);
            bind(device, &pipelines.target_layout, &[buffer.as_entire_binding()])
        };
        let resolved = texture(
            device,
            size,
            format,
            1,
            Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
        );
        let linear = wgpu::FilterMode::Linear;
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        });
        let picture = [BindingResource::TextureView(&resolved), BindingResource::Sampler(&sampler)];
        Self {
            view,
            straight: false,
            multisampled: (view.multisampled && gpu.can_multisample())
                .then(|| texture(device, size, format, SAMPLES, Usage::RENDER_ATTACHMENT)),
            depths: Rc::default(),
            precise: Rc::default(),
            opacity: Rc::default(),
            for_painting: uniforms(0),
            for_wires: uniforms(1),
            as_picture: bind(device, &pipelines.picture_layout, &picture),
            texture: resolved,
        }
    }

    pub fn pipeline_key(&self, program: Program, blend: Equation, straight_texture: bool) -> PipelineKey {
        PipelineKey {
            program,
            blend,
            format: self.format(),
            samples: self.samples(),
            straight_target: self.straight,
            straight_texture,
            staged: false,
            depth: None,
        }
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.texture.texture().format()
    }

    fn samples(&self) -> u32 {
        if self.multisampled.is_some() { SAMPLES } else { 1 }
    }

    pub fn depth_attachment(&self, device: &wgpu::Device, clear: bool) -> wgpu::RenderPassDepthStencilAttachment<'_> {
        let size = self.texture.texture().size();
        let view =
            self.depths.get_or_init(|| texture(device, size, DEPTH_FORMAT, self.samples(), Usage::RENDER_ATTACHMENT));
        let load = if clear { wgpu::LoadOp::Clear(1.0) } else { wgpu::LoadOp::Load };
        let depth_ops = Some(wgpu::Operations { load, store: wgpu::StoreOp::Store });
        wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
    }

    pub fn begin<'a>(
        &self,
        encoder: &'a mut Encoder,
        clear: Option<Rgba>,
        depth_stencil_attachment: Option<wgpu::RenderPassDepthStencilAttachment>,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) -> wgpu::RenderPass<'a> {
        if let Some([.., alpha]) = clear {
            self.opacity.set(if alpha == u8::MAX { Opacity::Opaque } else { Opacity::Translucent });
            self.precise.borrow_mut().iter_mut().for_each(|precise| precise.is_current = false);
        }
        let load = clear.map_or(wgpu::LoadOp::Load, |color| {
            let [r, g, b, a] = color.map(|channel| f64::from(channel) / 255.0);
            let by = if self.straight { 1.0 } else { a };
            wgpu::LoadOp::Clear(wgpu::Color { r: r * by, g: g * by, b: b * by, a })
        });
        let attachment = wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(&self.texture),
            resolve_target: self.multisampled.as_ref().map(|_| &self.texture),
            depth_slice: None,
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
        };
        encoder.begin_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        })
    }

    /// Takes on `source`'s picture, with `backdrop` wherever that does not reach.
    pub fn copy_from(&self, source: &Self, backdrop: Rgba, pipelines: &mut Pipelines, encoder: &mut Encoder) {
        self.draw_copy(source, Copying::ToScale, &mut self.begin(encoder, Some(backdrop), None, None), pipelines);
        self.opacity.set(self.opacity.get().max(source.opacity.get()));
    }

    /// Takes on `source`'s picture, all over.
    pub fn fill_from(&self, source: &Self, copying: Copying, pipelines: &mut Pipelines, encoder: &mut Encoder) {
        self.draw_copy(source, copying, &mut self.begin(encoder, Some([0; 4]), None, None), pipelines);
        self.opacity.set(source.opacity.get());
    }

    fn draw_copy(&self, source: &Self, copying: Copying, pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines) {
        let key = self.pipeline_key(Program::Copy(copying), Equation::Of(Blend::Replace), source.straight);
        pass.set_pipeline(pipelines.get(key));
        for (index, group) in (0..).zip([&self.for_painting, &source.for_painting, &source.as_picture]) {
            pass.set_bind_group(index, group, &[]);
        }
        pass.draw(0..4, 0..1);
    }
}
