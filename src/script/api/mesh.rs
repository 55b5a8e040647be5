//! Mesh, and what it has in common with Vbo.

use super::VboHandle;
use super::place::Place;
use crate::canvas::{DrawOptions, Drawable, MeshKind};
use crate::geometry::{Attribute, Color, Mesh, Mode, Named, vector_words};
use crate::script::Context;
use crate::script::bind::{
    Arg, ColorList, Declaration, Fault, IndexList, Lane, Outcome, PointList, Position3, TexCoordList, Whole, declare,
    exact_arg, read_options, words_of,
};
use crate::script::handle::{WeakHandle, drawable};
use rhai::Dynamic;
use std::any::TypeId;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone)]
#[repr(transparent)]
pub struct MeshHandle(pub Drawable);

exact_arg!(MeshHandle, "a Mesh");

impl Arg for Drawable {
    const KIND: &'static str = "a Mesh or a Vbo";
    const TYPES: &'static [TypeId] = &[TypeId::of::<MeshHandle>(), TypeId::of::<VboHandle>()];
    const LANE: Lane = Lane::Content;

    #[inline(always)]
    unsafe fn copied(content: *const ()) -> Option<Self> {
        // SAFETY: both handles are transparent wrappers of this.
        Some(unsafe { &*content.cast::<Self>() }.clone())
    }

    fn read(value: &Dynamic) -> Outcome<Self> {
        drawable(value).ok_or_else(|| Fault::expected(Self::KIND, value))
    }
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum MeshKey {
    Vertices,
    Colors,
    TexCoords,
    Normals,
    Indices,
    Attributes,
    InstanceAttributes,
    Mode,
}

#[derive(Default)]
pub struct MeshOptions {
    mode: Option<Mode>,
    arrays: Vec<(Attribute, Vec<u32>)>,
    named: BTreeMap<Rc<str>, Named>,
}

impl Arg for MeshOptions {
    const KIND: &'static str = "any of `vertices`, `colors`, `tex_coords`, `normals`, `indices`, `attributes`, `instance_attributes` and `mode`";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let mut options = Self::default();
        read_options(value, |key, value| {
            let attribute = match key {
                MeshKey::Mode => return Mode::read(value).map(|mode| options.mode = Some(mode)),
                MeshKey::Attributes | MeshKey::InstanceAttributes => {
                    let per_instance = matches!(key, MeshKey::InstanceAttributes);
                    return super::attributes::read_all(value, per_instance).map(|named| options.named.extend(named));
                }
                MeshKey::Vertices => Attribute::Vertices,
                MeshKey::Colors => Attribute::Colors,
                MeshKey::TexCoords => Attribute::TexCoords,
                MeshKey::Normals => Attribute::Normals,
                MeshKey::Indices => Attribute::Indices,
            };
            words_of(attribute, value).map(|words| options.arrays.push((attribute, words)))
        })?;
        Ok(options)
    }
}

/// A new drawable from `mesh`, with the options laid over it.
pub fn create(cx: &mut Context, kind: MeshKind, mut mesh: Mesh, options: Option<MeshOptions>) -> Outcome<Drawable> {
    let options = options.unwrap_or_default();
    mesh.mode = options.mode.unwrap_or(mesh.mode);
    for (attribute, words) in options.arrays {
        mesh.set(attribute, words);
    }
    mesh.named.extend(options.named);
    let name = cx.program.label_at(cx.call_site, kind.into());
    let made = Drawable::new(&mut cx.canvas, kind, name.into(), mesh)?;
    if kind == MeshKind::Vbo {
        cx.note_made("Vbo", "", Some(WeakHandle::Mesh(made.downgrade())));
    }
    Ok(made)
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum DrawKey {
    Mode,
    First,
    Count,
    Instances,
    Wireframe,
}

impl Arg for DrawOptions {
    const KIND: &'static str = "any of `mode`, `first`, `count`, `instances` and `wireframe`";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let mut options = Self::default();
        read_options(value, |key, value| {
            match key {
                DrawKey::Mode => options.mode = Some(Mode::read(value)?),
                DrawKey::First => options.first = Whole::read(value)?.0 as usize,
                DrawKey::Count => options.count = Some(Whole::read(value)?.0 as usize),
                DrawKey::Instances => options.instances = Some(Whole::read(value)?.0 as usize),
                DrawKey::Wireframe => options.wireframe = bool::read(value)?,
            }
            Ok(())
        })?;
        Ok(options)
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a mesh. A function that is given one changes the caller's.
    #[example = "let wedge = Mesh(#{ vertices: [[0, 0], [90, 0], [0, 90]] });"]
    Function Mesh(cx, options: Option<MeshOptions>) -> MeshHandle {
        MeshHandle(create(cx, MeshKind::Mesh, Mesh::default(), options)?)
    }

    /// Draws a Mesh or a Vbo in the tint. `first` and `count` are in indices if it has any, else in vertices.
    #[example = "Mesh(#{ vertices: [[9, 9], [90, 9], [9, 90]] }).draw(#{ wireframe: true });"]
    Method draw(cx, mesh: Drawable, options: Option<DrawOptions>) {
        let drawn = cx.canvas.draw_mesh(&mesh, options.unwrap_or_default());
        cx.warn_of_unread_attributes();
        drawn?
    }

    /// Adds a vertex at the end.
    #[example = "let m = Mesh(); m.add_vertex(20, 30);"]
    Method add_vertex(cx, mesh: MeshHandle, point: Position3) { mesh.0.extend(&cx.canvas, Attribute::Vertices, &vector_words(point.0.as_vec3()))? }

    /// Adds a colour. A mesh has one for every vertex, or none.
    #[example = "let m = Mesh(); m.add_vertex(20, 30); m.add_color(255, 0, 0);"]
    Method add_color(cx, mesh: MeshHandle, color: Color) {
        mesh.0.extend(&cx.canvas, Attribute::Colors, &[u32::from_ne_bytes(color.to_rgba())])?
    }

    /// Adds a texture coordinate.
    #[example = "let m = Mesh(); m.add_vertex(20, 30); m.add_tex_coord(0, 1);"]
    Method add_tex_coord(cx, mesh: MeshHandle, point: Position3) { mesh.0.extend(&cx.canvas, Attribute::TexCoords, &vector_words(point.0.as_vec3())[..2])? }

    /// Adds a normal.
    #[example = "let m = Mesh(); m.add_vertex(20, 30); m.add_normal(0, 0, 1);"]
    Method add_normal(cx, mesh: MeshHandle, point: Position3) { mesh.0.extend(&cx.canvas, Attribute::Normals, &vector_words(point.0.as_vec3()))? }

    /// Adds an index. A mesh that has any is drawn in their order.
    #[example = "let m = Mesh(); m.add_vertex(20, 30); m.add_index(0);"]
    Method add_index(cx, mesh: MeshHandle, index: Whole) { mesh.0.extend(&cx.canvas, Attribute::Indices, &[index.0])? }

    /// Empties it, keeping its mode.
    #[example = "let m = Mesh(); fn draw() { m.clear(); m.add_vertex(mouse.position); }"]
    Method clear(_, mesh: MeshHandle) { mesh.0.rebuild(Mesh::clear) }

    /// How a Mesh's or Vbo's vertices are read: `triangles` (the default), `triangle_strip`, `triangle_fan`, `quads`,
    /// `lines`, `line_strip`, `line_loop` or `points`.
    #[example = "print(Mesh().mode);"]
    Getter mode(_, mesh: Drawable) -> &'static str { mesh.mesh().mode.into() }

    /// Changes the mode.
    #[example = r#"let m = Mesh(); m.mode = "points";"#]
    Setter mode(_, mesh: Drawable, mode: Mode) { mesh.set_mode(mode) }

    /// How many vertices a Mesh or Vbo has.
    #[example = "print(Mesh().vertex_count);"]
    Getter vertex_count(_, mesh: Drawable) -> i64 { mesh.mesh().len(Attribute::Vertices) as i64 }

    /// How many indices a Mesh or Vbo has.
    #[example = "print(Mesh().index_count);"]
    Getter index_count(_, mesh: Drawable) -> i64 { mesh.mesh().len(Attribute::Indices) as i64 }

    /// Whether a Mesh or Vbo has normals.
    #[example = "print(Mesh().has_normals());"]
    Method has_normals(_, mesh: Drawable) -> bool { mesh.mesh().len(Attribute::Normals) > 0 }

    /// How many times an array of a Mesh or Vbo, or part of one, has been sent to the GPU.
    #[example = "print(Vbo(#{ vertices: [[0, 0]] }).uploads);"]
    Getter uploads(_, mesh: Drawable) -> i64 { mesh.uploaded().uploads as i64 }

    /// The bytes in those uploads: 12 for a vertex or normal, 8 for a texture coordinate, 4 for a colour or index.
    #[example = "print(Vbo(#{ vertices: [[0, 0]] }).uploaded_bytes);"]
    Getter uploaded_bytes(_, mesh: Drawable) -> i64 { mesh.uploaded().bytes as i64 }
};

macro_rules! arrays {
    ($($name:ident: $attribute:ident as $list:ty = $sample:literal;)*) => {
        declare! {$(
            /// That array, as a number array with a row for each item. Assigning to part of it changes the mesh.
            #[example = concat!("print(Mesh().", stringify!($name), ");")]
            Getter $name(cx, mesh: MeshHandle) -> Dynamic { Place::Mesh(mesh.0, Attribute::$attribute).get(cx, &[])?.into() }

            /// Part of that array.
            #[example = ""]
            Place $name(_, mesh: MeshHandle) -> Place { Place::Mesh(mesh.0, Attribute::$attribute) }

            /// Replaces that array.
            #[example = concat!("let m = Mesh(); m.", stringify!($name), " = ", $sample, ";")]
            Setter $name(cx, mesh: MeshHandle, list: $list) { mesh.0.set(&cx.canvas, Attribute::$attribute, list.0)? }
        )*}
    };
}

pub const ARRAYS: &[Declaration] = arrays! {
    vertices: Vertices as PointList = "[[0, 0], vec2(90, 0)]";
    colors: Colors as ColorList = r#"[[255, 0, 0], "teal"]"#;
    tex_coords: TexCoords as TexCoordList = "[[0, 0], [1, 0]]";
    normals: Normals as PointList = "[[0, 0, 1]]";
    indices: Indices as IndexList = "[[0, 1, 2], [0, 2, 3]]";
};
