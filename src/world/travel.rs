//! Stepping a world, in one go or in stages.

use std::time::Duration;

use num_bigint::BigUint;

use super::{Cells, World};
use crate::engine::{Halt, Journey};
use crate::error::{Error, Result, invalid};
use crate::number::{MAX_EXPONENT, within_limit};
use crate::task::Task;

/// A step that can be stopped and taken up again without losing its stride.
pub struct Travel {
    world: World,
    journey: Journey,
}

impl Travel {
    pub fn new(world: &World, generations: BigUint) -> Result<Self> {
        if !within_limit(&(&world.generation + &generations)) {
            return Err(invalid!("that goes too far: generations stop at 10^{MAX_EXPONENT}"));
        }
        Ok(Self { world: world.clone(), journey: Journey::new(world.cells.root.clone(), generations) })
    }

    /// The latest generation that was reached exactly.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The generation that it is going to.
    pub fn destination(&self) -> BigUint {
        &self.world.generation + self.journey.left()
    }

    pub fn has_arrived(&self) -> bool {
        self.journey.has_arrived()
    }

    /// Goes on to the end; or with `patience`, in strides that take less than it, until it has passed.
    pub fn proceed(&mut self, patience: Option<Duration>, task: &Task) -> Result<()> {
        let Self { world, journey } = self;
        let mut engine = world.universe.engine();
        let before = journey.done().clone();
        let outcome = engine.advance(journey, &world.rule, world.edges.as_ref(), patience, task);
        if engine.store.tree(journey.root()) != engine.store.tree(&world.cells.root) {
            world.cells = Cells::new(journey.root().clone());
        }
        world.generation += journey.done() - before;
        outcome.map_err(|halt| match halt {
            Halt::Cancelled => Error::interrupted(),
            Halt::Full => engine.store.budget().exceeded(),
        })
    }
}

impl World {
    /// Goes `generations` forward. If it is cancelled or runs out of memory on the way, the world is
    /// left at the latest generation that was reached exactly.
    pub(crate) fn advance(&mut self, generations: impl Into<BigUint>, task: &Task) -> Result<()> {
        let mut travel = Travel::new(self, generations.into())?;
        let outcome = travel.proceed(None, task);
        *self = travel.world;
        outcome
    }

    /// A copy of this world, `generations` later.
    pub(crate) fn after(&self, generations: impl Into<BigUint>, task: &Task) -> Result<World> {
        let mut later = self.clone();
        later.advance(generations, task).map(|()| later)
    }
}
