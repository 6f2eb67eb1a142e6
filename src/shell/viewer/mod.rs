//! The full-screen viewer. This thread reads keys and draws; it never touches a world, so it never
//! waits for the engine.

mod camera;
mod controls;
mod display;
mod keyboard;
mod screen;
mod simulation;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use controls::Controls;
use display::Display;
use keyboard::Keyboard;
use num_bigint::BigUint;
use screen::Screen;
use simulation::{Request, SimulationThread, Updates};
use terminput::{Event, KeyCode, KeyEventKind, KeyModifiers};

use super::values::MAX_TEXT_SIDE;
use crate::error::{Error, Result};
use crate::render::framing::Framing;
use crate::render::{Look, TextMode};
use crate::task::Task;
use crate::world::World;

/// The rows below the picture.
pub const STATUS_ROWS: usize = 2;

/// How long to wait for a key before looking for a new frame: while frames come, and while paused.
const BUSY_POLL: Duration = Duration::from_millis(4);
const IDLE_POLL: Duration = Duration::from_millis(20);

/// A step that takes longer than this shows its progress.
const SLOW_STEP: Duration = Duration::from_millis(300);

/// What to play.
pub struct PlayOptions {
    pub world: World,
    /// The earliest world to step back to.
    pub start: World,
    pub framing: Framing,
    pub size: Option<(usize, usize)>,
    pub step: BigUint,
    pub frame_rate: u64,
    /// The generation at which to stop unasked.
    pub end: Option<BigUint>,
}

pub struct Ending {
    pub world: World,
    /// The world just after the last click that changed a cell.
    pub edited: Option<World>,
    pub failure: Option<Error>,
}

/// Plays until the user stops it, or `signals` is cancelled. The user may change `look`.
pub fn run(options: PlayOptions, look: &mut Look, mode: TextMode, signals: &Task) -> Result<Ending> {
    let mut display = Display {
        look,
        mode,
        size: limited(crossterm::terminal::size()?),
        chosen_size: options.size,
        is_bounded: options.world.grid().is_some(),
        step: options.step.clone(),
        running: true,
        shows_keys: false,
        notice: None,
        progress: None,
        frame: None,
        recent: VecDeque::new(),
    };
    let (task, updates) = (&Task::default(), &Mutex::new(Updates::default()));
    let (requests, inbox) = mpsc::channel();
    let simulation = Connection { requests, task, updates };
    simulation.send(display.fit_request());
    std::thread::scope(|scope| {
        let working = std::thread::Builder::new()
            .spawn_scoped(scope, move || SimulationThread::new(options, task, updates).run(&inbox))?;
        let outcome = watch(&mut display, &simulation, || signals.check().map(|()| working.is_finished()));
        drop(simulation);
        let ending = working.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(Ending { failure: outcome.err(), ..ending })
    })
}

/// The line to the simulation. Dropping it stops the simulation, however the display ended.
struct Connection<'a> {
    requests: Sender<Request>,
    task: &'a Task,
    updates: &'a Mutex<Updates>,
}

impl Connection<'_> {
    fn send(&self, request: Request) {
        // If the simulation has finished, the request no longer matters.
        let _ = self.requests.send(request);
        self.task.cancel();
    }

    /// Brings `display` up to date. True if anything changed.
    fn update(&self, display: &mut Display<'_>) -> bool {
        let mut updates = self.updates.lock().unwrap_or_else(PoisonError::into_inner);
        let is_slow = updates.busy_since.is_some_and(|since| since.elapsed() > SLOW_STEP);
        let progress = is_slow.then(|| (self.task.progress() * 100.0).floor() / 100.0);
        let changed = updates.frame.is_some() || updates.notice.is_some() || display.progress != progress;
        display.progress = progress;
        display.running &= !std::mem::take(&mut updates.paused_itself);
        display.notice = updates.notice.take().or(display.notice.take());
        updates.frame.take().into_iter().for_each(|frame| display.accept(frame));
        changed
    }
}

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.send(Request::Stop);
    }
}

fn limited((columns, rows): (u16, u16)) -> (usize, usize) {
    let side = |size: u16, usual: usize| if size == 0 { usual } else { usize::from(size).min(MAX_TEXT_SIDE) };
    (side(columns, 80), side(rows, 24))
}

fn watch(
    display: &mut Display<'_>,
    simulation: &Connection<'_>,
    has_finished: impl Fn() -> Result<bool>,
) -> Result<()> {
    let (mut screen, mut keyboard, mut controls) =
        (Screen::open()?, Keyboard::default(), Controls::default());
    while !has_finished()? {
        let events = keyboard.read(if display.running { BUSY_POLL } else { IDLE_POLL })?;
        let size = limited(crossterm::terminal::size()?);
        let mut changed = size != display.size;
        if changed {
            display.size = size;
            screen.forget();
            simulation.send(display.fit_request());
        }
        for event in events {
            let requests = match event {
                Event::Key(key) if key.kind == KeyEventKind::Release => continue,
                Event::Key(key) if key.modifiers == KeyModifiers::CTRL && key.code == KeyCode::Char('z') => {
                    screen = screen.suspend()?;
                    Vec::new()
                }
                Event::Key(key) => Controls::key(key, display),
                Event::Mouse(mouse) => controls.mouse(mouse, display).into_iter().collect(),
                _ => continue,
            };
            if requests.iter().any(|request| matches!(request, Request::Stop)) {
                return Ok(());
            }
            requests.into_iter().for_each(|request| simulation.send(request));
            changed = true;
        }
        if simulation.update(display) || changed {
            screen.show(display.rows())?;
        }
    }
    Ok(())
}
