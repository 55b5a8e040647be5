use crate::support::{BLUE, Live, RED, WHITE, ink};
use kiln_live::Viewport;

fn resize(live: &mut Live, width: u32, height: u32, scale: f32) -> &mut Live {
    live.sketch.resize(Viewport { width, height, scale });
    live.run(1)
}

#[test]
fn the_canvas_follows_the_window_and_keeps_its_paint() {
    let mut live = Live::new(
        "background(0, 0, 255); fill(255, 0, 0); rect(700, 500, 10, 10); fn resized() { print([width, height]); } fn draw() { }",
    );
    assert_eq!(resize(&mut live, 100, 50, 1.0).pixels().dimensions(), (100, 50));
    resize(&mut live, 1, 1, 1.0);
    resize(&mut live, 900, 700, 1.0).run(1);
    assert_eq!([(705, 505), (850, 650)].map(|(x, y)| live.pixel(x, y)), [RED, BLUE]);
    assert_eq!(live.output(), "[100.0, 50.0] | [1.0, 1.0] | [900.0, 700.0]");
    assert_eq!(resize(&mut live, 1800, 1400, 2.0).pixel(1410, 1010), RED);
    assert_eq!(live.output(), "", "a change of scale alone is no resize");
}

#[test]
fn a_display_scale_gives_more_pixels_for_the_same_units() {
    for scale in [1.0, 1.5, 2.0] {
        let mut live = Live::new("fn draw() { background(0); stroke_width(4); line(0, 10, width, 10); }");
        let pixels = resize(&mut live, (100.0 * scale) as u32, (50.0 * scale) as u32, scale).pixels();
        assert_eq!((live.sketch.status().canvas_size, ink(&pixels)), ([100.0, 50.0], f64::from(400.0 * scale * scale)));
    }
}

#[test]
fn a_fixed_canvas_is_scaled_to_fit_and_stays_sharp() {
    for source in ["size(20, 10); fn draw() { background(0); rect(0, 0, 5, 5); }", "size(20, 10); rect(0, 0, 5, 5);"] {
        let mut live = Live::new(source);
        let pixels = resize(&mut live, 300, 80, 1.0).pixels();
        assert_eq!((pixels.dimensions(), ink(&pixels)), ((160, 80), 1600.0));
        assert!(pixels.pixels().all(|pixel| pixel[0] % 255 == 0));
    }
}

#[test]
fn shrinking_and_restoring_a_fixed_canvas_loses_no_detail() {
    let mut live = Live::new("size(100, 100); for x in 0..50 { rect(x * 2, 0, 1, 100); } fn draw() { }");
    let before = live.pixels();
    resize(&mut live, 7, 7, 1.0);
    assert!(resize(&mut live, 100, 100, 1.0).pixels() == before);
}

#[test]
fn a_still_is_drawn_again_and_keeps_its_variables() {
    let mut live = Live::new(
        r#"print("once"); let resizes = 0; rect(width - 10, 0, 10, 10); fn resized() { resizes += 1; print(resizes); }"#,
    );
    resize(&mut live, 300, 50, 1.0);
    let pixels = resize(&mut live, 900, 50, 1.0).pixels();
    assert_eq!((pixels.get_pixel(895, 5).0, ink(&pixels), live.output()), (WHITE, 100.0, "once | 1 | 2".into()));
}
