//! Mutation fuzzing of every parser. Each input must give an answer or an error, soon, and never a panic.
//!
//! A test run tries a fixed number of inputs. `LIFELEAP_FUZZ_SECONDS` makes each parser's test go on
//! for that long, from a new seed, and print its count.

use std::time::{Duration, Instant, SystemTime};

use super::parser::Parser;
use super::words;
use crate::budget::Budget;
use crate::engine::Options;
use crate::format::{self, Format, Metadata};
use crate::number::{parse_byte_size, parse_integer, typeable};
use crate::rule::RuleString;
use crate::task::Task;
use crate::testing::{Dice, options};
use crate::world::Context;

const USUAL_INPUTS: u64 = 3000;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "0", "9", "-", "+", "*", "^", "e", ",", ".", ":", "/", "_", " ", "\n", "\r", "\"", "'", ";", "#", "$", "!", "=", "--", "x", "o", "b", "A",
    "pA", "é", "\u{a0}", "🦠", "\0", "4294967296", "999999999999999999", "18446744073709551616", "2000000000", "#R ", "#G ", "#P ", "#CXRLE Pos=",
    "[code]", "History", ":T", ":K", ":S", "MAP", "x = 1, y = 1", "10000 1 1 1 1",
];

fn mutate(input: &mut Vec<u8>, corpus: &[Vec<u8>], dice: &mut Dice) {
    for _ in 0..=dice.below(4) {
        let start = dice.below(input.len() as u64 + 1) as usize;
        let end = (start + dice.pick(&[0, 0, 1, 1, 3, 20])).min(input.len());
        let other = &corpus[dice.below(corpus.len() as u64) as usize];
        let replacement = match dice.below(6) {
            0 => vec![dice.below(256) as u8],
            1 => Vec::new(),
            2 => input[start..end].repeat(dice.pick(&[2, 3, 50])),
            3 => other[dice.below(other.len() as u64 + 1) as usize..].iter().copied().take(30).collect(),
            _ => dice.pick(TOKENS).into(),
        };
        input.splice(start..end, replacement);
    }
}

/// `parse` tells whether it accepted an input; some of those join the corpus.
fn fuzz(name: &str, mut corpus: Vec<Vec<u8>>, mut parse: impl FnMut(&[u8]) -> bool) {
    let time = std::env::var("LIFELEAP_FUZZ_SECONDS")
        .ok()
        .map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let mut dice = Dice::new(time.map_or(0, |_| SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()));
    let (started, originals) = (Instant::now(), corpus.len());
    let (mut inputs, mut accepted, mut slowest) = (0, 0, Duration::ZERO);
    while time.map_or(inputs < USUAL_INPUTS, |time| started.elapsed() < time) {
        let (mut input, input_started) = (dice.pick(&corpus), Instant::now());
        mutate(&mut input, &corpus, &mut dice);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(&input)));
        let is_accepted =
            outcome.unwrap_or_else(|_| panic!("{name} failed on {:?}", String::from_utf8_lossy(&input)));
        (inputs, accepted, slowest) =
            (inputs + 1, accepted + u64::from(is_accepted), slowest.max(input_started.elapsed()));
        if is_accepted && input.len() < 2000 {
            corpus.push(input);
            if corpus.len() > 4 * originals {
                corpus.swap_remove(originals + dice.below(3 * originals as u64) as usize);
            }
        }
    }
    println!("{name}: {inputs} inputs, {accepted} accepted, the slowest in {slowest:.1?}");
    assert!(accepted > 0 && accepted < inputs);
}

fn corpus(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

fn files(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = std::fs::read_dir(format!("{}/tests/{folder}", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| path.to_string_lossy().ends_with(extension) && !path.ends_with("expected.tsv"));
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

#[test]
fn numbers() {
    fuzz(
        "numbers",
        corpus(&["1,000,000", "2.5e9", "-10^100", "2**64+3", "5k", "1_0*3", "1.5G", "80x40", "35%", "60s"]),
        |input| {
            let text = String::from_utf8_lossy(input);
            let _ = (
                parse_byte_size(&text),
                crate::geometry::Size::parse(&text),
                crate::world::Density::parse(&text),
                super::values::duration(&text),
            );
            parse_integer(&text)
                .inspect(|number| assert_eq!(parse_integer(&typeable(number)).as_ref(), Ok(number)))
                .is_ok()
        },
    );
}

#[test]
fn rules() {
    let seeds = [
        "B3/S23",
        "23/36",
        "B2-a3/S23ik:T30+5,20",
        "b2s34H:K8*+1,9",
        "LifeHistory:S9",
        "MAPARYXfhZofugWaH7oaIDogA",
        "B0123478/S01234678:P0,4",
    ];
    fuzz("rules", corpus(&seeds), |input| {
        let Ok(parsed) = RuleString::parse(&String::from_utf8_lossy(input)) else { return false };
        let again = RuleString::parse(&format!(
            "{}{}",
            parsed.rule,
            parsed.grid.map(|edges| edges.to_string()).unwrap_or_default()
        ))
        .unwrap();
        assert_eq!((again.rule.table(), again.grid), (parsed.rule.table(), parsed.grid));
        true
    });
}

#[test]
fn patterns() {
    let (context, task) =
        (Context::new(Options { budget: Budget::new(16 << 20), ..options() }).unwrap(), Task::default());
    fuzz("patterns", files("variants", ""), |input| {
        let Ok(world) = context.read(input, &task) else {
            return false;
        };
        let mut saved = Vec::new();
        Format::Macrocell.write(&world, &Metadata::default(), &mut saved, &task).unwrap();
        assert!(context.read(saved, &task).unwrap().has_cells_of(&world, &Task::new()).unwrap());
        true
    });
}

#[test]
fn commands() {
    let (lines, mut parser) = (files("transcripts", ".txt").concat(), Parser::new());
    fuzz("commands", lines.split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect(), |input| {
        let line = String::from_utf8_lossy(input);
        format::post::opens_pattern(&line);
        words::split(&line).is_ok_and(|commands| commands.iter().all(|words| parser.parse(words).is_ok()))
    });
}
