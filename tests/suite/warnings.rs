//! Rhai's silent traps. `scenes.rs` checks that no bundled sketch is warned of any.

use crate::support::Live;

const WORLD: &str = "const COUNT = 9; let balls = [#{ x: 1, vx: 2 }]; fn roll() { this.x += this.vx; }";

fn warnings(code: &str) -> Vec<String> {
    let mut live = Live::new(&format!("{WORLD} Image(2, 2).save(\"dot.png\");\n{code}"));
    live.run(4).assert_runs();
    let place = |warning: &kiln_live::Diagnostic| warning.location.as_ref().unwrap().line;
    let all = live.sketch.status().warnings.iter();
    all.map(|warning| format!("{}: {} {}", place(warning), warning.message, warning.cure.as_ref().unwrap())).collect()
}

#[test]
fn each_trap_is_warned_of_once_at_its_line_with_a_cure() {
    for (code, wanted) in [
        ("fn draw() { for ball in balls { ball.x = 5; } }", "change `balls[i]`"),
        ("fn draw() { for ball in balls { ball.x += ball.vx; circle(ball.x, 1, 1); } }", "`ball` is a copy"),
        ("fn draw() { for ball in balls { ball.roll(); circle(ball.x, 1, 1); } }", "`ball` is a copy"),
        ("for i in 0..9 { print(i); i += 2; }", "range(start, end, step)"),
        ("fn bounce(ball) { if ball.x > 9 { ball.vx *= -1; } } bounce(balls[0]);", "Return `ball`"),
        ("fn add(list) { list.push(1); print(1); } add(balls);", "what `add` was given"),
        ("print(1 / 2);", "Write `1 / 2.0`"),
        ("for i in 0..10 { fill(i / 10 * 255); }", "Write `i / 10.0`"),
        ("for i in 0..COUNT { fill(i / COUNT); }", "`i / COUNT.to_float()`"),
        ("for i in 0..balls.len() { fill(i / balls.len()); }", "always 0"),
        (r#"fn key_pressed(key) { if key == " " { } }"#, r#"Write "space""#),
        (r#"fn key_pressed(k) { if k == "ArrowLeft" { } }"#, r#"Write "left""#),
        (r#"fn key_released(key) { if key == "R" { } }"#, r#"Write "r""#),
        ("let x = 0; fn draw() { x + 1; print(x); }", "`x += ...`"),
        ("sphere(1);", "does not draw it"),
        ("fn drow() { }", "fn draw()"),
        ("fn Draw() { }", "fn draw()"),
        ("fn mousePressed() { }", "fn mouse_pressed(button)"),
        ("fn windowResized() { }", "fn resized()"),
        ("fn update(dt) { }", "with these parameters"),
        (r#"fn draw() { Image("dot.png").draw(0, 0); }"#, "loads `dot.png` on every frame"),
        ("fn draw() { let v = Vbo(#{ vertices: [[0, 0]] }); }", "write_vertices"),
        ("let layer = Fbo(2, 2); fn draw() { layer = Fbo(2, 2); }", "a new Fbo"),
        ("fn draw() { Shader(`vec4 shade(Material m) { return vec4(1); }`); }", "a new Shader"),
    ] {
        let found = warnings(code);
        assert!(
            matches!(&found[..], [only] if only.starts_with("2: ") && only.contains(wanted)),
            "{code} gave {found:?}"
        );
    }
}

#[test]
fn code_that_only_looks_like_a_trap_is_left_alone() {
    for code in [
        "for ball in balls { ball.x += 10; circle(ball.x, 1, 1); }",
        "let next = []; for ball in balls { ball.roll(); next.push(ball); }",
        "for (ball, i) in balls { ball.x += ball.vx; balls[i] = ball; }",
        "fn moved(ball) { ball.x += 1; ball } print(moved(balls[0]));",
        "fn halve(n) { while n > 1 { print(n); n /= 2; } } halve(9);",
        "fn count(n) { for i in 0..3 { print(n); n += 1; } } count(9);",
        r#"fn outline(mesh) { mesh.mode = "lines"; } for mesh in [Mesh()] { mesh.vertices = [[0, 0]]; outline(mesh); }"#,
        "for i in 0..100 { print([i / 10, 255 * i / 100, i / 100.0, 7 / 2]); }",
        "let side = 9.0; for i in 0..side { print(i / side); } for x in 0..width { print(x / width); }",
        "fn draw() { } fn draw2() { } fn drawn() { }",
        r#"fn key_pressed(key) { if key == "r" || key == "up" { } } fn key_released(k) { k.make_upper(); k == "R" }"#,
        "fn next(x) { x + 1; } fn ball() { sphere(1) } fn cone() { } cone();",
        "fn drow() { } drow();",
        "let kept = []; fn draw() { kept.push(Vbo(#{ vertices: [[0, 0]] })); }",
        "fn draw() { if clock.frame % 2 == 0 { Fbo(2, 2); } }",
    ] {
        assert_eq!(warnings(code), [""; 0], "{code}");
    }
}
