//! Live-coded pictures: a [`Sketch`] runs a Rhai script on wgpu, and takes in each save without
//! losing its state.
//!
//! ```no_run
//! use kiln_live::{Gpu, Options, Sketch};
//!
//! let gpu = Gpu::headless()?;
//! let mut sketch = Sketch::open("sketch.rhai", &gpu, Options::default());
//! sketch.frame()?;
//! match sketch.status().error.clone() {
//!     Some(error) => eprintln!("{error}"),
//!     None => sketch.pixels()?.save("sketch.png")?,
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod canvas;
mod checkpoint;
mod digest;
#[cfg(fuzzing)]
pub mod fuzzing;
mod geometry;
mod gpu;
mod live;
#[cfg(feature = "overlay")]
mod overlay;
mod script;
mod scriptless;
mod shader;
mod sketch;
mod suggest;

pub use canvas::{Blend, MeshKind, MeshRow, Traffic, Viewport};
pub use geometry::Mode;
pub use gpu::{Gpu, GpuError, Wireframe, Work};
pub use live::{Inspect, Reload, ReloadKind, State, Status};
#[cfg(feature = "overlay")]
pub use overlay::{Capture, Editor, Overlay};
pub use script::{
    Budget, Call, Costs, Diagnostic, Event, Extension, FileGuard, Key, LineCost, Location, MouseButton, NamedKey,
    Param, ParamKind, ParamValue, PrintLog, Saving, Word, help, real_path, reference, vocabulary,
};
pub use scriptless::{Canvas, DrawError, Geometry, Vbo};
pub use sketch::{Error, Options, Sketch, Stats, VariableError};
pub use {glam, image, rhai, wgpu};

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingPage;
