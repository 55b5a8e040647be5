//! Everything that a sketch can call, a file per topic.

mod array;
mod attributes;
mod color;
mod controls;
mod elementwise;
mod files;
mod math;
mod matrix;
mod mesh;
mod paths;
mod picture;
mod place;
mod shader;
mod shapes;
mod sketch;
mod solids;
mod space;
mod style;
mod text;
mod vbo;
mod vector;

#[cfg(feature = "native")]
pub use math::of_one_number;
pub use mesh::MeshHandle;
pub use picture::{FboHandle, ImageHandle, TextureHandle};
pub use style::Scoped;
pub use vbo::VboHandle;

use super::Clock;
use super::bind::Declaration;
use super::input::Mouse;
use crate::geometry::Color;
use std::any::type_name as rust_name;

pub const TOPICS: &[(&str, &[&[Declaration]])] = &[
    ("Sketch", &[sketch::DECLARATIONS, controls::DECLARATIONS]),
    ("Colours", &[color::DECLARATIONS, color::CHANNELS[0], color::CHANNELS[1], color::CHANNELS[2], color::CHANNELS[3]]),
    ("Style and transforms", &[style::DECLARATIONS]),
    ("Shapes", &[shapes::DECLARATIONS, paths::DECLARATIONS]),
    ("Text", &[text::DECLARATIONS]),
    ("Maths", &[math::DECLARATIONS, math::OF_ONE_NUMBER, math::ROUNDING]),
    ("Vectors", &[vector::DECLARATIONS, vector::VEC2, vector::VEC3]),
    ("Matrices", &[matrix::DECLARATIONS]),
    ("Number arrays", &[array::DECLARATIONS, array::COLUMNS, array::REDUCTIONS, place::DECLARATIONS]),
    ("Arithmetic on arrays", &[elementwise::ARITHMETIC, elementwise::COMPARISONS, elementwise::DECLARATIONS]),
    ("Mesh", &[mesh::DECLARATIONS, mesh::ARRAYS]),
    ("Vbo", &[vbo::DECLARATIONS, vbo::UPLOADS]),
    ("Image and Fbo", &[picture::DECLARATIONS]),
    ("Shaders", &[shader::DECLARATIONS, attributes::MAPS, attributes::DECLARATIONS]),
    ("Cameras and lights", &[space::DECLARATIONS, space::VECTORS]),
    ("Solids", &[solids::DECLARATIONS]),
    ("Files", &[files::DECLARATIONS]),
];

pub fn declarations() -> impl Iterator<Item = &'static Declaration> {
    TOPICS.iter().flat_map(|(_, groups)| groups.iter().copied().flatten())
}

/// Each of our types' name in Rust, and the one that scripts know it by.
pub fn types() -> [(&'static str, &'static str); 20] {
    [
        (rust_name::<Color>(), "Color"),
        (rust_name::<glam::DVec2>(), "vec2"),
        (rust_name::<glam::DVec3>(), "vec3"),
        (rust_name::<MeshHandle>(), "Mesh"),
        (rust_name::<VboHandle>(), "Vbo"),
        (rust_name::<ImageHandle>(), "Image"),
        (rust_name::<FboHandle>(), "Fbo"),
        (rust_name::<TextureHandle>(), "texture"),
        (rust_name::<crate::canvas::FontId>(), "Font"),
        (rust_name::<crate::geometry::array::NumArray>(), "number array"),
        (rust_name::<place::Place>(), "number array"),
        (rust_name::<super::bind::Steps>(), "range"),
        (rust_name::<attributes::Attributes>(), "map"),
        (rust_name::<crate::geometry::Matrix>(), "matrix"),
        (rust_name::<crate::canvas::Shader>(), "Shader"),
        (rust_name::<crate::canvas::DataBuffer>(), "Buffer"),
        (rust_name::<crate::canvas::Camera>(), "Camera"),
        (rust_name::<Clock>(), "clock"),
        (rust_name::<Mouse>(), "mouse"),
        (rust_name::<Scoped>(), "setting"),
    ]
}

/// A beginner's name for a type that Rhai or Rust has named.
pub fn type_name(name: &str) -> &str {
    match name {
        "i64" => "integer",
        "f64" => "float",
        "()" => "nothing",
        "array" => "list",
        "Fn" => "function",
        "string" | "&str | ImmutableString | String" => "text",
        _ if name.contains("Range") => "range",
        _ => types().iter().find(|(rust, _)| *rust == name).map_or(name, |(_, script)| script),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_declaration_hides_another() {
        let mut seen = std::collections::HashSet::new();
        for declaration in declarations() {
            for types in declaration.overloads() {
                assert!(
                    seen.insert((declaration.engine_name(), types)),
                    "{} is declared twice",
                    declaration.signature()
                );
            }
        }
    }
}
