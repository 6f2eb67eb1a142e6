//! MAP rules, which list the whole table in base 64.

use super::neighbourhood::Neighbourhood;
use super::table::Table;

const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The cells that make up the number of an entry, highest bit first. Cells are numbered in reading
/// order. The hexagonal order is not reading order: it is what Golly computes.
const CELL_ORDERS: [(Neighbourhood, &[usize]); 3] = [
    (Neighbourhood::VonNeumann, &[1, 3, 4, 5, 7]),
    (Neighbourhood::Hexagonal, &[7, 8, 3, 4, 5, 0, 1]),
    (Neighbourhood::Moore, &[0, 1, 2, 3, 4, 5, 6, 7, 8]),
];

/// The table, the neighbourhood and the canonical spelling, given what follows `MAP`.
pub fn parse(code: &str) -> Result<(Table, Neighbourhood, String), String> {
    let digit = |c: u8| ALPHABET.iter().position(|&known| known == c);
    let digits: Option<Vec<usize>> = code.trim_end_matches('=').bytes().map(digit).collect();
    let mut digits = digits.ok_or("MAP takes only letters, digits, + and /")?;
    let fits = |(_, order): &(Neighbourhood, &[usize])| (1usize << order.len()).div_ceil(6) == digits.len();
    let Some((neighbourhood, order)) = CELL_ORDERS.into_iter().find(fits) else {
        return Err(format!("MAP takes 86, 22 or 6 characters, not {}", digits.len()));
    };
    // Each length leaves four bits over, which mean nothing.
    if let Some(last) = digits.last_mut() {
        *last &= 0b110000;
    }
    let table = Table::from_fn(|cells| {
        let entry = order.iter().fold(0, |entry, cell| entry << 1 | cells >> (8 - cell) & 1);
        digits[entry / 6] >> (5 - entry % 6) & 1 == 1
    });
    let code: String = digits.iter().map(|&digit| char::from(ALPHABET[digit])).collect();
    // The long form is also how people spell rules that use fewer neighbours.
    let neighbourhood =
        if neighbourhood == Neighbourhood::Moore { Neighbourhood::of(&table) } else { neighbourhood };
    Ok((table, neighbourhood, format!("MAP{code}")))
}
