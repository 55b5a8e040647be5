//! Runs a compiled program on Rhai's interpreter.

mod dispatch;
mod engine;
mod formatting;
mod globals;
mod growth;
mod host;
mod loan;
mod lookup;
mod monitor;
mod nesting;
mod predicates;
mod runtime;
mod sorting;
mod summary;
mod switch;
mod ticks;
mod trace;
mod whole_floats;
mod with;

pub use dispatch::{ALLOCATORS, APART, CLEAR_CANVAS, EITHER_METHOD, NO_SETTER, SIZE_CHECKED};
pub use globals::{Cells, Snapshot};
#[cfg(feature = "native")]
pub use growth::LEAST_STEP;
pub use host::Extension;
pub use loan::{LOAN, LOCATED, Loan, locate_race};
pub use lookup::{Lookup, Mark};
pub use monitor::{Budget, Control, Interruption};
pub use nesting::{Deepening, MAX_NESTING, is_nested_too_deep};
#[cfg(feature = "native")]
pub use predicates::verdict;
pub use runtime::{Cause, Failure, Runtime};
pub use switch::AS_WRITTEN;
pub use ticks::Ticker;
pub use trace::{Sampler, Trace};
pub use whole_floats::{WITHIN, WITHIN_INCLUSIVE};

pub use engine::Shared;
#[cfg(feature = "native")]
pub use with::Outer;

pub type RhaiResult<T = rhai::Dynamic> = Result<T, Box<rhai::EvalAltResult>>;

pub const MAX_CALL_DEPTH: usize = 2_000;
