//! Building a tree from cells that arrive row by row, in memory proportional to one band of leaves.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::{Full, Id, LEAF_LEVEL, Store, Tree};
use crate::geometry::Point;
use crate::kernel::Leaf;

const SIDE: u64 = Leaf::SIDE as u64;

/// Part of one row of one leaf.
#[derive(Clone, Copy, Default)]
struct Word {
    column: u64,
    row: u32,
    cells: u32,
}

/// The nodes of one level that lie side by side, each with its column, left to right.
#[derive(Default)]
struct Band {
    row: u64,
    nodes: Vec<(u64, Id)>,
}

/// Takes live cells from the top row down, at places counted from a corner and below 2^62.
pub struct Builder<'a> {
    store: &'a mut Store,
    /// The top-left cell of the leaf that holds the corner, and the corner's place within that leaf.
    origin: Point,
    inset: (u64, u64),
    /// The row of leaves being filled.
    row: u64,
    words: Vec<Word>,
    /// For each level from the leaves up, a band that waits for the one below it.
    waiting: Vec<Band>,
}

impl<'a> Builder<'a> {
    pub fn new(store: &'a mut Store, corner: &Point) -> Self {
        let offset = Tree::corner(Tree::EMPTY.level).to(corner);
        let inset = |offset: &BigInt| offset.mod_floor(&SIDE.into()).to_u64().unwrap_or(0);
        let inset = (inset(&offset.x), inset(&offset.y));
        let origin = Point::new(inset.0, inset.1).to(corner);
        Self { store, origin, inset, row: 0, words: Vec::new(), waiting: Vec::new() }
    }

    /// Brings `length` cells to life, from (`x`, `y`) rightwards.
    #[inline]
    pub fn add_run(&mut self, mut x: u64, y: u64, mut length: u64) -> Result<(), Full> {
        if length > SIDE
            && (length / SIDE).saturating_mul(size_of::<Word>() as u64) > self.word_bytes_allowed() as u64
        {
            return Err(Full);
        }
        while length > SIDE {
            self.add_cells(x, y, u32::MAX)?;
            (x, length) = (x + SIDE, length - SIDE);
        }
        self.add_cells(x, y, ((1u64 << length) - 1) as u32)
    }

    /// Brings the cell at (`x + i`, `y`) to life for each set bit `i` of `cells`.
    #[inline]
    pub fn add_cells(&mut self, x: u64, y: u64, cells: u32) -> Result<(), Full> {
        let (x, y) = (x + self.inset.0, y + self.inset.1);
        if y / SIDE != self.row {
            debug_assert!(y / SIDE > self.row, "rows must come from the top down");
            self.finish_row()?;
            self.row = y / SIDE;
        }
        let (column, row, wide) = (x / SIDE, (y % SIDE) as u32, u64::from(cells) << (x % SIDE));
        match self.words.last_mut() {
            Some(last) if last.column == column && last.row == row => last.cells |= wide as u32,
            _ => self.push(Word { column, row, cells: wide as u32 })?,
        }
        self.push(Word { column: column + 1, row, cells: (wide >> SIDE) as u32 })
    }

    #[inline]
    fn push(&mut self, word: Word) -> Result<(), Full> {
        if word.cells != 0 {
            if self.words.len() == self.words.capacity() {
                self.make_room_for_words()?;
            }
            self.words.push(word);
        }
        Ok(())
    }

    /// Doubling, sorting and the bands made from the words each need as much again.
    fn word_bytes_allowed(&self) -> usize {
        self.store.spare_bytes().max(1 << 20) / 4
    }

    #[cold]
    fn make_room_for_words(&mut self) -> Result<(), Full> {
        if size_of_val(self.words.as_slice()) > self.word_bytes_allowed() {
            return Err(Full);
        }
        self.words.try_reserve(1).map_err(|_| Full)
    }

    fn finish_row(&mut self) -> Result<(), Full> {
        self.words.sort_by_key(|word| word.column);
        let mut nodes = Vec::new();
        for words in self.words.chunk_by(|a, b| a.column == b.column) {
            let mut leaf = Leaf::EMPTY;
            for word in words {
                leaf.0[word.row as usize] |= word.cells;
            }
            nodes.push((words[0].column, self.store.add_leaf(&leaf)?));
        }
        self.words.clear();
        self.add_band(0, Band { row: self.row, nodes })
    }

    /// Adds a band `height` levels above the leaves, and passes up whatever that completes.
    fn add_band(&mut self, height: usize, band: Band) -> Result<(), Full> {
        if band.nodes.is_empty() {
            return Ok(());
        }
        if height == self.waiting.len() {
            self.waiting.push(Band::default());
        }
        let earlier = std::mem::take(&mut self.waiting[height]);
        let parents = if !earlier.nodes.is_empty() && earlier.row / 2 == band.row / 2 {
            self.parents(&[earlier, band])?
        } else {
            self.waiting[height] = band;
            self.parents(&[earlier])?
        };
        self.add_band(height + 1, parents)
    }

    /// The band of parents of one band, or of two that share them.
    fn parents(&mut self, bands: &[Band]) -> Result<Band, Full> {
        let mut rests: Vec<&[(u64, Id)]> = bands.iter().map(|band| band.nodes.as_slice()).collect();
        let mut nodes = Vec::new();
        while let Some(column) = rests.iter().filter_map(|rest| rest.first()).map(|node| node.0 / 2).min() {
            let mut children = [Id::EMPTY; 4];
            for (band, rest) in bands.iter().zip(&mut rests) {
                while let [(x, id), others @ ..] = *rest
                    && x / 2 == column
                {
                    children[(band.row % 2 * 2 + x % 2) as usize] = *id;
                    *rest = others;
                }
            }
            nodes.push((column, self.store.join(children)?));
        }
        Ok(Band { row: bands[0].row / 2, nodes })
    }

    pub fn finish(mut self) -> Result<Tree, Full> {
        self.finish_row()?;
        let mut height = 0;
        while height < self.waiting.len() {
            let band = std::mem::take(&mut self.waiting[height]);
            if let (0, &[(0, root)]) = (band.row, band.nodes.as_slice())
                && height > 0
                && height + 1 == self.waiting.len()
            {
                let level = LEAF_LEVEL + height as u32;
                return self.store.shift(Tree { root, level }, &Tree::corner(level).to(&self.origin));
            }
            let parents = self.parents(&[band])?;
            height += 1;
            self.add_band(height, parents)?;
        }
        Ok(Tree::EMPTY)
    }
}
