//! All integration tests, as one binary so that there is one link.

mod command_line;
mod desktop;
mod docs;
mod errors;
mod imports;
mod input;
mod language;
mod limits;
mod meshes;
mod overlay;
mod reloading;
mod resizing;
mod scenes;
mod shapes;
mod support;
mod vbos;
mod watching;
mod window;
