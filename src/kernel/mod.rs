//! Stepping 64×64 blocks of cells with the widest vectors that the processor has.
//!
//! Each lane of a vector holds one row of a different block. A row's neighbours above and below are
//! then whole vectors, and each generation drops the two rows that can no longer reach the result.

mod adder;
mod circuit;
mod lanes;
mod leaf;
mod logic;
mod simd;
mod synthesis;
#[cfg(test)]
mod tests;

use lanes::Lanes;
pub use leaf::{Block, Leaf};
use logic::{Logic, advance_life};
use simd::InstructionSet;
pub use simd::Simd;

use crate::rule::Rule;

/// The generations for which a block decides its central leaf.
pub const MAX_GENERATIONS: usize = 16;

const BLOCK_SIDE: usize = 2 * Leaf::SIDE;

/// One rule on one instruction set.
#[derive(Clone, Debug)]
pub struct Kernel {
    logic: Logic,
    simd: Simd,
}

impl Kernel {
    pub fn new(rule: &Rule, simd: Simd) -> Self {
        Self { logic: Logic::new(rule), simd }
    }

    /// Sets each of `centres` to the middle of its block, up to [`MAX_GENERATIONS`] later.
    /// `walls` is empty, or has for each block the cells that are always dead.
    pub fn step(
        &self,
        blocks: &[Block<'_>],
        walls: &[Block<'_>],
        generations: usize,
        centres: &mut [Leaf],
        scratch: &mut Scratch,
    ) {
        let job = Job { logic: &self.logic, blocks, walls, generations, centres, scratch };
        match self.simd.instruction_set() {
            // SAFETY: a `Simd` exists only for an instruction set that the processor has.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { job.run_avx512() },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { job.run_avx2() },
            _ => job.run::<2>(),
        }
    }
}

/// Working space that one thread keeps between calls.
#[derive(Default)]
pub struct Scratch(Vec<u64>);

impl Scratch {
    #[inline(always)]
    fn rows<const N: usize>(&mut self, count: usize) -> &mut [Lanes<N>] {
        const LINE: usize = 64;
        self.0.resize(self.0.len().max(count * N + LINE / size_of::<u64>()), 0);
        let skipped = self.0.as_ptr().addr().wrapping_neg() % LINE / size_of::<u64>();
        Lanes::from_words(&mut self.0[skipped..skipped + count * N])
    }
}

struct Job<'a> {
    logic: &'a Logic,
    blocks: &'a [Block<'a>],
    walls: &'a [Block<'a>],
    generations: usize,
    centres: &'a mut [Leaf],
    scratch: &'a mut Scratch,
}

impl Job<'_> {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vl")]
    fn run_avx512(self) {
        self.run::<8>();
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn run_avx2(self) {
        self.run::<4>();
    }

    #[inline(always)]
    fn run<const N: usize>(mut self) {
        for first in (0..self.blocks.len()).step_by(N) {
            // Some processors take twice as long over a wide vector, so a short tail gets a narrow one.
            if N > 2 && self.blocks.len() - first <= 2 {
                self.step_side_by_side::<2>(first);
            } else {
                self.step_side_by_side::<N>(first);
            }
        }
    }

    #[inline(always)]
    fn step_side_by_side<const N: usize>(&mut self, first: usize) {
        let circuit_rows = if let Logic::Circuit(circuit) = self.logic { circuit.scratch_rows() } else { 0 };
        let (blocks, scratch) =
            self.scratch.rows::<N>(2 * BLOCK_SIDE + circuit_rows).split_at_mut(2 * BLOCK_SIDE);
        let (rows, walls) = blocks.split_at_mut(BLOCK_SIDE);
        gather(&self.blocks[first..], rows);
        let walled = !self.walls.is_empty();
        if walled {
            gather(&self.walls[first..], walls);
        }
        for margin in MAX_GENERATIONS - self.generations..MAX_GENERATIONS {
            let rows = &mut rows[margin..BLOCK_SIDE - margin];
            match self.logic {
                Logic::Life => advance_life(rows),
                Logic::Totalistic(polynomial) => polynomial.advance(rows),
                Logic::Circuit(circuit) => circuit.advance(rows, scratch),
            }
            if walled {
                for (row, &wall) in rows.iter_mut().zip(&walls[margin..]) {
                    *row = *row & !wall;
                }
            }
        }
        for (lane, centre) in self.centres[first..].iter_mut().take(N).enumerate() {
            for y in 0..Leaf::SIDE {
                centre.0[y] = (rows[MAX_GENERATIONS + y].0[lane] >> MAX_GENERATIONS) as u32;
            }
        }
    }
}

/// Gives each of the first blocks a lane of `rows`.
#[inline(always)]
fn gather<const N: usize>(blocks: &[Block<'_>], rows: &mut [Lanes<N>]) {
    for (lane, [nw, ne, sw, se]) in blocks.iter().take(N).enumerate() {
        for y in 0..Leaf::SIDE {
            rows[y].0[lane] = u64::from(nw.0[y]) | u64::from(ne.0[y]) << 32;
            rows[Leaf::SIDE + y].0[lane] = u64::from(sw.0[y]) | u64::from(se.0[y]) << 32;
        }
    }
}
