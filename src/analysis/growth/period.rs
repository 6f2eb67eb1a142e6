//! Guessing the period of linear growth from the population, which rises by the same amount in each.

use num_traits::ToPrimitive;

use crate::error::Result;
use crate::task::Task;
use crate::world::{Tracker, World};

/// A period must fit at least this many samples beyond its first two laps, and half a lap of them.
const FEWEST_FITS: usize = 32;

/// The samples are looked at each time that they have grown by this part.
const GROWTH_BETWEEN_LOOKS: usize = 8;

/// The comparisons that cost a unit of work.
const COMPARISONS_PER_UNIT: usize = 128;

/// Samples the population every `stride` generations, up to `samples` times, and offers `accept` each new
/// shortest period that fits them all.
pub fn scan<T>(
    world: &World,
    stride: u64,
    samples: usize,
    task: &Task,
    mut accept: impl FnMut(u64) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let (mut tracker, mut later) = (Tracker::new(world), world.clone());
    let (mut populations, mut next_look, mut offered) = (Vec::new(), FEWEST_FITS + 2, 0);
    while populations.len() < samples {
        let population = if stride == 1 {
            tracker.advance(task)?;
            tracker.population()
        } else {
            later = later.after(stride, task)?.measured(task)?;
            later.population()
        };
        let Some(population) = population.to_i64() else { return Ok(None) };
        populations.push(population);
        if populations.len() == next_look.min(samples) {
            next_look += next_look / GROWTH_BETWEEN_LOOKS;
            if let Some(period) = shortest_period(&populations, task)?.filter(|&period| period != offered) {
                offered = period;
                if populations[period] > populations[0]
                    && let Some(found) = accept(period as u64 * stride)?
                {
                    return Ok(Some(found));
                }
            }
        }
    }
    Ok(None)
}

fn shortest_period(populations: &[i64], task: &Task) -> Result<Option<usize>> {
    for period in (1..).take_while(|period| 2 * period + FEWEST_FITS.max(period / 2) <= populations.len()) {
        let gain = |time: usize| populations[time + period] - populations[time];
        let times = populations.len() - 2 * period;
        let Some(fits) = (0..times).rev().position(|time| gain(time) != gain(time + period)) else {
            return Ok(Some(period));
        };
        task.charge(fits / COMPARISONS_PER_UNIT);
        task.check()?;
    }
    Ok(None)
}
