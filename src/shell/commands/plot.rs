//! `plot`.

use num_bigint::BigUint;
use serde_json::json;

use super::{Context, expand_home};
use crate::error::{Result, invalid};
use crate::format::write_file;
use crate::number::counted;
use crate::render::Chart;
use crate::shell::arguments::Plot;
use crate::shell::reply::{Reply, integer};
use crate::text::{printable, quoted};
use crate::world::Travel;

/// Up to this many generations, each is plotted. Beyond, about [`SAMPLES`] are.
const MAX_UNSAMPLED: u32 = 2000;
const SAMPLES: u32 = 128;

/// The generations to plot, counted from now. The steps between them have few bits, which HashLife likes.
fn sample_times(total: &BigUint, is_log: bool) -> Vec<BigUint> {
    let one = BigUint::from(1u8);
    let doublings = total.bits().div_ceil(SAMPLES.into());
    let fine_bits = (u64::from(SAMPLES) / total.bits().max(1)).max(1).ilog2().into();
    let even_step =
        if *total <= MAX_UNSAMPLED.into() { one.clone() } else { &one << ((total / SAMPLES).bits() - 1) };
    let next = |time: &BigUint| match is_log {
        true if doublings > 1 => (time << doublings).max(one.clone()),
        true => time + (&one << time.bits().saturating_sub(1u64.saturating_add(fine_bits))),
        false => time + &even_step,
    };
    std::iter::successors(Some(BigUint::ZERO), |time| (time < total).then(|| next(time).min(total.clone())))
        .collect()
}

impl Context<'_> {
    pub(super) fn plot(&mut self, plot: &Plot) -> Result<Reply> {
        Travel::new(self.world(), plot.generations.clone())?;
        let target = plot.out.as_deref().map(expand_home).map(|path| {
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if !["svg", "png", "csv"].contains(&extension.as_str()) {
                return Err(invalid!(
                    "{} names no kind of plot; end it in .svg, .png or .csv",
                    quoted(&path.to_string_lossy())
                ));
            }
            Ok((self.may_replace(&path, plot.force)?, path, extension))
        });
        let target = target.transpose()?;

        let (times, quiet) = (sample_times(&plot.generations, plot.log), self.task.part());
        let (start, mut world, mut rows) =
            (self.world().generation().clone(), self.world().clone(), Vec::new());
        let outcome = times.iter().try_for_each(|time| {
            world = self.with_room(|_| world.after(&start + time - world.generation(), &quiet))?;
            rows.push((world.generation().clone(), world.population().clone()));
            self.task.report(rows.len() as f64 / times.len() as f64);
            Ok(())
        });

        let (chart, colours) = (Chart::new(&rows, plot.log), &self.session.look.theme.colours);
        let reply = match target {
            None => Reply::default().lines(chart.lines(
                self.host.screen().0.min(200),
                self.host.screen().1.saturating_sub(5).min(40),
                self.medium,
            )),
            Some((replace, path, extension)) => {
                super::track::check_worth_writing(&path, outcome.as_ref().err())?;
                write_file(&path, replace, |out| match extension.as_str() {
                    "svg" => chart.write_svg(colours, out),
                    "png" => chart.write_png(colours, out),
                    _ => Ok(writeln!(out, "generation,population").and_then(|()| {
                        rows.iter().try_for_each(|row| writeln!(out, "{},{}", row.0, row.1))
                    })?),
                })?;
                let name = printable(&path.to_string_lossy());
                Reply::saying(format!("Wrote {} to {name}.", counted(rows.len(), "sample")))
                    .field("file", name)
            }
        };
        let rows = rows.iter().map(|(generation, population)| json!({ "generation": integer(generation), "population": integer(population) }));
        Ok(reply.field("rows", rows.collect::<Vec<_>>()).failed(outcome.err()))
    }
}
