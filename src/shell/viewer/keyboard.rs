//! Keys and mouse events from the terminal.
//!
//! crossterm's reader blocks after a sequence that it cannot parse, and spins once the terminal has
//! gone. So on Unix the bytes are read here, and terminput parses them.

use std::io;
use std::time::{Duration, Instant};

use terminput::Event;

/// The bytes of one key come together. What is still incomplete after this long never will be, as
/// after Alt+[ or a letter in Latin-1.
const SEQUENCE_TIME: Duration = Duration::from_millis(50);

/// Longer than any key's sequence.
const MAX_SEQUENCE_BYTES: usize = 64;

const ESCAPE: u8 = 0x1b;

#[derive(Default)]
pub struct Keyboard {
    /// The start of a sequence, and when the last of it came.
    pending: Vec<u8>,
    last_input: Option<Instant>,
}

impl Keyboard {
    /// The events that come within `wait`. Fails if the terminal has gone.
    #[cfg(unix)]
    pub fn read(&mut self, wait: Duration) -> io::Result<Vec<Event>> {
        use rustix::event::{PollFd, PollFlags, poll};
        use rustix::io::Errno;

        let (terminal, mut bytes) = (io::stdin(), [0; 1024]);
        let mut wanted = [PollFd::new(&terminal, PollFlags::IN)];
        let count = match poll(&mut wanted, wait.try_into().ok().as_ref()) {
            Ok(0) | Err(Errno::INTR) => return Ok(Vec::new()),
            ready => ready.and_then(|_| rustix::io::read(&terminal, &mut bytes)).unwrap_or(0),
        };
        if count == 0 {
            return Err(io::Error::other("the terminal has gone"));
        }
        Ok(self.parse(&bytes[..count], Instant::now()))
    }

    #[cfg(not(unix))]
    pub fn read(&mut self, wait: Duration) -> io::Result<Vec<Event>> {
        let event = crossterm::event::poll(wait)?.then(crossterm::event::read).transpose()?;
        Ok(event.and_then(|event| terminput_crossterm::to_terminput(event).ok()).into_iter().collect())
    }

    fn parse(&mut self, bytes: &[u8], now: Instant) -> Vec<Event> {
        if self.last_input.replace(now).is_some_and(|last| now - last > SEQUENCE_TIME) {
            self.pending.clear();
        }
        let mut events = Vec::new();
        for (place, &byte) in bytes.iter().enumerate() {
            // These start afresh, whatever came before: an escape, or ASCII after part of a letter.
            if byte == ESCAPE || (byte.is_ascii() && self.pending.last().is_some_and(|last| !last.is_ascii()))
            {
                self.pending.clear();
            }
            self.pending.push(byte);
            // An escape with more behind it starts a sequence, and is not the Esc key.
            if byte == ESCAPE && bytes.get(place + 1).is_some_and(|&next| next != ESCAPE) {
                continue;
            }
            match Event::parse_from(&self.pending) {
                Ok(None) if self.pending.len() < MAX_SEQUENCE_BYTES => continue,
                parsed => events.extend(parsed.ok().flatten()),
            }
            self.pending.clear();
        }
        events
    }
}

#[cfg(test)]
mod tests {
    use terminput::KeyCode;

    use super::*;

    #[test]
    fn a_key_is_not_lost_after_bytes_that_mean_nothing() {
        for junk in [&b"\x1b[E"[..], b"\x1b[", b"\xe9", b"\x1bO", b"\xff\xfe", b"\x1b[1;", b"\x1b[200~"] {
            let (mut keyboard, start) = (Keyboard::default(), Instant::now());
            keyboard.parse(junk, start);
            assert_eq!(
                keyboard.parse(b"q", start + 2 * SEQUENCE_TIME),
                [Event::Key(KeyCode::Char('q').into())]
            );
        }
        let keys = [KeyCode::Char('q'), KeyCode::Up, KeyCode::Char('é'), KeyCode::Esc]
            .map(|key| Event::Key(key.into()));
        assert_eq!(Keyboard::default().parse(b"\xe9q\x1b[\x1b[A\xc3\xa9\x1b", Instant::now()), keys);
    }
}
