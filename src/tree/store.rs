//! The node store: every distinct square once.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use rayon::ThreadPool;

use super::branch::Branch;
use super::id::{Id, Quad, grid};
use super::room::Slots;
use super::table::{Table, Writer};
use super::{Full, LEAF_LEVEL, Tree};
use crate::budget::Budget;
use crate::kernel::{Block, Leaf};

/// Holds the nodes of any number of trees.
///
/// Only a collection frees or moves a node. It spares what a [`Root`] leads to, and makes every
/// other [`Id`] meaningless.
pub struct Store {
    pub(super) branches: Table<Branch>,
    pub(super) leaves: Table<Leaf>,
    pub(super) roots: Vec<Weak<AtomicU32>>,
    pub(super) budget: Budget,
    /// Shares the work of rebuilding an index.
    pub(super) pool: Option<Arc<ThreadPool>>,
    pub(super) survivors: Slots,
    /// The bytes that the roots alone led to at the last collection.
    pub(super) held_bytes: usize,
    pub(super) collections: u64,
    pub(super) has_notes: bool,
    single_look_ups: u64,
}

/// A counted handle that keeps a tree alive, and follows it through collections.
#[derive(Clone, Debug)]
pub struct Root {
    id: Arc<AtomicU32>,
    level: u32,
}

impl Store {
    pub fn new(budget: Budget) -> Result<Self, Full> {
        let capacity = Slots::initial(budget);
        Ok(Self {
            branches: Table::new(capacity.branches)?,
            leaves: Table::new(capacity.leaves)?,
            roots: Vec::new(),
            budget,
            pool: None,
            survivors: Slots::default(),
            held_bytes: 0,
            collections: 0,
            has_notes: false,
            single_look_ups: 0,
        })
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    pub fn set_pool(&mut self, pool: Option<Arc<ThreadPool>>) {
        self.pool = pool;
    }

    pub fn nodes(&self) -> usize {
        self.branches.len() + self.leaves.len() - 2
    }

    pub fn bytes(&self) -> usize {
        self.branches.bytes() + self.leaves.bytes()
    }

    /// The share of the budget that trees in use took at the last collection.
    pub fn held_share(&self) -> f64 {
        self.held_bytes as f64 / self.budget.node_bytes() as f64
    }

    pub fn collections(&self) -> u64 {
        self.collections
    }

    /// The calls of [`Store::join`] and [`Store::add_leaf`] so far: a measure of the work of walks.
    pub fn single_look_ups(&self) -> u64 {
        self.single_look_ups
    }

    pub fn hold(&mut self, tree: Tree) -> Root {
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| root.strong_count() > 0);
            self.roots.reserve(self.roots.len());
        }
        let id = Arc::new(AtomicU32::new(tree.root.0));
        self.roots.push(Arc::downgrade(&id));
        Root { id, level: tree.level }
    }

    /// The tree of a root that this store made.
    pub fn tree(&self, root: &Root) -> Tree {
        Tree { root: Id(root.id.load(Relaxed)), level: root.level }
    }

    #[inline]
    pub fn branch(&self, id: Id) -> &Branch {
        self.branches.get(id.0)
    }

    #[inline]
    pub fn children(&self, id: Id) -> Quad {
        self.branch(id).children
    }

    /// Copies the results of at most 64 branches, and gives a bit for each that has none.
    /// `note_reuse` tells the collector that they are worth keeping.
    #[inline]
    pub fn results(&self, branches: &[Id], results: &mut [Id], note_reuse: bool) -> u64 {
        let mut copy = |read: fn(&Branch) -> Id| {
            branches.iter().zip(results.iter_mut()).rev().fold(0, |unknown: u64, (&id, result)| {
                *result = read(self.branch(id));
                2 * unknown + u64::from(result.is_tag())
            })
        };
        if note_reuse { copy(Branch::reuse_result) } else { copy(Branch::result) }
    }

    /// The children of four branches, row by row.
    #[inline]
    pub fn grid(&self, [nw, ne, sw, se]: Quad) -> [[Id; 4]; 4] {
        grid([self.children(nw), self.children(ne), self.children(sw), self.children(se)])
    }

    #[inline]
    pub fn leaf(&self, id: Id) -> &Leaf {
        self.leaves.get(id.leaf_slot())
    }

    #[inline]
    pub fn block(&self, [nw, ne, sw, se]: Quad) -> Block<'_> {
        [self.leaf(nw), self.leaf(ne), self.leaf(sw), self.leaf(se)]
    }

    #[inline]
    pub fn prefetch_branch(&self, id: Id) {
        self.branches.prefetch(id.0);
    }

    #[inline]
    pub fn prefetch_leaf(&self, id: Id) {
        self.leaves.prefetch(id.leaf_slot());
    }

    /// The branch with these children. The store grows if need be, but never collects.
    pub fn join(&mut self, children: Quad) -> Result<Id, Full> {
        self.single_look_ups += 1;
        loop {
            let slot = self.branches.writer(1).intern(&children);
            match slot {
                Ok(slot) => return Ok(Id(slot)),
                Err(Full) => self.grow()?,
            }
        }
    }

    /// The leaf with these cells. The store grows if need be, but never collects.
    pub fn add_leaf(&mut self, leaf: &Leaf) -> Result<Id, Full> {
        self.single_look_ups += 1;
        loop {
            let slot = self.leaves.writer(1).intern(leaf);
            match slot {
                Ok(slot) => return Ok(Id::of_leaf(slot)),
                Err(Full) => self.grow()?,
            }
        }
    }

    /// A means for one of several threads to add nodes in batches, until the store is full.
    pub fn interner(&self) -> Interner<'_> {
        let claim = |capacity: usize| (capacity / 256).clamp(1, 256) as u32;
        Interner {
            branches: self.branches.writer(claim(self.branches.capacity())),
            leaves: self.leaves.writer(claim(self.leaves.capacity() / 4)),
        }
    }

    /// Squares spread evenly over the `youngest` branches, each with its level.
    pub fn sample_squares(&self, youngest: usize, samples: usize) -> impl Iterator<Item = (Id, u32)> {
        let end = self.branches.len();
        let ids = (end.saturating_sub(youngest).max(1)..end)
            .step_by(youngest.div_ceil(samples).max(1))
            .map(|slot| Id(slot as u32));
        ids.filter_map(|id| {
            let (mut node, mut level) = (id, LEAF_LEVEL);
            while node.leaf_slot() == 0 {
                let children = Some(self.children(node)).filter(|children| !children[3].is_tag())?;
                (node, level) = (children.into_iter().find(|child| !child.is_empty())?, level + 1);
            }
            Some((id, level))
        })
    }

    /// Drops every remembered result, as a change of rule demands.
    pub fn forget_results(&mut self) {
        for branch in &self.branches.entries_mut()[1..] {
            branch.set_result(Branch::UNSOLVED);
        }
    }
}

/// Adds nodes to a shared store. Look-ups come in batches, so that their cache misses overlap.
pub struct Interner<'a> {
    branches: Writer<'a, Branch>,
    leaves: Writer<'a, Leaf>,
}

impl Interner<'_> {
    /// Sets each of `ids` to the branch with the matching children.
    pub fn branches(&mut self, quads: &[Quad], ids: &mut [Id]) -> Result<(), Full> {
        self.branches.intern_all(quads, Id::words(ids))
    }

    /// Sets each of `ids` to the leaf with the matching cells.
    pub fn leaves(&mut self, leaves: &[Leaf], ids: &mut [Id]) -> Result<(), Full> {
        self.leaves.intern_all(leaves, Id::words(ids))?;
        ids[..leaves.len()].iter_mut().for_each(|id| *id = Id::of_leaf(id.0));
        Ok(())
    }
}
