//! The real program, on an X server of its own. The benchmark uses this too.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Desktop {
    pub display: String,
    connection: RustConnection,
    _server: Process,
}

impl Desktop {
    pub fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1920x1440x24", "-nolisten", "tcp", "-noreset"]);
        let mut server =
            Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("`make test` installs Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        Self { connection: x11rb::connect(Some(&display)).unwrap().0, display, _server: server }
    }

    /// With no window manager, the window opens at the screen's top left.
    pub fn launch(&self, sketch: &Path, environment: &[(&str, &str)]) -> Program {
        self.run(Command::new(env!("CARGO_BIN_EXE_kiln-live")).arg(sketch).envs(environment.iter().copied()))
    }

    pub fn run(&self, command: &mut Command) -> Program {
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        if command.get_envs().all(|(name, _)| name != "WINIT_X11_SCALE_FACTOR") {
            command.env("WINIT_X11_SCALE_FACTOR", "1");
        }
        Program::start(command)
    }

    /// The red, green and blue of each pixel in a rectangle of the screen, row by row.
    pub fn area(&self, x: i16, y: i16, width: u16, height: u16) -> Vec<[u8; 3]> {
        let root = self.connection.setup().roots[0].root;
        let image =
            self.connection.get_image(ImageFormat::Z_PIXMAP, root, x, y, width, height, !0).unwrap().reply().unwrap();
        image.data.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect()
    }

    pub fn pixel(&self, x: i16, y: i16) -> [u8; 3] {
        self.area(x, y, 1, 1)[0]
    }
}

pub struct Program {
    pub stdout: Arc<Mutex<Vec<String>>>,
    pub stderr: Arc<Mutex<Vec<String>>>,
    process: Mutex<Process>,
}

impl Program {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        Self {
            stdout: gather(process.0.stdout.take().unwrap()),
            stderr: gather(process.0.stderr.take().unwrap()),
            process: process.into(),
        }
    }

    #[allow(dead_code, reason = "the benchmarks have no use for it")]
    pub fn id(&self) -> u32 {
        self.process.lock().unwrap().0.id()
    }

    #[allow(dead_code, reason = "the benchmarks have no use for it")]
    #[track_caller]
    pub fn wait_for_exit(&self) -> ExitStatus {
        let status = || self.process.lock().unwrap().0.try_wait().unwrap();
        self.wait_for("the program to end", || status().is_some());
        status().unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, mut condition: impl FnMut() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !condition() {
            assert!(
                Instant::now() < deadline,
                "gave up waiting for {what}\n{:?}\n{:?}",
                self.stdout.lock().unwrap().last(),
                self.stderr.lock().unwrap()
            );
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn gather(stream: impl Read + Send + 'static) -> Arc<Mutex<Vec<String>>> {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let gathered = lines.clone();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).for_each(|line| gathered.lock().unwrap().push(line))
    });
    lines
}
