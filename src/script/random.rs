//! Seeded random numbers and noise.

use crate::digest::digest;
use noise::{NoiseFn, Simplex};

#[derive(Clone)]
pub struct Random {
    seed: u64,
    stream: fastrand::Rng,
    noise: Simplex,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { seed, stream: fastrand::Rng::with_seed(digest(seed)), noise: Simplex::new(digest(seed) as u32) }
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Starts the stream that belongs to `id`. What other streams have drawn has no effect on it.
    pub fn start_stream(&mut self, id: u64) {
        self.stream.seed(digest((self.seed, id)));
    }

    /// At least 0 and less than 1.
    pub fn uniform(&mut self) -> f64 {
        self.stream.f64()
    }

    /// From 0 to 1, at a point with one to four coordinates.
    pub fn noise(&self, point: &[f64]) -> f64 {
        // The crate panics on a coordinate that does not fit an integer. The offsets keep whole
        // numbers off the lattice, where the value is always the same.
        let at = |axis: usize| {
            let coordinate = point.get(axis).copied().filter(|c| c.is_finite()).unwrap_or(0.0);
            coordinate % 1e8 + [0.37, 0.19, 0.71, 0.53][axis]
        };
        // With more coordinates the crate's values spread less, so they are scaled to match.
        let signed = match point.len() {
            ..=2 => self.noise.get([at(0), at(1)]),
            3 => self.noise.get([at(0), at(1), at(2)]) * 1.2,
            _ => self.noise.get([at(0), at(1), at(2), at(3)]) * 1.45,
        };
        (signed * 0.5 + 0.5).clamp(0.0, 1.0)
    }
}
