//! A sparse grid of tiles, in which those that have settled sleep.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ahash::AHashMap;

use super::boundary::{Boundary, Cell};
use super::tile::{COLUMNS, HEIGHT, Links, NONE, PASS, Rows, WIDTH};
use super::update::{TileOutcome, Update, reach};
use crate::error::{Cause, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::{Counts, Kernel, Scratch};
use crate::quadtree::{Builder, Editor};
use crate::rule::BoundedGrid;
use crate::store::Tree;

/// Its cells, and with room to double, its links and its places in the map and the lists.
pub const BYTES_PER_TILE: usize = 2 * size_of::<Rows>() + 2 * (size_of::<Links>() + 48);

/// More than one, so that a thread that starts late holds nobody up.
const JOBS_PER_THREAD: usize = 2;

const ALL_AROUND: u16 = (1 << 9) - 1;

pub struct TileGrid {
    /// The top-left cell of the tile at (0, 0).
    origin: Point,
    boundary: Option<Boundary>,
    /// The present, and the generation one pass earlier. A tile that sleeps is the same in both.
    present: Vec<Rows>,
    other: Vec<Rows>,
    links: Vec<Links>,
    by_place: AHashMap<Cell, u32>,
    free: Vec<u32>,
    /// For each tile, whether its surroundings changed in the last pass.
    awake: Vec<AtomicBool>,
    stepped: Vec<u32>,
    outcomes: Vec<TileOutcome>,
    /// For each tile that was stepped, if the grid counts.
    counts: Option<Vec<[Counts; PASS]>>,
    /// One for each job of a pass.
    scratches: Vec<Scratch>,
}

impl TileGrid {
    /// The cells of `tree`, which lie within `bounds`. Fails if that takes more than `max_tiles`.
    pub fn new(
        editor: &Editor<'_>,
        tree: Tree,
        bounds: &Rect,
        grid: Option<&BoundedGrid>,
        max_tiles: usize,
    ) -> Result<Self> {
        // Places are machine words, with room to spread.
        if bounds.longer_side().bits() > 58 {
            return Err(Cause::OutOfMemory.into());
        }
        // A tile meets at most two leaves. Counting those is far quicker than laying out tiles that cannot fit.
        let mut leaves = 0;
        editor.for_each_leaf(tree, bounds, |_, _, _| {
            leaves += 1;
            if leaves / 2 > max_tiles { Err(Cause::OutOfMemory.into()) } else { Ok(()) }
        })?;
        let mut this = Self {
            origin: Point::default(),
            boundary: None,
            present: vec![Rows::default()],
            other: vec![Rows::default()],
            links: vec![Links::default()],
            by_place: AHashMap::new(),
            free: Vec::new(),
            awake: vec![AtomicBool::new(false)],
            stepped: Vec::new(),
            outcomes: Vec::new(),
            counts: None,
            scratches: Vec::new(),
        };
        this.origin = editor.for_each_leaf(tree, bounds, |x, y, leaf| {
            let (column, inset) = ((x / WIDTH as u64) as i64, x as usize % WIDTH);
            for (column, left, right) in [(column, inset, 0), (column + 1, 0, WIDTH - inset)] {
                let rows = leaf.0.map(|row| (u64::from(row) << left >> right) & COLUMNS);
                if rows != [0; HEIGHT] {
                    let tile = this.tile_at((column, (y / HEIGHT as u64) as i64))?;
                    this.present[tile as usize].0.iter_mut().zip(rows).for_each(|(old, new)| *old |= new);
                    this.wake(tile, reach(&rows))?;
                }
            }
            if this.len() > max_tiles { Err(Cause::OutOfMemory.into()) } else { Ok(()) }
        })?;
        this.boundary = grid.map(|grid| Boundary::new(grid, &this.origin));
        this.stepped.extend(1..this.len() as u32);
        this.update_halo()?;
        Ok(this)
    }

    /// The most tiles that it has had at once.
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// One for each tile that the last pass stepped.
    pub fn outcomes(&self) -> &[TileOutcome] {
        &self.outcomes
    }

    /// Makes every pass count the cells of each generation.
    pub fn counting(self) -> Self {
        Self { counts: Some(Vec::new()), ..self }
    }

    /// Each tile that the last pass stepped: its number, its place and its counts.
    pub fn counts(&self) -> impl Iterator<Item = (usize, Cell, &[Counts; PASS])> {
        let counts = self.stepped.iter().zip(self.counts.iter().flatten());
        counts.map(|(&tile, counts)| (tile as usize, self.links[tile as usize].place, counts))
    }

    pub fn origin(&self) -> &Point {
        &self.origin
    }

    /// Whether nothing changes from one pass to the next.
    pub fn is_asleep(&self) -> bool {
        !self.awake[1..].iter().any(|awake| awake.load(Relaxed))
    }

    fn tile_at(&mut self, place: Cell) -> Result<u32> {
        if let Some(&tile) = self.by_place.get(&place) {
            return Ok(tile);
        }
        let tile = match self.free.pop() {
            Some(tile) => tile,
            None => {
                let cells = self.present.try_reserve(1).and(self.other.try_reserve(1));
                cells
                    .and(self.links.try_reserve(1))
                    .and(self.by_place.try_reserve(1))
                    .map_err(|_| Cause::OutOfMemory)?;
                self.present.push(Rows::default());
                self.other.push(Rows::default());
                self.links.push(Links::default());
                self.awake.push(AtomicBool::new(false));
                self.len() as u32 - 1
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
    fn wake(&mut self, tile: u32, mut sides: u16) -> Result<()> {
        while sides != 0 {
            let (side, links) = (sides.trailing_zeros() as usize, &self.links[tile as usize]);
            let is_needed =
                |place: Cell| self.boundary.as_ref().is_none_or(|boundary| boundary.is_within(place));
            let other = match (links.around[side], beside(links.place, side)) {
                (NONE, place) if is_needed(place) => self.tile_at(place)?,
                (other, _) => other,
            };
            *self.awake[other as usize].get_mut() = true;
            sides &= sides - 1;
        }
        Ok(())
    }

    /// Advances a whole pass, and tells how often it forked. Fewer `generations` are allowed only in the last.
    /// With `threads` above 1, this must run in a pool. After a failure the grid is of no use.
    pub fn pass(
        &mut self,
        kernel: &Kernel,
        generations: usize,
        threads: usize,
        tiles_for_a_thread: usize,
    ) -> Result<usize> {
        self.list_awake();
        let Self { present, other, links, boundary, awake, stepped, outcomes, counts, scratches, .. } = self;
        counts.iter_mut().for_each(|counts| counts.resize(stepped.len(), Default::default()));
        outcomes.resize(stepped.len(), TileOutcome::default());
        let jobs = if threads > 1 {
            (stepped.len() / tiles_for_a_thread).clamp(1, JOBS_PER_THREAD * threads)
        } else {
            1
        };
        scratches.resize_with(scratches.len().max(jobs), Scratch::default);
        Update {
            present,
            links,
            boundary: boundary.as_ref(),
            awake,
            tiles: stepped,
            outcomes,
            counts: counts.as_deref_mut().unwrap_or_default(),
            next: other,
            first: 0,
        }
        .run(kernel, generations, &mut scratches[..jobs]);
        std::mem::swap(present, other);
        for place in 0..self.stepped.len() {
            self.wake(self.stepped[place], self.outcomes[place].missing)?;
        }
        self.update_halo()?;
        // An empty tile that falls asleep is as good as none.
        for place in 0..self.stepped.len() {
            let tile = self.stepped[place];
            // An oscillator may reach into it in the middle of a pass.
            let is_visited = || {
                self.counts
                    .as_ref()
                    .is_some_and(|counts| counts[place].iter().any(|counts| counts.population > 0))
            };
            if self.outcomes[place].is_still_empty && !*self.awake[tile as usize].get_mut() && !is_visited() {
                self.relink(tile, NONE);
                self.by_place.remove(&self.links[tile as usize].place);
                self.free.push(tile);
            }
        }
        Ok(jobs - 1)
    }

    /// Brings the halo up to date with the tiles that were stepped.
    fn update_halo(&mut self) -> Result<()> {
        let mut halo = Vec::new();
        for index in 0..self.stepped.len() {
            let (Some(boundary), tile) = (&self.boundary, self.stepped[index] as usize) else { break };
            if !boundary.is_clear_of(self.links[tile].place) {
                halo.clear();
                boundary.list_halo_changes(
                    self.links[tile].place,
                    [&self.present[tile].0, &self.other[tile].0],
                    &mut halo,
                );
                self.flip(&halo)?;
            }
        }
        Ok(())
    }

    /// Flips cells in both generations, so that no pass takes that for a change of its own.
    fn flip(&mut self, cells: &[Cell]) -> Result<()> {
        let place_of = |&(x, y): &Cell| (x.div_euclid(WIDTH as i64), y.div_euclid(HEIGHT as i64));
        for cells in cells.chunk_by(|a, b| place_of(a) == place_of(b)) {
            let tile = self.tile_at(place_of(&cells[0]))?;
            for &(x, y) in cells {
                let (row, bit) = (y.rem_euclid(HEIGHT as i64) as usize, 1 << x.rem_euclid(WIDTH as i64));
                self.present[tile as usize].0[row] ^= bit;
                self.other[tile as usize].0[row] ^= bit;
            }
            self.wake(tile, ALL_AROUND)?;
        }
        Ok(())
    }

    /// Moves the tiles that are awake to `stepped`, in order.
    fn list_awake(&mut self) {
        self.stepped.clear();
        *self.awake[NONE as usize].get_mut() = false;
        for (first, tiles) in (0..).step_by(64).zip(self.awake.chunks_mut(64)) {
            let mut awake = tiles
                .iter_mut()
                .rev()
                .fold(0u64, |bits, awake| 2 * bits + u64::from(std::mem::take(awake.get_mut())));
            while awake != 0 {
                self.stepped.push(first + awake.trailing_zeros());
                awake &= awake - 1;
            }
        }
    }

    /// Wakes every tile that is not empty all round, as a pass of another length needs.
    pub fn wake_all(&mut self) -> Result<()> {
        let tiles: Vec<u32> = self.by_place.values().copied().collect();
        tiles.into_iter().try_for_each(|tile| self.wake(tile, reach(&self.present[tile as usize].0)))
    }

    pub fn to_tree(&self, editor: &mut Editor<'_>) -> Result<Tree> {
        self.tree_of(&self.present, editor)
    }

    /// The cells as they were before the last pass.
    pub fn to_earlier_tree(&self, editor: &mut Editor<'_>) -> Result<Tree> {
        self.tree_of(&self.other, editor)
    }

    fn tree_of(&self, cells: &[Rows], editor: &mut Editor<'_>) -> Result<Tree> {
        let mut tiles: Vec<(i64, i64, u32)> =
            self.by_place.iter().map(|(&(x, y), &tile)| (y, x, tile)).collect();
        tiles.sort_unstable();
        let (top, left) =
            (tiles.first().map_or(0, |tile| tile.0), tiles.iter().map(|tile| tile.1).min().unwrap_or(0));
        let corner = Point::new(&self.origin.x + left * WIDTH as i64, &self.origin.y + top * HEIGHT as i64);
        let mut builder = Builder::new(editor, &corner);
        for (y, x, tile) in tiles {
            let mut rows = cells[tile as usize].0;
            if let Some(boundary) = &self.boundary {
                rows.iter_mut().zip(boundary.mask((x, y))).for_each(|(row, inside)| *row &= inside);
            }
            let (x, y) = (x.abs_diff(left) * WIDTH as u64, y.abs_diff(top) * HEIGHT as u64);
            for (y, row) in (y..).zip(rows).filter(|&(_, row)| row != 0) {
                builder.add_cells(x, y, row as u32)?;
                builder.add_cells(x + 32, y, (row >> 32) as u32)?;
            }
        }
        builder.finish()
    }
}

fn beside((x, y): Cell, side: usize) -> Cell {
    (x + side as i64 % 3 - 1, y + side as i64 / 3 - 1)
}
