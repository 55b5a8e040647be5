//! Lights, and the numbers that shaders read them from.

use super::limits::MAX_LIGHTS;
use super::{Canvas, CanvasError};
use glam::{DMat4, DVec3, DVec4, Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub direction: DVec3,
    /// From the middle of the beam to its edge, in radians.
    pub angle: f64,
    /// The share of that angle over which it fades.
    pub softness: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// With w = 0, the way towards a light that is infinitely far off.
    pub position: DVec4,
    pub color: Vec3,
    pub spot: Option<Spot>,
    /// It is divided by the sum of these times 1, the distance, and the distance squared.
    pub attenuation: Vec3,
}

/// How a surface gleams.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finish {
    pub shininess: f32,
    /// `None` is matt.
    pub specular: Option<[u8; 3]>,
}

impl Default for Finish {
    fn default() -> Self {
        Self { shininess: 32.0, specular: None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lights {
    ambient: Option<Vec3>,
    lights: [Option<Light>; MAX_LIGHTS],
}

/// `Lighting` in `scene.wgsl`, and `kiln_lighting` in `lights.glsl`.
pub(super) type Lighting = [Vec4; 2 + 4 * MAX_LIGHTS];

impl Lights {
    pub(super) fn are_on(&self) -> bool {
        self.ambient.is_some() || self.lights[0].is_some()
    }

    /// In view space.
    pub(super) fn lighting(&self, view: DMat4, finish: Finish) -> Lighting {
        let mut lighting = [Vec4::ZERO; _];
        // With no light at all, colours show as they are.
        let ambient = self.ambient.unwrap_or(if self.are_on() { Vec3::ZERO } else { Vec3::ONE });
        lighting[0] = ambient.extend(self.lights.iter().flatten().count() as f32);
        lighting[1] = (Vec3::from(finish.specular.unwrap_or_default().map(f32::from)) / 255.0).extend(finish.shininess);
        for (words, light) in lighting[2..].as_chunks_mut().0.iter_mut().zip(self.lights.iter().flatten()) {
            let cone =
                |spot: Spot| (spot.direction, spot.angle.cos(), (spot.angle * (1.0 - spot.softness)).cos() + 1e-5);
            let (direction, dark, full) = light.spot.map_or((DVec3::Z, -3.0, -2.0), cone);
            let direction = view.transform_vector3(direction).normalize_or_zero();
            *words = [
                (view * light.position).as_vec4(),
                light.color.extend(dark as f32),
                direction.extend(full).as_vec4(),
                light.attenuation.extend(0.0),
            ];
        }
        lighting
    }
}

impl Canvas {
    /// Inside a camera, the transform moves the light as it would a mesh.
    pub fn add_light(&mut self, mut light: Light) -> Result<(), CanvasError> {
        if self.lens.is_some() {
            light.position = DMat4::from(self.transform.matrix) * light.position;
            light
                .spot
                .iter_mut()
                .for_each(|spot| spot.direction = self.transform.matrix.transform_vector3(spot.direction));
        }
        let free = self.settings.lights.lights.iter_mut().find(|place| place.is_none());
        *free.ok_or(CanvasError::TooManyLights)? = Some(light);
        self.kept.scene_changed();
        Ok(())
    }

    pub fn set_ambient(&mut self, color: Vec3) {
        self.settings.lights.ambient = Some(color);
        self.kept.scene_changed();
    }

    pub fn remove_lights(&mut self) {
        self.settings.lights = Lights::default();
        self.kept.scene_changed();
    }
}
