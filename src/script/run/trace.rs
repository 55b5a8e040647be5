//! The lines that a timed program is on, and the thread that looks at them now and then.

use foldhash::HashMap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const PERIOD: Duration = Duration::from_micros(200);

/// Machine code writes this as [`Trace::note`] does.
pub struct Trace {
    pub level: AtomicU32,
    /// The running statement at each call level, or 0.
    pub lines: [AtomicU32; Self::DEEPEST + 2],
}

impl Default for Trace {
    fn default() -> Self {
        Self { level: 0.into(), lines: std::array::from_fn(|_| 0.into()) }
    }
}

impl Trace {
    /// Deeper calls share this level.
    pub const DEEPEST: usize = 62;

    pub fn note(&self, line: u16, level: usize) {
        let level = level.min(Self::DEEPEST);
        self.lines[level].store(line.into(), Relaxed);
        // A call by way of `map` skips a level, which must not keep an earlier call's line.
        self.lines[level + 1].store(0, Relaxed);
        self.level.store(level as u32, Relaxed);
    }

    pub fn clear(&self) {
        self.lines.iter().for_each(|line| line.store(0, Relaxed));
    }

    fn stack(&self) -> Vec<u16> {
        let levels = &self.lines[..=self.level.load(Relaxed) as usize];
        levels.iter().map(|line| line.load(Relaxed) as u16).filter(|line| *line != 0).collect()
    }
}

/// How often each stack of lines was seen, outermost line first.
pub type Samples = HashMap<Vec<u16>, u32>;

/// Its thread ends when it is dropped.
pub struct Sampler(Arc<Mutex<Samples>>);

impl Sampler {
    pub fn start(trace: Arc<Trace>) -> Self {
        let samples = Arc::<Mutex<Samples>>::default();
        let wanted = Arc::downgrade(&samples);
        let sample = move || {
            while let Some(samples) = wanted.upgrade() {
                std::thread::sleep(PERIOD);
                if let Some(stack) = Some(trace.stack()).filter(|stack| !stack.is_empty()) {
                    *samples.lock().unwrap_or_else(PoisonError::into_inner).entry(stack).or_default() += 1;
                }
            }
        };
        // With no thread there are no samples, and the sketch runs all the same.
        std::thread::Builder::new().name("sampler".into()).spawn(sample).ok();
        Self(samples)
    }

    pub fn take(&self) -> Samples {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
