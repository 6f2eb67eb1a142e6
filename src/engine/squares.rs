//! One level of HashLife.
//!
//! A node of level `k` decides its central half for 2^(k-2) generations. Its nine overlapping
//! sub-squares each go half of that time; their results make four squares, which go the rest.

use super::plan::Pace;
use super::solver::{BLOCK_LEVEL, Goal, Solver, Stopped};
use super::worker::{Frame, Half, Worker, lend};
use crate::tree::{Full, Id, Quad, middles, quad_at};

/// The children of the four late squares, from the results of the five middle squares and the corners.
#[inline]
pub fn late_keys([n, w, c, e, s]: [Id; 5], [nw, ne, sw, se]: Quad) -> [Quad; 4] {
    [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]]
}

impl<'a> Solver<'a> {
    /// The children of the square that `node` stands for.
    #[inline]
    fn quarters(&self, node: Id, pace: Pace) -> Quad {
        let children = self.store.children(node);
        if pace == Pace::Partial { self.store.children(children[0]) } else { children }
    }

    #[inline]
    pub fn remember(&self, nodes: &mut [Id], results: &[Id]) {
        for (node, &result) in nodes.iter_mut().zip(results) {
            self.store.branch(*node).set_result(result);
            *node = result;
        }
    }

    #[inline(never)]
    pub fn solve_blocks(&self, worker: &mut Worker<'a>, nodes: &mut [Id], pace: Pace) -> Result<(), Full> {
        worker.trace.work.blocks += nodes.len() as u64;
        let blocks = lend(&mut worker.keys, nodes.len());
        for (block, &node) in blocks.iter_mut().zip(nodes.iter()) {
            *block = self.quarters(node, pace);
        }
        let results = lend(&mut worker.results, nodes.len());
        worker.stepper.centres(&mut worker.interner, blocks, self.plan.block_generations(pace), results)?;
        self.remember(nodes, results);
        Ok(())
    }

    #[inline]
    pub fn solve_branches(
        &self,
        worker: &mut Worker<'a>,
        frame: &mut Frame,
        nodes: &mut [Id],
        level: u32,
        pace: Pace,
        share: u64,
    ) -> Result<(), Stopped> {
        let count = nodes.len();
        let [early, late] = self.plan.halves(level, pace);
        let early_share = Self::early_share([early, late], share);
        frame.late_squares.clear();
        frame.early_squares.resize(9 * count, Id::EMPTY);
        let corners = frame.early_squares[5 * count..].as_chunks_mut::<4>().0;
        for (corners, &node) in corners.iter_mut().zip(nodes.iter()) {
            *corners = self.quarters(node, pace);
            corners.iter().for_each(|&corner| self.store.prefetch_branch(corner));
        }
        for (keys, &corners) in
            lend(&mut worker.keys, 5 * count).as_chunks_mut::<5>().0.iter_mut().zip(corners.iter())
        {
            *keys = middles(&self.store.grid(corners));
        }
        self.advance(worker, frame, Half::Early(count), level - 1, early, early_share)?;

        let (middles, corners) = frame.answers.results[..9 * count].split_at(5 * count);
        let results = middles.as_chunks::<5>().0.iter().zip(corners.as_chunks::<4>().0);
        for (keys, (&middles, &corners)) in
            lend(&mut worker.keys, 4 * count).as_chunks_mut::<4>().0.iter_mut().zip(results)
        {
            *keys = late_keys(middles, corners);
        }
        self.advance(worker, frame, Half::Late(4 * count), level - 1, late, share - early_share)?;

        let results = lend(&mut worker.results, count);
        worker.interner.branches(frame.answers.results[..4 * count].as_chunks::<4>().0, results)?;
        self.remember(nodes, results);
        Ok(())
    }

    /// Fills the frame's results with the centres of one half's squares, which are of `level`.
    #[inline]
    pub fn advance(
        &self,
        worker: &mut Worker<'a>,
        frame: &mut Frame,
        half: Half,
        level: u32,
        pace: Pace,
        share: u64,
    ) -> Result<(), Stopped> {
        let (squares, keyed) = match half {
            Half::Early(nodes) => (&mut frame.early_squares, 5 * nodes),
            Half::Late(squares) => {
                frame.late_squares.resize(squares, Id::EMPTY);
                (&mut frame.late_squares, squares)
            }
        };
        if pace == Pace::Still {
            let results = lend(&mut frame.answers.results, squares.len());
            let keys = lend(&mut worker.keys, squares.len());
            for (key, &square) in keys.iter_mut().zip(squares.iter()).skip(keyed) {
                *key = self.store.children(square);
            }
            squares.clear();
            self.add_progress(share);
            return Ok(self.centres(worker, level, results)?);
        }
        self.look_up(worker, &mut squares[..keyed], level, pace)?;
        self.answer(worker, squares, &mut frame.answers, Goal { level, pace, is_layered: false }, share)
    }

    /// Interns the worker's keys as the nodes that hold their results at this pace.
    #[inline]
    fn look_up(
        &self,
        worker: &mut Worker<'a>,
        squares: &mut [Id],
        level: u32,
        pace: Pace,
    ) -> Result<(), Full> {
        let keys = &mut worker.keys[..squares.len()];
        worker.interner.branches(keys, squares)?;
        if pace == Pace::Partial {
            for (key, &square) in keys.iter_mut().zip(squares.iter()) {
                *key = self.plan.memo(square, level);
            }
            worker.interner.branches(keys, squares)?;
        }
        Ok(())
    }

    /// The centres of the squares of `level` in the worker's keys, with no time passing.
    #[inline(never)]
    pub fn centres(&self, worker: &mut Worker<'a>, level: u32, centres: &mut [Id]) -> Result<(), Full> {
        let keys = &mut worker.keys[..centres.len()];
        if level == BLOCK_LEVEL {
            return worker.stepper.centres(&mut worker.interner, keys, 0, centres);
        }
        keys.as_flattened().iter().for_each(|&quarter| self.store.prefetch_branch(quarter));
        for key in keys.iter_mut() {
            *key = quad_at(&self.store.grid(*key), 1, 1);
        }
        worker.interner.branches(keys, centres)
    }
}
