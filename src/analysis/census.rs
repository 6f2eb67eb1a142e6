//! The objects that a world holds now.

use ahash::AHashSet;
use num_bigint::BigInt;

use super::ash::Sorting;
use super::cells::{self, Cell, PLACE_BITS, Span};
use super::inquiry::cell_limit;
use super::objects::Tally;
use super::part::{Lab, Part};
use crate::error::{Error, Result, invalid};
use crate::geometry::{Point, Rect};
use crate::number::{brief, grouped};
use crate::rule::{Edges, Surface};
use crate::task::Task;
use crate::tree::Combination;
use crate::world::World;

/// The longest period that is recognised.
const MAX_PERIOD: usize = 1024;

/// An object across a joined edge is seen whole if it reaches no further than this.
const RIM: u8 = 64;

#[derive(Default)]
pub struct Census {
    pub tally: Tally,
    /// The cells that are not part of anything periodic.
    pub active_cells: u64,
}

impl Census {
    pub fn of(world: &World, task: &Task) -> Result<Self> {
        let limit = cell_limit(world);
        if *world.population() > limit.into() {
            let (population, limit) = (brief(world.population()), grouped(limit));
            return Err(invalid!(
                "{population} cells are too many to sort into objects: a census stops at {limit}; `crop` a part, or ask `growth` or `identify` what a gun makes"
            ));
        }
        let (mut census, lab) = (Self::default(), &mut Lab::new(world.rule()));
        let world = &brought_near(world)?;
        let mut rest = world.clone();
        while let Some(bounds) = rest.bounds() {
            let island = match world.edges() {
                Some(edges) => rest.unfolded(
                    &edges.area(bounds).grown(u64::from(RIM).min(4 * edges.shorter_side() as u64)),
                )?,
                None => next_island(&rest)?,
            };
            let listed = if world.edges().is_some() { island.clone() } else { island.centred()? };
            let mut sorting =
                Sorting::new(&cells::list(&listed, 9 * limit).ok_or_else(too_wide)?, lab, MAX_PERIOD, task)?;
            sorting.merge_companions(lab, MAX_PERIOD, task)?;
            if let Some(edges) = world.edges() {
                keep_one_image(&mut sorting.parts, edges);
            }
            census.tally.absorb(&Tally::of(&sorting.parts, world.rule()));
            let sorted: u64 = sorting.parts.iter().map(|part| part.population_at(0) as u64).sum();
            census.active_cells +=
                u64::try_from(if world.edges().is_some() { world } else { &island }.population())
                    .unwrap_or(0)
                    .saturating_sub(sorted);
            rest =
                rest.combined(Combination::Remove, if world.edges().is_some() { world } else { &island })?;
        }
        Ok(census)
    }
}

/// Some cells of `world` that fit a machine word, and are far from all the others.
fn next_island(world: &World) -> Result<World> {
    let Some(cell) =
        world.bounds().filter(|bounds| bounds.longer_side().bits() >= PLACE_BITS).and(world.first_cell()?)
    else {
        return Ok(world.clone());
    };
    let within = |bits: u64| world.cropped(&Rect::around(&cell, 1u64 << bits, 1u64 << bits));
    for bits in 20..PLACE_BITS - 2 {
        let island = within(bits)?;
        if island.has_cells_of(&within(bits + 1)?) {
            return Ok(island);
        }
    }
    Err(too_wide())
}

fn too_wide() -> Error {
    invalid!("the cells are spread too evenly over too wide an area; `crop` a part")
}

/// A world with an unbounded side, moved along it so that its places fit a machine word.
fn brought_near(world: &World) -> Result<World> {
    let (Some(&edges), Some(bounds)) = (world.edges(), world.bounds()) else { return Ok(world.clone()) };
    let back = |side: i64, place: &BigInt| if side == 0 { -place } else { BigInt::ZERO };
    world
        .shifted(&Point::new(back(edges.width, &bounds.x), back(edges.height, &bounds.y)))?
        .with_edges(Some(edges))
}

/// Keeps one of each part's images, and none of a part that touches a wall or its own image.
fn keep_one_image(parts: &mut Vec<Part>, edges: &Edges) {
    let mut seen = AHashSet::new();
    parts.retain(|part| {
        let (envelope, now) = (part.envelope(), cells::sorted(part.cells_at(0)));
        if edges.surface == Surface::Plane {
            return edges.contains(&if part.moves() { Span::of(&now) } else { envelope }.rect());
        }
        let (span, area) = (Span::of(&now).rect(), edges.area(&envelope.rect()));
        if area.contains(&span) || area.intersection(&span).is_none() {
            return area.contains(&span);
        }
        let mut folded = cells::sorted(now.iter().map(|&cell| fold(cell, edges)));
        folded.dedup();
        folded.len() == now.len() && seen.insert(folded[0])
    });
}

/// The cell of the world that `cell` is an image of.
fn fold((x, y): Cell, edges: &Edges) -> Cell {
    let cell = Rect::new(Point::new(x, y), 1u8, 1u8);
    let source = edges
        .images(&cell)
        .next()
        .map_or_else(|| cell.clone(), |image| image.source_of(&cell, &edges.area(&cell)));
    (i64::try_from(source.x).unwrap_or(x), i64::try_from(source.y).unwrap_or(y))
}
