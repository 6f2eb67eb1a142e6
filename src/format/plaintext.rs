//! Plaintext (`.cells`): a picture in dots and Os.

use std::io::Write;

use std::ops::ControlFlow;

use super::line::{is_prose, without_tags};
use super::picture::Signs;
use super::reading::either_rule_directive;
use super::source::Source;
use super::{About, Reading, for_each_run};
use crate::error::Result;
use crate::geometry::Point;
use crate::task::Task;
use crate::tree::{Builder, Store, Tree};
use crate::world::{Built, World};

/// Reads rows up to the end of the text, or up to any prose.
pub fn read(
    source: &mut Source<'_>,
    signs: Signs,
    reading: &mut Reading<'_>,
    store: &mut Store,
) -> Built<Tree> {
    let mut builder = Builder::new(store, &Point::default());
    let (mut y, mut started) = (0, false);
    source.for_each_line(|line| {
        let row = without_tags(line);
        let bare = row.trim_start();
        if let Some(rule) = either_rule_directive(bare) {
            reading.set_rule(rule)?;
        } else if signs.is_comment(bare) {
            reading.about.read_labelled(&bare[1..]);
        } else if is_prose(bare) {
            return Ok(ControlFlow::Break(()));
        } else if !bare.is_empty() || (started && line.is_empty()) {
            signs.for_each_run(row, |x, length| Ok(builder.add_run(x, y, length)?))?;
            y += 1;
        }
        // Blank lines above everything else are not rows.
        started |= !bare.is_empty();
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(builder.finish()?)
}

pub fn write(world: &World, about: &About, out: &mut dyn Write, task: &Task) -> Result<()> {
    about.write(out, ["!Name: ", "!Author: ", "! "])?;
    let (mut x, mut y) = (0, 0);
    for_each_run(world, task, |run| {
        if run.y > y {
            // A dot keeps an empty row safe from programs that drop blank lines.
            out.write_all(b"\n")?;
            (y + 1..run.y).try_for_each(|_| out.write_all(b".\n"))?;
            x = 0;
        }
        out.write_all(&b".".repeat((run.x - x) as usize))?;
        (x, y) = (run.x + run.length, run.y);
        out.write_all(&b"O".repeat(run.length as usize))
    })?;
    Ok(out.write_all(if x == 0 { b".\n" } else { b"\n" })?)
}
