//! The shapes of work that the kernel takes: strips of rows, 64 cells wide.

use super::leaf::{Block, Leaf};
use super::{BLOCK_SIDE, MAX_GENERATIONS};

/// Strips to step side by side.
pub trait Batch {
    fn len(&self) -> usize;

    /// The rows of a strip: an even number, at most 64.
    fn rows(&self) -> usize;

    /// The rows at the top and at the bottom whose future nobody wants. At least the generations.
    fn margin(&self) -> usize;

    /// Passes each row of a strip to `put`, with its number.
    fn load(&self, strip: usize, put: impl FnMut(usize, u64));

    /// Like [`Batch::load`], for the cells that are always dead. False if no strip has any.
    fn load_walls(&self, _strip: usize, _put: impl FnMut(usize, u64)) -> bool {
        false
    }

    /// Takes the result, whose rows `get` gives by the same numbers.
    fn store(&mut self, strip: usize, get: impl Fn(usize) -> u64);
}

/// 64×64 blocks, of which only the central leaf is wanted.
pub struct Blocks<'a> {
    pub cells: &'a [Block<'a>],
    /// Empty, or one for each block.
    pub walls: &'a [Block<'a>],
    pub centres: &'a mut [Leaf],
}

#[inline(always)]
pub fn load_block([nw, ne, sw, se]: Block<'_>, mut put: impl FnMut(usize, u64)) {
    for y in 0..Leaf::SIDE {
        put(y, u64::from(nw.0[y]) | u64::from(ne.0[y]) << 32);
        put(Leaf::SIDE + y, u64::from(sw.0[y]) | u64::from(se.0[y]) << 32);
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
    fn load(&self, strip: usize, put: impl FnMut(usize, u64)) {
        load_block(self.cells[strip], put);
    }

    #[inline(always)]
    fn load_walls(&self, strip: usize, put: impl FnMut(usize, u64)) -> bool {
        self.walls.get(strip).map(|&walls| load_block(walls, put)).is_some()
    }

    #[inline(always)]
    fn store(&mut self, strip: usize, get: impl Fn(usize) -> u64) {
        for (y, row) in self.centres[strip].0.iter_mut().enumerate() {
            *row = (get(MAX_GENERATIONS + y) >> MAX_GENERATIONS) as u32;
        }
    }
}

/// A 64×64 square, a word to a row.
pub type Square = [u64; BLOCK_SIDE];

/// Squares stepped in place. After n generations the n cells nearest each side mean nothing.
pub struct Squares<'a> {
    pub squares: &'a mut [Square],
    pub generations: usize,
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
        self.generations
    }

    #[inline(always)]
    fn load(&self, strip: usize, mut put: impl FnMut(usize, u64)) {
        self.squares[strip].iter().enumerate().for_each(|(y, &row)| put(y, row));
    }

    #[inline(always)]
    fn store(&mut self, strip: usize, get: impl Fn(usize) -> u64) {
        self.squares[strip] = std::array::from_fn(get);
    }
}
