//! Cameras, depth, lights and solids.

use crate::support::{BLACK, BLUE, GREEN, Live, RED, WHITE, assert_color, assert_near, ink, output, picture};
use kiln_live::{Event, MouseButton, Wireframe};

/// At z = 0, one unit is 10 pixels.
const CAMERA: &str = "Camera(#{ eye: [0, 0, 5], fov: PI / 2 })";

#[track_caller]
fn seen(drawing: &str) -> kiln_live::image::RgbaImage {
    picture(&format!("with {CAMERA} {{ {drawing} }}"))
}

#[track_caller]
fn middle(drawing: &str) -> [u8; 4] {
    seen(drawing).get_pixel(50, 50).0
}

#[test]
fn the_camera_is_right_handed_with_y_up_and_perspective() {
    let shown = seen("translate(2, 3, 0); grid(1, 1).draw();");
    assert_eq!((ink(&shown), shown.get_pixel(70, 20).0), (100.0, WHITE));
    assert_eq!(ink(&seen("translate(0, 0, 2.5); grid(1, 1).draw();")), 400.0);
    assert_eq!(seen("rotate_y(PI / 2); translate(0, 0, 3); cube(1).draw();").get_pixel(80, 50).0, WHITE);
    assert_eq!(seen("rotate_x(PI / 2); translate(0, 0, 3); cube(1).draw();").get_pixel(50, 80).0, WHITE);
    assert_eq!(picture("with Camera(#{ eye: [0, 9, 0] }) { cube(1).draw(); }").get_pixel(50, 50).0, WHITE);
}

#[test]
fn the_nearest_surface_shows_on_the_canvas_and_in_fbos() {
    let drawing = format!(
        r#"with {CAMERA} {{ cube(2).set_color("red").draw(); }} with {CAMERA} {{ translate(0, 0, -2); cube(4, 4, 1).set_color("blue").draw(); }}"#
    );
    let ways = [
        drawing.clone(),
        format!("smooth(true); {drawing}"),
        format!("let f = Fbo(100, 100); with f {{ {drawing} }} f.draw(0, 0);"),
    ];
    for way in ways {
        let shown = picture(&format!("{way} fill(0, 255, 0); rect(40, 0, 5, 100);"));
        assert_eq!([50, 64, 90, 42].map(|x| shown.get_pixel(x, 50).0), [RED, BLUE, BLACK, GREEN], "{way}");
    }
}

#[test]
fn depth_starts_anew_with_each_frame_background_and_camera() {
    let (near, far) = (r#"cube(4).set_color("red").draw();"#, r#"cube(1).set_color("blue").draw();"#);
    assert_eq!(middle(&format!("{near} background(0); {far}")), BLUE);
    assert_eq!(middle(&format!("{near} with Camera() {{ {far} }}")), BLUE);
    assert_eq!(middle(&format!("{near} with Fbo(9, 9) {{ circle(4, 4, 4); }} {far}")), RED);
    let mut live =
        Live::new(&format!("fn draw() {{ with {CAMERA} {{ if clock.frame == 0 {{ {near} }} else {{ {far} }} }} }}"));
    assert_eq!(live.run(1).pixel(400, 300), BLUE);
}

#[test]
fn translucent_surfaces_show_what_is_inside_in_any_order() {
    let parts = r#"let core = cube(1).set_color("red"); let skin = cube(3).set_color(0, 0, 255, 128);"#;
    let ways = [
        "skin.draw(); core.draw();",
        "core.draw(); skin.draw();",
        "skin.append(core).draw();",
        "with style(#{ tint: Color(0, 0, 255, 128) }) { cube(3).draw(); } core.draw();",
        "with Image(full([1, 1, 4], [0, 0, 255, 128])) { cube(3).draw(); } core.draw();",
    ];
    for way in ways {
        let shown = seen(&format!("{parts} {way}"));
        assert_color(shown.get_pixel(50, 51).0, [127, 0, 128, 255]);
        assert_color(shown.get_pixel(58, 51).0, [0, 0, 192, 255]);
    }
    let [outer, inner] = [
        "cube(3).set_color(0, 0, 255, 128).draw();",
        "with transform() { scale(-1, 1); cube(1).set_color(255, 0, 0, 128).draw(); }",
    ];
    for way in [[outer, inner], [inner, outer]] {
        assert_color(middle(&way.concat()), [96, 0, 144, 255]);
    }
    assert_eq!(
        middle(r#"blend("add"); cube(3).set_color("blue").draw(); blend("alpha"); cube(1).set_color("red").draw();"#),
        [255, 0, 255, 255]
    );
}

#[test]
fn lights_follow_their_formulas() {
    let cases = [
        ("", 200),
        ("ambient(128);", 100),
        ("light(#{ direction: [0, 0, -1] });", 200),
        ("light(#{ direction: [0, 0, 1] });", 0),
        ("light(#{ direction: [sqrt(3), 0, -1] }); ambient(51);", 140),
        ("for i in 0..8 { light(#{ direction: [0, 0, -1], color: 25.5 }); }", 160),
        ("light(#{ position: [0, 0, 2], attenuation: [1, 0.5, 0.5] });", 50),
        ("light(#{ position: [0, 0, 9], spot: 0.1 });", 200),
        ("light(#{ position: [0, 0, 9], direction: [1, 0, -1], spot: 0.7 });", 0),
        ("light(#{ direction: [0, 0, -1] }); material(#{ shininess: 9, specular: 40 });", 240),
        ("light(#{ direction: [0, 0, 1] }); no_lights();", 200),
        ("with transform() { rotate_y(PI); light(#{ direction: [0, 0, 1], color: 128 }); }", 100),
    ];
    let surfaces = [
        "scale(9); grid(1, 1).set_color(200).draw();",
        "with Image(full([1, 1], 200)) { scale(9, 9, -1); grid(1, 1).draw(); }",
        "fill(200); rect(-3, -3, 6, 6);",
    ];
    for ((lights, level), surface) in cases.into_iter().flat_map(|case| surfaces.map(|surface| (case, surface))) {
        let found = middle(&format!("{lights} {surface}"));
        assert!(found[0].abs_diff(level) <= 1, "{found:?} for {lights} {surface}");
    }
    assert!(Live::new("for i in 0..9 { light(#{ direction: [0, 0, 1] }); }").error().message.contains("at most 8"));
}

#[test]
fn lights_last_as_the_style_does_and_leave_flat_drawing_alone() {
    let mut live = Live::new("ambient(0); light(#{ direction: [0, 0, -1], color: 50 });
        fn draw() { light(#{ direction: [0, 0, -1], color: 50 }); with Camera() { ambient(255); } with Camera() { cube(1).draw(); } rect(0, 0, 9, 9); }");
    assert_eq!((live.run(9).pixel(400, 300), live.pixel(4, 4)), ([100, 100, 100, 255], WHITE));
}

#[test]
fn a_raw_program_can_light_as_the_built_in_shader_does() {
    let scene = r#"ambient(20, 30, 40); material(#{ shininess: 20 }); light(#{ direction: [-1, -1, -1], color: "peru" });
        light(#{ position: [-3, 0, 3], attenuation: 0.1 }); light(#{ position: [0, -4, 4], spot: 0.3, color: "teal" });
        rotate_x(0.4); scale(1, 0.8, 1); sphere(2.5, 64).set_color(200, 220, 180).draw();"#;
    let shader = "Shader(#{ vertex: `in vec4 position, color; in vec3 normal; out vec3 at, facing, ink;
            void main() { at = (modelViewMatrix * position).xyz; facing = normalMatrix * normal; ink = color.rgb; gl_Position = projectionMatrix * vec4(at, 1); }`,
        fragment: `#include <kiln/lights.glsl>\nin vec3 at, facing, ink; void main() { gl_FragColor = vec4(lit(ink, at, facing), 1); }` })";
    let (ours, theirs) = (seen(scene), seen(&format!("with {shader} {{ {scene} }}")));
    assert!(ink(&ours) > 500.0);
    ours.pixels().zip(theirs.pixels()).for_each(|(ours, theirs)| assert_color(ours.0, theirs.0));
}

#[test]
fn lines_and_dots_keep_their_width_and_are_hidden_by_surfaces() {
    assert_near(ink(&seen("stroke_width(2); line(-4, 0, -5, 4, 0, -5);")), 80.0, 1.0);
    assert_near(
        ink(&seen(r#"stroke_width(10); Mesh(#{ vertices: [[0, 0, -20], [0, 0, 9]], mode: "points" }).draw();"#)),
        78.5,
        1.5,
    );
    // It runs from the middle of the view to behind the camera.
    assert_near(ink(&seen("stroke_width(2); polyline([[1, 0, 0], [1, 0, 20]]);")), 80.0, 2.0);
    let block = r#"cube(2).set_color("blue").draw();"#;
    let crossed = seen(&format!("stroke_width(2); line(-4, 0, 0, 4, 0, 0); {block}"));
    assert_eq!([20, 50].map(|x| crossed.get_pixel(x, 50).0), [WHITE, BLUE]);
    let outlined = seen(
        "stroke_width(3); rotate_x(-1); scale(4); grid(2, 2).draw(#{ wireframe: true }); tint(0, 0, 255); grid(2, 2).draw();",
    );
    assert_eq!([49, 50].map(|y| outlined.get_pixel(58, y).0), [WHITE; 2]);
}

#[test]
fn flat_things_stand_upright_and_stack_in_order() {
    let shown = seen(
        r#"rotate_y(0.3); fill("red"); rect(-4, -4, 8, 8); fill("lime"); circle(0, 0, 1); Image(array([[[255, 255, 255]], [[0, 0, 255]]])).draw(2, -2, 1, 4);"#,
    );
    assert_eq!(
        [(30, 50), (50, 50), (70, 36), (70, 64)].map(|(x, y)| shown.get_pixel(x, y).0),
        [RED, GREEN, WHITE, BLUE]
    );
    let (flat, deep) = (picture(r#"text_size(60); text("F", 30, 70);"#), seen(r#"text_size(6); text("F", -2, -2);"#));
    assert!(flat.pixels().zip(deep.pixels()).filter(|(flat, deep)| flat[0].abs_diff(deep[0]) > 200).count() < 5);
    assert_eq!(ink(&picture("translate(50, 50); rotate_y(PI / 3); rect(-20, -20, 40, 40);")).round(), 800.0);
}

#[test]
fn the_mouse_orbits_and_zooms_even_a_still_and_a_save_keeps_the_view() {
    for body in ["BODY", "fn draw() { BODY }"] {
        let drawing = r#"background(0); with Camera(#{ orbit: true }) { cube(1).draw(); translate(-1, 0, 0); cube(0.5).set_color("red").draw(); }"#;
        let mut live = Live::new(&body.replace("BODY", drawing));
        let before = ink(&live.pixels());
        let drag = [
            Event::MouseMoved { x: 100.0, y: 300.0 },
            Event::MousePressed(MouseButton::Left),
            Event::MouseMoved { x: 300.0, y: 300.0 },
            Event::MouseReleased(MouseButton::Left),
        ];
        drag.into_iter().for_each(|event| live.sketch.send(event));
        assert_eq!(live.run(1).pixel(400, 300), RED);
        assert_eq!(live.edit("red", "blue").pixel(400, 300), BLUE);
        live.sketch.restart();
        live.run(1).sketch.send(Event::MouseScrolled(4.0));
        assert!(ink(&live.edit("blue", "red").run(1).pixels()) > 2.0 * before);
    }
}

#[test]
fn the_overlay_shows_wires_where_the_camera_or_the_program_put_them() {
    let moved = "Shader(#{ vertex: `in vec4 position; void main() { gl_Position = modelViewProjectionMatrix * (position + vec4(2, 0, 0, 0)); }`, fragment: `void main() { gl_FragColor = vec4(1); }` })";
    for drawing in ["translate(2, 0, 0); m.draw();".to_owned(), format!("with {moved} {{ m.draw(); }}")] {
        let mut live =
            Live::new(&format!("size(100, 100); let m = grid(1, 1); with {CAMERA} {{ scale(1.05); {drawing} }}"));
        *live.sketch.wireframe(None) = Wireframe::Only;
        let wires = crate::support::read_texture(&live.sketch.texture_with_wireframes());
        let lit: Vec<_> = wires.enumerate_pixels().filter(|(.., pixel)| pixel[1] > 60).collect();
        assert!(
            (40..110).contains(&lit.len()) && lit.iter().all(|(x, y, _)| (64..78).contains(x) && (43..57).contains(y)),
            "{}",
            lit.len()
        );
    }
}

#[test]
fn solids_are_closed_face_outwards_and_have_their_volumes() {
    let pi = std::f64::consts::PI;
    let notched =
        "polyhedron([[0,0,0],[2,0,0],[2,1,0],[1,1,0],[1,2,0],[0,2,0],[0,0,1],[2,0,1],[2,1,1],[1,1,1],[1,2,1],[0,2,1]],
        [[2,1,0,5,4,3],[8,9,10,11,6,7],[0,1,7,6],[1,2,8,7],[2,3,9,8],[3,4,10,9],[4,5,11,10],[5,0,6,11]])";
    let solids = [
        ("cube(2)", 8.0),
        ("cube(1, 2, 3)", 6.0),
        ("tetrahedron(2)", 8.0 / 72.0_f64.sqrt()),
        ("sphere(1, 128)", 4.0 / 3.0 * pi),
        ("cylinder(1, 2, 128)", 2.0 * pi),
        ("cone(1, 3, 128)", pi),
        ("torus(2, 0.5, 128)", pi * pi),
        (notched, 3.0),
        ("Mesh().append(cube(1), mat4().scaled(-1, 2, 1).rotated_x(1)).append(cube(1), 5, 0, 0)", 3.0),
        ("sphere(1, 128).compute_normals(\"flat\").compute_normals()", 4.0 / 3.0 * pi),
    ];
    for (solid, volume) in solids {
        let printed = output(&format!(
            "let m = {solid}; let order = if m.index_count > 0 {{ m.indices }} else {{ arange(m.vertex_count) }};
            let corner = |k| m.vertices[order[range(k, order.len(), 3)]] + 7; let a = corner.call(0);
            let facing = (corner.call(1) - a).cross(corner.call(2) - a);
            print((a * facing).sum() / 6); print((facing.normalize() * m.normals[order[range(0, order.len(), 3)]]).sum(1).min());"
        ));
        let [found, agreement] = printed.split(" | ").map(|number| number.parse().unwrap()).collect::<Vec<f64>>()[..]
        else {
            panic!("{printed}")
        };
        assert!((found / volume - 1.0).abs() < 0.005 && agreement > 0.99, "{solid}: {printed}");
    }
}

#[test]
fn append_fills_in_what_one_side_lacks() {
    let printed = output(
        r#"let m = Mesh(#{ vertices: zeros([4, 2]), mode: "triangle_fan", attributes: #{ age: ones(4) } });
        m.append(Mesh(#{ vertices: ones([3, 2]) }).set_color(9), [0, 0, 2]); m.append(m);
        print(m); print(m.indices[0..9]); print(m.colors.x[3..5]); print(m.vertices[4]); print(m.attributes.age.sum());"#,
    );
    assert_eq!(
        printed,
        "Mesh(14 vertices, triangles) | array([0, 1, 2, 0, 2, 3, 4, 5, 6]) | array([255, 9]) | array([1, 1, 2]) | 8.0"
    );
    assert!(
        Live::new(r#"cube(1).append(Mesh(#{ vertices: [[0, 0]], mode: "points" }));"#)
            .error()
            .message
            .contains("cannot be added")
    );
}

#[test]
fn moving_cubes_are_one_draw_call_and_so_are_translucent_ones() {
    for alpha in [255, 99] {
        let mut live = Live::new(&format!("let c = Vbo(cube(1)); light(#{{ direction: [1, 1, 1] }});
            fn draw() {{ with Camera() {{ for i in 0..200 {{ rotate_y(1); translate(0.1, 0, 0); tint(i, {alpha}); c.draw(); }} }} }}"));
        live.run(1).assert_runs();
        assert_eq!((live.sketch.stats().work.draw_calls, live.sketch.stats().work.sent.uploads), (1, 1));
    }
}

#[test]
fn later_shapes_cover_the_lines_in_their_plane() {
    let strokes = [
        r#"fill("red"); rect(-1, -1, 2, 2); line(-1, 0, 1, 0);"#,
        "no_fill(); circle(0, 0, 1); triangle(-1, -1, 1, -1, 0, 1); polyline([[-1, 0], [0, 1], [1, 0]]);",
        r#"tint("lime"); Mesh(#{ vertices: [[0, 0], [1, 0.5]], mode: "points" }).draw();"#,
        "for i in 0..900 { line(-1, i / 900.0, 1, 0); }",
        r#"fill("red"); for i in 0..400 { circle(cos(i * 1.0), sin(i * 1.0), 0.3); }"#,
        "line(-1, 0, 1, 0); with transform() { translate(0, 0, -1); rect(0, 0, 0.1, 0.1); }",
    ];
    let covers = ["rect(-3, -3, 6, 6);", "scale(-1, 1); polygon([[-3, -3], [3, -3], [3, 3], [-3, 3]]);"];
    for tilt in ["", "rotate_x(-1);", "translate(0.2, 0, 0.5); rotate_y(0.7); rotate_x(0.4);"] {
        for (index, stroke) in strokes.into_iter().enumerate() {
            let cover = covers[index % 2];
            let drawing =
                format!(r#"{tilt} stroke("lime"); stroke_width(4); {stroke} no_stroke(); fill("blue"); {cover}"#);
            assert!(seen(&drawing).pixels().all(|pixel| pixel[0] == 0 && pixel[1] == 0), "{drawing}");
        }
    }
    let floor = r#"stroke("lime"); line(-1, -2, -1, 1, -2, 1); no_stroke(); fill("blue"); polygon([[-3, -2, -3], [3, -2, -3], [3, -2, 2], [-3, -2, 2]]);"#;
    assert!(seen(floor).pixels().all(|pixel| pixel[1] == 0));
}

#[test]
fn lines_in_front_and_lines_that_nothing_covers_keep_their_width() {
    let green = |drawing: &str| {
        let drawn = seen(&format!(r#"stroke_width(4); stroke("lime"); {drawing}"#));
        drawn.pixels().map(|pixel| f64::from(pixel[1]) / 255.0).sum::<f64>()
    };
    let cover = r#"with style(#{ stroke: (), fill: "blue" }) { rect(-3, -3, 6, 6); }"#;
    let corner = r#"with style(#{ stroke: (), fill: "blue" }) { rect(-3, -3, 3, 1); rect(1.9, -3, 0.1, 2); }"#;
    for tilt in ["", "rotate_x(-1);"] {
        let alone = green(&format!("{tilt} line(-2, 0, 2, 0);"));
        assert_near(green(&format!("{tilt} {cover} line(-2, 0, 2, 0); {corner}")), alone, 1.0);
        assert_near(green(&format!("{tilt} line(-2, 0, 0.02, 2, 0, 0.02); {cover}")), alone, 2.0);
        let half = r#"no_stroke(); fill("blue"); rect(0, -3, 3, 6);"#;
        assert_near(green(&format!("{tilt} {cover} line(-2, 0, 2, 0); {half}")), alone / 2.0, 1.0);
    }
}

#[test]
fn outlines_show_however_many_shapes_share_their_plane() {
    for tilt in ["", "rotate_x(-1);"] {
        let [few, many] = [1, 900].map(|count| {
            seen(&format!(r#"{tilt} stroke_width(4); for i in 0..{count} {{ no_stroke(); fill("blue"); rect(-3, -3, 6, 6); stroke("lime"); fill("red"); rect(-1, -1, 2, 2); }}"#))
        });
        assert!(few.iter().zip(many.iter()).all(|(few, many)| few.abs_diff(*many) <= 2), "{tilt}");
    }
}
