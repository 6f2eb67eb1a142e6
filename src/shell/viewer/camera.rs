//! Where the viewer is looking.

use num_bigint::{BigInt, BigUint};

use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::render::Dots;
use crate::render::framing::{self, Framing};
use crate::task::Task;
use crate::world::World;
use crate::world::{MAX_LEVEL, Viewport};

/// Places and distances on the screen are in columns and rows; places count from its middle.
#[derive(Clone, Copy, Debug)]
pub enum Motion {
    Pan(i64, i64),
    ZoomIn(i64, i64),
    ZoomOut(i64, i64),
    Fit,
    Follow,
}

pub struct Camera {
    /// Used up when the size of the screen is first known.
    framing: Option<Framing>,
    centre: Point,
    zoom: BigUint,
    /// Whether cells are drawn larger than the look's finest dots.
    magnified: bool,
    following: bool,
    /// Whether the user has left the framing to us.
    untouched: bool,
    room: (usize, usize),
    finest: Dots,
}

impl Camera {
    pub fn new(framing: Framing) -> Self {
        let untouched = framing.is_automatic();
        Self {
            framing: Some(framing),
            centre: Point::default(),
            zoom: 1u8.into(),
            magnified: false,
            following: false,
            untouched,
            room: (1, 1),
            finest: Dots::Glyphs,
        }
    }

    pub fn is_following(&self) -> bool {
        self.following
    }

    fn dots(&self) -> Dots {
        if self.magnified { Dots::Glyphs } else { self.finest }
    }

    fn size(&self) -> (usize, usize) {
        self.dots().within(self.room.0, self.room.1)
    }

    pub fn resize(&mut self, room: (usize, usize), finest: Dots, world: &World) -> Result<()> {
        (self.room, self.finest) = (room, finest);
        // A bounded world keeps its size, so it may as well fill the screen. A pattern needs room to grow.
        match self.framing.take() {
            Some(framing) => self.frame(&framing, world, world.grid().is_some()),
            None if self.untouched && world.grid().is_some() => self.frame(&Framing::default(), world, true),
            None => Ok(()),
        }
    }

    fn frame(&mut self, framing: &Framing, world: &World, may_magnify: bool) -> Result<()> {
        let (columns, rows) = self.room;
        let subject = framing::subject(world, framing.all, self.finest.within(columns, rows), &Task::new())?;
        let fits_large = framing::zoom_to_fit(&subject, Dots::Glyphs.within(columns, rows)).bits() == 1;
        self.magnified =
            may_magnify && fits_large && framing.is_automatic() && self.finest == Dots::HalfBlocks;
        self.zoom = framing.viewport(&subject, self.size()).zoom;
        self.centre = framing.centre.clone().unwrap_or_else(|| subject.centre());
        Ok(())
    }

    pub fn apply(&mut self, motion: Motion, world: &World) -> Result<()> {
        self.untouched = matches!(motion, Motion::Fit);
        match motion {
            Motion::Pan(columns, rows) => {
                self.following = false;
                self.pan(columns, rows);
            }
            // The cell under the pointer stays there.
            Motion::ZoomIn(column, row) | Motion::ZoomOut(column, row) => {
                self.pan(column, row);
                match (matches!(motion, Motion::ZoomIn(..)), self.zoom.bits()) {
                    (true, 1) => self.magnified = true,
                    (true, _) => self.zoom = BigUint::from(1u8) << ((&self.zoom - 1u8).bits() - 1),
                    (false, _) if self.dots() != self.finest => self.magnified = false,
                    (false, bits) => {
                        (self.zoom, self.magnified) =
                            (BigUint::from(1u8) << bits.min(MAX_LEVEL.into()), false)
                    }
                }
                self.pan(-column, -row);
            }
            Motion::Fit => self.frame(&Framing::default(), world, true)?,
            Motion::Follow => self.following = !self.following,
        }
        if let Some(grid) = world.grid() {
            let area = grid.area(&Rect::new(self.centre.clone(), 1u8, 1u8));
            let (centre, end) = (std::mem::take(&mut self.centre), area.end());
            self.centre = Point::new(centre.x.clamp(area.x, end.x - 1), centre.y.clamp(area.y, end.y - 1));
        }
        Ok(())
    }

    fn pan(&mut self, columns: i64, rows: i64) {
        let (across, down, width) = self.dots().tile();
        let zoom = BigInt::from(self.zoom.clone());
        self.centre.x += &zoom * columns * across / width;
        self.centre.y += zoom * rows * down;
    }

    pub fn view(&mut self, world: &World) -> Result<(Viewport, Dots)> {
        // Rather than show nothing, go after a pattern that has left the picture by itself.
        let seen = framing::around(&self.centre, self.zoom.clone(), self.size()).area();
        self.following |=
            self.untouched && world.bounds().is_some_and(|bounds| bounds.intersection(&seen).is_none());
        if self.following
            && let Some(bounds) = framing::main_body(world, self.size(), &Task::new())?.bounds()
        {
            self.centre = bounds.centre();
        }
        Ok((framing::around(&self.centre, self.zoom.clone(), self.size()), self.dots()))
    }
}
