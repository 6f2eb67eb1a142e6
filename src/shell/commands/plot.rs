//! `plot`.

use super::{Invocation, expand_home};
use crate::error::{Result, invalid};
use crate::format::write_file;
use crate::number::counted;
use crate::render::Chart;
use crate::shell::arguments::Plot;
use crate::shell::reply::Reply;
use crate::shell::reply::json::{Decimal, Fields, Sample};
use crate::text::{printable, quoted};
use crate::world::Sampler;

impl Invocation<'_> {
    pub(super) fn plot(&mut self, plot: &Plot) -> Result<Reply> {
        let mut sampler = Sampler::new(self.world(), &plot.generations, plot.log)?;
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

        let outcome = self.with_room(|this| sampler.run(this.task));
        let rows = sampler.samples;
        let (chart, colours) = (Chart::new(&rows, plot.log), &self.session.look.theme.colours);
        let sample = |(generation, population)| Sample {
            generation: Decimal(generation),
            population: Decimal(population),
        };
        let samples = rows.iter().cloned().map(sample).collect();
        let reply = match target {
            None => Reply::default()
                .lines(chart.lines(
                    self.host.screen().0.min(200),
                    self.host.screen().1.saturating_sub(5).min(40),
                    self.mode,
                ))
                .with(Fields::Plot { rows: samples }),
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
                    .with(Fields::PlotFile { file: name, rows: samples })
            }
        };
        Ok(reply.failed(outcome.err()))
    }
}
