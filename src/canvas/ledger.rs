//! Who uploaded what: the counters behind the overlay's table of meshes.

use super::Frame;
use foldhash::{HashMap, HashSet};
use std::cell::{Cell, RefCell};
use std::ops::AddAssign;
use std::rc::Rc;
use std::sync::Arc;

/// A Mesh uploads what has changed when it is drawn. A Vbo uploads when it is told to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
pub enum MeshKind {
    Mesh,
    Vbo,
}

/// Data sent to the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub uploads: u64,
    pub bytes: u64,
}

impl Traffic {
    pub(crate) fn of<T>(items: &[T]) -> Self {
        Self { uploads: 1, bytes: size_of_val(items) as u64 }
    }
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, other: Self) {
        self.uploads += other.uploads;
        self.bytes += other.bytes;
    }
}

/// A Mesh or Vbo, or all the short-lived ones that one line makes.
#[derive(Clone, Debug)]
pub struct MeshRow {
    /// The variable that holds it, such as `ribbons[2]`.
    pub name: Arc<str>,
    pub kind: MeshKind,
    /// Of the largest, where there are several.
    pub vertices: usize,
    /// Times drawn in the last frame.
    pub draws: u32,
    pub last_frame: Traffic,
    pub total: Traffic,
    pub(crate) ids: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub vertices: usize,
    pub draws: u32,
    pub this_frame: Traffic,
    pub total: Traffic,
}

/// Outlives its mesh until the end of the frame, so that short-lived meshes are counted too.
#[derive(Debug)]
pub struct Account {
    pub id: u64,
    pub kind: MeshKind,
    pub name: RefCell<Arc<str>>,
    pub counts: Cell<Counts>,
}

impl Account {
    pub fn new(id: u64, kind: MeshKind, name: Arc<str>) -> Rc<Self> {
        Rc::new(Self { id, kind, name: name.into(), counts: Cell::default() })
    }

    #[inline]
    pub fn update(&self, change: impl FnOnce(&mut Counts)) {
        let mut counts = self.counts.get();
        change(&mut counts);
        self.counts.set(counts);
    }

    pub fn charge(&self, words: &[u32]) {
        self.update(|counts| {
            counts.this_frame += Traffic::of(words);
            counts.total += Traffic::of(words);
        });
    }
}

#[derive(Default)]
pub struct Ledger {
    accounts: Vec<Rc<Account>>,
    /// The totals of meshes that are gone, by name.
    closed: HashMap<Arc<str>, Traffic>,
    /// How many of `accounts` were there at the last report.
    reported: usize,
}

fn is_alive(account: &Rc<Account>) -> bool {
    Rc::strong_count(account) > 1
}

impl Ledger {
    pub(super) fn open(&mut self, id: u64, kind: MeshKind, name: Arc<str>) -> Rc<Account> {
        let account = Account::new(id, kind, name);
        self.accounts.push(account.clone());
        account
    }

    /// Whether a mesh made since the last report is still held somewhere.
    pub fn has_newcomers(&self) -> bool {
        self.accounts[self.reported..].iter().any(is_alive)
    }

    /// Forgets the meshes of a version that was replaced or never took over, unless they are in `frames`.
    pub fn forget_dead(&mut self, frames: &[Frame]) {
        let draws = frames.iter().flat_map(|frame| &frame.passes).flat_map(|pass| &pass.draws);
        let drawn: HashSet<u64> = draws.filter_map(|draw| draw.mesh.as_ref()?.source).collect();
        self.accounts.retain(|account| is_alive(account) || drawn.contains(&account.id));
        self.closed.clear();
        self.reported = 0;
    }

    /// The rows for the frame that just ended; the next one counts from zero.
    pub fn report(&mut self) -> Vec<MeshRow> {
        let mut rows: Vec<MeshRow> = Vec::new();
        let mut row_of = HashMap::default();
        for account in &self.accounts {
            let (name, counts) = (account.name.borrow().clone(), account.counts.get());
            let index = *row_of.entry(name.clone()).or_insert_with(|| {
                let total = self.closed.get(&name).copied().unwrap_or_default();
                let (name, kind, last_frame) = (name.clone(), account.kind, Traffic::default());
                rows.push(MeshRow { name, kind, vertices: 0, draws: 0, last_frame, total, ids: Vec::new() });
                rows.len() - 1
            });
            let row = &mut rows[index];
            row.ids.push(account.id);
            row.draws += counts.draws;
            row.last_frame += counts.this_frame;
            row.total += counts.total;
            row.vertices = row.vertices.max(counts.vertices);
            if !is_alive(account) {
                *self.closed.entry(name).or_default() += counts.total;
            }
            account.counts.set(Counts { draws: 0, this_frame: Traffic::default(), ..counts });
        }
        self.accounts.retain(is_alive);
        self.reported = self.accounts.len();
        rows
    }
}
