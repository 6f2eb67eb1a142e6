//! What moves where: finding the gliders in a block, and proving that two layers never touch.
//!
//! Nothing here knows what a glider looks like. It is whatever comes back after four generations, one
//! cell further along a diagonal.

use ahash::AHashMap;

use crate::kernel::{Block, Kernel, Leaf, Scratch, Square, Squares, load_block};
use crate::tree::{Full, Id, Interner, LEAF_LEVEL, Store, quad_at};

const PERIOD: usize = 4;

/// Both ways along each diagonal, northwards first, and then standing still.
const DRIFTS: [(i32, i32); 5] = [(-1, -1), (1, 1), (1, -1), (-1, 1), (0, 0)];

/// For each diagonal, the drifts that keep a cell in its lane.
const ALONG: [u8; 2] = [0b10011, 0b11100];

/// Cells whose lanes differ by this much are never in one 3×3 neighbourhood.
const LANE_GAP: i32 = 5;

/// Lanes within a node of this level fit an `i32`.
const MAX_LEVEL: u32 = 29;

/// How a node's cells move, wherever the node decides their future.
#[derive(Clone, Copy)]
struct Flow {
    /// A bit for each of [`DRIFTS`] that every cell follows.
    drifts: u8,
    /// The least and greatest x − y, and x + y, of a live cell in any phase.
    lanes: [(i32, i32); 2],
    /// A bit for each of those lanes that is in use, modulo 128. This tells interleaved streams apart.
    combs: [u128; 2],
}

impl Flow {
    const EMPTY: Self = Self { drifts: 0b11111, lanes: [(i32::MAX, i32::MIN); 2], combs: [0; 2] };

    /// Takes in a part whose corner is at (`x`, `y`).
    fn include(&mut self, part: Flow, x: i32, y: i32) {
        self.drifts &= part.drifts;
        for ((comb, part), offset) in self.combs.iter_mut().zip(part.combs).zip([x - y, x + y]) {
            *comb |= part.rotate_left(offset as u32);
        }
        for ((lanes, (least, greatest)), offset) in self.lanes.iter_mut().zip(part.lanes).zip([x - y, x + y])
        {
            if least <= greatest {
                *lanes = (lanes.0.min(least + offset), lanes.1.max(greatest + offset));
            }
        }
    }
}

pub fn square_of(block: Block<'_>) -> Square {
    let mut square = [0; 64];
    load_block(block, |y, row| square[y] = row);
    square
}

/// The columns of a row that are at least `margin` from its ends.
fn inner(margin: usize) -> u64 {
    u64::MAX << margin & u64::MAX >> margin
}

/// Row `y` of `square` after it has moved by `drift`.
#[inline]
fn moved_row(square: &Square, (dx, dy): (i32, i32), y: usize) -> u64 {
    let row = square[y.wrapping_add_signed(-dy as isize) % 64];
    if dx < 0 { row >> -dx } else { row << dx }
}

/// The cells of `now` around which everything is found again in `later`, moved by `drift`.
/// It means nothing within seven cells of a side.
fn movers(now: &Square, later: &Square, (dx, dy): (i32, i32)) -> Square {
    let misfits: Square = std::array::from_fn(|y| {
        let misfit = moved_row(later, (-dx, -dy), y) ^ now[y];
        misfit | misfit << 1 | misfit << 2 | misfit >> 1 | misfit >> 2
    });
    let mut movers = [0; 64];
    for (y, near) in (2..).zip(misfits.array_windows::<5>()) {
        movers[y] = now[y] & !(near[0] | near[1] | near[2] | near[3] | near[4]);
    }
    movers
}

/// The flows found so far. They hold until a node moves or the rule changes.
#[derive(Default)]
pub struct Flows {
    /// For each node, its place in `flows`, if its cells follow any drift. Most nodes' cells do not.
    places: AHashMap<Id, Option<u32>>,
    flows: Vec<Flow>,
}

impl Flows {
    fn bytes(&self) -> usize {
        32 * self.places.len() + size_of_val(self.flows.as_slice())
    }
}

/// Finds flows.
pub struct Surveyor<'a> {
    store: &'a Store,
    kernel: &'a Kernel,
    scratch: Scratch,
    known: &'a mut Flows,
}

impl<'a> Surveyor<'a> {
    pub fn new(store: &'a Store, kernel: &'a Kernel, known: &'a mut Flows) -> Self {
        Self { store, kernel, scratch: Scratch::default(), known }
    }

    fn step(&mut self, squares: &mut [Square], generations: usize) {
        self.kernel.step(&mut Squares { squares, generations }, generations, &mut self.scratch);
    }

    /// For each square, where in its central leaf its northbound gliders will be in 16 generations.
    pub fn northbound(&mut self, squares: &[Square]) -> Vec<Leaf> {
        let mut later = squares.to_vec();
        self.step(&mut later, PERIOD);
        let foresee = |(now, later): (&Square, &Square)| {
            let [west, east] = [DRIFTS[0], DRIFTS[2]].map(|drift| movers(now, later, drift));
            Leaf(std::array::from_fn(|y| {
                ((moved_row(&west, (-4, -4), 16 + y) | moved_row(&east, (4, -4), 16 + y)) >> 16) as u32
            }))
        };
        squares.iter().zip(&later).map(foresee).collect()
    }

    /// Whether it is proved that the two layers, stepped together, never touch: each keeps to its
    /// lanes along one diagonal, and the lanes are apart.
    pub fn are_apart(
        &mut self,
        interner: &mut Interner<'_>,
        [first, second]: [Id; 2],
        level: u32,
    ) -> Result<bool, Full> {
        if level > MAX_LEVEL {
            return Ok(false);
        }
        if self.known.bytes() > self.store.budget().limit() / 12 {
            *self.known = Flows::default();
        }
        let second = self.flow(interner, second, level)?;
        if second.drifts == 0 {
            return Ok(false);
        }
        let first = self.flow(interner, first, level)?;
        Ok((0..2).any(|diagonal| {
            let (a, b) = (first.lanes[diagonal], second.lanes[diagonal]);
            let keep_lanes = first.drifts & ALONG[diagonal] != 0 && second.drifts & ALONG[diagonal] != 0;
            let clear =
                |shift: i32| first.combs[diagonal].rotate_left(shift as u32) & second.combs[diagonal] == 0;
            keep_lanes
                && (a.0.saturating_sub(b.1).max(b.0.saturating_sub(a.1)) >= LANE_GAP
                    || (1 - LANE_GAP..LANE_GAP).all(clear))
        }))
    }

    fn flow(&mut self, interner: &mut Interner<'_>, node: Id, level: u32) -> Result<Flow, Full> {
        if node.is_empty() {
            return Ok(Flow::EMPTY);
        }
        if let Some(place) = self.known.places.get(&node) {
            return Ok(
                place.map_or(Flow { drifts: 0, ..Flow::EMPTY }, |place| self.known.flows[place as usize])
            );
        }
        let (children, mut flow) = (self.store.children(node), Flow::EMPTY);
        if level == LEAF_LEVEL + 1 {
            flow = self.flow_of_square(square_of(self.store.block(children)));
        } else {
            // The nine overlapping sub-squares leave no seam unchecked.
            let (grid, quarter) = (self.store.grid(children), 1 << (level - 2));
            for (child, (x, y)) in children.into_iter().zip([(0, 0), (2, 0), (0, 2), (2, 2)]) {
                if flow.drifts != 0 {
                    flow.include(self.flow(interner, child, level - 1)?, x * quarter, y * quarter);
                }
            }
            if flow.drifts != 0 {
                let (places, mut middles) = ([(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)], [Id::EMPTY; 5]);
                interner.branches(&places.map(|(x, y)| quad_at(&grid, x, y)), &mut middles)?;
                for (middle, (x, y)) in middles.into_iter().zip(places) {
                    flow.include(
                        self.flow(interner, middle, level - 1)?,
                        x as i32 * quarter,
                        y as i32 * quarter,
                    );
                }
            }
        }
        let place = (flow.drifts != 0).then_some(self.known.flows.len() as u32);
        self.known.flows.extend(place.map(|_| flow));
        self.known.places.insert(node, place);
        Ok(flow)
    }

    fn flow_of_square(&mut self, now: Square) -> Flow {
        let mut later = [now];
        self.step(&mut later, PERIOD);
        let follows = |drift: (i32, i32)| {
            (PERIOD..64 - PERIOD).all(|y| (later[0][y] ^ moved_row(&now, drift, y)) & inner(PERIOD) == 0)
        };
        let mut flow = Flow {
            drifts: (0..).zip(DRIFTS).map(|(bit, drift)| u8::from(follows(drift)) << bit).sum(),
            ..Flow::EMPTY
        };
        later = [now];
        for phase in 0..if flow.drifts == 0 { 0 } else { PERIOD } {
            if phase > 0 {
                self.step(&mut later, 1);
            }
            for (y, row) in later[0].iter().enumerate().take(64 - phase).skip(phase) {
                let row = row & inner(phase);
                if row != 0 {
                    let ends = (row.trailing_zeros() as i32, row.ilog2() as i32);
                    flow.include(
                        Flow { lanes: [ends; 2], combs: [row.into(); 2], ..Flow::EMPTY },
                        0,
                        y as i32,
                    );
                }
            }
        }
        flow
    }

    /// A guess, from its first few blocks, at whether a node holds only gliders that go opposite ways.
    pub fn looks_like_counterflow(&mut self, node: Id, level: u32) -> bool {
        const BLOCKS: usize = 24;
        const MARGIN: usize = 8;
        let (mut unseen, mut blocks, mut drifts) = (vec![(node, level)], 0, 0);
        while let Some((node, level)) = unseen.pop().filter(|_| blocks < BLOCKS) {
            let children = self.store.children(node);
            if level > LEAF_LEVEL + 1 {
                unseen.extend(
                    children.into_iter().filter(|child| !child.is_empty()).map(|child| (child, level - 1)),
                );
                continue;
            }
            let mut left = square_of(self.store.block(children));
            let (now, mut later) = (left, [left]);
            self.step(&mut later, PERIOD);
            for (bit, &drift) in DRIFTS[..4].iter().enumerate() {
                for (y, movers) in
                    movers(&now, &later[0], drift).into_iter().enumerate().take(64 - MARGIN).skip(MARGIN)
                {
                    drifts |= u8::from(movers & inner(MARGIN) != 0) << bit;
                    left[y] &= !movers;
                }
            }
            if left[MARGIN..64 - MARGIN].iter().any(|row| row & inner(MARGIN) != 0) {
                return false;
            }
            blocks += 1;
        }
        matches!(drifts, 0b0011 | 0b1100)
    }
}
