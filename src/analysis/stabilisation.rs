//! Following a world until its future is proved. Every question about the long run starts here.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::ash::{COMMON_MULTIPLE, COMMON_PERIOD, Separation, last_disturbance};
use super::cells::{self, PLACE_BITS};
use super::cycle::{Cycle, bisect, find_period, first_where};
use super::emitter::{Growth, prove_growth};
use super::part::{Part, PeriodCache};
use super::unless_spent;
use crate::error::Result;
use crate::number::counted;
use crate::task::Task;
use crate::world::World;

/// The furthest that a search looks, so that places fit a machine word.
pub const HORIZON: u64 = 1 << (PLACE_BITS - 2);

/// What listing and sorting one cell may take of the memory.
const BYTES_PER_CELL: usize = 400;
const MAX_CELLS: usize = 3_000_000;

/// From this age on, a world is worth the dearer tests. Most 16×16 soups have settled by then.
const OLD_AGE: u64 = 2048;

// The constants from here on only decide when a test is worth its time, and never an answer. They were
// fitted to searches of 16×16 soups and to the built-in patterns.

/// The first looks are this far apart. Later ones are at each power of two, and halfway between.
const FIRST_STRIDE: u64 = 128;

/// A population is steady if it has kept within this part of itself, and so many cells more.
const STEADY_FRACTION: f64 = 0.02;
const STEADY_CELLS: f64 = 60.0;

/// A population below this may be one slow oscillator, so it need not be old to count as steady.
const FEW_CELLS: f64 = 200.0;

/// A population grows linearly if it has risen by this factor, and bent by less than that part of the rise.
const GROWTH_FACTOR: f64 = 1.2;
const GROWTH_BEND: f64 = 0.1;

/// The periods that a thorough look tries for each cluster: the age over this, within that range.
const AGE_PER_PERIOD: usize = 16;
const PERIOD_RANGE: (usize, usize) = (128, 4096);

/// A world has stopped spreading if its side has grown by at most an eighth and this many cells.
const SPREAD_CELLS: u8 = 8;

/// Below this many cells a world is quicker to separate into parts than to test as a whole.
const SMALL_WORLD_CELLS: usize = 2000;

/// The least span that [`find_period`] takes.
const LEAST_SPAN: u64 = 256;

pub enum Proof {
    /// The last world of the history is empty.
    Dead,
    /// The last world of the history is these parts, which never meet.
    Ash(Vec<Part>),
    /// The last world of the history comes back whole.
    Periodic(u64),
    Grows(Growth),
    Unknown,
}

pub struct StabilisationSearch {
    /// The worlds that were looked at, in order. On the plane they are moved near the origin.
    pub history: Vec<World>,
}

/// The most cells that are listed at once.
pub fn cell_limit(world: &World) -> usize {
    (world.context().options().budget.limit() / BYTES_PER_CELL).min(MAX_CELLS)
}

/// Runs an attempt that may well fail on a part of the work that is left, so that later ones get theirs.
fn sparingly<T>(task: &Task, attempt: impl FnOnce(&Task) -> Result<Option<T>>) -> Result<Option<T>> {
    if !task.is_metered() {
        return attempt(task);
    }
    let allowance = task.work_left() / 4;
    let part = task.metered(allowance);
    let outcome = unless_spent(attempt(&part))?;
    task.charge((allowance - part.work_left()) as usize);
    task.check().map(|()| outcome.flatten())
}

impl StabilisationSearch {
    pub fn new(world: &World, task: &Task) -> Result<Self> {
        let is_far = world.bounds().is_some_and(|bounds| bounds.x.bits().max(bounds.y.bits()) > 32);
        Ok(Self {
            history: vec![if is_far && world.grid().is_none() {
                world.centred(task)?
            } else {
                world.clone()
            }],
        })
    }

    pub fn last(&self) -> &World {
        &self.history[self.history.len() - 1]
    }

    /// The generations from the first world to `world`.
    pub fn age_of(&self, world: &World) -> u64 {
        (world.generation() - self.history[0].generation()).to_u64().unwrap_or(u64::MAX)
    }

    /// Looks at ever later generations, up to `limit` from the first.
    pub fn pursue(&mut self, limit: u64, periods: &mut PeriodCache, task: &Task) -> Result<Proof> {
        self.pursue_watching(limit, periods, task, &mut |_| {})
    }

    /// The same, and shows `watch` each world of which nothing could be proved.
    pub fn pursue_watching(
        &mut self,
        limit: u64,
        periods: &mut PeriodCache,
        task: &Task,
        watch: &mut dyn FnMut(&World),
    ) -> Result<Proof> {
        let (limit, work_left, quiet) = (limit.min(HORIZON), task.work_left(), task.part());
        loop {
            let age = self.age_of(self.last());
            if let Some(proof) = self.examine(age, limit, periods, &quiet)? {
                return Ok(proof);
            }
            watch(self.last());
            if age >= limit {
                return Ok(Proof::Unknown);
            }
            // 0, 128, 256, 384, 512, 768, 1024, 1536: each stride is a power of two, and aligned.
            let stride = if age < 4 * FIRST_STRIDE { FIRST_STRIDE } else { 1 << (age.ilog2() - 1) };
            self.history.push(self.last().after(stride.min(limit - age), &quiet)?);
            self.thin_history();
            task.report((1.0 - task.work_left() as f64 / work_left as f64).max(age as f64 / limit as f64));
            if age >= OLD_AGE {
                task.set_note(Some(format!("{} seen", counted(age, "generation"))));
            }
        }
    }

    /// Earlier worlds only save time, so they give way when memory is short.
    fn thin_history(&mut self) {
        if self.history.len() > 4 && self.last().context().is_short_of_memory() {
            self.history.drain(1..self.history.len() - 3);
        }
    }

    fn examine(&self, age: u64, limit: u64, periods: &mut PeriodCache, task: &Task) -> Result<Option<Proof>> {
        let (world, earlier) = (self.last(), &self.history[self.history.len().saturating_sub(3)]);
        let Some(bounds) = world.bounds() else { return Ok(Some(Proof::Dead)) };
        let is_thorough = (age >= OLD_AGE && age.is_power_of_two()) || age == limit;
        let listed = if world.grid().is_none() { cells::list(world, cell_limit(world), task)? } else { None };
        // These only spare a world that is plainly still churning the dearer tests.
        let [first, middle, last] = [earlier, &self.history[self.history.len().saturating_sub(2)], world]
            .map(|world| world.population().to_f64().unwrap_or(0.0));
        let is_steady = (last - middle).abs().max((last - first).abs())
            <= STEADY_FRACTION * last + STEADY_CELLS
            && (last < FEW_CELLS || age >= 4 * OLD_AGE)
            || age == limit;
        let is_growing = last > GROWTH_FACTOR * first
            && (last - 2.0 * middle + first).abs() <= GROWTH_BEND * (last - first)
            && age >= 4 * OLD_AGE
            || age == limit;
        if let Some(cells) = &listed
            && ((is_thorough && (is_steady || is_growing))
                || world.after(COMMON_MULTIPLE, task)?.population() == world.population())
        {
            let max_period = if is_thorough {
                (age as usize / AGE_PER_PERIOD).clamp(PERIOD_RANGE.0, PERIOD_RANGE.1)
            } else {
                COMMON_PERIOD
            };
            let separation = Separation::new(
                cells,
                periods,
                if is_steady || age >= 16 * OLD_AGE { max_period } else { 0 },
                task,
            )?;
            if is_thorough
                && is_growing
                && !separation.active.is_empty()
                && let Some(growth) = sparingly(task, |task| {
                    prove_growth(world, cells, &separation, max_period, periods, task)
                })?
            {
                return Ok(Some(Proof::Grows(growth)));
            }
            if let Some(parts) = separation.into_ash(periods, max_period, task)? {
                return Ok(Some(Proof::Ash(parts)));
            }
        }
        // Only a world that has stopped spreading can come back whole.
        let is_contained = earlier
            .bounds()
            .is_some_and(|then| bounds.longer_side() * 8u8 <= then.longer_side() * 9u8 + SPREAD_CELLS * 8);
        let is_small = listed.is_some_and(|cells| cells.len() < SMALL_WORLD_CELLS);
        let is_due = age == limit
            || (age.is_power_of_two() && age.ilog2().is_multiple_of(2))
            || (age == 0 && !is_small);
        if is_contained && is_due && (is_thorough || !is_small) {
            let span = 1 << (age.max(LEAST_SPAN).ilog2() / 2 * 2);
            return Ok(find_period(world, span, task)?.map(Proof::Periodic));
        }
        Ok(None)
    }

    pub fn first_empty(&self, task: &Task) -> Result<World> {
        first_where(&self.history, |world| Ok(world.is_empty()), task)
    }

    pub fn cycle(&self, period: u64, task: &Task) -> Result<Cycle> {
        Cycle::trace(&self.history, period, task)
    }

    /// The time of `world` as the parts of the last world count it.
    pub fn time_of(&self, world: &World) -> i64 {
        self.age_of(world) as i64 - self.age_of(self.last()) as i64
    }

    /// The first world from which on there is nothing but `parts`, each evolving alone.
    pub fn first_ash(&self, parts: &[Part], task: &Task) -> Result<World> {
        let matches = |world: &World| {
            let time = self.time_of(world);
            let population: usize = parts.iter().map(|part| part.population_at(time)).sum();
            let expected = || cells::sorted(parts.iter().flat_map(|part| part.cells_at(time)));
            Ok(*world.population() == BigUint::from(population)
                && cells::list(world, population, task)? == Some(expected()))
        };
        let first = first_where(&self.history, matches, task)?;
        // The parts may have disturbed each other in passing, and come out as if they had not.
        let Some(time) = last_disturbance(parts, self.time_of(&first), first.rule(), task)? else {
            return Ok(first);
        };
        bisect(
            first.after((time - self.time_of(&first)).unsigned_abs(), task)?,
            self.last().clone(),
            matches,
            task,
        )
    }
}
