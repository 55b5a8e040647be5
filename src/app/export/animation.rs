//! GIFs. Their times are in hundredths of a second.

use crate::Failure;
use image::RgbaImage;
use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

/// Browsers show a frame with a shorter delay for a tenth of a second.
const SHORTEST_DELAY: u64 = 2;
/// From 1, the best colours, to 30, the quickest.
const QUANTISER_SPEED: i32 = 10;

pub struct Animation {
    encoder: gif::Encoder<BufWriter<File>>,
    fps: f64,
    frames: u32,
    /// A frame and its start. It is held until the next shows how long it lasts.
    held: Option<(RgbaImage, u64)>,
}

impl Animation {
    pub fn new(path: &Path, (width, height): (u32, u32), fps: f64) -> Result<Self, Failure> {
        let mut encoder =
            gif::Encoder::new(BufWriter::new(File::create(path)?), width.try_into()?, height.try_into()?, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, fps, frames: 0, held: None })
    }

    fn now(&self) -> f64 {
        f64::from(self.frames) * 100.0 / self.fps
    }

    pub fn add(&mut self, picture: RgbaImage) -> Result<(), Failure> {
        // Past 50 a second, the first frame in each fiftieth is kept.
        let start = if self.fps > 50.0 {
            (self.now() + 1e-6) as u64 / SHORTEST_DELAY * SHORTEST_DELAY
        } else {
            self.now().round() as u64
        };
        self.frames += 1;
        if self.held.as_ref().is_some_and(|(_, held)| *held == start) {
            return Ok(());
        }
        self.write_held(start)?;
        self.held = Some((picture, start));
        Ok(())
    }

    fn write_held(&mut self, end: u64) -> Result<(), Failure> {
        let Some((mut picture, start)) = self.held.take() else { return Ok(()) };
        // A pixel of a GIF is clear or opaque.
        picture.pixels_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| pixel.0 = [0; 4]);
        // Each frame has a palette of its own, so a colour that first appears late is kept.
        let mut frame =
            gif::Frame::from_rgba_speed(picture.width() as u16, picture.height() as u16, &mut picture, QUANTISER_SPEED);
        frame.delay = end.saturating_sub(start).clamp(SHORTEST_DELAY, u16::MAX.into()) as u16;
        frame.dispose = gif::DisposalMethod::Background;
        Ok(self.encoder.write_frame(&frame)?)
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.write_held(self.now().round() as u64)?;
        Ok(self.encoder.into_inner()?.into_inner()?.sync_all()?)
    }
}
