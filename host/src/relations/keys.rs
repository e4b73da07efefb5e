//! A set of rows of words, which numbers them in the order in which they came.
//!
//! Rows come a batch at a time, so that the processor can wait for many places in memory at once.

use std::hint::black_box;
use std::sync::LazyLock;

use super::allowance::{Flow, Held, Reason};

pub const ABSENT: u32 = u32::MAX;
/// A table of this many entries is in the processor's cache anyway.
const SMALL: usize = 1 << 14;
/// A single key is its own place in an array, unless that would be too long or too empty.
const LONGEST_SPARSE_ARRAY: usize = 4 << 20;
const SPARSEST: usize = 1024;
/// An index is built once and read often, so its array may be longer.
const LONGEST_INDEX_ARRAY: usize = 16 << 20;

/// A hash table of numbers. Each slot has a hash in its upper half, and one more than its number in the lower.
#[derive(Default)]
pub struct Slots(Vec<u64>);

impl Slots {
    pub fn size(&self) -> usize {
        8 * self.0.len()
    }

    fn length_for(&self, entries: usize) -> usize {
        self.0.len().max((entries + entries / 2 + 1).next_power_of_two())
    }

    #[inline(always)]
    fn start(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.0.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        let mut place = self.start(hash);
        loop {
            let slot = *self.0.get(place).filter(|slot| **slot != 0)?;
            if (slot >> 32) as u32 == hash && is_it(slot as u32 - 1) {
                return Some(slot as u32 - 1);
            }
            place = (place + 1) & (self.0.len() - 1);
        }
    }

    pub fn make_room(&mut self, entries: usize) {
        let length = self.length_for(entries);
        if length > self.0.len() {
            for slot in std::mem::replace(&mut self.0, vec![0; length]).into_iter().filter(|slot| *slot != 0) {
                self.insert((slot >> 32) as u32, slot as u32 - 1);
            }
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: u32, number: u32) -> u32 {
        let mut place = self.start(hash);
        while self.0[place] != 0 {
            place = (place + 1) & (self.0.len() - 1);
        }
        self.0[place] = u64::from(hash) << 32 | u64::from(number + 1);
        number
    }
}

enum Lookup {
    /// One more than the number of each word from `least`.
    Array {
        least: i64,
        numbers: Vec<u32>,
    },
    Hashed(Slots),
}

pub struct Keys {
    arity: usize,
    count: usize,
    expected: usize,
    words: Vec<i64>,
    lookup: Lookup,
    held: Held,
}

#[inline(always)]
fn hash_of(seed: u64, row: &[i64]) -> u32 {
    let mixed = row.iter().fold(seed, |hash, word| {
        let product = u128::from(hash ^ *word as u64) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    });
    (mixed.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// Slices would be compared by a call of the C library.
#[inline(always)]
fn are_same(one: &[i64], other: &[i64]) -> bool {
    one.iter().zip(other).all(|(a, b)| a == b)
}

static SEED: LazyLock<u64> = LazyLock::new(|| getrandom::u64().expect("the system has a source of randomness"));

impl Keys {
    pub fn new(arity: usize, held: Held) -> Self {
        let lookup =
            if arity == 1 { Lookup::Array { least: 0, numbers: Vec::new() } } else { Lookup::Hashed(Slots::default()) };
        Self { arity, count: 0, expected: 0, words: Vec::new(), lookup, held }
    }

    pub fn expecting(self, rows: usize) -> Self {
        Self { expected: rows, ..self }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn arity(&self) -> usize {
        self.arity
    }

    pub fn size(&self) -> usize {
        self.held.bytes()
    }

    /// Row after row.
    pub fn words(&self) -> &[i64] {
        &self.words
    }

    #[inline(always)]
    pub fn row(&self, number: usize) -> &[i64] {
        &self.words[number * self.arity..][..self.arity]
    }

    /// Also has the processor fetch the slots and the rows that will be compared.
    fn hashes(&self, slots: &Slots, rows: &[i64], count: usize) -> Vec<u32> {
        let (seed, arity) = (*SEED, self.arity);
        let hashes = Vec::from_iter((0..count).map(|row| hash_of(seed, &rows[row * arity..][..arity])));
        if self.count > SMALL {
            let firsts = Vec::from_iter(hashes.iter().map(|hash| slots.0[slots.start(*hash)]));
            let likely = |(slot, hash): (&u64, &u32)| {
                let number = if (slot >> 32) as u32 == *hash { (*slot as u32).saturating_sub(1) } else { 0 };
                self.words[number as usize * arity]
            };
            black_box(firsts.iter().zip(&hashes).map(likely).fold(0, |all, word| all ^ word));
        }
        hashes
    }

    /// The number of each row, or `ABSENT`.
    pub fn find(&self, rows: &[i64], count: usize) -> Vec<u32> {
        match &self.lookup {
            Lookup::Array { least, numbers } => {
                let number = |word: &i64| numbers.get(word.wrapping_sub(*least) as usize).copied().unwrap_or(0);
                rows.iter().map(|word| number(word).wrapping_sub(1)).collect()
            }
            Lookup::Hashed(slots) => {
                let number = |(place, hash)| {
                    let row = &rows[place * self.arity..][..self.arity];
                    slots.find(hash, |number| are_same(self.row(number as usize), row)).unwrap_or(ABSENT)
                };
                self.hashes(slots, rows, count).into_iter().enumerate().map(number).collect()
            }
        }
    }

    /// The number of each row. Those that are new get the next ones.
    pub fn add(&mut self, rows: &[i64], count: usize) -> Flow<Vec<u32>> {
        self.make_room(rows, count)?;
        let hashes =
            if let Lookup::Hashed(slots) = &self.lookup { self.hashes(slots, rows, count) } else { Vec::new() };
        let Self { arity, count: known, words, lookup, .. } = self;
        Ok(match lookup {
            Lookup::Array { least, numbers } => Vec::from_iter(rows.iter().map(|&word| {
                let number = &mut numbers[word.wrapping_sub(*least) as usize];
                if *number == 0 {
                    words.push(word);
                    *known += 1;
                    *number = *known as u32;
                }
                *number - 1
            })),
            Lookup::Hashed(slots) => Vec::from_iter(hashes.into_iter().enumerate().map(|(place, hash)| {
                let row = &rows[place * *arity..][..*arity];
                slots.find(hash, |number| are_same(&words[number as usize * *arity..][..*arity], row)).unwrap_or_else(
                    || {
                        words.extend(row.iter().copied());
                        *known += 1;
                        slots.insert(hash, *known as u32 - 1)
                    },
                )
            })),
        })
    }

    /// The places of the rows that were new.
    pub fn add_new(&mut self, rows: &[i64], count: usize) -> Flow<Vec<u32>> {
        let mut next = self.count as u32;
        let numbers = self.add(rows, count)?.into_iter().zip(0..);
        Ok(numbers
            .filter(|(number, _)| (*number == next).then(|| next += 1).is_some())
            .map(|(_, place)| place)
            .collect())
    }

    fn make_room(&mut self, rows: &[i64], count: usize) -> Flow {
        let entries = self.count + count;
        if entries >= 1 << 31 {
            return Err(Reason::Memory.into());
        }
        if let Lookup::Array { least, numbers } = &mut self.lookup {
            if rows.iter().all(|word| (word.wrapping_sub(*least) as usize) < numbers.len()) {
                return self.held.grow_to(8 * entries + 4 * numbers.len());
            }
            let ends = [*least, least.wrapping_add(numbers.len() as i64 - 1)];
            let all = || rows.iter().chain(ends.iter().filter(|_| !numbers.is_empty())).copied();
            let (low, high) = (all().min().unwrap_or_default(), all().max().unwrap_or_default());
            let (span, size) = (high.abs_diff(low) as usize, entries.max(self.expected));
            let for_index = (64 * self.expected).min(LONGEST_INDEX_ARRAY);
            if span <= (SPARSEST * size).min(LONGEST_SPARSE_ARRAY).max(4 * size).max(for_index) {
                // The side that grew is likely to grow again.
                let margin = (span / 4) as i64;
                let start = if low < *least || numbers.is_empty() { low.saturating_sub(margin) } else { low };
                let length = high.saturating_add(margin).abs_diff(start) as usize + 1;
                self.held.grow_to(8 * entries + 4 * length)?;
                let mut longer = vec![0; length];
                self.words.iter().zip(1..).for_each(|(word, number)| longer[word.abs_diff(start) as usize] = number);
                (*least, *numbers) = (start, longer);
                return Ok(());
            }
            let mut slots = Slots::default();
            slots.make_room(self.count);
            self.words.iter().zip(0..).for_each(|(word, number)| _ = slots.insert(hash_of(*SEED, &[*word]), number));
            self.lookup = Lookup::Hashed(slots);
        }
        if let Lookup::Hashed(slots) = &mut self.lookup {
            self.held.grow_to(8 * (entries * self.arity + slots.length_for(entries)))?;
            slots.make_room(entries);
        }
        Ok(())
    }
}
