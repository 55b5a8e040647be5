//! Draws text: small glyphs from an atlas, made for the pixels that they will cover, and large or
//! outlined ones as polygons.

use super::frame::{Binding, Form, PixelUpload, Shape, Surface, Traits};
use super::limits::MAX_TEXT_BYTES;
use super::paths::Bounds;
use super::{Canvas, CanvasError, Sampling};
use crate::checkpoint;
use crate::geometry::{Rgba, outline};
use bytemuck::Zeroable;
use foldhash::HashMap;
use glam::{DMat2, DVec2, DVec3, IVec2, UVec2};
use swash::scale::{Render, Source};
use swash::zeno::{Command, PathData, Vector};
use swash::{CacheKey, GlyphId};

const ATLAS_SIDE: u32 = 1024;
/// In pixels. Above this, a glyph is a polygon.
const LARGEST_IN_ATLAS: f64 = 128.0;
/// The places within a pixel that a glyph is made for, along each axis.
const PHASES: f64 = 4.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GlyphKey {
    font: CacheKey,
    glyph: GlyphId,
    quarter_pixels: u32,
    phase: UVec2,
}

#[derive(Clone, Copy)]
struct Slot {
    corner: UVec2,
    size: UVec2,
    /// From the glyph's origin to the corner.
    offset: IVec2,
}

/// A full one is dropped, and lives on for as long as draws refer to it.
pub(super) struct Atlas {
    surface: Surface,
    packer: etagere::AtlasAllocator,
    /// `None` for a glyph with no ink.
    slots: HashMap<GlyphKey, Option<Slot>>,
}

impl Canvas {
    pub fn measure_text(&mut self, text: &str) -> Result<DVec2, CanvasError> {
        Ok(self.lay_out(text)?.size)
    }

    fn lay_out(&mut self, text: &str) -> Result<super::fonts::Layout, CanvasError> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(CanvasError::TextTooLong);
        }
        Ok(self.fonts.lay_out(text, &self.settings.style))
    }

    pub fn text(&mut self, text: &str, at: DVec2) -> Result<(), CanvasError> {
        let (layout, upright) = (self.lay_out(text)?, DVec2::new(1.0, self.transform.down()));
        self.text_box = Some(Bounds { corner: at + layout.corner * upright, size: layout.size * upright });
        let drawn = self.glyphs(layout.glyphs.into_iter().map(|(glyph, origin)| (glyph, at + origin * upright)));
        self.text_box = None;
        drawn
    }

    fn glyphs(&mut self, mut glyphs: impl Iterator<Item = (GlyphId, DVec2)>) -> Result<(), CanvasError> {
        if self.draws_figures() {
            let mut contours = Vec::new();
            for (glyph, origin) in glyphs {
                checkpoint::check()?;
                contours.extend(self.contours(glyph, origin, LARGEST_IN_ATLAS));
            }
            return self.closed_shape(&contours);
        }
        let style = self.settings.style;
        let pixels = f64::from(style.text_size) * self.magnification();
        match style.fill {
            _ if !(pixels >= 0.25 && pixels.is_finite()) => Ok(()),
            Some(fill) if style.stroke.is_none() && pixels <= LARGEST_IN_ATLAS => {
                self.glyphs_from_atlas(glyphs, pixels, fill)
            }
            _ => glyphs.try_for_each(|(glyph, origin)| {
                checkpoint::check()?;
                let contours = self.contours(glyph, origin, pixels);
                self.closed_shape(&contours)
            }),
        }
    }

    fn contours(&mut self, glyph: GlyphId, origin: DVec2, pixels: f64) -> Vec<Vec<DVec3>> {
        let style = self.settings.style;
        let face = self.fonts.get(style.font).face();
        let units = f64::from(face.metrics(&[]).units_per_em);
        let Some(shape) = self.scaler.builder(face).build().scale_outline(glyph) else { return Vec::new() };
        let point = |point: Vector| DVec2::new(point.x.into(), point.y.into());
        let mut contours: Vec<Vec<DVec2>> = Vec::new();
        for command in shape.path().commands() {
            if let Command::MoveTo(start) = command {
                contours.push(vec![point(start)]);
            }
            let Some(contour) = contours.last_mut() else { continue };
            let from = contour[contour.len() - 1];
            let curve = match command {
                Command::LineTo(to) => {
                    contour.push(point(to));
                    continue;
                }
                Command::QuadTo(pull, to) => {
                    [from, from.lerp(point(pull), 2.0 / 3.0), point(to).lerp(point(pull), 2.0 / 3.0), point(to)]
                }
                Command::CurveTo(first, second, to) => [from, point(first), point(second), point(to)],
                Command::MoveTo(_) | Command::Close => continue,
            };
            contour.extend(outline::bezier(curve, pixels / units).skip(1));
        }
        let scale = DVec2::new(1.0, -self.transform.down()) * f64::from(style.text_size) / units;
        contours
            .iter()
            .map(|contour| contour.iter().map(|point| (origin + *point * scale).extend(0.0)).collect())
            .collect()
    }

    fn glyphs_from_atlas(
        &mut self,
        glyphs: impl Iterator<Item = (GlyphId, DVec2)>,
        pixels: f64,
        color: Rgba,
    ) -> Result<(), CanvasError> {
        let (style, scale, matrix) = (self.settings.style, f64::from(self.pixel_scale()), self.transform.flat());
        let em =
            matrix.matrix2 * DMat2::from_diagonal(DVec2::new(1.0, self.transform.down())) * f64::from(style.text_size);
        // Text that is level lands on the pixel grid. Any other is made larger, and filtered down.
        let level = em.abs_diff_eq(DMat2::from_diagonal(DVec2::splat(pixels / scale)), 1e-3 / scale);
        let quarter_pixels = (if level { pixels * 4.0 } else { (pixels * 1.5).ceil() * 4.0 }).round() as u32;
        let texel = if level { DMat2::IDENTITY / scale } else { em * 4.0 / f64::from(quarter_pixels) };
        let (font, blend) = (self.fonts.get(style.font).face().key, self.blend_for(color[3] == u8::MAX));
        let (staging, to_uv) = (self.staging(None, color)?, self.canvas_to_uv(&[]));
        for (glyph, origin) in glyphs {
            let (mut origin, mut phase) = (matrix.transform_point2(origin), UVec2::ZERO);
            if level {
                let on_grid = (origin * scale * PHASES).round() / PHASES;
                (origin, phase) = (on_grid.floor() / scale, (on_grid.fract_gl() * PHASES).as_uvec2());
            }
            let Some((surface, slot)) = self.atlas_slot(GlyphKey { font, glyph, quarter_pixels, phase })? else {
                continue;
            };
            let half = slot.size.as_dvec2() / 2.0;
            let points @ [center, across, down] =
                [origin + texel * (slot.offset.as_dvec2() + half), texel.x_axis * half.x, texel.y_axis * half.y];
            let [start, end] =
                [slot.corner, slot.corner + slot.size].map(|corner| corner * Shape::WHOLE_TEXTURE as u32 / ATLAS_SIDE);
            let region = [start.x, start.y, end.x, end.y].map(|axis| axis as u16);
            let shape = Shape {
                fill: color,
                region,
                traits: Traits::RECT | Traits::TEXTURED | Traits::GLYPH,
                ..Shape::zeroed()
            };
            let share =
                [center - across - down, center + across + down].map(|corner| to_uv.transform_point2(corner.as_vec2()));
            let texture = Binding { surface, sampling: Sampling::default(), form: Form::AsHeld };
            self.record(shape.with_share(share), points, blend, Some(texture), staging.clone())?;
        }
        Ok(())
    }

    fn atlas_slot(&mut self, key: GlyphKey) -> Result<Option<(Surface, Slot)>, CanvasError> {
        if let Some(atlas) = &self.atlas
            && let Some(slot) = atlas.slots.get(&key)
        {
            return Ok(slot.map(|slot| (atlas.surface.clone(), slot)));
        }
        checkpoint::check()?;
        self.recorder.check_upload_room()?;
        let face = self.fonts.get(self.settings.style.font).face();
        let mut scaler = self.scaler.builder(face).size(key.quarter_pixels as f32 / 4.0).build();
        let phase = key.phase.as_vec2() / PHASES as f32;
        // A font's outlines can claim any extent, so that is looked at before anything is made.
        let fits = scaler
            .scale_outline(key.glyph)
            .map(|shape| shape.bounds())
            .is_some_and(|bounds| bounds.width().max(bounds.height()) < 900.0);
        let ink = fits.then(|| {
            Render::new(&[Source::Outline]).offset(Vector::new(phase.x, -phase.y)).render(&mut scaler, key.glyph)
        });
        let ink = ink.flatten().filter(|ink| ink.placement.width > 0 && ink.placement.height > 0);

        // A clear border keeps the neighbours out of the filtering.
        let size = ink.as_ref().map_or(UVec2::ONE, |ink| UVec2::new(ink.placement.width, ink.placement.height) + 2);
        let room = |atlas: &mut Atlas| atlas.packer.allocate(etagere::size2(size.x as i32, size.y as i32));
        let found = self.atlas.as_mut().and_then(room);
        let atlas = match &mut self.atlas {
            Some(atlas) if found.is_some() => atlas,
            full => full.insert(Atlas {
                surface: self.recorder.picture_surface(UVec2::splat(ATLAS_SIDE)),
                packer: etagere::AtlasAllocator::new(etagere::size2(ATLAS_SIDE as i32, ATLAS_SIDE as i32)),
                slots: HashMap::default(),
            }),
        };
        let slot = ink.zip(found.or_else(|| room(atlas))).map(|(ink, place)| {
            let mut bytes = vec![0; size.element_product() as usize * 4];
            let rows = bytes.as_chunks_mut().0.chunks_exact_mut(size.x as usize).skip(1);
            for (row, coverage) in rows.zip(ink.data.chunks_exact(ink.placement.width as usize)) {
                row[1..].iter_mut().zip(coverage).for_each(|(pixel, level)| *pixel = [*level; 4]);
            }
            let corner = IVec2::from(place.rectangle.min.to_array()).as_uvec2();
            self.recorder.add_pixels(PixelUpload {
                surface: atlas.surface.clone(),
                corner,
                width: size.x,
                bytes,
                straight: false,
            });
            Slot { corner, size, offset: IVec2::new(ink.placement.left - 1, -ink.placement.top - 1) }
        });
        atlas.slots.insert(key, slot);
        Ok(slot.map(|slot| (atlas.surface.clone(), slot)))
    }
}
