//! `rule` and `world`.

use super::{Context, spell_edges, spell_rule};
use crate::error::{Result, invalid};
use crate::number::counted;
use crate::rule::{Edges, NAMED_RULES, Rule, RuleString, Surface};
use crate::shell::reply::Reply;
use crate::shell::values::Extent;

impl Context<'_> {
    pub(super) fn rule(&mut self, text: &str, force: bool) -> Result<Reply> {
        if text.is_empty() {
            let names = self
                .wrapped(&format!("Known by name: {}.", NAMED_RULES.map(|(name, _)| name).join(", ")), "");
            return Ok(self
                .report(format!("The rule is {}.", self.medium.strong(spell_rule(self.world()))))
                .line(self.medium.faint(names)));
        }
        let chosen = RuleString::parse(text)?;
        let before = self.world().edges().copied();
        self.change_setting(&chosen.rule, if chosen.has_suffix { chosen.edges } else { before }, force)?;
        let edges = (self.world().edges() != before.as_ref()).then(|| self.describe_extent("is now"));
        Ok(self
            .report(format!("The rule is now {}.", self.medium.strong(spell_rule(self.world()))))
            .lines(edges))
    }

    pub(super) fn extent(&mut self, extent: Option<Extent>, wrap: bool, force: bool) -> Result<Reply> {
        let Some(extent) = extent else { return Ok(self.report(self.describe_extent("is"))) };
        if wrap && extent == Extent::Infinite {
            return Err(invalid!(
                "an infinite world has no edges to wrap; give a size, as in `world 80x40 --wrap`"
            ));
        }
        self.change_setting(&self.world().rule().clone(), edges_for(extent, wrap), force)?;
        Ok(self.report(self.describe_extent("is now")))
    }

    fn change_setting(&mut self, rule: &Rule, edges: Option<Edges>, force: bool) -> Result<()> {
        let before = self.world().population().clone();
        self.edit(|world| {
            let kept = edges
                .zip(world.bounds())
                .map_or_else(|| Ok(world.clone()), |(edges, bounds)| world.cropped(&edges.area(bounds)))?;
            if let Some(edges) = edges.filter(|_| !force && !kept.has_cells_of(world)) {
                let lost = counted(world.population() - kept.population(), "live cell");
                return Err(invalid!(
                    "{lost} would lie outside the {}; add --force to drop them, or `move` them first",
                    edges.describe()
                ));
            }
            kept.with_rule(rule.clone()).with_edges(edges)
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
        let ranges =
            self.world().edges().map(|edges| format!(", with {}", edges.ranges())).unwrap_or_default();
        format!("The world {verb}: {}{ranges}.", self.medium.strong(spell_edges(self.world())))
    }
}

pub fn edges_for(extent: Extent, wrap: bool) -> Option<Edges> {
    let Extent::Bounded { width, height } = extent else { return None };
    Some(Edges { surface: if wrap { Surface::TORUS } else { Surface::Plane }, width, height })
}
