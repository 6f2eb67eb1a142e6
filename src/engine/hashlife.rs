//! One stride of HashLife, through any growth and collections that it needs.

use num_bigint::BigUint;

use super::plan::Plan;
use super::solver::{Solver, Stopped};
use super::worker::Work;
use super::{Algorithm, Engine, Halt};
use crate::task::Task;
use crate::tree::{Combination, Full, Notes, Root, Store, Tree};

/// Starting the pool takes about as long as this many results do.
const RESULTS_WORTH_THREADS: u64 = 1000;

/// So many collections in one stride mean that it is thrashing, and a shorter one may do better.
const MAX_COLLECTIONS_PER_STRIDE: u32 = 64;

impl Engine {
    /// `root` after `generations`. When the store fills, the recursion stops, the store makes room, and
    /// the recursion starts again: what it had finished is remembered, so it is soon back where it was.
    pub(super) fn leap(
        &mut self,
        root: &Root,
        generations: &BigUint,
        task: &Task,
        report: &(dyn Fn(f64) + Sync),
    ) -> Result<Root, Halt> {
        let mut collections = 0;
        let (mut work, layered) =
            (Work::default(), self.store.allow_notes(self.running == Algorithm::Streams));
        loop {
            let mut pins = Vec::new();
            if let Ok((start, plan)) = prepare(&mut self.store, root, generations) {
                // The pool also shares the rebuilding of an index, even when the recursion does without it.
                let guide = if work.results > self.last_work.results { work } else { self.last_work };
                let pool = (guide.results >= RESULTS_WORTH_THREADS)
                    .then(|| self.pool())
                    .flatten()
                    .filter(|_| guide.suits_threads());
                // Without memory for the flows, one layer gives the same result.
                let earlier = self.flows.take();
                self.flows = layered.then(|| Notes::new(&self.store, earlier).ok()).flatten();
                let solver = Solver::new(&self.store, &self.kernel, &plan, self.flows.as_ref(), task, report);
                let (outcome, trace) = match pool {
                    Some(pool) => solver.run_in(&pool, start),
                    None => solver.run(start),
                };
                work.add(trace.work);
                self.cache_hits += trace.hits;
                self.cache_misses += trace.work.results;
                pins = trace.pins;
                match outcome.map(|[first, second]| self.store.combine(first, Combination::Add, second)) {
                    Ok(Ok(tree)) => {
                        self.last_work = work;
                        return Ok(self.store.hold(tree));
                    }
                    Err(Stopped) if task.is_cancelled() => return Err(Halt::Cancelled),
                    _ => {}
                }
            }
            if self.store.grow().is_err() {
                collections += 1;
                if collections > MAX_COLLECTIONS_PER_STRIDE {
                    return Err(Halt::Full);
                }
                self.store.collect_keeping(&pins)?;
            }
        }
    }
}

/// A root with room around its cells for all that they can reach, and the plan to step it.
fn prepare(store: &mut Store, root: &Root, generations: &BigUint) -> Result<(Tree, Plan), Full> {
    let tree = store.tree(root);
    // The cells fill at most the middle quarter, so the result has a margin of 2^(level-3).
    let level = (tree.level + 2).max((generations - 1u8).bits() as u32 + 3);
    Ok((store.expand(tree, level)?, Plan::new(store, generations, level)?))
}
