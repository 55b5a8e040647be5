//! MP4s, by way of ffmpeg.

use crate::Failure;
use image::RgbaImage;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// Players want even sides, 4:2:0 colour, its matrix named, and the index at the start.
const FOR_ANY_PLAYER: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -c:v libx264 -crf 18 -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart -f mp4";

pub fn check_for_ffmpeg() -> Result<(), Failure> {
    match Command::new("ffmpeg").arg("-version").output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err("an MP4 needs the program ffmpeg, which is not installed\n  Install it, as with `sudo apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`. A .gif needs nothing.".into())
        }
        outcome => Ok(outcome.map(drop)?),
    }
}

/// A terminal's Ctrl+C, or its closing, would reach ffmpeg too and cut the video short.
fn apart_from_terminal(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command
}

pub struct Video {
    ffmpeg: Child,
    complaints: PathBuf,
}

impl Video {
    /// It runs in `folder`, so that no name of the user's is part of its command.
    pub fn new(folder: &Path, (width, height): (u32, u32), fps: f64) -> Result<Self, Failure> {
        let input = format!("-loglevel error -f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i -");
        let complaints = folder.join("complaints");
        let ffmpeg = apart_from_terminal(&mut Command::new("ffmpeg"))
            .args(input.split(' ').chain(FOR_ANY_PLAYER.split_whitespace()).chain([super::WHOLE]))
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&complaints)?)
            .spawn()?;
        Ok(Self { ffmpeg, complaints })
    }

    pub fn add(&mut self, mut picture: RgbaImage) -> Result<(), Failure> {
        // A video has no alpha, so it gets the picture as that looks over black.
        for [r, g, b, alpha] in picture.as_chunks_mut().0.iter_mut().filter(|pixel| pixel[3] != u8::MAX) {
            [*r, *g, *b] = [*r, *g, *b].map(|level| (u16::from(level) * u16::from(*alpha) / 255) as u8);
        }
        let written = self.ffmpeg.stdin.as_mut().ok_or("ffmpeg has stopped")?.write_all(&picture);
        written.or_else(|error| self.finish().and(Err(error.into())))
    }

    pub fn finish(&mut self) -> Result<(), Failure> {
        match self.ffmpeg.wait()?.success() {
            true => Ok(()),
            false => Err(format!("ffmpeg says: {}", std::fs::read_to_string(&self.complaints)?.trim()).into()),
        }
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait()).ok();
    }
}
