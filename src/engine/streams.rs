//! One level of HashLife on two layers, after Adam Goucher's StreamLife.
//!
//! Two glider streams that pass each other meet in a new way at every moment, so a memo of both
//! together never hits. Here northbound gliders move to a layer of their own. Wherever the layers are
//! proved not to touch, plain HashLife steps each alone; elsewhere the recursion works on the pair.
//! How cells are shared between the layers affects only the speed.

use super::flow::Surveyor;
use super::plan::Pace;
use super::solver::{BLOCK_LEVEL, Goal, Solver, Stopped};
use super::squares::late_keys;
use super::worker::{Frame, Half, Pair, Worker, lend};
use crate::tree::{Id, Quad, layers, middles};

impl<'a> Solver<'a> {
    #[inline]
    fn pair_of(&self, node: Id) -> Pair {
        let [first, second, ..] = self.store.children(node);
        [first, second]
    }

    /// Replaces each node, which is a square in two layers, by its result, and remembers it.
    #[inline(never)]
    pub fn solve_layers(
        &self,
        worker: &mut Worker<'a>,
        frame: &mut Frame,
        nodes: &mut [Id],
        level: u32,
        pace: Pace,
        share: u64,
    ) -> Result<(), Stopped> {
        frame.early_squares.clear();
        frame.late_squares.clear();
        frame.pairs.clear();
        frame.pairs.extend(nodes.iter().enumerate().map(|(place, &node)| (self.pair_of(node), place)));
        let apart = self.put_apart_first(worker, &mut frame.pairs, level)?;
        if apart > 0 {
            self.key_children(worker, 0, frame.pairs[..apart].iter().map(|&(pair, _)| pair));
            self.advance(worker, frame, Half::Late(2 * apart), level, pace, 0)?;
            set_pairs(&mut frame.pairs[..apart], frame.answers.results.as_chunks().0);
        }
        if apart == nodes.len() {
            self.add_progress(share);
        } else {
            if level == BLOCK_LEVEL {
                self.key_children(worker, 0, frame.pairs[apart..].iter().map(|&(pair, _)| pair));
                let (count, generations) = (nodes.len() - apart, self.plan.block_generations(pace));
                worker.trace.work.blocks += count as u64;
                let blocks = worker.keys[..2 * count].as_chunks().0;
                worker.stepper.layered_centres(
                    &mut worker.interner,
                    blocks,
                    generations,
                    lend(&mut frame.parts, count),
                )?;
            } else {
                self.step_together(worker, frame, apart, level, pace, share)?;
            }
            set_pairs(&mut frame.pairs[apart..], &frame.parts);
        }
        let (keys, results) = (lend(&mut worker.keys, nodes.len()), lend(&mut worker.results, nodes.len()));
        for &(pair, place) in &frame.pairs {
            keys[place] = layers(pair, Id::EMPTY);
        }
        worker.interner.branches(keys, results)?;
        self.remember(nodes, results);
        Ok(())
    }

    /// Moves the squares whose layers can be stepped alone to the front, and counts them.
    fn put_apart_first(
        &self,
        worker: &mut Worker<'a>,
        pairs: &mut [(Pair, usize)],
        level: u32,
    ) -> Result<usize, Stopped> {
        let notes = self.flows.expect("only a run with flows has layers");
        for &layer in pairs.iter().flat_map(|(pair, _)| pair) {
            self.store.prefetch_branch(layer);
            notes.prefetch(layer);
        }
        let Worker { interner, stepper, trace, .. } = worker;
        let (mut surveyor, mut apart) =
            (Surveyor { store: self.store, notes, task: self.task, interner, stepper }, 0);
        for place in 0..pairs.len() {
            if surveyor.are_apart(pairs[place].0, level)? {
                pairs.swap(apart, place);
                apart += 1;
            }
        }
        trace.work.passings += apart as u64;
        Ok(apart)
    }

    /// Sets the worker's keys, after those of so many pairs, to the children of each layer.
    fn key_children(
        &self,
        worker: &mut Worker<'a>,
        skipped: usize,
        pairs: impl ExactSizeIterator<Item = Pair>,
    ) {
        let keys = lend(&mut worker.keys, 2 * (skipped + pairs.len())).as_chunks_mut::<2>().0;
        for (keys, [first, second]) in keys[skipped..].iter_mut().zip(pairs) {
            *keys = [self.store.children(first), self.store.children(second)];
        }
    }

    /// Leaves the centres of the frame's pairs, from `first` on, in its parts.
    fn step_together(
        &self,
        worker: &mut Worker<'a>,
        frame: &mut Frame,
        first: usize,
        level: u32,
        pace: Pace,
        share: u64,
    ) -> Result<(), Stopped> {
        let (pairs, [early, late]) = (&frame.pairs[first..], self.plan.halves(level, pace));
        let (count, early_share) = (pairs.len(), Self::early_share([early, late], share));
        let corners = lend(&mut frame.parts, 9 * count)[5 * count..].as_chunks_mut::<4>().0;
        for (corners, &([first, second], _)) in corners.iter_mut().zip(pairs) {
            *corners = zip_layers([self.store.children(first), self.store.children(second)]);
            corners.as_flattened().iter().for_each(|&corner| self.store.prefetch_branch(corner));
        }
        for (keys, &corners) in lend(&mut worker.keys, 10 * count)
            .as_chunks_mut::<2>()
            .0
            .as_chunks_mut::<5>()
            .0
            .iter_mut()
            .zip(corners.iter())
        {
            let [first, second] = by_layer(corners);
            *keys = zip_layers([middles(&self.store.grid(first)), middles(&self.store.grid(second))]);
        }
        self.advance_layers(worker, frame, Half::Early(count), level - 1, early, early_share)?;

        let (middles, corners) = frame.parts[..9 * count].split_at(5 * count);
        let results = middles.as_chunks::<5>().0.iter().zip(corners.as_chunks::<4>().0);
        for (keys, (&middles, &corners)) in lend(&mut worker.keys, 8 * count)
            .as_chunks_mut::<2>()
            .0
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .zip(results)
        {
            let (middles, corners) = (by_layer(middles), by_layer(corners));
            *keys = zip_layers([late_keys(middles[0], corners[0]), late_keys(middles[1], corners[1])]);
        }
        self.advance_layers(worker, frame, Half::Late(4 * count), level - 1, late, share - early_share)?;

        let keys: &mut [Quad] = lend(&mut worker.keys, 2 * count);
        for (keys, &quarters) in keys.as_chunks_mut::<2>().0.iter_mut().zip(frame.parts.as_chunks::<4>().0) {
            *keys = by_layer(quarters);
        }
        Ok(worker.interner.branches(keys, frame.parts.as_flattened_mut())?)
    }

    /// Like [`Solver::advance`], with two keys for each square. Corners and centres are the frame's parts.
    pub fn advance_layers(
        &self,
        worker: &mut Worker<'a>,
        frame: &mut Frame,
        half: Half,
        level: u32,
        pace: Pace,
        share: u64,
    ) -> Result<(), Stopped> {
        let (nodes, keyed, count) = match half {
            Half::Early(nodes) => (&mut frame.early_squares, 5 * nodes, 9 * nodes),
            Half::Late(squares) => (&mut frame.late_squares, squares, squares),
        };
        let parts = lend(&mut frame.parts, count);
        if pace == Pace::Still {
            self.key_children(worker, keyed, parts[keyed..].iter().copied());
            self.add_progress(share);
            return Ok(self.centres(worker, level, parts.as_flattened_mut())?);
        }
        worker.interner.branches(&worker.keys[..2 * keyed], parts.as_flattened_mut())?;
        let (keys, number) = (lend(&mut worker.keys, count), self.plan.number(level, pace));
        for (key, &pair) in keys.iter_mut().zip(parts.iter()) {
            *key = layers(pair, number);
        }
        nodes.resize(count, Id::EMPTY);
        worker.interner.branches(keys, nodes)?;
        self.answer(worker, nodes, &mut frame.answers, Goal { level, pace, is_layered: true }, share)?;
        for (part, &result) in parts.iter_mut().zip(&frame.answers.results) {
            *part = self.pair_of(result);
        }
        Ok(())
    }
}

fn set_pairs(pairs: &mut [(Pair, usize)], results: &[Pair]) {
    pairs.iter_mut().zip(results).for_each(|((pair, _), &result)| *pair = result);
}

#[inline(always)]
fn by_layer<const N: usize>(pairs: [Pair; N]) -> [[Id; N]; 2] {
    [std::array::from_fn(|place| pairs[place][0]), std::array::from_fn(|place| pairs[place][1])]
}

#[inline(always)]
fn zip_layers<T: Copy, const N: usize>([first, second]: [[T; N]; 2]) -> [[T; 2]; N] {
    std::array::from_fn(|place| [first[place], second[place]])
}
