//! Shapes, text and pictures as meshes, which a camera and a raw program need them to be.

use super::contents::Contents;
use super::ledger::Account;
use super::mesh_draw::Paint;
use super::{Canvas, CanvasError, DrawOptions, MeshKind, Texture};
use crate::geometry::{Attribute, Mesh, Mode, Rgba, outline, vector_words};
use glam::{DAffine3, DVec2, DVec3, Vec2, dvec2};
use std::f64::consts::TAU;

type Drawn = Result<(), CanvasError>;

const DISC_CORNERS: u32 = 96;
/// Outlines are filled at this size, which suits the tessellator's tolerance.
const FILLING_SIZE: f64 = 1000.0;

/// A figure that spans 0 to 1. Under a camera, repeats of one are instances.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Square,
    Disc,
    Segment,
}

impl Unit {
    fn rim(self) -> Vec<DVec2> {
        match self {
            Self::Square => vec![DVec2::ZERO, DVec2::Y, DVec2::ONE, DVec2::X],
            Self::Disc => (0..DISC_CORNERS)
                .map(|corner| DVec2::from_angle(-TAU * f64::from(corner) / f64::from(DISC_CORNERS)) / 2.0 + 0.5)
                .collect(),
            Self::Segment => vec![DVec2::ZERO, DVec2::X],
        }
    }
}

#[derive(Default)]
pub(super) struct Figures {
    units: [Option<Contents>; 3],
}

impl Canvas {
    #[inline]
    pub(super) fn draws_figures(&self) -> bool {
        self.lens.is_some() || self.has_raw_program()
    }

    /// It is in no row of the overlay's table.
    fn loose_mesh(
        &mut self,
        points: impl Iterator<Item = (DVec3, DVec2)>,
        normal: DVec3,
        indices: Vec<u32>,
    ) -> Result<Contents, CanvasError> {
        let mut mesh = Mesh::default();
        for (point, uv) in points.filter(|(point, _)| point.is_finite()) {
            mesh.extend(Attribute::Vertices, &vector_words(point.as_vec3()));
            mesh.extend(Attribute::TexCoords, &uv.as_vec2().to_array().map(f32::to_bits));
            mesh.extend(Attribute::Normals, &vector_words(normal.as_vec3()));
        }
        mesh.set(Attribute::Indices, indices);
        self.check_fits(&mesh)?;
        Ok(Contents::new(mesh, Account::new(self.recorder.next_id(), MeshKind::Mesh, "".into())))
    }

    fn figure(
        &mut self,
        contents: &mut Contents,
        mode: Mode,
        local: DAffine3,
        color: Option<Rgba>,
        texture: Option<&Texture>,
    ) -> Drawn {
        let Some(tint) = color else { return Ok(()) };
        let paint =
            Paint { transform: self.transform.matrix * local, tint, texture: texture.cloned(), is_figure: true };
        self.paint_mesh(contents, DrawOptions { mode: Some(mode), ..DrawOptions::default() }, paint)
    }

    fn unit_figure(
        &mut self,
        unit: Unit,
        mut local: DAffine3,
        coats: &[(Mode, Option<Rgba>)],
        texture: Option<&Texture>,
    ) -> Drawn {
        // A raw program must see the figure's own positions.
        let is_shared = !self.has_raw_program();
        let baked = if is_shared { DAffine3::IDENTITY } else { std::mem::take(&mut local) };
        let mut contents = match self.figures.units[unit as usize].take_if(|_| is_shared) {
            Some(contents) => contents,
            None => self.loose_mesh(
                unit.rim().into_iter().map(|uv| (baked.transform_point3(uv.extend(0.0)), uv)),
                DVec3::Z,
                Vec::new(),
            )?,
        };
        let drawn =
            coats.iter().try_for_each(|(mode, color)| self.figure(&mut contents, *mode, local, *color, texture));
        if is_shared {
            self.figures.units[unit as usize] = Some(contents);
        }
        drawn
    }

    /// With a picture it takes the tint, and has no outline.
    pub(super) fn centered_figure(
        &mut self,
        unit: Unit,
        center: DVec2,
        half: DVec2,
        picture: Option<&Texture>,
    ) -> Drawn {
        let (style, half) = (self.settings.style, half * dvec2(1.0, self.transform.down()));
        let local =
            DAffine3::from_translation((center - half).extend(0.0)) * DAffine3::from_scale((half * 2.0).extend(1.0));
        let (fill, stroke) = if picture.is_some() { (Some(style.tint), None) } else { (style.fill, style.stroke) };
        self.unit_figure(unit, local, &[(Mode::TriangleFan, fill), (Mode::LineLoop, stroke)], picture)
    }

    pub(super) fn line_figure(&mut self, from: DVec3, to: DVec3) -> Drawn {
        let (style, local) = (self.settings.style, DAffine3::from_cols(to - from, DVec3::ZERO, DVec3::ZERO, from));
        self.unit_figure(Unit::Segment, local, &[(Mode::Lines, style.stroke.or(style.fill))], None)
    }

    pub(super) fn path_figure(&mut self, points: &[DVec3], mode: Mode, color: Rgba) -> Drawn {
        let to_uv = self.bounds_for(&[points]).to_uv();
        let mut contents = self.loose_mesh(
            points.iter().map(|point| (*point, to_uv.transform_point2(point.truncate()))),
            DVec3::Z,
            Vec::new(),
        )?;
        self.figure(&mut contents, mode, DAffine3::IDENTITY, Some(color), None)
    }

    /// The contours are taken to lie in the plane of the first.
    pub(super) fn filled_figure(&mut self, contours: &[&[DVec3]], color: Rgba) -> Drawn {
        let finite = || contours.iter().map(|contour| contour.iter().filter(|point| point.is_finite()));
        let Some(&origin) = finite().flatten().next() else { return Ok(()) };
        let reach = finite().flatten().map(|point| point.distance(origin)).fold(0.0, f64::max) / FILLING_SIZE;
        if !reach.is_normal() {
            return Ok(());
        }
        let normal = outline::normal(contours[0]).normalize_or(DVec3::Z);
        let normal = normal * 1.0_f64.copysign(normal.z + 0.0);
        let (across, up) = normal.any_orthonormal_pair();
        let flatten = |point: &DVec3| (dvec2(across.dot(*point - origin), up.dot(*point - origin)) / reach).as_vec2();
        let flat: Vec<Vec<Vec2>> = finite().map(|contour| contour.map(flatten).collect()).collect();
        let filling = outline::fill(&flat, 0.0).ok_or(CanvasError::Tangled)?;
        if filling.triangles.is_empty() {
            return Ok(());
        }
        let to_uv = self.bounds_for(contours).to_uv();
        let points =
            filling.points.iter().map(|point| origin + (across * f64::from(point.x) + up * f64::from(point.y)) * reach);
        let mut contents = self.loose_mesh(
            points.map(|point| (point, to_uv.transform_point2(point.truncate()))),
            normal,
            filling.triangles.into_flattened(),
        )?;
        self.figure(&mut contents, Mode::Triangles, DAffine3::IDENTITY, Some(color), None)
    }
}
