//! The objects that a world holds now.

use ahash::AHashSet;
use num_bigint::{BigInt, BigUint};

use super::cells::{self, Cell, PLACE_BITS, Span};
use super::effort::Effort;
use super::objects::{Object, Tally};
use super::part::{Part, PeriodCache};
use super::separation::Separation;
use super::stabilisation::cell_limit;
use crate::error::{Cause, Error, Result};
use crate::geometry::{Point, Rect};
use crate::number::{brief, grouped};
use crate::rule::{BoundedGrid, Topology};
use crate::task::Task;
use crate::world::Combination;
use crate::world::World;

/// The longest period that is recognised.
const MAX_PERIOD: usize = 1024;

/// Active cells are never seen to repeat, so only this much work goes to longer periods and to objects of
/// several clusters, and so much more for each cell. Short periods are tried first.
const REFINING_WORK: u64 = 600_000;
const REFINING_WORK_PER_CELL: u64 = 40;

/// An object across a joined edge is seen whole if it reaches no further than this.
const HALO: u8 = 64;

/// The periodic objects that a world holds now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Census {
    /// Most common first.
    pub objects: Vec<Object>,
    /// The cells that are not part of anything periodic.
    pub active_cells: BigUint,
    pub(super) tally: Tally,
}

impl Census {
    /// Fails if there are millions of cells.
    pub fn of(world: &World, task: &Task) -> Result<Self> {
        let limit = cell_limit(world);
        if *world.population() > limit.into() {
            let (population, limit) = (brief(world.population()), grouped(limit));
            let message = format!(
                "{population} cells are too many to sort into objects: a census stops at {limit}; crop a part, or identify the gun that makes them"
            );
            return Err(Cause::TooManyCells(message).into());
        }
        let (mut tally, mut active_cells, periods) =
            (Tally::default(), BigUint::ZERO, &mut PeriodCache::new(world, task));
        let world = &brought_near(world, task)?;
        let mut rest = world.clone();
        while let Some(bounds) = rest.bounds() {
            let island = match world.grid() {
                Some(grid) => rest.unfolded(
                    &grid.area(bounds).grown(u64::from(HALO).min(4 * grid.shorter_side() as u64)),
                    task,
                )?,
                None => next_island(&rest, task)?,
            };
            let listed = if world.grid().is_some() { island.clone() } else { island.centred(task)? };
            let cells = cells::list(&listed, 9 * limit, task)?.ok_or_else(too_wide)?;
            let mut separation = Separation::quick(&cells, periods, task)?;
            let effort = Effort::Work(REFINING_WORK + REFINING_WORK_PER_CELL * cells.len() as u64);
            effort.spend(&task.part(), |task| separation.refine(periods, MAX_PERIOD, task))?;
            task.check()?;
            separation.merge_companions(periods, MAX_PERIOD, task)?;
            if let Some(grid) = world.grid() {
                keep_one_image(&mut separation.parts, grid);
            }
            tally.absorb(&Tally::of(&separation.parts, world.rule()));
            let sorted: u64 = separation.parts.iter().map(|part| part.population_at(0) as u64).sum();
            active_cells += u64::try_from(if world.grid().is_some() { world } else { &island }.population())
                .unwrap_or(0)
                .saturating_sub(sorted);
            rest = rest.combined(
                Combination::Difference,
                if world.grid().is_some() { world } else { &island },
                task,
            )?;
        }
        Ok(Self { objects: tally.objects(world.rule()), active_cells, tally })
    }
}

/// Some cells of `world` that fit a machine word, and are far from all the others.
fn next_island(world: &World, task: &Task) -> Result<World> {
    let Some(cell) = world
        .bounds()
        .filter(|bounds| bounds.longer_side().bits() >= PLACE_BITS)
        .and(world.first_cell(task)?)
    else {
        return Ok(world.clone());
    };
    let within = |bits: u64| world.cropped(&Rect::around(&cell, 1u64 << bits, 1u64 << bits), task);
    for bits in 20..PLACE_BITS - 2 {
        let island = within(bits)?;
        if island.has_cells_of(&within(bits + 1)?, task)? {
            return Ok(island);
        }
    }
    Err(too_wide())
}

fn too_wide() -> Error {
    Cause::TooManyCells("the cells are spread too evenly over too wide an area; crop a part".into()).into()
}

/// A world with an unbounded side, moved along it so that its places fit a machine word.
fn brought_near(world: &World, task: &Task) -> Result<World> {
    let (Some(&grid), Some(bounds)) = (world.grid(), world.bounds()) else { return Ok(world.clone()) };
    let back = |side: i64, place: &BigInt| if side == 0 { -place } else { BigInt::ZERO };
    world
        .shifted(&Point::new(back(grid.width, &bounds.x), back(grid.height, &bounds.y)), task)?
        .with_grid(Some(grid))
}

/// Keeps one of each part's images, and none of a part that touches a wall or its own image.
fn keep_one_image(parts: &mut Vec<Part>, grid: &BoundedGrid) {
    let mut seen = AHashSet::new();
    parts.retain(|part| {
        let (envelope, now) = (part.envelope(), cells::sorted(part.cells_at(0)));
        if grid.topology == Topology::Plane {
            return grid.contains(&if part.moves() { Span::of(&now) } else { envelope }.rect());
        }
        let (span, area) = (Span::of(&now).rect(), grid.area(&envelope.rect()));
        if area.contains(&span) || area.intersection(&span).is_none() {
            return area.contains(&span);
        }
        let mut folded = cells::sorted(now.iter().map(|&cell| fold(cell, grid)));
        folded.dedup();
        folded.len() == now.len() && seen.insert(folded[0])
    });
}

/// The cell of the world that `cell` is an image of.
fn fold((x, y): Cell, grid: &BoundedGrid) -> Cell {
    let cell = Rect::new(Point::new(x, y), 1u8, 1u8);
    let source = grid
        .images(&cell)
        .next()
        .map_or_else(|| cell.clone(), |image| image.source_of(&cell, &grid.area(&cell)));
    (i64::try_from(source.x).unwrap_or(x), i64::try_from(source.y).unwrap_or(y))
}
