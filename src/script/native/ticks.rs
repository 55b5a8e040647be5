//! Tells machine code when to visit the monitor, so that a loop need not count or read a clock.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::{self, Thread};
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(5);

pub static TICKS: AtomicU64 = AtomicU64::new(0);

/// It sleeps for as long as no one is waiting for a tick.
static TICKER: LazyLock<Option<Thread>> = LazyLock::new(|| {
    let tick = || {
        loop {
            thread::park();
            thread::sleep(PERIOD);
            TICKS.fetch_add(1, Relaxed);
        }
    };
    thread::Builder::new().name("ticker".into()).spawn(tick).ok().map(|handle| handle.thread().clone())
});

pub fn are_available() -> bool {
    TICKER.is_some()
}

/// The count after the next tick, which is sure to come.
#[inline]
pub fn next() -> u64 {
    /// The highest count that the ticker has been woken for.
    static ASKED: AtomicU64 = AtomicU64::new(0);
    let next = TICKS.load(Relaxed) + 1;
    if ASKED.load(Relaxed) < next {
        ASKED.fetch_max(next, Relaxed);
        TICKER.iter().for_each(Thread::unpark);
    }
    next
}
