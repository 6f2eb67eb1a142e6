//! Running the real program in a folder and a home of its own.

#![allow(dead_code, reason = "each test program uses a part of this")]

pub mod terminal;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_lifeleap");

/// How long a test waits for something before it fails.
const PATIENCE: Duration = Duration::from_secs(15);

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// `arguments`, and flags for whatever they would leave to the machine.
pub fn pinned(arguments: &[&str]) -> Vec<String> {
    let simd = std::env::var("LIFELEAP_TEST_SIMD").unwrap_or("auto".into());
    let stands_alone = arguments.iter().any(|flag| ["--man", "--completions"].contains(flag));
    let defaults = [["--memory", "256M"], ["--threads", "2"], ["--simd", &simd]];
    let missing = defaults.into_iter().filter(|[flag, _]| !stands_alone && !arguments.contains(flag));
    missing.flatten().chain(arguments.iter().copied()).map(str::to_owned).collect()
}

pub struct Sandbox(tempfile::TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn objects(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(PROGRAM);
        command
            .args(pinned(arguments))
            .current_dir(self.0.path())
            .env_clear()
            .env("HOME", self.0.path())
            .env("LANG", "C.UTF-8");
        command
    }

    pub fn run(&self, arguments: &[&str], input: &str) -> Outcome {
        let output = assert_cmd::Command::from_std(self.command(arguments))
            .write_stdin(input)
            .timeout(Duration::from_secs(120))
            .output()
            .unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Outcome {
            status: output.status.code().expect("it timed out"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The JSON reply of the last command, all of which must succeed.
    pub fn last(&self, commands: &str) -> Value {
        let outcome = self.run(&["--json", "-c", commands], "");
        assert_eq!(outcome.status, 0, "{commands}: {}", outcome.stderr);
        outcome.objects().pop().unwrap()
    }
}

/// Polls until `condition` holds. It is for changes to files, which give no portable event to wait on.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + PATIENCE;
    while !condition() {
        assert!(std::time::Instant::now() < deadline, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn send(signal: &str, process: u32) {
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -{signal} {process}")])
            .status()
            .unwrap()
            .success()
    );
}
