//! The HashLife recursion: depth-first in time, breadth-first in space.
//!
//! It takes a list of nodes of one level, not a single node. Their look-ups do not depend on each
//! other, so the cache misses overlap, and threads can take a part of the list each. What one level
//! does with its list is in `squares`, and for two layers in `streams`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::plan::{Pace, Plan};
use super::worker::{Answers, Frame, Half, Trace, Worker, lend};
use crate::kernel::Kernel;
use crate::task::Task;
use crate::tree::{Full, Id, LEAF_LEVEL, Notes, Store, Tree, descend};

/// The level of the nodes that the kernel steps.
pub const BLOCK_LEVEL: u32 = LEAF_LEVEL + 1;

/// Longer lists overlap no more cache misses, and their buffers outgrow the cache.
const MAX_BATCH: usize = 256;

/// A shorter list is done before another thread could start on half of it.
const MIN_SHARED_BATCH: usize = 64;

/// Waking a thread, and being woken by it, takes about as long as this many results do.
const RESULTS_WORTH_A_THREAD: u64 = 500;

/// Progress is shared out down the recursion in these units, until a share is too small to see.
const WHOLE_SHARE: u64 = 1 << 40;
const SMALLEST_SHARE: u64 = WHOLE_SHARE >> 12;

/// The recursion was cancelled, or the store is full. Every result that it stored is right.
#[derive(Debug)]
pub struct Stopped;

impl From<Full> for Stopped {
    fn from(Full: Full) -> Self {
        Stopped
    }
}

/// What is asked of a list of nodes.
#[derive(Clone, Copy)]
pub struct Goal {
    pub level: u32,
    pub pace: Pace,
    pub is_layered: bool,
}

/// One run of the recursion, as all its threads see it.
pub struct Solver<'a> {
    pub store: &'a Store,
    pub kernel: &'a Kernel,
    pub plan: &'a Plan,
    /// What is known of how cells move, if the run has two layers.
    pub flows: Option<&'a Notes>,
    pub task: &'a Task,
    report: &'a (dyn Fn(f64) + Sync),
    max_batch: usize,
    note_reuse: bool,
    has_stopped: AtomicBool,
    progress: AtomicU64,
    /// For each thread of the pool, workers between jobs. Empty if the run has one thread.
    idle: Vec<Mutex<Vec<Worker<'a>>>>,
}

impl<'a> Solver<'a> {
    /// `report` hears what fraction of the run is done.
    pub fn new(
        store: &'a Store,
        kernel: &'a Kernel,
        plan: &'a Plan,
        flows: Option<&'a Notes>,
        task: &'a Task,
        report: &'a (dyn Fn(f64) + Sync),
    ) -> Self {
        Self {
            store,
            kernel,
            plan,
            flows,
            task,
            report,
            max_batch: (store.budget().node_bytes() >> 18).clamp(4, MAX_BATCH),
            note_reuse: store.is_crowded(),
            has_stopped: AtomicBool::new(false),
            progress: AtomicU64::new(0),
            idle: Vec::new(),
        }
    }

    /// Like [`Solver::run`], on all the threads of `pool`.
    pub fn run_in(mut self, pool: &rayon::ThreadPool, tree: Tree) -> (Result<[Tree; 2], Stopped>, Trace) {
        self.idle.resize_with(pool.current_num_threads(), Mutex::default);
        pool.install(|| self.run(tree))
    }

    /// The centre of `tree` after the plan's generations, in two layers. Without flows, the second is empty.
    pub fn run(self, tree: Tree) -> (Result<[Tree; 2], Stopped>, Trace) {
        let (mut worker, frame) = (Worker::new(self.store, self.kernel), &mut Frame::default());
        let pace = self.plan.halves(tree.level + 1, Pace::Partial)[1];
        worker.keys = vec![self.store.children(tree.root), [Id::EMPTY; 4]];
        let outcome = if self.flows.is_some() {
            self.advance_layers(&mut worker, frame, Half::Late(1), tree.level, pace, WHOLE_SHARE)
                .map(|()| frame.parts[0])
        } else {
            self.advance(&mut worker, frame, Half::Late(1), tree.level, pace, WHOLE_SHARE)
                .map(|()| [frame.answers.results[0], Id::EMPTY])
        };
        let mut trace = worker.trace;
        // Only the first worker sees where sharing starts, so it speaks for all.
        let shareable = trace.work.shareable as f64 / trace.work.results.max(1) as f64;
        for other in self.idle.into_iter().flat_map(|idle| idle.into_inner().unwrap_or_default()) {
            trace.absorb(other.trace);
        }
        trace.work.shareable = (shareable * trace.work.results as f64) as u64;
        (outcome.map(|roots| roots.map(|root| Tree { root, level: tree.level - 1 })), trace)
    }

    /// The part of a batch's share of the progress that the level below reports.
    #[inline]
    fn share_below(level: u32, share: u64) -> u64 {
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

    /// Finds the results of `squares`, and works out those that are not known.
    #[inline]
    pub fn answer(
        &self,
        worker: &mut Worker<'a>,
        squares: &[Id],
        answers: &mut Answers,
        goal: Goal,
        share: u64,
    ) -> Result<(), Stopped> {
        let results = lend(&mut answers.results, squares.len());
        let waiting = lend(&mut answers.waiting, squares.len());
        let unsolved = lend(&mut answers.unsolved, squares.len());
        let (waiting, unsolved) = self.list_unsolved(squares, results, waiting, unsolved);
        worker.trace.hits += (squares.len() - unsolved.len()) as u64;
        if unsolved.is_empty() {
            self.add_progress(share);
            return Ok(());
        }
        if unsolved.len() < MIN_SHARED_BATCH || worker.is_beneath_long_list {
            self.solve(worker, unsolved, goal, share)?;
        } else {
            self.solve_long_list(worker, unsolved, goal, share)?;
        }
        for &(place, source) in waiting {
            results[place as usize] = unsolved[source as usize];
        }
        Ok(())
    }

    /// Like [`Solver::solve`], and notes whether there was enough to do for more threads.
    fn solve_long_list(
        &self,
        worker: &mut Worker<'a>,
        nodes: &mut [Id],
        goal: Goal,
        share: u64,
    ) -> Result<(), Stopped> {
        let before = worker.trace.work.results;
        worker.is_beneath_long_list = true;
        let outcome = self.solve(worker, nodes, goal, share);
        worker.is_beneath_long_list = false;
        let results = worker.trace.work.results - before;
        worker.trace.work.shareable += if results >= RESULTS_WORTH_A_THREAD { results } else { 0 };
        outcome
    }

    /// Replaces each of `nodes`, which are distinct, by its result, and remembers it.
    /// At a partial pace they are memos, whose first child is the square to step.
    fn solve(
        &self,
        worker: &mut Worker<'a>,
        nodes: &mut [Id],
        goal: Goal,
        share: u64,
    ) -> Result<(), Stopped> {
        let shareable = !self.idle.is_empty() && nodes.len() >= MIN_SHARED_BATCH;
        if !shareable && nodes.len() <= self.max_batch {
            return self
                .solve_batch(worker, nodes, goal, share)
                .inspect_err(|_| self.has_stopped.store(true, Relaxed));
        }
        // A multiple of the widest vector leaves no lane of the kernel idle.
        let middle = if nodes.len() >= 16 { (nodes.len() / 2).next_multiple_of(8) } else { nodes.len() / 2 };
        let (first, second) = nodes.split_at_mut(middle);
        if !shareable {
            self.solve(worker, first, goal, share / 2)?;
            return self.solve(worker, second, goal, share / 2);
        }
        let (first, second) = rayon::join(
            || self.solve(worker, first, goal, share / 2),
            || self.with_spare_worker(|worker| self.solve(worker, second, goal, share / 2)),
        );
        first.and(second)
    }

    #[inline]
    fn solve_batch(
        &self,
        worker: &mut Worker<'a>,
        nodes: &mut [Id],
        goal: Goal,
        share: u64,
    ) -> Result<(), Stopped> {
        let Goal { level, pace, is_layered } = goal;
        if self.task.is_cancelled() || self.has_stopped.load(Relaxed) {
            return Err(Stopped);
        }
        worker.trace.work.results += nodes.len() as u64;
        let below = Self::share_below(level, share);
        if level == BLOCK_LEVEL && !is_layered {
            self.solve_blocks(worker, nodes, pace)?;
        } else {
            let mut frame = worker.frames.pop().unwrap_or_default();
            let outcome = descend(level, || match is_layered {
                true => self.solve_layers(worker, &mut frame, nodes, level, pace, below),
                false => self.solve_branches(worker, &mut frame, nodes, level, pace, below),
            });
            if outcome.is_err() {
                worker.trace.pins.extend(frame.early_squares.iter().chain(&frame.late_squares));
            }
            worker.frames.push(frame);
            outcome?;
        }
        self.task.charge(nodes.len() * if level == BLOCK_LEVEL { 3 } else { 1 });
        self.add_progress(share - below);
        Ok(())
    }

    fn with_spare_worker<R>(&self, job: impl FnOnce(&mut Worker<'a>) -> R) -> R {
        let idle = &self.idle[rayon::current_thread_index().unwrap_or(0)];
        let idle = || idle.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let spare = idle().pop();
        let mut worker = spare
            .unwrap_or_else(|| Worker { is_beneath_long_list: true, ..Worker::new(self.store, self.kernel) });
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

    /// Copies the known results, and lists each other square once.
    #[inline]
    fn list_unsolved<'b>(
        &self,
        squares: &[Id],
        results: &mut [Id],
        waiting: &'b mut [(u32, u32)],
        unsolved: &'b mut [Id],
    ) -> (&'b [(u32, u32)], &'b mut [Id]) {
        let (mut waiting_count, mut listed) = (0, 0);
        for (start, (squares, results)) in
            (0..).step_by(64).zip(squares.chunks(64).zip(results.chunks_mut(64)))
        {
            let mut unknown = self.store.results(squares, results, self.note_reuse);
            while unknown != 0 {
                // A listed square holds its place in the list where its result will go. That tag may be
                // another thread's, or left from a stopped run, so the list has the last word.
                let place = unknown.trailing_zeros();
                let square = squares[place as usize];
                let branch = self.store.branch(square);
                unsolved[listed] = square;
                let claimed = (branch.result().tag_number() as usize).min(listed);
                let at = std::hint::select_unpredictable(unsolved[claimed] == square, claimed, listed);
                branch.set_result(Id::tag(at as u32));
                waiting[waiting_count] = (start + place, at as u32);
                (waiting_count, listed) = (waiting_count + 1, listed + usize::from(at == listed));
                unknown &= unknown - 1;
            }
        }
        (&waiting[..waiting_count], &mut unsolved[..listed])
    }
}
