//! What a world is, or turns into: a still life, an oscillator, a spaceship, a gun or a puffer.

use ahash::AHashMap;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::ash::common_period;
use super::cells::{self, Cell, Span, scaled};
use super::cycle::{Cycle, first_where};
use super::emitter::Growth;
use super::objects::{Object, Tally, code_of};
use super::part::{Part, PeriodCache};
use super::stabilisation::{Proof, StabilisationSearch};
use super::{Effort, unless_spent};
use crate::error::Result;
use crate::geometry::Point;
use crate::rule::{LatticeSymmetry, Rule, Topology};
use crate::task::Task;
use crate::world::World;

/// Heat and the like are worked out up to this period, and this many cells in all phases.
const MAX_DETAILED_PERIOD: u64 = 10_000;
const MAX_DETAILED_CELLS: usize = 2_000_000;

/// A kind of pattern that repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// It never changes.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back in another place.
    Spaceship,
    /// It stays, and sends out ships.
    Gun,
    /// It travels, and leaves something behind.
    Puffer,
}

impl Kind {
    /// Such as "still life".
    pub fn name(self) -> &'static str {
        match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
        }
    }
}

/// What a world is, or turns into.
///
/// ```
/// use lifeleap::{Identity, Kind, Task, World};
///
/// let loafer = Identity::of(&World::named("loafer")?, None, &Task::new())?.unwrap();
/// assert_eq!((loafer.kind, loafer.speed().as_deref()), (Kind::Spaceship, Some("c/7 orthogonal")));
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Identity {
    /// What it is.
    pub kind: Kind,
    /// The first generation at which it is that.
    pub from_generation: BigUint,
    /// In generations.
    pub period: u64,
    /// How far it moves right and down in each period.
    pub drift: (i64, i64),
    /// `None` for a gun or a puffer, or if it has too many phases or cells.
    pub details: Option<Details>,
    /// What a gun or puffer leaves in each period.
    pub output: Vec<Object>,
    /// How many guns or puffers there are. The rest of this is about the first.
    pub emitters: usize,
}

/// What is worked out from every phase of a pattern that repeats.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Details {
    /// Births and deaths in an average generation.
    pub heat: f64,
    /// Of the cells that are ever alive, the part that are not always.
    pub volatility: f64,
    /// The generations until the shape comes back, perhaps turned or mirrored.
    pub modulus: u64,
    /// `None` on a bounded grid, or if it is too large to code.
    pub apgcode: Option<String>,
}

/// Why a world has no [`Identity`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Unidentified {
    /// No cell is alive from this generation.
    Dies(BigUint),
    /// It settles into parts that go different ways.
    Scatters,
    /// It was not seen to repeat by this generation.
    NotBy(BigUint),
}

impl Identity {
    /// It looks `limit` generations ahead, or without one does a few seconds' work.
    pub fn of(
        world: &World,
        limit: Option<u64>,
        task: &Task,
    ) -> Result<std::result::Result<Self, Unidentified>> {
        let effort = Effort::usual_or(limit);
        let world = &as_free_ship(world, task)?.unwrap_or_else(|| world.clone());
        let (mut search, periods) =
            (StabilisationSearch::new(world, task)?, &mut PeriodCache::new(world.rule()));
        let proof = effort.spend(task, |task| search.pursue(effort.generations(), periods, task))?;
        let not_yet = || Unidentified::NotBy(search.last().generation().clone());
        let conclude = || -> Result<_> {
            Ok(match proof.unwrap_or(Proof::Unknown) {
                Proof::Dead => Err(Unidentified::Dies(search.first_empty(task)?.generation().clone())),
                Proof::Ash(parts) => match whole_period(&parts) {
                    Some(period) => Ok(Self::periodic(&search.cycle(period, task)?, task)?),
                    None => Err(Unidentified::Scatters),
                },
                Proof::Periodic(period) => Ok(Self::periodic(&search.cycle(period, task)?, task)?),
                Proof::Grows(growth) => Ok(Self::emitting(&search, &growth, task)?),
                Proof::Unknown => Err(not_yet()),
            })
        };
        Ok(unless_spent(conclude())?.unwrap_or_else(|| Err(not_yet())))
    }

    fn periodic(cycle: &Cycle, task: &Task) -> Result<Self> {
        let drift = (cycle.drift.x.to_i64().unwrap_or(0), cycle.drift.y.to_i64().unwrap_or(0));
        let kind = match (drift, cycle.period) {
            ((0, 0), 1) => Kind::StillLife,
            ((0, 0), _) => Kind::Oscillator,
            _ => Kind::Spaceship,
        };
        let details = phases(cycle, task)?.map(|phases| Details::of(&phases, &cycle.first));
        Ok(Self {
            kind,
            from_generation: cycle.first.generation().clone(),
            period: cycle.period,
            drift,
            details,
            output: Vec::new(),
            emitters: 0,
        })
    }

    fn emitting(search: &StabilisationSearch, growth: &Growth, task: &Task) -> Result<Self> {
        // Of several, the one that goes furthest right, and then down.
        let emitter = growth
            .emitters
            .iter()
            .max_by_key(|emitter| emitter.velocity.drift)
            .unwrap_or(&growth.emitters[0]);
        let (cells, period) = growth.full_rate();
        let is_even = growth.gains_evenly();
        let gains_evenly = |world: &World| -> Result<bool> {
            let later = world.after(period.clone(), task)?;
            let mut worlds = [world.clone(), later.clone(), later.after(period.clone(), task)?];
            for _ in 0..8 {
                let [first, second, third] = worlds.each_ref().map(World::population);
                let fits = if is_even {
                    *second == first + &cells
                } else {
                    first < second && first + third == second * 2u8
                };
                if !fits {
                    return Ok(false);
                }
                worlds.iter_mut().try_for_each(|world| world.advance(1u8, task))?;
            }
            Ok(true)
        };
        let (rule, velocity) = (search.last().rule(), emitter.own_velocity());
        let mut output = Tally::of(&emitter.output, rule).objects(rule);
        output
            .iter_mut()
            .for_each(|object| object.count = object.count.div_ceil(emitter.laps.unsigned_abs()));
        Ok(Self {
            kind: if velocity.drift == (0, 0) { Kind::Gun } else { Kind::Puffer },
            from_generation: first_where(&search.history, gains_evenly, task)?.generation().clone(),
            period: velocity.period.unsigned_abs(),
            drift: velocity.drift,
            details: None,
            output,
            emitters: growth.emitters.len(),
        })
    }

    /// Such as `c/4 diagonal`, `2c/7 orthogonal` or `(2,1)c/6`, if it moves.
    pub fn speed(&self) -> Option<String> {
        let (x, y) = (self.drift.0.unsigned_abs(), self.drift.1.unsigned_abs());
        let common = x.gcd(&y).gcd(&self.period);
        let (far, near, period) = (x.max(y) / common, x.min(y) / common, self.period / common);
        let per = if period == 1 { "c".to_owned() } else { format!("c/{period}") };
        let cells = if far == 1 { String::new() } else { far.to_string() };
        match near {
            _ if far == 0 => None,
            0 => Some(format!("{cells}{per} orthogonal")),
            _ if near == far => Some(format!("{cells}{per} diagonal")),
            _ => Some(format!("({far},{near}){per}")),
        }
    }
}

/// If `world` is a torus that holds a spaceship and much room, the same ship on the plane.
fn as_free_ship(world: &World, task: &Task) -> Result<Option<World>> {
    let Some(grid) = world.grid().filter(|grid| matches!(grid.topology, Topology::Torus { .. })) else {
        return Ok(None);
    };
    let Some(cell) = world.first_cell(task)?.filter(|_| world.population().bits() < 12) else {
        return Ok(None);
    };
    let view = grid.area(&crate::geometry::Rect::around(&cell, 4096u32, 4096u32));
    let view = view.shifted(&view.centre().to(&Point::new(cell.x, cell.y)));
    let free = world.unfolded(&view, task)?;
    let Some(cells) = cells::list(&free, 4096, task)?.filter(|_| free.population() == world.population())
    else {
        return Ok(None);
    };
    let part = PeriodCache::new(world.rule()).part(&cells, 256, task)?;
    Ok(part
        .filter(|part| part.moves() && part.envelope().longer_side() + cells::REACH <= grid.shorter_side())
        .map(|_| free))
}

/// The period of parts that all travel together.
fn whole_period(parts: &[Part]) -> Option<u64> {
    let together = parts.iter().all(|part| part.velocity().seen_from(parts[0].velocity()) == (0, 0));
    common_period(parts).filter(|_| together).map(i64::unsigned_abs)
}

/// Every phase, and the first again, unless that is too much.
fn phases(cycle: &Cycle, task: &Task) -> Result<Option<Vec<Vec<Cell>>>> {
    let limit =
        MAX_DETAILED_CELLS.min(super::stabilisation::cell_limit(&cycle.first)) / cycle.period as usize;
    let (mut world, mut phases) = (cycle.first.clone(), Vec::new());
    for _ in 0..=cycle.period {
        let Some(cells) = cells::list(&world, limit, task)?.filter(|_| cycle.period <= MAX_DETAILED_PERIOD)
        else {
            return Ok(None);
        };
        phases.push(cells);
        world = world.after(1u8, task)?;
    }
    Ok(Some(phases))
}

impl Details {
    fn of(phases: &[Vec<Cell>], world: &World) -> Self {
        let (rule, period) = (world.rule(), phases.len() - 1);
        let missing =
            |from: &[Cell], to: &[Cell]| from.iter().filter(|cell| to.binary_search(cell).is_err()).count();
        let changes: usize =
            phases.array_windows().map(|[now, next]| missing(now, next) + missing(next, now)).sum();
        let moves = phases[0] != phases[period];
        let mut lifetimes: AHashMap<Cell, usize> = AHashMap::new();
        phases[..period].iter().flatten().for_each(|&cell| *lifetimes.entry(cell).or_default() += 1);
        let stator = lifetimes.values().filter(|&&lifetime| lifetime == period && !moves).count();
        let images = images(&phases[0], rule);
        let is_image = |&time: &usize| images.contains(&cornered(phases[time].iter().copied()));
        Self {
            heat: changes as f64 / period as f64,
            volatility: 1.0 - stator as f64 / lifetimes.len() as f64,
            modulus: (1..period).filter(|time| period.is_multiple_of(*time)).find(is_image).unwrap_or(period)
                as u64,
            apgcode: world
                .grid()
                .is_none()
                .then(|| code_of(&phases[..period], moves, rule))
                .filter(|code| code.starts_with('x')),
        }
    }
}

fn cornered(cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
    let cells = cells::sorted(cells);
    cells::shifted(&cells, scaled(Span::of(&cells).min, -1)).collect()
}

fn images(cells: &[Cell], rule: &Rule) -> Vec<Vec<Cell>> {
    let image = |symmetry: &LatticeSymmetry| cornered(cells.iter().map(|&cell| symmetry.apply(cell)));
    rule.symmetries().iter().map(image).collect()
}
