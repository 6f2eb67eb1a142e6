//! `undo`, `redo`, `mark`, `recall` and `history`.

use super::Invocation;
use crate::error::{Result, invalid};
use crate::number::{brief, counted};
use crate::shell::arguments::MarkArguments;
use crate::shell::reply::Reply;
use crate::shell::reply::json::{self, Decimal, Fields};
use crate::shell::timeline::Snapshot;
use crate::shell::words;
use crate::text::{printable, quoted, suggestion};

/// The undo steps that `history` lists as text.
const LISTED_STEPS: usize = 20;

impl Invocation<'_> {
    pub(super) fn undo(&mut self) -> Result<Reply> {
        let command = self.mode.inline_code(self.session.timeline.undo(self.task)?);
        Ok(self.report(format!("Undid {command}. {}", self.status())))
    }

    pub(super) fn redo(&mut self) -> Result<Reply> {
        let command = self.mode.inline_code(self.session.timeline.redo()?);
        Ok(self.report(format!("Redid {command}. {}", self.status())))
    }

    pub(super) fn mark(&mut self, mark: &MarkArguments) -> Result<Reply> {
        let kept = self.within(&mark.within, |this| Ok(this.session.timeline.now.clone()))?;
        let (name, cells) = (printable(&mark.name), counted(kept.population(), "cell"));
        let verb = if self.session.timeline.marks.insert(name.clone(), kept).is_some() {
            "Moved the mark"
        } else {
            "Marked"
        };
        let what = match mark.within.area()? {
            Some(_) => {
                let place = self.mode.inline_code(format!("place {} X Y", words::quote(&format!("@{name}"))));
                format!("It has {cells}, and {place} adds a copy.")
            }
            None => self.status(),
        };
        Ok(self.report(format!("{verb} {}. {what}", quoted(&name))).with(Fields::Mark { name }))
    }

    pub(super) fn marked(&self, name: &str) -> Result<&Snapshot> {
        let marks = &self.session.timeline.marks;
        let hint = || {
            suggestion(
                name,
                marks.keys().map(String::as_str),
                "`history` lists the marks, and `mark NAME` makes one",
            )
        };
        marks.get(&printable(name)).ok_or_else(|| invalid!("there is no mark {}; {}", quoted(name), hint()))
    }

    pub(super) fn recall(&mut self, name: &str) -> Result<Reply> {
        let Snapshot { world, run, .. } = self.marked(name)?;
        self.record(world.clone(), run.clone());
        Ok(self.report(self.status()))
    }

    pub(super) fn history(&self) -> Reply {
        let timeline = &self.session.timeline;
        let row = |sign: &str, label: &str, snapshot: &Snapshot| {
            format!(
                "{sign} {label:30} generation {}, {}",
                brief(snapshot.generation()),
                counted(snapshot.population(), "cell")
            )
        };
        let generation = |snapshot: &Snapshot| Decimal(snapshot.generation().clone());
        let step = |snapshot: &Snapshot| json::Step {
            command: snapshot.command.clone(),
            generation: generation(snapshot),
        };
        let hidden = timeline.undo.len().saturating_sub(LISTED_STEPS);
        let mark = |(name, snapshot): (&String, _)| json::Mark {
            name: name.clone(),
            generation: generation(snapshot),
        };
        Reply::default()
            .lines((hidden > 0).then(|| self.mode.faint(format!("  ({})", counted(hidden, "earlier step")))))
            .lines(timeline.undo.iter().skip(hidden).map(|snapshot| row(" ", &snapshot.command, snapshot)))
            .line(self.mode.strong(row(">", &timeline.now.command, &timeline.now)))
            .lines(
                timeline
                    .redo
                    .iter()
                    .rev()
                    .take(LISTED_STEPS)
                    .map(|snapshot| self.mode.faint(row(" ", &snapshot.command, snapshot))),
            )
            .lines((!timeline.marks.is_empty()).then_some("Marks:"))
            .lines(timeline.marks.iter().map(|(name, snapshot)| row(" ", name, snapshot)))
            .with(Fields::History {
                undo: timeline.undo.iter().map(step).collect(),
                now: step(&timeline.now),
                redo: timeline.redo.iter().rev().map(step).collect(),
                marks: timeline.marks.iter().map(mark).collect(),
            })
    }
}
