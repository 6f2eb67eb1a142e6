//! `rule` and `world`.

use super::{Invocation, spell_grid, spell_rule};
use crate::error::{Cause, Result, invalid};
use crate::number::counted;
use crate::rule::{BoundedGrid, NAMED_RULES, Rule, RuleString, Topology};
use crate::shell::reply::Reply;
use crate::shell::values::Extent;

impl Invocation<'_> {
    pub(super) fn rule(&mut self, text: &str, force: bool) -> Result<Reply> {
        if text.is_empty() {
            let names = self
                .wrapped(&format!("Known by name: {}.", NAMED_RULES.map(|(name, _)| name).join(", ")), "");
            return Ok(self
                .report(format!("The rule is {}.", self.mode.strong(spell_rule(self.world()))))
                .line(self.mode.faint(names)));
        }
        let chosen = RuleString::parse(text).map_err(|error| match error.reason() {
            Cause::UnknownRule { .. } | Cause::UnsupportedRule { .. } => {
                error.and("`help rule` lists the notations")
            }
            _ => error,
        })?;
        let before = self.world().grid().copied();
        self.change_setting(&chosen.rule, if chosen.has_suffix { chosen.grid } else { before }, force)?;
        let grid = (self.world().grid() != before.as_ref()).then(|| self.describe_extent("is now"));
        Ok(self
            .report(format!("The rule is now {}.", self.mode.strong(spell_rule(self.world()))))
            .lines(grid))
    }

    pub(super) fn extent(&mut self, extent: Option<Extent>, wrap: bool, force: bool) -> Result<Reply> {
        let Some(extent) = extent else { return Ok(self.report(self.describe_extent("is"))) };
        if wrap && extent == Extent::Infinite {
            return Err(invalid!(
                "an infinite world has no edges to wrap; give a size, as in `world 80x40 --wrap`"
            ));
        }
        self.change_setting(&self.world().rule().clone(), grid_for(extent, wrap), force)?;
        Ok(self.report(self.describe_extent("is now")))
    }

    fn change_setting(&mut self, rule: &Rule, grid: Option<BoundedGrid>, force: bool) -> Result<()> {
        let before = self.world().population().clone();
        self.edit(|world, task| {
            let kept = grid.zip(world.bounds()).map_or_else(
                || Ok(world.clone()),
                |(grid, bounds)| world.cropped(&grid.area(bounds), task),
            )?;
            if let Some(grid) = grid.filter(|_| !force && kept.population() != world.population()) {
                let lost = counted(world.population() - kept.population(), "live cell");
                return Err(invalid!(
                    "{lost} would lie outside the {}; add --force to drop them, or `move` them first",
                    grid.describe()
                ));
            }
            kept.with_rule(rule.clone()).with_grid(grid)
        })?;
        if before != *self.world().population() {
            self.warn(&format!(
                "dropped {}; `undo` brings them back",
                counted(before - self.world().population(), "cell")
            ));
        }
        Ok(())
    }

    fn describe_extent(&self, verb: &str) -> String {
        let ranges = self.world().grid().map(|grid| format!(", with {}", grid.ranges())).unwrap_or_default();
        format!("The world {verb}: {}{ranges}.", self.mode.strong(spell_grid(self.world())))
    }
}

pub fn grid_for(extent: Extent, wrap: bool) -> Option<BoundedGrid> {
    let Extent::Bounded { width, height } = extent else { return None };
    Some(BoundedGrid { topology: if wrap { Topology::TORUS } else { Topology::Plane }, width, height })
}
