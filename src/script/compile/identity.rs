//! Recognises a closure from one save to the next, wherever it has moved.

use crate::digest::digest;
use foldhash::{HashMap, HashSet};
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug)]
pub struct Likeness {
    /// Only items of one group can be the same item.
    pub group: u64,
    pub shape: u64,
    pub exact: u64,
}

#[derive(Clone, Copy, Debug)]
struct Known {
    id: u64,
    likeness: Likeness,
    /// False for an item that an earlier save removed.
    present: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    Exact,
    Shape,
    Group,
}

#[derive(Clone, Debug, Default)]
pub struct Identities(Vec<Known>);

impl Identities {
    /// The ids of `items`, in order, followed by those of items that are gone.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.0.iter().map(|known| known.id)
    }

    /// Pairs `items` with known ones: those unchanged, then those whose numbers changed, then the
    /// rest in order. A new item's id depends only on its group and shape.
    pub fn carried_to(&self, items: &[Likeness]) -> Self {
        let mut ids: Vec<Option<u64>> = vec![None; items.len()];
        let mut unclaimed: Vec<Option<Known>> = self.0.iter().copied().map(Some).collect();
        for round in [Round::Exact, Round::Shape, Round::Group] {
            let revives = round != Round::Group;
            let detail = |likeness: &Likeness| match round {
                Round::Exact => likeness.exact,
                Round::Shape => likeness.shape,
                Round::Group => 0,
            };
            let mut waiting: HashMap<_, VecDeque<_>> = HashMap::default();
            for (index, known) in unclaimed.iter().enumerate() {
                if let Some(Known { likeness, .. }) = known.filter(|known| known.present || revives) {
                    waiting.entry((likeness.group, detail(&likeness))).or_default().push_back(index);
                }
            }
            for (id, item) in ids.iter_mut().zip(items).filter(|(id, _)| id.is_none()) {
                let index = waiting.get_mut(&(item.group, detail(item))).and_then(VecDeque::pop_front);
                *id = index.and_then(|index| unclaimed[index].take()).map(|known| known.id);
            }
        }

        let taken: HashSet<u64> = self.ids().collect();
        let mut serials: HashMap<_, std::ops::RangeFrom<u64>> = HashMap::default();
        let mut fresh = |item: &Likeness| {
            let serials = serials.entry((item.group, item.shape)).or_insert(0..);
            serials
                .map(|serial| digest((item.group, item.shape, serial)))
                .find(|id| !taken.contains(id))
                .unwrap_or_default()
        };
        let present = ids.iter().zip(items).map(|(id, item)| Known {
            id: id.unwrap_or_else(|| fresh(item)),
            likeness: *item,
            present: true,
        });
        // Remembered in case they come back, as they do after an editor empties the file.
        let gone = unclaimed.into_iter().flatten().map(|known| Known { present: false, ..known });
        Self(present.chain(gone.take(super::REMEMBERED)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_distinct_and_follow_their_items_through_insertions() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let (mut items, mut known) = (Vec::new(), Identities::default());
            for exact in 0..20 {
                let before: Vec<u64> = known.ids().collect();
                let at = random.usize(..=items.len());
                items.insert(at, Likeness { group: random.u64(..2), shape: random.u64(..2), exact });
                known = known.carried_to(&items);
                let mut after: Vec<u64> = known.ids().collect();
                assert!(!before.contains(&after.remove(at)));
                assert_eq!(after, before);
            }
        }
    }
}
