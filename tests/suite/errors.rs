use crate::support::{Live, output};

const TRIANGLE: &str =
    "let points = [[0, 0], [9, 0], [0, 9]]; let vbo = Vbo(#{ vertices: points, colors: [1, 2, 3] });";

#[test]
fn each_slip_is_reported_at_its_line_with_a_cure() {
    let slips = [
        ("circle(1, 2;", "this `(` is never closed", "Add `)`"),
        ("cirlce(1, 2, 3);", "no function called `cirlce`", "`circle`"),
        ("circle(1, 2);", "(integer, integer)", "circle(x, y, radius)"),
        (
            r#"circle(1, 2, "3");"#,
            r#"`radius` in `circle(x, y, radius)`: expected a number, but got the text "3""#,
            "For example",
        ),
        ("print(pionts);", "no variable called `pionts`", "`points`"),
        ("print(#{ speed: 1 }.sped);", "no key `sped`", "`speed`"),
        ("print(points[3]);", "no item 3 in a list of 3", "0 to 2"),
        ("print(points[1.0]);", "integer", "to_int"),
        ("print(1 / 0);", "division by zero", "Floats"),
        ("print(mouse.z);", "cannot read `z` on a value of type mouse", "pressed"),
        ("width = 5;", "built in", "size(w, h)"),
        ("mouse.x += 5;", "built in", "let"),
        ("print(vec2(1) + 1);", "`+` does not work on vec2 and integer", "Print"),
        (r#"fill("blurple");"#, "not a colour", "teal"),
        (r#"blend("ad");"#, r#"no blend mode called "ad""#, "alpha, add, subtract"),
        (r#"key_down("ArrowLeft");"#, "no key called", "left"),
        ("with 5 { }", "after `with`", "transform()"),
        ("size(0, 5);", "not possible", "between 1 and"),
        ("sleep(100);", "freeze", "clock.time"),
        (r#"Mesh(#{ mode: "triangle" });"#, r#"no mode called "triangle""#, "Did you mean `triangles`?"),
        ("vbo.mode = 99;", "name of a mode", "line_loop"),
        ("Mesh(#{ colours: [] });", r#"no option called "colours""#, "`colors`"),
        ("Mesh(#{ vertices: [[0, 0], [1]] });", "`vertices`: item 1: expected a point", "For example"),
        ("Mesh(#{ vertices: points, colors: [1, 2] });", "3 vertices but 2 colors", "every vertex"),
        ("Mesh(#{ vertices: points, indices: [0, 1, 3] });", "index 3 is past", "less than 3"),
        ("Mesh(#{ vertices: points, indices: [0, 1, -1] });", "whole number, 0 or more", "For example"),
        ("let m = Mesh(); m.add_vertex(0, 0); m.add_index(1); m.draw();", "index 1 is past", "less than 1"),
        ("let m = Mesh(); m.vertices = points; m.add_color(1); m.draw();", "3 vertices but 1 colors", "every vertex"),
        ("vbo.draw(#{ first: 1, count: 3 });", "3 vertices from position 1 run past the end", "at or below 3"),
        ("vbo.draw(#{ first: 4 });", "run past the end", "at or below 3"),
        ("vbo.draw(#{ count: 1.5 });", "whole number", "floor"),
        ("vbo.write_colors([1, 2], 2);", "2 colors from position 2 run past the end", "at or below 3"),
        ("vbo.write_indices([0]);", "run past the end", "at or below 0"),
        ("vbo.upload_colors([1]);", "3 vertices but 1 colors", "every vertex"),
        ("vbo.upload_indices([0, 1, 7]);", "index 7 is past", "less than 3"),
        ("vbo.upload_vertices([[0, 0]]); vbo.draw();", "1 vertices but 3 colors", "every vertex"),
        ("vbo.add_vertex(0, 0);", "cannot be called with (Vbo, integer, integer)", "mesh.add_vertex"),
        ("fn draw() { size(5, 5); }", "cannot change while", "top of the file"),
        ("fn early() { late } early(); let late = 1;", "before its `let`", "further up"),
        ("const K = 1; fn draw() { K = 2; }", "cannot be changed", "use `let`"),
        ("var x = 1;", "`let`, not `var`", "let x ="),
        ("float speed = 1.5;", "not `float`", "let speed ="),
        ("let n = 0; n++;", "no `++`", "n += 1"),
        ("points[0][1]--;", "no `--`", "points[0][1] -= 1"),
        ("let a = 1 > 2 ? 3 : 4;", "no `? :`", "if test {"),
        ("for (let i = 0; i < 10; i++) { }", "range", "for i in 0..10 {"),
        ("for (int k = 1; k <= points.len(); k++) { }", "range", "for k in 1..=points.len() {"),
        ("for (let i = 9; i > 0; i -= 2) { }", "range", "range(start, end, step)"),
        ("for (const p of points) { }", "uses `in`", "for p in points {"),
        ("let ball = {x: 1, y: 2};", "`#{`", "#{ x:"),
        ("def draw():\n    circle(1, 2, 3)", "not `def`", "fn draw("),
        ("function setup() { }", "not `function`", "fn setup("),
        ("void draw() { }", "not `void`", "fn draw("),
        ("fn grow(float size) { }", "no type", "just `size`"),
        ("points.map(p => p[0]);", "between bars", "|p|"),
        ("points.map(lambda p: p[0]);", "between bars", "|x|"),
        ("class Ball { }", "no classes", "map"),
        ("let m = new Mesh();", "no `new`", "`Mesh(...)`"),
        ("if 1 === 1 { }", "no `===`", "`==`"),
        ("if true { } elif false { }", "no `elif`", "else if"),
        ("if true and false { }", "no `and`", "&&"),
        ("if not true { }", "no `not`", "`!`"),
        ("if 1 > 2:\n    print(1)", "no `:`", "if ... { }"),
        ("let a = 1; if a = 2 { }", "does not compare", "=="),
        ("if (1 > 2) print(1);", "`{`", "braces"),
        ("# a comment", "comment", "//"),
        ("let a = null;", "no `null`", "()"),
        ("fill(“red”);", "curly quote", "straight"),
        ("circle(5 – 1, 2, 3);", "dash", "minus"),
        ("fill('red');", "one character", "double quotes"),
        ("circle(.5, 1, 1);", "dot", "0.5"),
        ("let match = 1;", "`match` is a word that Rhai keeps", "my_match"),
        ("fill(\"red);\ncircle(1, 2, 3);", "never closed", "quote"),
        ("fill(255) // white: it's a++\ncircle(1, 2, 3);", "`;` is missing", "Add `;`"),
        ("fn draw() {\n    circle(1, 2, 3);\n\nfn other() { }", "this `{` is never closed", "Add `}`"),
        ("if true {\n    circle(1, 2, 3);\n", "this `{` is never closed", "Add `}`"),
        ("let list = [[1, 2], [3, 4];\nprint(list);", "this `[` is never closed", "Add `]`"),
        ("circle(1, 2, 3));", "this `)` closes nothing", "Remove"),
        ("createCanvas(400, 400);", "no function called `createCanvas`", "size("),
        ("noStroke();", "`noStroke`", "`no_stroke`"),
        ("strokeWeight(2);", "`strokeWeight`", "stroke_width("),
        ("push();", "`push`", "with transform()"),
        ("print(map(1, 0, 1, 0, 9));", "`map`", "remap("),
        ("circle(mouseX, 1, 1);", "`mouseX`", "mouse.x"),
        ("print(frameCount);", "`frameCount`", "clock.frame"),
        ("print(Math.sin(1));", "`Math`", "sin(x)"),
        ("console.log(1);", "`console`", "print("),
        ("print(True);", "`True`", "`true`"),
        ("print(points.length);", "`length`", "len()"),
        ("points.append(5);", "`append`", "push("),
        ("points.forEach(|p| p);", "`forEach`", "`for_each`"),
        ("kiln.circle(1, 2, 3);", "`kiln`", "nothing in front"),
        ("vbo.draw_elements();", "`draw_elements`", "vbo.draw()"),
        (r#"Image("skecth.png");"#, "no file", "`sketch.rhai`"),
        ("fill(tomato);", "no variable called `tomato`", "`\"tomato\"`"),
        (r#"fill("tomatoe");"#, "not a colour", "Did you mean `tomato`?"),
        ("fill(#ff6347);", "hex is text", "`\"#ff6347\"`"),
        ("no_stroke;", "`no_stroke`", "`no_stroke(...)`"),
        ("print(clock.time());", "a value, not a function", "Leave out"),
        ("with vbo() { }", "a value, not a function", "Leave out"),
        ("vbo.draw;", "cannot read `draw`", "`draw()`"),
        ("vbo.colors[0] = 1;", "`colors`", "write_colors"),
        ("print(2.0 ^ 2);", "`^`", "`**`"),
        ("let hue; hue += 1;", "nothing", "let x = 0"),
        ("for i in 5 { }", "cannot go through", "0..5"),
        ("draw() { }", "starts with `fn`", "fn draw("),
        ("fn draw { }", "round brackets", "fn draw()"),
        ("fn eye(x, size = 4) { }", "no default", "each call"),
        ("for p of points { }", "not `of`", "for p in"),
        ("for i in 0...9 { }", "two dots", "0..10"),
        ("circle(120px, 1, 1);", "no unit", "`120`"),
        ("let x = 210 cos(1);", "its sign", "210 * cos"),
        ("let x = 137,5;", "not a comma", "137.5"),
        ("fill \"red\";", "round brackets", "fill(...)"),
        ("Camera(#{ eye: (0, 5, 5) });", "square brackets", "[x, y]"),
        ("Now draw the sun.", "not code", "`//`"),
        ("if 4 % 3 = 0 { }", "does not compare", "=="),
        ("Shader(`vec4 shade(Material m) { let a = 1.0; return vec4(a); }`);", "`let`", "float x"),
        ("Shader(`vec4 shade(Material m) { return \"red\"; }`);", "no text", "vec4("),
        ("fn f(a) { } f();", "takes 1 argument, but is given 0", "one value"),
    ];
    assert!(slips.len() >= 60);
    let mut wrong = Vec::new();
    for (code, message, cure) in slips {
        let live = Live::new(&format!("{TRIANGLE}\n{code}\n"));
        let error = live.error();
        let is_in_rust = ["i64", "f64", "Dynamic", "::"].iter().any(|word| error.message.contains(word));
        let has_cure = error.cure.as_ref().is_some_and(|found| found.contains(cure));
        if live.error_line() != 2 || !error.message.contains(message) || !has_cure || is_in_rust {
            wrong.push(format!("{code} gave {error}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_layout_shows_which_brace_is_not_closed() {
    let source = "fn draw() {\n    for i in 0..3 {\n        if i > 1 {\n            print(i);\n    }\n}\n";
    assert_eq!(Live::new(source).error_line(), 3);
}

#[test]
fn an_error_has_file_line_column_source_line_and_call_chain() {
    let live =
        Live::new("fn inner(list) {\n\tlist[5]\n}\nfn outer() { [[]].map(|l| inner(l)) }\nfn draw() {\n  outer();\n}");
    let text = live.error().to_string().replace(&format!("{}/", live.folder.path().display()), "");
    let expected = "sketch.rhai:2:7: there is no item 5: the list is empty
     2 | list[5]
       |      ^
  Add items with `push` first.
  in inner(), called from sketch.rhai:4:27
  in a closure, called from sketch.rhai:4:19
  in map(), called from sketch.rhai:4:19
  in outer(), called from sketch.rhai:6:3
  in draw()";
    assert_eq!(text, expected);
}

#[test]
fn a_sketch_can_catch_our_errors() {
    assert!(output(r#"try { blend("x"); } catch (why) { print(why); }"#).contains("no blend mode"));
}

#[test]
fn a_file_means_the_same_however_it_is_encoded() {
    let source = "// café\nprint(`a\né`);\nfn draw() {\n  oops();\n}\n";
    let utf16 = format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        source.into(),
        format!("\u{feff}{source}").into(),
        source.replace('\n', "\r\n").into(),
        source.replace('\n', "\r").into(),
        utf16,
    ];
    for bytes in forms.map(|bytes: Vec<u8>| bytes) {
        let mut live = Live::with_files(&[]);
        assert_eq!(live.save_file("sketch.rhai", bytes).printed(), ["a\né"]);
        assert_eq!(live.error().location.map(|at| (at.line, at.column, at.text)), Some((5, 3, "  oops();".into())));
    }
    let mut live = Live::with_files(&[]);
    live.save_file("sketch.rhai", b"\nprint(\"caf\xe9\");");
    assert!(live.error().message.contains("UTF-8") && live.error_line() == 2);
}
