//! One pass over the tiles that are awake, shared among threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::boundary::Boundary;
use super::tile::{COLUMNS, HEIGHT, Links, NONE, PASS, Rows, WIDTH};
use crate::kernel::{Batch, Counts, Kernel, Scratch, Square};

/// What a pass leaves for the grid to know about a tile.
#[derive(Clone, Copy, Default)]
pub struct TileOutcome {
    /// A bit for each tile around it that must wake, and does not exist yet.
    pub missing: u16,
    pub is_still_empty: bool,
    /// Of its new cells, if they changed. Only good enough for statistics.
    pub digest: u32,
}

#[inline(always)]
fn digest(rows: &[u64; HEIGHT]) -> u32 {
    let mut sums = [0u64; 4];
    for rows in rows.as_chunks::<4>().0 {
        for (sum, &row) in sums.iter_mut().zip(rows) {
            *sum = (*sum << 2).wrapping_add(*sum ^ row);
        }
    }
    (sums.iter().fold(0u64, |all, &sum| (all.rotate_left(32) ^ sum).wrapping_mul(0x9e37_79b9_7f4a_7c15))
        >> 32) as u32
}

/// A bit for each of the 3×3 tiles that can feel a change in these rows.
#[inline(always)]
pub fn reach(changes: &[u64; HEIGHT]) -> u16 {
    let any = |rows: &[u64]| rows.iter().fold(0, |all, row| all | row);
    let across = |columns: u64| {
        u16::from(columns & ((1 << PASS) - 1) != 0)
            | u16::from(columns != 0) << 1
            | u16::from(columns >> (WIDTH - PASS) != 0) << 2
    };
    across(any(&changes[..PASS])) | across(any(changes)) << 3 | across(any(&changes[HEIGHT - PASS..])) << 6
}

/// Some tiles to step.
pub struct Update<'a> {
    pub present: &'a [Rows],
    pub links: &'a [Links],
    pub boundary: Option<&'a Boundary>,
    /// Takes the tiles that the next pass must step.
    pub awake: &'a [AtomicBool],
    /// In rising order, each with its outcome.
    pub tiles: &'a [u32],
    pub outcomes: &'a mut [TileOutcome],
    /// One for each tile, or none if they are not wanted.
    pub counts: &'a mut [[Counts; PASS]],
    /// The next generation of the tiles from `first` on.
    pub next: &'a mut [Rows],
    pub first: u32,
}

impl Update<'_> {
    /// Does the work in one job for each of `scratches`.
    pub fn run(mut self, kernel: &Kernel, generations: usize, scratches: &mut [Scratch]) {
        if let [scratch] = scratches {
            return kernel.step(&mut self, generations, scratch);
        }
        // A multiple of the widest vector leaves no lane of the kernel idle.
        let middle = self.tiles.len() * (scratches.len() / 2) / scratches.len() / 8 * 8;
        let (scratches, tiles) = (scratches.split_at_mut(scratches.len() / 2), self.tiles.split_at(middle));
        let (outcomes, first) = (self.outcomes.split_at_mut(middle), tiles.1[0]);
        let next = self.next.split_at_mut((first - self.first) as usize);
        let counts = self.counts.split_at_mut(middle.min(self.counts.len()));
        let early = Update { counts: counts.0, tiles: tiles.0, outcomes: outcomes.0, next: next.0, ..self };
        let late =
            Update { counts: counts.1, tiles: tiles.1, outcomes: outcomes.1, next: next.1, first, ..self };
        rayon::join(
            || early.run(kernel, generations, scratches.0),
            || late.run(kernel, generations, scratches.1),
        );
    }

    /// `ROWS` rows of the middle of three tiles, from `top` down, with a margin from each side.
    #[inline(always)]
    fn band<const ROWS: usize>(&self, tiles: &[u32], top: usize) -> [u64; ROWS] {
        let rows = |side: usize| &self.present[tiles[side] as usize].0[top..top + ROWS];
        let (west, middle, east, mut band) = (rows(0), rows(1), rows(2), [0; ROWS]);
        for (y, row) in band.iter_mut().enumerate() {
            *row = west[y] >> (WIDTH - PASS) | middle[y] << PASS | east[y] << (WIDTH + PASS);
        }
        band
    }
}

impl Batch for Update<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.tiles.len()
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        HEIGHT + 2 * PASS
    }

    #[inline(always)]
    fn margin(&self) -> usize {
        PASS
    }

    #[inline(always)]
    fn load(&self, strip: usize, rows: &mut Square) {
        let around = &self.links[self.tiles[strip] as usize].around;
        rows[..PASS].copy_from_slice(&self.band::<PASS>(&around[..3], HEIGHT - PASS));
        rows[PASS..][..HEIGHT].copy_from_slice(&self.band::<HEIGHT>(&around[3..6], 0));
        rows[PASS + HEIGHT..][..PASS].copy_from_slice(&self.band::<PASS>(&around[6..], 0));
    }

    #[inline(always)]
    fn load_walls(&self, strip: usize, walls: &mut Square) -> bool {
        let Some(boundary) = self.boundary.filter(|boundary| boundary.is_wall) else { return false };
        let place = self.links[self.tiles[strip] as usize].place;
        if boundary.is_clear_of(place) {
            walls.fill(0);
            return false;
        }
        let (columns, rows) = boundary.world.in_strip(place);
        walls.fill(u64::MAX);
        walls[rows].fill(!columns);
        true
    }

    #[inline(always)]
    fn is_counted(&self) -> bool {
        !self.counts.is_empty()
    }

    #[inline(always)]
    fn load_counted(&self, strip: usize, rows: &mut Square) {
        let place = self.links[self.tiles[strip] as usize].place;
        let inside = self.boundary.map_or([COLUMNS; HEIGHT], |boundary| boundary.mask(place));
        rows[PASS..][..HEIGHT].iter_mut().zip(inside).for_each(|(row, inside)| *row = inside << PASS);
    }

    #[inline(always)]
    fn store_counts(&mut self, strip: usize, generation: usize, counts: Counts) {
        self.counts[strip][generation] = counts;
    }

    #[inline(always)]
    fn store(&mut self, strip: usize, rows: &Square) {
        let tile = self.tiles[strip];
        let (present, mut next) = (&self.present[tile as usize].0, [0; HEIGHT]);
        let mut changes = [0; HEIGHT];
        for y in 0..HEIGHT {
            next[y] = rows[PASS + y] >> PASS & COLUMNS;
            changes[y] = next[y] ^ present[y];
        }
        let place = self.links[tile as usize].place;
        if let Some(boundary) = self.boundary.filter(|boundary| !boundary.is_clear_of(place)) {
            for (y, inside) in boundary.mask(place).into_iter().enumerate() {
                changes[y] &= inside;
                next[y] = present[y] ^ changes[y];
            }
        }
        self.next[(tile - self.first) as usize].0 = next;
        let (sides, mut outcome) = (reach(&changes), TileOutcome::default());
        if sides == 0 {
            outcome.is_still_empty = next.iter().fold(0, |live, row| live | row) == 0;
        } else {
            for (side, &other) in self.links[tile as usize].around.iter().enumerate() {
                let woken = std::hint::select_unpredictable(sides >> side & 1 == 1, other, tile);
                outcome.missing |= u16::from(woken == NONE) << side;
                self.awake[woken as usize].store(true, Relaxed);
            }
            outcome.digest = digest(&next);
        }
        self.outcomes[strip] = outcome;
    }
}
