//! Finds the rectangles whose edges must fall on whole pixels.
//!
//! Two smooth edges that share a pixel each cover a part of it, and blending those leaves a seam. So an upright edge
//! is snapped to the pixels if it is at a whole number on the target, or if its rectangle is one of several that touch
//! and that have whole-number corners in their own coordinates. A lone rectangle that glides or zooms stays smooth.

use super::frame::{Shape, Traits};
use glam::{BVec2, DAffine2, DVec2};

/// In units. It allows for the rounding in a transform.
const TOLERANCE: f64 = 1e-6;

#[inline(always)]
fn is_whole(numbers: DVec2) -> BVec2 {
    // Adding this rounds to a whole number, with no call on a processor that lacks an instruction for it.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    (numbers + ROUNDER - ROUNDER - numbers).abs().cmplt(DVec2::splat(TOLERANCE))
}

/// A rectangle whose sides run along the target's axes, in the target's units.
#[derive(Clone, Copy, Default)]
pub(super) struct Upright {
    least: DVec2,
    most: DVec2,
}

impl Upright {
    #[inline(always)]
    pub fn of([center, across, down]: [DVec2; 3]) -> Option<Self> {
        let lean = across.abs().min_element() + down.abs().min_element();
        let half = across.abs() + down.abs();
        (lean < TOLERANCE).then_some(Self { least: center - half, most: center + half })
    }

    /// At an edge or a corner, without overlapping.
    fn touches(self, other: Self) -> bool {
        let gap = (self.least - other.most).max(other.least - self.most);
        gap.max_element().abs() < TOLERANCE
    }
}

/// The latest run of rectangles whose corners all lie on one grid.
#[derive(Default)]
pub(super) struct Tiling {
    /// The size of the grid's cells.
    spacing: DVec2,
    last: Upright,
    /// Whether any two have touched.
    is_tiled: bool,
    /// Until then, their places among the frame's shapes, and the traits that each will get.
    waiting: Vec<(usize, Traits)>,
}

impl Tiling {
    /// Marks the last of `shapes`, which was made from `corner` and `size` under `transform`.
    #[inline]
    pub fn add(
        &mut self,
        shapes: &mut [Shape],
        placed: Upright,
        [corner, size]: [DVec2; 2],
        transform: DAffine2,
        is_opaque: bool,
    ) {
        let index = shapes.len() - 1;
        let whole = is_whole(placed.least) & is_whole(placed.most);
        shapes[index].traits.set(Traits::SNAPS_X, whole.x);
        shapes[index].traits.set(Traits::SNAPS_Y, whole.y);
        if !(is_whole(corner) & is_whole(size)).all() {
            return;
        }

        let spacing = transform.matrix2.x_axis.abs() + transform.matrix2.y_axis.abs();
        let offset = placed.least - self.last.least;
        if spacing.abs_diff_eq(self.spacing, TOLERANCE) && is_whole(offset / spacing).all() {
            self.is_tiled |= placed.touches(self.last);
        } else {
            self.spacing = spacing;
            self.is_tiled = false;
            self.waiting.clear();
        }
        self.last = placed;
        let mut traits = Traits::SNAPS_X | Traits::SNAPS_Y;
        traits.set(Traits::MAY_VANISH, !is_opaque);
        self.waiting.push((index, traits));
        if self.is_tiled {
            self.waiting.drain(..).for_each(|(index, traits)| shapes[index].traits |= traits);
        }
    }
}
