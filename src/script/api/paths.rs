//! Curves, polygons, and shapes in bulk.

use crate::canvas::{Canvas, CanvasError};
use crate::checkpoint;
use crate::geometry::Attribute;
use crate::geometry::array::{NumArray, Numbers};
use crate::script::bind::{Arg, ColorList, Declaration, Fault, Outcome, declare, words_of};
use glam::{DVec2, DVec3, Vec3, dvec2};
use rhai::Dynamic;

/// Unlike a mesh's, these keep their full precision, which a `view` far from the origin needs.
struct Points(Vec<DVec3>);

fn point(axes: &[f64]) -> DVec3 {
    DVec3::new(axes[0], axes[1], axes.get(2).copied().unwrap_or_default())
}

/// Draws a flat shape in the plane of the point's z.
#[inline]
fn at_depth(
    canvas: &mut Canvas,
    point: DVec3,
    draw: impl FnOnce(&mut Canvas, DVec2) -> Result<(), CanvasError>,
) -> Result<(), CanvasError> {
    if point.z == 0.0 {
        return draw(canvas, point.truncate());
    }
    let outer = canvas.transform;
    canvas.transform.translate(DVec3::Z * point.z);
    let drawn = draw(canvas, point.truncate());
    canvas.transform = outer;
    drawn
}

impl Arg for Points {
    const KIND: &'static str = "a list or an array of points";

    fn read(value: &Dynamic) -> Outcome<Self> {
        if let Ok(Numbers::Many(array)) = Numbers::read(value)
            && let [_, .., width @ (2 | 3)] = array.shape()
        {
            return Ok(Self(array.values().chunks_exact(*width).map(point).collect()));
        }
        let words = words_of(Attribute::Vertices, value)?;
        Ok(Self(bytemuck::cast_slice::<_, Vec3>(&words).iter().map(|point| point.as_dvec3()).collect()))
    }
}

struct Holes(Vec<Vec<DVec3>>);

impl Arg for Holes {
    const KIND: &'static str = "a list of outlines, each a list or an array of points";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let list = value.as_array_ref().map_err(|_| Fault::expected(Self::KIND, value))?;
        list.iter().map(|hole| Ok(Points::read(hole)?.0)).collect::<Outcome<_>>().map(Self)
    }
}

/// Draws `count` shapes, each in its own colour if there are any. That takes the place of the
/// fill, or of the stroke where that is what would show.
fn in_bulk(
    canvas: &mut Canvas,
    count: usize,
    colors: Option<ColorList>,
    is_line: bool,
    draw: impl Fn(&mut Canvas, usize) -> Result<(), CanvasError>,
) -> Outcome<()> {
    let draw = |canvas: &mut Canvas, index| {
        // Under a camera each is a mesh, and far slower than a step.
        checkpoint::every(1024, index)?;
        draw(canvas, index)
    };
    let Some(ColorList(colors)) = colors else { return Ok((0..count).try_for_each(|index| draw(canvas, index))?) };
    if colors.len() != count {
        return Err(Fault(format!(
            "there are {count} shapes but {} colours\nGive a colour for each, or leave them out.",
            colors.len()
        )));
    }
    let saved = canvas.settings.style;
    let drawn = colors.iter().enumerate().try_for_each(|(index, color)| {
        let style = &mut canvas.settings.style;
        *(if is_line || saved.fill.is_none() { &mut style.stroke } else { &mut style.fill }) =
            Some(color.to_ne_bytes());
        draw(canvas, index)
    });
    canvas.settings.style = saved;
    Ok(drawn?)
}

/// As one row for each shape, where a grid of them came with its axes.
fn flattened(numbers: Numbers, width: &[i64]) -> Outcome<Numbers> {
    match numbers {
        Numbers::Many(array) if array.shape().len() > width.len() + 1 => {
            Ok(Numbers::Many(NumArray::reshape(&array, &[&[-1], width].concat())?))
        }
        other => Ok(other),
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Draws part of a circle, clockwise from `start` to `stop`. The fill is a wedge, and the stroke follows the curve.
    #[example = "arc(100, 100, 80, 0.5, TAU - 0.5);"]
    Function arc(cx, x: f64, y: f64, radius: f64, start: f64, stop: f64) { cx.canvas.arc(dvec2(x, y), dvec2(radius, radius), start, stop)? }

    /// Draws part of an ellipse.
    #[example = "arc(100, 100, 80, 40, 0, PI);"]
    Function arc(cx, x: f64, y: f64, rx: f64, ry: f64, start: f64, stop: f64) { cx.canvas.arc(dvec2(x, y), dvec2(rx, ry), start, stop)? }

    /// Draws a curve from the first point to the fourth, pulled by the two between. It is coloured as a line is.
    #[example = "bezier(20, 100, 60, 0, 140, 200, 180, 100);"]
    Function bezier(cx, x1: f64, y1: f64, x2: f64, y2: f64, x3: f64, y3: f64, x4: f64, y4: f64) {
        cx.canvas.bezier([dvec2(x1, y1), dvec2(x2, y2), dvec2(x3, y3), dvec2(x4, y4)])?
    }

    /// Draws a closed shape, which may be concave, cross itself or have holes.
    #[example = "polygon([[0, 0], [99, 0], [99, 99], [0, 99]], [[[20, 20], [70, 20], [20, 70]]]);"]
    Function polygon(cx, points: Points, holes: Option<Holes>) { cx.canvas.polygon([points.0].into_iter().chain(holes.into_iter().flat_map(|holes| holes.0)).collect())? }

    /// Draws an open path with mitred corners. It is coloured as a line is.
    #[example = "polyline([[20, 80], [60, 20], [100, 80]]);"]
    Function polyline(cx, points: Points) { cx.canvas.polyline(&points.0)? }

    /// Draws a circle at each point, with one radius for all or one each.
    #[example = "circles(random_array([500, 2]) * 400, 3, hsb(arange(500), 200, 255));"]
    Function circles(cx, centers: Points, radii: Numbers, colors: Option<ColorList>) {
        let radii = flattened(radii, &[])?;
        let radii = radii.stretched(&[centers.0.len()])?;
        in_bulk(&mut cx.canvas, radii.len(), colors, false, |canvas, i| at_depth(canvas, centers.0[i], |canvas, at| canvas.ellipse(at, DVec2::splat(radii[i]))))?
    }

    /// Draws a rectangle from each point. The size is one side, one `[width, height]`, or a pair for each.
    #[example = "rects([[10, 10], [50, 10]], [30, 90]);"]
    Function rects(cx, corners: Points, sizes: Numbers, colors: Option<ColorList>) {
        let sizes = flattened(sizes, &[2])?;
        let sizes = sizes.stretched(&[corners.0.len(), 2])?;
        in_bulk(&mut cx.canvas, corners.0.len(), colors, false, |canvas, i| at_depth(canvas, corners.0[i], |canvas, at| canvas.rect(at, DVec2::from_slice(&sizes[2 * i..]))))?
    }

    /// Draws a line from each start to its end, or all to one end.
    #[example = "lines(random_array([50, 2]) * 400, [200, 200]);"]
    Function lines(cx, starts: Points, ends: Numbers, colors: Option<ColorList>) {
        let width = if ends.shape().ends_with(&[3]) { 3 } else { 2 };
        let ends = flattened(ends, &[width as i64])?;
        let ends = ends.stretched(&[starts.0.len(), width])?;
        in_bulk(&mut cx.canvas, starts.0.len(), colors, true, |canvas, i| canvas.line(starts.0[i], point(&ends[width * i..][..width])))?
    }
};
