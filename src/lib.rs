//! An exact Game of Life engine for jumps of billions of generations, and the shell built on it.
//!
//! ```
//! let mut world = lifeleap::World::named("acorn")?;
//! world.step(1_000_000_000u64)?;
//! assert_eq!(world.population().to_string(), "633");
//! # Ok::<(), lifeleap::Error>(())
//! ```
//!
//! Everything starts from [`World`]. Generations, populations and places are big integers.

mod analysis;
mod api;
mod budget;
mod catalog;
mod engine;
mod error;
mod format;
mod geometry;
mod kernel;
mod number;
mod render;
mod rule;
mod shell;
mod task;
mod text;
mod tree;
mod world;

pub use analysis::{Fate, Object, Settling};
pub use error::{Error, ErrorKind};
pub use format::Format;
pub use geometry::Rect;
pub use num_bigint::{BigInt, BigUint};
pub use shell::run_command_line;
pub use world::World;
