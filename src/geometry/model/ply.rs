//! Reads the body of a PLY file.

use super::assemble::{Listing, NONE};
use super::ply_header::{self, Element, Encoding, Property, Scalar};
use super::{MAX_VERTICES, ModelError, Result, words};

trait Body {
    /// `None` at the end of the file, or where there is no number.
    fn next(&mut self, scalar: Scalar) -> Option<f64>;

    /// Reads ahead while faces are triangles that have nothing but `uchar` counts and 32-bit indices.
    /// Returns how many it read. Most large files are all such faces.
    fn triangles(&mut self, _most: usize, _corners: &mut Vec<u32>) -> usize {
        0
    }
}

struct Text<I>(I);

impl<'a, I: Iterator<Item = &'a [u8]>> Body for Text<I> {
    #[inline]
    fn next(&mut self, _: Scalar) -> Option<f64> {
        fast_float2::parse(self.0.next()?).ok()
    }
}

struct Binary<'a, const BIG_ENDIAN: bool>(&'a [u8]);

impl<const BIG_ENDIAN: bool> Binary<'_, BIG_ENDIAN> {
    #[inline(always)]
    fn little_endian<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (&(mut bytes), rest) = self.0.split_first_chunk::<N>()?;
        self.0 = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Some(bytes)
    }
}

impl<const BIG_ENDIAN: bool> Body for Binary<'_, BIG_ENDIAN> {
    fn triangles(&mut self, most: usize, corners: &mut Vec<u32>) -> usize {
        let (read_index, before) = (if BIG_ENDIAN { u32::from_be_bytes } else { u32::from_le_bytes }, corners.len());
        for [_, indices @ ..] in self.0.as_chunks::<13>().0.iter().take(most).take_while(|face| face[0] == 3) {
            corners.extend(bytemuck::cast::<_, [[u8; 4]; 3]>(*indices).map(read_index));
        }
        let count = (corners.len() - before) / 3;
        self.0 = &self.0[count * 13..];
        count
    }

    #[inline(always)]
    fn next(&mut self, scalar: Scalar) -> Option<f64> {
        Some(match scalar {
            Scalar::I8 => i8::from_le_bytes(self.little_endian()?).into(),
            Scalar::U8 => u8::from_le_bytes(self.little_endian()?).into(),
            Scalar::I16 => i16::from_le_bytes(self.little_endian()?).into(),
            Scalar::U16 => u16::from_le_bytes(self.little_endian()?).into(),
            Scalar::I32 => i32::from_le_bytes(self.little_endian()?).into(),
            Scalar::U32 => u32::from_le_bytes(self.little_endian()?).into(),
            Scalar::F32 => f32::from_le_bytes(self.little_endian()?).into(),
            Scalar::F64 => f64::from_le_bytes(self.little_endian()?),
        })
    }
}

pub fn read(bytes: &[u8]) -> Result<Listing> {
    let (header, body) = ply_header::read(bytes)?;
    match header.encoding {
        Encoding::Ascii => read_elements(&header.elements, &mut Text(words(body))),
        Encoding::BinaryLittleEndian => read_elements(&header.elements, &mut Binary::<false>(body)),
        Encoding::BinaryBigEndian => read_elements(&header.elements, &mut Binary::<true>(body)),
    }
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
    SkippedList,
}

fn use_of(element: &Element, property: &Property) -> Use {
    let name = property.name.as_str();
    match (property.length, element.name.as_str(), name) {
        (None, ..) => Use::Column(COLUMNS.iter().position(|names| names.contains(&name)).unwrap_or(COLUMNS.len())),
        (_, "face", "vertex_indices" | "vertex_index") => Use::Corners,
        (_, "face", "texcoord") => Use::CornerTexCoords,
        _ => Use::SkippedList,
    }
}

/// Anything that is not an index becomes one that no vertex has.
fn index(value: f64) -> u32 {
    if value >= 0.0 { value as u32 } else { NONE }
}

fn read_elements(elements: &[Element], body: &mut impl Body) -> Result<Listing> {
    let mut listing = Listing::default();
    let mut corner_tex_coords = Vec::new();
    for element in elements.iter().filter(|element| element.name == "face" || !element.properties.is_empty()) {
        let plan: Vec<_> = element
            .properties
            .iter()
            .map(|property| (use_of(element, property), property.scalar, property.length))
            .collect();
        let scalar_of = |column| {
            plan.iter().find(|step| matches!(step.0, Use::Column(found) if found == column)).map(|step| step.1)
        };
        let [has_x, has_y, has_normals, has_tex_coords, has_colors, has_ends] =
            [0, 1, 3, 6, 8, 12].map(|column| scalar_of(column).is_some());
        let (is_vertex, is_edge) = (element.name == "vertex", element.name == "edge" && has_ends);
        if is_vertex && element.count > MAX_VERTICES {
            return Err(ModelError(format!("it has more than {MAX_VERTICES} vertices")));
        }
        if is_vertex && !(has_x && has_y) {
            return Err(ModelError(format!("its vertices have no `{}`", if has_x { "y" } else { "x" })));
        }
        let color_scale = if scalar_of(8) == Some(Scalar::U16) { 1.0 / 257.0 } else { 1.0 };
        if is_vertex {
            listing.colors_reach_255 = !matches!(scalar_of(8), Some(Scalar::F32 | Scalar::F64));
            listing.positions.reserve(element.count);
        } else if element.name == "face" && element.count > 0 {
            if !plan.iter().any(|step| matches!(step.0, Use::Corners)) {
                return Err(ModelError("its faces have no list called `vertex_indices`".into()));
            }
            listing.corners.reserve(element.count.min(MAX_VERTICES) * 3);
        }

        let mut row: Row = [0.0; _];
        row[11] = f64::MAX;
        let mut read_ahead = 0;
        if let [(Use::Corners, Scalar::I32 | Scalar::U32, Some(Scalar::U8))] = plan[..] {
            read_ahead = body.triangles(element.count, &mut listing.corners);
            listing.face_sizes.extend(std::iter::repeat_n(3, read_ahead));
        }
        for item in read_ahead..element.count {
            let complete = plan.iter().try_for_each(|&(usage, scalar, length)| {
                let size = length.map_or(Some(1), |length| body.next(length).map(index))?;
                match usage {
                    Use::Column(column) => row[column] = body.next(scalar)?,
                    Use::Corners => {
                        listing.face_sizes.push(size);
                        (0..size)
                            .try_for_each(|_| body.next(scalar).map(|corner| listing.corners.push(index(corner))))?;
                    }
                    Use::CornerTexCoords => {
                        (0..size).try_for_each(|_| body.next(scalar).map(|axis| corner_tex_coords.push(axis)))?
                    }
                    Use::SkippedList => (0..size).try_for_each(|_| body.next(scalar).map(drop))?,
                }
                Some(())
            });
            if complete.is_none() {
                let (name, count) = (&element.name, element.count);
                return Err(ModelError(format!(
                    "it ends, or has something other than a number, in `{name}` {} of {count}",
                    item + 1
                )));
            }
            if is_vertex {
                let [x, y, z, nx, ny, nz, u, v, r, g, b, a, ..] = row;
                listing.positions.push([x, y, z].map(|axis| axis as f32));
                listing.normals.extend(has_normals.then(|| [nx, ny, nz].map(|axis| axis as f32)));
                listing.tex_coords.extend(has_tex_coords.then_some([u as f32, (1.0 - v) as f32]));
                listing.colors.extend(has_colors.then(|| [r, g, b, a].map(|level| (level * color_scale) as f32)));
                listing.colors_reach_255 |= r.max(g).max(b) > 1.5;
            } else if is_edge {
                listing.edges.extend([index(row[12]), index(row[13])]);
            }
        }
    }
    if !corner_tex_coords.is_empty() && corner_tex_coords.len() == listing.corners.len() * 2 {
        listing.tex_coords =
            corner_tex_coords.as_chunks().0.iter().map(|&[u, v]| [u as f32, (1.0 - v) as f32]).collect();
        let has_normals = !listing.normals.is_empty();
        listing.corner_extras = (0..)
            .zip(&listing.corners)
            .map(|(corner, position)| [corner, if has_normals { *position } else { NONE }])
            .collect();
    }
    Ok(listing)
}
