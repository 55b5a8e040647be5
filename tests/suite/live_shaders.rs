//! Saving shaders, and their errors.

use crate::support::{BLUE, GPU, GREEN, Live, RED};
use kiln_live::{Event, Key, Options, Sketch, State};

const SKETCH: &str = r#"let s = Shader("a.frag"); let frames = 0;
fn key_pressed() { s["ink"] = [1, 0, 0]; }
fn draw() { frames += 1; print(frames); with s { rect(0, 0, 9, 9); } }"#;
const SHADER: &str =
    "uniform vec3 ink;\n#include \"b.glsl\"\nvoid main() {\n  gl_FragColor = vec4(ORDER(ink), 1.0);\n}";

#[track_caller]
fn place(live: &Live) -> (String, usize, usize) {
    let location = live.error().location.unwrap();
    (location.file.file_name().unwrap().to_str().unwrap().to_owned(), location.line, location.column)
}

#[test]
fn a_saved_shader_keeps_its_uniforms_and_a_broken_one_keeps_running() {
    let mut live =
        Live::with_files(&[("sketch.rhai", SKETCH), ("a.frag", SHADER), ("b.glsl", "#define ORDER(c) c.rgb")]);
    live.sketch.send(Event::KeyPressed(Key::Character('a')));
    assert_eq!(live.run(1).pixel(4, 4), RED);
    assert_eq!((live.save_file("b.glsl", "#define ORDER(c) c.grb").pixel(4, 4), live.output().as_str()), (GREEN, "3"));

    live.save_file("a.frag", SHADER.replace("1.0", "alpah"));
    assert_eq!(
        (place(&live), live.sketch.status().state, live.run(1).pixel(4, 4)),
        (("a.frag".into(), 4, 35), State::Running, GREEN)
    );
    live.save_file("a.frag", SHADER).save_file("b.glsl", "#define ORDER(c) c.bgr\n\nfloat f() { return vec2(1); }");
    assert_eq!((place(&live).0.as_str(), place(&live).1, live.pixel(4, 4)), ("b.glsl", 3, GREEN));
    assert_eq!(live.save_file("b.glsl", "#define ORDER(c) c.bgr").pixel(4, 4), BLUE);
    live.assert_runs();
}

#[test]
fn the_watcher_sees_shaders_and_includes_even_when_they_are_made_in_draw() {
    let sketch =
        "fn draw() { with Shader(`#include \"b.glsl\"\nvoid main() { gl_FragColor = INK; }`) { rect(0, 0, 9, 9); } }";
    let mut live = Live::prepare(&[("sketch.rhai", sketch)], |path, options| {
        Sketch::open(path, &GPU, Options { watch: true, ..options })
    });
    assert!(live.run(1).error().message.contains("there is no file"));
    live.write("b.glsl", "#define INK vec4(1, 0, 0, 1)");
    live.run_until(|live| live.pixel(4, 4) == RED);
    live.write("b.glsl", "#define INK vec4(1, 0)");
    live.run_until(|live| live.sketch.status().error.is_some());
    assert_eq!((live.run(2).sketch.status().state, live.error_line()), (State::Running, 2));
    live.write("b.glsl", "#define INK vec4(0, 0, 1.0, 1)");
    live.run_until(|live| live.pixel(4, 4) == BLUE);
    live.assert_runs();
}

#[test]
fn an_error_in_source_inside_the_sketch_points_at_its_line() {
    let sketch = "const N = 3;
const VERTEX = `
    in vec4 position;
    out float level;
    void main() {
        level = 1.0;
        gl_Position = position;
    }`;
const FRAGMENT = `
    in float level;
    void main() {
        float steps = ${N}.0;
        gl_FragColor = vec4(level / steps);
    }`;
let s = Shader(#{ vertex: VERTEX, fragment: FRAGMENT });";
    let cases = [
        ("= position;", "= positon;", 7, 23, "Did you mean `position`?"),
        ("level = 1.0;", "level = 1.0", 7, 9, "`;` is missing"),
        ("${N}.0;", "${N}.0 + vec2(1);", 12, 9, "cannot convert"),
        ("vec4(level / steps)", "vec4(smothstep(0., 1., level))", 13, 29, "Did you mean `smoothstep`?"),
        ("in float level;", "in vec2 level;", 13, 9, "not enough data"),
        ("out float level;", "float level;", 10, 14, "no output for `level`"),
        ("in float level;", "uniform samplerCube sky; float level = texture(sky, vec3(1)).r;", 10, 25, "`sampler2D`"),
        ("float steps", "float big[9999999]; big[int(level)] = 1.; float steps", 12, 9, "larger than"),
        ("level = 1.0;", "for (int i = 0; i < 9; i--) level += float(i);", 6, 9, "never ends"),
        ("level = 1.0;", "for (float x = 1.; x > 0.; x -= 0.) { level += x; }", 6, 9, "never ends"),
        ("in vec4 position;", "#include \"nothing.glsl\"", 3, 5, "there is no file"),
    ];
    for (from, to, line, column, wanted) in cases {
        let live = Live::new(&sketch.replace(from, to));
        assert!(live.error().to_string().contains(wanted), "{}", live.error());
        assert_eq!(place(&live), ("sketch.rhai".into(), line, column), "{}", live.error());
    }
    let wgsl = Live::new("let s = Shader(`\n@fragment fn main() -> @location(0) vec4f {\n    return vec4f(one);\n}`);");
    assert_eq!(place(&wgsl), ("sketch.rhai".into(), 3, 18));
    assert!(Live::new(r#"Shader("float f() { return 1.0; }");"#).error().message.contains("nowhere to start"));
}

#[test]
fn an_edited_shader_reads_the_fbo_that_is_running() {
    let mut live = Live::new(
        r#"let layer = Fbo(2, 2);
        let s = Shader("uniform sampler2D t; void main() { gl_FragColor = texture(t, vec2(.5)).rgba; }"); s["t"] = layer;
        fn draw() { if clock.frame == 0 { with layer { background(255, 0, 0); } } background(0); with s { rect(0, 0, 9, 9); } }"#,
    );
    assert_eq!(live.edit(".rgba", ".grba").pixel(4, 4), GREEN);
    assert_eq!((live.reload().kept, live.reload().reset), (vec!["layer".to_owned()], vec!["s".to_owned()]));
}

#[test]
fn saving_a_shader_runs_the_set_up_again_only_if_that_drew_with_it() {
    let red = "void main() { gl_FragColor = vec4(1, 0, 0, 1); }";
    for (set_up, drawing, printed) in [
        ("", "with s { rect(0, 0, 9, 9); }", ""),
        ("with f { with s { rect(0, 0, 9, 9); } }", "f.draw(0, 0);", "set up"),
    ] {
        let sketch = format!(
            r#"print("set up"); let s = Shader("a.frag"); let f = Fbo(9, 9); {set_up} fn draw() {{ {drawing} }}"#
        );
        let mut live = Live::with_files(&[("sketch.rhai", &sketch), ("a.frag", red)]);
        assert_eq!(
            (live.save_file("a.frag", red.replace("1, 0", "0, 1")).pixel(4, 4), live.output().as_str()),
            (GREEN, printed)
        );
    }
}
