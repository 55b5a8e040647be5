//! Loading and saving.

use super::MeshHandle;
use super::picture::{ImageHandle, Readable};
use crate::canvas::FontId;
use crate::checkpoint;
use crate::geometry::pixels::Pixels;
use crate::geometry::{PlainMesh, model};
use crate::script::Context;
use crate::script::bind::{Arg, Declaration, Fault, Outcome, declare};
use image::ImageFormat;
use rhai::{Dynamic, ImmutableString};
use std::any::TypeId;
use std::path::PathBuf;

/// From the sketch's folder.
struct FileName(PathBuf);

impl Arg for FileName {
    const KIND: &'static str = "the name of a file, from the sketch's folder";
    const TYPES: &'static [TypeId] = &[TypeId::of::<ImmutableString>()];

    fn read(value: &Dynamic) -> Outcome<Self> {
        let name = value.as_immutable_string_ref().map_err(|_| Fault::expected(Self::KIND, value))?;
        Ok(Self(name.replace('\\', "/").into()))
    }
}

impl FileName {
    fn to_load(&self, cx: &mut Context) -> PathBuf {
        cx.note_made("file", &self.0.to_string_lossy(), None);
        cx.outputs.folder.join(&self.0)
    }

    fn format<T>(&self, parse: impl FnOnce(&str) -> Option<T>, endings: &str) -> Outcome<T> {
        let format = self.0.extension().and_then(|ending| parse(ending.to_str()?));
        format.ok_or_else(|| {
            Fault(format!("cannot tell what kind of file {} is to be\nEnd its name in {endings}.", self.0.display()))
        })
    }
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Loads a PNG, JPEG, WebP, GIF or BMP. It follows changes to the file.
    #[example = r#"Image(8, 8).save("dot.png"); let dot = Image("dot.png");"#]
    Function Image(cx, file: FileName) -> ImageHandle {
        let path = file.to_load(cx);
        ImageHandle(cx.assets.picture(&path, &cx.outputs, &mut cx.canvas)?)
    }

    /// Saves an Image or an Fbo as .png, .jpg, .webp, .gif or .bmp, in or below the sketch's folder.
    #[example = r#"Fbo(8, 8).save("layer.png");"#]
    Method save(cx, picture: Readable, file: FileName) {
        let format = file.format(|ending| ImageFormat::from_extension(ending).filter(ImageFormat::writing_enabled), ".png, .jpg, .webp, .gif or .bmp")?;
        let pixels = Pixels::clone(&*cx.canvas.pixels(&picture.0)?);
        let bytes = checkpoint::on_worker(move || pixels.encode(format))??;
        cx.save(&file.0, bytes)?
    }

    /// Replaces all of a mesh with an OBJ or PLY model, and returns the mesh. It follows changes to the file.
    #[example = r#"Mesh(#{ vertices: ones([3, 2]) }).save("a.ply"); let model = Mesh().load("a.ply");"#]
    Method load(cx, mesh: MeshHandle, file: FileName) -> MeshHandle {
        let path = file.to_load(cx);
        cx.assets.model_into(&mesh.0, &path, &cx.outputs, &mut cx.canvas)?;
        mesh
    }

    /// Saves a mesh as .obj or .ply, in or below the sketch's folder.
    #[example = r#"Mesh(#{ vertices: ones([3, 2]) }).save("a.obj");"#]
    Method save(cx, mesh: MeshHandle, file: FileName) {
        let format = file.format(|ending| ending.parse().ok(), ".obj or .ply")?;
        let mut mesh = mesh.0.mesh().clone();
        mesh.check()?;
        let mesh = PlainMesh::from(mesh);
        cx.save(&file.0, checkpoint::on_worker(move || model::write(&mesh.into(), format))?)?
    }

    /// Loads a TrueType or OpenType font, for `text_font`.
    #[example = r#"try { text_font(Font("mine.ttf")); } catch { print("using the bundled font"); }"#]
    Function Font(cx, file: FileName) -> FontId {
        let path = file.to_load(cx);
        cx.assets.font(&path, &cx.outputs, &mut cx.canvas)?
    }
};
