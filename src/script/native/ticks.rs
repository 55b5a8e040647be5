//! Tells machine code when to visit the monitor, so that a loop need not count or read a clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(5);

/// Its thread sleeps for as long as no script runs.
pub struct Ticker {
    /// Machine code reads this.
    pub is_due: Arc<AtomicBool>,
    thread: Thread,
}

impl Ticker {
    pub fn new() -> Option<Self> {
        let is_due = Arc::new(AtomicBool::new(true));
        let watched = Arc::downgrade(&is_due);
        let tick = move || {
            while watched.upgrade().inspect(|is_due| is_due.store(true, Relaxed)).is_some() {
                thread::park();
                thread::sleep(PERIOD);
            }
        };
        Some(Self { is_due, thread: thread::Builder::new().name("ticker".into()).spawn(tick).ok()?.thread().clone() })
    }

    /// After a visit.
    #[inline]
    pub fn wind(&self) {
        if self.is_due.load(Relaxed) {
            self.is_due.store(false, Relaxed);
            self.thread.unpark();
        }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.thread.unpark();
    }
}
