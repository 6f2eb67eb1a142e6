//! A vector of 64-bit words, written so that the compiler maps it to one register.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A row of cells, or something that stands for one.
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// Each cell's neighbour to the west.
    fn west(self) -> Self;

    /// Each cell's neighbour to the east.
    fn east(self) -> Self;
}

/// The same row of `N` different blocks. Lanes never mix, so one source serves every instruction set.
#[derive(Clone, Copy, bytemuck::TransparentWrapper)]
#[repr(transparent)]
pub struct Lanes<const N: usize>(pub [u64; N]);

impl<const N: usize> Lanes<N> {
    #[inline(always)]
    pub fn from_words(words: &mut [u64]) -> &mut [Self] {
        bytemuck::TransparentWrapper::wrap_slice_mut(words.as_chunks_mut::<N>().0)
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        for lane in 0..N {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl<const N: usize> Bits for Lanes<N> {
    #[inline(always)]
    fn west(self) -> Self {
        self.zip(self, |row, _| row << 1)
    }

    #[inline(always)]
    fn east(self) -> Self {
        self.zip(self, |row, _| row >> 1)
    }
}

macro_rules! bitwise {
    ($name:ident, $method:ident) => {
        impl<const N: usize> $name for Lanes<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    };
}
bitwise!(BitAnd, bitand);
bitwise!(BitOr, bitor);
bitwise!(BitXor, bitxor);

impl<const N: usize> Not for Lanes<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.zip(self, |row, _| !row)
    }
}
