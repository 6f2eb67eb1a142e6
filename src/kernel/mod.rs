//! Stepping strips of cells, 64 wide, with the widest vectors that the processor has.
//!
//! Each lane of a vector holds one row of a different strip. A row's neighbours above and below are
//! then whole vectors, and each generation drops the two rows that can no longer reach the result.

mod adder;
mod batch;
mod check;
mod circuit;
#[cfg(target_arch = "x86_64")]
mod compiler;
mod job;
mod lanes;
mod leaf;
mod logic;
mod simd;
mod stage;
mod synthesis;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use batch::{Batch, Blocks, Square, Squares, load_block};
pub use leaf::{Block, Leaf};
use logic::Logic;
use simd::InstructionSet;
pub use simd::Simd;
pub use stage::Scratch;
use stage::Stage;

use crate::rule::{Rule, Table};

/// The generations for which a block decides its central leaf.
pub const MAX_GENERATIONS: usize = 16;

const BLOCK_SIDE: usize = 2 * Leaf::SIDE;

/// One rule on one instruction set.
pub struct Kernel {
    logic: Logic,
    simd: Simd,
}

impl Kernel {
    pub fn new(rule: &Rule, simd: Simd) -> Self {
        if rule.is_life() {
            return Self { logic: Logic::Life, simd };
        }
        Self::first_correct(Logic::generated(rule.table(), simd), rule.table(), simd)
    }

    /// Generated code runs on processors that it was never tested on, so it must prove itself first.
    fn first_correct(candidates: impl Iterator<Item = Logic>, table: &Table, simd: Simd) -> Self {
        let correct =
            candidates.map(|logic| Self { logic, simd }).find(|kernel| check::computes(kernel, table));
        correct.unwrap_or_else(|| Self { logic: Logic::Table(Box::new(*table)), simd })
    }

    /// Advances every strip of `batch` by `generations`.
    pub fn step<B: Batch>(&self, batch: &mut B, generations: usize, scratch: &mut Scratch) {
        let stage = Stage { logic: &self.logic, batch, generations, scratch };
        match self.simd.instruction_set() {
            // SAFETY: a `Simd` exists only for an instruction set that the processor has.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { x86::step_avx512(stage) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { x86::step_avx2::<4, B>(stage) },
            _ => stage.run::<2, 2>(stage::transpose, |job| job.run_portably()),
        }
    }
}
