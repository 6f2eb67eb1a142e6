//! Soups, searches and their hauls.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;

use super::calls::{self, Progress, long};
use super::values::{self, Int, rule_string};
use super::world::Handle;
use crate::analysis::{self, Search};
use crate::error::{Result, invalid};
use crate::format::write_file;
use crate::task::Task;
use crate::world::{Context, Density, Fill, Soup, Symmetry, World};

/// The package's `_Soup`.
#[derive(FromPyObject)]
pub struct Recipe {
    rule: String,
    width: Int,
    height: Int,
    density: Option<String>,
    population: Option<Int>,
    symmetry: String,
    /// Catagolue's id, or in a search its root.
    root: Option<String>,
}

impl Recipe {
    /// The soup of `seed`, and an empty world with the rule and the edges for it.
    fn plan(self, seed: Option<Int>, context: &Context) -> Result<(Soup, World)> {
        let chosen = rule_string(&self.rule, context, None)?;
        let fill = match (self.population, self.density) {
            (Some(_), Some(_)) => return Err(invalid!("give a density or a population, and not both")),
            (Some(cells), None) => Fill::Population(cells.small("the population")?),
            (None, density) => Fill::Density(density.as_deref().map_or(Ok(Density::HALF), Density::parse)?),
        };
        let soup = match self.root {
            Some(id) => Soup::catagolue(&id, &self.symmetry)?,
            None => {
                let (width, height) = (self.width.count("a width")?, self.height.count("a height")?);
                Soup::new(width, height, fill, Symmetry::parse(&self.symmetry)?, 0)?
            }
        };
        if let Some(grid) = chosen.grid.filter(|grid| !grid.contains(&soup.area())) {
            return Err(invalid!("the soup does not fit in the {}; give a smaller size", grid.describe()));
        }
        let soup = if let Some(seed) = seed { soup.with_seed(seed.small("the seed")?) } else { soup };
        Ok((soup, context.empty().with_rule(chosen.rule).with_grid(chosen.grid)?))
    }
}

#[pyfunction]
pub fn soup(py: Python<'_>, recipe: Recipe, seed: Option<Int>) -> PyResult<Handle> {
    let context = calls::context(py)?;
    long(py, None, |task| {
        let (soup, setting) = recipe.plan(seed, &context)?;
        let cells = soup.make(&context, task)?.with_rule(setting.rule().clone());
        cells.with_grid(setting.grid().copied()).map(Handle::from)
    })
}

#[pyclass(module = "lifeleap._core")]
pub struct Haul(analysis::Haul);

#[pymethods]
impl Haul {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        Ok(Self(analysis::Haul::read(text.as_bytes(), &Task::new())?))
    }

    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        long(py, None, |task| analysis::Haul::open(&path, task).map(Self))
    }

    fn absorb(&mut self, other: &Self) -> PyResult<()> {
        Ok(self.0.absorb(other.0.clone())?)
    }

    /// As a haul file has it.
    fn text(&self) -> PyResult<String> {
        let mut text = Vec::new();
        self.0.write(&mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        Ok(write_file(&path, true, |out| self.0.write(out))?)
    }
}

/// Searches the `seeds` from the first on, so many. `kept` is a haul file and the seconds between writes. If
/// it `is_one_of_many`, it takes one thread and that thread's share of the memory.
#[pyfunction]
pub fn search(
    py: Python<'_>,
    recipe: Recipe,
    seeds: (Int, Int),
    top_and_limit: (Int, Option<Int>),
    kept: Option<(PathBuf, f64)>,
    is_one_of_many: bool,
    progress: Progress,
) -> PyResult<Haul> {
    let (mut context, (first, count), (top, limit)) = (calls::context(py)?, seeds, top_and_limit);
    long(py, progress, |task| {
        if is_one_of_many {
            let (options, folders) = (context.options(), context.rule_folders());
            context = Context::new(
                options.with_memory_limit(options.memory_limit() / options.threads()).with_threads(1),
            )?;
            context.set_rule_folders(folders);
        }
        let (soup, setting) = recipe.plan(Some(first), &context)?;
        let (top, limit) = (top.small::<u16>("top")?.into(), values::limit(limit)?);
        let search = Search { top, limit, ..Search::new(soup, count.small("the number of soups")?, setting) };
        let Some((path, seconds)) = kept else { return search.run(task).map(Haul) };
        let interval =
            Duration::try_from_secs_f64(seconds).map_err(|_| invalid!("`every` is a number of seconds"))?;
        search.run_with_file(&path, interval, task).map(Haul)
    })
}
