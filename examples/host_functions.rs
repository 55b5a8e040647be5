//! Gives a sketch a function and a type of this program's, and reads and sets its variables.

use kiln_live::{Gpu, Options, Sketch, rhai};

#[derive(Clone)]
struct Sensor {
    channel: i64,
}

const SKETCH: &str = "
let gain = 1.0;
let loudest = 0.0;
let microphone = sensor(3);

fn draw() {
    let level = microphone.level * gain;
    loudest = max(loudest, level);
    background(0);
    circle(400, 300, level);
}";

fn register(engine: &mut rhai::Engine) {
    engine
        .register_type_with_name::<Sensor>("Sensor")
        .register_fn("sensor", |channel: i64| Sensor { channel })
        .register_get("level", |sensor: &mut Sensor| sensor.channel as f64 * 10.0);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = Options { extension: Some(Box::new(register)), ..Options::default() };
    let mut sketch = Sketch::from_source(SKETCH, &Gpu::headless()?, options);
    sketch.frame()?;
    sketch.status().error.clone().map_or(Ok(()), Err)?;
    sketch.set("gain", 2.5)?;
    sketch.frame()?;
    println!("the loudest level was {}", sketch.get::<f64>("loudest")?);
    Ok(())
}
