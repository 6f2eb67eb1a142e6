//! Estimating how much of what tiles work out is new. A memo would have had the rest for nothing.

use super::pass::Outcome;

/// One in so many contents is watched, wherever and whenever it turns up.
const SAMPLING: u32 = 16;

/// The watched contents that are remembered.
const MEMORY: usize = 1 << 14;

/// The steps of a tile that make one estimate.
const WINDOW: usize = 4096;

#[derive(Default)]
pub struct Novelty {
    seen: Vec<u32>,
    stepped: usize,
    new: u32,
    share: Option<f64>,
}

impl Novelty {
    pub fn observe(&mut self, outcomes: &[Outcome]) {
        self.seen.resize(MEMORY, 0);
        // A tile that did not change has the digest 0, and so is never watched.
        for outcome in outcomes.iter().filter(|outcome| outcome.digest % SAMPLING == 1) {
            let seen = &mut self.seen[(outcome.digest / SAMPLING) as usize % MEMORY];
            self.new += u32::from(std::mem::replace(seen, outcome.digest) != outcome.digest);
        }
        self.stepped += outcomes.len();
        if self.stepped >= WINDOW {
            let latest = f64::from(self.new * SAMPLING) / self.stepped as f64;
            self.share = Some(self.share.map_or(latest, |share| (share + latest) / 2.0));
            (self.stepped, self.new) = (0, 0);
        }
    }

    /// The share of recent steps that gave a tile new contents.
    pub fn share(&self) -> f64 {
        self.share.unwrap_or(1.0)
    }
}
