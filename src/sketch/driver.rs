//! Runs a session on the caller's thread or on one of its own.

use super::playback::SharedPlayback;
use crate::canvas::Readback;
use crate::canvas::frame::{Probe, Surface};
use crate::geometry::pixels::Pixels;
use crate::live::{Request, STACK_BYTES, Session, Setup, Update, Wake};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

/// After one reading of an Fbo another often follows, so the host stays this long to answer it.
const LINGER: Duration = Duration::from_millis(8);

/// The script's thread has ended, which only a fault in kiln-live can bring about.
pub struct Crashed;

pub type Visit = Box<dyn FnOnce(&mut Session) + Send>;

pub enum Errand {
    Advance(Box<Request>),
    Visit(Visit),
    Wake,
}

pub enum Reply {
    /// The GPU is still at it, so the host must be woken to carry on.
    Unfinished,
    Read(Result<Pixels, String>),
}

pub enum Message {
    Finished(Box<Update>),
    Read(Probe, Sender<Reply>),
}

/// The script thread's way to the host's.
#[derive(Clone)]
struct Mailbox(Sender<Message>, Wake);

impl Mailbox {
    fn post(&self, message: Message) -> bool {
        self.0.send(message).inspect(|()| self.1()).is_ok()
    }
}

impl Readback for Mailbox {
    fn read(&mut self, probe: Probe) -> Result<Pixels, String> {
        let (reply, answer) = channel();
        self.post(Message::Read(probe, reply));
        loop {
            match answer.recv().map_err(|_| "the sketch has been closed")? {
                Reply::Unfinished => self.1(),
                Reply::Read(pixels) => return pixels,
            }
        }
    }
}

/// An Fbo that the script is waiting for.
pub struct Reading {
    surface: Surface,
    reply: Sender<Reply>,
}

pub enum Driver {
    Inline {
        session: Box<Session>,
        finished: Option<Box<Update>>,
    },
    Threaded {
        requests: Sender<Errand>,
        messages: Receiver<Message>,
        playback: SharedPlayback,
        reading: Option<Reading>,
        busy: bool,
    },
}

impl Driver {
    pub fn inline(setup: Setup, playback: SharedPlayback) -> Self {
        Self::Inline { session: Box::new(Session::new(setup, Box::new(playback))), finished: None }
    }

    pub fn threaded(setup: Setup, playback: SharedPlayback, wake: Wake) -> Self {
        let ((requests, incoming), (outgoing, messages)) = (channel(), channel());
        let serve = move || {
            let mailbox = Mailbox(outgoing, wake);
            let mut session = Session::new(setup, Box::new(mailbox.clone()));
            for errand in incoming {
                match errand {
                    Errand::Advance(request) => _ = mailbox.post(Message::Finished(session.advance(*request).into())),
                    Errand::Visit(visit) => visit(&mut session),
                    Errand::Wake => mailbox.1(),
                }
            }
        };
        // If no thread can be had, the channels close and `take` says so.
        std::thread::Builder::new().name("script".into()).stack_size(STACK_BYTES).spawn(serve).ok();
        Self::Threaded { requests, messages, playback, reading: None, busy: false }
    }

    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Threaded { busy: true, .. })
    }

    /// Whether the GPU is part of the way through an Fbo that the script wants to read.
    pub fn is_reading(&self) -> bool {
        matches!(self, Self::Threaded { reading: Some(_), .. })
    }

    /// The host is woken from the script's thread, since it may hold a lock that its `wake` takes.
    pub fn wake_host(&self) {
        if let Self::Threaded { requests, busy: false, .. } = self {
            requests.send(Errand::Wake).ok();
        }
    }

    pub fn ask(&mut self, request: Request) {
        match self {
            Self::Inline { session, finished } => *finished = Some(session.advance(request).into()),
            Self::Threaded { requests, busy, .. } => *busy = requests.send(Errand::Advance(request.into())).is_ok(),
        }
    }

    /// In the middle of a frame, it is dropped instead.
    pub fn visit(&mut self, visit: Visit) {
        match self {
            Self::Inline { session, .. } => visit(session),
            Self::Threaded { busy: true, .. } => {}
            Self::Threaded { requests, .. } => _ = requests.send(Errand::Visit(visit)),
        }
    }

    /// The answer to the last request, if it has not been taken and is ready in time. Meanwhile
    /// this reads Fbos for the script, so all earlier answers must have been played.
    pub fn take(&mut self, patience: Duration) -> Result<Option<Update>, Crashed> {
        let (messages, playback, reading, busy) = match self {
            Self::Inline { finished, .. } => return Ok(finished.take().map(|update| *update)),
            Self::Threaded { messages, playback, reading, busy, .. } => (messages, playback, reading, busy),
        };
        let began = Instant::now();
        let mut patience = patience;
        loop {
            if let Some(Reading { surface, reply }) = reading {
                let left = patience.saturating_sub(began.elapsed());
                let Some(pixels) = playback.borrow_mut().read(surface, Some(left)) else {
                    reply.send(Reply::Unfinished).ok();
                    return Ok(None);
                };
                reply.send(Reply::Read(pixels)).ok();
                *reading = None;
                patience = patience.max(LINGER);
                if began.elapsed() > patience {
                    return Ok(None);
                }
            }
            match messages.recv_timeout(patience.saturating_sub(began.elapsed())) {
                Ok(Message::Finished(update)) => {
                    *busy = false;
                    return Ok(Some(*update));
                }
                Ok(Message::Read(probe, reply)) => {
                    *reading = Some(Reading { surface: playback.borrow_mut().queue_probe(probe), reply });
                }
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => return Err(Crashed),
            }
        }
    }
}
