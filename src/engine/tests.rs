use num_bigint::BigUint;

use super::*;
use crate::budget::Budget;
use crate::error::ErrorKind;
use crate::geometry::Point;
use crate::kernel::Simd;
use crate::number::parse_count;
use crate::rule::BoundedGrid;
use crate::rule::Rule;
use crate::task::Task;
use crate::testing::*;
use crate::world::{Context, StepJob, World};

/// Any engine, kernel and number of threads; half the time in a store that is always collecting.
fn any_config(dice: &mut Dice, tiny_bytes: usize) -> Options {
    Options {
        budget: dice.pick(&[Budget::tiny(tiny_bytes), Budget::new(64 << 20)]),
        threads: dice.pick(&[1, 2, 5]),
        thresholds: dice.pick(&[Thresholds::USUAL, Thresholds::EAGER]),
        simd: dice.pick(&Simd::available().collect::<Vec<_>>()),
        algorithm: dice.pick(&Algorithm::ALL),
        ..options()
    }
}

fn check_case(seed: u64, tiny_bytes: usize, make: impl Fn(&mut Dice) -> naive::Grid, steps: &[u64]) -> u64 {
    let mut dice = Dice::new(seed);
    let (options, mut grid) = (any_config(&mut dice, tiny_bytes), make(&mut dice));
    let mut world = world_of(&Context::new(options).unwrap(), &grid);
    for _ in 0..3 {
        let generations = dice.pick(steps);
        grid.step(generations);
        world = after(&world, generations);
        assert_agree(&world, &grid, &format!("seed {seed}, {options:?}"));
        // The next step may go to another engine.
        world.context().set_options(Options { algorithm: dice.pick(&Algorithm::ALL), ..options }).unwrap();
    }
    world.context().statistics().collections
}

#[test]
fn life_equals_the_naive_grid() {
    let steps = [0, 1, 2, 15, 16, 17, 33, 64, 100, 255, 300];
    let collections: u64 = (0..40)
        .map(|seed| check_case(seed, 20 << 10, |dice| dice.grid(Rule::life(), None, 70), &steps))
        .sum();
    assert!(collections > 0, "the tiny store is too large to test the collector");
}

#[test]
fn every_rule_equals_the_naive_grid() {
    for seed in 100..150 {
        check_case(
            seed,
            96 << 10,
            |dice| Some(dice.rule()).map(|rule| dice.grid(rule, None, 30)).unwrap(),
            &[1, 3, 16, 21],
        );
    }
}

#[test]
fn every_surface_equals_the_naive_grid() {
    let make = |dice: &mut Dice| {
        Some((dice.rule(), dice.bounded_grid()))
            .map(|(rule, edges)| dice.grid(rule, Some(edges), 20))
            .unwrap()
    };
    for seed in 200..350 {
        check_case(seed, 96 << 10, make, &[1, 2, 9, 16, 17, 50]);
    }
}

/// Worlds of several tiles, with every kind of edge, in rules that let tiles step them.
#[test]
fn tiles_keep_to_every_surface() {
    let suffixes =
        "P100,70 P0,40 P17,130 T97,33 T16,16 T50,0 T0,37 T100+7,65 T49,70-30 K100*,40 K60,70*+1 C53,66 S75";
    for (seed, suffix) in (0..).zip(suffixes.split(' ')) {
        let (mut dice, edges) = (Dice::new(seed), BoundedGrid::parse(suffix).unwrap());
        let rule =
            crate::rule::RuleString::parse(dice.pick(&["B3/S23", "B34/S34", "B2n3/S23-q"])).unwrap().rule;
        let mut grid = dice.grid(rule, edges, 60);
        let context = Context::new(Options { algorithm: Algorithm::Tiles, threads: 2, ..options() }).unwrap();
        let world = after(&world_of(&context, &grid), 75u8);
        grid.step(75);
        assert_agree(&world, &grid, suffix);
        assert_eq!(context.statistics().algorithm, Algorithm::Tiles, "{suffix}");
    }
}

#[test]
fn tiles_hand_over_once_their_work_repeats() {
    for suffix in ["T0,0", "T300,300"] {
        let soup = Dice::new(2).grid(Rule::life(), BoundedGrid::parse(suffix).unwrap(), 300);
        let run = |algorithm: Algorithm| {
            cells_of(&after(
                &world_of(&Context::new(Options { algorithm, ..options() }).unwrap(), &soup),
                10u64.pow(12),
            ))
        };
        assert!(run(Algorithm::Auto) == run(Algorithm::HashLife), "{suffix}");
    }
}

#[test]
fn small_worlds_skip_their_cycles_exactly() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let edges = std::iter::repeat_with(|| dice.bounded_grid())
            .find(|edges| (1..=300).contains(&(edges.width * edges.height)));
        let mut grid = dice.grid(Rule::life(), edges, 0);
        let world =
            after(&world_of(&Context::new(any_config(&mut dice, 96 << 10)).unwrap(), &grid), 10u64.pow(15));
        let mut seen = std::collections::HashMap::new();
        while !seen.contains_key(&grid.cells) {
            seen.insert(grid.cells.clone(), seen.len() as u64);
            grid.step(1);
        }
        let now = seen.len() as u64;
        grid.step((10u64.pow(15) - now) % (now - seen[&grid.cells]));
        assert_agree(&world, &grid, &format!("seed {seed}"));
    }
}

/// Large enough for threads to share the work, and beyond the naive grid's reach.
#[test]
fn results_depend_on_no_setting() {
    let grid = naive::Grid {
        cells: (0..160_000)
            .map(|n| (n % 400, n / 400))
            .filter(|&(x, y)| (x * x + 3 * x * y + y * y * y) % 7 < 3)
            .collect(),
        ..grid_of(&classic("block"))
    };
    let run = |options: Options, steps: &[u32]| {
        cells_of(
            &steps
                .iter()
                .fold(world_of(&Context::new(options).unwrap(), &grid), |world, &step| after(&world, step)),
        )
    };
    let expected = run(Options { threads: 1, algorithm: Algorithm::HashLife, ..options() }, &[3000]);
    assert!(expected.len() > 1000);
    for &algorithm in &Algorithm::ALL {
        for (threads, bytes) in [(2, 64 << 20), (7, 64 << 20), (1, 600 << 10), (4, 2 << 20)] {
            let options = Options { threads, algorithm, budget: Budget::tiny(bytes), ..options() };
            assert!(run(options, &[1, 1975, 1024]) == expected, "{options:?}");
        }
    }
}

/// Lanes at every distance, from collisions to clear passes, and interleaved.
#[test]
fn streams_that_pass_or_collide_equal_plain_hashlife() {
    let glider = cells_of(&classic("glider"));
    let mut passings = 0;
    for gap in 0..16 {
        let mut dice = Dice::new(gap as u64);
        let mut grid = naive::Grid { cells: Default::default(), ..grid_of(&classic("glider")) };
        for (place, lane) in (0..60).flat_map(|place| [(place, 0), (place, 50 + gap)]) {
            let (north, south) =
                (200 + 25 * place + dice.between(0, 9), -200 - 25 * place - dice.between(0, 9));
            grid.cells.extend(
                glider
                    .iter()
                    .flat_map(|&(x, y)| [(north + lane + x, north + y), (south + lane + gap - x, south - y)]),
            );
        }
        let run = |algorithm: Algorithm| {
            after(&world_of(&Context::new(Options { algorithm, ..options() }).unwrap(), &grid), 5001u32)
        };
        let (layered, plain) = (run(Algorithm::Streams), run(Algorithm::HashLife));
        assert!(cells_of(&layered) == cells_of(&plain), "lanes {gap} apart");
        passings += u32::from(*plain.population() == grid.cells.len().into());
    }
    assert!((4..14).contains(&passings), "{passings}");
}

#[test]
fn published_and_closed_form_values_hold() {
    for (name, generations, population) in [
        ("r-pentomino", "1103", "116"),
        ("acorn", "1e9", "633"),
        ("diehard", "130", "0"),
        ("gosper-gun", "3e101", "5e100+36"),
        ("gosper-gun", "3e2000", "5e1999+36"),
        ("spacefiller", "2^30", "288230385278517448"),
        ("highlife-replicator", "12*2^100-12", "12*2^100"),
    ] {
        let world = after(&classic(name), parse_count(generations).unwrap());
        assert_eq!(*world.population(), parse_count(population).unwrap(), "{name}");
    }
}

#[test]
fn a_glider_goes_exactly_as_far_as_it_should() {
    let (glider, distance) = (classic("glider"), parse_count("1e1000").unwrap());
    let back = after(&glider, &distance * 4u8)
        .shifted(&Point::new(distance.clone(), distance), &Task::new())
        .unwrap();
    assert!(back.has_cells_of(&glider, &Task::new()).unwrap());
}

#[test]
fn huge_bounded_worlds_cost_only_their_contents() {
    let within =
        |suffix: &str, world: &World| world.clone().with_grid(BoundedGrid::parse(suffix).unwrap()).unwrap();
    let glider = classic("glider");
    for (suffix, period) in [
        ("T2000000000", 8_000_000_000u64),
        ("T1000,999", 3_996_000_000_000),
        ("K2000000000*,2000000000", 16_000_000_000),
    ] {
        assert!(
            after(&within(suffix, &glider), period).has_cells_of(&glider, &Task::new()).unwrap(),
            "{suffix}"
        );
    }
    // It crashes into the corner, with a blinker by the wall all along.
    let blinker = read("#CXRLE Pos=999999997,0\n3o!").unwrap();
    let mut grid = grid_of(&glider);
    grid.cells.extend(cells_of(&blinker));
    let end = after(&within("P2000000000", &world_of(&context(), &grid)), 10u64.pow(12));
    assert_eq!(*end.population(), 7u8.into());
}

#[test]
fn a_change_of_step_keeps_what_was_learned() {
    let acorn = classic("acorn");
    let misses = || acorn.context().statistics().cache_misses;
    acorn.context().set_options(Options { algorithm: Algorithm::HashLife, ..options() }).unwrap();
    after(&acorn, 8192u32);
    let first = misses();
    after(&acorn, 7u8);
    after(&acorn, 8191u32);
    assert!(misses() - first < first / 4, "{} after {first}", misses());
}

#[test]
fn a_world_that_outgrows_memory_keeps_an_exact_generation() {
    let mut grid = Dice::new(3).grid(crate::rule::RuleString::parse("Seeds").unwrap().rule, None, 30);
    let mut world =
        world_of(&Context::new(Options { budget: Budget::tiny(24 << 10), ..options() }).unwrap(), &grid);
    assert_eq!(world.advance(100_000u32, &Task::default()).unwrap_err().kind(), ErrorKind::OutOfMemory);
    let reached = u64::try_from(world.generation()).unwrap();
    assert!(reached > 0);
    grid.step(reached);
    assert_agree(&world, &grid, "out of memory");
}

#[test]
fn a_world_that_fills_most_of_the_memory_still_steps() {
    let mut dice = Dice::new(4);
    let blocks = (0..300 * 300).map(|n| (n % 300 * 4, n / 300 * 4)).filter(|_| dice.below(2) == 0);
    let grid = naive::Grid {
        cells: blocks.flat_map(|(x, y)| [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]).collect(),
        ..grid_of(&classic("block"))
    };
    let world = world_of(
        &Context::new(Options {
            budget: Budget::tiny(300 << 10),
            algorithm: Algorithm::HashLife,
            ..options()
        })
        .unwrap(),
        &grid,
    );
    assert!(after(&world, 50u8).has_cells_of(&world, &Task::new()).unwrap());
    assert!(world.context().statistics().held_fraction > 0.7);
}

#[test]
fn a_cancelled_step_goes_on_to_the_same_end() {
    let (lidka, task) = (classic("lidka"), Task::default());
    let mut travel = StepJob::new(&lidka, BigUint::from(29_055u32)).unwrap();
    let mut stops = 0;
    while !travel.is_done() {
        task.resume();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(std::time::Duration::from_micros(200 * stops));
                task.cancel();
            });
            let _ = travel.proceed(None, &task);
        });
        stops += 1;
    }
    assert_eq!(*travel.world().population(), 1625u32.into());
}

/// The picture is compared only once the quadtree and the naive grid agree on it.
#[test]
fn pictures_of_classics() {
    use crate::render::{ASCII, Dots, Look, Scene, TextMode, draw, framing};
    for (name, generations) in
        [("glider", 5), ("pulsar", 1), ("gosper-gun", 75), ("b-heptomino", 100), ("highlife-replicator", 36)]
    {
        let (world, mut grid) = (after(&classic(name), generations), grid_of(&classic(name)));
        grid.step(generations);
        assert_agree(&world, &grid, name);
        let bounds = world.bounds().unwrap();
        let view = framing::tightened(&framing::Framing::default().viewport(bounds, (99, 99)), bounds);
        let lines = draw(
            &Scene::new(&world, None, &view, &Task::new()).unwrap(),
            &Look::new(&ASCII),
            Dots::Glyphs,
            TextMode { colour: false, unicode: false },
        );
        assert_eq!(lines.concat().matches('O').count(), grid.cells.len());
        insta::assert_snapshot!(
            format!("{name}-{generations}"),
            lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
        );
    }
}
