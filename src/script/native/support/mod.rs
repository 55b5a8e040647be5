//! What machine code calls on.
//!
//! Each `extern "C"` function here has the same contract, which `emit` keeps: its pointers are to
//! the live machine, to sites of the running plan, to slots of the running frame, and to values
//! that `plan::effects` has shown to stay where they are until it returns.

mod calls;
mod control;
mod declared;
mod machine;
mod numbers;
mod paths;
mod sweeps;
mod values;

pub use calls::operate;
pub use control::*;
pub use declared::{learn, set_packed_pixel, set_pixel, take_mishap};
pub use machine::{Code, Entry, Machine, This, find_global, open_cell, pass_mark};
pub use numbers::*;
pub use values::{Arg, box_small, keep, make_constant, share};

/// The place of an operation's result. It is null after an error.
type Done = *const rhai::Dynamic;
