//! `export`.

use num_traits::ToPrimitive;

use super::{Context, expand_home};
use crate::error::{Result, invalid};
use crate::format::write_file;
use crate::geometry::Rect;
use crate::number::{brief, counted};
use crate::render::framing::{self, Aim};
use crate::render::{MAX_GIF_FRAME_RATE, Scene, Sheet};
use crate::shell::arguments::Export;
use crate::shell::reply::{Reply, integer};
use crate::text::{printable, quoted};
use crate::tree::Viewport;

const DEFAULT_SIZE: (usize, usize) = (960, 720);
const DEFAULT_FRAMES: u64 = 60;
const DEFAULT_FRAME_RATE: u64 = 15;

/// Pixels to a cell: around a given place, and at most in a picture of no given size.
const CLOSE_SCALE: usize = 8;
const MAX_SCALE: usize = 20;

/// The pixels kept free around the dots, for edges.
const MARGIN: usize = 4;

impl Context<'_> {
    pub(super) fn export(&mut self, export: &Export) -> Result<Reply> {
        let (path, name) = (expand_home(&export.file), export.file.to_string_lossy());
        let is_gif =
            match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
                Some("gif") => true,
                Some("png") if export.frames.is_none() && export.step.is_none() && export.fps.is_none() => {
                    false
                }
                Some("png") => {
                    return Err(invalid!("a PNG has one frame; end the name in .gif for an animation"));
                }
                _ => {
                    return Err(invalid!(
                        "{} names no kind of picture; end it in .png or .gif (`save` writes patterns)",
                        quoted(&name)
                    ));
                }
            };
        let frames = if is_gif { export.frames.unwrap_or(DEFAULT_FRAMES) } else { 1 };
        let step = export.step.clone().unwrap_or(1u8.into());
        let aim = self.aim(&export.view)?;
        let replace = self.may_replace(&path, export.force)?;
        let size = export.size.unwrap_or(DEFAULT_SIZE);
        self.check_picture_fits(size.0 * size.1 / 4)?;
        let subject = self.subject_over(&aim, &(&step * (frames - 1)), size)?;
        let (view, sheet) = self.lay_out(&aim, &subject, export.size);
        self.check_picture_fits(view.width * view.height)?;

        let frame_rate = export.fps.unwrap_or(DEFAULT_FRAME_RATE);
        if frame_rate > MAX_GIF_FRAME_RATE {
            self.warn(&format!(
                "a GIF plays at most {MAX_GIF_FRAME_RATE} frames a second; --step makes it go faster"
            ));
        }
        let (mut world, mut earlier) = (self.world().clone(), self.earlier_for_theme()?);
        let (task, quiet, mut drawn) = (self.task, self.task.part(), 0);
        let mut next = || -> Result<Option<Scene>> {
            if drawn == frames {
                return Ok(None);
            }
            if drawn > 0 {
                earlier = Some(world.clone()).filter(|_| sheet.theme.shows_changes);
                world.advance(step.clone(), &quiet)?;
            }
            drawn += 1;
            task.report(drawn as f64 / frames as f64);
            Ok(Some(Scene::new(&world, earlier.as_ref(), &view)))
        };
        write_file(&path, replace, |out| match is_gif {
            true => sheet.write_gif(frame_rate.min(MAX_GIF_FRAME_RATE), next, out),
            false => next()?.map_or(Ok(()), |scene| sheet.write_png(&scene, out)),
        })?;

        let outside = self.world().population() - self.world().cropped(&view.area())?.population();
        let length = if is_gif { format!("{} of ", counted(frames, "frame")) } else { String::new() };
        let scale = match view.zoom.bits() {
            1 => format!("{} to a cell", counted(sheet.scale, "pixel")),
            _ => format!("{} cells to a pixel", brief(&view.zoom)),
        };
        let name = printable(&name);
        Ok(Reply::saying(format!("Wrote {name}: {length}{}×{} pixels, {scale}.", sheet.width, sheet.height))
            .lines((outside.bits() > 0).then(|| {
                format!(
                    "It leaves out {}; {} frames everything.",
                    counted(&outside, "cell"),
                    self.medium.code("--all")
                )
            }))
            .field("file", name)
            .field("width", integer(sheet.width))
            .field("height", integer(sheet.height))
            .field("frames", integer(frames)))
    }

    /// What to frame so that both the first and the last of `generations` are in view.
    pub(super) fn subject_over(
        &self,
        aim: &Aim,
        generations: &num_bigint::BigUint,
        dots: (usize, usize),
    ) -> Result<Rect> {
        let first = framing::subject(self.world(), aim.all, dots)?;
        if aim.centre.is_some() {
            return Ok(first);
        }
        let last = self.world().after(generations.clone(), &self.task.part())?;
        Ok(if last.is_empty() { first } else { first.union(&framing::subject(&last, aim.all, dots)?) })
    }

    fn lay_out(&self, aim: &Aim, subject: &Rect, size: Option<(usize, usize)>) -> (Viewport, Sheet) {
        let (width, height) = size.unwrap_or(DEFAULT_SIZE);
        let room = [width, height].map(|pixels| pixels.saturating_sub(2 * MARGIN).max(1));
        let fitting = |pixels: usize, cells: &num_bigint::BigUint| {
            cells.to_usize().map_or(0, |cells| pixels / cells.saturating_add(2))
        };
        let scale = match aim.zoom.as_ref().map(|zoom| zoom.bits() > 1) {
            Some(true) => 1,
            _ if aim.centre.is_some() => CLOSE_SCALE,
            _ => fitting(room[0], &subject.width)
                .min(fitting(room[1], &subject.height))
                .clamp(1, if size.is_some() { usize::MAX } else { MAX_SCALE }),
        };
        let mut view = aim.viewport(subject, ((room[0] / scale).max(1), (room[1] / scale).max(1)));
        if size.is_none() && aim.centre.is_none() {
            view = framing::tightened(&view, subject);
        }
        let (width, height) =
            size.unwrap_or((view.width * scale + 2 * MARGIN, view.height * scale + 2 * MARGIN));
        let sheet =
            Sheet { width, height, scale, dots: (view.width, view.height), theme: self.session.look.theme };
        (view, sheet)
    }
}
