//! Watching files, reloading, and carrying state from one version of a sketch to the next.

mod carry;
mod clock;
mod halt;
mod overflow;
mod preview;
mod reload;
mod report;
mod session;
mod shelf;
mod status;
mod suspects;
mod trails;
mod version;
mod watch;

pub use halt::LostSetUp;
pub use preview::StandIn;
pub use session::{Request, STACK_BYTES, Session, Setup, Update};
pub use status::{Inspect, Reload, ReloadKind, State, Status};
pub use watch::Wake;
