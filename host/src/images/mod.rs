//! From a catalogue to a view.
//!
//! An image holds the memories that a call uses, and is only a cache. While views of it live it must
//! not change, so new views replay the newer changes by themselves, until that has cost as much as
//! copying the image would.

mod building;
mod contents;
mod draft;
mod goal_files;
mod loading;
mod plan;
mod pool;
mod previews;
mod recorder;
mod sharing;
mod trying;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use building::{Builder, Built};
pub use contents::{Held, Part};
pub use draft::{Draft, Report};
pub use goal_files::{GoalFiles, PROGRAM_TREE};
use parking_lot::Mutex;
use plan::{Plan, Recipe};
use pool::{Entry, Key, Pool};
pub use previews::Preview;
pub use recorder::Area;
pub use trying::Tried;

use crate::guest::Index;
use crate::model::progress::Progress;
use crate::model::{Decimals, ErrorKind, Result};
use crate::project::{Catalogue, DEFAULT_MEMORY, KNOWLEDGE_FILE, Project, Seen, denied};
use crate::relations::Relations;
use crate::sandbox::{Cancel, Image, Instance, Reach, Sandbox, cache};
use crate::store::{Access, Contents, Digest, Source};
use crate::tables::Library;

const CANCEL_POLL: Duration = Duration::from_millis(20);

/// Who waits for an image.
#[derive(Clone, Default)]
pub struct Caller {
    pub cancel: Cancel,
    pub progress: Option<Progress>,
}

/// A view, and what it holds.
pub struct Opened {
    pub view: Instance,
    pub catalogue: Catalogue,
    pub held: Arc<Held>,
    key: Key,
}

/// What a call asks for.
pub struct Wanted<'a> {
    /// Reads the catalogue. That is done again after any wait, so that no image is ahead of it.
    pub catalogue: &'a dyn Fn() -> Result<Catalogue>,
    /// Memories besides the addressed one and those that its rules name, and any `Decimals` that the guest asked for.
    pub guests: &'a BTreeSet<String>,
    pub memory: usize,
    pub caller: &'a Caller,
}

pub struct Images {
    project: Arc<Project>,
    pool: Arc<Pool>,
    relations: Relations,
    /// For each memory, what its rules named when it was last in an image.
    names: Mutex<HashMap<String, BTreeSet<String>>>,
    /// The most that a call has seen, of the project's store and of the global one.
    erasures: [AtomicU64; 2],
}

/// An image that is right for the call, or a view that was made right.
enum Ready {
    Image(Image, Arc<Held>),
    View(Box<Instance>, Arc<Held>),
}

impl Images {
    pub fn of(project: Arc<Project>) -> Self {
        let stores = project.clone();
        Self {
            relations: Relations::over(Library::new(move |digest| stores.content(digest).map(Into::into))),
            pool: Arc::new(Pool::new(project.clone())),
            project,
            names: Mutex::default(),
            erasures: Default::default(),
        }
    }

    pub fn open(&self, wanted: &Wanted) -> Result<Opened> {
        loop {
            let mut catalogue = (wanted.catalogue)()?;
            if let Some(memory) = catalogue.denied.iter().find(|memory| wanted.guests.contains(&memory.name)) {
                return Err(denied(Access::Read, &memory.name));
            }
            self.drop_if_erased(&catalogue);
            let key = self.key(&catalogue, wanted.guests);
            let ready = match self.current(&key, &catalogue)? {
                Some(ready) => ready,
                None => {
                    let turn = self.pool.turn(&key);
                    let _turn = wait_for(&turn, &wanted.caller.cancel)?;
                    catalogue = (wanted.catalogue)()?;
                    if key != self.key(&catalogue, wanted.guests) {
                        continue;
                    }
                    let ready = self.current(&key, &catalogue)?;
                    let ready = ready.map_or_else(|| self.bring_up(&key, &catalogue, wanted), Ok);
                    catalogue.must_be_unerased().inspect_err(|_| self.pool.clear())?;
                    ready?
                }
            };
            let (Ready::Image(_, held) | Ready::View(_, held)) = &ready;
            if let Some(failure) = &held.addressed().failure {
                return Err(failure.clone());
            }
            self.note_names(held);
            if !self.key(&catalogue, wanted.guests).guests.is_subset(&key.guests) {
                continue;
            }
            if let Some(doubt) = held.parts.iter().find_map(|part| catalogue.find(&part.name)?.unplaced.clone()) {
                return Err(doubt);
            }
            let files = Arc::new(GoalFiles::new(Some(&catalogue), None));
            let (mut view, held) = match ready {
                Ready::Image(image, held) => (image.view(&Reach { files, memory: wanted.memory })?, held),
                Ready::View(mut view, held) => {
                    view.serve(files);
                    (*view, held)
                }
            };
            view.respond_with(self.relations.session(held.sources()));
            return Ok(Opened { view, catalogue, held, key });
        }
    }

    /// Gives it a new view, of an image that was captured from one of its own.
    pub fn renew(&self, opened: &mut Opened, image: &Image) -> Result<()> {
        let files = Arc::new(GoalFiles::new(Some(&opened.catalogue), None));
        opened.view = image.view(&Reach { files, memory: opened.view.memory_limit() })?;
        opened.view.respond_with(self.relations.session(opened.held.sources()));
        Ok(())
    }

    /// A view with no memory in it. It can read the tables among `sources`.
    pub fn open_empty(&self, sources: &[Source]) -> Result<Instance> {
        let files = Arc::new(GoalFiles::new(None, None));
        let mut view = Sandbox::shared()?.first_image()?.view(&Reach { files, memory: self.project.limits.memory })?;
        view.respond_with(self.relations.session(sources));
        Ok(view)
    }

    /// During `work`, views can read the tables among `contents` too.
    pub fn with_tables<T>(&self, contents: Contents, work: impl FnOnce() -> T) -> T {
        self.relations.tables.with_draft(contents, work)
    }

    pub fn table_content(&self, digest: &Digest) -> Result<bytes::Bytes> {
        self.relations.tables.content(digest)
    }

    pub fn drop_if_erased(&self, catalogue: &Catalogue) {
        for memory in &catalogue.memories {
            if self.erasures[memory.scope as usize].fetch_max(memory.erasures, Ordering::Relaxed) < memory.erasures {
                self.pool.clear();
                self.relations.close_all();
                // The purge has cleared only the cache of the machine that it ran on.
                if memory.home.shared().is_some() {
                    cache::clear_once(&memory.home.cache_name(), memory.erasures);
                }
            }
        }
    }

    fn note_names(&self, held: &Held) {
        let mut names = self.names.lock();
        for part in &held.parts {
            if names.get(&part.name) != Some(&part.names) {
                names.insert(part.name.clone(), part.names.clone());
            }
        }
    }

    /// The guests are the memories that are asked for, those that the rules name, and so on, as far as the
    /// caller may read them.
    fn key(&self, catalogue: &Catalogue, asked: &BTreeSet<String>) -> Key {
        let (names, addressed) = (self.names.lock(), &catalogue.addressed().name);
        let (mut guests, mut waiting) = (BTreeSet::new(), Vec::from_iter(asked.iter().chain([addressed])));
        while let Some(name) = waiting.pop() {
            if catalogue.find(name).is_some() && guests.insert(name.clone()) {
                waiting.extend(names.get(name).into_iter().flatten());
            }
        }
        guests.remove(addressed);
        Key {
            addressed: addressed.clone(),
            guests,
            is_past: catalogue.is_past,
            program_decimals: Decimals::among(asked),
        }
    }

    fn current(&self, key: &Key, catalogue: &Catalogue) -> Result<Option<Ready>> {
        for (found, held) in self.pool.within(key) {
            if (found.guests == key.guests || held.addressed().failure.is_some())
                && held.is_current(catalogue)?
                && let Some(image) = self.pool.using(&held, |entry| entry.image.clone())
            {
                return Ok(Some(Ready::Image(image, held)));
            }
        }
        Ok(None)
    }

    fn bring_up(&self, key: &Key, catalogue: &Catalogue, wanted: &Wanted) -> Result<Ready> {
        let first = Sandbox::shared()?.first_image()?;
        if let Some(held) = blank(catalogue)?.filter(|_| key.program_decimals.is_none()) {
            return Ok(self.keep(key, Built { image: first, held, report: Report::default(), cost: Duration::ZERO }));
        }
        let is_wanted = |name: &String| *name == key.addressed || key.guests.contains(name);
        let recipes = catalogue.memories.iter().filter(|memory| is_wanted(&memory.name)).map(Recipe::of);
        let recipes = recipes.collect::<Result<Vec<_>>>()?;
        for (found, held) in self.pool.within(key) {
            if let Some(plan) = Plan::from_image(&held, catalogue, &recipes)?
                && let Some(ready) = self.follow(key, (&found, &held), &plan, wanted)?
            {
                return Ok(ready);
            }
        }
        for (name, held) in self.pool.cached_within(key) {
            let Some(plan) = Plan::from_image(&held, catalogue, &recipes)? else { continue };
            let Some(image) = self.pool.read_cached(&name) else { continue };
            let builder = self.builder(&plan, wanted.caller);
            let built = match held.guests() == key.guests && held.is_current(catalogue)? {
                true => Some(Built { image, held, report: Report::default(), cost: Duration::ZERO }),
                false if plan.is_light() => builder.change_in_place(image),
                false => builder.build_on(&image)?,
            };
            if let Some(built) = built {
                return Ok(self.keep(key, built));
            }
        }
        let built = self
            .builder(&Plan::from_nothing(catalogue, &recipes, key.program_decimals), wanted.caller)
            .build_on(&first)?;
        Ok(self.keep(key, built.ok_or_else(|| crate::sandbox::garbled("a new image was stale"))?))
    }

    /// `None` when the image has gone, or the plan does not fit it after all.
    fn follow(
        &self,
        key: &Key,
        (found, held): (&Key, &Arc<Held>),
        plan: &Plan,
        wanted: &Wanted,
    ) -> Result<Option<Ready>> {
        let (began, is_own) = (Instant::now(), found == key);
        // Other calls wait for the same image, so not even a cancelled one stops a light plan.
        let nobody = Caller::default();
        let builder = self.builder(plan, if plan.is_light() { &nobody } else { wanted.caller });
        let is_for_view = |entry: &Entry| {
            (!is_own || key.is_past || entry.image.is_shared())
                && entry.replaying[usize::from(key.is_past)] < entry.copy_time()
        };
        if plan.is_light()
            && let Some(image) =
                self.pool.using(held, |entry| is_for_view(entry).then(|| entry.image.clone())).flatten()
        {
            let mut view = image.view(&Reach { files: Arc::new(GoalFiles::new(None, None)), memory: wanted.memory })?;
            let changed = builder.change_view(&mut view);
            self.pool.using(held, |entry| entry.replaying[usize::from(key.is_past)] += began.elapsed());
            return Ok(changed.map(|held| Ready::View(Box::new(view), Arc::new(held))));
        }
        let built = match plan.is_light() && is_own && !key.is_past {
            // Many small changes are quick to replay at the next start, however long they took here.
            true => self.pool.take(held).and_then(|entry| {
                let built = builder.change_in_place(entry.image)?;
                Some(Built { cost: built.cost.max(entry.uncached), ..built })
            }),
            false => match self.pool.using(held, |entry| entry.image.clone()) {
                Some(image) => builder.build_on(&image)?,
                None => None,
            },
        };
        Ok(built.map(|built| self.keep(key, built)))
    }

    fn builder<'a>(&'a self, plan: &'a Plan, caller: &'a Caller) -> Builder<'a> {
        Builder {
            plan,
            limits: &self.project.limits,
            memory: self.project.limits.memory,
            caller,
            relations: &self.relations,
        }
    }

    fn keep(&self, key: &Key, built: Built) -> Ready {
        let entry = Entry::new(key.clone(), built);
        let ready = Ready::Image(entry.image.clone(), entry.held.clone());
        self.pool.put(entry);
        ready
    }

    /// An index that was built in a view dies with it.
    pub fn build_indexes(&self, opened: &Indexed, indexes: Vec<Index>) {
        if !indexes.is_empty() {
            self.pool.build_indexes(opened.0.clone(), indexes);
        }
    }
}

/// Names the image of a view, after the view itself has gone its own way.
#[derive(Clone)]
pub struct Indexed(Key);

impl Opened {
    pub fn indexed(&self) -> Indexed {
        Indexed(self.key.clone())
    }

    pub fn guests(&self) -> &BTreeSet<String> {
        &self.key.guests
    }
}

impl Drop for Images {
    fn drop(&mut self) {
        self.pool.finish_chores();
    }
}

/// The first image is that of a project with nothing in it.
fn blank(catalogue: &Catalogue) -> Result<Option<Held>> {
    let memory = catalogue.addressed();
    let mut part = Part::empty(memory);
    part.own_seen.insert(KNOWLEDGE_FILE.to_owned(), Seen::Missing);
    let held = Held {
        parts: vec![part],
        mounted: vec![DEFAULT_MEMORY.to_owned()],
        unmounted: Vec::new(),
        program_decimals: None,
    };
    Ok(held.is_current(catalogue)?.then_some(held))
}

fn wait_for<'a>(turn: &'a Mutex<()>, cancel: &Cancel) -> Result<parking_lot::MutexGuard<'a, ()>> {
    loop {
        if let Some(guard) = turn.try_lock_for(CANCEL_POLL) {
            return Ok(guard);
        }
        if cancel.is_cancelled() {
            return Err(ErrorKind::Cancelled.because("The call was cancelled before it began."));
        }
    }
}
