//! `until` and `search`.

use super::Invocation;
use super::inventory::objects_table;
use super::load::plan_soup;
use crate::analysis::{Condition, Search, Until, Verdict};
use crate::error::{ErrorKind, Result, invalid};
use crate::geometry::Rect;
use crate::number::{brief, counted, parse_count};
use crate::shell::arguments::{SearchArguments, UntilArguments};
use crate::shell::reply::Reply;
use crate::shell::reply::json::{self, Decimal, Fields};
use crate::text::quoted;
use crate::world::World;

/// The unsettled seeds that are listed as text.
const LISTED_SEEDS: usize = 12;

fn parse_condition(words: &[String], area: Option<Rect>) -> Result<Condition> {
    let text = words.concat();
    let lower = text.to_ascii_lowercase();
    match (lower.as_str(), area) {
        ("changed", Some(area)) => return Ok(Condition::Changed(area)),
        ("empty" | "dead", Some(area)) => return Ok(Condition::Empty(area)),
        ("alive", Some(area)) => return Ok(Condition::Alive(area)),
        (_, Some(_)) => {
            return Err(invalid!(
                "{} is not a condition for a rectangle; give changed, empty or alive",
                quoted(&words.join(" "))
            ));
        }
        ("changed" | "empty" | "alive", None) => {
            return Err(invalid!("`until {lower}` needs a rectangle, as in `until {lower} --in 0 0 20x20`"));
        }
        (_, None) => {}
    }
    let comparison = ["population", "pop"]
        .iter()
        .find_map(|word| lower.strip_prefix(word))
        .map(|rest| &text[text.len() - rest.len()..]);
    match (
        lower.as_str(),
        comparison.map(|rest| rest.split_at(rest.bytes().take_while(|byte| b"<>=".contains(byte)).count())),
    ) {
        ("dead", _) => Ok(Condition::Dead),
        ("settled", _) => Ok(Condition::Settled),
        (_, Some((">", cells))) => Ok(Condition::Above(parse_count(cells)?)),
        (_, Some(("<", cells))) => Ok(Condition::Below(parse_count(cells)?)),
        _ => Err(invalid!(
            "{} is not a condition; give dead, settled, population >N or population <N, or with --in changed, empty or alive",
            quoted(&words.join(" "))
        )),
    }
}

impl Invocation<'_> {
    pub(super) fn until(&mut self, until: &UntilArguments) -> Result<Reply> {
        let condition = parse_condition(&until.condition, self.selection(&until.within)?)?;
        let (start, task) = (self.world().clone(), self.task);
        let mut checkpointer = self.start_checkpoints(&until.checkpoint, &start)?;
        let mut passing = |world: &World| self.checkpoint_if_due(checkpointer.as_mut(), world);
        let mut seeker = Until::new(&start, &mut passing);
        let verdict = seeker.seek(&condition, until.limit.generations, task);
        if let Err(refusal) = &verdict
            && refusal.kind() == ErrorKind::Invalid
        {
            return Err(refusal.clone());
        }
        let world = seeker.world;
        let mut reply = self.finish_step(world, verdict.clone().and(task.check()).err(), checkpointer);
        let remark = match verdict {
            Ok(Verdict::Never) => {
                "That never happens; this is proved. The world stays where it was.\n".to_owned()
            }
            Ok(Verdict::NotYet) if reply.failure.is_none() => format!(
                "Not reached within the limit; {} goes further.\n",
                self.mode.inline_code("--limit N")
            ),
            _ => String::new(),
        };
        reply.text.insert_str(0, &remark);
        Ok(reply.with(Fields::Until { reached: verdict == Ok(Verdict::Reached) }))
    }

    pub(super) fn search(&mut self, arguments: &SearchArguments) -> Result<Reply> {
        let (soup, count) = (plan_soup(&arguments.random, self.world())?, arguments.count);
        let search = Search {
            top: arguments.top,
            limit: arguments.limit.generations,
            ..Search::new(soup, count, self.world().clone())
        };
        let haul = search.run(self.task)?;
        let objects = haul.objects;
        let remake = |seed: u64| self.mode.code(soup.with_seed(seed));
        let top = haul.top.iter().map(|find| {
            format!(
                "  {:>9}  {:>12}  {}",
                brief(find.lifespan),
                counted(&find.population, "cell"),
                remake(find.seed)
            )
        });
        let seeds: Vec<String> = haul.unsettled.iter().take(LISTED_SEEDS).map(u64::to_string).collect();
        let more = if haul.unsettled_count > seeds.len() as u64 { ", ..." } else { "" };
        let unsettled = format!(
            "{} grew for ever or did not settle in time; seeds {}{more}",
            counted(haul.unsettled_count, "soup"),
            seeds.join(", ")
        );
        let finds = haul.top.iter().map(|find| json::Find {
            seed: Decimal(find.seed),
            lifespan: Decimal(find.lifespan),
            population: Decimal(find.population.clone()),
        });
        let soups = self.mode.strong(counted(haul.soups, "soup"));
        Ok(self
            .answer(&format!("Searched {soups} from seed {}.", soup.seed))
            .lines((!objects.is_empty()).then_some("They left:"))
            .lines(objects_table(&objects))
            .lines((!haul.top.is_empty()).then_some("The longest-lived, in generations:"))
            .lines(top)
            .lines((!seeds.is_empty()).then(|| self.wrapped(&unsettled, "")))
            .with(Fields::Search(json::Search {
                soups: Decimal(haul.soups),
                seed: Decimal(soup.seed),
                unsettled: haul.unsettled.into_iter().map(Decimal).collect(),
                unsettled_count: Decimal(haul.unsettled_count),
                top: finds.collect(),
                objects: json::objects(&objects),
            })))
    }
}
