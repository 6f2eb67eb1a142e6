//! Finding the gliders in a block.
//!
//! Nothing here knows what a glider looks like. It is whatever comes back after four generations, one
//! cell further along a diagonal.

use crate::engine::hashlife::base_case::BLOCK_LEVEL;
use crate::kernel::{Block, Kernel, Leaf, MAX_GENERATIONS, Scratch, Square, Squares, load_block};
use crate::store::{Id, Store};

pub const PERIOD: usize = 4;

pub type Drift = (i32, i32);

/// Both ways along each diagonal, northwards first, and then standing still.
pub const DRIFTS: [Drift; 5] = [(-1, -1), (1, 1), (1, -1), (-1, 1), (0, 0)];

#[inline(always)]
pub fn square_of(block: Block<'_>) -> Square {
    let mut square = [0; 64];
    load_block(block, &mut square);
    square
}

/// The columns of a row that are at least `margin` from its ends.
pub fn inner(margin: usize) -> u64 {
    u64::MAX << margin & u64::MAX >> margin
}

#[inline(always)]
fn shifted(row: u64, dx: i32) -> u64 {
    if dx < 0 { row >> -dx } else { row << dx }
}

/// The cells in row `y` of `now` that differ from where `drift` takes them in `later`.
#[inline(always)]
pub fn misfits(now: &Square, later: &Square, (dx, dy): Drift, y: usize) -> u64 {
    shifted(later[y.wrapping_add_signed(dy as isize)], -dx) ^ now[y]
}

/// The cells in `ROWS` rows from `top` around which everything is found again in `later`, moved by
/// `drift`. It means nothing within seven cells of a side.
#[inline(always)]
fn movers<const ROWS: usize>(now: &Square, later: &Square, drift: Drift, top: usize) -> [u64; ROWS] {
    let (mut near, mut movers) = ([0; 64], [0; ROWS]);
    for (y, near) in (top - 2..).zip(&mut near[top - 2..top + ROWS + 2]) {
        let misfit = misfits(now, later, drift, y);
        let wider = misfit | misfit << 1 | misfit >> 1;
        *near = wider | wider << 1 | wider >> 1;
    }
    for (y, movers) in (top..).zip(&mut movers) {
        *movers = now[y] & !(near[y - 2] | near[y - 1] | near[y] | near[y + 1] | near[y + 2]);
    }
    movers
}

/// Where in a block's central leaf its northbound gliders will be at the end of its full time.
#[inline]
pub fn northbound(now: &Square, a_period_later: &Square) -> Leaf {
    const DISTANCE: usize = MAX_GENERATIONS / PERIOD;
    let west = movers::<32>(now, a_period_later, DRIFTS[0], MAX_GENERATIONS + DISTANCE);
    let east = movers::<32>(now, a_period_later, DRIFTS[2], MAX_GENERATIONS + DISTANCE);
    Leaf(std::array::from_fn(|y| ((west[y] >> DISTANCE | east[y] << DISTANCE) >> MAX_GENERATIONS) as u32))
}

/// A guess, from its first few blocks, at whether a node holds only gliders that go opposite ways.
pub fn looks_like_opposing_streams(
    store: &Store,
    kernel: &Kernel,
    scratch: &mut Scratch,
    node: Id,
    level: u32,
) -> bool {
    // Enough blocks to hold gliders of both streams, and a margin past where `movers` means nothing.
    const BLOCKS: usize = 24;
    const MARGIN: usize = 8;
    const ROWS: usize = 64 - 2 * MARGIN;
    let (mut unseen, mut blocks, mut drifts) = (vec![(node, level)], 0, 0);
    while let Some((node, level)) = unseen.pop().filter(|_| blocks < BLOCKS) {
        let children = store.children(node);
        if level > BLOCK_LEVEL {
            unseen.extend(
                children.into_iter().filter(|child| !child.is_empty()).map(|child| (child, level - 1)),
            );
            continue;
        }
        let now = square_of(store.block(children));
        let (mut left, mut later) = (now, [now]);
        kernel.step(&mut Squares { squares: &mut later, margin: PERIOD }, PERIOD, scratch);
        for (bit, &drift) in DRIFTS[..4].iter().enumerate() {
            for (left, movers) in
                left[MARGIN..].iter_mut().zip(movers::<ROWS>(&now, &later[0], drift, MARGIN))
            {
                drifts |= u8::from(movers & inner(MARGIN) != 0) << bit;
                *left &= !movers;
            }
        }
        if left[MARGIN..][..ROWS].iter().any(|row| row & inner(MARGIN) != 0) {
            return false;
        }
        blocks += 1;
    }
    matches!(drifts, 0b0011 | 0b1100)
}
