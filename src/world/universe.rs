//! The engine that a family of worlds shares.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::engine::{Config, Engine, Statistics};
use crate::error::{Error, Result};
use crate::tree::{Full, Store, Tree};

use super::World;

/// One node store, with one memory limit. Its worlds share their nodes and what was learned about them.
#[derive(Clone)]
pub struct Universe(Arc<Mutex<Engine>>);

/// Why streaming cells into a tree, or out of one, failed.
pub enum BuildError {
    Full,
    Other(Error),
}

pub type Built<T> = std::result::Result<T, BuildError>;

impl From<Full> for BuildError {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

impl From<Error> for BuildError {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Universe {
    pub fn new(config: Config) -> Result<Self> {
        let engine = Engine::new(config).map_err(|Full| config.budget.exceeded())?;
        Ok(Self(Arc::new(Mutex::new(engine))))
    }

    pub(super) fn engine(&self) -> MutexGuard<'_, Engine> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn config(&self) -> Config {
        self.engine().config()
    }

    pub fn configure(&self, config: Config) -> Result<()> {
        self.engine().configure(config).map_err(|Full| config.budget.exceeded())
    }

    /// Runs `job` with plain HashLife on one thread and nothing remembered, so that the work that it
    /// is charged depends only on what it asks.
    pub fn reproducibly<T>(&self, job: impl FnOnce() -> T) -> T {
        self.engine().begin_plain_work();
        let outcome = job();
        self.engine().end_plain_work();
        outcome
    }

    /// The bytes that other universes may use while this one rests. It frees what it can first.
    pub fn lend_memory(&self) -> usize {
        let store = &mut self.engine().store;
        store.shrink();
        store.unclaimed_bytes()
    }

    /// Whether worlds that are kept only to save time should give way.
    pub fn is_short_of_memory(&self) -> bool {
        self.statistics().held_share > 0.3
    }

    pub fn statistics(&self) -> Statistics {
        self.engine().statistics()
    }

    /// An unbounded plane under Conway's rule, with no cells.
    pub fn empty(&self) -> World {
        World::from_root(self.clone(), self.engine().store.hold(Tree::EMPTY))
    }

    /// Like [`Universe::empty`], with the cells that `job` makes. It runs once, so it may read a stream.
    pub fn build(&self, job: impl FnOnce(&mut Store) -> Built<Tree>) -> Result<World> {
        let store = &mut self.engine().store;
        store.make_way();
        match job(store).and_then(|tree| Ok(store.trim(tree)?)) {
            Ok(tree) => Ok(World::from_root(self.clone(), store.hold(tree))),
            Err(BuildError::Full) => Err(store.budget().exceeded()),
            Err(BuildError::Other(error)) => Err(error),
        }
    }
}
