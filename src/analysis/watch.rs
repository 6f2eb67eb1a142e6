//! The ships that enter a rectangle.
//!
//! Every few generations the cells near its border are sorted into parts. A ship's course tells the first
//! generation at which it lies wholly inside, and the world of that generation is asked whether it does.

use std::collections::BTreeMap;
use std::rc::Rc;

use ahash::AHashMap;
use num_bigint::BigUint;
use num_integer::Integer;

use super::cells::{self, Cell, PLACE_BITS, REACH, Span};
use super::effort::Effort;
use super::light_cone::{Listeners, Lookout, Observer, Region, shrunk};
use super::motion::Heading;
use super::objects::{code_of, name_of, with_objects};
use super::part::{Part, PeriodCache, Shape};
use super::separation::Separation;
use super::stabilisation::cell_limit;
use crate::error::{Cause, Result, too_large};
use crate::geometry::{Point, Rect};
use crate::number::grouped;
use crate::task::Task;
use crate::world::{StepJob, World};

/// The generations between two looks for common ships, and between two for those of long periods or of
/// several clusters.
const QUICK_INTERVAL: u64 = 4;
const THOROUGH_INTERVAL: u64 = 32;

/// Active cells are never seen to repeat, so a thorough look stops after this much work, and is not taken among
/// more than that many of them. Both are enough for several Corderships.
const THOROUGH_WORK: u64 = 200_000;
const THOROUGH_CELLS: usize = 4000;

const MAX_SHIP_PERIOD: usize = 128;
const MAX_SHIP_SIDE: i64 = 128;

/// What is looked at: so many cells outside the border, and so many inside it. A ship at half the speed of
/// light is then seen whole at a thorough look.
const OUTER_MARGIN: i64 = THOROUGH_INTERVAL as i64 / 2 + 2 * REACH;
const INNER_MARGIN: i64 = MAX_SHIP_SIDE + OUTER_MARGIN;

/// The kinds of ship that are remembered.
const MAX_KINDS: usize = 1000;

/// A ship at its first generation wholly inside a rectangle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Arrival {
    /// That generation.
    pub generation: BigUint,
    /// Its common name, if it has one.
    pub name: Option<&'static str>,
    /// Its canonical apgcode.
    pub apgcode: String,
    /// Where it flies.
    pub heading: Heading,
    /// The top-left corner of its bounds at that generation.
    pub corner: Point,
}

impl World {
    /// Advances so many `generations`, and tells `arrived` of each ship that enters `area`, in order. If that
    /// fails, or the task is cancelled, the world is left at the latest generation that was watched.
    ///
    /// It knows ships of up to 128 cells a side and periods up to 128, unless something stays within two cells
    /// of them as they enter.
    ///
    /// ```
    /// use lifeleap::{Point, Rect, Task, World};
    ///
    /// let (mut gun, mut arrivals) = (World::named("gosper-gun")?, Vec::new());
    /// let area = Rect::new(Point::new(30, 20), 20u8, 20u8);
    /// gun.watch(300u32, &area, &Task::new(), |arrival| Ok(arrivals.push(arrival)))?;
    /// assert_eq!(&arrivals[1].generation - &arrivals[0].generation, 30u8.into());
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    pub fn watch(
        &mut self,
        generations: impl Into<BigUint>,
        area: &Rect,
        task: &Task,
        mut arrived: impl FnMut(Arrival) -> Result<()>,
    ) -> Result<()> {
        let (generations, live) = (generations.into(), self.for_objects("list ships", task)?);
        StepJob::new(self, generations.clone())?;
        let within = self.grid().map_or(Some(area.clone()), |grid| grid.area(area).intersection(area));
        let Some(area) = within else { return self.advance(generations, task) };
        if area.longer_side().bits() > PLACE_BITS - 2 {
            return Err(too_large!("a rectangle to watch stops at 2^{} cells a side", PLACE_BITS - 2));
        }
        let watcher = Watcher { periods: PeriodCache::new(&live, task), area, kinds: AHashMap::new() };
        let mut event = |generation, arrival: &Arrival| arrived(Arrival { generation, ..arrival.clone() });
        let (region, listeners) = (watcher.region(), Listeners { event: &mut event, world: &mut |_| {} });
        let mut lookout = Lookout::new(&live, generations, watcher, region, listeners);
        let outcome = lookout.run(task);
        if !self.rule().has_history() {
            *self = lookout.world;
            return outcome.map(drop);
        }
        outcome.and(self.advance(lookout.world.generation() - self.generation(), task))
    }
}

/// One of the objects that a part is made of.
struct Ship {
    shape: Rc<Shape>,
    apgcode: String,
}

/// Its cells count from the corner of `area`.
struct Watcher {
    area: Rect,
    periods: PeriodCache,
    /// By the address of a part's shape, which is kept so that the address is not used again.
    kinds: AHashMap<*const Shape, (Rc<Shape>, Rc<[Ship]>)>,
}

impl Observer for Watcher {
    type Event = Arrival;

    const LEVEL: u32 = 7;
    const LOOK_AHEAD: u64 = THOROUGH_INTERVAL;
    const STOPS_AT_FIRST: bool = false;

    fn scan(&mut self, world: &World, task: &Task) -> Result<Vec<(u64, Arrival)>> {
        let mut expected: BTreeMap<(i64, Vec<Cell>), Arrival> = BTreeMap::new();
        let mut now = world.clone();
        for age in (0..=(1 << Self::LEVEL) + Self::LOOK_AHEAD).step_by(QUICK_INTERVAL as usize) {
            now.advance(world.generation() + age - now.generation(), task)?;
            let parts = self.parts(&now, age.is_multiple_of(THOROUGH_INTERVAL), task)?;
            for part in parts.iter().filter(|part| part.moves()) {
                for Ship { shape, apgcode } in self.ships(&part.shape).iter() {
                    let ship = Part { shape: shape.clone(), corner: part.corner };
                    let is_due =
                        |time: &i64| (1..=1 << Self::LEVEL).contains(&time.saturating_add(age as i64));
                    let Some(time) = entry_time(&ship, self.span()).filter(is_due) else { continue };
                    let cells: Vec<Cell> = ship.cells_at(time).collect();
                    let Some(heading) = Heading::of(&Point::new(shape.drift.0, shape.drift.1)) else {
                        continue;
                    };
                    let corner = self.place(Span::of(&cells).min);
                    expected.entry((age as i64 + time, cells)).or_insert_with(|| Arrival {
                        generation: BigUint::ZERO,
                        name: name_of(apgcode, world.rule()),
                        apgcode: apgcode.clone(),
                        heading,
                        corner,
                    });
                }
            }
        }
        let (mut arrivals, mut now) = (Vec::new(), world.clone());
        for ((age, cells), arrival) in expected {
            now.advance(world.generation() + age.unsigned_abs() - now.generation(), task)?;
            if cells.iter().map(|&cell| self.place(cell)).all(|Point { x, y }| now.is_alive(x, y)) {
                arrivals.push((age.unsigned_abs(), arrival));
            }
        }
        Ok(arrivals)
    }
}

impl Watcher {
    fn region(&self) -> Region {
        let hole = shrunk(&self.area, &INNER_MARGIN.unsigned_abs().into());
        Region { area: self.area.grown(OUTER_MARGIN.unsigned_abs()), hole }
    }

    fn span(&self) -> Span {
        let last = |side: &BigUint| i64::try_from(side).unwrap_or(i64::MAX) - 1;
        Span { min: (0, 0), max: (last(&self.area.width), last(&self.area.height)) }
    }

    fn place(&self, (x, y): Cell) -> Point {
        Point::new(&self.area.x + x, &self.area.y + y)
    }

    /// The periodic things near the border.
    fn parts(&mut self, world: &World, is_thorough: bool, task: &Task) -> Result<Vec<Part>> {
        let (Region { area, hole }, span) = (self.region(), self.span());
        let mut seen = world.unfolded(&area, task)?.cropped(&area, task)?;
        if let Some(hole) = &hole {
            seen = seen.erased(hole, task)?;
        }
        let limit = cell_limit(world);
        let cells =
            cells::list(&seen.shifted(&self.area.corner().to(&Point::default()), task)?, limit, task)?;
        let cells = cells.ok_or_else(|| {
            let limit = grouped(limit);
            Cause::TooManyCells(format!("over {limit} cells lie along the border; watch a smaller rectangle"))
        })?;
        // What reaches the edge of the view may be a piece of something else.
        let is_whole = |cells: Span| {
            cells.longer_side() <= MAX_SHIP_SIDE
                && span.grown(OUTER_MARGIN - REACH).contains(cells)
                && (hole.is_none() || !span.grown(REACH - INNER_MARGIN).meets(cells))
        };
        let is_near = |cells: Span| span.grown(QUICK_INTERVAL as i64).meets(cells);
        let mut clusters = cells::clusters(&cells, world.rule().neighbourhood());
        clusters.retain(|cells| is_whole(Span::of(cells)) && (is_thorough || is_near(Span::of(cells))));
        let mut separation = Separation::of_clusters(clusters, &mut self.periods, task)?;
        let is_calm = separation.active.iter().map(Vec::len).sum::<usize>() <= THOROUGH_CELLS;
        if is_thorough && is_calm && separation.active.iter().any(|cells| is_near(Span::of(cells))) {
            let effort = Effort::Work(THOROUGH_WORK);
            effort.spend(&task.part(), |task| separation.refine(&mut self.periods, MAX_SHIP_PERIOD, task))?;
            task.check()?;
        }
        Ok(separation.parts)
    }

    fn ships(&mut self, shape: &Rc<Shape>) -> Rc<[Ship]> {
        if self.kinds.len() > MAX_KINDS {
            self.kinds.clear();
        }
        let rule = &self.periods.rule;
        let ship = |object: &Shape| Ship {
            shape: Rc::new(Shape::new(object.phases.clone(), object.drift)),
            apgcode: code_of(&object.phases, true, rule),
        };
        let kind = self.kinds.entry(Rc::as_ptr(shape));
        kind.or_insert_with(|| (shape.clone(), with_objects(shape, rule, ship).into())).1.clone()
    }
}

/// The first time at which `ship`, if it had always flown, lies wholly within `area`.
fn entry_time(ship: &Part, area: Span) -> Option<i64> {
    let (period, drift) = (ship.shape.period(), ship.shape.drift);
    let in_phase = |(phase, cells): (i64, &Vec<Cell>)| {
        let span = Span::of(cells).shifted(ship.corner);
        let (low, high) = (cells::minus(area.min, span.min), cells::minus(area.max, span.max));
        let (mut first, mut last) = (i64::MIN, i64::MAX);
        for (speed, low, high) in [(drift.0, low.0, high.0), (drift.1, low.1, high.1)] {
            if speed == 0 && (low > 0 || high < 0) {
                return None;
            } else if speed != 0 {
                let (near, far) = if speed > 0 { (low, high) } else { (high, low) };
                first = first.max(Integer::div_ceil(&near, &speed));
                last = last.min(Integer::div_floor(&far, &speed));
            }
        }
        (first <= last).then(|| first.saturating_mul(period).saturating_add(phase))
    };
    (0..).zip(&ship.shape.phases).filter_map(in_phase).min()
}
