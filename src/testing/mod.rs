//! What the tests of several modules share: small contexts, seeded cases, and worlds as sets of cells.

pub mod naive;

use std::collections::BTreeSet;

use num_traits::ToPrimitive;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::budget::Budget;
use crate::engine::Options;
use crate::geometry::Point;
use crate::kernel::Simd;
use crate::rule::{BoundedGrid, Rule, RuleString};
use crate::task::Task;
use crate::testing::naive::{Cell, Grid};
use crate::world::{Context, World};

/// `LIFELEAP_TEST_SIMD` names the instruction set for the tests that do not try each.
pub fn options() -> Options {
    let simd = Simd::parse(&std::env::var("LIFELEAP_TEST_SIMD").unwrap_or("auto".into())).unwrap();
    Options { budget: Budget::new(256 << 20), threads: 2, simd, ..Options::default() }
}

pub fn context() -> Context {
    Context::new(options()).unwrap()
}

pub fn classic(name: &str) -> World {
    context().named(name).unwrap()
}

pub fn read(text: &str) -> crate::error::Result<World> {
    context().read(text, &Task::new())
}

pub fn after(world: &World, generations: impl Into<num_bigint::BigUint>) -> World {
    world.after(generations, &Task::default()).unwrap()
}

pub fn world_of(context: &Context, grid: &Grid) -> World {
    let world = context.with_cells(grid.cells.iter().map(|&(x, y)| Point::new(x, y)), &Task::new());
    world.unwrap().with_rule(grid.rule.clone()).with_grid(grid.edges).unwrap()
}

pub fn cells_of(world: &World) -> BTreeSet<Cell> {
    let mut cells = BTreeSet::new();
    if let Some(bounds) = world.bounds() {
        let (left, top) = (bounds.x.to_i64().unwrap(), bounds.y.to_i64().unwrap());
        let add = |run: crate::quadtree::Run| {
            cells.extend((run.x..run.x + run.length).map(|x| (left + x as i64, top + run.y as i64)));
            Ok(())
        };
        world.inspect(&Task::new(), |editor, tree| editor.for_each_run(tree, bounds, add)).unwrap();
    }
    cells
}

pub fn grid_of(world: &World) -> Grid {
    Grid { cells: cells_of(world), rule: world.rule().clone(), edges: world.grid().copied() }
}

/// Also checks the population and the bounds, which are measured without listing cells.
#[track_caller]
pub fn assert_agree(world: &World, grid: &Grid, case: &str) {
    assert!(
        cells_of(world) == grid.cells,
        "{case}: {world:?} differs from the naive grid's {} cells",
        grid.cells.len()
    );
    assert_eq!(*world.population(), grid.cells.len().into(), "{case}");
    let ends =
        |axis: fn(&Cell) -> i64| grid.cells.iter().map(axis).min().zip(grid.cells.iter().map(axis).max());
    let corners = ends(|cell| cell.0)
        .zip(ends(|cell| cell.1))
        .map(|(x, y)| (Point::new(x.0, y.0), Point::new(x.1 + 1, y.1 + 1)));
    assert_eq!(world.bounds().map(|bounds| (bounds.corner(), bounds.end())), corners, "{case}");
}

/// Seeded choices.
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: u64) -> u64 {
        self.0.next_u64() % limit
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as u64) as i64
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize].clone()
    }

    /// A rule of any supported family.
    pub fn rule(&mut self) -> Rule {
        let mut counts = |from: u64, to: u64, letters: &[&str]| -> String {
            let mut count = |count: u64| match self.below(3) {
                0 if (2..=6).contains(&count) => format!("{count}{}", self.pick(letters)),
                0 => count.to_string(),
                _ => String::new(),
            };
            (from..=to).map(&mut count).collect()
        };
        let hensel = ["", "a", "-c", "ek", "-ain", "cikn"];
        let families = [
            "B3/S23".to_owned(),
            format!("B3{}/S{}", counts(4, 8, &[""]), counts(0, 8, &[""])),
            format!("B{}/S{}", counts(1, 8, &[""]), counts(0, 8, &[""])),
            format!("B{}/S{}", counts(2, 8, &hensel), counts(0, 8, &hensel)),
            format!("B2{}/S{}H", counts(3, 6, &[""]), counts(0, 6, &[""])),
            format!("B{}/S{}V", counts(1, 4, &[""]), counts(0, 4, &[""])),
            format!("B0{}/S{}8", counts(1, 8, &[""]), counts(0, 7, &[""])),
            format!(
                "MAPA{}",
                (0..85)
                    .map(|_| self.pick(&['A', 'B', 'E', 'Q', 'g', 'k', 'J', '/', 'o']))
                    .collect::<String>()
            ),
        ];
        RuleString::parse(&self.pick(&families)).unwrap().rule
    }

    /// Any surface, at sizes from one cell to wider than a tile.
    pub fn bounded_grid(&mut self) -> BoundedGrid {
        let sides = [1, 2, 3, 5, 8, 15, 16, 17, 31, 32, 33, 47, 70];
        let (w, h, shift) = (self.pick(&sides), self.pick(&sides), self.between(-20, 20));
        let suffixes = [
            format!("P{w},{h}"),
            format!("P0,{h}"),
            format!("T{w},{h}"),
            format!("T{w},0"),
            format!("T{w}{shift:+},{h}"),
            format!("T{w},{h}{shift:+}"),
            format!("K{w}*,{h}"),
            format!("K{w},{h}*"),
            format!("K{w}*+1,{h}"),
            format!("K{w},{h}*+1"),
            format!("C{w},{h}"),
            format!("S{w}"),
        ];
        BoundedGrid::parse(&self.pick(&suffixes)).unwrap().unwrap()
    }

    /// A soup up to `side` cells each way, somewhere near the origin and within `edges`.
    pub fn grid(&mut self, rule: Rule, edges: Option<BoundedGrid>, side: i64) -> Grid {
        let mut span = |size: i64| match size {
            0 => Some(self.between(-70, 40)).map(|start| start..start + self.between(1, side)).unwrap(),
            _ => -(size / 2)..size - size / 2,
        };
        let (columns, rows) =
            (span(edges.map_or(0, |edges| edges.width)), span(edges.map_or(0, |edges| edges.height)));
        let percent = self.pick(&[10, 35, 50, 80]);
        let cells = rows
            .flat_map(|y| columns.clone().map(move |x| (x, y)))
            .filter(|_| self.below(100) < percent)
            .collect();
        Grid { cells, rule, edges }
    }
}
