//! The bottom of the recursion: from the leaves of 64×64 blocks, through the kernel, to new leaves.

use super::gliders::{PERIOD, northbound};
use super::worker::{Pair, lend};
use crate::kernel::{Block, Blocks, Kernel, Leaf, MAX_GENERATIONS, Scratch, Square, Squares, load_block};
use crate::tree::{Full, Id, Interner, Quad, Store, walled};

/// Blocks between two batches of leaf look-ups.
const BATCH: usize = 64;

/// Blocks in one call of the kernel. The next call's leaves are fetched meanwhile.
const GROUP: usize = 8;

const NO_BLOCK: Block<'static> = [&Leaf::EMPTY; 4];

pub struct BlockStepper<'a> {
    store: &'a Store,
    kernel: &'a Kernel,
    leaves: Vec<Leaf>,
    squares: Vec<Square>,
    scratch: Scratch,
}

impl<'a> BlockStepper<'a> {
    pub fn new(store: &'a Store, kernel: &'a Kernel) -> Self {
        Self { store, kernel, leaves: Vec::new(), squares: Vec::new(), scratch: Scratch::default() }
    }

    /// Sets each of `centres` to the middle of its block, `generations` later.
    pub fn centres(
        &mut self,
        interner: &mut Interner<'_>,
        blocks: &[Quad],
        generations: usize,
        centres: &mut [Id],
    ) -> Result<(), Full> {
        self.prefetch(blocks);
        lend(&mut self.leaves, blocks.len().min(BATCH));
        for (start, centres) in (0..).step_by(BATCH).zip(centres.chunks_mut(BATCH)) {
            let mut any_walls = false;
            for first in (0..centres.len()).step_by(GROUP) {
                let (group, later) = blocks[start + first..].split_at(GROUP.min(centres.len() - first));
                self.prefetch(later);
                any_walls |= self.step_group(group, generations, first);
            }
            interner.leaves(&self.leaves[..centres.len()], centres)?;
            if any_walls {
                self.restore_walls(interner, &blocks[start..], centres)?;
            }
        }
        Ok(())
    }

    /// The same for blocks in two layers. They are stepped as one, and the result is shared out afresh.
    pub fn layered_centres(
        &mut self,
        interner: &mut Interner<'_>,
        blocks: &[[Quad; 2]],
        generations: usize,
        centres: &mut [Pair],
    ) -> Result<(), Full> {
        blocks.as_flattened().as_flattened().iter().for_each(|&leaf| self.store.prefetch_leaf(leaf));
        // Only the full time is worth a look at where the gliders go.
        let look = if generations == MAX_GENERATIONS { PERIOD } else { 0 };
        let leaves = lend(&mut self.leaves, 2 * blocks.len());
        self.squares.resize(2 * GROUP, [0; 64]);
        for (group, leaves) in blocks.chunks(GROUP).zip(leaves.as_chunks_mut::<2>().0.chunks_mut(GROUP)) {
            let (starts, squares) = self.squares[..2 * group.len()].split_at_mut(group.len());
            for ((start, square), &[first, second]) in starts.iter_mut().zip(squares.iter_mut()).zip(group) {
                load_block(self.store.block(first), start);
                load_block(self.store.block(second), square);
                start.iter_mut().zip(square.iter()).for_each(|(row, other)| *row |= other);
                *square = *start;
            }
            self.kernel.step(&mut Squares { squares, margin: PERIOD }, look, &mut self.scratch);
            for ((start, square), [_, north]) in starts.iter().zip(squares.iter()).zip(leaves.iter_mut()) {
                *north = if look > 0 { northbound(start, square) } else { Leaf::EMPTY };
            }
            self.kernel.step(
                &mut Squares { squares, margin: MAX_GENERATIONS },
                generations - look,
                &mut self.scratch,
            );
            for (square, [Leaf(rest), Leaf(north)]) in squares.iter().zip(leaves) {
                for y in 0..Leaf::SIDE {
                    let cells = (square[MAX_GENERATIONS + y] >> MAX_GENERATIONS) as u32;
                    (rest[y], north[y]) = (cells & !north[y], cells & north[y]);
                }
            }
        }
        interner.leaves(leaves, centres.as_flattened_mut())
    }

    /// One generation.
    pub fn step_square(&mut self, square: &mut Square) {
        self.kernel.step(
            &mut Squares { squares: std::slice::from_mut(square), margin: 1 },
            1,
            &mut self.scratch,
        );
    }

    #[inline]
    fn prefetch(&self, blocks: &[Quad]) {
        for &leaf in blocks[..GROUP.min(blocks.len())].as_flattened() {
            self.store.prefetch_leaf(leaf);
        }
    }

    /// Fills the leaves from `first` on. True if the group has walls.
    #[inline]
    fn step_group(&mut self, group: &[Quad], generations: usize, first: usize) -> bool {
        let has_walls = group.as_flattened().iter().fold(false, |any, leaf| any | leaf.is_walled());
        let (mut cells, mut walls) = ([NO_BLOCK; GROUP], [NO_BLOCK; GROUP]);
        for (place, &block) in group.iter().enumerate() {
            if has_walls {
                [cells[place], walls[place]] = self.cells_and_walls(block);
            } else {
                cells[place] = self.store.block(block);
            }
        }
        let (cells, walls) = (&cells[..group.len()], &walls[..if has_walls { group.len() } else { 0 }]);
        let centres = &mut self.leaves[first..first + group.len()];
        if generations == 0 {
            centres.iter_mut().zip(cells).for_each(|(centre, &block)| *centre = Leaf::centre_of(block));
        } else {
            self.kernel.step(&mut Blocks { cells, walls, centres }, generations, &mut self.scratch);
        }
        has_walls
    }

    fn cells_and_walls(&self, block: Quad) -> [Block<'a>; 2] {
        let parts = block
            .map(|leaf| if leaf.is_walled() { self.store.children(leaf) } else { walled(leaf, Id::EMPTY) });
        [0, 1].map(|part| self.store.block(parts.map(|parts| parts[part])))
    }

    /// Walls never move, so a result has the middle of its block's.
    fn restore_walls(
        &self,
        interner: &mut Interner<'_>,
        blocks: &[Quad],
        centres: &mut [Id],
    ) -> Result<(), Full> {
        for (centre, &block) in
            centres.iter_mut().zip(blocks).filter(|(_, block)| block.iter().any(|leaf| leaf.is_walled()))
        {
            let mut walls = [Id::EMPTY];
            interner.leaves(&[Leaf::centre_of(self.cells_and_walls(block)[1])], &mut walls)?;
            if !walls[0].is_empty() {
                interner.branches(&[walled(*centre, walls[0])], std::slice::from_mut(centre))?;
            }
        }
        Ok(())
    }
}
