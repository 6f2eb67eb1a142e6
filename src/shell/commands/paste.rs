//! `paste`: reading a pattern from the lines that follow, and knowing where it ends.

use super::Context;
use crate::error::{Result, invalid};
use crate::format::{Header, apgcode, untagged};
use crate::number::byte_size;
use crate::shell::reply::Reply;

/// Whether `line`, typed where a command belongs, is the first line of a pattern.
pub fn opens_pattern(line: &str) -> bool {
    let line = line.trim();
    let tag = line.split_whitespace().next().unwrap_or_default();
    ["#C", "#N", "#O", "#D", "#CXRLE", "#Life", "[M2]", "!Name:"].contains(&tag)
        || line.starts_with("[code]")
        || Header::find(line) == Some(0)
        || apgcode::looks_like_one(line)
        || (is_rle_data(line) && line.contains('$'))
}

fn is_rle_data(line: &str) -> bool {
    let data = line.strip_suffix('!').unwrap_or(line);
    data.bytes().all(|byte| b"bo$0123456789".contains(&byte))
        && line.contains(|c: char| "$!".contains(c) || c.is_ascii_digit())
        && data.contains(['o', '$'])
}

fn is_picture(line: &str) -> bool {
    !line.is_empty() && line.bytes().all(|byte| b".O*".contains(&byte))
}

/// What is known of a paste from its lines so far.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Prose,
    Rle,
    /// A format with no mark at its end.
    Lines,
    Complete,
}

impl Stage {
    /// The stage after `line`, or `None` if the line is no part of the pattern.
    fn after(self, line: &str) -> Option<Self> {
        let ends_rle = || if line.contains('!') { Self::Complete } else { Self::Rle };
        Some(match self {
            Self::Prose
                if line.starts_with("[M2]")
                    || line.starts_with("#Life 1.0")
                    || line.starts_with('!')
                    || is_picture(line) =>
            {
                Self::Lines
            }
            _ if line.starts_with('#') => self,
            Self::Prose if apgcode::looks_like_one(line) => Self::Complete,
            Self::Prose => match Header::find(line) {
                Some(start) => return Self::Rle.after(&line[start..]),
                None if is_rle_data(line) => ends_rle(),
                None => Self::Prose,
            },
            Self::Rle => ends_rle(),
            _ if line.starts_with('!') || line.bytes().all(|byte| b".O*$-0123456789 \t".contains(&byte)) => {
                self
            }
            _ => return None,
        })
    }
}

impl Context<'_> {
    pub(super) fn paste(&mut self) -> Result<Reply> {
        if self.host.is_interactive() && !self.host.has_lines_waiting() {
            self.host.alert(
                "Paste a pattern. RLE ends at its `!`; end anything else with Enter on an empty line.",
            );
        }
        let text = self.read_pasted()?;
        self.session.after_paste = true;
        let found =
            self.read_text(&text, None).map_err(|error| error.within("cannot load the pasted text"))?;
        self.start_pattern(found, false)
    }

    pub(super) fn read_pasted(&mut self) -> Result<String> {
        let limit = self.session.universe.config().budget.limit() / 16;
        let (mut text, mut stage, mut blank_lines) = (String::new(), Stage::Prose, 0);
        while stage != Stage::Complete {
            let typed = self.host.is_interactive() && !self.host.has_lines_waiting();
            let Some(line) = self.host.read_line("... ")? else { break };
            let bare = untagged(line.trim());
            blank_lines = if typed && line.trim().is_empty() { blank_lines + 1 } else { 0 };
            // Posts have blank lines between their paragraphs.
            if blank_lines > usize::from(stage != Stage::Lines) {
                break;
            }
            // RLE may lack its `!`. Few commands could be mistaken for its data.
            let is_command = stage == Stage::Rle && self.session.is_command(bare);
            let Some(next) = stage.after(bare).filter(|_| !is_command) else {
                self.host.unread_line(line);
                break;
            };
            // Prose helps nobody to recognise a format that has no header.
            if stage == Stage::Prose && next != Stage::Prose && Header::find(bare).is_none() {
                text = text
                    .lines()
                    .filter(|line| untagged(line.trim()).starts_with('#'))
                    .flat_map(|line| [line, "\n"])
                    .collect();
            }
            stage = next;
            text.extend([&line, "\n"]);
            if text.len() > limit {
                return Err(invalid!(
                    "the pasted text is longer than {}; put it in a file and `load` that",
                    byte_size(limit)
                ));
            }
        }
        Ok(text)
    }
}
