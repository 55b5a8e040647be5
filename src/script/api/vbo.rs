use super::MeshHandle;
use super::mesh::{MeshOptions, create};
use crate::canvas::{Drawable, MeshKind};
use crate::geometry::{Attribute, Mesh};
use crate::script::bind::{ColorList, Declaration, IndexList, PointList, TexCoordList, Whole, declare, exact_arg};

#[derive(Clone)]
#[repr(transparent)]
pub struct VboHandle(pub Drawable);

exact_arg!(VboHandle, "a Vbo");

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a Vbo and uploads its arrays. It draws as a Mesh does, and has the same `mode` and counts.
    #[example = "let wedge = Vbo(#{ vertices: [[0, 0], [90, 0], [0, 90]] });"]
    Function Vbo(cx, options: Option<MeshOptions>) -> VboHandle {
        VboHandle(create(cx, MeshKind::Vbo, Mesh::default(), options)?)
    }

    /// Makes a Vbo from a copy of a mesh. The options replace the mesh's own arrays or mode.
    #[example = r#"let dots = Vbo(Mesh(#{ vertices: [[9, 9]] }), #{ mode: "points" });"#]
    Function Vbo(cx, mesh: MeshHandle, options: Option<MeshOptions>) -> VboHandle {
        let copy = mesh.0.mesh().clone();
        VboHandle(create(cx, MeshKind::Vbo, copy, options)?)
    }
};

macro_rules! uploads {
    ($($upload:ident, $write:ident, $key:literal: $attribute:ident as $list:ty = $sample:literal;)*) => {
        declare! {$(
            /// Replaces the whole of that array. Draws made before it keep the old one.
            #[example = concat!("let v = Vbo(#{ vertices: [[0, 0]] }); v.", stringify!($upload), "(", $sample, ");")]
            Method $upload(cx, vbo: VboHandle, data: $list) { vbo.0.upload(&mut cx.canvas, Attribute::$attribute, data.0)? }

            /// Overwrites part of that array, from item `offset` or 0, and sends only that part.
            #[example = concat!("let v = Vbo(#{ ", $key, ": ", $sample, " }); v.", stringify!($write), "(", $sample, ", 0);")]
            Method $write(cx, vbo: VboHandle, data: $list, offset: Option<Whole>) {
                vbo.0.write(&mut cx.canvas, Attribute::$attribute, offset.unwrap_or_default().0 as usize, data.0)?
            }
        )*}
    };
}

pub const UPLOADS: &[Declaration] = uploads! {
    upload_vertices, write_vertices, "vertices": Vertices as PointList = "[[5, 9]]";
    upload_colors, write_colors, "colors": Colors as ColorList = "[[255, 0, 0]]";
    upload_tex_coords, write_tex_coords, "tex_coords": TexCoords as TexCoordList = "[[0, 1]]";
    upload_normals, write_normals, "normals": Normals as PointList = "[[0, 0, 1]]";
    upload_indices, write_indices, "vertices: [[0, 0]], indices": Indices as IndexList = "[0]";
};
