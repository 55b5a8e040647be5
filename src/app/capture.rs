//! Screenshots and recordings from the window. They go beside the sketch, under names that are free.

use crate::Failure;
use crate::export::{Export, Format, Output, save_png};
use image::RgbaImage;
use kiln_live::{Capture, Sketch};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

/// The most that a GIF can show.
const FPS: f64 = 50.0;
/// The sketch waits for the encoder when this many frames are ahead of it.
const MOST_QUEUED: usize = 4;

/// Makes an empty file such as `sketch-003.png`, so that nothing else can take the name.
fn claim(sketch: &Path, ending: &str) -> Result<PathBuf, Failure> {
    for number in 1.. {
        let mut name = sketch.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number:03}.{ending}"));
        let path = sketch.with_file_name(name);
        match std::fs::File::create_new(&path) {
            Ok(_) => return Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(format!("cannot write {}: {error}", path.display()).into()),
        }
    }
    unreachable!("the numbers do not end")
}

/// What to tell the user. A file that could not be filled is taken away again.
fn outcome(path: &Path, result: Result<(), Failure>) -> String {
    match result {
        Ok(()) => format!("Saved {}", path.file_name().unwrap_or_default().display()),
        Err(failure) => {
            std::fs::remove_file(path).ok();
            failure.to_string()
        }
    }
}

struct Recording {
    frames: SyncSender<RgbaImage>,
    encoder: JoinHandle<String>,
    /// The serial number of the last frame that was sent.
    sent: u64,
    count: u64,
}

pub struct Recorder {
    sketch: PathBuf,
    recording: Option<Recording>,
}

impl Recorder {
    pub fn new(sketch: PathBuf) -> Self {
        Self { sketch, recording: None }
    }

    /// Does what the controls ask for, and records any new frame. Returns whether the controls have changed.
    pub fn serve(&mut self, controls: &mut Capture, sketch: &mut Sketch) -> bool {
        let note = self.attempt(controls, sketch).unwrap_or_else(|failure| Some(failure.to_string()));
        controls.is_recording = self.recording.is_some();
        sketch.set_time_step(controls.is_recording.then_some(1.0 / FPS));
        note.inspect(|note| crate::report("note", note)).map(|note| controls.note = note).is_some()
    }

    fn attempt(&mut self, controls: &mut Capture, sketch: &mut Sketch) -> Result<Option<String>, Failure> {
        let serial = sketch.stats().serial;
        if controls.is_recording && self.recording.is_none() {
            let (path, (frames, queue)) = (claim(&self.sketch, "gif")?, sync_channel(MOST_QUEUED));
            let encoder = std::thread::Builder::new().name("recorder".into()).spawn(move || {
                let export = Export::new(&Output { path: path.clone(), format: Format::Gif }, FPS, 0);
                let write = |mut export: Export| {
                    queue.iter().try_for_each(|frame| export.add(frame)).and_then(|()| export.finish())
                };
                outcome(&path, export.and_then(write))
            })?;
            // The picture that is showing is its first frame.
            self.recording = Some(Recording { frames, encoder, sent: serial.wrapping_sub(1), count: 0 });
        }
        if let Some(recording) = self.recording.as_mut().filter(|recording| recording.sent != serial) {
            let (picture, [width, height]) = (sketch.pixels()?, sketch.status().canvas_size.map(|side| side as u32));
            // A window that is larger than the canvas would only make the file larger.
            let picture =
                if picture.width() > width { image::imageops::thumbnail(&picture, width, height) } else { picture };
            let count = serial.wrapping_sub(std::mem::replace(&mut recording.sent, serial));
            recording.count += count;
            controls.note = format!("{:.1} s recorded", recording.count as f64 / FPS);
            controls.is_recording &=
                std::iter::repeat_n(picture, count as usize).all(|frame| recording.frames.send(frame).is_ok());
        }
        if std::mem::take(&mut controls.wants_screenshot) {
            let (picture, path) = (sketch.pixels()?, claim(&self.sketch, "png")?);
            return Ok(Some(outcome(&path, save_png(&picture, &path))));
        }
        Ok(if controls.is_recording { None } else { self.stop() })
    }

    fn stop(&mut self) -> Option<String> {
        let Recording { frames, encoder, .. } = self.recording.take()?;
        drop(frames);
        encoder.join().ok()
    }
}

/// Closing the window keeps what has been recorded.
impl Drop for Recorder {
    fn drop(&mut self) {
        self.stop().inspect(|note| crate::report("note", note));
    }
}
