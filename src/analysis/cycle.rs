//! Finding that a whole world repeats, at any size and with periods in the millions.
//!
//! Baby steps and giant steps: hashes of M worlds a stride apart, and then of up to M worlds M strides
//! apart, show any period that divides up to M² strides.

use ahash::AHashMap;
use num_bigint::BigUint;

use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::task::Task;
use crate::world::World;

/// The most baby steps, and the most nodes that they may visit between them.
const MAX_STEPS: u64 = 2048;
const MAX_VISITS: u64 = 300_000;
const MIN_STEPS: u64 = 16;

/// From `first` on, every `period` generations the world is the same but for `drift`.
#[derive(Clone, Debug)]
pub struct Cycle {
    pub first: World,
    pub period: u64,
    pub drift: Point,
}

/// Where places are counted from: in a bounded direction they matter, and in an unbounded one only the shape does.
fn origin(world: &World) -> Point {
    let corner = world.bounds().map(Rect::corner).unwrap_or_default();
    let (width, height) = world.grid().map_or((0, 0), |grid| (grid.width, grid.height));
    Point::new(if width > 0 { 0.into() } else { corner.x }, if height > 0 { 0.into() } else { corner.y })
}

fn fingerprint(world: &World, task: &Task) -> Result<(u64, u64)> {
    let origin = origin(world);
    let (hash, nodes) = world.inspect(task, |editor, tree| editor.fingerprint(tree, &origin))?;
    task.charge(nodes / 2);
    Ok((hash, nodes as u64))
}

/// How far `world` has moved after `generations`, if that is all that has changed.
fn drift_after(world: &World, generations: u64, task: &Task) -> Result<Option<Point>> {
    let later = world.after(generations, task)?;
    let drift = origin(world).to(&origin(&later));
    Ok((later.population() == world.population()
        && world.shifted(&drift, task)?.has_cells_of(&later, task)?)
    .then_some(drift))
}

/// A period of `world`, if one shows within `span` generations: a power of 4, at least 256.
pub fn find_period(world: &World, span: u64, task: &Task) -> Result<Option<u64>> {
    let affordable = (MAX_VISITS / fingerprint(world, task)?.1.max(1)).clamp(MIN_STEPS, MAX_STEPS);
    let most = span.isqrt().min(1 << affordable.ilog2());
    for steps in [MIN_STEPS, most].into_iter().take(if most > MIN_STEPS { 2 } else { 1 }) {
        let stride = span / (steps * steps);
        let (mut seen, mut later) = (AHashMap::new(), world.clone());
        for step in (0..steps).chain((1..=steps).map(|giant| giant * steps)) {
            later = later.after(world.generation() + step * stride - later.generation(), task)?;
            let hash = fingerprint(&later, task)?.0;
            if let Some(earlier) = seen.get(&hash)
                && drift_after(world, (step - earlier) * stride, task)?.is_some()
            {
                return shortest_period(world, (step - earlier) * stride, task).map(Some);
            }
            seen.entry(hash).or_insert(step);
        }
    }
    Ok(None)
}

/// The shortest period divides any other.
fn shortest_period(world: &World, mut period: u64, task: &Task) -> Result<u64> {
    let (mut rest, mut factor) = (period, 2);
    while rest > 1 {
        factor = if factor * factor > rest { rest } else { factor };
        if rest.is_multiple_of(factor) {
            while period.is_multiple_of(factor) && drift_after(world, period / factor, task)?.is_some() {
                period /= factor;
            }
            while rest.is_multiple_of(factor) {
                rest /= factor;
            }
        }
        factor += 1;
    }
    Ok(period)
}

impl Cycle {
    /// The cycle that the last of `history` is in.
    pub fn trace(history: &[World], period: u64, task: &Task) -> Result<Self> {
        let first = first_where(history, |world| Ok(drift_after(world, period, task)?.is_some()), task)?;
        Ok(Self { drift: drift_after(&first, period, task)?.unwrap_or_default(), first, period })
    }
}

/// The first generation at which `holds`, which is true of the last of `history` and stays true once it is.
pub fn first_where(
    history: &[World],
    mut holds: impl FnMut(&World) -> Result<bool>,
    task: &Task,
) -> Result<World> {
    let (mut before, mut first) = (history, &history[history.len() - 1]);
    while let [earlier @ .., last] = before {
        if last.generation() < first.generation() && !holds(last)? {
            return bisect(last.clone(), first.clone(), holds, task);
        }
        (before, first) = (earlier, last);
    }
    Ok(first.clone())
}

/// The same, between a world where it is false and a later one where it is true.
pub fn bisect(
    mut low: World,
    mut high: World,
    mut holds: impl FnMut(&World) -> Result<bool>,
    task: &Task,
) -> Result<World> {
    loop {
        let gap = high.generation() - low.generation() - 1u8;
        if gap.bits() == 0 {
            return Ok(high);
        }
        // Powers of two are HashLife's cheapest steps.
        let middle = low.after(BigUint::from(1u8) << (gap.bits() - 1), task)?;
        if holds(&middle)? {
            high = middle;
        } else {
            low = middle;
        }
    }
}
