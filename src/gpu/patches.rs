//! Divides a target into patches, for a draw that is cut by area.
//!
//! Each patch is spread over the whole target, so that the time that it takes is a guide to the next.

use super::load::Ground;
use glam::{UVec2, uvec2};

/// Columns and rows.
const REGIONS: UVec2 = uvec2(4, 8);
/// The side of the block of pixels that a GPU shades together.
const BLOCK: u32 = 4;
/// The side of the squares that Mesa's software GPU draws one at a time.
const TILE: u32 = 64;
/// A prime above any number of tiles, so that stepping by it reaches each just once.
const TILE_STEP: u32 = 40_507;

/// Each holds its columns and rows of cells.
#[derive(Clone, Copy)]
pub enum Grid {
    /// A cell is the same block of every region.
    Blocks(UVec2),
    /// A cell is one tile. With multisampling, Mesa's software GPU paints past a scissor that ends within a tile.
    Tiles(UVec2),
}

/// Some cells of a grid, in order.
#[derive(Clone, Copy)]
pub struct Patch {
    grid: Grid,
    first: u32,
    pub cells: u32,
}

impl Grid {
    pub fn new(ground: Ground, is_software: bool) -> Self {
        let covering = |cell: UVec2| (ground.pixels.as_uvec2() + cell - 1) / cell;
        if ground.multisampled && is_software {
            Self::Tiles(covering(UVec2::splat(TILE)))
        } else {
            Self::Blocks(covering(REGIONS * BLOCK))
        }
    }

    pub fn cells(self) -> u32 {
        let (Self::Blocks(size) | Self::Tiles(size)) = self;
        size.element_product()
    }

    /// Of at most `room` cells. Blocks must make a rectangle: whole rows, or a part of one.
    pub fn patch(self, first: u32, room: u32) -> Patch {
        let room = room.min(self.cells() - first);
        let cells = match self {
            Self::Blocks(size) if first.is_multiple_of(size.x) && room >= size.x => room - room % size.x,
            Self::Blocks(size) => room.min(size.x - first % size.x),
            Self::Tiles(_) => room,
        };
        Patch { grid: self, first, cells }
    }
}

impl Patch {
    /// The corners and sizes of its rectangles, within a target of this size.
    pub fn rectangles(self, target: UVec2) -> impl Iterator<Item = (UVec2, UVec2)> {
        let place = |index: u32, grid: UVec2| uvec2(index % grid.x, index / grid.x);
        let (count, size) = match self.grid {
            // Whole rows join up across the regions.
            Grid::Blocks(grid) if self.cells >= grid.x => (REGIONS.y, uvec2(target.x, self.cells / grid.x * BLOCK)),
            Grid::Blocks(_) => (REGIONS.element_product(), uvec2(self.cells, 1) * BLOCK),
            Grid::Tiles(_) => (self.cells, UVec2::splat(TILE)),
        };
        let corners = (0..count).map(move |index| match self.grid {
            Grid::Blocks(grid) => {
                (place(index, uvec2(count / REGIONS.y, REGIONS.y)) * grid + place(self.first, grid)) * BLOCK
            }
            Grid::Tiles(grid) => place((self.first + index) * TILE_STEP % self.grid.cells(), grid) * TILE,
        });
        corners.filter(move |corner| corner.cmplt(target).all()).map(move |corner| (corner, size.min(target - corner)))
    }
}
