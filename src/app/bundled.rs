//! The sketches that are built into this program.

use include_dir::{Dir, File, include_dir};
use std::io;
use std::path::{Path, PathBuf};

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");
static THUMBNAILS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/thumbnails");

#[derive(Clone, Copy)]
pub struct Example {
    pub name: &'static str,
    pub is_lesson: bool,
    file: &'static File<'static>,
}

/// The lessons come first.
pub fn examples() -> impl Iterator<Item = Example> {
    let files = [SCRIPTS.get_dir("lessons"), Some(&SCRIPTS), SCRIPTS.get_dir("gallery")]
        .into_iter()
        .flatten()
        .flat_map(Dir::files);
    // Running one in its place leaves other files beside it.
    files.filter(|file| file.path().extension().is_some_and(|ending| ending != "json")).filter_map(|file| {
        Some(Example { name: file.path().file_stem()?.to_str()?, is_lesson: file.path().starts_with("lessons"), file })
    })
}

impl Example {
    fn text(self) -> &'static str {
        self.file.contents_utf8().unwrap_or_default()
    }

    /// The first sentence of its first comment.
    pub fn about(self) -> &'static str {
        let comment = self.text().lines().next().and_then(|line| line.strip_prefix("// ")).unwrap_or_default();
        comment.split_inclusive(". ").next().unwrap_or_default().trim()
    }

    pub fn thumbnail(self) -> Option<image::RgbaImage> {
        Some(image::load_from_memory(THUMBNAILS.get_file(format!("{}.jpg", self.name))?.contents()).ok()?.into_rgba8())
    }

    /// Makes the folder, with the sketch and the files that it uses. Returns where the sketch is.
    pub fn copy_to(self, folder: &Path) -> io::Result<PathBuf> {
        std::fs::create_dir(folder)?;
        let home = self.file.path().parent().unwrap_or(Path::new(""));
        let copy = |file: &File| {
            let path = folder.join(file.path().strip_prefix(home).map_err(io::Error::other)?);
            std::fs::create_dir_all(path.with_file_name(""))?;
            std::fs::write(&path, file.contents()).map(|()| path)
        };
        let is_used = |part: &&Dir| {
            part.path().file_name().is_some_and(|name| self.text().contains(&format!("\"{}/", name.display())))
        };
        for part in SCRIPTS.get_dir(home).into_iter().flat_map(Dir::dirs).filter(is_used).flat_map(Dir::files) {
            copy(part)?;
        }
        copy(self.file)
    }
}
