//! Plain data: colours, meshes and how their vertices join up.

mod color;
mod mesh;
mod mode;
pub mod topology;

pub use color::{Color, Rgba};
pub use mesh::{Attribute, Mesh, MeshError};
pub use mode::Mode;
