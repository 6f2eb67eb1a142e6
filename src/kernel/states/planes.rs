//! Generations and History rules, with a plane for each bit of the states.
//!
//! The two-state kernel steps the live cells, and a few operations on whole planes do the rest.

use super::packing::{self, BITS, SIDE};
use crate::kernel::batch::{Batch, Blocks, Square};
use crate::kernel::dispatch::Kernel;
use crate::kernel::leaf::{Block, Leaf};
use crate::kernel::stage::Scratch;

/// The cells along one side of a block.
const ROWS: usize = 2 * SIDE;

/// Blocks lie side by side in a strip. What they do to each other's edges never reaches their middles.
const BLOCKS_PER_STRIP: usize = 64 / ROWS;

/// The strips that are stepped together.
const STRIPS: usize = 2;

/// One bit of the states of some blocks.
type Plane = [[u64; ROWS]; STRIPS];

/// What becomes of a cell, given whether the two-state rule has it alive next.
#[derive(Clone, Copy)]
pub enum Transition {
    /// With the number of states.
    Generations(u16),
    /// With the neighbours that a wall kills.
    History(usize),
}

impl Transition {
    pub fn step(self, kernel: &Kernel, blocks: &mut Blocks<'_>, generations: usize, scratch: &mut Scratch) {
        let depth = match self {
            Self::Generations(states) => (states - 1).ilog2() as usize + 1,
            Self::History(_) => 3,
        };
        let together = STRIPS * BLOCKS_PER_STRIP;
        for (number, centres) in blocks.centres.chunks_mut(together).enumerate() {
            let range = number * together..number * together + centres.len();
            let planes = &mut [Plane::default(); 8][..depth];
            for (bit, plane) in planes.iter_mut().enumerate() {
                *plane = plane_of(&blocks.cells[range.clone()], bit);
            }
            let outside = blocks.walls.get(range).map(|walls| plane_of(walls, 0));
            for _ in 0..generations {
                let mut next = self.live(planes);
                let strips = &mut next[..centres.len().div_ceil(BLOCKS_PER_STRIP)];
                kernel.step(&mut Strips(strips), 1, scratch);
                let next =
                    outside.map_or(next, |outside| zip(&next, &outside, |cells, outside| cells & !outside));
                match self {
                    Self::Generations(states) => age(planes, &next, states),
                    Self::History(neighbours) => mark(planes, &next, neighbours),
                }
            }
            for (place, centre) in centres.iter_mut().enumerate() {
                *centre = centre_of(planes, place);
            }
        }
    }

    fn live(self, planes: &[Plane]) -> Plane {
        match self {
            Self::Generations(_) => in_state(planes, 1),
            Self::History(_) => planes[0],
        }
    }
}

#[inline]
fn zip(a: &Plane, b: &Plane, each: impl Fn(u64, u64) -> u64) -> Plane {
    std::array::from_fn(|strip| std::array::from_fn(|y| each(a[strip][y], b[strip][y])))
}

fn in_state(planes: &[Plane], state: u16) -> Plane {
    planes.iter().enumerate().fold([[u64::MAX; ROWS]; STRIPS], |all, (bit, plane)| {
        let inverter = u64::from(state >> bit & 1).wrapping_sub(1);
        zip(&all, plane, |all, bits| all & (bits ^ inverter))
    })
}

/// An empty cell may be born, and a live one may survive. Any other moves on to the next state.
fn age(planes: &mut [Plane], next: &Plane, states: u16) {
    let (empty, oldest) = (in_state(planes, 0), in_state(planes, states - 1));
    let survivors = zip(&in_state(planes, 1), next, |live, next| live & next);
    let barren = zip(&empty, next, |empty, next| empty & !next);
    let mut carry = zip(&survivors, &barren, |survivors, barren| !(survivors | barren));
    for plane in planes {
        let sum = zip(plane, &carry, |bits, carry| bits ^ carry);
        carry = zip(plane, &carry, |bits, carry| bits & carry);
        *plane = zip(&sum, &oldest, |sum, oldest| sum & !oldest);
    }
}

/// A birth gives state 1, or 3 on a marked cell. A death gives 2, or 4 on a marked cell.
fn mark(planes: &mut [Plane], next: &Plane, neighbours: usize) {
    let walls = in_state(planes, crate::rule::WALL.into());
    let [live, twos, fours] = planes else { return };
    for (strip, walls) in walls.iter().enumerate() {
        let has_walls = walls.iter().any(|&row| row != 0);
        for y in 1..ROWS - 1 {
            let places = (0..9).filter(|place| has_walls && neighbours & 256 >> place != 0);
            let near_wall = places.fold(0, |near, place| {
                let row = walls[y + place / 3 - 1];
                near | [row << 1, row, row >> 1][place % 3]
            });
            let (live, two, four) = (&mut live[strip][y], &mut twos[strip][y], &mut fours[strip][y]);
            let lives = next[strip][y] & !walls[y] & !(*live & near_wall);
            let (born, died, marked) = (lives & !*live, *live & !lives, *four | *two & *live);
            *two = *two & !(born | died) | born & marked | died & !marked;
            (*live, *four) = (lives, *four & !born | died & marked);
        }
    }
}

fn plane_of(blocks: &[Block<'_>], bit: usize) -> Plane {
    let mut plane = Plane::default();
    for (place, block) in blocks.iter().enumerate() {
        for (quarter, leaf) in block.iter().enumerate() {
            let rows = &mut plane[place / BLOCKS_PER_STRIP][quarter / 2 * SIDE..][..SIDE];
            let left = place % BLOCKS_PER_STRIP * ROWS + quarter % 2 * SIDE;
            for (row, bits) in rows.iter_mut().zip(leaf.0.as_chunks::<BITS>().0) {
                *row |= u64::from(packing::lowest_bits(bits[1 + bit / BITS % 2] >> (bit % BITS))) << left;
            }
        }
    }
    plane
}

fn centre_of(planes: &[Plane], place: usize) -> Leaf {
    let (mut halves, left) = ([[0; SIDE]; 2], place % BLOCKS_PER_STRIP * ROWS + SIDE / 2);
    for (bit, plane) in planes.iter().enumerate() {
        for (half, row) in halves[bit / BITS].iter_mut().zip(&plane[place / BLOCKS_PER_STRIP][SIDE / 2..]) {
            *half |= packing::as_lowest_bits((row >> left) as u32) << (bit % BITS);
        }
    }
    let rows: [_; SIDE] = std::array::from_fn(|y| packing::rows_of(halves[0][y], halves[1][y]));
    Leaf(bytemuck::cast(rows))
}

/// Strips that are stepped in place, by one generation.
struct Strips<'a>(&'a mut [[u64; ROWS]]);

impl Batch for Strips<'_> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn rows(&self) -> usize {
        ROWS
    }

    #[inline(always)]
    fn margin(&self) -> usize {
        1
    }

    #[inline(always)]
    fn load(&self, strip: usize, rows: &mut Square) {
        rows[..ROWS].copy_from_slice(&self.0[strip]);
    }

    #[inline(always)]
    fn store(&mut self, strip: usize, rows: &Square) {
        self.0[strip].copy_from_slice(&rows[..ROWS]);
    }
}
