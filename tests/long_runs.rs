//! Long runs lose nothing: signals, kills, failed writes, closed pipes and oversized input.

#![cfg(all(unix, feature = "cli"))]

mod common;

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use common::{PROGRAM, Sandbox, eventually, pinned, send};

/// Chaos that never ends and never grows.
const ENDLESS: &str = "rule B34/S34:T200,200; random --seed 1";

fn saved_generation(sandbox: &Sandbox) -> u64 {
    if sandbox.path("run.mc.gz").exists() {
        sandbox.last("load run.mc.gz")["generation"].as_str().unwrap().parse().unwrap()
    } else {
        0
    }
}

/// Runs the program from a shell, after `setup`.
fn after_shell(sandbox: &Sandbox, setup: &str, commands: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", &format!("{setup}; exec \"$@\""), "sh", PROGRAM])
        .args(pinned(&["--json", "-c", commands]))
        .env_clear()
        .current_dir(sandbox.path(""));
    shell.stdout(Stdio::piped()).stderr(Stdio::piped());
    shell
}

#[test]
fn a_run_that_is_stopped_in_any_way_resumes_to_the_same_end() {
    let sandbox = Sandbox::new();
    for signal in ["INT", "KILL", "TERM", "KILL"] {
        let before = saved_generation(&sandbox);
        let start = if before == 0 { ENDLESS } else { "load run.mc.gz" };
        let child =
            after_shell(&sandbox, "true", &format!("{start}; goto 1e12 --checkpoint run.mc.gz --every 20ms"))
                .spawn()
                .unwrap();
        eventually("a new checkpoint", || saved_generation(&sandbox) > before);
        send(signal, child.id());
        let output = child.wait_with_output().unwrap();
        if signal != "KILL" {
            let reply: serde_json::Value =
                serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap())
                    .unwrap();
            // A shell reports both as 130, but stops its own loop only for the first.
            let expected = if signal == "INT" { (Some(2), None) } else { (None, Some(130)) };
            assert_eq!(
                ((output.status.signal(), output.status.code()), &reply["interrupted"]),
                (expected, &true.into())
            );
            assert_eq!(reply["generation"], saved_generation(&sandbox).to_string());
        }
    }
    let end = saved_generation(&sandbox) + 10;
    assert_eq!(
        sandbox.last(&format!("load run.mc.gz; goto {end}; save -")),
        sandbox.last(&format!("{ENDLESS}; goto {end}; save -"))
    );
}

#[test]
fn an_ignored_hangup_stays_ignored() {
    let sandbox = Sandbox::new();
    let mut child = after_shell(
        &sandbox,
        "trap '' HUP",
        &format!("{ENDLESS}; goto 1e12 --checkpoint run.mc.gz --every 20ms"),
    )
    .spawn()
    .unwrap();
    for _ in 0..3 {
        let before = saved_generation(&sandbox);
        eventually("a new checkpoint", || saved_generation(&sandbox) > before);
        send("HUP", child.id());
    }
    assert!(child.try_wait().unwrap().is_none());
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn a_write_that_fails_leaves_the_earlier_file() {
    let sandbox = Sandbox::new();
    sandbox.last("load acorn; save kept.rle");
    let output = after_shell(&sandbox, "ulimit -f 8", "random 1000; save kept.rle --force").output().unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("too large"));
    assert_eq!(
        (&sandbox.last("load kept.rle")["population"], std::fs::read_dir(sandbox.path("")).unwrap().count()),
        (&"7".into(), 1)
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let mut child = Sandbox::new()
        .command(&["-c", "load glider; track 1e7"])
        .current_dir("/")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn oversized_input_is_refused_under_a_cap_on_address_space() {
    let sandbox = Sandbox::new();
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&[b'\n'; 1 << 20]).unwrap();
    std::fs::write(sandbox.path("bomb.gz"), packer.finish().unwrap().repeat(1000)).unwrap();
    for (commands, reason) in [
        ("step 10^10^10", "10^3000"),
        ("random 1e9", "soups stop at"),
        ("load 1000000000000000000000000000000o!", "10^18"),
        ("load bomb.gz", "cannot load"),
        ("load spacefiller; step 2^30; save huge.rle", "Macrocell"),
    ] {
        let output = after_shell(&sandbox, "ulimit -v 1000000", commands).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(reason),
            "{commands}: {output:?}"
        );
    }
    let output = after_shell(&sandbox, "ulimit -v 1000000", "load acorn; step 1e9").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(r#""population":"633""#));
}

#[test]
fn writing_to_a_redirected_stream_adds_to_its_file() {
    let sandbox = Sandbox::new();
    for (redirection, command, expected) in [
        (">>", "save /dev/stdout --format rle --force", "3o!"),
        (">>", "track 1 --csv /dev/fd/1", "1,3,2,2,"),
        ("2>>", "save /dev/stderr --format cells", "OOO"),
        ("3>>", "save /dev/fd/3 --format rle --force", "3o!"),
    ] {
        std::fs::write(sandbox.path("log"), "earlier\n").unwrap();
        let mut shell =
            after_shell(&sandbox, &format!("exec {redirection}log"), &format!("load blinker; {command}"));
        assert!(shell.output().unwrap().status.success());
        let log = std::fs::read_to_string(sandbox.path("log")).unwrap();
        assert!(log.starts_with("earlier\n") && log.contains(expected), "{command}: {log}");
    }
}

#[test]
fn errors_from_the_system_are_in_plain_words() {
    let sandbox = Sandbox::new();
    for command in ["export a.gif --size 900", "export a.png", "plot 99 --out a.png"] {
        let output =
            after_shell(&sandbox, "ulimit -f 0", &format!("load acorn; {command}")).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).ends_with(": file too large\n"), "{output:?}");
    }
}
