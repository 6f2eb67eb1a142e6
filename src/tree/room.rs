//! How the store shares its budget between branches and leaves, and when it grows or collects.

use super::branch::Branch;
use super::id::{FIRST_LEAF, FIRST_TAG, Id};
use super::table::Table;
use super::{Full, Root, Store, Tree};
use crate::budget::Budget;
use crate::kernel::Leaf;

/// Below this, memory is cheaper than the time to rebuild an index.
const SMALL_STORE_BYTES: usize = 8 << 20;

/// A number of slots in each table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slots {
    pub branches: usize,
    pub leaves: usize,
}

impl Slots {
    /// As many as there are ids for.
    const MAX: Slots = Slots { branches: FIRST_LEAF as usize, leaves: (FIRST_TAG - FIRST_LEAF) as usize };

    pub fn initial(budget: Budget) -> Self {
        let shape = Slots { branches: 4, leaves: 1 };
        shape.scaled_to(budget.node_bytes().min(256 << 10))
    }

    pub fn bytes(self) -> usize {
        self.branches * Table::<Branch>::BYTES_PER_SLOT + self.leaves * Table::<Leaf>::BYTES_PER_SLOT
    }

    /// The same proportions in `bytes` of memory.
    fn scaled_to(self, bytes: usize) -> Self {
        let factor = bytes as f64 / self.bytes().max(1) as f64;
        self.zip(self, |slots, _| (slots as f64 * factor) as usize)
    }

    fn zip(self, other: Slots, each: impl Fn(usize, usize) -> usize) -> Self {
        Self { branches: each(self.branches, other.branches), leaves: each(self.leaves, other.leaves) }
    }
}

impl Store {
    pub(super) fn used(&self) -> Slots {
        Slots { branches: self.branches.len(), leaves: self.leaves.len() }
    }

    fn capacity(&self) -> Slots {
        Slots { branches: self.branches.capacity(), leaves: self.leaves.capacity() }
    }

    /// The bytes that the nodes may take: the budget's share, unless ids would run out first.
    fn allowance(&self) -> usize {
        let ids_run_out = Slots::MAX.branches.saturating_mul(Table::<Branch>::BYTES_PER_SLOT);
        let bytes = self.budget.node_bytes().min(ids_run_out);
        // A note is a seventh of a branch's slot.
        if self.has_notes { bytes - bytes / 8 } else { bytes }
    }

    /// Sets memory aside for [`Notes`](super::Notes), or takes it back. It may collect.
    /// False if none is set aside now.
    pub fn allow_notes(&mut self, wanted: bool) -> bool {
        let had_notes = std::mem::replace(&mut self.has_notes, wanted);
        if wanted && !had_notes && self.capacity().bytes() > self.allowance() {
            self.has_notes = self.collect_keeping(&[]).is_ok();
        }
        self.has_notes
    }

    /// The bytes of the budget that no node takes.
    pub fn spare_bytes(&self) -> usize {
        self.allowance().saturating_sub(self.used().bytes())
    }

    /// The bytes that other work may use for a while: what the tables have not claimed, and some of
    /// what is kept back for walks.
    pub fn unclaimed_bytes(&self) -> usize {
        self.allowance().saturating_sub(self.capacity().bytes()) + self.budget.limit() / 10
    }

    /// Whether a collection is near enough that it pays to note which results are reused.
    pub fn is_crowded(&self) -> bool {
        self.capacity().bytes() > self.allowance() / 2
    }

    /// Makes more room in whichever table is full, without moving a node.
    pub fn grow(&mut self) -> Result<(), Full> {
        let (used, capacity) = (self.used(), self.capacity());
        let nearly_full = |used: usize, capacity: usize| used >= capacity - capacity / 4;
        // Rebuilding an index is pure loss, so a table takes large steps while they cost little memory.
        let factor = if capacity.bytes() < SMALL_STORE_BYTES.min(self.allowance() / 8) { 4 } else { 2 };
        let mut wanted =
            used.zip(
                capacity,
                |used, capacity| if nearly_full(used, capacity) { capacity * factor } else { capacity },
            );
        if wanted.bytes() > self.allowance() {
            if self.spare_bytes() < self.allowance() / 32 {
                return Err(Full);
            }
            wanted = self.share_spare(self.born());
        }
        self.resize(wanted, false);
        let after = self.capacity();
        if after != capacity && after.branches > used.branches && after.leaves > used.leaves {
            Ok(())
        } else {
            Err(Full)
        }
    }

    /// The nodes made since the last collection: the best guide to the mix of those to come.
    fn born(&self) -> Slots {
        self.used().zip(self.survivors, usize::saturating_sub)
    }

    /// Capacities that use the whole budget, with the spare part split mostly as `demand` is.
    fn share_spare(&self, demand: Slots) -> Slots {
        let (spare, add) = (self.spare_bytes(), |a: usize, b: usize| a + b);
        let even = Slots { branches: 5, leaves: 1 }.scaled_to(spare / 8);
        self.used().zip(even, add).zip(demand.scaled_to(spare - spare / 8), add)
    }

    fn resize(&mut self, wanted: Slots, nodes_moved: bool) {
        let (wanted, capacity) = (wanted.zip(Slots::MAX, usize::min), self.capacity());
        let Self { branches, leaves, pool, .. } = self;
        let mut resize_branches = || {
            if nodes_moved || wanted.branches != capacity.branches {
                branches.rebuild(wanted.branches, pool.as_deref());
            }
        };
        let mut resize_leaves = || {
            if nodes_moved || wanted.leaves != capacity.leaves {
                leaves.rebuild(wanted.leaves, pool.as_deref());
            }
        };
        // The one that shrinks goes first, so that the two never pass the budget together.
        if wanted.branches < capacity.branches {
            resize_branches();
            resize_leaves();
        } else {
            resize_leaves();
            resize_branches();
        }
    }

    /// Collects in the middle of a step. It keeps `pins` with their results, and up to half the store
    /// of other results. Fails if that leaves too little room to get anywhere.
    pub fn collect_keeping(&mut self, pins: &[Id]) -> Result<(), Full> {
        let room = self.capacity().bytes().min(self.allowance());
        self.collect(pins, room / 2);
        if self.used().bytes() > room - room / 8 { Err(Full) } else { Ok(()) }
    }

    /// Frees every node that no root leads to.
    pub fn collect_all(&mut self) {
        self.collect(&[], 0);
    }

    fn collect(&mut self, pins: &[Id], keep_bytes: usize) {
        let (demand, capacity) = (self.born(), self.capacity());
        self.sweep(pins, keep_bytes);
        let at_limit = capacity.bytes() > self.allowance() / 2;
        self.resize(if at_limit { self.share_spare(demand) } else { capacity }, true);
    }

    /// Runs `job`, and if the store fills, collects and runs it again. It must start from roots.
    pub fn retrying<T>(&mut self, mut job: impl FnMut(&mut Store) -> Result<T, Full>) -> Result<T, Full> {
        job(self).or_else(|Full| self.collect_keeping(&[]).and_then(|()| job(self))).or_else(|Full| {
            self.collect_all();
            job(self)
        })
    }

    /// Like [`Store::retrying`], for a job that makes a tree from that of `root`.
    pub fn derive(
        &mut self,
        root: &Root,
        mut job: impl FnMut(&mut Store, Tree) -> Result<Tree, Full>,
    ) -> Result<Root, Full> {
        let tree = self.retrying(|store| job(store, store.tree(root)))?;
        Ok(self.hold(tree))
    }

    /// Clears out garbage before work that cannot start again if it runs out of room.
    pub fn make_way(&mut self) {
        if self.born().bytes() > self.allowance() / 8 || self.used().bytes() > self.allowance() / 4 {
            self.collect_all();
        }
    }

    /// Gives memory back to the system, if the tables have claimed much of the budget.
    pub fn shrink(&mut self) {
        if self.capacity().bytes() > self.allowance() / 4 {
            self.sweep(&[], 0);
            self.resize(self.used().zip(Slots::initial(self.budget), |used, spare| used + spare), true);
        }
    }

    /// Fails, and keeps the old budget, if the trees that are held do not fit in the new one.
    pub fn set_budget(&mut self, budget: Budget) -> Result<(), Full> {
        let old = std::mem::replace(&mut self.budget, budget);
        if self.capacity().bytes() > self.allowance() {
            self.collect_all();
            if self.spare_bytes() < self.allowance() / 16 {
                self.budget = old;
                return Err(Full);
            }
        }
        Ok(())
    }
}
