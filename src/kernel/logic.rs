//! A rule in the form that runs fastest on vectors of bits.

#[cfg(target_arch = "x86_64")]
use super::jit::CompiledRule;
use super::rules::circuit::Circuit;
use super::rules::polynomial::Polynomial;
use super::rules::synthesis::gates_for;
use super::simd::Simd;
use crate::rule::Table;

pub enum Logic {
    Life,
    /// Any other rule, where this processor and system can run generated code.
    #[cfg(target_arch = "x86_64")]
    Compiled(CompiledRule),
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
            |table, simd| CompiledRule::new(table, simd).map(Self::Compiled),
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
            Self::Compiled(compiled) => compiled.scratch_rows(),
            Self::Circuit(circuit) => circuit.scratch_rows(),
        }
    }
}
