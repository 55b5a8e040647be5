//! The handle behind Buffer, which a `samplerBuffer` reads.

use super::frame::Buffer;
use super::{Canvas, CanvasError, Cargo};
use crate::geometry::Named;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};

/// The length and three spare, as the shader's `texelFetch` expects.
const HEADER_WORDS: usize = 4;

#[derive(Clone, Debug, Default)]
struct Contents {
    words: Rc<Vec<u32>>,
    /// `None` until it is drawn with.
    buffer: Option<Buffer>,
}

#[derive(Clone, Debug, Default)]
pub struct DataBuffer(Rc<RefCell<Contents>>);

#[derive(Clone, Debug)]
pub struct WeakBuffer(Weak<RefCell<Contents>>);

impl WeakBuffer {
    pub fn upgrade(&self) -> Option<DataBuffer> {
        self.0.upgrade().map(DataBuffer)
    }
}

/// A buffer as it was before a frame whose recording may be thrown away.
pub struct SavedBuffer(DataBuffer, Contents);

impl SavedBuffer {
    pub fn restore(self) {
        self.0.0.replace(self.1);
    }
}

/// Four floats for each item, filled out with 0, 0, 0, 1.
fn texels(items: &Named) -> impl Iterator<Item = u32> {
    let padded = |item: &[f64]| {
        std::array::from_fn::<_, 4, _>(|part| {
            (item.get(part).copied().unwrap_or(f64::from(part == 3)) as f32).to_bits()
        })
    };
    items.values.values().chunks_exact(items.width()).flat_map(padded)
}

impl DataBuffer {
    /// Tells handles apart for as long as they live.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn downgrade(&self) -> WeakBuffer {
        WeakBuffer(Rc::downgrade(&self.0))
    }

    pub fn save(&self) -> SavedBuffer {
        SavedBuffer(self.clone(), self.0.borrow().clone())
    }

    /// Leaves its copy on the GPU as it is. The next draw makes another.
    pub fn detach(&self) {
        self.0.borrow_mut().buffer = None;
    }

    pub fn items(&self) -> usize {
        self.0.borrow().words.len().saturating_sub(HEADER_WORDS) / 4
    }

    pub fn replace(&self, canvas: &Canvas, items: &Named) -> Result<(), CanvasError> {
        canvas.limits.check_numbers(HEADER_WORDS + items.items() * 4)?;
        let words = [items.items() as u32, 0, 0, 0].into_iter().chain(texels(items)).collect();
        self.0.replace(Contents { words: Rc::new(words), buffer: None });
        Ok(())
    }

    /// Overwrites the items from `first` on, and uploads only those.
    pub fn write(&self, canvas: &mut Canvas, first: usize, items: &Named) -> Result<(), CanvasError> {
        let (count, len) = (items.items(), self.items());
        if first + count > len {
            return Err(CanvasError::PastTheEnd { first, count, len });
        }
        canvas.flush_fills()?;
        canvas.recorder.check_upload_room()?;
        let (contents, start) = (&mut *self.0.borrow_mut(), HEADER_WORDS + first * 4);
        let words: Vec<_> = texels(items).collect();
        Rc::make_mut(&mut contents.words)[start..][..words.len()].copy_from_slice(&words);
        if let Some(buffer) = contents.buffer.as_ref().filter(|_| count > 0) {
            canvas.recorder.write(buffer, start, words);
        }
        Ok(())
    }

    pub(super) fn uploaded(&self, canvas: &mut Canvas) -> Buffer {
        let Contents { words, buffer } = &mut *self.0.borrow_mut();
        buffer.get_or_insert_with(|| canvas.recorder.upload(Cargo::Other, words.to_vec())).clone()
    }
}

impl Hash for DataBuffer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.borrow().words.hash(state);
    }
}
