//! Rule files, cell by cell. Only a cell beside one that changed is looked at again, and the file is asked
//! about each neighbourhood about once.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::packing::SIDE;
use crate::kernel::batch::Blocks;
use crate::kernel::leaf::{Block, Leaf};
use crate::rule::RuleFile;

/// The cells along one side of a block.
const ROWS: usize = 2 * SIDE;

/// A neighbourhood has 72 bits. This many go into the place of its entry, so that the others fit in one
/// atomic word with the answer and a bit that tells it from an empty entry.
const INDEX_BITS: u32 = 17;
const FILLED: u64 = 256;

/// The states of a block, row by row, with room to read a word at the last cell.
type Bytes = [u8; ROWS * ROWS + 4];

/// A bit for each cell of a block.
type Mask = [u32; ROWS];

pub struct CachedRule {
    file: Arc<RuleFile>,
    /// For each row of a neighbourhood, the bytes that the rule looks at.
    relevant: [u32; 3],
    has_corners: bool,
    cache: Box<[AtomicU64; 1 << INDEX_BITS]>,
}

impl CachedRule {
    pub fn new(file: Arc<RuleFile>) -> Self {
        let mut relevant = [0; 3];
        file.inputs.iter().for_each(|place| relevant[place / 3] |= 0xff << (8 * (place % 3)));
        Self { has_corners: file.inputs.len() > 5, file, relevant, cache: bytemuck::zeroed_box() }
    }

    pub fn step(&self, blocks: &mut Blocks<'_>, generations: usize) {
        for (place, centre) in blocks.centres.iter_mut().enumerate() {
            let outside = blocks.walls.get(place).map(|&walls| occupied(walls)).unwrap_or_default();
            *centre = self.centre(blocks.cells[place], &outside, generations);
        }
    }

    fn centre(&self, block: Block<'_>, outside: &Mask, generations: usize) -> Leaf {
        let mut now: Bytes = [0; _];
        for (quarter, leaf) in block.iter().enumerate() {
            for (y, row) in leaf.states().iter().enumerate() {
                now[(quarter / 2 * SIDE + y) * ROWS + quarter % 2 * SIDE..][..SIDE].copy_from_slice(row);
            }
        }
        // Empty space stays empty, so it is as if all that is there had just appeared.
        let mut changed = occupied(block);
        for to_go in (0..generations).rev() {
            let (margin, before, mut next) = (SIDE / 2 - to_go, std::mem::take(&mut changed), now);
            let columns = (1 << (ROWS - margin)) - (1 << margin);
            for y in margin..ROWS - margin {
                let near = before[y - 1] | before[y] | before[y + 1];
                let beside = if self.has_corners { near } else { before[y] };
                let mut cells = (near | beside << 1 | beside >> 1) & columns & !outside[y];
                while cells != 0 {
                    let x = cells.trailing_zeros() as usize % ROWS;
                    cells &= cells - 1;
                    let state = self.next(&now, y * ROWS + x);
                    changed[y] |= u32::from(state != now[y * ROWS + x]) << x;
                    next[y * ROWS + x] = state;
                }
            }
            now = next;
        }
        Leaf::packing(&std::array::from_fn(|y| {
            std::array::from_fn(|x| now[(SIDE / 2 + y) * ROWS + SIDE / 2 + x])
        }))
    }

    #[inline(always)]
    fn next(&self, states: &Bytes, place: usize) -> u8 {
        let around = &states[place - ROWS - 1..][..2 * ROWS + 4];
        let row = |y: usize| {
            bytemuck::pod_read_unaligned::<u32>(&around[y * ROWS..][..4]).to_le() & self.relevant[y]
        };
        let rows = [row(0), row(1), row(2)];
        let key = u64::from(rows[0]) | u64::from(rows[1]) << 24 | u64::from(rows[2] & 0x7f) << 48;
        let index = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - INDEX_BITS) ^ u64::from(rows[2] >> 7);
        let (slot, tag) = (&self.cache[index as usize % (1 << INDEX_BITS)], key << 9 | FILLED);
        let entry = slot.load(Relaxed);
        if entry & !0xff == tag { entry as u8 } else { self.ask(rows, slot, tag) }
    }

    #[cold]
    #[inline(never)]
    fn ask(&self, rows: [u32; 3], slot: &AtomicU64, tag: u64) -> u8 {
        let state = self.file.next(std::array::from_fn(|place| rows[place / 3].to_le_bytes()[place % 3]));
        slot.store(tag | u64::from(state), Relaxed);
        state
    }
}

fn occupied(block: Block<'_>) -> Mask {
    std::array::from_fn(|y| {
        let [west, east] = [0, 1].map(|side| block[y / SIDE * 2 + side].occupied(y % SIDE));
        west | east << SIDE
    })
}
