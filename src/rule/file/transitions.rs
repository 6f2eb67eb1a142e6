//! Matching a neighbourhood against a table's transitions.
//!
//! Neither variables nor symmetries are multiplied out, so a table takes memory in proportion to its text.
//! It is the neighbourhood that is turned, and the kernel remembers each answer.

use std::sync::Arc;

use crate::rule::family::MAX_STATES;

#[derive(Clone, Copy, Default)]
struct StateSet([u64; MAX_STATES as usize / 64]);

impl StateSet {
    fn of(states: &[u8]) -> Self {
        states.iter().fold(Self::default(), |set, &state| set.with(state, true))
    }

    fn with(mut self, state: u8, is_member: bool) -> Self {
        let word = &mut self.0[usize::from(state / 64)];
        *word = *word & !(1 << (state % 64)) | u64::from(is_member) << (state % 64);
        self
    }

    fn contains(&self, state: u8) -> bool {
        self.0[usize::from(state / 64)] >> (state % 64) & 1 == 1
    }
}

pub struct Variable {
    name: String,
    /// Without repeats, in the order of its definition.
    states: Vec<u8>,
    members: StateSet,
}

#[derive(Clone)]
pub enum Term {
    State(u8),
    Variable(Arc<Variable>),
}

impl Variable {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), states: Vec::new(), members: StateSet::default() }
    }

    pub fn add(&mut self, term: &Term) {
        for &state in term.states() {
            if !self.members.contains(state) {
                self.members = self.members.with(state, true);
                self.states.push(state);
            }
        }
    }
}

impl Term {
    fn states(&self) -> &[u8] {
        match self {
            Self::State(state) => std::slice::from_ref(state),
            Self::Variable(variable) => &variable.states,
        }
    }

    fn accepts(&self, state: u8) -> bool {
        match self {
            Self::State(own) => *own == state,
            Self::Variable(variable) => variable.members.contains(state),
        }
    }

    fn accepts_any(&self, states: &StateSet) -> bool {
        match self {
            Self::State(own) => states.contains(*own),
            Self::Variable(variable) => variable.members.0.iter().zip(states.0).any(|(a, b)| a & b != 0),
        }
    }

    fn name(&self) -> &str {
        if let Self::Variable(variable) = self { &variable.name } else { "" }
    }

    pub fn is_same_variable(&self, other: &Term) -> bool {
        matches!((self, other), (Self::Variable(a), Self::Variable(b)) if Arc::ptr_eq(a, b))
    }
}

/// The other arrangements of the neighbours that each transition stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    Ring { turns: usize, reflects: bool },
    Permute,
}

pub struct Transition {
    inputs: Box<[Term]>,
    output: Term,
    /// The inputs in the order in which to match them: the cell, those with a variable that is named
    /// twice, and then the others, choosiest first.
    order: [u8; 9],
    /// How many of those can have a bearing on the outcome.
    bound: usize,
}

/// A way in which a transition matches. Where there are several, the least counts, as in Golly: its bound
/// variables run through their states like the digits of a number, the first in the alphabet fastest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    digits: Vec<Option<usize>>,
    next_state: u8,
}

impl Transition {
    pub fn new(inputs: Vec<Term>, output: Term) -> Self {
        let is_bound = |place: usize| {
            inputs.iter().chain([&output]).filter(|term| term.is_same_variable(&inputs[place])).count() > 1
        };
        let mut order: [u8; 9] = std::array::from_fn(|place| place as u8);
        order[1..inputs.len()]
            .sort_by_key(|&place| (!is_bound(place.into()), inputs[usize::from(place)].states().len()));
        let bound = 1 + (1..inputs.len()).filter(|&place| is_bound(place)).count();
        Self { inputs: inputs.into(), output, order, bound }
    }

    /// Whether the input that is `depth`th in order takes its cell, given the cells of those before it.
    fn fits(&self, cells: &[u8], depth: usize) -> bool {
        let place = usize::from(self.order[depth]);
        let agrees = |&earlier: &u8| {
            cells[usize::from(earlier)] == cells[place]
                || !self.inputs[usize::from(earlier)].is_same_variable(&self.inputs[place])
        };
        self.inputs[place].accepts(cells[place]) && self.order[..depth].iter().all(agrees)
    }

    /// Of cells that fit.
    fn outcome(&self, cells: &[u8]) -> Match {
        let Some(source) = self.inputs.iter().position(|term| term.is_same_variable(&self.output)) else {
            return Match { digits: Vec::new(), next_state: self.output.states()[0] };
        };
        let mut bound: Vec<usize> = self.order[1..self.bound].iter().map(|&place| place.into()).collect();
        bound.sort_by_key(|&place| std::cmp::Reverse(self.inputs[place].name()));
        let digit =
            |place: usize| self.inputs[place].states().iter().position(|&state| state == cells[place]);
        Match { digits: bound.into_iter().map(digit).collect(), next_state: cells[source] }
    }

    fn as_they_lie(&self, cells: &[u8]) -> Option<Match> {
        (0..cells.len()).all(|depth| self.fits(cells, depth)).then(|| self.outcome(cells))
    }

    /// The least match of any arrangement of the cells of the inputs from the `depth`th in order on.
    fn in_any_order(&self, cells: &mut [u8], depth: usize) -> Option<Match> {
        if depth == cells.len() {
            return Some(self.outcome(cells));
        }
        let (place, mut least) = (usize::from(self.order[depth]), None::<Match>);
        let others = &self.order[depth..cells.len()];
        for (tried, &other) in others.iter().enumerate() {
            if others[..tried].iter().any(|&earlier| cells[usize::from(earlier)] == cells[usize::from(other)])
            {
                continue;
            }
            cells.swap(place, other.into());
            let found = self.fits(cells, depth).then(|| self.in_any_order(cells, depth + 1)).flatten();
            cells.swap(place, other.into());
            least = least.into_iter().chain(found).min();
            if least.as_ref().is_some_and(|least| depth >= self.bound || least.digits.is_empty()) {
                break;
            }
        }
        least
    }
}

/// Transitions that share a symmetry.
pub struct Group {
    transitions: Vec<Transition>,
    symmetry: Symmetry,
    states: usize,
    /// For each 64 transitions, each input and each state: a bit for those that may take it there.
    takers: Vec<u64>,
}

impl Group {
    pub fn new(transitions: Vec<Transition>, symmetry: Symmetry, states: u16, inputs: usize) -> Self {
        let states = usize::from(states);
        let mut takers = vec![0; transitions.len().div_ceil(64) * inputs * states];
        for (number, transition) in transitions.iter().enumerate() {
            for (place, term) in transition.inputs.iter().enumerate() {
                let row = &mut takers[(number / 64 * inputs + symmetry.row_of(place)) * states..];
                term.states().iter().for_each(|&state| row[usize::from(state)] |= 1 << (number % 64));
            }
        }
        Self { transitions, symmetry, states, takers }
    }

    /// False only if no cell can change among only these `states`.
    pub fn may_change(&self, states: &[u8]) -> bool {
        let states = StateSet::of(states);
        self.transitions.iter().any(|Transition { inputs, output, .. }| {
            let changed = if let &[next] = output.states() { states.with(next, false) } else { states };
            !output.is_same_variable(&inputs[0])
                && inputs[0].accepts_any(&changed)
                && inputs[1..].iter().all(|term| term.accepts_any(&states))
        })
    }

    /// What the first transition that matches gives.
    pub fn next(&self, cells: &[u8]) -> Option<u8> {
        let mut images = self.symmetry.images(cells);
        for (transitions, takers) in
            self.transitions.chunks(64).zip(self.takers.chunks(cells.len() * self.states))
        {
            let takers_of = |image: &Vec<u8>| {
                let rows = (0..).map(|place| self.symmetry.row_of(place) * self.states);
                rows.zip(image).fold(u64::MAX, |all, (row, &state)| all & takers[row + usize::from(state)])
            };
            let mut candidates = images.iter().map(takers_of).fold(0, |any, takers| any | takers);
            while candidates != 0 {
                let transition = &transitions[candidates.trailing_zeros() as usize];
                candidates &= candidates - 1;
                let least = match self.symmetry {
                    Symmetry::Permute => transition.in_any_order(&mut images[0], 1),
                    Symmetry::Ring { .. } => {
                        images.iter().filter_map(|image| transition.as_they_lie(image)).min()
                    }
                };
                if let Some(found) = least {
                    return Some(found.next_state);
                }
            }
        }
        None
    }
}

impl Symmetry {
    /// Neighbours that can change places share a row of takers.
    fn row_of(self, place: usize) -> usize {
        if self == Self::Permute { place.min(1) } else { place }
    }

    fn images(self, cells: &[u8]) -> Vec<Vec<u8>> {
        let Self::Ring { turns, reflects } = self else { return vec![cells.into()] };
        let image = |number: usize| {
            let mut image = cells.to_vec();
            if number >= turns {
                image[2..].reverse();
            }
            image[1..].rotate_left(number % turns * (cells.len() - 1) / turns);
            image
        };
        (0..turns << usize::from(reflects)).map(image).collect()
    }
}
