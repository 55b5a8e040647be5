//! Cameras, lights and turning in 3D.

use crate::canvas::{Camera, Light, Spot};
use crate::geometry::Color;
use crate::geometry::array::Numbers;
use crate::script::bind::{Arg, Declaration, Fault, Mut, Outcome, Position3, declare, exact_arg, read_options};
use glam::{DMat3, DVec3, Vec3};
use rhai::Dynamic;
use std::f64::consts::{FRAC_PI_2, PI};

exact_arg!(Camera, "a Camera");

/// Above 0 and below `most`.
fn angle(value: &Dynamic, most: f64) -> Outcome<f64> {
    match f64::read(value)? {
        angle if angle > 0.0 && angle < most => Ok(angle),
        angle => Err(Fault(format!(
            "an angle of {angle} is not possible here\nAngles are in radians, and this one is below {most:.2}. For degrees, write `radians({angle})`."
        ))),
    }
}

fn positive(value: &Dynamic) -> Outcome<f64> {
    f64::read(value)
        .ok()
        .filter(|number| *number > 0.0 && number.is_finite())
        .ok_or_else(|| Fault::expected("a number above 0", value))
}

fn direction(value: &Dynamic) -> Outcome<DVec3> {
    Position3::read(value)?
        .0
        .try_normalize()
        .ok_or_else(|| Fault("this points nowhere\nMake at least one of its parts differ from 0.".into()))
}

/// Levels above 255 make a light brighter than white.
fn brightness(color: Color) -> Vec3 {
    (color.0.truncate() / 255.0).as_vec3().max(Vec3::ZERO)
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum CameraKey {
    Eye,
    Target,
    Up,
    Fov,
    Near,
    Far,
    Orbit,
}

struct CameraOptions(Camera);

impl Arg for CameraOptions {
    const KIND: &'static str = "any of `eye`, `target`, `up`, `fov`, `near`, `far` and `orbit`";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let mut camera = Camera::default();
        read_options(value, |key, value| {
            match key {
                CameraKey::Eye => camera.eye = Position3::read(value)?.0,
                CameraKey::Target => camera.target = Position3::read(value)?.0,
                CameraKey::Up => camera.up = direction(value)?,
                CameraKey::Fov => camera.fov = angle(value, PI)?,
                CameraKey::Near => camera.near = Some(positive(value)?),
                CameraKey::Far => camera.far = Some(positive(value)?),
                CameraKey::Orbit => camera.orbit = bool::read(value)?,
            }
            Ok(())
        })?;
        Ok(Self(camera))
    }
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum LightKey {
    Direction,
    Position,
    Color,
    Spot,
    Attenuation,
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum SpotKey {
    Angle,
    Direction,
    Softness,
}

/// Its direction is zero unless the map gives one.
fn spot(value: &Dynamic) -> Outcome<Spot> {
    let mut spot = Spot { direction: DVec3::ZERO, angle: PI / 6.0, softness: 0.2 };
    if !value.is_map() {
        return Ok(Spot { angle: angle(value, FRAC_PI_2 + 1e-9)?, ..spot });
    }
    read_options(value, |key, value| {
        match key {
            SpotKey::Angle => spot.angle = angle(value, FRAC_PI_2 + 1e-9)?,
            SpotKey::Direction => spot.direction = direction(value)?,
            SpotKey::Softness => spot.softness = f64::read(value)?.clamp(0.0, 1.0),
        }
        Ok(())
    })?;
    Ok(spot)
}

fn attenuation(value: &Dynamic) -> Outcome<Vec3> {
    let factors = match *Numbers::read(value)?.values() {
        [squared] => Some(DVec3::new(1.0, 0.0, squared)),
        [constant, linear, squared] => Some(DVec3::new(constant, linear, squared)),
        _ => None,
    };
    let sensible = factors.filter(|factors| factors.min_element() >= 0.0 && factors.max_element() > 0.0);
    sensible
        .map(|factors| factors.as_vec3())
        .ok_or_else(|| Fault::expected("`[constant, linear, squared]`, with none below 0, or the last alone", value))
}

impl Arg for Light {
    const KIND: &'static str = "a `direction`, a `position` or both, and any of `color`, `spot` and `attenuation`";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let (mut way, mut position) = (None, None);
        let mut light = Self { position: Default::default(), color: Vec3::ONE, spot: None, attenuation: Vec3::X };
        read_options(value, |key, value| {
            match key {
                LightKey::Direction => way = Some(direction(value)?),
                LightKey::Position => position = Some(Position3::read(value)?.0),
                LightKey::Color => light.color = brightness(Color::read(value)?),
                LightKey::Spot => light.spot = Some(spot(value)?),
                LightKey::Attenuation => light.attenuation = attenuation(value)?,
            }
            Ok(())
        })?;
        match (position, way) {
            (None, Some(way)) if light.spot.is_none() => Ok(Self { position: -way.extend(0.0), attenuation: Vec3::X, ..light }),
            (None, _) => Err(Fault("this light is nowhere\nGive it a `direction` to shine in, or a `position`. A spot light needs a position.".into())),
            (Some(position), _) => {
                let aimed = light.spot.or(way.map(|_| spot(&rhai::Map::new().into())).transpose()?);
                let aim = |spot: Spot| Spot { direction: spot.direction.try_normalize().or(way).unwrap_or(-position.normalize_or(DVec3::Y)), ..spot };
                Ok(Self { position: position.extend(1.0), spot: aimed.map(aim), ..light })
            }
        }
    }
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum FinishKey {
    Shininess,
    Specular,
}

#[derive(Default)]
struct FinishChanges {
    shininess: Option<f32>,
    specular: Option<[u8; 3]>,
}

impl Arg for FinishChanges {
    const KIND: &'static str = "`shininess`, which makes the highlights smaller, or `specular`, their colour, or both";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let mut changes = Self::default();
        read_options(value, |key, value| {
            match key {
                FinishKey::Shininess => changes.shininess = Some(f64::read(value)?.max(0.0) as f32),
                FinishKey::Specular => changes.specular = Color::read(value)?.to_rgba().first_chunk().copied(),
            }
            Ok(())
        })?;
        Ok(changes)
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a camera, for `with`. It starts at (0, 0, 5), looking at the origin. With `orbit`, dragging turns it and the wheel zooms.
    #[example = "with Camera(#{ eye: [2, 2, 3], orbit: true }) { cube(1).draw(); }"]
    Function Camera(_, options: Option<CameraOptions>) -> Camera { options.map(|options| options.0).unwrap_or_default() }

    /// Where its eye is once the mouse has moved it.
    #[example = "print(Camera().position);"]
    Getter position(cx, camera: Camera) -> DVec3 { cx.canvas.orbit.eye_of(&camera) }

    /// Its angle of view from top to bottom, in radians.
    #[example = "print(Camera().fov);"]
    Getter fov(_, camera: Camera) -> f64 { camera.fov }

    /// Changes the angle of view.
    #[example = "let c = Camera(); c.fov = radians(30);"]
    Setter fov(_, camera: Mut<Camera>, radians: f64) { camera.fov = angle(&radians.into(), PI)? }

    /// Whether the mouse moves it.
    #[example = "print(Camera().orbit);"]
    Getter orbit(_, camera: Camera) -> bool { camera.orbit }

    /// Switches that.
    #[example = "let c = Camera(); c.orbit = true;"]
    Setter orbit(_, camera: Mut<Camera>, on: bool) { camera.orbit = on }

    /// Adds a light for what cameras see: directional, a point, or a spot. One added inside `with camera` ends with the block.
    #[example = r#"light(#{ position: [0, 4, 2], color: "gold", spot: 0.4 });"#]
    Function light(cx, options: Light) { cx.canvas.add_light(options)? }

    /// Sets the light that reaches everything alike. It starts as none.
    #[example = "ambient(60);"]
    Function ambient(cx, color: Color) { cx.canvas.set_ambient(brightness(color)) }

    /// Removes all lights, so that colours show as they are.
    #[example = "no_lights();"]
    Function no_lights(cx) { cx.canvas.remove_lights() }

    /// Sets how lit surfaces gleam. They start matt, and a shininess alone gives white highlights.
    #[example = "material(#{ shininess: 60, specular: 200 });"]
    Function material(cx, options: FinishChanges) {
        let finish = &mut cx.canvas.settings.style.finish;
        finish.shininess = options.shininess.unwrap_or(finish.shininess);
        finish.specular = options.specular.or(finish.specular).or(options.shininess.map(|_| [u8::MAX; 3]));
    }

    /// Turns about the x axis, from y towards z.
    #[example = "with Camera() { rotate_x(0.5); cube(1).draw(); }"]
    Function rotate_x(cx, angle: f64) { cx.canvas.transform.apply(DMat3::from_rotation_x(angle)) }

    /// Turns about the y axis, from z towards x.
    #[example = "with Camera() { rotate_y(clock.time); cube(1).draw(); }"]
    Function rotate_y(cx, angle: f64) { cx.canvas.transform.apply(DMat3::from_rotation_y(angle)) }

    /// Turns about the z axis, from x towards y, as `rotate` does.
    #[example = "with Camera() { rotate_z(0.5); cube(1).draw(); }"]
    Function rotate_z(cx, angle: f64) { cx.canvas.transform.apply(DMat3::from_rotation_z(angle)) }
};

macro_rules! vectors {
    ($(#[doc = $doc:literal] $name:ident;)*) => {
        declare! {$(
            #[doc = $doc]
            #[example = concat!("print(Camera().", stringify!($name), ");")]
            Getter $name(_, camera: Camera) -> DVec3 { camera.$name }

            /// Changes that.
            #[example = concat!("let c = Camera(); c.", stringify!($name), " = [1, 2, 3];")]
            Setter $name(_, camera: Mut<Camera>, point: Position3) { camera.$name = point.0 }
        )*}
    };
}

pub const VECTORS: &[Declaration] = vectors! {
    /// Where it looks from, before the mouse moves it.
    eye;
    /// What it looks at, and orbits.
    target;
    /// The direction that points up the picture.
    up;
};
