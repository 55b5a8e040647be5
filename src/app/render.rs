//! `kiln-live render` and `kiln-live check`.

use crate::cli::{Headless, Render};
use crate::export::{Export, Format, replace_file, save_png};
use crate::{Failure, report};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kiln_live::{Gpu, Options, Sketch};
use std::io::Write;
use std::time::{Duration, Instant};

/// Enough to see a callback run again, and what is made anew each time.
const FRAMES_CHECKED: u32 = 3;

/// Runs a sketch a frame at a time, and reports what is wrong with it.
struct Player {
    sketch: Sketch,
    warned: usize,
    progress: ProgressBar,
}

impl Player {
    fn new(headless: &Headless, gpu: &Gpu, fps: f64, scale: f32, progress: ProgressBar) -> Self {
        let bar = progress.clone();
        let on_print = Box::new(move |text: &str| _ = bar.suspend(|| writeln!(std::io::stdout(), "{text}")));
        let time = Some(Duration::from_secs_f64(headless.timeout));
        let options = Options { fps: Some(fps), scale, watch: false, on_print, ..headless.run.options(time) };
        Self { sketch: Sketch::open(&headless.run.sketch, gpu, options), warned: 0, progress }
    }

    fn frame(&mut self) -> Result<(), Failure> {
        self.sketch.frame()?;
        let status = self.sketch.status();
        for warning in status.warnings.iter().skip(std::mem::replace(&mut self.warned, status.warnings.len())) {
            self.progress.suspend(|| report("warning", warning));
        }
        self.progress.inc(1);
        status.error.clone().map_or(Ok(()), |error| Err(error.into()))
    }
}

pub fn check(headless: &Headless) -> Result<(), Failure> {
    let mut player = Player::new(headless, &Gpu::headless()?, 60.0, 1.0, ProgressBar::hidden());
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

pub fn run(render: &Render) -> Result<(), Failure> {
    let is_still = matches!(render.output.format, Format::Png);
    let mut export = (!is_still).then(|| Export::new(&render.output, render.fps, render.from)).transpose()?;
    // It shows only in a terminal.
    let progress = ProgressBar::new(u64::from(render.from) + u64::from(render.frames))
        .with_style(ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left")?)
        .with_finish(ProgressFinish::AndClear);
    let (gpu, scale) = (Gpu::headless()?, render.scale as f32);
    let (mut player, mut rows) = (Player::new(&render.headless, &gpu, render.fps, scale, progress), Vec::new());
    (0..render.from).try_for_each(|_| player.frame())?;
    for _ in 0..render.frames {
        player.frame()?;
        if render.stats.is_some() {
            rows.push(cost_of_frame(&player.sketch, &gpu)?);
        }
        if let Some(export) = &mut export {
            export.add(picture(&mut player.sketch, scale)?)?;
        }
    }
    match export {
        Some(export) => export.finish()?,
        None => save_png(&picture(&mut player.sketch, scale)?, &render.output.path)?,
    }
    if !is_still && render.frames == 1 {
        report("note", "it has just one frame. For two seconds, add --frames 120");
    }
    if let Some(path) = &render.stats {
        replace_file(path, |file| Ok(serde_json::to_writer(file, &serde_json::json!({ "frames": rows }))?))?;
    }
    Ok(())
}
