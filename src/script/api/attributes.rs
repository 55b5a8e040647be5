//! A mesh's named attributes.

use super::place::{Later, Place};
use super::{MeshHandle, VboHandle};
use crate::canvas::Drawable;
use crate::geometry::array::{NumArray, Numbers};
use crate::geometry::{Color, Named};
use crate::script::bind::{Arg, Declaration, Fault, Name, Outcome, Whole, declare, exact_arg};
use rhai::{Dynamic, Map};
use std::collections::BTreeMap;
use std::rc::Rc;

impl Arg for Named {
    const KIND: &'static str = "an array or a list, with one to four numbers or a colour for each item";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let is_color = |item: &Dynamic| item.is_string() || item.is::<Color>();
        let values = match value.as_array_ref().ok().filter(|list| list.first().is_some_and(is_color)) {
            Some(colors) => {
                let levels = colors
                    .iter()
                    .map(|color| Ok((Color::read(color)?.0 / 255.0).to_array()))
                    .collect::<Outcome<Vec<_>>>()?;
                NumArray::new(&[colors.len(), 4], levels.into_flattened())
            }
            None => Numbers::read(value)?.into_array(),
        };
        Ok(Self::new(&values, false)?)
    }
}

pub fn read_all(value: &Dynamic, per_instance: bool) -> Outcome<BTreeMap<Rc<str>, Named>> {
    let map =
        value.as_map_ref().map_err(|_| Fault::expected("an array for each name, written `#{ name: array }`", value))?;
    let one = |(name, value): (&rhai::Identifier, _)| {
        let named = Named::read(value).map_err(|fault| fault.within(format_args!("`{name}`")))?;
        Ok((name.as_str().into(), Named { per_instance, ..named }))
    };
    map.iter().map(one).collect()
}

fn as_map(mesh: &Drawable, per_instance: bool) -> Map {
    let mesh = mesh.mesh();
    let wanted = mesh.named.iter().filter(|(_, named)| named.per_instance == per_instance);
    wanted.map(|(name, named)| ((**name).into(), Dynamic::from(named.values.clone()))).collect()
}

/// `mesh.attributes`, on the way to `mesh.attributes.height[i]`.
#[derive(Clone)]
pub struct Attributes(Drawable);

exact_arg!(Attributes, "a mesh's attributes");

macro_rules! maps {
    ($(#[doc = $doc:literal] $name:ident => $per_instance:literal;)*) => {
        declare! {$(
            #[doc = $doc]
            /// Assigning to one of them, or to part of one, changes the mesh.
            #[example = concat!("let m = Mesh(); m.", stringify!($name), r#"["height"] = [];"#)]
            Getter $name(_, mesh: MeshHandle) -> Map { as_map(&mesh.0, $per_instance) }

            /// Part of one of them.
            #[example = ""]
            Place $name(_, mesh: MeshHandle) -> Attributes { Attributes(mesh.0) }

            /// Replaces them all.
            #[example = concat!("let m = Mesh(); m.", stringify!($name), " = #{ height: [] };")]
            Setter $name(cx, mesh: MeshHandle, arrays: Later) { mesh.0.set_named(&cx.canvas, $per_instance, read_all(&arrays.0, $per_instance)?)? }
        )*}
    };
}

pub const MAPS: &[Declaration] = maps! {
    /// A map of the arrays that a shader reads by name, with an item for each vertex.
    attributes => false;
    /// A map of the arrays that a shader reads by name, with an item for each instance.
    instance_attributes => true;
};

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Reads part of a named attribute, at a cost that does not grow with the whole.
    #[example = "print(Mesh(#{ attributes: #{ age: [3, 4] } }).attributes.age[1]);"]
    IndexGetter index(_, attributes: Attributes, name: Name) -> Place {
        drop(attributes.0.named(&name.0)?);
        Place::Named(attributes.0, name.0)
    }

    /// Changes part of a named attribute, likewise.
    #[example = "let m = Mesh(#{ attributes: #{ age: [3, 4] } }); m.attributes.age[1] = 5;"]
    IndexSetter index(_, attributes: Attributes, name: Name, changed: Place) { _ = (attributes, name, changed) }

    /// Replaces the whole of a named attribute or instance attribute. A new name adds one for each vertex.
    #[example = r#"let v = Vbo(#{ vertices: [[0, 0]] }); v.upload_attribute("age", [3]);"#]
    Method upload_attribute(cx, vbo: VboHandle, name: Name, data: Named) { vbo.0.upload_named(&mut cx.canvas, &name.0, data)? }

    /// Overwrites part of one, from item `offset` or 0, and sends only that part.
    #[example = r#"Vbo(#{ instance_attributes: #{ age: [3, 4] } }).write_attribute("age", [5], 1);"#]
    Method write_attribute(cx, vbo: VboHandle, name: Name, data: Named, offset: Option<Whole>) {
        vbo.0.write_named(&mut cx.canvas, &name.0, offset.unwrap_or_default().0 as usize, &data)?
    }
};
