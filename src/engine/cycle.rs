//! Noticing, between strides, that a world has come back, so that the rest of a step can be skipped.

use num_bigint::{BigInt, BigUint};

use super::bounded::wrap;
use crate::geometry::{Point, Rect};
use crate::rule::{Edges, Surface};
use crate::tree::{Full, Root, Store};

/// Brent's method: compare each world with one earlier world, which is replaced ever more rarely.
#[derive(Default)]
pub struct CycleWatch {
    earlier: Option<Sighting>,
    sightings: u64,
    next_replacement: u64,
}

struct Sighting {
    root: Root,
    bounds: Rect,
    generation: BigUint,
}

/// Every `period` generations, which need not be the shortest period, the world moves by `drift`.
pub struct Cycle {
    pub period: BigUint,
    drift: Point,
}

impl CycleWatch {
    pub fn observe(
        &mut self,
        store: &mut Store,
        root: &Root,
        bounds: &Rect,
        generation: &BigUint,
        edges: Option<&Edges>,
    ) -> Option<Cycle> {
        if let Some(earlier) = &self.earlier
            && (&earlier.bounds.width, &earlier.bounds.height) == (&bounds.width, &bounds.height)
            && earlier.generation < *generation
        {
            let drift = earlier.bounds.corner().to(&bounds.corner());
            let (then, now) = (store.tree(&earlier.root), store.tree(root));
            // Only the plane and the torus look the same from everywhere.
            let may_drift = edges.is_none_or(|edges| matches!(edges.surface, Surface::Torus { .. }));
            let moved =
                may_drift && drift != Point::default() && store.population(then) == store.population(now);
            if then == now || (moved && store.shift(then, &drift) == Ok(now)) {
                return Some(Cycle { period: generation - &earlier.generation, drift });
            }
        }
        if self.sightings >= self.next_replacement {
            self.earlier =
                Some(Sighting { root: root.clone(), bounds: bounds.clone(), generation: generation.clone() });
            self.next_replacement = self.sightings + self.sightings / 2 + 1;
        }
        self.sightings += 1;
        None
    }
}

impl Cycle {
    /// The world `times` periods later.
    pub fn repeat(
        &self,
        store: &mut Store,
        root: &Root,
        times: &BigUint,
        edges: Option<&Edges>,
    ) -> Result<Root, Full> {
        let times = BigInt::from(times.clone());
        let drift = Point::new(&self.drift.x * &times, &self.drift.y * &times);
        store.derive(root, |store, tree| {
            let moved = store.shift(tree, &drift)?;
            edges.map_or(Ok(moved), |edges| wrap(store, moved, edges))
        })
    }
}
