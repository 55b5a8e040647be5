//! The canvas's size, the clock, the mouse and the keys.

use crate::script::bind::{Declaration, Fault, declare, exact_arg};
use crate::script::input::Mouse;
use crate::script::{Clock, Key};
use glam::DVec2;

exact_arg!(Clock, "the clock");
exact_arg!(Mouse, "the mouse");

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Fixes the canvas's size; the window then scales it to fit. Only for the set-up.
    #[example = "size(400, 300);"]
    Function size(cx, width: f64, height: f64) {
        if !cx.in_set_up {
            return Err(Fault("`size` cannot change while the sketch runs\nMove this line to the top of the file.".into()));
        }
        cx.canvas.set_size(DVec2::new(width, height).as_vec2())?
    }

    /// The canvas's width, as a float.
    #[example = "circle(width / 2, height / 2, 50);"]
    Variable width(cx) -> f64 { cx.canvas.read_size().x.into() }

    /// The canvas's height, as a float.
    #[example = "line(0, height, width, 0);"]
    Variable height(cx) -> f64 { cx.canvas.read_size().y.into() }

    /// The sketch's time. It stands still during a pause or an error.
    #[example = "print(clock.time);"]
    Variable clock(cx) -> Clock { cx.clock }

    /// The number of this frame, from 0.
    #[example = "fn draw() { background(clock.frame % 256); }"]
    Getter frame(_, clock: Clock) -> i64 { clock.frame }

    /// Seconds since the first frame.
    #[example = "fn draw() { circle(400, 300, 50 + 20 * sin(clock.time)); }"]
    Getter time(_, clock: Clock) -> f64 { clock.time }

    /// Seconds since the frame before.
    #[example = "let x = 0; fn update() { x += 60 * clock.dt; }"]
    Getter dt(_, clock: Clock) -> f64 { clock.dt }

    /// The pointer, in the canvas's units.
    #[example = "fn draw() { circle(mouse.x, mouse.y, 10); }"]
    Variable mouse(cx) -> Mouse { cx.input.mouse }

    /// How far the pointer is from the left edge.
    #[example = "fn draw() { line(mouse.x, 0, mouse.x, height); }"]
    Getter x(_, mouse: Mouse) -> f64 { mouse.position.x }

    /// How far the pointer is from the top edge.
    #[example = "fn draw() { line(0, mouse.y, width, mouse.y); }"]
    Getter y(_, mouse: Mouse) -> f64 { mouse.position.y }

    /// Where the pointer is, as a vec2.
    #[example = "print(dist(mouse.position, vec2(0, 0)));"]
    Getter position(_, mouse: Mouse) -> DVec2 { mouse.position }

    /// Where the pointer was in the frame before, as a vec2.
    #[example = "fn draw() { line(mouse.previous.x, mouse.previous.y, mouse.x, mouse.y); }"]
    Getter previous(_, mouse: Mouse) -> DVec2 { mouse.previous }

    /// Whether a button is held.
    #[example = "fn draw() { if mouse.pressed { circle(mouse.x, mouse.y, 10); } }"]
    Getter pressed(_, mouse: Mouse) -> bool { mouse.pressed }

    /// Whether a key is held.
    #[example = r#"fn draw() { if key_down("space") { background(255); } }"#]
    Function key_down(cx, key: Key) -> bool { cx.input.is_down(key) }
};
