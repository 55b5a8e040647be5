//! The `kiln-live` program. It uses only the library's public API.

mod bundled;
mod capture;
mod cli;
mod export;
mod gallery;
mod input;
mod interrupt;
mod live;
mod picture;
mod render;
mod room;
mod screen;
mod starting;
mod terminal;
mod window;

use clap::{CommandFactory, Parser};
use cli::{Cli, Command};
use std::io::Write;
use std::process::ExitCode;

/// Counts the bytes in use, for `--max-memory`.
#[global_allocator]
static ALLOCATOR: cap::Cap<mimalloc::MiMalloc> = cap::Cap::new(mimalloc::MiMalloc, usize::MAX);

/// On a smaller stack, the library has to map one of its own for each frame.
const STACK_BYTES: usize = 256 << 20;

type Failure = Box<dyn std::error::Error>;

/// Unlike `eprintln!`, this survives a closed terminal.
fn report(label: &str, problem: impl std::fmt::Display) {
    writeln!(std::io::stderr(), "{label}: {problem}").ok();
}

fn main() -> ExitCode {
    // Mesa looks for a Wayland display, and prints what reads as an error if this is not set.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet, so nothing can be reading the environment.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/dev/null") };
    }
    // A software GPU frees megabytes after each frame. Handing them back to the system would double its time.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for (setting, bytes) in [(libc::M_TRIM_THRESHOLD, 128 << 20), (libc::M_MMAP_THRESHOLD, 32 << 20)] {
        // SAFETY: it only sets a number in the C library's allocator, before any other thread exists.
        unsafe { libc::mallopt(setting, bytes) };
    }
    let cli = Cli::parse();
    let outcome = match (cli.command, cli.live) {
        (Some(Command::Render(render)), _) => stacker::grow(STACK_BYTES, || render::run(&render)),
        (Some(Command::Check(headless)), _) => render::check(&headless),
        (Some(Command::New { name }), _) => starting::new(name),
        (Some(Command::Examples { name }), _) => starting::examples(name.as_deref()),
        (Some(Command::Doc { name }), _) => starting::doc(&name),
        (Some(Command::Doctor), _) => starting::doctor(),
        (Some(Command::Completions { shell }), _) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "kiln-live", &mut script);
            std::io::stdout().write_all(&script).map_err(Into::into)
        }
        (Some(Command::Run(live)), _) => window::run(Some(live)),
        (None, live) => window::run(live),
    };
    if let Err(failure) = &outcome {
        report("error", failure);
    }
    interrupt::pass_on();
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
