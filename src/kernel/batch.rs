//! The shapes of work that the kernel takes: strips of rows, 64 cells wide.

use super::count::Counts;
use super::leaf::{Block, Leaf};

/// The generations for which a block decides its central leaf.
pub const MAX_GENERATIONS: usize = 16;

pub const BLOCK_SIDE: usize = 2 * Leaf::SIDE;

/// Strips to step side by side.
pub trait Batch {
    fn len(&self) -> usize;

    /// The rows of a strip: a multiple of 4, at most 64.
    fn rows(&self) -> usize;

    /// The rows at the top and at the bottom whose future nobody wants. At least the generations.
    fn margin(&self) -> usize;

    /// Writes a strip to the top of `rows`.
    fn load(&self, strip: usize, rows: &mut Square);

    /// Like [`Batch::load`], for the cells that are always dead; true if there may be some. It may
    /// write nothing only if no strip has any.
    fn load_walls(&self, _strip: usize, _rows: &mut Square) -> bool {
        false
    }

    /// Whether each generation is to be counted. There must then be at most 32 rows between the margins.
    fn is_counted(&self) -> bool {
        false
    }

    /// Like [`Batch::load`], for the cells that count.
    fn load_counted(&self, _strip: usize, _rows: &mut Square) {}

    /// Takes the counts of a generation. The first that is made is number 0.
    fn store_counts(&mut self, _strip: usize, _generation: usize, _counts: Counts) {}

    /// Takes the result, in the same place. Its margins mean nothing.
    fn store(&mut self, strip: usize, rows: &Square);
}

/// 64×64 blocks, of which only the central leaf is wanted.
pub struct Blocks<'a> {
    pub cells: &'a [Block<'a>],
    /// Empty, or one for each block.
    pub walls: &'a [Block<'a>],
    pub centres: &'a mut [Leaf],
}

#[inline(always)]
pub fn load_block([nw, ne, sw, se]: Block<'_>, rows: &mut Square) {
    for (rows, (west, east)) in rows.as_chunks_mut::<{ Leaf::SIDE }>().0.iter_mut().zip([(nw, ne), (sw, se)])
    {
        for (y, row) in rows.iter_mut().enumerate() {
            *row = u64::from(west.0[y]) | u64::from(east.0[y]) << 32;
        }
    }
}

impl Batch for Blocks<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        BLOCK_SIDE
    }

    #[inline(always)]
    fn margin(&self) -> usize {
        MAX_GENERATIONS
    }

    #[inline(always)]
    fn load(&self, strip: usize, rows: &mut Square) {
        load_block(self.cells[strip], rows);
    }

    #[inline(always)]
    fn load_walls(&self, strip: usize, rows: &mut Square) -> bool {
        self.walls.get(strip).map(|&walls| load_block(walls, rows)).is_some()
    }

    #[inline(always)]
    fn store(&mut self, strip: usize, rows: &Square) {
        for (y, row) in self.centres[strip].0.iter_mut().enumerate() {
            *row = (rows[MAX_GENERATIONS + y] >> MAX_GENERATIONS) as u32;
        }
    }
}

/// A 64×64 square, a word to a row.
pub type Square = [u64; BLOCK_SIDE];

/// Squares stepped in place. After n generations the n cells nearest each side mean nothing.
pub struct Squares<'a> {
    pub squares: &'a mut [Square],
    /// See [`Batch::margin`].
    pub margin: usize,
}

impl Batch for Squares<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.squares.len()
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        BLOCK_SIDE
    }

    #[inline(always)]
    fn margin(&self) -> usize {
        self.margin
    }

    #[inline(always)]
    fn load(&self, strip: usize, rows: &mut Square) {
        *rows = self.squares[strip];
    }

    #[inline(always)]
    fn store(&mut self, strip: usize, rows: &Square) {
        self.squares[strip] = *rows;
    }
}
