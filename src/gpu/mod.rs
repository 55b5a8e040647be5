//! Plays a recorded frame on wgpu.

mod backups;
mod bindings;
mod blending;
mod buffers;
mod device;
mod drawing;
mod encoder;
mod fade;
mod load;
mod mipmaps;
mod pace;
mod painter;
mod painting;
mod patches;
mod pieces;
mod pipelines;
mod presentation;
mod programs;
mod readback;
mod renderer;
mod surfaces;
mod target;
mod timer;

pub use device::{Gpu, GpuError};
pub use presentation::Wireframe;
pub use renderer::{Effort, Renderer, SharedRenderer, Work};

/// Not sRGB, so colours blend on their stored values and `fill(128)` reads back as 128.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const MAX_TEXTURE_SIDE: u32 = 8192;
