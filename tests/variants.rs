//! Files as people save and paste them. `variants/expected.tsv` has the right reading of each.

mod common;

use common::{Sandbox, project_file};

#[test]
fn every_variant_is_read_cell_for_cell_or_refused_with_its_reason() {
    let table = std::fs::read_to_string(project_file("tests/variants/expected.tsv")).unwrap();
    let sandbox = Sandbox::new();
    assert_eq!(table.lines().count(), std::fs::read_dir(project_file("tests/variants")).unwrap().count());
    for row in table.lines().skip(1) {
        let [file, outcome, rule, at_load, after_100, message, _, shape, top_left] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let path = project_file("tests/variants").join(file);
        let run = sandbox.run(&["--json", path.to_str().unwrap(), "-c", "save -; step 100"], "");
        let replies = run.objects();
        if outcome == "error" {
            assert!(
                run.status == 1 && replies[0]["error"].as_str().unwrap().contains(message),
                "{file}: {}",
                run.stdout
            );
            continue;
        }
        assert_eq!(run.status, 0, "{file}: {}", run.stderr);
        assert_eq!(
            [&replies[0]["rule"], &replies[0]["population"], &replies[2]["population"]],
            [rule, at_load, after_100],
            "{file}"
        );
        let text = replies[1]["text"].as_str().unwrap();
        assert_eq!(
            text.lines().skip_while(|line| line.starts_with('#')).skip(1).collect::<String>(),
            shape,
            "{file}"
        );
        assert!(
            top_left == "-" || text.split_whitespace().nth(1) == Some(&format!("Pos={top_left}")),
            "{file}: {text}"
        );
    }
}
