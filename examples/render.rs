//! Runs a second of a sketch without a window, and saves the last frame.

use kiln_live::{Gpu, Options, Sketch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, source, picture] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: render SKETCH.rhai PICTURE.png".into());
    };
    let gpu = Gpu::headless()?;
    let mut sketch = Sketch::open(source, &gpu, Options { fps: Some(60.0), watch: false, ..Options::default() });
    for _ in 0..60 {
        sketch.frame()?;
    }
    match &sketch.status().error {
        Some(error) => Err(error.to_string().into()),
        None => Ok(sketch.pixels()?.save(picture)?),
    }
}
