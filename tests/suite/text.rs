use crate::support::{Live, assert_near, ink, output, picture, project};
use kiln_live::image::RgbaImage;

/// Left, top, right and bottom of what is lit.
fn bounds(picture: &RgbaImage) -> [f64; 4] {
    let lit = || picture.enumerate_pixels().filter(|(.., pixel)| pixel[0] > 100);
    let (xs, ys) = (|| lit().map(|(x, ..)| x), || lit().map(|(_, y, _)| y));
    [xs().min().unwrap(), ys().min().unwrap(), xs().max().unwrap() + 1, ys().max().unwrap() + 1].map(f64::from)
}

#[test]
fn text_is_crisp_at_any_scale() {
    // The stem of an I is 0.09 em wide, and has one partly covered pixel on each side at most.
    for (size, scale, turn) in [
        (40.0, 1.0, 0.0),
        (4.0, 20.0, 0.0),
        (0.5, 1000.0, 0.0),
        (400.0, 0.25, 0.0),
        (10.0, 9.0, 0.2),
        (10.0, 40.0, 0.2),
    ] {
        let drawn = picture(&format!(
            r#"translate(50.3, 50); rotate({turn:?}); scale({scale:?}); text_size({size:?}); text_align("center", "center"); text("I", 0, 0);"#
        ));
        let row: Vec<u8> = (0..100).map(|x| drawn.get_pixel(x, 50)[0]).collect();
        assert_near(row.iter().map(|level| f64::from(*level) / 255.0).sum(), 0.09 * size * scale / f64::cos(turn), 0.5);
        assert!(
            row.iter().filter(|level| (25..230).contains(*level)).count() <= 2 + usize::from(turn > 0.0),
            "{size} x {scale}: {row:?}"
        );
    }
}

#[test]
fn alignment_puts_the_named_part_at_the_point() {
    let at = |align: &str| bounds(&picture(&format!(r#"text_size(20); text_align({align}); text("HH", 50, 50);"#)));
    let [left, _, _, bottom] = at(r#""left""#);
    assert!((50.0..=53.0).contains(&left) && bottom == 50.0);
    let [left, top, right, bottom] = at(r#""center", "center""#);
    assert_near((left + right) / 2.0, 50.0, 0.5);
    assert_near((top + bottom) / 2.0, 50.0, 0.5);
    let [_, top, right, _] = at(r#""right", "top""#);
    assert!((47.0..=50.0).contains(&right) && (52.0..=57.0).contains(&top));
    assert!((43.0..=48.0).contains(&at(r#""left", "bottom""#)[3]));
}

#[test]
fn measuring_agrees_with_drawing() {
    let mut live = Live::new(
        r#"size(200, 100); text_size(24); let s = "Wave\nHAVANA"; text(s, 10, 30); print(text_width(s)); print(text_height(s));"#,
    );
    let measured: Vec<f64> = live.printed().iter().map(|line| line.parse().unwrap()).collect();
    let [_, _, right, bottom] = bounds(&live.pixels());
    assert_near(right - 10.0, measured[0], 1.5);
    assert_eq!((measured[1], bottom), (60.0, 60.0));
    assert_eq!(
        output(
            r#"print([text_width("AV") < text_width("A") + text_width("V"), text_width(""), text_width(12) == text_width("12")]);"#
        ),
        "[true, 0.0, true]"
    );
}

#[test]
fn accents_look_the_same_composed_or_not() {
    let drawn = |text: &str| picture(&format!(r#"text_size(30); text("{text}", 10, 50);"#));
    assert!(drawn("éñü") == drawn("e\u{301}n\u{303}u\u{308}"));
    assert!(ink(&drawn("éñü")) > ink(&drawn("enu")) + 20.0);
    let missing = drawn("\u{10ffff}");
    assert!(["ł", "ő", "ğ", "Ж", "λ", "€"].iter().all(|letter| drawn(letter) != missing));
}

#[test]
fn text_takes_the_fill_and_the_stroke() {
    let colours = |style: &str| {
        let drawn = picture(&format!(r#"text_size(90); {style} text("H", 10, 80);"#));
        [[255, 0, 0, 255], [0, 0, 255, 255]].map(|colour| drawn.pixels().any(|pixel| pixel.0 == colour))
    };
    assert_eq!(colours(r#"fill("red");"#), [true, false]);
    assert_eq!(colours(r#"fill("red"); stroke("blue"); stroke_width(3);"#), [true, true]);
    assert_eq!(colours(r#"no_fill(); stroke("blue"); stroke_width(3);"#), [false, true]);
}

#[test]
fn text_and_shapes_batch_and_glyphs_are_sent_once() {
    let mut live = Live::new(r#"fn draw() { for i in 0..20 { rect(0, i * 20, 9, 9); text("label", 20, i * 20); } }"#);
    let work = live.run(1).sketch.stats().work;
    assert_eq!((work.draw_calls, work.sent.uploads), (1, 1));
}

#[test]
fn text_survives_a_full_atlas_and_a_failed_trial() {
    let last = r#"background(0); text_size(30); text("Ag", 10, 50);"#;
    let expected = picture(last);
    assert!(
        picture(&format!(r#"for size in 60..128 {{ text_size(size); text("ABCDEFGg", 0, 0); }} {last}"#)) == expected
    );
    let mut live = Live::new("size(100, 100); fn draw() { }");
    live.save(&format!("size(100, 100); fn draw() {{ {last} oops(); }}"));
    assert!(live.edit("oops();", "").pixels() == expected);
}

#[test]
fn a_font_loads_and_follows_its_file() {
    let mut font = std::fs::read(project("assets/fonts/NotoSans-Regular.ttf")).unwrap();
    let mut live = Live::new("");
    live.write("mine.ttf", &font);
    live.save(r#"let mine = Font("mine.ttf"); fn draw() { let plain = text_width("H"); with style(#{ text_font: mine }) { print(round(plain / text_width("H"))); } }"#);
    assert_eq!(live.output(), "1.0");

    // Doubling the units per em, 18 bytes into the `head` table, makes every glyph half the size.
    let record = font.windows(4).position(|tag| tag == b"head").unwrap();
    let table = u32::from_be_bytes(font[record + 8..][..4].try_into().unwrap()) as usize;
    font[table + 18..][..2].copy_from_slice(&2000_u16.to_be_bytes());
    font.push(0);
    assert_eq!(live.save_file("mine.ttf", font).output(), "2.0");
    assert!(live.save_file("mine.ttf", "not one").error().to_string().contains(".ttf or .otf"));
}
