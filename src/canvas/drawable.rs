//! The handle behind both Mesh and Vbo.

use super::contents::{Contents, encoded};
use super::ledger::{Counts, MeshKind, Traffic};
use super::{Canvas, CanvasError};
use crate::geometry::array::NumArray;
use crate::geometry::{Attribute, Mesh, MeshError, Mode, Named};
use crate::suggest::did_you_mean;
use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use strum::VariantArray;

#[derive(Clone, Debug)]
pub struct Drawable(pub(super) Rc<RefCell<Contents>>);

#[derive(Clone, Debug)]
pub struct WeakDrawable(Weak<RefCell<Contents>>);

impl WeakDrawable {
    pub fn upgrade(&self) -> Option<Drawable> {
        self.0.upgrade().map(Drawable)
    }
}

/// A drawable as it was before a frame whose recording may be thrown away.
pub struct SavedDrawable(Drawable, Contents, Counts);

impl SavedDrawable {
    pub fn restore(self) {
        let Self(drawable, contents, counts) = self;
        contents.account.counts.set(counts);
        drawable.0.replace(contents);
    }
}

impl Drawable {
    pub fn new(canvas: &mut Canvas, kind: MeshKind, name: Arc<str>, mut mesh: Mesh) -> Result<Self, CanvasError> {
        canvas.check_fits(&mesh)?;
        if mesh.len(Attribute::Vertices) > 0 {
            mesh.check()?;
        }
        let account = canvas.ledger.open(canvas.recorder.next_id(), kind, name);
        let mut contents = Contents::new(mesh, account);
        if kind == MeshKind::Vbo {
            for &attribute in Attribute::VARIANTS {
                contents.buffer(canvas, attribute)?;
            }
            for name in contents.mesh.named.clone().keys() {
                contents.upload_named(canvas, name, None)?;
            }
        }
        Ok(Self(Rc::new(RefCell::new(contents))))
    }

    /// Tells handles apart for as long as they live.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn kind(&self) -> MeshKind {
        self.0.borrow().account.kind
    }

    pub fn mesh(&self) -> Ref<'_, Mesh> {
        Ref::map(self.0.borrow(), |contents| &contents.mesh)
    }

    pub fn uploaded(&self) -> Traffic {
        self.0.borrow().account.counts.get().total
    }

    pub fn rename(&self, name: &str) {
        self.0.borrow().account.name.replace(name.into());
    }

    pub fn downgrade(&self) -> WeakDrawable {
        WeakDrawable(Rc::downgrade(&self.0))
    }

    pub fn save(&self) -> SavedDrawable {
        let contents = self.0.borrow();
        SavedDrawable(self.clone(), contents.clone(), contents.account.counts.get())
    }

    pub fn set_mode(&self, mode: Mode) {
        self.0.borrow_mut().mesh.mode = mode;
    }

    /// Replaces an array, to be uploaded by the next draw unless it is the same as before.
    pub fn set(&self, canvas: &Canvas, attribute: Attribute, words: Vec<u32>) -> Result<(), CanvasError> {
        canvas.limits.check_words(attribute, words.len())?;
        let mut contents = self.0.borrow_mut();
        if contents.mesh.words(attribute) != words {
            contents.mesh.set(attribute, words);
            contents.replaced(attribute);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn extend(&self, canvas: &Canvas, attribute: Attribute, words: &[u32]) -> Result<(), CanvasError> {
        let mut contents = self.0.borrow_mut();
        canvas.limits.check_words(attribute, contents.mesh.words(attribute).len() + words.len())?;
        contents.mesh.extend(attribute, words);
        contents.replaced(attribute);
        Ok(())
    }

    /// Takes on all of another mesh.
    pub fn replace(&self, mesh: Mesh) {
        self.rebuild(|own| *own = mesh);
    }

    /// Changes any part of it, all to be uploaded by the next draw.
    pub fn rebuild<T>(&self, change: impl FnOnce(&mut Mesh) -> T) -> T {
        let contents = &mut *self.0.borrow_mut();
        let outcome = change(&mut contents.mesh);
        Attribute::VARIANTS.iter().for_each(|attribute| contents.replaced(*attribute));
        contents.named_buffers.clear();
        outcome
    }

    pub fn append(&self, canvas: &Canvas, other: &Self, transform: glam::DAffine3) -> Result<(), CanvasError> {
        other.0.borrow_mut().mesh.check()?;
        let part = other.mesh().clone();
        self.rebuild(|mesh| {
            // A strip or a fan becomes up to three indices for each element.
            for (attribute, added) in [
                (Attribute::Vertices, part.words(Attribute::Vertices).len()),
                (Attribute::Indices, part.len(part.elements()) * 3),
            ] {
                canvas.limits.check_words(attribute, mesh.words(attribute).len() + added)?;
            }
            mesh.check()?;
            Ok(mesh.append(&part, transform)?)
        })
    }

    /// Changes an array where it lies, to be uploaded by the next draw.
    pub fn edit<T>(&self, attribute: Attribute, change: impl FnOnce(&mut [u32]) -> T) -> T {
        let mut contents = self.0.borrow_mut();
        contents.replaced(attribute);
        change(contents.mesh.words_mut(attribute))
    }

    /// Replaces an array and uploads it now.
    pub fn upload(&self, canvas: &mut Canvas, attribute: Attribute, words: Vec<u32>) -> Result<(), CanvasError> {
        canvas.limits.check_words(attribute, words.len())?;
        let mut contents = self.0.borrow_mut();
        if contents.mesh.len(Attribute::Vertices) > 0 {
            contents.mesh.check_fit(attribute, &words)?;
        }
        contents.mesh.set(attribute, words);
        contents.replaced(attribute);
        contents.buffer(canvas, attribute).map(drop)
    }

    /// Overwrites the items from `first` on, and uploads only those.
    pub fn write(
        &self,
        canvas: &mut Canvas,
        attribute: Attribute,
        first: usize,
        words: Vec<u32>,
    ) -> Result<(), CanvasError> {
        canvas.recorder.check_upload_room()?;
        let mut contents = self.0.borrow_mut();
        contents.mesh.write(attribute, first, &words)?;
        contents.changed(attribute);
        if let Some(buffer) = &contents.buffers[attribute as usize]
            && !words.is_empty()
        {
            contents.account.charge(&words);
            canvas.recorder.write(buffer, first * attribute.words(), words);
        }
        Ok(())
    }
}

/// Named attributes.
impl Drawable {
    pub fn named(&self, name: &str) -> Result<Ref<'_, Named>, CanvasError> {
        Ref::filter_map(self.mesh(), |mesh| mesh.named.get(name)).map_err(|mesh| {
            let guess = did_you_mean(name, mesh.named.keys().map(|name| &**name));
            let cure = guess.as_deref().unwrap_or("Give it one in `attributes` where it is made.");
            CanvasError::Shader(format!("this mesh has no attribute `{name}`\n{cure}"))
        })
    }

    /// Replaces all that are per instance, or all that are not. Those that differ go with the next draw.
    pub fn set_named(
        &self,
        canvas: &Canvas,
        per_instance: bool,
        mut all: BTreeMap<Rc<str>, Named>,
    ) -> Result<(), CanvasError> {
        all.values().try_for_each(|named| canvas.limits.check_numbers(named.values.values().len()))?;
        let Contents { mesh, named_buffers, .. } = &mut *self.0.borrow_mut();
        named_buffers.retain(|(name, ..)| match all.get(name) {
            Some(new) => new.values.shares_values_with(&mesh.named[name].values),
            None => mesh.named[name].per_instance != per_instance,
        });
        mesh.named.retain(|_, named| named.per_instance != per_instance);
        mesh.named.append(&mut all);
        Ok(())
    }

    /// Changes one where it lies, to be uploaded by the next draw.
    pub fn edit_named<T>(&self, name: &str, change: impl FnOnce(&mut NumArray) -> T) -> Result<T, CanvasError> {
        drop(self.named(name)?);
        let contents = &mut *self.0.borrow_mut();
        contents.forget_named(name);
        Ok(change(&mut contents.mesh.named.get_mut(name).expect("it was just found").values))
    }

    /// Replaces one and uploads it now. A new one is per vertex.
    pub fn upload_named(&self, canvas: &mut Canvas, name: &str, mut named: Named) -> Result<(), CanvasError> {
        canvas.limits.check_numbers(named.values.values().len())?;
        let contents = &mut *self.0.borrow_mut();
        named.per_instance = contents.mesh.named.get(name).is_some_and(|old| old.per_instance);
        if contents.mesh.len(Attribute::Vertices) > 0 {
            contents.mesh.check_named(name, &named)?;
        }
        let scalar = contents.forget_named(name);
        contents.mesh.named.insert(name.into(), named);
        contents.upload_named(canvas, name, scalar)
    }

    /// Overwrites its items from `first` on, and uploads only those.
    pub fn write_named(&self, canvas: &mut Canvas, name: &str, first: usize, part: &Named) -> Result<(), CanvasError> {
        canvas.recorder.check_upload_room()?;
        let (len, width) = self.named(name).map(|named| (named.items(), named.width()))?;
        let (count, numbers) = (part.items(), part.values.values());
        if count == 0 {
            return Ok(());
        } else if part.width() != width {
            return Err(MeshError::Unlike(name.to_owned()).into());
        } else if first + count > len {
            return Err(CanvasError::PastTheEnd { first, count, len });
        }
        let Contents { mesh, named_buffers, account, .. } = &mut *self.0.borrow_mut();
        // Only the type that was asked for last is kept up.
        let latest = named_buffers.iter().rfind(|known| &*known.0 == name).cloned();
        if let Some((_, scalar, buffer)) = latest {
            let words = encoded(name, numbers, scalar)?;
            named_buffers.retain(|known| &*known.0 != name || known.1 == scalar);
            account.charge(&words);
            canvas.recorder.write(&buffer, first * width, words);
        }
        let values = mesh.named.get_mut(name).expect("it was just found").values.values_mut();
        values[first * width..][..numbers.len()].copy_from_slice(numbers);
        Ok(())
    }
}

impl std::fmt::Display for Drawable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mesh = self.mesh();
        let (kind, mode): (&str, &str) = (self.kind().into(), mesh.mode.into());
        write!(f, "{kind}({} vertices, {mode})", mesh.len(Attribute::Vertices))
    }
}
