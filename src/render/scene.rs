//! What a viewport shows of a world, ready to be drawn as text or as an image.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::theme::{BORN, DIED, EDGE, Rgb, Theme};
use crate::error::{Result, too_large};
use crate::geometry::Rect;
use crate::number::{byte_size, counted};
use crate::rule::Topology;
use crate::task::Task;
use crate::world::{Context, World};
use crate::world::{Raster, Viewport};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dot {
    Dead,
    /// With its density beside that of the densest dot, from 0 to 1.
    Live(f64),
    Born,
    Died,
    /// Alive, but not among the cells that are highlighted.
    Dimmed,
}

impl Dot {
    pub fn colour(self, theme: &Theme) -> Option<Rgb> {
        match self {
            Self::Dead => None,
            Self::Live(shade) => Some(theme.colours.shaded(shade)),
            Self::Born => Some(BORN),
            Self::Died => Some(DIED),
            Self::Dimmed => Some(EDGE),
        }
    }
}

/// Which edges of a bounded world are in view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Border {
    pub left: bool,
    pub right: bool,
    pub top: bool,
    pub bottom: bool,
    /// Whether they are walls, and not joined to each other.
    pub walls: bool,
}

#[derive(Clone, Debug)]
pub struct Scene {
    /// The viewport that was asked for, less whatever lies outside a bounded world.
    pub view: Viewport,
    /// The dots that were cut off at the left and at the top.
    pub inset: (usize, usize),
    pub border: Border,
    raster: Raster,
    earlier: Option<Raster>,
    /// The cells to show as born, and as died.
    highlights: Option<[Raster; 2]>,
    densest: f64,
}

impl Scene {
    /// With an `earlier` world, the scene also shows what has changed since.
    pub fn new(world: &World, earlier: Option<&World>, view: &Viewport, task: &Task) -> Result<Self> {
        let (mut view, mut inset, mut border) = (view.clone(), (0, 0), Border::default());
        if let Some(grid) = world.grid() {
            let asked = view.area();
            let area = grid.area(&asked.grown(1u8));
            let seen = area.intersection(&asked).unwrap_or_else(|| Rect::new(asked.corner(), 0u8, 0u8));
            let dots = |cells: &BigUint| cells.div_ceil(&view.zoom).to_usize().unwrap_or(0);
            let cut = |cells: BigInt| (cells.magnitude() / &view.zoom).to_usize().unwrap_or(0);
            inset = (cut(&seen.x - &asked.x), cut(&seen.y - &asked.y));
            let (end, seen_end) = (area.end(), seen.end());
            let walls = grid.topology == Topology::Plane;
            border = Border {
                left: seen.x == area.x,
                right: seen_end.x == end.x,
                top: seen.y == area.y,
                bottom: seen_end.y == end.y,
                walls,
            };
            view = Viewport {
                corner: seen.corner(),
                width: dots(&seen.width),
                height: dots(&seen.height),
                ..view
            };
        }
        let raster = world.raster(&view, task)?;
        let densest = raster.densities.iter().copied().fold(0.0, f64::max);
        let earlier = earlier.map(|earlier| earlier.raster(&view, task)).transpose()?;
        Ok(Self { view, inset, border, raster, earlier, highlights: None, densest })
    }

    /// With the cells of `gained` shown as born, those of `lost` as died, and all others dimmed.
    pub fn highlighting(self, gained: &World, lost: &World, task: &Task) -> Result<Self> {
        let highlights = [gained.raster(&self.view, task)?, lost.raster(&self.view, task)?];
        Ok(Self { highlights: Some(highlights), ..self })
    }

    /// Whether each dot is one cell.
    pub fn is_exact(&self) -> bool {
        self.view.zoom.bits() == 1
    }

    pub fn is_blank(&self) -> bool {
        self.densest == 0.0
    }

    #[inline]
    pub fn dot(&self, x: usize, y: usize) -> Dot {
        let density = self.raster.at(x, y);
        if let Some(highlights) = &self.highlights {
            return match highlights.each_ref().map(|cells| cells.at(x, y)) {
                [gained, lost] if lost > gained => Dot::Died,
                [gained, _] if gained > 0.0 => Dot::Born,
                _ if density > 0.0 => Dot::Dimmed,
                _ => Dot::Dead,
            };
        }
        match (self.earlier.as_ref().map(|earlier| earlier.at(x, y) > 0.0), density > 0.0) {
            (Some(false), true) => Dot::Born,
            (Some(true), false) => Dot::Died,
            // The root lifts sparse dots, which are most of what Life leaves.
            (_, true) => Dot::Live((density / self.densest).sqrt()),
            (_, false) => Dot::Dead,
        }
    }
}

/// Fails if a scene of so many dots would take over a quarter of the memory limit.
pub fn check_fits(dots: usize, context: &Context) -> Result<()> {
    const BYTES_PER_DOT: usize = 2 * size_of::<f64>();
    let limit = context.options().memory_limit();
    if dots * BYTES_PER_DOT > limit / 4 {
        let (dots, limit) = (counted(dots, "dot"), byte_size(limit));
        return Err(too_large!(
            "a picture of {dots} is too large for {limit} of memory; give a smaller size"
        ));
    }
    Ok(())
}
