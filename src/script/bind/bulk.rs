//! Points, colours and indices in bulk, read straight into the layout that a mesh keeps.

use super::{Arg, Fault, Given, Lane, Outcome, Values, Whole};
use crate::geometry::array::{NumArray, whole};
use crate::geometry::{Attribute, Color, vector_words};
use crate::script::value::get;
use glam::{DVec2, DVec3};
use rhai::Dynamic;

const POINT: &str = "a point: a vector, or two or three numbers";

/// Written `(x, y)`, `(x, y, z)`, as a list of either, or as a vector.
pub struct Position3(pub DVec3);

impl Arg for Position3 {
    const KIND: &'static str = "two or three numbers, or a vector";
    const COUNT: (usize, usize) = (1, 3);
    const LANE: Lane = Lane::Vec3;

    fn read(value: &Dynamic) -> Outcome<Self> {
        if let Some(row) = value.read_lock::<NumArray>().filter(|row| matches!(row.shape(), [2..=3])) {
            return Ok(Self([0, 1, 2].map(|axis| *row.values().get(axis).unwrap_or(&0.0)).into()));
        }
        match value.as_array_ref() {
            Ok(axes) if (2..=3).contains(&axes.len()) => Self::read_all(axes.as_slice()),
            _ => get::<DVec2>(value)
                .map(|flat| flat.extend(0.0))
                .or_else(|| get(value))
                .map(Self)
                .ok_or_else(|| Fault::expected(POINT, value)),
        }
    }

    #[inline(always)]
    fn unboxed(given: &Given) -> Option<Self> {
        given.exactly::<DVec2>().map(|flat| flat.extend(0.0)).or_else(|| given.exactly()).map(Self)
    }

    #[inline(always)]
    fn read_all(values: &[impl Values]) -> Outcome<Self> {
        match values {
            [x, y] => Ok(Self(DVec3::new(x.read()?, y.read()?, 0.0))),
            [x, y, z] => Ok(Self(DVec3::new(x.read()?, y.read()?, z.read()?))),
            _ => values[0].read(),
        }
    }
}

/// The last axis holds one item; the others are flattened.
fn words_of_array(attribute: Attribute, array: &NumArray) -> Outcome<Vec<u32>> {
    let (values, shape) = (array.values(), array.shape());
    let bits = |axis: f64| (axis as f32).to_bits();
    let color = |r, g, b, a| u32::from_ne_bytes(Color::new(r, g, b, a).to_rgba());
    Ok(match (attribute, shape) {
        _ if values.is_empty() => Vec::new(),
        (Attribute::Indices, _) => {
            let index =
                |index: &f64| u32::try_from(whole(*index)?).map_err(|_| Fault::expected(Whole::KIND, &(*index).into()));
            values.iter().map(index).collect::<Outcome<_>>()?
        }
        (Attribute::Colors, [_]) => values.iter().map(|&grey| color(grey, grey, grey, 255.0)).collect(),
        (Attribute::Colors, [.., 3]) => values.as_chunks().0.iter().map(|&[r, g, b]| color(r, g, b, 255.0)).collect(),
        (Attribute::Colors, [.., 4]) => values.as_chunks().0.iter().map(|&[r, g, b, a]| color(r, g, b, a)).collect(),
        (Attribute::Colors, _) => return Err(array.unsuitable("Colours need a last axis of 3 or 4.").into()),
        (_, [_, .., width]) if *width == attribute.words() => values.iter().map(|axis| bits(*axis)).collect(),
        (Attribute::Vertices | Attribute::Normals, [_, .., 2]) => {
            values.as_chunks().0.iter().flat_map(|&[x, y]| [bits(x), bits(y), 0]).collect()
        }
        (Attribute::TexCoords, [_, .., 3]) => {
            values.as_chunks().0.iter().flat_map(|&[u, v, _]| [bits(u), bits(v)]).collect()
        }
        _ => return Err(array.unsuitable("Points need a last axis of 2 or 3, as `stack([x, y], -1)` gives.").into()),
    })
}

pub fn words_of(attribute: Attribute, value: &Dynamic) -> Outcome<Vec<u32>> {
    if let Some(array) = value.read_lock::<NumArray>() {
        return words_of_array(attribute, &array);
    }
    let list = value.as_array_ref().map_err(|_| Fault::expected("a list or a number array", value))?;
    let mut words = Vec::with_capacity(list.len() * attribute.words());
    let mut add = |item: &Dynamic| -> Outcome<()> {
        match attribute {
            Attribute::Colors => words.push(u32::from_ne_bytes(Color::read(item)?.to_rgba())),
            Attribute::Indices => match item.as_array_ref() {
                Ok(face) => face.iter().try_for_each(|index| Whole::read(index).map(|index| words.push(index.0)))?,
                Err(_) if item.is::<NumArray>() => words.extend(words_of(attribute, item)?),
                Err(_) => words.push(Whole::read(item)?.0),
            },
            _ => words.extend(&vector_words(Position3::read(item)?.0.as_vec3())[..attribute.words()]),
        }
        Ok(())
    };
    for (index, item) in list.iter().enumerate() {
        add(item).map_err(|fault| fault.within(format_args!("item {index}")))?;
    }
    Ok(words)
}

macro_rules! list_arg {
    ($name:ident, $attribute:ident, $kind:literal) => {
        pub struct $name(pub Vec<u32>);

        impl Arg for $name {
            const KIND: &'static str = $kind;

            fn read(value: &Dynamic) -> Outcome<Self> {
                words_of(Attribute::$attribute, value).map(Self)
            }
        }
    };
}

list_arg!(PointList, Vertices, "a list of points");
list_arg!(TexCoordList, TexCoords, "a list of pairs");
list_arg!(ColorList, Colors, "a list of colours");
list_arg!(IndexList, Indices, "a list of indices, or of faces");
