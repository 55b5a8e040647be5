//! Cameras, and steering them with the mouse.

use super::{Canvas, CanvasError, Lights, Transform};
use crate::digest::digest;
use glam::dcamera::rh::{proj::opengl, view::look_at_mat4};
use glam::{DMat4, DQuat, DVec2, DVec3};
use std::f64::consts::PI;

/// How near to straight up or down an orbit may go, in radians.
const POLE_GAP: f64 = 0.01;
const RADIANS_PER_CANVAS_HEIGHT: f64 = 1.5 * PI;
const ZOOM_PER_NOTCH: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    pub target: DVec3,
    pub up: DVec3,
    /// From top to bottom, in radians.
    pub fov: f64,
    /// `None` goes by the distance to the target.
    pub near: Option<f64>,
    pub far: Option<f64>,
    pub orbit: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            eye: DVec3::Z * 5.0,
            target: DVec3::ZERO,
            up: DVec3::Y,
            fov: PI / 3.0,
            near: None,
            far: None,
            orbit: false,
        }
    }
}

/// How far the mouse has moved the cameras that orbit. It is kept apart from them, so that a
/// camera can be made anew in each frame or by a save.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orbit {
    turn: DVec2,
    /// The logarithm of the factor on the distance.
    zoom: f64,
    /// Whether such a camera has been used.
    in_use: bool,
}

impl Orbit {
    /// `moved` is in heights of the canvas.
    pub fn drag(&mut self, moved: DVec2) {
        if self.in_use && moved.is_finite() {
            self.turn -= moved * RADIANS_PER_CANVAS_HEIGHT;
        }
    }

    pub fn scroll(&mut self, notches: f64) {
        if self.in_use && notches.is_finite() {
            self.zoom = (self.zoom - notches * ZOOM_PER_NOTCH).clamp(-7.0, 7.0);
        }
    }

    /// Where the camera's eye really is.
    pub fn eye_of(&mut self, camera: &Camera) -> DVec3 {
        if !camera.orbit {
            return camera.eye;
        }
        self.in_use = true;
        let (offset, up) = (camera.eye - camera.target, camera.up.normalize_or(DVec3::Y));
        let from_pole = offset.angle_between(up);
        self.turn.y = self.turn.y.max((POLE_GAP - from_pole).min(0.0)).min((PI - POLE_GAP - from_pole).max(0.0));
        let right =
            up.cross(offset).try_normalize().unwrap_or_else(|| spare_up(up).cross(offset).normalize_or(DVec3::X));
        let turn = DQuat::from_axis_angle(up, self.turn.x) * DQuat::from_axis_angle(right, self.turn.y);
        camera.target + turn * offset * self.zoom.exp()
    }
}

/// For a camera that looks along its own `up`.
fn spare_up(up: DVec3) -> DVec3 {
    if up.z.abs() < 0.9 { DVec3::NEG_Z } else { DVec3::Y }
}

/// A camera as it is in use. Its clip space is OpenGL's, which is what users' shaders expect.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lens {
    pub view: DMat4,
    pub projection: DMat4,
    pub eye: DVec3,
    /// From the eye to the target, which tells the scale of the scene.
    pub distance: f64,
    /// Equal for lenses that see alike.
    pub id: u64,
}

impl Lens {
    fn new(view: DMat4, projection: DMat4, eye: DVec3, distance: f64) -> Self {
        Self {
            view,
            projection,
            eye,
            distance,
            id: digest([view, projection].map(|matrix| matrix.to_cols_array().map(f64::to_bits))),
        }
    }

    /// That of flat drawing. It has room for any z that a sketch is likely to use.
    pub fn flat(size: DVec2) -> Self {
        Self {
            view: DMat4::IDENTITY,
            projection: opengl::orthographic(0.0, size.x, size.y, 0.0, -1e6, 1e6),
            eye: DVec3::ZERO,
            distance: 1.0,
            id: 0,
        }
    }
}

/// How things stood before a camera was entered.
pub struct OuterCamera(Option<Lens>, Transform, Lights);

impl Canvas {
    pub fn enter_camera(&mut self, camera: &Camera) -> Result<OuterCamera, CanvasError> {
        self.flush_fills()?;
        let (size, eye) = (self.target_size(), self.orbit.eye_of(camera));
        let (way, distance) = (camera.target - eye).normalize_and_length();
        if !distance.is_normal() {
            return Err(CanvasError::BlindCamera);
        }
        let up = camera.up.normalize_or(DVec3::Y);
        let up = if up.cross(way).length() < 1e-9 { spare_up(up) } else { up };
        let near = camera.near.unwrap_or(distance.min(camera.far.unwrap_or(distance)) / 100.0);
        let far = camera.far.unwrap_or(near * 1e6).max(near * 1.001);
        let lens = Lens::new(
            look_at_mat4(eye, camera.target, up),
            opengl::perspective(camera.fov, size.x / size.y, near, far),
            eye,
            distance,
        );
        let outer = OuterCamera(self.lens.replace(lens), self.transform, self.settings.lights);
        self.transform = Transform { y_up: true, ..Transform::default() };
        self.kept.scene_changed();
        Ok(outer)
    }

    pub fn leave_camera(&mut self, OuterCamera(lens, transform, lights): OuterCamera) {
        (self.lens, self.transform, self.settings.lights) = (lens, transform, lights);
        self.kept.scene_changed();
    }

    pub(super) fn lens_or_flat(&mut self) -> Lens {
        self.lens.unwrap_or_else(|| Lens::flat(self.target_size()))
    }
}
