//! Files as people save and paste them. `variants/expected.tsv` has the right reading of each.

#![cfg(feature = "cli")]

mod common;

use common::{Sandbox, project_file};
use serde_json::Value;

struct Variant {
    file: String,
    columns: Vec<String>,
}

fn variants() -> Vec<Variant> {
    let table = std::fs::read_to_string(project_file("tests/variants/expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), std::fs::read_dir(project_file("tests/variants")).unwrap().count());
    let variant = |row: &str| {
        let mut columns: Vec<String> = row.split('\t').map(str::to_owned).collect();
        Variant {
            file: project_file("tests/variants").join(columns.remove(0)).display().to_string(),
            columns,
        }
    };
    table.lines().skip(1).map(variant).collect()
}

impl Variant {
    /// `None` if it could not be pasted.
    fn text(&self) -> Option<String> {
        std::fs::read_to_string(&self.file).ok().filter(|text| !text.is_empty() && !text.contains('\0'))
    }

    fn is_refused(&self) -> bool {
        self.columns[0] == "error"
    }

    /// `replies` are those of loading it, `save -` and `step 100`.
    fn check(&self, replies: &[Value], warnings: &str, is_pasted: bool) {
        let (file, [_, rule, at_load, after_100, message, _, shape, top_left]) =
            (&self.file, &self.columns[..])
        else {
            panic!("{}", self.file)
        };
        if self.is_refused() {
            return assert!(
                replies[0]["error"].as_str().is_some_and(|error| error.contains(message)),
                "{file}: {replies:?}"
            );
        }
        assert_eq!(replies.len(), 3, "{file}: {replies:?}");
        assert_eq!(
            [&replies[0]["rule"], &replies[0]["population"], &replies[2]["population"]],
            [rule, at_load, after_100],
            "{file}"
        );
        let text = replies[1]["text"].as_str().unwrap();
        assert_eq!(
            text.lines().skip_while(|line| line.starts_with('#')).skip(1).collect::<String>(),
            *shape,
            "{file}"
        );
        // Pasted cells with no header land centred.
        let may_move = is_pasted && !self.text().unwrap().contains('=');
        assert!(
            may_move || top_left == "-" || text.split_whitespace().nth(1) == Some(&format!("Pos={top_left}")),
            "{file}: {text}"
        );
        assert!(message == "-" || warnings.contains(message), "{file}: {warnings}");
    }
}

#[test]
fn every_variant_is_read_cell_for_cell_or_refused_with_its_reason() {
    let sandbox = Sandbox::new();
    for variant in variants() {
        let run = sandbox.run(&["--json", &variant.file, "-c", "save -; step 100"], "");
        variant.check(&run.objects(), &run.stderr, false);
        assert_eq!(run.status, i32::from(variant.is_refused()));
        assert!(run.stderr.matches("passed over").count() <= 1, "{}", run.stderr);
    }
}

#[test]
fn a_script_pastes_what_load_reads() {
    let sandbox = Sandbox::new();
    for (variant, text) in variants().iter().filter_map(|variant| Some((variant, variant.text()?))) {
        let run = sandbox.run(&["--json", "-c", "paste; save -; step 100"], &text);
        variant.check(&run.objects(), &run.stderr, true);
    }
}

#[cfg(unix)]
#[test]
fn the_prompt_reads_a_paste_as_load_reads_the_file() {
    let sandbox = Sandbox::new();
    let mut terminal =
        common::terminal::Terminal::after_shell(&sandbox, "exec \"$@\" --json >out 2>warnings");
    let read = |name: &str| std::fs::read_to_string(sandbox.path(name)).unwrap();
    let (mut replies_seen, mut warnings_seen) = (0, 0);
    for (variant, text) in variants().iter().filter_map(|variant| Some((variant, variant.text()?))) {
        if variant.is_refused() {
            terminal.press("paste\r");
            terminal.wait_for_prompt("...");
        }
        terminal.paste(&format!("{text}\n\n").replace("\r\n", "\n").replace('\n', "\r"));
        terminal.press("save -; step 100; world infinite; rule Life\r");
        common::eventually(&variant.file, || read("out")[replies_seen..].contains(r#""command":"rule""#));
        terminal.wait_for_prompt(">");
        let (replies, warnings) = (read("out"), read("warnings"));
        let new: Vec<Value> =
            replies[replies_seen..].lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        variant.check(&new[..new.len() - 2], &warnings[warnings_seen..], true);
        assert!(warnings[warnings_seen..].matches("passed over").count() <= 1, "{}", variant.file);
        (replies_seen, warnings_seen) = (replies.len(), warnings.len());
    }
}
