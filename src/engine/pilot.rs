//! Choosing the algorithm for each stride, from how the last ones went. No choice changes a result.

use std::time::Duration;

use super::Algorithm;
use super::sweep::Swept;
use super::worker::Work;

/// HashLife's time before it is first challenged.
const FIRST_REVIEW: Duration = Duration::from_millis(4);

/// A challenger gets this part of the time that the holder has had.
const TRIAL_SHARE: u32 = 20;

/// If more of HashLife's results than this come from the kernel, little repeats.
const CHAOTIC_BLOCK_SHARE: f64 = 0.55;

/// If more of HashLife's new nodes than this are streams passing each other, layers pay: they make
/// each result about three times dearer, and remove those.
const COUNTERFLOW_SHARE: f64 = 0.74;

/// A stride improves on the last if it needs less than this part of its results for a generation.
const IMPROVEMENT: f64 = 0.87;

/// If fewer of the layered results than this are streams passing each other, layers do not.
const USELESS_LAYERS_SHARE: f64 = 0.002;

pub enum Course {
    HashLife,
    Streams,
    /// Run tiles for this long. If a generation takes them more than `to_beat` seconds, drop the result.
    Tiles {
        time: Duration,
        to_beat: f64,
    },
}

#[derive(Clone, Copy)]
struct Rival {
    /// The seconds that tiles took for a generation, in a turn of this length.
    pace: f64,
    turn: Duration,
}

pub struct Pilot {
    pub course: Course,
    /// The time of the present algorithm since it took over, and when to think again.
    spent: Duration,
    review: Duration,
    last_stride: Duration,
    /// The results that the last stride needed for a generation.
    last_effort: f64,
    /// While HashLife is on trial: how tiles did.
    rival: Option<Rival>,
}

impl Pilot {
    pub fn new(course: Course) -> Self {
        Self {
            course,
            spent: Duration::ZERO,
            review: FIRST_REVIEW,
            last_stride: Duration::ZERO,
            last_effort: f64::INFINITY,
            rival: None,
        }
    }

    pub fn algorithm(&self) -> Algorithm {
        match self.course {
            Course::HashLife => Algorithm::HashLife,
            Course::Streams => Algorithm::Streams,
            Course::Tiles { .. } => Algorithm::Tiles,
        }
    }

    /// After a stride of either recursion. `counterflow` samples its new nodes, which takes a moment.
    pub fn after_leap(
        &mut self,
        time: Duration,
        generations: f64,
        work: Work,
        counterflow: impl FnOnce() -> f64,
    ) {
        self.spent += time;
        let pace = time.as_secs_f64() / generations;
        let is_first = time == self.spent;
        // While twice the stride takes much less than twice the time, the memo is still warming up.
        let is_warming = time < std::mem::replace(&mut self.last_stride, time).mul_f64(1.3) || is_first;
        let effort = work.results as f64 / generations;
        let improves = effort < IMPROVEMENT * std::mem::replace(&mut self.last_effort, effort);
        if let Some(Rival { pace: rival_pace, turn }) = self.rival {
            // A tie goes to HashLife, which gets faster as it learns.
            if pace < 1.2 * rival_pace {
                (self.rival, self.review) = (None, (self.spent * 8).max(turn * 4));
            } else if self.spent > turn / TRIAL_SHARE && !is_warming {
                self.course = Course::Tiles { time: turn * 4, to_beat: f64::INFINITY };
            }
            return;
        }
        if matches!(self.course, Course::Streams) && is_first && !improves {
            return self.give_up_streams();
        }
        if self.spent < self.review {
            return;
        }
        self.review = self.spent * 3 / 2;
        let share = |part: u64| part as f64 / work.results.max(1) as f64;
        match self.course {
            Course::Streams if share(work.passings) < USELESS_LAYERS_SHARE => self.give_up_streams(),
            Course::Streams => {}
            _ if share(work.blocks) > CHAOTIC_BLOCK_SHARE => {
                self.review = self.spent * 4;
                self.course = Course::Tiles { time: self.spent / TRIAL_SHARE, to_beat: pace / 1.5 };
            }
            // While it keeps improving, the memo is coping with whatever streams there are.
            _ if !improves && counterflow() > COUNTERFLOW_SHARE => {
                *self = Self { review: self.spent * 8, last_effort: effort, ..Self::new(Course::Streams) }
            }
            _ => {}
        }
    }

    fn give_up_streams(&mut self) {
        *self = Self { review: self.spent * 8, ..Self::new(Course::HashLife) };
    }

    /// After tiles had their turn. There is nothing `swept` if they lost their trial or did not fit.
    pub fn after_tiles(&mut self, swept: Option<&Swept>, generations_left: f64) {
        let Course::Tiles { time, to_beat } = self.course else { return };
        match swept {
            None => (self.course, self.rival) = (Course::HashLife, None),
            Some(_) if to_beat.is_finite() => {
                self.course = Course::Tiles { time: self.spent.max(FIRST_REVIEW) * 4, to_beat: f64::INFINITY }
            }
            Some(swept) if swept.repeats => {
                *self = Self { review: (swept.time * 4).max(self.review), ..Self::new(Course::HashLife) }
            }
            // So near the end, a trial on the off chance could not pay for itself.
            Some(swept) if swept.pace * generations_left < time.as_secs_f64() => {
                self.course = Course::Tiles { time: time.saturating_mul(3), to_beat }
            }
            Some(&Swept { pace, time: turn, .. }) => {
                *self = Self { rival: Some(Rival { pace, turn }), ..Self::new(Course::HashLife) }
            }
        }
    }
}
