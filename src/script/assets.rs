//! The pictures, models and fonts that a sketch loads, kept in step with their files.

use super::Diagnostic;
use super::bind::{Fault, Outcome};
use super::diagnostic::MOST_WARNINGS;
use super::outputs::Outputs;
use super::source::{Stamp, read_file};
use crate::canvas::{Canvas, Drawable, Font, FontId, Texture, WeakDrawable, WeakTexture};
use crate::checkpoint;
use crate::geometry::pixels::Pixels;
use crate::geometry::{Mesh, PlainMesh, model};
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

const MAX_BYTES: u64 = 1 << 30;
/// A sketch can try for a file with a new name in every frame.
const MOST_PINNED: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Picture,
    Model,
    Font,
}

#[derive(Clone)]
enum Content {
    Picture(Rc<Pixels>),
    Model(Mesh),
    Font(FontId),
}

#[derive(Default)]
struct Entry {
    stamp: Stamp,
    /// `None` if the file could not be read as it is now.
    content: Option<Content>,
    /// The save that the content came from, if that had not reached the disk.
    unwritten: Option<Arc<[u8]>>,
    /// What the content lacks.
    warnings: Vec<String>,
    /// Whether the sketch has asked for it since its set-up last began.
    is_wanted: bool,
    pictures: Vec<WeakTexture>,
    /// By address.
    meshes: HashMap<usize, WeakDrawable>,
    font: Option<FontId>,
    /// Stays watched with nothing holding it: the set-up used it, or it is yet to be mended.
    pinned: bool,
    used_this_frame: bool,
}

#[derive(Default)]
pub struct Assets {
    entries: HashMap<(PathBuf, Kind), Entry>,
    /// While set, each file that is loaded is noted here.
    pub loaded_by_set_up: Option<Vec<(PathBuf, Stamp)>>,
    /// Whether `stamps` has changed since it was last called.
    pub has_news: bool,
}

impl Entry {
    /// Reads the file, and updates all that was made from it.
    fn load(&mut self, path: &Path, kind: Kind, unwritten: Option<Arc<[u8]>>, canvas: &mut Canvas) -> Outcome<Content> {
        self.stamp = Stamp::of(path);
        self.content = None;
        self.unwritten = unwritten;
        self.warnings.clear();
        let within = |Fault(why)| Fault(format!("cannot load {}: {why}", path.display()));
        let bytes = match &self.unwritten {
            Some(bytes) => bytes.to_vec(),
            None => read_file(path, MAX_BYTES).map_err(|error| match error.kind() {
                std::io::ErrorKind::NotFound => {
                    Fault(super::source::missing_file(path, "Paths start from the sketch's folder."))
                }
                _ => within(error.into()),
            })?,
        };
        let content = self.decode(bytes, kind, canvas).map_err(within)?;
        Ok(self.content.insert(content).clone())
    }

    fn decode(&mut self, bytes: Vec<u8>, kind: Kind, canvas: &mut Canvas) -> Outcome<Content> {
        Ok(match kind {
            Kind::Picture => {
                checkpoint::reserve(Pixels::decoded_bytes(&bytes))?;
                let pixels = Rc::new(checkpoint::on_worker(move || Pixels::decode(&bytes))??);
                self.pictures
                    .iter()
                    .filter_map(WeakTexture::upgrade)
                    .for_each(|picture| picture.reload(pixels.clone()));
                Content::Picture(pixels)
            }
            Kind::Model => {
                let read = move || model::read(&bytes).map(|model| (PlainMesh::from(model.mesh), model.warnings));
                let (mesh, warnings) = checkpoint::on_worker(read)??;
                let mesh = Mesh::from(mesh);
                canvas.check_fits(&mesh)?;
                self.warnings = warnings;
                self.meshes.values().filter_map(WeakDrawable::upgrade).for_each(|holder| holder.replace(mesh.clone()));
                Content::Model(mesh)
            }
            Kind::Font => {
                let font =
                    Font::new(bytes).ok_or_else(|| Fault("it is not a font\nUse a .ttf or .otf file.".into()))?;
                Content::Font(*self.font.insert(canvas.fonts.set(self.font, font)))
            }
        })
    }
}

impl Assets {
    fn get(
        &mut self,
        path: &Path,
        kind: Kind,
        outputs: &Outputs,
        canvas: &mut Canvas,
    ) -> Outcome<(Content, &mut Entry)> {
        let may_pin = self.entries.len() < MOST_PINNED;
        let entry = self.entries.entry((path.to_owned(), kind)).or_default();
        let stamp = Stamp::of(path);
        let unwritten = outputs.unwritten(path);
        if unwritten.is_none() {
            outputs.guard.note_loaded(path, stamp);
        }
        let is_same_save = entry.unwritten.as_ref().map(Arc::as_ptr) == unwritten.as_ref().map(Arc::as_ptr);
        let known = entry.content.clone().filter(|_| entry.stamp == stamp && is_same_save);
        self.has_news |= known.is_none();
        let content = known.map_or_else(|| entry.load(path, kind, unwritten, canvas), Ok);
        entry.used_this_frame = true;
        entry.is_wanted = true;
        entry.pinned |= self.loaded_by_set_up.is_some() || (content.is_err() && may_pin);
        if let Some(loaded) = &mut self.loaded_by_set_up {
            loaded.push((path.to_owned(), stamp));
        }
        Ok((content?, entry))
    }

    pub fn picture(&mut self, path: &Path, outputs: &Outputs, canvas: &mut Canvas) -> Outcome<Texture> {
        let (Content::Picture(pixels), entry) = self.get(path, Kind::Picture, outputs, canvas)? else {
            unreachable!("entries are by kind")
        };
        let picture = Texture::image(pixels, Some(path.to_owned()));
        entry.pictures.push(picture.downgrade());
        Ok(picture)
    }

    pub fn model_into(
        &mut self,
        holder: &Drawable,
        path: &Path,
        outputs: &Outputs,
        canvas: &mut Canvas,
    ) -> Outcome<()> {
        let (Content::Model(mesh), _) = self.get(path, Kind::Model, outputs, canvas)? else {
            unreachable!("entries are by kind")
        };
        holder.replace(mesh);
        // It follows only the file that it loaded last.
        for ((other, kind), entry) in &mut self.entries {
            entry.meshes.remove(&holder.address());
            entry
                .meshes
                .extend((other == path && *kind == Kind::Model).then(|| (holder.address(), holder.downgrade())));
        }
        Ok(())
    }

    pub fn font(&mut self, path: &Path, outputs: &Outputs, canvas: &mut Canvas) -> Outcome<FontId> {
        let (Content::Font(font), _) = self.get(path, Kind::Font, outputs, canvas)? else {
            unreachable!("entries are by kind")
        };
        Ok(font)
    }

    /// Reads the files that have changed. Returns whether there were any, and what went wrong.
    pub fn refresh(&mut self, canvas: &mut Canvas) -> (bool, Option<Fault>) {
        let (mut changed, mut fault) = (false, None);
        for ((path, kind), entry) in self.entries.iter_mut().filter(|((path, _), entry)| entry.stamp != Stamp::of(path))
        {
            changed = true;
            fault = entry.load(path, *kind, None, canvas).err().or(fault);
        }
        self.has_news |= changed;
        (changed, fault)
    }

    /// The sketch's own write is no reason to reload it.
    pub fn note_written(&mut self, path: &Path) {
        let written = Stamp::of(path);
        for ((other, _), entry) in &mut self.entries {
            if entry.stamp != written && Stamp::of(other) == written {
                entry.stamp = written;
                entry.content = None;
                self.has_news = true;
            }
        }
    }

    pub fn begin_set_up(&mut self) {
        for entry in self.entries.values_mut() {
            entry.pinned = false;
            entry.is_wanted = false;
        }
        self.loaded_by_set_up = Some(Vec::new());
    }

    /// Lets go of the files that nothing needs any more.
    pub fn end_frame(&mut self) {
        let before = self.entries.len();
        self.entries.retain(|_, entry| {
            entry.pictures.retain(|picture| picture.upgrade().is_some());
            entry.meshes.retain(|_, mesh| mesh.upgrade().is_some());
            let held = entry.font.is_some() || !entry.pictures.is_empty() || !entry.meshes.is_empty();
            std::mem::take(&mut entry.used_this_frame) || entry.pinned || held
        });
        self.has_news |= self.entries.len() != before;
    }

    /// What was left out of the files in use. They outlast a save, since that need not load them again.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        const CURE: &str = "The rest was loaded. To have all of it, mend the file or export it again.";
        let mut texts = Vec::new();
        for ((path, _), entry) in self.entries.iter().filter(|(_, entry)| entry.is_wanted) {
            texts.extend(entry.warnings.iter().map(|warning| format!("{}: {warning}\n{CURE}", path.display())));
        }
        texts.sort();
        texts.iter().take(MOST_WARNINGS).map(|text| Diagnostic::new(text, None)).collect()
    }

    pub fn stamps(&mut self) -> impl Iterator<Item = (&Path, Stamp)> {
        self.has_news = false;
        self.entries.iter().map(|((path, _), entry)| (path.as_path(), entry.stamp))
    }
}
