//! The forms that a rule can take on vectors of bits, other than generated machine code.

pub mod circuit;
pub mod life;
pub mod look_up;
pub mod polynomial;
pub mod synthesis;
