//! The `@TABLE` section: variables, and transitions of which the first that matches applies.

use std::sync::Arc;

use ahash::AHashMap;

use super::transitions::{Group, Symmetry, Term, Transition, Variable};
use super::{Function, Line, parse_state, parse_states};
use crate::error::{Result, invalid, too_large};
use crate::number::grouped;
use crate::text::quoted;

/// The cell and then its neighbours, clockwise from north, as places in reading order.
const NEIGHBOURHOODS: [(&str, &[usize]); 4] = [
    ("Moore", &[4, 1, 2, 5, 8, 7, 6, 3, 0]),
    ("vonNeumann", &[4, 1, 5, 7, 3]),
    ("hexagonal", &[4, 1, 5, 8, 7, 3, 0]),
    ("oneDimensional", &[4, 3, 5]),
];

/// Together these keep a table within some tens of megabytes. Golly's own have a few hundred lines.
const MAX_TRANSITIONS: usize = 100_000;
const MAX_VARIABLES: usize = 20_000;
const MAX_SYMMETRY_LINES: usize = 100;

#[derive(Default)]
struct Parser<'a> {
    states: Option<u16>,
    inputs: Option<&'static [usize]>,
    variables: AHashMap<&'a str, Arc<Variable>>,
    definitions: usize,
    /// The transitions under each `symmetries` line.
    groups: Vec<(&'a str, Vec<Transition>)>,
    transitions: usize,
}

pub(super) fn parse<'a>(lines: impl Iterator<Item = Line<'a>>) -> Result<(u16, &'static [usize], Function)> {
    let (mut parser, mut last_line) = (Parser::default(), 1);
    for (number, line) in lines {
        parser.read(line).map_err(|error| error.at_line(number))?;
        last_line = number;
    }
    let (states, inputs) = parser.header().map_err(|error| error.at_line(last_line))?;
    let group = |(name, transitions): (&str, Vec<Transition>)| {
        Ok(Group::new(transitions, symmetry(name, inputs)?, states, inputs.len()))
    };
    let groups = parser.groups.into_iter().filter(|group| !group.1.is_empty()).map(group);
    Ok((states, inputs, Function::Table(groups.collect::<Result<_>>()?)))
}

impl<'a> Parser<'a> {
    fn header(&self) -> Result<(u16, &'static [usize])> {
        let header = self.states.zip(self.inputs).filter(|_| !self.groups.is_empty());
        header.ok_or_else(|| invalid!("a table starts with n_states, neighborhood and symmetries"))
    }

    fn read(&mut self, line: &'a str) -> Result<()> {
        match line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) {
            Some(("n_states" | "neighborhood", _)) if self.transitions + self.definitions > 0 => {
                return Err(invalid!("{} must come before all variables and transitions", quoted(line)));
            }
            Some(("n_states", value)) => self.states = Some(parse_states(value)?),
            Some(("neighborhood", value)) => {
                let known = NEIGHBOURHOODS.iter().find(|(name, _)| name.eq_ignore_ascii_case(value));
                let names = NEIGHBOURHOODS.map(|(name, _)| name).join(", ");
                let unknown = || invalid!("{} is not one of the neighbourhoods {names}", quoted(value));
                self.inputs = Some(known.ok_or_else(unknown)?.1);
            }
            Some(("symmetries", value)) => {
                check_limit(self.groups.len(), MAX_SYMMETRY_LINES, "lines of symmetries")?;
                self.groups.push((value, Vec::new()));
            }
            Some(_) => return Err(invalid!("{} is not n_states, neighborhood or symmetries", quoted(line))),
            None => match line.strip_prefix("var").filter(|rest| rest.starts_with([' ', '\t'])) {
                Some(definition) => self.define(definition)?,
                None => self.add(line)?,
            },
        }
        match (self.groups.last(), self.inputs) {
            (Some((name, _)), Some(inputs)) if line.contains(':') => symmetry(name, inputs).map(drop),
            _ => Ok(()),
        }
    }

    fn term(&self, word: &str, states: u16) -> Result<Term> {
        match self.variables.get(word) {
            Some(variable) => Ok(Term::Variable(variable.clone())),
            None if word.starts_with(|c: char| c.is_ascii_digit()) => {
                parse_state(word, states).map(Term::State)
            }
            None => {
                Err(invalid!("{} is neither a state nor a variable that was defined above", quoted(word)))
            }
        }
    }

    /// Reads `a={1,2,b}`.
    fn define(&mut self, definition: &'a str) -> Result<()> {
        let (states, _) = self.header()?;
        check_limit(self.definitions, MAX_VARIABLES, "variables")?;
        let parts = definition.split_once('=').map(|(name, list)| (name.trim(), list.trim()));
        let Some((name, Some(list))) = parts.map(|(name, list)| (name, list.strip_prefix('{'))) else {
            return Err(invalid!("a variable is defined as in `var a={{1,2,3}}`"));
        };
        let mut variable = Variable::new(name);
        for word in words(list.strip_suffix('}').ok_or_else(|| invalid!("the list lacks its closing brace"))?)
        {
            variable.add(&self.term(word, states)?);
        }
        self.definitions += 1;
        self.variables.insert(name, Arc::new(variable));
        Ok(())
    }

    fn add(&mut self, line: &str) -> Result<()> {
        let (states, inputs) = self.header()?;
        check_limit(self.transitions, MAX_TRANSITIONS, "transitions")?;
        let words: Vec<&str> = match states <= 10 && line.bytes().all(|byte| byte.is_ascii_digit()) {
            true => (0..line.len()).map(|place| &line[place..=place]).take(inputs.len() + 2).collect(),
            false => words(line).take(inputs.len() + 2).collect(),
        };
        if words.len() != inputs.len() + 1 {
            let neighbours = inputs.len() - 1;
            return Err(invalid!(
                "a transition lists a cell, its {neighbours} neighbours and its next state"
            ));
        }
        let mut terms = words.iter().map(|word| self.term(word, states)).collect::<Result<Vec<_>>>()?;
        let output = terms.remove(inputs.len());
        if matches!(output, Term::Variable(_)) && !terms.iter().any(|term| term.is_same_variable(&output)) {
            return Err(invalid!("the next state {} is not among the inputs", quoted(words[inputs.len()])));
        }
        self.transitions += 1;
        self.groups.last_mut().into_iter().zip([terms]).for_each(|((_, transitions), terms)| {
            transitions.push(Transition::new(terms, output.clone()));
        });
        Ok(())
    }
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\t']).filter(|word| !word.is_empty())
}

fn check_limit(count: usize, limit: usize, what: &str) -> Result<()> {
    if count < limit { Ok(()) } else { Err(too_large!("a table may have at most {} {what}", grouped(limit))) }
}

fn symmetry(name: &str, inputs: &[usize]) -> Result<Symmetry> {
    let (turns, reflects) = match (name, inputs.len() - 1) {
        ("permute", _) => return Ok(Symmetry::Permute),
        ("none", _) => (1, false),
        ("reflect_horizontal", 4 | 8) => (1, true),
        ("reflect", 2) | ("rotate2", 6) => (2, false),
        ("rotate3", 6) => (3, false),
        ("rotate4" | "rotate4reflect", 4 | 8) => (4, name.ends_with("reflect")),
        ("rotate6" | "rotate6reflect", 6) => (6, name.ends_with("reflect")),
        ("rotate8" | "rotate8reflect", 8) => (8, name.ends_with("reflect")),
        _ => return Err(invalid!("{} is not a symmetry of this neighbourhood", quoted(name))),
    };
    Ok(Symmetry::Ring { turns, reflects })
}
