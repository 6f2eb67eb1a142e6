//! Patterns from names, files and text, and back.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::calls::{self, Progress, long};
use super::values::{choose, rule_string};
use super::world::Handle;
use crate::catalog::{self, CLASSICS, is_pattern_text, not_found};
use crate::error::{Cause, Error, Result};
use crate::format::{self, Choices, FileType, Format, Input, Metadata, Pattern, Placement, write_file};
use crate::rule::{Rule, RuleString};
use crate::task::Task;
use crate::text::quoted;
use crate::world::Context;

#[derive(FromPyObject)]
pub enum Source {
    /// A name, a path or the text of a pattern.
    Word(String),
    Bytes(pyo3::pybacked::PyBackedBytes),
    File(PathBuf),
}

impl Source {
    /// The pattern, and whether it has no place of its own.
    fn read(
        &self,
        context: &Context,
        rule: Option<&str>,
        folders: &[PathBuf],
        history: bool,
        task: &Task,
    ) -> Result<(Pattern, bool)> {
        let choices = |path: Option<&std::path::Path>| {
            let rule = rule.map(|rule| rule_string(rule, context, path)).transpose()?;
            Ok::<_, Error>(Choices { rule, keeps_history: history })
        };
        let text = |bytes: &[u8]| {
            let pattern = format::read(context, Input::Bytes(bytes), &choices(None)?, task)?;
            let is_loose = pattern.placement == Placement::Bare;
            Ok((pattern, is_loose))
        };
        let path = match self {
            Self::Bytes(bytes) => return text(bytes),
            Self::File(path) => path.clone(),
            Self::Word(word) => match (catalog::find(word), PathBuf::from(word)) {
                (Some(classic), path) if !(classic.yields_to_files && path.is_file()) => {
                    return Ok((classic.read(context, &choices(None)?)?, true));
                }
                (_, path) if path.exists() => path,
                _ if word.contains('\n') || is_pattern_text(word) => return text(word.as_bytes()),
                (_, path) => {
                    let lists = folders.iter().map(|folder| catalog::pattern_files(folder, task));
                    let files: Vec<_> = lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
                    let file = files.iter().find(|file| file.is_called(word));
                    let missing = || Cause::Io {
                        kind: std::io::ErrorKind::NotFound,
                        message: not_found(word, &path, &files).to_string(),
                    };
                    file.ok_or_else(missing)?.path.clone()
                }
            },
        };
        let cannot =
            |error: Error| error.within(format_args!("cannot load {}", quoted(&path.to_string_lossy())));
        Ok((format::read(context, Input::File(&path), &choices(Some(&path))?, task).map_err(cannot)?, false))
    }
}

/// The world, and the warnings about it.
#[pyfunction]
pub fn load(
    py: Python<'_>,
    source: Source,
    rule: Option<&str>,
    history: bool,
    folders: Vec<PathBuf>,
    progress: Progress,
) -> PyResult<(Handle, Vec<String>)> {
    let context = calls::context(py)?;
    long(py, progress, |task| {
        let (mut pattern, is_loose) = source.read(&context, rule, &folders, history, task)?;
        if is_loose {
            pattern.cells = pattern.cells.centred(task)?;
        }
        let world = pattern.world()?;
        let world = if history { world.under(world.rule().with_history()?, task)? } else { world };
        Ok((world.into(), pattern.notes))
    })
}

/// What a pickle holds: Macrocell, and if that names a rule file, its text.
#[pyfunction]
pub fn restore(py: Python<'_>, macrocell: &str, rule: &str, rule_file: Option<&str>) -> PyResult<Handle> {
    let context = calls::context(py)?;
    long(py, None, |task| {
        let (name, suffix) = rule.split_once(':').map_or((rule, None), |(name, suffix)| (name, Some(suffix)));
        let grid = suffix.map(str::parse).transpose()?;
        let rule =
            rule_file.map(|text| Rule::from_rule_file(text).map(|rule| rule.renamed(name))).transpose()?;
        let rule = rule.map(|rule| RuleString { rule, grid, has_suffix: true, ..RuleString::life() });
        let choices = Choices { rule, keeps_history: false };
        Ok(context.load(Input::Bytes(macrocell.as_bytes()), &choices, task)?.0.into())
    })
}

/// It also gives what the format does not keep.
#[pyfunction]
pub fn write(py: Python<'_>, world: &Handle, format: &str) -> PyResult<(String, Vec<&'static str>)> {
    let (world, format) = (world.world(py)?, choose(&Format::NAMES, format)?);
    long(py, None, |task| {
        if format != Format::Macrocell {
            super::arrays::check_fits(&world.occupied_cells(), 4, world)?;
        }
        if let Some(bounds) = world.bounds().filter(|_| format == Format::Plaintext) {
            super::arrays::check_fits(&bounds.area(), 1, world)?;
        }
        let mut text = Vec::new();
        format.write(world, &Metadata::default(), &mut text, task)?;
        Ok((String::from_utf8_lossy(&text).into_owned(), format.losses(world, &Metadata::default())))
    })
}

/// It gives what the file's format does not keep.
#[pyfunction]
pub fn save(
    py: Python<'_>,
    world: &Handle,
    path: PathBuf,
    format: Option<&str>,
    name: Option<String>,
    comment: Option<&str>,
    progress: Progress,
) -> PyResult<Vec<&'static str>> {
    let kind = FileType::of(&path, format.map(|format| choose(&Format::NAMES, format)).transpose()?)?;
    let (world, mut metadata) = (world.world(py)?, Metadata::default());
    metadata.name = name;
    comment.into_iter().for_each(|comment| metadata.add_comment(comment));
    long(py, progress, |task| {
        write_file(&path, true, |out| kind.write(world, &metadata, out, task))?;
        Ok(kind.format.losses(world, &metadata))
    })
}

/// The name, kind, title, discoverer and summary of each.
#[pyfunction]
pub fn built_in_patterns() -> Vec<[&'static str; 5]> {
    let row = |own: &catalog::Classic| [own.name, own.kind, own.title(), own.discoverer(), own.summary()];
    CLASSICS.iter().map(row).collect()
}
