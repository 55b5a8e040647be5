//! `param`, its widgets, and the file that keeps its values.

use crate::command_line::run_in;
use crate::overlay::{drag, overlay_on, settle};
use crate::support::Live;
use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;
use kiln_live::ParamValue::{Bool, Float, Integer, Text};

const FILE: &str = "sketch.params.json";

fn stored(live: &Live) -> String {
    std::fs::read_to_string(live.folder.path().join(FILE)).unwrap().split_whitespace().collect()
}

#[test]
fn each_kind_of_control_changes_the_sketch_and_is_stored_for_render() {
    let mut harness = overlay_on(
        r#"let size = param("size", 70, 10, 200);
        fn draw() { print([size, param("on", false), param("shape", ["dot", "box"]), param("ink", Color("red")).g > 99]); }"#,
    );
    assert_eq!(harness.state_mut().output(), r#"[70, false, "dot", false]"#);
    let slider = harness.get_by_role(Role::Slider).rect();
    drag(&mut harness, slider.center(), slider.right_center() + egui::vec2(50.0, 0.0));
    harness.get_by_role(Role::CheckBox).click();
    harness.get_by_role(Role::ComboBox).click();
    settle(&mut harness);
    harness.get_by_label("box").click();
    settle(&mut harness);
    let well = harness.get_by_role(Role::ColorWell).rect().center();
    drag(&mut harness, well, well);
    drag(&mut harness, well + egui::vec2(-10.0, 70.0), well + egui::vec2(-400.0, -50.0));
    let chosen = r#"[200, true, "box", true]"#;
    assert_eq!(harness.state_mut().printed().last().unwrap(), chosen);
    assert!(stored(harness.state()).contains(r#""size":{"value":200,"default":70}"#));
    assert_eq!(
        run_in(harness.state().folder.path(), &["render", "sketch.rhai", "-o", "a.png"]),
        (0, format!("{chosen}\n"))
    );
}

#[test]
fn a_value_survives_saves_while_its_default_is_the_same() {
    let mut live = Live::new(
        r#"let n = 0; let top = param("top", 1, 0, 9); fn draw() { n += 1; print([n, top, param("low", 0.5, 0, 1)]); }"#,
    );
    live.sketch.set_param("top", Float(4.2));
    live.sketch.set_param("low", Integer(7));
    assert_eq!(live.run(1).output(), "[1, 1, 0.5] | [2, 4, 1.0]", "state is kept, and values are fitted");
    assert_eq!(live.edit("n += 1", "n += 2").output(), "[4, 4, 1.0]");
    assert_eq!(live.sketch.status().params.len(), 2);
    assert_eq!(live.edit("0, 9", "0, 3").output(), "[6, 3, 1.0]");
    assert_eq!(live.edit("0.5", "0.25").output(), "[8, 3, 0.25]");
    assert_eq!(live.edit("0.25", "0.5").output(), "[10, 3, 1.0]");
    live.edit(r#"param("low", 0.5, 0, 1)"#, "0");
    assert_eq!(live.sketch.status().params.len(), 1);
}

#[test]
fn a_value_comes_back_with_its_default_also_after_closing_and_after_tuning_under_another() {
    let mut live = Live::new(r#"fn draw() { print(param("r", 20, 1, 90)); }"#);
    let tune = |live: &mut Live, value| {
        live.sketch.set_param("r", Integer(value));
        live.sketch.store_params();
        live.run(1);
    };
    let reopened = |live: &Live| run_in(live.folder.path(), &["render", "sketch.rhai", "-o", "a.png"]).1;
    tune(&mut live, 77);
    assert_eq!(live.edit("20,", "2,").output(), "2");
    live.sketch.store_params();
    assert_eq!(stored(&live), r#"{"r":{"value":77,"default":20}}"#);
    tune(&mut live, 5);
    assert_eq!(reopened(&live), "5\n");
    assert_eq!(live.edit("2,", "20,").output(), "77");
    assert_eq!(reopened(&live), "77\n");
    tune(&mut live, 20);
    assert_eq!(stored(&live), r#"{"r":{"value":5,"default":2}}"#, "going back to one default leaves the other's value");
}

const TWO: &str = r#"print([param("shape", ["circle", "square"]), param("rings", 9, 1, 30), param("on", false)]);"#;

#[test]
fn a_file_that_was_edited_by_hand_gives_the_clean_result() {
    let clean = r#"{ "shape": { "value": "square", "default": "circle" }, "rings": { "value": 12, "default": 9 },
        "on": { "value": true, "default": false } }"#;
    for text in [
        clean.replace("square", "Square"),
        clean.to_uppercase(),
        clean.replace(" }", ", }"),
        clean.replace("},", "}"),
        clean.replace('"', "'"),
        clean.replace("12,", r#""12", "note": "a, b }","#),
        format!("// it's mine\n{}", clean.replace("},", "}, /* } */")),
        format!("# it's mine\n{}", clean.replace("},", "}, # a, b }\n").replace("12,", "12, #more\n")),
    ] {
        let mut live = Live::with_files(&[("sketch.rhai", TWO), (FILE, &text)]);
        assert_eq!(live.output(), r#"["square", 12, true]"#, "{text}");
        assert_eq!(live.sketch.status().warnings, [], "{text}");
        live.sketch.set_param("rings", Integer(9));
        live.sketch.store_params();
        assert_eq!(run_in(live.folder.path(), &["check", "sketch.rhai"]).1, "[\"square\", 9, true]\n", "{text}");
        assert!(["mine", "/*"].iter().all(|comment| text.contains(comment) == stored(&live).contains(comment)));
    }
}

#[test]
fn names_that_differ_only_in_case_are_two_controls() {
    let source = r#"print([param("r", 5), param("R", 5)]);"#;
    let mut live = Live::with_files(&[("sketch.rhai", source), (FILE, r#"{ "R": { "value": 7, "default": 5 } }"#)]);
    assert_eq!(live.output(), "[5, 7]");
}

#[test]
fn a_bad_entry_costs_only_itself_is_named_and_stays_in_the_file() {
    for bad in [
        r#""shape":{"value":"star","default":"circle"}"#,
        r#""shape":{"value":null,"default":"circle"}"#,
        r#""shape":{"value":square,"default":"circle"}"#,
        r#""shape":{"valeu":"square","default":"circle"}"#,
        r#""shape":["square",1]"#,
        r#""shape":3"#,
        r#""shape":{"value":#ff8800,"default":"circle"}"#,
        r#""shape":{"value":"square","default":9}"#,
    ] {
        let text = format!("{{\n{bad},\n\"rings\": {{ \"value\": 12, \"default\": 9, \"note\": 1 }} }}");
        let mut live = Live::with_files(&[("sketch.rhai", TWO), (FILE, &text)]);
        assert_eq!(live.output(), r#"["circle", 12, false]"#, "{bad}");
        let [warning] = &live.sketch.status().warnings[..] else { panic!("{bad} should give one warning") };
        assert!(warning.message.contains("`shape`") && warning.location.as_ref().unwrap().line == 2, "{warning}");
        live.sketch.set_param("rings", Integer(13));
        live.sketch.store_params();
        assert_eq!(stored(&live), format!(r#"{{{bad},"rings":{{"value":13,"default":9,"note":1}}}}"#));
        live.sketch.set_param("shape", Text("square".into()));
        live.sketch.store_params();
        assert_eq!(live.sketch.status().warnings, [], "moving the control mends it");
    }
}

#[test]
fn an_impossible_default_is_named_but_one_from_an_earlier_sketch_is_not() {
    let text = r#"{ "rings": { "value": 12, "default": "nine" }, "shape": { "value": "square", "default": "star" },
        "on": { "value": 3, "default": 5 } }"#;
    let mut live = Live::with_files(&[("sketch.rhai", TWO), (FILE, text)]);
    assert_eq!(live.output(), r#"["circle", 9, false]"#);
    let [warning] = &live.sketch.status().warnings[..] else { panic!("there should be one warning") };
    assert!(warning.message.contains("`rings`") && warning.message.contains("nine"), "{warning}");
    live.sketch.set_param("rings", Integer(13));
    live.sketch.store_params();
    assert!(!stored(&live).contains("nine"));
}

#[test]
fn every_name_and_number_comes_back_from_the_file_exactly() {
    let name = "a \"b\" \\ // {é}, 'true' TRUE\u{2028}";
    let mut live = Live::new(r#"print(param("a \"b\" \\ // {é}, 'true' TRUE\u2028", 0.1));"#);
    for value in [0.1 + 0.2, -1e-300, 1e21, 3.0] {
        live.sketch.set_param(name, Float(value));
        live.sketch.store_params();
        live.sketch.restart();
        assert_eq!(live.run(1).sketch.status().params[0].value, Float(value));
    }
}

#[test]
fn a_control_redraws_a_still_and_can_undo_the_error_that_it_caused() {
    let mut live = Live::new(r#"background(100 / param("by", 1, 0, 9));"#);
    live.sketch.set_param("by", Integer(2));
    assert_eq!(live.run(1).pixel(0, 0)[0], 50);
    live.sketch.set_param("by", Integer(0));
    assert!(live.run(1).error().message.contains("zero"));
    live.sketch.set_param("by", Integer(4));
    live.run(1).assert_runs();
    assert_eq!(live.pixel(0, 0)[0], 25);
    live.sketch.set_param("by", Integer(0));
    live.sketch.restart();
    live.run(1).sketch.set_param("by", Integer(5));
    assert_eq!(live.run(1).pixel(0, 0)[0], 20, "also where the set-up has never worked");
}

#[test]
fn a_damaged_file_is_reported_and_left_alone() {
    let damaged = "{\n\"on\": { \"value\": true, \"default\": fals";
    let mut live = Live::with_files(&[("sketch.rhai", r#"fn draw() { print(param("on", false)); }"#), (FILE, damaged)]);
    assert_eq!(live.sketch.status().warnings[0].location.as_ref().unwrap().line, 2);
    live.sketch.set_param("on", Bool(true));
    live.sketch.store_params();
    assert_eq!(live.run(1).output(), "false | true");
    assert_eq!(std::fs::read_to_string(live.folder.path().join(FILE)).unwrap(), damaged);

    live.save_file(FILE, "\u{feff}{\r\n\"é\": { \"value\": 1, \"default\": 2 } }");
    live.sketch.set_param("on", Text("no".into()));
    live.sketch.set_param("on", Bool(true));
    live.sketch.store_params();
    assert!(live.sketch.status().warnings.is_empty());
    assert_eq!(stored(&live), r#"{"on":{"value":true,"default":false},"é":{"value":1,"default":2}}"#);
}

#[test]
fn one_name_cannot_be_two_controls() {
    assert_eq!(Live::new("param(\"a\", 1, 0, 9);\nparam(\"a\", 1, 0, 9);\nparam(\"a\", true);").error_line(), 3);
    assert!(Live::new("for i in 0..999 { param(`n${i}`, 1); }").error().message.contains("at most 500"));
}

#[test]
fn the_panel_shows_variables_as_they_change() {
    let mut harness =
        overlay_on("let n = 0; let dots = []; dots.pad(99999, #{ at: vec2(1, 2) }); fn draw() { n += 1; }");
    harness.get_by_label("Variables").click();
    settle(&mut harness);
    let before = harness.state().sketch.status().frames;
    assert!(harness.query_by_label_contains("99999 items: [#{at: vec2(1, 2)}, ").is_some());
    harness.state_mut().run(100);
    harness.run_steps(1);
    assert!(harness.query_by_label(&(before + 100).to_string()).is_some());
}
