//! What one thread of the recursion works with, and what it leaves behind.

use super::blocks::BlockStepper;
use crate::kernel::Kernel;
use crate::tree::{Id, Interner, Quad, Store};

/// The same square in two layers.
pub type Pair = [Id; 2];

/// What a run of the recursion leaves behind, finished or not.
#[derive(Default)]
pub struct Trace {
    pub hits: u64,
    pub work: Work,
    /// The squares in use when it stopped. If their results are kept, a new run soon catches up.
    pub pins: Vec<Id>,
}

impl Trace {
    pub fn absorb(&mut self, other: Trace) {
        self.hits += other.hits;
        self.work.add(other.work);
        self.pins.extend(other.pins);
    }
}

/// The results that had to be worked out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub results: u64,
    /// Those that the kernel served.
    pub blocks: u64,
    /// Those that were two layers passing each other.
    pub passings: u64,
    /// Those that lay beneath a list long enough to share, with enough work to wake a thread for.
    pub shareable: u64,
}

impl Work {
    /// Whether threads would gain more on work like this than waking them costs.
    pub fn suits_threads(&self) -> bool {
        self.shareable > self.results / 5
    }

    pub fn add(&mut self, other: Work) {
        self.results += other.results;
        self.blocks += other.blocks;
        self.passings += other.passings;
        self.shareable += other.shareable;
    }
}

/// One job's buffers and its claim on the store.
pub struct Worker<'a> {
    pub interner: Interner<'a>,
    #[allow(clippy::vec_box, reason = "every batch takes a frame out and puts it back")]
    pub frames: Vec<Box<Frame>>,
    pub keys: Vec<Quad>,
    pub results: Vec<Id>,
    pub stepper: BlockStepper<'a>,
    pub trace: Trace,
    pub is_beneath_long_list: bool,
}

impl<'a> Worker<'a> {
    pub fn new(store: &'a Store, kernel: &'a Kernel) -> Self {
        Self {
            interner: store.interner(),
            frames: Vec::new(),
            keys: Vec::new(),
            results: Vec::new(),
            stepper: BlockStepper::new(store, kernel),
            trace: Trace::default(),
            is_beneath_long_list: false,
        }
    }
}

/// What one level of the recursion needs to remember while the level below works.
#[derive(Default)]
pub struct Frame {
    /// For each node, its five sub-squares that are not children; then each node's four children.
    pub early_squares: Vec<Id>,
    pub late_squares: Vec<Id>,
    pub answers: Answers,
    /// In two layers: the nodes' squares with their places in the batch, and then their sub-squares.
    pub pairs: Vec<(Pair, usize)>,
    pub parts: Vec<Pair>,
}

/// The results of a list of squares.
#[derive(Default)]
pub struct Answers {
    pub results: Vec<Id>,
    /// The distinct squares that have no result yet; solving them replaces each by its result.
    pub unsolved: Vec<Id>,
    /// A place in `results`, and the place in `unsolved` that will fill it.
    pub waiting: Vec<(u32, u32)>,
}

/// Which half of the time a list of squares is for.
#[derive(Clone, Copy)]
pub enum Half {
    /// The nine sub-squares of each of so many nodes.
    Early(usize),
    /// So many squares, all given by keys.
    Late(usize),
}

/// Makes `buffer` at least `len` long without clearing it, and lends that much.
#[inline]
pub fn lend<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}
