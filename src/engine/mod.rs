//! Advancing time.

mod blocks;
mod bounded;
mod cycle;
mod fence;
mod flow;
mod gliders;
mod hashlife;
mod journey;
#[cfg(test)]
pub mod naive;
mod novelty;
mod pass;
mod pilot;
mod plan;
mod solver;
mod squares;
mod streams;
mod strides;
mod sweep;
#[cfg(test)]
mod tests;
mod tiles;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

pub use self::bounded::{unfold, wrap};
pub use self::journey::Journey;
use self::worker::Work;
use crate::budget::Budget;
use crate::kernel::{Kernel, Simd};
use crate::rule::Rule;
use crate::tree::{Full, Notes, Store, may_wait_for_a_pool};

/// The most threads that a user may ask for.
pub const MAX_THREADS: usize = 256;

/// A way of stepping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Algorithm {
    /// Choose by measuring the run as it goes
    Auto,
    /// A memoized quadtree
    HashLife,
    /// A grid with no memo, for chaos
    Tiles,
    /// HashLife on two layers, for glider streams that pass each other
    Streams,
}

impl Algorithm {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::HashLife => "hashlife",
            Self::Tiles => "tiles",
            Self::Streams => "streams",
        }
    }
}

/// How an engine works. None of it changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Config {
    pub budget: Budget,
    pub threads: usize,
    pub simd: Simd,
    pub algorithm: Algorithm,
}

impl Config {
    pub fn all_cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            budget: Budget::for_this_machine(),
            threads: Self::all_cores(),
            simd: Simd::best(),
            algorithm: Algorithm::Auto,
        }
    }
}

/// Why a step ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Cancelled,
    Full,
}

impl From<Full> for Halt {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

/// What an engine has done so far.
#[derive(Clone, Debug)]
pub struct Statistics {
    pub name: &'static str,
    pub nodes: usize,
    pub cache_hits: u64,
    pub cache_misses: u64,
    pub memory_bytes: usize,
    /// The share of the budget that worlds took at the last collection.
    pub held_share: f64,
    pub collections: u64,
}

/// A node store, and the means to step the trees in it.
pub struct Engine {
    pub store: Store,
    config: Config,
    /// The jobs under way that need plain HashLife on one thread, whatever the configuration says.
    plain_jobs: usize,
    /// The rule that the remembered results are for.
    rule: Rule,
    kernel: Kernel,
    /// Started by the first job that is worth it.
    pool: Option<Arc<ThreadPool>>,
    /// The algorithm of the stride under way.
    running: Algorithm,
    /// The time that each algorithm has had in the last step.
    times: [(Algorithm, Duration); 3],
    /// What the last stride worked out: a guide to the next.
    last_work: Work,
    /// What the layered recursion has found out about how cells move, during a step.
    flows: Option<Notes>,
    cache_hits: u64,
    cache_misses: u64,
}

impl Engine {
    /// HashLife comes last, so that it is named when none has run.
    const NO_TIMES: [(Algorithm, Duration); 3] = [
        (Algorithm::Tiles, Duration::ZERO),
        (Algorithm::Streams, Duration::ZERO),
        (Algorithm::HashLife, Duration::ZERO),
    ];

    pub fn new(config: Config) -> Result<Self, Full> {
        Ok(Self {
            store: Store::new(config.budget)?,
            config,
            plain_jobs: 0,
            kernel: Kernel::new(&Rule::life(), config.simd),
            rule: Rule::life(),
            pool: None,
            running: Algorithm::HashLife,
            times: Self::NO_TIMES,
            last_work: Work::default(),
            flows: None,
            cache_hits: 0,
            cache_misses: 0,
        })
    }

    pub fn config(&self) -> Config {
        self.config
    }

    /// Fails, and changes nothing, if the trees that are held do not fit in the new budget.
    pub fn configure(&mut self, config: Config) -> Result<(), Full> {
        self.store.set_budget(config.budget)?;
        if config.threads != self.config.threads {
            self.pool = None;
            self.store.set_pool(None);
        }
        if config.simd != self.config.simd {
            self.kernel = Kernel::new(&self.rule, config.simd);
        }
        self.config = config;
        Ok(())
    }

    /// Until the matching [`Engine::end_plain_work`], steps use plain HashLife on one thread, from an empty memo.
    pub fn begin_plain_work(&mut self) {
        self.plain_jobs += 1;
        self.store.forget_results();
    }

    pub fn end_plain_work(&mut self) {
        self.plain_jobs -= 1;
    }

    fn algorithm(&self) -> Algorithm {
        if self.plain_jobs > 0 { Algorithm::HashLife } else { self.config.algorithm }
    }

    pub fn statistics(&self) -> Statistics {
        Statistics {
            name: self
                .times
                .iter()
                .max_by_key(|(_, time)| time)
                .map_or("", |(algorithm, _)| algorithm.name()),
            nodes: self.store.nodes(),
            cache_hits: self.cache_hits,
            cache_misses: self.cache_misses,
            memory_bytes: self.store.bytes(),
            held_share: self.store.held_share(),
            collections: self.store.collections(),
        }
    }

    fn use_rule(&mut self, rule: &Rule) {
        if rule.table() != self.rule.table() {
            self.store.forget_results();
            self.kernel = Kernel::new(rule, self.config.simd);
            self.rule = rule.clone();
        }
    }

    /// The pool, unless there is to be one thread or the system will not start more.
    fn pool(&mut self) -> Option<Arc<ThreadPool>> {
        if self.plain_jobs > 0 || !may_wait_for_a_pool() {
            return None;
        }
        if self.pool.is_none() && self.config.threads > 1 {
            self.pool = ThreadPoolBuilder::new().num_threads(self.config.threads).build().ok().map(Arc::new);
            self.store.set_pool(self.pool.clone());
        }
        self.pool.clone()
    }
}
