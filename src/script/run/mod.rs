//! Runs a compiled program on Rhai's interpreter.

mod dispatch;
mod engine;
mod globals;
mod growth;
mod host;
mod loan;
mod lookup;
mod monitor;
mod nesting;
mod runtime;
mod summary;
mod trace;
mod with;

pub use dispatch::{ALLOCATORS, APART, CLEAR_CANVAS, EITHER_METHOD, NO_SETTER, SIZE_CHECKED};
pub use globals::Cells;
#[cfg(feature = "native")]
pub use growth::LEAST_STEP;
pub use host::Extension;
pub use loan::{LOAN, LOCATED, Loan, locate_race};
pub use lookup::{Lookup, Mark};
pub use monitor::{Budget, Control, Interruption};
pub use nesting::MAX_NESTING;
pub use runtime::{Failure, Runtime};
pub use trace::{Sampler, Trace};

pub use engine::Shared;
#[cfg(feature = "native")]
pub use with::Outer;

pub type RhaiResult<T = rhai::Dynamic> = Result<T, Box<rhai::EvalAltResult>>;

const MAX_CALL_DEPTH: usize = 2_000;
