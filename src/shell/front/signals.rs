//! Ctrl-C, and requests to terminate. Both stop a running command at its latest exact generation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};

use crate::task::Task;

pub const INTERRUPTED_STATUS: u8 = 130;

/// A command that ignores this many presses of Ctrl-C is stuck, for instance on a pipe.
const PRESSES_TO_EXIT: u32 = 5;

#[derive(Default)]
pub struct Signals {
    pub task: Arc<Task>,
    /// Whether the process is waiting for input, and so has nothing to finish.
    idle: AtomicBool,
    presses: AtomicU32,
    terminating: AtomicBool,
}

impl Signals {
    /// Where a handler cannot be installed, the signal keeps its usual effect.
    pub fn install() -> Arc<Self> {
        let signals = Arc::new(Self::default());
        #[cfg(unix)]
        unix::listen(signals.clone());
        #[cfg(not(unix))]
        let _ = ctrlc::set_handler({
            let signals = signals.clone();
            move || signals.interrupt()
        });
        signals
    }

    fn interrupt(&self) {
        self.task.cancel();
        if self.idle.load(SeqCst) || self.presses.fetch_add(1, SeqCst) + 1 >= PRESSES_TO_EXIT {
            std::process::exit(INTERRUPTED_STATUS.into());
        }
    }

    /// Runs `wait`, during which a signal ends the process at once.
    pub fn while_idle<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.idle.store(true, SeqCst);
        if self.is_terminating() {
            std::process::exit(INTERRUPTED_STATUS.into());
        }
        let outcome = wait();
        self.idle.store(false, SeqCst);
        outcome
    }

    /// Forgets Ctrl-C, so that the next command can run.
    pub fn rearm(&self) {
        self.presses.store(0, SeqCst);
        self.task.resume();
    }

    pub fn is_terminating(&self) -> bool {
        self.terminating.load(SeqCst)
    }
}

#[cfg(unix)]
mod unix {
    use std::sync::Arc;
    use std::sync::atomic::Ordering::SeqCst;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    use super::Signals;

    pub fn listen(signals: Arc<Signals>) {
        // Catching SIGXFSZ turns a file-size limit into an ordinary failed write.
        let wanted = [SIGINT, SIGTERM, SIGXFSZ].into_iter().chain(hangups_are_fatal().then_some(SIGHUP));
        let Ok(mut arrivals) = signal_hook::iterator::Signals::new(wanted) else { return };
        let _ = std::thread::Builder::new().stack_size(128 << 10).spawn(move || {
            for signal in arrivals.forever().filter(|&signal| signal != SIGXFSZ) {
                signals.terminating.fetch_or(signal != SIGINT, SeqCst);
                signals.interrupt();
            }
        });
    }

    /// False under `nohup`. Where the system does not tell, output to a terminal is the sign.
    fn hangups_are_fatal() -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let ignored = status
            .lines()
            .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        ignored.map_or_else(
            || std::io::IsTerminal::is_terminal(&std::io::stdout()),
            |ignored| ignored >> (SIGHUP - 1) & 1 == 0,
        )
    }
}
