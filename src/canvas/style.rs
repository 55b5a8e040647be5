use crate::geometry::Rgba;

/// How new colour combines with what is already there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Blend {
    #[default]
    Alpha,
    Add,
    Subtract,
    Multiply,
    Screen,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub fill: Option<Rgba>,
    pub stroke: Option<Rgba>,
    pub stroke_width: f32,
    pub tint: Rgba,
    pub blend: Blend,
}

impl Default for Style {
    fn default() -> Self {
        Self { fill: Some([255; 4]), stroke: None, stroke_width: 1.0, tint: [255; 4], blend: Blend::Alpha }
    }
}

/// What a set-up leaves behind for every frame to start from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub style: Style,
    /// `None` follows the window.
    pub fixed_size: Option<glam::Vec2>,
    /// `None` leaves multisampling to the device's default.
    pub smooth: Option<bool>,
}
