//! One stride of HashLife, through any growth and collections that it needs.

use num_bigint::BigUint;

use super::plan::Plan;
use super::solver::{Solver, Stopped};
use super::{Engine, Halt};
use crate::task::Task;
use crate::tree::{Full, Root, Store, Tree};

/// Waking the pool takes about as long as this many results do.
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
        let mut results = 0;
        loop {
            let mut pins = Vec::new();
            if let Ok((start, plan)) = prepare(&mut self.store, root, generations) {
                let pool =
                    if self.last_results.max(results) >= RESULTS_WORTH_THREADS { self.pool() } else { None };
                let solver = Solver::new(&self.store, &self.kernel, &plan, task, report);
                let (outcome, trace) = match pool {
                    Some(pool) => pool.install(|| solver.run(start, pool.current_num_threads())),
                    None => solver.run(start, 1),
                };
                results += trace.misses;
                self.cache_hits += trace.hits;
                self.cache_misses += trace.misses;
                pins = trace.pins;
                match outcome.map(|tree| self.store.trim(tree)) {
                    Ok(Ok(tree)) => {
                        self.last_results = results;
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
