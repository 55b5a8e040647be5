//! The handle behind both Image and Fbo.

use super::frame::{Binding, Form, PixelUpload, Surface, SurfaceInfo};
use super::{Canvas, CanvasError, Format, Sampling};
use crate::geometry::Rgba;
use crate::geometry::pixels::{Pixels, premultiply};
use glam::UVec2;
use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::sync::Arc;

#[derive(Clone, Default)]
struct GpuCopy {
    /// `None` until it is first drawn.
    surface: Option<Surface>,
    /// The rows edited since then.
    stale: Option<Range<u32>>,
}

#[derive(Clone)]
enum Backing {
    Image {
        pixels: Rc<Pixels>,
        /// The file that it is a true copy of.
        source: Option<PathBuf>,
        /// With premultiplied alpha, and with straight alpha for users' shaders.
        copies: [GpuCopy; 2],
        /// `None` until it is asked for.
        opaque: Option<bool>,
        /// Rows that can be changed again with no further note: nothing has looked at the picture since.
        edited: Range<usize>,
    },
    Fbo {
        surface: Surface,
        /// What was last read, and the recorder's count of Fbo passes at the time.
        read: Option<(u64, Rc<Pixels>)>,
    },
}

#[derive(Clone)]
struct Contents {
    backing: Backing,
    sampling: Sampling,
}

#[derive(Clone)]
pub struct Texture(Rc<RefCell<Contents>>);

#[derive(Clone, Debug)]
pub struct WeakTexture(Weak<RefCell<Contents>>);

impl WeakTexture {
    pub fn upgrade(&self) -> Option<Texture> {
        self.0.upgrade().map(Texture)
    }
}

/// A texture as it was before a frame whose recording may be thrown away.
pub struct SavedTexture(Texture, Contents);

impl SavedTexture {
    pub fn restore(self) {
        self.0.0.replace(self.1);
    }
}

impl Texture {
    fn new(backing: Backing) -> Self {
        Self(Rc::new(RefCell::new(Contents { backing, sampling: Sampling::default() })))
    }

    /// `pixels` must be bytes.
    pub fn image(pixels: Rc<Pixels>, source: Option<PathBuf>) -> Self {
        Self::new(Backing::Image { pixels, source, copies: Default::default(), opaque: None, edited: 0..0 })
    }

    pub fn fbo(canvas: &mut Canvas, size: UVec2, format: Format) -> Result<Self, CanvasError> {
        canvas.limits.check_fbo(size, format)?;
        let multisampled = format == Format::Rgba8 && canvas.view().multisampled;
        let surface = Arc::new(SurfaceInfo { id: canvas.recorder.next_id(), size, format, multisampled });
        canvas.claim_video_memory(&surface)?;
        Ok(Self::new(Backing::Fbo { surface, read: None }))
    }

    /// Tells handles apart for as long as they live.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn downgrade(&self) -> WeakTexture {
        WeakTexture(Rc::downgrade(&self.0))
    }

    pub fn save(&self) -> SavedTexture {
        SavedTexture(self.clone(), self.0.borrow().clone())
    }

    #[inline]
    pub fn size(&self) -> UVec2 {
        match &self.0.borrow().backing {
            Backing::Image { pixels, .. } => pixels.size(),
            Backing::Fbo { surface, .. } => surface.size,
        }
    }

    /// `None` for an Image.
    pub fn fbo_surface(&self) -> Option<Surface> {
        match &self.0.borrow().backing {
            Backing::Image { .. } => None,
            Backing::Fbo { surface, .. } => Some(surface.clone()),
        }
    }

    pub fn sampling(&self) -> Sampling {
        self.0.borrow().sampling
    }

    pub fn change_sampling(&self, change: impl FnOnce(&mut Sampling)) {
        change(&mut self.0.borrow_mut().sampling);
    }

    /// Leaves an Image's copy on the GPU as it is. The next draw makes another.
    pub fn detach(&self) {
        if let Backing::Image { copies, edited, .. } = &mut self.0.borrow_mut().backing {
            *copies = Default::default();
            *edited = 0..0;
        }
    }

    /// Gives an Image what its file now holds.
    pub fn reload(&self, new: Rc<Pixels>) {
        if let Backing::Image { pixels, copies, opaque, edited, .. } = &mut self.0.borrow_mut().backing {
            *pixels = new;
            (*copies, *opaque, *edited) = Default::default();
        }
    }

    pub fn replace(&self, picture: image::RgbaImage) -> Result<(), CanvasError> {
        let Backing::Image { pixels, source, copies, opaque, edited } = &mut self.0.borrow_mut().backing else {
            return Err(CanvasError::FboIsReadOnly);
        };
        for GpuCopy { surface, stale } in copies {
            // The same surface serves, unless the size has changed.
            surface.take_if(|_| pixels.size() != picture.dimensions().into());
            *stale = Some(0..picture.height());
        }
        (*source, *opaque, *edited) = Default::default();
        *pixels = Rc::new(Pixels::Bytes(picture));
        Ok(())
    }

    /// Changes an Image's bytes. `change` returns a range that holds all that it changed.
    pub fn edit<E>(
        &self,
        change: impl FnOnce(&mut [u8]) -> Result<Range<usize>, E>,
    ) -> Result<Result<(), E>, CanvasError> {
        self.edit_rows(|picture| {
            let row = picture.width() as usize * 4;
            change(picture).map(|changed| (changed.start / row) as u32..changed.end.div_ceil(row) as u32)
        })
    }

    /// In a loop over the pixels, nearly all are in a row that has been edited already. Returns false for any other.
    #[cfg(feature = "native")]
    #[inline(always)]
    pub fn set_pixel_again(&self, column: usize, row: usize, color: Rgba) -> bool {
        if let Ok(mut contents) = self.0.try_borrow_mut()
            && let Backing::Image { pixels, edited, .. } = &mut contents.backing
            && let Some(Pixels::Bytes(picture)) = Rc::get_mut(pixels)
            && let width = picture.width() as usize
            && column < width
            && edited.contains(&row)
            && let Some(pixel) = picture.as_chunks_mut().0.get_mut(row * width + column)
        {
            *pixel = color;
            return true;
        }
        false
    }

    /// Outside the picture, this does nothing.
    pub fn set_pixel(&self, x: f64, y: f64, color: Rgba) -> Result<(), CanvasError> {
        let (at, size) = (glam::dvec2(x, y), self.size());
        if !(at.cmpge(glam::DVec2::ZERO).all() && at.cmplt(size.as_dvec2()).all()) {
            return Ok(());
        }
        self.edit_rows(|picture| {
            picture.put_pixel(x as u32, y as u32, color.into());
            Ok(y as u32..y as u32 + 1)
        })?
    }

    fn edit_rows<E>(
        &self,
        change: impl FnOnce(&mut image::RgbaImage) -> Result<Range<u32>, E>,
    ) -> Result<Result<(), E>, CanvasError> {
        let Backing::Image { pixels, source, copies, opaque, edited } = &mut self.0.borrow_mut().backing else {
            return Err(CanvasError::FboIsReadOnly);
        };
        let Pixels::Bytes(picture) = Rc::make_mut(pixels) else { return Err(CanvasError::FboIsReadOnly) };
        (*source, *opaque) = (None, None);
        Ok(change(picture).map(|Range { start: first, end }| {
            // The rows between two edits are uploaded too, so they count as edited.
            let (top, bottom) = (first as usize, end as usize);
            *edited = if edited.end == 0 { top..bottom } else { edited.start.min(top)..edited.end.max(bottom) };
            for GpuCopy { stale, .. } in copies {
                *stale = Some(stale.take().map_or(first..end, |rows| rows.start.min(first)..rows.end.max(end)));
            }
        }))
    }

    /// False for an Fbo, whose pixels are not known.
    pub(super) fn is_opaque(&self) -> bool {
        let Backing::Image { pixels, opaque, edited, .. } = &mut self.0.borrow_mut().backing else { return false };
        *edited = 0..0;
        *opaque.get_or_insert_with(|| pixels.bytes().pixels().all(|pixel| pixel[3] == u8::MAX))
    }

    /// By source and settings; an Fbo also by `drawn`, which gives a digest of what a surface holds.
    pub fn hash_content(&self, drawn: impl Fn(u64) -> Option<u64>, hasher: &mut impl Hasher) {
        let contents = self.0.borrow();
        contents.sampling.hash(hasher);
        match &contents.backing {
            Backing::Image { source: Some(path), .. } => path.hash(hasher),
            Backing::Image { pixels, .. } => (pixels.size(), pixels.bytes().as_raw()).hash(hasher),
            Backing::Fbo { surface, .. } => (surface.size, surface.format, drawn(surface.id)).hash(hasher),
        }
    }
}

impl Canvas {
    /// Makes a texture ready for a draw, uploading what has changed.
    pub(super) fn bind(&mut self, texture: &Texture, mut form: Form) -> Result<Binding, CanvasError> {
        let straight = form != Form::AsHeld && !texture.is_opaque();
        if form == Form::Straight && !straight {
            form = Form::AsHeld;
        }
        let contents = &mut *texture.0.borrow_mut();
        let surface = match &mut contents.backing {
            Backing::Fbo { surface, .. } if self.recorder.target() == Some(surface) => {
                return Err(CanvasError::Feedback);
            }
            Backing::Fbo { surface, .. } => surface.clone(),
            Backing::Image { pixels, copies, edited, .. } => match &mut copies[usize::from(straight)] {
                GpuCopy { surface: Some(surface), stale: None } => surface.clone(),
                copy => {
                    *edited = 0..0;
                    self.refresh(copy, &pixels.bytes(), straight)?
                }
            },
        };
        Ok(Binding { surface, sampling: contents.sampling, form })
    }

    fn refresh(
        &mut self,
        copy: &mut GpuCopy,
        picture: &image::RgbaImage,
        straight: bool,
    ) -> Result<Surface, CanvasError> {
        // Polygons that are still being gathered may show it as it was.
        self.flush_fills()?;
        self.recorder.check_upload_room()?;
        let full = UVec2::from(picture.dimensions());
        let shrink = f64::from(self.limits.texture_side) / f64::from(full.max_element());
        let size = (full.as_dvec2() * shrink.min(1.0)).round().as_uvec2().max(UVec2::ONE);
        let rows = copy.stale.take().filter(|_| copy.surface.is_some() && size == full).unwrap_or(0..full.y);
        let row = full.x as usize * 4;
        let mut bytes = picture.as_raw()[rows.start as usize * row..rows.end as usize * row].to_vec();
        if !straight {
            premultiply(&mut bytes);
        }
        if size != full {
            let whole = image::RgbaImage::from_raw(full.x, full.y, bytes).expect("every row was taken");
            bytes = image::imageops::thumbnail(&whole, size.x, size.y).into_raw();
        }
        let surface = copy.surface.get_or_insert_with(|| self.recorder.picture_surface(size)).clone();
        if !bytes.is_empty() {
            let corner = UVec2::new(0, rows.start);
            self.recorder.write_pixels(PixelUpload {
                surface: surface.clone(),
                corner,
                width: size.x,
                bytes,
                straight,
            });
        }
        Ok(surface)
    }

    /// For an Fbo, this waits for the GPU to play what has been recorded so far.
    pub fn pixels(&mut self, texture: &Texture) -> Result<Rc<Pixels>, CanvasError> {
        match &mut texture.0.borrow_mut().backing {
            Backing::Image { pixels, .. } => Ok(pixels.clone()),
            Backing::Fbo { read: Some((at, pixels)), .. } if *at == self.recorder.fbo_changes() => Ok(pixels.clone()),
            Backing::Fbo { surface, read } => {
                self.recorder.check_upload_room()?;
                self.flush_fills()?;
                let mut probe = self.recorder.probe(surface.clone(), &self.finished, self.view());
                if !probe.continues {
                    probe.frames[0].bookmarks = self.bookmarks.clone();
                }
                let pixels = Rc::new(self.readback.read(probe).map_err(CanvasError::Readback)?);
                *read = Some((self.recorder.fbo_changes(), pixels.clone()));
                Ok(pixels)
            }
        }
    }
}
