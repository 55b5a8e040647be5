//! `kiln-live render`.

use crate::cli::Render;
use crate::{Failure, report};
use kiln_live::{Gpu, Options, Sketch};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

pub fn run(render: &Render) -> Result<(), Failure> {
    let gpu = Gpu::headless()?;
    let options = Options {
        fps: Some(render.fps),
        watch: false,
        ..render.run.options(Some(Duration::from_secs_f64(render.timeout)))
    };
    let mut sketch = Sketch::open(&render.run.sketch, &gpu, options);
    let (mut rows, mut warned) = (Vec::new(), 0);
    for _ in 0..render.frames {
        sketch.frame()?;
        let warnings = &sketch.status().warnings;
        warnings
            .iter()
            .skip(std::mem::replace(&mut warned, warnings.len()))
            .for_each(|warning| report("warning", warning));
        if let Some(error) = &sketch.status().error {
            return Err(error.clone().into());
        }
        if render.stats.is_some() {
            let submitted = Instant::now();
            gpu.wait()?;
            let stats = sketch.stats();
            let (host, milliseconds) = (stats.script + stats.encode, |time: Duration| time.as_secs_f64() * 1e3);
            rows.push(serde_json::json!({
                "script_ms": milliseconds(stats.script),
                "host_ms": milliseconds(host),
                "frame_ms": milliseconds(host + submitted.elapsed()),
                "draw_calls": stats.work.draw_calls,
                "uploads": stats.work.sent.uploads,
                "uploaded_bytes": stats.work.sent.bytes,
            }));
        }
    }
    let picture = sketch.pixels()?;
    replace_file(&render.output, |file| Ok(picture.write_with_encoder(image::codecs::png::PngEncoder::new(file))?))?;
    if let Some(path) = &render.stats {
        replace_file(path, |file| Ok(serde_json::to_writer(file, &serde_json::json!({ "frames": rows }))?))?;
    }
    Ok(())
}

/// A write that fails leaves an earlier file as it was.
fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>) -> Result<(), Failure> {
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
    attempt().map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}
