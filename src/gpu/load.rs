//! Estimates the GPU's work for a draw, before it is sent.
//!
//! The unit is a nanosecond of a software GPU on two cores. A wrong estimate changes how a frame is cut into pieces,
//! and never the picture.

use crate::canvas::frame::{Draw, Frame, MeshDraw, Placement, Shape, Topology, Traits, View};
use crate::canvas::staging::Perspective;
use crate::shader::Cost;
use glam::Vec2;

pub const DRAW_CALL: f64 = 10_000.0;
const PASS: f64 = 60_000.0;
const TRIANGLE: f64 = 80.0;
const SHAPE: f64 = 300.0;
const SEGMENT: f64 = 400.0;
const PLAIN_PIXEL: f64 = 2.5;
const SHADER_STEP: f64 = 0.15;
/// From here on, one large triangle that a sample has missed could outweigh a whole piece.
const DEAR_PIXEL: f64 = 100.0;

/// How far an estimate can be from the truth. Work of one kind is timed together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Within a small factor.
    Known,
    /// A shader, by id, whose loops are taken to run to their ends.
    Looping(u64),
    /// A raw program, by id. It may put its vertices anywhere, so each mesh is taken to fill the target.
    Raw(u64),
}

/// What a pass draws into.
#[derive(Clone, Copy)]
pub struct Ground {
    pub pixels: Vec2,
    /// Pixels per unit.
    pub scale: f32,
    pub multisampled: bool,
}

impl Ground {
    pub fn of(view: View) -> Self {
        Self { pixels: view.pixels().as_vec2(), scale: view.scale, multisampled: view.multisampled }
    }

    fn area(self) -> f64 {
        f64::from(self.pixels.element_product())
    }

    /// Of blending one pixel.
    fn pixel(self) -> f64 {
        if self.multisampled { 4.0 * PLAIN_PIXEL } else { PLAIN_PIXEL }
    }

    /// Of covering it once.
    pub fn coat(self) -> f64 {
        self.area() * self.pixel()
    }

    /// Of clearing or loading it, resolving it, and refreshing the copies that later draws read.
    pub fn pass(self) -> f64 {
        PASS + self.coat() / 4.0
    }
}

/// Whether the stroke shader draws the mesh.
fn is_stroked(mesh: &MeshDraw, wires: bool) -> bool {
    mesh.feed.is_none() && (wires || !mesh.topology.is_filled())
}

/// Triangles, segments or points in each item. A draw can be cut between any two pairs of them.
fn primitives(draw: &Draw, wires: bool) -> u32 {
    let Some(mesh) = &draw.mesh else { return 1 };
    let count = mesh.elements.len() as u32;
    match (mesh.topology, is_stroked(mesh, wires)) {
        _ if draw.feed().is_some_and(|feed| feed.sprites) => 1,
        (Topology::Triangles, true) | (Topology::LineLoop, true) | (Topology::Points, _) => count,
        (Topology::Triangles, false) => count / 3,
        (Topology::TriangleStrip, true) => 2 * count - 3,
        (Topology::TriangleStrip, false) => count - 2,
        (Topology::Lines, _) => count / 2,
        (Topology::LineStrip, _) | (Topology::LineLoop, false) => count - 1,
    }
}

/// The work in one draw.
pub struct Load<'a> {
    pub kind: Kind,
    pub primitives: u32,
    draw: &'a Draw,
    frame: &'a Frame,
    ground: Ground,
    wires: bool,
    per_pixel: f64,
    per_primitive: f64,
}

impl<'a> Load<'a> {
    pub fn new(draw: &'a Draw, wires: bool, frame: &'a Frame, ground: Ground) -> Self {
        let staging = draw.staging.as_deref();
        let effect = staging.and_then(|staging| staging.effect.as_ref()).filter(|_| !wires || draw.feed().is_some());
        let program = effect.map(|effect| &effect.program);
        let fragment = program.map_or(Cost::default(), |program| program.fragment_cost);
        let vertex = program.map_or(Cost::default(), |program| program.vertex_cost);
        let kind = match program {
            Some(program) if program.vertex.is_some() => Kind::Raw(program.id),
            Some(program) if fragment.turns > 0.0 => Kind::Looping(program.id),
            _ => Kind::Known,
        };
        let extra = |applies: bool, times: f64| if applies { times * PLAIN_PIXEL } else { 0.0 };
        let per_pixel = ground.pixel()
            + extra(draw.texture.is_some(), 1.0)
            + extra(draw.traits.intersects(Traits::ELLIPSE | Traits::TRIANGLE | Traits::VEIL), 2.0)
            + extra(staging.is_some_and(|staging| staging.lit), 4.0)
            // A material colours an outline as well as a fill.
            + fragment.steps * SHADER_STEP * if draw.traits.contains(Traits::STROKED) { 2.0 } else { 1.0 };
        let set_up = match &draw.mesh {
            None => SHAPE,
            Some(mesh) if is_stroked(mesh, wires) => SEGMENT,
            Some(_) => TRIANGLE,
        };
        let per_primitive = set_up + 3.0 * vertex.steps * SHADER_STEP;
        Self { kind, primitives: primitives(draw, wires), draw, frame, ground, wires, per_pixel, per_primitive }
    }

    /// A fade is worked out for the whole target at once.
    pub fn can_be_cut_by_area(&self) -> bool {
        !self.draw.traits.contains(Traits::VEIL)
    }

    pub fn has_dear_pixels(&self) -> bool {
        self.per_pixel >= DEAR_PIXEL
    }

    /// The most that any of its items can cost.
    pub fn dearest_item(&self) -> f64 {
        self.cost(self.ground.area())
    }

    /// `item` is one of [`Draw::instances`].
    pub fn item(&self, item: u32) -> f64 {
        let covered = match &self.draw.mesh {
            None => self.shape_pixels(&self.frame.shapes[item as usize]),
            Some(mesh) if mesh.feed.is_some() => self.raw_pixels(mesh),
            Some(mesh) => self.mesh_pixels(mesh, &self.frame.placements[item as usize]),
        };
        // `min` also takes the place of a NaN.
        self.cost(f64::from(covered).min(self.ground.area()))
    }

    fn cost(&self, pixels_in_primitive: f64) -> f64 {
        f64::from(self.primitives) * (self.per_primitive + pixels_in_primitive * self.per_pixel)
    }

    fn shape_pixels(&self, shape: &Shape) -> f32 {
        let [a, b, c] = shape.points;
        let sides = if shape.traits.contains(Traits::VEIL) {
            return f32::INFINITY;
        } else if shape.traits.contains(Traits::TRIANGLE) {
            a.max(b).max(c) - a.min(b).min(c)
        } else {
            Vec2::new(b.abs().element_sum(), c.abs().element_sum()) * 2.0
        };
        // A glyph keeps something else in the place of the width.
        let stroke = if shape.traits.contains(Traits::STROKED) { shape.stroke_width.abs() } else { 0.0 };
        ((sides + stroke) * self.ground.scale + 4.0)
            .min(Vec2::splat(self.ground.pixels.max_element()))
            .element_product()
    }

    /// Pixels per unit at which the mesh is twice as wide as the target. Any larger, and most of it is out of sight.
    fn filling_zoom(&self, mesh: &MeshDraw) -> f32 {
        2.0 * self.ground.pixels.element_product().sqrt() / mesh.footprint.diameter
    }

    /// The mean, in the mesh's own units. Where pixels are dear, a mesh is taken to fill its box at the least.
    fn triangle_area(&self, mesh: &MeshDraw) -> f32 {
        let filling = mesh.footprint.diameter.powi(2) / 2.0 / self.primitives as f32;
        if self.has_dear_pixels() { mesh.footprint.area.max(filling) } else { mesh.footprint.area }
    }

    fn raw_pixels(&self, mesh: &MeshDraw) -> f32 {
        let zoom = self.filling_zoom(mesh);
        match mesh.topology {
            _ if self.draw.feed().is_some_and(|feed| feed.sprites) => f32::INFINITY,
            Topology::Points => 4.0,
            // With no area of its own, the mesh says nothing of what the program makes of it.
            Topology::Triangles | Topology::TriangleStrip if mesh.footprint.area == 0.0 => f32::INFINITY,
            Topology::Triangles | Topology::TriangleStrip => self.triangle_area(mesh) * zoom * zoom + 4.0,
            Topology::Lines | Topology::LineStrip | Topology::LineLoop => 4.0 * self.ground.pixels.max_element(),
        }
    }

    fn mesh_pixels(&self, mesh: &MeshDraw, placement: &Placement) -> f32 {
        let [x, y, z, origin] = placement.transform;
        let footprint = mesh.footprint;
        let zoom = match self.draw.staging.as_ref().and_then(|staging| staging.perspective) {
            None => x.length_squared().max(y.length_squared()).sqrt() * self.ground.scale,
            Some(Perspective { depth, focal_length }) => {
                let stretch = x.length_squared().max(y.length_squared()).max(z.length_squared()).sqrt();
                let center = origin + x * footprint.center.x + y * footprint.center.y + z * footprint.center.z;
                let nearest = depth.dot(center.extend(1.0)).abs() - stretch * footprint.diameter / 2.0;
                stretch * focal_length * self.ground.pixels.y / 2.0 / nearest.max(1e-12)
            }
        };
        let zoom = zoom.min(self.filling_zoom(mesh));
        let length = footprint.length * zoom;
        if is_stroked(mesh, self.wires) {
            let width = if self.wires { 0.0 } else { placement.stroke_width.abs() * self.ground.scale } + 4.0;
            (length + width) * width
        } else {
            self.triangle_area(mesh) * zoom * zoom + 2.0 * length
        }
    }
}
