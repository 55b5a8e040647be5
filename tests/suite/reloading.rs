//! Saving keeps each variable's running value, unless the edit changed the value that it starts with.

use crate::support::{BLACK, BLUE, GREEN, Live, RED, WHITE};
use kiln_live::{Event, ReloadKind, State, Viewport};

const COUNTER: &str = r#"print("set up"); let count = 0; let step = 1;
fn draw() { count += step; print(`count ${count}`); }"#;

/// Has counted to 3.
fn counter() -> Live {
    let mut live = Live::new(COUNTER);
    live.run(2).printed();
    live
}

const TRAIL: &str = "size(40, 10); const SHADE = 255; background(0, 0, 255);
fn draw() { fill(SHADE, 0, 0); rect(clock.frame * 10, 0, 10, 10); }";

#[test]
fn text_that_does_not_compile_leaves_the_old_version_running() {
    let mut live = counter();
    assert_eq!(live.edit("count += step;", "count += ;").printed(), ["count 4"]);
    assert_eq!((live.error_line(), live.sketch.status().state), (2, State::Running));
    assert_eq!(live.save(COUNTER).output(), "count 5");
}

#[test]
fn with_the_set_up_untouched_only_functions_are_swapped() {
    let mut live = counter();
    let moved = format!(
        "// A comment.\n\nfn helper() {{ clock.frame }}\n{}",
        COUNTER.replace("count ${count}", "${count} ${helper()}")
    );
    assert_eq!(live.save(&moved).output(), "4 3");
    assert_eq!(live.reload().kind, ReloadKind::Swapped);
}

#[test]
fn a_swap_keeps_the_canvas_and_every_buffer() {
    let mut live =
        Live::new(&format!("{TRAIL} let v = Vbo(#{{ vertices: [[0, 0]] }}); fn update() {{ print(v.uploads); }}"));
    assert_eq!(live.edit("fill(SHADE, 0, 0)", "fill(0, SHADE, 0)").output(), "1");
    assert_eq!([5, 15, 25].map(|x| live.pixel(x, 5)), [RED, GREEN, BLUE]);
    assert_eq!(live.sketch.stats().work.sent.uploads, 1, "only the frame's shapes");
}

#[test]
fn the_set_up_includes_the_functions_that_it_reaches() {
    let mut live = Live::new(
        "let a = first(); let b = 0; fn first() { second() } fn second() { 1 } fn setup() { b = 1; } fn draw() { a += 10; b += 10; print([a, b]); }",
    );
    assert_eq!(live.edit("{ 1 }", "{ 2 }").output(), "[12, 21]");
    assert_eq!(live.edit("b = 1;", "b = 5;").output(), "[22, 15]");
    assert_eq!(live.edit("fn setup() { b = 5; }", "").output(), "[32, 10]");
}

#[test]
fn every_kind_of_edit_to_the_set_up_is_noticed() {
    let edits = [
        ("#{ a: 1 }", "#{ a: 2 }"),
        ("#{ a: [1, #{ b: 0.5 }] }", "#{ a: [1, #{ b: 0.5000000001 }] }"),
        ("#{ a: 1 }", "#{ b: 1 }"),
        ("#{ a: one, b: 2 * one }", "#{ b: one, a: 2 * one }"),
        ("1", "1.0"),
        ("'a'", "\"a\""),
        ("`a${one}`", "`b${one}`"),
        ("[[1], 2]", "[[1, 2]]"),
        ("one + 1", "one - 1"),
        ("true && one > 1", "true || one > 1"),
        ("0..2", "0..=2"),
        ("vec2(1, 2).x", "vec2(1, 2).y"),
        ("if one > 0 { 1 }", "if one > 0 { } else { 1 }"),
        ("switch one { 1 => 5, _ => 6 }", "switch one { 2 => 5, _ => 6 }"),
        ("switch one { 0..2 => 5, _ => 6 }", "switch one { 0..1 => 5, _ => 6 }"),
        ("loop { break 1; }", "loop { break 2; }"),
        ("{ let n = 4; n += 2; n }", "{ let n = 4; n *= 2; n }"),
        ("{ let n = 0; do { n += 1; } while n > 1; n }", "{ let n = 0; do { n += 1; } until n > 1; n }"),
        ("{ let n = 0; for (a, b) in [7] { n = a; } n }", "{ let n = 0; for (b, a) in [7] { n = a; } n }"),
        ("[one].map(|n| n + 1)", "[one].map(|n| n + 2)"),
        ("list.map(|n| n)", "list.filter(|n| false)"),
        ("list.reduce(|a, b| a, 5)", "list.reduce(|b, a| a, 5)"),
    ];
    let sketch = |value| format!("let one = 1; let list = [1]; let x = {value}; fn draw() {{ debug(x); }}");
    for (before, after) in edits {
        let (mut live, expected) = (Live::new(&sketch(before)), Live::new(&sketch(after)).output());
        assert_ne!(live.output(), expected);
        assert_eq!(live.save(&sketch(after)).output(), expected, "{before} to {after}");
    }
}

#[test]
fn a_new_function_that_hides_a_built_in_counts_as_a_change() {
    let mut live = Live::new("let a = sqrt(4); fn draw() { print(a); }");
    assert_eq!(live.edit("fn draw", "fn sqrt(x) { 7 } fn draw").output(), "7");
}

#[test]
fn a_changed_start_is_taken_and_an_equal_one_keeps_the_running_value() {
    let mut live = counter();
    assert_eq!(live.edit("step = 1", "step = 10; let extra = 0").output(), "set up | count 13");
    let reload = live.reload();
    assert_eq!(
        (reload.kept, reload.reset, reload.added),
        (vec!["count".into()], vec!["step".into()], vec!["extra".into()])
    );
    assert_eq!(live.edit("count = 0", "count = 5 - 5").output(), "set up | count 23");
    assert_eq!(live.edit("5 - 5", "100").output(), "set up | count 110");
    assert_eq!(live.edit("100", "0").output(), "set up | count 10");
}

#[test]
fn maps_merge_key_by_key_and_lists_do_not() {
    let mut live = Live::new(
        r#"let p = #{ x: 0, old: 0, eaten: 0, body: #{ age: 0, size: 1 }, path: [0, 0] };
        fn draw() { p.x += 1; p.body.age += 1; p.path[0] += 1; p.remove("eaten"); if clock.frame == 0 { p.extra = 1; } print(p); }"#,
    );
    let edited = live.edit(
        "old: 0, eaten: 0, body: #{ age: 0, size: 1 }, path: [0, 0]",
        "more: 3, eaten: 0, body: #{ age: 0, size: 2 }, path: [0, 9]",
    );
    assert_eq!(edited.output(), r#"#{"body": #{"age": 2, "size": 2}, "extra": 1, "more": 3, "path": [1, 9], "x": 2}"#);
    assert_eq!(live.reload().reset, ["p.body.size", "p.path"]);
}

#[test]
fn code_that_fails_leaves_no_trace() {
    let source = r#"size(20, 20); let list = [#{ n: 0 }];
        fn counter() { let n = 0; || { n += 1; n } }
        let next = counter();
        let mesh = Mesh(); let vbo = Vbo(#{ vertices: [[0, 0], [40, 0], [0, 40]], colors: ["red", "red", "red"] });
        fn draw() {
            list[0].n += 1; mesh.add_vertex(0, 0); vbo.draw();
            print([list[0].n, next.call(), mesh.vertex_count, vbo.uploads, clock.frame, random()]);
            // more
        }"#;
    let undisturbed = Live::new(source).run(1).printed().pop().unwrap();
    for also_the_set_up in ["", "print(0); background(255);"] {
        let mut live = Live::new(source);
        let broken = source.replace("// more", r#"vbo.write_colors(["blue", "blue", "blue"]); vbo.draw(); oops();"#);
        assert_eq!(live.save(&format!("{also_the_set_up} {broken}")).printed(), [undisturbed.as_str()]);
        assert_eq!((live.error_line(), live.pixel(5, 5)), (8, RED));
    }
}

#[test]
fn a_set_up_that_fails_leaves_the_old_version_running() {
    let mut live = counter();
    assert_eq!(live.edit("step = 1", "step = 1 / 0").printed(), ["count 4"]);
    assert_eq!(live.error_line(), 1);
}

#[test]
fn a_later_error_holds_the_picture_and_the_state_until_a_save() {
    let mut live = Live::new(
        "size(9, 9); let n = 0; fn draw() { n += 1; background(n * 10); if n == 3 { oops(); } print([n, clock.frame]); }",
    );
    assert_eq!(live.run(9).printed(), ["[1, 0]", "[2, 1]"]);
    assert_eq!((live.sketch.status().state, live.pixel(0, 0)), (State::Halted, [20, 20, 20, 255]));
    assert_eq!(live.edit("oops();", "").output(), "[4, 2]");
}

#[test]
fn a_vbo_edited_in_a_failed_frame_stays_in_step_with_the_gpu() {
    let mut live = Live::new(
        r#"size(9, 9); let v = Vbo(#{ vertices: [[0, 0], [40, 0], [0, 40]], colors: ["red", "red", "red"] });
        fn draw() { v.draw(); if clock.frame == 1 { v.write_colors(["blue", "blue", "blue"]); oops(); } }"#,
    );
    assert_eq!(live.run(1).pixel(4, 4), RED);
    assert_eq!(live.edit("clock.frame == 1", "false").pixel(4, 4), BLUE);
}

#[test]
fn a_sketch_that_is_broken_at_the_start_recovers() {
    for broken in ["let = ;", "oops();", "fn draw() { oops(); }"] {
        let mut live = Live::new(broken);
        assert_eq!(live.sketch.status().state, State::Halted);
        assert_eq!(live.save(COUNTER).output(), "set up | count 1");
    }
}

#[test]
fn restart_resets_state_clock_and_canvas() {
    let mut live = Live::new(&format!("{TRAIL} let n = 0; fn update() {{ n += 1; print([n, clock.frame]); }}"));
    live.run(2).printed();
    live.sketch.restart();
    assert_eq!((live.run(1).output(), live.pixel(15, 5)), ("[1, 0]".into(), BLUE));
}

#[test]
fn a_variable_that_returns_gets_its_value_back() {
    let mut live = counter();
    live.save("fn draw() { }").save("").assert_runs();
    assert_eq!(live.save(COUNTER).output(), "set up | count 4");
    live.save("");
    assert_eq!(live.save(&COUNTER.replace("count = 0", "count = 50")).output(), "set up | count 51");
}

#[test]
fn the_set_up_sees_the_clock_and_mouse_that_it_first_saw() {
    let mut live =
        Live::new("let n = clock.time + clock.frame + mouse.x; let k = 1; fn draw() { n += 1; print([n, mouse.x]); }");
    live.sketch.send(Event::MouseMoved { x: 50.0, y: 0.0 });
    assert_eq!(live.run(1).edit("k = 1", "k = 2").output(), "[3.0, 50.0]");
}

#[test]
fn a_resize_alone_resets_nothing() {
    let mut live = Live::new(
        "let x = width / 2; let y = width / 2; rect(width - 10, 0, 10, 10); fn draw() { x += 1; y += 1; print([x, y]); }",
    );
    live.sketch.resize(Viewport { width: 1000, height: 600, scale: 1.0 });
    assert_eq!(live.run(1).edit("y = width / 2", "y = width / 4").output(), "[403.0, 251.0]");
    assert_eq!([795, 995].map(|x| live.pixel(x, 5)), [WHITE, BLACK]);
}

#[test]
fn meshes_compare_by_content() {
    let mut live = Live::new(
        "let k = 1; let m = Mesh(#{ vertices: [[1, 1]] }); let v = Vbo(m); let all = [m, k];
        fn draw() { all[0].add_vertex(0, 0); print([m.vertex_count, v.uploads]); }",
    );
    assert_eq!(live.edit("k = 1", "k = 2").output(), "[3, 1]", "the new list holds the running mesh");
    assert_eq!(live.sketch.stats().work.sent.uploads, 0);
    assert_eq!(live.edit("k = 2", "k = 3").output(), "[4, 1]");
    assert_eq!(live.edit("[[1, 1]]", "[[2, 2]]").output(), "[2, 1]");
    assert_eq!(live.sketch.stats().work.sent.uploads, 1);
}

#[test]
fn kept_closures_run_the_new_code_wherever_they_move() {
    let source = r#"let jobs = [|| "first"]; let k = 1;
        fn update() { let born = clock.frame; if born == 0 { jobs.push(|| `old ${born} ${k}`); } }
        fn draw() { print(jobs.map(|job| job.call())); }"#;
    let mut live = Live::new(source);
    assert_eq!(live.save(&format!("\n\n{}", source.replace("k = 1", "k = 2"))).output(), r#"["first", "old 0 2"]"#);
    assert_eq!(live.edit("old", "new").output(), r#"["first", "new 0 2"]"#);
    assert_eq!(live.edit("let born", "let other = || 5; let born").output(), r#"["first", "new 0 2"]"#);
    assert_eq!(live.edit("first", "changed").output(), r#"["changed", "new 0 2"]"#);
    assert_eq!(live.edit("jobs.push(|| `new ${born} ${k}`);", "").output(), r#"["changed", "new 0 2"]"#);
}

#[test]
fn the_set_ups_drawing_is_repeated_only_if_it_changed() {
    let mut live = Live::new(TRAIL);
    live.edit("SHADE = 255", "SHADE = 0");
    assert_eq!([5, 15, 25].map(|x| live.pixel(x, 5)), [RED, BLACK, BLUE]);
    live.edit("background(0, 0, 255)", "background(0, 255, 0)");
    assert_eq!([5, 15, 25, 35].map(|x| live.pixel(x, 5)), [GREEN, GREEN, BLACK, GREEN]);
}

#[test]
fn a_still_starts_from_a_clear_canvas() {
    let mut live =
        Live::new("size(20, 10); Vbo(#{ vertices: [[0, 0], [10, 0], [10, 10], [0, 10]], mode: \"quads\" }).draw();");
    live.edit("Vbo", "translate(10, 0); Vbo");
    assert_eq!([5, 15].map(|x| live.pixel(x, 5)), [BLACK, WHITE]);
    let mut live = Live::new(TRAIL);
    live.edit("fn draw()", "fn unused()");
    assert_eq!((live.pixel(5, 5), live.sketch.status().state), (BLUE, State::Still));
}

#[test]
fn each_frame_starts_from_the_set_ups_style_and_no_transform() {
    let mut live = Live::new(
        "size(20, 10); fill(0, 255, 0); translate(10, 0); fn draw() { fill(255, 0, 0); rect(0, 0, 10, 10); translate(10, 0); }",
    );
    live.run(1).edit("fill(255, 0, 0);", "");
    assert_eq!([5, 15].map(|x| live.pixel(x, 5)), [GREEN, BLACK]);
}

#[test]
fn a_save_shows_during_a_pause() {
    let mut live = counter();
    live.sketch.set_paused(true);
    assert_eq!(live.edit("count $", "now $").run(3).output(), "now 4");
}

#[test]
fn any_run_of_edits_keeps_just_the_variables_whose_start_is_unchanged() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut live = Live::new("fn draw() { }");
    // For each variable that has ever existed: its start and its running value.
    let mut model: [Option<(u32, u32)>; 4] = [None; 4];
    let mut running: Vec<usize> = Vec::new();
    for _ in 0..150 {
        let mut starts: Vec<_> =
            (0..4).filter(|_| random.u8(..4) > 0).collect::<Vec<usize>>().into_iter().map(|v| (v, 0)).collect();
        starts.iter_mut().for_each(|(_, start)| *start = random.u32(..2) * 1000);
        random.shuffle(&mut starts);
        let fault = ["", "", "", "oops();", "let = ;"][random.usize(..5)];
        let lets: String = starts.iter().map(|(v, start)| format!("let v{v} = {start};\n")).collect();
        let body: String = starts.iter().map(|(v, _)| format!("v{v} += 1; print(v{v});")).collect();
        let printed = live.save(&format!("{lets} fn draw() {{ {body} {fault} }}")).printed();

        if fault.is_empty() {
            running = starts.iter().map(|(v, _)| *v).collect();
            for (v, start) in starts {
                model[v] = model[v].filter(|(before, _)| *before == start).or(Some((start, start)));
            }
        }
        let advance = |v: &usize| {
            let (_, value) = model[*v].as_mut().unwrap();
            *value += 1;
            value.to_string()
        };
        assert_eq!(printed, running.iter().map(advance).collect::<Vec<_>>());
        assert_eq!(live.sketch.status().error.is_some(), !fault.is_empty());
    }
}
