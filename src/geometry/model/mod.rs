//! OBJ and PLY files.
//!
//! Both put texture coordinate (0, 0) at the bottom left. Ours is the top left, so v is flipped
//! on the way in and on the way out.

mod assemble;
mod obj;
mod omissions;
mod ply;
mod ply_body;
mod ply_header;
mod write;

use super::Mesh;

pub const MAX_VERTICES: usize = 20_000_000;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Format {
    Obj,
    Ply,
}

/// The fault, a line break, and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{0}\nThe file may be damaged or only partly copied. Export it again, as OBJ or PLY.")]
pub struct ModelError(String);

type Result<T> = std::result::Result<T, ModelError>;

pub struct Model {
    pub mesh: Mesh,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

/// The content says which format it is, whatever the file's name.
pub fn read(bytes: &[u8]) -> Result<Model> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let is_ply = bytes.trim_ascii_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"ply"));
    if is_ply { ply::read(bytes) } else { obj::read(bytes) }?.assemble()
}

/// The mesh's arrays must agree with one another.
pub fn write(mesh: &Mesh, format: Format) -> Vec<u8> {
    match format {
        Format::Obj => write::obj(mesh),
        Format::Ply => write::ply(mesh),
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn shown(word: &[u8]) -> String {
    String::from_utf8_lossy(&word[..word.len().min(30)]).into_owned()
}
