//! Plain data: colours, meshes and how their vertices join up.

pub mod array;
mod color;
mod compose;
mod matrix;
mod mesh;
mod mode;
pub mod model;
mod named;
pub mod outline;
pub mod pixels;
pub mod solids;
pub mod topology;

pub use color::{Color, Rgba};
pub use compose::{Shading, vector_words};
pub use matrix::Matrix;
pub use mesh::{Attribute, Mesh, MeshError, PlainMesh};
pub use mode::Mode;
pub use named::Named;
