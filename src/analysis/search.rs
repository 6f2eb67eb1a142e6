//! Many soups, on every core. Each soup is judged alone, so the result is the same however they are shared out.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use num_bigint::BigUint;

use super::fate::contents;
use super::inquiry::{Finding, Inquiry};
use super::objects::Tally;
use super::part::Lab;
use super::{Effort, unless_spent};
use crate::budget::Budget;
use crate::engine::{Algorithm, Config};
use crate::error::{ErrorKind, Result};
use crate::number::counted;
use crate::task::Task;
use crate::world::{Soup, Universe, World};

/// Unsettled seeds past this many are only counted.
const MAX_LISTED_SEEDS: usize = 100_000;

/// Each thread's store: small enough to stay in its cache, unless the soups are large.
const STORE_BYTES: usize = 2 << 20;
const STORE_BYTES_PER_CELL: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Find {
    pub seed: u64,
    pub lifespan: u64,
    pub population: BigUint,
}

#[derive(Default)]
pub struct Haul {
    pub soups: u64,
    /// The seeds whose soups grow for ever, or were not seen to settle.
    pub unsettled: Vec<u64>,
    pub unsettled_count: u64,
    /// The longest-lived first.
    pub top: Vec<Find>,
    pub tally: Tally,
}

pub struct Search {
    /// The first soup. The others differ only in their seeds.
    pub soup: Soup,
    pub count: u64,
    pub top: usize,
    /// The rule and the edges.
    pub setting: World,
    pub effort: Effort,
}

impl Haul {
    fn add_find(&mut self, find: Find, top: usize) {
        let place = self.top.partition_point(|other| {
            (Reverse(other.lifespan), other.seed) < (Reverse(find.lifespan), find.seed)
        });
        self.top.insert(place, find);
        self.top.truncate(top);
    }

    fn absorb(mut self, other: Haul, top: usize) -> Haul {
        self.soups += other.soups;
        self.unsettled_count += other.unsettled_count;
        self.unsettled.extend(other.unsettled);
        self.unsettled.sort_unstable();
        self.unsettled.truncate(MAX_LISTED_SEEDS);
        self.tally.absorb(&other.tally);
        other.top.into_iter().for_each(|find| self.add_find(find, top));
        self
    }
}

impl Search {
    /// If the task is cancelled, the haul is that of the soups that were finished.
    pub fn run(&self, task: &Task) -> Result<Haul> {
        let config = self.setting.universe().config();
        let wanted = STORE_BYTES
            + STORE_BYTES_PER_CELL * usize::try_from(self.soup.area().area()).unwrap_or(usize::MAX >> 8);
        let room = self.setting.universe().lend_memory();
        let threads = config.threads.min(room / (2 * wanted)).min(self.count as usize).max(1);
        let config = Config {
            budget: Budget::share(room / threads),
            threads: 1,
            algorithm: Algorithm::Tiles,
            ..config
        };
        let (next, failed) = (AtomicU64::new(0), Task::default());
        let work = || self.work(config, wanted, &next, task, &failed).inspect_err(|_| failed.cancel());
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads)
                .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok())
                .collect();
            let own = work();
            let mut hauls = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            hauls.try_fold(own?, |all, haul| Ok(all.absorb(haul?, self.top)))
        })
    }

    fn work(
        &self,
        config: Config,
        tidy_bytes: usize,
        next: &AtomicU64,
        task: &Task,
        failed: &Task,
    ) -> Result<Haul> {
        let (mut universe, mut haul, lab) =
            (Universe::new(config)?, Haul::default(), &mut Lab::new(self.setting.rule()));
        while !task.is_cancelled() && !failed.is_cancelled() {
            let number = next.fetch_add(1, Relaxed);
            if number >= self.count {
                break;
            }
            // A bounded soup runs on HashLife, whose cost must not depend on earlier soups.
            if universe.statistics().memory_bytes > tidy_bytes || self.setting.edges().is_some() {
                universe = Universe::new(config)?;
            }
            let soup = self.soup.with_seed(self.soup.seed + number);
            let settled = match self.judge(soup, &universe, &mut haul, lab, task) {
                Err(error) if error.kind() == ErrorKind::OutOfMemory => false,
                Err(_) | Ok(false) if task.is_cancelled() => break,
                outcome => outcome?,
            };
            haul.soups += 1;
            haul.unsettled_count += u64::from(!settled);
            haul.unsettled.extend((!settled && haul.unsettled.len() < MAX_LISTED_SEEDS).then_some(soup.seed));
            task.report(number as f64 / self.count as f64);
            if number.is_multiple_of(64) {
                task.set_note(Some(counted(number, "soup")));
            }
        }
        Ok(haul)
    }

    /// Adds a soup to the haul if it settles. Its exact lifespan is worked out only if it may be among the longest.
    fn judge(
        &self,
        soup: Soup,
        universe: &Universe,
        haul: &mut Haul,
        lab: &mut Lab,
        task: &Task,
    ) -> Result<bool> {
        let task = &task.part();
        let world = soup
            .make(universe, task)?
            .with_rule(self.setting.rule().clone())
            .with_edges(self.setting.edges().copied())?;
        let mut inquiry = Inquiry::new(&world)?;
        let finding = unless_spent(inquiry.pursue(self.effort.generations(), lab, &self.effort.meter(task)))?;
        let may_rank = self.top > 0
            && haul.top.get(self.top - 1).is_none_or(|last| inquiry.age_of(inquiry.last()) >= last.lifespan);
        let (first, tally) = match finding.unwrap_or(Finding::Unknown) {
            Finding::Dead => (may_rank.then(|| inquiry.first_empty(task)).transpose()?, Tally::default()),
            Finding::Ash(parts) => (
                may_rank.then(|| inquiry.first_ash(&parts, task)).transpose()?,
                Tally::of(&parts, world.rule()),
            ),
            Finding::Periodic(period) => {
                let cycle = inquiry.cycle(period, task)?;
                (Some(cycle.first.clone()), contents(&cycle, task)?.0)
            }
            Finding::Grows(_) | Finding::Unknown => return Ok(false),
        };
        haul.tally.absorb(&tally);
        if let Some(first) = first {
            haul.add_find(
                Find {
                    seed: soup.seed,
                    lifespan: inquiry.age_of(&first),
                    population: first.population().clone(),
                },
                self.top,
            );
        }
        Ok(true)
    }
}
