//! Lowered code reaches the runtime through variables whose index no real scope could have.
//! Rhai hands the index to the variable resolver, which makes this its cheapest hook.

use crate::script::Slot;
use rhai::{Expr, Position};

const TAG_SHIFT: u32 = 28;

/// The start of a function's or a loop's body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mark {
    line: u16,
    /// 0 for a function, 1 for a loop directly inside it, and so on.
    pub loop_depth: u8,
}

impl Mark {
    pub fn new(position: Position, loop_depth: usize) -> Self {
        Self { line: position.line().unwrap_or(0) as u16, loop_depth: loop_depth.try_into().unwrap_or(u8::MAX) }
    }

    pub fn at_line(line: u16) -> Self {
        Self { line, loop_depth: 0 }
    }

    pub fn position(self) -> Position {
        if self.line == 0 { Position::NONE } else { Position::new(self.line, 0) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Lookup {
    Global(Slot),
    Mark(Mark),
    /// What a [`Loan`](super::Loan) has lent.
    Receiver,
    /// Fails with the error that compiled code has caught, so that Rhai can make a value of it.
    Raised,
    /// In a timed program, the line of the statement that comes next.
    Line(u16),
}

impl Lookup {
    pub fn index(self) -> usize {
        match self {
            Self::Global(Slot(slot)) => 1 << TAG_SHIFT | slot,
            Self::Mark(Mark { line, loop_depth }) => 2 << TAG_SHIFT | usize::from(loop_depth) << 16 | usize::from(line),
            Self::Receiver => 3 << TAG_SHIFT,
            Self::Raised => 4 << TAG_SHIFT,
            Self::Line(line) => 5 << TAG_SHIFT | usize::from(line),
        }
    }

    pub fn of(expr: &Expr) -> Option<Self> {
        let Expr::Variable(parts, ..) = expr else { return None };
        Self::from_index(parts.0?.get())
    }

    #[inline]
    pub fn from_index(index: usize) -> Option<Self> {
        let payload = index & ((1 << TAG_SHIFT) - 1);
        match index >> TAG_SHIFT {
            0 => None,
            1 => Some(Self::Global(Slot(payload))),
            2 => Some(Self::Mark(Mark { line: payload as u16, loop_depth: (payload >> 16) as u8 })),
            3 => Some(Self::Receiver),
            4 => Some(Self::Raised),
            _ => Some(Self::Line(payload as u16)),
        }
    }
}
