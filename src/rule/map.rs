//! MAP rules, which list the whole table in base 64.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::neighbourhood::Neighbourhood;
use super::table::Table;

/// Each length leaves four bits over, which mean nothing.
const BASE_64: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// The cells that make up the number of an entry, highest bit first. Cells are numbered in reading
/// order. The hexagonal order is not reading order: it is what Golly computes.
const CELL_ORDERS: [(Neighbourhood, &[usize]); 3] = [
    (Neighbourhood::VonNeumann, &[1, 3, 4, 5, 7]),
    (Neighbourhood::Hexagonal, &[7, 8, 3, 4, 5, 0, 1]),
    (Neighbourhood::Moore, &[0, 1, 2, 3, 4, 5, 6, 7, 8]),
];

/// The table, the neighbourhood and the canonical spelling, given what follows `MAP`.
pub fn parse(code: &str) -> Result<(Table, Neighbourhood, String), String> {
    let code = code.trim_end_matches('=');
    let fits = |(_, order): &(Neighbourhood, &[usize])| (1usize << order.len()).div_ceil(6) == code.len();
    let Some((neighbourhood, order)) = CELL_ORDERS.into_iter().find(fits) else {
        return Err(format!("MAP takes 86, 22 or 6 characters, not {}", code.chars().count()));
    };
    let bytes = BASE_64.decode(code).map_err(|_| "MAP takes only letters, digits, + and /")?;
    let table = Table::from_fn(|cells| {
        let entry = order.iter().fold(0, |entry, cell| entry << 1 | cells >> (8 - cell) & 1);
        bytes[entry / 8] >> (7 - entry % 8) & 1 == 1
    });
    // The long form is also how people spell rules that use fewer neighbours.
    let neighbourhood =
        if neighbourhood == Neighbourhood::Moore { Neighbourhood::of(&table) } else { neighbourhood };
    Ok((table, neighbourhood, format!("MAP{}", BASE_64.encode(bytes))))
}
