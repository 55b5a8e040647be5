//! Appends commands to a frame, joining neighbours into batches.

use super::frame::{
    Buffer, BufferInfo, Draw, Frame, MeshDraw, Pass, PixelUpload, Placement, Probe, Shape, Surface, SurfaceInfo,
    Traits, Upload, View,
};
use super::limits::{CanvasError, MAX_COMMANDS, MAX_ITEMS, MAX_PASSES, check_room};
use super::staging::Layer;
use super::{Blame, Blend, Break, Cargo, Format, Traffic};
use crate::geometry::Rgba;
use foldhash::{HashMap, HashSet};
use glam::{UVec2, Vec3};
use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

/// Where some mesh draws were recorded, so that they can be changed later in the frame.
#[derive(Clone)]
pub struct Recorded {
    placements: Range<usize>,
    glass: Range<usize>,
    glass_round: u64,
}

#[derive(Default)]
pub struct Recorder {
    pub line: u16,
    pub blame: Option<Blame>,
    closed: Vec<Pass>,
    open: Pass,
    /// The buffers and surfaces that the open pass reads.
    drawn: HashSet<u64>,
    shapes: Vec<Shape>,
    placements: Vec<Placement>,
    lines: Vec<(u32, u16)>,
    /// Translucent 3D draws and their distances, held back until the opaque ones are in.
    glass: Vec<(f64, Draw, Placement, u16)>,
    /// Goes up whenever `glass` is emptied.
    glass_round: u64,
    /// By target, the camera whose depths it holds in this frame.
    cameras: HashMap<u64, u64>,
    draw_calls: usize,
    uploads: usize,
    last_id: u64,
    fbo_changes: u64,
    /// How many passes, shapes and placements earlier probes in this frame have taken.
    probed: Option<[usize; 3]>,
}

impl Recorder {
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// `None` is the canvas.
    pub fn target(&self) -> Option<&Surface> {
        self.open.target.as_ref()
    }

    fn target_id(&self) -> u64 {
        self.target().map_or(Frame::CANVAS, |fbo| fbo.id)
    }

    #[inline]
    pub fn targets_floats(&self) -> bool {
        self.target().is_some_and(|fbo| fbo.format != Format::Rgba8)
    }

    /// Returns the target before.
    pub fn retarget(&mut self, target: Option<Surface>) -> Option<Surface> {
        self.settle_glass();
        if self.open.paints() {
            self.close_pass();
        }
        replace(&mut self.open.target, target)
    }

    /// Goes up whenever what some Fbo holds may have changed.
    pub fn fbo_changes(&self) -> u64 {
        self.fbo_changes
    }

    pub fn clear(&mut self, color: Rgba) {
        self.open.draws.clear();
        self.glass.clear();
        self.glass_round += 1;
        self.forget_depths();
        self.drawn.clear();
        (self.open.clear, self.open.straight) = (Some(color), self.targets_floats());
        self.fbo_changes += u64::from(self.target().is_some());
    }

    /// Makes the next 3D draw start from an empty depth buffer.
    pub fn forget_depths(&mut self) {
        self.cameras.remove(&self.target_id());
    }

    /// Before a 3D draw. `camera` is a digest: depths from another camera mean nothing to this one.
    pub fn look_through(&mut self, camera: u64) -> Result<(), CanvasError> {
        if self.cameras.insert(self.target_id(), camera) != Some(camera) {
            self.settle_glass();
            if self.open.draws.iter().any(|draw| draw.layer != Layer::Flat) {
                self.check_upload_room()?;
                self.close_pass();
            }
            self.open.clears_depth = true;
        }
        Ok(())
    }

    /// As [`Recorder::shape`], for one with no texture or shader. Most of those only join the last batch.
    #[inline(always)]
    pub fn plain_shape(&mut self, shape: Shape, blend: Blend) -> Result<(), CanvasError> {
        match self.open.draws.last_mut() {
            Some(last) if last.takes_plain(blend) && self.glass.is_empty() && self.shapes.len() < MAX_ITEMS => {
                self.fbo_changes += u64::from(self.open.target.is_some());
                last.items.end += 1;
                last.traits |= shape.traits;
                self.push_shape(shape);
                Ok(())
            }
            _ => self.shape(shape, Draw::new(blend, None, None, None)),
        }
    }

    #[inline(never)]
    pub fn shape(&mut self, shape: Shape, draw: Draw) -> Result<(), CanvasError> {
        check_room(self.shapes.len(), MAX_ITEMS, "shapes")?;
        self.settle_glass();
        let item = self.shapes.len() as u32;
        self.batch(Draw { traits: shape.traits, items: item..item + 1, ..draw })?;
        self.push_shape(shape);
        Ok(())
    }

    #[inline(always)]
    fn push_shape(&mut self, shape: Shape) {
        if self.lines.last().is_none_or(|(_, line)| *line != self.line) {
            self.lines.push((self.shapes.len() as u32, self.line));
        }
        self.shapes.push(shape);
    }

    pub fn mesh(&mut self, placement: Placement, draw: Draw) -> Result<(), CanvasError> {
        check_room(self.placements.len(), MAX_ITEMS, "mesh draws")?;
        if draw.layer == Layer::Flat {
            self.settle_glass();
        }
        let item = self.placements.len() as u32;
        self.batch(Draw { items: item..item + 1, ..draw })?;
        self.placements.push(placement);
        Ok(())
    }

    /// Adds a placement to the last draw, if that is of this Mesh or Vbo and has this blend mode.
    #[inline]
    pub fn repeat(&mut self, source: u64, blend: Blend, place: impl FnOnce(&MeshDraw) -> Placement) -> bool {
        let Some(Draw { mesh: Some(mesh), blend: last_blend, items, .. }) = self.open.draws.last_mut() else {
            return false;
        };
        let joins = (mesh.source, *last_blend) == (Some(source), blend)
            && self.glass.is_empty()
            && self.placements.len() < MAX_ITEMS;
        if joins {
            self.fbo_changes += u64::from(self.open.target.is_some());
            self.placements.push(place(mesh));
            items.end += 1;
        }
        joins
    }

    /// Holds a draw back until something flat is drawn, or the pass ends. Then the farthest goes first.
    pub fn glass(&mut self, distance: f64, placement: Placement, draw: Draw) -> Result<(), CanvasError> {
        check_room(self.draw_calls + self.glass.len(), MAX_COMMANDS, "draw calls and translucent 3D draws")?;
        check_room(self.placements.len() + self.glass.len(), MAX_ITEMS, "mesh draws")?;
        self.fbo_changes += u64::from(self.target().is_some());
        self.drawn.extend(draw.resources());
        self.glass.push((distance, draw, placement, self.line));
        Ok(())
    }

    #[inline(always)]
    pub fn shapes(&mut self) -> &mut [Shape] {
        &mut self.shapes
    }

    /// The empty span at which the next mesh draw will go, or everything from `start` up to there.
    pub fn recorded_since(&self, start: Option<Recorded>) -> Recorded {
        let placements = self.placements.len();
        let glass = self.glass.len();
        Recorded {
            placements: start.as_ref().map_or(placements, |start| start.placements.start)..placements,
            glass: start.map_or(glass, |start| start.glass.start)..glass,
            glass_round: self.glass_round,
        }
    }

    /// As [`Placement::lay_flat`]. Glass that has been settled since is already in order, and hides nothing.
    pub fn lay_flat(&mut self, strokes: Recorded, normal: Vec3, lift: f32) {
        self.placements[strokes.placements].iter_mut().for_each(|placement| placement.lay_flat(normal, lift));
        if strokes.glass_round == self.glass_round {
            for (distance, _, placement, _) in &mut self.glass[strokes.glass] {
                *distance *= f64::from(1.0 - lift) / f64::from(1.0 - placement.lift());
                placement.lay_flat(normal, lift);
            }
        }
    }

    #[inline]
    fn settle_glass(&mut self) {
        if !self.glass.is_empty() {
            self.record_glass();
        }
    }

    fn record_glass(&mut self) {
        let mut glass = take(&mut self.glass);
        self.glass_round += 1;
        glass.sort_by(|a, b| b.0.total_cmp(&a.0));
        // This can only fail in a frame that is at a limit, and has no line left to blame.
        let line = self.line;
        for (_, draw, placement, its_line) in glass {
            self.line = its_line;
            self.mesh(placement, draw).ok();
        }
        self.line = line;
    }

    #[inline]
    fn batch(&mut self, draw: Draw) -> Result<(), CanvasError> {
        self.fbo_changes += u64::from(self.target().is_some());
        match self.open.draws.last_mut() {
            Some(last) if last.can_take(&draw) => {
                last.items.end = draw.items.end;
                last.traits = (last.traits | draw.traits) - ((last.traits ^ draw.traits) & Traits::ON_GRID);
                if let (None, Some(texture)) = (&last.texture, draw.texture) {
                    self.drawn.insert(texture.surface.id);
                    last.texture = Some(texture);
                }
                Ok(())
            }
            _ => self.start_batch(draw),
        }
    }

    fn start_batch(&mut self, draw: Draw) -> Result<(), CanvasError> {
        check_room(self.draw_calls, MAX_COMMANDS, "draw calls")?;
        self.draw_calls += 1;
        if let Some(blame) = self.blame.as_mut().filter(|_| !self.open.draws.is_empty() || !self.closed.is_empty()) {
            *blame.breaks.entry((self.line, Break::between(self.open.draws.last(), &draw))).or_default() += 1;
        }
        let straight = draw.blend == Blend::Replace && self.targets_floats();
        if straight != self.open.straight && !self.open.draws.is_empty() {
            self.check_upload_room()?;
            // The glass stays held: settling it now would take the place of this draw's item.
            self.start_pass();
        }
        self.open.straight = straight;
        self.drawn.extend(draw.resources());
        self.open.draws.push(Draw { line: self.line, ..draw });
        Ok(())
    }

    /// Refuses an upload in advance, so that a mesh is never changed without its buffer.
    pub fn check_upload_room(&self) -> Result<(), CanvasError> {
        check_room(self.uploads, MAX_COMMANDS, "uploads")?;
        check_room(self.closed.len(), MAX_PASSES, "changes of Fbo, and edits to what it has already drawn")
    }

    /// Puts `words` in a buffer of their own, so earlier draws keep the old one.
    pub fn upload(&mut self, cargo: Cargo, words: Vec<u32>) -> Buffer {
        let bytes = size_of_val(words.as_slice()) as u64;
        let buffer = Arc::new(BufferInfo { id: self.next_id(), bytes });
        self.send(cargo, &buffer, 0, words);
        buffer
    }

    pub fn write(&mut self, buffer: &Buffer, word_offset: usize, words: Vec<u32>) {
        self.send(Cargo::PartOfArray, buffer, word_offset, words);
    }

    fn count_upload(&mut self, cargo: Cargo, sent: Traffic) {
        self.uploads += 1;
        if let Some(blame) = &mut self.blame {
            *blame.uploads.entry((self.line, cargo)).or_default() += sent;
        }
    }

    fn send(&mut self, cargo: Cargo, buffer: &Buffer, word_offset: usize, words: Vec<u32>) {
        self.finish_reading(buffer.id);
        self.count_upload(cargo, Traffic::of(&words));
        let byte_offset = word_offset as u64 * 4;
        self.open.uploads.push(Upload { buffer: buffer.clone(), byte_offset, words });
    }

    /// A surface that is filled by uploads, and never drawn into.
    pub fn picture_surface(&mut self, size: UVec2) -> Surface {
        Arc::new(SurfaceInfo { id: self.next_id(), size, format: Format::Rgba8, multisampled: false })
    }

    pub fn write_pixels(&mut self, upload: PixelUpload) {
        self.finish_reading(upload.surface.id);
        self.add_pixels(upload);
    }

    /// For a part of a surface that no earlier draw has read.
    pub fn add_pixels(&mut self, upload: PixelUpload) {
        self.count_upload(Cargo::Pixels, Traffic::of(&upload.bytes));
        self.open.pixel_uploads.push(upload);
    }

    fn finish_reading(&mut self, id: u64) {
        if self.drawn.contains(&id) {
            self.close_pass();
        }
    }

    fn close_pass(&mut self) {
        self.settle_glass();
        self.start_pass();
    }

    fn start_pass(&mut self) {
        let next = Pass { target: self.open.target.clone(), ..Pass::default() };
        self.closed.push(replace(&mut self.open, next));
        self.drawn.clear();
        self.drawn.extend(self.glass.iter().flat_map(|(_, draw, ..)| draw.resources()));
    }

    /// A copy of what bears on the Fbos and no probe has taken yet. `unplayed` come before this frame.
    pub fn probe(&mut self, surface: Surface, unplayed: &[Frame], view: View) -> Probe {
        self.close_pass();
        let taken = self.probed.replace([self.closed.len(), self.shapes.len(), self.placements.len()]);
        let [passes, shapes, placements] = taken.unwrap_or_default();
        let mut frame = Frame {
            view,
            passes: self.closed[passes..].to_vec(),
            shapes: self.shapes[shapes..].to_vec(),
            placements: self.placements[placements..].to_vec(),
            lines: self.lines[self.lines.partition_point(|(shape, _)| (*shape as usize) < shapes)..]
                .iter()
                .map(|(shape, line)| (shape - shapes as u32, *line))
                .collect(),
            is_set_up: false,
            bookmarks: Vec::new(),
        };
        for draw in frame.passes.iter_mut().flat_map(|pass| &mut pass.draws) {
            let before = if draw.mesh.is_some() { placements } else { shapes } as u32;
            draw.items = draw.items.start - before..draw.items.end - before;
        }
        let mut frames: Vec<_> = unplayed.iter().filter(|_| taken.is_none()).cloned().chain([frame]).collect();
        frames.iter_mut().for_each(Frame::drop_canvas_drawing);
        Probe { continues: taken.is_some(), frames, surface }
    }

    pub fn finish(&mut self, view: View) -> Frame {
        self.close_pass();
        (self.draw_calls, self.uploads, self.probed, self.open.target) = (0, 0, None, None);
        self.cameras.clear();
        Frame {
            view,
            passes: take(&mut self.closed),
            shapes: take_leaving_room(&mut self.shapes),
            placements: take_leaving_room(&mut self.placements),
            lines: take_leaving_room(&mut self.lines),
            is_set_up: false,
            bookmarks: Vec::new(),
        }
    }

    /// What was read from an Fbo may have come from draws that will now never be played.
    pub fn forget_reads(&mut self) {
        self.fbo_changes += 1;
    }
}

/// The next frame is most likely the same size as this one.
fn take_leaving_room<T>(items: &mut Vec<T>) -> Vec<T> {
    let room = items.len().min(1 << 20);
    replace(items, Vec::with_capacity(room))
}
