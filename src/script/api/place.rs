//! `mesh.vertices[i]` and `image.pixels[[y, x]]`, which reach into the owner's storage.
//!
//! Rhai would run these as a getter and then a setter of the whole array. Where such a property
//! is indexed straight away, lowering asks for a [`Place`] instead, which no script can hold.

use super::array::shape_list;
use crate::canvas::{Drawable, Texture};
use crate::geometry::array::{NumArray, Numbers, Pick, Selection, whole};
use crate::geometry::pixels::Pixels;
use crate::geometry::{Attribute, Color};
use crate::script::Context;
use crate::script::bind::{Arg, Declaration, Fault, Outcome, Picks, declare, exact_arg};
use rhai::{Array, Dynamic};

#[derive(Clone)]
pub enum Place {
    Mesh(Drawable, Attribute),
    Named(Drawable, rhai::ImmutableString),
    Pixels(Texture),
}

exact_arg!(Place, "a mesh's array or a picture's pixels");

fn channel(level: f64) -> u8 {
    (level + 0.5) as u8
}

/// Points may leave out z, and colours alpha, when whole items are assigned.
fn completed(value: Numbers, selection: &Selection, width: usize, last: f64) -> Outcome<Numbers> {
    if !(selection.shape.ends_with(&[width]) && value.shape().ends_with(&[width - 1])) {
        return Ok(value);
    }
    let column = [&value.shape()[..value.shape().len() - 1], &[1]].concat();
    Ok(Numbers::Many(NumArray::concat(&[value, Numbers::Many(NumArray::from_fn(&column, |_| last)?)], -1)?))
}

fn colors(value: &Dynamic, selection: &Selection, whole_items: bool) -> Outcome<Numbers> {
    match Color::read(value) {
        Ok(color) if whole_items => Ok(Numbers::Many(NumArray::from_slice(&color.0.to_array()))),
        Err(fault) if value.is_string() => Err(fault),
        _ if whole_items => completed(Numbers::read(value)?, selection, 4, 255.0),
        _ => Numbers::read(value),
    }
}

impl Place {
    fn shape(&self) -> Vec<usize> {
        match self {
            Self::Mesh(mesh, Attribute::Indices) => vec![mesh.mesh().len(Attribute::Indices)],
            Self::Mesh(mesh, Attribute::Colors) => vec![mesh.mesh().len(Attribute::Colors), 4],
            Self::Mesh(mesh, attribute) => vec![mesh.mesh().len(*attribute), attribute.words()],
            Self::Named(mesh, name) => mesh.named(name).map_or(vec![0], |named| named.values.shape().to_vec()),
            Self::Pixels(texture) => vec![texture.size().y as usize, texture.size().x as usize, 4],
        }
    }

    pub fn get(&self, cx: &mut Context, picks: &[Pick]) -> Outcome<Numbers> {
        let selection = Selection::new(&self.shape(), picks)?;
        Ok(match self {
            Self::Named(mesh, name) => mesh.named(name)?.values.get(picks)?,
            Self::Pixels(texture) => match &*cx.canvas.pixels(texture)? {
                Pixels::Bytes(picture) => selection.gather(picture, f64::from)?,
                Pixels::Floats(picture) => selection.gather(picture, |level| f64::from(level) * 255.0)?,
            },
            Self::Mesh(mesh, attribute) => {
                let mesh = mesh.mesh();
                let words = mesh.words(*attribute);
                match attribute {
                    Attribute::Indices => selection.gather(words, f64::from)?,
                    Attribute::Colors => selection.gather::<u8>(bytemuck::cast_slice(words), f64::from)?,
                    _ => selection.gather::<f32>(bytemuck::cast_slice(words), f64::from)?,
                }
            }
        })
    }

    pub fn set(&self, picks: &[Pick], value: &Dynamic) -> Outcome<()> {
        let shape = self.shape();
        let selection = Selection::new(&shape, picks)?;
        let axes_picked = picks.iter().map(|pick| {
            if let Pick::Listed(list) = pick
                && list.is_mask
            {
                list.shape().len()
            } else {
                1
            }
        });
        let whole_items = axes_picked.sum::<usize>() < shape.len();
        match self {
            Self::Named(mesh, name) => {
                let value = Numbers::read(value)?;
                mesh.edit_named(name, |array| array.set(picks, &value))??;
            }
            Self::Pixels(texture) => {
                let value = colors(value, &selection, whole_items)?;
                texture.edit(|bytes| selection.scatter(bytes, &value, channel))??;
            }
            Self::Mesh(mesh, Attribute::Colors) => {
                let value = colors(value, &selection, whole_items)?;
                mesh.edit(Attribute::Colors, |words| {
                    selection.scatter(bytemuck::cast_slice_mut(words), &value, channel)
                })?;
            }
            Self::Mesh(mesh, Attribute::Indices) => {
                let value = Numbers::read(value)?;
                for index in value.values() {
                    u32::try_from(whole(*index)?)
                        .map_err(|_| Fault::expected("an index, 0 or more", &(*index).into()))?;
                }
                mesh.edit(Attribute::Indices, |words| selection.scatter(words, &value, |index| (index + 0.5) as u32))?;
            }
            Self::Mesh(mesh, attribute) => {
                let value = Numbers::read(value)?;
                let value =
                    if whole_items && attribute.words() == 3 { completed(value, &selection, 3, 0.0)? } else { value };
                mesh.edit(*attribute, |words| selection.scatter(words, &value, |axis| (axis as f32).to_bits()))?;
            }
        }
        Ok(())
    }
}

/// Any value, to be read once it is known what it is for.
pub struct Later(pub Dynamic);

impl Arg for Later {
    const KIND: &'static str = "numbers or, for colours, any form of colour";

    fn read(value: &Dynamic) -> Outcome<Self> {
        Ok(Self(value.flatten_clone()))
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Reads part of a mesh's array or of a picture's pixels, at a cost that does not grow with the whole.
    #[example = "print(Image(4, 4).pixels[[1, 2]]);"]
    IndexGetter index(cx, property: Place, index: Picks) -> Dynamic { property.get(cx, &index.0)?.into() }

    /// Changes part of a mesh's array or of an Image's pixels, likewise.
    #[example = "let m = Mesh(#{ vertices: zeros([3, 2]) }); m.vertices[1] = [90, 0];"]
    IndexSetter index(_, property: Place, index: Picks, value: Later) { property.set(&index.0, &value.0)? }

    /// The shape of such a property, without reading it.
    #[example = "print(Image(4, 3).pixels.shape);"]
    Getter shape(_, property: Place) -> Array { shape_list(&property.shape()) }

    /// The length of such a property's first axis.
    #[example = "print(Mesh().vertices.len());"]
    Method len(_, property: Place) -> i64 { property.shape()[0] as i64 }
};
