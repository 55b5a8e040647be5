//! Records commands, and submits them before there are more than a driver can hold.

use super::Gpu;
use std::ops::{Deref, DerefMut};

/// Metal loses the device at 4,096 command buffers that are not yet submitted, and a pass takes up to three.
const MOST_PASSES: u32 = 256;

pub struct Encoder {
    gpu: Gpu,
    commands: wgpu::CommandEncoder,
    passes: u32,
}

impl Encoder {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), commands: gpu.device.create_command_encoder(&Default::default()), passes: 0 }
    }

    pub fn begin_pass(&mut self, descriptor: &wgpu::RenderPassDescriptor) -> wgpu::RenderPass<'_> {
        if self.passes == MOST_PASSES {
            let next = Self::new(&self.gpu);
            std::mem::replace(self, next).submit();
        }
        self.passes += 1;
        self.commands.begin_render_pass(descriptor)
    }

    pub fn submit(self) -> wgpu::SubmissionIndex {
        self.gpu.queue.submit([self.commands.finish()])
    }
}

impl Deref for Encoder {
    type Target = wgpu::CommandEncoder;

    fn deref(&self) -> &Self::Target {
        &self.commands
    }
}

impl DerefMut for Encoder {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.commands
    }
}
