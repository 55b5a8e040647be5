//! Which code becomes machine code. `script/native/agreement` checks that it does the same.

use crate::support::{GPU, Live, output};
use kiln_live::{Options, Sketch};

fn native_functions(live: &Live) -> Vec<String> {
    live.assert_runs();
    let mut names = live.sketch.status().native_functions.clone();
    names.sort();
    names
}

fn interpreted(source: &str) -> Live {
    let open = |path, options| Sketch::open(path, &GPU, Options { interpret: true, ..options });
    let mut live = Live::prepare(&[("sketch.rhai", source)], open);
    live.run(1);
    live
}

#[test]
fn functions_with_loops_and_busy_ones_are_compiled_unless_told_not_to() {
    let source = "fn once() { }\nfn often(i) { i * 2 }\nfn draw() { once(); for i in 0..100 { often(i); } }";
    let mut live = Live::new(source);
    live.run_until(|live| native_functions(live) == ["draw", "often"]);
    assert!(native_functions(&interpreted(source)).is_empty());
    assert_eq!(native_functions(live.save("fn draw() { }")), [""; 0]);
}

#[test]
fn text_and_rhais_own_functions_do_not_send_a_loop_back() {
    let mut live = Live::new(
        r#"fn draw() {
            let words = [];
            for i in 0..40 { words.push(`w${i}`.to_upper()); text(words[-1], i, 9); words.dedup(); }
            print(words[39]);
        }"#,
    );
    assert_eq!(live.output(), "W39");
    live.run_until(|live| native_functions(live) == ["draw"]);
}

#[test]
fn imported_functions_methods_and_closures_are_compiled() {
    let parts = "export let step = 2; fn walk() { for i in 0..50 { this.x += step; } } fn total(list) { list.reduce(|sum, x| sum + x, 0) }";
    let sketch = r#"import "parts" as parts; let ant = #{ x: 0 }; let ones = []; ones.pad(60, 1);
        fn draw() { for i in 0..20 { ant.walk(); } print([ant.x, parts::total(ones)]); }"#;
    let mut live = Live::with_files(&[("sketch.rhai", sketch), ("parts.rhai", parts)]);
    assert_eq!(live.output(), "[2000, 60]");
    live.run_until(|live| native_functions(live).starts_with(&["closure at parts line 1".into(), "draw".into()]));
    assert!(native_functions(&live).contains(&"walk".to_owned()));
}

#[test]
fn errors_in_a_hot_loop_are_the_interpreters() {
    for (slip, message) in [
        ("n *= 1_000_003;", "overflow"),
        ("n = n / (70 - i);", "division by zero"),
        ("n += list[i / 30];", "no item 2"),
        ("circle(i, 5, if i < 70 { 1 } else { [] });", "expected a number"),
        ("mesh.add_index(70 - i);", "a whole number"),
    ] {
        let source = format!(
            "let mesh = Mesh();\nfn draw() {{\nlet n = 1; let list = [1, 2];\nfor i in 0..99 {{\n{slip}\n}} }}"
        );
        let error = Live::new(&source).error();
        assert!(error.message.contains(message), "{error}");
        let [found, expected] = [error, interpreted(&source).error()]
            .map(|error| (error.location.map(|at| (at.line, at.column)), error.message, error.calls));
        assert_eq!((found.0.unwrap().0, &found), (5, &expected));
    }
}

#[test]
fn a_copy_that_a_method_makes_of_its_own_list_is_a_copy() {
    let source = "let ants = [#{ x: 1 }];
        fn meddle() { let before = ants; this.x = 2; before[0].x += 10; for i in 0..99 { } before[0].x }
        print([ants[0].meddle(), ants[0].x]);";
    assert_eq!([output(source), interpreted(source).output()], ["[11, 2]"; 2]);
}

#[test]
fn a_save_takes_over_from_machine_code_and_keeps_its_state() {
    let mut live = Live::new("let n = 0; fn draw() { for i in 0..100 { n += 1; } print(n); }");
    assert_eq!(live.edit("n += 1", "n += 0.5").output(), "150.0");
    assert!(live.edit("print(n)", "oops(n)").error().message.contains("oops"));
    assert_eq!(live.printed(), ["200.0"], "the failed frame is undone, and the last good code goes on");
}

#[test]
fn a_closure_in_a_method_can_read_the_variable_that_the_method_was_called_on() {
    let source = "let ant = #{ legs: [1, 2], step: 10 }; fn walk() { this.legs.for_each(|| this += ant.step); }
        for i in 0..99 { ant.walk(); } print(ant.legs);";
    assert_eq!(output(source), "[991, 992]");
}
