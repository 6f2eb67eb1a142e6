//! What a world is, or turns into: a still life, an oscillator, a spaceship, a gun or a puffer.

use ahash::AHashMap;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::ash::common_period;
use super::cells::{self, Cell, Span, scaled};
use super::cycle::{Cycle, first_where};
use super::emitter::Growth;
use super::inquiry::{Finding, Inquiry};
use super::objects::{Object, Tally, code_of};
use super::part::{Lab, Part};
use super::{Effort, unless_spent};
use crate::error::Result;
use crate::geometry::Point;
use crate::rule::{LatticeSymmetry, Rule, Surface};
use crate::task::Task;
use crate::world::World;

/// Heat and the like are worked out up to this period, and this many cells in all phases.
const MAX_DETAILED_PERIOD: u64 = 10_000;
const MAX_DETAILED_CELLS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    StillLife,
    Oscillator,
    Spaceship,
    Gun,
    Puffer,
}

impl Kind {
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

#[derive(Debug)]
pub struct Identity {
    pub kind: Kind,
    pub from_generation: BigUint,
    pub period: u64,
    pub drift: Cell,
    pub details: Option<Details>,
    /// What a gun or puffer leaves in each period.
    pub output: Vec<Object>,
    /// How many guns or puffers there are. The rest of this is about the first.
    pub emitters: usize,
}

#[derive(Debug)]
pub struct Details {
    /// Births and deaths in an average generation.
    pub heat: f64,
    /// Of the cells that are ever alive, the share that are not always.
    pub volatility: f64,
    /// The generations until the shape comes back, perhaps turned or mirrored.
    pub modulus: u64,
    pub apgcode: Option<String>,
}

/// Why there is no identity.
#[derive(Debug)]
pub enum Mystery {
    Dies(BigUint),
    /// It settles into parts that go different ways.
    Scatters,
    NotBy(BigUint),
}

impl Identity {
    pub fn of(world: &World, effort: Effort, task: &Task) -> Result<std::result::Result<Self, Mystery>> {
        let world = &as_free_ship(world, task)?.unwrap_or_else(|| world.clone());
        let (mut inquiry, lab) = (Inquiry::new(world)?, &mut Lab::new(world.rule()));
        let finding = effort.spend(world, task, |task| inquiry.pursue(effort.generations(), lab, task))?;
        let not_yet = || Mystery::NotBy(inquiry.last().generation().clone());
        let conclude = || -> Result<_> {
            Ok(match finding.unwrap_or(Finding::Unknown) {
                Finding::Dead => Err(Mystery::Dies(inquiry.first_empty(task)?.generation().clone())),
                Finding::Ash(parts) => match whole_period(&parts) {
                    Some(period) => Ok(Self::periodic(&inquiry.cycle(period, task)?, task)?),
                    None => Err(Mystery::Scatters),
                },
                Finding::Periodic(period) => Ok(Self::periodic(&inquiry.cycle(period, task)?, task)?),
                Finding::Grows(growth) => Ok(Self::emitting(&inquiry, &growth, task)?),
                Finding::Unknown => Err(not_yet()),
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

    fn emitting(inquiry: &Inquiry, growth: &Growth, task: &Task) -> Result<Self> {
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
        let (rule, velocity) = (inquiry.last().rule(), emitter.own_velocity());
        let mut output = Tally::of(&emitter.output, rule).objects(rule);
        output
            .iter_mut()
            .for_each(|object| object.count = object.count.div_ceil(emitter.laps.unsigned_abs()));
        Ok(Self {
            kind: if velocity.drift == (0, 0) { Kind::Gun } else { Kind::Puffer },
            from_generation: first_where(&inquiry.trail, gains_evenly, task)?.generation().clone(),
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
    let Some(edges) = world.edges().filter(|edges| matches!(edges.surface, Surface::Torus { .. })) else {
        return Ok(None);
    };
    let Some(cell) = world.first_cell()?.filter(|_| world.population().bits() < 12) else { return Ok(None) };
    let view = edges.area(&crate::geometry::Rect::around(&cell, 4096u32, 4096u32));
    let view = view.shifted(&view.centre().to(&Point::new(cell.x, cell.y)));
    let free = world.unfolded(&view)?;
    let Some(cells) = cells::list(&free, 4096).filter(|_| free.population() == world.population()) else {
        return Ok(None);
    };
    let part = Lab::new(world.rule()).part(&cells, 256, task)?;
    Ok(part
        .filter(|part| part.moves() && part.envelope().longer_side() + cells::REACH <= edges.shorter_side())
        .map(|_| free))
}

/// The period of parts that all travel together.
fn whole_period(parts: &[Part]) -> Option<u64> {
    let together = parts.iter().all(|part| part.velocity().seen_from(parts[0].velocity()) == (0, 0));
    common_period(parts).filter(|_| together).map(i64::unsigned_abs)
}

/// Every phase, and the first again, unless that is too much.
fn phases(cycle: &Cycle, task: &Task) -> Result<Option<Vec<Vec<Cell>>>> {
    let limit = MAX_DETAILED_CELLS.min(super::inquiry::cell_limit(&cycle.first)) / cycle.period as usize;
    let (mut world, mut phases) = (cycle.first.clone(), Vec::new());
    for _ in 0..=cycle.period {
        let Some(cells) = cells::list(&world, limit).filter(|_| cycle.period <= MAX_DETAILED_PERIOD) else {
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
                .edges()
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
