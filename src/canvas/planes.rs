//! Orders what lies in one plane under a camera, so that later figures cover earlier ones as they do in 2D.
//!
//! Each figure is lifted a little nearer in the depth test than the last in its plane. A stroke faces the camera and
//! is lifted far more, to keep its width out of any surface that it lies on. When a later figure overlaps it in its
//! own plane, it gives that up and is laid flat in the plane.
//!
//! Lifts cannot go on growing. Once a plane with strokes in it is crowded, each figure is drawn twice: at a fixed
//! lift for its depths, and then in order for its colours, hiding nothing.

use super::camera::Lens;
use super::recorder::{Recorded, Recorder};
use foldhash::HashMap;
use glam::{DAffine3, DVec3, DVec4, Vec3};
use std::collections::VecDeque;

/// As a share of the distance from the camera.
const LIFT_STEP: f32 = 3e-5;
const MOST_LIFT: f32 = 0.02;
/// In a crowded plane, for depths and for colours. Each is clear of the rounding in the one before.
pub(super) const CROWD_LIFT: f32 = MOST_LIFT * 1.05;
const ABOVE_CROWD: f32 = MOST_LIFT * 1.1;
/// A rasteriser moves each vertex by up to this many pixels, which changes depths in a tilted plane.
const SUBPIXEL: f64 = 1.0 / 256.0;
/// The cosine below which a plane is seen so nearly edge on that a stroke laid in it would reach out of sight.
const EDGE_ON: f64 = 0.02;
/// After this many comparisons in a frame, each figure looks only at the last few strokes.
const MOST_COMPARISONS: usize = 250_000;
const FEW: usize = 8;

/// Points that span a figure, and the box round it, in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    points: [DVec3; 4],
    least: DVec3,
    most: DVec3,
}

impl Span {
    /// Its points lie in a plane only if all of these do. Each is the farthest from the line or plane of those before.
    pub fn new(all: impl Iterator<Item = DVec3> + Clone, [least, most]: [DVec3; 2]) -> Self {
        let first = all.clone().next().unwrap_or_default();
        let farthest = |measure: &dyn Fn(DVec3) -> f64| {
            let measured = all.clone().map(|point| (measure(point - first), point));
            measured.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(first, |(_, point)| point)
        };
        let second = farthest(&|offset| offset.length_squared());
        let third = farthest(&|offset| offset.cross(second - first).length_squared());
        let normal = (second - first).cross(third - first);
        let fourth = farthest(&|offset| offset.dot(normal).abs());
        Self { points: [first, second, third, fourth], least, most }
    }

    /// Takes the box through `transform` too, so it may grow.
    pub fn transformed(self, transform: DAffine3) -> Self {
        let center = transform.transform_point3(self.least.midpoint(self.most));
        let half = transform.matrix3.abs() * (self.most - self.least) / 2.0;
        let points = self.points.map(|point| transform.transform_point3(point));
        Self { points, least: center - half, most: center + half }
    }

    fn plane(&self) -> Option<DVec4> {
        plane_through([self.points[0], self.points[1], self.points[2]])
    }

    fn lies_in(&self, plane: DVec4, lens: &Lens) -> bool {
        let tolerance = lens.distance * f64::from(LIFT_STEP) / 4.0;
        self.points.iter().all(|point| (plane.truncate().dot(*point) - plane.w).abs() <= tolerance)
    }
}

/// The unit normal and the offset, unless the points are in line.
fn plane_through([first, second, third]: [DVec3; 3]) -> Option<DVec4> {
    let normal = (second - first).try_normalize()?.cross((third - first).try_normalize()?);
    let normal = (normal.length() > 1e-6).then(|| normal.normalize())?;
    // Either side of a plane must give the same answer. No ordinary normal is square to this direction.
    let normal = normal * normal.dot(DVec3::new(0.1372, 0.3917, 0.9098)).signum();
    Some(normal.extend(normal.dot(first)))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Lift {
    pub share: f32,
    /// The plane's normal, if it is crowded.
    pub crowded: Option<Vec3>,
}

impl Lift {
    fn by(share: f32) -> Self {
        Self { share, crowded: None }
    }
}

struct Stroke {
    span: Span,
    /// Half its width, in the world.
    reach: f64,
    camera: u64,
    /// `None` once it has been laid flat.
    recorded: Option<Recorded>,
}

#[derive(Default)]
struct Plane {
    lift: f32,
    /// Of the latest stroke, for as long as it stands.
    stroke_lift: f32,
    /// How many of the frame's strokes have been tested against it.
    strokes_seen: usize,
    has_flat_strokes: bool,
    /// Those that lie in it and that nothing has overlapped yet, oldest first.
    standing: VecDeque<usize>,
}

impl Plane {
    fn raise(&mut self, by: f32, equation: DVec4) -> Lift {
        self.lift = (self.lift + by).min(MOST_LIFT);
        self.above_crowd(equation).unwrap_or(Lift::by(self.lift))
    }

    /// Fills alone are left to share the greatest lift, since drawing each twice would break up their batches.
    fn above_crowd(&self, equation: DVec4) -> Option<Lift> {
        let is_crowded = self.lift == MOST_LIFT && self.has_flat_strokes;
        is_crowded.then(|| Lift { share: ABOVE_CROWD, crowded: Some(equation.truncate().as_vec3()) })
    }
}

#[derive(Default)]
pub(super) struct Planes {
    /// By camera, and by the plane's numbers rounded.
    planes: HashMap<(u64, [i64; 4]), Plane>,
    strokes: Vec<Stroke>,
    comparisons: usize,
}

fn key(plane: DVec4, lens: &Lens) -> (u64, [i64; 4]) {
    // Coarse enough for vertices that have been stored as `f32`, and far finer than a lift.
    let numbers = plane.with_w(plane.w / lens.distance) * 65_536.0;
    (lens.id, numbers.round().as_i64vec4().to_array())
}

impl Planes {
    /// The lift for a stroke, besides what keeps it out of surfaces. A straight one goes by the plane of `transform`.
    pub fn lift_for_stroke(&mut self, span: Span, transform: DAffine3, lens: &Lens) -> Lift {
        let own = || plane_through([DVec3::ZERO, DVec3::X, DVec3::Y].map(|point| transform.transform_point3(point)));
        let Some(equation) = span.plane().or_else(own) else { return Lift::by(LIFT_STEP) };
        let plane = self.planes.entry(key(equation, lens)).or_default();
        plane.stroke_lift = (plane.stroke_lift.max(plane.lift) + LIFT_STEP).min(MOST_LIFT);
        plane.above_crowd(equation).filter(|_| span.lies_in(equation, lens)).unwrap_or(Lift::by(plane.stroke_lift))
    }

    /// `half_width` is an angle.
    pub fn add_stroke(&mut self, span: Span, half_width: f64, lens: &Lens, recorded: Recorded) {
        let reach = half_width * span.least.distance(lens.eye).max(span.most.distance(lens.eye));
        self.strokes.push(Stroke { span, reach, camera: lens.id, recorded: Some(recorded) });
    }

    /// The lift for a filled figure, which lays flat the strokes that it must cover. `pixel` is an angle.
    pub fn lift_for_fill(&mut self, span: Span, lens: &Lens, pixel: f64, recorder: &mut Recorder) -> Lift {
        let Some(equation) = span.plane() else { return Lift::by(LIFT_STEP) };
        let plane = self.planes.entry(key(equation, lens)).or_default();
        let distance = span.least.midpoint(span.most).distance(lens.eye);
        let facing = (equation.truncate().dot(lens.eye) - equation.w).abs() / distance;
        if facing < EDGE_ON {
            return plane.raise(LIFT_STEP, equation);
        }

        let most = if self.comparisons < MOST_COMPARISONS { usize::MAX } else { FEW };
        let unseen = plane.strokes_seen.max(self.strokes.len().saturating_sub(most))..self.strokes.len();
        plane.strokes_seen = self.strokes.len();
        self.comparisons += unseen.len();
        plane.standing.extend(unseen.filter(|index| {
            let stroke = &self.strokes[*index];
            stroke.camera == lens.id && stroke.span.lies_in(equation, lens)
        }));
        let must_go_under = |index: &usize| {
            let stroke = &self.strokes[*index];
            let gap = (stroke.span.least - span.most).max(span.least - stroke.span.most);
            self.comparisons += 1;
            gap.max_element() <= stroke.reach || most == FEW
        };
        // Older strokes go down with the last one that is overlapped, or they would show over it.
        let Some(last) = plane.standing.iter().rposition(must_go_under) else {
            return plane.raise(LIFT_STEP, equation);
        };

        let slope = (1.0 - facing * facing).max(0.0).sqrt() / facing;
        let gap = LIFT_STEP + (slope * pixel * SUBPIXEL * 2.0) as f32;
        // Many strokes share the room of a few, and leave some for the figure, so that lifts do not run out.
        let room = (gap * 32.0).min((MOST_LIFT - plane.lift) / 2.0);
        let step = gap.min(room / (last + 1) as f32);
        for index in plane.standing.drain(..=last) {
            plane.lift += step;
            if let Some(recorded) = self.strokes[index].recorded.take() {
                recorder.lay_flat(recorded, equation.truncate().as_vec3(), plane.lift);
            }
        }
        plane.has_flat_strokes = true;
        plane.raise(gap, equation)
    }
}
