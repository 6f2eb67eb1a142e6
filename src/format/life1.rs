//! Life 1.05 (blocks of pictures) and Life 1.06 (a list of cells). Both may come in any order.

use std::io::Write;

use num_traits::ToPrimitive;

use super::plaintext::for_each_word;
use super::recognise::untagged;
use super::source::Source;
use super::{About, MAX_REACH, Reading, Standing, for_each_run};
use crate::error::{Result, invalid};
use crate::geometry::Point;
use crate::task::Task;
use crate::text::quoted;
use crate::tree::{Builder, Combination, Full, Store, Tree};
use crate::world::{Built, World};

const MAX_COLUMNS: u64 = 80;

/// Takes cells in any order, and sorts them into the tree a batch at a time.
struct Scatter<'a> {
    store: &'a mut Store,
    tree: Tree,
    /// Up to 32 cells each, with y and then x.
    batch: Vec<(i64, i64, u32)>,
    batch_limit: usize,
}

impl<'a> Scatter<'a> {
    fn new(store: &'a mut Store) -> Self {
        let batch_limit = (store.budget().limit() >> 9).min(1 << 22);
        Self { store, tree: Tree::EMPTY, batch: Vec::new(), batch_limit }
    }

    fn add(&mut self, x: i64, y: i64, cells: u32) -> Built<()> {
        self.batch.push((y, x, cells));
        if self.batch.len() >= self.batch_limit {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> std::result::Result<Tree, Full> {
        self.batch.sort_unstable();
        let (top, left) =
            self.batch.iter().fold((i64::MAX, i64::MAX), |(top, left), &(y, x, _)| (top.min(y), left.min(x)));
        let mut builder = Builder::new(self.store, &Point::new(left, top));
        for (y, x, cells) in self.batch.drain(..) {
            builder.add_cells(x.abs_diff(left), y.abs_diff(top), cells)?;
        }
        let batch = builder.finish()?;
        self.tree = self.store.combine(self.tree, Combination::Add, batch)?;
        Ok(self.tree)
    }
}

fn parse_place(text: &str) -> Result<(i64, i64)> {
    let number = |word: &str| {
        word.replace('−', "-").parse::<i64>().ok().filter(|number| number.unsigned_abs() <= MAX_REACH)
    };
    let mut words = text.split_whitespace().map(number);
    match [words.next(), words.next(), words.next()] {
        [Some(Some(x)), Some(Some(y)), None] => Ok((x, y)),
        _ => {
            Err(invalid!("{} is not a place: expected two whole numbers, x and y, up to 10^18", quoted(text)))
        }
    }
}

/// Reads a line that starts with `#`, other than a block's position.
fn read_remark(line: &str, reading: &mut Reading<'_>) -> Result<()> {
    match line.split_at_checked(2) {
        Some(("#R", rule)) => reading.set_rule(rule)?,
        Some(("#D" | "#C", comment)) => reading.about.read_labelled(comment),
        _ => {}
    }
    Ok(())
}

pub fn read_blocks(source: &mut Source<'_>, reading: &mut Reading<'_>, store: &mut Store) -> Built<Tree> {
    reading.standing = Standing::Placed;
    let mut scatter = Scatter::new(store);
    let (mut left, mut y) = (0, 0);
    source.for_each_line(|line| {
        let line = String::from_utf8_lossy(line);
        match untagged(&line) {
            "" => {}
            "#P" => (left, y) = (0, 0),
            line if line.starts_with("#P") => (left, y) = parse_place(&line[2..])?,
            line if line.starts_with('#') => read_remark(line, reading)?,
            row => {
                for_each_word(row, |x, cells| scatter.add(left + x as i64, y, cells))?;
                y += 1;
            }
        }
        Ok(())
    })?;
    Ok(scatter.flush()?)
}

pub fn read_list(source: &mut Source<'_>, reading: &mut Reading<'_>, store: &mut Store) -> Built<Tree> {
    reading.standing = Standing::Placed;
    let mut scatter = Scatter::new(store);
    source.for_each_line(|line| match untagged(&String::from_utf8_lossy(line)) {
        "" => Ok(()),
        line if line.starts_with('#') => Ok(read_remark(line, reading)?),
        line => parse_place(line).map(|(x, y)| scatter.add(x, y, 1))?,
    })?;
    Ok(scatter.flush()?)
}

/// The top-left corner of the bounds, if every cell is within the formats' reach.
fn corner(world: &World) -> Result<(i64, i64)> {
    let Some(bounds) = world.bounds() else { return Ok((0, 0)) };
    let end = bounds.end();
    let near =
        [&bounds.x, &bounds.y, &end.x, &end.y].iter().all(|edge| *edge.magnitude() <= MAX_REACH.into());
    let corner = bounds.x.to_i64().zip(bounds.y.to_i64()).filter(|_| near);
    corner.ok_or_else(|| {
        invalid!("the cells are too far out: this format's places stop at 10^18; use RLE or Macrocell")
    })
}

pub fn write_blocks(world: &World, about: &About, out: &mut dyn Write, task: &Task) -> Result<()> {
    let (left, top) = corner(world)?;
    writeln!(out, "#Life 1.05")?;
    about.write(out, ["#D Name: ", "#D Author: ", "#D "])?;
    let rule = world.rule_string();
    let digits = rule.strip_prefix('B').and_then(|rule| rule.split_once("/S"));
    match digits
        .filter(|(birth, survival)| birth.bytes().chain(survival.bytes()).all(|byte| byte.is_ascii_digit()))
    {
        Some(("3", "23")) => writeln!(out, "#N")?,
        Some((birth, survival)) => writeln!(out, "#R {survival}/{birth}")?,
        None => writeln!(out, "#R {rule}")?,
    }
    // The open block's left column, and the place just past the last cell written.
    let mut open: Option<(u64, u64, u64)> = None;
    for_each_run(world, task, |run| {
        for x in run.x..run.x + run.length {
            let block = x - x % MAX_COLUMNS;
            let from = match open {
                Some((open, end, y)) if open == block && y == run.y => end,
                Some((open, _, y)) if open == block && y + 1 == run.y => writeln!(out).map(|()| block)?,
                _ => {
                    let line_end = if open.is_some() { "\n" } else { "" };
                    writeln!(out, "{line_end}#P {} {}", left + block as i64, top + run.y as i64)
                        .map(|()| block)?
                }
            };
            write!(out, "{:.>1$}", "*", (x - from + 1) as usize)?;
            open = Some((block, x + 1, run.y));
        }
        Ok(())
    })?;
    Ok(open.map_or(Ok(()), |_| writeln!(out))?)
}

pub fn write_list(world: &World, out: &mut dyn Write, task: &Task) -> Result<()> {
    let (left, top) = corner(world)?;
    writeln!(out, "#Life 1.06")?;
    for_each_run(world, task, |run| {
        (run.x..run.x + run.length)
            .try_for_each(|x| writeln!(out, "{} {}", left + x as i64, top + run.y as i64))
    })
}
