use crate::support::{BLACK, BLUE, GREEN, Live, RED, WHITE, assert_near, brightest, ink, picture};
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
