//! A hash of a pattern's shape, which does not depend on where it is.
//!
//! It is the sum over live cells of a^x b^y, modulo a prime, with places counted from the corner of the
//! bounds. Equal hashes only suggest equal shapes; callers compare the cells to be sure.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::editor::Editor;
use super::walk::Walk;
use crate::error::Result;
use crate::geometry::Point;
use crate::store::{Id, LEAF_LEVEL, Store, Tree};

const PRIME: u64 = (1 << 61) - 1;
/// a and b. Any numbers below the prime would do, if neither is a small power of the other.
const ACROSS: u64 = 0x0123_4567_89ab_cdef;
const DOWN: u64 = 0x1357_9bdf_0246_8ace;

const fn times(a: u64, b: u64) -> u64 {
    let product = a as u128 * b as u128;
    ((product as u64 & PRIME) + (product >> 61) as u64) % PRIME
}

const fn power(mut base: u64, mut exponent: u64) -> u64 {
    let mut result = 1;
    while exponent > 0 {
        result = if exponent & 1 == 1 { times(result, base) } else { result };
        (base, exponent) = (times(base, base), exponent >> 1);
    }
    result
}

/// For each byte of a leaf's row, the sum for each value of it.
static BYTE_SUMS: [[u64; 256]; 4] = {
    let (mut sums, mut entry) = ([[0; 256]; 4], 0usize);
    while entry < 4 * 256 {
        let (byte, value) = (entry / 256, entry % 256);
        if value > 0 {
            let lowest = power(ACROSS, 8 * byte as u64 + value.trailing_zeros() as u64);
            sums[byte][value] = (sums[byte][value & (value - 1)] + lowest) % PRIME;
        }
        entry += 1;
    }
    sums
};

struct Sum<'a> {
    store: &'a Store,
    /// For each level, the factors that move a sum across and down by its side.
    moves: Vec<(u64, u64)>,
}

impl Walk for Sum<'_> {
    type Key = Id;
    type Value = u64;

    const LOWEST_REMEMBERED_LEVEL: u32 = LEAF_LEVEL;

    fn shortcut(&self, id: Id, _: u32) -> Option<u64> {
        id.is_empty().then_some(0)
    }

    fn leaf(&mut self, id: Id) -> Result<u64> {
        let row_sum = |row: &u32| -> u64 {
            BYTE_SUMS.iter().zip(row.to_le_bytes()).map(|(sums, byte)| sums[usize::from(byte)]).sum()
        };
        Ok(self
            .store
            .leaf(id)
            .0
            .iter()
            .rev()
            .fold(0, |below, row| (times(below, DOWN) + row_sum(row)) % PRIME))
    }

    fn quarters(&self, id: Id, _: u32) -> [Id; 4] {
        self.store.children(id)
    }

    fn merge(&mut self, _: Id, level: u32, [nw, ne, sw, se]: [u64; 4]) -> Result<u64> {
        let (across, down) = self.moves[level as usize - 1];
        Ok((nw + times(ne, across) + times((sw + times(se, across)) % PRIME, down)) % PRIME)
    }
}

impl Editor<'_> {
    /// The hash with places counted from `origin`, and the number of nodes that it visited.
    pub fn fingerprint(&self, tree: Tree, origin: &Point) -> Result<(u64, usize)> {
        let doubled = |&(across, down): &(u64, u64)| Some((times(across, across), times(down, down)));
        let moves = std::iter::successors(Some((ACROSS, DOWN)), doubled).take(tree.level as usize).collect();
        let mut memo = self.memo();
        let sum = memo.run(&mut Sum { store: self.store(), moves }, tree.root, tree.level, self.task)?;
        let offset = origin.to(&Tree::corner(tree.level));
        let factor = |base: u64, cells: &BigInt| {
            power(base, cells.mod_floor(&(PRIME - 1).into()).to_u64().unwrap_or(0))
        };
        Ok((times(sum, times(factor(ACROSS, &offset.x), factor(DOWN, &offset.y))), memo.visits()))
    }
}
