//! A world: cells, a rule, edges and a generation.

mod edit;
mod soup;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod travel;
mod universe;

use std::fmt;
use std::sync::{Arc, OnceLock};

use num_bigint::BigUint;
pub use soup::{Density, Fill, Soup, Symmetry};
pub use travel::Travel;
pub use universe::{BuildError, Built, Universe};

use crate::error::{Result, invalid};
use crate::geometry::Rect;
use crate::number::brief;
use crate::rule::{Edges, Rule};
use crate::tree::{Full, Raster, Root, Store, Tree, Viewport};

/// The cells of a plane at one generation, and the rule that they follow.
///
/// A clone costs nothing, however many cells there are, and is independent of the original. Clones
/// share one memory limit and what has been learned about their pattern, and take turns to step.
#[derive(Clone)]
pub struct World {
    universe: Universe,
    cells: Arc<Cells>,
    rule: Rule,
    edges: Option<Edges>,
    generation: BigUint,
}

/// A tree, and its measurements once someone has asked for them.
struct Cells {
    root: Root,
    population: OnceLock<BigUint>,
    bounds: OnceLock<Option<Rect>>,
}

impl Cells {
    fn new(root: Root) -> Arc<Self> {
        Arc::new(Self { root, population: OnceLock::new(), bounds: OnceLock::new() })
    }
}

impl World {
    /// The number of generations since generation 0.
    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// The number of live cells.
    pub fn population(&self) -> &BigUint {
        self.cells.population.get_or_init(|| self.inspect(Store::population))
    }

    /// The smallest rectangle around the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<&Rect> {
        self.cells.bounds.get_or_init(|| self.inspect(Store::bounds)).as_ref()
    }

    /// The rule in its canonical spelling, with the suffix of any bounded grid: `B3/S23:T30,20`.
    pub fn rule_string(&self) -> String {
        self.edges.map_or_else(|| self.rule.to_string(), |edges| format!("{}{edges}", self.rule))
    }

    fn from_root(universe: Universe, root: Root) -> Self {
        Self { universe, cells: Cells::new(root), rule: Rule::life(), edges: None, generation: BigUint::ZERO }
    }

    pub(crate) fn universe(&self) -> &Universe {
        &self.universe
    }

    pub(crate) fn rule(&self) -> &Rule {
        &self.rule
    }

    pub(crate) fn edges(&self) -> Option<&Edges> {
        self.edges.as_ref()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.inspect(|_, tree| tree.root.is_empty())
    }

    /// Whether the two, which share a universe, have the same cells in the same places.
    pub(crate) fn has_cells_of(&self, other: &World) -> bool {
        self.inspect(|store, tree| tree == store.tree(&other.cells.root))
    }

    pub(crate) fn raster(&self, view: &Viewport) -> Raster {
        self.inspect(|store, tree| store.raster(tree, view))
    }

    /// Lends the tree to a walk. The walk must not call back into any world of this universe.
    pub(crate) fn inspect<T>(&self, walk: impl FnOnce(&Store, Tree) -> T) -> T {
        let store = &self.universe.engine().store;
        walk(store, store.tree(&self.cells.root))
    }

    /// This world with the cells that `job` makes from its own. The job may run more than once.
    fn derive(&self, job: impl FnMut(&mut Store, Tree) -> std::result::Result<Tree, Full>) -> Result<World> {
        let store = &mut self.universe.engine().store;
        let root = store.derive(&self.cells.root, job).map_err(|Full| store.budget().exceeded())?;
        Ok(World { cells: Cells::new(root), ..self.clone() })
    }

    pub(crate) fn with_rule(self, rule: Rule) -> World {
        World { rule, ..self }
    }

    pub(crate) fn with_generation(self, generation: BigUint) -> World {
        World { generation, ..self }
    }

    /// Fails if a live cell lies outside the new edges.
    pub(crate) fn with_edges(self, edges: Option<Edges>) -> Result<World> {
        if let Some(edges) = edges
            && let Some(bounds) = self.bounds().filter(|bounds| !edges.contains(bounds))
        {
            return Err(invalid!(
                "the cells, {}×{} from ({}, {}), do not fit the grid: the {} has {}",
                brief(&bounds.width),
                brief(&bounds.height),
                brief(&bounds.x),
                brief(&bounds.y),
                edges.describe(),
                edges.ranges()
            ));
        }
        Ok(World { edges, ..self })
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("rule", &self.rule_string())
            .field("generation", &self.generation)
            .field("population", self.population())
            .field("bounds", &self.bounds())
            .finish()
    }
}
