//! The images that a process keeps, in memory and in the cache.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;

use super::Held;
use super::building::{Built, with_indexes};
use crate::guest::Index;
use crate::model::Decimals;
use crate::project::Project;
use crate::sandbox::{Image, Sandbox, cache};

const COPIED_BYTES_PER_SECOND: f64 = 1e9;
/// An image that took longer than this to make is worth its space on disk.
const WORTH_CACHING: Duration = Duration::from_millis(250);
/// Each holds a descriptor.
const MOST_IMAGES: usize = 48;
/// For one addressed memory. The earlier ones serve `at`, and a source that is loaded again.
const MOST_PAST: usize = 2;
const MOST_CACHED: usize = 4;

/// Which memories an image has.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub addressed: String,
    pub guests: BTreeSet<String>,
    pub is_past: bool,
    pub program_decimals: Option<Decimals>,
}

pub struct Entry {
    pub key: Key,
    pub image: Image,
    pub held: Arc<Held>,
    /// What views have spent on changes that the image lacks, for the present and for the past.
    pub replaying: [Duration; 2],
    /// What it would cost to make again from the cache.
    pub uncached: Duration,
}

impl Entry {
    pub fn new(key: Key, built: Built) -> Self {
        Self {
            key,
            image: built.image,
            held: Arc::new(built.held),
            replaying: Default::default(),
            uncached: built.cost,
        }
    }

    pub fn copy_time(&self) -> Duration {
        Duration::from_secs_f64(self.image.size() as f64 / COPIED_BYTES_PER_SECOND)
    }

    fn is_worth_caching(&self) -> bool {
        self.held.is_reproducible() && self.uncached > WORTH_CACHING + self.copy_time()
    }
}

pub struct Pool {
    /// Least recently used first.
    entries: Mutex<Vec<Entry>>,
    turns: Mutex<HashMap<Key, Arc<Mutex<()>>>>,
    chores: Mutex<Vec<JoinHandle<()>>>,
    project: Arc<Project>,
    memory_limit: usize,
}

impl Pool {
    pub fn new(project: Arc<Project>) -> Self {
        let memory_limit = project.limits.memory;
        Self { entries: Mutex::default(), turns: Mutex::default(), chores: Mutex::default(), project, memory_limit }
    }

    /// Held by whoever makes or changes the images of this key, so that other keys need not wait.
    pub fn turn(&self, key: &Key) -> Arc<Mutex<()>> {
        let mut turns = self.turns.lock();
        turns.retain(|_, turn| Arc::strong_count(turn) > 1);
        turns.entry(key.clone()).or_default().clone()
    }

    /// Those that have no memory but these, with the most memories and the latest first.
    pub fn within(&self, key: &Key) -> Vec<(Key, Arc<Held>)> {
        let entries = self.entries.lock();
        let is_within = |Entry { key: own, .. }: &&Entry| {
            (&own.addressed, own.program_decimals) == (&key.addressed, key.program_decimals)
                && own.guests.is_subset(&key.guests)
        };
        let mut found: Vec<_> =
            entries.iter().rev().filter(is_within).map(|entry| (entry.key.clone(), entry.held.clone())).collect();
        found.sort_by_key(|(found, _)| (usize::MAX - found.guests.len(), found.is_past != key.is_past));
        found
    }

    /// `None` when the image has gone meanwhile.
    pub fn using<T>(&self, held: &Arc<Held>, work: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        let mut entries = self.entries.lock();
        let position = entries.iter().position(|entry| Arc::ptr_eq(&entry.held, held))?;
        entries[position..].rotate_left(1);
        entries.last_mut().map(work)
    }

    pub fn take(&self, held: &Arc<Held>) -> Option<Entry> {
        self.entries.lock().extract_if(.., |entry| Arc::ptr_eq(&entry.held, held)).next()
    }

    pub fn put(&self, mut entry: Entry) {
        if entry.is_worth_caching() {
            entry.uncached = Duration::ZERO;
            self.save(entry.image.clone(), &entry.held);
        }
        let mut entries = self.entries.lock();
        let mut rivals = entries.iter().filter(|other| other.key == entry.key).count();
        let most_rivals = if entry.key.is_past { MOST_PAST - 1 } else { 0 };
        let is_spare = |other: &mut Entry| {
            let is_spare = other.key == entry.key && rivals > most_rivals;
            rivals -= usize::from(is_spare);
            is_spare
        };
        // Dropped after the lock, since unmapping a large one takes a while.
        let mut dropped: Vec<Entry> = entries.extract_if(.., is_spare).collect();
        entries.push(entry);
        let size = |entries: &[Entry]| entries.iter().map(|entry| entry.image.size()).sum::<usize>();
        while entries.len() > MOST_IMAGES || entries.len() > 2 && size(&entries) > 2 * self.memory_limit {
            dropped.push(entries.remove(0));
        }
        drop(entries);
    }

    /// The new image holds the same memories. Nothing happens if a write has moved the old one on.
    pub fn replace_image(&self, held: &Arc<Held>, image: Image, cost: Duration) {
        let Some(key) = self.using(held, |entry| entry.key.clone()) else { return };
        let turn = self.turn(&key);
        let _turn = turn.lock();
        if let Some(entry) = self.take(held) {
            self.put(Entry { image, uncached: entry.uncached + cost, ..entry });
        }
    }

    /// The next call gets an image of its own moment, and no view that has replayed the changes.
    pub fn stop_replaying(&self, key: &Key) {
        for (_, held) in self.within(key) {
            self.using(&held, |entry| entry.replaying[usize::from(key.is_past)] = entry.copy_time());
        }
    }

    /// Builds in the image the indexes that one of its views needed.
    pub fn build_indexes(self: &Arc<Self>, key: Key, indexes: Vec<Index>) {
        let pool = self.clone();
        self.begin_chore(move || {
            let turn = pool.turn(&key);
            let _turn = turn.lock();
            let own = pool.within(&key).into_iter().find(|(found, _)| *found == key);
            let Some(mut entry) = own.and_then(|(_, held)| pool.take(&held)) else { return };
            let began = std::time::Instant::now();
            if let Ok(image) = with_indexes(entry.image, &indexes, pool.memory_limit) {
                entry.image = image;
                entry.uncached += began.elapsed();
                pool.put(entry);
            }
        });
    }

    fn prefix(&self, addressed: &str) -> String {
        format!("{}-{}-{addressed}-", env!("HORNBOX_GUEST_ID"), self.project.home.cache_name())
    }

    fn save(&self, image: Image, held: &Arc<Held>) {
        let (prefix, label) = (self.prefix(&held.addressed().name), serde_json::json!(**held).to_string());
        let (project, held) = (self.project.clone(), held.clone());
        self.begin_chore(move || {
            let name = format!("{prefix}{:08x}.image", crc32fast::hash(label.as_bytes()));
            image.write_cached(&name, &label);
            // A purge may have cleared the cache while this was written.
            if !held.is_still_stored(&project).unwrap_or(false) {
                cache::remove(&name);
            }
            cache::names_starting(&prefix).iter().skip(MOST_CACHED).for_each(|name| cache::remove(name));
        });
    }

    pub fn clear(&self) {
        drop(std::mem::take(&mut *self.entries.lock()));
    }

    /// As `within`, for the cache, with the name of each file.
    pub fn cached_within(&self, key: &Key) -> Vec<(String, Held)> {
        let labelled = |name: String| {
            let held: Held = serde_json::from_str(&Image::cached_label(&name)?).ok()?;
            (!held.parts.is_empty()
                && held.program_decimals == key.program_decimals
                && held.guests().is_subset(&key.guests))
            .then_some((name, held))
        };
        let mut found: Vec<_> =
            cache::names_starting(&self.prefix(&key.addressed)).into_iter().filter_map(labelled).collect();
        found.sort_by_key(|(_, held)| std::cmp::Reverse((held.parts.len(), held.addressed().head.revision)));
        found
    }

    pub fn read_cached(&self, name: &str) -> Option<Image> {
        Image::read_cached(Sandbox::shared().ok()?, name).filter(|image| image.size() <= self.memory_limit)
    }

    pub fn begin_chore(&self, chore: impl FnOnce() + Send + 'static) {
        let mut chores = self.chores.lock();
        chores.retain(|chore| !chore.is_finished());
        chores.push(thread::spawn(chore));
    }

    /// A command would otherwise end before its image is saved.
    pub fn finish_chores(&self) {
        while let Some(chore) = { self.chores.lock().pop() } {
            let _ = chore.join();
        }
    }
}
