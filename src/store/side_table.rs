//! An id beside each branch, for whatever an algorithm has found out about it.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::id::Id;
use super::mmap_vec::{Full, MmapVec};
use super::nodes::Store;

/// Every entry is the empty id at first. Threads share them. The collector does not see them.
pub struct SideTable {
    words: MmapVec<AtomicU32>,
    epoch: u64,
}

impl SideTable {
    /// Entries for every branch that `store` has room for. The `earlier` ones are kept, unless nodes have moved.
    pub fn new(store: &Store, earlier: Option<Self>) -> Result<Self, Full> {
        let (capacity, epoch) = (store.capacity().branches, store.epoch());
        match earlier.filter(|table| table.epoch == epoch) {
            Some(mut table) => table.words.resize(capacity.max(table.words.len())).map(|()| table),
            None => Ok(Self { words: MmapVec::new(capacity)?, epoch }),
        }
    }

    #[inline]
    pub fn get(&self, branch: Id) -> Id {
        Id(self.words.get(branch.0 as usize).load(Acquire))
    }

    #[inline]
    pub fn set(&self, branch: Id, value: Id) {
        self.words.get(branch.0 as usize).store(value.0, Release);
    }

    #[inline]
    pub fn prefetch(&self, branch: Id) {
        self.words.prefetch(branch.0 as usize);
    }
}
