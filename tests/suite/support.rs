//! A sketch in a folder of its own, run through the public API.

use kiln_live::image::RgbaImage;
use kiln_live::{Diagnostic, Gpu, Options, Reload, Sketch};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use tempfile::TempDir;

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().expect("`make test` installs a software driver"));

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Live {
    pub sketch: Sketch,
    pub folder: TempDir,
    prints: Receiver<String>,
}

impl Live {
    /// Has run its set-up and its first frame.
    pub fn new(source: &str) -> Self {
        Self::with_files(&[("sketch.rhai", source)])
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let mut live = Self::prepare(files, |path, options| Sketch::open(path, &GPU, options));
        live.run(1);
        live
    }

    /// Has run nothing yet.
    pub fn prepare(files: &[(&str, &str)], open: impl FnOnce(PathBuf, Options) -> Sketch) -> Self {
        let (folder, (print, prints)) = (TempDir::new().unwrap(), channel());
        let on_print = Box::new(move |text: &str| _ = print.send(text.to_owned()));
        let options = Options { fps: Some(60.0), watch: false, on_print, ..Options::default() };
        let live = Self { sketch: open(folder.path().join("sketch.rhai"), options), folder, prints };
        files.iter().for_each(|(name, text)| live.write(name, text));
        live
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn run(&mut self, frames: usize) -> &mut Self {
        (0..frames).for_each(|_| _ = self.sketch.frame().unwrap());
        self
    }

    /// Runs frames until the condition holds, for sketches that watch files or have a thread.
    #[track_caller]
    pub fn run_until(&mut self, mut condition: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !condition(self.run(1)) {
            assert!(Instant::now() < deadline, "gave up waiting: {:?}", self.sketch.status());
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Saves and runs one frame. What was printed before is forgotten.
    pub fn save(&mut self, source: &str) -> &mut Self {
        self.save_file("sketch.rhai", source)
    }

    pub fn save_file(&mut self, name: &str, content: impl AsRef<[u8]>) -> &mut Self {
        self.printed();
        self.write(name, content);
        self.sketch.reload();
        self.run(1)
    }

    /// Saves the sketch with one piece of its text replaced.
    #[track_caller]
    pub fn edit(&mut self, from: &str, to: &str) -> &mut Self {
        let source = std::fs::read_to_string(self.folder.path().join("sketch.rhai")).unwrap();
        assert!(source.contains(from), "the sketch has no {from:?}");
        self.save(&source.replace(from, to))
    }

    /// The lines printed since the last call.
    pub fn printed(&mut self) -> Vec<String> {
        self.prints.try_iter().collect()
    }

    /// As `printed`, on one line, for a sketch that must have no error.
    #[track_caller]
    pub fn output(&mut self) -> String {
        self.assert_runs();
        self.printed().join(" | ")
    }

    #[track_caller]
    pub fn assert_runs(&self) {
        if let Some(error) = &self.sketch.status().error {
            panic!("{error}");
        }
    }

    #[track_caller]
    pub fn error(&self) -> Diagnostic {
        self.sketch.status().error.clone().expect("the sketch should have failed")
    }

    #[track_caller]
    pub fn error_line(&self) -> usize {
        self.error().location.expect("the error should have a place").line
    }

    #[track_caller]
    pub fn reload(&self) -> Reload {
        self.assert_runs();
        self.sketch.status().reload.clone().expect("a save should have taken over")
    }

    pub fn pixels(&mut self) -> RgbaImage {
        self.sketch.pixels().unwrap()
    }

    pub fn pixel(&mut self, x: u32, y: u32) -> [u8; 4] {
        self.pixels().get_pixel(x, y).0
    }
}

#[track_caller]
pub fn output(source: &str) -> String {
    Live::new(source).output()
}

pub fn interpreted(source: &str) -> Live {
    let open = |path, options| Sketch::open(path, &GPU, Options { interpret: true, ..options });
    let mut live = Live::prepare(&[("sketch.rhai", source)], open);
    live.run(1);
    live
}

/// The output of a sketch, which must be the same interpreted as with machine code. Code with no `fn` runs in a loop
/// that is sure to be compiled.
#[track_caller]
pub fn both_ways(source: &str) -> String {
    let in_loop = format!("for turn in 0..99_999 {{ if turn == 0 {{ {source} }} }}");
    let source = if source.contains("fn ") { source } else { &in_loop };
    let expected = interpreted(source).output();
    assert_eq!(output(source), expected, "machine code differs: {source}");
    expected
}

/// The code must fail with this text, and the error must name the line that the code is on.
#[track_caller]
pub fn assert_fails_at_its_line(code: &str, expected: &str) {
    let live = Live::new(&format!("\n{code}"));
    assert!(live.error().to_string().contains(expected), "{code}: {}", live.error());
    assert_eq!(live.error_line(), 2, "{code}");
}

/// On a canvas of 100 x 100.
#[track_caller]
pub fn picture(source: &str) -> RgbaImage {
    let mut live = Live::new(&format!("size(100, 100); {source}"));
    live.assert_runs();
    live.pixels()
}

/// The area, in pixels, that white on black covers.
pub fn ink(picture: &RgbaImage) -> f64 {
    picture.pixels().map(|pixel| f64::from(pixel[0]) / 255.0).sum()
}

pub fn brightest(picture: &RgbaImage) -> u8 {
    picture.pixels().map(|pixel| pixel[0]).max().unwrap()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// Within two levels on each channel.
#[track_caller]
pub fn assert_color(found: [u8; 4], expected: [u8; 4]) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 2),
        "{found:?} is not near {expected:?}"
    );
}

pub fn read_texture(view: &wgpu::TextureView) -> RgbaImage {
    let (texture, row) = (view.texture(), (view.texture().width() * 4).next_multiple_of(256));
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer = &GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (row * texture.height()).into(),
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
    GPU.queue.submit([encoder.finish()]);
    GPU.wait().unwrap();
    let bytes = buffer.get_mapped_range(..).unwrap();
    RgbaImage::from_fn(texture.width(), texture.height(), |x, y| {
        bytes.as_chunks::<4>().0[(y * row / 4 + x) as usize].into()
    })
}
