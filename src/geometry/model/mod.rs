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
mod ply_lines;
mod write;

use super::Mesh;
use encoding_rs::{Encoding, UTF_8};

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
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark_length..];
    let decoded = (encoding != UTF_8).then(|| encoding.decode_without_bom_handling(bytes).0);
    let bytes = decoded.as_deref().map_or(bytes, str::as_bytes);
    let is_ply = bytes.trim_ascii_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"ply"));
    if is_ply { ply::read(bytes, decoded.is_some()) } else { obj::read(bytes) }?.assemble()
}

/// The mesh's arrays must agree with one another.
pub fn write(mesh: &Mesh, format: Format) -> Vec<u8> {
    match format {
        Format::Obj => write::obj(mesh),
        Format::Ply => write::ply(mesh),
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Where the first comment starts. Old Windows programs write NaN and infinity like `1.#INF`, which is not one.
fn comment_start(text: &[u8]) -> Option<usize> {
    let is_in_number = |at: usize| text[..at].ends_with(b"1.") && text.get(at + 1).is_some_and(u8::is_ascii_uppercase);
    memchr::memchr_iter(b'#', text).find(|at| !is_in_number(*at))
}

fn shown(word: &[u8]) -> String {
    String::from_utf8_lossy(&word[..word.len().min(30)]).into_owned()
}
