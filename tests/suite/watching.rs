//! Watching, without a window. `window.rs` goes through the ways that editors save.

use crate::support::{GPU, Live};
use kiln_live::{Options, Sketch, State};

fn watched(files: &[(&str, &str)]) -> Live {
    let mut live = Live::prepare(files, |path, options| Sketch::open(path, &GPU, Options { watch: true, ..options }));
    live.run(1);
    live
}

fn prints(line: &str) -> impl FnMut(&mut Live) -> bool {
    move |live| live.printed().iter().any(|printed| printed == line)
}

#[test]
fn imports_are_watched_even_before_they_exist() {
    let mut live = watched(&[("sketch.rhai", r#"import "parts/Word" as word; fn draw() { print(word::say()); }"#)]);
    assert!(live.error().message.contains("no file"));
    live.write("parts/word.rhai", "fn say() { 1 }");
    live.run_until(prints("1"));
    live.write("parts/word.rhai", "fn say() { 2 }");
    live.run_until(prints("2"));
}

#[test]
fn a_deleted_sketch_runs_on_and_recovers() {
    let mut live = watched(&[("sketch.rhai", "let n = 0; fn draw() { n = 7; }")]);
    std::fs::remove_file(live.folder.path().join("sketch.rhai")).unwrap();
    live.run_until(|live| live.sketch.status().error.is_some());
    assert_eq!(live.sketch.status().state, State::Running);
    live.write("sketch.rhai", "let n = 0; fn draw() { print(n); }");
    live.run_until(prints("7"));
}

#[test]
fn saving_the_same_text_resumes_after_an_error() {
    let source = "let n = 0; fn draw() { n += 1; if n == 2 { oops(); } print(n); }";
    let mut live = watched(&[("sketch.rhai", source)]);
    assert_eq!(live.run(1).sketch.status().state, State::Halted);
    // A coarse file clock could give the second save the time of the first.
    let file = std::fs::File::options().write(true).open(live.folder.path().join("sketch.rhai")).unwrap();
    file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(5)).unwrap();
    live.run_until(prints("3"));
}
