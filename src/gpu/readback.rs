use super::buffers::empty_buffer;
use super::{Gpu, GpuError};
use image::RgbaImage;

/// Waits for the GPU, and returns the texture's pixels with straight alpha.
pub fn read(gpu: &Gpu, texture: &wgpu::Texture) -> Result<RgbaImage, GpuError> {
    let (width, height) = (texture.width(), texture.height());
    let padded_row = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer = &empty_buffer(&gpu.device, u64::from(padded_row) * u64::from(height), usage);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    // A failure to map shows when the range is asked for.
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    gpu.queue.submit([encoder.finish()]);
    gpu.wait()?;

    let mapped = buffer.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?;
    let mut picture = RgbaImage::new(width, height);
    for (row, padded) in picture.chunks_exact_mut(width as usize * 4).zip(mapped.chunks_exact(padded_row as usize)) {
        row.copy_from_slice(&padded[..row.len()]);
    }
    for image::Rgba([r, g, b, alpha]) in picture.pixels_mut() {
        if (1..u8::MAX).contains(alpha) {
            for channel in [r, g, b] {
                *channel = (f32::from(*channel) * 255.0 / f32::from(*alpha)).round() as u8;
            }
        }
    }
    Ok(picture)
}
