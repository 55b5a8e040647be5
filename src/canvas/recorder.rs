//! Appends commands to a frame, joining neighbours into batches.

use super::Blend;
use super::frame::{Buffer, BufferInfo, Draw, Frame, MeshDraw, Pass, Placement, Shape, Traits, Upload, View};
use super::limits::{CanvasError, MAX_COMMANDS, MAX_ITEMS, MAX_PASSES, check_room};
use crate::geometry::Rgba;
use foldhash::HashSet;
use std::mem::{replace, take};
use std::sync::Arc;

#[derive(Default)]
pub struct Recorder {
    closed: Vec<Pass>,
    open: Pass,
    /// The buffers that the open pass reads.
    drawn: HashSet<u64>,
    shapes: Vec<Shape>,
    placements: Vec<Placement>,
    draw_calls: usize,
    uploads: usize,
    last_id: u64,
}

impl Recorder {
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub fn clear(&mut self, color: Rgba) {
        self.open.draws.clear();
        self.drawn.clear();
        self.open.clear = Some(color);
    }

    pub fn shape(&mut self, shape: Shape, blend: Blend) -> Result<(), CanvasError> {
        check_room(self.shapes.len(), MAX_ITEMS, "shapes")?;
        self.batch(blend, None, shape.traits, self.shapes.len())?;
        self.shapes.push(shape);
        Ok(())
    }

    pub fn mesh(&mut self, mesh: MeshDraw, placement: Placement, blend: Blend) -> Result<(), CanvasError> {
        check_room(self.placements.len(), MAX_ITEMS, "mesh draws")?;
        self.batch(blend, Some(mesh), Traits::empty(), self.placements.len())?;
        self.placements.push(placement);
        Ok(())
    }

    fn batch(&mut self, blend: Blend, mesh: Option<MeshDraw>, traits: Traits, item: usize) -> Result<(), CanvasError> {
        let item = item as u32;
        match self.open.draws.last_mut() {
            // A veil stands apart, so that its many pixels do not run the other shapes' code.
            Some(last)
                if last.blend == blend && last.mesh == mesh && !(last.traits ^ traits).contains(Traits::VEIL) =>
            {
                last.items.end = item + 1;
                last.traits |= traits;
            }
            _ => {
                check_room(self.draw_calls, MAX_COMMANDS, "draw calls")?;
                self.draw_calls += 1;
                let buffers = mesh.iter().flat_map(MeshDraw::buffers).flatten();
                self.drawn.extend(buffers.map(|buffer| buffer.id));
                self.open.draws.push(Draw { blend, mesh, traits, items: item..item + 1 });
            }
        }
        Ok(())
    }

    /// Refuses an upload in advance, so that a mesh is never changed without its buffer.
    pub fn check_upload_room(&self) -> Result<(), CanvasError> {
        check_room(self.uploads, MAX_COMMANDS, "uploads")?;
        check_room(self.closed.len(), MAX_PASSES, "writes to a Vbo that it has already drawn")
    }

    /// Puts `words` in a buffer of their own, so earlier draws keep the old one.
    pub fn upload(&mut self, words: Vec<u32>) -> Buffer {
        let bytes = size_of_val(words.as_slice()) as u64;
        let buffer = Arc::new(BufferInfo { id: self.next_id(), bytes });
        self.write(&buffer, 0, words);
        buffer
    }

    pub fn write(&mut self, buffer: &Buffer, word_offset: usize, words: Vec<u32>) {
        if self.drawn.contains(&buffer.id) {
            self.close_pass();
        }
        self.uploads += 1;
        let byte_offset = word_offset as u64 * 4;
        self.open.uploads.push(Upload { buffer: buffer.clone(), byte_offset, words });
    }

    fn close_pass(&mut self) {
        self.closed.push(take(&mut self.open));
        self.drawn.clear();
    }

    pub fn finish(&mut self, view: View) -> Frame {
        self.close_pass();
        (self.draw_calls, self.uploads) = (0, 0);
        Frame {
            view,
            passes: take(&mut self.closed),
            shapes: take_leaving_room(&mut self.shapes),
            placements: take_leaving_room(&mut self.placements),
        }
    }
}

/// The next frame is most likely the same size as this one.
fn take_leaving_room<T>(items: &mut Vec<T>) -> Vec<T> {
    let room = items.len().min(1 << 20);
    replace(items, Vec::with_capacity(room))
}
