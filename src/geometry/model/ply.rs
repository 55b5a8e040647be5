//! Reads the records of a PLY file.

use super::assemble::{Listing, NONE, UNKNOWN};
use super::omissions::Part;
use super::ply_body::{Binary, Body, Layout, Text};
use super::ply_header::{self, Element, Encoding, Property, Scalar};
use super::{MAX_VERTICES, ModelError, Result, ply_lines};

pub fn read(file: &[u8], was_utf16: bool) -> Result<Listing> {
    let (mut header, body) = ply_header::read(file.trim_ascii_start())?;
    header.elements.retain(|element| element.name == "face" || !element.properties.is_empty());
    match header.encoding {
        Encoding::Ascii => {
            let body_start = file.len() - body.len();
            let file = ply_lines::without_comments(file, body_start);
            read_text(&header.elements, &file, &file[body_start..])
        }
        _ if was_utf16 => Err(ModelError("it is a binary PLY that has been saved as UTF-16 text".into())),
        Encoding::BinaryLittleEndian => read_binary(&header.elements, Binary::<false>(body)),
        Encoding::BinaryBigEndian => read_binary(&header.elements, Binary::<true>(body)),
    }
}

/// Nearly every file has a line for each record. One that has not must have just the values that its header declares.
fn read_text(elements: &[Element], file: &[u8], body: &[u8]) -> Result<Listing> {
    let mut text = Text::new(file, body, Layout::LinePerRecord);
    let mut misfit = String::new();
    if let Ok(mut listing) = read_elements(elements, &mut text) {
        let cause = listing.omissions.first_cause(&[Part::Vertex, Part::Face, Part::SpareValues]);
        match cause {
            Some(cause)
                if ply_lines::lines(body).count() != elements.iter().map(|element| element.count).sum::<usize>() =>
            {
                misfit = format!(" ({cause})");
            }
            _ => {
                if cause.is_some() {
                    ply_lines::check_counts(elements, body)?;
                }
                if !text.rest().is_empty() {
                    listing.omissions.note(Part::Trailer, || text.place() + "the header declares nothing more");
                }
                return Ok(listing);
            }
        }
    }
    let mut text = Text::new(file, body, Layout::Free);
    let listing = read_elements(elements, &mut text)?;
    if !text.rest().is_empty() {
        return Err(ModelError(format!("its lines and values are not those that its header declares{misfit}")));
    }
    Ok(listing)
}

/// Bytes left over mean that the header is wrong and the records have shifted, unless they are plainly padding.
fn read_binary(elements: &[Element], mut body: impl Body) -> Result<Listing> {
    let starts_with_line_break = matches!(body.rest(), [b'\n', ..] | [b'\r', b'\n', ..]);
    let mut listing = read_elements(elements, &mut body)?;
    let spare = body.rest();
    if spare.is_empty() {
        return Ok(listing);
    }
    let bytes = if spare.len() == 1 { "byte" } else { "bytes" };
    let cause = format!("it has {} {bytes} more than its header declares", spare.len());
    listing.drop_bad_faces();
    let has_bad_faces = listing.omissions.first_cause(&[Part::Face]).is_some();
    let has_faces = !listing.face_sizes.is_empty();
    // A record can start with a line break's byte too. Only sound faces show that it does.
    if starts_with_line_break && (has_bad_faces || !has_faces) {
        return Err(ModelError(cause + ", and seems to have a blank line after `end_header`"));
    }
    if spare.trim_ascii().is_empty() {
        return Ok(listing);
    }
    let is_padding = spare.iter().all(|byte| *byte == 0 || byte.is_ascii_whitespace());
    // Zeros can also be the last of the values, if each point or corner is wider than declared.
    let items = if has_faces { listing.corners.len() } else { listing.positions.len() };
    if !is_padding || has_bad_faces || spare.len().is_multiple_of(items) {
        return Err(ModelError(cause + ", so a count, a type or a property there may be wrong"));
    }
    listing.omissions.note(Part::Trailer, || cause);
    Ok(listing)
}

/// The names that each value of a vertex or an edge goes by, in the order of a [`Row`].
const COLUMNS: [&[&str]; 14] = [
    &["x"],
    &["y"],
    &["z"],
    &["nx", "normal_x"],
    &["ny", "normal_y"],
    &["nz", "normal_z"],
    &["s", "u", "texture_u", "texture_s"],
    &["t", "v", "texture_v", "texture_t"],
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
    &["alpha", "a", "diffuse_alpha"],
    &["vertex1"],
    &["vertex2"],
];

/// With room at the end for the values that nothing wants.
type Row = [f64; COLUMNS.len() + 1];

#[derive(Clone, Copy)]
enum Use {
    Column(usize),
    Corners,
    CornerTexCoords,
    Strips,
    SkippedList,
}

fn use_of(element: &Element, property: &Property) -> Use {
    let name = property.name.as_str();
    match (property.length, element.name.as_str(), name) {
        (None, ..) => Use::Column(COLUMNS.iter().position(|names| names.contains(&name)).unwrap_or(COLUMNS.len())),
        (_, "face", "vertex_indices" | "vertex_index") => Use::Corners,
        (_, "tristrips", "vertex_indices" | "vertex_index") => Use::Strips,
        (_, "face", "texcoord") => Use::CornerTexCoords,
        _ => Use::SkippedList,
    }
}

/// Anything that is not an index becomes one that no vertex has.
fn index(value: f64) -> u32 {
    let index = value as u32;
    if f64::from(index) == value { index } else { NONE }
}

/// How to read one property: its use, its type and, for a list, the type of its length.
type Step = (Use, Scalar, Option<Scalar>);

/// The values of one vertex, face or other item.
#[derive(Default)]
struct Record {
    row: Row,
    corners: Vec<u32>,
    tex_coords: Vec<f64>,
}

impl Record {
    /// Returns how many of the steps it got through.
    #[inline(always)]
    fn read(&mut self, plan: &[Step], body: &mut impl Body) -> usize {
        self.corners.clear();
        self.tex_coords.clear();
        plan.iter().take_while(|step| self.read_property(**step, body).is_some()).count()
    }

    #[inline(always)]
    fn read_property(&mut self, (usage, scalar, length): Step, body: &mut impl Body) -> Option<()> {
        if let Use::Column(column) = usage {
            self.row[column] = body.next(scalar)?;
            return Some(());
        }
        for _ in 0..index(body.next(length?)?) {
            let value = body.next(scalar)?;
            match usage {
                Use::Corners | Use::Strips => self.corners.push(index(value)),
                Use::CornerTexCoords => self.tex_coords.push(value),
                Use::Column(_) | Use::SkippedList => {}
            }
        }
        Some(())
    }
}

/// The step that fills this column of a [`Row`].
fn step_of(plan: &[Step], column: usize) -> Option<usize> {
    plan.iter().position(|step| matches!(step.0, Use::Column(found) if found == column))
}

fn scalar_of(plan: &[Step], column: usize) -> Option<Scalar> {
    step_of(plan, column).map(|step| plan[step].1)
}

fn read_elements(elements: &[Element], body: &mut impl Body) -> Result<Listing> {
    let mut listing = Listing::default();
    let mut corner_tex_coords = Vec::new();
    for element in elements {
        let step = |property| (use_of(element, property), property.scalar, property.length);
        let plan: Vec<Step> = element.properties.iter().map(step).collect();
        match element.name.as_str() {
            "vertex" => read_vertices(element, &plan, body, &mut listing)?,
            "face" => read_faces(element, &plan, body, &mut listing, &mut corner_tex_coords)?,
            _ => read_others(element, &plan, body, &mut listing)?,
        }
    }
    // A file that never uses vertex 0, and goes just one past the last, counts from 1. All its faces would be wrong.
    let count = listing.positions.len() as u32;
    if !listing.corners.contains(&0) && listing.corners.iter().max() == Some(&count) {
        return Err(ModelError(format!("its faces use vertex {count} and never 0, but PLY counts them from 0")));
    }
    if !corner_tex_coords.is_empty() {
        corner_tex_coords.resize(listing.corners.len(), [UNKNOWN; 2]);
        listing.tex_coords = corner_tex_coords;
        let has_normals = !listing.normals.is_empty();
        listing.corner_extras = (0..)
            .zip(&listing.corners)
            .map(|(corner, position)| [corner, if has_normals { *position } else { NONE }])
            .collect();
    }
    Ok(listing)
}

/// Reads the record numbered `item`, and returns how many of its properties could be read.
/// If that is not all of them, `part` is what the file loses.
#[inline(always)]
fn read_record(
    record: &mut Record,
    element: &Element,
    item: usize,
    plan: &[Step],
    body: &mut impl Body,
    listing: &mut Listing,
    part: impl FnOnce(usize) -> Part,
) -> Result<usize> {
    let is_past_the_end = body.rest().is_empty();
    let done = record.read(plan, body);
    let Element { name, count, .. } = element;
    if done < plan.len() {
        let fault = || {
            format!(
                "{}it ends, or has something other than a number, in `{name}` {} of {count}",
                body.place(),
                item + 1
            )
        };
        if is_past_the_end || !body.has_line_per_record() {
            return Err(ModelError(fault()));
        }
        listing.omissions.note(part(done), fault);
    } else if body.has_spare_values() {
        let cause = || format!("{}a `{name}` has more values than the header declares", body.place());
        listing.omissions.note(Part::SpareValues, cause);
    }
    body.end_record();
    Ok(done)
}

fn read_vertices(element: &Element, plan: &[Step], body: &mut impl Body, listing: &mut Listing) -> Result<()> {
    let [has_x, has_y, has_normals, has_tex_coords, has_colors] =
        [0, 1, 3, 6, 8].map(|column| scalar_of(plan, column).is_some());
    if element.count > MAX_VERTICES {
        return Err(ModelError(format!("it has more than {MAX_VERTICES} vertices")));
    }
    if !(has_x && has_y) {
        return Err(ModelError(format!("its vertices have no `{}`", if has_x { "y" } else { "x" })));
    }
    let has_float_colors = matches!(scalar_of(plan, 8), Some(Scalar::F32 | Scalar::F64))
        || step_of(plan, 8).is_some_and(|red| body.has_decimal_point(red));
    listing.positions.reserve(element.count);
    let mut record = Record::default();
    record.row[11] = f64::MAX;
    for item in 0..element.count {
        if read_record(&mut record, element, item, plan, body, listing, |_| Part::Vertex)? < plan.len() {
            listing.unreadable.push(listing.positions.len() as u32);
        }
        let [x, y, z, nx, ny, nz, u, v, r, g, b, a, ..] = record.row;
        listing.positions.push([x, y, z].map(|axis| axis as f32));
        listing.normals.extend(has_normals.then(|| [nx, ny, nz].map(|axis| axis as f32)));
        listing.tex_coords.extend(has_tex_coords.then_some([u as f32, (1.0 - v) as f32]));
        listing.colors.extend(has_colors.then(|| [r, g, b, a].map(|level| level as f32)));
        listing.colors_reach_255 |= r.max(g).max(b) > 1.5;
    }
    // Some programs declare whole numbers, and write colours from 0 to 1 all the same.
    let has_fraction = |color: &[f32; 4]| color[..3].iter().any(|level| level.fract() != 0.0);
    if !listing.colors_reach_255 && !has_float_colors {
        listing.colors_reach_255 = !listing.colors.iter().any(has_fraction);
    }
    if listing.colors_reach_255 && scalar_of(plan, 8) == Some(Scalar::U16) {
        listing.colors.as_flattened_mut().iter_mut().for_each(|level| *level /= 257.0);
    }
    Ok(())
}

fn read_faces(
    element: &Element,
    plan: &[Step],
    body: &mut impl Body,
    listing: &mut Listing,
    corner_tex_coords: &mut Vec<[f32; 2]>,
) -> Result<()> {
    if element.count == 0 {
        return Ok(());
    }
    let Some(corners_step) = plan.iter().position(|step| matches!(step.0, Use::Corners)) else {
        return Err(ModelError("its faces have no list called `vertex_indices`".into()));
    };
    listing.corners.reserve(element.count.min(MAX_VERTICES) * 3);
    let mut read_ahead = 0;
    if let [(Use::Corners, Scalar::I32 | Scalar::U32, Some(Scalar::U8))] = plan {
        read_ahead = body.triangles(element.count, &mut listing.corners);
        listing.face_sizes.extend(std::iter::repeat_n(3, read_ahead));
    }
    // On a line that is short of values, only a list that comes first is sure to be in its place.
    let has_corners = |done| done == plan.len() || (corners_step == 0 && done > 0);
    let lost = |done| if has_corners(done) { Part::SpareValues } else { Part::Face };
    let mut record = Record::default();
    for item in read_ahead..element.count {
        if !has_corners(read_record(&mut record, element, item, plan, body, listing, lost)?) {
            continue;
        }
        let size = record.corners.len();
        if size > 0 && record.tex_coords.len() == size * 2 {
            corner_tex_coords.resize(listing.corners.len(), [UNKNOWN; 2]);
            corner_tex_coords
                .extend(record.tex_coords.as_chunks().0.iter().map(|&[u, v]| [u as f32, (1.0 - v) as f32]));
        } else if !record.tex_coords.is_empty() {
            let cause = || format!("`face` {} has {} of them for {size} corners", item + 1, record.tex_coords.len());
            listing.omissions.note(Part::TexCoords, cause);
        }
        listing.corners.extend_from_slice(&record.corners);
        listing.face_sizes.push(size as u32);
    }
    Ok(())
}

/// Edges, triangle strips, and the elements that nothing wants.
fn read_others(element: &Element, plan: &[Step], body: &mut impl Body, listing: &mut Listing) -> Result<()> {
    let is_edge = element.name == "edge" && scalar_of(plan, 12).is_some();
    let lost = if element.name == "tristrips" { Part::Face } else { Part::SpareValues };
    let joins_vertices = element.properties.iter().any(|property| property.name.starts_with("vertex_ind"));
    if joins_vertices && element.count > 0 && element.name != "tristrips" {
        listing.omissions.note(Part::Element, || format!("`{}` lists vertices, but is not `face`", element.name));
    }
    let mut record = Record::default();
    for item in 0..element.count {
        if read_record(&mut record, element, item, plan, body, listing, |_| lost)? < plan.len() {
            continue;
        }
        if is_edge {
            listing.edges.extend([index(record.row[12]), index(record.row[13])]);
        }
        // An index of -1 starts a new strip, and a repeated one only turns a corner.
        for strip in record.corners.split(|corner| *corner == NONE) {
            for (number, &[a, b, c]) in strip.array_windows().enumerate() {
                if a != b && b != c && a != c {
                    listing.corners.extend(if number % 2 == 0 { [a, b, c] } else { [b, a, c] });
                    listing.face_sizes.push(3);
                }
            }
        }
    }
    Ok(())
}
