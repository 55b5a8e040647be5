//! No slip, preview or control costs a sketch its state.

use crate::support::{GPU, Live, RED};
use kiln_live::{Budget, Event, MouseButton, Options, ParamValue, Sketch, State, Viewport};

const DOTS: &str = "let dots = [];
fn mouse_pressed() { dots.push(#{ x: 5 }); }
fn draw() { for dot in dots { circle(dot.x, 5, 20); } print(dots.len()); }";

fn click(live: &mut Live, times: usize) {
    for _ in 0..times {
        live.sketch.send(Event::MousePressed(MouseButton::Left));
        live.sketch.send(Event::MouseReleased(MouseButton::Left));
    }
    live.run(1).printed();
}

fn cure(live: &Live) -> String {
    live.error().cure.unwrap()
}

#[test]
fn a_typo_that_only_kept_state_reaches_is_an_error_and_the_state_stays() {
    for (right, typo) in [
        ("circle", "cirlce"),
        ("dot.x", "dot.xx"),
        ("(dot.x", "(dto.x"),
        (", 20)", ")"),
        ("circle", "fill(\"glod\"); circle"),
    ] {
        for also_the_set_up in ["", "let other = 1;"] {
            let mut live = Live::new(DOTS);
            click(&mut live, 5);
            assert_eq!(live.save(&format!("{also_the_set_up} {}", DOTS.replace(right, typo))).printed(), ["5"]);
            assert_eq!((live.error_line(), live.sketch.status().state), (3, State::Running));
            assert!(!cure(&live).contains("Restart"), "a misspelt name fails on any state: {}", live.error());
            assert_eq!(live.save(DOTS).output(), "5");
        }
    }
}

#[test]
fn where_the_state_may_be_the_cause_the_error_says_so_and_a_restart_runs_the_new_version() {
    let mut live = Live::new(&format!("let untouched = 1; {DOTS} fn update() {{ untouched + 1 }}"));
    click(&mut live, 2);
    assert_eq!(live.edit("x: 5", "x: 5, y: 7").edit("dot.x, 5", "dot.x, dot.y").printed(), ["2"]);
    assert!(cure(&live).contains("the state kept in `dots`. If so, Restart"), "{}", live.error());
    live.sketch.restart();
    click(&mut live, 1);
    assert_eq!(live.run(1).output(), "1");
    assert!(live.sketch.status().source.as_ref().unwrap().contains("dot.y"));
}

#[test]
fn a_key_that_old_items_lack_points_at_the_state_in_a_later_frame_too() {
    let mut live = Live::new(DOTS);
    click(&mut live, 1);
    live.edit("x: 5 });", "x: 5, y: 7 }); print(dots[0].y);").assert_runs();
    click(&mut live, 1);
    assert!(cure(&live).contains("state kept from before a save"), "{}", live.error());
}

#[test]
fn a_picture_that_a_slip_cleared_comes_back_with_the_undo() {
    let source = r#"size(30, 10); background(param("paper", 20, 0, 255)); fn draw() { if clock.frame == 1 { fill("red"); rect(0, 0, 10, 10); } }"#;
    let mut live = Live::new(source);
    let painted = live.run(9).pixels();
    assert_eq!(live.pixel(5, 5), RED);
    let slips = [
        source.replace("draw", "drow"),
        String::new(),
        source.replace("background", "print"),
        source.replace("20", "2"),
    ];
    for slip in &slips {
        assert_ne!(live.save(slip).save(&slips[3].replace('2', "3")).run(1).pixel(5, 5), RED);
        assert!(live.save(source).pixels() == painted, "{slip}");
    }
    for paper in [21, 22, 23, 22, 21, 20] {
        live.sketch.set_param("paper", ParamValue::Integer(paper));
        assert_eq!(live.run(1).pixel(5, 5) == RED, paper == 20);
    }
    live.save(&slips[3]).sketch.restart();
    live.run(3).save(&source.replace("== 1", "== 0"));
    assert_eq!(live.pixel(5, 5), [20, 20, 20, 255], "a restart forgets it");
}

#[test]
fn a_variable_that_is_made_a_constant_and_back_keeps_its_value() {
    let mut live = Live::new("let n = 0; fn mouse_pressed() { n += 1; } fn draw() { print(n); }");
    click(&mut live, 3);
    assert_eq!(live.save("const n = 0; fn draw() { print(n); }").output(), "0");
    assert_eq!(live.save("let n = 0; fn draw() { print(n); }").output(), "3");
}

#[test]
fn a_preview_leaves_the_state_as_it_found_it() {
    let source = r#"size(20, 20); let count = 0; let list = [#{ n: 0 }]; let mesh = Mesh(); let image = Image(1, 1);
        fn counter() { let n = 0; || { n += 1; n } }
        let next = counter();
        let vbo = Vbo(#{ vertices: [[0, 0], [9, 0], [0, 9]], colors: ["red", "red", "red"] });
        let layer = Fbo(4, 4);
        fn draw() {
            count += 1; list[0].n += 1; mesh.add_vertex(0, 0);
            if clock.frame == 1 { image.set_pixel(0, 0, "red"); fill("red"); rect(15, 15, 5, 5); with layer { background("red"); } }
            // more
            vbo.draw(); layer.draw(10, 0); image.draw(0, 10, 4, 4);
            print([count, list, next.call(), mesh.vertex_count, clock.frame, random()]);
        }"#;
    let mut undisturbed = Live::new(source);
    undisturbed.run(2).printed();
    let expected = (undisturbed.run(1).output(), undisturbed.pixels());
    assert_eq!([(2, 2), (11, 1), (1, 11), (17, 17)].map(|(x, y)| undisturbed.pixel(x, y)), [RED; 4]);
    let spoiling = r#"list.push(1); background(90); vbo.write_colors(["blue", "blue", "blue"]);
        image.set_pixel(0, 0, "blue"); with layer { background("blue"); }"#;
    let older_versions = [
        source.replace("// more", spoiling),
        source.replace("count = 0", "count = 7").replace("size(20, 20);", "size(8, 30); background(50);"),
        source.replace("list[0].n += 1", "list[0].missing += 1"),
        "let list = 5;".to_owned(),
        "let = ;".to_owned(),
    ];
    for older in &older_versions {
        for restarts in [false, true] {
            let mut live = Live::new(source);
            live.run(2).sketch.preview(&older_versions[0]);
            live.run(2).sketch.preview(older);
            assert!(live.run(2).sketch.status().is_preview, "also one that fails: {older}");
            if restarts {
                live.sketch.restart();
            }
            live.run(2).printed();
            live.sketch.reload();
            assert_eq!(live.run(1).output(), expected.0, "{older}");
            assert!(live.pixels() == expected.1, "{older}");
        }
    }
}

#[test]
fn a_preview_runs_on_the_running_state() {
    let mut live = Live::new(DOTS);
    click(&mut live, 4);
    live.sketch.preview(&DOTS.replace("print(dots.len())", "print(dots.pop()); print(dots.len() * 10)"));
    assert_eq!(live.run(1).output(), r#"#{"x": 5} | 30"#);
    assert_eq!(live.save(&DOTS.replace("print(", "print(100 + ")).output(), "104");
}

#[test]
fn a_preview_saves_no_file() {
    let source = r#"Image(1, 1).save("print.png");"#;
    let mut live = Live::new(source);
    live.sketch.preview(&source.replace("1, 1", "2, 2"));
    live.run(1).assert_runs();
    assert_eq!(kiln_live::image::open(live.folder.path().join("print.png")).unwrap().width(), 1);
    assert_eq!(live.save(r#"print(Image("print.png").width);"#).output(), "1.0");
}

#[test]
fn a_control_that_does_not_suit_the_state_leaves_it_alone() {
    let mut live = Live::new(
        r#"let shown = param("shown", 1, 0, 9); let dots = [];
        fn mouse_pressed() { dots.push(dots.len()); }
        fn draw() { if dots.len() > 0 { dots[shown]; } print(dots.len()); }"#,
    );
    click(&mut live, 3);
    live.sketch.set_param("shown", ParamValue::Integer(8));
    assert_eq!(live.run(1).printed(), ["3"]);
    assert_eq!(live.error_line(), 3);
    live.sketch.set_param("shown", ParamValue::Integer(2));
    assert_eq!(live.run(1).output(), "3");
}

#[test]
fn a_control_that_is_moved_back_brings_back_what_it_reset() {
    let mut live = Live::new(
        r#"let cells = []; cells.pad(param("cells", 2, 1, 99), 0);
        fn mouse_pressed() { cells[0] += 1; } fn draw() { print([cells.len(), cells[0]]); }"#,
    );
    click(&mut live, 6);
    live.run(5).printed();
    for cells in (3..20).chain((3..19).rev()) {
        live.sketch.set_param("cells", ParamValue::Integer(cells));
        assert_eq!(live.run(1).output(), format!("[{cells}, 0]"));
    }
    live.sketch.set_param("cells", ParamValue::Integer(2));
    assert_eq!(live.run(1).output(), "[2, 6]");
}

#[test]
fn running_out_of_memory_costs_only_the_variable_that_filled_it() {
    use std::cell::Cell;
    thread_local!(static IS_FULL: Cell<bool> = const { Cell::new(false) });
    let budget = Budget { time: None, memory: Some((1 << 20, || if IS_FULL.get() { usize::MAX } else { 0 })) };
    for (filling, kept) in [("", "[3, 3]"), ("junk.pad(99_999, 0);", "[3, 1]")] {
        let source = format!(
            "let n = 0; let junk = []; fn draw() {{ n += 1; junk.push(0); print([n, junk.len()]); if n == 2 {{ {filling} }} }}"
        );
        let mut live = Live::prepare(&[("sketch.rhai", &source)], |path, options| {
            Sketch::open(path, &GPU, Options { budget, ..options })
        });
        live.run(2);
        IS_FULL.set(true);
        assert!(live.run(1).error().message.contains("more than 1 MiB"));
        assert_eq!(cure(&live).contains("starts `junk` afresh"), !filling.is_empty());
        IS_FULL.set(false);
        assert_eq!(live.save(&source).output(), kept);
    }
}

/// Ways to get a sketch wrong. Some show only on state that has been clicked into being.
const SLIPS: [(&str, &str); 7] = [
    ("circle(", "cirlce("),
    ("item.x,", "item.x + [],"),
    ("item.x,", "item.y,"),
    ("in v", "in w"),
    (".len()", ".len(;"),
    ("#{ x: ", "#{ x: 1 / 0 + "),
    ("fn draw() {", "fn draw() { v0.clear(); v1.clear(); v2.clear(); oops();"),
];

#[test]
fn over_good_mistyped_and_undone_saves_a_variable_loses_its_value_only_with_its_start() {
    // Each variable is a list whose start is that many random items. A click adds one more to each.
    type Starts = [Option<usize>; 3];
    let text = |starts: &Starts, shade: u8| {
        let mut parts = [String::new(), String::new(), String::new()];
        for (v, start) in starts.iter().enumerate().filter_map(|(v, start)| Some((v, (*start)?))) {
            parts[0] += &format!("let v{v} = [{}];\n", "#{ x: random() }, ".repeat(start));
            parts[1] += &format!("v{v}.push(#{{ x: 1 }});");
            parts[2] += &format!("for item in v{v} {{ circle(item.x, 5, 5); }} print(v{v}.len());");
        }
        let [lets, pushes, draws] = parts;
        format!("{lets} fn mouse_pressed() {{ {pushes} }} fn draw() {{ fill({shade}); {draws} }}")
    };
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut running: Starts = [Some(0); 3];
        let mut live = Live::new(&text(&running, 0));
        let mut saved = vec![running];
        // For each variable: its start, and its length now.
        let mut model = [(0, 0); 3];
        for _ in 0..40 {
            click(&mut live, 1);
            (0..3).filter(|v| running[*v].is_some()).for_each(|v| model[v].1 += 1);
            let mut starts = *random.choice(&saved).unwrap();
            if random.bool() {
                starts[random.usize(..3)] = random.choice([None, Some(0), Some(0), Some(1)]).unwrap();
            }
            let (right, wrong) = SLIPS.get(random.usize(..2 * SLIPS.len())).copied().unwrap_or(("", ""));
            let source = text(&starts, random.u8(..)).replace(right, wrong);
            let printed = live.save(&source).printed();
            if live.sketch.status().error.is_none() {
                running = starts;
                saved.push(starts);
                for (v, start) in starts.iter().enumerate().filter_map(|(v, start)| Some((v, (*start)?))) {
                    model[v] = if model[v].0 == start { model[v] } else { (start, start) };
                }
            }
            assert!(live.sketch.status().error.is_none() || !wrong.is_empty(), "{}", live.error());
            let expected: Vec<_> = (0..3).filter(|v| running[*v].is_some()).map(|v| model[v].1.to_string()).collect();
            assert_eq!(printed, expected, "seed {seed}: {source}");
            // A slip that nothing has reached yet must not be left to stop the next click.
            if !wrong.is_empty() {
                live.save(&text(&running, 0)).assert_runs();
            }
        }
    }
}

#[test]
fn over_good_mistyped_and_undone_saves_a_still_equals_its_render() {
    const STATEMENTS: [&str; 16] = [
        "let a = random(N);",
        "let b = [random(), random(N)]; rect(b[1], 3, 4, 4);",
        "let c = width / N; line(c, 0, c, 40);",
        "circle(random(40), random(40), N / 4);",
        "for i in 0..N { fill(random(255), 90, 9); rect(random(40), random(40), 3, 3); }",
        "for i in 0..N { fill(\"red\"); circle(random(40), i, 2); }",
        "random_seed(N);",
        "circle(noise(N) * 40, 20, 3);",
        "background(N * 5, 40);",
        "stroke(255, N * 5, 0);",
        "translate(N / 9.0, random(2));",
        "let layer = Fbo(20, 20); with layer { circle(random(20), N, 6); } layer.draw(N, 0);",
        "let vbo = Vbo(#{ vertices: random_array([3, 2]) * N }); vbo.draw();",
        "let image = Image(3, 3); image.set_pixel(1, 1, N * 6); image.draw(20, 20, 9, 9);",
        "text(N, 4, 30);",
        "let m = #{ x: random(40), y: N }; m.x += 1; circle(m.x, m.y, 2);",
    ];
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut live = Live::new("size(40, 40);");
        live.sketch.resize(Viewport { width: 40, height: 40, scale: 1.0 });
        let mut saved = vec![vec!["size(40, 40);".to_owned()]];
        for _ in 0..25 {
            // Going on from an earlier version undoes those after it.
            let mut lines = if random.u8(..4) == 0 { random.choice(&saved) } else { saved.last() }.unwrap().clone();
            let statement = random.choice(STATEMENTS).unwrap().replace('N', &random.u8(2..40).to_string());
            let at = random.usize(..lines.len());
            match random.u8(..4) {
                0 if !lines[at].starts_with("size") => drop(lines.remove(at)),
                1 if !lines[at].starts_with("size") => lines[at] = statement,
                _ => lines.insert(at + random.usize(..2), statement),
            }
            let source = lines.join("\n");
            if random.u8(..3) == 0 {
                live.save(&format!("{source} {}", ["oops();", "let = ;"][random.usize(..2)])).error();
            }
            live.save(&source).assert_runs();
            assert!(live.pixels() == Live::new(&source).pixels(), "seed {seed}:\n{source}");
            saved.push(lines);
        }
    }
}
