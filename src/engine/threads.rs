//! The thread pool, which is started by the first job that is worth it.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::store::{Stores, may_wait_for_a_pool};

pub struct Threads {
    count: usize,
    pool: Option<Arc<ThreadPool>>,
}

impl Threads {
    pub fn new(count: usize) -> Self {
        Self { count, pool: None }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The pool, unless there is to be one thread or the system will not start more. `stores` get it too,
    /// for rebuilding their indexes.
    pub fn pool(&mut self, stores: &mut Stores) -> Option<Arc<ThreadPool>> {
        if !may_wait_for_a_pool() {
            return None;
        }
        if self.pool.is_none() && self.count > 1 {
            self.pool = ThreadPoolBuilder::new().num_threads(self.count).build().ok().map(Arc::new);
            stores.set_pool(self.pool.clone());
        }
        self.pool.clone()
    }
}
