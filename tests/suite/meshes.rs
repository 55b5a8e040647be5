use crate::support::{BLACK, Live, WHITE, assert_near, brightest, ink, picture};
use std::f64::consts::PI;

const MODES: [&str; 8] =
    ["triangles", "triangle_strip", "triangle_fan", "quads", "lines", "line_strip", "line_loop", "points"];

fn drawn(points: &str, mode: &str, style: &str) -> kiln_live::image::RgbaImage {
    picture(&format!("{style} Mesh(#{{ vertices: {points}, mode: \"{mode}\" }}).draw();"))
}

#[test]
fn each_mode_reads_the_corners_of_a_square_in_its_own_way() {
    let areas = [800.0, 1200.0, 1600.0, 1600.0, 320.0, 480.0, 640.0, 16.0 * PI];
    for (mode, area) in MODES.into_iter().zip(areas) {
        assert_near(
            ink(&drawn("[[20, 20], [60, 20], [60, 60], [20, 60]]", mode, "stroke_width(4);")),
            area,
            1.0 + area * 0.03,
        );
    }
}

#[test]
fn vertices_left_over_are_ignored() {
    assert_eq!(ink(&drawn("[[0, 0], [10, 0], [10, 10], [0, 10], [50, 50], [90, 50], [90, 90]]", "quads", "")), 100.0);
    for mode in &MODES[..7] {
        assert_eq!(ink(&drawn("[[50, 50]]", mode, "stroke_width(9);")), 0.0);
    }
}

#[test]
fn a_mesh_a_vbo_indices_and_ranges_all_agree() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut live = Live::new("");
    for round in 0..96 {
        let (mode, wireframe) = (MODES[round % 8], round % 3 == 0);
        let points: Vec<_> = (0..9).map(|i| [i * 11 + random.u32(..9), random.u32(5..95)]).collect();
        let colors: Vec<_> = (0..9).map(|_| [(); 4].map(|()| random.u8(60..))).collect();
        let mut order: Vec<usize> = (0..9).collect();
        random.shuffle(&mut order);
        let first = random.usize(..4);
        let part = &order[first..first + random.usize(3..=9 - first)];
        let arrays = |picked: &[usize]| {
            let (points, colors): (Vec<_>, Vec<_>) = picked.iter().map(|&i| (points[i], colors[i])).unzip();
            format!("vertices: {points:?}, colors: {colors:?}, mode: {mode:?}")
        };
        let (all, range) = (arrays(&[0, 1, 2, 3, 4, 5, 6, 7, 8]), format!("first: {first}, count: {},", part.len()));
        let ways = [
            (format!("Mesh(#{{ {} }})", arrays(part)), ""),
            (format!("Vbo(#{{ {} }})", arrays(&order)), &range),
            (format!("Vbo(Mesh(#{{ {all}, indices: {order:?} }}))"), &range),
            (format!("Mesh(#{{ {all}, indices: {part:?} }})"), ""),
        ];
        let pictures = ways.map(|(mesh, range)| {
            live.save(&format!("size(100, 100); stroke_width(3); {mesh}.draw(#{{ {range} wireframe: {wireframe} }});"))
                .assert_runs();
            live.pixels()
        });
        assert!(pictures.iter().all(|other| *other == pictures[0]), "round {round}, {mode}");
    }
}

#[test]
fn building_by_vertex_and_editing_in_place_match_building_in_bulk() {
    let bulk =
        picture(r#"Mesh(#{ vertices: [[0, 0], [90, 0], [0, 90]], colors: ["red", [0, 255, 0], Color(9)] }).draw();"#);
    let by_vertex = picture(
        r#"let m = Mesh(); m.add_vertex(7, 7); m.draw(); m.clear();
        fn fill_in(mesh) { mesh.add_vertex(0, 0, 5); mesh.add_vertex(vec2(90, 0)); mesh.add_vertex([5, 5]); }
        fill_in(m); m.add_color("red"); m.add_color(0, 255, 0); m.add_color(0);
        m.vertices[2] = [0, 80]; m.vertices[2].y += 10; m.colors[2] = 9;
        m.draw();"#,
    );
    assert!(bulk == by_vertex && brightest(&bulk) > 240);
}

#[test]
fn the_tint_multiplies_the_colours() {
    let drawn = picture(
        "tint(255, 128, 0); fill(0); Mesh(#{ vertices: [[0, 0], [90, 0], [0, 90]], colors: [200, 200, 200] }).draw();",
    );
    assert_eq!(drawn.get_pixel(9, 9).0, [200, 100, 0, 255]);
}

#[test]
fn joins_are_mitred_up_to_a_limit() {
    let square = drawn("[[20, 80], [20, 20], [80, 20]]", "line_strip", "stroke_width(10);");
    assert_eq!([(15, 15), (14, 14)].map(|(x, y)| square.get_pixel(x, y).0), [WHITE, BLACK]);
    let top = |spread: u32| {
        let peak = drawn(
            &format!("[[{}, 90], [50, 40], [{}, 90]]", 50 - spread, 50 + spread),
            "line_strip",
            "stroke_width(10);",
        );
        peak.enumerate_pixels().find(|(.., pixel)| pixel[0] > 127).unwrap().1
    };
    assert!((21..=25).contains(&top(15)), "a mitre of 3.5 half widths is kept: {}", top(15));
    assert!((39..=40).contains(&top(10)), "one of 5.1 is cut off: {}", top(10));
}

#[test]
fn a_translucent_line_has_no_seams_or_overlaps_at_its_joins() {
    let style = "stroke_width(8); tint(255, 100);";
    let ring = format!(
        "{:?}",
        (0..200).map(|i| [f64::cos, f64::sin].map(|f| 50.0 + 30.0 * f(f64::from(i) * PI / 100.0))).collect::<Vec<_>>()
    );
    for (points, length) in
        [(ring.as_str(), 60.0 * PI), ("[[20, 20], [80, 20], [80, 20], [80, 80], [20, 80], [20, 20]]", 240.0)]
    {
        let line = drawn(points, "line_loop", style);
        assert_eq!(brightest(&line), 100);
        assert_near(ink(&line) * 2.55, length * 8.0, 6.0);
    }
}

#[test]
fn points_are_round_and_widths_ignore_the_transform() {
    let dot = drawn("[[5, 10]]", "points", "scale(10, 5); stroke_width(40);");
    assert_near(ink(&dot), PI * 400.0, 3.0);
    assert_eq!([(50, 32), (33, 33)].map(|(x, y)| dot.get_pixel(x, y).0), [WHITE, BLACK]);
}

#[test]
fn a_wireframe_strokes_each_shared_edge_once() {
    let squares = [
        "vertices: [[10, 10], [90, 10], [90, 90], [10, 90]], indices: [0, 1, 2, 2, 3, 0]",
        "vertices: [[10, 10], [90, 10], [90, 90], [90, 90], [10, 90], [10, 10]]",
        r#"vertices: [[90, 10], [10, 10], [90, 90], [10, 90]], mode: "triangle_strip""#,
    ];
    for square in squares {
        let wires =
            picture(&format!("stroke_width(4); tint(255, 100); Mesh(#{{ {square} }}).draw(#{{ wireframe: true }});"));
        assert_eq!([(50, 50), (50, 10), (70, 30)].map(|(x, y)| wires.get_pixel(x, y)[0]), [100, 100, 0], "{square}");
    }
}

#[test]
fn only_the_arrays_that_changed_are_uploaded_again() {
    let mut live = Live::new(
        "let m = Mesh(#{ vertices: [[0, 0], [9, 0], [0, 9]], colors: [1, 2, 3] });
        fn draw() {
            if clock.frame == 2 { m.colors[0] = 9; }
            m.vertices.len(); m.vertices = m.vertices; m.draw(); m.draw();
            print([m.uploads, m.uploaded_bytes]);
        }",
    );
    assert_eq!(live.run(3).output(), "[2, 48] | [2, 48] | [3, 60] | [3, 60]");
}

#[test]
fn smooth_multisamples_mesh_edges_and_keeps_what_was_painted() {
    let mut live = Live::new(
        "size(100, 100); rect(90, 90, 9, 9);
        fn draw() { smooth(clock.frame == 1); translate(clock.frame * 40, 0); Mesh(#{ vertices: [[0, 0], [37, 9], [5, 80]] }).draw(); }",
    );
    let partial = |live: &mut Live| live.pixels().pixels().filter(|pixel| (1..255).contains(&pixel[0])).count();
    assert_eq!(partial(&mut live), 0);
    assert!(partial(live.run(1)) > 80);
    assert_eq!(live.run(1).pixel(95, 95), WHITE);
}
