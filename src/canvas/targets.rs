//! Where drawing goes, and in which coordinates.

use super::frame::{Probe, Surface};
use super::limits::MAX_FBO_BYTES;
use super::{Canvas, CanvasError};
use crate::geometry::pixels::Pixels;
use glam::{DAffine2, DVec2};
use std::sync::Arc;

/// The GPU's side of reading an Fbo.
pub trait Readback {
    /// Plays the probe's frames on copies of what they would change, and reads its surface.
    fn read(&mut self, probe: Probe) -> Result<Pixels, String>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Transform {
    pub matrix: DAffine2,
    /// Set by a `view` whose y points up, in which text and pictures must still stand upright.
    y_up: bool,
}

impl Transform {
    /// The sign of y that points down the screen.
    pub(super) fn down(&self) -> f64 {
        if self.y_up { -1.0 } else { 1.0 }
    }
}

/// What drawing went to before an Fbo was entered.
pub struct OuterTarget(Option<Surface>, Transform);

impl Canvas {
    /// Sends drawing to an Fbo, in its own pixels.
    pub fn enter(&mut self, fbo: Surface) -> Result<OuterTarget, CanvasError> {
        self.recorder.check_upload_room()?;
        self.flush_fills()?;
        Ok(OuterTarget(self.recorder.retarget(Some(fbo)), std::mem::take(&mut self.transform)))
    }

    pub fn leave(&mut self, OuterTarget(target, transform): OuterTarget) -> Result<(), CanvasError> {
        let flushed = self.flush_fills();
        self.recorder.retarget(target);
        self.transform = transform;
        flushed
    }

    /// Replaces the transform with one under which the target's edges have these coordinates.
    pub fn set_view(&mut self, left: f64, right: f64, bottom: f64, top: f64) -> Result<(), CanvasError> {
        let size = match self.recorder.target() {
            Some(fbo) => fbo.size.as_dvec2(),
            None => self.read_size().as_dvec2(),
        };
        let scale = size / DVec2::new(right - left, bottom - top);
        if !scale.is_finite() {
            return Err(CanvasError::EmptyView);
        }
        let matrix = DAffine2::from_scale(scale) * DAffine2::from_translation(-DVec2::new(left, top));
        self.transform = Transform { matrix, y_up: top > bottom };
        Ok(())
    }

    /// The target's pixels per unit, before the transform.
    pub(super) fn pixel_scale(&mut self) -> f32 {
        if self.recorder.target().is_some() {
            return 1.0;
        }
        self.used_viewport = true;
        self.view().scale
    }

    /// The most pixels that one unit covers, after the transform.
    pub(super) fn magnification(&mut self) -> f64 {
        let axes = self.transform.matrix.matrix2;
        axes.x_axis.length().max(axes.y_axis.length()) * f64::from(self.pixel_scale())
    }

    /// Fbos take memory that no allocator counts, so the canvas keeps a tally of its own.
    pub(super) fn claim_video_memory(&mut self, fbo: &Surface) -> Result<(), CanvasError> {
        let (fbos, bytes) = &mut self.fbos;
        if *bytes + fbo.bytes() > MAX_FBO_BYTES || fbos.len().is_power_of_two() {
            fbos.retain(|fbo| fbo.strong_count() > 0);
            *bytes = fbos.iter().filter_map(|fbo| fbo.upgrade()).map(|fbo| fbo.bytes()).sum();
        }
        if *bytes + fbo.bytes() > MAX_FBO_BYTES {
            return Err(CanvasError::TooManyFbos);
        }
        *bytes += fbo.bytes();
        fbos.push(Arc::downgrade(fbo));
        Ok(())
    }
}
