//! Population and bounds.

use ahash::{AHashMap, AHashSet};
use num_bigint::{BigInt, BigUint};

use super::transform::within_leaf;
use super::{Id, LEAF_LEVEL, Store, Tree};
use crate::geometry::{Point, Rect};
use crate::kernel::Leaf;

/// The highest level whose population always fits a `u64`.
pub(super) const MAX_COUNTED_LEVEL: u32 = 31;

/// Counts the cells of nodes up to [`MAX_COUNTED_LEVEL`], each distinct node once.
pub(super) struct Counter<'a> {
    store: &'a Store,
    known: AHashMap<Id, u64>,
}

impl<'a> Counter<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, known: AHashMap::new() }
    }

    pub fn count(&mut self, id: Id, level: u32) -> u64 {
        let store = self.store;
        if id.is_empty() {
            return 0;
        }
        if level == LEAF_LEVEL {
            return store.leaf(id).population().into();
        }
        // The lowest branches are most of a tree, and as quick to count again as to look up.
        let remember = level > LEAF_LEVEL + 1;
        if remember && let Some(&count) = self.known.get(&id) {
            return count;
        }
        let children = store.children(id);
        for child in children {
            if remember { store.prefetch_branch(child) } else { store.prefetch_leaf(child) }
        }
        let count = children.iter().map(|&child| self.count(child, level - 1)).sum();
        if remember {
            self.known.insert(id, count);
        }
        count
    }
}

impl Store {
    pub fn population(&self, tree: Tree) -> BigUint {
        // Going down with the copies of each node needs big numbers for one level at a time.
        let mut copies = AHashMap::from([(tree.root, BigUint::from(1u8))]);
        for _ in MAX_COUNTED_LEVEL..tree.level {
            let mut below: AHashMap<Id, BigUint> = AHashMap::new();
            for (id, times) in copies {
                for child in self.children(id).into_iter().filter(|child| !child.is_empty()) {
                    *below.entry(child).or_default() += &times;
                }
            }
            copies = below;
        }
        let (mut counter, level) = (Counter::new(self), tree.level.min(MAX_COUNTED_LEVEL));
        copies.into_iter().map(|(id, times)| times * counter.count(id, level)).sum()
    }

    /// The number of leaves in `tree`, if there are at most `limit` and hardly any two are alike.
    pub fn count_unlike_leaves(&self, tree: Tree, bounds: &Rect, limit: usize) -> Option<usize> {
        let (mut seen, mut leaves) = (AHashSet::new(), 0);
        let visit = |_, _, leaf: &Leaf| {
            seen.insert(std::ptr::from_ref(leaf));
            leaves += 1;
            if leaves > limit || leaves > seen.len() + seen.len() / 16 + 8 { Err(()) } else { Ok(()) }
        };
        (bounds.longer_side().bits() < 32 && self.for_each_leaf(tree, bounds, visit).is_ok())
            .then_some(leaves)
    }

    pub fn is_alive(&self, tree: Tree, place: &Point) -> bool {
        let cover = self.cover(tree, place, LEAF_LEVEL);
        self.leaf(cover.quad[0]).0[within_leaf(&cover.y)] >> within_leaf(&cover.x) & 1 == 1
    }

    /// The smallest rectangle around the live cells.
    pub fn bounds(&self, tree: Tree) -> Option<Rect> {
        if tree.root.is_empty() {
            return None;
        }
        let (corner, side) = (Tree::corner(tree.level), BigInt::from(1) << tree.level);
        let gap = |vertical: bool, far: bool| BigInt::from(self.gap(tree, vertical, far));
        let end = Point::new(&corner.x + &side - gap(false, true), &corner.y + &side - gap(true, true));
        Some(Rect::between(Point::new(corner.x + gap(false, false), corner.y + gap(true, false)), &end))
    }

    /// The empty columns at the left of a tree that has live cells; with `far`, at its right; with
    /// `vertical`, the rows at its top or bottom.
    fn gap(&self, tree: Tree, vertical: bool, far: bool) -> BigUint {
        let mut halves = if vertical { [[0, 1], [2, 3]] } else { [[0, 2], [1, 3]] };
        if far {
            halves.reverse();
        }
        let mut gap = BigUint::ZERO;
        let mut outermost = vec![tree.root];
        for level in (LEAF_LEVEL..tree.level).rev() {
            let live_children = |half: [usize; 2]| -> Vec<Id> {
                let children =
                    outermost.iter().flat_map(|&id| half.map(|quarter| self.children(id)[quarter]));
                children.filter(|child| !child.is_empty()).collect()
            };
            let mut next = live_children(halves[0]);
            if next.is_empty() {
                gap.set_bit(level.into(), true);
                next = live_children(halves[1]);
            }
            next.sort_unstable();
            next.dedup();
            outermost = next;
        }
        let leaves = outermost.iter().map(|&id| self.leaf(id));
        let live =
            leaves.fold(0, |live, leaf| live | if vertical { leaf.live_rows() } else { leaf.live_columns() });
        gap + if far { live.leading_zeros() } else { live.trailing_zeros() }
    }
}
