use kiln_live::image;
use std::process::Command;
use tempfile::TempDir;

pub struct Run {
    pub folder: TempDir,
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The sketch is `Mes Dessins/été.rhai`, and `out.png` exists already.
pub fn kiln_live(source: &str, arguments: &str, environment: &[(&str, &str)]) -> Run {
    let folder = TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("Mes Dessins")).unwrap();
    std::fs::write(folder.path().join("Mes Dessins/été.rhai"), source).unwrap();
    std::fs::write(folder.path().join("out.png"), "earlier").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_kiln-live"))
        .args(
            arguments
                .split_whitespace()
                .map(|argument| if argument == "SKETCH" { "mes dessins/ÉTÉ.rhai" } else { argument }),
        )
        .current_dir(&folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .envs(environment.iter().copied())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { folder, status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    pub fn file(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.folder.path().join(name)).unwrap()
    }
}

#[test]
fn render_saves_the_last_frame_and_the_stats() {
    let source = "size(4, 3); fn draw() { background(clock.frame * 10); rect(0, 0, 1, 1); print(clock.time); }";
    let run = kiln_live(source, "render SKETCH -o out.png --frames 3 --fps 4 --stats stats.json", &[]);
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.as_str()), (0, "0.0\n0.25\n0.5\n", ""));
    let picture = image::load_from_memory(&run.file("out.png")).unwrap().to_rgba8();
    assert_eq!((picture.dimensions(), picture.get_pixel(3, 2).0), ((4, 3), [20, 20, 20, 255]));

    let stats: serde_json::Value = serde_json::from_slice(&run.file("stats.json")).unwrap();
    let frames = stats["frames"].as_array().unwrap();
    assert_eq!(frames.len(), 3);
    for frame in frames {
        let [script, host, whole] = ["script_ms", "host_ms", "frame_ms"].map(|key| frame[key].as_f64().unwrap());
        assert!(0.0 < script && script <= host && host <= whole);
        assert_eq!(["draw_calls", "uploads", "uploaded_bytes"].map(|key| frame[key].as_u64().unwrap()), [1, 1, 48]);
    }
}

#[test]
fn runs_repeat_exactly_for_a_seed() {
    let source = r#"size(50, 50); switch 2 { 1 => 0, 2 => circle(random(50), random(50), 9), _ => 1 }
        fn draw() { circle(random(50), noise(clock.time) * 50, 3); }"#;
    let picture = |seed| kiln_live(source, &format!("render SKETCH -o out.png --frames 4 {seed}"), &[]).file("out.png");
    assert!(picture("") == picture("") && picture("") != picture("--seed 9"));
}

#[test]
fn a_fault_in_the_sketch_is_status_1_and_spares_an_earlier_file() {
    for (source, flags, expected) in [
        ("\n  let = 1;", "", "été.rhai:2:6"),
        ("fn draw() {\n if clock.frame == 2 { oops(); } }", "--frames 5", "été.rhai:2:24"),
        ("\nloop { }", "--timeout 0.1", "été.rhai:2:1: this was still running after 0.1 s"),
        (
            "let text = \"x\";\nloop { text += text; }",
            "--max-memory 64",
            "été.rhai:2:1: the sketch needs more than 64 MiB",
        ),
        (
            "let row = []; row.pad(100000, 0); let grid = [];\ngrid.pad(100000, row);",
            "--max-memory 64",
            "été.rhai:2:6: the sketch needs more",
        ),
    ] {
        let run = kiln_live(source, &format!("render SKETCH -o out.png {flags}"), &[]);
        assert!(run.stderr.contains(expected), "{}", run.stderr);
        assert_eq!((run.status, run.file("out.png")), (1, b"earlier".into()));
    }
}

#[test]
fn wrong_usage_is_status_2_with_the_cause() {
    for (arguments, expected) in [
        ("--interpret", "Usage"),
        ("nothing.rhai", "no such file"),
        (".", "folder"),
        ("render SKETCH", "--output"),
        ("render SKETCH -o out.rhai", ".png"),
        ("render SKETCH -o nowhere/out.png", "no folder nowhere"),
        ("render SKETCH -o out.png --stats SKETCH", "overwrite a sketch"),
        ("render SKETCH -o out.png --frames 0", "--frames"),
        ("render SKETCH -o out.png --fps nan", "above 0"),
    ] {
        let run = kiln_live("", arguments, &[]);
        assert!(run.status == 2 && run.stderr.contains(expected), "{arguments}: {} {}", run.status, run.stderr);
    }
}

#[test]
fn without_a_display_it_points_to_render() {
    let run = kiln_live("", "SKETCH", &[]);
    assert!(run.status == 1 && run.stderr.contains("kiln-live render"), "{}", run.stderr);
}

#[test]
fn without_vulkan_it_uses_gl_and_without_either_it_says_what_to_install() {
    let no_vulkan =
        [("WGPU_BACKEND", "vulkan,gl"), ("VK_ICD_FILENAMES", "/none.json"), ("VK_DRIVER_FILES", "/none.json")];
    let run = kiln_live("background(7);", "render SKETCH -o out.png", &no_vulkan);
    assert_eq!(image::load_from_memory(&run.file("out.png")).unwrap().to_rgba8().get_pixel(0, 0).0, [7, 7, 7, 255]);

    let nothing = [no_vulkan.as_slice(), &[("__EGL_VENDOR_LIBRARY_FILENAMES", "/none.json")]].concat();
    let run = kiln_live("", "render SKETCH -o out.png", &nothing);
    assert!(run.status == 1 && run.stderr.contains("apt install mesa-vulkan-drivers"), "{}", run.stderr);
}

/// The status, and then all that it said.
pub fn run_in(folder: &std::path::Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_kiln-live")).args(arguments).current_dir(folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}
