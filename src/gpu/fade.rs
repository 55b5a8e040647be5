//! Translucent colour over a whole target.
//!
//! Blending rounds each result to the target's format, so a faint fade would stall short of its colour. A fade is
//! therefore worked out on a precise copy of the target, which lasts from one fade to the next, and then shown.

use super::Gpu;
use super::blending::Equation;
use super::buffers::filled_buffer;
use super::encoder::Encoder;
use super::pipelines::{PipelineKey, Pipelines, bind};
use super::programs::{Program, Wash};
use super::target::{Target, texture};
use crate::canvas::Blend;
use crate::canvas::frame::Shape;
use glam::Vec4;
use wgpu::{BindingResource, TextureFormat, TextureUsages as Usage};

/// Takes each pixel to `pixel * kept + added`.
#[derive(Clone, Copy)]
pub struct Fade {
    added: Vec4,
    kept: f32,
}

/// Two textures, since a pass cannot read the one that it writes. The first is the latest.
pub struct PreciseCopy {
    textures: [(wgpu::TextureView, wgpu::BindGroup); 2],
    /// False once the target has been cleared, so that nothing from before bears on the picture.
    pub is_current: bool,
}

/// The draw that puts a fade's result in its target.
pub struct Faded {
    pub wash: Wash,
    pub group: wgpu::BindGroup,
}

impl PreciseCopy {
    fn new(gpu: &Gpu, pipelines: &Pipelines, size: wgpu::Extent3d, format: TextureFormat) -> Self {
        let make = |()| {
            let view = texture(&gpu.device, size, format, 1, Usage::RENDER_ATTACHMENT | Usage::TEXTURE_BINDING);
            let group = bind(&gpu.device, &pipelines.precise_layout, &[BindingResource::TextureView(&view)]);
            (view, group)
        };
        Self { textures: [(); 2].map(make), is_current: false }
    }
}

impl Fade {
    /// All of the veils, one after another.
    pub fn of(veils: &[Shape]) -> Self {
        veils.iter().fold(Self { added: Vec4::ZERO, kept: 1.0 }, |fade, veil| {
            let color = Vec4::from(veil.fill.map(f32::from)) / 255.0;
            let kept = 1.0 - color.w;
            Self { added: fade.added * kept + color.with_w(1.0) * color.w, kept: fade.kept * kept }
        })
    }

    /// Whether plain blending would round too much.
    pub fn is_needed_in(target: &Target) -> bool {
        target.format() != TextureFormat::Rgba32Float
    }

    pub fn work_out(
        self,
        target: &Target,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        encoder: &mut Encoder,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) -> Faded {
        let (format, fading, showing) = if target.format() == super::FORMAT {
            (TextureFormat::Rg32Uint, Wash::FadeBytes, Wash::ShowBytes)
        } else {
            (TextureFormat::Rgba32Uint, Wash::FadeFloats, Wash::ShowFloats)
        };
        let mut precise = target.precise.borrow_mut();
        let precise =
            precise.get_or_insert_with(|| PreciseCopy::new(gpu, pipelines, target.texture.texture().size(), format));
        let numbers = [self.added, Vec4::new(self.kept, f32::from(precise.is_current), 0.0, 0.0)];
        let uniforms = filled_buffer(&gpu.device, bytemuck::cast_slice(&numbers), wgpu::BufferUsages::UNIFORM);
        let inputs = [uniforms.as_entire_binding(), BindingResource::TextureView(&target.texture)];
        let inputs = bind(&gpu.device, &pipelines.fade_layout, &inputs);
        precise.textures.swap(0, 1);
        precise.is_current = true;
        let [(next, next_group), (_, last_group)] = &precise.textures;

        let attachment = wgpu::RenderPassColorAttachment {
            view: next,
            resolve_target: None,
            depth_slice: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
        };
        let mut pass = encoder.begin_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            timestamp_writes,
            ..Default::default()
        });
        let key = target.pipeline_key(Program::Wash(fading), Equation::Of(Blend::Replace), false);
        pass.set_pipeline(pipelines.get(PipelineKey { format, samples: 1, ..key }));
        for (index, group) in (0..).zip([&target.for_painting, last_group, &inputs]) {
            pass.set_bind_group(index, group, &[]);
        }
        pass.draw(0..4, 0..1);
        Faded { wash: showing, group: next_group.clone() }
    }
}
