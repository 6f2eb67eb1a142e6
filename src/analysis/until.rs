//! The first generation at which something holds.

use num_bigint::BigUint;

use super::ash::common_period;
use super::inquiry::{Finding, Inquiry};
use super::part::Lab;
use super::{Effort, USUAL_WORK};
use crate::error::Result;
use crate::number::counted;
use crate::task::Task;
use crate::world::World;

/// The generations to try one by one before looking for a proof that lets some be skipped.
const FIRST_SCAN: u64 = 2048;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Dead,
    Settled,
    Above(BigUint),
    Below(BigUint),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Reached,
    /// It is proved never to hold.
    Never,
    NotYet,
}

/// A search that keeps the latest world at which the condition is known not to have held.
pub struct Until<'a> {
    pub world: World,
    start: World,
    /// Hears of each new world, for checkpoints.
    passing: &'a mut dyn FnMut(&World),
}

/// From `from` on, the population rises by `gain` in every `period`.
struct Rhythm {
    from: BigUint,
    period: BigUint,
    gain: BigUint,
}

impl<'a> Until<'a> {
    pub fn new(world: &World, passing: &'a mut dyn FnMut(&World)) -> Self {
        Self { world: world.clone(), start: world.clone(), passing }
    }

    pub fn seek(&mut self, condition: &Condition, effort: Effort, task: &Task) -> Result<Verdict> {
        let verdict = match condition {
            Condition::Dead | Condition::Settled => {
                self.seek_rest(*condition == Condition::Dead, effort, task)
            }
            Condition::Above(cells) => {
                self.seek_population(|population| population > cells, Some(cells), effort, task)
            }
            Condition::Below(cells) if cells.bits() == 0 => Ok(Verdict::Never),
            Condition::Below(cells) => {
                self.seek_population(|population| population < cells, None, effort, task)
            }
        }?;
        let overshoots =
            verdict == Verdict::Reached && self.age() > effort.generations().into() && effort.is_limited();
        if overshoots {
            self.world = self.start.after(effort.generations(), task)?;
        } else if verdict == Verdict::Never {
            self.world = self.start.clone();
        }
        Ok(if overshoots { Verdict::NotYet } else { verdict })
    }

    fn age(&self) -> BigUint {
        self.world.generation() - self.start.generation()
    }

    /// The inquiry may have moved its worlds, so this goes to the same generation from the start.
    fn go_to(&mut self, generation: &BigUint, task: &Task) -> Result<()> {
        self.world = self.start.after(generation - self.start.generation(), task)?;
        (self.passing)(&self.world);
        Ok(())
    }

    fn seek_rest(&mut self, must_die: bool, effort: Effort, task: &Task) -> Result<Verdict> {
        let (mut inquiry, lab) = (Inquiry::new(&self.start)?, &mut Lab::new(self.start.rule()));
        let is_in_place = inquiry.last().has_cells_of(&self.start);
        let Self { world, passing, .. } = self;
        let mut watch = |seen: &World| {
            if is_in_place {
                *world = seen.clone();
                passing(seen);
            }
        };
        let finding = effort.spend(&inquiry.last().clone(), task, |task| {
            inquiry.pursue_watching(effort.generations(), lab, task, &mut watch)
        })?;
        let (verdict, world) = match finding.unwrap_or(Finding::Unknown) {
            Finding::Dead => (Verdict::Reached, inquiry.first_empty(task)?),
            Finding::Ash(parts) if !must_die => (Verdict::Reached, inquiry.first_ash(&parts, task)?),
            Finding::Periodic(period) if !must_die => (Verdict::Reached, inquiry.cycle(period, task)?.first),
            Finding::Unknown => (Verdict::NotYet, inquiry.last().clone()),
            _ => return Ok(Verdict::Never),
        };
        if is_in_place {
            self.world = world
        } else {
            self.go_to(world.generation(), task)?
        }
        Ok(verdict)
    }

    /// Steps one generation at a time up to `end`. True if `holds` on the way.
    fn scan(&mut self, end: &BigUint, mut holds: impl FnMut(&World) -> bool, task: &Task) -> Result<bool> {
        while !holds(&self.world) {
            if self.world.generation() >= end {
                return Ok(false);
            }
            self.world = self.world.after(1u8, &task.part())?;
            task.charge(10);
            (self.passing)(&self.world);
            if self.world.generation().trailing_zeros() >= Some(8) {
                task.set_note(Some(format!("{} seen", counted(self.age(), "generation"))));
            }
        }
        Ok(true)
    }

    /// `target` is the population to pass, if growth could pass it.
    fn seek_population(
        &mut self,
        holds: impl Fn(&BigUint) -> bool,
        target: Option<&BigUint>,
        effort: Effort,
        task: &Task,
    ) -> Result<Verdict> {
        let Effort::Generations(limit) = effort else {
            return self.try_population(&holds, target, effort.generations(), effort, task);
        };
        // A proof may never come, so looking for one takes turns with looking at each generation.
        let mut work = USUAL_WORK;
        loop {
            let verdict = self.try_population(&holds, target, limit, Effort::Work(work), task)?;
            if verdict != Verdict::NotYet || self.age() >= limit.into() || task.is_cancelled() {
                return Ok(verdict);
            }
            work = work.saturating_mul(4);
        }
    }

    /// Goes on from the present world, up to `limit` generations from the start.
    fn try_population(
        &mut self,
        holds: &impl Fn(&BigUint) -> bool,
        target: Option<&BigUint>,
        limit: u64,
        effort: Effort,
        task: &Task,
    ) -> Result<Verdict> {
        let start = self.start.clone();
        let (last, effort) = (start.generation() + limit, effort.halved());
        let early = (self.world.generation() + FIRST_SCAN).min(last.clone());
        match effort
            .halved()
            .spend(&start, task, |task| self.scan(&early, |world| holds(world.population()), task))?
        {
            Some(true) => return Ok(Verdict::Reached),
            Some(false) => {}
            None => return Ok(Verdict::NotYet),
        }
        let rhythm = find_rhythm(&start, limit, effort.halved(), task)?;
        // A whole period must be seen, generation by generation, before any can be skipped.
        let from = rhythm.as_ref().map_or(&last, |rhythm| (&rhythm.from).max(&early)).clone();
        let end = rhythm.as_ref().map_or(last.clone(), |rhythm| &from + &rhythm.period);
        let mut soonest: Option<BigUint> = None;
        let watch = |world: &World| {
            if let Some((rhythm, target)) = rhythm
                .as_ref()
                .zip(target)
                .filter(|(rhythm, target)| rhythm.gain.bits() > 0 && *target >= world.population())
                && *world.generation() >= from
            {
                let generation = world.generation()
                    + ((target - world.population()) / &rhythm.gain + 1u8) * &rhythm.period;
                soonest = Some(soonest.take().map_or(generation.clone(), |soonest| soonest.min(generation)));
            }
            holds(world.population())
        };
        match effort.spend(&start, task, |task| self.scan((&end).min(&last), watch, task))? {
            Some(true) => Ok(Verdict::Reached),
            Some(false) if rhythm.is_some() && end <= last => match soonest {
                Some(generation) => self.go_to(&generation, task).map(|()| Verdict::Reached),
                None => Ok(Verdict::Never),
            },
            _ => Ok(Verdict::NotYet),
        }
    }
}

fn find_rhythm(world: &World, limit: u64, effort: Effort, task: &Task) -> Result<Option<Rhythm>> {
    let (mut inquiry, lab) = (Inquiry::new(world)?, &mut Lab::new(world.rule()));
    let finding = effort.spend(world, task, |task| inquiry.pursue(limit, lab, task))?;
    let from = inquiry.last().generation().clone();
    let steady = |period: u64| Rhythm { from: from.clone(), period: period.into(), gain: BigUint::ZERO };
    Ok(match finding.unwrap_or(Finding::Unknown) {
        Finding::Dead => Some(steady(1)),
        Finding::Ash(parts) => common_period(&parts).map(|period| steady(period.unsigned_abs())),
        Finding::Periodic(period) => Some(steady(period)),
        Finding::Grows(growth) => growth
            .gains_evenly()
            .then(|| growth.full_rate())
            .map(|(gain, period)| Rhythm { from: from.clone(), period, gain }),
        Finding::Unknown => None,
    })
}
