//! Image, Fbo and their textures.

use super::place::Place;
use crate::canvas::{Format, Texture};
use crate::checkpoint;
use crate::geometry::Color;
use crate::geometry::array::{NumArray, Numbers};
use crate::geometry::pixels::{Pixels, check_size};
use crate::script::bind::{Arg, Declaration, Fault, Lane, Outcome, choice, declare, exact_arg, read_options};
use crate::script::handle::{WeakHandle, texture};
use glam::{UVec2, dvec2};
use image::RgbaImage;
use rhai::Dynamic;
use std::any::TypeId;
use std::rc::Rc;

#[derive(Clone)]
#[repr(transparent)]
pub struct ImageHandle(pub Texture);
#[derive(Clone)]
#[repr(transparent)]
pub struct FboHandle(pub Texture);
#[derive(Clone)]
#[repr(transparent)]
pub struct TextureHandle(pub Texture);

exact_arg!(ImageHandle, "an Image");
exact_arg!(FboHandle, "an Fbo");
exact_arg!(TextureHandle, "a texture");

/// Any of the three.
pub struct Readable(pub Texture);

impl Arg for Readable {
    const KIND: &'static str = "an Image, an Fbo or a texture";
    const TYPES: &'static [TypeId] =
        &[TypeId::of::<ImageHandle>(), TypeId::of::<FboHandle>(), TypeId::of::<TextureHandle>()];
    const LANE: Lane = Lane::Content;

    #[inline(always)]
    unsafe fn copied(content: *const ()) -> Option<Self> {
        // SAFETY: all three are transparent wrappers of a texture.
        Some(Self(unsafe { &*content.cast::<Texture>() }.clone()))
    }

    fn read(value: &Dynamic) -> Outcome<Self> {
        texture(value).map(Self).ok_or_else(|| Fault::expected(Self::KIND, value))
    }
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum FboKey {
    Format,
}

impl Arg for Format {
    const KIND: &'static str = "`format`, which is `rgba8` (the default), `rgba16f` or `rgba32f`";

    fn read(value: &Dynamic) -> Outcome<Self> {
        let mut format = Self::default();
        read_options(value, |FboKey::Format, value| choice("format", value).map(|chosen| format = chosen))?;
        Ok(format)
    }
}

fn blank(size: UVec2) -> Outcome<RgbaImage> {
    check_size(size.x, size.y)?;
    checkpoint::reserve(size.as_usizevec2().element_product() * 4)?;
    Ok(RgbaImage::new(size.x, size.y))
}

fn rounded(width: f64, height: f64) -> UVec2 {
    dvec2(width, height).round().as_uvec2()
}

fn image(picture: RgbaImage) -> ImageHandle {
    ImageHandle(Texture::image(Rc::new(Pixels::Bytes(picture)), None))
}

fn from_array(array: &NumArray) -> Outcome<RgbaImage> {
    let (&[height, width] | &[height, width, 1 | 3 | 4]) = array.shape() else {
        return Err(array.unsuitable("Pixels have the shape [height, width], or that and 1, 3 or 4 channels.").into());
    };
    let mut picture = blank(UVec2::new(width as u32, height as u32))?;
    for (pixel, levels) in
        picture.pixels_mut().zip(array.values().chunks_exact(array.values().len() / (width * height)))
    {
        pixel.0 = match *levels {
            [r, g, b, a] => Color::new(r, g, b, a),
            [r, g, b] => Color::new(r, g, b, 255.0),
            _ => Color::new(levels[0], levels[0], levels[0], 255.0),
        }
        .to_rgba();
    }
    Ok(picture)
}

pub const DECLARATIONS: &[Declaration] = declare! {
    /// Makes a transparent picture.
    #[example = "let sprite = Image(16, 16);"]
    Function Image(_, width: f64, height: f64) -> ImageHandle {
        image(blank(rounded(width, height))?)
    }

    /// Makes a picture from levels of 0 to 255, shaped `[height, width]` for grey or `[height, width, 3 or 4]`.
    #[example = "Image(random_array([60, 80]) * 255).draw(0, 0);"]
    Function Image(_, pixels: Numbers) -> ImageHandle { image(from_array(&pixels.into_array())?) }

    /// Makes a transparent picture that `with` can draw into.
    #[example = "let layer = Fbo(200, 200); with layer { circle(100, 100, 80); } layer.draw(0, 0);"]
    Function Fbo(cx, width: f64, height: f64, options: Option<Format>) -> FboHandle {
        let fbo = Texture::fbo(&mut cx.canvas, rounded(width, height), options.unwrap_or_default())?;
        cx.note_made("Fbo", "", Some(WeakHandle::Picture(fbo.downgrade())));
        FboHandle(fbo)
    }

    /// Draws an Image or an Fbo in the tint, from its top left corner.
    #[example = "Image(ones([9, 9]) * 255).draw(20, 20);"]
    Method draw(cx, picture: Readable, x: f64, y: f64) { cx.canvas.picture(&picture.0, dvec2(x, y), picture.0.size().as_dvec2())? }

    /// Draws it at another size. A negative side mirrors it.
    #[example = "Image(random_array([9, 9]) * 255).draw(0, 0, width, height);"]
    Method draw(cx, picture: Readable, x: f64, y: f64, width: f64, height: f64) { cx.canvas.picture(&picture.0, dvec2(x, y), dvec2(width, height))? }

    /// Its width in pixels, as a float.
    #[example = "print(Image(4, 3).width);"]
    Getter width(_, picture: Readable) -> f64 { picture.0.size().x.into() }

    /// Its height in pixels, as a float.
    #[example = "print(Image(4, 3).height);"]
    Getter height(_, picture: Readable) -> f64 { picture.0.size().y.into() }

    /// Its pixels, shaped `[height, width, 4]`, with straight alpha. Reading an Fbo waits for the GPU.
    #[example = "print(Fbo(2, 1).pixels);"]
    Getter pixels(cx, picture: Readable) -> Dynamic { Place::Pixels(picture.0).get(cx, &[])?.into() }

    /// Some of its pixels.
    #[example = ""]
    Place pixels(_, picture: Readable) -> Place { Place::Pixels(picture.0) }

    /// Replaces an Image's pixels, and takes on their size.
    #[example = "let p = Image(4, 3); p.pixels = 255 - p.pixels;"]
    Setter pixels(_, picture: Readable, pixels: Numbers) { picture.0.replace(from_array(&pixels.into_array())?)? }

    /// The colour of one pixel. Outside the picture, that of the nearest.
    #[example = "fill(Image(4, 3).get_pixel(mouse.x, mouse.y));"]
    Method get_pixel(cx, picture: Readable, x: f64, y: f64) -> Color {
        let at = dvec2(x, y).as_uvec2().min(picture.0.size() - 1);
        Color(cx.canvas.pixels(&picture.0)?.get(at.x, at.y).into())
    }

    /// Sets one pixel of an Image. Outside the picture, this does nothing.
    #[example = r#"let p = Image(4, 3); p.set_pixel(1, 2, "red");"#]
    Method set_pixel(_, picture: Readable, x: f64, y: f64, color: Color) {
        picture.0.set_pixel(x, y, color.to_rgba())?
    }

    /// A new Image of a part of it. What lies outside the picture is transparent.
    #[example = "let corner = Image(40, 30).crop(0, 0, 8, 8);"]
    Method crop(cx, picture: Readable, x: f64, y: f64, width: f64, height: f64) -> ImageHandle {
        let (size, corner) = (rounded(width, height), dvec2(x, y).round().as_ivec2().as_i64vec2());
        let mut part = blank(size)?;
        image::imageops::replace(&mut part, &*cx.canvas.pixels(&picture.0)?.bytes(), -corner.x, -corner.y);
        image(part)
    }

    /// For `with`, which shows it on filled meshes, and for its settings. `with image { }` does the same.
    #[example = "with Fbo(8, 8).texture { Mesh(#{ vertices: zeros([3, 2]) }).draw(); }"]
    Getter texture(_, picture: Readable) -> TextureHandle { TextureHandle(picture.0) }

    /// Shows it on filled meshes until `unbind`, or the end of the frame.
    #[example = "Image(8, 8).bind();"]
    Method bind(cx, picture: Readable) { cx.canvas.bound = Some(picture.0) }

    /// Leaves meshes plain again.
    #[example = "Image(8, 8).unbind();"]
    Method unbind(cx, picture: Readable) { drop(cx.canvas.bound.take_if(|bound| bound.address() == picture.0.address())) }

    /// What lies past the edges: `clamp_to_edge` (the default), `repeat` or `mirrored_repeat`.
    #[example = "print(Image(8, 8).texture.wrap);"]
    Getter wrap(_, texture: TextureHandle) -> &'static str { texture.0.sampling().wrap.into() }

    /// Changes the wrap mode.
    #[example = r#"let p = Image(8, 8); p.texture.wrap = "repeat";"#]
    Setter wrap(_, texture: TextureHandle, mode: crate::canvas::Wrap) { texture.0.change_sampling(|sampling| sampling.wrap = mode) }

    /// How it is stretched: `linear` (the default) or `nearest`.
    #[example = "print(Image(8, 8).texture.filter);"]
    Getter filter(_, texture: TextureHandle) -> &'static str { texture.0.sampling().filter.into() }

    /// Changes the filter.
    #[example = r#"let p = Image(8, 8); p.texture.filter = "nearest";"#]
    Setter filter(_, texture: TextureHandle, mode: crate::canvas::Filter) { texture.0.change_sampling(|sampling| sampling.filter = mode) }

    /// Whether smaller copies keep it from shimmering when it is drawn small. It starts as false.
    #[example = "print(Image(8, 8).texture.mipmaps);"]
    Getter mipmaps(_, texture: TextureHandle) -> bool { texture.0.sampling().mipmaps }

    /// Switches mipmaps.
    #[example = "let p = Image(8, 8); p.texture.mipmaps = true;"]
    Setter mipmaps(_, texture: TextureHandle, on: bool) { texture.0.change_sampling(|sampling| sampling.mipmaps = on) }
};
