use super::buffers::empty_buffer;
use super::{Gpu, GpuError};
use crate::geometry::pixels::Pixels;
use image::ImageBuffer;
use wgpu::TextureFormat;

/// Read in bands of this size, which any device allows.
const BAND_BYTES: u32 = 1 << 26;

/// Waits for the GPU, and returns the texture's pixels with straight alpha.
pub fn read(gpu: &Gpu, texture: &wgpu::Texture, is_straight: bool) -> Result<Pixels, GpuError> {
    let (width, height, mut bytes) = (texture.width(), texture.height(), read_bytes(gpu, texture)?);
    let mut floats: Vec<f32> = match texture.format() {
        TextureFormat::Rgba16Float => {
            bytes.as_chunks().0.iter().map(|half| half::f16::from_ne_bytes(*half).into()).collect()
        }
        TextureFormat::Rgba32Float => bytemuck::pod_collect_to_vec(&bytes),
        _ => {
            for [r, g, b, alpha] in bytes.as_chunks_mut().0.iter_mut().filter(|pixel| (1..u8::MAX).contains(&pixel[3]))
            {
                [r, g, b]
                    .into_iter()
                    .for_each(|channel| *channel = (f32::from(*channel) * 255.0 / f32::from(*alpha)).round() as u8);
            }
            return Ok(Pixels::Bytes(ImageBuffer::from_raw(width, height, bytes).expect("every row was read")));
        }
    };
    for [r, g, b, alpha] in floats.as_chunks_mut().0.iter_mut().filter(|pixel| !is_straight && pixel[3] > 0.0) {
        [r, g, b].into_iter().for_each(|channel| *channel /= *alpha);
    }
    Ok(Pixels::Floats(ImageBuffer::from_raw(width, height, floats).expect("every row was read")))
}

fn read_bytes(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<u8>, GpuError> {
    let row = texture.width() * texture.format().block_copy_size(None).unwrap_or(4);
    let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let mut bytes = Vec::with_capacity(row as usize * texture.height() as usize);
    for y in (0..texture.height()).step_by((BAND_BYTES / padded_row) as usize) {
        let size = wgpu::Extent3d { height: (texture.height() - y).min(BAND_BYTES / padded_row), ..texture.size() };
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = &empty_buffer(&gpu.device, u64::from(padded_row * size.height), usage);
        let source = wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y, z: 0 }, ..texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer, layout }, size);
        // A failure to map shows when the range is asked for.
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()?;
        let mapped = buffer.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?;
        mapped.chunks_exact(padded_row as usize).for_each(|padded| bytes.extend_from_slice(&padded[..row as usize]));
    }
    Ok(bytes)
}
