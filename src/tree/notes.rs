//! An id beside each branch, for what a search has found out about it.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::region::{Plain, Region};
use super::{Full, Id, Store};

// SAFETY: it is an integer.
unsafe impl Plain for AtomicU32 {}

/// Every note is the empty id at first. Threads share them.
pub struct Notes {
    words: Region<AtomicU32>,
    collections: u64,
}

impl Notes {
    /// Notes for every branch that `store` has room for. The `earlier` ones are kept, unless nodes have moved.
    pub fn new(store: &Store, earlier: Option<Notes>) -> Result<Self, Full> {
        let (capacity, collections) = (store.branches.capacity(), store.collections());
        match earlier.filter(|notes| notes.collections == collections) {
            Some(mut notes) => notes.words.resize(capacity.max(notes.words.len())).map(|()| notes),
            None => Ok(Self { words: Region::new(capacity)?, collections }),
        }
    }

    #[inline]
    pub fn get(&self, branch: Id) -> Id {
        Id(self.words.get(branch.0 as usize).load(Acquire))
    }

    #[inline]
    pub fn set(&self, branch: Id, note: Id) {
        self.words.get(branch.0 as usize).store(note.0, Release);
    }

    #[inline]
    pub fn prefetch(&self, branch: Id) {
        self.words.prefetch(branch.0 as usize);
    }
}
