//! Bytes to worlds and back.

mod alphabet;
pub mod apgcode;
mod atomic;
mod checkpoint;
mod gzip;
mod header;
mod life1;
mod line;
mod macrocell;
mod mcell;
mod metadata;
mod picture;
mod plaintext;
pub mod post;
mod reading;
mod recognise;
mod rle;
mod source;
mod spill;
#[cfg(test)]
mod tests;
mod writing;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use atomic::{is_replaced_by_writing, write_file};
pub use checkpoint::Checkpointer;
pub use header::Header;
pub use metadata::Metadata;
use num_bigint::{BigInt, BigUint};
use reading::Reading;
use recognise::Content;
use source::Source;
use writing::for_each_run;
pub use writing::{FileType, Format};

use crate::error::{Cause, Result, invalid, too_large};
use crate::number::{MAX_EXPONENT, within_limit};
use crate::quadtree::Editor;
use crate::rule::{Marks, RuleString, WALL};
use crate::store::Tree;
use crate::task::Task;
use crate::text::quoted;
use crate::world::{Context, States, World};

/// How far into a text its pattern may start, if the memory limit allows.
const MAX_PREAMBLE_BYTES: usize = 8 << 20;

/// How far the cell-by-cell formats reach, each way.
const MAX_REACH: u64 = 1_000_000_000_000_000_000;

/// How much a text says about where its cells are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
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
    pub placement: Placement,
    pub metadata: Metadata,
    /// What the reader left out or changed.
    pub notes: Vec<String>,
}

impl Pattern {
    /// The world that the text describes.
    pub fn world(&self) -> Result<World> {
        self.cells.clone().with_grid(self.rule.as_ref().and_then(|rule| rule.grid))
    }
}

/// Where a pattern comes from.
pub enum Input<'a> {
    Bytes(&'a [u8]),
    File(&'a Path),
    /// Unlike the others, it cannot be read again if the store has to collect.
    Stream(&'a mut dyn Read),
}

/// What a user may decide about a pattern before it is read.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Replaces the text's own.
    pub rule: Option<RuleString>,
    /// Whether to keep LifeHistory's marks, also where the text does not need them.
    pub keeps_history: bool,
}

/// Reads a pattern in any format.
pub fn read(context: &Context, mut input: Input<'_>, choices: &Choices, task: &Task) -> Result<Pattern> {
    let folders = &context.folders_around(if let Input::File(path) = input { Some(path) } else { None });
    let is_repeatable = match &input {
        Input::Bytes(_) => true,
        Input::File(path) => path.is_file(),
        Input::Stream(_) => false,
    };
    if !is_repeatable {
        context.make_room(task)?;
    }
    let (mut reading, mut has_begun) = (Reading::new(choices.rule.as_ref(), folders), false);
    let cells = context.build(task, |editor| {
        if std::mem::replace(&mut has_begun, true) && !is_repeatable {
            return Err(Cause::OutOfMemory.into());
        }
        let (mut reader, size): (Box<dyn Read>, _) = match &mut input {
            Input::Bytes(bytes) => (Box::new(*bytes), Some(bytes.len() as u64)),
            Input::File(path) => (Box::new(File::open(*path)?), Some(path.metadata()?.len())),
            Input::Stream(stream) => (Box::new(stream), None),
        };
        let source = &mut Source::new(&mut reader, size, editor.budget(), task)?;
        let start = recognise::recognise(source, MAX_PREAMBLE_BYTES.min(editor.budget().limit() / 8))?;
        reading = Reading::new(choices.rule.as_ref(), folders);
        let tree = read_cells(source, start, &mut reading, editor)?;
        source.finish().map(|()| tree)
    })?;
    let omissions = reading.omissions();
    if let Some(omissions) = omissions.as_ref().filter(|_| cells.is_empty()) {
        return Err(invalid!("no live cell was found, and not all of the text was understood: {omissions}"));
    }
    let asks_for_history = reading.metadata.take_history_note() || choices.keeps_history;
    let marks = reading.alphabet().marks;
    let keeps_history =
        marks == Marks::History && (asks_for_history || cells.states_in_use(task)?.contains(&WALL));
    if let Some(rule) = reading.rule.as_mut().filter(|_| keeps_history) {
        rule.rule = rule.rule_with_marks()?;
    }
    let drops_marks = marks != Marks::None && !keeps_history;
    let cells = if drops_marks { cells.projected(States::Odd, task)? } else { cells };
    let way_out = if marks == Marks::History { "; --history keeps them" } else { "" };
    let warnings = [
        omissions,
        reading.rule_in_comments(),
        drops_marks.then(|| {
            format!("only its live cells were kept, without their history marks and colours{way_out}")
        }),
        reading.metadata.dropped_comments().then(|| "its comments are too long to keep whole".into()),
    ];
    let Reading { rule, generation, placement, metadata, mut notes, .. } = reading;
    notes.extend(warnings.into_iter().flatten());
    let cells =
        cells.with_generation(generation).with_rule(rule.clone().unwrap_or_else(RuleString::life).rule);
    Ok(Pattern { cells, rule, placement, metadata, notes })
}

fn read_cells(
    source: &mut Source<'_>,
    (content, start): recognise::Start,
    reading: &mut Reading<'_>,
    editor: &mut Editor<'_>,
) -> Result<Tree> {
    if content != Content::Rle {
        source.ahead()[..start].lines().for_each(|line| reading.read_remark(line::untagged(line)));
        source.consume(start);
    }
    let tree = match content {
        Content::Rle => return rle::read(source, start, reading, editor),
        Content::MCell => mcell::read(source, reading, editor),
        Content::Macrocell => macrocell::read(source, reading, editor),
        Content::Plaintext(signs) => plaintext::read(source, signs, reading, editor),
        Content::Life105(signs) => life1::read_blocks(source, signs, reading, editor),
        Content::Life106 => life1::read_list(source, reading, editor),
        Content::Apgcode => apgcode::read(source, reading, editor),
    }?;
    reading.read_tail(source)?.iter().for_each(|comment| reading.read_remark(comment));
    Ok(tree)
}

fn too_far_out() -> crate::error::Error {
    too_large!("a number is too large: generations and places stop at about 10^{MAX_EXPONENT}")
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
