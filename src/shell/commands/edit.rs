//! `cell`, `place`, `erase`, `crop`, `clear`, `move`, `rotate` and `flip`.

use super::{Invocation, spell_place, spell_size};
use crate::error::Result;
use crate::geometry::{Orientation, Point, Rect};
use crate::number::counted;
use crate::shell::arguments::{Area, PlaceArguments, Switch};
use crate::shell::reply::Reply;
use crate::shell::reply::json::Fields;
use crate::task::Task;
use crate::world::Combination;
use crate::world::World;

impl Invocation<'_> {
    pub(super) fn cell(&mut self, place: &Point, state: Option<Switch>) -> Result<Reply> {
        self.world().check_inside(place)?;
        let alive = state.map_or_else(
            || !self.world().is_alive(place.x.clone(), place.y.clone()),
            |state| state == Switch::On,
        );
        let combination = if alive { Combination::Union } else { Combination::Difference };
        self.edit(|world, task| world.painted(&Rect::new(place.clone(), 1u8, 1u8), combination, task))?;
        let state = if alive { "on" } else { "off" };
        Ok(self.edited(format!("The cell at {} is {state}", spell_place(place))).with(Fields::Cell { alive }))
    }

    pub(super) fn place(&mut self, placement: &PlaceArguments) -> Result<Reply> {
        let corner = placement.corner.point();
        self.world().check_inside(&corner)?;
        let found = self.find_pattern(&placement.pattern, None)?;
        let rule = self.world().rule().clone();
        if let Some(own) = found.pattern.rule.as_ref().filter(|own| own.rule.table() != rule.table()) {
            self.warn(&format!(
                "{} was made for {}, and will run under {rule} here",
                found.title(),
                own.rule
            ));
        }
        for note in &found.pattern.notes {
            self.warn(&format!("{}: {note}", found.title()));
        }
        let phase = placement.phase.clone().unwrap_or_default();
        let [turn, flip] = [placement.rotate.map(Into::into), placement.flip.map(Into::into)]
            .map(|given| given.unwrap_or(Orientation::IDENTITY));
        self.edit(|world, task| {
            let piece = found.pattern.cells.clone().with_rule(rule.clone()).after(phase.clone(), task)?;
            world.with_placed(&piece, turn.then(flip), &corner, task)
        })?;
        Ok(self.edited(format!("Placed {} at {}", found.title(), spell_place(&corner))))
    }

    pub(super) fn erase(&mut self, area: &Area) -> Result<Reply> {
        let area = self.rectangle(area)?;
        self.remove(|world, task| world.erased(&area, task))
    }

    pub(super) fn crop(&mut self, area: &Area) -> Result<Reply> {
        let area = self.rectangle(area)?;
        self.remove(|world, task| world.cropped(&area, task))
    }

    pub(super) fn clear(&mut self) -> Result<Reply> {
        self.remove(|world, _| Ok(world.cleared()))
    }

    pub(super) fn shift(&mut self, offset: &Point) -> Result<Reply> {
        self.edit(|world, task| world.moved(offset, task))?;
        Ok(self.edited(format!("Moved by {}", spell_place(offset))))
    }

    pub(super) fn turn(&mut self, orientation: Orientation) -> Result<Reply> {
        self.edit(|world, task| world.oriented(orientation, task))?;
        let mirrors = [Orientation::FLIP_X, Orientation::FLIP_Y].contains(&orientation);
        Ok(self.edited(if mirrors { "Flipped" } else { "Rotated" }.into()))
    }

    fn rectangle(&self, area: &Area) -> Result<Rect> {
        self.world().check_inside(&area.corner.point())?;
        Ok(Rect::new(area.corner.point(), area.size.width.clone(), area.size.height.clone()))
    }

    fn remove(&mut self, change: impl Fn(&World, &Task) -> Result<World>) -> Result<Reply> {
        let before = self.world().population().clone();
        self.edit(change)?;
        Ok(self.edited(format!("Removed {}", counted(before - self.world().population(), "cell"))))
    }

    fn edited(&self, what: String) -> Reply {
        let size =
            self.world().bounds().map(|bounds| format!(" in {}", spell_size(bounds))).unwrap_or_default();
        self.report(format!("{what}. Now {}{size}.", self.cells()))
    }
}
