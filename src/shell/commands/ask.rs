//! `fate`, `census`, `identify` and `growth`: questions that leave the world as it is.

use num_bigint::BigUint;

use super::Invocation;
use super::inventory::{objects_in_words, objects_table};
use crate::analysis::{Census, Fate, HORIZON, Identity, Law, Settling, Unidentified, name_of};
use crate::error::Result;
use crate::number::{brief, counted};
use crate::shell::reply::Reply;
use crate::shell::reply::json::{self, Decimal, Fields};

/// A longer apgcode would crowd out the answer.
const MAX_SHOWN_CODE: usize = 400;

impl Invocation<'_> {
    /// A reply that says `text`. It is marked if Ctrl-C cut it short.
    pub(super) fn answer(&self, text: &str) -> Reply {
        Reply::saying(self.wrapped(text, "")).failed(self.task.check().err())
    }

    /// What to do about an answer that is not known after so many `generations`.
    fn further(&self, command: &str, generations: &BigUint) -> String {
        if self.task.is_cancelled() {
            return "It was stopped there.".into();
        }
        if *generations >= HORIZON.into() {
            return "No question looks further.".into();
        }
        let exponent = (generations.to_string().len() + 1).max(7);
        format!(
            "To look further, give a number of generations, as in {}.",
            self.mode.inline_code(format!("{command} --limit 1e{exponent}"))
        )
    }

    pub(super) fn fate(&mut self, limit: Option<u64>) -> Result<Reply> {
        let start = self.current_run().start.clone();
        let fate = self.with_room(|this| Fate::of(&start, limit, this.task))?;
        let (outcome, text) = match &fate {
            Fate::Dies(settling) if start.is_empty() => {
                ("dies", format!("There are no cells at generation {}.", brief(&settling.generation)))
            }
            Fate::Dies(settling) => {
                ("dies", format!("Dies out at generation {}.", self.mode.strong(brief(&settling.generation))))
            }
            Fate::Settles(settling) => ("settles", self.settling_in_words(settling)),
            Fate::Grows { cells, period, on_average } => (
                "grows",
                format!("Grows for ever, by {}. This is proved.", spell_gain(cells, period, *on_average)),
            ),
            Fate::Unknown { generation } => {
                let growth = self.mode.inline_code("growth");
                (
                    "unknown",
                    format!(
                        "Not known: nothing was proved by generation {}. {} {growth} may still fit a law to it.",
                        brief(generation),
                        self.further("fate", &(generation - start.generation()))
                    ),
                )
            }
        };
        let fields = match fate {
            Fate::Dies(settling) | Fate::Settles(settling) => {
                let (least, most) = settling.population_range.unzip();
                json::Fate {
                    outcome,
                    lifespan: Some(Decimal(&settling.generation - start.generation())),
                    settles_at: Some(Decimal(settling.generation)),
                    population: Some(Decimal(settling.population)),
                    population_min: least.map(Decimal),
                    population_max: most.map(Decimal),
                    objects: Some(json::objects(settling.objects)),
                }
            }
            _ => json::Fate { outcome, ..Default::default() },
        };
        Ok(self.answer(&text).with(Fields::Fate(fields)))
    }

    fn settling_in_words(&self, settling: &Settling) -> String {
        let is_bounded = self.world().grid().is_some();
        let [when, cells] = [brief(&settling.generation), counted(&settling.population, "cell")]
            .map(|text| self.mode.strong(text));
        let cycle = settling
            .period
            .filter(|&period| is_bounded && period > 1)
            .map(|period| format!(", and repeats every {}", counted(period, "generation")));
        let is_old_news =
            settling.generation.bits() > 0 && settling.generation == *self.current_run().start.generation();
        let mut text = match is_old_news {
            true => format!("Already settled at generation {when}, where this run starts, with {cells}"),
            false => format!("Settles at generation {when} with {cells}"),
        } + &cycle.unwrap_or_default();
        text += &if settling.objects.is_empty() {
            ".".into()
        } else {
            format!(":\n{}.", objects_in_words(&settling.objects, !is_bounded))
        };
        if settling.unsorted_cells.bits() > 0 {
            text += &format!(
                "\nThat leaves {} unsorted: they need the edges to be periodic, or are too many for a census.",
                counted(&settling.unsorted_cells, "cell")
            );
        }
        if let Some((least, most)) = settling.population_range.as_ref().filter(|range| range.0 != range.1) {
            text +=
                &format!("\nFrom then on the population varies from {} to {}.", brief(least), brief(most));
        }
        text
    }

    pub(super) fn census(&mut self) -> Result<Reply> {
        let census = self.with_room(|this| Census::of(this.world(), this.task))?;
        let objects = census.objects;
        let total = counted(objects.iter().map(|object| object.count).sum::<u64>(), "object");
        let leaning = if self.world().grid().is_some() { ", or leaning on an edge" } else { "" };
        Ok(Reply::saying(format!(
            "{}, with {total}{}",
            self.status(),
            if objects.is_empty() { "." } else { ":" }
        ))
        .lines(objects_table(&objects))
        .lines(
            (census.active_cells.bits() > 0)
                .then(|| format!("Still active{leaning}: {}.", counted(&census.active_cells, "cell"))),
        )
        .with(Fields::Census { objects: json::objects(objects), active_cells: Decimal(census.active_cells) }))
    }

    pub(super) fn identify(&mut self, limit: Option<u64>) -> Result<Reply> {
        let identity = match self.with_room(|this| Identity::of(this.world(), limit, this.task))? {
            Ok(identity) => identity,
            Err(reason) => {
                let text = match reason {
                    Unidentified::Dies(generation) => {
                        format!("Nothing: no cell is alive from generation {}.", brief(generation))
                    }
                    Unidentified::Scatters => format!(
                        "No one thing: it settles into parts that go different ways. {} lists them.",
                        self.mode.inline_code("fate")
                    ),
                    Unidentified::NotBy(generation) => format!(
                        "Not known: it was not seen to repeat by generation {}. {}",
                        brief(&generation),
                        self.further("identify", &(&generation - self.world().generation()))
                    ),
                };
                let fields = json::Identity { kind: "unknown", ..Default::default() };
                return Ok(self.answer(&text).with(Fields::Identify(fields)));
            }
        };
        let (text, details) = (self.identity_in_words(&identity), identity.details.as_ref());
        Ok(self.answer(&text).with(Fields::Identify(json::Identity {
            kind: identity.kind.name(),
            speed: identity.speed(),
            from_generation: Some(Decimal(identity.from_generation)),
            period: Some(Decimal(identity.period)),
            dx: Some(Decimal(identity.drift.0)),
            dy: Some(Decimal(identity.drift.1)),
            heat: details.map(|details| details.heat),
            volatility: details.map(|details| details.volatility),
            modulus: details.map(|details| Decimal(details.modulus)),
            apgcode: details.and_then(|details| details.apgcode.clone()),
            output: (identity.emitters > 0).then(|| json::objects(identity.output)),
        })))
    }

    fn identity_in_words(&self, identity: &Identity) -> String {
        let code = identity.details.as_ref().and_then(|details| details.apgcode.as_deref());
        let what = identity.speed().map_or_else(
            || identity.kind.name().to_owned(),
            |speed| format!("{speed} {}", identity.kind.name()),
        );
        let article = if what.starts_with('o') { "an" } else { "a" };
        let opening = match identity.from_generation == *self.world().generation() {
            true => "It is".to_owned(),
            false => format!("From generation {} it is", brief(&identity.from_generation)),
        };
        let mut text = format!("{opening} {article} {}", self.mode.strong(what));
        if identity.period > 1 || identity.drift != (0, 0) {
            text += &format!(" of period {}", self.mode.strong(brief(identity.period)));
        }
        text += &code
            .and_then(name_of)
            .filter(|_| self.world().rule().is_life())
            .map_or(".".into(), |name| format!(": the {name}."));
        if identity.drift != (0, 0) {
            text += &format!("\nIn each period it moves by ({}, {}).", identity.drift.0, identity.drift.1);
        }
        if identity.emitters > 0 {
            text += &format!("\nIn each period it leaves {}.", objects_in_words(&identity.output, false));
        }
        if identity.emitters > 1 {
            text += &format!("\nThat is one of {} guns or puffers here.", identity.emitters);
        }
        if let Some(details) = identity.details.as_ref().filter(|_| identity.period > 1) {
            text += &format!(
                "\nHeat {}, volatility {:.2}, mod {}.",
                (details.heat * 100.0).round() / 100.0,
                details.volatility,
                details.modulus
            );
        }
        match code {
            Some(code) if code.len() > MAX_SHOWN_CODE => {
                text + &format!("\nApgcode: {code:.40}... (--json gives all of it)")
            }
            Some(code) => text + &format!("\nApgcode: {code}"),
            None => text,
        }
    }

    pub(super) fn growth(&mut self, limit: Option<u64>) -> Result<Reply> {
        let (law, generations) = self.with_room(|this| Law::of(this.world(), limit, this.task))?;
        let fitted = format!("This is fitted to {}, not proved.", counted(generations, "generation"));
        let (name, text) = match &law {
            Law::ProvedBounded => ("bounded", "The population is bounded. This is proved.".into()),
            Law::ProvedLinear { cells, period, on_average } => {
                ("linear", format!("It gains {}. This is proved.", spell_gain(cells, period, *on_average)))
            }
            Law::Fitted { power: 0, factor } => {
                ("bounded", format!("The population stays near {}. {fitted}", brief(factor.round())))
            }
            Law::Fitted { power: 1, factor } => {
                ("linear", format!("It grows as {}. {fitted}", times(*factor, "t")))
            }
            Law::Fitted { factor, .. } => {
                ("quadratic", format!("It grows as {}. {fitted}", times(*factor, "t²")))
            }
            Law::Other { power: None } => {
                ("other", format!("It follows no simple law, but rises and falls. {fitted}"))
            }
            Law::Other { power: Some(power) } => (
                "other",
                format!(
                    "It follows no simple law; lately it has gone very roughly as t^{power:.1}. {fitted}"
                ),
            ),
            Law::Unknown => (
                "unknown",
                format!(
                    "Not known: it was followed for only {}. {}",
                    counted(generations, "generation"),
                    self.further("growth", &generations.into())
                ),
            ),
        };
        let proved = matches!(law, Law::ProvedBounded | Law::ProvedLinear { .. });
        let (cells, period) = match law {
            Law::ProvedLinear { cells, period, .. } => (Some(Decimal(cells)), Some(Decimal(period))),
            Law::Fitted { power: 1, factor } => {
                let (cells, period) = fraction(factor).unwrap_or(((factor * 1e6).round() as u64, 1_000_000));
                (Some(Decimal(cells.into())), Some(Decimal(period.into())))
            }
            _ => (None, None),
        };
        Ok(self.answer(&text).with(Fields::Growth { law: name, proved, cells, period }))
    }
}

fn spell_gain(cells: &BigUint, period: &BigUint, on_average: bool) -> String {
    let average = if on_average { ", on average" } else { "" };
    format!("{} every {}{average}", counted(cells, "cell"), counted(period, "generation"))
}

/// A simple fraction that is all but equal to `factor`.
fn fraction(factor: f64) -> Option<(u64, u64)> {
    let over = |denominator: u64| ((factor * denominator as f64).round() as u64, denominator);
    (1..=360)
        .map(over)
        .find(|&(numerator, denominator)| (numerator as f64 / denominator as f64 / factor - 1.0).abs() < 1e-6)
}

/// Such as `t²/4`, `5t/6` or `0.0312 t`.
fn times(factor: f64, variable: &str) -> String {
    let unless_one =
        |number: u64, prefix: &str| if number == 1 { String::new() } else { format!("{prefix}{number}") };
    match fraction(factor) {
        Some((numerator, denominator)) => {
            format!("{}{variable}{}", unless_one(numerator, ""), unless_one(denominator, "/"))
        }
        None if factor < 0.001 => format!("{factor:.2e} {variable}"),
        None => format!("{factor:.4} {variable}"),
    }
}
