//! What a reader finds beside the cells: the rule, the generation, comments, and text that it passes over.

use num_bigint::BigUint;

use super::alphabet::Alphabet;
use super::header::Header;
use super::line::{directive, is_surely_rle, untagged};
use super::source::Source;
use super::{Metadata, Placement};
use crate::error::Result;
use crate::number::counted;
use crate::rule::{BoundedGrid, RuleFolders, RuleString};
use crate::text::{quoted, strip_prefix_ignoring_case};

/// The pieces of text that a warning quotes. It counts the rest.
const QUOTED_PIECES: usize = 3;

/// How much is looked at of what follows a pattern.
const MAX_TAIL_BYTES: usize = 1 << 20;

/// Each time, the rule file is read again.
const MAX_RULE_FILES: usize = 4;

pub struct Reading<'a> {
    chosen_rule: Option<&'a RuleString>,
    folders: &'a RuleFolders,
    pub rule: Option<RuleString>,
    rule_files: usize,
    pub generation: BigUint,
    pub placement: Placement,
    pub metadata: Metadata,
    pub notes: Vec<String>,
    passed_over: Vec<String>,
    more_passed_over: u64,
    has_other_pattern: bool,
    is_in_viewer_script: bool,
    has_pasted_cells: bool,
}

impl<'a> Reading<'a> {
    /// `chosen_rule` replaces the text's own.
    pub fn new(chosen_rule: Option<&'a RuleString>, folders: &'a RuleFolders) -> Self {
        Self {
            folders,
            chosen_rule,
            rule: chosen_rule.cloned(),
            rule_files: 0,
            generation: BigUint::ZERO,
            placement: Placement::Unplaced,
            metadata: Metadata::default(),
            notes: Vec::new(),
            passed_over: Vec::new(),
            more_passed_over: 0,
            has_other_pattern: false,
            is_in_viewer_script: false,
            has_pasted_cells: false,
        }
    }

    pub fn set_rule(&mut self, text: &str) -> Result<()> {
        let own = RuleString::find(text, self.folders);
        self.rule_files += usize::from(own.as_ref().map_or(true, |own| own.rule.rule_file().is_some()));
        if self.rule_files > MAX_RULE_FILES {
            return Err(crate::error::too_large!(
                "it names a rule file more than {MAX_RULE_FILES} times; keep one such line"
            ));
        }
        self.rule = match (own, self.chosen_rule) {
            (own, None) => Some(own?),
            (Ok(own), Some(chosen)) => Some(RuleString {
                rule: chosen.rule.clone(),
                grid: if chosen.has_suffix { chosen.grid } else { own.grid },
                has_suffix: chosen.has_suffix || own.has_suffix,
                marks: own.marks,
            }),
            (Err(_), Some(chosen)) => Some(chosen.clone()),
        };
        Ok(())
    }

    pub fn alphabet(&self) -> Alphabet {
        Alphabet::of(self.rule.as_ref().unwrap_or(&RuleString::life()))
    }

    pub fn grid(&self) -> Option<BoundedGrid> {
        self.rule.as_ref().and_then(|rule| rule.grid)
    }

    /// Notes text that is not understood, for a warning.
    pub fn pass_over(&mut self, text: &str) {
        if self.passed_over.len() < QUOTED_PIECES {
            self.passed_over.push(quoted(text));
        } else {
            self.more_passed_over += 1;
        }
    }

    /// Whether `line` belongs to a LifeViewer script, such as `[[ ZOOM 8 ]]`. Those only steer a display,
    /// unless they paste cells.
    pub fn follow_viewer_script(&mut self, line: &str) -> bool {
        let is_script = self.is_in_viewer_script || line.contains("[[");
        if is_script {
            self.has_pasted_cells |= line.contains("PASTE");
            self.is_in_viewer_script = line.rfind("[[") >= line.rfind("]]");
        }
        is_script
    }

    /// Reads a line, trimmed, that is not data: a `#` or `!` comment, or prose.
    pub fn read_remark(&mut self, line: &str) {
        let is_script = self.follow_viewer_script(line);
        match line.strip_prefix('!') {
            Some(comment) => self.metadata.read_labelled(comment),
            None if line.starts_with('#') => self.metadata.read_tagged(line),
            None if line.is_empty() || is_script => {}
            None => self.pass_over(line),
        }
    }

    /// The lines, trimmed, that follow a pattern. Comments alone are the pattern's; with anything else
    /// they may be another's, so then all are passed over and none is returned.
    pub fn read_tail(&mut self, source: &mut Source<'_>) -> Result<Vec<String>> {
        source.look_ahead(MAX_TAIL_BYTES)?;
        self.is_in_viewer_script = false;
        let lines = source
            .ahead()
            .lines()
            .map(|line| untagged(line.trim_matches('\0')))
            .filter(|line| !line.is_empty());
        let (comments, others): (Vec<&str>, Vec<&str>) = lines
            .filter(|line| line.starts_with('#') || !self.follow_viewer_script(line))
            .partition(|line| line.starts_with('#'));
        if others.is_empty() {
            return Ok(comments.into_iter().map(str::to_owned).collect());
        }
        comments.iter().for_each(|line| _ = self.follow_viewer_script(line));
        self.has_other_pattern = others.iter().any(|line| is_surely_rle(line) && line.contains('$'));
        others.iter().chain(&comments).for_each(|line| self.pass_over(line));
        Ok(Vec::new())
    }

    /// What was left out that might have been cells, as one warning.
    pub fn omissions(&self) -> Option<String> {
        let mut passed_over = self.passed_over.join(", ");
        if self.more_passed_over > 0 {
            passed_over += &format!(" and {}", counted(self.more_passed_over, "more line"));
        }
        let parts = [
            self.has_other_pattern
                .then(|| "the text has more than one pattern, and only the first was read".to_owned()),
            (!passed_over.is_empty()).then(|| format!("passed over {passed_over}")),
            self.has_pasted_cells
                .then(|| "its LifeViewer script adds cells with PASTE, and they are left out".to_owned()),
        ];
        parts.into_iter().flatten().reduce(|all, part| format!("{all}; {part}"))
    }

    /// A warning, if only a comment such as `Rule: B36/S23` says that the rule is not Life.
    pub fn rule_in_comments(&self) -> Option<String> {
        let named = |comment: &String| {
            let labelled = strip_prefix_ignoring_case(comment.trim_start(), "rule:");
            let rule = RuleString::parse(labelled.or(Header::parse(comment).rule)?).ok()?.rule;
            (!rule.is_life()).then_some(rule)
        };
        let rule = self.metadata.comments().iter().filter(|_| self.rule.is_none()).find_map(named)?;
        Some(format!("only a comment names the rule {rule}, so it is not used unless you choose it"))
    }
}

/// The rule that a line such as `#r 23/36` gives, where `tag` is `#r`. `#random` gives none.
pub fn rule_directive<'a>(line: &'a str, tag: &str) -> Option<&'a str> {
    let spelled_out = || Some(strip_prefix_ignoring_case(line, "#rule")?.trim_start_matches([' ', '=', ':']));
    let is_rule = |text: &&str| RuleString::parse(text).is_ok();
    directive(line, tag)
        .or_else(|| line.strip_prefix(tag).filter(is_rule))
        .or_else(|| spelled_out().filter(is_rule))
}

/// The same for the formats in which `#R` and `#r` both give the rule.
pub fn either_rule_directive(line: &str) -> Option<&str> {
    rule_directive(line, "#R").or_else(|| rule_directive(line, "#r"))
}
