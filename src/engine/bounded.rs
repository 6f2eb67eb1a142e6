//! Bounded worlds, by way of the unbounded plane.
//!
//! Walls are cells that stay dead, and go into the tree for the length of a stride. Joined edges tile
//! the plane with images of the world; a stride of n generations needs only a rim of them n cells wide.

use num_bigint::BigUint;

use super::{Engine, Halt};
use crate::geometry::Rect;
use crate::rule::{Edges, Rule, Surface};
use crate::task::Task;
use crate::tree::{Combination, Full, Root, Store, Tree};

/// A rim of a sixteenth of the side adds about an eighth to the work.
const SIDES_PER_RIM: i64 = 16;

/// Below this a rim costs more to make than to step.
pub const NARROWEST_RIM: i64 = 16;

/// Whether the images of a world evolve as the world does. If not, they last for one generation.
pub fn images_keep_up(edges: &Edges, rule: &Rule) -> bool {
    matches!(edges.surface, Surface::Plane | Surface::Torus { .. })
        || edges.orientations().into_iter().all(|orientation| rule.is_symmetric_under(orientation))
}

/// The longest stride to take from cells within `bounds`, if there is any limit.
pub fn stride_limit(edges: &Edges, rule: &Rule, bounds: &Rect) -> Option<BigUint> {
    let side = edges.shorter_side();
    let rim =
        if images_keep_up(edges, rule) { (side / SIDES_PER_RIM).max(NARROWEST_RIM).min(side) } else { 1 };
    (edges.surface != Surface::Plane).then(|| BigUint::from(1u8) << rim.max(edges.clearance(bounds)).ilog2())
}

impl Engine {
    /// Like [`Engine::leap`], for cells within `bounds` and a stride within [`stride_limit`].
    pub(super) fn leap_within(
        &mut self,
        edges: &Edges,
        root: &Root,
        bounds: &Rect,
        generations: &BigUint,
        task: &Task,
        report: &(dyn Fn(f64) + Sync),
    ) -> Result<Root, Halt> {
        if *generations <= edges.clearance(bounds).unsigned_abs().into() {
            return self.leap(root, generations, task, report);
        }
        let reach = bounds.grown(generations.clone());
        let area = edges.area(&reach);
        if edges.surface != Surface::Plane {
            let view = area.grown(generations.clone());
            let rimmed = self.store.derive(root, |store, tree| unfold(store, tree, edges, &view))?;
            let stepped = self.leap(&rimmed, generations, task, report)?;
            return Ok(self.store.derive(&stepped, |store, tree| store.crop(tree, &area))?);
        }
        let walls = self.store.derive(root, |store, _| {
            let (outer, inner) = (store.solid(&area.grown(1u8))?, store.solid(&area)?);
            store.combine(outer, Combination::Remove, inner)
        })?;
        let with = |store: &mut Store, root: &Root, combination: Combination| {
            store.derive(root, |store, tree| store.combine(tree, combination, store.tree(&walls)))
        };
        let walled = with(&mut self.store, root, Combination::AddWalls)?;
        let stepped = self.leap(&walled, generations, task, report)?;
        Ok(with(&mut self.store, &stepped, Combination::RemoveWalls)?)
    }
}

/// What is seen within `view` of a world and its images.
pub fn unfold(store: &mut Store, world: Tree, edges: &Edges, view: &Rect) -> Result<Tree, Full> {
    let Some(bounds) = store.bounds(world) else { return Ok(world) };
    let area = edges.area(view);
    let mut seen = Tree::EMPTY;
    for image in edges.images(view) {
        let live = image.orientation.apply_to_rect(&bounds, &area).shifted(&image.offset);
        let Some(target) = live.intersection(view) else { continue };
        let source = image.source_of(&target, &area);
        let piece = store.crop(world, &source)?;
        let piece = store.turn(piece, &source, image.orientation, &target.corner())?;
        seen = store.combine(seen, Combination::Add, piece)?;
    }
    Ok(seen)
}

/// Brings the cells that lie past the joined edges of a world back into it.
pub fn wrap(store: &mut Store, cells: Tree, edges: &Edges) -> Result<Tree, Full> {
    let Some(bounds) = store.bounds(cells) else { return Ok(cells) };
    let area = edges.area(&bounds);
    let mut world = Tree::EMPTY;
    for image in edges.images(&bounds) {
        let source = area.shifted(&image.offset);
        let piece = store.crop(cells, &source)?;
        let piece = store.turn(piece, &source, image.orientation.inverse(), &area.corner())?;
        world = store.combine(world, Combination::Add, piece)?;
    }
    Ok(world)
}
