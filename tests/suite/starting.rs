//! The commands that a newcomer starts with.

use crate::command_line::{kiln_live, run_in};
use std::path::Path;
use std::process::Command;

#[test]
fn check_reports_warnings_and_errors_in_the_first_three_frames() {
    let warned = kiln_live("fn draw() {\n  print(1 / 2);\n}", "check SKETCH", &[]);
    assert_eq!((warned.status, warned.stdout.as_str(), warned.stderr.matches("warning").count()), (0, "0\n0\n0\n", 1));
    assert!(warned.stderr.contains("été.rhai:2:9: `1 / 2` is always 0"), "{}", warned.stderr);
    let failed = kiln_live("fn draw() { 9 / (2 - clock.frame); }", "check SKETCH", &[]);
    assert!(failed.status == 1 && failed.stderr.contains("division by zero"));
}

#[test]
fn new_makes_a_sketch_that_runs_and_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run_in(folder.path(), &["new", "mon été v1.2"]).0, 0);
    assert_eq!(run_in(folder.path(), &["check", "mon été v1.2.rhai"]), (0, String::new()));
    std::fs::write(folder.path().join("mine.rhai"), "mine").unwrap();
    assert!(matches!(run_in(folder.path(), &["new", "mine.rhai"]), (1, said) if said.contains("there already")));
    assert_eq!(std::fs::read(folder.path().join("mine.rhai")).unwrap(), b"mine");
}

#[test]
fn an_example_is_copied_with_what_it_uses_and_never_over_anything() {
    let folder = tempfile::tempdir().unwrap();
    assert!(run_in(folder.path(), &["examples"]).1.contains("glow                A glow travels"));
    for name in ["glow", "model", "welcome"] {
        assert_eq!(run_in(folder.path(), &["examples", &name.to_uppercase()]).0, 0);
        assert_eq!(run_in(folder.path(), &["check", &format!("{name}/{name}.rhai")]), (0, String::new()));
    }
    assert!(matches!(run_in(folder.path(), &["examples", "glow"]), (1, said) if said.contains("there already")));
    assert_eq!(run_in(folder.path(), &["examples", "../nothing"]).0, 1);
}

#[test]
fn doc_doctor_and_completions_answer() {
    let run = |arguments: &[&str]| run_in(Path::new("."), arguments);
    assert!(
        matches!(run(&["doc", "circle"]), (0, said) if said.contains("circle(x, y, radius)") && said.contains("For example"))
    );
    assert!(matches!(run(&["doc", "strokeWeight"]), (1, said) if said.contains("stroke_width(")));
    assert!(matches!(run(&["doctor"]), (0, said) if said.matches("right").count() == 4 && said.contains("Graphics")));
    assert!(matches!(run(&["completions", "bash"]), (0, said) if said.contains("--max-memory")));
}

#[test]
fn every_sketch_is_bundled_and_has_a_thumbnail() {
    let listed = run_in(Path::new("."), &["examples"]).1;
    for sketch in ["scripts", "scripts/gallery", "scripts/lessons"].into_iter().flat_map(crate::scenes::sketches_in) {
        let name = sketch.file_stem().unwrap().to_str().unwrap();
        assert!(listed.contains(&format!("{name} ")), "{name} is new: touch src/app/bundled.rs");
        assert!(crate::support::project(&format!("assets/thumbnails/{name}.jpg")).exists(), "run `make pictures`");
    }
}

#[test]
fn the_gallery_opens_a_copy_and_leaves_an_earlier_one_alone() {
    let (desktop, folder) = (crate::desktop::Desktop::start(), tempfile::tempdir().unwrap());
    let listed = run_in(Path::new("."), &["examples"]).1;
    let first = listed.split(' ').next().unwrap();
    std::fs::create_dir(folder.path().join(first)).unwrap();
    let program = desktop.run(Command::new(env!("CARGO_BIN_EXE_kiln-live")).current_dir(folder.path()));
    let colours = || desktop.area(30, 140, 150, 100).into_iter().collect::<std::collections::HashSet<_>>().len();
    program.wait_for("a thumbnail", || colours() > 50);
    let xdotool = |arguments: &str| {
        Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &desktop.display).output().unwrap()
    };
    xdotool("mousemove 100 180 click 1");
    program.wait_for("the sketch", || xdotool(&format!("search --name {first}.rhai")).status.success());
    assert!(folder.path().join(format!("{first}-2/{first}.rhai")).is_file());
    assert_eq!(folder.path().join(first).read_dir().unwrap().count(), 0);
}

#[test]
fn check_changes_no_file_and_its_loads_see_its_saves() {
    let folder = tempfile::tempdir().unwrap();
    let source = r#"Image(3, 1).save("old.png"); Image(5, 1).save("new/a.png");
        let first = Image("./OLD.png"); first.set_pixel(0, 0, 9); Image("./OLD.png");
        print([first.width, first.get_pixel(0, 0).r, Image("new/../new/A.png").width]);"#;
    std::fs::write(folder.path().join("a.rhai"), source).unwrap();
    std::fs::write(folder.path().join("old.png"), "earlier").unwrap();
    assert_eq!(run_in(folder.path(), &["check", "a.rhai"]), (0, "[3.0, 9.0, 5.0]\n".into()));
    assert_eq!(std::fs::read(folder.path().join("old.png")).unwrap(), b"earlier");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

/// `cargo install --git` searches all of a repository for packages, and stops if two have programs.
#[test]
fn the_repository_has_one_package_for_cargo_install_to_find() {
    let root = crate::support::project("");
    let mut folders = vec![root.clone()];
    while let Some(folder) = folders.pop() {
        assert!(folder == root || !folder.join("Cargo.toml").exists(), "{} has a Cargo.toml", folder.display());
        for entry in folder.read_dir().unwrap().map(Result::unwrap) {
            let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
            if entry.file_type().unwrap().is_dir() && !is_hidden && entry.path() != root.join("target") {
                folders.push(entry.path());
            }
        }
    }
}
