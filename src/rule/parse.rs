//! Rule strings: names, notations, and the suffixes for marks and grids.

use std::sync::Arc;

use super::bounded_grid::BoundedGrid;
use super::counts::{self, Problem};
use super::family::{Family, MAX_STATES};
use super::file::{self, RuleFolders};
use super::{Rule, generations, map};
use crate::error::{Cause, Error, Result};
use crate::text::{quoted, strip_prefix_ignoring_case, suggestion};

/// Rules that are known by name.
pub const NAMED_RULES: [(&str, &str); 19] = [
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("DayAndNight", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("LifeWithoutDeath", "B3/S012345678"),
    ("Morley", "B368/S245"),
    ("tlife", "B3/S2-i34q"),
    ("LeapLife", "B2n3/S23-q"),
    ("2x2", "B36/S125"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Coral", "B3/S45678"),
    ("Diamoeba", "B35678/S5678"),
    ("Anneal", "B4678/S35678"),
    ("Replicator", "B1357/S1357"),
    ("DryLife", "B37/S23"),
    ("EightLife", "B3/S238"),
    ("PedestrianLife", "B38/S23"),
    ("AntiLife", "B0123478/S01234678"),
];

const OTHER_NAMES: [(&str, &str); 5] = [
    ("Conway", "Life"),
    ("ConwaysLife", "Life"),
    ("DayNight", "DayAndNight"),
    ("Move", "Morley"),
    ("Flakes", "LifeWithoutDeath"),
];

/// Golly has this Generations rule under a name too, which its files give.
const BRIANS_BRAIN: (&str, &str) = ("BriansBrain", "/2/3");

/// The names of the rules with more than two states that need no file.
pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    file::BUILT_IN.map(|(name, _)| name).into_iter().chain([BRIANS_BRAIN.0])
}

/// A notation or a name of a two-state or Generations rule.
fn parse_notation(text: &str) -> Result<Rule> {
    let wrong =
        |why: String| Error::from(Cause::InvalidRule(format!("{} is not a rule: {why}", quoted(text))));
    let joined = without_spaces(spelling_of(text).unwrap_or(text));
    let (two_state, states) = generations::split(&joined).unwrap_or((joined.clone(), "2"));
    let (table, neighbourhood, spelling) = match strip_prefix_ignoring_case(&two_state, "MAP") {
        Some(code) => map::parse(code).map_err(wrong)?,
        None => counts::parse(&two_state).map_err(|problem| match (unsupported_family(text), problem) {
            (Some(family), _) => unsupported(text, family),
            (None, Problem::Wrong(why)) => wrong(why),
            (None, Problem::Unrecognised) => unknown(text),
        })?,
    };
    let Some(states) = states.parse().ok().filter(|states| (2..=MAX_STATES).contains(states)) else {
        return Err(wrong(format!("its last part is the number of states, from 2 to {MAX_STATES}")));
    };
    let (table, family) = match (states, table.contains(0), table.contains(511)) {
        (2, false, _) => (table, Family::TwoState),
        // The background comes alive and stays so. The cells are then its holes.
        (2, true, true) => (table.dual(), Family::TwoState),
        (2, true, false) => (!table, Family::Flashing),
        (_, false, _) => (table, Family::Generations(states)),
        (_, true, _) => return Err(wrong("with more than two states, B0 would fill the plane".into())),
    };
    let spelling = if states > 2 { generations::spell(&spelling, states) } else { spelling };
    Ok(Rule { table, family, neighbourhood, spelling: spelling.into(), symmetries: Arc::default() })
}

/// The same, or the name of a rule file.
fn find(text: &str, folders: &RuleFolders) -> Result<Rule> {
    let error = match parse_notation(text) {
        Err(error) if !matches!(error.reason(), Cause::UnsupportedRule { .. }) => error,
        outcome => return outcome,
    };
    let is_called = |name: &str| bare(name) == bare(text);
    match RuleFolders::read(&folders.own, text).or_else(|| file::built_in(is_called)) {
        None if is_called(BRIANS_BRAIN.0) => {
            Ok(Rule { spelling: BRIANS_BRAIN.0.into(), ..parse_notation(BRIANS_BRAIN.1)? })
        }
        own => match (own.or_else(|| RuleFolders::read(&folders.of_golly, text)), error.reason()) {
            (Some(file), _) => file.map(Rule::of_file),
            (None, Cause::UnknownRule { .. }) if let Some(places) = folders.where_it_was_sought(text) => {
                Err(error.and(places))
            }
            _ => Err(error),
        },
    }
}

fn bare(name: &str) -> String {
    name.replace('&', "and").replace([' ', '-', '_', '\''], "").to_lowercase()
}

fn spelling_of(name: &str) -> Option<&'static str> {
    let find = |names: &[(&str, &'static str)], name: &str| {
        names.iter().find(|(known, _)| bare(known) == bare(name)).map(|entry| entry.1)
    };
    find(&NAMED_RULES, find(&OTHER_NAMES, name).unwrap_or(name))
}

/// Spaces mean nothing in a rule string, except that one between two digits must not join them.
fn without_spaces(text: &str) -> String {
    text.split_whitespace().fold(String::new(), |joined, word| {
        let is_digit = |c: char| c.is_ascii_digit();
        let gap = if joined.ends_with(is_digit) && word.starts_with(is_digit) { " " } else { "" };
        joined + gap + word
    })
}

fn unsupported_family(text: &str) -> Option<&'static str> {
    let text = text.to_ascii_lowercase();
    let numbered = |letter: char| {
        text.strip_prefix(letter).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    Some(match () {
        () if numbered('r').is_some_and(|rest| rest.contains(',')) || text.split(',').count() == 5 => {
            "a Larger than Life rule"
        }
        () if numbered('w').is_some_and(|rest| rest.parse::<u32>().is_ok()) => "a one-dimensional rule",
        () if text.ends_with("investigator") => "an Investigator rule, with more than two states",
        () if ["jvn29", "nobili32", "hutton32"].contains(&text.as_str()) => "a rule of the JvN family",
        () => return None,
    })
}

fn unsupported(text: &str, family: &'static str) -> Error {
    Cause::UnsupportedRule { text: text.into(), family }.into()
}

fn unknown(text: &str) -> Error {
    let hint = suggestion(
        text,
        NAMED_RULES.map(|(name, _)| name).into_iter().chain(built_in_names()),
        "spell one like B3/S23",
    );
    Cause::UnknownRule { text: text.into(), hint }.into()
}

/// The marks that a file may use beside the states of its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    None,
    History,
    Super,
}

/// A whole rule string, such as `B3/S23:T30,20` or `LifeHistory`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleString {
    pub rule: Rule,
    pub marks: Marks,
    /// Whether there was a suffix, even one such as `:T0,0` that leaves the world unbounded.
    pub has_suffix: bool,
    pub grid: Option<BoundedGrid>,
}

impl RuleString {
    pub fn life() -> Self {
        Self { rule: Rule::life(), marks: Marks::None, has_suffix: false, grid: None }
    }

    /// It reads no file.
    pub fn parse(text: &str) -> Result<Self> {
        Self::find(text, &RuleFolders::default())
    }

    /// The rule, as a History rule if the string names one.
    pub fn rule_with_marks(&self) -> Result<Rule> {
        if self.marks == Marks::History { self.rule.with_history() } else { Ok(self.rule.clone()) }
    }

    /// Like [`RuleString::find`], for what a user gave, which may also be the path of a rule file.
    #[cfg(feature = "cli")]
    pub fn find_typed(text: &str, mut folders: RuleFolders) -> Result<Self> {
        let path = std::path::Path::new(text.trim());
        let Some(name) = path.file_stem().filter(|_| path.extension().is_some_and(|end| end == "rule"))
        else {
            return Self::find(text, &folders);
        };
        folders.own.insert(0, RuleFolders::beside(path));
        Self::find(&name.to_string_lossy(), &folders)
    }

    /// Like [`RuleString::parse`], and a name may be that of a rule file in one of `folders`.
    pub fn find(text: &str, folders: &RuleFolders) -> Result<Self> {
        const MAX_LENGTH: usize = 1000;
        if text.len() > MAX_LENGTH {
            return Err(unknown(text));
        }
        let (body, suffix) = text
            .trim()
            .split_once(':')
            .map_or((text.trim(), None), |(body, suffix)| (body.trim_end(), Some(suffix)));
        let marked =
            [("history", Marks::History), ("super", Marks::Super)].into_iter().find_map(|(ending, marks)| {
                let (rule, rest) = body.split_at_checked(body.len().checked_sub(ending.len())?)?;
                let rule = Some(rule.trim_end()).filter(|rule| !rule.is_empty()).unwrap_or("Life");
                rest.eq_ignore_ascii_case(ending)
                    .then(|| parse_notation(rule).ok().filter(Rule::is_two_state).zip(Some(marks)))?
            });
        let (rule, marks) = marked.map_or_else(|| find(body, folders).map(|rule| (rule, Marks::None)), Ok)?;
        Ok(Self {
            rule,
            marks,
            has_suffix: suffix.is_some(),
            grid: suffix.map(|suffix| BoundedGrid::parse(&without_spaces(suffix))).transpose()?.flatten(),
        })
    }
}
