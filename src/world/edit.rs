//! Making a world from another. Every edit works on the tree, so its cost does not depend on the cells.

use super::World;
use crate::engine::{unfold, wrap};
use crate::error::{Result, invalid};
use crate::geometry::{Orientation, Point, Rect};
use crate::number::{MAX_EXPONENT, grouped};
use crate::rule::{Edges, Surface};
use crate::tree::{Combination, MAX_LEVEL, Tree};

/// The most copies of a world that cells may cover and still be wrapped into it.
const MAX_WRAPS: usize = 10_000;

impl World {
    pub(crate) fn is_alive_at(&self, place: &Point) -> bool {
        self.inspect(|store, tree| store.is_alive(tree, place))
    }

    /// The first live cell in reading order.
    pub(crate) fn first_cell(&self) -> Result<Option<Point>> {
        let Some(bounds) = self.bounds() else { return Ok(None) };
        Ok(self.cropped(&Rect::new(bounds.corner(), bounds.width.clone(), 1u8))?.bounds().map(Rect::corner))
    }

    /// The cells within `area`.
    pub(crate) fn cropped(&self, area: &Rect) -> Result<World> {
        self.derive(|store, tree| store.crop(tree, area))
    }

    /// With every cell of `area` brought to life, removed or toggled.
    pub(crate) fn painted(&self, area: &Rect, combination: Combination) -> Result<World> {
        self.derive(|store, tree| {
            let solid = store.solid(area)?;
            store.combine(tree, combination, solid)
        })
    }

    /// Combined with the cells of `other`, which shares this universe and lies within these edges.
    pub(crate) fn combined(&self, combination: Combination, other: &World) -> Result<World> {
        self.derive(|store, tree| store.combine(tree, combination, store.tree(&other.cells.root)))
    }

    /// On an unbounded plane, where cells can be moved freely.
    pub(crate) fn unbounded(&self) -> World {
        World { edges: None, ..self.clone() }
    }

    /// Unbounded, and turned along with `frame`, whose top-left corner then goes to `corner`.
    pub(crate) fn turned(&self, frame: &Rect, orientation: Orientation, corner: &Point) -> Result<World> {
        let turned = self.unbounded().derive(|store, tree| store.turn(tree, frame, orientation, corner))?;
        if turned.inspect(|_, tree: Tree| tree.level > MAX_LEVEL) {
            return Err(invalid!("that is too far out: places stop a little past 10^{MAX_EXPONENT}"));
        }
        Ok(turned)
    }

    /// Unbounded, and turned so that the top-left corner of its bounds is at `corner`.
    pub(crate) fn placed(&self, orientation: Orientation, corner: &Point) -> Result<World> {
        self.bounds().map_or_else(|| Ok(self.unbounded()), |bounds| self.turned(bounds, orientation, corner))
    }

    /// Unbounded, and moved by `offset`.
    pub(crate) fn shifted(&self, offset: &Point) -> Result<World> {
        self.turned(&Rect::new(Point::default(), 1u8, 1u8), Orientation::IDENTITY, offset)
    }

    /// Unbounded, with its bounds centred on the origin.
    pub(crate) fn centred(&self) -> Result<World> {
        self.shifted(&self.bounds().map(|bounds| bounds.centre().to(&Point::default())).unwrap_or_default())
    }

    /// Unbounded, with all that is seen within `view` across the joined edges.
    pub(crate) fn unfolded(&self, view: &Rect) -> Result<World> {
        let Some(edges) = self.edges().filter(|edges| edges.surface != Surface::Plane) else {
            return Ok(self.unbounded());
        };
        self.unbounded().derive(|store, tree| unfold(store, tree, edges, view))
    }

    /// Within `edges`. Cells past an edge that is joined to another wrap; cells past a wall are an error.
    pub(crate) fn wrapped(&self, edges: Option<&Edges>) -> Result<World> {
        let joined = edges.filter(|edges| edges.surface != Surface::Plane);
        let Some((edges, bounds)) =
            joined.zip(self.bounds()).filter(|(edges, bounds)| !edges.contains(bounds))
        else {
            return self.clone().with_edges(edges.copied());
        };
        if edges.images(bounds).nth(MAX_WRAPS).is_some() {
            return Err(invalid!(
                "that would cover the {} more than {} times; crop it first",
                edges.describe(),
                grouped(MAX_WRAPS)
            ));
        }
        self.derive(|store, tree| wrap(store, tree, edges))?.with_edges(Some(*edges))
    }
}
