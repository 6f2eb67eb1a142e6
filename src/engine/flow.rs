//! Proving that two layers never touch, from how their cells move.

use super::blocks::BlockStepper;
use super::gliders::{DRIFTS, Drift, PERIOD, inner, misfits, square_of};
use super::solver::{BLOCK_LEVEL, Stopped};
use super::worker::Pair;
use crate::kernel::{Leaf, Square};
use crate::task::Task;
use crate::tree::{Id, Interner, MIDDLES, Notes, Store, middles};

/// The note on a node whose cells follow no one drift, as most nodes' do not.
const NO_FLOW: Id = Id::tag(0);

/// For each diagonal, the drifts that keep a cell in its lane.
const ALONG: [u8; 2] = [0b10011, 0b11100];

/// Cells whose lanes differ by this much are never in one 3×3 neighbourhood.
const LANE_GAP: i32 = 5;

/// Lanes within a node of this level fit an `i32`.
const MAX_LEVEL: u32 = 29;

/// How a node's cells move, wherever the node decides their future.
#[derive(Clone, Copy)]
struct Flow {
    /// A bit for each of [`DRIFTS`] that every cell follows.
    drifts: u8,
    /// The least and greatest x − y, and x + y, of a live cell in any phase.
    lanes: [(i32, i32); 2],
    /// A bit for each of those lanes that is in use, modulo 128. This tells interleaved streams apart.
    combs: [u128; 2],
}

impl Flow {
    const EMPTY: Self = Self { drifts: 0b11111, lanes: [(i32::MAX, i32::MIN); 2], combs: [0; 2] };

    /// Takes in a part whose corner is at (`x`, `y`).
    fn include(&mut self, part: Flow, x: i32, y: i32) {
        self.drifts &= part.drifts;
        for ((comb, part), offset) in self.combs.iter_mut().zip(part.combs).zip([x - y, x + y]) {
            *comb |= part.rotate_left(offset as u32);
        }
        for ((lanes, (least, greatest)), offset) in self.lanes.iter_mut().zip(part.lanes).zip([x - y, x + y])
        {
            if least <= greatest {
                *lanes = (lanes.0.min(least + offset), lanes.1.max(greatest + offset));
            }
        }
    }

    /// Whether each keeps to its lanes along one diagonal, and the lanes are apart.
    fn passes(&self, other: &Flow) -> bool {
        (0..2).any(|diagonal| {
            let (a, b) = (self.lanes[diagonal], other.lanes[diagonal]);
            let keep_lanes = self.drifts & ALONG[diagonal] != 0 && other.drifts & ALONG[diagonal] != 0;
            let clear =
                |shift: i32| self.combs[diagonal].rotate_left(shift as u32) & other.combs[diagonal] == 0;
            keep_lanes
                && (a.0.saturating_sub(b.1).max(b.0.saturating_sub(a.1)) >= LANE_GAP
                    || (1 - LANE_GAP..LANE_GAP).all(clear))
        })
    }

    /// As the words of a leaf, so that the store keeps each distinct flow once, within its budget.
    fn to_leaf(self) -> Leaf {
        let mut leaf = Leaf::EMPTY;
        for (words, (comb, lanes)) in leaf.0.chunks_mut(6).zip(self.combs.into_iter().zip(self.lanes)) {
            words.copy_from_slice(&[
                comb as u32,
                (comb >> 32) as u32,
                (comb >> 64) as u32,
                (comb >> 96) as u32,
                lanes.0 as u32,
                lanes.1 as u32,
            ]);
        }
        leaf.0[12] = self.drifts.into();
        leaf
    }

    #[inline]
    fn from_leaf(Leaf(words): &Leaf) -> Self {
        let comb = |first: usize| {
            words[first..first + 4].iter().rev().fold(0, |comb, &word| comb << 32 | u128::from(word))
        };
        let lanes = |first: usize| (words[first] as i32, words[first + 1] as i32);
        Self { drifts: words[12] as u8, lanes: [lanes(4), lanes(10)], combs: [comb(0), comb(6)] }
    }
}

/// Finds flows, and notes them beside their nodes.
pub struct Surveyor<'s, 'a> {
    pub store: &'a Store,
    pub notes: &'a Notes,
    pub task: &'a Task,
    pub interner: &'s mut Interner<'a>,
    pub stepper: &'s mut BlockStepper<'a>,
}

impl Surveyor<'_, '_> {
    /// Whether it is proved that the two layers, stepped together, never touch. A block is stepped
    /// sooner than that is proved.
    #[inline]
    pub fn are_apart(&mut self, [first, second]: Pair, level: u32) -> Result<bool, Stopped> {
        if level == BLOCK_LEVEL || level > MAX_LEVEL || second.is_empty() || self.notes.get(first) == NO_FLOW
        {
            return Ok(false);
        }
        let Some(second) = self.flow(second, level)? else { return Ok(false) };
        Ok(self.flow(first, level)?.is_some_and(|first| first.passes(&second)))
    }

    #[inline]
    fn flow(&mut self, node: Id, level: u32) -> Result<Option<Flow>, Stopped> {
        if node.is_empty() {
            return Ok(Some(Flow::EMPTY));
        }
        let note = match self.notes.get(node) {
            Id::EMPTY => self.survey(node, level)?,
            note => note,
        };
        Ok((note != NO_FLOW).then(|| Flow::from_leaf(self.store.leaf(note))))
    }

    /// Makes the note on a node.
    #[inline(never)]
    fn survey(&mut self, node: Id, level: u32) -> Result<Id, Stopped> {
        if self.task.is_cancelled() {
            return Err(Stopped);
        }
        let (children, mut note) = (self.store.children(node), [NO_FLOW]);
        let flow = if level == BLOCK_LEVEL {
            self.flow_of_square(square_of(self.store.block(children)))
        } else if children.iter().any(|&child| self.notes.get(child) == NO_FLOW) {
            None
        } else {
            self.flow_of_branch(children, level)?
        };
        if let Some(flow) = flow {
            self.interner.leaves(&[flow.to_leaf()], &mut note)?;
        }
        self.notes.set(node, note[0]);
        Ok(note[0])
    }

    /// The nine overlapping sub-squares leave no seam unchecked.
    fn flow_of_branch(&mut self, children: [Id; 4], level: u32) -> Result<Option<Flow>, Stopped> {
        let (mut flow, mut overlaps) = (Flow::EMPTY, [Id::EMPTY; 5]);
        if self.include(&mut flow, &children, &[(0, 0), (2, 0), (0, 2), (2, 2)], level)? {
            self.interner.branches(&middles(&self.store.grid(children)), &mut overlaps)?;
            return Ok(self.include(&mut flow, &overlaps, &MIDDLES, level)?.then_some(flow));
        }
        Ok(None)
    }

    /// Adds sub-squares to the flow of a node of `level`. False once no drift fits.
    #[inline]
    fn include(
        &mut self,
        flow: &mut Flow,
        parts: &[Id],
        places: &[(usize, usize)],
        level: u32,
    ) -> Result<bool, Stopped> {
        for (&part, &(x, y)) in parts.iter().zip(places).filter(|(part, _)| !part.is_empty()) {
            match self.flow(part, level - 1)?.filter(|part| part.drifts & flow.drifts != 0) {
                Some(part) => flow.include(part, (x as i32) << (level - 2), (y as i32) << (level - 2)),
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    fn flow_of_square(&mut self, now: Square) -> Option<Flow> {
        let (mut later, mut visited) = (now, [0; 64]);
        for phase in 0..PERIOD {
            for y in phase..64 - phase {
                visited[y] |= later[y] & inner(phase);
            }
            self.stepper.step_square(&mut later);
        }
        let follows = |(dx, dy): Drift| {
            (PERIOD..64 - PERIOD).all(|y| misfits(&later, &now, (-dx, -dy), y) & inner(PERIOD) == 0)
        };
        let drifts = (0..).zip(DRIFTS).map(|(bit, drift)| u8::from(follows(drift)) << bit).sum();
        let mut flow = (drifts != 0).then_some(Flow { drifts, ..Flow::EMPTY })?;
        for (y, row) in (0..).zip(visited).filter(|&(_, row)| row != 0) {
            let ends = (row.trailing_zeros() as i32, row.ilog2() as i32);
            flow.include(Flow { lanes: [ends; 2], combs: [row.into(); 2], ..Flow::EMPTY }, 0, y);
        }
        Some(flow)
    }
}
