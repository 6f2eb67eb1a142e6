//! Stepping strips of cells, 64 wide, with the widest vectors that the processor has.
//!
//! Each lane of a vector holds one row of a different strip. A row's neighbours above and below are
//! then whole vectors, and each generation drops the two rows that can no longer reach the result.

mod adder;
mod batch;
mod circuit;
mod lanes;
mod leaf;
mod logic;
mod simd;
mod synthesis;
#[cfg(test)]
mod tests;

pub use batch::{Batch, Blocks, Square, Squares, load_block};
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

    /// Advances every strip of `batch` by `generations`.
    pub fn step<B: Batch>(&self, batch: &mut B, generations: usize, scratch: &mut Scratch) {
        match self.simd.instruction_set() {
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => self.step_with::<8, B>(batch, generations, scratch, |job| {
                // SAFETY: a `Simd` exists only for an instruction set that the processor has.
                unsafe { job.run_avx512() }
            }),
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => self.step_with::<4, B>(batch, generations, scratch, |job| {
                // SAFETY: as above.
                unsafe { job.run_avx2() }
            }),
            _ => self.step_with::<2, B>(batch, generations, scratch, |job| job.run_portably()),
        }
    }

    fn step_with<const N: usize, B: Batch>(
        &self,
        batch: &mut B,
        generations: usize,
        scratch: &mut Scratch,
        run: fn(Job<'_, N>),
    ) {
        for first in (0..batch.len()).step_by(N) {
            // Some processors take twice as long over a wide vector, so a short tail gets a narrow one.
            if N == 4 && batch.len() - first <= 2 {
                self.step_side_by_side::<2, B>(batch, first, generations, scratch, |job| job.run_portably());
            } else {
                self.step_side_by_side(batch, first, generations, scratch, run);
            }
        }
    }

    fn step_side_by_side<const N: usize, B: Batch>(
        &self,
        batch: &mut B,
        first: usize,
        generations: usize,
        scratch: &mut Scratch,
        run: fn(Job<'_, N>),
    ) {
        let circuit_rows = if let Logic::Circuit(circuit) = &self.logic { circuit.scratch_rows() } else { 0 };
        let (strips, scratch) = scratch.rows::<N>(2 * BLOCK_SIDE + circuit_rows).split_at_mut(2 * BLOCK_SIDE);
        let (rows, walls) = strips.split_at_mut(BLOCK_SIDE);
        let (lanes, mut walled) = (N.min(batch.len() - first), false);
        for lane in 0..lanes {
            batch.load(first + lane, |y, row| rows[y].0[lane] = row);
            walled = batch.load_walls(first + lane, |y, row| walls[y].0[lane] = row);
        }
        let needed = batch.margin() - generations..batch.rows() - (batch.margin() - generations);
        let walls = walled.then(|| &walls[needed.clone()]);
        run(Job { logic: &self.logic, rows: &mut rows[needed], walls, generations, scratch });
        for lane in 0..lanes {
            batch.store(first + lane, |y| rows[y].0[lane]);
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

/// `N` strips side by side. Each generation leaves one row fewer at the top and at the bottom.
struct Job<'a, const N: usize> {
    logic: &'a Logic,
    rows: &'a mut [Lanes<N>],
    walls: Option<&'a [Lanes<N>]>,
    generations: usize,
    scratch: &'a mut [Lanes<N>],
}

impl<const N: usize> Job<'_, N> {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vl")]
    fn run_avx512(self) {
        self.run();
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn run_avx2(self) {
        self.run();
    }

    #[inline(never)]
    fn run_portably(self) {
        self.run();
    }

    #[inline(always)]
    fn run(self) {
        let height = self.rows.len();
        for margin in 0..self.generations {
            let rows = &mut self.rows[margin..height - margin];
            match self.logic {
                Logic::Life => advance_life(rows),
                Logic::Totalistic(polynomial) => polynomial.advance(rows),
                Logic::Circuit(circuit) => circuit.advance(rows, self.scratch),
            }
            for (row, &wall) in rows.iter_mut().zip(self.walls.map_or(&[][..], |walls| &walls[margin..])) {
                *row = *row & !wall;
            }
        }
    }
}
