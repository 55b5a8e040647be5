use crate::command_line::{Run, kiln_live, run_in};
use crate::desktop::Program;
use kiln_live::image::codecs::gif::GifDecoder;
use kiln_live::image::{self, AnimationDecoder};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

/// Its state counts the frames, and shows as its red.
const COUNTER: &str = "size(33, 21); let n = 0; fn draw() { background(n, 0, if n >= 25 { 200 } else { 0 }); n += 1; }";

fn render(source: &str, options: &str) -> Run {
    let run = kiln_live(source, &format!("render SKETCH {options}"), &[]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    run
}

fn names(run: &Run) -> Vec<String> {
    let entries = run.folder.path().read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_sequence_starts_from_a_frame_that_has_its_past_and_is_scaled() {
    let run = render(COUNTER, "-o f-%03d.png --from 9 --frames 2 --scale 2");
    assert_eq!(names(&run), ["Mes Dessins", "f-009.png", "f-010.png", "out.png"]);
    let picture = image::load_from_memory(&run.file("f-010.png")).unwrap().into_rgba8();
    assert_eq!((picture.dimensions(), picture.get_pixel(65, 41).0), ((66, 42), [10, 0, 0, 255]));
    assert!(kiln_live(COUNTER, "render SKETCH -o out.png --scale 999", &[]).stderr.contains("smaller --scale"));
}

#[test]
fn a_gif_lasts_the_right_time_has_no_short_delay_and_keeps_late_colours() {
    for (fps, frames, kept) in [(60, 60, 50), (30, 30, 30), (24, 48, 48), (144, 72, 25)] {
        let file = render(COUNTER, &format!("-o a.gif --fps {fps} --frames {frames}")).file("a.gif");
        let all = GifDecoder::new(std::io::Cursor::new(file)).unwrap().into_frames().collect_frames().unwrap();
        let delays: Vec<_> = all.iter().map(|frame| std::time::Duration::from(frame.delay()).as_millis()).collect();
        assert_eq!((delays.len(), delays.iter().sum()), (kept, 1000 * frames / fps), "{delays:?}");
        assert!(delays.iter().all(|delay| *delay >= 20));
        assert_eq!(all[kept - 1].buffer().get_pixel(5, 5)[2], 200);
    }
}

#[test]
fn an_mp4_of_odd_size_is_one_that_any_player_takes() {
    let run = render(COUNTER, "-o ./-a%b.MP4 --frames 30 --fps 30");
    let wanted = "-v error -of csv=p=0 -show_entries stream=codec_name,width,height,pix_fmt,duration,nb_frames -i";
    let probe =
        Command::new("ffprobe").args(wanted.split(' ')).arg(run.folder.path().join("-a%b.MP4")).output().unwrap();
    assert_eq!(String::from_utf8(probe.stdout).unwrap().trim(), "h264,34,22,yuv420p,1.000000,30");
}

#[test]
fn a_missing_ffmpeg_is_explained_before_anything_runs() {
    let run = kiln_live("print(1);", "render SKETCH -o a.mp4", &[("PATH", "")]);
    assert!(run.status == 1 && run.stdout.is_empty() && run.stderr.contains("install ffmpeg"), "{}", run.stderr);
}

#[test]
fn an_export_that_fails_leaves_the_folder_as_it_was() {
    for name in ["out.gif", "out.mp4", "out-%d.png"] {
        let earlier = name.replace("%d", "0");
        let run = kiln_live("size(8, 8); fn draw() { 1 / (4 - clock.frame); }", "--version", &[]);
        std::fs::write(run.folder.path().join(&earlier), "earlier").unwrap();
        let (before, arguments) = (names(&run), ["render", "Mes Dessins/été.rhai", "--frames", "9", "-o", name]);
        let failed = Command::new(env!("CARGO_BIN_EXE_kiln-live")).args(arguments).current_dir(&run.folder).output();
        assert_eq!(
            (failed.unwrap().status.code(), names(&run), run.file(&earlier)),
            (Some(1), before, b"earlier".into())
        );
    }
}

#[test]
fn render_never_writes_over_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let source = r#"size(4, 4); fn draw() { if clock.frame == 3 { Image("p1.png"); Image("p.gif"); } }"#;
    std::fs::write(folder.path().join("a.rhai"), source).unwrap();
    let read = |name| std::fs::read(folder.path().join(name)).unwrap();
    let before = ["p1.png", "p.gif"].map(|name| {
        image::RgbaImage::new(2, 2).save(folder.path().join(name)).unwrap();
        read(name)
    });
    std::os::unix::fs::symlink("p1.png", folder.path().join("link.png")).unwrap();
    for options in ["-o ./p1.png", "-o link.png", "-o p.gif", "-o p%d.png", "-o new.png --stats p1.png"] {
        let arguments = format!("render a.rhai --frames 5 {options}");
        let (status, said) = run_in(folder.path(), &Vec::from_iter(arguments.split(' ')));
        assert!(status == 1 && said.contains("the original would be lost"), "{options}: {said}");
        assert_eq!((["p1.png", "p.gif"].map(read), folder.path().read_dir().unwrap().count()), (before.clone(), 4));
    }
}

#[test]
fn a_sketch_that_saves_and_then_loads_renders_again_and_again() {
    let folder = tempfile::tempdir().unwrap();
    let source = r#"size(4, 4); Image(3, 1).save("a.png"); Image("a.png").save("a.png");"#;
    std::fs::write(folder.path().join("a.rhai"), source).unwrap();
    for _ in 0..2 {
        assert_eq!(run_in(folder.path(), &["render", "a.rhai", "-o", "a.png"]), (0, String::new()));
    }
}

pub const SIGNALS: [(&str, i32); 3] = [("INT", 2), ("TERM", 15), ("HUP", 1)];

/// A `target` that starts with `-` is a process group, which is what a terminal signals.
pub fn send_signal(name: &str, target: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {target}")]).status().unwrap().success());
}

#[test]
fn an_interrupted_render_keeps_its_frames_and_spares_an_earlier_file() {
    let source = r#"size(8, 8); fn draw() { if clock.frame == 5 { print("stuck"); loop { } } }"#;
    let cases = [
        ("a.gif", "other", "a.gif", "5"),
        ("a.gif", "a.gif", "a-partial-001.gif", "5"),
        ("a.mp4", "a.mp4", "a-partial-001.mp4", "5"),
        ("a%d.png", "a3.png", "a4-partial-001.png", "1"),
    ];
    for ((output, earlier, kept, frames), (signal, number)) in cases.into_iter().zip(SIGNALS.into_iter().cycle()) {
        let run = kiln_live(source, "--version", &[]);
        std::fs::write(run.folder.path().join(earlier), "earlier").unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_kiln-live"));
        command.args([
            "render",
            "Mes Dessins/été.rhai",
            "--fps",
            "25",
            "--frames",
            "99",
            "--timeout",
            "999",
            "-o",
            output,
        ]);
        let program = Program::start(command.current_dir(&run.folder).process_group(0));
        program.wait_for("the loop", || !program.stdout.lock().unwrap().is_empty());
        send_signal(signal, &format!("-{}", program.id()));
        assert_eq!(program.wait_for_exit().signal(), Some(number));
        assert_eq!(run.file(earlier), b"earlier");
        assert!(names(&run).iter().all(|name| !name.starts_with('.')), "{:?}", names(&run));
        let wanted = "-v error -count_frames -of csv=p=0 -show_entries stream=nb_read_frames -i";
        let probe = Command::new("ffprobe").args(wanted.split(' ')).arg(run.folder.path().join(kept)).output().unwrap();
        assert_eq!(String::from_utf8(probe.stdout).unwrap().trim(), frames, "{output}");
    }
}
