//! "Why is it slow?"

use crate::overlay::{overlay_on, settle};
use crate::support::{GPU, Live};
use egui_kittest::kittest::Queryable;
use kiln_live::{Inspect, Options, Sketch};

#[test]
fn the_expensive_loop_comes_first_both_ways() {
    let source = |turns: u32| {
        format!(
            "fn light() {{ for i in 0..20 {{ circle(i, 1, 1); }} }}
            fn wave(x) {{ let y = sin(x);
                y * y }}
            fn draw() {{
                light();
                let sum = [1, 2].map(|n| wave(n))[0];
                for i in 0..{turns} {{
                    sum += wave(i);
                    sum += cos(sum);
                }}
                light();
            }}"
        )
    };
    for (interpret, turns) in [(true, 3_000), (false, 30_000)] {
        let mut live = Live::prepare(&[("sketch.rhai", &source(turns))], |path, options| {
            Sketch::open(path, &GPU, Options { interpret, ..options })
        });
        live.sketch.inspect(Inspect { costs: true, ..Inspect::default() });
        live.run_until(|live| {
            let time = &live.sketch.status().costs.as_ref().unwrap().time;
            let has = |line| time.iter().any(|row| row.location.line == line);
            has(2)
                && has(9)
                && time[0].location.line == 7
                && time.iter().all(|row| row.location.line != 1 || row.cost < time[0].cost / 10)
        });
        assert_eq!(live.sketch.status().native_functions.is_empty(), interpret);
        live.sketch.inspect(Inspect::default());
        assert!(live.run(1).sketch.status().costs.is_none());
    }
}

#[test]
fn the_panel_names_the_line_behind_each_upload_and_broken_batch_with_a_hint() {
    let mut harness = overlay_on(
        "let mesh = Mesh(#{ vertices: zeros([3000, 2]) }); let calm = Vbo(mesh);
        fn draw() {
            mesh.vertices[0] = [clock.frame + 1, 0];
            mesh.draw();
            calm.write_vertices([[1, 1]], 0);
            for i in 0..30 {
                blend(if i % 2 == 0 { \"add\" } else { \"alpha\" });
                circle(i, 1, 1);
            }
            polygon([[0, 0], [9, 0], [9, 9], [0, 5]]);
            rect(0, 0, 1, 1);
        }",
    );
    harness.get_by_label("Why is it slow?").click();
    settle(&mut harness);
    let costs = harness.state().sketch.status().costs.clone().unwrap();
    assert_eq!(Vec::from_iter(costs.uploads.iter().map(|row| row.location.line)), [4, 10, 5]);
    assert_eq!(
        Vec::from_iter(costs.broken_batches.iter().map(|row| (row.location.line, row.cost))),
        [(8, 30), (10, 1), (11, 1)]
    );
    for part in ["make it a Vbo", "The blend mode has changed", "5  calm.write_vertices"] {
        assert!(harness.query_all_by_label_contains(part).count() > 0, "nothing says {part:?}");
    }
}
