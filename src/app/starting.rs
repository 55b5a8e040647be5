//! `new`, `examples`, `doc` and `doctor`, which need nothing but this program. None overwrites a file.

use crate::{Failure, bundled};
use kiln_live::{Gpu, Options, Sketch};
use std::io::{ErrorKind, Write, stdout};
use std::path::{Path, PathBuf};

const FIRST_SKETCH: &str = r#"// Change a number, save, and watch.
size(800, 600);

fn draw() {
    background(20, 24, 40);
    fill("gold");
    circle(width / 2, height / 2, 100 + 30 * sin(clock.time));
}
"#;

fn refusal(path: &Path, error: &std::io::Error) -> Failure {
    match error.kind() {
        ErrorKind::AlreadyExists => {
            format!("{} is there already\n  Choose another name, or move that away.", path.display()).into()
        }
        _ => format!("cannot make {}: {error}", path.display()).into(),
    }
}

pub fn say_how_to_run(path: &Path) -> Result<(), Failure> {
    Ok(writeln!(stdout(), "Made {0}. Open it in an editor, and run: kiln-live \"{0}\"", path.display())?)
}

pub fn new(mut path: PathBuf) -> Result<(), Failure> {
    if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("rhai")) {
        path.add_extension("rhai");
    }
    let written = std::fs::File::create_new(&path).and_then(|mut file| file.write_all(FIRST_SKETCH.as_bytes()));
    written.map_err(|error| refusal(&path, &error))?;
    say_how_to_run(&path)
}

/// Lists them, or copies one into a new folder with the files that it uses.
pub fn examples(wanted: Option<&str>) -> Result<(), Failure> {
    let Some(wanted) = wanted else {
        for example in bundled::examples() {
            writeln!(stdout(), "{:20}{}", example.name, example.about())?;
        }
        return Ok(writeln!(stdout(), "\nTo copy one here: kiln-live examples NAME")?);
    };
    let stem = Path::new(wanted).file_stem().unwrap_or_default();
    let example = bundled::examples()
        .find(|example| stem.eq_ignore_ascii_case(example.name))
        .ok_or_else(|| format!("there is no example called {wanted}\n  `kiln-live examples` lists them."))?;
    let folder = Path::new(example.name);
    say_how_to_run(&example.copy_to(folder).map_err(|error| refusal(folder, &error))?)
}

pub fn doc(name: &str) -> Result<(), Failure> {
    Ok(write!(stdout(), "{}", kiln_live::help(name)?)?)
}

/// Four squares, each drawn another way. The loop has the script compiled, where it can be.
const TEST_FRAME: &str = r#"size(40, 10);
fn draw() {
    fill(255, 0, 0);
    for turn in 0..100 { rect(0, 0, 10, 10); }
    Mesh(#{ vertices: [[10, 0], [20, 0], [20, 10], [10, 10]], colors: ["lime", "lime", "lime", "lime"], mode: "quads" }).draw();
    let layer = Fbo(10, 10);
    with layer { background("blue"); }
    layer.draw(20, 0);
    with Shader("vec4 shade(Material m) { return vec4(1, 1, 0, 1); }") { rect(30, 0, 10, 10); }
}"#;
const SQUARES: [(&str, [u8; 4]); 4] = [
    ("Shapes", [255, 0, 0, 255]),
    ("Meshes", [0, 255, 0, 255]),
    ("Fbos", [0, 0, 255, 255]),
    ("Shaders", [255, 255, 0, 255]),
];

pub fn doctor() -> Result<(), Failure> {
    let say = |title: &str, text: &str| writeln!(stdout(), "{title:14}{text}");
    say("kiln-live", env!("CARGO_PKG_VERSION"))?;
    let gpu = Gpu::headless()?;
    let info = gpu.adapter.get_info();
    let kind =
        if info.device_type == wgpu::DeviceType::Cpu { ", in software: heavy sketches will be slow" } else { "" };
    say("Graphics", &format!("{} on {:?}{kind}", info.name, info.backend))?;
    say("Driver", format!("{} {}", info.driver, info.driver_info).trim())?;

    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("test.rhai"), TEST_FRAME)?;
    let mut sketch =
        Sketch::open(folder.path().join("test.rhai"), &gpu, Options { watch: false, ..Options::default() });
    sketch.frame()?;
    sketch.status().error.clone().map_or(Ok(()), Err)?;
    let (picture, mut is_right) = (sketch.pixels()?, true);
    for ((what, wanted), x) in SQUARES.into_iter().zip((5..).step_by(10)) {
        let found = picture.get_pixel(x, 5).0;
        is_right &= found == wanted;
        say(what, &if found == wanted { "right".into() } else { format!("WRONG: {found:?} in place of {wanted:?}") })?;
    }
    say(
        "Scripts",
        if sketch.status().native_functions.is_empty() { "interpreted" } else { "compiled to machine code" },
    )?;
    say(
        "MP4",
        if crate::export::check_for_ffmpeg().is_ok() {
            "ffmpeg is installed"
        } else {
            "needs ffmpeg; GIF and PNG work without it"
        },
    )?;
    if is_right {
        Ok(())
    } else {
        Err("the test frame is wrong\n  Update the graphics driver, or set WGPU_BACKEND=gl to try another.".into())
    }
}
