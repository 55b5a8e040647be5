//! Plays a recorded frame on wgpu.

mod bindings;
mod buffers;
mod device;
mod mipmaps;
mod painter;
mod painting;
mod pipelines;
mod programs;
mod readback;
mod renderer;
mod surfaces;
mod target;
mod timer;

pub use device::{Gpu, GpuError};
pub use renderer::{Renderer, SharedRenderer, Wireframe, Work};

/// Not sRGB, so colours blend on their stored values and `fill(128)` reads back as 128.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const MAX_TEXTURE_SIDE: u32 = 8192;
