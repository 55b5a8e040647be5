//! `kiln-live render` and `kiln-live check`.

use crate::cli::{Headless, Render};
use crate::export::{Export, Format, replace_file, save_png};
use crate::{Failure, interrupt, report};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kiln_live::{Diagnostic, FileGuard, Gpu, Options, Saving, Sketch};
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Enough to see a callback run again, and what is made anew each time.
const FRAMES_CHECKED: u32 = 3;

/// Runs a sketch a frame at a time, and reports what is wrong with it.
struct Player {
    sketch: Sketch,
    warned: Vec<Diagnostic>,
    progress: ProgressBar,
}

impl Player {
    fn new(headless: &Headless, gpu: &Gpu, options: Options, progress: ProgressBar) -> Self {
        let bar = progress.clone();
        let on_print = Box::new(move |text: &str| _ = bar.suspend(|| writeln!(std::io::stdout(), "{text}")));
        let options = Options { on_print, ..options };
        Self { sketch: Sketch::open(&headless.run.sketch, gpu, options), warned: Vec::new(), progress }
    }

    fn frame(&mut self) -> Result<(), Failure> {
        self.sketch.frame()?;
        let status = self.sketch.status();
        for warning in &status.warnings {
            if !self.warned.contains(warning) {
                self.progress.suspend(|| report("warning", warning));
                self.warned.push(warning.clone());
            }
        }
        self.progress.inc(1);
        status.error.clone().map_or(Ok(()), |error| Err(error.into()))
    }
}

pub fn check(headless: &Headless) -> Result<(), Failure> {
    let options = Options { saving: Saving::ToMemory, ..headless.options(60.0) };
    let mut player = Player::new(headless, &Gpu::headless()?, options, ProgressBar::hidden());
    (0..FRAMES_CHECKED).try_for_each(|_| player.frame())
}

fn cost_of_frame(sketch: &Sketch, gpu: &Gpu) -> Result<serde_json::Value, Failure> {
    let submitted = Instant::now();
    gpu.wait()?;
    let stats = sketch.stats();
    let (host, milliseconds) = (stats.script + stats.encode, |time: Duration| time.as_secs_f64() * 1e3);
    Ok(serde_json::json!({
        "script_ms": milliseconds(stats.script),
        "host_ms": milliseconds(host),
        "frame_ms": milliseconds(host + stats.wait + submitted.elapsed()),
        "draw_calls": stats.work.draw_calls,
        "uploads": stats.work.sent.uploads,
        "uploaded_bytes": stats.work.sent.bytes,
    }))
}

fn picture(sketch: &mut Sketch, scale: f32) -> Result<image::RgbaImage, Failure> {
    let (picture, [width, height]) = (sketch.pixels()?, sketch.status().canvas_size.map(|side| side * scale));
    if (picture.width() as f32) < width - 1.0 || (picture.height() as f32) < height - 1.0 {
        let most = picture.width().max(picture.height());
        return Err(format!(
            "a picture of {width:.0} x {height:.0} is too large: a side can be at most {most}\n  Use a smaller --scale."
        )
        .into());
    }
    Ok(picture)
}

/// The export under way, if any. Files are written only under its lock, so an interruption never meets half of one.
#[derive(Clone, Default)]
struct Writing(Arc<Mutex<Option<Export>>>);

impl Writing {
    fn lock(&self) -> MutexGuard<'_, Option<Export>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs on the signal's thread, so it works whatever the script or the GPU is stuck in.
    fn stop(&self, guard: &FileGuard, progress: &ProgressBar) {
        let mut export = self.lock();
        let outcome = export.take().map(Export::cut_short);
        guard.close();
        if !progress.is_hidden() {
            progress.finish_and_clear();
        }
        match outcome {
            Some(Ok(note)) => report("note", note),
            Some(Err(failure)) => report("error", failure),
            None => {}
        }
        interrupt::pass_on();
    }
}

fn spare_input(guard: &FileGuard, option: &str, path: &Path) -> Result<(), Failure> {
    if !guard.is_input(path) {
        return Ok(());
    }
    let path = path.display();
    Err(format!(
        "cannot write {path}, because the sketch loads it and the original would be lost\n  Give {option} another name."
    )
    .into())
}

/// Fails if the stats, or the file of any of these frames, would replace an input.
fn spare_inputs(render: &Render, guard: &FileGuard, frames: Range<u32>) -> Result<(), Failure> {
    render.stats.iter().try_for_each(|path| spare_input(guard, "--stats", path))?;
    let count = if matches!(render.output.format, Format::Sequence(..)) { frames.len() } else { 1 };
    frames.take(count).try_for_each(|frame| spare_input(guard, "-o", &render.output.file(frame)))
}

pub fn run(render: &Render) -> Result<(), Failure> {
    // It shows only in a terminal.
    let progress = ProgressBar::new(u64::from(render.from) + u64::from(render.frames))
        .with_style(ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left")?)
        .with_finish(ProgressFinish::AndClear);
    let options = Options { scale: render.scale as f32, ..render.headless.options(render.fps) };
    let writing = Writing::default();
    interrupt::catch({
        let writing = writing.clone();
        let guard = options.guard.clone();
        let progress = progress.clone();
        move || writing.stop(&guard, &progress)
    })?;
    let outcome = write_frames(render, options, &writing, &progress);
    // This takes away the temporary folder of an export that has failed.
    writing.lock().take();
    progress.finish_and_clear();
    outcome
}

fn write_frames(render: &Render, options: Options, writing: &Writing, progress: &ProgressBar) -> Result<(), Failure> {
    let is_still = matches!(render.output.format, Format::Png);
    if !is_still {
        let mut export = writing.lock();
        *export = Some(Export::new(&render.output, render.fps, render.from)?);
    }
    let gpu = Gpu::headless()?;
    let scale = options.scale;
    let guard = options.guard.clone();
    let mut player = Player::new(&render.headless, &gpu, options, progress.clone());
    let mut rows = Vec::new();
    let frames = render.from..render.from + render.frames;
    for frame in 0..frames.end {
        player.frame()?;
        if frames.contains(&frame) && render.stats.is_some() {
            rows.push(cost_of_frame(&player.sketch, &gpu)?);
        }
        // As it goes, so that a long render is not refused only at its end.
        let next = frame.max(frames.start);
        spare_inputs(render, &guard, next..next + 1)?;
        if frames.contains(&frame) && !is_still {
            let picture = picture(&mut player.sketch, scale)?;
            writing.lock().as_mut().map(|export| export.add(picture)).transpose()?;
        }
    }
    spare_inputs(render, &guard, frames)?;
    let still = is_still.then(|| picture(&mut player.sketch, scale)).transpose()?;
    let mut export = writing.lock();
    export.take().map(Export::finish).transpose()?;
    still.map(|still| save_png(&still, &render.output.path)).transpose()?;
    if !is_still && render.frames == 1 {
        progress.suspend(|| report("note", "it has just one frame. For two seconds, add --frames 120"));
    }
    if let Some(path) = &render.stats {
        replace_file(path, |file| Ok(serde_json::to_writer(file, &serde_json::json!({ "frames": rows }))?))?;
    }
    Ok(())
}
