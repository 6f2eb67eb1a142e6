//! The canonical quadtree: its store and collector, and the walks that measure and reshape it.
//!
//! A node of level `k` is a square of side 2^k. Every walk visits distinct nodes, never cells.

mod branch;
mod bucket;
mod builder;
mod collect;
mod combine;
mod fingerprint;
mod id;
mod measure;
mod notes;
mod raster;
mod region;
mod room;
mod runs;
mod store;
mod table;
mod transform;

pub use builder::Builder;
pub use combine::Combination;
pub use id::{Id, MIDDLES, Quad, layers, memo, middles, number, quad_at, walled};
pub use notes::Notes;
use num_bigint::{BigInt, BigUint};
pub use raster::{Raster, Viewport};
pub use runs::Run;
pub use store::{Interner, Root, Store};

use crate::geometry::{Point, Rect};

/// The level of a 32×32 leaf.
pub const LEAF_LEVEL: u32 = 5;

/// The deepest tree that a file may hold. It spans a little more than 10^3000 cells each way.
pub const MAX_LEVEL: u32 = 10_000;

const NOTHING: Quad = [Id::EMPTY; 4];

/// The store has no room for another node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

/// The cells of a plane: one branch, with nothing alive outside it.
///
/// The top-left cell of the root's south-east quarter is (0, 1), as in Macrocell files. Those then
/// load and save node for node, and keep the alignment that their authors chose for HashLife.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    pub root: Id,
    pub level: u32,
}

impl Tree {
    pub const EMPTY: Tree = Tree { root: Id::EMPTY, level: LEAF_LEVEL + 1 };

    /// The top-left cell of a root's south-east quarter, at which nodes of every level have a corner.
    pub fn centre() -> Point {
        Point::new(0, 1)
    }

    /// The top-left cell of a root of this level.
    pub fn corner(level: u32) -> Point {
        let half = BigInt::from(1) << (level - 1);
        Point::new(-&half, 1 - half)
    }

    /// The cells that the root covers.
    pub fn area(self) -> Rect {
        let side = BigUint::from(1u8) << self.level;
        Rect::new(Self::corner(self.level), side.clone(), side)
    }

    /// The lowest level at which a root covers `area`.
    pub fn level_for(area: &Rect) -> u32 {
        let end = area.end();
        let reaches = [-&area.x - 1, -&area.y, end.x - 1, end.y - 2];
        let bits = reaches.into_iter().map(|reach: BigInt| reach.max(BigInt::ZERO).bits()).max().unwrap_or(0);
        (bits as u32 + 1).max(Self::EMPTY.level)
    }
}

/// Runs one level of a recursion, on a fresh stack if this one is running out: trees can be
/// thousands of levels deep.
#[inline]
pub fn descend<R>(level: u32, recursion: impl FnOnce() -> R) -> R {
    const LEVELS_BETWEEN_CHECKS: u32 = 32;
    if level.is_multiple_of(LEVELS_BETWEEN_CHECKS) {
        stacker::maybe_grow(512 << 10, 2 << 20, recursion)
    } else {
        recursion()
    }
}

/// False on a thread of the caller's own pool. While it waited it would take up the caller's other
/// jobs, and those may need the store that it holds.
pub fn may_wait_for_a_pool() -> bool {
    rayon::current_thread_index().is_none()
}

/// Joins the four results of a walk over the quarters of a node, stopping at the first failure.
macro_rules! join_quarters {
    ($walk:ident, $level:expr, |$quarter:ident| $child:expr) => {{
        let mut children = $crate::tree::NOTHING;
        for ($quarter, child) in children.iter_mut().enumerate() {
            *child = $crate::tree::descend($level, || $child)?;
        }
        $walk.store.join(children)?
    }};
}
use join_quarters;
