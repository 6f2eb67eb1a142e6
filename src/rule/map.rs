//! MAP rules, which list the whole table in base 64.

use super::counts::NEIGHBOURHOODS;
use super::table::{CENTRE, Table};

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The table and the canonical spelling, given what follows `MAP`.
pub fn parse(code: &str) -> Result<(Table, String), String> {
    let digit = |c: u8| ALPHABET.iter().position(|&known| known == c);
    let digits: Option<Vec<usize>> = code.trim_end_matches('=').bytes().map(digit).collect();
    let mut digits = digits.ok_or("MAP takes only letters, digits, + and /")?;
    let entries = |cells: usize| 1usize << cells.count_ones();
    let mut shapes = NEIGHBOURHOODS.iter().map(|(_, neighbours)| neighbours | CENTRE);
    let Some(used) = shapes.find(|&used| entries(used).div_ceil(6) == digits.len()) else {
        return Err(format!("MAP takes 86, 22 or 6 characters, not {}", digits.len()));
    };
    // Each length leaves four bits over, which mean nothing.
    if let Some(last) = digits.last_mut() {
        *last &= 0b110000;
    }
    let table = Table::from_fn(|cells| {
        let bits = (0..9).rev().filter(|bit| used >> bit & 1 == 1);
        let entry = bits.fold(0, |entry, bit| entry << 1 | cells >> bit & 1);
        digits[entry / 6] >> (5 - entry % 6) & 1 == 1
    });
    let code: String = digits.iter().map(|&digit| char::from(ALPHABET[digit])).collect();
    Ok((table, format!("MAP{code}")))
}
