//! A hash-consing table: an array of distinct entries in order of birth, and an index to find them by.
//!
//! Threads look up and add through `&Table`. Entries move, and the table changes size, only
//! through `&mut Table`.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::Full;
use super::bucket::Bucket;
use super::region::{Plain, Region};

/// What a table holds. The default key is always there, in slot 0.
pub trait Entry: Plain {
    type Key: Copy + Default + PartialEq;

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

/// How many keys a batch works ahead, so that memory has time to answer.
const LOOKAHEAD: usize = 16;

pub struct Table<E> {
    entries: Region<E>,
    index: Region<Bucket>,
    seeds: Seeds,
    claimed: Counter,
}

/// On a cache line of its own, as every thread writes it.
#[repr(align(64))]
struct Counter(AtomicU32);

impl<E: Entry> Table<E> {
    /// An entry and its share of the index.
    pub const BYTES_PER_SLOT: usize = size_of::<E>() + size_of::<Bucket>() / ENTRIES_PER_BUCKET;

    pub fn new(capacity: usize) -> Result<Self, Full> {
        let random = ahash::RandomState::new();
        Ok(Self {
            entries: Region::new(capacity)?,
            index: Region::new(Self::buckets_for(capacity))?,
            seeds: std::array::from_fn(|place| random.hash_one(place)),
            claimed: Counter(AtomicU32::new(1)),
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
        self.entries.len()
    }

    /// The memory that has been touched.
    pub fn bytes(&self) -> usize {
        self.len() * size_of::<E>() + self.index.len() * size_of::<Bucket>()
    }

    /// The entry in a slot that a look-up gave since the last [`Table::compact`].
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
        Writer { table: self, free: 0..0, claim }
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.index.len() as u128) >> 64) as usize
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

    /// Keeps the entries that `keep` accepts, in order. Call [`Table::rebuild`] before any look-up.
    pub fn compact(&mut self, keep: impl Iterator<Item = u32>) {
        let entries = self.entries_mut();
        let mut len = 0;
        for slot in keep {
            entries.swap(len, slot as usize);
            len += 1;
        }
        *self.claimed.0.get_mut() = len as u32;
    }

    /// Changes the capacity, as far as the system allows, and indexes every entry afresh.
    pub fn rebuild(&mut self, capacity: usize, pool: Option<&ThreadPool>) {
        let capacity = capacity.max(self.len());
        // Shrinking the index first lets its memory serve the new one.
        let old_buckets = self.index.len();
        let _ = self.index.resize(2);
        let old_capacity = self.capacity();
        let index = self.entries.resize(capacity).and_then(|()| Region::new(Self::buckets_for(capacity)));
        self.index = index.unwrap_or_else(|Full| {
            let _ = self.entries.resize(old_capacity.min(capacity));
            Region::new(old_buckets.max(Self::buckets_for(self.capacity())))
                .expect("memory just given up is there to take back")
        });

        const CHUNK: usize = 1 << 14;
        let len = self.len();
        let index_chunk = |start: usize| self.index_entries(start..len.min(start + CHUNK));
        match pool {
            Some(pool) if len > 2 * CHUNK => {
                pool.install(|| (0..len).into_par_iter().step_by(CHUNK).for_each(index_chunk))
            }
            _ => (0..len).step_by(CHUNK).for_each(index_chunk),
        }
    }

    fn index_entries(&self, slots: Range<usize>) {
        let mut hashes = [0; LOOKAHEAD];
        for ahead in slots.start..slots.end + LOOKAHEAD {
            let hash = hashes[ahead % LOOKAHEAD];
            if ahead < slots.end {
                hashes[ahead % LOOKAHEAD] = self.hash_and_prefetch(self.entries.get(ahead).key());
            }
            if ahead >= slots.start + LOOKAHEAD
                && *self.entries.get(ahead - LOOKAHEAD).key() != E::Key::default()
            {
                self.index_entry((ahead - LOOKAHEAD) as u32, hash);
            }
        }
    }

    #[inline]
    fn index_entry(&self, slot: u32, hash: u64) {
        let home = self.home(hash);
        let mut place = home;
        loop {
            let bucket = self.index.get(place);
            let header = bucket.header();
            if header.is_full() {
                place = self.after(place, home);
            } else if bucket.try_add(header, hash, slot) {
                return;
            }
        }
    }

    #[inline]
    fn hash_and_prefetch(&self, key: &E::Key) -> u64 {
        let hash = E::hash(key, &self.seeds);
        self.index.prefetch(self.home(hash));
        hash
    }

    /// The slot that most likely holds the key with this hash, or 0.
    #[inline]
    fn guess_and_prefetch(&self, hash: u64) -> u32 {
        let bucket = self.index.get(self.home(hash));
        let slot = bucket.first(bucket.header().matches(hash));
        self.prefetch(slot);
        slot
    }
}

/// The groups of look-ups that are under way. It is kept between batches only to save clearing it.
#[derive(Default)]
pub struct Pipeline {
    hashes: [[u64; LOOKAHEAD]; 3],
    guesses: [[u32; LOOKAHEAD]; 2],
}

/// One thread's means to add entries. It borrows the table, so its claim cannot outlive a collection.
pub struct Writer<'a, E: Entry> {
    table: &'a Table<E>,
    /// Slots that are this writer's alone, and that no index entry names yet.
    free: Range<u32>,
    claim: u32,
}

impl<E: Entry> Writer<'_, E> {
    /// The slot of `key`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, key: &E::Key) -> Result<u32, Full> {
        if *key == E::Key::default() {
            return Ok(0);
        }
        self.find_or_add(key, E::hash(key, &self.table.seeds))
    }

    /// Interns every key and passes its place and slot to `found`, perhaps after a wrong one.
    ///
    /// A look-up waits for memory twice: for its bucket, then for its entry. So the keys go through in
    /// groups, and each turn asks for one group's buckets and an earlier group's entries, and settles a
    /// group earlier still. Only a wrong guess takes a branch that depends on the data.
    #[inline]
    pub fn intern_all(
        &mut self,
        keys: &[E::Key],
        pipeline: &mut Pipeline,
        mut found: impl FnMut(usize, u32),
    ) -> Result<(), Full> {
        let table = self.table;
        let groups = keys.len().div_ceil(LOOKAHEAD);
        let Pipeline { hashes, guesses } = pipeline;
        let group = |number: usize| &keys[number * LOOKAHEAD..keys.len().min((number + 1) * LOOKAHEAD)];
        for turn in 0..groups + 2 {
            if turn < groups {
                for (hash, key) in hashes[turn % 3].iter_mut().zip(group(turn)) {
                    *hash = table.hash_and_prefetch(key);
                }
            }
            if (1..=groups).contains(&turn) {
                for (guess, &hash) in
                    guesses[turn % 2].iter_mut().zip(&hashes[(turn - 1) % 3]).take(group(turn - 1).len())
                {
                    *guess = table.guess_and_prefetch(hash);
                }
            }
            let Some(number) = turn.checked_sub(2) else { continue };
            let (keys, guesses, mut wrong) = (group(number), &guesses[(turn - 1) % 2], 0u32);
            for (place, (key, &guess)) in keys.iter().zip(guesses).enumerate() {
                wrong |= u32::from(!E::is_same(table.get(guess).key(), key)) << place;
                found(number * LOOKAHEAD + place, guess);
            }
            while wrong != 0 {
                let place = wrong.trailing_zeros() as usize;
                found(
                    number * LOOKAHEAD + place,
                    self.find_or_add_any(&keys[place], hashes[number % 3][place], guesses[place])?,
                );
                wrong &= wrong - 1;
            }
        }
        Ok(())
    }

    /// A guess of 0 has already been compared with the default key, which the index does not hold.
    #[inline]
    fn find_or_add_any(&mut self, key: &E::Key, hash: u64, guess: u32) -> Result<u32, Full> {
        if guess != 0 && *key == E::Key::default() { Ok(0) } else { self.find_or_add(key, hash) }
    }

    #[inline]
    fn find_or_add(&mut self, key: &E::Key, hash: u64) -> Result<u32, Full> {
        let table = self.table;
        let home = table.home(hash);
        let mut place = home;
        loop {
            let bucket = table.index.get(place);
            let header = bucket.header();
            let mut matches = header.matches(hash);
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
            if bucket.try_add(header, hash, slot) {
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
