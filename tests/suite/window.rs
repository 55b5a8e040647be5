//! The real window, driven with xdotool and checked by its pixels and its output.

use crate::desktop::{Desktop, Process, Program};
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const BLUE: [u8; 3] = [0, 0, 255];
const RED: [u8; 3] = [255, 0, 0];
const WIRE: [u8; 3] = [115, 255, 217];
const ERROR_EDGE: [u8; 3] = [255, 122, 122];
const STUCK_EDGE: [u8; 3] = [250, 192, 92];

struct Window {
    program: Program,
    desktop: Desktop,
    folder: TempDir,
    sketch: PathBuf,
}

impl Window {
    fn open(source: &str, environment: &[(&str, &str)]) -> Self {
        let (desktop, folder) = (Desktop::start(), TempDir::new().unwrap());
        let sketch = folder.path().join("my sketch é.rhai");
        fs::write(&sketch, source).unwrap();
        Self { program: desktop.launch(&sketch, environment), desktop, folder, sketch }
    }

    /// In `arguments`, `%1` is the window.
    fn xdotool(&self, arguments: &str) {
        let mut command = Command::new("xdotool");
        command
            .args(["search", "--sync", "--name", "kiln-live"])
            .args(arguments.split(' '))
            .env("DISPLAY", &self.desktop.display);
        assert!(command.stdout(Stdio::null()).status().expect("`make test` installs xdotool").success());
    }

    fn click(&self, x: i16, y: i16) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    fn save(&self, source: &str) {
        fs::write(&self.sketch, source).unwrap();
    }

    #[track_caller]
    fn shows(&self, x: i16, y: i16, color: [u8; 3]) {
        self.program.wait_for(&format!("{color:?} at {x}, {y}"), || self.desktop.pixel(x, y) == color);
    }

    /// The bottom edge of the card that shows errors, in a window of 800 x 600.
    #[track_caller]
    fn shows_card(&self, edge: [u8; 3], shown: bool) {
        self.program.wait_for("the card", || self.desktop.area(400, 585, 1, 10).contains(&edge) == shown);
    }

    fn printed(&self) -> Vec<String> {
        self.program.stdout.lock().unwrap().clone()
    }

    #[track_caller]
    fn prints(&self, line: &str) {
        self.program.wait_for(line, || self.printed().iter().any(|printed| printed == line));
    }

    #[track_caller]
    fn reports(&self, text: &str) {
        self.program.wait_for(text, || self.program.stderr.lock().unwrap().iter().any(|line| line.contains(text)));
    }

    #[track_caller]
    fn keeps_printing(&self) {
        let before = self.printed().len();
        self.program.wait_for("more frames", || self.printed().len() > before + 3);
    }

    /// Each frame printed one more than the frame before.
    #[track_caller]
    fn assert_count_unbroken(&self) {
        self.keeps_printing();
        (1..).zip(self.printed()).for_each(|(expected, printed)| assert_eq!(printed, expected.to_string()));
    }
}

/// The first line alone is a sketch in which the counter starts differently.
fn counting(shade: u8, extra: &str) -> String {
    format!(
        "let count = [];\ncount.push(0);\nfn draw() {{\n  {extra}\n  count[0] += 1;\n  print(count[0]);\n  background({shade});\n}}\n"
    )
}

#[test]
fn a_counter_survives_every_way_of_saving() {
    let window = Window::open(&counting(10, ""), &[]);
    let (sketch, spare, elsewhere) = (&window.sketch, window.folder.path().join("spare"), TempDir::new().unwrap());
    let (target, alias) = (elsewhere.path().join("real.rhai"), elsewhere.path().join("alias.rhai"));
    let pause = || std::thread::sleep(Duration::from_millis(60));
    let ways: [&dyn Fn(&str); 8] = [
        // In place.
        &|text| window.save(text),
        // Vim: move the old file away, write a new one.
        &|text| {
            fs::rename(sketch, &spare).unwrap();
            window.save(text);
            fs::remove_file(&spare).unwrap();
        },
        // JetBrains: write a copy, delete, rename.
        &|text| {
            fs::write(&spare, text).unwrap();
            fs::remove_file(sketch).unwrap();
            pause();
            fs::rename(&spare, sketch).unwrap();
        },
        // Empty, then write in pieces.
        &|text| {
            let mut file = fs::File::create(sketch).unwrap();
            for line in text.split_inclusive('\n') {
                pause();
                file.write_all(line.as_bytes()).unwrap();
            }
        },
        // Through a hard link in another folder, which sends no event to this one.
        &|text| {
            fs::hard_link(sketch, &alias).unwrap();
            fs::write(&alias, text).unwrap();
        },
        // The sketch becomes a symlink.
        &|text| {
            fs::write(&target, text).unwrap();
            std::os::unix::fs::symlink(&target, &spare).unwrap();
            fs::rename(&spare, sketch).unwrap();
        },
        // Behind the symlink, in place and by renaming.
        &|text| fs::write(&target, text).unwrap(),
        &|text| {
            fs::write(&alias, text).unwrap();
            fs::rename(&alias, &target).unwrap();
        },
    ];
    window.shows(20, 20, [10; 3]);
    for (shade, save) in (20..).step_by(10).zip(ways) {
        save(&counting(shade, ""));
        window.shows(20, 20, [shade; 3]);
    }
    window.assert_count_unbroken();
}

#[test]
fn a_counter_survives_errors_and_endless_loops() {
    let window = Window::open("let count = ;", &[]);
    window.reports("é.rhai:1:13");
    window.shows_card(ERROR_EDGE, true);
    let recover = |shade| {
        window.save(&counting(shade, ""));
        window.shows(20, 20, [shade; 3]);
        window.shows_card(ERROR_EDGE, false);
    };
    recover(10);

    for (fault, place) in [("let = 1;", "é.rhai:4:6"), ("oops();", "é.rhai:4:3")] {
        window.save(&counting(99, fault));
        window.reports(place);
        window.shows_card(ERROR_EDGE, true);
        window.keeps_printing();
        window.shows(20, 20, [10; 3]);
        recover(10);
    }

    window.save(&counting(20, "if mouse.pressed { [][0]; }"));
    window.shows(20, 20, [20; 3]);
    window.xdotool("mousemove 50 50 mousedown 1");
    window.reports("the list is empty");
    window.xdotool("mouseup 1");
    window.shows_card(ERROR_EDGE, true);
    recover(30);

    window.save(&counting(99, "loop { }"));
    window.reports("é.rhai:4:3: this has been running");
    window.shows_card(STUCK_EDGE, true);
    recover(40);

    window.save(&counting(50, " while mouse.x > 60 { }"));
    window.shows(20, 20, [50; 3]);
    window.xdotool("mousemove 100 100");
    window.shows_card(STUCK_EDGE, true);
    window.click(742, 570);
    window.reports("é.rhai:4:4: this was still running, and was stopped");
    window.shows_card(ERROR_EDGE, true);
    recover(60);
    window.assert_count_unbroken();
}

const CLICKS: &str = "fn draw() { background(0, 0, 255); fill(255, 0, 0); circle(mouse.x, mouse.y, 3); }
    fn mouse_pressed() { print(`${mouse.x} ${mouse.y} in ${width} ${height}`); }
    fn key_pressed(key) { print(key); }";

#[test]
fn the_mouse_stays_under_the_pointer_at_each_scale_and_size() {
    for (scale, factor) in [("1", 1.0), ("1.5", 1.5), ("2", 2.0)] {
        let pixels = |points: f32| (points * factor) as i16;
        let window = Window::open(CLICKS, &[("WINIT_X11_SCALE_FACTOR", scale)]);
        window.shows(pixels(800.0) - 1, pixels(600.0) - 1, BLUE);
        window.click(pixels(100.0), pixels(500.0));
        window.prints("100.0 500.0 in 800.0 600.0");
        window.shows(pixels(100.0), pixels(500.0), RED);

        window.save(&format!("size(200, 100); {CLICKS}"));
        window.shows(pixels(210.0), 5, [0; 3]);
        window.xdotool("windowsize %1 600 500");
        window.shows(599, 399, BLUE);
        window.click(30, 370);
        window.prints("10.0 90.0 in 200.0 100.0");
        window.shows(36, 370, RED);
    }
}

#[test]
fn resizing_and_minimising_keep_the_sketch_running() {
    for backend in ["vulkan", "gl"] {
        let window = Window::open(&counting(70, ""), &[("WGPU_BACKEND", backend)]);
        window.shows(20, 20, [70; 3]);
        let quick = (0..100).map(|n| {
            format!("windowsize %1 {} {} sleep 0.01", 1 + n % 10 * (n * 37 % 130), 1 + n % 10 * (n * 53 % 97))
        });
        window.xdotool(&Vec::from_iter(quick).join(" "));
        for size in ["1 1", "900 40", "33 700", "1200 900"] {
            window.xdotool(&format!("windowsize %1 {size}"));
            window.keeps_printing();
        }
        window.shows(1199, 899, [70; 3]);

        let mut manager = Command::new("openbox");
        let _manager = Process(
            manager
                .env("DISPLAY", &window.desktop.display)
                .stdout(Stdio::null())
                .spawn()
                .expect("`make test` installs openbox"),
        );
        window.program.wait_for("the window to be minimised", || {
            window.xdotool("windowminimize %1");
            window.desktop.pixel(100, 800) != [70; 3]
        });
        window.save(&counting(80, ""));
        window.keeps_printing();
        window.xdotool("windowmap %1");
        window.shows(100, 800, [80; 3]);
        window.assert_count_unbroken();
    }
}

#[test]
fn the_overlay_keeps_its_clicks_until_f1_hides_it() {
    let window = Window::open(CLICKS, &[]);
    window.shows(20, 20, BLUE);
    window.program.wait_for("the overlay", || window.desktop.pixel(600, 60) != BLUE);
    window.click(600, 60);
    window.click(20, 20);
    window.xdotool("windowfocus --sync %1");
    window.xdotool("mousemove 20 20 key --window 0 shift+a Left F1");
    window.shows(600, 60, BLUE);
    window.click(600, 60);
    window.prints("600.0 60.0 in 800.0 600.0");
    assert_eq!(window.printed()[..4], ["20.0 20.0 in 800.0 600.0", "shift", "a", "left"]);
}

#[test]
fn the_wireframe_switches_change_the_picture() {
    let window = Window::open(
        "fn wedge(x) { Mesh(#{ vertices: [[x, 100.5], [x + 100, 100.5], [x, 200]] }) }
        let left = wedge(20); let right = Vbo(wedge(220));
        background(0, 0, 255); tint(255, 0, 0); left.draw(); right.draw();",
        &[],
    );
    // Inside and on the top edge of each wedge.
    let shows = |expected: [[u8; 3]; 4]| {
        let look = || [(40, 130), (60, 100), (240, 130), (260, 100)].map(|(x, y)| window.desktop.pixel(x, y));
        window.program.wait_for(&format!("{expected:?}"), || {
            look()
                .iter()
                .zip(expected)
                .all(|(found, expected)| found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1))
        });
    };
    let ([off, on_top, only], [all, first_row, second_row]) = ([682, 722, 764], [221, 354, 411]);
    window.shows(40, 130, RED);
    window.program.wait_for("the overlay", || window.desktop.pixel(600, 60) != BLUE);
    let edge = window.desktop.pixel(60, 100);
    window.click(760, 30);
    window.program.wait_for("the details", || window.desktop.pixel(600, 360) != BLUE);
    for (x, y, expected) in [
        (on_top, all, [RED, WIRE, RED, WIRE]),
        (only, all, [[0; 3], WIRE, [0; 3], WIRE]),
        (off, all, [RED, edge, RED, edge]),
        (only, first_row, [BLUE, WIRE, RED, edge]),
        (on_top, second_row, [BLUE, WIRE, RED, WIRE]),
        (off, first_row, [RED, edge, RED, WIRE]),
    ] {
        window.click(x, y);
        shows(expected);
    }
}

#[test]
fn screenshots_and_recordings_go_beside_the_sketch_and_overwrite_nothing() {
    use kiln_live::image::{self, AnimationDecoder, codecs::gif::GifDecoder};
    let source = "size(200, 100); fn draw() { background(0, 0, 255); fill(clock.frame % 200, 0, 0); rect(50, 50, 50, 50); print(clock.dt); }";
    let window = Window::open(source, &[]);
    let beside = |ending: &str| window.folder.path().join(format!("my sketch é-{ending}"));
    let is_saved = |ending| beside(ending).metadata().is_ok_and(|file| file.len() > 0);
    window.program.wait_for("the picture", || window.desktop.pixel(10, 90) == BLUE);
    fs::write(beside("001.png"), "earlier").unwrap();
    window.xdotool("windowfocus --sync %1 key F2");
    window.program.wait_for("the screenshot", || is_saved("002.png"));
    assert_eq!(image::open(beside("002.png")).unwrap().into_rgb8().get_pixel(190, 10).0, BLUE, "it has no overlay");
    assert_eq!(fs::read(beside("001.png")).unwrap(), b"earlier");

    window.xdotool("key F3");
    window.program.wait_for("fixed steps", || {
        window.program.stdout.lock().unwrap().iter().filter(|dt| *dt == "0.02").count() > 9
    });
    window.xdotool("key F3");
    window.program.wait_for("the recording", || is_saved("001.gif"));
    let decoder = GifDecoder::new(std::io::Cursor::new(fs::read(beside("001.gif")).unwrap())).unwrap();
    let reds: Vec<_> = decoder.into_frames().map(|frame| frame.unwrap().buffer().get_pixel(75, 75)[0]).collect();
    assert!(reds.len() > 8 && reds.windows(2).filter(|pair| pair[1] == (pair[0] + 1) % 200).count() > 7, "{reds:?}");
}

#[test]
fn typing_in_the_editor_never_reaches_the_sketch() {
    let source = "size(400, 300); fn key_pressed(key) { print(key); } fn draw() { background(0, 0, 255); }";
    let window = Window::open(source, &[]);
    window.shows(10, 290, BLUE);
    window.xdotool("windowfocus --sync %1 key --window 0 a F4");
    window.shows(950, 290, BLUE);
    window.xdotool("type --window 0 print(7);");
    window.xdotool("key --window 0 ctrl+s");
    window.prints("7");
    window.click(950, 290);
    window.program.wait_for("the sketch to have the keys again", || {
        window.xdotool("key --window 0 b");
        window.printed().len() > 2
    });
    assert_eq!(window.printed()[..3], ["a", "7", "b"]);
    assert!(fs::read_to_string(&window.sketch).unwrap().starts_with("print(7);"));
}

#[test]
fn a_signal_finishes_the_recording_and_keeps_the_draft_while_the_script_is_stuck() {
    use kiln_live::image::{AnimationDecoder, codecs::gif::GifDecoder};
    use std::os::unix::process::ExitStatusExt;
    let source = r#"size(400, 300); let recorded = 0;
        fn draw() { background(0, 0, 255); if clock.dt == 0.02 { recorded += 1; } if recorded == 6 { print("stuck"); loop { } } }"#;
    for (signal, number) in crate::exports::SIGNALS {
        let window = Window::open(source, &[]);
        window.shows(10, 290, BLUE);
        window.xdotool("windowfocus --sync %1 key --window 0 F4");
        window.shows(950, 290, BLUE);
        window.xdotool("key --window 0 F3");
        window.prints("stuck");
        // The screenshot shows that the window has had the keys before it.
        window.xdotool("key --window 0 k e p t F2");
        window.reports("001.png");
        crate::exports::send_signal(signal, &window.program.id().to_string());
        assert_eq!(window.program.wait_for_exit().signal(), Some(number));

        let read = |ending: &str| fs::read(window.folder.path().join(format!("my sketch é{ending}"))).unwrap();
        assert!(read(".history/unsaved.rhai").starts_with(b"keptsize"));
        let frames = GifDecoder::new(std::io::Cursor::new(read("-001.gif"))).unwrap().into_frames().collect_frames();
        assert!(frames.unwrap().len() >= 5);
        assert_eq!(window.folder.path().read_dir().unwrap().count(), 4, "no temporary folder is left");
    }
}
