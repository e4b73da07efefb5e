//! Paused queries. A cursor names a search and a position in it, so sending it again is harmless.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::query::{Answers, Query};
use crate::guest::Dialect;
use crate::images::{Held, Indexed, Opened};
use crate::model::{Answer, Error, ErrorKind, Result};
use crate::project::Catalogue;
use crate::sandbox::Instance;

const MOST_SEARCHES: usize = 32;
const MOST_MEMORY: u64 = 4 << 30;
const IDLE_TIME: Duration = Duration::from_secs(30 * 60);
const REPLAYED_PAGES: usize = 16;

/// How many answers have been given, and their checksum, by which a second run shows that it gives the same.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position {
    pub given: u64,
    sum: u32,
}

impl Position {
    pub fn after(self, answers: &[Answer]) -> Self {
        let mut sum = crc32fast::Hasher::new_with_initial(self.sum);
        answers.iter().for_each(|answer| sum.update(serde_json::json!(answer).to_string().as_bytes()));
        Self { given: self.given + answers.len() as u64, sum: sum.finalize() }
    }

    pub fn cursor(self, id: u64) -> String {
        format!("{}.{:08x}", cursor(id, self.given as usize), self.sum)
    }

    pub fn of_cursor(cursor: &str) -> Result<(u64, Self)> {
        let (start, sum) = cursor.rsplit_once('.').ok_or_else(not_a_cursor)?;
        let ((id, given), sum) = (parse(start)?, u32::from_str_radix(sum, 16).map_err(|_| not_a_cursor())?);
        Ok((id, Self { given: given as u64, sum }))
    }
}

/// A view that waits for its next page.
pub struct Paused {
    pub view: Instance,
    pub position: Position,
    pub indexed: Option<Indexed>,
}

/// A goal, and all that it takes to run it again as of the same moment.
#[derive(Default)]
pub struct Search {
    pub query: Query,
    pub dialect: Dialect,
    /// `None` for a program that stands alone.
    pub catalogue: Option<Catalogue>,
    /// What its latest view in this process held.
    pub held: Option<Arc<Held>>,
    pub paused: Option<Paused>,
    /// The latest pages, oldest first, each with its start.
    pub pages: VecDeque<(Position, Result<Answers>)>,
}

impl Search {
    pub fn pause(&mut self, opened: Opened, position: Position) {
        let indexed = Some(opened.indexed());
        (self.paused, self.held) = (Some(Paused { view: opened.view, position, indexed }), Some(opened.held));
    }

    pub fn earlier_page(&self, start: Position) -> Option<Result<Answers>> {
        let is_next = self.paused.as_ref().is_some_and(|paused| paused.position == start);
        self.pages.iter().find(|(known, _)| *known == start && !is_next).map(|(_, page)| page.clone())
    }

    pub fn keep_page(&mut self, start: Position, page: &Result<Answers>) {
        self.pages.push_back((start, page.clone()));
        if self.pages.len() > REPLAYED_PAGES {
            self.pages.pop_front();
        }
    }

    pub fn memory(&self) -> u64 {
        self.paused.as_ref().map_or(0, |paused| paused.view.size() as u64)
    }
}

struct Entry {
    id: u64,
    owner: Option<String>,
    search: Arc<Mutex<Search>>,
    used: Instant,
    memory: u64,
}

/// Least recently used first.
#[derive(Default)]
pub struct Cursors(Mutex<Vec<Entry>>);

impl Cursors {
    pub fn keep(&self, id: u64, owner: Option<&str>, search: Search) -> Arc<Mutex<Search>> {
        let (memory, search) = (search.memory(), Arc::new(Mutex::new(search)));
        self.0.lock().push(Entry {
            id,
            owner: owner.map(str::to_owned),
            search: search.clone(),
            used: Instant::now(),
            memory,
        });
        self.expire();
        search
    }

    pub fn find(&self, id: u64, owner: Option<&str>) -> Option<Arc<Mutex<Search>>> {
        self.expire();
        let mut entries = self.0.lock();
        let position = entries.iter().position(|entry| entry.id == id && entry.owner.as_deref() == owner)?;
        entries[position..].rotate_left(1);
        let entry = entries.last_mut()?;
        entry.used = Instant::now();
        Some(entry.search.clone())
    }

    pub fn close(&self, id: u64) {
        self.0.lock().retain(|entry| entry.id != id);
    }

    pub fn note_memory(&self, id: u64, memory: u64) {
        if let Some(entry) = self.0.lock().iter_mut().find(|entry| entry.id == id) {
            entry.memory = memory;
        }
        self.expire();
    }

    fn expire(&self) {
        let mut entries = self.0.lock();
        entries.retain(|entry| entry.used.elapsed() < IDLE_TIME);
        while entries.len() > MOST_SEARCHES || entries.iter().map(|entry| entry.memory).sum::<u64>() > MOST_MEMORY {
            let oldest = oldest_of_greediest(&Vec::from_iter(entries.iter().map(|entry| &entry.owner)));
            entries.remove(oldest);
        }
    }
}

/// The position of the first that belongs to whoever has the most, so that nobody pushes out another's.
pub fn oldest_of_greediest(owners: &[&Option<String>]) -> usize {
    let count = |position: &usize| owners.iter().filter(|owner| **owner == owners[*position]).count();
    (0..owners.len()).rev().max_by_key(count).unwrap_or_default()
}

pub fn new_id() -> u64 {
    getrandom::u64().expect("the system has a source of randomness")
}

pub fn cursor(id: u64, start: usize) -> String {
    format!("{id:016x}.{start}")
}

pub fn parse(cursor: &str) -> Result<(u64, usize)> {
    let parts =
        cursor.split_once('.').and_then(|(id, start)| Some((u64::from_str_radix(id, 16).ok()?, start.parse().ok()?)));
    parts.ok_or_else(not_a_cursor)
}

pub fn not_a_cursor() -> Error {
    Error::invalid("That is not a cursor of this tool. Send the `cursor` of its reply unchanged.")
}

pub fn expired() -> Error {
    ErrorKind::NotFound.because(format!(
        "This cursor has expired, or is another caller's. Unless its store is shared, a server keeps the {MOST_SEARCHES} \
         latest, for {} idle minutes, and none past a restart. Run the goal again; offset(N, Goal) skips what you have seen.",
        IDLE_TIME.as_secs() / 60
    ))
}
