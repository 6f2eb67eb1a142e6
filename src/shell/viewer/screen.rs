//! The terminal in full-screen mode. Dropping it puts everything back.

use std::io::{self, Write};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap, EndSynchronizedUpdate,
};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};

pub struct Screen {
    /// What each row holds, so that only changed rows are sent.
    rows: Vec<String>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self { rows: Vec::new() };
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            Clear(ClearType::All),
            cursor::Hide,
            DisableLineWrap,
            EnableMouseCapture
        )?;
        Ok(screen)
    }

    /// After a resize the terminal may hold anything.
    pub fn forget(&mut self) {
        self.rows.clear();
    }

    pub fn show(&mut self, rows: Vec<String>) -> io::Result<()> {
        let mut update = Vec::new();
        queue!(update, BeginSynchronizedUpdate)?;
        for (place, row) in rows.iter().enumerate().filter(|&(place, row)| self.rows.get(place) != Some(row))
        {
            queue!(update, cursor::MoveTo(0, place as u16), Clear(ClearType::UntilNewLine))?;
            update.extend_from_slice(row.trim_end_matches(' ').as_bytes());
        }
        queue!(update, EndSynchronizedUpdate)?;
        self.rows = rows;
        let mut out = io::stdout().lock();
        out.write_all(&update).and_then(|()| out.flush())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // The terminal may be gone already; then there is nothing to put back.
        let _ =
            execute!(io::stdout(), DisableMouseCapture, EnableLineWrap, cursor::Show, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
