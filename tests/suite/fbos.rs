use crate::support::{BLACK, BLUE, GPU, Live, RED, WHITE, output, picture};
use kiln_live::{Sketch, image};

const FORMATS: [&str; 3] = ["rgba8", "rgba16f", "rgba32f"];

#[test]
fn translucent_drawing_looks_the_same_through_a_clear_fbo() {
    let drawing = r#"fill(255, 0, 0, 90); stroke(0, 0, 255, 150); stroke_width(5); circle(40, 40, 30); polygon([[9, 9], [90, 30], [50, 90]]);
        no_stroke(); text_size(30); text("Hi", 20, 80); tint(0, 255, 0, 99); Mesh(#{ vertices: [[0, 50], [99, 50], [50, 0]] }).draw(); tint(255);"#;
    let direct = picture(&format!("background(230, 220, 90); {drawing}"));
    for format in FORMATS {
        let layered = picture(&format!(
            "background(230, 220, 90); let f = Fbo(100, 100, #{{ format: {format:?} }}); with f {{ {drawing} }} f.draw(0, 0);"
        ));
        assert!(direct.iter().zip(layered.iter()).all(|(a, b)| a.abs_diff(*b) <= 3), "{format}");
    }
}

#[test]
fn an_fbo_is_read_and_saved_upright_with_straight_alpha() {
    for format in FORMATS {
        let mut live = Live::new(&format!(
            r#"let f = Fbo(2, 2, #{{ format: {format:?} }}); print(f.pixels.sum());
            with f {{ fill(255, 0, 0, 102); rect(0, 0, 1, 1); }}
            print(round(f.pixels[0])); f.save("f.png");"#
        ));
        assert_eq!(live.output(), "0.0 | array([[255, 0, 0, 102], [0, 0, 0, 0]])", "{format}");
        assert_eq!(
            image::open(live.folder.path().join("f.png")).unwrap().to_rgba8().get_pixel(0, 0).0,
            [255, 0, 0, 102]
        );
    }
}

#[test]
fn fbos_nest_and_each_has_its_own_coordinates() {
    let drawn = picture(
        r#"let outer = Fbo(20, 20); let inner = Fbo(10, 10); translate(50, 50);
        fn early() { with inner { clear("blue"); return; } }
        with outer { fill("red"); rect(0, 0, 10, 10); translate(10, 10); early(); inner.draw(0, 0); }
        outer.draw(0, 0); fill(255); rect(-50, -50, 5, 5);"#,
    );
    assert_eq!([(55, 55), (65, 65), (65, 55), (2, 2)].map(|(x, y)| drawn.get_pixel(x, y).0), [RED, BLUE, BLACK, WHITE]);
}

#[test]
fn floats_keep_what_bytes_would_lose() {
    let source = |format| {
        format!(
            r#"let f = Fbo(1, 1, #{{ format: {format:?} }});
            with f {{ clear(255); blend("add"); fill(255); rect(0, 0, 1, 1); blend("alpha"); }} print(round(f.get_pixel(0, 0).r));
            with f {{ for i in 0..2000 {{ background(0, 1); }} }} print(f.get_pixel(0, 0).r < 1);"#
        )
    };
    assert_eq!(output(&source("rgba8")), "255.0 | true");
    assert_eq!(output(&source("rgba32f")), "510.0 | true");
}

#[test]
fn under_replace_a_float_fbo_keeps_all_four_channels_untouched() {
    for format in &FORMATS[1..] {
        let source = format!(
            r#"let a = Fbo(2, 1, #{{ format: {format:?} }}); let b = Fbo(2, 1, #{{ format: {format:?} }}); blend("replace");
            with a {{ clear(10, 20, 30, 0); fill(40, 50, 60, 1); rect(1, 0, 1, 1); }}
            with b {{ a.draw(0, 0); }} print(round(b.pixels));
            blend("alpha"); with b {{ clear(200, 0, 0, 51); print(round(b.pixels[[0, 0]])); fill(0, 0, 255); rect(1, 0, 1, 1); }} print(round(b.pixels));"#
        );
        assert_eq!(
            output(&source),
            "array([[[10, 20, 30, 0], [40, 50, 60, 1]]]) | array([200, 0, 0, 51]) | array([[[200, 0, 0, 51], [0, 0, 255, 255]]])"
        );
    }
}

const PING_PONG: &str = r#"size(20, 1); let k = 1; let front = Fbo(20, 1); let back = Fbo(20, 1);
    with front { rect(0, 0, 1, 1); }
    fn draw() {
        with back { clear(); front.draw(1, 0); }
        let spare = front; front = back; back = spare;
        background(0); front.draw(0, 0);
        print(front.pixels[0].w.argsort()[-1]); // more
    }"#;

#[test]
fn feedback_runs_the_same_with_the_script_on_its_own_thread() {
    let mut live =
        Live::prepare(&[("sketch.rhai", PING_PONG)], |path, options| Sketch::spawn(path, &GPU, options, || {}));
    live.run_until(|live| live.sketch.status().frames >= 5);
    assert!(live.output().starts_with("1.0 | 2.0 | 3.0 | 4.0 | 5.0"));
    let frames = live.sketch.status().frames as u32;
    assert_eq!([frames - 1, frames].map(|x| live.pixel(x, 0)), [BLACK, WHITE]);
}

#[test]
fn an_fbo_survives_a_save_unless_the_set_up_draws_something_else_into_it() {
    let mut live = Live::new(PING_PONG);
    assert_eq!(live.run(1).edit("k = 1", "k = 2").output(), "3.0");
    assert_eq!(live.edit("rect(0, 0", "rect(10, 0").output(), "11.0");
}

#[test]
fn a_frame_that_reads_an_fbo_and_then_fails_leaves_no_trace() {
    let mut live = Live::new(PING_PONG);
    let broken =
        "with back { clear(255); } with front { clear(255); } background(255); back.pixels; front.pixels; oops();";
    assert_eq!(live.edit("// more", broken).printed(), ["2.0"]);
    assert_eq!([0, 2].map(|x| live.pixel(x, 0)), [BLACK, WHITE]);
}

#[test]
fn reading_in_mid_frame_sees_what_is_drawn_so_far_and_changes_nothing() {
    let mut live = Live::new(
        r#"size(4, 1); let f = Fbo(1, 1); let v = Vbo(#{ vertices: [[0, 0], [9, 0], [0, 9]], colors: [10, 10, 10] });
        let p = Image(full([1, 1], 1));
        fn draw() {
            blend("add");
            with f { v.draw(); p.draw(0, 0); } print(f.get_pixel(0, 0).r);
            v.write_colors([20, 20, 20]); p.set_pixel(0, 0, 2);
            with f { v.draw(); p.draw(0, 0); } print(f.get_pixel(0, 0).r);
            blend("alpha"); f.draw(0, 0);
        }"#,
    );
    assert_eq!((live.run(1).output(), live.pixel(0, 0)[0]), ("11.0 | 33.0 | 55.0 | 77.0".into(), 77));
}

#[test]
fn mistakes_with_fbos_are_explained() {
    for (code, expected) in [
        ("with f { f.draw(0, 0); }", "two Fbos"),
        ("with f.texture { with f { Mesh(#{ vertices: ones([3, 2]) }).draw(); } }", "two Fbos"),
        ("f.set_pixel(0, 0, 1);", "use an Image"),
        ("Fbo(100000, 5);", "between 1 and"),
        (r#"Fbo(5, 5, #{ format: "rgb" });"#, "rgba16f"),
        ("let all = []; loop { all.push(Fbo(4096, 4096)); }", "Make each Fbo once"),
    ] {
        let live = Live::new(&format!("let f = Fbo(9, 9);\n{code}"));
        assert!(live.error().to_string().contains(expected) && live.error_line() == 2, "{}", live.error());
    }
}

#[test]
fn multiplying_into_a_clear_fbo_looks_as_it_does_on_white() {
    let drawings = [
        r#"fill("red"); rect(0, 0, 50, 50); fill(0, 200, 255, 150); circle(50, 50, 30); circle(60, 50, 30);"#,
        r#"fill(200, 90, 0); text_size(40); text("ink", 9, 60); polygon([[9, 9], [90, 30], [50, 90]]); stamp.draw(20, 20, 60, 60);"#,
        r#"tint(255, 200, 0, 200); Mesh(#{ vertices: [[0, 0], [99, 0], [50, 99]] }).draw(); stroke("teal"); stroke_width(9); polyline([[0, 9], [50, 70], [99, 9]]);"#,
        r#"with Shader(`vec4 shade(Material m) { return vec4(m.uv, 0, .8); }`) { rect(9, 9, 70, 70); rect(30, 30, 70, 70); }"#,
        r#"with Camera() { tint("gold"); sphere(1).draw(); }"#,
        r#"for i in 0..6 { blend(if i % 2 == 0 { "multiply" } else { "alpha" }); fill(i * 40, 200, 99, 128); circle(20 + i * 9, 50, 20); }"#,
    ];
    for (drawing, format) in drawings.into_iter().flat_map(|drawing| FORMATS.map(|format| (drawing, format))) {
        let set_up = r#"smooth(false); background(255); let stamp = Fbo(2, 2); with stamp { clear(0, 255, 99, 150); }"#;
        let paint = format!(
            r#"with style(#{{ fill: Color(0, 0, 255, 99) }}) {{ rect(0, 40, 100, 60); blend("multiply"); {drawing} }}"#
        );
        let straight = picture(&format!("{set_up} {paint}"));
        let layered = picture(&format!(
            "{set_up} let layer = Fbo(100, 100, #{{ format: {format:?} }}); with layer {{ {paint} }} layer.draw(0, 0);"
        ));
        let most = straight.iter().zip(layered.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(most <= 3, "{drawing} differs by {most} in {format}");
    }
}

#[test]
fn multiply_keeps_what_is_clear_and_what_glows() {
    let drawn = picture(r#"clear(); blend("multiply"); fill(255, 0, 0, 102); rect(0, 0, 9, 9);"#);
    assert_eq!([4, 20].map(|x| drawn.get_pixel(x, 4).0), [[255, 0, 0, 102], [0; 4]]);
    let drawn = picture(
        r#"let layer = Fbo(100, 100);
        with layer { blend("add"); fill(255, 128); rect(0, 0, 9, 9); rect(0, 0, 9, 9); blend("multiply"); fill("red"); rect(20, 0, 9, 9); }
        blend("alpha"); layer.draw(0, 0);"#,
    );
    assert_eq!([4, 24].map(|x| drawn.get_pixel(x, 4).0), [WHITE, RED]);
}
