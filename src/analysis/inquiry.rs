//! Following a world until its future is proved. Every question about the long run starts here.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::ash::{COMMON_MULTIPLE, Sorting, last_disturbance};
use super::cells::{self, PLACE_BITS};
use super::cycle::{Cycle, bisect, find_period, first_where};
use super::emitter::{Growth, prove_growth};
use super::part::{Lab, Part};
use super::unless_spent;
use crate::error::Result;
use crate::number::counted;
use crate::task::Task;
use crate::world::World;

/// The furthest that an inquiry looks, so that places fit a machine word.
pub const HORIZON: u64 = 1 << (PLACE_BITS - 2);

/// What listing and sorting one cell may take of the memory.
const BYTES_PER_CELL: usize = 400;
const MAX_CELLS: usize = 3_000_000;

/// From this age on, a world is worth the dearer tests.
const OLD_AGE: u64 = 2048;

pub enum Finding {
    /// The last world of the trail is empty.
    Dead,
    /// The last world of the trail is these parts, which never meet.
    Ash(Vec<Part>),
    /// The last world of the trail comes back whole.
    Periodic(u64),
    Grows(Growth),
    Unknown,
}

pub struct Inquiry {
    /// The worlds that were looked at, in order. On the plane they are moved near the origin.
    pub trail: Vec<World>,
}

/// The most cells that are listed at once.
pub fn cell_limit(world: &World) -> usize {
    (world.universe().config().budget.limit() / BYTES_PER_CELL).min(MAX_CELLS)
}

/// Runs an attempt that may well fail on a part of the work that is left, so that later ones get theirs.
fn sparingly<T>(task: &Task, attempt: impl FnOnce(&Task) -> Result<Option<T>>) -> Result<Option<T>> {
    if !task.is_metered() {
        return attempt(task);
    }
    let allowance = task.fuel() / 4;
    let part = task.metered(allowance);
    let outcome = unless_spent(attempt(&part))?;
    task.charge((allowance - part.fuel()) as usize);
    task.check().map(|()| outcome.flatten())
}

impl Inquiry {
    pub fn new(world: &World) -> Result<Self> {
        let is_far = world.bounds().is_some_and(|bounds| bounds.x.bits().max(bounds.y.bits()) > 32);
        Ok(Self {
            trail: vec![if is_far && world.edges().is_none() { world.centred()? } else { world.clone() }],
        })
    }

    pub fn last(&self) -> &World {
        &self.trail[self.trail.len() - 1]
    }

    /// The generations from the first world to `world`.
    pub fn age_of(&self, world: &World) -> u64 {
        (world.generation() - self.trail[0].generation()).to_u64().unwrap_or(u64::MAX)
    }

    /// Looks at ever later generations, up to `limit` from the first.
    pub fn pursue(&mut self, limit: u64, lab: &mut Lab, task: &Task) -> Result<Finding> {
        self.pursue_watching(limit, lab, task, &mut |_| {})
    }

    /// The same, and shows `watch` each world of which nothing could be proved.
    pub fn pursue_watching(
        &mut self,
        limit: u64,
        lab: &mut Lab,
        task: &Task,
        watch: &mut dyn FnMut(&World),
    ) -> Result<Finding> {
        let (limit, fuel, quiet) = (limit.min(HORIZON), task.fuel(), task.part());
        loop {
            let age = self.age_of(self.last());
            if let Some(finding) = self.examine(age, limit, lab, &quiet)? {
                return Ok(finding);
            }
            watch(self.last());
            if age >= limit {
                return Ok(Finding::Unknown);
            }
            // 0, 128, 256, 384, 512, 768, 1024, 1536: each stride is a power of two, and aligned.
            let stride = if age < 512 { 128 } else { 1 << (age.ilog2() - 1) };
            self.trail.push(self.last().after(stride.min(limit - age), &quiet)?);
            self.thin_trail();
            task.report((1.0 - task.fuel() as f64 / fuel as f64).max(age as f64 / limit as f64));
            if age >= OLD_AGE {
                task.set_note(Some(format!("{} seen", counted(age, "generation"))));
            }
        }
    }

    /// Earlier worlds only save time, so they give way when memory is short.
    fn thin_trail(&mut self) {
        if self.trail.len() > 4 && self.last().universe().is_short_of_memory() {
            self.trail.drain(1..self.trail.len() - 3);
        }
    }

    fn examine(&self, age: u64, limit: u64, lab: &mut Lab, task: &Task) -> Result<Option<Finding>> {
        let (world, earlier) = (self.last(), &self.trail[self.trail.len().saturating_sub(3)]);
        let Some(bounds) = world.bounds() else { return Ok(Some(Finding::Dead)) };
        let is_thorough = (age >= OLD_AGE && age.is_power_of_two()) || age == limit;
        let listed = if world.edges().is_none() { cells::list(world, cell_limit(world)) } else { None };
        // These only spare a world that is plainly still churning the dearer tests.
        let [first, middle, last] = [earlier, &self.trail[self.trail.len().saturating_sub(2)], world]
            .map(|world| world.population().to_f64().unwrap_or(0.0));
        let is_steady = (last - middle).abs().max((last - first).abs()) <= 0.02 * last + 60.0
            && (last < 200.0 || age >= 4 * OLD_AGE)
            || age == limit;
        let is_growing = last > 1.2 * first
            && (last - 2.0 * middle + first).abs() <= 0.1 * (last - first)
            && age >= 4 * OLD_AGE
            || age == limit;
        if let Some(cells) = &listed
            && ((is_thorough && (is_steady || is_growing))
                || world.after(COMMON_MULTIPLE, task)?.population() == world.population())
        {
            let max_period = if is_thorough { (age as usize / 16).clamp(128, 4096) } else { 16 };
            let sorting = Sorting::new(
                cells,
                lab,
                if is_steady || age >= 16 * OLD_AGE { max_period } else { 0 },
                task,
            )?;
            if is_thorough
                && is_growing
                && !sorting.restless.is_empty()
                && let Some(growth) =
                    sparingly(task, |task| prove_growth(world, cells, &sorting, max_period, lab, task))?
            {
                return Ok(Some(Finding::Grows(growth)));
            }
            if let Some(parts) = sorting.into_ash(lab, max_period, task)? {
                return Ok(Some(Finding::Ash(parts)));
            }
        }
        // Only a world that has stopped spreading can come back whole.
        let is_contained = earlier
            .bounds()
            .is_some_and(|then| bounds.longer_side() * 8u8 <= then.longer_side() * 9u8 + 64u8);
        let is_small = listed.is_some_and(|cells| cells.len() < 2000);
        let is_due = age == limit
            || (age.is_power_of_two() && age.ilog2().is_multiple_of(2))
            || (age == 0 && !is_small);
        if is_contained && is_due && (is_thorough || !is_small) {
            let span = 1 << (age.max(256).ilog2() / 2 * 2);
            return Ok(find_period(world, span, task)?.map(Finding::Periodic));
        }
        Ok(None)
    }

    pub fn first_empty(&self, task: &Task) -> Result<World> {
        first_where(&self.trail, |world| Ok(world.is_empty()), task)
    }

    pub fn cycle(&self, period: u64, task: &Task) -> Result<Cycle> {
        Cycle::trace(&self.trail, period, task)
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
                && cells::list(world, population) == Some(expected()))
        };
        let first = first_where(&self.trail, matches, task)?;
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
