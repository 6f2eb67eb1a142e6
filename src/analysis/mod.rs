//! Questions about a world: its fate, its objects, its identity and its growth.

mod ash;
mod cells;
mod census;
mod cycle;
mod emitter;
mod fate;
mod identify;
mod law;
mod objects;
mod part;
mod search;
mod stabilisation;
#[cfg(test)]
mod tests;
mod until;

pub use census::Census;
pub use fate::{Fate, Settling};
pub use identify::{Details, Identity, Kind, Unidentified};
pub use law::Law;
pub use objects::{Object, name_of};
pub use search::{Find, Haul, Search};
pub use stabilisation::HORIZON;
pub use until::{Condition, Until, Verdict};

use crate::error::Result;
use crate::task::Task;

/// The default work for one question, and for each soup of a search. A unit is about one HashLife result.
const USUAL_WORK: u64 = 12_000_000;
const SOUP_WORK: u64 = USUAL_WORK / 3;

/// How hard to try.
#[derive(Clone, Copy, Debug)]
enum Effort {
    /// A fixed amount of work, which is counted and never timed.
    Work(u64),
    /// As much work as this many generations take.
    Generations(u64),
}

impl Effort {
    fn usual_or(limit: Option<u64>) -> Self {
        limit.map_or(Self::Work(USUAL_WORK), Self::Generations)
    }

    fn for_soups_or(limit: Option<u64>) -> Self {
        limit.map_or(Self::Work(SOUP_WORK), Self::Generations)
    }

    /// For what is worth having only if it comes quickly.
    fn brief() -> Self {
        Self::Work(USUAL_WORK / 3)
    }

    fn halved(self) -> Self {
        if let Self::Work(work) = self { Self::Work(work / 2) } else { self }
    }

    fn is_limited(self) -> bool {
        matches!(self, Self::Generations(limit) if limit < u64::MAX)
    }

    fn generations(self) -> u64 {
        if let Self::Generations(limit) = self { limit } else { HORIZON }
    }

    fn meter(self, task: &Task) -> Task {
        if let Self::Work(work) = self { task.metered(work) } else { task.part() }
    }

    /// `None` if the work ran out, or `task` was cancelled.
    fn spend<T>(self, task: &Task, job: impl FnOnce(&Task) -> Result<T>) -> Result<Option<T>> {
        let Self::Work(work) = self else { return unless_spent(job(task)) };
        unless_spent(job(&task.metered_whole(work)))
    }
}

/// Turns an interruption into `None`.
fn unless_spent<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.is_interrupted() => Ok(None),
        outcome => outcome.map(Some),
    }
}
