//! Quick looks at a world, from which the selector guesses what suits it.

use ahash::AHashSet;

use crate::engine::streamlife::looks_like_opposing_streams;
use crate::error::Cause;
use crate::geometry::Rect;
use crate::kernel::{Kernel, Leaf, Scratch};
use crate::quadtree::Editor;
use crate::store::{Id, LEAF_LEVEL, Store, Stores, Tree};

/// Enough to know a part to about a thirtieth, in about a millisecond.
const SAMPLES: usize = 192;

/// Even in a soup some leaves are alike, at its edges: this many, and one in so many of the rest.
const FREE_REPEATS: usize = 8;
const LEAVES_PER_REPEAT: usize = 16;

/// The number of leaves in `tree`, if there are at most `limit` and hardly any two are alike.
pub fn count_distinct_leaves(editor: &Editor<'_>, tree: Tree, bounds: &Rect, limit: usize) -> Option<usize> {
    let (mut seen, mut leaves) = (AHashSet::new(), 0);
    let visit = |_, _, leaf: &Leaf| {
        seen.insert(std::ptr::from_ref(leaf));
        leaves += 1;
        let is_repetitive = leaves > seen.len() + seen.len() / LEAVES_PER_REPEAT + FREE_REPEATS;
        if leaves > limit || is_repetitive { Err(Cause::Interrupted.into()) } else { Ok(()) }
    };
    (bounds.longer_side().bits() < 32 && editor.for_each_leaf(tree, bounds, visit).is_ok()).then_some(leaves)
}

/// The part of the `youngest` branches that hold only glider streams going opposite ways.
pub fn opposing_streams(stores: &mut Stores, kernel: &Kernel, youngest: usize) -> f64 {
    let (branches, scratch) = (stores.sample_branches(youngest, SAMPLES), &mut Scratch::default());
    let is_streams = |&node: &Id| {
        level_of_square(stores, node)
            .is_some_and(|level| looks_like_opposing_streams(stores, kernel, scratch, node, level))
    };
    branches.into_iter().filter(is_streams).count() as f64 / SAMPLES as f64
}

/// `None` for a pseudo-node or an unused slot.
fn level_of_square(store: &Store, mut node: Id) -> Option<u32> {
    let mut level = LEAF_LEVEL;
    while node.is_branch() {
        let children = Some(store.children(node)).filter(|children| !children[3].is_tag())?;
        (node, level) = (children.into_iter().find(|child| !child.is_empty())?, level + 1);
    }
    Some(level)
}
