//! Which code becomes machine code. `script/native/agreement` checks that it does the same.

use crate::support::{Live, interpreted, output};

fn native_functions(live: &Live) -> Vec<String> {
    live.assert_runs();
    let mut names = live.sketch.status().native_functions.clone();
    names.sort();
    names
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
fn a_long_literal_range_of_either_kind_is_compiled_without_waiting_for_many_calls() {
    for range in ["0..100_000", "0..=100_000"] {
        let mut live = Live::new(&format!("fn draw() {{ for i in {range} {{ }} print(clock.frame); }}"));
        assert_eq!(native_functions(live.run(20)), ["draw"], "{range}");
    }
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
fn after_a_save_to_a_light_sketch_a_heavy_loop_is_compiled_at_once_and_a_light_one_soon() {
    let mut live = Live::new("let n = 20; fn draw() { for i in 0..n { } }");
    live.run(30).edit("0..n { }", "0..n { for j in 0..n { } }");
    assert_eq!(native_functions(&live), ["draw"]);
    live.run(30).edit("for j in 0..n { }", "n = 20;");
    assert_eq!(native_functions(live.run(10)), ["draw"]);
}

#[test]
fn a_closure_in_a_method_can_read_the_variable_that_the_method_was_called_on() {
    let source = "let ant = #{ legs: [1, 2], step: 10 }; fn walk() { this.legs.for_each(|| this += ant.step); }
        for i in 0..99 { ant.walk(); } print(ant.legs);";
    assert_eq!(output(source), "[991, 992]");
}

/// Both ways must print the same, which is returned.
fn agreed(source: &str) -> String {
    let native = output(source);
    assert_eq!(native, interpreted(source).output(), "{source}");
    native
}

#[test]
fn floats_a_rounding_error_apart_compare_as_in_rhai_whether_constant_or_not() {
    let edges = ["0.0", "1.0", "-4.0", "0.3", "2.0e-16", "1.0e-300", "1.0e308", "(1.0 / 0.0)", "(0.0 / 0.0)"];
    let probes = String::from_iter(edges.map(|edge| {
        let tests = ["<", "<=", ">", ">=", "==", "!="].iter().flat_map(|sign| [edge, "y"].map(|y| format!("x {sign} {y}")));
        let count = String::from_iter(tests.map(|test| format!("n *= 2; if {test} {{ n += 1; }}\n")));
        // The first loop is one that runs in lanes, and the second is not.
        format!(
            "for j in 0..34 {{
                let y = {edge} + 0.0 * (j - j);
                let x = if j < 17 {{ y * (1 + (j - 8) * 1.1102230246251565e-16) }} else {{ (j - 25) * 1.1102230246251565e-16 }};
                let n = 0;
                loop {{ {count} break; }}
                loop {{ {count} seen.push(n); break; }}
            }}\n"
        )
    }));
    let seen = agreed(&format!("let seen = []; {probes} print(seen);"));
    assert!(std::collections::HashSet::<_>::from_iter(seen.split(", ")).len() > 5, "{seen}");
}

#[test]
fn an_inner_loop_that_is_worked_out_ahead_gives_each_turn_its_own_result() {
    let sketch = |before: &str, turn: &str, after: &str| {
        agreed(&format!(
            "let most = 50; let seen = [];
            fn run() {{ let carried = 0.5;
                for j in 0..70 {{ let n = 0; let x = j * 0.01; {before} while n < most && x < 9 {{ {turn} n += 1; }} {after} seen.push([n, x]); }} }}
            try {{ run(); }} catch (e) {{ seen.push(e.message); }} print(seen);"
        ))
    };
    assert!(sketch("", "x = x * x + 0.2;", "").starts_with("[[50, 0.276"));
    sketch("", "x = x * x + 0.3;", "most -= 1;");
    sketch("", "x = x * x + 0.3;", "most = 20.5;");
    sketch("let step = carried;", "x += step;", "carried += 0.01;");
    sketch("let zero = 0;", "zero *= -1; x = min(1.0 / zero, -1.0);", "");
    sketch("let big = j;", "big = big * 2 + 1;", "seen.push(big);");
    assert!(sketch("let big = j;", "big *= 3;", "").to_lowercase().contains("overflow"));
    assert!(sketch("let rate = 7 / (40 - j);", "x += rate;", "").to_lowercase().contains("division by zero"));
}

#[test]
fn a_loop_over_maps_does_each_thing_once_when_one_of_them_is_unusual() {
    let source = r#"let pull = #{ x: 0.5 }; let visits = 0; let sums = []; let ants = [];
        for i in 0..60 { ants.push(if i % 7 == 3 { #{ a: 0, x: i } } else if i == 40 { #{ x: vec2(1, 2) } } else { #{ x: i * 1.0 } }); }
        for ant in ants { visits += 1; let gap = pull.x * ant.x; sums.push(({ visits += 100; gap }) + ant.x / ant.x); }
        print([visits, sums]);"#;
    assert!(agreed(source).starts_with("[6060, [NaN, 1.5, 2.0, 2.5, "));
}

#[test]
fn setting_elements_in_a_loop_leaves_an_arrays_copies_alone() {
    let source = "let grid = zeros([2, 30]); let copies = [];
        for i in 0..30 { grid[[1, i]] = i + 1; if i % 10 == 0 { copies.push(grid); } grid[[0, -1]] += 1; }
        print([grid.sum(), copies.map(|copy| copy.sum())]);";
    assert_eq!(agreed(source), "[495.0, [1.0, 76.0, 251.0]]");
}
