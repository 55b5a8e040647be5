//! The GPU buffers behind a frame's [`Buffer`]s, and the textures that mirror them for strokes.

use super::Gpu;
use crate::canvas::frame::{Buffer, BufferInfo, Upload};
use foldhash::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

struct Resident {
    owner: Weak<BufferInfo>,
    storage: Storage,
    /// The bytes written since the mirror was last refreshed.
    stale: Option<Range<u64>>,
}

struct Storage {
    buffer: wgpu::Buffer,
    mirror: Option<wgpu::TextureView>,
}

pub struct Buffers {
    gpu: Gpu,
    resident: HashMap<u64, Resident>,
    /// Let go in the last frame, by size. A mesh that is rebuilt every frame reuses them.
    spare: HashMap<u64, Vec<Storage>>,
}

/// Few distinct sizes, so that buffers can be reused; each is a whole number of mirror rows.
fn capacity_for(bytes: u64) -> u64 {
    const LARGE: u64 = 1 << 20;
    if bytes > LARGE { bytes.next_multiple_of(LARGE) } else { bytes.next_power_of_two().max(256) }
}

pub fn empty_buffer(device: &wgpu::Device, size: u64, usage: Usage) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

pub fn filled_buffer(device: &wgpu::Device, contents: &[u8], usage: Usage) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), resident: HashMap::default(), spare: HashMap::default() }
    }

    /// With an encoder, the write happens after what it has recorded; without, before all of it.
    pub fn write(&mut self, upload: &Upload, after: Option<&mut wgpu::CommandEncoder>) {
        let Gpu { device, queue, .. } = &self.gpu;
        let resident = self.resident.entry(upload.buffer.id).or_insert_with(|| {
            let size = capacity_for(upload.buffer.bytes);
            let usage = Usage::VERTEX | Usage::INDEX | Usage::COPY_DST | Usage::COPY_SRC;
            let spare = self.spare.get_mut(&size).and_then(Vec::pop);
            let storage = spare.unwrap_or_else(|| Storage { buffer: empty_buffer(device, size, usage), mirror: None });
            Resident { owner: Arc::downgrade(&upload.buffer), storage, stale: None }
        });
        let bytes: &[u8] = bytemuck::cast_slice(&upload.words);
        let (start, end) = (upload.byte_offset, upload.byte_offset + bytes.len() as u64);
        resident.stale = Some(resident.stale.take().map_or(start..end, |old| old.start.min(start)..old.end.max(end)));
        match after {
            None => queue.write_buffer(&resident.storage.buffer, start, bytes),
            Some(encoder) => {
                let staging = filled_buffer(device, bytes, Usage::COPY_SRC);
                encoder.copy_buffer_to_buffer(&staging, 0, &resident.storage.buffer, start, end - start);
            }
        }
    }

    pub fn slice(&self, buffer: &Buffer) -> wgpu::BufferSlice<'_> {
        self.resident[&buffer.id].storage.buffer.slice(..buffer.bytes)
    }

    /// The buffer's words as a texture. It is copied on the GPU, so this uploads nothing.
    pub fn mirror(&mut self, buffer: &Buffer, encoder: &mut wgpu::CommandEncoder) -> wgpu::TextureView {
        let resident = self.resident.get_mut(&buffer.id).expect("a buffer is uploaded before it is drawn");
        let Storage { buffer, mirror } = &mut resident.storage;
        let widest = 1_u64 << self.gpu.limits().texture_side.ilog2();
        let row_bytes = buffer.size().min(widest * 4);
        let rows = |count: u64| wgpu::Extent3d {
            width: (row_bytes / 4) as u32,
            height: count as u32,
            depth_or_array_layers: 1,
        };
        let view = mirror.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            super::target::texture(
                &self.gpu.device,
                rows(buffer.size() / row_bytes),
                wgpu::TextureFormat::R32Uint,
                1,
                usage,
            )
        });
        if let Some(stale) = resident.stale.take() {
            let (first, end) = (stale.start / row_bytes, stale.end.div_ceil(row_bytes));
            let layout = wgpu::TexelCopyBufferLayout {
                offset: first * row_bytes,
                bytes_per_row: Some(row_bytes as u32),
                rows_per_image: None,
            };
            let origin = wgpu::Origin3d { x: 0, y: first as u32, z: 0 };
            let destination = wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() };
            encoder.copy_buffer_to_texture(
                wgpu::TexelCopyBufferInfo { buffer, layout },
                destination,
                rows(end - first),
            );
        }
        view.clone()
    }

    /// Takes back the buffers that nothing refers to, and frees the spares that went unused.
    pub fn sweep(&mut self) {
        self.spare.clear();
        for (_, Resident { storage, .. }) in self.resident.extract_if(|_, resident| resident.owner.strong_count() == 0)
        {
            self.spare.entry(storage.buffer.size()).or_default().push(storage);
        }
    }
}

/// A vertex buffer whose whole content is replaced for each frame.
#[derive(Default)]
pub struct Stream(Option<wgpu::Buffer>);

impl Stream {
    pub fn fill(&mut self, gpu: &Gpu, bytes: &[u8]) {
        let size = capacity_for(bytes.len() as u64);
        self.0.take_if(|buffer| !(size..=size * 8).contains(&buffer.size()));
        let buffer = self.0.get_or_insert_with(|| empty_buffer(&gpu.device, size, Usage::VERTEX | Usage::COPY_DST));
        gpu.queue.write_buffer(buffer, 0, bytes);
    }

    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.0.as_ref().expect("a stream is filled before it is drawn").slice(..)
    }
}
