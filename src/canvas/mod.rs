//! Style, transforms and batching: checks each drawing call and records a [`Frame`].

mod blame;
mod camera;
mod contents;
mod data_buffer;
mod drawable;
mod effect;
mod figures;
mod fonts;
mod footprint;
pub mod frame;
mod ledger;
mod lighting;
mod limits;
mod mesh_draw;
mod paths;
mod planes;
mod raw_draw;
mod recorder;
mod shader;
mod shapes;
pub mod staging;
mod style;
mod targets;
mod text;
mod texture;
mod tiles;
mod transform;

pub use blame::{Blame, Break, Cargo};
pub use camera::{Camera, Orbit, OuterCamera};
pub use data_buffer::{DataBuffer, SavedBuffer, WeakBuffer};
pub use drawable::{Drawable, SavedDrawable, WeakDrawable};
pub use effect::Moment;
pub use fonts::{Font, FontId};
pub use footprint::scattered;
pub use frame::Frame;
pub use ledger::{Ledger, MeshKind, MeshRow, Traffic};
pub use lighting::{Finish, Light, Lights, Spot};
pub use limits::{CanvasError, Limits};
pub use mesh_draw::DrawOptions;
pub use shader::{SavedShader, Setting, Shader, WeakShader};
pub use style::{Align, Anchor, Blend, Filter, Format, Sampling, Settings, Style, Wrap};
pub use targets::{OuterTarget, Readback};
pub use texture::{SavedTexture, Texture, WeakTexture};
pub use transform::Transform;

use crate::geometry::{Attribute, Mesh};
use frame::View;
use glam::Vec2;
use recorder::Recorder;
use strum::VariantArray;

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
    pub transform: Transform,
    /// What filled meshes show.
    pub bound: Option<Texture>,
    pub shader: Option<Shader>,
    pub moment: Moment,
    pub orbit: Orbit,
    /// Attributes that were drawn and not read, each with the id of its program.
    pub unread: Vec<(u64, std::rc::Rc<str>)>,
    pub viewport: Option<Viewport>,
    /// Pixels per unit while there is no viewport.
    pub own_scale: f32,
    /// Whether anything since `begin` has depended on the viewport.
    pub used_viewport: bool,
    pub ledger: Ledger,
    pub fonts: fonts::Fonts,
    /// Recorded, and not yet handed to the GPU.
    pub finished: Vec<Frame>,
    /// To go with the first of those frames, whichever that turns out to be.
    pub bookmarks: Vec<frame::Bookmark>,
    /// Whether the set-up has yet to reach its call of `size`.
    awaits_size: bool,
    limits: Limits,
    recorder: Recorder,
    readback: Box<dyn Readback>,
    fills: paths::Fills,
    /// What the driver is likely to need for this frame's polygons and strokes.
    path_bytes: usize,
    lens: Option<camera::Lens>,
    kept: effect::Kept,
    figures: figures::Figures,
    planes: planes::Planes,
    tiling: tiles::Tiling,
    /// While a text is drawn, the box that a material's `uv` runs across.
    text_box: Option<paths::Bounds>,
    scaler: swash::scale::ScaleContext,
    atlas: Option<text::Atlas>,
    /// With their bytes in all, as last counted.
    fbos: (Vec<std::sync::Weak<frame::SurfaceInfo>>, u64),
}

impl Canvas {
    pub fn new(limits: Limits, readback: Box<dyn Readback>) -> Self {
        Self {
            settings: Settings::default(),
            transform: Transform::default(),
            bound: None,
            shader: None,
            moment: Moment::default(),
            orbit: Orbit::default(),
            unread: Vec::new(),
            lens: None,
            kept: Default::default(),
            figures: Default::default(),
            planes: Default::default(),
            tiling: Default::default(),
            text_box: None,
            viewport: None,
            own_scale: 1.0,
            used_viewport: false,
            ledger: Ledger::default(),
            fonts: fonts::Fonts::new(),
            finished: Vec::new(),
            bookmarks: Vec::new(),
            awaits_size: false,
            limits,
            recorder: Recorder::default(),
            readback,
            fills: Default::default(),
            path_bytes: 0,
            scaler: Default::default(),
            atlas: None,
            fbos: Default::default(),
        }
    }

    /// The line of the sketch that is drawing.
    #[inline(always)]
    pub fn set_line(&mut self, line: u16) {
        self.recorder.line = line;
    }

    /// It is filled in for as long as there is one.
    pub fn blame(&mut self) -> &mut Option<Blame> {
        &mut self.recorder.blame
    }

    pub fn begin(&mut self, settings: Settings) {
        (self.settings, self.transform, self.used_viewport) = (settings, Transform::default(), false);
        (self.shader, self.lens, self.text_box) = (None, None, None);
        self.awaits_size = false;
        self.kept.scene_changed();
    }

    pub fn finish(&mut self) -> Frame {
        // This can only fail in a frame that is at a limit, and has no line left to blame.
        self.flush_fills().ok();
        self.path_bytes = 0;
        self.bound = None;
        self.planes = Default::default();
        self.tiling = Default::default();
        self.recorder.finish(self.view())
    }

    /// Stops relying on anything recorded so far, since some of it will not be played.
    pub fn forget_recordings(&mut self) {
        (self.atlas, self.kept, self.figures) = Default::default();
        self.recorder.forget_reads();
    }

    pub fn check_fits(&self, mesh: &Mesh) -> Result<(), CanvasError> {
        Attribute::VARIANTS
            .iter()
            .try_for_each(|attribute| self.limits.check_words(*attribute, mesh.words(*attribute).len()))?;
        mesh.named.values().try_for_each(|named| self.limits.check_numbers(named.values.values().len()))
    }

    /// For a script, which from then on may depend on it.
    pub fn read_size(&mut self) -> Vec2 {
        if self.awaits_size {
            return glam::UVec2::from(Viewport::DEFAULT_POINTS).as_vec2();
        }
        self.used_viewport |= self.settings.fixed_size.is_none();
        self.view().size
    }

    /// Makes what comes before `set_size` the same in any window. Text is made sharp for the size, if that is known.
    pub fn await_size(&mut self, size: Option<Vec2>) {
        if let Some(size) = size {
            // One that is not possible is reported at its call.
            self.set_size(size).ok();
        }
        self.awaits_size = true;
    }

    pub fn set_size(&mut self, size: Vec2) -> Result<(), CanvasError> {
        let (size, most) = (size.round(), self.limits.texture_side);
        if !size.to_array().iter().all(|side| (1.0..=most as f32).contains(side)) {
            return Err(CanvasError::Size { width: size.x, height: size.y, most });
        }
        self.settings.fixed_size = Some(size);
        self.awaits_size = false;
        self.kept.scene_changed();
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
                (fixed.unwrap_or(Vec2::new(width as f32, height as f32)), self.own_scale)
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
