//! The memories that a call can reach, as they were at one moment.

use std::sync::Arc;

use super::{Home, Project, is_name};
use crate::model::{ErrorKind, Result};
use crate::store::{Head, Mount, Reader, Scope};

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
        at.map_or(Self::Now, Self::At)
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
}

impl Mounted {
    /// Whether a write has come since.
    pub fn has_moved(&self) -> Result<bool> {
        Ok(self.home.read(|reader| reader.head(&self.name, None))? != self.head)
    }
}

#[derive(Clone)]
pub struct Catalogue {
    /// The addressed one first.
    pub memories: Vec<Mounted>,
    /// In order of name.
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

    /// Rows never change but by an erasure, so all that was read until now belongs to this moment.
    pub fn must_be_unerased(&self) -> Result<()> {
        for scope in [Scope::Project, Scope::Global] {
            if let Some(memory) = self.memories.iter().find(|memory| memory.scope == scope)
                && memory.home.read(|reader| reader.erasures())?.count != memory.erasures
            {
                return Err(ErrorKind::Conflict
                    .because("The store has been purged or compacted meanwhile. Ask again from the start."));
            }
        }
        Ok(())
    }
}

impl Project {
    /// Each store is read in one transaction, so no call sees a state that never existed in it.
    pub fn catalogue(&self, addressed: &str, moment: Moment) -> Result<Catalogue> {
        let mut catalogue = self.home.read(|reader| {
            let mounts = self.mounts_in(reader)?;
            let scope =
                mounts.iter().find(|mount| mount.name == addressed).ok_or_else(|| self.not_mounted(addressed))?.scope;
            let mut mounted: Vec<String> = mounts.iter().map(|mount| mount.name.clone()).collect();
            mounted.sort();
            let mut unmounted = reader.memory_names()?;
            unmounted.retain(|name| is_name(name) && !mounted.contains(name));
            unmounted.sort();
            let mut catalogue =
                Catalogue { memories: Vec::new(), mounted, unmounted, is_past: false, unrecorded: None };
            let mut add = |reader: Reader, of: Scope| {
                let moment = if of == scope { moment } else { Moment::Now };
                self.add_memories(&mut catalogue, reader, (&mounts, of), addressed, moment)
            };
            add(reader, Scope::Project)?;
            if mounts.iter().any(|mount| mount.scope == Scope::Global) {
                self.home_of(Scope::Global)?.read(|reader| add(reader, Scope::Global))?;
            }
            Ok(catalogue)
        })?;
        catalogue.memories.sort_by_key(|memory| memory.name != addressed);
        Ok(catalogue)
    }

    fn add_memories(
        &self,
        catalogue: &mut Catalogue,
        reader: Reader,
        (mounts, scope): (&[Mount], Scope),
        addressed: &str,
        moment: Moment,
    ) -> Result<()> {
        let (mut revision, mut knowledge_at) = (None, None);
        if let Moment::At(name) | Moment::Pinned(name) = moment {
            let named = revision_named(reader, addressed, name)?;
            (revision, catalogue.is_past) = (Some(named), true);
            match (moment, reader.has_knowledge(named)?) {
                (Moment::At(_), true) => knowledge_at = revision,
                (Moment::At(_), false) => catalogue.unrecorded = revision,
                _ => {}
            }
        }
        let erasures = reader.erasures()?.count;
        for mount in mounts.iter().filter(|mount| mount.scope == scope) {
            let latest = reader.head(&mount.name, None)?;
            catalogue.memories.push(Mounted {
                name: mount.name.clone(),
                scope,
                home: self.home_of(scope)?.clone(),
                head: if revision.is_some() { reader.head(&mount.name, revision)? } else { latest },
                latest: latest.revision,
                knowledge_at,
                erasures,
            });
        }
        Ok(())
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
