use crate::geometry::Color;
use crate::script::bind::{Declaration, declare};
use glam::{dvec2, dvec3};

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Paints over the whole canvas. A translucent colour leaves trails.
    #[example = "fn draw() { background(0, 20); circle(mouse.x, mouse.y, 10); }"]
    Function background(cx, color: Color) { cx.canvas.background(color.to_rgba())? }

    /// Replaces every pixel, alpha included. With no colour, the canvas becomes transparent.
    #[example = "clear();"]
    Function clear(cx, color: Option<Color>) { cx.canvas.clear(color.map(Color::to_rgba).unwrap_or_default()) }

    /// Draws a circle round its centre.
    #[example = "circle(200, 150, 40);"]
    Function circle(cx, x: f64, y: f64, radius: f64) { cx.canvas.ellipse(dvec2(x, y), dvec2(radius, radius))? }

    /// Draws an ellipse round its centre, with a radius for each axis.
    #[example = "ellipse(200, 150, 80, 40);"]
    Function ellipse(cx, x: f64, y: f64, rx: f64, ry: f64) { cx.canvas.ellipse(dvec2(x, y), dvec2(rx, ry))? }

    /// Draws a rectangle from its top left corner.
    #[example = "rect(20, 30, 160, 90);"]
    Function rect(cx, x: f64, y: f64, width: f64, height: f64) { cx.canvas.rect(dvec2(x, y), dvec2(width, height))? }

    /// Draws a triangle between three corners.
    #[example = "triangle(100, 20, 180, 160, 20, 160);"]
    Function triangle(cx, x1: f64, y1: f64, x2: f64, y2: f64, x3: f64, y3: f64) {
        cx.canvas.triangle([dvec2(x1, y1), dvec2(x2, y2), dvec2(x3, y3)])?
    }

    /// Draws a line with flat ends, in the stroke colour or, with no stroke, the fill colour.
    #[example = "line(20, 20, 180, 120);"]
    Function line(cx, x1: f64, y1: f64, x2: f64, y2: f64) { cx.canvas.line(dvec3(x1, y1, 0.0), dvec3(x2, y2, 0.0))? }

    /// Draws a line in 3D.
    #[example = "with Camera() { line(0, 0, 0, 1, 1, 1); }"]
    Function line(cx, x1: f64, y1: f64, z1: f64, x2: f64, y2: f64, z2: f64) { cx.canvas.line(dvec3(x1, y1, z1), dvec3(x2, y2, z2))? }
};
