//! The shell's state, and the path of a line from text to reply.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use ahash::AHashMap;

use super::commands::{Context, parse_yes_or_no};
use super::grammar::Command;
use super::host::Host;
use super::parser::Parser;
use super::reply::Reply;
use super::timeline::{Run, Timeline};
use super::words;
use crate::engine::Config;
use crate::error::{Error, Result};
use crate::render::{ASCII, Look, Medium, THEMES};
use crate::task::Task;
use crate::text::{printable, quoted};
use crate::world::Universe;

/// Past this share of the memory, kept worlds crowd out what the engine has learned.
const MAX_HELD_SHARE: f64 = 0.4;

/// How replies are written.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub json: bool,
    /// Of standard output.
    pub medium: Medium,
    /// Of standard error.
    pub alerts: Medium,
}

/// Why the rest of a line was not run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Failed,
    Interrupted,
    /// By command, or because nobody is reading any more.
    Quit,
}

pub struct Session {
    pub universe: Universe,
    pub timeline: Timeline,
    pub look: Look,
    pub output: Output,
    pub task: Arc<Task>,
    pub parser: Parser,
    pub last_step_time: Option<Duration>,
    /// Files that hold checkpoints, each with the run that made them.
    pub checkpoints: AHashMap<PathBuf, Weak<Run>>,
    /// Whether the lines to come may be the tail of a pasted post.
    pub after_paste: bool,
    /// Whether the next line of a script may answer the last question of `new`.
    pub awaits_yes_or_no: bool,
}

impl Session {
    pub fn new(config: Config, output: Output, task: Arc<Task>) -> Result<Self> {
        let universe = Universe::new(config)?;
        Ok(Self {
            timeline: Timeline::new(universe.empty()),
            universe,
            look: Self::default_look(output.medium),
            output,
            task,
            parser: Parser::new(),
            last_step_time: None,
            checkpoints: AHashMap::new(),
            after_paste: false,
            awaits_yes_or_no: false,
        })
    }

    pub fn default_look(medium: Medium) -> Look {
        Look::new(if medium.unicode { THEMES[0] } else { &ASCII })
    }

    /// Runs each command of `line`, and writes its reply.
    pub fn run_line(&mut self, line: &str, host: &mut dyn Host) -> ControlFlow<Stop> {
        if std::mem::take(&mut self.awaits_yes_or_no) && parse_yes_or_no(line).is_some() {
            return ControlFlow::Continue(());
        }
        let commands = words::split(line);
        if self.after_paste && !commands.as_ref().is_ok_and(Vec::is_empty) {
            // A mistyped command is an error. Prose that starts with a command's name has a capital.
            let names_command = |word: &str| word == word.to_lowercase() && self.parser.find(word).is_ok();
            if !line.split_whitespace().next().is_some_and(names_command) && !self.is_command(line) {
                if !line.trim_start().starts_with(['[', '`']) {
                    self.warn(
                        host,
                        &format!("passed over {}, after the pasted pattern", quoted(line.trim())),
                    );
                }
                return ControlFlow::Continue(());
            }
            self.after_paste = false;
        }
        match commands {
            Ok(commands) => commands.iter().try_for_each(|words| self.run_words(words, host)),
            Err(error) => self.fail(error, host),
        }
    }

    /// Whether `line` starts with a well-formed command.
    pub fn is_command(&mut self, line: &str) -> bool {
        words::split(line)
            .is_ok_and(|commands| commands.first().is_some_and(|words| self.parser.parse(words).is_ok()))
    }

    pub fn run_words(&mut self, words: &[String], host: &mut dyn Host) -> ControlFlow<Stop> {
        let (name, command) = match self.parser.parse(words) {
            Ok(parsed) => parsed,
            Err(error) => return self.fail(error, host),
        };
        let typed = words.iter().map(|word| words::quote(word)).collect::<Vec<_>>().join(" ");
        let (task, collections) = (self.task.clone(), self.universe.statistics().collections);
        task.restart_progress();
        host.show_progress(Some(&name));
        let reply = task.check().and_then(|()| Context::new(self, host, &task, &typed).run(&command));
        host.show_progress(None);
        let statistics = self.universe.statistics();
        if statistics.collections > collections && statistics.held_share > MAX_HELD_SHARE {
            self.timeline.give_way();
        }
        self.deliver(Some(&name), &reply.unwrap_or_else(Reply::from), host)?;
        if matches!(command, Command::Quit) {
            ControlFlow::Break(Stop::Quit)
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Reports an error that belongs to no command.
    pub fn fail(&self, error: Error, host: &mut dyn Host) -> ControlFlow<Stop> {
        self.deliver(None, &error.into(), host)
    }

    pub fn warn(&self, host: &mut dyn Host, message: &str) {
        let alerts = self.output.alerts;
        host.alert(&alerts.warning(alerts.fitted(&printable(message))));
    }

    fn deliver(&self, command: Option<&str>, reply: &Reply, host: &mut dyn Host) -> ControlFlow<Stop> {
        let Output { json, medium, alerts } = self.output;
        let printed = host.print(&if json { reply.to_json(command) } else { medium.fitted(&reply.text) });
        match (&reply.failure, &printed) {
            (Some(error), _) | (_, Err(error)) if error.is_closed_pipe() => ControlFlow::Break(Stop::Quit),
            _ if reply.was_interrupted() => {
                if reply.text.is_empty() {
                    host.alert("Stopped; the world is as it was.");
                }
                ControlFlow::Break(Stop::Interrupted)
            }
            (Some(error), _) | (None, Err(error)) => {
                host.alert(&alerts.error(alerts.fitted(&printable(&error.to_string()))));
                ControlFlow::Break(Stop::Failed)
            }
            (None, Ok(())) => ControlFlow::Continue(()),
        }
    }
}
