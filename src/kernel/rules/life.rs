//! Conway's rule, in 21 operations for each row.

use crate::kernel::adder::step_rows;
use crate::kernel::lanes::Lanes;

/// Advances all rows but the first and last by one generation of Life.
#[inline(always)]
pub fn advance<const N: usize>(rows: &mut [Lanes<N>]) {
    step_rows(
        rows,
        #[inline(always)]
        |_, cells, count| {
            let two_or_three = (count.low.twos ^ count.high.ones) & !count.high.twos;
            two_or_three & (count.low.ones | cells)
        },
    );
}
