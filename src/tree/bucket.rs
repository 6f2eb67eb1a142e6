//! One bucket of a table's hash index. Threads add to it without a lock.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::region::Plain;

const WAYS: u32 = 6;
const TAG_BITS: u32 = 10;
const COUNT_SHIFT: u32 = WAYS * TAG_BITS;
/// The lowest bit of every tag.
const LOW_BITS: u64 = 0x0004_0100_4010_0401;
const HIGH_BITS: u64 = LOW_BITS << (TAG_BITS - 1);

/// Six slot numbers, and ten bits of each one's hash, so that a look-up rarely reads a wrong node.
#[repr(C, align(32))]
pub struct Bucket {
    header: AtomicU64,
    slots: [AtomicU32; WAYS as usize],
}

// SAFETY: it holds only integers.
unsafe impl Plain for Bucket {}

/// A bucket's tags, and above them its count, at one moment.
#[derive(Clone, Copy)]
pub struct Header(u64);

/// Never 0, which marks a way as free.
#[inline]
fn tag(hash: u64) -> u64 {
    (hash & ((1 << TAG_BITS) - 1)).max(1)
}

impl Header {
    #[inline]
    fn count(self) -> u32 {
        (self.0 >> COUNT_SHIFT) as u32
    }

    #[inline]
    pub fn is_full(self) -> bool {
        self.count() == WAYS
    }

    /// A set bit within each way whose tag is that of `hash`.
    #[inline]
    pub fn matches(self, hash: u64) -> u64 {
        let differences = self.0 ^ (tag(hash) * LOW_BITS);
        let rest = HIGH_BITS - LOW_BITS;
        !((differences & rest).wrapping_add(rest) | differences) & HIGH_BITS
    }

    #[inline]
    fn with(self, hash: u64) -> u64 {
        (self.0 | tag(hash) << (self.count() * TAG_BITS)) + (1 << COUNT_SHIFT)
    }
}

impl Bucket {
    #[inline]
    pub fn header(&self) -> Header {
        Header(self.header.load(Relaxed))
    }

    /// The slot of the first of `matches`. It is 0 if there is none, or it is still being added.
    #[inline]
    pub fn first(&self, matches: u64) -> u32 {
        let way = (matches | 1 << (COUNT_SHIFT - 1)).trailing_zeros() / TAG_BITS;
        let slot = self.slots[way as usize].load(Acquire);
        std::hint::select_unpredictable(matches == 0, 0, slot)
    }

    /// Adds `slot`, unless the bucket has changed since it was `seen`, not full.
    #[inline]
    pub fn try_add(&self, seen: Header, hash: u64, slot: u32) -> bool {
        let won = self.header.compare_exchange(seen.0, seen.with(hash), Relaxed, Relaxed).is_ok();
        if won {
            // Release: whoever reads this number also sees the node that was written to the slot.
            self.slots[seen.count() as usize].store(slot, Release);
        }
        won
    }
}
