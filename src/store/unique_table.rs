//! The unique table, which does the hash-consing: an array of distinct entries in order of birth, and an index to find them by.
//!
//! Threads look up and add through `&UniqueTable`. Entries move, and the table changes size, only
//! through `&mut UniqueTable`.
//!
//! Keeping the entries in the index itself, three to a cache line, saves a load but measured level or up
//! to 17% slower, in a third more memory. Ids would also change whenever the index grew.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::bucket::{Bucket, Tag};
use super::mmap_vec::{Full, MmapVec, Plain};
use crate::task::Task;

/// What a table holds. The default key is always there, in slot 0.
pub trait Entry: Plain {
    type Key: Copy + Default;

    fn new(key: &Self::Key) -> Self;
    fn key(&self) -> &Self::Key;
    /// Compares without a branch.
    fn is_same(a: &Self::Key, b: &Self::Key) -> bool;
    fn hash(key: &Self::Key, seeds: &Seeds) -> u64;
}

/// Random for each table, so that no file can be made to collide.
pub type Seeds = [u64; 16];

/// Of six ways. Fuller buckets overflow too often, and an overflow is a miss that nothing hides.
const ENTRIES_PER_BUCKET: usize = 4;

/// How many entries a rebuild works ahead, so that memory has time to answer.
const LOOKAHEAD: usize = 32;

/// The entries that one thread indexes at a time, and that all do between two looks at the task: a few
/// hundredths of a second's work.
const INDEXING_CHUNK: usize = 1 << 14;
const INDEXING_ROUND: usize = 1 << 22;

/// False on a thread of the caller's own pool. While it waited it would take up the caller's other
/// jobs, and those may need the store that it holds.
pub fn may_wait_for_a_pool() -> bool {
    rayon::current_thread_index().is_none()
}

/// Where to look for a key.
#[derive(Clone, Copy, Default)]
struct Probe {
    /// Below the length of the index.
    home: u32,
    tag: Tag,
}

pub struct UniqueTable<E> {
    entries: MmapVec<E>,
    index: MmapVec<Bucket>,
    seeds: Seeds,
    claimed: Counter,
    /// The slots that a rebuild has yet to put in the index.
    unindexed: Range<usize>,
}

/// On a cache line of its own, as every thread writes it.
#[repr(align(64))]
struct Counter(AtomicU32);

impl<E: Entry> UniqueTable<E> {
    /// An entry and its share of the index.
    pub const BYTES_PER_SLOT: usize = size_of::<E>() + size_of::<Bucket>() / ENTRIES_PER_BUCKET;

    pub fn new(capacity: usize) -> Result<Self, Full> {
        let random = ahash::RandomState::new();
        Ok(Self {
            entries: MmapVec::new(capacity)?,
            index: MmapVec::new(Self::buckets_for(capacity))?,
            seeds: std::array::from_fn(|place| random.hash_one(place)),
            claimed: Counter(AtomicU32::new(1)),
            unindexed: 0..0,
        })
    }

    /// Even, because probing goes by pairs.
    fn buckets_for(capacity: usize) -> usize {
        capacity.div_ceil(ENTRIES_PER_BUCKET).next_multiple_of(2)
    }

    /// The slots given out. A few hold the default key: a writer claimed them and never used them.
    pub fn len(&self) -> usize {
        self.claimed.0.load(Relaxed) as usize
    }

    pub fn capacity(&self) -> usize {
        self.entries.len().min(self.index.len() * ENTRIES_PER_BUCKET)
    }

    /// The memory that has been touched.
    pub fn bytes(&self) -> usize {
        self.len() * size_of::<E>() + self.index.len() * size_of::<Bucket>()
    }

    /// The memory that it has reserved, in whole pages.
    pub fn mapped_bytes(&self) -> usize {
        self.entries.mapped_bytes() + self.index.mapped_bytes()
    }

    /// The entry in a slot that a look-up gave since the last [`UniqueTable::compact`].
    #[inline]
    pub fn get(&self, slot: u32) -> &E {
        self.entries.get(slot as usize)
    }

    #[inline]
    pub fn prefetch(&self, slot: u32) {
        self.entries.prefetch(slot as usize);
    }

    pub fn entries_mut(&mut self) -> &mut [E] {
        let len = self.len();
        &mut self.entries.as_mut_slice()[..len]
    }

    /// A means to add entries, which claims `claim` slots at a time.
    #[inline]
    pub fn writer(&self, claim: u32) -> Writer<'_, E> {
        assert!(self.is_indexed(), "a look-up would miss entries, and add them again");
        Writer { table: self, free: 0..0, claim, probes: Vec::new() }
    }

    #[inline]
    fn probe(&self, key: &E::Key) -> Probe {
        let hash = E::hash(key, &self.seeds);
        let probe =
            Probe { home: (((hash >> 32) * self.index.len() as u64) >> 32) as u32, tag: Tag::of(hash) };
        self.index.prefetch(probe.home as usize);
        probe
    }

    /// The bucket to try after `bucket`: first its twin in the same cache line, then the next line.
    #[inline]
    fn after(&self, bucket: usize, home: usize) -> usize {
        let twin = bucket ^ 1;
        match twin + 2 {
            _ if (bucket ^ home) & 1 == 0 => twin,
            next if next < self.index.len() => next,
            _ => home & 1,
        }
    }

    /// Keeps the entries that `keep` accepts, in order. Call [`UniqueTable::resize`] next.
    pub fn compact(&mut self, keep: impl Iterator<Item = u32>) {
        let entries = self.entries_mut();
        let mut len = 0;
        for slot in keep {
            entries.swap(len, slot as usize);
            len += 1;
        }
        *self.claimed.0.get_mut() = len as u32;
    }

    /// Changes the capacity, as far as the system allows, and empties the index. Entries can still be read,
    /// but call [`UniqueTable::reindex`] before any look-up.
    pub fn resize(&mut self, capacity: usize) {
        let capacity = capacity.max(self.len());
        // Clearing the old index costs less than new pages would, and cannot fail.
        self.index.as_mut_slice().fill_with(Bucket::default);
        if self.index.resize(Self::buckets_for(capacity)).is_ok() && self.entries.resize(capacity).is_err() {
            let _ = self.index.resize(Self::buckets_for(self.capacity()));
        }

        self.unindexed = 0..self.len();
    }

    #[inline]
    pub fn is_indexed(&self) -> bool {
        self.unindexed.is_empty()
    }

    /// Indexes the entries that are not. If `task` is cancelled, a later call goes on from there.
    pub fn reindex(&mut self, pool: Option<&ThreadPool>, task: &Task) -> crate::error::Result<()> {
        while !self.is_indexed() {
            let Range { start, end } = self.unindexed;
            if end - start > INDEXING_ROUND {
                task.check()?;
            }
            let end = end.min(start + INDEXING_ROUND);
            let index_chunk = |start: usize| self.index_entries(start..end.min(start + INDEXING_CHUNK));
            match pool {
                Some(pool) if end - start > 2 * INDEXING_CHUNK && may_wait_for_a_pool() => pool
                    .install(|| (start..end).into_par_iter().step_by(INDEXING_CHUNK).for_each(index_chunk)),
                _ => (start..end).step_by(INDEXING_CHUNK).for_each(index_chunk),
            }
            self.unindexed.start = end;
        }
        Ok(())
    }

    fn index_entries(&self, slots: Range<usize>) {
        let mut probes = [Probe::default(); LOOKAHEAD];
        for ahead in slots.start..slots.end + LOOKAHEAD {
            let probe = probes[ahead % LOOKAHEAD];
            if ahead < slots.end {
                probes[ahead % LOOKAHEAD] = self.probe(self.entries.get(ahead).key());
            }
            if ahead >= slots.start + LOOKAHEAD
                && !E::is_same(self.entries.get(ahead - LOOKAHEAD).key(), &E::Key::default())
            {
                self.index_entry((ahead - LOOKAHEAD) as u32, probe);
            }
        }
    }

    #[inline]
    fn index_entry(&self, slot: u32, Probe { home, tag }: Probe) {
        let mut place = home as usize;
        loop {
            let bucket = self.index.get(place);
            let header = bucket.header();
            if header.is_full() {
                place = self.after(place, home as usize);
            } else if bucket.try_add(header, tag, slot) {
                return;
            }
        }
    }
}

/// One thread's means to add entries. It borrows the table, so its claim cannot outlive a collection.
pub struct Writer<'a, E: Entry> {
    table: &'a UniqueTable<E>,
    /// Slots that are this writer's alone, and that no index entry names yet.
    free: Range<u32>,
    claim: u32,
    probes: Vec<Probe>,
}

impl<E: Entry> Writer<'_, E> {
    /// The slot of `key`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, key: &E::Key) -> Result<u32, Full> {
        self.find_or_add(key, self.table.probe(key))
    }

    /// Sets each of `slots` to that of its key.
    ///
    /// A look-up waits for memory twice: for its bucket, then for its entry. So all the buckets are
    /// asked for, then all the entries, and then the guesses are checked. Only a wrong guess takes a
    /// branch, or stores to a place, that depends on what memory answered.
    #[inline]
    pub fn intern_all(&mut self, keys: &[E::Key], slots: &mut [u32]) -> Result<(), Full> {
        let (table, slots) = (self.table, &mut slots[..keys.len()]);
        if self.probes.len() < keys.len() {
            self.probes.resize(keys.len(), Probe::default());
        }
        for (probe, key) in self.probes.iter_mut().zip(keys) {
            *probe = table.probe(key);
        }
        let (index, entries) = (table.index.view(), table.entries.view());
        for (slot, probe) in slots.iter_mut().zip(&self.probes) {
            // SAFETY: a probe's home lies within the index.
            *slot = unsafe { index.get_unchecked(probe.home as usize) }.guess(probe.tag);
            entries.prefetch(*slot as usize);
        }
        for (start, (keys, slots)) in (0..).step_by(64).zip(keys.chunks(64).zip(slots.chunks_mut(64))) {
            let mut wrong = keys.iter().zip(slots.iter()).fold(0u64, |wrong, (key, &slot)| {
                // SAFETY: the index holds only 0 and the slots of entries.
                let guess = unsafe { entries.get_unchecked(slot as usize) };
                2 * wrong + u64::from(!E::is_same(guess.key(), key))
            });
            while wrong != 0 {
                let place = keys.len() - 1 - wrong.trailing_zeros() as usize;
                slots[place] = self.find_or_add(&keys[place], self.probes[start + place])?;
                wrong &= wrong - 1;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find_or_add(&mut self, key: &E::Key, Probe { home, tag }: Probe) -> Result<u32, Full> {
        if E::is_same(key, &E::Key::default()) {
            return Ok(0);
        }
        let (table, home) = (self.table, home as usize);
        let mut place = home;
        loop {
            let bucket = table.index.get(place);
            let header = bucket.header();
            let mut matches = header.matches(tag);
            while matches != 0 {
                match bucket.first(matches) {
                    // Another thread is between the two stores that add an entry.
                    0 => std::thread::yield_now(),
                    slot if E::is_same(table.get(slot).key(), key) => return Ok(slot),
                    _ => matches &= matches - 1,
                }
            }
            if header.is_full() {
                place = table.after(place, home);
                continue;
            }
            if self.free.is_empty() {
                self.claim_more()?;
            }
            let slot = self.free.start;
            // SAFETY: this writer alone claimed the slot, and nobody learns its number before `try_add`.
            unsafe { table.entries.write(slot as usize, E::new(key)) };
            if bucket.try_add(header, tag, slot) {
                self.free.start += 1;
                return Ok(slot);
            }
        }
    }

    #[cold]
    fn claim_more(&mut self) -> Result<(), Full> {
        let capacity = self.table.capacity() as u32;
        let end = |start: u32| capacity.min(start + self.claim);
        let next = |start: u32| (start < capacity).then(|| end(start));
        let start = self.table.claimed.0.fetch_update(Acquire, Relaxed, next).map_err(|_| Full)?;
        self.free = start..end(start);
        Ok(())
    }
}

impl<E: Entry> Drop for Writer<'_, E> {
    /// Gives unused slots back, or else blanks them, so that a rebuilt index passes them over.
    #[inline]
    fn drop(&mut self) {
        let Range { start, end } = self.free;
        let claimed = &self.table.claimed.0;
        if start < end && claimed.compare_exchange(end, start, Release, Relaxed).is_err() {
            for slot in start..end {
                // SAFETY: the slot is still this writer's alone, and no index entry names it.
                unsafe { self.table.entries.write(slot as usize, E::new(&E::Key::default())) };
            }
        }
    }
}
