//! HashLife on two layers, after Adam Goucher's StreamLife.
//!
//! Two glider streams that pass each other meet in a new way at every moment, so a memo of both
//! together never hits. Here northbound gliders move to a layer of their own. Wherever the layers are
//! proved not to touch, plain HashLife steps each alone; elsewhere the recursion works on the pair.
//! How cells are shared between the layers affects only the speed.

use super::flow::{Flows, Surveyor, square_of};
use super::plan::Pace;
use super::solver::{BLOCK_LEVEL, Solver, Stopped, Worker};
use crate::kernel::Leaf;
use crate::tree::{Full, Id, Quad, Tree, descend, layers, quad_at};

/// The same square in both layers.
type Pair = [Id; 2];

pub struct Streams<'s, 'a> {
    solver: &'s Solver<'a>,
    worker: &'s mut Worker<'a>,
    surveyor: Surveyor<'s>,
}

impl From<Full> for Stopped {
    fn from(Full: Full) -> Self {
        Stopped
    }
}

impl<'s, 'a> Streams<'s, 'a> {
    pub fn new(solver: &'s Solver<'a>, worker: &'s mut Worker<'a>, flows: &'s mut Flows) -> Self {
        Self { surveyor: Surveyor::new(solver.store, solver.kernel, flows), solver, worker }
    }

    /// The two layers of the centre of `tree`.
    pub fn run(&mut self, tree: Tree, pace: Pace, share: u64) -> Result<Pair, Stopped> {
        Ok(self.advance(&[], &[[tree.root, Id::EMPTY]], tree.level, pace, share, &mut Vec::new())?[0])
    }

    fn intern(&mut self, quads: &[Quad]) -> Result<Vec<Id>, Full> {
        let mut ids = vec![Id::EMPTY; quads.len()];
        self.worker.interner.branches(quads, &mut ids).map(|()| ids)
    }

    fn pair_of(&self, node: Id) -> Pair {
        let [first, second, ..] = self.solver.store.children(node);
        [first, second]
    }

    /// Steps each layer of each square by itself.
    fn apart(&mut self, squares: &[[Quad; 2]], level: u32, pace: Pace) -> Result<Vec<Pair>, Stopped> {
        let centres = self.solver.step_squares(self.worker, squares.as_flattened(), level, pace, 0)?;
        Ok(centres.as_chunks::<2>().0.to_vec())
    }

    /// The centres of the squares with these `keys`, and then of those that are `known`.
    /// Their memos are added to `pins`.
    fn advance(
        &mut self,
        keys: &[[Quad; 2]],
        known: &[Pair],
        level: u32,
        pace: Pace,
        share: u64,
        pins: &mut Vec<Id>,
    ) -> Result<Vec<Pair>, Stopped> {
        let store = self.solver.store;
        if pace == Pace::Still {
            let known = known.iter().map(|pair| pair.map(|layer| store.children(layer)));
            return self.apart(&keys.iter().copied().chain(known).collect::<Vec<_>>(), level, pace);
        }
        let squares = self.intern(keys.as_flattened())?;
        let number = self.solver.plan.number(level, pace);
        let memos: Vec<Quad> =
            squares.as_chunks::<2>().0.iter().chain(known).map(|&pair| layers(pair, number)).collect();
        let memos = self.intern(&memos)?;
        pins.extend(&memos);
        let (mut results, mut unsolved, mut waiting) =
            (memos.clone(), memos.clone(), vec![(0, 0); memos.len()]);
        let (waiting, unsolved) =
            self.solver.list_unsolved(&memos, &mut results, &mut waiting, &mut unsolved);
        self.worker.trace.hits += (memos.len() - unsolved.len()) as u64;
        let batches = unsolved.len().div_ceil(self.solver.max_batch) as u64;
        self.solver.add_progress(if batches == 0 { share } else { 0 });
        for nodes in unsolved.chunks_mut(self.solver.max_batch) {
            descend(level, || self.solve(nodes, level, pace, share / batches))?;
        }
        for &(place, source) in waiting {
            results[place as usize] = unsolved[source as usize];
        }
        Ok(results.into_iter().map(|result| self.pair_of(result)).collect())
    }

    /// Replaces each memo by its result, and remembers it.
    fn solve(&mut self, nodes: &mut [Id], level: u32, pace: Pace, share: u64) -> Result<(), Stopped> {
        self.solver.check()?;
        let store = self.solver.store;
        let (mut order, mut squares, mut apart) =
            (Vec::with_capacity(nodes.len()), Vec::with_capacity(nodes.len()), 0);
        for (place, &node) in nodes.iter().enumerate() {
            let pair = self.pair_of(node);
            order.push(place);
            squares.push(pair.map(|layer| store.children(layer)));
            if level > BLOCK_LEVEL
                && !pair[1].is_empty()
                && self.surveyor.are_apart(&mut self.worker.interner, pair, level)?
            {
                order.swap(apart, place);
                squares.swap(apart, place);
                apart += 1;
            }
        }
        self.worker.trace.misses += nodes.len() as u64;
        self.worker.trace.passings += apart as u64;
        let (apart, together) = squares.split_at(apart);
        let mut results = if apart.is_empty() { Vec::new() } else { self.apart(apart, level, pace)? };
        let shared_out = if together.is_empty() { 0 } else { Solver::share_below(level, share) };
        if level == BLOCK_LEVEL {
            results.extend(self.blocks(together, pace)?);
        } else if !together.is_empty() {
            let mut pins = Vec::new();
            let outcome = self.branches(together, level, pace, shared_out, &mut pins);
            results.extend(outcome.inspect_err(|_| self.worker.trace.pins.extend(pins))?);
        }
        self.solver.add_progress(share - shared_out);
        let results =
            self.intern(&results.into_iter().map(|pair| layers(pair, Id::EMPTY)).collect::<Vec<_>>())?;
        for (place, result) in order.into_iter().zip(results) {
            store.branch(std::mem::replace(&mut nodes[place], result)).set_result(result);
        }
        Ok(())
    }

    fn branches(
        &mut self,
        squares: &[[Quad; 2]],
        level: u32,
        pace: Pace,
        share: u64,
        pins: &mut Vec<Id>,
    ) -> Result<Vec<Pair>, Stopped> {
        let [early, late] = self.solver.plan.halves(level, pace);
        let early_share = Solver::early_share([early, late], share);
        let (mut keys, mut corners) =
            (Vec::with_capacity(5 * squares.len()), Vec::with_capacity(4 * squares.len()));
        for &[first, second] in squares {
            let grids = [self.solver.store.grid(first), self.solver.store.grid(second)];
            keys.extend(
                [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)]
                    .map(|(x, y)| [quad_at(&grids[0], x, y), quad_at(&grids[1], x, y)]),
            );
            corners.extend((0..4).map(|corner| [first[corner], second[corner]]));
        }
        let results = self.advance(&keys, &corners, level - 1, early, early_share, pins)?;
        let (middles, corners) = results.split_at(keys.len());
        keys.clear();
        for (&[n, w, c, e, s], &[nw, ne, sw, se]) in
            middles.as_chunks::<5>().0.iter().zip(corners.as_chunks::<4>().0)
        {
            keys.extend([[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]].map(by_layer));
        }
        let results = self.advance(&keys, &[], level - 1, late, share - early_share, pins)?;
        let centres: Vec<[Quad; 2]> = results.as_chunks::<4>().0.iter().copied().map(by_layer).collect();
        Ok(self.intern(centres.as_flattened())?.as_chunks::<2>().0.to_vec())
    }

    /// Steps both layers as one, and shares the result out afresh.
    fn blocks(&mut self, blocks: &[[Quad; 2]], pace: Pace) -> Result<Vec<Pair>, Stopped> {
        let store = self.solver.store;
        let mut merged: Vec<Quad> = Vec::with_capacity(blocks.len());
        for &[mut first, second] in blocks {
            for (leaf, other) in first.iter_mut().zip(second).filter(|(_, other)| !other.is_empty()) {
                let (Leaf(a), Leaf(b)) = (store.leaf(*leaf), store.leaf(other));
                self.worker
                    .interner
                    .leaves(&[Leaf(std::array::from_fn(|y| a[y] | b[y]))], std::slice::from_mut(leaf))?;
            }
            merged.push(first);
        }
        let centres = self.solver.step_squares(self.worker, &merged, BLOCK_LEVEL, pace, 0)?;
        let mut results: Vec<Pair> = centres.into_iter().map(|centre| [centre, Id::EMPTY]).collect();
        if pace == Pace::Full {
            let squares: Vec<_> = merged.iter().map(|&block| square_of(store.block(block))).collect();
            for (result, Leaf(north)) in results
                .iter_mut()
                .zip(self.surveyor.northbound(&squares))
                .filter(|(_, north)| *north != Leaf::EMPTY)
            {
                let Leaf(cells) = store.leaf(result[0]);
                let parts = [
                    Leaf(std::array::from_fn(|y| cells[y] & !north[y])),
                    Leaf(std::array::from_fn(|y| cells[y] & north[y])),
                ];
                self.worker.interner.leaves(&parts, result)?;
            }
        }
        Ok(results)
    }
}

fn by_layer([nw, ne, sw, se]: [Pair; 4]) -> [Quad; 2] {
    [[nw[0], ne[0], sw[0], se[0]], [nw[1], ne[1], sw[1], se[1]]]
}
