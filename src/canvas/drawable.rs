//! The handle behind both Mesh and Vbo: vertex data, and the GPU buffers that mirror it.

use super::frame::Buffer;
use super::ledger::{Account, Counts, MeshKind, Traffic};
use super::mesh_draw::DerivedIndices;
use super::{Canvas, CanvasError};
use crate::geometry::{Attribute, Mesh, Mode};
use std::cell::{Ref, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use strum::{EnumCount, VariantArray};

#[derive(Clone, Debug)]
pub(super) struct Contents {
    pub mesh: Mesh,
    /// `None` where the array is empty, or has changed and is not uploaded yet.
    pub buffers: [Option<Buffer>; Attribute::COUNT],
    pub derived: DerivedIndices,
    pub account: Rc<Account>,
}

impl Contents {
    fn changed(&mut self, attribute: Attribute) {
        self.derived.invalidate(attribute);
        if attribute == Attribute::Vertices {
            self.account.update(|counts| counts.vertices = self.mesh.len(attribute));
        }
    }

    fn replaced(&mut self, attribute: Attribute) {
        self.buffers[attribute as usize] = None;
        self.changed(attribute);
    }

    /// The buffer that holds the array as it is now, uploading it if need be.
    pub fn buffer(&mut self, canvas: &mut Canvas, attribute: Attribute) -> Result<Option<Buffer>, CanvasError> {
        let (words, buffer) = (self.mesh.words(attribute), &mut self.buffers[attribute as usize]);
        if buffer.is_none() && !words.is_empty() {
            canvas.recorder.check_upload_room()?;
            self.account.charge(words);
            *buffer = Some(canvas.recorder.upload(words.to_vec()));
        }
        Ok(buffer.clone())
    }
}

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
        let mut contents = Contents { mesh, buffers: Default::default(), derived: Default::default(), account };
        contents.changed(Attribute::Vertices);
        if kind == MeshKind::Vbo {
            for &attribute in Attribute::VARIANTS {
                contents.buffer(canvas, attribute)?;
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

    pub fn extend(&self, canvas: &Canvas, attribute: Attribute, words: &[u32]) -> Result<(), CanvasError> {
        let mut contents = self.0.borrow_mut();
        canvas.limits.check_words(attribute, contents.mesh.words(attribute).len() + words.len())?;
        contents.mesh.extend(attribute, words);
        contents.replaced(attribute);
        Ok(())
    }

    /// Takes on all of another mesh.
    pub fn replace(&self, mesh: Mesh) {
        let mut contents = self.0.borrow_mut();
        contents.mesh = mesh;
        Attribute::VARIANTS.iter().for_each(|attribute| contents.replaced(*attribute));
    }

    /// Changes an array where it lies, to be uploaded by the next draw.
    pub fn edit<T>(&self, attribute: Attribute, change: impl FnOnce(&mut [u32]) -> T) -> T {
        let mut contents = self.0.borrow_mut();
        contents.replaced(attribute);
        change(contents.mesh.words_mut(attribute))
    }

    pub fn clear(&self) {
        let mut contents = self.0.borrow_mut();
        contents.mesh.clear();
        for &attribute in Attribute::VARIANTS {
            contents.replaced(attribute);
        }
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

impl std::fmt::Display for Drawable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mesh = self.mesh();
        let (kind, mode): (&str, &str) = (self.kind().into(), mesh.mode.into());
        write!(f, "{kind}({} vertices, {mode})", mesh.len(Attribute::Vertices))
    }
}
