//! Fonts, and laying text out in them.

use super::{Align, Anchor, Style};
use glam::DVec2;
use std::borrow::Cow;
use swash::shape::ShapeContext;
use swash::{CacheKey, FontRef, GlyphId};

const BUNDLED: &[u8] = include_bytes!("../../assets/fonts/NotoSans-Regular.ttf");
/// From one baseline to the next, in text sizes.
const LEADING: f64 = 1.25;

/// The default is the bundled font.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FontId(usize);

pub struct Font {
    bytes: Cow<'static, [u8]>,
    offset: u32,
    key: CacheKey,
}

impl Font {
    /// `None` unless it is TrueType or OpenType.
    pub fn new(bytes: impl Into<Cow<'static, [u8]>>) -> Option<Self> {
        let bytes = bytes.into();
        let usable = |face: &FontRef| face.metrics(&[]).units_per_em > 0 && face.metrics(&[]).glyph_count > 0;
        let FontRef { offset, key, .. } = FontRef::from_index(&bytes, 0).filter(usable)?;
        Some(Self { bytes, offset, key })
    }

    pub(super) fn face(&self) -> FontRef<'_> {
        FontRef { data: &self.bytes, offset: self.offset, key: self.key }
    }
}

pub struct Layout {
    /// Each glyph and its origin, from the point that the text is drawn at.
    pub glyphs: Vec<(GlyphId, DVec2)>,
    pub size: DVec2,
    /// The top left of its box.
    pub corner: DVec2,
}

pub struct Fonts {
    fonts: Vec<Font>,
    shaper: ShapeContext,
}

impl Fonts {
    pub(super) fn new() -> Self {
        Self { fonts: Font::new(BUNDLED).into_iter().collect(), shaper: ShapeContext::new() }
    }

    /// Adds a font, or puts it in the place of one.
    pub fn set(&mut self, id: Option<FontId>, font: Font) -> FontId {
        match id {
            Some(id) => self.fonts[id.0] = font,
            None => self.fonts.push(font),
        }
        id.unwrap_or(FontId(self.fonts.len() - 1))
    }

    pub(super) fn get(&self, id: FontId) -> &Font {
        &self.fonts[id.0]
    }

    pub fn lay_out(&mut self, text: &str, style: &Style) -> Layout {
        let (face, size) = (self.fonts[style.font.0].face(), f64::from(style.text_size));
        let metrics = face.metrics(&[]);
        let per_unit = size / f64::from(metrics.units_per_em);
        let (mut glyphs, mut widest, mut last_baseline) = (Vec::new(), 0.0_f64, 0.0);
        let share = match style.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        for (number, line) in (0..).zip(text.split('\n')) {
            last_baseline = f64::from(number) * LEADING * size;
            let (first, mut pen) = (glyphs.len(), DVec2::new(0.0, last_baseline));
            let mut shaper = self.shaper.builder(face).build();
            shaper.add_str(&line.trim_end_matches('\r').replace('\t', "    "));
            shaper.shape_with(|cluster| {
                for glyph in cluster.glyphs {
                    glyphs.push((glyph.id, pen + DVec2::new(glyph.x.into(), (-glyph.y).into()) * per_unit));
                    pen.x += f64::from(glyph.advance) * per_unit;
                }
            });
            glyphs[first..].iter_mut().for_each(|(_, origin)| origin.x -= pen.x * share);
            widest = widest.max(pen.x);
        }
        let capitals = if metrics.cap_height > 0.0 { f64::from(metrics.cap_height) * per_unit } else { 0.7 * size };
        // The box of a line is its leading, with the capitals in the middle.
        let (top, height) = (-(capitals + LEADING * size) / 2.0, last_baseline + LEADING * size);
        let anchor = match style.anchor {
            Anchor::Baseline => 0.0,
            Anchor::Top => top,
            Anchor::Center => top + height / 2.0,
            Anchor::Bottom => top + height,
        };
        glyphs.iter_mut().for_each(|(_, origin)| origin.y -= anchor);
        Layout { glyphs, size: DVec2::new(widest, height), corner: DVec2::new(-widest * share, top - anchor) }
    }
}
