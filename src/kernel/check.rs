//! Checking a kernel against the table of its rule.

use super::batch::Square;
use crate::rule::Table;

/// The lanes of the widest vector.
const LANES: usize = 8;

/// Neighbourhoods are laid out side by side, this many each way in a square.
const SIDE: usize = 16;

/// Whether `step` gets all 512 neighbourhoods right. Each is tried in every lane, and in both an even
/// and an odd row, because rows are stepped in pairs.
pub fn agrees(table: &Table, step: impl Fn(&mut [Square])) -> bool {
    [(0, 0), (0, 1), (256, 0), (256, 1)].into_iter().all(|(first, top)| {
        let samples = || (0..SIDE * SIDE).map(|n| (first + n, 3 * (n % SIDE), top + 3 * (n / SIDE)));
        let mut square: Square = [0; 64];
        for (cells, x, y) in samples() {
            for place in (0..9).filter(|place| cells & 256 >> place != 0) {
                square[y + place / 3] |= 1 << (x + place % 3);
            }
        }
        let mut squares = [square; LANES];
        step(&mut squares);
        let is_right = |square: &Square| {
            samples().all(|(cells, x, y)| (square[y + 1] >> (x + 1) & 1 == 1) == table.contains(cells))
        };
        squares.iter().all(is_right)
    })
}
