//! Paused queries. A cursor names a search and one of its pages, so sending it again is harmless.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{Answers, Query};
use crate::guest::Dialect;
use crate::images::{Held, Indexed, Opened};
use crate::model::{Error, ErrorKind, Result};
use crate::project::Catalogue;
use crate::sandbox::Instance;

const MOST_SEARCHES: usize = 32;
const MOST_MEMORY: u64 = 4 << 30;
const IDLE_TIME: Duration = Duration::from_secs(30 * 60);
const REPLAYED_PAGES: usize = 16;

/// A view that waits for its next page, and all that it takes to get another one there.
pub struct Paused {
    pub view: Instance,
    /// `None` for a program that stands alone.
    pub basis: Option<Basis>,
    pub dialect: Dialect,
    /// Of the pages after the first.
    pub later_limits: Vec<u64>,
}

pub struct Basis {
    pub catalogue: Catalogue,
    pub held: Arc<Held>,
    pub indexed: Indexed,
}

pub fn split(opened: Opened) -> (Instance, Basis) {
    let indexed = opened.indexed();
    (opened.view, Basis { catalogue: opened.catalogue, held: opened.held, indexed })
}

pub struct Search {
    /// `None` once the search has ended.
    pub paused: Option<Paused>,
    pub query: Query,
    pub catalogue: Option<Catalogue>,
    /// The latest pages, oldest first, after the number of those before them.
    forgotten_pages: usize,
    pages: VecDeque<Result<Answers>>,
}

impl Search {
    pub fn next_page_number(&self) -> usize {
        self.forgotten_pages + self.pages.len()
    }

    pub fn earlier_page(&self, number: usize) -> Result<Answers> {
        let index = number.checked_sub(self.forgotten_pages);
        let page = index.and_then(|index| self.pages.get(index));
        page.cloned().unwrap_or_else(|| Err(expired()))
    }

    pub fn keep_page(&mut self, page: &Result<Answers>) {
        self.pages.push_back(page.clone());
        if self.pages.len() > REPLAYED_PAGES {
            self.pages.pop_front();
            self.forgotten_pages += 1;
        }
    }
}

struct Entry {
    id: u64,
    search: Arc<Mutex<Search>>,
    used: Instant,
    memory: u64,
}

/// Least recently used first.
#[derive(Default)]
pub struct Cursors(Mutex<Vec<Entry>>);

impl Cursors {
    /// Returns the cursor of the page that comes next.
    pub fn open(&self, paused: Paused, query: Query) -> String {
        let id = getrandom::u64().expect("the system has a source of randomness");
        let memory = paused.view.size() as u64;
        let catalogue = paused.basis.as_ref().map(|basis| basis.catalogue.clone());
        let search = Search { paused: Some(paused), query, catalogue, forgotten_pages: 0, pages: VecDeque::new() };
        self.0.lock().push(Entry { id, search: Arc::new(Mutex::new(search)), used: Instant::now(), memory });
        self.expire();
        cursor(id, 0)
    }

    pub fn find(&self, cursor: &str) -> Result<(u64, usize, Arc<Mutex<Search>>)> {
        let (id, page) = parse(cursor)?;
        self.expire();
        let mut entries = self.0.lock();
        let index = entries.iter().position(|entry| entry.id == id);
        let mut entry = entries.remove(index.ok_or_else(expired)?);
        entry.used = Instant::now();
        let search = entry.search.clone();
        entries.push(entry);
        Ok((id, page, search))
    }

    pub fn close(&self, cursor: &str) {
        if let Ok((id, _)) = parse(cursor) {
            self.0.lock().retain(|entry| entry.id != id);
        }
    }

    pub fn note_memory(&self, id: u64, memory: usize) {
        if let Some(entry) = self.0.lock().iter_mut().find(|entry| entry.id == id) {
            entry.memory = memory as u64;
        }
        self.expire();
    }

    pub fn expire(&self) {
        let mut entries = self.0.lock();
        while let Some(oldest) = entries.first() {
            let memory: u64 = entries.iter().map(|entry| entry.memory).sum();
            let crowded = entries.len() > MOST_SEARCHES || memory > MOST_MEMORY;
            if !crowded && oldest.used.elapsed() < IDLE_TIME {
                break;
            }
            entries.remove(0);
        }
    }
}

pub fn cursor(id: u64, page: usize) -> String {
    format!("{id:016x}.{page}")
}

pub fn parse(cursor: &str) -> Result<(u64, usize)> {
    let parts =
        cursor.split_once('.').and_then(|(id, page)| Some((u64::from_str_radix(id, 16).ok()?, page.parse().ok()?)));
    parts.ok_or_else(not_a_cursor)
}

pub fn not_a_cursor() -> Error {
    Error::invalid("That is not a cursor of this tool. Send the `cursor` of its reply unchanged.")
}

pub fn expired() -> Error {
    ErrorKind::NotFound.because(format!(
        "This cursor has expired: a server keeps the {MOST_SEARCHES} latest, for {} idle minutes, \
         and none past a restart. Run the goal again; offset(N, Goal) skips what you have seen.",
        IDLE_TIME.as_secs() / 60
    ))
}
