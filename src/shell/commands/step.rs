//! `step`, `goto` and `back`, with their checkpoints.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::{Context, expand_home};
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::format::{About, FileType, Format, write_file};
use crate::number::brief;
use crate::shell::arguments::Checkpoint;
use crate::shell::reply::Reply;
use crate::task::Task;
use crate::text::{printable, quoted};
use crate::world::{Travel, World};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(60);

/// Saves a long run now and then.
pub struct Checkpointer {
    path: PathBuf,
    kind: FileType,
    about: About,
    pub interval: Duration,
    /// The generation in the file, and when it was written.
    saved: Option<(BigUint, Instant)>,
}

impl Checkpointer {
    /// It cannot be cancelled: it is what a cancelled run does last.
    fn save(&mut self, world: &World) -> Result<()> {
        if self.saved.as_ref().is_none_or(|(generation, _)| generation != world.generation()) {
            write_file(&self.path, true, |out| self.kind.write(world, &self.about, out, &Task::default()))?;
            self.saved = Some((world.generation().clone(), Instant::now()));
        }
        Ok(())
    }
}

impl Context<'_> {
    pub(super) fn step(&mut self, generations: &BigUint, checkpoint: &Checkpoint) -> Result<Reply> {
        self.travel(Travel::new(self.world(), generations.clone())?, checkpoint)
    }

    pub(super) fn goto(&mut self, generation: &BigUint, checkpoint: &Checkpoint) -> Result<Reply> {
        let from = self.session.timeline.nearest_before(generation)?;
        self.travel(Travel::new(from, generation - from.generation())?, checkpoint)
    }

    pub(super) fn back(&mut self, generations: &BigUint) -> Result<Reply> {
        if generations > self.world().generation() {
            return Err(self.session.timeline.too_early());
        }
        self.goto(&(self.world().generation() - generations), &Checkpoint::default())
    }

    /// The generation before this one, if this run has it.
    pub(super) fn previous_world(&self) -> Result<Option<World>> {
        if self.world().generation() == self.current_run().start.generation() {
            return Ok(None);
        }
        let generation = self.world().generation() - 1u8;
        let from = self.session.timeline.nearest_before(&generation)?;
        from.after(generation - from.generation(), self.task).map(Some)
    }

    fn travel(&mut self, mut travel: Travel, checkpoint: &Checkpoint) -> Result<Reply> {
        let mut checkpointer = self.start_checkpoints(checkpoint, travel.world())?;
        let started = Instant::now();
        let mut outcome = Ok(());
        while outcome.is_ok() && !travel.has_arrived() {
            let patience = checkpointer.as_ref().map(|checkpointer| checkpointer.interval);
            outcome = self.with_room(|context| travel.proceed(patience, context.task));
            if outcome.is_ok() && !travel.has_arrived() {
                self.checkpoint_if_due(checkpointer.as_mut(), travel.world());
            }
        }
        self.session.last_step_time = Some(started.elapsed());
        Ok(self.finish_travel(travel.world().clone(), outcome.err(), checkpointer))
    }

    /// Makes `world` the present, however the way there ended.
    pub(super) fn finish_travel(
        &mut self,
        world: World,
        failure: Option<Error>,
        checkpointer: Option<Checkpointer>,
    ) -> Reply {
        let saved =
            checkpointer.map(|mut checkpointer| checkpointer.save(&world).map(|()| checkpointer.path));
        let generation = brief(world.generation());
        let mut reply = self.arrive(world);
        let failure = failure.map(|error| match error.kind() {
            ErrorKind::OutOfMemory => {
                error.and(format_args!("it stays at generation {generation}, which is exact"))
            }
            _ => error,
        });
        if failure.is_some() {
            reply.text =
                format!("Stopped at generation {}: {}\n", self.medium.strong(generation), self.cells());
        }
        match saved {
            Some(Ok(path)) => reply
                .line(format!("The checkpoint {} has this generation.", printable(&path.to_string_lossy())))
                .failed(failure),
            Some(Err(error)) => reply.failed(Some(error)),
            None => reply.failed(failure),
        }
    }

    /// Writes the first checkpoint at once, so that a bad name is found before any time is spent.
    pub(super) fn start_checkpoints(
        &mut self,
        checkpoint: &Checkpoint,
        world: &World,
    ) -> Result<Option<Checkpointer>> {
        let Some(path) = checkpoint.file.as_deref().map(expand_home) else { return Ok(None) };
        if FileType::of(&path, None).is_ok_and(|kind| kind.format != Format::Macrocell) {
            return Err(invalid!(
                "a checkpoint is a Macrocell file, so {} should end in .mc or .mc.gz",
                quoted(&path.to_string_lossy())
            ));
        }
        let run = Arc::downgrade(&self.session.timeline.now.run);
        let is_ours = |known: PathBuf| {
            self.current_run().file.as_ref() == Some(&known)
                || self.session.checkpoints.get(&known).is_some_and(|maker| maker.ptr_eq(&run))
        };
        self.may_replace(&path, checkpoint.force || path.canonicalize().is_ok_and(is_ours))?;
        let (kind, interval) =
            (FileType::of(&path, Some(Format::Macrocell))?, checkpoint.every.unwrap_or(DEFAULT_INTERVAL));
        let mut checkpointer =
            Checkpointer { path, kind, about: self.about_the_run(), interval, saved: None };
        checkpointer.save(world)?;
        self.session.checkpoints.extend(checkpointer.path.canonicalize().map(|known| (known, run)));
        Ok(Some(checkpointer))
    }

    /// A failed write only warns: the earlier checkpoint stands, and the disk may have room next time.
    pub(super) fn checkpoint_if_due(&mut self, checkpointer: Option<&mut Checkpointer>, world: &World) {
        if let Some(checkpointer) = checkpointer
            && let Some((_, when)) = &mut checkpointer.saved
            && when.elapsed() >= checkpointer.interval
        {
            *when = Instant::now();
            if let Err(error) = checkpointer.save(world) {
                self.warn(&format!("{error}; the run goes on"));
            }
        }
    }
}
