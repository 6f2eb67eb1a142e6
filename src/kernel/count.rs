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

/// The ones in many words. Adding four words bit by bit first leaves a quarter of the counting.
#[derive(Clone, Copy)]
struct BitCount<const N: usize> {
    ones: Lanes<N>,
    twos: Lanes<N>,
    fours: Lanes<N>,
}

impl<const N: usize> BitCount<N> {
    const ZERO: Self = Self { ones: Lanes([0; N]), twos: Lanes([0; N]), fours: Lanes([0; N]) };

    #[inline(always)]
    fn add(&mut self, [a, b, c, d]: [Lanes<N>; 4]) {
        let (first, second) = (carry(&mut self.ones, a, b), carry(&mut self.ones, c, d));
        let fours = carry(&mut self.twos, first, second);
        self.fours = self.fours.zip(fours, |count, fours| count + u64::from(fours.count_ones()));
    }

    #[inline(always)]
    fn totals(self) -> Lanes<N> {
        let low = self
            .ones
            .zip(self.twos, |ones, twos| u64::from(ones.count_ones()) + 2 * u64::from(twos.count_ones()));
        low.zip(self.fours, |low, fours| low + 4 * fours)
    }
}

/// Adds `a` and `b` to `sum` in each bit position, and gives the carries.
#[inline(always)]
fn carry<const N: usize>(sum: &mut Lanes<N>, a: Lanes<N>, b: Lanes<N>) -> Lanes<N> {
    let carries = (a & b) | (*sum & (a | b));
    *sum = *sum ^ a ^ b;
    carries
}

/// The counts of the cells of `rows` that are in `masks`. `before` is the generation before, and becomes this
/// one. There are at most 32 rows, and a multiple of 4.
#[inline(always)]
pub fn count_cells<const N: usize>(
    rows: &[Lanes<N>],
    masks: &[Lanes<N>],
    before: &mut [Lanes<N>],
) -> [Counts; N] {
    let (mut population, mut births) = (BitCount::ZERO, BitCount::ZERO);
    let (mut columns, mut live_rows) = (Lanes([0; N]), Lanes([0; N]));
    let groups = rows.as_chunks::<4>().0.iter().zip(masks.as_chunks::<4>().0);
    for ((rows, masks), before) in groups.zip(before.as_chunks_mut::<4>().0) {
        let (mut live, mut born) = (*rows, *rows);
        for y in 0..4 {
            live[y] = rows[y] & masks[y];
            born[y] = live[y] & !before[y];
            columns = columns | live[y];
            live_rows = live_rows.zip(live[y], |rows, row| 2 * rows + u64::from(row != 0));
        }
        *before = live;
        population.add(live);
        births.add(born);
    }
    let (population, births, mut counts) = (population.totals(), births.totals(), [Counts::default(); N]);
    for (lane, counts) in counts.iter_mut().enumerate() {
        *counts = Counts {
            columns: columns.0[lane],
            rows: live_rows.0[lane] as u32,
            population: population.0[lane] as u16,
            births: births.0[lane] as u16,
        };
    }
    counts
}
