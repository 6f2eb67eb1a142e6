//! Many soups, on every core. Each soup is judged alone, so the result is the same however they are shared out.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use num_bigint::BigUint;

use super::effort::Effort;
use super::fate::contents;
use super::objects::{Object, Tally};
use super::part::PeriodCache;
use super::stabilisation::{Proof, StabilisationSearch};
use crate::budget::Budget;
use crate::error::{ErrorKind, Result, invalid};
use crate::number::counted;
use crate::task::Task;
use crate::world::{Algorithm, Options};
use crate::world::{Context, Soup, World};

/// Unsettled seeds past this many are only counted.
const MAX_LISTED_SEEDS: usize = 100_000;

/// Each thread's store: small enough to stay in its cache, unless the soups are large.
const STORE_BYTES: usize = 2 << 20;
const STORE_BYTES_PER_CELL: usize = 8;

/// A soup that grows uses up its default work before it fills this much.
const LEAST_THREAD_BYTES: usize = 256 << 20;

/// A long-lived soup.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Find {
    /// What [`Soup::with_seed`] takes to make it again.
    pub seed: u64,
    /// The generations until it settles or dies.
    pub lifespan: u64,
    /// Its population then.
    pub population: BigUint,
}

/// What a [`Search`] found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Haul {
    /// The soups that were run.
    pub soups: u64,
    /// The first 100,000 seeds whose soups grow for ever, or were not seen to settle.
    pub unsettled: Vec<u64>,
    /// How many such soups there were.
    pub unsettled_count: u64,
    /// The longest-lived first.
    pub top: Vec<Find>,
    /// All that the other soups left, most common first.
    pub objects: Vec<Object>,
    tally: Tally,
}

/// Many soups of one kind.
///
/// ```
/// use lifeleap::{Context, Density, Fill, Options, Search, Soup, Symmetry, Task};
///
/// let soup = Soup::new(16u8, 16u8, Fill::Density(Density::HALF), Symmetry::C1, 1)?;
/// let haul = Search::new(soup, 20, Context::new(Options::default())?.empty()).run(&Task::new())?;
/// assert_eq!((haul.soups, haul.top.len()), (20, 10));
/// # Ok::<(), lifeleap::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// The first soup. The others' seeds count up from its own.
    pub soup: Soup,
    /// How many soups.
    pub count: u64,
    /// How many of the longest-lived to list.
    pub top: usize,
    /// A world with the rule, the grid and the context to use.
    pub setting: World,
    /// The generations to give each soup. Without it, each gets a fixed amount of work.
    pub limit: Option<u64>,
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
    /// A search that lists the ten longest-lived.
    pub fn new(soup: Soup, count: u64, setting: World) -> Self {
        Self { soup, count, top: 10, setting, limit: None }
    }

    /// If the task is cancelled, the haul is that of the soups that were finished.
    pub fn run(&self, task: &Task) -> Result<Haul> {
        if self.soup.seed.checked_add(self.count.saturating_sub(1)).is_none() {
            return Err(invalid!("the seeds would pass 2^64-1; give a lower first seed"));
        }
        let (context, cells) =
            (self.setting.context(), usize::try_from(self.soup.area().area()).unwrap_or(usize::MAX >> 8));
        let (options, wanted) = (context.options(), STORE_BYTES + STORE_BYTES_PER_CELL * cells);
        let threads = context.statistics().threads.min(self.count as usize).max(1);
        // Results are let go only if the soups would otherwise have less than they may need.
        let least = (threads * wanted.max(LEAST_THREAD_BYTES / 2)).saturating_mul(2);
        let room = context.lend_memory(least, &Task::new())?;
        let threads = threads.min(room / (2 * wanted)).max(1);
        let options = Options {
            budget: Budget::part(room / threads),
            threads: 1,
            algorithm: Algorithm::Tiles,
            ..options
        };
        let (next, failed) = (AtomicU64::new(0), Task::default());
        let work = || self.work(options, wanted, &next, task, &failed).inspect_err(|_| failed.cancel());
        std::thread::scope(|scope| {
            let helpers: Vec<_> = (1..threads)
                .map_while(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok())
                .collect();
            let own = work();
            let mut hauls = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            let haul = hauls.try_fold(own?, |all, haul| haul.map(|haul| all.absorb(haul, self.top)))?;
            Ok(Haul { objects: haul.tally.objects(self.setting.rule()), ..haul })
        })
    }

    fn work(
        &self,
        options: Options,
        tidy_bytes: usize,
        next: &AtomicU64,
        task: &Task,
        failed: &Task,
    ) -> Result<Haul> {
        let task = &task.clone().reproducible();
        let (mut context, mut haul, periods) =
            (Context::new(options)?, Haul::default(), &mut PeriodCache::new(&self.setting, task));
        while !task.is_cancelled() && !failed.is_cancelled() {
            let number = next.fetch_add(1, Relaxed);
            if number >= self.count {
                break;
            }
            // A bounded soup runs on HashLife, whose cost must not depend on earlier soups.
            if context.statistics().memory_bytes > tidy_bytes || self.setting.grid().is_some() {
                context = Context::new(options)?;
            }
            let soup = self.soup.with_seed(self.soup.seed + number);
            let settled = match self.judge(soup, &context, &mut haul, periods, task) {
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
        context: &Context,
        haul: &mut Haul,
        periods: &mut PeriodCache,
        task: &Task,
    ) -> Result<bool> {
        let (task, effort) = (&task.part(), Effort::for_soups_or(self.limit));
        let world = soup
            .make(context, task)?
            .with_rule(self.setting.rule().clone())
            .with_grid(self.setting.grid().copied())?;
        let mut search = StabilisationSearch::new(&world, effort, task)?;
        let proof = search.pursue(periods)?;
        let may_rank = self.top > 0
            && haul.top.get(self.top - 1).is_none_or(|last| search.age_of(search.last()) >= last.lifespan);
        let (first, tally) = match proof {
            Proof::Dead => (may_rank.then(|| search.first_empty(task)).transpose()?, Tally::default()),
            Proof::Ash(parts) => (
                may_rank.then(|| search.first_ash(&parts, task)).transpose()?,
                Tally::of(&parts, world.rule()),
            ),
            Proof::Periodic(period) => {
                let cycle = search.cycle(period, task)?;
                (Some(cycle.first.clone()), contents(&cycle, task)?.0)
            }
            Proof::Grows(_) | Proof::Unknown => return Ok(false),
        };
        haul.tally.absorb(&tally);
        if let Some(first) = first {
            haul.add_find(
                Find {
                    seed: soup.seed,
                    lifespan: search.age_of(&first),
                    population: first.population().clone(),
                },
                self.top,
            );
        }
        Ok(true)
    }
}
