//! Runs a session on the caller's thread or on one of its own.

use crate::live::{Request, STACK_BYTES, Session, Setup, Update, Wake};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// The script's thread has ended, which only a fault in kiln-live can bring about.
pub struct Crashed;

pub enum Driver {
    Inline { session: Box<Session>, finished: Option<Box<Update>> },
    Threaded { requests: Sender<Request>, updates: Receiver<Update>, busy: bool },
}

impl Driver {
    pub fn inline(setup: Setup) -> Self {
        Self::Inline { session: Box::new(Session::new(setup)), finished: None }
    }

    pub fn threaded(setup: Setup, wake: Wake) -> Self {
        let ((requests, incoming), (outgoing, updates)) = (channel(), channel());
        let serve = move || {
            let mut session = Session::new(setup);
            while let Ok(request) = incoming.recv()
                && outgoing.send(session.advance(request)).is_ok()
            {
                wake();
            }
        };
        // If no thread can be had, the channels close and `take` says so.
        std::thread::Builder::new().name("script".into()).stack_size(STACK_BYTES).spawn(serve).ok();
        Self::Threaded { requests, updates, busy: false }
    }

    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Threaded { busy: true, .. })
    }

    pub fn ask(&mut self, request: Request) {
        match self {
            Self::Inline { session, finished } => *finished = Some(session.advance(request).into()),
            Self::Threaded { requests, busy, .. } => *busy = requests.send(request).is_ok(),
        }
    }

    /// The answer to the last request, if it has not been taken and is ready in time.
    pub fn take(&mut self, patience: Duration) -> Result<Option<Update>, Crashed> {
        match self {
            Self::Inline { finished, .. } => Ok(finished.take().map(|update| *update)),
            Self::Threaded { updates, busy, .. } => match updates.recv_timeout(patience) {
                Ok(update) => {
                    *busy = false;
                    Ok(Some(update))
                }
                Err(RecvTimeoutError::Timeout) => Ok(None),
                Err(RecvTimeoutError::Disconnected) => Err(Crashed),
            },
        }
    }
}
