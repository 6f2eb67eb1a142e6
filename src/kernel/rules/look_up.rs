//! Any rule, by a look-up in its table for each cell.

use crate::kernel::lanes::Lanes;
use crate::rule::Table;

/// Advances all rows but the first and last by one generation, a cell at a time.
#[cold]
pub fn advance<const N: usize>(table: &Table, rows: &mut [Lanes<N>]) {
    let mut above = rows[0];
    for y in 1..rows.len() - 1 {
        let around = [above, rows[y], rows[y + 1]];
        let neighbourhood = |lane: usize, x: u32| {
            let cells = around.iter().flat_map(|row| [row.0[lane] << 1, row.0[lane], row.0[lane] >> 1]);
            cells.fold(0, |bits, row| 2 * bits + (row >> x & 1) as usize)
        };
        let next =
            |lane: usize| (0..64).map(|x| u64::from(table.contains(neighbourhood(lane, x))) << x).sum();
        above = std::mem::replace(&mut rows[y], Lanes(std::array::from_fn(next)));
    }
}
