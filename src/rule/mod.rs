//! Rules, the edges of bounded worlds, and how both are spelled.

mod bounded_grid;
mod counts;
mod map;
mod neighbourhood;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock, OnceLock};

pub use bounded_grid::{BoundedGrid, MAX_SIDE, Topology};
use counts::Problem;
pub use neighbourhood::{LatticeSymmetry, Neighbourhood};
pub use table::{CENTRE, MOORE, Table};

use crate::error::{Cause, Error, Result, invalid};
use crate::geometry::Orientation;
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

/// A two-state rule on the 3×3 neighbourhood, under which empty space stays empty.
#[derive(Clone, Debug)]
pub struct Rule {
    table: Table,
    neighbourhood: Neighbourhood,
    spelling: Arc<str>,
    symmetries: Arc<OnceLock<Symmetries>>,
}

#[derive(Debug)]
struct Symmetries {
    of_lattice: Vec<LatticeSymmetry>,
    of_square: Vec<Orientation>,
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.spelling == other.spelling
    }
}

impl Eq for Rule {}

static LIFE: LazyLock<Rule> = LazyLock::new(|| {
    let table = Table::from_fn(|cells| {
        matches!(((cells & MOORE).count_ones(), cells & CENTRE), (3, _) | (2, CENTRE))
    });
    Rule { table, neighbourhood: Neighbourhood::Moore, spelling: "B3/S23".into(), symmetries: Arc::default() }
});

/// Reads any notation or name that files use, without a grid's suffix.
///
/// ```
/// let rule: lifeleap::Rule = "23/36".parse()?;
/// assert_eq!((rule.to_string().as_str(), rule.common_name()), ("B36/S23", Some("HighLife")));
/// # Ok::<(), lifeleap::Error>(())
/// ```
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match RuleString::parse(text)? {
            RuleString { has_suffix: true, .. } => {
                Err(invalid!("{} names a grid too; parse the part after `:` as one", quoted(text)))
            }
            RuleString { rule, .. } => Ok(rule),
        }
    }
}

impl Rule {
    /// Conway's: B3/S23.
    pub fn life() -> Self {
        LIFE.clone()
    }

    /// The neighbourhoods whose middle cell is alive in the next generation.
    pub(crate) fn table(&self) -> &Table {
        &self.table
    }

    /// Whether the rule, however it is spelled, behaves as Conway's.
    pub fn is_life(&self) -> bool {
        self.table == LIFE.table
    }

    pub(crate) fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    /// Whether patterns turned this way evolve as they did before.
    pub(crate) fn is_symmetric_under(&self, orientation: Orientation) -> bool {
        self.find_symmetries().of_square.contains(&orientation)
    }

    /// Whether the images of a world on `grid`, which its twisted edges turn, evolve as the world does.
    pub(crate) fn is_symmetric_on(&self, grid: &BoundedGrid) -> bool {
        matches!(grid.topology, Topology::Plane | Topology::Torus { .. })
            || grid.orientations().into_iter().all(|orientation| self.is_symmetric_under(orientation))
    }

    /// The rotations and reflections of the rule's own lattice under which it is the same.
    pub(crate) fn symmetries(&self) -> &[LatticeSymmetry] {
        &self.find_symmetries().of_lattice
    }

    fn find_symmetries(&self) -> &Symmetries {
        let Self { table, neighbourhood, .. } = self;
        let keeps_table = |&orientation: &Orientation| {
            (0..512).all(|cells| table.contains(cells) == table.contains(table::oriented(cells, orientation)))
        };
        self.symmetries.get_or_init(|| Symmetries {
            of_lattice: neighbourhood
                .symmetries()
                .filter(|map| map.preserves(table, *neighbourhood))
                .collect(),
            of_square: Orientation::ALL.into_iter().filter(keeps_table).collect(),
        })
    }

    /// Such as "HighLife", if it has one.
    pub fn common_name(&self) -> Option<&'static str> {
        NAMED_RULES.iter().find(|(_, spelling)| **spelling == *self.spelling).map(|&(name, _)| name)
    }

    fn parse(text: &str) -> Result<Self> {
        let wrong = |why: String| invalid!("{} is not a rule: {why}", quoted(text));
        let (table, neighbourhood, spelling) = match strip_prefix_ignoring_case(text, "MAP") {
            Some(code) => map::parse(code).map_err(wrong)?,
            None => match counts::parse(&without_spaces(spelling_of(text).unwrap_or(text))) {
                Ok(parsed) => parsed,
                Err(problem) => {
                    return Err(match (unsupported_family(text), problem) {
                        (Some(family), _) => unsupported(text, family),
                        (None, Problem::Wrong(why)) => wrong(why),
                        (None, Problem::Unrecognised) => unknown(text),
                    });
                }
            },
        };
        let table = match (table.contains(0), table.contains(511)) {
            (false, _) => table,
            // The background comes alive and stays so. The cells are then its holes.
            (true, true) => Table::from_fn(|cells| !table.contains(511 - cells)),
            (true, false) => {
                return Err(unsupported(text, "a B0 rule without S8, whose whole background flashes"));
            }
        };
        Ok(Self { table, neighbourhood, spelling: spelling.into(), symmetries: Arc::default() })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}

fn spelling_of(name: &str) -> Option<&'static str> {
    let bare = |name: &str| name.replace('&', "and").replace([' ', '-', '_', '\''], "").to_lowercase();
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
    let tables = ["wireworld", "jvn29", "nobili32", "hutton32", "codd", "langton", "turmite"];
    Some(match () {
        () if numbered('r').is_some_and(|rest| rest.contains(',')) || text.split(',').count() == 5 => {
            "a Larger than Life rule"
        }
        () if text.matches('/').count() == 2 || numbered('g').is_some() => {
            "a Generations rule, with more than two states"
        }
        () if numbered('w').is_some_and(|rest| rest.parse::<u32>().is_ok()) => "a one-dimensional rule",
        () if text.ends_with("investigator") => "an Investigator rule, with more than two states",
        () if tables.iter().any(|name| text.starts_with(name)) => "a rule table",
        () => return None,
    })
}

fn unsupported(text: &str, family: &'static str) -> Error {
    Cause::UnsupportedRule { text: text.into(), family }.into()
}

fn unknown(text: &str) -> Error {
    let hint = suggestion(
        text,
        NAMED_RULES.map(|(name, _)| name),
        "spell one like B3/S23; rule tables are not supported",
    );
    Cause::UnknownRule { text: text.into(), hint }.into()
}

/// The states that a file may use, all but two of which only mark cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum States {
    Two,
    History,
    Super,
}

/// A whole rule string, such as `B3/S23:T30,20` or `LifeHistory`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleString {
    pub rule: Rule,
    pub states: States,
    /// Whether there was a suffix, even one such as `:T0,0` that leaves the world unbounded.
    pub has_suffix: bool,
    pub grid: Option<BoundedGrid>,
}

impl RuleString {
    pub fn life() -> Self {
        Self { rule: Rule::life(), states: States::Two, has_suffix: false, grid: None }
    }

    pub fn parse(text: &str) -> Result<Self> {
        const MAX_LENGTH: usize = 1000;
        if text.len() > MAX_LENGTH {
            return Err(unknown(text));
        }
        let (body, suffix) = text
            .trim()
            .split_once(':')
            .map_or((text.trim(), None), |(body, suffix)| (body.trim_end(), Some(suffix)));
        let marked = [("history", States::History), ("super", States::Super)].into_iter().find_map(
            |(ending, states)| {
                let (rule, rest) = body.split_at_checked(body.len().checked_sub(ending.len())?)?;
                let rule = Some(rule.trim_end()).filter(|rule| !rule.is_empty()).unwrap_or("Life");
                rest.eq_ignore_ascii_case(ending).then(|| Rule::parse(rule).ok().zip(Some(states)))?
            },
        );
        let (rule, states) = marked.map_or_else(|| Rule::parse(body).map(|rule| (rule, States::Two)), Ok)?;
        Ok(Self {
            rule,
            states,
            has_suffix: suffix.is_some(),
            grid: suffix.map(|suffix| BoundedGrid::parse(&without_spaces(suffix))).transpose()?.flatten(),
        })
    }
}
