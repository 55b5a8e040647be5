//! Fill, stroke, tint, blending and the transform.

use crate::canvas::{Align, Blend, FontId, Style};
use crate::geometry::{Color, Rgba};
use crate::script::bind::{Arg, Declaration, Given, Lane, Outcome, Position3, declare, read_options};
use glam::{DMat3, DVec3};
use rhai::Dynamic;

/// What a `with` block changes, and puts back afterwards.
#[derive(Clone)]
pub enum Scoped {
    Transform,
    Style(StyleChanges),
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum StyleKey {
    Fill,
    Stroke,
    StrokeWidth,
    Tint,
    Blend,
    TextSize,
    TextFont,
    TextAlign,
}

#[derive(Clone, Default)]
pub struct StyleChanges {
    fill: Option<Option<Rgba>>,
    stroke: Option<Option<Rgba>>,
    stroke_width: Option<f32>,
    tint: Option<Rgba>,
    blend: Option<Blend>,
    text_size: Option<f32>,
    font: Option<FontId>,
    align: Option<Align>,
}

impl StyleChanges {
    pub fn applied_to(&self, style: Style) -> Style {
        Style {
            fill: self.fill.unwrap_or(style.fill),
            stroke: self.stroke.unwrap_or(style.stroke),
            stroke_width: self.stroke_width.unwrap_or(style.stroke_width),
            tint: self.tint.unwrap_or(style.tint),
            blend: self.blend.unwrap_or(style.blend),
            text_size: self.text_size.unwrap_or(style.text_size),
            font: self.font.unwrap_or(style.font),
            align: self.align.unwrap_or(style.align),
            ..style
        }
    }
}

impl Arg for StyleChanges {
    const KIND: &'static str = "any of `fill`, `stroke` (`()` for none), `stroke_width`, `tint`, `blend`, `text_size`, `text_font` and `text_align`";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let mut changes = Self::default();
        read_options(value, |key, value| {
            let color = || Color::read(value).map(Color::to_rgba);
            let color_or_none = || (!value.is_unit()).then(color).transpose();
            match key {
                StyleKey::Fill => changes.fill = Some(color_or_none()?),
                StyleKey::Stroke => changes.stroke = Some(color_or_none()?),
                StyleKey::StrokeWidth => changes.stroke_width = Some(Width::read(value)?.0),
                StyleKey::Tint => changes.tint = Some(color()?),
                StyleKey::TextSize => changes.text_size = Some(Width::read(value)?.0),
                StyleKey::TextFont => changes.font = Some(FontId::read(value)?),
                StyleKey::TextAlign => changes.align = Some(Align::read(value)?),
                StyleKey::Blend => changes.blend = Some(Blend::read(value)?),
            }
            Ok(())
        })?;
        Ok(changes)
    }
}

pub struct Width(pub f32);

impl Width {
    /// A width that swings below zero, as one made from `sin` does, draws nothing for a while.
    fn new(width: f64) -> Self {
        Self(if width > 0.0 { width.min(1e5) as f32 } else { 0.0 })
    }
}

impl Arg for Width {
    const KIND: &'static str = f64::KIND;
    const LANE: Lane = Lane::Float;

    fn read(value: &Dynamic) -> Outcome<Self> {
        f64::read(value).map(Self::new)
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        given.number().map(Self::new)
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Sets the colour inside shapes. It starts white.
    #[example = "fill(255, 120, 0); circle(100, 100, 50);"]
    Function fill(cx, color: Color) { cx.canvas.settings.style.fill = Some(color.to_rgba()) }

    /// Leaves shapes empty.
    #[example = "no_fill(); stroke(255); circle(100, 100, 50);"]
    Function no_fill(cx) { cx.canvas.settings.style.fill = None }

    /// Sets the colour of outlines and lines. It starts as none.
    #[example = r#"stroke("gold"); rect(20, 20, 100, 60);"#]
    Function stroke(cx, color: Color) { cx.canvas.settings.style.stroke = Some(color.to_rgba()) }

    /// Leaves shapes without an outline. Lines then take the fill colour.
    #[example = "no_stroke();"]
    Function no_stroke(cx) { cx.canvas.settings.style.stroke = None }

    /// Sets the width of outlines, lines, dots and wireframes. The transform does not scale it.
    #[example = "stroke_width(8); line(20, 20, 200, 90);"]
    Function stroke_width(cx, width: Width) { cx.canvas.settings.style.stroke_width = width.0 }

    /// Sets the colour that multiplies a mesh's or a picture's own. It starts white.
    #[example = "tint(255, 120); Mesh(#{ vertices: [[0, 0], [90, 0], [0, 90]] }).draw();"]
    Function tint(cx, color: Color) { cx.canvas.settings.style.tint = color.to_rgba() }

    /// Sets how new colour meets old: `alpha`, `add`, `subtract`, `multiply`, `screen` or `replace`.
    #[example = r#"blend("add");"#]
    Function blend(cx, mode: Blend) { cx.canvas.settings.style.blend = mode }

    /// Switches multisampling of mesh edges, for the whole frame. It starts on, except on a software GPU.
    #[example = "smooth(true);"]
    Function smooth(cx, on: bool) { cx.canvas.settings.smooth = Some(on) }

    /// For `with`: changes the style inside the block, and puts all of it back afterwards.
    #[example = r#"with style(#{ fill: "red" }) { circle(50, 50, 20); }"#]
    Function style(_, options: Option<StyleChanges>) -> Scoped { Scoped::Style(options.unwrap_or_default()) }

    /// For `with`: puts the transform back after the block.
    #[example = "with transform() { translate(50, 50); circle(0, 0, 20); }"]
    Function transform(_) -> Scoped { Scoped::Transform }

    /// Moves the origin.
    #[example = "translate(width / 2, height / 2);"]
    Function translate(cx, offset: Position3) { cx.canvas.transform.translate(offset.0) }

    /// Turns about the origin, in radians: clockwise on the canvas, where y points down.
    #[example = "rotate(PI / 8); rect(100, 0, 80, 40);"]
    Function rotate(cx, angle: f64) { cx.canvas.transform.rotate(angle) }

    /// Replaces the transform, so that the edges have these coordinates. Text and pictures stay upright.
    #[example = "view(-1, 1, -1, 1); circle(0, 0, 0.5);"]
    Function view(cx, left: f64, right: f64, bottom: f64, top: f64) { cx.canvas.set_view(left, right, bottom, top)? }

    /// Stretches from the origin, by one factor.
    #[example = "scale(2); circle(50, 50, 20);"]
    Function scale(cx, factor: f64) { cx.canvas.transform.apply(DMat3::from_diagonal(DVec3::splat(factor))) }

    /// Stretches by a factor for each axis.
    #[example = "scale(2, 1); circle(50, 50, 20);"]
    Function scale(cx, x: f64, y: f64, z: Option<f64>) { cx.canvas.transform.apply(DMat3::from_diagonal(DVec3::new(x, y, z.unwrap_or(1.0)))) }
};
