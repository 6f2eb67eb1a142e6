//! Any text is parsed as shell commands and as a paste. No command is run.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lifeleap::check_shell_parsers(text));
