//! What the viewer shows: the picture, two rows of status, and the list of keys.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use unicode_width::UnicodeWidthStr;

use super::STATUS_ROWS;
use super::simulation::Frame;
use crate::number::{brief, counted};
use crate::render::{Look, TextMode, draw, sparkline};

/// The most frames in the sparkline.
const REMEMBERED_FRAMES: usize = 80;

const KEYS: [(&str, &str); 12] = [
    ("space", "pause, or go on"),
    ("q Esc Enter", "stop, and return to the prompt"),
    ("arrows wasd", "pan"),
    ("+ -", "zoom in and out"),
    ("f", "fit the pattern to the screen"),
    ("c", "follow the pattern, or stop following"),
    (". ,", "one step forward or back"),
    ("] [", "double or halve the step"),
    ("t", "next theme"),
    ("drag wheel", "pan and zoom with the mouse"),
    ("click", "turn a cell on or off"),
    ("? h", "show or hide this list"),
];

pub struct Display<'a> {
    pub look: &'a mut Look,
    pub mode: TextMode,
    /// The terminal's columns and rows.
    pub size: (usize, usize),
    /// The picture's, if the user chose them.
    pub chosen_size: Option<(usize, usize)>,
    pub is_bounded: bool,
    pub step: BigUint,
    pub running: bool,
    pub shows_keys: bool,
    pub notice: Option<String>,
    /// How far a slow step has got.
    pub progress: Option<f64>,
    pub frame: Option<Frame>,
    /// For each recent generation: when it came, and its population.
    pub recent: VecDeque<(Instant, f64)>,
}

impl Display<'_> {
    pub fn accept(&mut self, frame: Frame) {
        if self.frame.as_ref().is_none_or(|last| last.generation != frame.generation) {
            self.recent.push_back((Instant::now(), frame.population.to_f64().unwrap_or(0.0).min(f64::MAX)));
            self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED_FRAMES));
        }
        self.frame = Some(frame);
    }

    /// The columns and rows for dots: all but the status, and a margin for the edges of a bounded world.
    pub fn room(&self) -> (usize, usize) {
        let (columns, rows) = (self.size.0, self.size.1.saturating_sub(STATUS_ROWS));
        let (columns, rows) =
            self.chosen_size.map_or((columns, rows), |chosen| (chosen.0.min(columns), chosen.1.min(rows)));
        let margin = 2 * usize::from(self.is_bounded);
        (columns.saturating_sub(margin), rows.saturating_sub(margin))
    }

    /// The column and row of the scene's first dot.
    fn origin(&self, frame: &Frame) -> (usize, usize) {
        let ((across, down, width), margin) = (frame.dots.tile(), usize::from(self.is_bounded));
        (margin + frame.scene.inset.0 / across * width, margin + frame.scene.inset.1 / down)
    }

    /// The first dot of the scene in the character at `column` and `row`.
    pub fn dot_at(&self, column: usize, row: usize) -> Option<(usize, usize)> {
        let frame = self.frame.as_ref()?;
        let ((across, down, width), (left, top)) = (frame.dots.tile(), self.origin(frame));
        Some((column.checked_sub(left)? / width * across, row.checked_sub(top)? * down))
    }

    /// Every row of the screen.
    pub fn rows(&self) -> Vec<String> {
        let picture_rows = self.size.1.saturating_sub(STATUS_ROWS);
        let mut rows = Vec::new();
        if self.shows_keys {
            rows.push(String::new());
            rows.extend(
                KEYS.iter().map(|(keys, what)| format!("  {}{what}", self.mode.code(format!("{keys:14}")))),
            );
        } else if let Some(frame) = &self.frame {
            let ((left, top), border) = (self.origin(frame), frame.scene.border);
            let indent = " ".repeat(left.saturating_sub(border.left.into()));
            rows.resize(top.saturating_sub(border.top.into()), String::new());
            rows.extend(
                draw(&frame.scene, self.look, frame.dots, self.mode)
                    .iter()
                    .map(|line| format!("{indent}{line}")),
            );
        }
        rows.resize(picture_rows, String::new());
        rows.extend([self.status(), self.hints()].into_iter().take(self.size.1));
        rows
    }

    fn frame_rate(&self) -> f64 {
        let lately: Vec<Instant> = self
            .recent
            .iter()
            .map(|&(when, _)| when)
            .filter(|when| when.elapsed() < Duration::from_secs(2))
            .collect();
        match lately[..] {
            [first, .., last] => (lately.len() - 1) as f64 / (last - first).as_secs_f64(),
            _ => 0.0,
        }
    }

    fn status(&self) -> String {
        let Some(frame) = &self.frame else { return String::new() };
        let speed = match self.progress {
            Some(progress) => format!("working {:.0}%", progress * 100.0),
            None if self.running => format!("{:.0} fps", self.frame_rate()),
            None => "paused".into(),
        };
        let mut parts = vec![
            format!("Generation {}", brief(&frame.generation)),
            counted(&frame.population, "cell"),
            speed,
            format!("step {}", brief(&self.step)),
        ];
        parts.extend((!frame.scene.is_exact()).then(|| format!("zoom 1:{}", brief(&frame.scene.view.zoom))));
        parts.extend(frame.following.then(|| "following".into()));
        let text = self.mode.fitted(&format!(" {}  ", parts.join("  ")));
        let bars = self.size.0.saturating_sub(text.width() + 1).min(self.recent.len());
        let populations: Vec<f64> =
            self.recent.iter().skip(self.recent.len() - bars).map(|&(_, population)| population).collect();
        format!(
            "{}{}",
            self.mode.strong(self.clipped(&text)),
            self.mode.code(sparkline(&populations, self.mode))
        )
    }

    fn hints(&self) -> String {
        let usual = format!(
            "q stop  space {}  ? keys  arrows pan  +/- zoom  f fit  [ ] speed  t theme",
            if self.running { "pause" } else { "play" }
        );
        match &self.notice {
            Some(notice) => self.mode.strong(self.clipped(&format!(" {}", self.mode.fitted(notice)))),
            None => self.mode.faint(self.clipped(&format!(" {usual}"))),
        }
    }

    fn clipped(&self, text: &str) -> String {
        text.chars().take(self.size.0).collect()
    }
}
