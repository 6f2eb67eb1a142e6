//! Choosing the algorithm for each stride, from how the last ones went. No choice changes a result.
//!
//! It is a state machine with no clock or store of its own:
//!
//! ```text
//!              mostly blocks               wins                 time is up
//! HashLife ──────────────────→ TilesTrial ──────→ Tiles ─────────────────────→ HashLife, on trial
//!  │  ↑  ↑        loses            │               │  ↑         loses             │
//!  │  │  └─────────────────────────┘               │  └───────────────────────────┤ wins
//!  │  ├────────────────────────────────────────────┘ the work repeats             │
//!  │  ├───────────────────────────────────────────────────────────────────────────┘
//!  ↓  │ saves nothing
//! Streams   (from HashLife, when it stops improving among opposing streams)
//! ```
//!
//! Unless a comment gives another source, each constant was fitted to the cases of `tests/bench/race`.

use std::time::Duration;

use crate::engine::options::Algorithm;
use crate::engine::stepper::Work;

/// HashLife's time before it is first challenged. A shorter step could not win back a trial.
const FIRST_REVIEW: Duration = Duration::from_millis(4);

/// A trial gets one part in this many of the time that the holder has had, which bounds what trials cost.
const TRIAL_DIVISOR: u32 = 20;

/// Reviews come ever more rarely. These multiply the time so far: after a review that changed nothing,
/// after a trial of tiles began, and after a change of algorithm.
const REVIEW_GROWTH: f64 = 1.5;
const REVIEW_GROWTH_AFTER_TRIAL: u32 = 4;
const REVIEW_GROWTH_AFTER_CHANGE: u32 = 8;

/// Each turn of tiles is this many times the last; or near the end of the step, that many.
const TURN_GROWTH: u32 = 4;
const LAST_TURN_GROWTH: u32 = 3;

/// If more of HashLife's results than this come from the kernel, little repeats.
const CHAOTIC_BLOCK_FRACTION: f64 = 0.55;

/// HashLife gets faster as it learns. So tiles must be this much faster to take over from it, and it takes
/// over from them even if it is that much slower.
const TILES_MARGIN: f64 = 1.5;
const HASHLIFE_ALLOWANCE: f64 = 1.2;

/// While twice the stride takes less than this many times as long, the memo is still warming up.
const WARMING_GROWTH: f64 = 1.3;

/// A stride improves on the last if it needs less than this part of its results for a generation.
const IMPROVEMENT: f64 = 0.87;

/// A lost stride of StreamLife costs about three of HashLife's last. So it is tried only if this many of
/// those are left, or if each generation has become that much dearer, as when streams meet in ever new ways.
const STRIDES_TO_WIN_BACK: f64 = 24.0;
const WORSENING: f64 = 1.05;

/// The part of streams then rises too, so a sample of the last stride understates it by about this factor.
const WORSENING_WEIGHT: f64 = 1.15;

/// If fewer of the layered results than this were stepped apart, layers do not pay.
const USELESS_LAYERS_FRACTION: f64 = 0.002;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    HashLife,
    Streams,
    /// Run tiles for this long.
    Tiles(Duration),
    /// The same, but drop the result if a generation takes more than so many seconds.
    TilesTrial(Duration, f64),
}

impl Choice {
    pub fn algorithm(self) -> Algorithm {
        match self {
            Self::HashLife => Algorithm::HashLife,
            Self::Streams => Algorithm::Streams,
            Self::Tiles(_) | Self::TilesTrial(..) => Algorithm::Tiles,
        }
    }
}

/// How a stride went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observation {
    pub time: Duration,
    pub generations: f64,
    pub seconds_per_generation: f64,
    pub work: Work,
    pub is_repetitive: bool,
}

/// How tiles did in their last turn.
#[derive(Clone, Copy)]
struct Baseline {
    seconds_per_generation: f64,
    turn: Duration,
}

pub struct AlgorithmSelector {
    choice: Choice,
    /// The time of the present algorithm since it took over, and when to think again.
    spent: Duration,
    review: Duration,
    /// Tiles get no trial before then.
    next_trial: Duration,
    last_stride: Duration,
    last_results_per_generation: f64,
    /// Set while HashLife is on trial.
    baseline: Option<Baseline>,
}

impl AlgorithmSelector {
    pub fn new(choice: Choice) -> Self {
        Self {
            choice,
            spent: Duration::ZERO,
            review: FIRST_REVIEW,
            next_trial: Duration::ZERO,
            last_stride: Duration::ZERO,
            last_results_per_generation: f64::INFINITY,
            baseline: None,
        }
    }

    pub fn choice(&self) -> Choice {
        self.choice
    }

    /// After a stride of either recursion. `is_mostly_streams` samples its new nodes, which takes a moment, and
    /// counts each that is streams so many times.
    pub fn after_recursion(
        &mut self,
        stride: &Observation,
        generations_left: f64,
        is_mostly_streams: impl FnOnce(f64) -> bool,
    ) {
        let &Observation { time, work, seconds_per_generation, .. } = stride;
        let is_first = self.spent.is_zero();
        self.spent += time;
        let is_warming =
            time < std::mem::replace(&mut self.last_stride, time).mul_f64(WARMING_GROWTH) || is_first;
        let effort = work.results as f64 / stride.generations;
        let change = effort / std::mem::replace(&mut self.last_results_per_generation, effort);
        if let Some(tiles) = self.baseline {
            if seconds_per_generation < HASHLIFE_ALLOWANCE * tiles.seconds_per_generation {
                self.baseline = None;
                self.review = (self.spent * REVIEW_GROWTH_AFTER_CHANGE).max(tiles.turn * TURN_GROWTH);
            } else if self.spent > tiles.turn / TRIAL_DIVISOR && !is_warming {
                self.choice = Choice::Tiles(tiles.turn * TURN_GROWTH);
            }
            return;
        }
        if self.choice == Choice::Streams && is_first && change >= IMPROVEMENT {
            return self.change_to(Choice::HashLife);
        }
        if self.spent < self.review {
            return;
        }
        self.review = self.spent.mul_f64(REVIEW_GROWTH);
        let can_afford_a_loss = generations_left >= STRIDES_TO_WIN_BACK * stride.generations;
        let fraction = |part: u64| part as f64 / work.results.max(1) as f64;
        match self.choice {
            Choice::Streams if fraction(work.separated) < USELESS_LAYERS_FRACTION => {
                self.change_to(Choice::HashLife)
            }
            Choice::Streams => {}
            _ if fraction(work.blocks) > CHAOTIC_BLOCK_FRACTION && self.spent >= self.next_trial => {
                // If the trial is lost, streams are considered after the very next stride.
                (self.review, self.next_trial) = (self.spent, self.spent * REVIEW_GROWTH_AFTER_TRIAL);
                self.choice =
                    Choice::TilesTrial(self.spent / TRIAL_DIVISOR, seconds_per_generation / TILES_MARGIN);
            }
            // While it keeps improving, the memo is coping with whatever streams there are.
            _ if change > if can_afford_a_loss { IMPROVEMENT } else { WORSENING }
                && is_mostly_streams(if change > WORSENING { WORSENING_WEIGHT } else { 1.0 }) =>
            {
                self.change_to(Choice::Streams);
                self.last_results_per_generation = effort;
            }
            _ => {}
        }
    }

    fn change_to(&mut self, choice: Choice) {
        *self = Self { review: self.spent * REVIEW_GROWTH_AFTER_CHANGE, ..Self::new(choice) };
    }

    /// After a turn of tiles. There is no `stride` if they lost their trial or did not fit.
    pub fn after_tiles(&mut self, stride: Option<&Observation>, generations_left: f64) {
        match (self.choice, stride) {
            (Choice::HashLife | Choice::Streams, _) => {}
            (_, None) => (self.choice, self.baseline) = (Choice::HashLife, None),
            (Choice::TilesTrial(..), _) => {
                self.choice = Choice::Tiles(self.spent.max(FIRST_REVIEW) * TURN_GROWTH)
            }
            (_, Some(stride)) if stride.is_repetitive => {
                *self = Self {
                    review: (stride.time * TURN_GROWTH).max(self.review),
                    ..Self::new(Choice::HashLife)
                }
            }
            // So near the end, a trial on the off chance could not pay for itself.
            (Choice::Tiles(turn), Some(stride))
                if stride.seconds_per_generation * generations_left < turn.as_secs_f64() =>
            {
                self.choice = Choice::Tiles(turn.saturating_mul(LAST_TURN_GROWTH))
            }
            (_, Some(&Observation { seconds_per_generation, time: turn, .. })) => {
                *self = Self {
                    baseline: Some(Baseline { seconds_per_generation, turn }),
                    ..Self::new(Choice::HashLife)
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    /// 1,000 generations in so many milliseconds and results, of which these parts were blocks and separated.
    fn stride(milliseconds: u32, results: u64, blocks: f64, separated: f64) -> Observation {
        let part = |fraction: f64| (results as f64 * fraction) as u64;
        Observation {
            time: MS * milliseconds,
            generations: 1000.0,
            seconds_per_generation: f64::from(milliseconds) / 1e6,
            work: Work { results, blocks: part(blocks), separated: part(separated), ..Work::default() },
            is_repetitive: false,
        }
    }

    fn after(mut selector: AlgorithmSelector, strides: &[Observation], streams: bool) -> AlgorithmSelector {
        strides.iter().for_each(|stride| selector.after_recursion(stride, 1e9, |_| streams));
        selector
    }

    fn hashlife() -> AlgorithmSelector {
        AlgorithmSelector::new(Choice::HashLife)
    }

    #[test]
    fn hashlife_is_left_alone_while_it_is_quick_or_regular_or_improving() {
        assert_eq!(after(hashlife(), &[stride(3, 1000, 0.9, 0.0)], true).choice, Choice::HashLife);
        assert_eq!(after(hashlife(), &[stride(100, 1000, 0.2, 0.0); 5], false).choice, Choice::HashLife);
        let improving = [1000, 800, 600].map(|results| stride(100, results, 0.2, 0.0));
        assert_eq!(after(hashlife(), &improving, true).choice, Choice::HashLife);
    }

    #[test]
    fn chaos_gives_tiles_a_trial_and_a_lost_one_is_not_soon_repeated() {
        let chaos = stride(300, 1000, 0.9, 0.0);
        let mut selector = after(hashlife(), &[chaos], false);
        assert!(
            matches!(selector.choice, Choice::TilesTrial(time, most) if time == 15 * MS && (most - 2e-4).abs() < 1e-9)
        );
        selector.after_tiles(None, 1e9);
        let selector = after(selector, &[chaos; 3], false);
        assert_eq!(selector.choice, Choice::HashLife);
        let mut selector = after(selector, &[chaos], false);
        selector.after_tiles(Some(&stride(60, 0, 0.0, 0.0)), 1e9);
        assert_eq!(selector.choice, Choice::Tiles(6000 * MS));
    }

    #[test]
    fn tiles_end_by_what_their_turn_showed() {
        let turn = |is_repetitive: bool, generations_left: f64| {
            let mut selector = AlgorithmSelector::new(Choice::Tiles(100 * MS));
            selector.after_tiles(
                Some(&Observation { is_repetitive, ..stride(100, 0, 0.0, 0.0) }),
                generations_left,
            );
            (selector.choice, selector.baseline.is_some())
        };
        assert_eq!(turn(true, 1e9), (Choice::HashLife, false));
        assert_eq!(turn(false, 1e9), (Choice::HashLife, true));
        assert_eq!(turn(false, 500.0), (Choice::Tiles(300 * MS), false));
    }

    #[test]
    fn hashlife_on_trial_may_warm_up_and_wins_a_near_tie() {
        let trial = |times: &[u32]| {
            let mut selector = AlgorithmSelector::new(Choice::Tiles(100 * MS));
            selector.after_tiles(Some(&stride(100, 0, 0.0, 0.0)), 1e9);
            let strides: Vec<_> = times.iter().map(|&time| stride(time, 1000, 0.9, 0.0)).collect();
            let selector = after(selector, &strides, false);
            (selector.choice, selector.baseline.is_some())
        };
        assert_eq!(trial(&[115]), (Choice::HashLife, false));
        assert_eq!(trial(&[500, 600]), (Choice::HashLife, true));
        assert_eq!(trial(&[500, 1000]).0, Choice::Tiles(400 * MS));
    }

    #[test]
    fn streams_take_over_from_a_memo_that_has_stopped_improving_and_must_then_pay() {
        let streams = || after(hashlife(), &[stride(100, 1000, 0.2, 0.0); 2], true);
        assert_eq!(streams().choice, Choice::Streams);
        assert_eq!(after(streams(), &[stride(100, 950, 0.2, 0.1)], true).choice, Choice::HashLife);
        assert_eq!(after(streams(), &[stride(1000, 500, 0.2, 0.1); 4], true).choice, Choice::Streams);
        assert_eq!(after(streams(), &[stride(1000, 500, 0.2, 0.0); 2], true).choice, Choice::HashLife);
    }

    #[test]
    fn near_the_end_streams_take_over_only_from_a_memo_that_worsens() {
        for (results, choice) in [(1000, Choice::HashLife), (1200, Choice::Streams)] {
            let mut selector = after(hashlife(), &[stride(100, 1000, 0.2, 0.0)], true);
            selector.after_recursion(&stride(100, results, 0.2, 0.0), 2000.0, |_| true);
            assert_eq!(selector.choice, choice);
        }
    }
}
