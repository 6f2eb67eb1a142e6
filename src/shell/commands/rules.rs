//! `rule` and `world`.

use super::{Invocation, spell_grid, spell_rule};
use crate::error::{Cause, Result, invalid};
use crate::number::counted;
use crate::rule::{BoundedGrid, Marks, NAMED_RULES, Rule, RuleString, Topology, built_in_names};
use crate::shell::reply::Reply;
use crate::shell::values::Extent;

impl Invocation<'_> {
    pub(super) fn rule(&mut self, text: &str, history: bool, force: bool) -> Result<Reply> {
        if text.is_empty() && !history {
            let names: Vec<_> =
                NAMED_RULES.map(|(name, _)| name).into_iter().chain(built_in_names()).collect();
            let names = self.wrapped(&format!("Known by name: {}.", names.join(", ")), "");
            return Ok(self
                .report(format!("The rule is {}.", self.mode.strong(spell_rule(self.world()))))
                .line(self.mode.faint(names)));
        }
        let (present, before) = (self.world().rule().clone(), self.world().grid().copied());
        let chosen = match text {
            "" => RuleString { rule: present.clone(), ..RuleString::life() },
            _ => self.find_rule(text)?,
        };
        let rule = match history {
            true => chosen.rule.with_history()?,
            false if present.has_history() => chosen.rule_with_marks()?,
            false => chosen.rule,
        };
        self.warn_of_lost_marks(chosen.marks, rule.has_history());
        let states = self.world().states_in_use(self.task)?;
        self.change_setting(&rule, if chosen.has_suffix { chosen.grid } else { before }, force)?;
        if states.last().is_some_and(|&highest| {
            u16::from(highest) >= rule.states()
                || (highest > 1 && present.has_history() && !rule.has_history())
        }) {
            let change = match present.has_history() {
                true => "only the live cells were kept".into(),
                false => format!("cells in states that {rule} lacks are now in state {}", rule.states() - 1),
            };
            self.warn(&format!("{change}; `undo` takes that back"));
        }
        let grid = (self.world().grid() != before.as_ref()).then(|| self.describe_extent("is now"));
        Ok(self
            .report(format!("The rule is now {}.", self.mode.strong(spell_rule(self.world()))))
            .lines(grid))
    }

    pub(super) fn warn_of_lost_marks(&mut self, named: Marks, keeps_history: bool) {
        if named != Marks::None && !keeps_history {
            self.warn("only live cells are kept; add --history to mark where they have been");
        }
    }

    /// A rule string that was typed. A rule file may also lie beside the pattern that was loaded.
    pub(super) fn find_rule(&self, text: &str) -> Result<RuleString> {
        let folders = self.session.context.folders_around(self.session.timeline.now.run.file.as_deref());
        RuleString::find_typed(text, folders).map_err(|error| match error.reason() {
            Cause::UnknownRule { .. } | Cause::UnsupportedRule { .. } => {
                error.and("`help rule` lists the notations")
            }
            _ => error,
        })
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
            kept.under(rule.clone(), task)?.with_grid(grid)
        })?;
        if before > *self.world().population() {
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
