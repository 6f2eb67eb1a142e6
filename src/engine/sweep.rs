//! One stride by tiles: out of the tree, through many passes, and back.

use std::time::{Duration, Instant};

use super::Engine;
use super::tiles::{BYTES_PER_TILE, Field, PASS};
use crate::geometry::Rect;
use crate::task::Task;
use crate::tree::{Full, Root};

/// About what it takes to lay out a tile and step it twice.
pub const TIME_PER_TILE: Duration = Duration::from_micros(2);

/// Fewer tiles than this are not worth waking the pool for.
const TILES_WORTH_THREADS: usize = 128;

/// How far a sweep may go.
pub struct Limits {
    pub generations: u64,
    pub time: Duration,
    /// The most seconds that a generation may take, for the result to be worth having.
    pub pace: f64,
}

pub struct Swept {
    pub root: Root,
    pub generations: u64,
    /// The seconds that a generation took towards the end.
    pub pace: f64,
    /// Whether the cells are the same every [`PASS`] generations.
    pub is_asleep: bool,
    /// The share of the tiles that the last pass stepped.
    pub awake_share: f64,
}

impl Engine {
    /// `root` as far on as the limits and the task allow. `None` if tiles are too slow or too many.
    pub(super) fn sweep(
        &mut self,
        root: &Root,
        bounds: &Rect,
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
            Field::new(&self.store, self.store.tree(root), bounds, max_tiles.min(affordable)).ok()?;
        let pool = if field.len() >= TILES_WORTH_THREADS || limits.time > Duration::from_millis(20) {
            self.pool()
        } else {
            None
        };
        let (kernel, threads) = (&self.kernel, pool.is_some());
        let mut run = || -> Result<(u64, f64), Full> {
            let (mut done, mut pace, mut last) = (0, 0.0, Instant::now());
            // The first pass steps every tile, so it says little about the pace.
            while done < limits.generations && (done < 2 * PASS as u64 || last - started < limits.time) {
                if task.is_cancelled()
                    || field.len() > max_tiles
                    || (field.is_asleep() && limits.generations - done >= PASS as u64)
                {
                    break;
                }
                let generations = (limits.generations - done).min(PASS as u64);
                if generations < PASS as u64 {
                    field.wake_all()?;
                }
                field.pass(kernel, generations as usize, threads)?;
                task.charge(field.last_stepped());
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
            pace,
            is_asleep: field.is_asleep(),
            awake_share: field.last_stepped() as f64 / field.len() as f64,
        })
    }
}
