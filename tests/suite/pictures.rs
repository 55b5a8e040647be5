use crate::support::{BLACK, BLUE, GPU, GREEN, Live, RED, WHITE, assert_near, ink, output, picture, project};
use kiln_live::image::{self, Rgba, RgbaImage};
use kiln_live::{Options, Sketch};

/// Red and green above blue and white.
const FOUR: &str = "let four = Image(array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]));";
const SQUARE: &str = r#"vertices: [[0, 0], [100, 0], [100, 100], [0, 100]], mode: "quads""#;

fn png(color: [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    RgbaImage::from_pixel(4, 4, Rgba(color)).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn files_as_people_have_them_load_the_right_way_round() {
    let mut live = Live::new("");
    let files: Vec<_> = project("tests/data").read_dir().unwrap().map(|entry| entry.unwrap()).collect();
    assert!(files.len() >= 9);
    for file in files {
        live.write("Mes Photos/Été.PNG", std::fs::read(file.path()).unwrap());
        live.save(r#"size(40, 20); let p = Image("mes photos\\été.png"); p.draw(0, 0); print([p.width, p.height]);"#);
        assert_eq!(live.output(), "[32.0, 16.0]", "{file:?}");
        let is_grey = file.file_name().to_string_lossy().starts_with("grey");
        for (x, expected) in
            [4, 28].into_iter().zip(if is_grey { [[200, 200, 200, 255], [50, 50, 50, 255]] } else { [RED, BLUE] })
        {
            let found = live.pixel(x, 8);
            assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) < 6), "{file:?} has {found:?}");
        }
    }
}

#[test]
fn a_panorama_wider_than_the_gpu_allows_is_shown_scaled_down() {
    let mut live = Live::new(
        "size(100, 10); let wide = Image(40000, 4); wide.pixels[[0..4, 0..20000]] = [255, 0, 0];
        fn draw() { wide.draw(0, 0, 100, 10); wide.pixels[[0..4, 20000..]] = [0, 0, 255]; print(wide.width); }",
    );
    assert_eq!((live.output(), [25, 75].map(|x| live.pixel(x, 5))), ("40000.0".into(), [RED, BLACK]));
    assert_eq!(live.run(1).pixel(75, 5), BLUE);
}

#[test]
fn files_that_cannot_be_used_are_explained() {
    let whole = png(RED);
    for (content, expected) in
        [(&b"hello"[..], "not a PNG, JPEG"), (&whole[..whole.len() - 30], "partly copied"), (&[], "not a PNG")]
    {
        let mut live = Live::new("");
        live.write("a.png", content);
        assert!(live.save("\nImage(\"a.png\");").error().to_string().contains(expected), "{}", live.error());
        assert_eq!(live.error_line(), 2);
    }
    for (code, expected) in [
        (r#"Image("gone.png")"#, "no file"),
        ("Image(0, 5)", "not possible"),
        ("Image(1e6, 1e6)", "not possible"),
        (r#"Image(1, 1).save("a.rhai")"#, ".png, .jpg"),
    ] {
        assert!(Live::new(code).error().to_string().contains(expected), "{code}");
    }
}

#[test]
fn pixels_can_be_read_edited_and_cropped() {
    let source = format!(
        r#"{FOUR} fn paint(p) {{ p.set_pixel(0.9, 0, 1, 2, 3, 4); p.set_pixel(-1, 0, 0); p.set_pixel(2, 0, 0); }} paint(four);
        four.pixels[[1, 0]] = "teal"; four.pixels[[1, 1, 0]] -= 55;
        print([four.get_pixel(-5, 0), four.get_pixel(0, 1), four.pixels[[1, 1]], four.crop(1, 0, 2, 1).pixels, Image(four.pixels.x).get_pixel(9, 9)]);"#
    );
    let expected = "[Color(1, 2, 3, 4), Color(0, 128, 128, 255), array([200, 255, 255, 255]), array([[[0, 255, 0, 255], [0, 0, 0, 0]]]), Color(200, 200, 200, 255)]";
    assert_eq!(output(&source), expected);
}

#[test]
fn an_edit_shows_at_the_next_draw_and_sends_only_its_rows() {
    let mut live = Live::new(
        r#"size(200, 100); let p = Image(100, 100);
        fn draw() { p.set_pixel(5, 50, "red"); p.draw(0, 0); p.set_pixel(5, 50, "blue"); p.draw(100, 0); }"#,
    );
    assert_eq!([5, 105].map(|x| live.run(1).pixel(x, 50)), [RED, BLUE]);
    assert_eq!(live.sketch.stats().work.sent.bytes, 2 * 400 + 2 * 48);
}

#[test]
fn what_is_saved_loads_again() {
    for ending in ["png", "PNG", "webp", "bmp", "gif", "jpg"] {
        let source = format!(
            r#"let p = Image(full([8, 8, 4], [200, 100, 50, if "{ending}" in ["gif", "jpg"] {{ 255 }} else {{ 99 }}]));
            p.save("out/é.{ending}"); print(abs(Image("out/é.{ending}").pixels - p.pixels).max() <= 2);"#
        );
        let mut live = Live::new(&source);
        assert_eq!(live.output(), "true", "{ending}");
        assert_eq!(live.edit("out/", "again/").output(), "true", "a reload sees its own saves");
        assert!(live.folder.path().join(format!("again/é.{ending}")).exists());
    }
}

#[test]
fn a_sketch_saves_only_below_its_folder_and_a_failed_trial_not_at_all() {
    let (mut live, outside) = (Live::new("fn draw() { }"), tempfile::TempDir::new().unwrap());
    let inside = live.folder.path().to_owned();
    std::os::unix::fs::symlink(outside.path(), inside.join("link")).unwrap();
    std::os::unix::fs::symlink(outside.path().join("a.png"), inside.join("trap.png")).unwrap();
    let neighbour = format!("../{}/a.png", outside.path().file_name().unwrap().display());
    for name in [&neighbour, outside.path().join("a.png").to_str().unwrap(), "link/a.png", "link/deeper/a.png"] {
        assert!(live.save(&format!("Image(1, 1).save({name:?});")).error().message.contains("outside"), "{name}");
    }
    live.save(r#"Image(1, 1).save("trap.png");"#).assert_runs();
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
    live.save(r#"Image(1, 1).save("a.png"); fn draw() { Image(1, 1).save("b.png"); oops(); }"#);
    assert!(!inside.join("a.png").exists() && !inside.join("b.png").exists());
}

const DARKEN: &str = r#"let photo = Image("LOADED"); photo.pixels = photo.pixels * [0.8, 0.8, 0.8, 1];
    photo.save("SAVED");"#;

#[test]
fn a_save_never_replaces_an_input_however_either_is_spelled() {
    let names =
        ["art/photo.png", "./art/photo.png", "ART/Photo.PNG", "link.png", "linked/photo.png", "art\\\\photo.png"];
    for (loaded, saved) in names.iter().flat_map(|name| [(*name, names[0]), ("art/../art/photo.png", *name)]) {
        let mut live = Live::new("");
        let folder = live.folder.path().to_owned();
        live.write("art/photo.png", png(RED));
        std::os::unix::fs::symlink("art/photo.png", folder.join("link.png")).unwrap();
        std::os::unix::fs::symlink("art", folder.join("linked")).unwrap();
        let error = live.save(&DARKEN.replace("LOADED", loaded).replace("SAVED", saved)).error();
        assert!(error.message.starts_with("cannot save over") && live.error_line() == 2, "{loaded}, {saved}: {error}");
        assert_eq!(std::fs::read(folder.join("art/photo.png")).unwrap(), png(RED));
    }
}

#[test]
fn an_input_stays_one_through_saves_and_restarts_until_it_is_deleted() {
    let mut live = Live::with_files(&[("sketch.rhai", r#"Mesh().load("a.obj");"#), ("a.obj", "v 1 2 3")]);
    let path = live.folder.path().join("a.obj");
    live.save(r#"Mesh(#{ vertices: ones([3, 2]) }).save("a.obj");"#);
    assert!(live.error().cure.unwrap().contains("a-edited.obj"));
    live.sketch.restart();
    assert!(live.run(1).error().message.contains("cannot save over"));
    assert_eq!(std::fs::read(&path).unwrap(), b"v 1 2 3");
    std::fs::remove_file(&path).unwrap();
    live.edit("3, 2", "4, 2").edit("4, 2", "5, 2").assert_runs();
}

#[test]
fn a_file_that_the_sketch_made_is_its_own_until_something_else_replaces_it() {
    let make = r#"Image(full([2, 2, 4], 200)).save("Made.png");"#;
    let darken = DARKEN.replace("LOADED", "new/../made.png").replace("SAVED", "Made.png");
    let mut live = Live::new("");
    live.write("Made.png", png(RED));
    live.write("new/file", "");
    live.save(&format!("{make} {darken}")).assert_runs();
    live.sketch.restart();
    live.run(1).save(&darken).assert_runs();
    live.write("Made.png", png(BLUE));
    assert!(live.save(&darken).error().message.contains("cannot save over"));
}

#[test]
fn exif_turns_a_webp_or_a_png_with_or_without_jpeg_s_marker() {
    let tiff = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let as_long = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x04\0\0\0\x01\0\0\0\x06\0\0\0\0";
    let as_little_endian_long = b"II*\0\x08\0\0\0\x01\0\x12\x01\x04\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let wide = RgbaImage::from_fn(8, 4, |x, _| Rgba(if x < 4 { RED } else { BLUE }));
    fn encode(picture: &RgbaImage, mut encoder: impl image::ImageEncoder, exif: &[u8]) {
        encoder.set_exif_metadata(exif.into()).unwrap();
        picture.write_with_encoder(encoder).unwrap();
    }
    let mut live = Live::new("");
    for exif in [tiff.to_vec(), [&b"Exif\0\0"[..], tiff].concat(), as_long.to_vec(), as_little_endian_long.to_vec()] {
        let mut webp = Vec::new();
        encode(&wide, image::codecs::webp::WebPEncoder::new_lossless(&mut webp), &exif);
        let mut png = Vec::new();
        encode(&wide, image::codecs::png::PngEncoder::new(&mut png), &exif);
        let mut exif_last = png.clone();
        let chunk = png.windows(4).position(|name| name == b"eXIf").unwrap() - 4;
        exif_last[chunk..png.len() - 12].rotate_left(exif.len() + 12);
        for file in [webp, png, exif_last] {
            live.write("a", file);
            live.save(r#"let p = Image("a"); print([p.width, p.get_pixel(0, 0).r, p.get_pixel(0, 7).b]);"#);
            assert_eq!(live.output(), "[4.0, 255.0, 255.0]");
        }
    }
}

#[test]
fn sampling_is_the_same_on_a_mesh_as_in_draw() {
    for setting in ["", r#"filter = "nearest""#, r#"wrap = "repeat""#, r#"wrap = "mirrored_repeat""#] {
        let start = format!(
            "{FOUR} tint(255, 200, 100, 128); {}",
            if setting.is_empty() { String::new() } else { format!("four.texture.{setting};") }
        );
        let drawn = picture(&format!("{start} four.draw(0, 0, 100, 100);"));
        let meshed = picture(&format!(
            "{start} with four {{ Vbo(#{{ {SQUARE}, tex_coords: [[0, 0], [1, 0], [1, 1], [0, 1]] }}).draw(); }}"
        ));
        assert!(drawn.iter().zip(meshed.iter()).all(|(a, b)| a.abs_diff(*b) <= 1), "{setting}");
    }
    let sharp = picture(&format!(r#"{FOUR} four.texture.filter = "nearest"; four.draw(100, 0, -100, 100);"#));
    assert_eq!(
        [(49, 49), (50, 49), (49, 50), (50, 50)].map(|(x, y)| sharp.get_pixel(x, y).0),
        [GREEN, RED, WHITE, BLUE]
    );
}

#[test]
fn a_mesh_without_tex_coords_shows_the_top_left_texel_until_unbound() {
    let start =
        format!(r#"{FOUR} four.texture.wrap = "repeat"; let m = Mesh(#{{ {SQUARE} }}); four.bind(); m.draw();"#);
    assert!(picture(&start).pixels().all(|pixel| pixel.0 == RED));
    assert_eq!(picture(&format!("{start} four.unbind(); m.draw();")).get_pixel(9, 9).0, WHITE);
}

#[test]
fn mipmaps_average_what_is_drawn_small_and_follow_edits() {
    let stripes = "let p = Image((arange(64) % 4 == 0) * ones([64, 1]) * 255);";
    for how in [
        "p.draw(0, 0, 4, 4);",
        "scale(0.04); with p { Mesh(#{ SQUARE, tex_coords: [[0, 0], [1, 0], [1, 1], [0, 1]] }).draw(); }",
    ] {
        let level = |setting: &str| {
            f64::from(picture(&format!("{stripes} {setting} {}", how.replace("SQUARE", SQUARE))).get_pixel(1, 1)[0])
        };
        assert_near(level(""), 128.0, 2.0);
        assert_near(level("p.texture.mipmaps = true;"), 64.0, 2.0);
        assert_near(level("p.texture.mipmaps = true; p.draw(50, 50, 4, 4); p.pixels[0..] = 200;"), 200.0, 1.0);
    }
}

#[test]
fn transparent_pixels_do_not_tint_their_neighbours() {
    let drawn = picture("background(255); Image(array([[[255, 255, 255, 255], [0, 0, 0, 0]]])).draw(0, 0, 100, 100);");
    assert_near(ink(&drawn), 10_000.0, 25.0);
}

#[test]
fn sprites_of_one_texture_are_one_draw_call() {
    let live = Live::new(&format!(
        "size(9, 9); {FOUR} fn draw() {{ for i in 0..10_000 {{ tint(i); rotate(1); four.draw(i, 0); circle(0, 0, 1); }} }}"
    ));
    assert_eq!(live.sketch.stats().work.draw_calls, 1);
}

#[test]
fn a_picture_that_changes_on_disk_changes_wherever_it_is_held() {
    let source = r#"size(12, 4); let p = Image("a.png"); let part = p.crop(0, 0, 4, 4); let later = []; let n = 0;
        fn draw() { n += 1; if n == 1 { later.push(Image("a.png")); } p.draw(0, 0); part.draw(4, 0); later[0].draw(8, 0); print(n); }"#;
    let mut live = Live::prepare(&[("sketch.rhai", source)], |path, options| {
        Sketch::open(path, &GPU, Options { watch: true, ..options })
    });
    assert!(live.run(1).error().message.contains("no file"));
    for color in [RED, BLUE] {
        live.write("a.png", png(color));
        live.run_until(|live| {
            live.sketch.status().error.is_none() && [2, 6, 10].map(|x| live.pixel(x, 2)) == [color; 3]
        });
    }
    live.write("a.png", "half a file");
    live.run_until(|live| live.sketch.status().error.is_some());
    assert_eq!(live.run(1).pixel(10, 2), BLUE);
    live.write("a.png", png(GREEN));
    live.run_until(|live| live.sketch.status().error.is_none() && live.pixel(10, 2) == GREEN);
    (1..).zip(live.printed()).for_each(|(expected, printed)| assert_eq!(printed, expected.to_string()));
}

#[test]
fn pictures_compare_by_source_and_settings_and_a_failed_trial_undoes_edits() {
    let mut live = Live::new("");
    live.write("a.png", png(BLACK));
    live.save(
        r#"let k = 1; let p = Image("a.png"); fn draw() { p.pixels[[0, 0, 0]] += 1; print(p.get_pixel(0, 0).r); }"#,
    );
    assert_eq!(live.edit("k = 1", "k = 2").output(), "2.0");
    assert_eq!(live.edit("print(", "oops(); print(").printed(), ["3.0"]);
    assert_eq!(live.edit("oops(); ", "").edit("fn draw", "p.texture.mipmaps = true; fn draw").output(), "1.0");
}

#[test]
fn a_large_picture_on_whole_pixels_looks_as_it_does_when_filtered() {
    let speckled = "size(200, 200); let p = Image(150, 131);
        for y in 0..131 { for x in 0..150 { p.set_pixel(x, y, x * 37 % 256, y * 91 % 256, (x ^ y) * 2 % 256, 55 + x * y % 200); } }";
    for (setting, place) in [
        ("", "20, 30"),
        ("", "-70, 120"),
        ("tint(255, 128, 0, 200);", "20, 30"),
        ("scale(-1, 1);", "-170, 30"),
        ("translate(0.5, 0.25);", "19.5, 29.75"),
        (r#"blend("multiply");"#, "20, 30"),
        (r#"blend("replace");"#, "20, 30"),
        ("", "20.5, 30"),
    ] {
        for scale in [1.0, 1.5] {
            // One draw off the grid, out of sight, has the whole batch filtered.
            let [alone, filtered] = ["", "p.draw(900.5, 0);"].map(|other| {
                let source = format!("{speckled} background(90, 140, 40); {setting} p.draw({place}); {other}");
                let open = |path, options| Sketch::open(path, &GPU, Options { scale, ..options });
                let mut live = Live::prepare(&[("sketch.rhai", &source)], open);
                live.run(1).assert_runs();
                live.pixels()
            });
            let worst = alone.iter().zip(filtered.iter()).map(|(one, other)| one.abs_diff(*other)).max();
            assert!(worst <= Some(2), "{setting} at {place}, scale {scale}: off by {worst:?}");
            assert!(alone.pixels().filter(|pixel| pixel.0 != [90, 140, 40, 255]).count() > 5_000);
        }
    }
}
