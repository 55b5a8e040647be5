//! Hashes that are the same in every run, since random streams are seeded from them.

use std::hash::{Hash, Hasher};

pub type Digest = xxhash_rust::xxh3::Xxh3Default;

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = Digest::new();
    value.hash(&mut hasher);
    hasher.finish()
}
