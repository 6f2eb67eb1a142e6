//! Bytes to worlds and back.

mod about;
pub mod apgcode;
mod atomic;
mod life1;
mod macrocell;
mod plaintext;
mod recognise;
mod rle;
mod source;
#[cfg(test)]
mod tests;
mod writing;

use std::io::Read;

pub use about::About;
pub use atomic::write_file;
use num_bigint::{BigInt, BigUint};
use recognise::Content;
pub use recognise::untagged;
pub use rle::Header;
use source::Source;
use writing::for_each_run;
pub use writing::{FileType, Format};

use crate::error::{Result, invalid};
use crate::number::{MAX_EXPONENT, within_limit};
use crate::rule::{Edges, RuleString, States};
use crate::task::Task;
use crate::text::quoted;
use crate::tree::MAX_LEVEL;
use crate::world::{Universe, World};

/// How far the cell-by-cell formats reach, each way.
const MAX_REACH: u64 = 1_000_000_000_000_000_000;

/// How much a text says about where its cells are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It gives their position.
    Placed,
    /// It is a whole pattern file, with no position.
    Unplaced,
    /// It is only cells: an apgcode, or RLE with no header.
    Bare,
}

/// What a text held.
#[derive(Debug)]
pub struct Pattern {
    /// The cells, at the text's generation and under its rule, but on an unbounded plane.
    pub cells: World,
    /// `None` if the text named no rule.
    pub rule: Option<RuleString>,
    pub standing: Standing,
    pub about: About,
    /// What the reader left out or changed.
    pub notes: Vec<String>,
}

impl Pattern {
    /// The world that the text describes.
    pub fn world(&self) -> Result<World> {
        self.cells.clone().with_edges(self.rule.as_ref().and_then(|rule| rule.edges))
    }
}

/// What a reader finds beside the cells.
struct Reading<'a> {
    chosen_rule: Option<&'a RuleString>,
    rule: Option<RuleString>,
    generation: BigUint,
    standing: Standing,
    about: About,
    notes: Vec<String>,
}

impl Reading<'_> {
    fn set_rule(&mut self, text: &str) -> Result<()> {
        self.rule = match (RuleString::parse(text), self.chosen_rule) {
            (own, None) => Some(own?),
            (Ok(own), Some(chosen)) => Some(RuleString {
                rule: chosen.rule.clone(),
                edges: if chosen.has_suffix { chosen.edges } else { own.edges },
                has_suffix: chosen.has_suffix || own.has_suffix,
                states: own.states,
            }),
            (Err(_), Some(chosen)) => Some(chosen.clone()),
        };
        Ok(())
    }

    fn states(&self) -> States {
        self.rule.as_ref().map_or(States::Two, |rule| rule.states)
    }

    fn edges(&self) -> Option<Edges> {
        self.rule.as_ref().and_then(|rule| rule.edges)
    }
}

/// Reads a pattern in any format. `chosen_rule` replaces the text's own; `size` is for progress.
pub fn read(
    universe: &Universe,
    reader: &mut dyn Read,
    size: Option<u64>,
    chosen_rule: Option<&RuleString>,
    task: &Task,
) -> Result<Pattern> {
    let source = &mut Source::new(reader, size, universe.config().budget, task)?;
    let content = recognise::recognise(source)?;
    let mut reading = Reading {
        chosen_rule,
        rule: chosen_rule.cloned(),
        generation: BigUint::ZERO,
        standing: Standing::Unplaced,
        about: About::default(),
        notes: Vec::new(),
    };
    let cells = universe.build(|store| {
        let tree = match content {
            Content::Rle { start } => rle::read(source, start, &mut reading, store),
            Content::Macrocell => macrocell::read(source, &mut reading, store),
            Content::Plaintext => plaintext::read(source, &mut reading, store),
            Content::Life105 => life1::read_blocks(source, &mut reading, store),
            Content::Life106 => life1::read_list(source, &mut reading, store),
            Content::Apgcode => apgcode::read(source, &mut reading, store),
        }?;
        source.finish()?;
        if tree.level > MAX_LEVEL { Err(too_far_out().into()) } else { Ok(tree) }
    })?;
    if reading.states() != States::Two {
        reading.notes.push("only its live cells were kept, without their history marks and colours".into());
    }
    if reading.about.dropped_comments() {
        reading.notes.push("its comments are too long to keep whole".into());
    }
    let Reading { rule, generation, standing, about, notes, .. } = reading;
    let cells =
        cells.with_generation(generation).with_rule(rule.clone().unwrap_or_else(RuleString::life).rule);
    Ok(Pattern { cells, rule, standing, about, notes })
}

/// Whether a cell in `state` is alive. Beyond two states, the odd ones are.
#[inline]
fn is_alive(state: u32, states: States) -> Result<bool> {
    match (state, states) {
        (0 | 1, _) => Ok(state == 1),
        (_, States::Two) => Err(invalid!(
            "a cell has state {state}, but the rule has only two states; is the rule LifeHistory?"
        )),
        (6, _) => Err(invalid!(
            "a cell has state 6, a wall that kills its neighbours; no two-state rule can run that, but Golly can"
        )),
        (7.., States::History) | (26.., _) => {
            Err(invalid!("a cell has state {state}, which the rule does not have"))
        }
        _ => Ok(state % 2 == 1),
    }
}

fn too_far_out() -> crate::error::Error {
    invalid!("a number is too large: generations and places stop at about 10^{MAX_EXPONENT}")
}

/// Reads a number as files write it: digits, perhaps with a sign.
fn parse_decimal(text: &str) -> Result<BigInt> {
    if text.len() > MAX_EXPONENT as usize + 20 {
        return Err(too_far_out());
    }
    text.replace('−', "-").parse().map_err(|_| invalid!("{} is not a whole number", quoted(text)))
}

fn parse_generation(text: &str) -> Result<BigUint> {
    let generation = parse_decimal(&text.replace(',', ""))?
        .to_biguint()
        .ok_or_else(|| invalid!("the generation {} is negative", quoted(text)))?;
    if within_limit(&generation) { Ok(generation) } else { Err(too_far_out()) }
}
