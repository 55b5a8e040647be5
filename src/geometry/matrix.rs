use super::array::{NumArray, Numbers};
use glam::{DAffine3, DMat3, DMat4};

/// A `mat3` or a `mat4`. The first is held as the top left of an identity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matrix {
    full: DMat4,
    side: usize,
}

impl Matrix {
    pub fn new(full: DMat4, side: usize) -> Self {
        Self { full: if side == 3 { DMat4::from_mat3(DMat3::from_mat4(full)) } else { full }, side }
    }

    /// One number is the diagonal, and a matrix of the other size is cut or filled out.
    pub fn from_rows(rows: &Numbers, side: usize) -> Option<Self> {
        let values = rows.values();
        let transposed = match (rows.shape(), side) {
            ([], _) => DMat4::IDENTITY * values[0],
            ([3, 3], _) | ([9], 3) => DMat4::from_mat3(DMat3::from_cols_slice(values)),
            ([4, 4], _) | ([16], 4) => DMat4::from_cols_slice(values),
            _ => return None,
        };
        Some(Self::new(transposed.transpose(), side))
    }

    pub fn rows(self) -> NumArray {
        let cells = (0..self.side).flat_map(|row| (0..self.side).map(move |column| self.full.row(row)[column]));
        NumArray::new(&[self.side; 2], cells.collect())
    }

    pub fn side(self) -> usize {
        self.side
    }

    pub fn full(self) -> DMat4 {
        self.full
    }

    pub fn affine(self) -> DAffine3 {
        DAffine3::from_mat4(self.full)
    }

    pub fn after(self, first: DMat4) -> Self {
        Self::new(self.full * first, self.side)
    }
}
