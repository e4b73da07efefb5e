//! Keeps one image of the mounted memories in step with the stores, and hands out views of it.
//!
//! The image is only a cache. While views of it live it must not change, so new views replay the
//! newer changes by themselves, until that has cost as much as copying the image would.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Workspace;
use super::knowledge::Knowledge;
use super::replay::{MemoryState, Mounted, Replay, stale};
use crate::error::{Error, ErrorKind, Result};
use crate::sandbox::{Folder, Image, Instance, Reach, Request, Sandbox, Watch};
use crate::store::{Changes, Head};

const COPIED_BYTES_PER_SECOND: f64 = 1e9;
/// An image that took longer than this to make is worth its space on disk.
const WORTH_CACHING: Duration = Duration::from_millis(250);

/// A view, and what it holds.
pub struct Opened {
    pub view: Instance,
    pub memories: Vec<Mounted>,
    addressed: usize,
}

impl Opened {
    pub fn addressed(&self) -> &Mounted {
        &self.memories[self.addressed]
    }

    /// After a write that the view itself has made too.
    pub fn advance_to(&mut self, head: Head) {
        self.memories[self.addressed].state.head = head;
    }
}

struct Loaded {
    image: Image,
    states: Vec<MemoryState>,
    /// Some memory is marked as unloadable, so any change may cure it.
    is_partial: bool,
    replaying: Duration,
    uncached: Duration,
}

pub struct Images {
    loaded: Arc<Mutex<Option<Loaded>>>,
    cache_name: String,
    chores: Mutex<Vec<JoinHandle<()>>>,
}

impl Images {
    pub fn for_project(folder: &Path) -> Self {
        let project = crc32fast::hash(folder.as_os_str().as_encoded_bytes());
        Self {
            loaded: Arc::default(),
            cache_name: format!("{}-project-{project:08x}.image", env!("HORNBOX_GUEST_ID")),
            chores: Mutex::default(),
        }
    }

    /// Builds the indexes that a view needed, and saves the image if that will save time.
    fn tend(&self, indexes: Vec<Value>, memory: usize) {
        let (slot, name) = (self.loaded.clone(), self.cache_name.clone());
        let chore = thread::spawn(move || {
            let mut slot = slot.lock();
            if !indexes.is_empty() {
                *slot = slot.take().and_then(|loaded| loaded.with_indexes(&indexes, memory).ok());
            }
            let Some(loaded) = slot.as_mut().filter(|loaded| loaded.is_worth_caching()) else {
                return;
            };
            loaded.uncached = Duration::ZERO;
            let (image, label) = (loaded.image.clone(), json!(loaded.states).to_string());
            drop(slot);
            image.write_cached(&name, &label);
        });
        let mut chores = self.chores.lock();
        chores.retain(|chore| !chore.is_finished());
        chores.push(chore);
    }

    fn read_cached(&self) -> Option<Loaded> {
        let (image, label) = Image::read_cached(Sandbox::shared().ok()?, &self.cache_name)?;
        Some(Loaded::new(image, serde_json::from_str(&label).ok()?))
    }
}

/// A command would otherwise end before its image is saved.
impl Drop for Images {
    fn drop(&mut self) {
        for chore in self.chores.get_mut().drain(..) {
            let _ = chore.join();
        }
    }
}

impl Loaded {
    fn new(image: Image, states: Vec<MemoryState>) -> Self {
        Self { image, states, is_partial: false, replaying: Duration::ZERO, uncached: Duration::ZERO }
    }

    fn is_worth_caching(&self) -> bool {
        !self.is_partial && self.uncached > WORTH_CACHING + self.copy_time()
    }

    fn copy_time(&self) -> Duration {
        Duration::from_secs_f64(self.image.size() as f64 / COPIED_BYTES_PER_SECOND)
    }

    fn with_indexes(mut self, indexes: &[Value], memory: usize) -> Result<Self> {
        let began = Instant::now();
        let settle = |instance: &mut Instance| settle(instance, json!({"indexes": indexes}));
        self.image = self.image.change(&nothing_but(memory), settle)?;
        self.uncached += began.elapsed();
        Ok(self)
    }
}

/// Our own code needs no folders.
fn nothing_but(memory: usize) -> Reach {
    Reach { folders: Vec::new(), memory }
}

pub fn settle(instance: &mut Instance, mut fields: Value) -> Result<()> {
    fields["op"] = "settle".into();
    instance.run(&Request::new(&fields), &Watch::default())?.finished().map(drop)
}

/// A view builds the indexes that its goal needs, and no others.
fn resume_collection(view: &mut Instance) -> Result<()> {
    settle(view, json!({"view": true}))
}

fn states(memories: &[Mounted]) -> Vec<MemoryState> {
    memories.iter().map(|memory| memory.state.clone()).collect()
}

/// For each memory, its changes; `None` for one that the image does not have yet.
type Plan = Vec<Option<Changes>>;

impl Workspace {
    /// A view of all mounted memories, as they are now or were at a revision or snapshot.
    pub(super) fn open_view(&self, at: Option<&str>, memory: usize) -> Result<Opened> {
        let images = &self.shared.images;
        let first = Sandbox::shared()?.first_image()?;
        let mut slot = images.loaded.lock();
        let mut memories = self.mounted()?;
        let addressed = memories.iter().position(|memory| memory.state.name == self.memory);
        let addressed = addressed.ok_or_else(|| self.not_mounted())?;

        let loaded = slot.take().or_else(|| images.read_cached());
        let loaded = slot.insert(self.brought_up_to_date(loaded, &first, &memories)?);
        if loaded.is_worth_caching() {
            images.tend(Vec::new(), self.shared.limits.memory);
        }
        if let Some(at) = at {
            let scope = memories[addressed].state.scope;
            let revision = self.home_of(scope)?.read(|reader| self.revision_named(reader, at))?;
            for memory in memories.iter_mut().filter(|memory| memory.state.scope == scope) {
                let name = &memory.state.name;
                memory.state.head = self.home_of(scope)?.read(|reader| reader.head(name, Some(revision)))?;
            }
        }

        let (image, from, is_partial) = (loaded.image.clone(), loaded.states.clone(), loaded.is_partial);
        drop(slot);
        let reach = Reach { folders: memories.iter().filter_map(folder).collect(), memory };
        let mut view = image.view(&reach)?;
        if from != states(&memories) {
            let began = Instant::now();
            let replayed =
                self.plan(&from, is_partial, &memories).and_then(|plan| self.replay(&mut view, &memories, &plan));
            if replayed.and_then(|()| resume_collection(&mut view)).is_err() {
                view = self.built(&first, &memories)?.image.view(&reach)?;
            }
            if let (Some(loaded), None) = (&mut *images.loaded.lock(), at) {
                loaded.replaying += began.elapsed();
            }
        }
        Ok(Opened { view, memories, addressed })
    }

    /// A view with no memory in it.
    pub(super) fn open_empty_view(&self) -> Result<Opened> {
        Ok(Opened {
            view: Sandbox::shared()?.first_image()?.view(&nothing_but(self.shared.limits.memory))?,
            memories: Vec::new(),
            addressed: 0,
        })
    }

    /// Takes the view of a large write as the image, rather than read all of it a second time.
    pub(super) fn adopt(&self, opened: &Opened, cost: Duration) {
        let Ok(image) = Image::capture(&opened.view) else {
            return;
        };
        let mut slot = self.shared.images.loaded.lock();
        let is_partial = slot.as_ref().is_none_or(|loaded| loaded.is_partial);
        *slot = Some(Loaded { uncached: cost, is_partial, ..Loaded::new(image, states(&opened.memories)) });
        self.shared.images.tend(Vec::new(), self.shared.limits.memory);
    }

    pub(super) fn build_indexes(&self, indexes: Vec<Value>) {
        if !indexes.is_empty() {
            self.shared.images.tend(indexes, self.shared.limits.memory);
        }
    }

    fn mounted(&self) -> Result<Vec<Mounted>> {
        let mut memories = Vec::new();
        for mount in self.mounts()? {
            let home = self.home_of(mount.scope)?;
            let (folder, knowledge) = match home.memory_folder(&mount.name) {
                Ok(folder) => {
                    let knowledge = self.shared.knowledge.of(&mount.name, folder.as_deref(), &self.shared.limits);
                    (folder, knowledge)
                }
                Err(link) => (None, Arc::new(Knowledge::failed(link))),
            };
            let state = MemoryState {
                head: home.read(|reader| reader.head(&mount.name, None))?,
                name: mount.name,
                scope: mount.scope,
                knowledge: knowledge.fingerprint,
            };
            memories.push(Mounted { state, folder, knowledge });
        }
        Ok(memories)
    }

    /// The result is still behind when views of it live and replaying is cheaper than a copy.
    fn brought_up_to_date(&self, loaded: Option<Loaded>, first: &Image, memories: &[Mounted]) -> Result<Loaded> {
        let Some(mut loaded) = loaded.filter(|loaded| loaded.image.size() <= self.shared.limits.memory) else {
            return self.built(first, memories);
        };
        if loaded.states == states(memories) {
            return Ok(loaded);
        }
        let began = Instant::now();
        let Ok(plan) = self.plan(&loaded.states, loaded.is_partial, memories) else {
            drop(loaded);
            return self.built(first, memories);
        };
        if loaded.image.is_shared() && loaded.replaying < loaded.copy_time() {
            loaded.replaying += began.elapsed();
            return Ok(loaded);
        }
        let changed = loaded.image.change(&nothing_but(self.shared.limits.memory), |instance| {
            self.replay(instance, memories, &plan)?;
            settle(instance, json!({}))
        });
        match changed {
            Ok(image) => Ok(Loaded {
                // Many small changes are quick to replay at the next start, however long they took here.
                uncached: loaded.uncached.max(began.elapsed()),
                ..Loaded::new(image, states(memories))
            }),
            Err(_) => self.built(first, memories),
        }
    }

    fn plan(&self, from: &[MemoryState], is_partial: bool, memories: &[Mounted]) -> Result<Plan> {
        let is_mounted = |old: &MemoryState| memories.iter().any(|memory| memory.state.name == old.name);
        if is_partial || !from.iter().all(is_mounted) {
            return Err(stale());
        }
        let changes_to = |new: &MemoryState| match from.iter().find(|old| old.name == new.name) {
            None => Ok(None),
            Some(old) if old == new => Ok(Some(Changes::new())),
            Some(old) if (old.scope, old.knowledge) != (new.scope, new.knowledge) => Err(stale()),
            Some(old) => self.home_of(new.scope)?.read(|reader| {
                let is_same_store = reader.head(&old.name, Some(old.head.revision))? == old.head;
                let changes = reader.changes(&new.name, old.head.revision, new.head.revision)?;
                (is_same_store && Replay::can_apply(&changes)).then_some(Some(changes)).ok_or_else(stale)
            }),
        };
        memories.iter().map(|memory| changes_to(&memory.state)).collect()
    }

    fn replay(&self, instance: &mut Instance, memories: &[Mounted], plan: &Plan) -> Result<()> {
        for (memory, changes) in memories.iter().zip(plan) {
            let mut replay = Replay { instance, memory };
            self.home_of(memory.state.scope)?.read(|reader| match changes {
                Some(changes) => replay.apply(reader, changes),
                None if memory.knowledge.error.is_some() => Err(stale()),
                None => replay.mount(true).and_then(|()| replay.load(reader)),
            })?;
        }
        Ok(())
    }

    /// A memory that cannot be loaded is marked so, and the others still answer.
    fn built(&self, first: &Image, memories: &[Mounted]) -> Result<Loaded> {
        let is_blank = |state: &MemoryState| state.head.revision == 0 && state.knowledge == 0;
        if matches!(memories, [only] if is_blank(&only.state)) {
            // Every write to it must copy the first image, so views gain nothing by replaying.
            let replaying = Duration::MAX / 2;
            return Ok(Loaded { replaying, ..Loaded::new(first.clone(), states(memories)) });
        }
        let began = Instant::now();
        let unloadable = memories.iter().enumerate();
        let mut unloadable: HashMap<usize, Error> =
            unloadable.filter_map(|(index, memory)| Some((index, memory.knowledge.error.clone()?))).collect();
        loop {
            let mut culprit = None;
            let image = first.clone().change(&nothing_but(self.shared.limits.memory), |instance| {
                for memory in memories {
                    Replay { instance, memory }.mount(false)?;
                }
                for (index, memory) in memories.iter().enumerate() {
                    let mut replay = Replay { instance, memory };
                    match unloadable.get(&index) {
                        Some(error) => replay.mark_unloadable(error)?,
                        None => {
                            culprit = Some(index);
                            self.home_of(memory.state.scope)?.read(|reader| replay.load(reader))?;
                        }
                    }
                }
                settle(instance, json!({"tidy": began.elapsed() > WORTH_CACHING}))
            });
            match (image, culprit) {
                (Ok(image), _) => {
                    return Ok(Loaded {
                        is_partial: !unloadable.is_empty(),
                        uncached: began.elapsed(),
                        ..Loaded::new(image, states(memories))
                    });
                }
                (Err(error), Some(index)) if error.kind != ErrorKind::Storage => {
                    unloadable.insert(index, cannot_load(&memories[index].state.name, &error));
                }
                (Err(error), _) => return Err(error),
            }
        }
    }
}

fn folder(memory: &Mounted) -> Option<Folder> {
    Some(Folder { host: memory.folder.clone()?, guest: format!("/memories/{}", memory.state.name) })
}

fn cannot_load(name: &str, error: &Error) -> Error {
    let cause = match error.kind {
        ErrorKind::MemoryLimit => "it does not fit in the sandbox's memory limit.",
        _ => &error.message,
    };
    error.kind.because(format!(
        "The memory {name} cannot be loaded: {cause} Its clauses are safe in the store; \
         `history`, `restore` and `forget` by source still work."
    ))
}
