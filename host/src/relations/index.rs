//! The rows of a relation by the values of some columns, each list in the relation's order.

use std::ops::Range;

use super::allowance::{Flow, Held};
use super::keys::Keys;
use super::vectors::BATCH;

pub struct Index {
    keys: Keys,
    /// For each key, where its list starts in `rows`, and its length.
    lists: Vec<[u32; 2]>,
    /// Once the relation has grown: how long each list can get where it is.
    rooms: Vec<u32>,
    rows: Vec<u32>,
    indexed: u32,
    held: Held,
}

impl Index {
    pub fn new(columns: usize, rows: usize, held: Held) -> Self {
        let keys = Keys::new(columns, held.another()).expecting(rows);
        Self { keys, lists: Vec::new(), rooms: Vec::new(), rows: Vec::new(), indexed: 0, held }
    }

    pub fn size(&self) -> usize {
        self.keys.size() + self.held.bytes()
    }

    pub fn indexed(&self) -> u32 {
        self.indexed
    }

    /// For each of these keys, the part of `self.rows()` that has its rows within `wanted`.
    pub fn lists_of(&self, keys: &[i64], count: usize, wanted: &Range<u32>) -> Vec<[u32; 2]> {
        let list = |number: u32| self.lists.get(number as usize).copied().unwrap_or_default();
        let mut lists = Vec::from_iter(self.keys.find(keys, count).into_iter().map(list));
        if *wanted != (0..self.indexed) {
            for [start, length] in &mut lists {
                let rows = &self.rows[*start as usize..][..*length as usize];
                let place = |row: u32| if row == 0 { 0 } else { rows.partition_point(|other| *other < row) as u32 };
                let (first, end) = (place(wanted.start), place(wanted.end));
                (*start, *length) = (*start + first, end - first);
            }
        }
        lists
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// `keys_of` gives the keys of some rows, one after another.
    pub fn extend(&mut self, end: u32, mut keys_of: impl FnMut(Range<u32>) -> Flow<Vec<i64>>) -> Flow {
        let new = self.indexed..end;
        self.held.grow_to(4 * (self.rows.len() + new.len()))?;
        let mut numbers = Vec::with_capacity(new.len());
        for start in new.clone().step_by(BATCH) {
            let rows = start..end.min(start + BATCH as u32);
            numbers.extend(self.keys.add(&keys_of(rows.clone())?, rows.len())?);
        }
        self.lists.resize(self.keys.count(), [0, 0]);
        if self.indexed == 0 {
            self.lay_out(&numbers);
        } else {
            let unknown = self.lists[self.rooms.len()..].iter().map(|[_, length]| *length);
            self.rooms.extend(unknown);
        }
        for (row, number) in new.zip(numbers) {
            if self.indexed > 0 {
                self.make_room(number as usize);
            }
            let [start, length] = &mut self.lists[number as usize];
            self.rows[(*start + *length) as usize] = row;
            *length += 1;
        }
        self.indexed = end;
        self.held.grow_to(4 * (self.rows.len() + self.rooms.len()) + 8 * self.lists.len())
    }

    fn lay_out(&mut self, numbers: &[u32]) {
        numbers.iter().for_each(|number| self.lists[*number as usize][1] += 1);
        let mut end = 0;
        for [start, length] in &mut self.lists {
            *start = end;
            end += std::mem::take(length);
        }
        self.rows = vec![0; numbers.len()];
    }

    /// A list that is full moves to the end, with twice the room.
    fn make_room(&mut self, number: usize) {
        let ([start, length], room) = (&mut self.lists[number], &mut self.rooms[number]);
        if length == room {
            let (old, new) = (*start as usize..(*start + *length) as usize, self.rows.len());
            (*start, *room) = (new as u32, (2 * *room).max(1));
            self.rows.extend_from_within(old);
            self.rows.resize(new + *room as usize, 0);
        }
    }
}
