//! Style, transforms and batching: checks each drawing call and records a [`Frame`].

mod drawable;
pub mod frame;
mod ledger;
mod limits;
mod mesh_draw;
mod recorder;
mod shapes;
mod style;

pub use drawable::{Drawable, SavedDrawable, WeakDrawable};
pub use frame::Frame;
pub use ledger::{Ledger, MeshKind, MeshRow, Traffic};
pub use limits::{CanvasError, Limits};
pub use mesh_draw::DrawOptions;
pub use style::{Blend, Settings, Style};

use frame::View;
use glam::{DAffine2, Vec2};
use recorder::Recorder;

/// The room that the host has for the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// Pixels per point: 2 on a typical high-density display.
    pub scale: f32,
}

impl Viewport {
    /// The size in points of a canvas that nothing has given a size.
    pub const DEFAULT_POINTS: [u32; 2] = [800, 600];
}

pub struct Canvas {
    pub settings: Settings,
    pub transform: DAffine2,
    pub viewport: Option<Viewport>,
    pub ledger: Ledger,
    limits: Limits,
    recorder: Recorder,
}

impl Canvas {
    pub fn new(limits: Limits) -> Self {
        Self {
            settings: Settings::default(),
            transform: DAffine2::IDENTITY,
            viewport: None,
            ledger: Ledger::default(),
            limits,
            recorder: Recorder::default(),
        }
    }

    pub fn begin(&mut self, settings: Settings) {
        self.settings = settings;
        self.transform = DAffine2::IDENTITY;
    }

    pub fn finish(&mut self) -> Frame {
        self.recorder.finish(self.view())
    }

    pub fn set_size(&mut self, size: Vec2) -> Result<(), CanvasError> {
        let (size, most) = (size.round(), self.limits.texture_side);
        if !size.to_array().iter().all(|side| (1.0..=most as f32).contains(side)) {
            return Err(CanvasError::Size { width: size.x, height: size.y, most });
        }
        self.settings.fixed_size = Some(size);
        Ok(())
    }

    pub fn view(&self) -> View {
        self.view_with(self.settings)
    }

    pub fn view_with(&self, settings: Settings) -> View {
        let fixed = settings.fixed_size;
        let (size, scale) = match self.viewport {
            None => {
                let [width, height] = Viewport::DEFAULT_POINTS;
                (fixed.unwrap_or(Vec2::new(width as f32, height as f32)), 1.0)
            }
            Some(Viewport { width, height, scale }) => {
                let pixels = Vec2::new(width as f32, height as f32).max(Vec2::ONE);
                match fixed {
                    Some(size) => (size, (pixels / size).min_element()),
                    None => {
                        // A scale that is not a sensible number must not reach the GPU.
                        let scale = if scale >= 0.1 { scale.min(16.0) } else { 1.0 };
                        ((pixels / scale).ceil(), scale)
                    }
                }
            }
        };
        View {
            size,
            scale: scale.min(self.limits.texture_side as f32 / size.max_element()),
            multisampled: settings.smooth.unwrap_or(self.limits.smooth_by_default),
        }
    }
}
