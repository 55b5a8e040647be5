//! The canvas's pixels, which last from frame to frame and through resizes.

use super::encoder::Encoder;
use super::painter::Painter;
use super::target::Target;
use super::{FORMAT, Gpu};
use crate::canvas::Frame;
use crate::canvas::frame::View;
use crate::geometry::Rgba;

/// While paint lasts its texture only grows, so that shrinking a window and restoring it loses
/// nothing. The next frame that wipes it gets a texture of just the right size.
#[derive(Clone)]
pub struct Painting {
    pub target: Target,
    /// The last wipe, which also fills whatever area is added.
    pub backdrop: Rgba,
    /// Whether the paint has been scaled up since the last wipe.
    stretched: bool,
}

fn last_wipe(frame: &Frame) -> Option<Rgba> {
    frame.canvas_passes().rev().find_map(|pass| pass.clear)
}

impl Painting {
    pub fn new(painter: &Painter, view: View, encoder: &mut Encoder) -> Self {
        let target = Target::new(&painter.gpu, &painter.pipelines, view, FORMAT);
        drop(target.begin(encoder, Some(Frame::BLANK), None, None));
        Self { target, backdrop: Frame::BLANK, stretched: false }
    }

    /// That of the target which the frame will be painted on.
    pub fn view_for(&self, frame: &Frame, gpu: &Gpu) -> View {
        if last_wipe(frame).is_some() { frame.view } else { self.grown_to(frame.view, gpu.texture_side()) }
    }

    pub fn prepare_for(&mut self, frame: &Frame, painter: &mut Painter, encoder: &mut Encoder) {
        let wipe = last_wipe(frame);
        let view = self.view_for(frame, &painter.gpu);
        if view != self.target.view {
            let target = Target::new(&painter.gpu, &painter.pipelines, view, FORMAT);
            if wipe.is_none() {
                target.copy_from(&self.target, self.backdrop, &mut painter.pipelines, encoder);
            }
            self.stretched |= view.scale > self.target.view.scale;
            self.target = target;
        }
        if let Some(color) = wipe {
            (self.backdrop, self.stretched) = (color, false);
        }
    }

    fn grown_to(&self, wanted: View, longest_side: u32) -> View {
        let now = self.target.view;
        let size = now.size.max(wanted.size);
        let scale = match wanted.scale > now.scale {
            // Each stretch blurs a little, so a window that is dragged larger takes few, big steps.
            true if self.stretched => wanted.scale.max(now.scale * 1.5),
            true => wanted.scale,
            false => now.scale,
        };
        View { size, scale: scale.min(longest_side as f32 / size.max_element()), ..wanted }
    }
}
