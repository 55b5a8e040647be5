//! The Rhai side: compiling a sketch, the functions that it can call, and running it.

mod api;
mod bind;
mod compile;
mod console;
mod context;
mod diagnostic;
mod explain;
mod input;
mod random;
mod run;
mod source;
pub mod value;

pub use bind::reference;
pub use compile::{Program, Slot};
pub use console::{Console, PrintLog};
pub use context::{Clock, Context};
pub use diagnostic::{Call, Diagnostic, Location};
pub use input::{Event, Input, Key, MouseButton, NamedKey};
pub use random::Random;
pub use run::{Budget, Cells, Control, Failure, Interruption, Runtime};
pub use source::{Files, read_file, real_path};
