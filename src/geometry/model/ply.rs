//! Reads the records of a PLY file.

use super::assemble::{Listing, NONE, UNKNOWN};
use super::omissions::Part;
use super::ply_body::{Binary, Body, Layout, Text, is_line_break};
use super::ply_header::{self, Element, Encoding, Property, Scalar};
use super::{MAX_VERTICES, ModelError, Result};

pub fn read(file: &[u8]) -> Result<Listing> {
    let (mut header, body) = ply_header::read(file.trim_ascii_start())?;
    header.elements.retain(|element| element.name == "face" || !element.properties.is_empty());
    match header.encoding {
        Encoding::Ascii => read_text(&header.elements, file, body),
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
        let lines = || body.split(is_line_break).filter(|line| !line.trim_ascii().is_empty()).count();
        match cause {
            Some(cause) if lines() != elements.iter().map(|element| element.count).sum::<usize>() => {
                misfit = format!(" ({cause})");
            }
            _ => {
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

fn read_binary(elements: &[Element], mut body: impl Body) -> Result<Listing> {
    let mut listing = read_elements(elements, &mut body)?;
    if body.rest().trim_ascii().is_empty() {
        return Ok(listing);
    }
    // A property that the header does not declare also leaves bytes over, and shifts all that was read.
    let spare = body.rest().len();
    let cause = format!("it has {spare} bytes more than its header declares");
    listing.drop_bad_faces();
    let has_bad_faces = listing.omissions.first_cause(&[Part::Face]).is_some();
    let has_spare_per_point = listing.face_sizes.is_empty() && spare.is_multiple_of(listing.positions.len());
    if has_bad_faces || has_spare_per_point {
        return Err(ModelError(cause));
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

/// The type of the property that fills this column of a [`Row`].
fn scalar_of(plan: &[Step], column: usize) -> Option<Scalar> {
    plan.iter().find(|step| matches!(step.0, Use::Column(found) if found == column)).map(|step| step.1)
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
    let color_scale = if scalar_of(plan, 8) == Some(Scalar::U16) { 1.0 / 257.0 } else { 1.0 };
    listing.colors_reach_255 = !matches!(scalar_of(plan, 8), Some(Scalar::F32 | Scalar::F64));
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
        listing.colors.extend(has_colors.then(|| [r, g, b, a].map(|level| (level * color_scale) as f32)));
        listing.colors_reach_255 |= r.max(g).max(b) > 1.5;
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
