use super::{Finish, FontId, Lights};
use crate::geometry::Rgba;

/// Declares enums that scripts choose from by name. The first variant is the default.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $first:ident $(, $other:ident)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
        #[strum(serialize_all = "snake_case", ascii_case_insensitive)]
        pub enum $name { #[default] $first $(, $other)* }
    )*};
}

choices! {
    /// How new colour combines with what is already there.
    Blend { Alpha, Add, Subtract, Multiply, Screen, Replace }
    /// Which part of each line of text lies at its x.
    Align { Left, Center, Right }
    /// Which part of a text lies at its y.
    Anchor { Baseline, Top, Center, Bottom }
    Wrap { ClampToEdge, Repeat, MirroredRepeat }
    Filter { Linear, Nearest }
    Format { Rgba8, Rgba16f, Rgba32f }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub wrap: Wrap,
    pub filter: Filter,
    pub mipmaps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub fill: Option<Rgba>,
    pub stroke: Option<Rgba>,
    pub stroke_width: f32,
    pub tint: Rgba,
    pub blend: Blend,
    pub font: FontId,
    pub text_size: f32,
    pub align: Align,
    pub anchor: Anchor,
    pub finish: Finish,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            fill: Some([255; 4]),
            stroke: None,
            stroke_width: 1.0,
            tint: [255; 4],
            blend: Blend::Alpha,
            font: FontId::default(),
            text_size: 16.0,
            align: Align::Left,
            anchor: Anchor::Baseline,
            finish: Finish::default(),
        }
    }
}

/// What a set-up leaves behind for every frame to start from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub style: Style,
    pub(super) lights: Lights,
    /// `None` follows the window.
    pub fixed_size: Option<glam::Vec2>,
    /// `None` leaves multisampling to the device's default.
    pub smooth: Option<bool>,
}
