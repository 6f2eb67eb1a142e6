//! Telling a file's format from its content.

use super::apgcode;
use super::rle::Header;
use super::source::Source;
use crate::error::{Result, invalid};
use crate::text::{quoted, strip_prefix_ignoring_case};

/// How far into a file its RLE header may be.
const MAX_PREAMBLE_BYTES: usize = 8 << 20;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// RLE, whose header or first data starts at this byte.
    Rle {
        start: usize,
    },
    Apgcode,
    Macrocell,
    Plaintext,
    Life105,
    Life106,
}

/// Looks ahead in `source`, and consumes nothing.
pub fn recognise(source: &mut Source<'_>) -> Result<Content> {
    let mut wanted = 1;
    loop {
        let mut more = true;
        while more && source.ahead().len() < wanted {
            more = source.read_more()?;
        }
        let text = source.ahead();
        // A line that is cut short could be mistaken for something else.
        let last_chance = !more || text.len() >= MAX_PREAMBLE_BYTES;
        let whole_lines =
            if last_chance { text.len() } else { text.iter().rposition(|&byte| byte == b'\n').unwrap_or(0) };
        let text = text[..whole_lines].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        if let Some(content) = by_first_line(text)?.or_else(|| by_header(text)) {
            return Ok(content);
        }
        if last_chance {
            return by_data(text);
        }
        wanted = 2 * source.ahead().len();
    }
}

/// Each line that is not blank, trimmed, with the place where it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let placed = text
        .split_inclusive('\n')
        .scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
    placed.map(|(start, line)| (start, line.trim())).filter(|(_, line)| !line.is_empty())
}

/// The line without a forum's tags around it.
pub fn untagged(line: &str) -> &str {
    let line = strip_prefix_ignoring_case(line, "[code]").unwrap_or(line);
    let line = line.strip_suffix("[/code]").unwrap_or(line);
    if line.starts_with("```") { "" } else { line.trim() }
}

fn by_first_line(text: &str) -> Result<Option<Content>> {
    let Some(first) = lines(text).map(|(_, line)| untagged(line)).find(|line| !line.is_empty()) else {
        return Ok(None);
    };
    let opens = |prefix: &str| strip_prefix_ignoring_case(first, prefix).is_some();
    Ok(Some(match () {
        () if opens("[M2]") => Content::Macrocell,
        () if opens("#Life 1.05") => Content::Life105,
        () if opens("#Life 1.06") => Content::Life106,
        () if opens("#MCell") => {
            return Err(invalid!("it is an MCell file; open it in Golly and save it as RLE"));
        }
        () if opens("PK\x03\x04") => return Err(invalid!("it is a zip archive; unpack it first")),
        () if opens("<!doctype") || opens("<html") || opens("<?xml") => return Err(web_page()),
        () if opens("@RULE") => return Err(invalid!("it is a rule table, not a pattern")),
        () if is_script(text) => {
            return Err(invalid!("it is a Golly script; run it in Golly and save the pattern as RLE"));
        }
        () if apgcode::looks_like_one(first) => Content::Apgcode,
        () if first.starts_with('!') && text.trim() != "!" => Content::Plaintext,
        () => return Ok(None),
    }))
}

fn web_page() -> crate::error::Error {
    invalid!("it is an HTML page, not a pattern; download the raw file")
}

fn is_script(text: &str) -> bool {
    let marks = ["import golly", "from glife", "from golly", "local g = golly()", "g = golly()"];
    lines(text).take(200).any(|(_, line)| marks.iter().any(|mark| line.starts_with(mark)))
}

fn by_header(text: &str) -> Option<Content> {
    let mut data_start = None;
    let mut only_data = true;
    for (start, line) in lines(text).filter(|(_, line)| !untagged(line).starts_with('#')) {
        if let Some(place) = Header::find(line) {
            let indent = text[start..].len() - text[start..].trim_start().len();
            return Some(Content::Rle { start: start + indent + place });
        }
        // A whole pattern with no header hides whatever follows it.
        let start = *data_start.get_or_insert(start);
        let data = line.split('!').next().unwrap_or(line);
        only_data &= data.bytes().all(|byte| b"bo$0123456789".contains(&byte));
        if only_data && line.contains('!') {
            if text[start..].split('!').next().is_some_and(|data| data.contains('$')) {
                return Some(Content::Rle { start });
            }
            only_data = false;
        }
    }
    None
}

fn by_data(text: &str) -> Result<Content> {
    let data = || {
        lines(text)
            .map(|(start, line)| (start, untagged(line)))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    };
    let Some((start, first)) = data().next() else {
        let what = if text.trim().is_empty() { "it is empty" } else { "it has comments but no pattern" };
        return Err(invalid!("{what}; download or copy it again"));
    };
    if data().all(|(_, line)| line.starts_with('!') || line.bytes().all(|byte| b".O*".contains(&byte)))
        && first != "!"
    {
        let has_blocks = lines(text).any(|(_, line)| line.starts_with("#P"));
        return Ok(if has_blocks { Content::Life105 } else { Content::Plaintext });
    }
    let runs = || data().flat_map(|(_, line)| line.bytes());
    let before_end = || runs().take_while(|&byte| byte != b'!');
    let is_data = |byte: u8| {
        b"bo$. \t0123456789".contains(&byte) || byte.is_ascii_uppercase() || (b'p'..=b'z').contains(&byte)
    };
    if before_end().all(is_data)
        && runs().any(|byte| byte.is_ascii_digit() || b"$!".contains(&byte))
        && runs().any(|byte| !b" \t0123456789".contains(&byte))
    {
        let tag = text[start..].find(first).unwrap_or(0);
        return Ok(Content::Rle { start: start + tag });
    }
    if text.to_ascii_lowercase().contains("<html") {
        return Err(web_page());
    }
    let line = text[..start].matches('\n').count() + 1;
    Err(invalid!(
        "line {line}: {} is not the start of a pattern in RLE, Macrocell, plaintext, Life 1.05, Life 1.06 or apgcode",
        quoted(first)
    ))
}
