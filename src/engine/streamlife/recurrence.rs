//! One level of the recursion on two layers. It is [`hashlife::recurrence`](crate::engine::hashlife::recurrence)
//! with a pair of nodes in the place of each, and a way out wherever the two never touch.

use super::annotations::NodeAnnotations;
use super::base_case::{LayeredBaseCase, Pair};
use super::lanes::LaneAnalyzer;
use crate::engine::hashlife::base_case::BLOCK_LEVEL;
use crate::engine::hashlife::batching::{self, Goal, Recurrence, Setup, Stopped, WHOLE_PROGRESS};
use crate::engine::hashlife::pseudo_nodes::FIRST_FREE_TAG;
use crate::engine::hashlife::recurrence::{Squares, centres, join_squares, late_children};
use crate::engine::hashlife::step_plan::StepSize;
use crate::engine::hashlife::worker::{self, Answers, Frame, Report, Tools, prefix};
use crate::quadtree::middles;
use crate::store::{Full, Id, NOTHING, Quad, Store, Tree};

type Solver<'a> = batching::Solver<'a, Buffers>;
type Worker<'a> = worker::Worker<'a, Buffers>;

/// What each worker needs beside HashLife's buffers.
#[derive(Default)]
pub struct Buffers {
    base_case: LayeredBaseCase,
    frames: Vec<LayeredFrame>,
}

/// What one level needs to remember beside its [`Frame`].
#[derive(Default)]
struct LayeredFrame {
    /// The batch's squares, and then their results, each with its place in the batch.
    pairs: Vec<(Pair, usize)>,
    /// The sub-squares of those that must be stepped together, and then their results.
    parts: Vec<Pair>,
}

/// The children of the pseudo-node for one square in two layers. It remembers what they become after a
/// `number` of generations, or after the full step if that is empty.
#[inline]
fn layered([first, second]: Pair, number: Id) -> Quad {
    if first.is_empty() && second.is_empty() {
        NOTHING
    } else {
        [first, second, number, Id::tag(FIRST_FREE_TAG)]
    }
}

#[inline]
fn pair_of(store: &Store, node: Id) -> Pair {
    let [first, second, ..] = store.children(node);
    [first, second]
}

/// The recurrence on squares in two layers.
struct Layers<'s> {
    annotations: &'s NodeAnnotations,
}

impl Recurrence<Buffers> for Layers<'_> {
    #[inline(never)]
    fn solve<'a>(
        &self,
        solver: &Solver<'a>,
        worker: &mut Worker<'a>,
        nodes: &mut [Id],
        goal: Goal,
    ) -> Result<(), Stopped> {
        let mut own = worker.extra.frames.pop().unwrap_or_default();
        let outcome =
            worker.with_frame(|worker, frame| self.solve_pairs(solver, worker, frame, &mut own, nodes, goal));
        worker.extra.frames.push(own);
        outcome
    }
}

impl Layers<'_> {
    #[inline]
    fn solve_pairs<'a>(
        &self,
        solver: &Solver<'a>,
        worker: &mut Worker<'a>,
        frame: &mut Frame,
        LayeredFrame { pairs, parts }: &mut LayeredFrame,
        nodes: &mut [Id],
        goal: Goal,
    ) -> Result<(), Stopped> {
        let setup = &solver.setup;
        frame.early_squares.clear();
        frame.late_squares.clear();
        pairs.clear();
        pairs.extend(nodes.iter().enumerate().map(|(place, &node)| (pair_of(setup.store, node), place)));
        let apart = self.put_apart_first(setup, worker, pairs, goal.level)?;
        let (apart, together) = pairs.split_at_mut(apart);
        if !apart.is_empty() {
            let (keys, alone) =
                (children_of(setup.store, &mut worker.keys, apart), Goal { progress: 0, ..goal });
            let Frame { late_squares, answers, .. } = frame;
            late_squares.resize(keys.len(), Id::EMPTY);
            join_squares(setup, &mut worker.tools, keys, 2 * apart.len(), late_squares, answers, alone)?;
            solver.answer(&Squares, worker, late_squares, answers, alone)?;
            set_pairs(apart, answers.results.as_chunks().0);
        }
        if together.is_empty() {
            solver.add_progress(goal.progress);
        } else if goal.level == BLOCK_LEVEL {
            worker.report.work.blocks += together.len() as u64;
            let blocks = children_of(setup.store, &mut worker.keys, together).as_chunks().0;
            let (generations, centres) =
                (setup.plan.block_generations(goal.size), prefix(parts, together.len()));
            worker.extra.base_case.centres(
                setup,
                &mut worker.tools.interner,
                blocks,
                generations,
                centres,
            )?;
        } else {
            self.step_together(solver, worker, frame, together, parts, goal)?;
        }
        set_pairs(together, parts);

        let (keys, results) = (prefix(&mut worker.keys, nodes.len()), prefix(&mut worker.found, nodes.len()));
        for &(pair, place) in pairs.iter() {
            keys[place] = layered(pair, Id::EMPTY);
        }
        worker.tools.interner.branches(keys, results)?;
        solver.remember(nodes, results);
        Ok(())
    }

    /// Moves the squares whose layers can be stepped alone to the front, and counts them.
    fn put_apart_first<'a>(
        &self,
        setup: &Setup<'a>,
        worker: &mut Worker<'a>,
        pairs: &mut [(Pair, usize)],
        level: u32,
    ) -> Result<usize, Stopped> {
        for &layer in pairs.iter().flat_map(|(pair, _)| pair) {
            setup.store.prefetch_branch(layer);
            self.annotations.prefetch(layer);
        }
        let (interner, scratch) = (&mut worker.tools.interner, &mut worker.extra.base_case.scratch);
        let (mut analyzer, mut apart) =
            (LaneAnalyzer { setup, annotations: self.annotations, interner, scratch }, 0);
        for place in 0..pairs.len() {
            if analyzer.are_apart(pairs[place].0, level)? {
                pairs.swap(apart, place);
                apart += 1;
            }
        }
        worker.report.work.separated += apart as u64;
        Ok(apart)
    }

    /// Leaves the results of `pairs` at the start of `parts`.
    fn step_together<'a>(
        &self,
        solver: &Solver<'a>,
        worker: &mut Worker<'a>,
        Frame { early_squares, late_squares, answers }: &mut Frame,
        pairs: &[(Pair, usize)],
        parts: &mut Vec<Pair>,
        goal: Goal,
    ) -> Result<(), Stopped> {
        let (setup, count, [early, late]) = (&solver.setup, pairs.len(), solver.halves(goal));
        let (store, parts) = (setup.store, prefix(parts, 9 * count));

        let corners = parts[5 * count..].as_chunks_mut::<4>().0;
        for (corners, &([first, second], _)) in corners.iter_mut().zip(pairs) {
            *corners = zip_layers([store.children(first), store.children(second)]);
            corners.as_flattened().iter().for_each(|&corner| store.prefetch_branch(corner));
        }
        let keys = prefix(&mut worker.keys, 18 * count);
        for (keys, &corners) in
            keys.as_chunks_mut::<2>().0.as_chunks_mut::<5>().0.iter_mut().zip(corners.iter())
        {
            let [first, second] = by_layer(corners);
            *keys = zip_layers([middles(&store.grandchildren(first)), middles(&store.grandchildren(second))]);
        }
        join_pairs(setup, &mut worker.tools, keys, 5 * count, parts, early_squares, early)?;
        self.answer(solver, worker, early_squares, answers, parts, early)?;

        let (middles, corners) = parts.split_at(5 * count);
        let results = middles.as_chunks::<5>().0.iter().zip(corners.as_chunks::<4>().0);
        let keys = prefix(&mut worker.keys, 8 * count);
        for (keys, (&middles, &corners)) in
            keys.as_chunks_mut::<2>().0.as_chunks_mut::<4>().0.iter_mut().zip(results)
        {
            let (middles, corners) = (by_layer(middles), by_layer(corners));
            *keys =
                zip_layers([late_children(middles[0], corners[0]), late_children(middles[1], corners[1])]);
        }
        let parts = &mut parts[..4 * count];
        join_pairs(setup, &mut worker.tools, keys, 4 * count, parts, late_squares, late)?;
        self.answer(solver, worker, late_squares, answers, parts, late)?;

        let keys: &mut [Quad] = prefix(&mut worker.keys, 2 * count);
        for (keys, &quarters) in keys.as_chunks_mut::<2>().0.iter_mut().zip(parts.as_chunks::<4>().0) {
            *keys = by_layer(quarters);
        }
        Ok(worker.tools.interner.branches(keys, parts.as_flattened_mut())?)
    }

    /// Sets `parts` to the results of `nodes`.
    #[inline]
    fn answer<'a>(
        &self,
        solver: &Solver<'a>,
        worker: &mut Worker<'a>,
        nodes: &[Id],
        answers: &mut Answers,
        parts: &mut [Pair],
        goal: Goal,
    ) -> Result<(), Stopped> {
        solver.answer(self, worker, nodes, answers, goal)?;
        for (part, &result) in parts.iter_mut().zip(&answers.results[..nodes.len()]) {
            *part = pair_of(solver.setup.store, result);
        }
        Ok(())
    }
}

/// Like [`join_squares`], with two keys for each square. It fills `nodes` with the pseudo-nodes of `parts`,
/// of which the first `joined` are made from `keys`. If no time is to pass, `parts` get their centres.
fn join_pairs(
    setup: &Setup<'_>,
    tools: &mut Tools<'_>,
    keys: &mut [Quad],
    joined: usize,
    parts: &mut [Pair],
    nodes: &mut Vec<Id>,
    goal: Goal,
) -> Result<(), Full> {
    if goal.size == StepSize::Zero {
        for (key, &layer) in keys.iter_mut().zip(parts.as_flattened()).skip(2 * joined) {
            *key = setup.store.children(layer);
        }
        nodes.clear();
        return centres(setup.store, tools, keys, goal.level, parts.as_flattened_mut());
    }
    tools.interner.branches(&keys[..2 * joined], parts.as_flattened_mut())?;
    let (keys, number) = (&mut keys[..parts.len()], setup.plan.number(goal.level, goal.size));
    for (key, &pair) in keys.iter_mut().zip(parts.iter()) {
        *key = layered(pair, number);
    }
    nodes.resize(parts.len(), Id::EMPTY);
    tools.interner.branches(keys, nodes)
}

/// The children of each layer of `pairs`, in `keys`.
fn children_of<'k>(store: &Store, keys: &'k mut Vec<Quad>, pairs: &[(Pair, usize)]) -> &'k mut [Quad] {
    let keys = prefix(keys, 2 * pairs.len());
    for (keys, &([first, second], _)) in keys.as_chunks_mut::<2>().0.iter_mut().zip(pairs) {
        *keys = [store.children(first), store.children(second)];
    }
    keys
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

/// The centre of `tree` after the plan's generations, in two layers. All its cells start in the first.
pub fn solve_root(
    setup: Setup<'_>,
    annotations: &NodeAnnotations,
    tree: Tree,
) -> (Result<Pair, Stopped>, Report) {
    let goal = Goal { level: tree.level, size: setup.plan.root_size(tree.level), progress: WHOLE_PROGRESS };
    Solver::run(setup, |solver, worker| {
        let (keys, mut parts, mut root) =
            (&mut [setup.store.children(tree.root), NOTHING], [Pair::default()], Vec::new());
        join_pairs(&setup, &mut worker.tools, keys, 1, &mut parts, &mut root, goal)?;
        Layers { annotations }.answer(solver, worker, &root, &mut Answers::default(), &mut parts, goal)?;
        Ok(parts[0])
    })
}
