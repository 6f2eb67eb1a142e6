//! What worked with release 0.1.0 still works: its scripts, and programs written against its library.
//!
//! The files in `release/` record that release. Never change one to make a test pass.

#[path = "release/api.rs"]
mod api;
#[cfg(feature = "cli")]
mod common;
#[cfg(feature = "cli")]
#[path = "release/shell.rs"]
mod shell;
