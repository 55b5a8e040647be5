//! The folder beside a sketch that keeps its versions, and any edits that are not saved.

use atomic_write_file::AtomicWriteFile;
use image::{DynamicImage, RgbaImage};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const MOST_VERSIONS: usize = 500;
const MOST_BYTES: u64 = 50 << 20;
const THUMBNAIL_SIDE: u32 = 160;

#[derive(Clone)]
pub struct Version {
    pub number: u64,
    pub kept_at: SystemTime,
    path: PathBuf,
    bytes: u64,
}

impl Version {
    pub fn text(&self) -> io::Result<String> {
        read_text(&self.path)
    }

    /// Waits for the disk, before the only other copy of its text is replaced.
    pub fn sync(&self) -> io::Result<()> {
        std::fs::File::options().append(true).open(&self.path)?.sync_all()
    }

    fn thumbnail_path(&self) -> PathBuf {
        self.path.with_extension("jpg")
    }

    pub fn thumbnail(&self) -> Option<RgbaImage> {
        Some(image::open(self.thumbnail_path()).ok()?.into_rgba8())
    }

    pub fn has_thumbnail(&self) -> bool {
        self.thumbnail_path().exists()
    }

    pub fn set_thumbnail(&self, picture: RgbaImage) -> image::ImageResult<()> {
        let (small, mut jpeg) =
            (DynamicImage::from(picture).thumbnail(THUMBNAIL_SIDE, THUMBNAIL_SIDE).into_rgb8(), io::Cursor::default());
        small.write_to::<io::Cursor<Vec<u8>>>(&mut jpeg, image::ImageFormat::Jpeg)?;
        Ok(std::fs::File::create_new(self.thumbnail_path())?.write_all(jpeg.get_ref())?)
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    Ok(super::document::with_plain_endings(&encoding_rs::UTF_8.decode(&std::fs::read(path)?).0))
}

pub struct History {
    folder: PathBuf,
    /// The sketch's, so that a version can be run as it is.
    ending: String,
    /// Oldest first.
    pub versions: Vec<Version>,
    /// Why the last version could not be kept.
    pub off: Option<String>,
}

impl History {
    pub fn beside(sketch: &Path) -> Self {
        let ending = sketch.extension().map_or("rhai".into(), |ending| ending.to_string_lossy().to_lowercase());
        let mut history = Self { folder: sketch.with_extension("history"), ending, versions: Vec::new(), off: None };
        history.list();
        history
    }

    /// Files with other names are not ours, and are never removed.
    fn list(&mut self) {
        let version = |entry: std::fs::DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok().filter(|metadata| metadata.is_file())?);
            let number = path.file_stem()?.to_str()?.parse::<u32>().ok()?.into();
            (path == self.path_of(number)).then_some(Version {
                number,
                kept_at: metadata.modified().ok()?,
                bytes: metadata.len(),
                path,
            })
        };
        self.versions = self.folder.read_dir().into_iter().flatten().flatten().filter_map(version).collect();
        self.versions.sort_by_key(|version| version.number);
    }

    /// A sketch from someone else could come with a link that leads anywhere.
    fn make_folder(&self) -> io::Result<()> {
        if self.folder.is_symlink() {
            Err(io::Error::other("it is a link"))
        } else {
            std::fs::create_dir_all(&self.folder)
        }
    }

    fn path_of(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number:04}.{}", self.ending))
    }

    /// Text that is the same as the newest version is not kept again.
    pub fn keep(&mut self, text: &str) -> io::Result<Version> {
        let kept = self.add(text);
        self.off = kept
            .as_ref()
            .err()
            .map(|error| format!("History is off: cannot write in {}: {error}", self.folder.display()));
        kept
    }

    fn add(&mut self, text: &str) -> io::Result<Version> {
        self.list();
        if let Some(newest) = self.versions.last().filter(|newest| newest.text().is_ok_and(|known| known == text)) {
            return Ok(newest.clone());
        }
        self.make_folder()?;
        let mut number = self.versions.last().map_or(1, |newest| newest.number + 1);
        // Another window on the same sketch may have taken the name.
        let mut file = loop {
            match std::fs::File::create_new(self.path_of(number)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                other => break other?,
            }
        };
        let version =
            Version { number, kept_at: SystemTime::now(), path: self.path_of(number), bytes: text.len() as u64 };
        file.write_all(text.as_bytes()).inspect_err(|_| _ = std::fs::remove_file(&version.path))?;
        self.versions.push(version.clone());
        while self.versions.len() > MOST_VERSIONS
            || self.versions.iter().map(|version| version.bytes).sum::<u64>() > MOST_BYTES
        {
            let oldest = self.versions.remove(0);
            [oldest.thumbnail_path(), oldest.path].iter().for_each(|path| _ = std::fs::remove_file(path));
        }
        Ok(version)
    }

    fn draft_path(&self) -> PathBuf {
        self.folder.join(format!("unsaved.{}", self.ending))
    }

    pub fn draft(&self) -> Option<String> {
        read_text(&self.draft_path()).ok()
    }

    pub fn set_draft(&self, text: Option<&str>) -> io::Result<()> {
        self.make_folder()?;
        let Some(text) = text else { return std::fs::remove_file(self.draft_path()) };
        let mut file = AtomicWriteFile::open(self.draft_path())?;
        file.write_all(text.as_bytes())?;
        file.commit()
    }
}
