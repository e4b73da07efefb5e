//! The memories that a call can reach, as they were at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Home, Identity, Project, denied, is_name};
use crate::model::{Error, ErrorKind, Result};
use crate::store::{Access, Head, Mount, Overview, Reader, Scope, Standing};

/// Starts a moment that a reply has given out, to be asked about again.
const PIN: &str = "pinned:";

#[derive(Clone, Copy)]
pub enum Moment<'a> {
    Now,
    /// A revision or a snapshot, with `knowledge.pl` as it was then.
    At(&'a str),
    /// A revision that was the present a moment ago, so `knowledge.pl` is as it is now.
    Pinned(&'a str),
}

impl<'a> Moment<'a> {
    pub fn of(at: Option<&'a str>) -> Self {
        at.map_or(Self::Now, |name| name.strip_prefix(PIN).map_or(Self::At(name), Self::Pinned))
    }
}

#[derive(Clone)]
pub struct Mounted {
    pub name: String,
    pub scope: Scope,
    pub home: Arc<Home>,
    pub head: Head,
    /// Its head of today, which says what predicates it has ever had.
    pub latest: u64,
    /// The revision whose record of `knowledge.pl` counts. `None` is the file itself.
    pub knowledge_at: Option<u64>,
    /// How many purges and compactions its store has had.
    pub erasures: u64,
    /// It is of the other store, and nothing says how it was at the moment that was asked for.
    pub unplaced: Option<Error>,
}

impl Mounted {
    /// As it is now. A shared store has only the record of `knowledge.pl` that came with its copy.
    pub(super) fn of(home: &Arc<Home>, (name, scope): (&str, Scope), standing: Standing, erasures: u64) -> Self {
        Self {
            name: name.to_owned(),
            scope,
            home: home.clone(),
            head: standing.head,
            latest: standing.head.revision,
            knowledge_at: home.shared().map(|_| if standing.ever_had_knowledge { i64::MAX as u64 } else { 0 }),
            erasures,
            unplaced: None,
        }
    }

    /// Whether a write has come since.
    pub fn has_moved(&self) -> Result<bool> {
        Ok(self.home.read(|reader| reader.head(&self.name, None))? != self.head)
    }
}

#[derive(Clone)]
pub struct Catalogue {
    /// Those that the caller may read, with the addressed one first.
    pub memories: Vec<Mounted>,
    /// The others. No view of the caller's may hold one.
    pub denied: Vec<Mounted>,
    /// The latest of the addressed memory's store, or the one that was asked for.
    pub revision: u64,
    /// In order of name, and the same for all callers, so that they can share images.
    pub mounted: Vec<String>,
    pub unmounted: Vec<String>,
    pub is_past: bool,
    /// The revision that was asked for, where that has no record of `knowledge.pl`.
    pub unrecorded: Option<u64>,
}

impl Catalogue {
    pub fn addressed(&self) -> &Mounted {
        &self.memories[0]
    }

    pub fn find(&self, name: &str) -> Option<&Mounted> {
        self.memories.iter().find(|memory| memory.name == name)
    }

    /// As an `at` that gives this very catalogue again.
    pub fn pin(&self) -> String {
        let others = self.memories.iter().filter(|memory| memory.scope != self.addressed().scope);
        format!("{PIN}{}+{}", self.revision, others.map(|memory| memory.head.revision).max().unwrap_or_default())
    }

    pub fn readable_by(mut self, identity: &Identity) -> Result<Self> {
        if !identity.may_read(&self.addressed().name) {
            return Err(denied(Access::Read, &self.addressed().name));
        }
        let all = self.memories.drain(..).chain(self.denied.drain(..));
        (self.memories, self.denied) = all.partition(|memory| identity.may_read(&memory.name));
        Ok(self)
    }

    /// Rows never change but by an erasure, so all that was read until now belongs to this moment.
    pub fn must_be_unerased(&self) -> Result<()> {
        for scope in [Scope::Project, Scope::Global] {
            if let Some(memory) = self.memories.iter().find(|memory| memory.scope == scope)
                && memory.home.overview()?.erasures != memory.erasures
            {
                return Err(ErrorKind::Conflict
                    .because("The store has been purged or compacted meanwhile. Ask again from the start."));
            }
        }
        Ok(())
    }
}

/// A store at a revision that has passed.
struct Past {
    revision: u64,
    has_knowledge: bool,
    memories: BTreeMap<String, Standing>,
}

impl Project {
    /// Each store is read in one transaction, so no call sees a state that never existed in it.
    pub fn catalogue(&self, addressed: &str, moment: Moment) -> Result<Catalogue> {
        let overview = self.home.overview()?;
        let mounts = self.mounts_in(&overview);
        let own = mounts.iter().find(|mount| mount.name == addressed && self.identity.may_read(addressed));
        let scope = own.ok_or_else(|| self.not_mounted(addressed))?.scope;
        let mut mounted = Vec::from_iter(mounts.iter().map(|mount| mount.name.clone()));
        mounted.sort();
        let unmounted =
            overview.memories.keys().filter(|name| is_name(name) && !mounted.contains(name)).cloned().collect();
        let (memories, denied) = Default::default();
        let mut catalogue =
            Catalogue { memories, denied, revision: 0, mounted, unmounted, is_past: false, unrecorded: None };
        for of in [Scope::Project, Scope::Global].into_iter().filter(|of| mounts.iter().any(|it| it.scope == *of)) {
            let home = self.home_of(of)?;
            let mut overview = if of == Scope::Project { overview.clone() } else { home.overview()? };
            let mut past = None;
            let mut span = None;
            if let Moment::At(name) | Moment::Pinned(name) = moment {
                let is_snapshot = || self.home_of(scope)?.read(|reader| reader.snapshot(addressed, name));
                let (name, other) = match split_moment(name) {
                    Some((own, other)) if is_snapshot()?.is_none() => (own, Some(other)),
                    _ => (name, None),
                };
                if of != scope && other.is_none() && matches!(moment, Moment::At(_)) {
                    span = Some(self.home_of(scope)?.read(|reader| span_of(reader, addressed, name))?);
                }
                (overview, past) = home.read(|reader| {
                    let begun = span.as_ref().map(|[start, _]| reader.revision_before(start)).transpose()?;
                    // What was compacted away matters only to a call that reaches it.
                    let horizon = reader.erasures()?.horizon;
                    let begun = begun.filter(|begun| *begun >= horizon);
                    let name =
                        if of == scope { Some(name.to_owned()) } else { other.or(begun).map(|it| it.to_string()) };
                    Ok((reader.overview()?.into(), name.map(|name| Past::of(reader, addressed, &name)).transpose()?))
                })?;
            }
            if of == scope {
                let latest = overview.memories.values().map(|memory| memory.head.revision).max().unwrap_or_default();
                catalogue.revision = past.as_ref().map_or(latest, |past| past.revision);
            }
            let own_mounts = mounts.iter().filter(|mount| mount.scope == of);
            own_mounts.for_each(|mount| catalogue.add((home, mount), &overview, past.as_ref(), moment));
            for memory in catalogue.memories.iter_mut().filter(|memory| memory.scope == of) {
                let Some([_, end]) = &span else { break };
                memory.unplaced = home.read(|reader| unplaced(reader, memory, (moment, end), past.is_some()))?;
            }
        }
        catalogue.memories.sort_by_key(|memory| memory.name != addressed);
        catalogue.readable_by(&self.identity)
    }
}

/// `5+12` is revision 5 of the addressed memory's store, with revision 12 of the other store.
fn split_moment(name: &str) -> Option<(&str, u64)> {
    name.rsplit_once('+').and_then(|(own, other)| Some((own, other.parse().ok()?)))
}

/// The first and the last time that a name may stand for. A revision lasts until the next one.
fn span_of(reader: Reader, memory: &str, name: &str) -> Result<[String; 2]> {
    let revision = revision_named(reader, memory, name)?;
    Ok(match reader.snapshots(memory)?.into_iter().find(|snapshot| snapshot.name == name) {
        Some(snapshot) => [snapshot.time.clone(), snapshot.time],
        None => reader.span_of(revision)?,
    })
}

/// Why a memory of the other store cannot be given as it was until `end`.
fn unplaced(reader: Reader, memory: &Mounted, (moment, end): (Moment, &str), is_kept: bool) -> Result<Option<Error>> {
    let (Moment::At(asked) | Moment::Pinned(asked)) = moment else { return Ok(None) };
    let last = reader.revision_until(&memory.name, end)?;
    let why = match () {
        () if !is_kept => "has been compacted since".to_owned(),
        () if last != memory.head.revision => {
            format!("changed meanwhile, from its revision {} to {last}", memory.head.revision)
        }
        () if memory.new_record(reader, &[])?.is_some() => {
            "has an edit of its knowledge.pl that no revision dates".to_owned()
        }
        () => return Ok(None),
    };
    Ok(Some(ErrorKind::Conflict.because(format!(
        "At `{asked}`, the state of the {} memory {} is not known: it {why}. Name one of its revisions after a +, \
         as in `at` \"{asked}+{}\".",
        memory.scope.word(),
        memory.name,
        if is_kept { last } else { memory.latest }
    ))))
}

impl Past {
    fn of(reader: Reader, memory: &str, name: &str) -> Result<Self> {
        let revision = revision_named(reader, memory, name)?;
        Ok(Self { revision, has_knowledge: reader.has_knowledge(revision)?, memories: reader.standings(revision)? })
    }
}

impl Catalogue {
    fn add(&mut self, (home, mount): (&Arc<Home>, &Mount), now: &Overview, past: Option<&Past>, moment: Moment) {
        let standing = |memories: &BTreeMap<String, Standing>| memories.get(&mount.name).copied().unwrap_or_default();
        let mut memory = Mounted::of(home, (&mount.name, mount.scope), standing(&now.memories), now.erasures);
        if let Some(past) = past {
            (memory.head, self.is_past) = (standing(&past.memories).head, true);
            match (moment, past.has_knowledge) {
                (Moment::At(_), true) => memory.knowledge_at = Some(past.revision),
                (Moment::At(_), false) => self.unrecorded = Some(past.revision),
                _ => {}
            }
        }
        self.memories.push(memory);
    }
}

pub fn revision_named(reader: Reader, memory: &str, name: &str) -> Result<u64> {
    let latest = reader.latest_revision()?;
    let found = match name.trim().parse::<u64>() {
        Ok(number) => (number <= latest).then_some(number),
        Err(_) => reader.snapshot(memory, name)?,
    };
    if let Some(revision) = found {
        let horizon = reader.erasures()?.horizon;
        if (1..horizon).contains(&revision) && !reader.is_named(revision)? {
            return Err(ErrorKind::NotFound.because(format!(
                "Revision {revision} is gone: `compact` kept only the revisions from {horizon} on, and the snapshots."
            )));
        }
        return Ok(revision);
    }
    let snapshots = reader.snapshots(memory)?.into_iter().map(|snapshot| snapshot.name);
    let snapshots = snapshots.reduce(|all, name| all + ", " + &name);
    Err(ErrorKind::NotFound.because(format!(
        "There is no revision or snapshot `{name:.200}`. Revisions go from 0 to {latest}; \
         this memory's snapshots are: {:.1000}.",
        snapshots.as_deref().unwrap_or("none")
    )))
}
