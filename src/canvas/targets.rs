//! Where drawing goes, and in which coordinates.

use super::camera::Lens;
use super::frame::{Probe, Surface};
use super::limits::MAX_FBO_BYTES;
use super::{Canvas, CanvasError, Transform};
use crate::geometry::pixels::Pixels;
use glam::{DAffine3, DVec2};
use std::sync::Arc;

/// The GPU's side of reading an Fbo.
pub trait Readback {
    /// Plays the probe's frames on copies of what they would change, and reads its surface.
    fn read(&mut self, probe: Probe) -> Result<Pixels, String>;
}

/// What drawing went to before an Fbo was entered.
pub struct OuterTarget(Option<Surface>, Transform, Option<Lens>);

impl Canvas {
    /// Sends drawing to an Fbo, in its own pixels and with no camera.
    pub fn enter(&mut self, fbo: Surface) -> Result<OuterTarget, CanvasError> {
        self.recorder.check_upload_room()?;
        self.flush_fills()?;
        self.kept.scene_changed();
        Ok(OuterTarget(self.recorder.retarget(Some(fbo)), std::mem::take(&mut self.transform), self.lens.take()))
    }

    pub fn leave(&mut self, OuterTarget(target, transform, lens): OuterTarget) -> Result<(), CanvasError> {
        let flushed = self.flush_fills();
        self.recorder.retarget(target);
        (self.transform, self.lens) = (transform, lens);
        self.kept.scene_changed();
        flushed
    }

    /// Replaces the transform with one under which the target's edges have these coordinates.
    pub fn set_view(&mut self, left: f64, right: f64, bottom: f64, top: f64) -> Result<(), CanvasError> {
        if self.lens.is_some() {
            return Err(CanvasError::ViewInCamera);
        }
        let scale = self.target_size() / DVec2::new(right - left, bottom - top);
        if !scale.is_finite() {
            return Err(CanvasError::EmptyView);
        }
        let matrix = DAffine3::from_scale(scale.extend(scale.x.abs()))
            * DAffine3::from_translation(-DVec2::new(left, top).extend(0.0));
        self.transform = Transform { matrix, y_up: top > bottom };
        Ok(())
    }

    /// In its own units.
    pub(super) fn target_size(&mut self) -> DVec2 {
        match self.recorder.target() {
            Some(fbo) => fbo.size.as_dvec2(),
            None => self.read_size().as_dvec2(),
        }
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
        let axes = self.transform.flat().matrix2;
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
