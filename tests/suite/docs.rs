//! The docs' examples run, and the reference is the one that the declarations give.

use crate::support::{Live, project};

#[test]
fn the_reference_is_current() {
    let written = std::fs::read_to_string(project("docs/reference.md")).unwrap();
    assert!(written.lines().eq(kiln_live::reference().lines()), "run `make reference`");
}

fn assert_runs(live: &mut Live, example: &str) {
    live.write("sketch.rhai", example);
    live.sketch.restart();
    assert_eq!(live.run(2).sketch.status().error, None, "{example}");
}

#[test]
fn every_example_in_the_reference_runs() {
    let (reference, mut live) = (kiln_live::reference(), Live::new(""));
    let examples: Vec<_> =
        reference.lines().filter_map(|row| Some(row.strip_suffix("` |")?.rsplit_once("| `")?.1)).collect();
    assert!(examples.len() > 250);
    examples.iter().for_each(|example| assert_runs(&mut live, &example.replace("\\|", "|")));
}

#[test]
fn every_sketch_in_the_manual_runs() {
    let pages = project("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([project("README.md")]);
    let text: String = pages.filter(|page| page.is_file()).map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let examples: Vec<_> = text.split("```rhai").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() > 3);
    let mut live = Live::new("");
    examples.iter().for_each(|example| assert_runs(&mut live, example));
}
