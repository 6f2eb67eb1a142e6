//! Progress and cancellation, shared between a long job and whoever watches it.

use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Error, Result};

/// The state of one long job.
#[derive(Debug, Default)]
pub struct Task {
    cancelled: Arc<AtomicBool>,
    /// The work that is left, if there is a limit.
    fuel: Option<Arc<AtomicI64>>,
    status: Arc<Status>,
}

#[derive(Debug, Default)]
struct Status {
    /// The bits of an `f64`. Non-negative floats order as their bits do.
    progress: AtomicU64,
    note: Mutex<Option<String>>,
}

impl Task {
    /// A piece of this job. It stops with the job, but its progress is not the job's.
    pub fn part(&self) -> Self {
        Self { cancelled: self.cancelled.clone(), fuel: self.fuel.clone(), ..Self::default() }
    }

    /// A piece of this job that also stops after so much work. Work is counted, never timed, so it
    /// stops at the same point on every machine.
    pub fn metered(&self, work: u64) -> Self {
        Self { fuel: Some(Arc::new(AtomicI64::new(work.min(i64::MAX as u64) as i64))), ..self.part() }
    }

    /// Like [`Task::metered`], for a piece whose progress is the job's.
    pub fn metered_whole(&self, work: u64) -> Self {
        Self { status: self.status.clone(), ..self.metered(work) }
    }

    pub fn is_metered(&self) -> bool {
        self.fuel.is_some()
    }

    #[inline]
    pub fn charge(&self, work: usize) {
        if let Some(fuel) = &self.fuel {
            fuel.fetch_sub(work as i64, Relaxed);
        }
    }

    /// The work that a metered job may still do.
    pub fn fuel(&self) -> u64 {
        self.fuel.as_ref().map_or(u64::MAX, |fuel| fuel.load(Relaxed).max(0) as u64)
    }

    /// Asks the job to stop.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed) || self.fuel.as_ref().is_some_and(|fuel| fuel.load(Relaxed) <= 0)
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
        self.status.progress.store(0, Relaxed);
        self.set_note(None);
    }

    /// Records that `fraction` of the job is done. Progress never goes back.
    pub fn report(&self, fraction: f64) {
        if fraction > 0.0 {
            self.status.progress.fetch_max(fraction.min(1.0).to_bits(), Relaxed);
        }
    }

    pub fn progress(&self) -> f64 {
        f64::from_bits(self.status.progress.load(Relaxed))
    }

    /// Says in a few words how far the job has got.
    pub fn set_note(&self, note: Option<String>) {
        *self.status.note.lock().unwrap_or_else(PoisonError::into_inner) = note;
    }

    pub fn note(&self) -> Option<String> {
        self.status.note.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
