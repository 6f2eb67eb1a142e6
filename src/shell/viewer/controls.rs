//! What keys and the mouse do in the viewer.

use terminput::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind, ScrollDirection};

use super::camera::Motion;
use super::display::Display;
use super::simulation::Request;
use crate::number::within_limit;
use crate::render::{Dots, Look, THEMES};

/// A key press pans by this part of the picture.
const PANS_PER_SCREEN: usize = 8;

#[derive(Default)]
pub struct Controls {
    /// Where the left button was last seen held down, and whether it has moved since it was pressed.
    held: Option<((u16, u16), bool)>,
}

impl Display<'_> {
    pub fn fit_request(&self) -> Request {
        Request::Fit {
            room: self.room(),
            dots: self.look.dots(),
            shows_changes: self.look.theme.shows_changes,
        }
    }

    fn pause(&mut self) -> Option<Request> {
        std::mem::take(&mut self.running).then_some(Request::Run(false))
    }

    fn next_theme(&mut self) {
        let place = THEMES.iter().position(|&theme| theme == self.look.theme).unwrap_or(0);
        let theme = THEMES[(place + 1) % THEMES.len()];
        if self.mode.unicode {
            *self.look = Look::new(theme);
            self.notice = Some(format!("Theme: {}, {}", theme.name, theme.description));
        } else {
            self.notice = Some("The other themes need a UTF-8 terminal".into());
        }
    }
}

impl Controls {
    pub fn key(key: KeyEvent, display: &mut Display<'_>) -> Vec<Request> {
        display.notice = None;
        let was_showing_keys = std::mem::take(&mut display.shows_keys);
        let (columns, rows) = display.room();
        let [across, down] = [columns, rows].map(|size| (size / PANS_PER_SCREEN).max(2) as i64);
        let request = match key.code {
            KeyCode::Char('c' | 'd') if key.modifiers.contains(KeyModifiers::CTRL) => Request::Stop,
            KeyCode::Esc | KeyCode::Char('?' | 'h') | KeyCode::F(1) if was_showing_keys => return Vec::new(),
            KeyCode::Char('q' | 'Q') | KeyCode::Esc | KeyCode::Enter => Request::Stop,
            KeyCode::Char('?' | 'h') | KeyCode::F(1) => {
                display.shows_keys = true;
                return Vec::new();
            }
            KeyCode::Char(' ') => {
                display.running = !display.running;
                Request::Run(display.running)
            }
            KeyCode::Char('.' | '>' | 'n') => {
                return display.pause().into_iter().chain([Request::Forward]).collect();
            }
            KeyCode::Char(',' | '<' | 'b') => {
                return display.pause().into_iter().chain([Request::Back]).collect();
            }
            KeyCode::Char(bracket @ (']' | '[')) => {
                let step = if bracket == ']' { &display.step << 1u8 } else { &display.step >> 1u8 };
                if step.bits() > 0 && within_limit(&step) {
                    display.step = step;
                }
                Request::SetStep(display.step.clone())
            }
            KeyCode::Left | KeyCode::Char('a') => Request::Move(Motion::Pan(-across, 0)),
            KeyCode::Right | KeyCode::Char('d') => Request::Move(Motion::Pan(across, 0)),
            KeyCode::Up | KeyCode::Char('w') => Request::Move(Motion::Pan(0, -down)),
            KeyCode::Down | KeyCode::Char('s') => Request::Move(Motion::Pan(0, down)),
            KeyCode::Char('+' | '=') => Request::Move(Motion::ZoomIn(0, 0)),
            KeyCode::Char('-' | '_') => Request::Move(Motion::ZoomOut(0, 0)),
            KeyCode::Char('f') => Request::Move(Motion::Fit),
            KeyCode::Char('c') => Request::Move(Motion::Follow),
            KeyCode::Char('t') => {
                display.next_theme();
                display.fit_request()
            }
            _ => return Vec::new(),
        };
        vec![request]
    }

    pub fn mouse(&mut self, mouse: MouseEvent, display: &mut Display<'_>) -> Option<Request> {
        let place = (mouse.column, mouse.row);
        let (columns, rows) = display.room();
        let (column, row) =
            (i64::from(mouse.column) - columns as i64 / 2, i64::from(mouse.row) - rows as i64 / 2);
        match (mouse.kind, self.held) {
            (MouseEventKind::Scroll(ScrollDirection::Up), _) => {
                Some(Request::Move(Motion::ZoomIn(column, row)))
            }
            (MouseEventKind::Scroll(ScrollDirection::Down), _) => {
                Some(Request::Move(Motion::ZoomOut(column, row)))
            }
            (MouseEventKind::Down(MouseButton::Left), _) => {
                self.held = Some((place, false));
                None
            }
            (MouseEventKind::Drag(MouseButton::Left), Some((from, _))) => {
                // Large cells are two columns wide, so an odd column waits for the next move.
                let across = (i64::from(from.0) - i64::from(place.0)) / 2 * 2;
                self.held = Some((((i64::from(from.0) - across) as u16, place.1), true));
                Some(Request::Move(Motion::Pan(across, i64::from(from.1) - i64::from(place.1))))
            }
            (MouseEventKind::Up(_), Some((_, moved))) => {
                self.held = None;
                let frame = display.frame.as_ref().filter(|_| !moved && !display.shows_keys)?;
                if frame.dots != Dots::Glyphs && frame.scene.is_exact() {
                    display.notice =
                        Some("A character holds several cells here; zoom in (+) to pick any one".into());
                }
                display.dot_at(place.0.into(), place.1.into()).map(|(x, y)| Request::Toggle(x, y))
            }
            _ => None,
        }
    }
}
