//! The GPU textures behind a frame's [`Surface`]s: pictures, glyphs and Fbos.

use super::Gpu;
use super::buffers::filled_buffer;
use super::encoder::Encoder;
use super::mipmaps::Mipmaps;
use super::pipelines::{Pipelines, bind};
use super::programs::Copying;
use super::target::{Target, texture_format};
use crate::canvas::frame::{Binding, Form, PixelUpload, Surface, SurfaceInfo, View};
use crate::canvas::{Filter, Sampling, Wrap};
use foldhash::HashMap;
use std::sync::{Arc, Weak};
use wgpu::BindingResource;

pub struct Resident {
    owner: Weak<SurfaceInfo>,
    held: Picture,
    /// Copies in the forms that users' shaders want, and whether each is up to date.
    converted: HashMap<Form, (Picture, bool)>,
    bound: HashMap<Sampling, wgpu::BindGroup>,
}

struct Picture {
    target: Target,
    mipmaps: Option<Mipmaps>,
}

impl Picture {
    fn changed(&mut self) {
        self.mipmaps.iter_mut().for_each(|mipmaps| mipmaps.stale = true);
    }

    fn view(
        &mut self,
        sampling: Sampling,
        gpu: &Gpu,
        pipelines: &mut Pipelines,
        encoder: &mut Encoder,
    ) -> wgpu::TextureView {
        if !sampling.mipmaps {
            return self.target.texture.clone();
        }
        let mipmaps = self.mipmaps.get_or_insert_with(|| Mipmaps::new(gpu, pipelines, &self.target));
        mipmaps.refresh(&self.target, pipelines, encoder);
        mipmaps.view.clone()
    }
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
        Resident {
            owner: Arc::downgrade(surface),
            held: Picture { target, mipmaps: None },
            converted: HashMap::default(),
            bound: HashMap::default(),
        }
    }

    pub fn target(&mut self, surface: &Surface, pipelines: &Pipelines) -> &Target {
        &self.resident.entry(surface.id).or_insert_with(|| Self::blank(&self.gpu, surface, pipelines)).held.target
    }

    /// Gets a surface ready to be changed, with straight alpha or not. `keep` is false if it will be cleared.
    pub fn open(
        &mut self,
        surface: &Surface,
        straight: bool,
        keep: bool,
        pipelines: &mut Pipelines,
        encoder: &mut Encoder,
    ) -> Target {
        let must_spare = self.originals.as_ref().is_some_and(|originals| !originals.contains_key(&surface.id));
        let mut before = self.resident.remove(&surface.id);
        let reusable = before.take_if(|old| !must_spare && (!keep || old.held.target.straight == straight));
        let mut resident = reusable.unwrap_or_else(|| Self::blank(&self.gpu, surface, pipelines));
        resident.held.target.straight = straight;
        if let Some(old) = before.as_ref().filter(|_| keep) {
            resident.held.target.fill_from(&old.held.target, Copying::Exact, pipelines, encoder);
            resident.held.target.depths = old.held.target.depths.clone();
        }
        if let Some(originals) = self.originals.as_mut().filter(|_| must_spare) {
            originals.insert(surface.id, before);
        }
        resident.held.changed();
        resident.converted.values_mut().for_each(|(_, current)| *current = false);
        self.resident.entry(surface.id).or_insert(resident).held.target.clone()
    }

    pub fn write(&mut self, uploads: &[PixelUpload], pipelines: &mut Pipelines, encoder: &mut Encoder) {
        let padded_row = |upload: &PixelUpload| (upload.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        // One staging buffer serves a run of small uploads, such as a line's glyphs.
        for batch in uploads.chunk_by(|a, b| a.bytes.len().max(b.bytes.len()) < 1 << 16).flat_map(|run| run.chunks(256))
        {
            let mut padded = Vec::new();
            let bytes = match batch {
                [only] if padded_row(only) == only.width * 4 => &only.bytes,
                _ => {
                    for upload in batch {
                        for row in upload.bytes.chunks_exact(upload.width as usize * 4) {
                            padded.extend_from_slice(row);
                            padded.resize(padded.len() + padded_row(upload) as usize - row.len(), 0);
                        }
                    }
                    &padded
                }
            };
            let (buffer, mut offset) = (&filled_buffer(&self.gpu.device, bytes, wgpu::BufferUsages::COPY_SRC), 0);
            for upload in batch {
                let target = self.open(&upload.surface, upload.straight, true, pipelines, encoder);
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

    /// Brings up to date whatever copy the binding calls for.
    pub fn sampled(
        &mut self,
        Binding { surface, sampling, form }: &Binding,
        pipelines: &mut Pipelines,
        encoder: &mut Encoder,
    ) -> (wgpu::TextureView, wgpu::Sampler) {
        let gpu = &self.gpu;
        let Resident { held, converted, .. } =
            self.resident.entry(surface.id).or_insert_with(|| Self::blank(gpu, surface, pipelines));
        let picture = if *form == Form::AsHeld || (*form == Form::Straight && held.target.straight) {
            held
        } else {
            let (copy, current) = converted.entry(*form).or_insert_with(|| {
                let mut target = Target::new(
                    gpu,
                    pipelines,
                    View { multisampled: false, ..held.target.view },
                    texture_format(surface.format),
                );
                target.straight = true;
                (Picture { target, mipmaps: None }, false)
            });
            if !std::mem::replace(current, true) {
                let copying = if *form == Form::Straight { Copying::Exact } else { Copying::Flipped };
                copy.target.fill_from(&held.target, copying, pipelines, encoder);
                copy.changed();
            }
            copy
        };
        let sampler = self.samplers.entry(*sampling).or_insert_with(|| sampler(&gpu.device, *sampling));
        (picture.view(*sampling, gpu, pipelines, encoder), sampler.clone())
    }

    /// The bind group that our own shaders sample it through, and whether it holds straight alpha.
    pub fn bind(
        &mut self,
        binding: &Binding,
        pipelines: &mut Pipelines,
        encoder: &mut Encoder,
    ) -> (wgpu::BindGroup, bool) {
        let (view, sampler) = self.sampled(binding, pipelines, encoder);
        let resident = self.resident.get_mut(&binding.surface.id).expect("it was just sampled");
        let resources = [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)];
        let group = resident
            .bound
            .entry(binding.sampling)
            .or_insert_with(|| bind(&self.gpu.device, &pipelines.picture_layout, &resources));
        (group.clone(), resident.held.target.straight)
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
