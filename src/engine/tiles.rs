//! Stepping without a memo, for chaos: a sparse grid of tiles, in which those that have settled sleep.
//!
//! HashLife steps a 64×64 block to learn 32×32 cells. A tile learns 48×32 from 64×48, in about half the
//! work for each cell, and is neither hashed nor kept.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ahash::AHashMap;
use rayon::prelude::*;

use crate::geometry::{Point, Rect};
use crate::kernel::{Batch, Kernel, Scratch};
use crate::tree::{Builder, Full, Store, Tree};

/// The generations in one pass. A tile whose period divides this counts as settled.
pub const PASS: usize = 8;
const WIDTH: usize = 64 - 2 * PASS;
const HEIGHT: usize = 32;
const COLUMNS: u64 = (1 << WIDTH) - 1;

/// With its links and its place in the map, and room for the vectors to double.
pub const BYTES_PER_TILE: usize = size_of::<Cells>() + 2 * (size_of::<Links>() + 32);

/// The tiles that one thread takes at a time. Fewer are done before another thread could start.
const TILES_PER_JOB: usize = 48;

/// The tile that stands for every missing one. It stays empty.
const NONE: u32 = 0;

/// In a 3×3 of tiles in reading order, the tile itself.
const SELF: usize = 4;

/// Beside the nine bits that say which tiles a change wakes: the tile has no live cells.
const IS_EMPTY: u16 = 1 << 9;

/// Two generations of rows. In a pass, all threads read one, and the tile's own thread writes the other.
#[derive(Default)]
#[repr(align(64))]
struct Cells([[AtomicU64; HEIGHT]; 2]);

#[derive(Clone, Copy, Default)]
struct Links {
    around: [u32; 9],
    place: (i64, i64),
}

pub struct Field {
    /// The top-left cell of the tile at (0, 0).
    origin: Point,
    cells: Vec<Cells>,
    links: Vec<Links>,
    /// Which of each tile's generations is the present.
    present: Vec<u8>,
    by_place: AHashMap<(i64, i64), u32>,
    free: Vec<u32>,
    /// A bit for each tile whose surroundings changed in the last pass.
    awake: Vec<u64>,
    stepped: Vec<u32>,
    outcomes: Vec<u16>,
    scratch: Scratch,
}

/// Which of the nine tiles can feel a change in these rows.
#[inline(always)]
fn reach(changes: &[u64; HEIGHT]) -> u16 {
    let any = |rows: &[u64]| rows.iter().fold(0, |all, row| all | row);
    let across = |columns: u64| {
        u16::from(columns & ((1 << PASS) - 1) != 0)
            | u16::from(columns != 0) << 1
            | u16::from(columns >> (WIDTH - PASS) != 0) << 2
    };
    across(any(&changes[..PASS])) | across(any(changes)) << 3 | across(any(&changes[HEIGHT - PASS..])) << 6
}

impl Field {
    /// The cells of `tree`, which lie within `bounds`. Fails if that takes more than `max_tiles`.
    pub fn new(store: &Store, tree: Tree, bounds: &Rect, max_tiles: usize) -> Result<Self, Full> {
        if bounds.longer_side().bits() > 60 {
            return Err(Full);
        }
        let mut field = Self {
            origin: Point::default(),
            cells: vec![Cells::default()],
            links: vec![Links::default()],
            present: vec![0],
            by_place: AHashMap::new(),
            free: Vec::new(),
            awake: vec![0],
            stepped: Vec::new(),
            outcomes: Vec::new(),
            scratch: Scratch::default(),
        };
        field.origin = store.for_each_leaf(tree, bounds, |x, y, leaf| {
            let (column, inset) = ((x / WIDTH as u64) as i64, x as usize % WIDTH);
            for (column, left, right) in [(column, inset, 0), (column + 1, 0, WIDTH - inset)] {
                let rows = leaf.0.map(|row| (u64::from(row) << left >> right) & COLUMNS);
                if rows != [0; HEIGHT] {
                    let tile = field.tile_at((column, (y / HEIGHT as u64) as i64))?;
                    field.cells[tile as usize].0[0]
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(old, new)| *old.get_mut() |= new);
                    field.wake(tile, reach(&rows))?;
                }
            }
            if field.len() > max_tiles { Err(Full) } else { Ok(()) }
        })?;
        Ok(field)
    }

    /// The most tiles that it has had at once.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn last_stepped(&self) -> usize {
        self.stepped.len()
    }

    /// Whether nothing changes from one pass to the next.
    pub fn is_asleep(&self) -> bool {
        self.awake.iter().all(|&word| word == 0)
    }

    fn tile_at(&mut self, place: (i64, i64)) -> Result<u32, Full> {
        if let Some(&tile) = self.by_place.get(&place) {
            return Ok(tile);
        }
        let tile = match self.free.pop() {
            Some(tile) => tile,
            None => {
                self.cells
                    .try_reserve(1)
                    .and(self.links.try_reserve(1))
                    .and(self.by_place.try_reserve(1))
                    .map_err(|_| Full)?;
                self.cells.push(Cells::default());
                self.links.push(Links::default());
                self.present.push(0);
                self.awake.resize(self.cells.len().div_ceil(64), 0);
                self.cells.len() as u32 - 1
            }
        };
        self.by_place.insert(place, tile);
        let around =
            std::array::from_fn(|side| self.by_place.get(&beside(place, side)).copied().unwrap_or(NONE));
        self.links[tile as usize] = Links { around, place };
        self.relink(tile, tile);
        Ok(tile)
    }

    /// Makes the neighbours of `tile` see `seen` in its place.
    fn relink(&mut self, tile: u32, seen: u32) {
        for (side, other) in
            self.links[tile as usize].around.into_iter().enumerate().filter(|&(_, other)| other != NONE)
        {
            self.links[other as usize].around[8 - side] = seen;
        }
    }

    #[inline]
    fn wake(&mut self, tile: u32, mut sides: u16) -> Result<(), Full> {
        while sides != 0 {
            let (side, links) = (sides.trailing_zeros() as usize, &self.links[tile as usize]);
            let other = if links.around[side] == NONE {
                self.tile_at(beside(links.place, side))?
            } else {
                links.around[side]
            };
            self.awake[other as usize / 64] |= 1 << (other % 64);
            sides &= sides - 1;
        }
        Ok(())
    }

    /// Advances [`PASS`] generations. Fewer are allowed only in a field's last pass.
    /// With `threads`, this must run in a pool. After a failure the field is of no use.
    pub fn pass(&mut self, kernel: &Kernel, generations: usize, threads: bool) -> Result<(), Full> {
        self.stepped.clear();
        for (word, first) in self.awake.iter_mut().zip((0..).step_by(64)) {
            while *word != 0 {
                self.stepped.push(first + word.trailing_zeros());
                *word &= *word - 1;
            }
        }
        self.outcomes.resize(self.stepped.len(), 0);
        let Self { cells, links, present, stepped, outcomes, scratch, .. } = self;
        let step = |scratch: &mut Scratch, (tiles, outcomes): (&[u32], &mut [u16])| {
            kernel.step(&mut Pass { cells, links, present, tiles, outcomes }, generations, scratch);
        };
        if threads && stepped.len() >= 2 * TILES_PER_JOB {
            stepped
                .par_chunks(TILES_PER_JOB)
                .zip(outcomes.par_chunks_mut(TILES_PER_JOB))
                .for_each_init(Scratch::default, step);
        } else {
            step(scratch, (stepped, outcomes));
        }
        for place in 0..self.stepped.len() {
            let (tile, sides) = (self.stepped[place], self.outcomes[place] & !IS_EMPTY);
            self.present[tile as usize] ^= u8::from(sides != 0);
            self.wake(tile, sides)?;
        }
        // An empty tile that falls asleep is as good as none.
        for place in 0..self.stepped.len() {
            let tile = self.stepped[place];
            if self.outcomes[place] == IS_EMPTY && self.awake[tile as usize / 64] >> (tile % 64) & 1 == 0 {
                self.relink(tile, NONE);
                self.by_place.remove(&self.links[tile as usize].place);
                self.free.push(tile);
            }
        }
        Ok(())
    }

    /// Wakes every tile that is not empty all round, as a pass of another length needs.
    pub fn wake_all(&mut self) -> Result<(), Full> {
        let tiles: Vec<u32> = self.by_place.values().copied().collect();
        tiles.into_iter().try_for_each(|tile| self.wake(tile, reach(&self.rows(tile))))
    }

    fn rows(&self, tile: u32) -> [u64; HEIGHT] {
        self.cells[tile as usize].0[usize::from(self.present[tile as usize])]
            .each_ref()
            .map(|row| row.load(Relaxed))
    }

    pub fn to_tree(&self, store: &mut Store) -> Result<Tree, Full> {
        let mut tiles: Vec<(i64, i64, u32)> =
            self.by_place.iter().map(|(&(x, y), &tile)| (y, x, tile)).collect();
        tiles.sort_unstable();
        let (top, left) =
            (tiles.first().map_or(0, |tile| tile.0), tiles.iter().map(|tile| tile.1).min().unwrap_or(0));
        let corner = Point::new(&self.origin.x + left * WIDTH as i64, &self.origin.y + top * HEIGHT as i64);
        let mut builder = Builder::new(store, &corner);
        for (y, x, tile) in tiles {
            let (x, y) = (x.abs_diff(left) * WIDTH as u64, y.abs_diff(top) * HEIGHT as u64);
            for (y, row) in (y..).zip(self.rows(tile)).filter(|&(_, row)| row != 0) {
                builder.add_cells(x, y, row as u32)?;
                builder.add_cells(x + 32, y, (row >> 32) as u32)?;
            }
        }
        builder.finish()
    }
}

fn beside((x, y): (i64, i64), side: usize) -> (i64, i64) {
    (x + side as i64 % 3 - 1, y + side as i64 / 3 - 1)
}

/// Some tiles, as the kernel takes them.
struct Pass<'a> {
    cells: &'a [Cells],
    links: &'a [Links],
    present: &'a [u8],
    tiles: &'a [u32],
    outcomes: &'a mut [u16],
}

impl Pass<'_> {
    /// Passes on `ROWS` rows of the middle of three tiles, from `top` down, with a margin from each side.
    #[inline(always)]
    fn load_band<const ROWS: usize>(&self, tiles: &[u32], top: usize, mut put: impl FnMut(usize, u64)) {
        let (west, middle, east) =
            (self.rows_of(tiles[0], false), self.rows_of(tiles[1], false), self.rows_of(tiles[2], false));
        for y in top..top + ROWS {
            put(
                y - top,
                west[y].load(Relaxed) >> (WIDTH - PASS)
                    | middle[y].load(Relaxed) << PASS
                    | east[y].load(Relaxed) << (WIDTH + PASS),
            );
        }
    }

    /// The present rows of a tile, or with `next`, the others.
    #[inline(always)]
    fn rows_of(&self, tile: u32, next: bool) -> &[AtomicU64; HEIGHT] {
        &self.cells[tile as usize].0[usize::from(self.present[tile as usize] & 1 != u8::from(next))]
    }
}

impl Batch for Pass<'_> {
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
    fn load(&self, strip: usize, mut put: impl FnMut(usize, u64)) {
        let around = &self.links[self.tiles[strip] as usize].around;
        debug_assert_eq!(around[SELF], self.tiles[strip]);
        self.load_band::<PASS>(&around[..3], HEIGHT - PASS, &mut put);
        self.load_band::<HEIGHT>(&around[3..6], 0, |y, row| put(PASS + y, row));
        self.load_band::<PASS>(&around[6..], 0, |y, row| put(PASS + HEIGHT + y, row));
    }

    #[inline(always)]
    fn store(&mut self, strip: usize, get: impl Fn(usize) -> u64) {
        let (present, next) = (self.rows_of(self.tiles[strip], false), self.rows_of(self.tiles[strip], true));
        let (mut changes, mut live) = ([0; HEIGHT], 0);
        for y in 0..HEIGHT {
            let row = get(PASS + y) >> PASS & COLUMNS;
            next[y].store(row, Relaxed);
            changes[y] = row ^ present[y].load(Relaxed);
            live |= row;
        }
        self.outcomes[strip] = reach(&changes) | if live == 0 { IS_EMPTY } else { 0 };
    }
}
