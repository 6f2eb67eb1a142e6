//! Progress and cancellation, shared between a long job and whoever watches it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Error, Result};

/// The state of one long job.
#[derive(Debug, Default)]
pub struct Task {
    cancelled: Arc<AtomicBool>,
    /// The bits of an `f64`. Non-negative floats order as their bits do.
    progress: AtomicU64,
    note: Mutex<Option<String>>,
}

impl Task {
    /// A piece of this job. It stops with the job, but its progress is not the job's.
    pub fn part(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), ..Self::default() }
    }

    /// Asks the job to stop.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Fails if the job was asked to stop.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Withdraws the request to stop.
    pub fn resume(&self) {
        self.cancelled.store(false, Relaxed);
    }

    pub fn restart_progress(&self) {
        self.progress.store(0, Relaxed);
        self.set_note(None);
    }

    /// Records that `fraction` of the job is done. Progress never goes back.
    pub fn report(&self, fraction: f64) {
        if fraction > 0.0 {
            self.progress.fetch_max(fraction.min(1.0).to_bits(), Relaxed);
        }
    }

    pub fn progress(&self) -> f64 {
        f64::from_bits(self.progress.load(Relaxed))
    }

    /// Says in a few words how far the job has got.
    pub fn set_note(&self, note: Option<String>) {
        *self.note.lock().unwrap_or_else(PoisonError::into_inner) = note;
    }

    pub fn note(&self) -> Option<String> {
        self.note.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
