//! The `lifeleap` program.

fn main() -> std::process::ExitCode {
    lifeleap::run_command_line()
}
