//! The values that are not copied: Mesh, Vbo, Image, Fbo, texture, Shader and Buffer.

use super::api::{FboHandle, ImageHandle, MeshHandle, TextureHandle, VboHandle};
use super::value::get;
use crate::canvas::{
    DataBuffer, Drawable, SavedBuffer, SavedDrawable, SavedShader, SavedTexture, Setting, Shader, Texture, WeakBuffer,
    WeakDrawable, WeakShader, WeakTexture,
};
use rhai::Dynamic;

pub fn drawable(value: &Dynamic) -> Option<Drawable> {
    get::<MeshHandle>(value).map(|mesh| mesh.0).or_else(|| get::<VboHandle>(value).map(|vbo| vbo.0))
}

pub fn texture(value: &Dynamic) -> Option<Texture> {
    let fbo = || get::<FboHandle>(value).map(|fbo| fbo.0);
    get::<ImageHandle>(value)
        .map(|image| image.0)
        .or_else(fbo)
        .or_else(|| get::<TextureHandle>(value).map(|texture| texture.0))
}

#[derive(Clone)]
pub enum Handle {
    Mesh(Drawable),
    Picture(Texture),
    Shader(Shader),
    Buffer(DataBuffer),
}

#[derive(Clone, Debug)]
pub enum WeakHandle {
    Mesh(WeakDrawable),
    Picture(WeakTexture),
    Shader(WeakShader),
    Buffer(WeakBuffer),
}

pub enum SavedHandle {
    Mesh(Box<SavedDrawable>),
    Picture(SavedTexture),
    Shader(SavedShader),
    Buffer(SavedBuffer),
}

impl Handle {
    /// `None` for a shared cell too, so that a walk meets each handle once.
    pub fn of(value: &Dynamic) -> Option<Self> {
        if value.is_shared() || !value.is_variant() {
            return None;
        }
        drawable(value)
            .map(Self::Mesh)
            .or_else(|| texture(value).map(Self::Picture))
            .or_else(|| get(value).map(Self::Shader))
            .or_else(|| get(value).map(Self::Buffer))
    }

    fn of_setting(setting: &Setting) -> Option<Self> {
        match setting {
            Setting::Value(_) => None,
            Setting::Picture(picture) => Some(Self::Picture(picture.clone())),
            Setting::Buffer(buffer) => Some(Self::Buffer(buffer.clone())),
        }
    }

    /// The value itself if it is a handle, then those that its uniforms hold if it is a Shader.
    pub fn all_of(value: &Dynamic) -> Vec<Self> {
        let mut handles = Vec::from_iter(Self::of(value));
        if let Some(Self::Shader(shader)) = handles.first().cloned() {
            shader.for_each_setting(|setting| handles.extend(Self::of_setting(setting)));
        }
        handles
    }

    /// Gives a Shader's uniforms whatever `other` has in the place of each handle that they hold.
    pub fn swap_within(&self, other: impl Fn(Self) -> Option<Self>) {
        let Self::Shader(shader) = self else { return };
        shader.for_each_setting(|setting| match Self::of_setting(setting).and_then(&other) {
            Some(Self::Picture(picture)) => *setting = Setting::Picture(picture),
            Some(Self::Buffer(buffer)) => *setting = Setting::Buffer(buffer),
            _ => {}
        });
    }

    /// Tells handles apart for as long as they live.
    pub fn address(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.address(),
            Self::Picture(picture) => picture.address(),
            Self::Shader(shader) => shader.address(),
            Self::Buffer(buffer) => buffer.address(),
        }
    }

    /// Points `value`, which is a handle of the same kind, at this one.
    pub fn put_in(self, value: &mut Dynamic) {
        *value = match self {
            Self::Mesh(mesh) if value.is::<MeshHandle>() => Dynamic::from(MeshHandle(mesh)),
            Self::Mesh(vbo) => Dynamic::from(VboHandle(vbo)),
            Self::Picture(image) if value.is::<ImageHandle>() => Dynamic::from(ImageHandle(image)),
            Self::Picture(fbo) if value.is::<FboHandle>() => Dynamic::from(FboHandle(fbo)),
            Self::Picture(texture) => Dynamic::from(TextureHandle(texture)),
            Self::Shader(shader) => Dynamic::from(shader),
            Self::Buffer(buffer) => Dynamic::from(buffer),
        };
    }

    pub fn downgrade(&self) -> WeakHandle {
        match self {
            Self::Mesh(mesh) => WeakHandle::Mesh(mesh.downgrade()),
            Self::Picture(picture) => WeakHandle::Picture(picture.downgrade()),
            Self::Shader(shader) => WeakHandle::Shader(shader.downgrade()),
            Self::Buffer(buffer) => WeakHandle::Buffer(buffer.downgrade()),
        }
    }

    /// Keeps later edits from reaching what is on the GPU now, which a saved handle refers to. It does nothing for an Fbo.
    pub fn detach(&self) {
        match self {
            Self::Mesh(mesh) => mesh.rebuild(|_| ()),
            Self::Picture(picture) => picture.detach(),
            Self::Buffer(buffer) => buffer.detach(),
            // A change to a uniform always takes a new buffer.
            Self::Shader(_) => {}
        }
    }

    pub fn save(&self) -> SavedHandle {
        match self {
            Self::Mesh(mesh) => SavedHandle::Mesh(mesh.save().into()),
            Self::Picture(picture) => SavedHandle::Picture(picture.save()),
            Self::Shader(shader) => SavedHandle::Shader(shader.save()),
            Self::Buffer(buffer) => SavedHandle::Buffer(buffer.save()),
        }
    }
}

impl WeakHandle {
    pub fn upgrade(&self) -> Option<Handle> {
        match self {
            Self::Mesh(mesh) => mesh.upgrade().map(Handle::Mesh),
            Self::Picture(picture) => picture.upgrade().map(Handle::Picture),
            Self::Shader(shader) => shader.upgrade().map(Handle::Shader),
            Self::Buffer(buffer) => buffer.upgrade().map(Handle::Buffer),
        }
    }
}

impl SavedHandle {
    pub fn restore(self) {
        match self {
            Self::Mesh(mesh) => mesh.restore(),
            Self::Picture(picture) => picture.restore(),
            Self::Shader(shader) => shader.restore(),
            Self::Buffer(buffer) => buffer.restore(),
        }
    }
}
