//! The Rhai side: compiling a sketch, the functions that it can call, and running it.

mod api;
mod assets;
// Parts of these two are there only for machine code.
#[cfg_attr(not(feature = "native"), allow(dead_code))]
mod bind;
#[cfg_attr(not(feature = "native"), allow(dead_code))]
mod compile;
mod context;
mod costs;
mod diagnostic;
mod explain;
#[cfg(fuzzing)]
mod fuzzing;
mod guard;
pub mod handle;
mod input;
#[cfg_attr(not(feature = "native"), path = "native/absent.rs")]
mod native;
mod outputs;
mod params;
mod print_log;
mod random;
mod remakes;
mod run;
#[cfg(any(fuzzing, all(test, feature = "native")))]
mod scratch;
pub mod shaders;
mod source;
pub mod value;

pub use bind::{Word, help, reference, vocabulary};
pub use compile::{Program, Slot};
pub use context::{Clock, Context};
pub use costs::{Costs, LineCost};
pub use diagnostic::{Call, Diagnostic, Location};
#[cfg(fuzzing)]
pub use fuzzing::fuzz_compiler;
pub use guard::FileGuard;
pub use input::{Event, Input, Key, MouseButton, NamedKey};
pub use native::Native;
pub use outputs::{Outputs, Saving, SuspendedSaving};
pub use params::{Choices, Chosen, Param, ParamKind, ParamValue};
pub use print_log::PrintLog;
pub use random::Random;
pub use run::{
    Budget, Cause, Cells, Control, Extension, Failure, Interruption, Mark, Runtime, Snapshot, is_nested_too_deep,
};
pub use source::{Files, Stamp, read_source, real_path};
