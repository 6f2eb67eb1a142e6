//! The library's ways to make, step and write a [`World`].

use std::io::{BufWriter, Read, Write};

use num_bigint::{BigInt, BigUint};

use crate::analysis::{Census, Effort, Fate, Object};
use crate::budget::Budget;
use crate::catalog::{self, CLASSICS};
use crate::engine::Config;
use crate::error::{Error, invalid};
use crate::format::{self, About, Format};
use crate::geometry::Point;
use crate::task::Task;
use crate::text::{quoted, suggestion};
use crate::world::{Universe, World};

impl World {
    /// One of the built-in patterns, such as `acorn` or `gosper-gun`, centred on the origin.
    ///
    /// ```
    /// let acorn = lifeleap::World::named("acorn")?;
    /// assert_eq!(acorn.population().to_string(), "7");
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    pub fn named(name: &str) -> Result<World, Error> {
        let hint = || suggestion(name, CLASSICS.iter().map(|classic| classic.name), "try `acorn`");
        let classic = catalog::find(name)
            .ok_or_else(|| invalid!("there is no built-in pattern {}; {}", quoted(name), hint()))?;
        classic.read(&Universe::new(Config::default())?, None)?.cells.centred()
    }

    /// Reads a pattern in any supported format, gzipped or not, with its rule, position and generation.
    ///
    /// ```
    /// let text = "x = 3, y = 1, rule = HighLife\n3o!";
    /// let blinker = lifeleap::World::read(text.as_bytes())?;
    /// assert_eq!(blinker.rule_string(), "B36/S23");
    /// assert!(blinker.is_alive(2, 0));
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    pub fn read(mut reader: impl Read) -> Result<World, Error> {
        format::read(&Universe::new(Config::default())?, &mut reader, None, None, &Task::default())?.world()
    }

    /// Writes the world as text in `format`. Only [`Format::Macrocell`] holds a world of any size.
    ///
    /// ```
    /// use lifeleap::{Format, World};
    ///
    /// let mut text = Vec::new();
    /// World::named("glider")?.write(&mut text, Format::Plaintext)?;
    /// assert_eq!(text, b"OOO\nO\n.O\n");
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    pub fn write(&self, writer: impl Write, format: Format) -> Result<(), Error> {
        let mut out = BufWriter::new(writer);
        format.write(self, &About::default(), &mut out, &Task::default())?;
        Ok(out.flush()?)
    }

    /// Advances exactly `generations`, on all cores.
    ///
    /// If memory runs out, the world is left at the latest generation that it reached.
    ///
    /// ```
    /// use lifeleap::{BigUint, World};
    ///
    /// let mut gun = World::named("gosper-gun")?;
    /// let huge = BigUint::from(10u8).pow(100);
    /// gun.step(&huge * 30u8)?;
    /// assert_eq!(*gun.population(), huge * 5u8 + 36u8);
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    pub fn step(&mut self, generations: impl Into<BigUint>) -> Result<(), Error> {
        self.advance(generations, &Task::default())
    }

    /// Whether the cell in column `x` and row `y` is alive. y grows downwards.
    pub fn is_alive(&self, x: impl Into<BigInt>, y: impl Into<BigInt>) -> bool {
        self.is_alive_at(&Point::new(x, y))
    }

    /// What becomes of the world from now on. It looks `limit` generations ahead, or without one does a
    /// few seconds' work.
    ///
    /// ```
    /// use lifeleap::{Fate, World};
    ///
    /// let Fate::Settles(ash) = World::named("r-pentomino")?.fate(None)? else { panic!() };
    /// assert_eq!(ash.generation.to_string(), "1103");
    /// assert_eq!((ash.objects[0].name, ash.objects[0].count), (Some("block"), 8));
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    pub fn fate(&self, limit: Option<u64>) -> Result<Fate, Error> {
        Fate::of(self, Effort::usual_or(limit), &Task::default())
    }

    /// The periodic objects that the world holds now, most common first. Cells that are still active are
    /// in none of them. Fails if there are millions of cells.
    ///
    /// ```
    /// let bi_block = lifeleap::World::read("2ob2o$2ob2o!".as_bytes())?;
    /// let objects = bi_block.census()?;
    /// assert_eq!((objects[0].apgcode.as_str(), objects[0].count), ("xs4_33", 2));
    /// # Ok::<(), lifeleap::Error>(())
    /// ```
    pub fn census(&self) -> Result<Vec<Object>, Error> {
        Ok(Census::of(self, &Task::default())?.tally.objects(self.rule()))
    }

    /// Limits the memory of this world and its clones together. It starts at half of the machine's,
    /// and cannot go below 16 MiB. Fails if they already need more.
    pub fn set_memory_limit(&mut self, bytes: usize) -> Result<(), Error> {
        self.universe().configure(Config { budget: Budget::new(bytes), ..self.universe().config() })
    }
}
