//! The GPU buffers behind a frame's [`Buffer`]s, and the textures that mirror them for strokes.

use super::Gpu;
use crate::canvas::frame::{Buffer, BufferInfo, Upload};
use foldhash::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};
use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

pub struct Resident {
    owner: Weak<BufferInfo>,
    storage: Storage,
    /// The bytes written since the mirror was last refreshed.
    stale: Option<Range<u64>>,
}

/// A buffer of its own or, for a small array, part of a slab.
struct Storage {
    buffer: wgpu::Buffer,
    offset: u64,
    size: u64,
    mirror: Option<wgpu::TextureView>,
}

/// wgpu's allocator slows down with the number of buffers, so thousands of small meshes share these.
const SLAB_BYTES: u64 = 1 << 16;

pub struct Buffers {
    gpu: Gpu,
    resident: HashMap<u64, Resident>,
    /// Unused, by size. A mesh that is rebuilt every frame reuses them.
    spare: HashMap<u64, Vec<Storage>>,
    /// While probing: what each buffer that has been written was before. `None` if it did not exist.
    pub originals: Option<HashMap<u64, Option<Resident>>>,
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
        Self { gpu: gpu.clone(), resident: HashMap::default(), spare: HashMap::default(), originals: None }
    }

    /// The writes take effect after what the encoder has recorded so far, so nothing waits.
    pub fn write(&mut self, uploads: &[Upload], encoder: &mut wgpu::CommandEncoder) {
        let bytes_of = |upload: &Upload| size_of_val(upload.words.as_slice()) as u64;
        let mut rest = uploads;
        while !rest.is_empty() {
            // One staging buffer serves many uploads, up to a size that any device allows.
            let mut total = 0;
            let fitting = rest.iter().take_while(|upload| {
                total += bytes_of(upload);
                total <= 1 << 26
            });
            let batch;
            (batch, rest) = rest.split_at(fitting.count().max(1));
            let words: Vec<&[u32]> = batch.iter().map(|upload| upload.words.as_slice()).collect();
            let words = if let [only] = words[..] { only } else { &words.concat() };
            let staging = filled_buffer(&self.gpu.device, bytemuck::cast_slice(words), Usage::COPY_SRC);
            let mut from = 0;
            for upload in batch {
                let (start, bytes) = (upload.byte_offset, bytes_of(upload));
                self.spare_original(&upload.buffer, encoder);
                let Resident { storage, stale, .. } = self.resident_for(&upload.buffer);
                encoder.copy_buffer_to_buffer(&staging, from, &storage.buffer, storage.offset + start, bytes);
                let old = stale.take().unwrap_or(start..start);
                *stale = Some(old.start.min(start)..old.end.max(start + bytes));
                from += bytes;
            }
        }
    }

    /// While probing, writes go to a copy.
    fn spare_original(&mut self, buffer: &Buffer, encoder: &mut wgpu::CommandEncoder) {
        let Some(originals) = self.originals.as_mut().filter(|originals| !originals.contains_key(&buffer.id)) else {
            return;
        };
        let original = self.resident.remove(&buffer.id);
        if let Some(Resident { owner, storage, .. }) = &original {
            // A buffer of its own, since a copy cannot stay within one slab.
            let copy = empty_buffer(&self.gpu.device, storage.size, storage.buffer.usage());
            encoder.copy_buffer_to_buffer(&storage.buffer, storage.offset, &copy, 0, storage.size);
            let storage = Storage { buffer: copy, offset: 0, size: storage.size, mirror: None };
            self.resident.insert(buffer.id, Resident { owner: owner.clone(), storage, stale: Some(0..buffer.bytes) });
        }
        originals.insert(buffer.id, original);
    }

    /// Undoes what probes have changed. A buffer that they made is written again by the frame itself.
    pub fn restore(&mut self) {
        self.resident
            .extend(self.originals.take().into_iter().flatten().filter_map(|(id, original)| Some((id, original?))));
    }

    fn resident_for(&mut self, buffer: &Buffer) -> &mut Resident {
        self.resident.entry(buffer.id).or_insert_with(|| {
            let size = capacity_for(buffer.bytes);
            let spare = self.spare.entry(size).or_default();
            let storage = spare.pop().unwrap_or_else(|| {
                let mut usage = Usage::VERTEX | Usage::INDEX | Usage::UNIFORM | Usage::COPY_DST | Usage::COPY_SRC;
                usage.set(Usage::STORAGE, self.gpu.device.limits().max_storage_buffers_per_shader_stage > 0);
                let slab = empty_buffer(&self.gpu.device, size.max(SLAB_BYTES), usage);
                let part = |index| Storage { buffer: slab.clone(), offset: index * size, size, mirror: None };
                spare.extend((1..slab.size() / size).map(part));
                part(0)
            });
            Resident { owner: Arc::downgrade(buffer), storage, stale: None }
        })
    }

    pub fn slice(&self, buffer: &Buffer) -> wgpu::BufferSlice<'_> {
        let storage = &self.resident[&buffer.id].storage;
        storage.buffer.slice(storage.offset..storage.offset + buffer.bytes)
    }

    /// Where it lies. The offset suits a uniform buffer on any device.
    pub fn locate(&self, buffer: &Buffer) -> (&wgpu::Buffer, u32) {
        let storage = &self.resident[&buffer.id].storage;
        (&storage.buffer, storage.offset as u32)
    }

    /// The buffer's words as a texture. It is copied on the GPU, so this uploads nothing.
    pub fn mirror(&mut self, buffer: &Buffer, encoder: &mut wgpu::CommandEncoder) -> wgpu::TextureView {
        let resident = self.resident.get_mut(&buffer.id).expect("a buffer is uploaded before it is drawn");
        let Storage { buffer, offset, size, mirror } = &mut resident.storage;
        let widest = 1_u64 << self.gpu.texture_side().ilog2();
        let row_bytes = (*size).min(widest * 4);
        let rows = |count: u64| wgpu::Extent3d {
            width: (row_bytes / 4) as u32,
            height: count as u32,
            depth_or_array_layers: 1,
        };
        let view = mirror.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            super::target::texture(&self.gpu.device, rows(*size / row_bytes), wgpu::TextureFormat::R32Uint, 1, usage)
        });
        if let Some(stale) = resident.stale.take() {
            let (first, end) = (stale.start / row_bytes, stale.end.div_ceil(row_bytes));
            let layout = wgpu::TexelCopyBufferLayout {
                offset: *offset + first * row_bytes,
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

    /// Takes back the buffers that nothing refers to, and frees the large spares that went unused.
    pub fn sweep(&mut self) {
        self.spare.retain(|size, _| *size < SLAB_BYTES);
        for (_, Resident { storage, .. }) in self.resident.extract_if(|_, resident| resident.owner.strong_count() == 0)
        {
            self.spare.entry(storage.size).or_default().push(storage);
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
