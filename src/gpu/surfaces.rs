//! The GPU textures behind a frame's [`Surface`]s: pictures, glyphs and Fbos.

use super::Gpu;
use super::buffers::filled_buffer;
use super::mipmaps::Mipmaps;
use super::pipelines::{Pipelines, bind};
use super::target::{Target, texture_format};
use crate::canvas::frame::{Binding, PixelUpload, Surface, SurfaceInfo, View};
use crate::canvas::{Filter, Sampling, Wrap};
use foldhash::HashMap;
use std::sync::{Arc, Weak};
use wgpu::BindingResource;

pub struct Resident {
    owner: Weak<SurfaceInfo>,
    target: Target,
    mipmaps: Option<Mipmaps>,
    bound: HashMap<Sampling, wgpu::BindGroup>,
}

pub struct Surfaces {
    gpu: Gpu,
    resident: HashMap<u64, Resident>,
    /// While probing: what each surface that has been changed was before. `None` if it did not exist.
    pub originals: Option<HashMap<u64, Option<Resident>>>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
}

impl Surfaces {
    pub fn new(gpu: &Gpu) -> Self {
        let (resident, originals, samplers) = Default::default();
        Self { gpu: gpu.clone(), resident, originals, samplers }
    }

    fn blank(gpu: &Gpu, surface: &Surface, pipelines: &Pipelines) -> Resident {
        let view = View { size: surface.size.as_vec2(), scale: 1.0, multisampled: surface.multisampled };
        let target = Target::new(gpu, pipelines, view, texture_format(surface.format));
        Resident { owner: Arc::downgrade(surface), target, mipmaps: None, bound: HashMap::default() }
    }

    pub fn target(&mut self, surface: &Surface, pipelines: &Pipelines) -> &Target {
        &self.resident.entry(surface.id).or_insert_with(|| Self::blank(&self.gpu, surface, pipelines)).target
    }

    /// Gets a surface ready to be changed, with straight alpha or not. `keep` is false if it will be cleared.
    pub fn open(
        &mut self,
        surface: &Surface,
        straight: bool,
        keep: bool,
        pipelines: &mut Pipelines,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Target {
        let must_spare = self.originals.as_ref().is_some_and(|originals| !originals.contains_key(&surface.id));
        let mut before = self.resident.remove(&surface.id);
        let reusable = before.take_if(|old| !must_spare && (!keep || old.target.straight == straight));
        let mut resident = reusable.unwrap_or_else(|| Self::blank(&self.gpu, surface, pipelines));
        resident.target.straight = straight;
        if let Some(old) = before.as_ref().filter(|_| keep) {
            resident.target.copy_from(&old.target, [0; 4], pipelines, encoder);
        }
        if let Some(originals) = self.originals.as_mut().filter(|_| must_spare) {
            originals.insert(surface.id, before);
        }
        if let Some(mipmaps) = &mut resident.mipmaps {
            mipmaps.stale = true;
        }
        self.resident.entry(surface.id).or_insert(resident).target.clone()
    }

    pub fn write(&mut self, uploads: &[PixelUpload], pipelines: &mut Pipelines, encoder: &mut wgpu::CommandEncoder) {
        let padded_row = |upload: &PixelUpload| (upload.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        // One staging buffer serves a run of small uploads, such as a line's glyphs.
        for batch in uploads.chunk_by(|a, b| a.bytes.len().max(b.bytes.len()) < 1 << 16).flat_map(|run| run.chunks(256))
        {
            let mut bytes = Vec::new();
            for upload in batch {
                for row in upload.bytes.chunks_exact(upload.width as usize * 4) {
                    bytes.extend_from_slice(row);
                    bytes.resize(bytes.len() + padded_row(upload) as usize - row.len(), 0);
                }
            }
            let (buffer, mut offset) = (&filled_buffer(&self.gpu.device, &bytes, wgpu::BufferUsages::COPY_SRC), 0);
            for upload in batch {
                let target = self.open(&upload.surface, false, true, pipelines, encoder);
                let size = wgpu::Extent3d {
                    width: upload.width,
                    height: (upload.bytes.len() / 4) as u32 / upload.width,
                    depth_or_array_layers: 1,
                };
                let layout = wgpu::TexelCopyBufferLayout {
                    offset,
                    bytes_per_row: Some(padded_row(upload)),
                    rows_per_image: None,
                };
                let origin = wgpu::Origin3d { x: upload.corner.x, y: upload.corner.y, z: 0 };
                let destination = wgpu::TexelCopyTextureInfo { origin, ..target.texture.texture().as_image_copy() };
                encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer, layout }, destination, size);
                offset += u64::from(padded_row(upload)) * u64::from(size.height);
            }
        }
    }

    /// The bind group to sample it through, and whether it holds straight alpha.
    pub fn bind(
        &mut self,
        Binding { surface, sampling }: &Binding,
        pipelines: &mut Pipelines,
        encoder: &mut wgpu::CommandEncoder,
    ) -> (wgpu::BindGroup, bool) {
        let device = &self.gpu.device;
        let resident = self.resident.entry(surface.id).or_insert_with(|| Self::blank(&self.gpu, surface, pipelines));
        let mut texture = resident.target.texture.texture();
        if sampling.mipmaps {
            let mipmaps = resident.mipmaps.get_or_insert_with(|| Mipmaps::new(&self.gpu, pipelines, &resident.target));
            mipmaps.refresh(&resident.target, pipelines, encoder);
            texture = &mipmaps.texture;
        }
        let group = resident.bound.entry(*sampling).or_insert_with(|| {
            let sampler = self.samplers.entry(*sampling).or_insert_with(|| sampler(device, *sampling));
            let view = texture.create_view(&Default::default());
            bind(
                device,
                &pipelines.picture_layout,
                &[BindingResource::TextureView(&view), BindingResource::Sampler(sampler)],
            )
        });
        (group.clone(), resident.target.straight)
    }

    /// Undoes what probes have changed.
    pub fn restore(&mut self) {
        for (id, original) in self.originals.take().into_iter().flatten() {
            match original {
                Some(resident) => self.resident.insert(id, resident),
                None => self.resident.remove(&id),
            };
        }
    }

    pub fn sweep(&mut self) {
        self.resident.retain(|_, resident| resident.owner.strong_count() > 0);
    }
}

fn sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let wrap = match sampling.wrap {
        Wrap::ClampToEdge => wgpu::AddressMode::ClampToEdge,
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::MirroredRepeat => wgpu::AddressMode::MirrorRepeat,
    };
    let filter = match sampling.filter {
        Filter::Linear => wgpu::FilterMode::Linear,
        Filter::Nearest => wgpu::FilterMode::Nearest,
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap,
        address_mode_v: wrap,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if sampling.mipmaps { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        ..Default::default()
    })
}
