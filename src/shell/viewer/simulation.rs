//! The viewer's working thread. It owns the world, steps it, and makes the scenes.
//!
//! A request from the display cancels the step under way. The request is served from the latest exact
//! generation, and the step goes on from what the engine remembers of it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::camera::{Camera, Motion};
use super::{Ending, PlayOptions};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Rect;
use crate::render::{Dots, Scene};
use crate::task::Task;
use crate::world::Combination;
use crate::world::{StepJob, World};

/// Recent worlds that are kept to step back from.
const RECENT_WORLDS: usize = 24;

pub enum Request {
    Run(bool),
    SetStep(BigUint),
    Forward,
    Back,
    Move(Motion),
    /// Flip the cell under this dot of the last scene.
    Toggle(usize, usize),
    /// The columns and rows for the picture, the look's finest dots, and whether it shows changes.
    Fit {
        room: (usize, usize),
        dots: Dots,
        shows_changes: bool,
    },
    Stop,
}

/// Everything that the display draws.
pub struct Frame {
    pub scene: Scene,
    pub dots: Dots,
    pub generation: BigUint,
    pub population: BigUint,
    pub following: bool,
}

/// What the simulation has for the display. A frame that is not collected in time is replaced.
#[derive(Default)]
pub struct Updates {
    pub frame: Option<Frame>,
    /// It stopped running, or could not obey, and this is why.
    pub notice: Option<String>,
    pub paused_itself: bool,
    pub busy_since: Option<Instant>,
}

pub struct SimulationThread<'a> {
    options: PlayOptions,
    camera: Camera,
    earlier: Option<World>,
    shows_changes: bool,
    recent_worlds: Vec<World>,
    job: Option<StepJob>,
    running: bool,
    was_edited: bool,
    last_scene: Option<crate::world::Viewport>,
    task: &'a Task,
    updates: &'a Mutex<Updates>,
}

impl<'a> SimulationThread<'a> {
    pub fn new(options: PlayOptions, task: &'a Task, updates: &'a Mutex<Updates>) -> Self {
        let camera = Camera::new(options.framing.clone());
        Self {
            options,
            camera,
            earlier: None,
            shows_changes: false,
            recent_worlds: Vec::new(),
            job: None,
            running: true,
            was_edited: false,
            last_scene: None,
            task,
            updates,
        }
    }

    pub fn run(mut self, requests: &Receiver<Request>) -> Ending {
        let interval = Duration::from_secs(1) / self.options.frame_rate as u32;
        let mut due = Instant::now() + interval;
        'playing: while self.options.end.as_ref().is_none_or(|end| self.options.world.generation() < end) {
            let wait = match (&self.job, self.running) {
                (Some(_), _) => Duration::ZERO,
                (None, true) => due.saturating_duration_since(Instant::now()),
                (None, false) => Duration::MAX,
            };
            // A request that comes after this line cancels the task after it, so none is missed.
            self.task.resume();
            let outcome = match requests.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    due = (due + interval).max(Instant::now());
                    self.step()
                }
                Ok(first) => {
                    let mut outcome = Ok(());
                    for request in std::iter::once(first).chain(requests.try_iter()) {
                        if matches!(request, Request::Stop) {
                            break 'playing;
                        }
                        outcome = outcome.and(self.serve(request));
                    }
                    outcome.and(self.publish())
                }
            };
            if let Err(error) = outcome {
                self.handle_error(&error);
            }
        }
        let PlayOptions { world, start, .. } = self.options;
        Ending { world, edited: self.was_edited.then_some(start), failure: None }
    }

    fn update(&self, change: impl FnOnce(&mut Updates)) {
        change(&mut self.updates.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn handle_error(&mut self, error: &Error) {
        match error.kind() {
            ErrorKind::Interrupted => {}
            ErrorKind::OutOfMemory if !self.recent_worlds.is_empty() => self.recent_worlds.clear(),
            _ => {
                (self.running, self.job) = (false, None);
                self.update(|updates| {
                    (updates.notice, updates.paused_itself, updates.busy_since) =
                        (Some(error.to_string()), true, None)
                });
            }
        }
    }

    fn serve(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Run(running) => (self.running, self.job) = (running, None),
            Request::SetStep(step) => (self.options.step, self.job) = (step, None),
            Request::Forward => self.job = Some(self.next_job()?),
            Request::Back => self.job = Some(self.job_back()?),
            Request::Move(motion) => self.camera.apply(motion, &self.options.world)?,
            Request::Toggle(x, y) => self.toggle(x, y)?,
            Request::Fit { room, dots, shows_changes } => {
                self.shows_changes = shows_changes;
                self.camera.resize(room, dots, &self.options.world)?;
            }
            Request::Stop => {}
        }
        if self.job.is_none() {
            self.update(|updates| updates.busy_since = None);
        }
        Ok(())
    }

    /// A step forward, from wherever the one under way is going, so that no key press is lost.
    fn next_job(&self) -> Result<StepJob> {
        let PlayOptions { world, step, end, .. } = &self.options;
        let target =
            self.job.as_ref().map_or_else(|| world.generation().clone(), StepJob::destination) + step;
        self.job_to(end.as_ref().map_or(&target, |end| end.min(&target)))
    }

    fn job_back(&self) -> Result<StepJob> {
        let PlayOptions { world, start, step, .. } = &self.options;
        let from = self.job.as_ref().map_or_else(|| world.generation().clone(), StepJob::destination);
        self.job_to(&(from.max(start.generation() + step) - step))
    }

    fn job_to(&self, target: &BigUint) -> Result<StepJob> {
        let kept = self
            .recent_worlds
            .iter()
            .chain([&self.options.world])
            .filter(|world| world.generation() <= target);
        let from = kept.max_by_key(|world| world.generation()).unwrap_or(&self.options.start);
        StepJob::new(from, target - from.generation())
    }

    fn step(&mut self) -> Result<()> {
        let mut job = self.job.take().map_or_else(|| self.next_job(), Ok)?;
        self.task.restart_progress();
        self.update(|updates| _ = updates.busy_since.get_or_insert_with(Instant::now));
        let outcome = job.proceed(None, self.task);
        let (reached, world) = (job.world().clone(), &mut self.options.world);
        if reached.generation() > world.generation() {
            let earlier = std::mem::replace(world, reached);
            self.earlier = Some(earlier.clone()).filter(|_| self.shows_changes);
            self.keep(earlier);
        } else if outcome.is_ok() {
            (*world, self.earlier) = (reached, None);
        }
        if outcome.is_err() {
            self.job = Some(job);
            return outcome;
        }
        self.update(|updates| updates.busy_since = None);
        self.publish()
    }

    /// Thins the recent worlds, so that they reach far back and are dense near the present.
    fn keep(&mut self, world: World) {
        self.recent_worlds.retain(|kept| kept.generation() < world.generation());
        if world.context().is_short_of_memory() {
            self.recent_worlds.clear();
        }
        self.recent_worlds.push(world);
        if let [.., newest] = &self.recent_worlds[..]
            && self.recent_worlds.len() > RECENT_WORLDS
        {
            let gap_left = |place: &usize| {
                let [before, after] =
                    [place - 1, place + 1].map(|neighbour| self.recent_worlds[neighbour].generation());
                (after - before) * 1000u32 / (newest.generation() - before)
            };
            self.recent_worlds.remove((1..RECENT_WORLDS).min_by_key(gap_left).unwrap_or(0));
        }
    }

    fn toggle(&mut self, x: usize, y: usize) -> Result<()> {
        let Some(view) = self.last_scene.as_ref().filter(|view| x < view.width && y < view.height) else {
            return Ok(());
        };
        if view.zoom.bits() > 1 {
            self.update(|updates| {
                updates.notice = Some("Zoom in (+) until each dot is one cell, to draw".into())
            });
            return Ok(());
        }
        let cell: Rect = view.cells_of(x, y, 1, 1);
        self.options.world =
            self.options.world.painted(&cell, Combination::SymmetricDifference, &Task::new())?;
        self.options.start = self.options.world.clone();
        (self.was_edited, self.job, self.earlier) = (true, None, None);
        self.recent_worlds.clear();
        Ok(())
    }

    fn publish(&mut self) -> Result<()> {
        let world = &self.options.world;
        let (view, dots) = self.camera.view(world)?;
        // A request must not cancel the picture that answers the one before it.
        let scene =
            Scene::new(world, self.earlier.as_ref().filter(|_| self.shows_changes), &view, &Task::new())?;
        self.last_scene = Some(scene.view.clone());
        let (generation, population) = (world.generation().clone(), world.population().clone());
        let frame = Frame { scene, dots, generation, population, following: self.camera.is_following() };
        self.update(|updates| updates.frame = Some(frame));
        Ok(())
    }
}
