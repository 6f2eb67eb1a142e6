//! Proving that two layers never touch, from the diagonal lanes that their cells keep to.

use super::annotations::{Annotation, NodeAnnotations};
use super::base_case::Pair;
use super::gliders::{DRIFTS, Drift, PERIOD, inner, misfits, square_of};
use crate::engine::hashlife::base_case::BLOCK_LEVEL;
use crate::engine::hashlife::batching::{Setup, Stopped};
use crate::kernel::{Leaf, Scratch, Square, Squares};
use crate::quadtree::middles;
use crate::store::{Id, Interner};

/// The corners of a node's children, and of the five squares between them, in quarters of its side.
const CORNERS: [(usize, usize); 4] = [(0, 0), (2, 0), (0, 2), (2, 2)];
const MIDDLES: [(usize, usize); 5] = [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)];

/// For each diagonal, the drifts that keep a cell in its lane.
const ALONG: [u8; 2] = [0b10011, 0b11100];

/// Cells whose lanes differ by this much are never in one 3×3 neighbourhood.
const LANE_GAP: i32 = 5;

/// Lanes within a node of this level fit an `i32`.
const MAX_LEVEL: u32 = 29;

/// How a node's cells move, wherever the node decides their future.
#[derive(Clone, Copy)]
struct Lanes {
    /// A bit for each of [`DRIFTS`] that every cell follows.
    drifts: u8,
    /// The least and greatest x − y, and x + y, of a live cell in any phase.
    ranges: [(i32, i32); 2],
    /// A bit for each of those lanes that is in use, modulo 128. This tells interleaved streams apart.
    in_use: [u128; 2],
}

impl Lanes {
    const EMPTY: Self = Self { drifts: 0b11111, ranges: [(i32::MAX, i32::MIN); 2], in_use: [0; 2] };

    /// Takes in a part whose corner is at (`x`, `y`).
    fn include(&mut self, part: Lanes, x: i32, y: i32) {
        self.drifts &= part.drifts;
        for ((in_use, part), offset) in self.in_use.iter_mut().zip(part.in_use).zip([x - y, x + y]) {
            *in_use |= part.rotate_left(offset as u32);
        }
        for ((ranges, (least, greatest)), offset) in
            self.ranges.iter_mut().zip(part.ranges).zip([x - y, x + y])
        {
            if least <= greatest {
                *ranges = (ranges.0.min(least + offset), ranges.1.max(greatest + offset));
            }
        }
    }

    /// Whether each keeps to its lanes along one diagonal, and the lanes are apart.
    fn passes(&self, other: &Lanes) -> bool {
        (0..2).any(|diagonal| {
            let (a, b) = (self.ranges[diagonal], other.ranges[diagonal]);
            let keep_lanes = self.drifts & ALONG[diagonal] != 0 && other.drifts & ALONG[diagonal] != 0;
            let clear =
                |shift: i32| self.in_use[diagonal].rotate_left(shift as u32) & other.in_use[diagonal] == 0;
            keep_lanes
                && (a.0.saturating_sub(b.1).max(b.0.saturating_sub(a.1)) >= LANE_GAP
                    || (1 - LANE_GAP..LANE_GAP).all(clear))
        })
    }

    fn to_leaf(self) -> Leaf {
        let mut leaf = Leaf::EMPTY;
        for (words, (in_use, ranges)) in leaf.0.chunks_mut(6).zip(self.in_use.into_iter().zip(self.ranges)) {
            words.copy_from_slice(&[
                in_use as u32,
                (in_use >> 32) as u32,
                (in_use >> 64) as u32,
                (in_use >> 96) as u32,
                ranges.0 as u32,
                ranges.1 as u32,
            ]);
        }
        leaf.0[12] = self.drifts.into();
        leaf
    }

    #[inline]
    fn from_leaf(Leaf(words): &Leaf) -> Self {
        let in_use = |first: usize| {
            words[first..first + 4].iter().rev().fold(0, |in_use, &word| in_use << 32 | u128::from(word))
        };
        let ranges = |first: usize| (words[first] as i32, words[first + 1] as i32);
        Self { drifts: words[12] as u8, ranges: [ranges(4), ranges(10)], in_use: [in_use(0), in_use(6)] }
    }
}

/// Finds the lanes of nodes, and annotates the nodes with them.
pub struct LaneAnalyzer<'s, 'a> {
    pub setup: &'s Setup<'a>,
    pub annotations: &'s NodeAnnotations,
    pub interner: &'s mut Interner<'a>,
    pub scratch: &'s mut Scratch,
}

impl LaneAnalyzer<'_, '_> {
    /// Whether it is proved that the two layers, stepped together, never touch. A block is stepped
    /// sooner than that is proved.
    #[inline]
    pub fn are_apart(&mut self, [first, second]: Pair, level: u32) -> Result<bool, Stopped> {
        if level == BLOCK_LEVEL
            || level > MAX_LEVEL
            || second.is_empty()
            || self.annotations.is_irregular(first)
        {
            return Ok(false);
        }
        let Some(second) = self.lanes(second, level)? else { return Ok(false) };
        Ok(self.lanes(first, level)?.is_some_and(|first| first.passes(&second)))
    }

    #[inline]
    fn lanes(&mut self, node: Id, level: u32) -> Result<Option<Lanes>, Stopped> {
        if node.is_empty() {
            return Ok(Some(Lanes::EMPTY));
        }
        let annotation = match self.annotations.get(node) {
            Some(annotation) => annotation,
            None => self.analyse(node, level)?,
        };
        Ok(match annotation {
            Annotation::Irregular => None,
            Annotation::Lanes(leaf) => Some(Lanes::from_leaf(self.setup.store.leaf(leaf))),
        })
    }

    #[inline(never)]
    fn analyse(&mut self, node: Id, level: u32) -> Result<Annotation, Stopped> {
        if self.setup.task.is_cancelled() {
            return Err(Stopped);
        }
        let children = self.setup.store.children(node);
        let lanes = if level == BLOCK_LEVEL {
            self.lanes_of_square(square_of(self.setup.store.block(children)))
        } else if children.iter().any(|&child| self.annotations.is_irregular(child)) {
            None
        } else {
            self.lanes_of_branch(children, level)?
        };
        let (mut leaf, mut annotation) = ([Id::EMPTY], Annotation::Irregular);
        if let Some(lanes) = lanes {
            self.interner.leaves(&[lanes.to_leaf()], &mut leaf)?;
            annotation = Annotation::Lanes(leaf[0]);
        }
        self.annotations.set(node, annotation);
        Ok(annotation)
    }

    /// The nine overlapping sub-squares leave no seam unchecked.
    fn lanes_of_branch(&mut self, children: [Id; 4], level: u32) -> Result<Option<Lanes>, Stopped> {
        let (mut lanes, mut overlaps) = (Lanes::EMPTY, [Id::EMPTY; 5]);
        if self.include(&mut lanes, &children, &CORNERS, level)? {
            self.interner.branches(&middles(&self.setup.store.grandchildren(children)), &mut overlaps)?;
            return Ok(self.include(&mut lanes, &overlaps, &MIDDLES, level)?.then_some(lanes));
        }
        Ok(None)
    }

    /// Adds sub-squares to the lanes of a node of `level`. False once no drift fits.
    #[inline]
    fn include(
        &mut self,
        lanes: &mut Lanes,
        parts: &[Id],
        places: &[(usize, usize)],
        level: u32,
    ) -> Result<bool, Stopped> {
        for (&part, &(x, y)) in parts.iter().zip(places).filter(|(part, _)| !part.is_empty()) {
            match self.lanes(part, level - 1)?.filter(|part| part.drifts & lanes.drifts != 0) {
                Some(part) => lanes.include(part, (x as i32) << (level - 2), (y as i32) << (level - 2)),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    fn lanes_of_square(&mut self, now: Square) -> Option<Lanes> {
        let (mut later, mut visited) = (now, [0; 64]);
        for phase in 0..PERIOD {
            for y in phase..64 - phase {
                visited[y] |= later[y] & inner(phase);
            }
            self.setup.kernel.step(
                &mut Squares { squares: std::slice::from_mut(&mut later), margin: 1 },
                1,
                self.scratch,
            );
        }
        let follows = |(dx, dy): Drift| {
            (PERIOD..64 - PERIOD).all(|y| misfits(&later, &now, (-dx, -dy), y) & inner(PERIOD) == 0)
        };
        let drifts = (0..).zip(DRIFTS).map(|(bit, drift)| u8::from(follows(drift)) << bit).sum();
        let mut lanes = (drifts != 0).then_some(Lanes { drifts, ..Lanes::EMPTY })?;
        for (y, row) in (0..).zip(visited).filter(|&(_, row)| row != 0) {
            let ends = (row.trailing_zeros() as i32, row.ilog2() as i32);
            lanes.include(Lanes { ranges: [ends; 2], in_use: [row.into(); 2], ..Lanes::EMPTY }, 0, y);
        }
        Some(lanes)
    }
}
