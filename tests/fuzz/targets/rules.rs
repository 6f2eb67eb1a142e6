//! Any text is a rule, a rule file, a grid or an error, and what is printed reads back as the same value.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use lifeleap::{BoundedGrid, Error, Rule};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some((rule, again)) = round_trip::<Rule>(text) {
        // Rules are compared by spelling. The debug form has the table too.
        assert_eq!(format!("{again:?}"), format!("{rule:?}"));
    }
    if let Ok(rule) = Rule::from_rule_file(text) {
        assert_eq!(Rule::from_rule_file(rule.rule_file().unwrap()), Ok(rule));
    }
    if let Some((grid, _)) = round_trip::<BoundedGrid>(text) {
        let (width, height) = grid.size();
        assert_eq!(BoundedGrid::new(grid.topology(), width, height), Ok(grid));
    }
});

/// The value of `text`, and the value of its printed form.
fn round_trip<T: FromStr<Err = Error> + Display + Debug + Eq>(text: &str) -> Option<(T, T)> {
    let value: T = text.parse().ok()?;
    let again: T = value.to_string().parse().unwrap();
    assert_eq!(again, value);
    Some((value, again))
}
