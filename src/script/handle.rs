//! The values that are not copied: Mesh, Vbo, Image, Fbo and texture.

use super::api::{FboHandle, ImageHandle, MeshHandle, TextureHandle, VboHandle};
use super::value::get;
use crate::canvas::{Drawable, SavedDrawable, SavedTexture, Texture, WeakDrawable, WeakTexture};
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
}

#[derive(Clone, Debug)]
pub enum WeakHandle {
    Mesh(WeakDrawable),
    Picture(WeakTexture),
}

pub enum SavedHandle {
    Mesh(SavedDrawable),
    Picture(SavedTexture),
}

impl Handle {
    /// `None` for a shared cell too, so that a walk meets each handle once.
    pub fn of(value: &Dynamic) -> Option<Self> {
        if value.is_shared() || !value.is_variant() {
            return None;
        }
        drawable(value).map(Self::Mesh).or_else(|| texture(value).map(Self::Picture))
    }

    /// Tells handles apart for as long as they live.
    pub fn address(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.address(),
            Self::Picture(picture) => picture.address(),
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
        };
    }

    pub fn downgrade(&self) -> WeakHandle {
        match self {
            Self::Mesh(mesh) => WeakHandle::Mesh(mesh.downgrade()),
            Self::Picture(picture) => WeakHandle::Picture(picture.downgrade()),
        }
    }

    pub fn save(&self) -> SavedHandle {
        match self {
            Self::Mesh(mesh) => SavedHandle::Mesh(mesh.save()),
            Self::Picture(picture) => SavedHandle::Picture(picture.save()),
        }
    }
}

impl WeakHandle {
    pub fn upgrade(&self) -> Option<Handle> {
        match self {
            Self::Mesh(mesh) => mesh.upgrade().map(Handle::Mesh),
            Self::Picture(picture) => picture.upgrade().map(Handle::Picture),
        }
    }
}

impl SavedHandle {
    pub fn restore(self) {
        match self {
            Self::Mesh(mesh) => mesh.restore(),
            Self::Picture(picture) => picture.restore(),
        }
    }
}
