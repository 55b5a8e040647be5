//! GLSL as people paste it.

use crate::support::{BLACK, BLUE, GPU, GREEN, Live, RED, WHITE, assert_color, picture};
use kiln_live::{Event, MouseButton, Sketch, Viewport};

/// Red above blue.
const FLAG: &str = "let flag = Image(array([[[255, 0, 0]], [[0, 0, 255]]])); flag.texture.filter = \"nearest\";";

#[test]
fn glsl_of_every_age_compiles_and_means_what_it_did() {
    let cases = [
        "#version 100\n#extension GL_OES_standard_derivatives : enable\n#ifdef GL_ES\nprecision mediump float;\n#endif\nvoid main(void) { lowp vec3 c = vec3(.2, .4, .6); gl_FragColor = vec4(c, 1.); }",
        "#version 300 es\nprecision highp float; layout(location = 0) out vec4 o; void main() { o = vec4(.2, .4, .6, 1); }",
        "#version 330 core\nout vec3 o; void main() { o = vec3(0.2f, 0.4f, 0.6f); }",
        "void main() { gl_FragData[0] = vec4(.2, .4, .6, 1); }",
        // Newer keywords and functions as names.
        "uniform sampler2D texture; uniform float filter = .2; void main() { float sample = .4, input = .6; gl_FragColor = vec4(filter, sample, input, texture2D(texture, vec2(0)).a); }",
        "float round(float x) { return .2; } mat2 inverse(mat2 m) { return m; } float noise1(float x) { return .6; } void main() { gl_FragColor = vec4(round(9.), inverse(mat2(.4))[0].x, noise1(0.), 1); }",
        "void main() { float n = 0.; for (int i = 0; i < 9; i--) { if (i < -1) break; n++; } for (int i = 0; i < 1; i--) i += 2; gl_FragColor = vec4(1, 2, 3, 5) * n / 10.; }",
        // A global's initialiser runs, and the right of `&&` may not.
        "uniform float k = .1; float r = k * 2., g = .4; bool spoil() { g = 1.; return true; } void main() { if (k > 1. && spoil()) discard; gl_FragColor = vec4(r, g, .6, 1); }",
        "uniform int n = 16777219; void main() { gl_FragColor = vec4(float(n % 16777217), mod(-1.0 * float(n / n), 5.0), 6, 10) / 10.; }",
        "uniform float k = 2.2; void main() { float whole; float part = modf(k, whole); gl_FragColor = vec4(part, inverse(mat3(k + .3))[1].y, outerProduct(vec2(0, .3), vec3(whole))[2].y, 1); }",
        "uniform float z = 0.; void main() { float far = 1. / 0.; gl_FragColor = vec4(isnan(z) ? 1. : .2, any(isinf(vec2(z))) ? 1. : .4, min(far, .6), 1); }",
        "void main() { gl_FragColor = vec4(.2 * dFdx(gl_FragCoord.x), .4 * dFdy(gl_FragCoord.y), .6 * smoothstep(1., 0., gl_FragCoord.x - 99.), 1); }",
        "#define CHANNEL(n) (float(n) / 5.) // é\nconst int N = 3; void main() { vec4 c = vec4(1); int i = 0; do { switch (i) { case 0: case 1: default: c[i] = CHANNEL(i + 1); } } while (++i < N); gl_FragColor = c; }",
        "\u{feff}void\u{a0}main()\r\n{\r\n\tgl_FragColor = vec4(.2, .4, .6, 1);\r\n}",
    ];
    for code in cases {
        let mut live =
            Live::with_files(&[("sketch.rhai", r#"with Shader("A.frag") { rect(0, 0, 99, 99); }"#), ("a.frag", code)]);
        assert_eq!((live.sketch.status().error.clone(), live.pixel(50, 50)), (None, [51, 102, 153, 255]), "{code}");
    }
}

/// Each shows the picture that it is given, with green added to its top quarter.
const FILTERS: [&str; 6] = [
    "---VERTEX SHADER---\nattribute vec2 vPosition; attribute vec2 vTexCoords0; uniform mat4 modelview_mat; uniform mat4 projection_mat;
     uniform vec4 color; uniform float opacity; varying vec4 shade; varying vec2 at;
     void main() { shade = vec4(color.rgb, opacity); at = vTexCoords0; gl_Position = projection_mat * (modelview_mat * vec4(vPosition, 0, 1)); }
     ---FRAGMENT SHADER---\nvarying vec2 at; varying vec4 shade; uniform sampler2D texture0;
     void main() { gl_FragColor = texture2D(texture0, at) * shade; gl_FragColor.g = step(at.y, .25); }",
    "$HEADER$\nvoid main() { gl_FragColor = frag_color * texture2D(texture0, tex_coord0); gl_FragColor.g = step(tex_coord0.y, .25); }",
    "--- vertex\nvoid main() { gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0; gl_FrontColor = gl_Color; gl_Position = .5 * (ftransform() + gl_ProjectionMatrix * gl_ModelViewMatrix * gl_Vertex); }
     --- fragment\nuniform sampler2D t; void main() { gl_FragColor = gl_Color * texture2D(t, gl_TexCoord[0].st); gl_FragColor.g = step(gl_TexCoord[0].t, .25); }",
    "void mainImage(out vec4 o, in vec2 p) { vec2 uv = p / iResolution.xy; o = vec4(texture(iChannel0, uv).rgb, 0); o.g = step(.75, uv.y) * (iChannelResolution[0].y - 1.); }",
    "uniform vec2 u_resolution; uniform sampler2D u_tex0; void main() { vec2 st = gl_FragCoord.xy / u_resolution; gl_FragColor = texture2D(u_tex0, st); gl_FragColor.g = step(.75, st.y); }",
    "--- vertex\nin vec3 aPos; uniform mat4 model, view, projection; void main() { gl_Position = projection * view * model * vec4(aPos, 1); }
     --- fragment\nuniform vec2 resolution; uniform sampler2D t; void main() { vec2 st = gl_FragCoord.xy / resolution; gl_FragColor = texture(t, st); gl_FragColor.g = step(.75, st.y); }",
];

#[test]
fn every_dialect_is_the_right_way_up_on_screen_and_in_an_fbo() {
    let direct = "with s { flag.draw(0, 0, 100, 100); }";
    let ways = [
        direct.to_owned(),
        format!("let f = Fbo(100, 100); with f {{ {direct} }} f.draw(0, 0);"),
        format!("let f = Fbo(1, 2); with f {{ flag.draw(0, 0); }} f.texture.filter = \"nearest\"; flag = f; {direct}"),
    ];
    for (code, way) in FILTERS.iter().flat_map(|code| ways.iter().map(move |way| (code, way))) {
        let shown = picture(&format!("{FLAG} let s = Shader(`{code}`); {way}"));
        assert_eq!([10, 40, 90].map(|y| shown.get_pixel(50, y).0), [[255, 255, 0, 255], RED, BLUE], "{code}\n{way}");
    }
}

#[test]
fn shaders_fit_the_frame_on_a_dense_display_and_after_the_window_shrinks() {
    for code in [FILTERS[0], FILTERS[3], FILTERS[5]] {
        let mut live = Live::new(&format!(
            "{FLAG} let s = Shader(`{code}`); fn draw() {{ with s {{ flag.draw(0, 0, width, height); }} }}"
        ));
        for side in [400, 100] {
            live.sketch.resize(Viewport { width: side, height: side, scale: 2.0 });
            let shown = live.run(1).pixels();
            assert_eq!(
                [0.23, 0.27, 0.99].map(|y| shown.get_pixel(side - 1, (y * f64::from(side)) as u32).0),
                [[255, 255, 0, 255], RED, BLUE]
            );
        }
    }
}

fn viewing(name: &str, code: &str) -> Live {
    let mut live =
        Live::prepare(&[(name, code)], |path, options| Sketch::open(path.with_file_name(name), &GPU, options));
    live.run(1);
    live
}

#[test]
fn shadertoy_gets_the_clock_and_the_mouse() {
    let mut live = viewing(
        "toy.frag",
        "void mainImage(out vec4 o, vec2 p) { o = p.x < 9. ? vec4(iTime, float(iFrame) / 255., iTimeDelta * 60., 1) : vec4(iMouse.xy, iMouse.z + 100., 0) / 255.; }",
    );
    assert_color(live.run(30).pixel(0, 0), [128, 30, 255, 255]);
    assert_eq!(live.pixel(50, 0), [0, 0, 100, 255]);
    let moved = |x, y| Event::MouseMoved { x, y };
    [moved(20.0, 590.0), Event::MousePressed(MouseButton::Left), moved(70.0, 560.0)]
        .into_iter()
        .for_each(|event| live.sketch.send(event));
    assert_eq!(live.run(1).pixel(50, 0), [70, 40, 120, 255]);
    [Event::MouseReleased(MouseButton::Left), moved(0.0, 0.0)].into_iter().for_each(|event| live.sketch.send(event));
    assert_eq!(live.run(1).pixel(50, 0), [70, 40, 80, 255]);
}

#[test]
fn a_shader_file_opens_directly_whatever_its_name() {
    let code =
        "uniform vec2 u_mouse; uniform float u_time; void main() { gl_FragColor = vec4(u_mouse / 255., u_time, 1); }";
    let mut live = viewing("é \"a\"; ${x} {.FRAG", code);
    live.sketch.send(Event::MouseMoved { x: 10.0, y: 400.0 });
    assert_eq!(live.run(60).pixel(799, 599), [10, 200, 255, 255]);

    let mut live = viewing("a.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(0, 1, 0, 1) }");
    assert!(live.error().location.unwrap().file.ends_with("a.wgsl"));
    assert_eq!(
        live.save_file("a.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }").pixel(0, 0),
        GREEN
    );
}

#[test]
fn includes_nest_with_guards_from_the_folder_of_each_file() {
    let mut live = Live::with_files(&[
        (
            "sketch.rhai",
            "with Shader(`#include \"lib/a.glsl\"\n#if 0\n#include \"missing\"\n#endif\nvoid main() { gl_FragColor = white(); }`) { rect(0, 0, 9, 9); }",
        ),
        ("lib/a.glsl", "#ifndef A\n#define A\n#include <B.glsl>\nvec4 white() { return vec4(ONE); }\n#endif"),
        ("lib/b.glsl", "\u{feff}#version 330\n#include \"a.glsl\"\nconst float ONE = 1.0;"),
    ]);
    assert_eq!((live.output().as_str(), live.pixel(4, 4), live.pixel(20, 20)), ("", WHITE, BLACK));
    let error = live.save_file("lib/b.glsl", "#include \"b.glsl\"").error();
    assert!(error.to_string().contains("includes itself"), "{error}");
}

#[test]
fn a_loop_that_never_ends_is_cut_off_and_shows_magenta() {
    let run = |step| {
        picture(&format!(
            "with Shader(`uniform float step = {step}; void main() {{ float x = 0.; while (x < 5e4) x += step; gl_FragColor = vec4(x); }}`) {{ rect(0, 0, 2, 2); }}"
        ))
    };
    assert_eq!(["1.", "0."].map(|step| run(step).get_pixel(1, 1).0), [WHITE, [255, 0, 255, 255]]);
}
