//! The collector: mark what is worth keeping, then slide it down, in order of birth.

use std::sync::atomic::Ordering::Relaxed;

use super::Store;
use super::branch::Branch;
use super::id::{FIRST_LEAF, Id};
use super::room::Slots;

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

struct Survivors {
    branches: Marks,
    leaves: Marks,
    unvisited: Vec<Id>,
}

impl Survivors {
    /// Keeps a node and all below it, but not their results.
    fn keep(&mut self, store: &Store, id: Id) {
        self.notice(store, id);
        while let Some(branch) = self.unvisited.pop() {
            for child in store.children(branch) {
                self.notice(store, child);
            }
        }
    }

    fn keep_with_result(&mut self, store: &Store, branch: Id) {
        self.keep(store, branch);
        self.keep(store, store.branch(branch).result());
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
    /// Frees all but the roots, the `pins` with their results, and, while the survivors take less than
    /// `keep_bytes`, the youngest results that were reused. The indexes must be rebuilt afterwards.
    pub(super) fn sweep(&mut self, pins: &[Id], keep_bytes: usize) {
        let roots: Vec<_> = self.roots.iter().filter_map(|root| root.upgrade()).collect();
        let mut survivors = Survivors {
            branches: Marks::new(self.branches.len()),
            leaves: Marks::new(self.leaves.len()),
            unvisited: Vec::new(),
        };
        for root in &roots {
            survivors.keep(self, Id(root.load(Relaxed)));
        }
        self.held_bytes = survivors.bytes();
        for &pin in pins {
            survivors.keep_with_result(self, pin);
        }
        for branch in (1..self.branches.len() as u32).rev().map(Id) {
            if survivors.bytes() >= keep_bytes {
                break;
            }
            if self.branch(branch).was_reused() {
                survivors.keep_with_result(self, branch);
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
    }
}
