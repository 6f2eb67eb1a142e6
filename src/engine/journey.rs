//! The state of one step, which outlasts interruptions.

use num_bigint::BigUint;

use super::cycle::CycleWatch;
use super::pilot::Pilot;
use crate::tree::Root;

/// A doubling of the stride that needs fewer results than this costs next to nothing.
const CHEAP_DOUBLING: u64 = 3000;

/// Cells on their way through a step.
pub struct Journey {
    pub(super) root: Root,
    pub(super) done: BigUint,
    pub(super) total: BigUint,
    /// The longest stride that memory and patience have been found to allow.
    pub(super) longest: BigUint,
    pub(super) watch: CycleWatch,
    /// Chosen when the first stride starts.
    pub(super) pilot: Option<Pilot>,
    /// Where the present series of doubling strides began.
    pub(super) base: BigUint,
    /// The doublings that the last stride made.
    doublings: u64,
}

impl Journey {
    pub fn new(root: Root, generations: BigUint) -> Self {
        let (done, base, watch) = Default::default();
        Self {
            root,
            done,
            longest: generations.clone(),
            total: generations,
            watch,
            pilot: None,
            base,
            doublings: 1,
        }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The generations that the root has gone so far.
    pub fn done(&self) -> &BigUint {
        &self.done
    }

    pub fn has_arrived(&self) -> bool {
        self.done == self.total
    }

    pub fn left(&self) -> BigUint {
        &self.total - &self.done
    }

    /// As long as all before it, and at least `first`. Far out, where each doubling costs next to
    /// nothing, that would make thousands of strides, so there one stride makes many doublings.
    pub(super) fn next_stride(&mut self, first: usize, last_results: u64) -> BigUint {
        let bits = (&self.done - &self.base).bits();
        let is_cheap = bits > 64 && last_results < CHEAP_DOUBLING * self.doublings;
        self.doublings = if is_cheap { bits / 2 } else { 1 };
        let stride = BigUint::from(1u8) << (bits + self.doublings).saturating_sub(2);
        stride.max(first.into()).min(self.longest.clone()).min(self.left())
    }
}
