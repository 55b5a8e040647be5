//! All integration tests, as one binary so that there is one link.

mod arrays;
mod command_line;
mod desktop;
mod docs;
mod errors;
mod fbos;
mod imports;
mod input;
mod language;
mod limits;
mod meshes;
mod models;
mod overlay;
mod paths;
mod pictures;
mod reloading;
mod resizing;
mod scenes;
mod shapes;
mod support;
mod text;
mod vbos;
mod watching;
mod window;
