//! The law that a population follows: proved if it can be, and otherwise fitted to samples.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::Effort;
use super::inquiry::{Finding, Inquiry};
use super::part::Lab;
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

#[derive(Clone, Debug, PartialEq)]
pub enum Law {
    ProvedBounded,
    ProvedLinear {
        cells: BigUint,
        period: BigUint,
        on_average: bool,
    },
    /// The population is about `factor` × t^`power`, for a power of 0, 1 or 2.
    Fitted {
        power: i32,
        factor: f64,
    },
    /// No such law fits. Over the last samples the population went roughly as t to this power, if it only rose.
    Other {
        power: Option<f64>,
    },
    Unknown,
}

impl Law {
    /// The law, and the generations for which the world was followed.
    pub fn of(world: &World, effort: Effort, task: &Task) -> Result<(Self, u64)> {
        if world.edges().is_some_and(|edges| edges.width > 0 && edges.height > 0) {
            return Ok((Self::ProvedBounded, 0));
        }
        let (mut inquiry, lab) = (Inquiry::new(world)?, &mut Lab::new(world.rule()));
        let finding = effort.spend(world, task, |task| {
            inquiry.pursue(effort.generations().min(FITTING_HORIZON), lab, task)
        })?;
        let age = inquiry.age_of(inquiry.last());
        match finding.unwrap_or(Finding::Unknown) {
            Finding::Dead | Finding::Ash(_) | Finding::Periodic(_) => return Ok((Self::ProvedBounded, age)),
            Finding::Grows(growth) => {
                let (cells, period) = growth.rate();
                return Ok((Self::ProvedLinear { cells, period, on_average: growth.output_pulses() }, age));
            }
            Finding::Unknown if task.is_cancelled() => return Ok((Self::Unknown, age)),
            Finding::Unknown => drop(inquiry),
        }
        // Uneven times, since many patterns look regular at powers of two.
        let (mut samples, mut later, mut time) = (Vec::new(), world.clone(), 0);
        let horizon = effort.generations().min(FITTING_HORIZON);
        effort.halved().spend(world, task, |task| {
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
