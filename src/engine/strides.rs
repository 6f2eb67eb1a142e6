//! A step as a series of strides.
//!
//! No whole world exists in the middle of a recursion, so an interrupted step falls back on its last
//! finished stride. Each stride is as long as all before it. That keeps them on multiples of their
//! length, where they share every full result with one long recursion.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::bounded::{NARROWEST_RIM, images_keep_up, stride_limit, unfold};
use super::cycle::CycleWatch;
use super::fence::Fence;
use super::gliders::looks_like_counterflow;
use super::pass::PASS;
use super::pilot::{Course, Pilot};
use super::sweep::{Limits, TIME_PER_TILE};
use super::tiles::BYTES_PER_TILE;
use super::{Algorithm, Engine, Halt, Journey};
use crate::geometry::Rect;
use crate::kernel::Scratch;
use crate::number::{counted, ratio};
use crate::rule::{Edges, Rule, Surface};
use crate::task::Task;

/// The first stride covers about this many nodes times generations: a fraction of a second's work.
const FIRST_STRIDE_WORK: usize = 1 << 25;

/// A stride that takes this long is worth a word beside the progress bar.
const NOTEWORTHY_STRIDE: Duration = Duration::from_millis(1);

/// Laying out tiles does not pay for fewer generations or leaves than these.
const SHORTEST_SWEEP: u32 = 48;
const FEWEST_CHAOTIC_LEAVES: usize = 32;

/// A trial of HashLife starts with a short stride, so that it can be given up soon.
const FIRST_TRIAL_STRIDE: usize = 32;

/// Tiles hand back to the tree at least this often.
const LONGEST_SWEEP: Duration = Duration::from_secs(600);

/// What a stride costs a metered task, beside its results.
const STRIDE_OVERHEAD: usize = 40;

const COUNTERFLOW_SAMPLES: usize = 96;

/// What one stride starts from, and who is waiting for it.
struct Leg<'a> {
    bounds: Rect,
    edges: Option<&'a Edges>,
    patience: Option<Duration>,
    task: &'a Task,
}

impl Engine {
    /// Takes `journey` to its end, or to the first stop after `patience` has passed. If that fails, it
    /// is as far as it got.
    pub fn advance(
        &mut self,
        journey: &mut Journey,
        rule: &Rule,
        edges: Option<&Edges>,
        patience: Option<Duration>,
        task: &Task,
    ) -> Result<(), Halt> {
        let outcome = self.advance_within_edges(journey, rule, edges, patience, task);
        self.flows = None;
        self.store.allow_notes(false);
        outcome
    }

    fn advance_within_edges(
        &mut self,
        journey: &mut Journey,
        rule: &Rule,
        edges: Option<&Edges>,
        patience: Option<Duration>,
        task: &Task,
    ) -> Result<(), Halt> {
        self.use_rule(rule);
        if journey.pilot.is_none() {
            self.times = Self::NO_TIMES;
        }
        let narrow =
            edges.filter(|edges| is_too_narrow(edges, &journey.left()) && images_keep_up(edges, rule));
        let Some(edges) = narrow else { return self.stride_on(journey, edges, patience, task) };

        // A narrow world allows only short strides, so step a wider torus made of its images.
        let torus = edges.unfolded(NARROWEST_RIM);
        let root = self.store.derive(&journey.root, |store, tree| {
            store.bounds(tree).map_or(Ok(tree), |bounds| unfold(store, tree, edges, &torus.area(&bounds)))
        })?;
        let mut wide = Journey::new(root, journey.total.clone());
        wide.done = journey.done.clone();
        let outcome = self.stride_on(&mut wide, Some(&torus), patience, task);
        journey.root =
            self.store.derive(&wide.root, |store, tree| store.crop(tree, &edges.area(&tree.area())))?;
        journey.done = wide.done;
        outcome
    }

    fn stride_on(
        &mut self,
        journey: &mut Journey,
        edges: Option<&Edges>,
        patience: Option<Duration>,
        task: &Task,
    ) -> Result<(), Halt> {
        let started = Instant::now();
        // Metered work must not depend on what else the store holds.
        let nodes = if task.is_metered() { 1 } else { self.store.nodes() };
        let first = (FIRST_STRIDE_WORK / nodes.next_power_of_two()).clamp(16, 256);
        while !journey.has_arrived() {
            if task.is_cancelled() {
                return Err(Halt::Cancelled);
            }
            let Some(bounds) = self.store.bounds(self.store.tree(&journey.root)) else {
                journey.done = journey.total.clone();
                break;
            };
            task.charge(STRIDE_OVERHEAD + bounds.longer_side().bits() as usize * 4);
            let (leg, stride_started) = (Leg { bounds, edges, patience, task }, Instant::now());
            let mut pilot = journey.pilot.take().unwrap_or_else(|| self.first_pilot(journey, &leg));
            self.running = pilot.algorithm();
            let outcome = self.stride(journey, &mut pilot, first, &leg);
            journey.pilot = Some(pilot);
            let own_times = self.times.iter_mut().filter(|(algorithm, _)| *algorithm == self.running);
            own_times.for_each(|(_, time)| *time += stride_started.elapsed());
            outcome?;
            if stride_started.elapsed() > NOTEWORTHY_STRIDE {
                task.set_note(Some(format!("{} done", counted(&journey.done, "generation"))));
            }
            if patience.is_some_and(|patience| started.elapsed() >= patience) {
                break;
            }
        }
        Ok(())
    }

    fn stride(
        &mut self,
        journey: &mut Journey,
        pilot: &mut Pilot,
        first: usize,
        leg: &Leg<'_>,
    ) -> Result<(), Halt> {
        if let Course::Tiles { time, to_beat } = pilot.course {
            self.stride_by_tiles(journey, pilot, time.min(leg.patience.unwrap_or(time)), to_beat, leg);
            return Ok(());
        }
        let first = if journey.base.bits() > 0 { first.min(FIRST_TRIAL_STRIDE) } else { first };
        let mut stride = journey.next_stride(first, self.last_work.results);
        if let Some(limit) = leg.edges.and_then(|edges| stride_limit(edges, &self.rule, &leg.bounds)) {
            stride = stride.min(limit);
        }
        if stride < journey.left() && self.skip_cycles(journey, &leg.bounds, leg.edges)? {
            return Ok(());
        }
        self.stride_by_recursion(journey, pilot, stride, leg)
    }

    fn may_use_tiles(&self, leg: &Leg<'_>) -> bool {
        leg.edges.is_none_or(|edges| Fence::suits(edges, &self.rule) && !leg.task.is_metered())
    }

    /// A world in which no two leaves are alike starts on tiles.
    fn first_pilot(&self, journey: &Journey, leg: &Leg<'_>) -> Pilot {
        let tiles = |time: Duration| Course::Tiles { time, to_beat: f64::INFINITY };
        Pilot::new(match self.algorithm() {
            _ if !self.may_use_tiles(leg) => Course::HashLife,
            Algorithm::Streams if leg.edges.is_none() => Course::Streams,
            Algorithm::Tiles => tiles(Duration::MAX),
            Algorithm::Auto if journey.total >= SHORTEST_SWEEP.into() => {
                let leaves = self.store.count_unlike_leaves(
                    self.store.tree(&journey.root),
                    &leg.bounds,
                    self.store.unclaimed_bytes() / BYTES_PER_TILE,
                );
                leaves
                    .filter(|&leaves| leaves >= FEWEST_CHAOTIC_LEAVES)
                    .map_or(Course::HashLife, |leaves| tiles(TIME_PER_TILE * leaves as u32 * 150))
            }
            _ => Course::HashLife,
        })
    }

    fn stride_by_tiles(
        &mut self,
        journey: &mut Journey,
        pilot: &mut Pilot,
        time: Duration,
        to_beat: f64,
        leg: &Leg<'_>,
    ) {
        let &Leg { ref bounds, edges, task, .. } = leg;
        let (before, total) =
            (ratio(&journey.done, &journey.total), journey.total.to_f64().unwrap_or(f64::MAX));
        let report = |done: u64| task.report(before + done as f64 / total);
        // Even forced tiles give up a bounded world that repeats, so that its cycles can be skipped.
        let may_choose = self.algorithm() == Algorithm::Auto || edges.is_some();
        let limits = Limits {
            generations: journey.left().to_u64().unwrap_or(u64::MAX),
            time: time.min(LONGEST_SWEEP),
            pace: to_beat,
            until_it_repeats: may_choose,
        };
        let swept = self.sweep(&journey.root, bounds, edges, &limits, task, &report);
        if let Some(swept) = &swept {
            journey.root = swept.root.clone();
            journey.done += swept.generations;
            if swept.is_asleep {
                journey.done = &journey.total - journey.left() % PASS;
            }
            journey.base = journey.done.clone();
        }
        if !task.is_cancelled() && (swept.is_none() || may_choose) {
            pilot.after_tiles(swept.as_ref(), journey.left().to_f64().unwrap_or(f64::MAX));
        }
    }

    /// If the world has been seen before, skips all the whole cycles that are left. True if it did.
    fn skip_cycles(
        &mut self,
        journey: &mut Journey,
        bounds: &Rect,
        edges: Option<&Edges>,
    ) -> Result<bool, Halt> {
        // On the plane, long strides make cycles cheap anyway, so an earlier world is not worth scarce memory.
        if edges.is_none() && self.store.is_crowded() {
            journey.watch = CycleWatch::default();
            return Ok(false);
        }
        let cycle = journey.watch.observe(&mut self.store, &journey.root, bounds, &journey.done, edges);
        let Some(cycle) = cycle.filter(|cycle| cycle.period <= journey.left()) else { return Ok(false) };
        let times = journey.left() / &cycle.period;
        journey.root = cycle.repeat(&mut self.store, &journey.root, &times, edges)?;
        journey.done += times * cycle.period;
        journey.watch = CycleWatch::default();
        Ok(true)
    }

    /// Takes one stride, or learns that it is too long.
    fn stride_by_recursion(
        &mut self,
        journey: &mut Journey,
        pilot: &mut Pilot,
        stride: BigUint,
        leg: &Leg<'_>,
    ) -> Result<(), Halt> {
        let &Leg { ref bounds, edges, patience, task } = leg;
        let (started, collections) = (Instant::now(), self.store.collections());
        let (before, part) = (ratio(&journey.done, &journey.total), ratio(&stride, &journey.total));
        let report = |fraction: f64| task.report(before + part * fraction);
        let outcome = match edges {
            Some(edges) => {
                // In a long, narrow world, making the rim is most of the work.
                let look_ups = self.store.single_look_ups();
                let outcome = self.leap_within(edges, &journey.root, bounds, &stride, task, &report);
                task.charge((self.store.single_look_ups() - look_ups) as usize / 2);
                outcome
            }
            None => self.leap(&journey.root, &stride, task, &report),
        };
        let shorter = |halvings: u64| BigUint::from(1u8) << (stride.bits() - 1).saturating_sub(halvings);
        match outcome {
            Ok(root) => journey.root = root,
            // A shorter stride has fewer worlds in hand at once.
            Err(Halt::Full) if stride.bits() > 1 => {
                journey.longest = shorter(2);
                journey.watch = CycleWatch::default();
                self.store.collect_all();
                return Ok(());
            }
            Err(halt) => return Err(halt),
        }
        let strain = patience.map_or(0.0, |patience| started.elapsed().div_duration_f64(patience));
        if strain > 0.25 {
            journey.longest = shorter((strain > 0.5).into());
        } else if stride == journey.longest && self.store.collections() <= collections + 1 {
            journey.longest <<= 1;
        }
        journey.done += &stride;
        if self.may_use_tiles(leg) && self.algorithm() == Algorithm::Auto {
            let (store, kernel, work) = (&self.store, &self.kernel, self.last_work);
            pilot.after_leap(started.elapsed(), stride.to_f64().unwrap_or(f64::MAX), work, || {
                if edges.is_some() {
                    return 0.0;
                }
                let (scratch, squares) = (
                    &mut Scratch::default(),
                    store.sample_squares(work.results as usize / 2, COUNTERFLOW_SAMPLES),
                );
                squares
                    .filter(|&(node, level)| looks_like_counterflow(store, kernel, scratch, node, level))
                    .count() as f64
                    / COUNTERFLOW_SAMPLES as f64
            });
        }
        Ok(())
    }
}

fn is_too_narrow(edges: &Edges, generations: &BigUint) -> bool {
    edges.surface != Surface::Plane
        && edges.shorter_side() < NARROWEST_RIM
        && *generations > NARROWEST_RIM.unsigned_abs().into()
}
