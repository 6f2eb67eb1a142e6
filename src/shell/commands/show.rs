//! `show`.

use num_bigint::BigUint;

use super::{Invocation, spell_grid, spell_place};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::number::{brief, counted, typeable};
use crate::render::framing::{self, Framing};
use crate::render::{Dots, Scene, check_fits, draw};
use crate::shell::arguments::View;
use crate::shell::reply::Reply;
use crate::shell::reply::json::{Decimal, Fields, Rectangle};
use crate::shell::values::MAX_TEXT_SIDE;
use crate::world::Viewport;
use crate::world::World;

/// The rows that the command, the caption and the next prompt need.
const ROWS_AROUND_PICTURE: usize = 6;

impl Invocation<'_> {
    pub(super) fn framing(&self, view: &View) -> Result<Framing> {
        let centre = view.x.clone().zip(view.y.clone()).map(|(x, y)| Point { x, y });
        centre.as_ref().map_or(Ok(()), |centre| self.world().check_inside(centre))?;
        Ok(Framing { centre, zoom: view.zoom.clone(), all: view.all })
    }

    /// The columns and rows for a picture's dots, within `size` or else the screen.
    pub(super) fn picture_room(&self, size: Option<(usize, usize)>) -> Result<(usize, usize)> {
        let (columns, rows) = self.host.screen();
        let (columns, rows) = size.unwrap_or((
            columns.min(MAX_TEXT_SIDE),
            rows.saturating_sub(ROWS_AROUND_PICTURE).min(MAX_TEXT_SIDE),
        ));
        let (across, down) = self.session.look.dots().within(columns, rows);
        self.check_picture_fits(across * down)?;
        let border = if self.world().grid().is_some() { 2 } else { 0 };
        Ok((columns.saturating_sub(border), rows.saturating_sub(border)))
    }

    pub(super) fn check_picture_fits(&self, dots: usize) -> Result<()> {
        check_fits(dots, &self.session.context)
    }

    /// How to draw `subject` in `room`: with large cells if they fit, and with no more dots than it needs.
    pub(super) fn frame(
        &self,
        framing: &Framing,
        subject: &Rect,
        (columns, rows): (usize, usize),
    ) -> (Viewport, Dots) {
        let finest = self.session.look.dots();
        let fits_large = framing.is_automatic()
            && framing::zoom_to_fit(subject, Dots::Glyphs.within(columns, rows)).bits() == 1;
        let dots = if fits_large && finest == Dots::HalfBlocks { Dots::Glyphs } else { finest };
        let view = framing.viewport(subject, dots.within(columns, rows));
        (if framing.centre.is_none() { framing::tightened(&view, subject) } else { view }, dots)
    }

    /// The generation before this one, if the theme shows what has changed.
    pub(super) fn earlier_for_theme(&self) -> Result<Option<World>> {
        if self.session.look.theme.shows_changes { self.previous_world() } else { Ok(None) }
    }

    pub(super) fn show(&mut self, view: &View, size: Option<(usize, usize)>) -> Result<Reply> {
        let (framing, room, world) = (self.framing(view)?, self.picture_room(size)?, self.world());
        if world.is_empty() && world.grid().is_none() && framing.centre.is_none() {
            let [load, random, undo] =
                ["load acorn", "random", "undo"].map(|command| self.mode.inline_code(command));
            let reply = Reply::saying(format!("{}. Try {load}, {random} or {undo}.", self.status()));
            let outside = Decimal(BigUint::ZERO);
            return Ok(reply.with(Fields::Show { lines: Vec::new(), view: None, zoom: None, outside }));
        }
        let subject = match &framing.centre {
            Some(centre) => Rect::around(centre, 1u8, 1u8),
            None => framing::subject(
                world,
                framing.all,
                self.session.look.dots().within(room.0, room.1),
                self.task,
            )?,
        };
        let (view, dots) = self.frame(&framing, &subject, room);
        let scene = Scene::new(world, self.earlier_for_theme()?.as_ref(), &view, self.task)?;
        let mut lines = draw(&scene, &self.session.look, dots, self.mode);
        lines.iter_mut().for_each(|line| line.truncate(line.trim_end_matches(' ').len()));
        let seen = world.cropped(&scene.view.area(), self.task)?;
        let outside = world.population() - seen.population();
        let caption = self.caption(&scene, &framing, &seen, &outside)?;
        let reply = Reply::default().lines(&lines).lines(caption.iter().map(|line| self.wrapped(line, "")));
        Ok(reply.with(Fields::Show {
            lines,
            view: Some(Rectangle::from(&scene.view.area())),
            zoom: Some(Decimal(view.zoom.clone())),
            outside: Decimal(outside),
        }))
    }

    /// Where the picture looks, at what scale, what it leaves out, and how to look closer.
    fn caption(
        &self,
        scene: &Scene,
        framing: &Framing,
        seen: &World,
        outside: &BigUint,
    ) -> Result<Vec<String>> {
        let (world, area) = (self.world(), scene.view.area());
        let within = world.grid().map(|_| format!(" in the {}", spell_grid(world))).unwrap_or_default();
        let scale = match scene.is_exact() {
            true => "cell by cell".to_owned(),
            false => format!("each dot {} cells wide", brief(&scene.view.zoom)),
        };
        let centre = framing.centre.clone().unwrap_or_else(|| area.centre());
        let (what, place) =
            (format!("{}{within}.", self.status()), format!("Looking at {}, {scale}.", spell_place(&centre)));
        let mut lines = vec![format!("{what} {place}")];
        if textwrap::core::display_width(&lines[0]) >= self.host.screen().0 {
            lines = vec![what, place];
        }
        if outside.bits() > 0 {
            let (lie, far) = (
                if outside.bits() == 1 { "lies" } else { "lie" },
                if framing.is_automatic() { " far" } else { "" },
            );
            let (here, all) = (counted(seen.population(), "cell"), self.mode.code("show --all"));
            lines.push(format!(
                "This view has {here}; {} {lie}{far} outside. Everything: {all}",
                brief(outside)
            ));
        }
        if !scene.is_exact() && !scene.is_blank() {
            // What made a trail is most often where the run began.
            let start =
                self.current_run().start.bounds().filter(|start| start.longer_side() <= &scene.view.zoom);
            let (label, place) = match start {
                Some(start) if !seen.cropped(start, self.task)?.is_empty() => {
                    ("Look closer, where it began", Some(start.centre()))
                }
                _ => ("Look closer", framing::busy_place(seen, &area, self.task)?),
            };
            lines.extend(place.map(|place| {
                format!(
                    "{label}: {}",
                    self.mode.code(format!("show {} {}", typeable(&place.x), typeable(&place.y)))
                )
            }));
        }
        Ok(lines)
    }
}
