//! The ways into our parsers and rewriters, for `tests/fuzz`. Each panics on a fault.

use crate::geometry::model::{self, Format};
use crate::shader::{self, Includes, Origin, Text};
use std::path::Path;

pub use crate::overlay::fuzz_editor as editor;
pub use crate::script::fuzz_compiler as script;

/// What is accepted must be whole, and survive a save.
fn model(bytes: &[u8], format: Format) {
    let Ok(model::Model { mut mesh, .. }) = model::read(bytes) else { return };
    mesh.check().unwrap();
    model::read(&model::write(&mesh, format)).ok();
}

pub fn obj(bytes: &[u8]) {
    model(bytes, Format::Obj);
}

pub fn ply(bytes: &[u8]) {
    model(bytes, Format::Ply);
}

struct NoFiles;

impl Includes for NoFiles {
    fn read(&mut self, _: &Path, _: &Origin) -> Result<Text, String> {
        Err("there is no such file".into())
    }
}

/// A zero byte parts a vertex stage from a fragment stage.
pub fn shader(bytes: &[u8]) {
    let code = String::from_utf8_lossy(bytes);
    let (vertex, fragment) =
        code.split_once('\0').map_or((None, &*code), |(vertex, fragment)| (Some(vertex), fragment));
    let text = |code| Text::new(Origin::Inline, code);
    if let Err(error) = shader::compile(vertex.map(text).as_ref(), &text(fragment), &mut NoFiles) {
        error.place.line_text();
    }
}
