//! Raw programs: inputs, uniforms, textures and instancing.

use crate::support::{BLACK, BLUE, GREEN, Live, RED, WHITE, assert_color, assert_near, ink, output, picture};

const PLACE: &str = "gl_Position = modelViewProjectionMatrix * position;";
const SQUARE: &str = "vertices: [[0, 0], [100, 0], [100, 100], [0, 100]], mode: \"quads\"";

/// A sketch's line that makes `s` from the two stages' declarations and bodies.
fn program(vertex: [&str; 2], fragment: [&str; 2]) -> String {
    format!(
        "let s = Shader(#{{ vertex: `uniform mat4 modelViewProjectionMatrix; in vec4 position; {} void main() {{ {PLACE} {} }}`,
         fragment: `out vec4 result; {} void main() {{ {} }}` }});",
        vertex[0], vertex[1], fragment[0], fragment[1]
    )
}

/// The colour that a fragment shader gives, after `settings` have run.
#[track_caller]
fn shaded(declarations: &str, color: &str, settings: &str) -> [u8; 4] {
    let shader = program(["", ""], [declarations, &format!("result = vec4({color});")]);
    picture(&format!("{shader} {settings} with s {{ rect(0, 0, 100, 100); }}")).get_pixel(50, 50).0
}

#[test]
fn every_kind_of_uniform_arrives() {
    let lamp = "struct Lamp { float power; vec3 color; bool on; };";
    let cases = [
        (
            "uniform float a; uniform int b; uniform uint c;",
            "a, float(b) / -10.0, float(c) / 5.0, 1",
            r#"s["a"] = 0.2; s["b"] = -4; s["c"] = 3.0;"#,
        ),
        (
            "uniform bool a, b; uniform bvec2 c;",
            "a ? 0.2 : 1.0, b ? 1.0 : 0.4, c.y && !c.x ? 0.6 : 0.0, 1",
            r#"s["a"] = true; s["b"] = false; s["c"] = [false, true];"#,
        ),
        ("uniform vec2 a; uniform ivec2 b;", "a, float(b.y) / 10.0, 1", r#"s["a"] = vec2(0.2, 0.4); s["b"] = [0, 6];"#),
        ("uniform vec3 a;", "a, 1", r#"s["a"] = Color(51, 102, 153);"#),
        ("uniform vec4 a;", "a", r##"s.a = "#336699";"##),
        ("uniform mat2 m; uniform float z;", "m * vec2(0, 1), z, 1", r#"s["m"] = [[9, 0.2], [9, 0.4]]; s["z"] = 0.6;"#),
        ("uniform mat3 m;", "m * vec3(0, 0, 1), 1", r#"s["m"] = mat3([[9, 9, 0.2], [9, 9, 0.4], [9, 9, 0.6]]);"#),
        ("uniform mat4 m;", "m * vec4(0, 0, 0, 1)", r#"s["m"] = mat4().translated(0.2, 0.4, 0.6);"#),
        ("uniform float a[3];", "a[0], a[1], a[2], 1", r#"s["a"] = [0.2, 9, 0.6]; s["a[1]"] = 0.4;"#),
        ("uniform vec2 a[9];", "a[0].y, a[1], 1", r#"s["a"] = array([[9, 0.2], [0.4, 0.6]]);"#),
        ("uniform vec3 a[2];", "a[1], 1", r##"s["a"] = ["red", Color("#369")];"##),
        ("uniform vec4 a[2000];", "a[1999].xyz, 1", r#"s["a"] = full([2000, 4], [0.2, 0.4, 0.6, 0]);"#),
        (
            &format!("{lamp} uniform Lamp lamp;"),
            "lamp.color * lamp.power, 1",
            r#"s["lamp.power"] = 0.2; s["lamp.color"] = [1, 2, 3];"#,
        ),
        (
            &format!("{lamp} uniform Lamp lamps[2];"),
            "lamps[1].on ? lamps[1].color : vec3(0), 1",
            r#"s["lamps"] = [#{ on: false }, #{ on: true, color: vec3(0.2, 0.4, 0.6) }];"#,
        ),
        (
            "layout(std140) uniform Look { float r; }; uniform Rest { vec2 gb; } rest;",
            "r, rest.gb, 1",
            r#"s["r"] = 0.2; s["rest.gb"] = [0.4, 0.6];"#,
        ),
        ("uniform float a = 0.1 * 2.0, unset, c = .6; uniform bool on = true;", "a, on ? 0.4 : 0.0, c + unset, 1", ""),
        ("uniform mat2 m = mat2(9, 9, 0.2, 0.4); uniform float w[2] = float[](9.0, 0.6);", "m[1], w[1], 1", ""),
        (
            "uniform vec3 a = vec3(1.0); uniform float unused; uniform sampler2D spare;",
            "a, 1",
            r#"s["a"] = [0.2, 0.4, 0.6]; s["unused"] = 1; s["spare"] = Image(1, 1);"#,
        ),
    ];
    for (declarations, color, settings) in cases {
        assert_eq!(shaded(declarations, color, settings), [51, 102, 153, 255], "{declarations}");
    }
}

#[test]
fn uniforms_can_be_read_back() {
    let shader = program(["", ""], ["uniform float k = 0.5; uniform mat2 m;", "result = vec4(k);"]);
    let printed = output(&format!(r#"{shader} s["k"] += 1; s["m"] = [[1, 2], [3, 4]]; print(s["k"]); print(s["m"]);"#));
    assert_eq!(printed, "1.5 | array([[1, 2], [3, 4]])");
}

#[test]
fn each_draw_keeps_the_value_that_its_uniform_had() {
    let shader =
        program(["uniform float shift;", "gl_Position.x += shift;"], ["uniform vec3 ink;", "result = vec4(ink, 1);"]);
    let shown = picture(&format!(
        r#"{shader} with s {{ for (ink, i) in ["red", "lime", "blue"] {{ s["ink"] = ink; s["shift"] = i * 0.6; rect(0, 0, 30, 100); }} }}"#
    ));
    assert_eq!([15, 45, 75, 95].map(|x| shown.get_pixel(x, 50).0), [RED, GREEN, BLUE, BLACK]);
}

#[test]
fn a_wrong_uniform_is_an_error_that_says_what_is_right() {
    let shader = program(
        ["", ""],
        [
            "struct M { float shininess; }; uniform M material; uniform vec3 light; uniform int n; uniform sampler2D tex;",
            "result = vec4(1);",
        ],
    );
    let cases = [
        (r#"s["ligth"] = 1;"#, "Did you mean `light`?"),
        (r#"s["light"] = [1, 2];"#, "a vector of 3, but is given 2 numbers"),
        (r#"s["material.shinyness"] = 1;"#, "Did you mean `shininess`?"),
        (r#"s["n"] = 1.5;"#, "wants an int"),
        (r#"s["tex"] = 0;"#, "Give it an Image"),
        (r#"s["light"] = Image(1, 1);"#, "takes numbers"),
        (r#"s["light[7]"] = 1;"#, "has no part `[7]`"),
    ];
    for (line, wanted) in cases {
        let live = Live::new(&format!("{shader}\n{line}"));
        assert!(live.error().to_string().contains(wanted), "{}", live.error());
        assert_eq!(live.error_line(), 3);
    }
}

#[test]
fn inputs_bind_by_name_as_floats_or_integers() {
    let vertex = [
        "in ivec2 pair; in uint big; in float one; in vec4 few; out vec4 ink;",
        "ink = vec4(float(pair.y) / -10.0, big == 16777217u ? 0.4 : 0.0, one + few.z, few.w);",
    ];
    let shader = program(vertex, ["in vec4 ink;", "result = ink;"]);
    let attributes = "attributes: #{ one: full([4], 0.6), few: ones([4, 2]), big: full([4], 16777217), pair: full([4, 2], [7, -2]) }";
    for kind in ["Mesh", "Vbo"] {
        let shown = picture(&format!("{shader} with s {{ {kind}(#{{ {SQUARE}, {attributes} }}).draw(); }}"));
        assert_eq!(shown.get_pixel(50, 50).0, [51, 102, 153, 255]);
    }
}

#[test]
fn color_is_tinted_and_may_be_missing_as_may_texcoord() {
    let shader = program(
        ["in vec4 color; in vec2 texcoord; out vec4 ink;", "ink = color + texcoord.xyxy;"],
        ["in vec4 ink;", "result = ink;"],
    );
    let drawn = |more| {
        picture(&format!("{shader} tint(255, 128, 0); with s {{ Mesh(#{{ {SQUARE}, {more} }}).draw(); }}"))
            .get_pixel(50, 50)
            .0
    };
    assert_eq!(drawn(""), [255, 128, 0, 255]);
    assert_eq!(drawn("colors: full([4, 3], [0, 255, 255])"), [0, 128, 0, 255]);
}

#[test]
fn a_missing_input_is_named_and_an_unread_attribute_warns_once() {
    let shader = program(
        ["in float height; in vec3 normal; in float spare;", "gl_Position.z = height + normal.z;"],
        ["", "result = vec4(1);"],
    );
    let run = |more: &str| {
        Live::new(&format!(
            "{shader} let m = Mesh(#{{ {SQUARE}, {more} }});\nfn draw() {{ with s {{ m.draw(); m.draw(); }} }}"
        ))
    };
    let error = run("normals: zeros([4, 3]), attributes: #{ hieght: zeros(4) }").error();
    assert!(error.message.contains("`height`") && error.cure.unwrap().contains("`hieght`"));
    assert!(run("attributes: #{ height: zeros(4) }").error().message.contains("`normal`"));
    assert!(run("attributes: #{ height: zeros(3) }").error().message.contains("`height` has 3"));

    let mut live = run("normals: zeros([4, 3]), attributes: #{ height: zeros(4), age: zeros(4) }");
    live.run(3).assert_runs();
    let [warning] = &live.sketch.status().warnings[..] else { panic!("{:?}", live.sketch.status().warnings) };
    assert!(warning.message.contains("`age`") && warning.location.as_ref().unwrap().line == 3);
    assert!(live.edit(", age: zeros(4)", "").sketch.status().warnings.is_empty());
}

#[test]
fn attributes_can_be_edited_uploaded_and_written() {
    let shader = program(
        ["in float red; out float level;", "level = red;"],
        ["in float level;", "result = vec4(level, 0, 0, 1);"],
    );
    let cases = [
        ("Mesh", r#"m.attributes["red"] = ones(4);"#),
        ("Mesh", r#"for i in 0..4 { m.attributes["red"][i] = 1; }"#),
        ("Mesh", "m.attributes.red[0..4] += 1;"),
        ("Vbo", r#"m.upload_attribute("red", [1, 1, 1, 1]);"#),
        ("Vbo", r#"m.write_attribute("red", [1, 1]); m.write_attribute("red", [1, 1], 2);"#),
    ];
    for (kind, edit) in cases {
        let shown = picture(&format!(
            "{shader} let m = {kind}(#{{ {SQUARE}, attributes: #{{ red: zeros(4) }} }}); background(255); with s {{ m.draw(); {edit} translate(50, 0); m.draw(); }}"
        ));
        assert_eq!([25, 75].map(|x| shown.get_pixel(x, 50).0), [BLACK, RED], "{edit}");
    }
    assert_eq!(
        output("let m = #{ attributes: #{ a: [1, 2] } }; m.attributes.a[1] = 5; print(m.attributes.a);"),
        "[1, 5]"
    );
}

#[test]
fn varyings_match_by_name_whatever_their_shape() {
    let vertex = [
        "out vec3 spare; out float list[9]; out mat2 m; flat out int n; out Block { float b; } block;",
        "list[8] = 0.1; m = mat2(0.4); n = 2; block.b = 0.6;",
    ];
    let fragment = [
        "in Block { float b; } other; flat in int n; in mat2 m; in float list[9];",
        "result = vec4(list[8] * float(n), m[1].y, other.b, 1);",
    ];
    assert_eq!(
        picture(&format!("{} with s {{ rect(0, 0, 99, 99); }}", program(vertex, fragment))).get_pixel(50, 50).0,
        [51, 102, 153, 255]
    );
}

#[test]
fn several_textures_are_read_with_straight_alpha() {
    let settings = r#"let layer = Fbo(2, 2); with layer { clear(0, 102, 0, 128); }
        s["a"] = Image(full([1, 1, 4], [51, 0, 0, 0])); s["b"] = layer.texture; s["look.c"] = Image(full([1, 1], 153));"#;
    let declarations = "uniform sampler2D a, b; struct Look { sampler2D c; float k; }; uniform Look look; vec4 at(sampler2D t) { return texture(t, vec2(0.5)); }";
    assert_color(shaded(declarations, "at(a).r, at(b).g, at(look.c).b, 1", settings), [51, 102, 153, 255]);
}

#[test]
fn output_is_straight_alpha_and_float_fbos_keep_data() {
    assert_color(shaded("", "2, 0, 0, 0.5", "background(0, 0, 255);"), [128, 0, 127, 255]);
    let shader = "Shader(`uniform sampler2D last; void main() { gl_FragColor = texelFetch(last, ivec2(gl_FragCoord.xy), 0) + vec4(1, -2, floor(gl_FragCoord.y), -0.25); }`)";
    let printed = output(&format!(
        r#"let s = {shader}; let pair = [0, 1].map(|i| Fbo(2, 2, #{{ format: "rgba32f" }})); blend("replace");
        for i in 0..3 {{ s["last"] = pair[0]; with pair[1] {{ with s {{ rect(0, 0, 2, 2); }} }} pair.reverse(); }}
        print(pair[0].pixels[[0..2, 0]] / 255);"#
    ));
    assert_eq!(printed, "array([[3, -6, 3, -0.75], [3, -6, 0, -0.75]])");
    let feedback = Live::new(&format!(
        r#"let s = {shader}; let f = Fbo(2, 2); s["last"] = f; with f {{ with s {{ rect(0, 0, 2, 2); }} }}"#
    ));
    assert!(feedback.error().to_string().contains("two Fbos"));
}

#[test]
fn a_raw_program_draws_every_shape_from_its_own_positions() {
    let shader = program(["out vec2 at;", "at = position.xy;"], ["in vec2 at;", "result = vec4(at.x < 60.0);"]);
    let shapes = [
        ("rect(10, 10, 40, 20);", 800.0),
        ("circle(30, 30, 20);", 1256.0),
        ("triangle(10, 10, 50, 10, 10, 50);", 800.0),
        ("polygon([[0, 0], [50, 0], [50, 50], [0, 50]], [[[10, 10], [40, 10], [40, 40], [10, 40]]]);", 1600.0),
        ("arc(30, 30, 20, 0, PI);", 628.0),
        ("Image(30, 20).draw(10, 10);", 600.0),
        ("stroke_width(9); line(10, 10.5, 50, 10.5);", 40.0),
        ("no_fill(); stroke(255); rect(10.5, 10.5, 20, 20);", 80.0),
    ];
    for (shape, area) in shapes {
        assert_near(ink(&picture(&format!("{shader} translate(40, 0); with s {{ {shape} }}"))), area, area * 0.03);
    }
    assert!(ink(&picture(&format!(r#"{shader} text_size(40); with s {{ text("H", 5, 50); }}"#))) > 150.0);
}

#[test]
fn points_take_the_size_that_the_program_gives() {
    let shader = program(
        ["", "gl_PointSize = 10.0 * float(gl_VertexID);"],
        ["", "if (gl_PointCoord.y > 0.5) discard; result = vec4(1);"],
    );
    let shown = picture(&format!(
        r#"{shader} with s {{ Mesh(#{{ vertices: [[0, 0], [20, 50], [70, 50]], mode: "points" }}).draw(#{{ first: 1 }}); }}"#
    ));
    assert_eq!((ink(&shown), shown.get_pixel(70, 45).0), (250.0, WHITE));
}

#[test]
fn instances_are_one_draw_call_however_they_are_placed() {
    let ways = [
        ("in vec2 spot;", "spot", "instance_attributes: #{ spot: spots }", "", "()"),
        ("", "vec2(gl_InstanceID * 20, 10)", "", "", "#{ instances: 4 }"),
        (
            "uniform samplerBuffer table;",
            "texelFetch(table, textureSize(table) - 1 - gl_InstanceIDARB).xy",
            "",
            r#"s["table"] = Buffer(spots);"#,
            "#{ instances: 4 }",
        ),
    ];
    for (declaration, offset, option, setting, options) in ways {
        let shader = program(
            [declaration, &format!("gl_Position += modelViewProjectionMatrix * vec4({offset}, 0, 0);")],
            ["", "result = vec4(1);"],
        );
        let mut live = Live::new(&format!(
            r#"size(100, 100); {shader} let spots = stack([arange(4) * 20, 10], 1); {setting}
            let tile = Vbo(#{{ vertices: [[0, 0], [10, 0], [10, 10], [0, 10]], mode: "quads", {option} }});
            fn draw() {{ background(0); with s {{ tile.draw({}); }} }}"#,
            options.replace("()", "")
        ));
        live.run(2).assert_runs();
        let work = live.sketch.stats().work;
        assert_eq!(
            (ink(&live.pixels()), live.pixel(65, 15), work.draw_calls, work.sent.uploads),
            (400.0, WHITE, 1, 1),
            "{offset}"
        );
        let error = live.edit("tile.draw(", "tile.draw(#{ instances: 4_000_000_000 }); tile.draw(").error();
        assert!(error.message.contains("instances"), "{error}");
    }
}

#[test]
fn a_buffer_can_be_written_between_draws() {
    let shader = program(["", ""], ["uniform samplerBuffer inks;", "result = texelFetch(inks, 1);"]);
    let shown = picture(&format!(
        r#"{shader} let b = Buffer([[0, 0, 0], [1, 0, 0]]); s["inks"] = b; with s {{ rect(0, 0, 50, 99); b.write([[0, 0, 1]], 1); rect(50, 0, 50, 99); }}"#
    ));
    assert_eq!([25, 75].map(|x| shown.get_pixel(x, 50).0), [RED, BLUE]);
    assert!(Live::new(&format!("{shader} with s {{ rect(0, 0, 9, 9); }}")).error().message.contains("`inks`"));
}

#[test]
fn wgsl_binds_by_name_too() {
    let shown = picture(&format!(
        r#"let s = Shader(`
            struct Look {{ modelViewProjectionMatrix: mat4x4f, @align(16) red: f32, @align(16) gain: f32 }}
            @group(0) @binding(0) var<uniform> look: Look;
            @group(1) @binding(0) var picture: texture_2d<f32>;
            @group(1) @binding(1) var sampling: sampler;
            struct Out {{ @builtin(position) at: vec4f, @location(3) green: f32 }}
            @vertex fn vs(@location(5) position: vec4f, @location(0) level: f32, @builtin(instance_index) n: u32) -> Out {{
                return Out(look.modelViewProjectionMatrix * position, level * look.gain + f32(n));
            }}
            @fragment fn fs(@location(3) g: f32, @builtin(position) at: vec4f) -> @location(0) vec4f {{
                return vec4f(look.red, g, textureSample(picture, sampling, vec2f(0.5)).b * step(at.y, 20.0), 1.0);
            }}`);
        s["red"] = 0.2; s["look.gain"] = 2; s["picture"] = Image(full([1, 1], 153));
        with s {{ Mesh(#{{ {SQUARE}, attributes: #{{ level: full([4], 0.2) }} }}).draw(); }}"#
    ));
    assert_eq!([10, 30].map(|y| shown.get_pixel(50, y).0), [[51, 102, 153, 255], [51, 102, 0, 255]]);
}

#[test]
fn a_shader_that_the_device_refuses_is_an_error_in_the_sketch() {
    let shader = program(
        ["out vec4 many[100];", "many[int(position.x)] = position;"],
        ["in vec4 many[100];", "result = many[int(gl_FragCoord.x)];"],
    );
    let mut live = Live::new(&format!("{shader} fn draw() {{ with s {{ rect(0, 0, 9, 9); }} }}"));
    assert!(live.error().message.contains("this GPU cannot run"), "{}", live.error());
    assert_eq!(live.run(1).error_line(), 2);
    assert_eq!(live.save("background(255);").pixel(0, 0), WHITE);
}
