//! No sketch may crash or freeze its host.

use crate::support::{GPU, Live, WHITE, ink, picture};
use kiln_live::{Budget, Options, Sketch, State};
use std::time::Duration;

fn spawned(source: &str) -> Live {
    Live::prepare(&[("sketch.rhai", source)], |path, options| Sketch::spawn(path, &GPU, options, || {}))
}

#[test]
fn the_loop_that_does_not_end_is_the_one_named() {
    let cases = [
        (
            "fn draw() {\nfor i in 0..3 {\nwhile true {\nfor j in 0..3 { helper(); } } } }\nfn helper() { for k in 0..2 { } }",
            3,
        ),
        ("let n = 0;\nloop { try { n += 1; } catch { } }", 2),
        ("\n\n\nfn fib(n) { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }\nfn draw() { fib(90); }", 4),
    ];
    let mut running = cases.map(|(source, line)| (spawned(source), line));
    running.iter_mut().for_each(|(live, _)| _ = live.run(1));
    for (mut live, line) in running {
        live.run_until(|live| live.sketch.stuck_at().is_some());
        assert_eq!(live.sketch.stuck_at().unwrap().line, line);
        live.sketch.stop();
        live.run_until(|live| live.sketch.status().state == State::Halted);
        assert_eq!((live.error_line(), live.sketch.stuck_at()), (line, None));
    }
}

#[test]
fn a_time_budget_ends_an_endless_loop() {
    let budget = Budget { time: Some(Duration::from_millis(50)), memory: None };
    let source = "let n = 0;\nfn draw() {\n  do { n += 1; } while n > 0;\n}";
    let mut live = Live::prepare(&[("sketch.rhai", source)], |path, options| {
        Sketch::open(path, &GPU, Options { budget, ..options })
    });
    assert!(live.run(1).error().message.contains("still running after 0.05 s"));
    assert_eq!(live.error_line(), 3);
}

#[test]
fn deep_recursion_works_and_endless_recursion_is_an_error() {
    let mut live =
        Live::new("\nfn depth(n) { if n == 0 { 0 } else { 1 + depth(n - 1) } }\nfn draw() { print(depth(1500)); }");
    assert_eq!(live.output(), "1500");
    assert!(live.edit("1500", "-1").error().message.contains("calls itself"));
    assert_eq!(live.error_line(), 2);
    assert!(live.save("fn f() { [1].map(|x| f()) } f();").error().message.contains("calls itself"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let cases = [
        (format!("let x = {}1{};", "(".repeat(50_000), ")".repeat(50_000)), "complexity"),
        (format!("let x = 1{};", " + 1".repeat(200_000)), "complexity"),
        ("\n".repeat(70_000), "65000 lines"),
        (" ".repeat(17 << 20), "16 MiB"),
        ("let list = []; list.pad(1_000_000_000_000, 0);".into(), "at most"),
        ("blob(1_000_000_000_000);".into(), "at most"),
        ("size(100000, 100);".into(), "not possible"),
        ("for i in 0..1.0 / 0.0 { }".into(), "inf"),
        (
            "let v = Vbo(#{ vertices: [[0, 0]], mode: \"points\" }); loop { v.draw(); v.write_vertices([[1, 1]]); }"
                .into(),
            "at most 5000",
        ),
    ];
    for (source, expected) in cases {
        let error = Live::new(&source).error();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn values_that_hold_themselves_survive_a_reload() {
    let mut live = Live::new(
        "fn knot() { let m = #{}; m.me = || m; m } let k = knot(); let n = 1; fn draw() { print(k.len() + n); }",
    );
    assert_eq!(live.edit("n = 1", "n = 2").output(), "3");
}

#[test]
fn a_variable_in_use_is_an_error_and_the_next_save_recovers() {
    let mut live = Live::new("fn draw() {\n let list = [1]; list.for_each(|| list[0] = 2); }");
    assert!(live.error().location.is_some());
    assert_eq!(live.save("fn draw() { print(1); }").output(), "1");
}

#[test]
fn numbers_that_are_not_finite_spoil_nothing_else() {
    let drawn = picture(
        r#"for bad in [0.0 / 0.0, 1.0 / 0.0, 1e300] {
            circle(bad, 5, 5); rect(0, 0, bad, bad); line(0, bad, 5, 5); triangle(0, 0, 9, bad, 0, 9);
            with transform() { scale(bad); Mesh(#{ vertices: [[0, 0], [9, 0], [0, 9]] }).draw(); }
            for mode in ["triangles", "line_loop", "points"] { Mesh(#{ vertices: [[bad, 0], [0, bad], [bad, bad]], mode: mode }).draw(); }
        }
        Mesh().draw(); Vbo().draw(#{ wireframe: true }); circle(5, 5, 0); line(5, 5, 5, 5); triangle(1, 1, 1, 1, 1, 1);
        rect(50, 50, 10, 10);"#,
    );
    assert_eq!((ink(&drawn).round(), drawn.get_pixel(55, 55).0), (100.0, WHITE));
}

#[test]
fn memory_that_multiplies_is_stopped_at_its_line() {
    let doublings = format!("let s = \"x\";\n{}", "s += s; ".repeat(60));
    for source in [
        "let a = [1];\nloop { a = [a, a, a, a, a, a]; }",
        "let s = \"xx\";\nloop { s.replace(\"x\", s); }",
        "let s = \"\"; s.pad(9_000_000, 'x');\ns.to_chars();",
        "let m = cube(1);\nloop { m.append(m); }",
        &doublings,
        &format!("\nfn draw() {{ for i in 0..99 {{ }} {} }}", doublings.replace('\n', "")),
    ] {
        for way in ["", " --interpret"] {
            let failed = crate::command_line::kiln_live(source, &format!("check SKETCH --max-memory 64{way}"), &[]);
            assert!(
                failed.stderr.contains(".rhai:2:") && failed.stderr.contains("more than 64 MiB"),
                "{source}: {}",
                failed.stderr
            );
        }
    }
    let rising = "let kept = []; for side in [200, 400, 600, 2000, 9] { kept.push(zeros([side, side])); }";
    assert_eq!(crate::command_line::kiln_live(rising, "check SKETCH --max-memory 64", &[]).stderr, "");
    let within = r#"const S = "a b"; let t = "aba"; t.replace("a", "cc"); let list = [1, 2]; list.split(1); print([S.split(" "), S.to_chars().len(), t, list]);"#;
    assert_eq!(crate::support::output(within), r#"[["a", "b"], 3, "ccbcc", [1]]"#);
}

#[test]
fn a_value_that_is_nested_without_end_is_an_error_and_the_next_save_recovers() {
    for source in [
        "fn draw() { let a = [];\nloop { a = [1, take(a)]; } }",
        "fn draw() { let b = ();\nloop { b = #{ n: 1, rest: take(b) }; } }",
        "fn draw() { let f = 1;\nloop { f = wrap(f); } } fn wrap(inner) { || inner }",
        "let f = || 0; for i in 0..900000 { let g = [0, 0, 0, f, 0, 0, 0]; f = || g; }",
        "fn draw() { let s = #{ many: zeros(99999).to_list(), a: [] }; loop { s.a = [0, 0, 0, 0, s.a.take(), 0, 0, 0, 0]; } }",
        "fn draw() { let many = zeros([999, 9]).to_list(); loop { many[500] = [0, 0, 0, many[500].take(), 0, 0, 0]; } }",
        "fn spin() { for i in 0..9 { } } fn draw() { let a = [0]; loop { a = [[0], a.drain(0..9), [0]]; spin(); } }",
        "fn link() { let next; |node| next = node } let first = link(); let last = first; loop { let node = link(); last.call(node); last = node; }",
    ] {
        for interpret in [false, true] {
            let mut live = Live::prepare(&[("sketch.rhai", source)], |path, options| {
                Sketch::open(path, &GPU, Options { interpret, ..options })
            });
            assert!(live.run(1).error().message.contains("nested more than"), "{source}: {}", live.error());
            assert_eq!(live.save("print(1);").output(), "1");
        }
    }
    assert_eq!(
        crate::support::output(
            "fn knot() { let m = #{}; m.me = || m; m } let k = knot(); for i in 0..99999 { } print(1);"
        ),
        "1"
    );
}

#[test]
fn a_long_call_of_a_built_in_is_stopped_at_its_line() {
    let budget = Budget { time: Some(Duration::from_millis(200)), memory: None };
    for (making, call) in [
        ("let p = random_array([1500, 2]) * 500;", "polygon(p);"),
        ("let b = ones([3000, 3000]);", "b.dot(b).dot(b);"),
        ("let x = arange(4000).reshape([-1, 1]); let y = arange(4000);", "noise(x, y, x, y);"),
        ("let s = \"\"; s.pad(900_000, 'g'); text_size(300);", "text(s, 0, 0);"),
        ("", "grid(4000, 4000);"),
    ] {
        for interpret in [false, true] {
            let source = format!("{making}\nfn draw() {{\ntry {{ {call} }} catch {{ }} print(1); }}");
            let mut live = Live::prepare(&[("sketch.rhai", &source)], |path, options| {
                Sketch::open(path, &GPU, Options { budget, interpret, ..options })
            });
            assert!(live.run(1).error().message.contains("still running after 0.2 s"), "{call}: {}", live.error());
            assert!(live.printed().is_empty(), "{call}");
        }
    }
}

#[test]
fn a_long_call_is_named_while_it_runs_and_a_save_takes_over() {
    let mut live = spawned("let p = random_array([9000, 2]) * 500;\npolygon(p);");
    live.run_until(|live| live.sketch.stuck_at().is_some());
    assert_eq!(live.sketch.stuck_at().unwrap().line, 2);
    live.sketch.set_source("print(1);");
    live.run_until(|live| live.printed() == ["1"]);
}

#[test]
fn a_call_that_would_pass_the_memory_limit_is_refused_before_it_allocates() {
    for call in [
        "zeros([1000, 1000, 4]).to_list()",
        "zeros(60_000_000)",
        "grid(4000, 4000)",
        "arange(8000).tile(8000)",
        "text_size(300); stroke(0); for i in 0..900 { text(\"Hello\", i, 300); }",
        "let s = \"\"; s.pad(1 << 20, 'a'); let l = []; l.pad(999, s); print(`${l}`.len())",
        "let s = \"\"; s.pad(1 << 20, 'a'); let l = []; l.pad(999, s); #{ a: l }.to_json()",
        "let s = \"\"; s.pad(9_000_000, \"a \"); s.split_rev(' ')",
    ] {
        let failed = crate::command_line::kiln_live(&format!("\n{call};"), "check SKETCH --max-memory 64", &[]);
        assert!(failed.stderr.contains(".rhai:2:") && failed.stderr.contains("more than 64 MiB"), "{}", failed.stderr);
    }
}

#[test]
fn a_shader_too_deep_for_the_compiler_is_refused_and_a_long_table_is_not() {
    let glsl =
        |body: String| format!("Shader(`vec4 shade(Material m) {{ float x = m.uv.x; {body} return vec4(x); }}`);");
    let wgsl = |body: String| {
        format!("Shader(`fn shade(m: Material) -> vec4f {{ var x = m.uv.x; {body} return vec4f(x); }}`);")
    };
    for source in [
        glsl(format!("x = x{};", " + 1.0".repeat(300_000))),
        glsl(format!("x = (x{});", ", x".repeat(300_000))),
        glsl(format!("\n#if {}\n#endif\n", "(".repeat(3_000_000))),
        wgsl(format!("x = x{};", " + 1.0".repeat(300_000))),
        wgsl(format!("{} {{ }}", "if x > 1.0 { x = 0.0; } else ".repeat(50_000))),
    ] {
        let error = Live::new(&source).error();
        assert!(error.message.contains("more than 5000 levels"), "{}", error.message);
    }
    Live::new(&glsl(format!("float table[] = float[](0.0{}); x = table[3];", ", -1.5".repeat(9_000)))).assert_runs();
}
