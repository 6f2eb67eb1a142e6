//! The exact mean rate of linear growth.

use num_bigint::BigUint;
use num_integer::Integer;

use crate::analysis::part::Part;
use crate::error::Result;
use crate::task::Task;
use crate::world::{Tracker, World};

/// So many cells in so many generations.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rate {
    /// The gain.
    pub cells: BigUint,
    /// The shortest common period of the guns and puffers, or a multiple if it takes that to make `cells` whole.
    pub period: BigUint,
    /// Whether `cells` is only the mean gain, because what is made swells and shrinks.
    pub on_average: bool,
}

fn big(number: i64) -> BigUint {
    number.unsigned_abs().into()
}

impl Rate {
    /// Of parts that are each added once in so many generations.
    pub(super) fn of_parts<'a>(parts: impl Iterator<Item = (&'a Part, i64)>) -> Self {
        let mut rate = Self { cells: BigUint::ZERO, period: big(1), on_average: false };
        for (part, generations) in parts {
            let (phases, own) = (&part.shape.phases, big(generations) * big(part.shape.period()));
            let common = rate.period.lcm(&own);
            rate.cells = rate.cells * (&common / rate.period)
                + &common / own * phases.iter().map(Vec::len).sum::<usize>();
            rate.period = common;
            rate.on_average |= phases.iter().any(|cells| cells.len() != phases[0].len());
        }
        rate
    }

    /// From the gain of `world` over one `period`, starting at each of its generations.
    pub(super) fn measured(world: &World, period: i64, task: &Task) -> Result<Self> {
        let mut trackers = [Tracker::new(world), Tracker::new(&world.after(big(period), task)?)];
        let gain =
            |[early, late]: &[Tracker; 2]| late.population() - early.population().min(late.population());
        let (first, mut cells, mut on_average) = (gain(&trackers), BigUint::ZERO, false);
        for _ in 0..period {
            on_average |= gain(&trackers) != first;
            cells += gain(&trackers);
            trackers.iter_mut().try_for_each(|tracker| tracker.advance(task))?;
        }
        Ok(Self { cells, period: big(period).pow(2), on_average })
    }

    /// The same, over the shortest time that is a multiple of each of `periods`.
    pub(super) fn over(self, periods: impl Iterator<Item = i64>) -> Self {
        let shortest = &self.period / self.period.gcd(&self.cells);
        let period = periods.fold(shortest, |common, period| common.lcm(&big(period)));
        Self { cells: self.cells * &period / self.period, period, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::cells;
    use crate::analysis::part::PeriodCache;
    use crate::testing::{after, classic};

    /// A lightweight spaceship has 9 cells and 12 by turns.
    #[test]
    fn the_rate_of_a_stream_of_ships_is_the_same_from_any_phase() {
        for phase in [0u8, 1] {
            let (ship, task) = (after(&classic("lwss"), phase), Task::new());
            let cells = cells::list(&ship, 20, &task).unwrap().unwrap();
            let part = PeriodCache::new(&ship, &task).part(&cells, 4, &task).unwrap().unwrap();
            let rate = Rate::of_parts([(&part, 60)].into_iter()).over([60].into_iter());
            assert_eq!(rate, Rate { cells: 21u8.into(), period: 120u8.into(), on_average: true });
        }
    }
}
