//! The viewer's working thread. It owns the world, steps it, and makes the scenes.
//!
//! An order from the display cancels the step under way. The order is served from the latest exact
//! generation, and the step goes on from what the engine remembers of it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::camera::{Camera, Motion};
use super::{Ending, Programme};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Rect;
use crate::render::{Dots, Scene};
use crate::task::Task;
use crate::tree::Combination;
use crate::world::{Travel, World};

/// Recent worlds that are kept to step back from.
const TRAIL_LENGTH: usize = 24;

pub enum Order {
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

/// What the projector has for the display. A frame that is not collected in time is replaced.
#[derive(Default)]
pub struct News {
    pub frame: Option<Frame>,
    /// It stopped running, or could not obey, and this is why.
    pub notice: Option<String>,
    pub paused_itself: bool,
    pub busy_since: Option<Instant>,
}

pub struct Projector<'a> {
    programme: Programme,
    camera: Camera,
    earlier: Option<World>,
    shows_changes: bool,
    trail: Vec<World>,
    travel: Option<Travel>,
    running: bool,
    was_edited: bool,
    last_scene: Option<crate::tree::Viewport>,
    task: &'a Task,
    news: &'a Mutex<News>,
}

impl<'a> Projector<'a> {
    pub fn new(programme: Programme, task: &'a Task, news: &'a Mutex<News>) -> Self {
        let camera = Camera::new(programme.aim.clone());
        Self {
            programme,
            camera,
            earlier: None,
            shows_changes: false,
            trail: Vec::new(),
            travel: None,
            running: true,
            was_edited: false,
            last_scene: None,
            task,
            news,
        }
    }

    pub fn run(mut self, orders: &Receiver<Order>) -> Ending {
        let interval = Duration::from_secs(1) / self.programme.frame_rate as u32;
        let mut due = Instant::now() + interval;
        'playing: while self.programme.end.as_ref().is_none_or(|end| self.programme.world.generation() < end)
        {
            let wait = match (&self.travel, self.running) {
                (Some(_), _) => Duration::ZERO,
                (None, true) => due.saturating_duration_since(Instant::now()),
                (None, false) => Duration::MAX,
            };
            // An order that comes after this line cancels the task after it, so none is missed.
            self.task.resume();
            let outcome = match orders.recv_timeout(wait) {
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {
                    due = (due + interval).max(Instant::now());
                    self.step()
                }
                Ok(first) => {
                    let mut outcome = Ok(());
                    for order in std::iter::once(first).chain(orders.try_iter()) {
                        if matches!(order, Order::Stop) {
                            break 'playing;
                        }
                        outcome = outcome.and(self.obey(order));
                    }
                    outcome.and(self.publish())
                }
            };
            if let Err(error) = outcome {
                self.cope_with(&error);
            }
        }
        let Programme { world, start, .. } = self.programme;
        Ending { world, edited: self.was_edited.then_some(start), failure: None }
    }

    fn tell(&self, change: impl FnOnce(&mut News)) {
        change(&mut self.news.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn cope_with(&mut self, error: &Error) {
        match error.kind() {
            ErrorKind::Interrupted => {}
            ErrorKind::OutOfMemory if !self.trail.is_empty() => self.trail.clear(),
            _ => {
                (self.running, self.travel) = (false, None);
                self.tell(|news| {
                    (news.notice, news.paused_itself, news.busy_since) = (Some(error.to_string()), true, None)
                });
            }
        }
    }

    fn obey(&mut self, order: Order) -> Result<()> {
        match order {
            Order::Run(running) => (self.running, self.travel) = (running, None),
            Order::SetStep(step) => (self.programme.step, self.travel) = (step, None),
            Order::Forward => self.travel = Some(self.next_travel()?),
            Order::Back => self.travel = Some(self.travel_back()?),
            Order::Move(motion) => self.camera.apply(motion, &self.programme.world)?,
            Order::Toggle(x, y) => self.toggle(x, y)?,
            Order::Fit { room, dots, shows_changes } => {
                self.shows_changes = shows_changes;
                self.camera.resize(room, dots, &self.programme.world)?;
            }
            Order::Stop => {}
        }
        if self.travel.is_none() {
            self.tell(|news| news.busy_since = None);
        }
        Ok(())
    }

    /// A step forward, from wherever the one under way is going, so that no key press is lost.
    fn next_travel(&self) -> Result<Travel> {
        let Programme { world, step, end, .. } = &self.programme;
        let target =
            self.travel.as_ref().map_or_else(|| world.generation().clone(), Travel::destination) + step;
        self.travel_to(end.as_ref().map_or(&target, |end| end.min(&target)))
    }

    fn travel_back(&self) -> Result<Travel> {
        let Programme { world, start, step, .. } = &self.programme;
        let from = self.travel.as_ref().map_or_else(|| world.generation().clone(), Travel::destination);
        self.travel_to(&(from.max(start.generation() + step) - step))
    }

    fn travel_to(&self, target: &BigUint) -> Result<Travel> {
        let kept =
            self.trail.iter().chain([&self.programme.world]).filter(|world| world.generation() <= target);
        let from = kept.max_by_key(|world| world.generation()).unwrap_or(&self.programme.start);
        Travel::new(from, target - from.generation())
    }

    fn step(&mut self) -> Result<()> {
        let mut travel = self.travel.take().map_or_else(|| self.next_travel(), Ok)?;
        self.task.restart_progress();
        self.tell(|news| _ = news.busy_since.get_or_insert_with(Instant::now));
        let outcome = travel.proceed(None, self.task);
        let (reached, world) = (travel.world().clone(), &mut self.programme.world);
        if reached.generation() > world.generation() {
            let earlier = std::mem::replace(world, reached);
            self.earlier = Some(earlier.clone()).filter(|_| self.shows_changes);
            self.keep(earlier);
        } else if outcome.is_ok() {
            (*world, self.earlier) = (reached, None);
        }
        if outcome.is_err() {
            self.travel = Some(travel);
            return outcome;
        }
        self.tell(|news| news.busy_since = None);
        self.publish()
    }

    /// Thins the trail from its old end, so that it reaches far back and is dense near the present.
    fn keep(&mut self, world: World) {
        self.trail.retain(|kept| kept.generation() < world.generation());
        if world.universe().is_short_of_memory() {
            self.trail.clear();
        }
        self.trail.push(world);
        if let [.., newest] = &self.trail[..]
            && self.trail.len() > TRAIL_LENGTH
        {
            let gap_left = |place: &usize| {
                let [before, after] =
                    [place - 1, place + 1].map(|neighbour| self.trail[neighbour].generation());
                (after - before) * 1000u32 / (newest.generation() - before)
            };
            self.trail.remove((1..TRAIL_LENGTH).min_by_key(gap_left).unwrap_or(0));
        }
    }

    fn toggle(&mut self, x: usize, y: usize) -> Result<()> {
        let Some(view) = self.last_scene.as_ref().filter(|view| x < view.width && y < view.height) else {
            return Ok(());
        };
        if view.zoom.bits() > 1 {
            self.tell(|news| news.notice = Some("Zoom in (+) until each dot is one cell, to draw".into()));
            return Ok(());
        }
        let cell: Rect = view.cells_of(x, y, 1, 1);
        self.programme.world = self.programme.world.painted(&cell, Combination::Toggle)?;
        self.programme.start = self.programme.world.clone();
        (self.was_edited, self.travel, self.earlier) = (true, None, None);
        self.trail.clear();
        Ok(())
    }

    fn publish(&mut self) -> Result<()> {
        let world = &self.programme.world;
        let (view, dots) = self.camera.view(world)?;
        let scene = Scene::new(world, self.earlier.as_ref().filter(|_| self.shows_changes), &view);
        self.last_scene = Some(scene.view.clone());
        let (generation, population) = (world.generation().clone(), world.population().clone());
        let frame = Frame { scene, dots, generation, population, following: self.camera.is_following() };
        self.tell(|news| news.frame = Some(frame));
        Ok(())
    }
}
