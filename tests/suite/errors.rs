use crate::support::{Live, output};

const TRIANGLE: &str =
    "let points = [[0, 0], [9, 0], [0, 9]]; let vbo = Vbo(#{ vertices: points, colors: [1, 2, 3] });";

#[test]
fn each_slip_is_reported_at_its_line_with_a_cure() {
    let slips = [
        ("circle(1, 2;", "expecting", "Add `"),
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
        ("fn f(a) { } f();", "takes 1 argument, but is given 0", "one value"),
    ];
    for (code, message, cure) in slips {
        let live = Live::new(&format!("{TRIANGLE}\n{code}\n"));
        let error = live.error();
        assert_eq!(live.error_line(), 2, "{error}");
        assert!(error.message.contains(message), "{code} gave {error}");
        assert!(error.cure.as_ref().is_some_and(|found| found.contains(cure)), "{code} gave {error}");
    }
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
