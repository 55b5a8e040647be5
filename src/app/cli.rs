use crate::export::Output;
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use kiln_live::{Budget, Options};
use std::path::{Path, PathBuf};
use std::time::Duration;

const USUAL_MEMORY: u32 = 2048;

/// Runs a Rhai sketch in a window. Each save changes the picture and keeps its state.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    mut_arg("sketch", |sketch| sketch.required(false)),
    after_help = "New here? Run `kiln-live` alone, and pick a lesson."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub live: Option<Run>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Runs a sketch without a window, and saves it as a picture, pictures, a GIF or a video
    Render(Render),
    /// Runs three frames of a sketch, and reports its errors and warnings
    Check(Headless),
    /// What people try, for `kiln-live SKETCH`
    #[command(hide = true)]
    Run(Run),
    /// Starts a sketch
    New {
        /// The file to make, with or without .rhai
        name: PathBuf,
    },
    /// Lists the bundled sketches, or copies one into a new folder
    Examples { name: Option<String> },
    /// Shows how to use a function
    Doc { name: String },
    /// Draws a test frame, and reports on this computer's graphics
    Doctor,
    /// Prints a script that lets a shell complete these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Run {
    /// The .rhai file, or a shader (.frag, .glsl, .wgsl) to show over the whole canvas
    #[arg(value_parser = PathBufValueParser::new().try_map(existing_file))]
    pub sketch: PathBuf,
    /// Picks the sequence that `random` and `noise` follow
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stops a sketch that needs more memory than this
    #[arg(long, value_name = "MIB", default_value_t = USUAL_MEMORY, value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: u32,
    /// Compiles nothing to machine code, which is slower
    #[arg(long)]
    interpret: bool,
}

#[derive(Args)]
pub struct Headless {
    #[command(flatten)]
    pub run: Run,
    /// Stops a frame or a set-up that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0, value_parser = positive)]
    pub timeout: f64,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub headless: Headless,
    /// A .png for the last frame, or a .gif, an .mp4 or a name like frame-%04d.png for all of them
    #[arg(short, long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(in_existing_folder).try_map(Output::new))]
    pub output: Output,
    /// The first frame to save. Those before it are run too
    #[arg(long, value_name = "FRAME", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..1 << 31))]
    pub from: u32,
    /// Pixels for each of the sketch's units
    #[arg(long, default_value_t = 1.0, value_parser = positive)]
    pub scale: f64,
    /// How many frames to save
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..1 << 31))]
    pub frames: u32,
    /// Frame n is at time n / fps
    #[arg(long, default_value_t = 60.0, value_parser = positive)]
    pub fps: f64,
    /// Writes each frame's timing and uploads as JSON
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(stats_file))]
    pub stats: Option<PathBuf>,
}

impl Run {
    /// With no option given.
    pub fn plain(sketch: PathBuf) -> Self {
        Self { sketch, seed: 0, max_memory: USUAL_MEMORY, interpret: false }
    }

    pub fn options(&self, time: Option<Duration>) -> Options {
        let bytes = (self.max_memory as usize).saturating_mul(1 << 20);
        let budget = Budget { time, memory: Some((bytes, || crate::ALLOCATOR.allocated())) };
        Options { seed: self.seed, budget, interpret: self.interpret, ..Options::default() }
    }
}

impl Headless {
    pub fn options(&self, fps: f64) -> Options {
        Options { fps: Some(fps), watch: false, ..self.run.options(Some(Duration::from_secs_f64(self.timeout))) }
    }
}

fn existing_file(path: PathBuf) -> Result<PathBuf, String> {
    match kiln_live::real_path(&path) {
        Ok(real) if real.is_dir() => Err("it is a folder; name the .rhai file in it".into()),
        Ok(real) => Ok(real),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            kiln_live::real_path(&path.with_added_extension("rhai"))
                .map_err(|_| "there is no such file or command; `kiln-live new NAME` starts a sketch".into())
        }
        Err(error) => Err(error.to_string()),
    }
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Checked now, so that a long render is not lost at its end.
fn in_existing_folder(path: PathBuf) -> Result<PathBuf, String> {
    match path.parent().filter(|folder| !Path::new(".").join(folder).is_dir()) {
        Some(folder) => Err(format!("there is no folder {}", folder.display())),
        None => Ok(path),
    }
}

fn stats_file(path: PathBuf) -> Result<PathBuf, String> {
    if ends_in(&path, "rhai") {
        Err("that would overwrite a sketch; name a .json file".into())
    } else {
        in_existing_folder(path)
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (1e-6..1e9).contains(number)).ok_or("it must be a number above 0")
}
