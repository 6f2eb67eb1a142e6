//! Ash: periodic parts, with a proof that no two will ever meet.

use num_integer::Integer;

use super::cells::{self, Cell, REACH, Span, UnionFind, around, for_each_near_pair};
use super::part::{Part, PeriodCache};
use crate::error::Result;
use crate::rule::Rule;
use crate::task::Task;

/// A cluster that does not repeat alone is tried again with its neighbours within each of these.
const WIDER_GAPS: [i64; 3] = [5, 12, 30];

/// With more active clusters than this, a world is plainly not ash, and they get no second try.
const MAX_SECOND_TRIES: usize = 40;

/// Most ash comes back in this many generations, which is quick to check.
pub const COMMON_MULTIPLE: u8 = 12;

/// The periods that are tried for every cluster.
pub const COMMON_PERIOD: usize = 16;

/// A world's cells, sorted into parts and the rest.
#[derive(Default)]
pub struct Separation {
    pub parts: Vec<Part>,
    pub active: Vec<Vec<Cell>>,
}

impl Separation {
    pub fn new(cells: &[Cell], periods: &mut PeriodCache, max_period: usize, task: &Task) -> Result<Self> {
        let mut separation = Self::default();
        task.charge(cells.len() / 4);
        for cluster in cells::clusters(cells, periods.rule.neighbourhood()) {
            match periods.part(&cluster, COMMON_PERIOD, task)? {
                Some(part) => separation.parts.push(part),
                None => separation.active.push(cluster),
            }
        }
        if max_period > COMMON_PERIOD && separation.active.len() <= MAX_SECOND_TRIES {
            [REACH]
                .into_iter()
                .chain(WIDER_GAPS)
                .try_for_each(|gap| separation.try_with_neighbours(gap, periods, max_period, task))?;
        }
        Ok(separation)
    }

    /// A shuttle and the blocks that turn it are separate clusters for most of the time.
    fn try_with_neighbours(
        &mut self,
        gap: i64,
        periods: &mut PeriodCache,
        max_period: usize,
        task: &Task,
    ) -> Result<()> {
        for group in group_within(std::mem::take(&mut self.active), gap) {
            let reach = Span::of(&group.concat()).grown(gap);
            let is_helper = |part: &Part| gap > REACH && part.envelope().meets(reach);
            let helpers = self.parts.iter().filter(|part| is_helper(part)).flat_map(|part| part.cells_at(0));
            match periods.part(&cells::sorted(group.concat().into_iter().chain(helpers)), max_period, task)? {
                Some(whole) => {
                    self.parts.retain(|part| !is_helper(part));
                    self.parts.push(whole);
                }
                None => self.active.extend(group),
            }
        }
        Ok(())
    }

    /// Merges parts that travel together and come near each other, since they must be judged as one.
    /// A merger that does not repeat becomes active.
    pub fn merge_companions(
        &mut self,
        periods: &mut PeriodCache,
        max_period: usize,
        task: &Task,
    ) -> Result<()> {
        loop {
            let (mut groups, mut any) = (UnionFind::new(self.parts.len()), false);
            for_each_near_pair(&self.parts.iter().map(Part::envelope).collect::<Vec<_>>(), REACH, |a, b| {
                any |= self.parts[a].velocity().seen_from(self.parts[b].velocity()) == (0, 0)
                    && groups.join(a, b);
            });
            if !any {
                return Ok(());
            }
            for mut group in groups.gather(std::mem::take(&mut self.parts)) {
                if group.len() == 1 {
                    self.parts.append(&mut group);
                    continue;
                }
                let together = cells::sorted(group.iter().flat_map(|part| part.cells_at(0)));
                let period = common_period(&group).map_or(0, |period| period as usize);
                match periods.part(&together, max_period.max(period), task)? {
                    Some(part) => self.parts.push(part),
                    None => self.active.push(together),
                }
            }
        }
    }

    /// The parts, if they are all there is and none will ever come near another.
    pub fn into_ash(
        mut self,
        periods: &mut PeriodCache,
        max_period: usize,
        task: &Task,
    ) -> Result<Option<Vec<Part>>> {
        if self.active.is_empty() {
            self.merge_companions(periods, max_period, task)?;
        }
        if !self.active.is_empty() {
            return Ok(None);
        }
        for ship in self.parts.iter().filter(|part| part.moves()) {
            task.charge(self.parts.len() / 16);
            task.check()?;
            let meets = |other: &Part| {
                let course = ship.velocity().seen_from(other.velocity());
                course != (0, 0) && may_meet(ship.envelope(), &[course], other.envelope())
            };
            if self.parts.iter().any(meets) {
                return Ok(None);
            }
        }
        Ok(Some(self.parts))
    }
}

/// Gathers clusters whose bounds lie within `gap` of each other.
pub fn group_within(clusters: Vec<Vec<Cell>>, gap: i64) -> Vec<Vec<Vec<Cell>>> {
    let mut groups = UnionFind::new(clusters.len());
    for_each_near_pair(&clusters.iter().map(|cells| Span::of(cells)).collect::<Vec<_>>(), gap, |a, b| {
        _ = groups.join(a, b)
    });
    groups.gather(clusters)
}

/// The least common multiple of the periods, if it fits.
pub fn common_period(parts: &[Part]) -> Option<i64> {
    parts.iter().try_fold(1i64, |period, part| {
        (period / period.gcd(&part.shape.period())).checked_mul(part.shape.period())
    })
}

/// Whether `mover`, going any distance in any blend of `courses`, comes within reach of `target`.
pub fn may_meet(mover: Span, courses: &[Cell], target: Span) -> bool {
    let target = target.grown(REACH);
    let (low, high) = (cells::minus(target.min, mover.max), cells::minus(target.max, mover.min));
    let dot = |a: Cell, b: Cell| i128::from(a.0) * i128::from(b.0) + i128::from(a.1) * i128::from(b.1);
    // Two convex shapes are apart just when a line along an edge of one of them separates them.
    let separates = |normal: Cell| {
        let nearest = (if normal.0 > 0 { low.0 } else { high.0 }, if normal.1 > 0 { low.1 } else { high.1 });
        dot(nearest, normal) > 0 && courses.iter().all(|&course| dot(course, normal) <= 0)
    };
    let edges = [(0, 1), (1, 0)].into_iter().chain(courses.iter().copied());
    !edges.flat_map(|(x, y)| [(-y, x), (y, -x)]).any(separates)
}

/// The last time from `earliest` up to 0 at which the parts, had they been there, would have disturbed
/// each other.
pub fn last_disturbance(parts: &[Part], earliest: i64, rule: &Rule, task: &Task) -> Result<Option<i64>> {
    let mut last = None;
    for ship in parts.iter().filter(|part| part.moves()) {
        task.check()?;
        let passings: Vec<(&Part, (i64, i64))> =
            parts.iter().filter_map(|other| Some((other, passing(ship, other, earliest)?))).collect();
        for &(_, (from, to)) in &passings {
            let near = || {
                passings
                    .iter()
                    .filter(|(_, times)| times.0 <= to && from <= times.1)
                    .map(|(part, _)| *part)
                    .chain([ship])
            };
            let cells_at = |time: i64| cells::sorted(near().flat_map(|part| part.cells_at(time)));
            let disturbs = |&time: &i64| {
                let (actual, expected) = (cells::step(&cells_at(time), rule), cells_at(time + 1));
                ship.cells_at(time)
                    .flat_map(around)
                    .any(|cell| actual.binary_search(&cell).is_ok() != expected.binary_search(&cell).is_ok())
            };
            last = (from.max(last.unwrap_or(from))..=to).rev().find(disturbs).or(last);
        }
    }
    Ok(last)
}

/// The times from `earliest` to -1 at which `ship` is within reach of `other`, or keeps pace with it there.
fn passing(ship: &Part, other: &Part, earliest: i64) -> Option<(i64, i64)> {
    let (course, scale) =
        (ship.velocity().seen_from(other.velocity()), i128::from(ship.shape.period() * other.shape.period()));
    let (mover, target) = (ship.envelope(), other.envelope().grown(REACH));
    let (low, high) = (cells::minus(target.min, mover.max), cells::minus(target.max, mover.min));
    let (mut from, mut to) = (i128::from(earliest), -1);
    for (speed, low, high) in [(course.0, low.0, high.0), (course.1, low.1, high.1)] {
        if speed == 0 && (low > 0 || high < 0) {
            return None;
        }
        if speed != 0 {
            let times = [low, high].map(|edge| i128::from(edge) * scale / i128::from(speed));
            (from, to) = (from.max(times[0].min(times[1]) - 1), to.min(times[0].max(times[1]) + 1));
        }
    }
    (course != (0, 0) && from <= to).then_some((from as i64, to as i64))
}
