//! `shade`, which recolours the built-in drawing.

use crate::support::{Live, assert_color, picture};

const DRAWINGS: [&str; 9] = [
    "circle(50, 50, 33.3);",
    "stroke(255); stroke_width(3); ellipse(50, 50, 40, 20); no_fill(); rect(5.5, 5.5, 20, 20);",
    "triangle(10, 10, 90, 30, 40, 90); line(3, 90, 95, 70);",
    "polygon([[10, 10], [90, 20], [50, 50], [70, 90]]);",
    "polyline([[10, 10], [90, 20], [50, 50]]);",
    r#"text("Shade", 10, 50);"#,
    r#"text_size(150); text("S", 10, 100);"#,
    "rotate(0.2); Image(full([4, 4], 255)).draw(30, 10, 50, 50);",
    r#"let m = Mesh(#{ vertices: [[10, 10], [90, 30], [40, 90]] }); m.draw(#{ wireframe: true }); scale(0.5); m.draw();"#,
];

#[test]
fn a_material_recolours_everything_and_keeps_its_edges() {
    for source in [
        "vec4 shade(Material m) { return vec4(0, m.color.r, 0, 1); }",
        "fn shade(m: Material) -> vec4f { return vec4f(0, m.color.r, 0, 1); }",
    ] {
        for drawing in DRAWINGS {
            let (plain, shaded) = (picture(drawing), picture(&format!("with Shader(`{source}`) {{ {drawing} }}")));
            let differing = plain
                .pixels()
                .zip(shaded.pixels())
                .filter(|(plain, shaded)| shaded[0] != 0 || plain[0].abs_diff(shaded[1]) > 2);
            assert_eq!(differing.count(), 0, "{drawing}");
        }
    }
}

#[test]
fn uv_runs_across_each_thing() {
    let square = "[[20, 20], [80, 20], [80, 80], [20, 80]]";
    let drawings = [
        "rect(20, 20, 60, 60);".to_owned(),
        "circle(50, 50, 30);".into(),
        "triangle(20, 80, 80, 80, 65, 20);".into(),
        "Image(9, 9).draw(20, 20, 60, 60);".into(),
        format!("polygon({square});"),
        format!("Mesh(#{{ vertices: {square}, mode: \"quads\" }}).draw();"),
        "scale(2); polygon([[10, 10], [40, 10], [40, 40], [10, 40]]);".into(),
    ];
    let shaded = |drawing: &str| {
        picture(&format!("with Shader(`vec4 shade(Material m) {{ return vec4(m.uv, 0, 1); }}`) {{ {drawing} }}"))
    };
    for drawing in drawings {
        assert_eq!(shaded(&drawing).get_pixel(64, 44).0, [189, 104, 0, 255], "{drawing}");
    }
    assert_color(
        shaded("translate(100, 0); rotate(PI / 2); circle(50, 50, 30);").get_pixel(64, 44).0,
        [104, 66, 0, 255],
    );
    let text = shaded(r#"text_size(28); text("HHHHH", 0, 60);"#);
    let reddest = |columns: std::ops::Range<u32>| columns.map(|x| text.get_pixel(x, 45)[0]).max().unwrap();
    assert!(reddest(0..20) < 55 && (100..160).contains(&reddest(40..60)) && reddest(80..100) > 200);
}

#[test]
fn a_material_knows_the_place_the_time_and_the_mouse() {
    let mut live = Live::new(
        "size(200, 100); let s = Shader(`vec4 shade(Material m) { return vec4(m.position.y / m.resolution.y, m.time, m.mouse.y / 255., m.color.a); }`);
        fn draw() { background(0); with s { rect(0, 0, 200, 100); } }",
    );
    live.sketch.resize(kiln_live::Viewport { width: 400, height: 200, scale: 1.0 });
    live.sketch.send(kiln_live::Event::MouseMoved { x: 5.0, y: 30.0 });
    assert_color(live.run(12).pixel(9, 40), [52, 51, 30, 255]);
}

#[test]
fn shapes_text_and_meshes_still_batch() {
    let mut live = Live::new(
        r#"let s = Shader(`uniform float k; vec4 shade(Material m) { return m.color * k + m.time; }`);
        let v = Vbo(#{ vertices: [[0, 0], [9, 0], [0, 9]] });
        fn draw() { with s {
            for i in 0..100 { fill(i); s["k"] = 1; circle(i, 9, 4); text("a", i, 9); }
            for i in 0..100 { tint(i); translate(1, 0); v.draw(); }
            for i in 0..100 { fill(i); polygon([[0, 0], [9, 0], [0, 9]]); }
        } }"#,
    );
    live.run(1).assert_runs();
    assert_eq!(live.sketch.stats().work.draw_calls, 3);
}
