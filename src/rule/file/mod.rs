//! Golly's `.rule` files: sections that give a rule as a table or a tree, and its colours.

mod folders;
mod table;
#[cfg(test)]
mod tests;
mod transitions;
mod tree;

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

pub use folders::{BUILT_IN, RuleFolders, built_in};

use super::family::{MAX_STATES, Rgb, on_ramp};
use super::neighbourhood::Neighbourhood;
use crate::error::{Result, invalid, not_text, too_large};
use crate::number::byte_size;
use crate::text::quoted;

/// The largest that come with Golly have some tens of kilobytes.
const MAX_BYTES: usize = 32 << 20;

/// The states of a cell and its eight neighbours, in reading order.
pub type Cells = [u8; 9];

/// A line without its comment, and its number.
type Line<'a> = (u64, &'a str);

pub struct RuleFile {
    pub name: String,
    pub states: u16,
    /// For each state.
    pub colours: Vec<Option<Rgb>>,
    /// The places among [`Cells`] that the rule looks at.
    pub inputs: &'static [usize],
    pub text: String,
    function: Function,
}

enum Function {
    Table(Vec<transitions::Group>),
    Tree(tree::Tree),
}

impl RuleFile {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(too_large!("a rule file may have at most {}", byte_size(MAX_BYTES)));
        } else if text.contains('\0') {
            return Err(not_text());
        }
        let name = lines(text).next().and_then(|(_, line)| line.strip_prefix("@RULE")).map(str::trim);
        let name = name
            .filter(|name| is_name(name))
            .ok_or_else(|| invalid!("a rule file starts with @RULE and a name without spaces").at_line(1))?;
        let (states, inputs, function) = match lines(text)
            .map(|(_, line)| heading(line))
            .find(|word| ["@TABLE", "@TREE"].contains(word))
        {
            Some("@TABLE") => table::parse(section(text, "@TABLE"))?,
            Some(_) => tree::parse(section(text, "@TREE"))?,
            None => return Err(invalid!("it has no @TABLE or @TREE, so it does not say what the rule is")),
        };
        let colours = colours(section(text, "@COLORS"), states);
        let file = Self { name: name.into(), states, colours, inputs, text: text.into(), function };
        match file.next([0; 9]) {
            0 => Ok(file),
            state => Err(invalid!("it turns empty space into state {state}, which would fill the plane")),
        }
    }

    /// The copy that is in use already, if there is one. Otherwise each undo step might keep its own.
    pub fn shared(self) -> Arc<Self> {
        static IN_USE: Mutex<Vec<Weak<RuleFile>>> = Mutex::new(Vec::new());
        // It only saves memory, so it is not worth a wait, which after a `fork` could be for ever.
        let Ok(mut in_use) = IN_USE.try_lock() else { return Arc::new(self) };
        in_use.retain(|file| file.strong_count() > 0);
        let same =
            in_use.iter().filter_map(Weak::upgrade).find(|file| file.name == self.name && **file == self);
        same.unwrap_or_else(|| {
            let file = Arc::new(self);
            in_use.push(Arc::downgrade(&file));
            file
        })
    }

    /// The next state of the middle cell.
    pub fn next(&self, cells: Cells) -> u8 {
        let mut inputs = [0; 9];
        for (input, &place) in inputs.iter_mut().zip(self.inputs) {
            *input = cells[place].min((self.states - 1) as u8);
        }
        let inputs = &inputs[..self.inputs.len()];
        match &self.function {
            Function::Table(groups) => {
                groups.iter().find_map(|group| group.next(inputs)).unwrap_or(inputs[0])
            }
            Function::Tree(tree) => tree.next(inputs),
        }
    }

    /// Some states such that a cell never changes while it and all its neighbours have only those. 0 is one.
    pub fn inert_states(&self) -> Vec<u8> {
        let mut inert = vec![0];
        for state in 1..=(self.states - 1) as u8 {
            inert.push(state);
            let may_change = match &self.function {
                Function::Table(groups) => groups.iter().any(|group| group.may_change(&inert)),
                Function::Tree(tree) => tree.may_change(&inert),
            };
            inert.truncate(inert.len() - usize::from(may_change));
        }
        inert
    }

    pub fn neighbourhood(&self) -> Neighbourhood {
        match self.inputs.len() {
            9 => Neighbourhood::Moore,
            7 => Neighbourhood::Hexagonal,
            _ => Neighbourhood::VonNeumann,
        }
    }
}

impl PartialEq for RuleFile {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for RuleFile {}

impl fmt::Debug for RuleFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Whether `text` can be the name of a rule, and so of a file within a folder.
fn is_name(text: &str) -> bool {
    (1..=200).contains(&text.len())
        && !text.starts_with('.')
        && text.chars().all(|c| c.is_alphanumeric() || "-_+.()&'".contains(c))
}

/// Those that are not blank.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..)
        .zip(lines.map(|line| line.split('#').next().unwrap_or(line).trim()))
        .filter(|line| !line.1.is_empty())
}

fn heading(line: &str) -> &str {
    line.split_whitespace().next().unwrap_or(line)
}

/// The lines of the first section of this name.
fn section<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Line<'a>> {
    lines(text)
        .skip_while(move |line| heading(line.1) != name)
        .skip(1)
        .take_while(|line| !line.1.starts_with('@'))
}

/// Each line is a state and its colour, or the two ends of a ramp. Words may follow. Colours change no
/// cell, so as in Golly any other line is passed over.
fn colours<'a>(lines: impl Iterator<Item = Line<'a>>, states: u16) -> Vec<Option<Rgb>> {
    let mut colours = vec![None; MAX_STATES.into()];
    for (_, line) in lines {
        let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        match words.map_while(|word| word.parse().ok()).take(6).collect::<Vec<u8>>()[..] {
            [r, g, b, red, green, blue] => (1..=(states - 1) as u8).for_each(|state| {
                colours[usize::from(state)] = Some(on_ramp([[r, g, b], [red, green, blue]], state, states))
            }),
            [state, red, green, blue, ..] => colours[usize::from(state)] = Some([red, green, blue]),
            _ => {}
        }
    }
    colours
}

fn parse_states(text: &str) -> Result<u16> {
    let states = text.parse().ok().filter(|states| (2..=MAX_STATES).contains(states));
    states.ok_or_else(|| invalid!("a rule has from 2 to {MAX_STATES} states, not {}", quoted(text)))
}

fn parse_state(text: &str, states: u16) -> Result<u8> {
    let state = text.parse::<u8>().ok().filter(|&state| u16::from(state) < states);
    state.ok_or_else(|| invalid!("{} is not a state from 0 to {}", quoted(text), states - 1))
}
