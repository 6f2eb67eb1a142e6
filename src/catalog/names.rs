//! Telling what a word that should name a pattern is.

use std::fs;
use std::path::Path;

use super::{CLASSICS, PatternFile};
use crate::error::{Error, invalid};
use crate::format::{Header, apgcode};
use crate::text::{printable, quoted, suggestion};

/// Whether `text` is itself a pattern, in RLE or as an apgcode.
pub fn is_pattern_text(text: &str) -> bool {
    let is_bare_rle = text.bytes().all(|byte| b"bo$! 0123456789".contains(&byte))
        && text.contains('o')
        && text.contains(|c: char| c.is_ascii_digit());
    apgcode::looks_like_one(text)
        || Header::find(text).is_some()
        || text.trim_end().ends_with('!')
        || (text.contains('$') && !text.contains('/'))
        || is_bare_rle
}

/// The error for a `name` that is nothing, with the nearest that is something.
pub fn not_found(name: &str, path: &Path, collected: &[PatternFile]) -> Error {
    const MAX_NEIGHBOURS: usize = 10_000;
    let folder = path.parent().unwrap_or(Path::new(""));
    let entries =
        fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten().take(MAX_NEIGHBOURS);
    let files: Vec<String> = entries.map(|entry| printable(&entry.file_name().to_string_lossy())).collect();
    let classics = CLASSICS
        .iter()
        .map(|classic| classic.name)
        .chain(collected.iter().map(|file| file.name.as_str()))
        .filter(|_| folder.as_os_str().is_empty());
    let typed = path.file_name().unwrap_or_default().to_string_lossy();
    let hint = suggestion(
        &typed,
        classics.chain(files.iter().map(String::as_str)),
        "`patterns` lists the built-in ones",
    );
    invalid!("there is no pattern or file {}; {hint}", quoted(name))
}
