//! Reading a tree's live cells in reading order, without visiting empty space.

use num_traits::ToPrimitive;

use super::transform::Cover;
use super::{Id, LEAF_LEVEL, Store, Tree};
use crate::geometry::Rect;
use crate::kernel::Leaf;

/// Live cells side by side, counted from the corner of the bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub x: u64,
    pub y: u64,
    pub length: u64,
}

impl Store {
    /// Passes every longest run of live cells to `visit`, row by row.
    /// `bounds` must be the tree's, with sides below 2^62.
    pub fn for_each_run<E>(
        &self,
        tree: Tree,
        bounds: &Rect,
        visit: impl FnMut(Run) -> Result<(), E>,
    ) -> Result<(), E> {
        let level = (bounds.longer_side().bits() as u32).clamp(LEAF_LEVEL, tree.level);
        let Cover { quad, x, y } = self.cover(tree, &bounds.corner(), level);
        let inset = (x.to_u64().unwrap_or(0), y.to_u64().unwrap_or(0));
        let mut scan = Scan { store: self, inset, visit };
        scan.band(&[(0, quad[0]), (1 << level, quad[1])], 0, level)?;
        scan.band(&[(0, quad[2]), (1 << level, quad[3])], 1 << level, level)
    }
}

struct Scan<'a, F> {
    store: &'a Store,
    inset: (u64, u64),
    visit: F,
}

impl<E, F: FnMut(Run) -> Result<(), E>> Scan<'_, F> {
    /// Scans nodes of one level that lie side by side, each with its left edge.
    fn band(&mut self, nodes: &[(u64, Id)], top: u64, level: u32) -> Result<(), E> {
        if nodes.is_empty() {
            return Ok(());
        }
        if level == LEAF_LEVEL {
            return (0..Leaf::SIDE).try_for_each(|row| self.row(nodes, top, row));
        }
        let half = 1 << (level - 1);
        for lower in 0..2 {
            let children = nodes.iter().flat_map(|&(left, id)| {
                let children = self.store.children(id);
                [(left, children[2 * lower]), (left + half, children[2 * lower + 1])]
            });
            let live: Vec<_> = children.filter(|(_, id)| !id.is_empty()).collect();
            self.band(&live, top + lower as u64 * half, level - 1)?;
        }
        Ok(())
    }

    fn row(&mut self, leaves: &[(u64, Id)], top: u64, row: usize) -> Result<(), E> {
        let mut open: Option<Run> = None;
        for &(left, id) in leaves {
            let mut cells = u64::from(self.store.leaf(id).0[row]);
            while cells != 0 {
                let start = cells.trailing_zeros();
                let length = u64::from((cells >> start).trailing_ones());
                cells &= cells + (1 << start);
                let run = Run {
                    x: left + u64::from(start) - self.inset.0,
                    y: top + row as u64 - self.inset.1,
                    length,
                };
                match &mut open {
                    Some(open) if open.x + open.length == run.x => open.length += length,
                    _ => open.replace(run).map_or(Ok(()), &mut self.visit)?,
                }
            }
        }
        open.map_or(Ok(()), &mut self.visit)
    }
}
