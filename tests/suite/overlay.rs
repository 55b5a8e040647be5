//! The overlay's controls, found by their labels. `window.rs` checks what they do to the screen.

use crate::support::Live;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use kiln_live::Overlay;

pub fn overlay_on(source: &str) -> Harness<'static, Live> {
    let mut overlay = Overlay::default();
    overlay.unfolded = true;
    let show = move |ui: &mut egui::Ui, live: &mut Live| overlay.show(ui.ctx(), &mut live.sketch);
    let mut harness = Harness::builder().with_size([800.0, 900.0]).build_ui_state(show, Live::new(source));
    harness.run_steps(3);
    harness
}

/// Lets the overlay and the sketch answer each other.
pub fn settle(harness: &mut Harness<Live>) {
    for _ in 0..4 {
        harness.step();
        harness.state_mut().run(1);
    }
    harness.step();
}

pub fn drag(harness: &mut Harness<Live>, from: egui::Pos2, to: egui::Pos2) {
    harness.hover_at(from);
    harness.drag_at(from);
    harness.hover_at(to);
    harness.drop_at(to);
    settle(harness);
}

/// Clicks, then gives the sketch three chances to run, and returns what it printed.
fn click(harness: &mut Harness<Live>, label: &str) -> Vec<String> {
    harness.state_mut().printed();
    harness.get_by_label(label).click();
    harness.run_steps(3);
    let printed = harness.state_mut().run(3).printed();
    harness.run_steps(3);
    printed
}

#[test]
fn pause_step_play_and_restart() {
    let mut harness = overlay_on("let n = 0; fn draw() { n += 1; print(`n is ${n}`); }");
    assert!(click(&mut harness, "Pause").is_empty());
    assert_eq!(click(&mut harness, "Step"), ["n is 2"]);
    assert!(harness.query_by_label("n is 2").is_some(), "the console shows prints");
    assert_eq!(click(&mut harness, "Play"), ["n is 3", "n is 4", "n is 5"]);
    assert_eq!(click(&mut harness, "Restart"), ["n is 1", "n is 2", "n is 3"]);
    click(&mut harness, "Less");
    assert!(harness.query_by_label("Wireframes").is_none());
}

#[test]
fn it_shows_counters_rows_and_what_a_save_did() {
    let mut harness = overlay_on(
        "let k = 1; let wedge = Vbo(#{ vertices: [[0, 0], [9, 0], [0, 9]] }); fn draw() { wedge.draw(); wedge.draw(); }",
    );
    harness.state_mut().edit("k = 1", "k = 2");
    harness.run_steps(3);
    let labels = [
        "wedge",
        "Vbo, 3 vertices, 2 draws",
        "now 0 uploads, 0 B  ·  total 1 upload, 36 B",
        "1 draw call, 6 vertices",
        "1 upload, 192 B",
        "3 uploads, 420 B",
        "kept: wedge",
        "reset: k",
    ];
    for label in labels {
        assert!(harness.query_by_label(label).is_some(), "nothing says {label:?}");
    }
    for part in ["script ", "encode ", "GPU "] {
        assert!(harness.query_by_label_contains(part).is_some());
    }
}

#[test]
fn an_error_shows_its_place_and_offers_a_restart() {
    let mut harness =
        overlay_on("let n = 0;\nfn check() { if n == 5 { oops(); } }\nfn draw() { n += 1; check(); print(n); }");
    harness.state_mut().run(9);
    harness.run_steps(3);
    for part in [
        "no function called `oops`",
        "sketch.rhai:2:26",
        "if n == 5 { oops(); }",
        "in check(), called from",
        "in draw()",
    ] {
        assert!(harness.query_by_label_contains(part).is_some(), "nothing says {part:?}");
    }
    assert_eq!(click(&mut harness, "Restart with fresh state"), ["1", "2", "3"]);
    assert!(harness.query_by_label_contains("oops").is_none());
}

#[test]
fn wireframes_never_reach_the_saved_picture() {
    let mut harness = overlay_on("let m = Mesh(#{ vertices: [[0, 0], [90, 9], [9, 90]] }); fn draw() { m.draw(); }");
    let before = harness.state_mut().pixels();
    for label in ["on top", "only"] {
        harness.get_all_by_label(label).for_each(|switch| switch.click());
        harness.run_steps(8);
        let live = harness.state_mut().run(1);
        let plain = live.sketch.texture();
        assert!(live.sketch.texture_with_wireframes() != plain && live.pixels() == before);
    }
}

#[test]
fn it_names_the_functions_that_are_native() {
    let mut harness = overlay_on("fn idle() { } fn spin() { for i in 0..500 { } } fn draw() { idle(); spin(); }");
    click(&mut harness, "Why is it slow?");
    assert!(harness.query_by_label("native: spin").is_some());
}
