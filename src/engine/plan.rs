//! How one recursion covers any number of generations.
//!
//! To go N generations, level `k` needs only two paces: its full 2^(k-2), and N mod 2^(k-2). A full
//! result lives in its node. A partial one lives in a *memo*: a node whose children are the square and
//! the number of generations. Memos share the store, its budget and its collector with the squares.

use num_bigint::BigUint;

use crate::kernel::MAX_GENERATIONS;
use crate::tree::{Full, Id, Quad, Store, memo, number};

/// How far a square of level `k` goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// No time passes.
    Still,
    /// N mod 2^(k-2) generations, which is not 0.
    Partial,
    /// 2^(k-2) generations.
    Full,
}

pub struct Plan {
    /// For each `i`, N mod 2^i as a node: a list of its set bits, or empty for 0.
    remainders: Vec<Id>,
    block_generations: usize,
}

impl Plan {
    /// A plan for a root of `level`, where `generations` is below 2^(level-2).
    pub fn new(store: &mut Store, generations: &BigUint, level: u32) -> Result<Self, Full> {
        let mut remainders = vec![Id::EMPTY];
        for bit in 0..level {
            let lower = remainders[bit as usize];
            let set = generations.bit(bit.into());
            remainders.push(if set { store.join(number(bit, lower))? } else { lower });
        }
        let low_bits = generations.iter_u32_digits().next().unwrap_or(0);
        Ok(Self { remainders, block_generations: low_bits as usize % MAX_GENERATIONS })
    }

    #[inline]
    fn remainder(&self, level: u32) -> Id {
        self.remainders[level as usize - 2]
    }

    /// The paces of the sub-squares of a square of `level`, in the first half of its time and the second.
    #[inline]
    pub fn halves(&self, level: u32, pace: Pace) -> [Pace; 2] {
        if pace != Pace::Partial {
            return [pace; 2];
        }
        let (whole, rest) = (self.remainder(level), self.remainder(level - 1));
        [
            if whole == rest { Pace::Still } else { Pace::Full },
            if rest.is_empty() { Pace::Still } else { Pace::Partial },
        ]
    }

    /// The children of the memo for `square` at the partial pace. Nothing comes of nothing.
    #[inline]
    pub fn memo(&self, square: Id, level: u32) -> Quad {
        if square.is_empty() { [Id::EMPTY; 4] } else { memo(square, self.remainder(level)) }
    }

    /// The generations of a square of `level` at the partial pace, as a node; empty at any other.
    pub fn number(&self, level: u32, pace: Pace) -> Id {
        if pace == Pace::Partial { self.remainder(level) } else { Id::EMPTY }
    }

    /// The generations that the kernel runs at `pace`.
    pub fn block_generations(&self, pace: Pace) -> usize {
        if pace == Pace::Full { MAX_GENERATIONS } else { self.block_generations }
    }
}
