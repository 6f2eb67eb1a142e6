//! A step as a series of strides.
//!
//! No whole world exists in the middle of a recursion, so an interrupted step falls back on its last
//! finished stride. Each stride is as long as all before it. That keeps them on multiples of their
//! length, where they share every full result with one long recursion.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::bounded::{NARROWEST_RIM, images_keep_up, stride_limit, unfold};
use super::cycle::CycleWatch;
use super::{Engine, Halt};
use crate::geometry::Rect;
use crate::number::{counted, ratio};
use crate::rule::{Edges, Rule, Surface};
use crate::task::Task;
use crate::tree::Root;

/// The first stride covers about this many nodes times generations: a fraction of a second's work.
const FIRST_STRIDE_WORK: usize = 1 << 25;

/// A stride that takes this long is worth a word beside the progress bar.
const NOTEWORTHY_STRIDE: Duration = Duration::from_millis(1);

/// Cells on their way through a step.
pub struct Journey {
    root: Root,
    done: BigUint,
    total: BigUint,
    /// The longest stride that memory and patience have been found to allow.
    longest: BigUint,
    watch: CycleWatch,
}

impl Journey {
    pub fn new(root: Root, generations: BigUint) -> Self {
        Self {
            root,
            done: BigUint::ZERO,
            longest: generations.clone(),
            total: generations,
            watch: CycleWatch::default(),
        }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The generations that the root has gone so far.
    pub fn done(&self) -> &BigUint {
        &self.done
    }

    pub fn has_arrived(&self) -> bool {
        self.done == self.total
    }

    pub fn left(&self) -> BigUint {
        &self.total - &self.done
    }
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
        self.use_rule(rule);
        let narrow =
            edges.filter(|edges| is_too_narrow(edges, &journey.left()) && images_keep_up(edges, rule));
        let Some(edges) = narrow else { return self.stride_on(journey, edges, patience, task) };

        // A narrow world allows only short strides, so step a wider torus made of its images.
        let torus = edges.unfolded(NARROWEST_RIM);
        let root = self.store.derive(&journey.root, |store, tree| {
            store.bounds(tree).map_or(Ok(tree), |bounds| unfold(store, tree, edges, &torus.area(&bounds)))
        })?;
        let mut wide = Journey { done: journey.done.clone(), ..Journey::new(root, journey.total.clone()) };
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
        let first = BigUint::from(
            (FIRST_STRIDE_WORK / self.store.nodes().max(1).next_power_of_two()).clamp(16, 1024),
        );
        let images_keep_up = edges.is_none_or(|edges| images_keep_up(edges, &self.rule));
        while !journey.has_arrived() {
            if task.is_cancelled() {
                return Err(Halt::Cancelled);
            }
            let Some(bounds) = self.store.bounds(self.store.tree(&journey.root)) else {
                journey.done = journey.total.clone();
                break;
            };
            let mut stride = (&journey.done).max(&first).min(&journey.longest).clone().min(journey.left());
            if let Some(limit) = edges.and_then(|edges| stride_limit(edges, images_keep_up, &bounds)) {
                stride = stride.min(limit);
            }
            if stride == journey.left() || !self.skip_cycles(journey, &bounds, edges)? {
                self.stride(journey, stride, &bounds, edges, patience, task)?;
            }
            if patience.is_some_and(|patience| started.elapsed() >= patience) {
                break;
            }
        }
        Ok(())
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
    fn stride(
        &mut self,
        journey: &mut Journey,
        stride: BigUint,
        bounds: &Rect,
        edges: Option<&Edges>,
        patience: Option<Duration>,
        task: &Task,
    ) -> Result<(), Halt> {
        let (started, collections) = (Instant::now(), self.store.collections());
        let (before, part) = (ratio(&journey.done, &journey.total), ratio(&stride, &journey.total));
        let report = |fraction: f64| task.report(before + part * fraction);
        let outcome = match edges {
            Some(edges) => self.leap_within(edges, &journey.root, bounds, &stride, task, &report),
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
        journey.done += stride;
        if started.elapsed() > NOTEWORTHY_STRIDE {
            task.set_note(Some(format!("{} done", counted(&journey.done, "generation"))));
        }
        Ok(())
    }
}

fn is_too_narrow(edges: &Edges, generations: &BigUint) -> bool {
    edges.surface != Surface::Plane
        && edges.shorter_side() < NARROWEST_RIM
        && *generations > NARROWEST_RIM.unsigned_abs().into()
}
