//! Bind groups for scenes and for users' shaders.
//!
//! Small buffers share slabs and are bound at an offset, so thousands of draws with uniforms of
//! their own need only a few groups.

use super::buffers::Buffers;
use super::pipelines::bind;
use crate::canvas::frame::Buffer;
use foldhash::HashMap;
use wgpu::BindingResource;

#[derive(PartialEq, Eq, Hash)]
pub enum Entry {
    Block(wgpu::Buffer, u64),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Entry {
    pub fn block(buffers: &Buffers, buffer: &Buffer) -> (Self, Option<u32>) {
        let (slab, offset) = buffers.locate(buffer);
        (Self::Block(slab.clone(), buffer.bytes), Some(offset))
    }

    fn resource(&self) -> BindingResource<'_> {
        match self {
            Self::Block(buffer, bytes) => {
                BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size: (*bytes).try_into().ok() })
            }
            Self::Texture(view) => BindingResource::TextureView(view),
            Self::Sampler(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

pub struct Bound {
    pub group: wgpu::BindGroup,
    pub offsets: Vec<u32>,
}

/// They last for one frame.
#[derive(Default)]
pub struct Bindings(HashMap<(wgpu::BindGroupLayout, Vec<Entry>), wgpu::BindGroup>);

impl Bindings {
    /// Each entry comes with its offset, if it is a block.
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        entries: Vec<(Entry, Option<u32>)>,
    ) -> Bound {
        let offsets = entries.iter().filter_map(|(_, offset)| *offset).collect();
        let key = (layout.clone(), entries.into_iter().map(|(entry, _)| entry).collect());
        let make = |(layout, entries): &(_, Vec<Entry>)| {
            bind(device, layout, &entries.iter().map(Entry::resource).collect::<Vec<_>>())
        };
        Bound { group: self.0.entry(key).or_insert_with_key(make).clone(), offsets }
    }
}
