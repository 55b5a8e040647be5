//! A copy of a target with all its smaller levels.

use super::Gpu;
use super::encoder::Encoder;
use super::pipelines::Pipelines;
use super::programs::Copying;
use super::target::Target;
use crate::canvas::frame::View;

pub struct Mipmaps {
    pub view: wgpu::TextureView,
    /// Each level is made in a target of its own, since GL cannot read one level while drawing another.
    smaller: Vec<Target>,
    pub stale: bool,
}

impl Mipmaps {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, of: &Target) -> Self {
        let like = of.texture.texture();
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: like.size(),
            mip_level_count: like.size().max_mips(like.dimension()),
            sample_count: 1,
            dimension: like.dimension(),
            format: like.format(),
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let level = |level| {
            let size = like.size().mip_level_size(level, like.dimension());
            let view = View { size: glam::uvec2(size.width, size.height).as_vec2(), scale: 1.0, multisampled: false };
            Target::new(gpu, pipelines, view, like.format())
        };
        Self {
            smaller: (1..texture.mip_level_count()).map(level).collect(),
            view: texture.create_view(&Default::default()),
            stale: true,
        }
    }

    pub fn refresh(&mut self, of: &Target, pipelines: &mut Pipelines, encoder: &mut Encoder) {
        if !std::mem::take(&mut self.stale) {
            return;
        }
        self.smaller.iter_mut().for_each(|level| level.straight = of.straight);
        let mut larger = None;
        for (mip_level, level) in (0..).zip([of].into_iter().chain(&self.smaller)) {
            if let Some(larger) = larger.replace(level) {
                level.fill_from(larger, Copying::Stretched, pipelines, encoder);
            }
            let (source, destination) = (
                level.texture.texture(),
                wgpu::TexelCopyTextureInfo { mip_level, ..self.view.texture().as_image_copy() },
            );
            encoder.copy_texture_to_texture(source.as_image_copy(), destination, source.size());
        }
    }
}
