//! Measures the GPU's time for a frame without waiting for it.

use super::Gpu;
use super::buffers::empty_buffer;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use wgpu::BufferUsages as Usage;

const BYTES: u64 = 2 * wgpu::QUERY_SIZE as u64;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    nanoseconds_per_tick: f64,
    /// Set while a reading is on its way back; frames in the meantime go untimed.
    pending: Option<Receiver<bool>>,
    pub latest: Option<Duration>,
}

/// The timestamps that some passes have yet to write.
pub struct Stamps<'a> {
    queries: &'a wgpu::QuerySet,
    starts: bool,
    ends: bool,
}

impl<'a> Stamps<'a> {
    pub fn for_pass(&mut self, is_last: bool) -> Option<wgpu::RenderPassTimestampWrites<'a>> {
        let starts = std::mem::take(&mut self.starts);
        let ends = self.ends && is_last;
        (starts || ends).then_some(wgpu::RenderPassTimestampWrites {
            query_set: self.queries,
            beginning_of_pass_write_index: starts.then_some(0),
            end_of_pass_write_index: ends.then_some(1),
        })
    }
}

impl Timer {
    /// `None` on a device without timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let device = &gpu.device;
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: empty_buffer(device, BYTES, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: empty_buffer(device, BYTES, Usage::MAP_READ | Usage::COPY_DST),
            nanoseconds_per_tick: f64::from(gpu.queue.get_timestamp_period()),
            pending: None,
            latest: None,
        })
    }

    /// Takes in a reading that has arrived, and says whether another can start.
    pub fn collect(&mut self) -> bool {
        if let Some(Ok(mapped)) = self.pending.as_ref().map(Receiver::try_recv) {
            self.pending = None;
            if mapped {
                if let Ok(bytes) = self.readable.get_mapped_range(..) {
                    let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&bytes);
                    let nanoseconds = end.saturating_sub(start) as f64 * self.nanoseconds_per_tick;
                    self.latest = Some(Duration::from_nanos(nanoseconds as u64));
                }
                self.readable.unmap();
            }
        }
        self.pending.is_none()
    }

    /// For some passes that may be the first of a frame, or its last.
    pub fn stamps(&self, starts: bool, ends: bool) -> Stamps<'_> {
        Stamps { queries: &self.queries, starts, ends }
    }

    pub fn finish(&mut self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, BYTES);
        let (sender, receiver) = channel();
        encoder.map_buffer_on_submit(&self.readable, wgpu::MapMode::Read, .., move |result| {
            sender.send(result.is_ok()).ok();
        });
        self.pending = Some(receiver);
    }
}
