use crate::support::Live;

const SKETCH: &str = r#"import "lib/counter" as counter;
let count = 100;
fn draw() { count += 1; print(`${counter::next()} ${counter::NAME} ${count}`); }"#;
const COUNTER: &str = r#"import "step" as step;
export const NAME = "one";
let count = 0;
fn next() { count += step::size(); count }"#;

fn counting() -> Live {
    Live::with_files(&[("sketch.rhai", SKETCH), ("lib/counter.rhai", COUNTER), ("lib/step.rhai", "fn size() { 1 }")])
}

#[test]
fn each_file_has_its_own_variables_and_paths() {
    assert_eq!(counting().run(1).output(), "1 one 101 | 2 one 102");
}

#[test]
fn an_imported_file_reloads_by_the_same_rule() {
    let mut live = counting();
    assert_eq!(live.save_file("lib/step.rhai", "fn size() { 10 }").output(), "11 one 102");
    assert_eq!(live.save_file("lib/counter.rhai", COUNTER.replace("one", "two")).output(), "21 two 103");
    assert_eq!(live.reload().reset, ["lib/counter::NAME"]);
    assert_eq!(live.save_file("lib/counter.rhai", COUNTER.replace("= 0", "= 500")).output(), "510 one 104");
}

#[test]
fn an_error_names_the_imported_file_and_the_calls_that_led_there() {
    let mut live = counting();
    let error = live.save_file("lib/step.rhai", "\nfn size() {\n  [][0] }").error().to_string();
    for part in [
        "step.rhai:3:6",
        "in size(), called from",
        "counter.rhai:4:",
        "in next(), called from",
        "sketch.rhai:3:",
        "in draw()",
    ] {
        assert!(error.contains(part), "{error} lacks {part}");
    }
}

#[test]
fn a_file_runs_once_however_it_is_reached() {
    let mut live = Live::with_files(&[
        (
            "sketch.rhai",
            r#"import "A.rhai" as a; fn f() { import "./b" as b; b::name() } print(f()); print(a::b::name());"#,
        ),
        ("a.rhai", r#"import "b" as b; print("a");"#),
        (
            "b.rhai",
            r#"import "a" as a; print("b"); fn name() { ["x"].map(Fn("twice"))[0] } private fn twice(s) { s + s }"#,
        ),
    ]);
    assert_eq!(live.output(), "a | b | xx | xx");
}

#[test]
fn methods_from_an_imported_file_work_on_the_sketchs_values() {
    let mut live = Live::with_files(&[
        (
            "sketch.rhai",
            r#"import "bird" as bird; let birds = [bird::new_bird()]; fn draw() { birds[0].fly(); birds[0].draw(); }"#,
        ),
        ("bird.rhai", "fn new_bird() { #{ x: 1 } } fn fly() { this.x += 1; } fn draw() { print(this.x); }"),
    ]);
    assert_eq!(live.output(), "2");
}

#[test]
fn mistakes_in_an_import_are_explained() {
    let mut live = Live::with_files(&[("lib.rhai", "let secret = 1; private fn hidden() { } fn shown(x) { }")]);
    for (code, expected) in [
        (r#"import "gone" as gone;"#, "gone.rhai"),
        ("lib::secret;", "export let secret"),
        ("lib::hidden();", "is private"),
        ("lib::shwon(1);", "Did you mean `shown`?"),
        ("lib::shown();", "takes 1 argument"),
        ("other::f();", "nothing is imported as `other`"),
        (r#"import "l" + "ib" as again;"#, "must be written out"),
    ] {
        live.save(&format!("import \"lib\" as lib;\n{code}"));
        assert!(live.error().to_string().contains(expected), "{code}: {}", live.error());
        assert_eq!(live.error_line(), 2, "{code}");
    }
}
