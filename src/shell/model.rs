//! Long random sequences of commands, with cancellations and very little memory, against a naive model.

use std::collections::BTreeSet;
use std::time::Duration;

use super::session::Session;
use super::tests::{converse, session};
use crate::budget::Budget;
use crate::engine::{Algorithm, Options};
use crate::rule::{BoundedGrid, Topology};
use crate::testing::naive::{Cell, Grid};
use crate::testing::{Dice, assert_agree, grid_of, options};

/// The start of a run, its generation, and the present generation.
#[derive(Clone)]
struct State {
    start: Grid,
    started: u64,
    now: Grid,
    generation: u64,
}

impl State {
    fn go_to(&mut self, generation: u64) {
        if generation < self.generation {
            (self.now, self.generation) = (self.start.clone(), self.started);
        }
        self.now.step(generation - self.generation);
        self.generation = generation;
    }

    fn edit(&mut self, change: impl FnOnce(&mut Grid)) {
        change(&mut self.now);
        (self.start, self.started) = (self.now.clone(), self.generation);
    }
}

/// Runs `line`, perhaps with Ctrl-C a moment after it starts. True if it ran to its end.
fn run(session: &mut Session, line: &str, interrupt: Option<u64>) -> bool {
    let task = session.task.clone();
    let transcript = std::thread::scope(|scope| {
        interrupt.map(|microseconds| {
            scope.spawn(move || (std::thread::sleep(Duration::from_micros(microseconds)), task.cancel()))
        });
        converse(session, line)
    });
    session.task.resume();
    let expected = ["outside", "do not fit", "does not fit", "this run starts", "to undo", "no mark"];
    assert!(
        !transcript.contains("error") || expected.iter().any(|reason| transcript.contains(reason)),
        "{transcript}"
    );
    !transcript.contains("error") && !transcript.contains("Stopped")
}

/// A command, and what it does to the cells if it succeeds.
fn any_edit(dice: &mut Dice, now: &Grid) -> (String, Grid) {
    let (x, y, side) = (dice.between(-20, 20), dice.between(-20, 20), dice.between(1, 30));
    let within = |cell: &Cell| (x..x + side).contains(&cell.0) && (y..y + side).contains(&cell.1);
    let with = |cells: BTreeSet<Cell>| Grid { cells, ..now.clone() };
    match dice.below(6) {
        0 => (format!("cell {x} {y}"), with(&now.cells ^ &[(x, y)].into())),
        1 => (
            format!("erase {x} {y} {side}"),
            with(now.cells.iter().copied().filter(|cell| !within(cell)).collect()),
        ),
        2 => (format!("crop {x} {y} {side}"), with(now.cells.iter().copied().filter(within).collect())),
        3 => (
            format!("move {x} {y}"),
            with(now.cells.iter().filter_map(|cell| now.locate((cell.0 + x, cell.1 + y))).collect()),
        ),
        4 => Some(dice.pick(&["Life", "HighLife", "tlife", "Morley"]))
            .map(|name| {
                (
                    format!("rule {name}"),
                    Grid { rule: crate::rule::RuleString::parse(name).unwrap().rule, ..now.clone() },
                )
            })
            .unwrap(),
        _ if side > 20 => ("world infinite".into(), Grid { edges: None, ..now.clone() }),
        _ => {
            let (flag, topology) = dice.pick(&[("", Topology::Plane), ("--wrap", Topology::TORUS)]);
            let (width, height) = (side + 24, 41);
            let fits =
                |cell: &Cell| (-(width / 2)..width - width / 2).contains(&cell.0) && cell.1.abs() <= 20;
            let edges = Some(BoundedGrid { topology, width, height });
            (
                format!("world {width}x{height} --force {flag}"),
                Grid { edges, ..with(now.cells.iter().copied().filter(fits).collect()) },
            )
        }
    }
}

fn check_sequence(seed: u64) {
    let mut dice = Dice::new(seed);
    let mut session =
        session(Options { budget: Budget::tiny(48 << 10), threads: dice.pick(&[1, 3]), ..options() });
    let empty = grid_of(&session.timeline.now.world);
    let mut state = State { start: empty.clone(), started: 0, now: empty, generation: 0 };
    let (mut undo, mut marked): (Vec<State>, Option<State>) = (Vec::new(), None);
    for turn in 0..150 {
        let (before, snapshot) = (state.clone(), session.timeline.now.command.clone());
        let choice = dice.below(20);
        let (edit, edited) = any_edit(&mut dice, &state.now);
        let line = match choice {
            0..=5 => format!("step {}+{turn}-{turn}", dice.pick(&[1, 5, 16, 60])),
            6 | 7 => format!("back {}+{turn}-{turn}", dice.below(30)),
            8 | 9 => format!("random 24 --seed {turn}"),
            10 | 11 => "undo".into(),
            12 => "mark here".into(),
            13 => "recall here".into(),
            14 => format!("set engine {}", dice.pick(&Algorithm::ALL).name()),
            _ => edit,
        };
        let succeeded = run(&mut session, &line, (choice < 3).then(|| dice.below(600)));
        let world = &session.timeline.now.world;
        let generation = u64::try_from(world.generation()).unwrap();
        // A step that is cut short is recorded too, if it had started. Each has its own spelling.
        let is_recorded = if choice <= 7 {
            session.timeline.now.command != snapshot
        } else {
            succeeded && !matches!(choice, 10..=12 | 14)
        };
        match choice {
            0..=7 => {
                let asked: u64 = line[5..line.find('+').unwrap()].parse().unwrap();
                assert!(!succeeded || generation.abs_diff(before.generation) == asked);
                state.go_to(generation);
            }
            _ if !succeeded => {}
            8 | 9 => state = State { start: grid_of(world), started: 0, now: grid_of(world), generation: 0 },
            10 | 11 => state = undo.pop().unwrap(),
            12 => marked = Some(state.clone()),
            13 => state = marked.clone().unwrap(),
            14 => {}
            _ => state.edit(|grid| *grid = edited),
        }
        undo.extend(is_recorded.then_some(before));
        assert_agree(world, &state.now, &format!("seed {seed}, turn {turn}: {line}"));
        assert_eq!(
            (generation, world.rule(), world.grid()),
            (state.generation, &state.now.rule, state.now.edges.as_ref()),
            "seed {seed}, turn {turn}"
        );
    }
}

#[test]
fn the_shell_follows_the_model() {
    (0..6).for_each(check_sequence);
}
