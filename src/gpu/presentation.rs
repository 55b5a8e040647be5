//! What is shown when that is not simply the painting: a part of it, or the last frame's wireframes.

use super::encoder::Encoder;
use super::load::Ground;
use super::pace::Pace;
use super::painter::Painter;
use super::pieces::{Cursor, Cutter};
use super::target::Target;
use crate::canvas::Frame;
use crate::canvas::frame::{Draw, Pass, View};
use crate::geometry::Rgba;
use std::time::{Duration, Instant};

/// A replay that takes longer shows as far as it has got, and goes on for a moment at each later call.
const FIRST_PATIENCE: Duration = Duration::from_millis(250);
const LATER_PATIENCE: Duration = Duration::from_millis(10);

/// How the overlay shows a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wireframe {
    #[default]
    Off,
    OnTop,
    Only,
}

/// The picture to start from.
pub struct Source<'a> {
    pub target: &'a Target,
    pub backdrop: Rgba,
    /// The part of it that is in sight.
    pub view: View,
}

/// The wireframes of one frame.
struct Replay {
    /// For each of the frame's draws on the canvas, and then for shapes.
    wanted: Vec<Wireframe>,
    passes: Vec<Pass>,
    cursor: Cursor,
}

#[derive(Default)]
pub struct Presentation {
    target: Option<Target>,
    /// The last frame that painted the canvas.
    shown: Option<Frame>,
    /// Whether the painter still has its shapes and placements.
    is_loaded: bool,
    replay: Option<Replay>,
}

fn canvas_draws(frame: &Frame) -> impl Iterator<Item = &Draw> + Clone {
    frame.canvas_passes().flat_map(|pass| &pass.draws)
}

fn passes_for(frame: &Frame, wanted: &[Wireframe], backdrop: Rgba, painter: &Painter) -> Vec<Pass> {
    let except = |left_out| {
        canvas_draws(frame).zip(wanted).filter(move |(_, wanted)| **wanted != left_out).map(|(draw, _)| draw.clone())
    };
    let mut wires: Vec<_> = except(Wireframe::Off).collect();
    if !painter.gpu.device.features().contains(wgpu::Features::POLYGON_MODE_LINE) {
        // A device that cannot outline triangles shows the wires where they would be without the program.
        wires.iter_mut().filter_map(|draw| draw.mesh.as_mut()).for_each(|mesh| mesh.feed = None);
    }
    let wires = Pass { wires: true, draws: wires, ..Pass::default() };
    let Some((of_shapes, _)) = wanted.split_last().filter(|(_, draws)| draws.contains(&Wireframe::Only)) else {
        return vec![wires];
    };
    // The wires are pale, so with nothing else to show they get a dark ground.
    let clear = Some(if *of_shapes == Wireframe::Only { Frame::BLANK } else { backdrop });
    vec![Pass { clear, clears_depth: true, draws: except(Wireframe::Only).collect(), ..Pass::default() }, wires]
}

impl Presentation {
    /// After each frame that has been played.
    pub fn show(&mut self, frame: Frame) {
        self.is_loaded = frame.canvas_passes().any(Pass::paints);
        if self.is_loaded {
            self.shown = Some(frame);
        }
        self.replay = None;
    }

    /// The painter has been given other shapes and placements.
    pub fn unload(&mut self) {
        self.is_loaded = false;
    }

    pub fn is_unfinished(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.cursor.pass < replay.passes.len())
    }

    /// What `wireframe_of` asks for by mesh id (`None` for shapes), unless that is no wireframe at all.
    pub fn wanted(&self, wireframe_of: impl Fn(Option<u64>) -> Wireframe) -> Option<Vec<Wireframe>> {
        let draws = canvas_draws(self.shown.as_ref()?);
        let wanted = draws.map(|draw| wireframe_of(draw.mesh.as_ref().and_then(|mesh| mesh.source)));
        wanted.clone().any(|wanted| wanted != Wireframe::Off).then(|| wanted.chain([wireframe_of(None)]).collect())
    }

    /// The wireframes as far as they have been drawn.
    pub fn latest_wireframes(&self) -> Option<wgpu::TextureView> {
        self.replay.as_ref().and(self.target.as_ref()).map(|target| target.texture.clone())
    }

    pub fn plain(&mut self, source: Source, painter: &mut Painter) -> wgpu::TextureView {
        self.replay = None;
        if source.view.size == source.target.view.size && source.view.scale == source.target.view.scale {
            self.target = None;
            return source.target.texture.clone();
        }
        self.copy(&source, painter).texture.clone()
    }

    fn copy(&mut self, source: &Source, painter: &mut Painter) -> &Target {
        self.target.take_if(|target| target.view != source.view);
        let target = self
            .target
            .get_or_insert_with(|| Target::new(&painter.gpu, &painter.pipelines, source.view, super::FORMAT));
        let mut encoder = Encoder::new(&painter.gpu);
        target.copy_from(source.target, source.backdrop, &mut painter.pipelines, &mut encoder);
        encoder.submit();
        target
    }

    /// `wanted` is from [`Presentation::wanted`]. The wires are drawn on a copy, so they never reach the painting.
    pub fn with_wireframes(
        &mut self,
        wanted: Vec<Wireframe>,
        source: Source,
        painter: &mut Painter,
        pace: &mut Pace,
    ) -> wgpu::TextureView {
        self.replay.take_if(|replay| replay.wanted != wanted);
        let deadline = Instant::now() + if self.replay.is_none() { FIRST_PATIENCE } else { LATER_PATIENCE };
        if self.replay.is_none() {
            self.copy(&source, painter);
            pace.forget_shaders();
        }
        let frame = self.shown.as_ref().expect("wireframes are wanted only of a frame");
        let target = self.target.as_ref().expect("a replay starts with a copy");
        let mut is_first = self.replay.is_none();
        let replay = self.replay.get_or_insert_with(|| Replay {
            passes: passes_for(frame, &wanted, source.backdrop, painter),
            wanted,
            cursor: Cursor::default(),
        });
        // A failure of the device is reported with the next frame.
        while replay.cursor.pass < replay.passes.len()
            && pace.wait_until(usize::from(is_first), Some(deadline)).unwrap_or(false)
        {
            if !std::mem::replace(&mut self.is_loaded, true) {
                painter.load(frame);
            }
            let canvas = Ground::of(target.view);
            let piece = Cutter { passes: &replay.passes, frame, canvas, pace }.cut(&mut replay.cursor);
            let mut encoder = Encoder::new(&painter.gpu);
            for stretch in &piece.stretches {
                painter.play(&replay.passes[stretch.pass], stretch, &frame.shapes, target, None, &mut encoder);
            }
            pace.submit(encoder, piece.tally);
            is_first = false;
            if Instant::now() >= deadline {
                break;
            }
        }
        target.texture.clone()
    }
}
