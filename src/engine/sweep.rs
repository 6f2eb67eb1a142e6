//! One stride by tiles: out of the tree, through many passes, and back.

use std::time::{Duration, Instant};

use super::Engine;
use super::novelty::Novelty;
use super::pass::PASS;
use super::tiles::{BYTES_PER_TILE, Field};
use crate::geometry::Rect;
use crate::rule::Edges;
use crate::task::Task;
use crate::tree::{Full, Root};

/// About what it takes to lay out a tile and step it twice.
pub const TIME_PER_TILE: Duration = Duration::from_micros(2);

/// With less of the tiles' work new than this, most of it is gliders and oscillators, which HashLife learns.
const REPETITIVE_NOVELTY: f64 = 0.2;

/// HashLife takes about as long to learn a settled tile as tiles take to step it so many times.
const STEPS_TO_LEARN_A_TILE: u64 = 32;

/// A sweep that may choose stops at a multiple of this, which suits the recursion.
const ALIGNMENT: u64 = 32;

/// Fewer tiles than this are not worth waking the pool for.
const TILES_WORTH_THREADS: usize = 128;

/// How far a sweep may go.
pub struct Limits {
    pub generations: u64,
    pub time: Duration,
    /// The most seconds that a generation may take, for the result to be worth having.
    pub pace: f64,
    /// Whether to stop once little of the work is new, if much is left.
    pub until_it_repeats: bool,
}

pub struct Swept {
    pub root: Root,
    pub generations: u64,
    pub time: Duration,
    /// The seconds that a generation took towards the end.
    pub pace: f64,
    /// Whether the cells are the same every [`PASS`] generations.
    pub is_asleep: bool,
    /// Whether little of the work was new towards the end.
    pub repeats: bool,
}

impl Engine {
    /// `root` as far on as the limits and the task allow. `None` if tiles are too slow or too many.
    pub(super) fn sweep(
        &mut self,
        root: &Root,
        bounds: &Rect,
        edges: Option<&Edges>,
        limits: &Limits,
        task: &Task,
        report: &(dyn Fn(u64) + Sync),
    ) -> Option<Swept> {
        let started = Instant::now();
        // The other half is for the tree that the tiles become, while they still exist.
        let max_tiles = self.store.unclaimed_bytes() / 2 / BYTES_PER_TILE;
        let affordable = if limits.pace.is_finite() {
            limits.time.div_duration_f64(TIME_PER_TILE) as usize
        } else {
            usize::MAX
        };
        let mut field =
            Field::new(&self.store, self.store.tree(root), bounds, edges, max_tiles.min(affordable)).ok()?;
        let pool = if field.len() >= TILES_WORTH_THREADS || limits.time > Duration::from_millis(20) {
            self.pool()
        } else {
            None
        };
        let (kernel, threads) = (&self.kernel, pool.as_ref().map_or(1, |pool| pool.current_num_threads()));
        let mut novelty = Novelty::default();
        let mut run = || -> Result<(u64, f64), Full> {
            let (mut done, mut pace, mut last) = (0, 0.0, Instant::now());
            while done < limits.generations && !task.is_cancelled() && field.len() <= max_tiles {
                let passes_left = (limits.generations - done) / PASS as u64;
                let is_worth_learning = passes_left.saturating_mul(field.outcomes().len() as u64)
                    > STEPS_TO_LEARN_A_TILE * field.len() as u64;
                let repeats = novelty.share() < REPETITIVE_NOVELTY
                    && is_worth_learning
                    && done.is_multiple_of(ALIGNMENT);
                // The first pass steps every tile, so it says little about the pace.
                let is_late = done >= 2 * PASS as u64 && last - started >= limits.time;
                if repeats || is_late || (passes_left > 0 && field.is_asleep()) {
                    break;
                }
                let generations = (limits.generations - done).min(PASS as u64);
                if generations < PASS as u64 {
                    field.wake_all()?;
                }
                field.pass(kernel, generations as usize, threads)?;
                task.charge(field.outcomes().len());
                if limits.until_it_repeats {
                    novelty.observe(field.outcomes());
                }
                let latest =
                    std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() / generations as f64;
                pace = if done <= PASS as u64 { latest } else { 0.8 * pace + 0.2 * latest.min(4.0 * pace) };
                done += generations;
                report(done);
            }
            Ok((done, pace))
        };
        let (generations, pace) = match pool {
            Some(pool) => pool.install(run),
            None => run(),
        }
        .ok()?;
        if generations == 0 || pace > limits.pace {
            return None;
        }
        let root = self.store.derive(root, |store, _| field.to_tree(store)).ok()?;
        Some(Swept {
            root,
            generations,
            time: started.elapsed(),
            pace,
            is_asleep: field.is_asleep(),
            repeats: novelty.share() < REPETITIVE_NOVELTY,
        })
    }
}
