//! Lets long work on a script's behalf be stopped, wherever in the crate it is done.
//!
//! The watcher belongs to the thread, so that plain functions of numbers and meshes need not pass one along.

use std::cell::RefCell;
use std::panic::resume_unwind;
use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// About a millisecond's worth of simple steps, or a few of costly ones.
pub const STEPS_PER_CHECK: usize = 1 << 16;
const WAIT_PER_CHECK: Duration = Duration::from_millis(20);
/// The shader compilers work by recursion.
const WORKER_STACK_BYTES: usize = 256 << 20;

/// The watcher knows the reason, and puts it in the place of this message.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("this was stopped before it finished")]
pub struct Interrupted;

/// Is told how many bytes are about to be allocated, and says whether the work may go on.
pub type Watcher = Rc<dyn Fn(usize) -> bool>;

thread_local! {
    static WATCHER: RefCell<Option<Watcher>> = const { RefCell::new(None) };
}

/// Puts the thread's earlier watcher back when it is dropped.
pub struct Watch(Option<Watcher>);

impl Watch {
    pub fn start(watcher: Watcher) -> Self {
        Self(WATCHER.replace(Some(watcher)))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHER.set(self.0.take());
    }
}

pub fn check() -> Result<(), Interrupted> {
    reserve(0)
}

/// As [`check`], before allocating this much.
pub fn reserve(bytes: usize) -> Result<(), Interrupted> {
    let may_go_on = WATCHER.with_borrow(|watcher| watcher.as_ref().is_none_or(|watcher| watcher(bytes)));
    if may_go_on { Ok(()) } else { Err(Interrupted) }
}

/// For a loop that counts its steps: checks on one in [`STEPS_PER_CHECK`].
#[inline(always)]
pub fn at_step(step: usize) -> Result<(), Interrupted> {
    every(STEPS_PER_CHECK, step)
}

/// As [`at_step`], for slower steps: checks on one in `period`.
#[inline(always)]
pub fn every(period: usize, step: usize) -> Result<(), Interrupted> {
    if step % period == period - 1 { check() } else { Ok(()) }
}

/// For a library call that has no checkpoints: runs it on a thread, which is left to finish alone if the wait is
/// interrupted.
pub fn on_worker<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Interrupted> {
    let (sender, receiver) = channel();
    let worker = std::thread::Builder::new()
        .name("worker".into())
        .stack_size(WORKER_STACK_BYTES)
        .spawn(move || _ = sender.send(work()))
        .map_err(|_| Interrupted)?;
    loop {
        match receiver.recv_timeout(WAIT_PER_CHECK) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => check()?,
            Err(RecvTimeoutError::Disconnected) => resume_unwind(worker.join().expect_err("it ended with no result")),
        }
    }
}
