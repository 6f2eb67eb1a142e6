//! The terminal in full-screen mode. Dropping it puts everything back.

use std::io::{self, Write};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{
    self, BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap, EndSynchronizedUpdate,
};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};

use crate::shell::terminal::{Alteration, lock};

pub struct Screen {
    /// What each row holds, so that only changed rows are sent.
    rows: Vec<String>,
    _alteration: Alteration,
}

fn leave(out: &mut impl Write) -> io::Result<()> {
    execute!(out, DisableMouseCapture, EnableLineWrap, cursor::Show, LeaveAlternateScreen)
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let mut undo = Vec::new();
        #[cfg(unix)]
        leave(&mut undo)?;
        let screen = Self { rows: Vec::new(), _alteration: Alteration::begin(&undo) };
        terminal::enable_raw_mode()?;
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

    /// Does what Ctrl-Z does outside raw mode, and opens the screen again when the job is resumed.
    pub fn suspend(self) -> io::Result<Self> {
        drop(self);
        #[cfg(unix)]
        rustix::process::kill_current_process_group(rustix::process::Signal::TSTP)?;
        Self::open()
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
        let (_drawing, mut out) = (lock(), io::stdout().lock());
        out.write_all(&update).and_then(|()| out.flush())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // The terminal may be gone already; then there is nothing to put back.
        let _ = leave(&mut io::stdout());
        let _ = terminal::disable_raw_mode();
    }
}
