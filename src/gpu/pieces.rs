//! Cuts a frame into pieces that each keep the GPU for only a moment, since a submission cannot be interrupted.
//!
//! An ordinary frame is one piece. A heavy one is cut between passes, then between a draw's items, then between an
//! item's primitives, and last of all by area. Each pixel still gets its draws in order, so the picture is the same.

use super::load::{DRAW_CALL, Ground, Kind, Load};
use super::pace::{Pace, Tally};
use super::patches::{Grid, Patch};
use crate::canvas::frame::{Frame, Pass};
use crate::canvas::{Blend, scattered};
use std::ops::Range;

/// A draw's items are sampled, up to this many at a time.
const MOST_STRIDE: f64 = 16.0;
/// If fewer primitives than this fill a piece, they are cut by area.
const FEW_PRIMITIVES: u32 = 64;
/// The same under a heavy shader, where sending the triangles again for each patch costs little by comparison.
const FEW_DEAR_PRIMITIVES: u32 = 16_384;

/// Some or all of a draw.
pub struct Part {
    pub draw: usize,
    pub instances: Range<u32>,
    pub primitives: Range<u32>,
    pub patch: Option<Patch>,
}

/// Some or all of a pass.
pub struct Stretch {
    pub pass: usize,
    /// Whether the pass's uploads and clears are in it.
    pub opens: bool,
    pub closes: bool,
    pub parts: Vec<Part>,
}

#[derive(Default)]
pub struct Piece {
    pub stretches: Vec<Stretch>,
    pub tally: Tally,
    /// How full it is, from 0 to 1.
    filled: f64,
}

impl Piece {
    /// How many more things of this cost fit. An empty piece takes one of anything.
    fn room_for(&self, cost: f64, capacity: f64) -> u32 {
        (((1.0 - self.filled) * capacity / cost) as u32).max(u32::from(self.filled == 0.0))
    }

    fn add(&mut self, kind: Kind, work: f64, capacity: f64) {
        self.filled += work / capacity;
        match self.tally.iter_mut().rfind(|(other, _)| *other == kind) {
            Some((_, total)) => *total += work,
            None => self.tally.push((kind, work)),
        }
    }
}

/// How far through its passes a frame has been sent.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub pass: usize,
    is_open: bool,
    pub draw: usize,
    /// Counted from the draw's first.
    pub item: u32,
    primitive: u32,
    /// While cutting by area: how many primitives are being cut, and how many cells are done.
    area: Option<(u32, u32)>,
}

/// The passes to be cut, and what they refer to.
#[derive(Clone, Copy)]
pub struct Cutter<'a> {
    pub passes: &'a [Pass],
    pub frame: &'a Frame,
    pub canvas: Ground,
    pub pace: &'a Pace,
}

impl Cutter<'_> {
    /// All of the passes as one piece, with the cursor after it, if they are light enough.
    pub fn whole(self) -> Option<(Piece, Cursor)> {
        let mut cursor = Cursor::default();
        let piece = self.fill(&mut cursor, self.pace.whole_frame());
        (cursor.pass == self.passes.len()).then_some((piece, cursor))
    }

    /// Moves the cursor past the next piece.
    pub fn cut(self, cursor: &mut Cursor) -> Piece {
        self.fill(cursor, self.pace.capacity(Kind::Known))
    }

    /// `known` is the piece's capacity for work of that kind.
    fn fill(self, cursor: &mut Cursor, known: f64) -> Piece {
        let mut piece = Piece::default();
        while let Some(pass) = self.passes.get(cursor.pass).filter(|_| piece.filled < 1.0) {
            let opens = !std::mem::replace(&mut cursor.is_open, true);
            let mut parts = Vec::new();
            let closes = self.cut_pass(pass, known, cursor, &mut piece, &mut parts);
            piece.stretches.push(Stretch { pass: cursor.pass, opens, closes, parts });
            if !closes {
                break;
            }
            *cursor = Cursor { pass: cursor.pass + 1, ..Cursor::default() };
        }
        // Passes that only upload, as the last of a frame may, are not worth a piece of their own.
        while self.passes.get(cursor.pass).is_some_and(|pass| !pass.paints()) {
            piece.stretches.push(Stretch { pass: cursor.pass, opens: true, closes: true, parts: Vec::new() });
            cursor.pass += 1;
        }
        piece
    }

    /// Returns whether it reached the end.
    fn cut_pass(self, pass: &Pass, known: f64, cursor: &mut Cursor, piece: &mut Piece, parts: &mut Vec<Part>) -> bool {
        let ground = pass.target.as_ref().map_or(self.canvas, |fbo| Ground {
            pixels: fbo.size.as_vec2(),
            scale: 1.0,
            multisampled: fbo.multisampled,
        });
        let grid = Grid::new(ground, self.pace.is_software);
        while let Some(draw) = pass.draws.get(cursor.draw) {
            let load = Load::new(draw, pass.wires, self.frame, ground);
            let capacity = if load.kind == Kind::Known { known } else { self.pace.capacity(load.kind) };
            let instances = draw.instances();
            while instances.start + cursor.item < instances.end {
                let rest = instances.start + cursor.item..instances.end;
                let cut = Cut { load: &load, capacity, piece, cursor };
                let Some(part) = cut.next_part(rest, grid) else { return false };
                parts.push(part);
            }
            let follows_multiply = pass.draws[..cursor.draw].last().is_some_and(|last| last.blend == Blend::Multiply);
            let paper = if draw.blend == Blend::Multiply && !follows_multiply { 2.0 * ground.coat() } else { 0.0 };
            piece.add(Kind::Known, DRAW_CALL + paper, known);
            cursor.draw += 1;
            cursor.item = 0;
        }
        if pass.paints() {
            piece.add(Kind::Known, ground.pass(), known);
        }
        true
    }
}

/// Takes as much of one draw as a piece has room for.
struct Cut<'a> {
    load: &'a Load<'a>,
    capacity: f64,
    piece: &'a mut Piece,
    cursor: &'a mut Cursor,
}

impl Cut<'_> {
    /// `None` if the piece is full. `rest` are the items that are left.
    fn next_part(mut self, rest: Range<u32>, grid: Grid) -> Option<Part> {
        let is_within_item = self.cursor.primitive > 0 || self.cursor.area.is_some();
        let whole = if is_within_item { 0 } else { self.take_items(rest.clone()) };
        if whole > 0 {
            self.cursor.item += whole;
            return Some(self.part(rest.start..rest.start + whole, 0..self.load.primitives, None));
        }

        let first = self.cursor.primitive;
        let left = self.load.primitives - first;
        let each = self.load.item(rest.start) / f64::from(self.load.primitives);
        // A strip that was cut at an odd triangle would face the other way.
        let in_pairs = |count: u32| (count.max(2) & !1).min(left);
        let few = if self.load.has_dear_pixels() { FEW_DEAR_PRIMITIVES } else { FEW_PRIMITIVES };
        let are_heavy = each * f64::from(left.min(few)) > self.capacity && self.load.can_be_cut_by_area();
        let (count, patch) = if self.cursor.area.is_none() && !are_heavy {
            let count = in_pairs(self.room_for(each)?);
            self.piece.add(self.load.kind, each * f64::from(count), self.capacity);
            (count, None)
        } else {
            let per_cell = each / f64::from(grid.cells());
            let fitting = ((self.capacity / per_cell) as u32).min(few);
            let (count, done) = self.cursor.area.unwrap_or((in_pairs(fitting), 0));
            (count, Some(self.take_patch(count, done, grid, per_cell * f64::from(count))?))
        };
        if self.cursor.area.is_none() {
            self.cursor.primitive = (first + count) % self.load.primitives;
            self.cursor.item += u32::from(self.cursor.primitive == 0);
        }
        Some(self.part(rest.start..rest.start + 1, first..first + count, patch))
    }

    fn part(&self, instances: Range<u32>, primitives: Range<u32>, patch: Option<Patch>) -> Part {
        Part { draw: self.cursor.draw, instances, primitives, patch }
    }

    fn room_for(&self, cost: f64) -> Option<u32> {
        Some(self.piece.room_for(cost, self.capacity)).filter(|count| *count > 0)
    }

    /// Returns how many of the items fit whole.
    fn take_items(&mut self, items: Range<u32>) -> u32 {
        // Items that the sample misses can overfill a piece at most once over.
        let stride = match self.load.kind {
            Kind::Raw(_) => u32::MAX,
            _ => (self.capacity / self.load.dearest_item()).clamp(1.0, MOST_STRIDE) as u32,
        };
        let room = (1.0 - self.piece.filled) * self.capacity;
        let mut work = 0.0;
        let mut next = items.start;
        while next < items.end {
            let run = stride.min(items.end - next);
            let each = self.load.item(next + scattered(next, run));
            let fitting = (((room - work) / each) as u32).min(run);
            work += each * f64::from(fitting);
            next += fitting;
            if fitting < run {
                break;
            }
        }
        self.piece.add(self.load.kind, work, self.capacity);
        next - items.start
    }

    fn take_patch(&mut self, primitives: u32, done: u32, grid: Grid, per_cell: f64) -> Option<Patch> {
        let patch = grid.patch(done, self.room_for(per_cell)?);
        self.piece.add(self.load.kind, per_cell * f64::from(patch.cells), self.capacity);
        self.cursor.area = Some((primitives, done + patch.cells)).filter(|(_, done)| *done < grid.cells());
        Some(patch)
    }
}
