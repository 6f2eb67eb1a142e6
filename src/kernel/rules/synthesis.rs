//! Finding a short list of gates that computes a rule's table.
//!
//! The table is split on one signal after another, as in a decision diagram. A part needs to be right
//! only on the neighbourhoods that reach it, so it can often be an earlier signal, or one gate over two.
//! The bits of the neighbour count are free inputs, which makes near-totalistic rules cheap.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::rule::{CENTRE, MOORE, Table};

/// The nine cells in reading order, then the low three bits of the count. Gates follow.
pub const INPUTS: usize = 12;

/// Orders of splitting to try. Each takes a millisecond or so.
const ATTEMPTS: usize = 40;

/// Pairs are sought among this many signals: the inputs and the latest gates.
const PAIR_SEARCH_WIDTH: usize = 36;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    And,
    AndNot,
    Or,
    OrNot,
    Xor,
    /// The second input where the first is set, and the third elsewhere.
    Select,
}

impl Operation {
    #[inline(always)]
    pub fn apply<T>(self, a: T, b: T, c: T) -> T
    where
        T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>,
    {
        match self {
            Self::And => a & b,
            Self::AndNot => a & !b,
            Self::Or => a | b,
            Self::OrNot => a | !b,
            Self::Xor => a ^ b,
            Self::Select => (a & b) | (!a & c),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub operation: Operation,
    /// Numbers of earlier signals. A gate with two inputs repeats the second.
    pub inputs: [usize; 3],
}

/// The gates, and the number of the signal that is the answer.
pub fn gates_for(table: &Table) -> (Vec<Gate>, usize) {
    let cells = (0..9).map(|cell| Table::from_fn(|cells| cells & 256 >> cell != 0));
    let bits = (0..3).map(|bit| Table::from_fn(|cells| (cells & MOORE).count_ones() >> bit & 1 == 1));
    let inputs: Vec<Table> = cells.chain(bits).collect();
    let build = |order: [usize; INPUTS]| {
        let mut search = Search { signals: inputs.clone(), gates: Vec::new(), order };
        let output = search.signal_for(*table, !Table::default());
        (search.gates, output)
    };
    let cost = |gates: &[Gate]| {
        gates.iter().map(|gate| 2 + usize::from(gate.operation == Operation::Select)).sum::<usize>()
    };

    // Count first suits rules near a totalistic one; cells first suits the rest.
    let middle = CENTRE.trailing_zeros() as usize;
    let starts = [[11, 10, 9, middle, 0, 8, 2, 6, 1, 7, 3, 5], [1, 3, 5, 7, 0, 8, 2, 6, middle, 11, 10, 9]];
    let [first, second] = starts.map(|order| (order, build(order)));
    let (mut order, mut best) = if cost(&first.1.0) <= cost(&second.1.0) { first } else { second };
    for attempt in 0..ATTEMPTS {
        let (mut changed, place) = (order, attempt % INPUTS);
        changed.swap(place, (place + 1 + attempt / INPUTS) % INPUTS);
        let candidate = build(changed);
        if cost(&candidate.0) <= cost(&best.0) {
            (order, best) = (changed, candidate);
        }
    }
    best
}

struct Search {
    signals: Vec<Table>,
    gates: Vec<Gate>,
    order: [usize; INPUTS],
}

impl Search {
    /// A signal that equals `wanted` wherever `care` is set.
    fn signal_for(&mut self, wanted: Table, care: Table) -> usize {
        let fits = |signal: Table| ((signal ^ wanted) & care).is_empty();
        if let Some(signal) = self.signals.iter().position(|&signal| fits(signal)) {
            return signal;
        }
        if let Some(gate) = self.one_gate(wanted, care) {
            return self.add(gate.operation, gate.inputs);
        }
        let (ones, zeros) = (wanted & care, !wanted & care);
        // An input that settles one side outright saves a branch. Take the one that settles most.
        let shortcuts = (0..INPUTS).flat_map(|input| {
            let set = self.signals[input];
            [
                (Operation::And, !set, ones),
                (Operation::AndNot, set, ones),
                (Operation::Or, set, zeros),
                (Operation::OrNot, !set, zeros),
            ]
            .map(|(operation, side, spoilers)| (operation, input, side & care, (side & spoilers).is_empty()))
        });
        let shortcut = shortcuts
            .filter(|(.., side, settled)| *settled && !side.is_empty())
            .max_by_key(|(.., side, _)| side.len());
        if let Some((operation, input, side, _)) = shortcut {
            let rest = self.signal_for(wanted, care & !side);
            return self.add(operation, [rest, input, input]);
        }
        let splits = |&input: &usize| {
            !(care & self.signals[input]).is_empty() && !(care & !self.signals[input]).is_empty()
        };
        let input = self.order.into_iter().find(splits).expect("two neighbourhoods differ in some cell");
        let set = self.signals[input];
        let inputs = [input, self.signal_for(wanted, care & set), self.signal_for(wanted, care & !set)];
        self.add(Operation::Select, inputs)
    }

    fn one_gate(&self, wanted: Table, care: Table) -> Option<Gate> {
        let count = self.signals.len();
        let nearby =
            || (0..INPUTS).chain(INPUTS.max(count.saturating_sub(PAIR_SEARCH_WIDTH - INPUTS))..count);
        let (ones, zeros) = (wanted & care, !wanted & care);
        nearby().find_map(|a| {
            let first = self.signals[a];
            let operations: &[Operation] = match ((ones & !first).is_empty(), (zeros & first).is_empty()) {
                (true, true) => &[Operation::And, Operation::AndNot, Operation::Or, Operation::OrNot],
                (true, false) => &[Operation::And, Operation::AndNot, Operation::Xor],
                (false, true) => &[Operation::Or, Operation::OrNot, Operation::Xor],
                (false, false) => &[Operation::Xor],
            };
            operations.iter().find_map(|&operation| {
                let fits = |&b: &usize| {
                    ((operation.apply(first, self.signals[b], first) ^ wanted) & care).is_empty()
                };
                nearby().find(fits).map(|b| Gate { operation, inputs: [a, b, b] })
            })
        })
    }

    fn add(&mut self, operation: Operation, inputs: [usize; 3]) -> usize {
        let [a, b, c] = inputs.map(|signal| self.signals[signal]);
        self.signals.push(operation.apply(a, b, c));
        self.gates.push(Gate { operation, inputs });
        self.signals.len() - 1
    }
}
