//! The HashLife recursion: depth-first in time, breadth-first in space.
//!
//! A node of level `k` decides its central half for 2^(k-2) generations. Its nine overlapping
//! sub-squares each go half of that time; their results make four squares, which go the rest.
//!
//! The recursion takes a list of nodes of one level, not a single node. Their look-ups do not depend
//! on each other, so the cache misses overlap, and threads can take a part of the list each.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::blocks::BlockStepper;
use super::flow::Flows;
use super::plan::{Pace, Plan};
use super::streams::Streams;
use crate::kernel::Kernel;
use crate::task::Task;
use crate::tree::{Full, Id, Interner, LEAF_LEVEL, Quad, Store, Tree, descend, quad_at};

/// The level of the nodes that the kernel steps.
pub const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;

/// Longer lists overlap no more cache misses, and their buffers outgrow the cache.
const MAX_BATCH: usize = 256;

/// A shorter list is done before another thread could start on half of it.
const MIN_SHARED_BATCH: usize = 64;

/// Progress is shared out down the recursion in these units, until a share is too small to see.
const WHOLE_SHARE: u64 = 1 << 40;
const SMALLEST_SHARE: u64 = WHOLE_SHARE >> 12;

/// The recursion was cancelled, or the store is full. Every result that it stored is right.
#[derive(Debug)]
pub struct Stopped;

/// What a run of the recursion leaves behind, finished or not.
#[derive(Default)]
pub struct Trace {
    pub hits: u64,
    pub misses: u64,
    /// The misses that the kernel served.
    pub blocks: u64,
    /// The misses that were two layers passing each other.
    pub passings: u64,
    /// The squares in use when it stopped. If their results are kept, a new run soon catches up.
    pub pins: Vec<Id>,
}

/// The results that a stride had to work out, and how many of them were of two kinds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub results: u64,
    pub blocks: u64,
    pub passings: u64,
}

/// One run of the recursion, as all its threads see it.
pub struct Solver<'a> {
    pub store: &'a Store,
    pub kernel: &'a Kernel,
    pub plan: &'a Plan,
    task: &'a Task,
    report: &'a (dyn Fn(f64) + Sync),
    /// The longest list to solve at once. Longer ones overlap no more misses, and outgrow the cache.
    pub max_batch: usize,
    note_reuse: bool,
    full: AtomicBool,
    progress: AtomicU64,
    /// For each thread of the pool, workers between jobs. Empty if the run has one thread.
    idle: Vec<Mutex<Vec<Worker<'a>>>>,
}

/// One job's buffers and its claim on the store.
pub struct Worker<'a> {
    pub interner: Interner<'a>,
    frames: Vec<Frame>,
    keys: Vec<Quad>,
    results: Vec<Id>,
    stepper: BlockStepper<'a>,
    pub trace: Trace,
}

/// What one level of the recursion needs to remember while the level below works.
#[derive(Default)]
struct Frame {
    /// For each node, its five sub-squares that are not children; then each node's four children.
    early_squares: Vec<Id>,
    late_squares: Vec<Id>,
    results: Vec<Id>,
    /// The distinct squares that have no result yet; solving them replaces each by its result.
    unsolved: Vec<Id>,
    /// A place in `results`, and the place in `unsolved` that will fill it.
    waiting: Vec<(u32, u32)>,
}

/// Makes `buffer` at least `len` long without clearing it, and lends that much.
#[inline]
fn lend<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}

impl<'a> Solver<'a> {
    /// `report` hears what fraction of the run is done.
    pub fn new(
        store: &'a Store,
        kernel: &'a Kernel,
        plan: &'a Plan,
        task: &'a Task,
        report: &'a (dyn Fn(f64) + Sync),
    ) -> Self {
        Self {
            store,
            kernel,
            plan,
            task,
            report,
            max_batch: (store.budget().node_bytes() >> 18).clamp(4, MAX_BATCH),
            note_reuse: store.is_crowded(),
            full: AtomicBool::new(false),
            progress: AtomicU64::new(0),
            idle: Vec::new(),
        }
    }

    /// The centre of `tree` after the plan's generations, in two layers. Without `flows`, the
    /// second is empty. With `threads` above 1, this must run in a pool of that many.
    pub fn run(
        mut self,
        tree: Tree,
        flows: Option<&mut Flows>,
        threads: usize,
    ) -> (Result<[Tree; 2], Stopped>, Trace) {
        if threads > 1 {
            self.idle.resize_with(threads, Mutex::default);
        }
        let mut worker = self.new_worker();
        let pace = self.plan.halves(tree.level + 1, Pace::Partial)[1];
        let outcome = if let Some(flows) = flows {
            Streams::new(&self, &mut worker, flows).run(tree, pace, WHOLE_SHARE)
        } else {
            let centres = self.step_squares(
                &mut worker,
                &[self.store.children(tree.root)],
                tree.level,
                pace,
                WHOLE_SHARE,
            );
            centres.map(|centres| [centres[0], Id::EMPTY])
        };
        let mut trace = worker.trace;
        for other in self.idle.into_iter().flat_map(|idle| idle.into_inner().unwrap_or_default()) {
            trace.hits += other.trace.hits;
            trace.misses += other.trace.misses;
            trace.blocks += other.trace.blocks;
            trace.pins.extend(other.trace.pins);
        }
        (outcome.map(|roots| roots.map(|root| Tree { root, level: tree.level - 1 })), trace)
    }

    /// The centres of the squares of `level` that have these children.
    pub fn step_squares(
        &self,
        worker: &mut Worker<'a>,
        squares: &[Quad],
        level: u32,
        pace: Pace,
        share: u64,
    ) -> Result<Vec<Id>, Stopped> {
        lend(&mut worker.keys, squares.len()).copy_from_slice(squares);
        let mut frame = worker.frames.pop().unwrap_or_default();
        let outcome = self.advance(worker, &mut frame, Half::Late(squares.len()), level, pace, share);
        let centres = outcome.map(|()| frame.results[..squares.len()].to_vec());
        worker.frames.push(frame);
        centres
    }

    /// Fails if the run is to stop.
    #[inline]
    pub fn check(&self) -> Result<(), Stopped> {
        if self.task.is_cancelled() || self.full.load(Relaxed) { Err(Stopped) } else { Ok(()) }
    }

    /// The part of a batch's share of the progress that the level below reports.
    #[inline]
    pub fn share_below(level: u32, share: u64) -> u64 {
        if level > BLOCK_LEVEL && share >= SMALLEST_SHARE { share } else { 0 }
    }

    /// The part of that which belongs to the first half of the time.
    #[inline]
    pub fn early_share(halves: [Pace; 2], share: u64) -> u64 {
        match halves {
            [Pace::Still, _] => 0,
            [_, Pace::Still] => share,
            _ => share / 2,
        }
    }

    fn new_worker(&self) -> Worker<'a> {
        let interner = self.store.interner();
        Worker {
            interner,
            frames: Vec::new(),
            keys: Vec::new(),
            results: Vec::new(),
            stepper: BlockStepper::new(self.store, self.kernel),
            trace: Trace::default(),
        }
    }

    fn out_of_room(&self, Full: Full) -> Stopped {
        self.full.store(true, Relaxed);
        Stopped
    }

    /// Replaces each of `nodes`, which are distinct, by its result, and remembers it.
    /// At a partial pace they are memos, whose first child is the square to step.
    fn solve(
        &self,
        worker: &mut Worker<'a>,
        nodes: &mut [Id],
        level: u32,
        pace: Pace,
        share: u64,
    ) -> Result<(), Stopped> {
        let shareable = !self.idle.is_empty() && nodes.len() >= MIN_SHARED_BATCH;
        if shareable || nodes.len() > self.max_batch {
            // A multiple of the widest vector leaves no lane of the kernel idle.
            let middle =
                if nodes.len() >= 16 { (nodes.len() / 2).next_multiple_of(8) } else { nodes.len() / 2 };
            let (first, second) = nodes.split_at_mut(middle);
            if !shareable {
                self.solve(worker, first, level, pace, share / 2)?;
                return self.solve(worker, second, level, pace, share / 2);
            }
            let (first, second) = rayon::join(
                || self.solve(worker, first, level, pace, share / 2),
                || self.with_spare_worker(|worker| self.solve(worker, second, level, pace, share / 2)),
            );
            return first.and(second);
        }
        self.check()?;
        worker.trace.misses += nodes.len() as u64;
        let shared_out = Self::share_below(level, share);
        if level == BLOCK_LEVEL {
            self.solve_blocks(worker, nodes, pace).map_err(|full| self.out_of_room(full))?;
        } else {
            let mut frame = worker.frames.pop().unwrap_or_default();
            let outcome =
                descend(level, || self.solve_branches(worker, &mut frame, nodes, level, pace, shared_out));
            if outcome.is_err() {
                worker.trace.pins.extend(frame.early_squares.iter().chain(&frame.late_squares));
            }
            worker.frames.push(frame);
            outcome?;
        }
        self.task.charge(nodes.len() * if level == BLOCK_LEVEL { 3 } else { 1 });
        self.add_progress(share - shared_out);
        Ok(())
    }

    fn with_spare_worker<R>(&self, job: impl FnOnce(&mut Worker<'a>) -> R) -> R {
        let idle = &self.idle[rayon::current_thread_index().unwrap_or(0)];
        let idle = || idle.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let spare = idle().pop();
        let mut worker = spare.unwrap_or_else(|| self.new_worker());
        let outcome = job(&mut worker);
        idle().push(worker);
        outcome
    }

    #[inline]
    pub fn add_progress(&self, share: u64) {
        if share > 0 {
            (self.report)((self.progress.fetch_add(share, Relaxed) + share) as f64 / WHOLE_SHARE as f64);
        }
    }

    /// The children of the square that `node` stands for.
    #[inline]
    fn quarters(&self, node: Id, pace: Pace) -> Quad {
        let children = self.store.children(node);
        if pace == Pace::Partial { self.store.children(children[0]) } else { children }
    }

    #[inline]
    fn remember(&self, nodes: &mut [Id], results: &[Id]) {
        for (node, &result) in nodes.iter_mut().zip(results) {
            self.store.branch(*node).set_result(result);
            *node = result;
        }
    }

    #[inline(never)]
    fn solve_blocks(&self, worker: &mut Worker<'a>, nodes: &mut [Id], pace: Pace) -> Result<(), Full> {
        worker.trace.blocks += nodes.len() as u64;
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
    fn solve_branches(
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
            let grid = self.store.grid(corners);
            *keys = [
                quad_at(&grid, 1, 0),
                quad_at(&grid, 0, 1),
                quad_at(&grid, 1, 1),
                quad_at(&grid, 2, 1),
                quad_at(&grid, 1, 2),
            ];
        }
        self.advance(worker, frame, Half::Early(count), level - 1, early, early_share)?;

        let (middles, corners) = frame.results[..9 * count].split_at(5 * count);
        let results = middles.as_chunks::<5>().0.iter().zip(corners.as_chunks::<4>().0);
        for (keys, (&[n, w, c, e, s], &[nw, ne, sw, se])) in
            lend(&mut worker.keys, 4 * count).as_chunks_mut::<4>().0.iter_mut().zip(results)
        {
            *keys = [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]];
        }
        self.advance(worker, frame, Half::Late(4 * count), level - 1, late, share - early_share)?;

        let results = lend(&mut worker.results, count);
        worker
            .interner
            .branches(frame.results[..4 * count].as_chunks::<4>().0, results)
            .map_err(|full| self.out_of_room(full))?;
        self.remember(nodes, results);
        Ok(())
    }

    /// Fills the frame's results with the centres of one half's squares, which are of `level`.
    #[inline]
    fn advance(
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
        let results = lend(&mut frame.results, squares.len());
        if pace == Pace::Still {
            let keys = lend(&mut worker.keys, squares.len());
            for (key, &square) in keys.iter_mut().zip(squares.iter()).skip(keyed) {
                *key = self.store.children(square);
            }
            squares.clear();
            self.add_progress(share);
            return self.centres(worker, level, results).map_err(|full| self.out_of_room(full));
        }
        self.look_up(worker, &mut squares[..keyed], level, pace).map_err(|full| self.out_of_room(full))?;

        let waiting = lend(&mut frame.waiting, squares.len());
        let unsolved = lend(&mut frame.unsolved, squares.len());
        let (waiting, unsolved) = self.list_unsolved(squares, results, waiting, unsolved);
        worker.trace.hits += (squares.len() - unsolved.len()) as u64;
        if unsolved.is_empty() {
            self.add_progress(share);
            return Ok(());
        }
        self.solve(worker, unsolved, level, pace, share)?;
        for &(place, source) in waiting {
            results[place as usize] = unsolved[source as usize];
        }
        Ok(())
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

    /// Copies the known results, and lists each other square once. No branch here depends on the data.
    #[inline]
    pub fn list_unsolved<'b>(
        &self,
        squares: &[Id],
        results: &mut [Id],
        waiting: &'b mut [(u32, u32)],
        unsolved: &'b mut [Id],
    ) -> (&'b [(u32, u32)], &'b mut [Id]) {
        let mut waiting_count = 0;
        for ((place, &square), result) in (0..).zip(squares).zip(results) {
            let branch = self.store.branch(square);
            *result = if self.note_reuse { branch.reuse_result() } else { branch.result() };
            waiting[waiting_count].0 = place;
            waiting_count += usize::from(result.is_tag());
        }
        let mut listed = 0;
        for (place, source) in &mut waiting[..waiting_count] {
            // A listed square holds its place in the list where its result will go. That tag may be
            // another thread's, or left from a stopped run, so the list has the last word.
            let square = squares[*place as usize];
            let branch = self.store.branch(square);
            unsolved[listed] = square;
            let claimed = (branch.result().tag_number() as usize).min(listed);
            let at = std::hint::select_unpredictable(unsolved[claimed] == square, claimed, listed);
            branch.set_result(Id::tag(at as u32));
            *source = at as u32;
            listed += usize::from(at == listed);
        }
        (&waiting[..waiting_count], &mut unsolved[..listed])
    }

    /// The centres of the squares of `level` in the worker's keys, with no time passing.
    #[inline(never)]
    fn centres(&self, worker: &mut Worker<'a>, level: u32, centres: &mut [Id]) -> Result<(), Full> {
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

/// Which half of the time a list of squares is for.
#[derive(Clone, Copy)]
enum Half {
    /// The nine sub-squares of each of so many nodes.
    Early(usize),
    /// So many squares, all given by keys.
    Late(usize),
}
