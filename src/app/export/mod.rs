//! Writes frames to files, as they come. An earlier file is replaced only once all have been written.

mod animation;
mod video;

use crate::Failure;
use animation::Animation;
use image::RgbaImage;
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use video::Video;
pub use video::check_for_ffmpeg;

#[derive(Clone, Debug)]
pub enum Format {
    /// The last frame alone.
    Png,
    /// The name's parts before and after the number, which has at least this many digits.
    Sequence(String, usize, String),
    Gif,
    Mp4,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub path: PathBuf,
    pub format: Format,
}

impl Output {
    pub fn new(path: PathBuf) -> Result<Self, String> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let numbered = || {
            let (before, rest) = name.rsplit_once('%')?;
            let (digits, after) = rest.split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.parse().ok().filter(|digits| *digits < 20)? };
            Some(Format::Sequence(before.into(), digits, after.into()))
        };
        let format = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "png" => numbered().unwrap_or(Format::Png),
            "gif" => Format::Gif,
            "mp4" => Format::Mp4,
            _ => return Err("the name must end in .png, .gif or .mp4".into()),
        };
        Ok(Self { path, format })
    }

    /// The file that gets the frame with this number.
    pub fn file(&self, frame: u32) -> PathBuf {
        match &self.format {
            Format::Sequence(before, digits, after) => {
                self.path.with_file_name(format!("{before}{frame:0digits$}{after}"))
            }
            _ => self.path.clone(),
        }
    }
}

enum Encoder {
    Gif(Box<Animation>),
    Mp4(Video),
}

pub struct Export {
    output: Output,
    /// First, so that it has let go of its file before the folder goes.
    encoder: Option<Encoder>,
    /// Beside the output, so that what is in it can be moved there in one step.
    folder: TempDir,
    fps: f64,
    /// The numbers of the frames that have been added.
    frames: Range<u32>,
    size: Option<(u32, u32)>,
}

impl Export {
    /// `first` is the number of the first frame. A lone PNG needs no export.
    pub fn new(output: &Output, fps: f64, first: u32) -> Result<Self, Failure> {
        if matches!(output.format, Format::Mp4) {
            video::check_for_ffmpeg()?;
        }
        // A link is written through.
        let path = output.path.canonicalize().unwrap_or_else(|_| output.path.clone());
        let folder = TempDir::with_prefix_in(".kiln-live-", Path::new(".").join(&path).with_file_name(""));
        let folder = folder.map_err(|error| cannot_write(&output.path, error))?;
        Ok(Self {
            output: Output { path, ..output.clone() },
            encoder: None,
            folder,
            fps,
            frames: first..first,
            size: None,
        })
    }

    pub fn add(&mut self, picture: RgbaImage) -> Result<(), Failure> {
        self.encode(picture).map_err(|error| cannot_write(&self.output.path, error))
    }

    fn encode(&mut self, mut picture: RgbaImage) -> Result<(), Failure> {
        let (width, height) = *self.size.get_or_insert(picture.dimensions());
        if picture.dimensions() != (width, height) {
            picture = image::imageops::resize(&picture, width, height, image::imageops::Triangle);
        }
        let number = self.frames.end;
        self.frames.end += 1;
        let encoder = match (&mut self.encoder, &self.output.format) {
            (Some(encoder), _) => encoder,
            (_, Format::Sequence(..)) => {
                let path = self.folder.path().join(number.to_string());
                return Ok(picture.save_with_format(path, image::ImageFormat::Png)?);
            }
            (none, Format::Mp4) => {
                none.insert(Encoder::Mp4(Video::new(self.folder.path(), (width, height), self.fps)?))
            }
            (none, _) => none.insert(Encoder::Gif(
                Animation::new(&self.folder.path().join(WHOLE), (width, height), self.fps)?.into(),
            )),
        };
        match encoder {
            Encoder::Gif(animation) => animation.add(picture),
            Encoder::Mp4(video) => video.add(picture),
        }
    }

    /// Each finished file in the temporary folder, and where it is to go.
    fn moves(&self) -> Vec<(PathBuf, PathBuf)> {
        let one = |name: &str, frame| (self.folder.path().join(name), self.output.file(frame));
        match self.output.format {
            Format::Sequence(..) => self.frames.clone().map(|frame| one(&frame.to_string(), frame)).collect(),
            _ => vec![one(WHOLE, 0)],
        }
    }

    pub fn finish(self) -> Result<(), Failure> {
        let moves = self.moves();
        self.finish_as(&moves)
    }

    /// Keeps the frames so far, and says where. They never replace a file, which may be a whole export.
    pub fn cut_short(self) -> Result<String, Failure> {
        if self.frames.is_empty() {
            return Ok("stopped before the first frame to save".into());
        }
        let mut moves = self.moves();
        let wanted = moves.clone();
        let mut suffixes = (1..).map(|number| format!("-partial-{number:03}"));
        while moves.iter().any(|(_, to)| to.symlink_metadata().is_ok()) {
            let suffix = suffixes.next().expect("the numbers do not end");
            moves = wanted.iter().map(|(from, to)| (from.clone(), with_suffix(to, &suffix))).collect();
        }
        let count = self.frames.len();
        self.finish_as(&moves)?;
        let more = if moves.len() > 1 { " and those after it" } else { "" };
        Ok(format!("stopped early. The frames so far ({count}) are in {}{more}", moves[0].1.display()))
    }

    fn finish_as(mut self, moves: &[(PathBuf, PathBuf)]) -> Result<(), Failure> {
        let mut attempt = || -> Result<(), Failure> {
            match self.encoder.take() {
                Some(Encoder::Gif(animation)) => animation.finish()?,
                Some(Encoder::Mp4(mut video)) => video.finish()?,
                None => {}
            }
            Ok(moves.iter().try_for_each(|(from, to)| std::fs::rename(from, to))?)
        };
        attempt().map_err(|error| cannot_write(&self.output.path, error))
    }
}

/// The suffix goes before the extension.
fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut stem = path.file_stem().unwrap_or_default().to_owned();
    stem.push(suffix);
    path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
}

/// The name of a GIF or a video while it is being written.
const WHOLE: &str = "export";

fn cannot_write(path: &Path, error: impl std::fmt::Display) -> Failure {
    format!("cannot write {}: {error}", path.display()).into()
}

/// A write that fails leaves an earlier file as it was.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>) -> Result<(), Failure> {
    let attempt = || -> Result<(), Failure> {
        // A link is written through, and a device such as /dev/stdout is never replaced.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return write(&mut std::fs::File::create(path)?);
        }
        let mut file = BufWriter::new(atomic_write_file::AtomicWriteFile::open(
            path.canonicalize().unwrap_or_else(|_| path.into()),
        )?);
        write(&mut file)?;
        Ok(file.into_inner().map_err(|error| error.into_error())?.commit()?)
    };
    attempt().map_err(|error| cannot_write(path, error))
}

pub fn save_png(picture: &RgbaImage, path: &Path) -> Result<(), Failure> {
    replace_file(path, |file| Ok(picture.write_with_encoder(image::codecs::png::PngEncoder::new(file))?))
}
