//! Counting the cells of strips in each generation, while they are still side by side in vectors.

use super::lanes::Lanes;

/// One generation of the counted part of a strip.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// A bit for each column with a live cell.
    pub columns: u64,
    /// A bit for each row with a live cell. The last row is the lowest bit.
    pub rows: u32,
    pub population: u16,
    pub births: u16,
}

/// The counts of the cells of `rows` that are in `masks`. `before` is the generation before, and becomes this
/// one. There are at most 32 rows.
#[inline(always)]
pub fn count_cells<const N: usize>(
    rows: &[Lanes<N>],
    masks: &[Lanes<N>],
    before: &mut [Lanes<N>],
) -> [Counts; N] {
    let mut counts = [Counts::default(); N];
    for ((&row, &mask), before) in rows.iter().zip(masks).zip(before) {
        let live = row & mask;
        for ((counts, live), born) in counts.iter_mut().zip(live.0).zip((live & !*before).0) {
            counts.columns |= live;
            counts.rows = 2 * counts.rows + u32::from(live != 0);
            counts.population += live.count_ones() as u16;
            counts.births += born.count_ones() as u16;
        }
        *before = live;
    }
    counts
}
