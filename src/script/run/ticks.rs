//! Tells running code when to visit the monitor, so that a loop need not count or read a clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(5);
/// Waking the thread is a system call, which would be most of the cost of a light frame.
const TICKS_BEFORE_REST: u32 = 20;

/// Its thread sleeps for as long as no script runs.
pub struct Ticker {
    /// Machine code reads this.
    pub flag: Arc<AtomicBool>,
    /// Without one, a visit is always due.
    thread: Option<Thread>,
}

impl Ticker {
    pub fn new() -> Self {
        let flag = Arc::new(AtomicBool::new(true));
        let watched = Arc::downgrade(&flag);
        let tick = move || {
            let mut unheeded = 0;
            while let Some(was_due) = watched.upgrade().map(|flag| flag.swap(true, Relaxed)) {
                unheeded = if was_due { unheeded + 1 } else { 0 };
                if unheeded > TICKS_BEFORE_REST {
                    thread::park();
                }
                thread::sleep(PERIOD);
            }
        };
        let thread = thread::Builder::new().name("ticker".into()).spawn(tick).ok();
        Self { flag, thread: thread.map(|handle| handle.thread().clone()) }
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        self.flag.load(Relaxed)
    }

    /// Starts the wait for the next tick.
    pub fn wind(&self) {
        if let Some(thread) = &self.thread {
            self.flag.store(false, Relaxed);
            thread.unpark();
        }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.thread.iter().for_each(Thread::unpark);
    }
}
