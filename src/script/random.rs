//! Seeded random numbers and noise.

use crate::digest::digest;
use foldhash::HashMap;
use noise::core::simplex::{simplex_2d, simplex_3d, simplex_4d};
use noise::permutationtable::NoiseHasher;
use std::mem::replace;

#[derive(Clone)]
pub struct Random {
    seed: u64,
    stream: fastrand::Rng,
    lattice: Lattice,
    /// Until the sketch calls `random_seed`, after which there is only the one stream.
    set_up: Option<Box<SetUpStreams>>,
}

/// Each top-level variable's `let` has a stream of its own, and the rest of the set-up shares the one under `None`.
#[derive(Clone, Default)]
struct SetUpStreams {
    current: Option<u64>,
    others: HashMap<Option<u64>, fastrand::Rng>,
}

impl Random {
    /// The sequence that `random_seed` starts.
    pub fn new(seed: u64) -> Self {
        Self { seed, stream: fastrand::Rng::with_seed(digest(seed)), lattice: Lattice(digest(seed)), set_up: None }
    }

    pub fn for_set_up(seed: u64) -> Self {
        Self { stream: stream(seed, digest("setup")), set_up: Some(Box::default()), ..Self::new(seed) }
    }

    /// What the frames go on with. They have a stream of their own, unless the set-up called `random_seed`.
    pub fn for_frames(mut self) -> Self {
        if self.set_up.take().is_some() {
            self.stream = stream(self.seed, 0);
        }
        self
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Before each statement of the set-up. `None` is the shared stream.
    pub fn switch_stream(&mut self, wanted: Option<u64>) {
        let Some(streams) = self.set_up.as_mut().filter(|streams| streams.current != wanted) else { return };
        let next = streams.others.remove(&wanted).unwrap_or_else(|| stream(self.seed, wanted.unwrap_or_default()));
        streams.others.insert(replace(&mut streams.current, wanted), replace(&mut self.stream, next));
    }

    /// At least 0 and less than 1.
    pub fn uniform(&mut self) -> f64 {
        self.stream.f64()
    }

    /// The crate has no noise for one coordinate, and a line through its plane costs twice this.
    #[inline]
    pub fn noise_1d(&self, x: f64) -> f64 {
        let [x] = tamed([x]);
        let cell = x as isize - isize::from(x < 0.0);
        let ramp = |corner: isize| {
            let (away, slope) = (x - corner as f64, self.lattice.hash(&[corner]) as f64 / 127.5 - 1.0);
            (1.0 - away * away).powi(4) * slope * away
        };
        unsigned((ramp(cell) + ramp(cell + 1)) * 3.1)
    }

    #[inline]
    pub fn noise_2d(&self, point: [f64; 2]) -> f64 {
        unsigned(simplex_2d(tamed(point).into(), &self.lattice).0)
    }

    /// With more coordinates the crate's values spread less, so they are scaled to match.
    #[inline]
    pub fn noise_3d(&self, point: [f64; 3]) -> f64 {
        unsigned(simplex_3d(tamed(point).into(), &self.lattice).0 * 1.2)
    }

    #[inline]
    pub fn noise_4d(&self, point: [f64; 4]) -> f64 {
        unsigned(simplex_4d(tamed(point).into(), &self.lattice).0 * 1.45)
    }
}

fn stream(seed: u64, id: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(digest((seed, id)))
}

/// Unlike the crate's own table, this is inlined, needs no setting up, and does not repeat every 256 cells.
#[derive(Clone)]
struct Lattice(u64);

impl NoiseHasher for Lattice {
    #[inline]
    fn hash(&self, cell: &[isize]) -> usize {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = cell.iter().fold(self.0, |mixed, axis| (mixed.rotate_left(23) ^ *axis as u64).wrapping_mul(ODD));
        ((mixed ^ mixed >> 32).wrapping_mul(ODD) >> 56) as usize
    }
}

/// The crate panics on a coordinate that does not fit an integer. The offsets keep whole numbers
/// off the lattice, where the value is always the same.
#[inline]
fn tamed<const N: usize>(point: [f64; N]) -> [f64; N] {
    std::array::from_fn(|axis| if point[axis].abs() < 1e8 { point[axis] } else { far_out(point[axis]) } + [0.37, 0.19, 0.71, 0.53][axis])
}

#[cold]
fn far_out(coordinate: f64) -> f64 {
    if coordinate.is_finite() { coordinate % 1e8 } else { 0.0 }
}

fn unsigned(signed: f64) -> f64 {
    (signed * 0.5 + 0.5).clamp(0.0, 1.0)
}
