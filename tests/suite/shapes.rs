use crate::support::{BLACK, BLUE, GPU, GREEN, Live, RED, WHITE, assert_near, brightest, ink, picture};
use kiln_live::{Options, Sketch};
use std::f64::consts::PI;

#[test]
fn colours_are_stored_as_they_are_written() {
    assert_eq!(picture("fill(128); rect(0, 0, 9, 9);").get_pixel(4, 4).0, [128, 128, 128, 255]);
    assert_eq!(picture("background(200); background(0, 51);").get_pixel(4, 4).0, [160, 160, 160, 255]);
    assert_eq!(picture("background(999, -5, 0);").get_pixel(4, 4).0, RED);
    assert_eq!(picture("clear(); fill(255, 0, 0, 102); rect(0, 0, 9, 9);").get_pixel(4, 4).0, [255, 0, 0, 102]);
    let clears =
        r#"let sky = "blue"; let list = [0, 0, 255]; let words = sky; words.clear(); let rows = [[1]]; clear(rows);"#;
    for call in ["clear(sky);", "clear(list);", "clear(list); clear(list[0] + words.len() + rows.len(), 0, list[2]);"] {
        assert_eq!(picture(&format!("{clears} {call}")).get_pixel(4, 4).0, BLUE);
    }
    assert_eq!(picture("").get_pixel(4, 4).0, BLACK);
}

#[test]
fn each_shape_covers_its_area_under_any_transform() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut live = Live::new("");
    for _ in 0..40 {
        let [a, b] = [(); 2].map(|()| 3.0 + random.f64() * 14.0);
        let (x, y) = (0.4 + random.f64(), -0.4 - random.f64());
        let transform = format!(
            "translate(50.3, 49.6); rotate({:?}); scale({x:?}, {y:?}); rotate({:?});",
            random.f64() * 7.0,
            random.f64() * 7.0
        );
        let shapes = [
            (format!("circle(0, 0, {a:?})"), PI * a * a),
            (format!("ellipse(0, 0, {a:?}, {b:?})"), PI * a * b),
            (format!("rect(5, 5, -{a:?}, -{b:?})"), a * b),
            (format!("triangle(0, 0, {a:?}, 0, 3, {b:?})"), a * b / 2.0),
        ];
        for (shape, area) in shapes {
            live.save(&format!("size(100, 100); {transform} {shape};")).assert_runs();
            let (found, expected) = (ink(&live.pixels()), area * x * -y);
            assert!(
                (found - expected).abs() < 1.5 + expected * 0.01,
                "{transform} {shape} covers {found}, not {expected}"
            );
        }
    }
}

#[test]
fn edges_are_smooth_and_aligned_ones_are_crisp() {
    let partial = |source| picture(source).pixels().filter(|pixel| (1..255).contains(&pixel[0])).count();
    assert!(partial("circle(50, 50, 30);") > 150);
    assert_eq!(partial("rect(10, 10, 30, 20); stroke(255); stroke_width(2); rect(50, 50, 20, 20);"), 0);
    assert_near(ink(&picture("stroke_width(0.25); line(10, 20.5, 90, 20.5);")), 20.0, 0.5);
}

#[test]
fn strokes_are_centred_and_ignore_the_transform() {
    let drawn = picture("fill(255, 0, 0); stroke(0, 255, 0); stroke_width(4); scale(10); rect(2, 2, 6, 6);");
    assert_eq!([17, 18, 21, 22].map(|x| drawn.get_pixel(x, 50).0), [BLACK, GREEN, GREEN, RED]);
    assert_near(
        ink(&picture("no_fill(); stroke(255); stroke_width(4); scale(10); circle(5, 5, 3);")),
        2.0 * PI * 30.0 * 4.0,
        3.0,
    );
    assert_near(ink(&picture("stroke_width(6); scale(10, 1); line(1, 20, 9, 80);")), 600.0, 2.0);
    assert_eq!(
        brightest(&picture("no_fill(); stroke(255, 100); stroke_width(9); triangle(20, 20, 80, 30, 30, 80);")),
        100
    );
    assert_near(ink(&picture("stroke(255); stroke_width(2); rect(20, 20, 0, 40);")), 84.0, 0.5);
}

#[test]
fn a_line_takes_the_stroke_or_else_the_fill() {
    let drawn =
        picture("stroke_width(4); fill(255, 0, 0); line(0, 10, 99, 10); stroke(0, 0, 255); line(0, 20, 99, 20);");
    assert_eq!([10, 20].map(|y| drawn.get_pixel(50, y).0), [RED, BLUE]);
}

#[test]
fn replace_sets_alpha_and_leaves_the_outside_alone() {
    let drawn = picture(r#"background(255); blend("replace"); fill(0, 0, 255, 51); circle(50, 50, 30);"#);
    assert_eq!([(50, 50), (23, 23)].map(|(x, y)| drawn.get_pixel(x, y).0), [[0, 0, 255, 51], WHITE]);
}

#[test]
fn neighbouring_shapes_are_one_draw_call_and_keep_their_order() {
    let mut live = Live::new(
        "size(20, 20); fn draw() { for i in 0..500 { rotate(TAU); fill(i); circle(5, 5, 9); line(0, 0, 9, 9); triangle(0, 0, 9, 0, 0, 9); }
        fill(255, 0, 0); rect(0, 0, 9, 9); }",
    );
    assert_eq!((live.sketch.stats().work.draw_calls, live.pixel(4, 4)), (1, RED));
}

#[test]
fn with_restores_on_every_way_out() {
    let drawn = picture(
        r#"fn early() { with transform() { translate(50, 0); with style(#{ fill: "red" }) { return; } } }
        early();
        for i in 0..3 { with transform() { translate(50, 0); if i == 0 { continue; } break; } }
        try { with style(#{ fill: (), blend: "subtract" }) { with transform() { scale(0); throw 1; } } } catch { }
        rect(0, 0, 10, 10);"#,
    );
    assert_eq!((ink(&drawn), drawn.get_pixel(5, 5).0), (100.0, WHITE));
}

fn at_scale(source: &str, scale: f32) -> Live {
    Live::prepare(&[("sketch.rhai", source)], |path, options| Sketch::open(path, &GPU, Options { scale, ..options }))
}

#[test]
fn a_fade_follows_the_exact_curve_and_ends_on_its_colour() {
    const FROM: [u8; 3] = [255, 0, 100];
    const TO: [u8; 3] = [0, 255, 171];
    let cases = [
        (1, "", "background(veil);", 1.0),
        (10, "smooth(true);", "background(veil); circle(0, 0, 1);", 1.5),
        (5, "stroke(9);", "fill(veil); rect(0, 0, width, height);", 2.3),
        (200, "", "fill(veil); translate(4, 4); rotate(1); rect(-50, -50, 100, 100);", 1.0),
        (10, "", "with layer { fill(veil); rect(-1, -1, 99, 99); } layer.draw(0, 0);", 1.0),
        (3, "", "with floats { background(veil); } floats.draw(0, 0);", 1.0),
    ];
    for (alpha, set_up, fade, scale) in cases {
        let source = format!(
            "size(8, 8); {set_up} let veil = Color({}, {}, {}, {alpha}); let layer = Fbo(8, 8); let floats = Fbo(8, 8, #{{ format: \"rgba16f\" }});
            background({FROM:?}); with layer {{ background({FROM:?}); }} with floats {{ background({FROM:?}); }}
            fn draw() {{ {fade} }}",
            TO[0], TO[1], TO[2]
        );
        let mut live = at_scale(&source, scale);
        let frames = 255 / alpha;
        for step in 1..=8 {
            live.run(frames).assert_runs();
            let left = (1.0 - alpha as f64 / 255.0).powi((step * frames) as i32);
            for ((found, from), to) in live.pixel(5, 5).into_iter().zip(FROM).zip(TO) {
                assert_near(found.into(), f64::from(to) + (f64::from(from) - f64::from(to)) * left, 1.0);
            }
        }
        assert_eq!(live.pixel(5, 5)[..3], TO, "{fade}");
    }
}

#[test]
fn fades_within_one_frame_are_exact_too() {
    for between in ["", "circle(0, 0, 1);"] {
        let drawn = picture(&format!("background(255); for i in 0..200 {{ background(0, 5); {between} }}"));
        assert_eq!(drawn.get_pixel(50, 50).0, [5, 5, 5, 255]);
    }
}

#[test]
fn tiles_meet_with_no_seam_at_any_scale() {
    let each = |tile: &str| format!("for x in -4..24 {{ for y in -4..24 {{ {tile} }} }}");
    let cases = [
        (each("rect(x, y, 1, 1);"), 255),
        (format!("fill(255, 100); {}", each("rect(x, y, 1, 1);")), 100),
        (format!("fill(255, 100); translate(0.3, 0.6); scale(1.7, 1.1); {}", each("rect(x * 3, y, 3, 1);")), 100),
        (format!("scale(1.3); {}", each("with transform() { translate(x * 2, y * 2); rect(0, 0, -2, 2); }")), 255),
        (format!("translate(20, 0); rotate(PI / 2); {}", each("rect(x * 3, y * 3, 3, 3);")), 255),
        (format!("let tile = Fbo(3, 3); with tile {{ background(200); }} {}", each("tile.draw(x * 3, y * 3);")), 200),
        (
            format!("let all = Fbo(20, 20); with all {{ scale(1.5); {} }} all.draw(0, 0);", each("rect(x, y, 1, 1);")),
            255,
        ),
        ("for x in 0..20 { rect(x, -0.5 - x * 0.1, 1, 30); }".to_owned(), 255),
    ];
    for (tiles, level) in cases {
        for (scale, smooth) in [(0.75, false), (1.25, true), (1.5, false), (2.3, false)] {
            let mut live = at_scale(&format!("size(20, 20); smooth({smooth}); {tiles}"), scale);
            live.run(1).assert_runs();
            assert!(live.pixels().pixels().all(|pixel| pixel[0] == level), "{tiles} has seams at {scale}");
        }
    }
}

#[test]
fn other_rectangles_keep_their_smooth_edges_and_thin_ones_still_show() {
    let ink_at = |source: &str, scale| ink(&at_scale(&format!("size(20, 20); {source}"), scale).run(1).pixels());
    for smooth in ["rect(2.3, 2.6, 5, 5);", "translate(0.3, 0.6); rect(2, 2, 5, 5);", "rotate(0.1); rect(4, 2, 5, 5);"]
    {
        assert_near(ink_at(smooth, 1.5), 25.0 * 2.25, 0.3);
    }
    assert_near(ink_at("scale(1.1); rect(2, 2, 5, 5);", 1.0), 25.0 * 1.21, 0.3);
    for x in 0..4 {
        assert!(ink_at(&format!("rect({x}, 0, 1, 20);"), 0.5) >= 4.9);
        assert!(ink_at(&format!("fill(255, 128); rect({x}, 0, 1, 20);"), 0.5) >= 2.4);
    }
}
