use glam::DVec4;
use wide::{f32x4, i16x8, u8x16};

/// A colour as the GPU takes it: one byte per channel, straight alpha.
pub type Rgba = [u8; 4];

/// A colour with channels from 0 to 255, kept unrounded so that slow fades make progress.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Color(pub DVec4);

impl Color {
    pub const fn new(r: f64, g: f64, b: f64, a: f64) -> Self {
        Self(DVec4::new(r, g, b, a))
    }

    /// All four run from 0 to 255, and the hue wraps round.
    pub fn from_hsb(hue: f64, saturation: f64, brightness: f64, alpha: f64) -> Self {
        let turns = hue / 255.0;
        let sector = if (0.0..1.0).contains(&turns) { turns } else { turns.rem_euclid(1.0) } * 6.0;
        let saturation = (saturation / 255.0).clamp(0.0, 1.0);
        let brightness = brightness.clamp(0.0, 255.0);
        let channel = |peak: f64| {
            let away = (sector - peak).abs();
            let fade = (away.min(6.0 - away) - 1.0).clamp(0.0, 1.0);
            brightness * (1.0 - saturation * fade)
        };
        Self::new(channel(0.0), channel(2.0), channel(4.0), alpha)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str())
    }

    /// Reads any CSS colour, such as `teal` or `#f80`.
    pub fn parse(text: &str) -> Option<Self> {
        let color = csscolorparser::parse(text).ok()?;
        Some(color.to_rgba8().into())
    }

    #[inline]
    pub fn to_rgba(self) -> Rgba {
        // Four separate casts take several times as long.
        let levels =
            (f32x4::from_array(self.0.as_vec4().to_array()) + 0.5).fast_max(f32x4::ZERO).fast_min(f32x4::splat(255.0));
        let whole = levels.fast_trunc_int();
        let halves = i16x8::from_i32x8_saturate(bytemuck::cast([whole; 2]));
        bytemuck::cast::<_, [Rgba; 4]>(u8x16::narrow_i16x8(halves, halves))[0]
    }
}

impl From<Rgba> for Color {
    fn from(rgba: Rgba) -> Self {
        Self(DVec4::from_array(rgba.map(f64::from)))
    }
}
