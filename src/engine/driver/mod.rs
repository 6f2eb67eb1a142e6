//! The driver, which takes a step with whichever algorithms suit it.
//!
//! `state` is what lasts from one step to the next, and `step` the loop over strides. `strides` chooses how
//! long each is, and `selector` which algorithm takes it, helped by `probes`. `cycle_skipping` jumps to
//! the end once a world has come back.

mod cycle_skipping;
mod probes;
mod selector;
mod state;
mod step;
mod strides;

pub use state::{Engine, Statistics};
pub use strides::Strides;
