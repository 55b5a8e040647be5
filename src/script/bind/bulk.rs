//! Points, colours and indices in bulk, read straight into the layout that a mesh keeps.

use super::{Arg, Fault, Outcome, Values, Whole};
use crate::geometry::{Attribute, Color};
use crate::script::value::get;
use glam::{DVec2, DVec3};
use rhai::Dynamic;

const POINT: &str = "a point: a vector, or two or three numbers";

/// Reads `(x, y)`, `(x, y, z)`, a list of either, or a vector.
pub fn point_words(values: &[impl Values]) -> Outcome<[u32; 3]> {
    let axis = |index: usize| values.get(index).map_or(Ok(0.0), |value| f64::read(value.borrow()));
    let point = match values {
        [only] => {
            let only: &Dynamic = only.borrow();
            match only.as_array_ref() {
                Ok(axes) if (2..=3).contains(&axes.len()) => return point_words(axes.as_slice()),
                _ => get::<DVec2>(only)
                    .map(|flat| flat.extend(0.0))
                    .or_else(|| get(only))
                    .ok_or_else(|| Fault::expected(POINT, only))?,
            }
        }
        _ => DVec3::new(axis(0)?, axis(1)?, axis(2)?),
    };
    Ok(point.as_vec3().to_array().map(f32::to_bits))
}

pub fn words_of(attribute: Attribute, value: &Dynamic) -> Outcome<Vec<u32>> {
    let list = value.as_array_ref().map_err(|_| Fault::expected("a list", value))?;
    let mut words = Vec::with_capacity(list.len() * attribute.words());
    let mut add = |item: &Dynamic| -> Outcome<()> {
        match attribute {
            Attribute::Colors => words.push(u32::from_ne_bytes(Color::read(item)?.to_rgba())),
            Attribute::Indices => match item.as_array_ref() {
                Ok(face) => face.iter().try_for_each(|index| Whole::read(index).map(|index| words.push(index.0)))?,
                Err(_) => words.push(Whole::read(item)?.0),
            },
            _ => words.extend(&point_words(&[item])?[..attribute.words()]),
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
