use crate::script::Clock;
use std::time::Instant;

/// The step for a frame that has no frame just before it.
const USUAL_DT: f64 = 1.0 / 60.0;
/// After a hitch, a simulation takes a step that it can survive.
const LONGEST_DT: f64 = 0.25;

/// Gives each frame its time. A frame that fails does not count.
#[derive(Clone)]
pub struct Timekeeper {
    /// `None` follows the wall clock.
    fps: Option<f64>,
    /// Takes the place of the wall clock.
    pub step: Option<f64>,
    /// The time of the next frame, where the host has said.
    pub given: Option<f64>,
    finished: Option<Clock>,
    /// When the last frame began, unless there has been a pause since.
    began: Option<Instant>,
}

impl Timekeeper {
    pub fn new(fps: Option<f64>) -> Self {
        Self { fps, step: None, given: None, finished: None, began: None }
    }

    pub fn reset(&mut self) {
        (self.finished, self.began) = (None, None);
    }

    pub fn go_back_to(&mut self, earlier: &Self) {
        self.finished = earlier.finished;
        self.began = None;
    }

    pub fn pause(&mut self) {
        self.began = None;
    }

    pub fn first(&self) -> Clock {
        Clock { frame: 0, time: 0.0, dt: self.fps.map_or(USUAL_DT, f64::recip) }
    }

    pub fn next(&self, now: Instant) -> Clock {
        let usual = self.following(now);
        self.given.map_or(usual, |time| Clock {
            time,
            dt: self.finished.map_or(usual.dt, |last| (time - last.time).max(0.0)),
            ..usual
        })
    }

    fn following(&self, now: Instant) -> Clock {
        let Some(last) = self.finished else { return self.first() };
        let frame = last.frame + 1;
        match self.fps {
            Some(fps) => Clock { frame, time: frame as f64 / fps, dt: fps.recip() },
            None => {
                let passed = self.began.map(|began| (now - began).as_secs_f64().min(LONGEST_DT));
                let dt = self.step.or(passed).unwrap_or(USUAL_DT);
                Clock { frame, time: last.time + dt, dt }
            }
        }
    }

    pub fn finish(&mut self, clock: Clock, began: Instant) {
        (self.finished, self.began, self.given) = (Some(clock), Some(began), None);
    }

    pub fn frames(&self) -> u64 {
        self.finished.map_or(0, |clock| clock.frame as u64 + 1)
    }
}
