//! The bottom of the layered recursion, where northbound gliders move to the second layer.

use super::gliders::{PERIOD, northbound};
use crate::engine::hashlife::base_case::GROUP;
use crate::engine::hashlife::batching::Setup;
use crate::engine::hashlife::worker::prefix;
use crate::kernel::{Leaf, MAX_GENERATIONS, Scratch, Square, Squares, load_block};
use crate::store::{Full, Id, Interner, Quad};

/// The same square in two layers.
pub type Pair = [Id; 2];

#[derive(Default)]
pub struct LayeredBaseCase {
    leaves: Vec<Leaf>,
    squares: Vec<Square>,
    pub scratch: Scratch,
}

impl LayeredBaseCase {
    /// Sets each of `centres` to the middle of its block, `generations` later. The layers are stepped as one, and
    /// the result is divided afresh.
    pub fn centres(
        &mut self,
        Setup { store, kernel, .. }: &Setup<'_>,
        interner: &mut Interner<'_>,
        blocks: &[[Quad; 2]],
        generations: usize,
        centres: &mut [Pair],
    ) -> Result<(), Full> {
        blocks.as_flattened().as_flattened().iter().for_each(|&leaf| store.prefetch_leaf(leaf));
        // Only the full time is worth a look at where the gliders go.
        let look = if generations == MAX_GENERATIONS { PERIOD } else { 0 };
        let leaves = prefix(&mut self.leaves, 2 * blocks.len());
        self.squares.resize(2 * GROUP, [0; 64]);
        for (group, leaves) in blocks.chunks(GROUP).zip(leaves.as_chunks_mut::<2>().0.chunks_mut(GROUP)) {
            let (starts, squares) = self.squares[..2 * group.len()].split_at_mut(group.len());
            for ((start, square), &[first, second]) in starts.iter_mut().zip(squares.iter_mut()).zip(group) {
                load_block(store.block(first), start);
                load_block(store.block(second), square);
                start.iter_mut().zip(square.iter()).for_each(|(row, other)| *row |= other);
                *square = *start;
            }
            kernel.step(&mut Squares { squares, margin: PERIOD }, look, &mut self.scratch);
            for ((start, square), [_, north]) in starts.iter().zip(squares.iter()).zip(leaves.iter_mut()) {
                *north = if look > 0 { northbound(start, square) } else { Leaf::EMPTY };
            }
            kernel.step(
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
}
