//! One tile: 48×32 cells, a word to a row.
//!
//! With a margin of eight cells from its neighbours it is 64 cells wide, which is what the kernel steps, and
//! good for eight generations.

/// The generations in one pass. A tile whose period divides this counts as settled.
pub const PASS: usize = 8;
pub const WIDTH: usize = 64 - 2 * PASS;
pub const HEIGHT: usize = 32;
pub const COLUMNS: u64 = (1 << WIDTH) - 1;

/// The tile that stands for every missing one. It stays empty.
pub const NONE: u32 = 0;

/// One generation of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Rows(pub [u64; HEIGHT]);

#[derive(Clone, Copy, Default)]
pub struct Links {
    /// The 3×3 tiles that have this one in the middle, in reading order.
    pub around: [u32; 9],
    pub place: (i64, i64),
}
