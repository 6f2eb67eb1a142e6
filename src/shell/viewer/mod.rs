//! The full-screen viewer. This thread reads keys and draws; it never touches a world, so it never
//! waits for the engine.

mod camera;
mod controls;
mod display;
mod keyboard;
mod projector;
mod screen;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use controls::Controls;
use display::Display;
use keyboard::Keyboard;
use num_bigint::BigUint;
use projector::{News, Order, Projector};
use screen::Screen;
use terminput::{Event, KeyCode, KeyEventKind, KeyModifiers};

use super::values::MAX_TEXT_SIDE;
use crate::error::{Error, Result};
use crate::render::framing::Aim;
use crate::render::{Look, Medium};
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
pub struct Programme {
    pub world: World,
    /// The earliest world to step back to.
    pub start: World,
    pub aim: Aim,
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
pub fn run(programme: Programme, look: &mut Look, medium: Medium, signals: &Task) -> Result<Ending> {
    let mut display = Display {
        look,
        medium,
        size: limited(crossterm::terminal::size()?),
        chosen_size: programme.size,
        is_bounded: programme.world.edges().is_some(),
        step: programme.step.clone(),
        running: true,
        shows_keys: false,
        notice: None,
        progress: None,
        frame: None,
        recent: VecDeque::new(),
    };
    let (task, news) = (&Task::default(), &Mutex::new(News::default()));
    let (orders, inbox) = mpsc::channel();
    let projector = Line { orders, task, news };
    projector.send(display.fit_order());
    std::thread::scope(|scope| {
        let working = std::thread::Builder::new()
            .spawn_scoped(scope, move || Projector::new(programme, task, news).run(&inbox))?;
        let outcome = watch(&mut display, &projector, || signals.check().map(|()| working.is_finished()));
        drop(projector);
        let ending = working.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(Ending { failure: outcome.err(), ..ending })
    })
}

/// The line to the projector. Dropping it stops the projector, however the display ended.
struct Line<'a> {
    orders: Sender<Order>,
    task: &'a Task,
    news: &'a Mutex<News>,
}

impl Line<'_> {
    fn send(&self, order: Order) {
        // If the projector has finished, the order no longer matters.
        let _ = self.orders.send(order);
        self.task.cancel();
    }

    /// Brings `display` up to date. True if anything changed.
    fn update(&self, display: &mut Display<'_>) -> bool {
        let mut news = self.news.lock().unwrap_or_else(PoisonError::into_inner);
        let is_slow = news.busy_since.is_some_and(|since| since.elapsed() > SLOW_STEP);
        let progress = is_slow.then(|| (self.task.progress() * 100.0).floor() / 100.0);
        let changed = news.frame.is_some() || news.notice.is_some() || display.progress != progress;
        display.progress = progress;
        display.running &= !std::mem::take(&mut news.paused_itself);
        display.notice = news.notice.take().or(display.notice.take());
        news.frame.take().into_iter().for_each(|frame| display.accept(frame));
        changed
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        self.send(Order::Stop);
    }
}

fn limited((columns, rows): (u16, u16)) -> (usize, usize) {
    let side = |size: u16, usual: usize| if size == 0 { usual } else { usize::from(size).min(MAX_TEXT_SIDE) };
    (side(columns, 80), side(rows, 24))
}

fn watch(
    display: &mut Display<'_>,
    projector: &Line<'_>,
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
            projector.send(display.fit_order());
        }
        for event in events {
            let orders = match event {
                Event::Key(key) if key.kind == KeyEventKind::Release => continue,
                Event::Key(key) if key.modifiers == KeyModifiers::CTRL && key.code == KeyCode::Char('z') => {
                    screen = screen.suspend()?;
                    Vec::new()
                }
                Event::Key(key) => Controls::key(key, display),
                Event::Mouse(mouse) => controls.mouse(mouse, display).into_iter().collect(),
                _ => continue,
            };
            if orders.iter().any(|order| matches!(order, Order::Stop)) {
                return Ok(());
            }
            orders.into_iter().for_each(|order| projector.send(order));
            changed = true;
        }
        if projector.update(display) || changed {
            screen.show(display.rows())?;
        }
    }
    Ok(())
}
