//! The law that a population follows: proved if it can be, and otherwise fitted to samples.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::Effort;
use super::part::PeriodCache;
use super::stabilisation::{Proof, StabilisationSearch};
use crate::error::Result;
use crate::task::Task;
use crate::world::World;

/// A fit looks this far, and at this many of its last samples.
const FITTING_HORIZON: u64 = 1 << 40;
const FITTED_SAMPLES: usize = 7;

/// A power law fits if population over t^n varies by less than this factor.
const TOLERANCE: f64 = 1.1;

/// Nothing is said of a world that was followed for less than this.
const SHORTEST_FIT: u64 = 1024;

/// The law that a population follows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Law {
    /// It never passes some number. This is proved.
    ProvedBounded,
    /// It gains so many cells in every period. This is proved.
    #[non_exhaustive]
    ProvedLinear {
        /// The gain.
        cells: BigUint,
        /// In generations.
        period: BigUint,
        /// Whether `cells` is only the mean gain.
        on_average: bool,
    },
    /// A guess from samples: the population is about `factor` × t^`power`.
    #[non_exhaustive]
    Fitted {
        /// 0, 1 or 2.
        power: i32,
        /// At the last sample.
        factor: f64,
    },
    /// No such law fits.
    #[non_exhaustive]
    Other {
        /// Over the last samples the population went roughly as t to this power, if it only rose.
        power: Option<f64>,
    },
    /// The world was not followed far enough to say.
    Unknown,
}

impl Law {
    /// The law, and the generations for which the world was followed: up to `limit`, or without one for a
    /// few seconds' work.
    pub fn of(world: &World, limit: Option<u64>, task: &Task) -> Result<(Self, u64)> {
        let effort = Effort::usual_or(limit);
        if world.grid().is_some_and(|grid| grid.width > 0 && grid.height > 0) {
            return Ok((Self::ProvedBounded, 0));
        }
        let (mut search, periods) =
            (StabilisationSearch::new(world, task)?, &mut PeriodCache::new(world.rule()));
        let proof = effort
            .spend(task, |task| search.pursue(effort.generations().min(FITTING_HORIZON), periods, task))?;
        let age = search.age_of(search.last());
        match proof.unwrap_or(Proof::Unknown) {
            Proof::Dead | Proof::Ash(_) | Proof::Periodic(_) => return Ok((Self::ProvedBounded, age)),
            Proof::Grows(growth) => {
                let (cells, period) = growth.rate();
                return Ok((Self::ProvedLinear { cells, period, on_average: growth.output_pulses() }, age));
            }
            Proof::Unknown if task.is_cancelled() => return Ok((Self::Unknown, age)),
            Proof::Unknown => drop(search),
        }
        // Uneven times, since many patterns look regular at powers of two.
        let (mut samples, mut later, mut time) = (Vec::new(), world.clone(), 0);
        let horizon = effort.generations().min(FITTING_HORIZON);
        effort.halved().spend(task, |task| {
            while time < horizon {
                let stride = ((time / 32 * 19).max(37)).min(horizon - time);
                later = later.after(stride, task)?;
                time += stride;
                samples.push((time as f64, later.population().to_f64().unwrap_or(f64::MAX)));
            }
            Ok(())
        })?;
        Ok((
            if time < SHORTEST_FIT {
                Self::Unknown
            } else {
                fit(&samples[samples.len().saturating_sub(FITTED_SAMPLES)..])
            },
            time,
        ))
    }
}

fn fit(samples: &[(f64, f64)]) -> Law {
    let (first, last) = (samples[0], samples[samples.len() - 1]);
    let fits = |&power: &i32| {
        let factors = || samples.iter().map(|(time, population)| population / time.powi(power));
        factors().fold(0.0, f64::max) <= TOLERANCE * factors().fold(f64::MAX, f64::min)
    };
    match (0..=2).find(fits) {
        Some(power) => Law::Fitted { power, factor: last.1 / last.0.powi(power) },
        None => Law::Other {
            power: samples
                .is_sorted_by_key(|sample| sample.1)
                .then(|| (last.1.max(1.0) / first.1.max(1.0)).ln() / (last.0 / first.0).ln()),
        },
    }
}
