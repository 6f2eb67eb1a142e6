//! What becomes of a world, and exactly when.

use num_bigint::BigUint;
use num_integer::Integer;

use super::ash::common_period;
use super::census::Census;
use super::cycle::Cycle;
use super::emitter::Growth;
use super::objects::{Object, Tally, prefix};
use super::part::{Part, PeriodCache};
use super::stabilisation::{Proof, StabilisationSearch};
use super::{Effort, unless_spent};
use crate::error::Result;
use crate::geometry::Point;
use crate::task::Task;
use crate::world::World;

/// The longest period over which the range of the population is worked out.
const MAX_SCANNED_PERIOD: u64 = 1_000_000;

/// What becomes of a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fate {
    /// No cell is left.
    Dies(Settling),
    /// Every part is periodic, and no two will ever meet again. This is proved.
    Settles(Settling),
    /// The population grows without limit. This is proved.
    #[non_exhaustive]
    Grows {
        /// The cells that it gains in each period.
        cells: BigUint,
        /// In generations.
        period: BigUint,
        /// Whether `cells` is only the mean gain, because what it makes swells and shrinks.
        on_average: bool,
    },
    /// None of those could be proved within the limit.
    #[non_exhaustive]
    Unknown {
        /// The last generation that was looked at.
        generation: BigUint,
    },
}

/// When and how a world comes to rest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settling {
    /// The first generation at which it has.
    pub generation: BigUint,
    /// The population then, escaping spaceships included.
    pub population: BigUint,
    /// The least and greatest population from then on, unless the period is too long to work them out.
    pub population_range: Option<(BigUint, BigUint)>,
    /// What is left, most common first.
    pub objects: Vec<Object>,
    /// The period of the whole, if it repeats as a whole.
    pub(crate) period: Option<u64>,
    /// Live cells that belong to no object of the unbounded plane, because they lean on an edge;
    /// or all of them, if they are too many for a census.
    pub(crate) unsorted_cells: BigUint,
}

impl Settling {
    fn at(world: &World, population_range: Option<(BigUint, BigUint)>, objects: Vec<Object>) -> Self {
        let (generation, population) = (world.generation().clone(), world.population().clone());
        Self {
            generation,
            population,
            population_range,
            objects,
            period: None,
            unsorted_cells: BigUint::ZERO,
        }
    }
}

impl Fate {
    /// It looks `limit` generations ahead, or without one does a few seconds' work. If the task is
    /// cancelled, the answer is what was known by then.
    pub fn of(world: &World, limit: Option<u64>, task: &Task) -> Result<Self> {
        let effort = Effort::usual_or(limit);
        let (mut search, periods) =
            (StabilisationSearch::new(world, task)?, &mut PeriodCache::new(world.rule()));
        let proof = effort.spend(task, |task| search.pursue(effort.generations(), periods, task))?;
        let fate = unless_spent(Self::from(&search, proof.unwrap_or(Proof::Unknown), task))?;
        Ok(fate.unwrap_or_else(|| Self::Unknown { generation: search.last().generation().clone() }))
    }

    fn from(search: &StabilisationSearch, proof: Proof, task: &Task) -> Result<Self> {
        Ok(match proof {
            Proof::Dead => {
                Self::Dies(Settling::at(&search.first_empty(task)?, Some(Default::default()), Vec::new()))
            }
            Proof::Ash(parts) => {
                let first = search.first_ash(&parts, task)?;
                Self::Settles(Settling::at(
                    &first,
                    population_range(&parts),
                    Tally::of(&parts, first.rule()).objects(first.rule()),
                ))
            }
            Proof::Periodic(period) => Self::Settles(settling_of(&search.cycle(period, task)?, task)?),
            Proof::Grows(growth) => {
                let (cells, period) = growth.rate();
                Self::Grows { cells, period, on_average: growth.output_pulses() }
            }
            Proof::Unknown => Self::Unknown { generation: search.last().generation().clone() },
        })
    }
}

impl Growth {
    /// Whether the output of a period has the same population in all its phases, so that the whole
    /// population rises by the same amount from any generation to the one a period later.
    pub fn gains_evenly(&self) -> bool {
        self.emitters
            .iter()
            .all(|emitter| population_range(&emitter.output).is_some_and(|(least, most)| least == most))
    }

    /// Whether any part of the output has more cells in one phase than in another.
    pub fn output_pulses(&self) -> bool {
        let mut parts = self.emitters.iter().flat_map(|emitter| &emitter.output);
        parts.any(|part| part.shape.phases.iter().any(|cells| cells.len() != part.population_at(0)))
    }

    /// The cells that all the emitters add, on average, in their shortest common period, and that
    /// period; or a multiple of both, if it takes that to make the cells a whole number.
    pub fn rate(&self) -> (BigUint, BigUint) {
        let big = |number: i64| BigUint::from(number.unsigned_abs());
        // Each part adds all its phases' cells over its own period times its emitter's.
        let (mut cells, mut period) = (BigUint::ZERO, big(1));
        for (emitter, part) in
            self.emitters.iter().flat_map(|emitter| emitter.output.iter().map(move |part| (emitter, part)))
        {
            let own = big(emitter.velocity.period) * big(part.shape.period());
            let common = period.lcm(&own);
            cells = cells * (&common / period)
                + &common / own * part.shape.phases.iter().map(Vec::len).sum::<usize>();
            period = common;
        }
        let shortest = &period / period.gcd(&cells);
        let whole = self
            .emitters
            .iter()
            .fold(shortest, |whole, emitter| whole.lcm(&big(emitter.own_velocity().period)));
        (cells * &whole / period, whole)
    }

    /// The same over a period in which everything, output and ash too, keeps step.
    pub fn full_rate(&self) -> (BigUint, BigUint) {
        let periods = self
            .emitters
            .iter()
            .map(|emitter| emitter.velocity.period)
            .chain(self.ash.iter().map(|part| part.shape.period()));
        let (full, (cells, period)) = (
            periods
                .map(|period| BigUint::from(period.unsigned_abs()))
                .fold(BigUint::from(1u8), num_integer::lcm),
            self.rate(),
        );
        (&full * cells / period, full)
    }
}

fn population_range(parts: &[Part]) -> Option<(BigUint, BigUint)> {
    let mut by_period: std::collections::BTreeMap<i64, Vec<usize>> = Default::default();
    for part in parts {
        let totals = by_period.entry(part.shape.period()).or_insert_with(|| vec![0; part.shape.phases.len()]);
        totals.iter_mut().zip(&part.shape.phases).for_each(|(total, cells)| *total += cells.len());
    }
    let period = common_period(parts).filter(|&period| period as u64 <= MAX_SCANNED_PERIOD)?;
    let populations = || {
        (0..period as usize)
            .map(|time| by_period.values().map(|totals| totals[time % totals.len()]).sum::<usize>())
    };
    Some((populations().min()?.into(), populations().max()?.into()))
}

/// The objects of a world that comes back whole, and the cells that are in none.
pub fn contents(cycle: &Cycle, task: &Task) -> Result<(Tally, BigUint)> {
    let world = &cycle.first;
    match Census::of(world, task) {
        Ok(census) if world.grid().is_some() || census.active_cells.bits() == 0 => {
            Ok((census.tally, census.active_cells))
        }
        Err(error) if task.is_cancelled() => Err(error),
        _ if world.grid().is_some() => Ok((Tally::default(), world.population().clone())),
        _ => {
            let mut tally = Tally::default();
            tally.add(
                &format!(
                    "ov_{}",
                    prefix(&cycle.period.into(), world.population(), cycle.drift != Point::default())
                ),
                1,
            );
            Ok((tally, BigUint::ZERO))
        }
    }
}

fn settling_of(cycle: &Cycle, task: &Task) -> Result<Settling> {
    let (first, (tally, unsorted_cells)) = (&cycle.first, contents(cycle, task)?);
    let range = Effort::brief().spend(task, |task| {
        let (mut world, mut range) =
            (first.clone(), (first.population().clone(), first.population().clone()));
        for _ in 1..cycle.period {
            world = world.after(1u8, task)?;
            range = (range.0.min(world.population().clone()), range.1.max(world.population().clone()));
        }
        Ok(range)
    })?;
    Ok(Settling {
        period: Some(cycle.period),
        unsorted_cells,
        ..Settling::at(first, range, tally.objects(first.rule()))
    })
}
