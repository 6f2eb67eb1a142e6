//! The collector: mark what is worth keeping, then slide it down, in order of birth.

use std::sync::atomic::Ordering::Relaxed;

use super::id::{FIRST_LEAF, Id};
use super::node::Branch;
use super::nodes::{Slots, Store};
use crate::error::Result;
use crate::task::Task;

/// The branches that marking visits between two looks at the task: about a millisecond's work.
const CHECK_INTERVAL: usize = 1 << 16;

/// What a collection keeps beside the roots.
#[derive(Clone, Copy, Default)]
pub(super) struct Retention<'a> {
    /// Squares that a stopped recursion was using. They keep their results.
    pub pins: &'a [Id],
    /// The youngest results are kept while all that survives takes less than this.
    pub bytes: usize,
    /// Whether only those results count that were asked for again.
    pub only_reused: bool,
}

/// A set of slots that can tell how many members lie below each.
struct Marks {
    words: Vec<u64>,
    below: Vec<u32>,
    count: usize,
}

impl Marks {
    /// Slot 0, the empty node, is always a member.
    fn new(slots: usize) -> Self {
        let mut marks = Self { words: vec![0; slots.div_ceil(64)], below: Vec::new(), count: 0 };
        marks.insert(0);
        marks
    }

    #[inline]
    fn contains(&self, slot: u32) -> bool {
        self.words[slot as usize / 64] >> (slot % 64) & 1 == 1
    }

    /// True if the slot is new to the set.
    #[inline]
    fn insert(&mut self, slot: u32) -> bool {
        let new = !self.contains(slot);
        self.words[slot as usize / 64] |= 1 << (slot % 64);
        self.count += usize::from(new);
        new
    }

    fn prepare_ranks(&mut self) {
        let totals = self
            .words
            .iter()
            .scan(0, |total, word| Some(std::mem::replace(total, *total + word.count_ones())));
        self.below = totals.collect();
    }

    #[inline]
    fn rank(&self, slot: u32) -> u32 {
        let word = slot as usize / 64;
        self.below[word] + (self.words[word] & ((1 << (slot % 64)) - 1)).count_ones()
    }

    fn members(&self) -> impl Iterator<Item = u32> {
        self.words.iter().zip((0..).step_by(64)).flat_map(|(&word, base)| {
            let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| base + rest.trailing_zeros())
        })
    }
}

struct Survivors<'a> {
    branches: Marks,
    leaves: Marks,
    unvisited: Vec<Id>,
    visits: usize,
    task: &'a Task,
}

impl Survivors<'_> {
    /// Keeps a node and all below it, but not their results.
    fn keep(&mut self, store: &Store, id: Id) -> Result<()> {
        self.notice(store, id);
        while let Some(branch) = self.unvisited.pop() {
            for child in store.children(branch) {
                self.notice(store, child);
            }
            self.visits += 1;
            if self.visits.is_multiple_of(CHECK_INTERVAL) {
                self.task.check()?;
            }
        }
        Ok(())
    }

    fn keep_with_result(&mut self, store: &Store, branch: Id) -> Result<()> {
        self.keep(store, branch)?;
        self.keep(store, store.branch(branch).result())
    }

    #[inline]
    fn notice(&mut self, store: &Store, id: Id) {
        if id.0 < FIRST_LEAF {
            if self.branches.insert(id.0) {
                store.prefetch_branch(id);
                self.unvisited.push(id);
            }
        } else if !id.is_tag() {
            self.leaves.insert(id.leaf_slot());
        }
    }

    fn bytes(&self) -> usize {
        Slots { branches: self.branches.count, leaves: self.leaves.count }.bytes()
    }

    /// The id that a survivor will have.
    #[inline]
    fn moved(&self, id: Id) -> Id {
        match id {
            _ if id.0 < FIRST_LEAF => Id(self.branches.rank(id.0)),
            _ if id.is_tag() => id,
            _ => Id::of_leaf(self.leaves.rank(id.leaf_slot())),
        }
    }

    #[inline]
    fn contains(&self, id: Id) -> bool {
        if id.0 < FIRST_LEAF {
            self.branches.contains(id.0)
        } else {
            !id.is_tag() && self.leaves.contains(id.leaf_slot())
        }
    }
}

impl Store {
    /// Frees all but the roots and what `retention` names. Call [`Store::resize`] next. If `task` is
    /// cancelled, nothing has changed.
    pub(super) fn mark_compact(&mut self, retention: Retention<'_>, task: &Task) -> Result<()> {
        let roots: Vec<_> = self.roots.iter().filter_map(|root| root.upgrade()).collect();
        let (branches, leaves) = (Marks::new(self.branches.len()), Marks::new(self.leaves.len()));
        let mut survivors = Survivors { branches, leaves, unvisited: Vec::new(), visits: 0, task };
        for root in &roots {
            survivors.keep(self, Id(root.load(Relaxed)))?;
        }
        self.held_bytes = survivors.bytes();
        for &pin in retention.pins {
            survivors.keep_with_result(self, pin)?;
        }
        for id in (1..self.branches.len() as u32).rev().map(Id) {
            if survivors.bytes() >= retention.bytes {
                break;
            }
            let branch = self.branch(id);
            if branch.was_reused() || !(retention.only_reused || branch.result().is_tag()) {
                survivors.keep_with_result(self, id)?;
            }
        }

        survivors.branches.prepare_ranks();
        survivors.leaves.prepare_ranks();
        self.leaves.compact(survivors.leaves.members());
        self.branches.compact(survivors.branches.members());
        for branch in self.branches.entries_mut() {
            branch.children = branch.children.map(|child| survivors.moved(child));
            let result = branch.result();
            branch.set_result(if survivors.contains(result) {
                survivors.moved(result)
            } else {
                Branch::UNSOLVED
            });
        }
        for root in &roots {
            root.store(survivors.moved(Id(root.load(Relaxed))).0, Relaxed);
        }
        self.survivors = self.used();
        self.collections += 1;
        Ok(())
    }
}
