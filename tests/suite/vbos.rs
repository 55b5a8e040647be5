use crate::support::{BLACK, BLUE, GREEN, Live, RED, WHITE, output};

#[test]
fn a_large_vbo_is_sent_once_and_a_partial_write_sends_only_itself() {
    let mut live = Live::new(
        r#"size(8, 8); let points = []; let colors = []; let band = [];
        points.pad(100_000, [1, 1]); colors.pad(100_000, [1, 2, 3]); band.pad(8_500, Color(255));
        let v = Vbo(#{ vertices: points, colors: colors, mode: "triangle_strip" });
        fn draw() {
            if clock.frame == 3 { v.write_colors(band, 500); }
            for i in 0..8 { rotate(1); tint(i); v.draw(); }
            print([v.uploads, v.uploaded_bytes]);
        }"#,
    );
    assert_eq!(live.run(2).output(), ["[2, 1600000]"; 3].join(" | "));
    let idle = live.sketch.stats().work;
    assert_eq!(
        (idle.draw_calls, idle.vertices, idle.sent.uploads),
        (1, 800_000, 1),
        "only the eight transforms are sent"
    );
    assert_eq!(live.run(1).output(), "[3, 1634000]");
    assert_eq!(live.sketch.stats().work.sent.bytes - idle.sent.bytes, 34_000);
    assert_eq!(live.sketch.stats().total_sent.bytes, 1_634_000 + 4 * idle.sent.bytes);
}

#[test]
fn drawing_never_adds_to_the_count_in_any_mode() {
    let mut live = Live::new(
        r#"let v = Vbo(#{ vertices: [[0, 0], [9, 0], [9, 9], [0, 9]], tex_coords: [[0, 0], [0, 0], [0, 0], [0, 0]], indices: [0, 1, 2, 3] });
        fn draw() {
            for mode in ["triangles", "triangle_strip", "triangle_fan", "quads", "lines", "line_strip", "line_loop", "points"] {
                v.draw(#{ mode: mode }); v.draw(#{ mode: mode, wireframe: true });
            }
            print([v.uploads, v.uploaded_bytes]);
        }"#,
    );
    assert_eq!(live.run(1).output(), "[3, 96] | [3, 96]");
    assert_eq!(live.sketch.stats().work.sent.uploads, 1);
}

#[test]
fn each_draw_keeps_the_data_that_it_was_drawn_with() {
    for mode in ["triangles", "triangle_fan", "line_loop", "points"] {
        let mut live = Live::new(&format!(
            r#"size(120, 20); stroke_width(8);
            let points = [[4, 4], [16, 4], [4, 16]];
            let v = Vbo(#{{ vertices: points, mode: "{mode}" }});
            fn show() {{ v.draw(); translate(20, 0); }}
            fn draw() {{
                background(0); v.upload_vertices(points); v.upload_indices([0, 1, 2]); v.upload_colors([]); show();
                v.upload_colors(["red", "red", "red"]); show();
                v.write_colors(["lime", "lime", "lime"], 0); show();
                v.write_colors(["blue"], 0); v.write_colors(["blue", "blue"], 1); show();
                v.write_indices([1], 0); show();
                v.write_indices([0], 0); v.write_vertices([[16, 16]], 0); show();
            }}"#
        ));
        for _ in 0..3 {
            live.assert_runs();
            assert_eq!(
                [0, 1, 2, 3, 4, 5].map(|i| live.pixel(i * 20 + 5, 5)),
                [WHITE, RED, GREEN, BLUE, BLACK, BLACK],
                "{mode}"
            );
            live.run(1);
        }
    }
}

#[test]
fn strokes_reach_the_far_end_of_a_long_vbo_and_see_writes_there() {
    let mut live = Live::new(
        r#"size(20, 10); stroke_width(6); let points = []; points.pad(120_000, [5, 5]);
        let v = Vbo(#{ vertices: points, mode: "points" });
        fn draw() { background(0); v.draw(#{ first: 119_999 }); v.write_vertices([[15, 5]], 119_999); }"#,
    );
    assert_eq!([5, 15].map(|x| live.pixel(x, 5)), [WHITE, BLACK]);
    assert_eq!([5, 15].map(|x| live.run(1).pixel(x, 5)), [BLACK, WHITE]);
}

#[test]
fn a_vbo_copies_its_mesh_and_options_replace_parts_of_it() {
    let source = r#"let m = Mesh(#{ vertices: [[0, 0], [1, 1]], colors: [1, 2], mode: "lines" });
        let v = Vbo(m, #{ indices: [1, 0, 1] }); m.clear();
        print([v.mode, v.vertex_count, v.index_count, v.uploads]);
        v.mode = "points"; v.upload_vertices([[0, 0], [1, 1], [2, 2]]); v.upload_colors([1, 2, 3]); v.draw();
        print(v);"#;
    assert_eq!(output(source), r#"["lines", 2, 3, 3] | Vbo(3 vertices, points)"#);
}

#[test]
fn each_mesh_has_a_row_under_the_name_that_holds_it() {
    let mut live = Live::new(
        "fn dot() { Mesh(#{ vertices: [[0, 0]], mode: \"points\" }) }
        let solo = Vbo(dot()); let scene = #{ parts: [dot()] };
        fn draw() {
            if clock.frame == 1 { scene.parts.push(dot()); }
            for part in scene.parts { part.draw(); }
            for i in 0..2 { let passing = Mesh(#{ vertices: [[0, 0], [1, 1]], mode: \"lines\" }); passing.draw(); }
        }",
    );
    let rows = &live.run(2).sketch.status().meshes;
    let rows: Vec<_> = rows.iter().map(|row| (&*row.name, row.draws, row.last_frame.bytes, row.total.bytes)).collect();
    assert_eq!(
        rows,
        [
            ("solo", 0, 0, 12),
            ("scene.parts[0]", 1, 0, 12),
            ("scene.parts[1]", 1, 0, 12),
            ("passing, line 6", 2, 48, 144)
        ]
    );
}
