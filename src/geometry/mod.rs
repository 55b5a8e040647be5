//! Plain data: colours, meshes and how their vertices join up.

pub mod array;
mod color;
mod mesh;
mod mode;
pub mod model;
pub mod outline;
pub mod pixels;
pub mod topology;

pub use color::{Color, Rgba};
pub use mesh::{Attribute, Mesh, MeshError};
pub use mode::Mode;
