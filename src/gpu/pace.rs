//! Keeps track of what the GPU has in hand, and learns from its timing how much to put in a piece.

use super::encoder::Encoder;
use super::load::Kind;
use super::{Gpu, GpuError};
use foldhash::HashMap;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How long a piece should take. The window's own drawing has to queue behind one.
const PIECE: Duration = Duration::from_millis(60);
/// The most by which one timing can change the size of a piece.
const MOST_GROWTH: f64 = 64.0;
/// The allowances of known work that are safe in one submission, however fast the device has been.
const MOST_KNOWN: f64 = 4.0;
const LEAST_TRUST: f64 = 1.0 / 16.0;

/// The estimated work in a piece, by kind.
pub type Tally = SmallVec<[(Kind, f64); 2]>;

struct Sent {
    index: wgpu::SubmissionIndex,
    at: Instant,
    is_done: Arc<AtomicBool>,
    tally: Tally,
}

pub struct Pace {
    gpu: Gpu,
    pub is_software: bool,
    /// The work that a slow device of this one's class does in [`PIECE`].
    allowance: f64,
    /// How many allowances of each kind a piece may hold. It starts at 1.
    trust: HashMap<Kind, f64>,
    /// Oldest first.
    in_flight: VecDeque<Sent>,
    last_finished: Instant,
}

impl Pace {
    pub fn new(gpu: &Gpu) -> Self {
        let class = gpu.adapter.get_info().device_type;
        let speed = match class {
            wgpu::DeviceType::DiscreteGpu => 60.0,
            wgpu::DeviceType::Cpu => 1.0,
            _ => 20.0,
        };
        Self {
            gpu: gpu.clone(),
            is_software: class == wgpu::DeviceType::Cpu,
            allowance: PIECE.as_nanos() as f64 * speed,
            trust: HashMap::default(),
            in_flight: VecDeque::new(),
            last_finished: Instant::now(),
        }
    }

    /// How much work of one kind fills a piece.
    pub fn capacity(&self, kind: Kind) -> f64 {
        self.allowance * self.trust.get(&kind).unwrap_or(&1.0)
    }

    /// How much known work a frame may hold and not be cut. Cutting has costs that a slow animation should not pay.
    pub fn whole_frame(&self) -> f64 {
        self.allowance * MOST_KNOWN
    }

    /// A uniform can make a light shader heavy from one frame to the next, so each frame finds out afresh.
    pub fn forget_shaders(&mut self) {
        self.trust.retain(|kind, _| *kind == Kind::Known);
        self.in_flight.iter_mut().for_each(|sent| sent.tally.clear());
    }

    pub fn submit(&mut self, encoder: Encoder, tally: Tally) {
        // GL may do the work within the submission.
        let at = Instant::now();
        let is_done = Arc::new(AtomicBool::new(false));
        let flag = is_done.clone();
        encoder.on_submitted_work_done(move || flag.store(true, Relaxed));
        self.in_flight.push_back(Sent { index: encoder.submit(), at, is_done, tally });
    }

    /// Waits until no more than `most` submissions are left. Returns false if the deadline came first.
    pub fn wait_until(&mut self, most: usize, deadline: Option<Instant>) -> Result<bool, GpuError> {
        while self.in_flight.len() > most {
            if !self.wait_for(&self.in_flight[0], deadline)? {
                return Ok(false);
            }
            let sent = self.in_flight.pop_front().expect("there was one to wait for");
            let began = sent.at.max(self.last_finished);
            self.last_finished = Instant::now();
            self.learn(&sent.tally, self.last_finished - began);
        }
        self.gpu.check().map(|()| true)
    }

    fn wait_for(&self, sent: &Sent, deadline: Option<Instant>) -> Result<bool, GpuError> {
        let Some(deadline) = deadline else { return self.gpu.wait_for(Some(sent.index.clone())).map(|()| true) };
        // wgpu's own wait with a timeout panics if another thread polls the device just as the time runs out.
        loop {
            self.gpu.poll(wgpu::PollType::Poll)?;
            let is_done = sent.is_done.load(Relaxed);
            if is_done || Instant::now() >= deadline {
                return Ok(is_done);
            }
            std::thread::sleep((sent.at.elapsed() / 64).min(Duration::from_millis(1)));
        }
    }

    fn learn(&mut self, tally: &Tally, took: Duration) {
        let growth = PIECE.div_duration_f64(took).clamp(1.0 / MOST_GROWTH, MOST_GROWTH);
        for &(kind, work) in tally {
            // These keep a piece short even if it proves far dearer than the ones that were timed.
            let most = match kind {
                Kind::Known => MOST_KNOWN,
                Kind::Looping(_) => 256.0,
                Kind::Raw(_) => f64::INFINITY,
            };
            let trust = self.trust.entry(kind).or_insert(1.0);
            let shown = if growth >= 1.0 { trust.max(work * growth / self.allowance) } else { *trust * growth };
            *trust = shown.clamp(LEAST_TRUST, most);
        }
    }
}
