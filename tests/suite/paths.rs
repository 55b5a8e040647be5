use crate::support::{BLACK, BLUE, GREEN, Live, RED, WHITE, assert_near, brightest, ink, picture};
use std::f64::consts::PI;

#[test]
fn any_star_shaped_polygon_covers_its_area_once_with_smooth_edges() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..30 {
        let (corners, way) = (random.u32(3..14), if random.bool() { 1.0 } else { -1.0 });
        let corner = |i| {
            let (reach, angle) = (15.0 + random.f64() * 30.0, way * f64::from(i) * 2.0 * PI / f64::from(corners));
            [50.0 + reach * angle.cos(), 50.0 + reach * angle.sin()]
        };
        let points: Vec<[f64; 2]> = (0..corners).map(corner).collect();
        let area: f64 = points
            .iter()
            .zip(points.iter().cycle().skip(1))
            .map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0 * way)
            .sum();
        let drawn = picture(&format!("fill(255, 128); polygon({points:?});"));
        assert_near(ink(&drawn) * 255.0 / 128.0, area, 4.0);
        assert!(drawn.pixels().filter(|pixel| (1..128).contains(&pixel[0])).count() > 50);
        assert!(drawn.pixels().filter(|pixel| pixel[0] > 130).count() <= 2, "{points:?}");
    }
}

#[test]
fn holes_are_cut_whichever_way_they_run_and_are_outlined() {
    for hole in ["[[30, 30], [70, 30], [70, 70], [30, 70]]", "[[30, 70], [70, 70], [70, 30], [30, 30]]"] {
        let drawn = picture(&format!(
            r#"fill("red"); stroke("lime"); stroke_width(4); polygon([[10, 10], [90, 10], [90, 90], [10, 90]], [{hole}]);"#
        ));
        assert_eq!([7, 8, 20, 30, 50].map(|x| drawn.get_pixel(x, x).0), [BLACK, GREEN, RED, GREEN, BLACK]);
    }
    let star = picture("let a = arange(5) * TAU * 2 / 5; polygon(stack([cos(a), sin(a)], 1) * 45 + 50);");
    assert_eq!(star.get_pixel(50, 50).0, WHITE);
}

#[test]
fn arcs_and_curves_have_their_areas_and_lengths() {
    assert_near(ink(&picture("arc(50, 50, 40, 0, PI * 1.5);")), 1200.0 * PI, 9.0);
    assert_eq!(picture("arc(50, 50, 40, 20, PI * 1.5, 0);").get_pixel(60, 45).0, WHITE);
    assert_near(
        ink(&picture("no_fill(); stroke(255); stroke_width(4); scale(10); arc(5, 5, 4, 0, PI);")),
        160.0 * PI,
        2.0,
    );
    let curve = picture("stroke_width(2); fill(255, 100); bezier(10, 90, 10, 10, 90, 10, 90, 90);");
    assert!(curve.get_pixel(50, 29)[0] >= 95 && brightest(&curve) == 100);
    assert_near(ink(&curve) * 2.55, 320.0, 3.0);
    assert_near(ink(&picture("stroke_width(2); polyline([vec2(10, 10), [90, 10], [90, 60]]);")), 260.0, 1.0);
}

#[test]
fn bulk_calls_draw_what_loops_do() {
    let start = "let at = random_array([30, 2]) * 100; let size = random_array([30, 2]) * 20; let inks = random_array([30, 4]) * 255; stroke(99);";
    let pairs = [
        ("circles(at, size.x, inks);", "fill(inks[i]); circle(at[i].x, at[i].y, size[i].x);"),
        ("circles(at.to_list(), 4);", "circle(at[i].x, at[i].y, 4);"),
        ("rects(at, size, inks);", "fill(inks[i]); rect(at[i].x, at[i].y, size[i].x, size[i].y);"),
        ("lines(at, size, inks);", "stroke(inks[i]); line(at[i].x, at[i].y, size[i].x, size[i].y);"),
    ];
    for (bulk, single) in pairs {
        let drawn = picture(&format!("{start} {bulk}"));
        assert!(ink(&drawn) > 100.0 && drawn == picture(&format!("{start} for i in 0..30 {{ {single} }}")), "{bulk}");
    }
}

#[test]
fn many_circles_or_polygons_are_one_draw_call_and_order_is_kept() {
    let live = Live::new("size(9, 9); fn draw() { circles(full([200_000, 2], -9), 1); }");
    assert_eq!(live.sketch.stats().work.draw_calls, 1);
    let mut live = Live::new(
        r#"size(30, 10); fn wedge(x) { polygon([[x, -9], [99, -9], [99, 99], [x, 99]]); }
        fn draw() { for i in 0..50 { fill(i); wedge(0); } fill("red"); wedge(0); fill("lime"); rect(10, 0, 99, 99); fill("blue"); wedge(20); }"#,
    );
    assert_eq!((live.sketch.stats().work.draw_calls, [5, 15, 25].map(|x| live.pixel(x, 5))), (3, [RED, GREEN, BLUE]));
}

#[test]
fn view_sets_the_coordinates_and_keeps_text_and_pictures_upright() {
    let drawn = picture("with transform() { view(-1, 1, -1, 1); rect(0, 0, 1, 1); } rect(0, 90, 10, 10);");
    assert_eq!((ink(&drawn), drawn.get_pixel(75, 25).0), (2600.0, WHITE));
    let things = r#"text("Up", 10, TEXT); Image(array([[0, 255], [99, 0]])).draw(60, TOP, 20, 20);"#;
    let flipped = picture(&format!("view(0, 100, 0, 100); {}", things.replace("TEXT", "70").replace("TOP", "70")));
    assert!(flipped == picture(&things.replace("TEXT", "30").replace("TOP", "10")));
}

#[test]
fn degenerate_outlines_spoil_nothing() {
    let drawn = picture(
        "stroke(0); let nan = 0.0 / 0.0; polygon([]); polygon([[5, 5]]); polygon([[5, 5], [9, 9]]); polygon([[nan, 0], [nan, 1], [nan, 5]], [[]]); polyline([[1, 1]]);
        arc(5, 5, nan, 0, 1); arc(5, 5, 5, nan, 1); arc(5, 5, 0, 0, 1); bezier(0, 0, nan, 0, 0, 0, 0, 0);
        fill(0); polygon([[-1e300, 0], [1e300, 1], [0, 1e300]]); no_stroke(); fill(255); rect(0, 0, 10, 10);",
    );
    assert_eq!(ink(&drawn), 100.0);
}
