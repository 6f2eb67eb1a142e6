//! Plaintext (`.cells`): a picture in dots and Os.

use std::io::Write;

use super::recognise::untagged;
use super::source::Source;
use super::{About, Reading, for_each_run};
use crate::error::{Result, invalid};
use crate::geometry::Point;
use crate::task::Task;
use crate::text::quoted;
use crate::tree::{Builder, Store, Tree};
use crate::world::{Built, World};

pub fn read(source: &mut Source<'_>, reading: &mut Reading<'_>, store: &mut Store) -> Built<Tree> {
    let mut builder = Builder::new(store, &Point::default());
    let (mut y, mut started) = (0, false);
    source.for_each_line(|line| {
        let text = String::from_utf8_lossy(line);
        let row = untagged(&text);
        if let Some(comment) = row.strip_prefix(['!', '#']) {
            reading.about.read_labelled(comment);
        } else if !row.is_empty() || (started && line.is_empty()) {
            for_each_word(row, |x, cells| Ok(builder.add_cells(x, y, cells)?))?;
            y += 1;
        }
        // Blank lines above everything else are not rows.
        started |= !row.is_empty();
        Ok(())
    })?;
    Ok(builder.finish()?)
}

/// Passes a row of a picture to `add`, 32 cells at a time, each lot with its first column.
pub fn for_each_word(row: &str, mut add: impl FnMut(u64, u32) -> Built<()>) -> Built<()> {
    if let Some(stray) = row.chars().find(|c| !matches!(c, '.' | 'O' | 'o' | '*')) {
        return Err(invalid!(
            "{} is not a cell: use `.` for dead and `O` or `*` for live",
            quoted(&stray.to_string())
        )
        .into());
    }
    let word = |cells: &[u8]| cells.iter().rev().fold(0, |word, &cell| word << 1 | u32::from(cell != b'.'));
    (0..).step_by(32).zip(row.as_bytes().chunks(32)).try_for_each(|(x, cells)| add(x, word(cells)))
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
