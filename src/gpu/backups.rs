//! The canvas and the Fbos as they were at a bookmark, or before a frame that is being sent in pieces.
//!
//! During such a frame the canvas's copy is shown, and all are put back if it is stopped.

use super::encoder::Encoder;
use super::painter::Painter;
use super::painting::Painting;
use super::programs::Copying;
use super::target::Target;
use crate::canvas::Frame;
use crate::canvas::frame::{Surface, View};
use foldhash::HashMap;

#[derive(Default)]
pub struct Backups {
    /// The painting's fields, and a copy of its pixels.
    canvas: Option<(Painting, Target)>,
    fbos: HashMap<u64, (Surface, Target)>,
    /// The last frame's copies by id, since one heavy frame is usually followed by another.
    spare: HashMap<u64, Target>,
}

impl Backups {
    fn copy(&mut self, id: u64, source: &Target, painter: &Painter, encoder: &mut Encoder) -> Target {
        let view = View { multisampled: false, ..source.view };
        let spare = self.spare.remove(&id).filter(|spare| spare.view == view);
        let mut copy = spare.unwrap_or_else(|| Target::new(&painter.gpu, &painter.pipelines, view, source.format()));
        copy.straight = source.straight;
        copy.opacity.set(source.opacity.get());
        let texture = source.texture.texture();
        encoder.copy_texture_to_texture(
            texture.as_image_copy(),
            copy.texture.texture().as_image_copy(),
            texture.size(),
        );
        copy
    }

    pub fn keep_canvas(&mut self, painting: &Painting, painter: &Painter, encoder: &mut Encoder) {
        let copy = self.copy(Frame::CANVAS, &painting.target, painter, encoder);
        self.canvas = Some((painting.clone(), copy));
    }

    pub fn keep_fbo(&mut self, fbo: &Surface, painter: &mut Painter, encoder: &mut Encoder) {
        if !self.fbos.contains_key(&fbo.id) {
            let source = painter.surfaces.target(fbo, &painter.pipelines).clone();
            let copy = self.copy(fbo.id, &source, painter, encoder);
            self.fbos.insert(fbo.id, (fbo.clone(), copy));
        }
    }

    pub fn canvas(&self) -> Option<&Target> {
        self.canvas.as_ref().map(|(_, copy)| copy)
    }

    pub fn restore(&mut self, painting: &mut Painting, painter: &mut Painter, encoder: &mut Encoder) {
        if let Some((before, copy)) = self.canvas.take() {
            *painting = before;
            painting.target.fill_from(&copy, Copying::Exact, &mut painter.pipelines, encoder);
        }
        self.paint_fbos_back(painter, encoder);
        self.fbos.clear();
    }

    /// Keeps the copies, for a probe whose changes will be thrown away.
    pub fn paint_fbos_back(&self, painter: &mut Painter, encoder: &mut Encoder) {
        for (fbo, copy) in self.fbos.values() {
            let target = painter.surfaces.open(fbo, copy.straight, false, &mut painter.pipelines, encoder);
            target.fill_from(copy, Copying::Exact, &mut painter.pipelines, encoder);
        }
    }

    /// At the end of each frame.
    pub fn release(&mut self) {
        self.spare.clear();
        self.spare.extend(self.canvas.take().map(|(_, copy)| (Frame::CANVAS, copy)));
        self.spare.extend(self.fbos.drain().map(|(id, (_, copy))| (id, copy)));
    }
}
