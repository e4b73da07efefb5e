//! The last state that a memory had in common with its file. It has only hashes, and lies beside the store.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::ingest::{Item, Key, Sort};
use crate::model::Result;
use crate::project::{Home, Mounted, replace_file};
use crate::store::Head;

#[derive(Default, Serialize, Deserialize)]
pub struct Common {
    /// By this it is known to be of this very store.
    head: Head,
    pub file: Option<PathBuf>,
    /// The version of that file in git, at the time.
    pub staged: Option<String>,
    items: Vec<Held>,
    /// The contents that purges took away, which no sync may bring back.
    #[serde(default)]
    pub erased: HashSet<Key>,
}

/// Exports count from 1 after each sync. One may never have reached the file, so it cannot simply be the base.
#[derive(Serialize, Deserialize)]
struct Held {
    key: Key,
    /// The first export that had it, or 0 if the synced file did.
    since: u32,
    /// The first that no longer had it.
    until: Option<u32>,
}

fn keys_of(items: &[Item]) -> impl Iterator<Item = Key> {
    items.iter().filter(|item| item.sort != Sort::Aside).map(|item| item.key)
}

/// Git ignores it with the store.
fn place_of(project: &Home, memory: &str) -> PathBuf {
    project.folder.join(".hornbox").join(format!("store.db.{memory}.sync"))
}

impl Common {
    pub fn of(project: &Home, memory: &Mounted) -> Result<Option<Self>> {
        let bytes = std::fs::read(place_of(project, &memory.name)).unwrap_or_default();
        let Ok(common) = serde_json::from_slice::<Self>(&bytes) else { return Ok(None) };
        let head = memory.home.read(|reader| reader.head(&memory.name, Some(common.head.revision)))?;
        Ok((head == common.head).then_some(common))
    }

    pub fn keep(mut self, project: &Home, memory: &Mounted) -> Result<()> {
        self.head = memory.head;
        project.create()?;
        replace_file(&place_of(project, &memory.name), &mut &*serde_json::to_vec(&self).expect("it is plain data"))
    }

    pub fn synced(file: &[Item]) -> Self {
        Self { items: keys_of(file).map(|key| Held { key, since: 0, until: None }).collect(), ..Self::default() }
    }

    pub fn note_export(&mut self, items: &[Item]) {
        let number = 1 + self.items.iter().map(|held| held.until.unwrap_or(held.since)).max().unwrap_or_default();
        let open = self.items.iter().filter(|held| held.until.is_none());
        let since = HashMap::<Key, u32>::from_iter(open.map(|held| (held.key, held.since)));
        let exported = HashSet::<Key>::from_iter(keys_of(items));
        self.items.retain(|held| held.until.is_some() || !exported.contains(&held.key));
        self.items.iter_mut().for_each(|held| _ = held.until.get_or_insert(number));
        let held = |key| Held { key, since: since.get(&key).copied().unwrap_or(number), until: None };
        self.items.extend(keys_of(items).map(held));
    }

    /// The base is the last export of which the file shows a trace. Also returns what later exports changed:
    /// either that never reached the file, or somebody took it back there.
    pub fn base_for(&self, file: &[Item]) -> (Vec<Key>, HashSet<Key>) {
        let in_file = HashSet::<Key>::from_iter(keys_of(file));
        let synced = HashSet::<Key>::from_iter(self.items.iter().filter(|held| held.since == 0).map(|held| held.key));
        let trace = |held: &Held| match in_file.contains(&held.key) {
            true => Some(held.since).filter(|_| !synced.contains(&held.key)),
            false => held.until.filter(|_| held.since == 0),
        };
        let landed = self.items.iter().filter_map(trace).max().unwrap_or_default();
        let base = self.items.iter().filter(|held| held.since <= landed && held.until.is_none_or(|it| it > landed));
        let later = self.items.iter().filter(|held| held.until.unwrap_or(held.since) > landed);
        (base.map(|held| held.key).collect(), later.map(|held| held.key).collect())
    }
}
