//! A rule in the form that runs fastest on vectors of bits.

use super::adder::{Count, sweep};
use super::circuit::Circuit;
#[cfg(target_arch = "x86_64")]
use super::compiler::Routine;
use super::lanes::Lanes;
use super::simd::Simd;
use super::synthesis::gates_for;
use crate::rule::{CENTRE, MOORE, Table};

pub enum Logic {
    Life,
    /// Any other rule, where this processor and system can run generated code.
    #[cfg(target_arch = "x86_64")]
    Compiled(Routine),
    /// Only a cell's state and the number of its live neighbours matter.
    Totalistic(Box<Polynomial>),
    Circuit(Circuit),
    /// A look-up for each cell: the last resort, if nothing generated from the table agrees with it.
    Table(Box<Table>),
}

impl Logic {
    /// The forms of a rule that are generated from its table, fastest first. Each is made when it is asked for.
    pub fn generated(table: &Table, simd: Simd) -> impl Iterator<Item = Self> {
        let makers: &[fn(&Table, Simd) -> Option<Self>] = &[
            #[cfg(target_arch = "x86_64")]
            |table, simd| Routine::new(table, simd).map(Self::Compiled),
            |table, _| Polynomial::new(table).map(Box::new).map(Self::Totalistic),
            |table, _| {
                let (gates, output) = gates_for(table);
                Some(Self::Circuit(Circuit::new(&gates, output)))
            },
        ];
        makers.iter().filter_map(move |make| make(table, simd))
    }

    /// The vectors of working space that it needs.
    pub fn scratch_rows(&self) -> usize {
        match self {
            Self::Life | Self::Totalistic(_) | Self::Table(_) => 0,
            #[cfg(target_arch = "x86_64")]
            Self::Compiled(routine) => routine.scratch_rows(),
            Self::Circuit(circuit) => circuit.scratch_rows(),
        }
    }
}

/// Advances all rows but the first and last by one generation of Life.
#[inline(always)]
pub fn advance_life<const N: usize>(rows: &mut [Lanes<N>]) {
    sweep(
        rows,
        #[inline(always)]
        |_, cells, count| {
            let two_or_three = (count.low.twos ^ count.high.ones) & !count.high.twos;
            two_or_three & (count.low.ones | cells)
        },
    );
}

/// Advances all rows but the first and last by one generation, a cell at a time.
#[cold]
pub fn advance_by_table<const N: usize>(table: &Table, rows: &mut [Lanes<N>]) {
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

/// A totalistic rule as a sum, modulo 2, of products of a cell and the bits of its count. Every such
/// rule then runs the same instructions, and only these masks differ.
#[derive(Clone, Debug)]
pub struct Polynomial {
    /// For each product of count bits (the ninth is the bit for 8): its term, and its term times the cell.
    terms: [[Mask; 2]; 9],
}

/// All ones or all zeros, as wide as any vector: loading it is cheaper than spreading one word.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Mask([u64; 8]);

impl Mask {
    #[inline(always)]
    fn lanes<const N: usize>(&self) -> Lanes<N> {
        Lanes(*self.0.first_chunk().expect("no vector is wider"))
    }
}

impl Polynomial {
    fn new(table: &Table) -> Option<Self> {
        let mut next = [[None; 2]; 9];
        for cells in 0..512 {
            let state = &mut next[(cells & MOORE).count_ones() as usize][usize::from(cells & CENTRE != 0)];
            if *state.get_or_insert(table.contains(cells)) != table.contains(cells) {
                return None;
            }
        }
        let term = |product: usize, with_cell: usize| {
            let factors = (0..=product).filter(|count| count & !product == 0);
            let sum = factors
                .flat_map(|count| &next[count][..=with_cell])
                .filter(|&&state| state == Some(true))
                .count();
            Mask([if sum % 2 == 1 { u64::MAX } else { 0 }; 8])
        };
        Some(Self { terms: std::array::from_fn(|product| [term(product, 0), term(product, 1)]) })
    }

    /// Advances all rows but the first and last by one generation.
    #[inline(always)]
    pub fn advance<const N: usize>(&self, rows: &mut [Lanes<N>]) {
        sweep(
            rows,
            #[inline(always)]
            |_, cells, count| self.evaluate(cells, count),
        );
    }

    #[inline(always)]
    fn evaluate<const N: usize>(&self, cells: Lanes<N>, count: Count<Lanes<N>>) -> Lanes<N> {
        let [ones, twos, fours, eights] = count.bits();
        let term = |product: usize| self.terms[product][0].lanes() ^ (self.terms[product][1].lanes() & cells);
        let low = term(0) ^ (term(1) & ones) ^ ((term(2) ^ (term(3) & ones)) & twos);
        let high = term(4) ^ (term(5) & ones) ^ ((term(6) ^ (term(7) & ones)) & twos);
        low ^ (high & fours) ^ (term(8) & eights)
    }
}
