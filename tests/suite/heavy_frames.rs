//! Frames that keep the GPU busy: they are sent in pieces, give the same picture, and can be stopped.

use crate::support::{BLUE, GPU, GREEN, Live, RED, WHITE, picture};
use kiln_live::image::Rgba;
use kiln_live::{Budget, Options, Sketch, State, Wireframe};
use std::time::Duration;

/// Its loop has `turns` turns. With 50,000, a hundred coats of the canvas outlast these tests on any GPU.
const SLOW: &str = "Shader(`uniform int turns; vec4 shade(Material m) { float x = 0.; for (int i = 0; i < turns; i++) x += sin(x + m.uv.x); return m.color + vec4(x * 1e-20); }`)";
const COATS: &str = "for i in 0..5000 { rect(0, 0, width, height); }";

fn spawned(source: &str) -> Live {
    Live::prepare(&[("sketch.rhai", source)], |path, options| Sketch::spawn(path, &GPU, options, || {}))
}

fn with_budget(name: &str, source: &str) -> Live {
    let budget = Budget { time: Some(Duration::from_secs(2)), memory: None };
    Live::prepare(&[(name, source)], |path, options| {
        Sketch::open(path.with_file_name(name), &GPU, Options { budget, ..options })
    })
}

#[track_caller]
fn stop_at(live: &mut Live, line: usize) {
    live.run_until(|live| live.sketch.stuck_at().is_some());
    assert!(live.sketch.is_busy());
    assert_eq!(live.sketch.stuck_at().unwrap().line, line);
    live.sketch.stop();
    live.run_until(|live| live.sketch.status().state == State::Halted);
    assert!(live.error().message.contains("the GPU was still drawing"), "{}", live.error());
    assert!(!live.sketch.is_busy() && live.sketch.stuck_at().is_none());
}

#[track_caller]
fn carry_on(live: &mut Live, from: &str, to: &str) {
    live.edit(from, to).run_until(|live| live.sketch.status().state != State::Halted);
    live.assert_runs();
}

#[test]
fn the_time_budget_stops_each_kind_of_heavy_draw_at_its_line() {
    let raw = "Shader(#{ vertex: `in vec2 position; void main() { gl_Position = vec4(position, 0, 1); }`, fragment: `out vec4 c; void main() { c = vec4(.1); }` })";
    let quad = "vertices: [[-1, -1], [1, -1], [-1, 1], [1, 1]], mode: \"triangle_strip\"";
    let scribble = "vertices: random_array([300000, 2]) * 4000";
    let cases = [
        ("rect(0, 0, 1, 1);".to_owned(), "for i in 0..100000 { rect(i % 9, 0, width, height); }".to_owned()),
        (format!("let slow = {SLOW}; slow[\"turns\"] = 50000;"), format!("with slow {{ {COATS} }}")),
        (format!("let raw = {raw};"), format!("with raw {{ Vbo(#{{ {quad} }}).draw(#{{ instances: 9000000 }}); }}")),
        (format!("let mesh = Vbo(#{{ {scribble} }});"), "mesh.draw(#{ instances: 50 });".to_owned()),
        (
            format!("let mesh = Vbo(#{{ {scribble}, mode: \"points\" }});"),
            "stroke_width(4000); mesh.draw();".to_owned(),
        ),
        ("let box = Vbo(cube(3));".to_owned(), "with Camera() { box.draw(#{ instances: 100000 }); }".to_owned()),
    ];
    for (before, heavy) in cases {
        let mut live = with_budget("sketch.rhai", &format!("size(4000, 4000); {before}\n{heavy}\ncircle(0, 0, 1);"));
        assert!(live.run(1).error().message.contains("GPU was still drawing this after 2 s"), "{}", live.error());
        assert_eq!((live.error_line(), live.sketch.status().state), (2, State::Halted), "{heavy}");
    }
}

#[test]
fn a_stopped_frame_leaves_the_pictures_and_keeps_its_uploads_and_the_state() {
    let mut live = spawned(&format!(
        r#"let slow = {SLOW}; let count = 0; let layer = Fbo(800, 600);
        let dot = Vbo(#{{ vertices: [[0, 0], [9, 0], [0, 9]], colors: ["red", "red", "red"] }});
        fn draw() {{
            count += 1;
            if count == 1 {{ with layer {{ background("blue"); }} }}
            if count == 9 {{ background(255); with layer {{ background(255); }} }}
            slow["turns"] = if count == 9 {{ 50000 }} else {{ 1 }};
            with slow {{ if count == 9 {{ {COATS} }} else {{ rect(0, 0, width, height); }} }}
            if count == 9 {{ dot.write_colors(["lime", "lime", "lime"], 0); }}
            layer.draw(0, 0); dot.draw(); // mended
        }}"#
    ));
    live.run_until(|live| live.sketch.stuck_at().is_some());
    assert_eq!([live.pixel(1, 1), live.pixel(50, 50)], [RED, BLUE], "a half-drawn frame shows");
    stop_at(&mut live, 8);
    assert_eq!([live.pixel(1, 1), live.pixel(50, 50)], [RED, BLUE]);
    assert_eq!(live.sketch.get::<i64>("count"), Ok(9));
    carry_on(&mut live, "// mended", "print(count);");
    assert_eq!([live.pixel(1, 1), live.pixel(50, 50)], [GREEN, BLUE]);
    assert_eq!(live.printed()[0], "10");
}

#[test]
fn a_save_interrupts_a_heavy_frame() {
    let source = format!("let slow = {SLOW}; slow[\"turns\"] = 50000; fn draw() {{ with slow {{ {COATS} }} }}");
    let mut live = spawned(&source);
    live.run_until(|live| live.sketch.stuck_at().is_some());
    live.edit(COATS, "rect(0, 0, 2, 2);").run_until(|live| live.sketch.status().reload_count == 1);
    live.assert_runs();
    assert_eq!(live.pixel(1, 1), WHITE);
}

#[test]
fn a_set_up_that_was_stopped_is_painted_after_the_next_save() {
    let mut live = spawned(&format!(
        r#"let slow = {SLOW}; slow["turns"] = 50000; let layers = #{{ small: Fbo(9, 9), large: Fbo(800, 600) }};
        background("blue"); with layers.small {{ background("red"); }}
        with layers.large {{ with slow {{ {COATS} }} }}
        let late = Fbo(9, 9); with late {{ background("lime"); }}
        fn draw() {{ layers.small.draw(0, 0); late.draw(10, 0); }}"#
    ));
    stop_at(&mut live, 3);
    carry_on(&mut live, COATS, "");
    assert_eq!([1, 11, 21].map(|x| live.pixel(x, 1)), [RED, GREEN, BLUE]);
}

#[test]
fn reading_a_heavy_fbo_can_be_stopped() {
    let source = format!(
        "let slow = {SLOW}; slow[\"turns\"] = 50000; let layer = Fbo(800, 600);
        fn draw() {{ with layer {{ with slow {{ {COATS} }} }}
        print(layer.get_pixel(1, 1).r); }}"
    );
    let mut live = spawned(&source);
    stop_at(&mut live, 2);
    assert_eq!(live.error_line(), 3);
    carry_on(&mut live, COATS, "rect(0, 0, 2, 2);");
    assert_eq!(live.printed()[0].parse(), Ok(255.0));
    assert!(with_budget("sketch.rhai", &source).run(1).error().message.contains("after 2 s"));
}

#[test]
fn a_heavy_shader_file_is_blamed_itself() {
    let code = "// Slow.\nvoid main() { float x = 0.; for (int i = 0; i < 50000; i++) x += sin(x + gl_FragCoord.x); gl_FragColor = vec4(x); }";
    let mut live = with_budget("slow.frag", code);
    live.sketch.resize(kiln_live::Viewport { width: 8000, height: 8000, scale: 1.0 });
    let location = live.run(1).error().location.unwrap();
    assert!(location.line == 2 && location.text.starts_with("void main"), "{location:?}");
}

#[test]
fn a_frame_in_pieces_gives_the_picture_that_it_would_whole() {
    let drawings = [
        "rect(3, 3, 90.5, 80); circle(40, 40, 33); blend(\"multiply\"); rect(20, 20, 70, 70);",
        "for i in 0..300 { circle(i % 97, i % 89, 9); }",
        "for mode in [\"triangles\", \"triangle_strip\", \"line_strip\", \"line_loop\", \"lines\", \"points\"] { Mesh(#{ vertices: spots, mode: mode }).draw(); }",
        "light(#{ direction: [0, -1, -1] }); with Camera() { sphere(2).draw(); tint(255); cube(2.5).draw(); }",
    ];
    for (drawing, smooth) in drawings.into_iter().flat_map(|drawing| [(drawing, false), (drawing, true)]) {
        // A loop of unknown length makes the frame seem heavy, though it has no turns.
        let [cut, whole] = [SLOW.to_owned(), SLOW.replace("i < turns", "i < 0")].map(|shader| {
            let style = "clear(); fill(255, 99, 0, 40); tint(0, 99, 255, 40); stroke_width(5); let spots = random_array([201, 2]) * 100;";
            picture(&format!("smooth({smooth}); {style} with {shader} {{ {drawing} }}"))
        });
        // The paper under a multiply can round a pixel another way.
        let tolerance = u32::from(drawing.contains("multiply"));
        let [cut, whole] = [cut, whole].map(|picture| {
            let premultiplied =
                |pixel: &Rgba<u8>| pixel.0.map(|level| (u32::from(level) * u32::from(pixel[3]) + 127) / 255);
            picture.pixels().flat_map(premultiplied).collect::<Vec<_>>()
        });
        let most = cut.iter().zip(whole).map(|(cut, whole)| cut.abs_diff(whole)).max().unwrap();
        assert!(most <= tolerance, "{drawing} differs by {most}");
    }
}

#[test]
fn instances_keep_their_numbers_and_attributes_across_pieces() {
    let drawn = picture(
        "let cells = []; for i in 0..100 { cells.push(i); }
        let quad = Vbo(#{ vertices: [[0, 0], [1, 0], [0, 100], [1, 100]], mode: \"triangle_strip\", instance_attributes: #{ cell: cells } });
        let raw = Shader(#{
            vertex: `uniform mat4 modelViewProjectionMatrix; in vec2 position; in float cell; flat out int id;
                void main() { id = gl_InstanceID; gl_Position = modelViewProjectionMatrix * vec4(position.x + cell, position.y, 0, 1); }`,
            fragment: `uniform int turns; flat in int id; out vec4 c;
                void main() { c = vec4(float(id) / 255., 0, 0, 1); for (int i = 0; i < turns; i++) c = sin(c); }` });
        blend(\"add\"); with raw { quad.draw(); }",
    );
    assert!(drawn.enumerate_pixels().all(|(x, _, pixel)| u32::from(pixel[0]) == x));
}

#[test]
fn thousands_of_passes_make_one_frame() {
    let drawn = picture(
        r#"let pair = [Fbo(2, 2), Fbo(2, 2)]; with pair[0] { background("red"); }
        for i in 0..2000 { with pair[(i + 1) % 2] { pair[i % 2].draw(0, 0); } } pair[0].draw(0, 0);"#,
    );
    assert_eq!(drawn.get_pixel(0, 0).0, RED);
}

#[test]
fn wireframes_that_are_too_heavy_to_wait_for_come_a_piece_at_a_time() {
    // Each triangle has no area, so only its wires are heavy.
    let mut live = Live::new(
        "size(4000, 4000); let ends = []; for i in 0..3000 { ends.push([i % 3 * 2000, i % 3 * 2000]); }
        Vbo(#{ vertices: ends }).draw(#{ instances: 100 });",
    );
    *live.sketch.wireframe(None) = Wireframe::OnTop;
    live.sketch.texture_with_wireframes();
    live.save("background(\"red\");").assert_runs();
    assert_eq!(live.pixel(1, 1), RED);
}

#[test]
fn a_host_that_only_collects_when_woken_gets_a_frame_that_is_in_pieces() {
    let source = "let layer = Fbo(800, 600); with layer { for i in 0..400 { rect(i, 0, width, height); } }
        print(layer.get_pixel(1, 1).r == 255); layer.draw(0, 0);";
    let (wake, woken) = std::sync::mpsc::channel();
    let mut live = Live::prepare(&[("sketch.rhai", source)], |path, options| {
        Sketch::spawn(path, &GPU, options, move || _ = wake.send(()))
    });
    live.run(1);
    while live.sketch.is_busy() {
        woken.recv_timeout(Duration::from_secs(60)).expect("the host should be woken");
        live.sketch.collect().unwrap();
    }
    assert_eq!(live.output(), "true");
    assert_eq!(live.pixel(1, 1), WHITE);
}

#[test]
fn catching_the_error_of_a_read_does_not_undo_a_stop() {
    let mut live = spawned(&format!(
        "let slow = {SLOW}; slow[\"turns\"] = 50000; let layer = Fbo(800, 600);
        with layer {{ with slow {{ {COATS} }} }} try {{ print(layer.pixels); }} catch {{ }}"
    ));
    live.run_until(|live| live.sketch.stuck_at().is_some());
    live.sketch.stop();
    live.run_until(|live| live.sketch.status().state == State::Halted);
}
