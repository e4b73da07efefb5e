//! A memory's past: its revisions, names for them, and going back.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::asking::Workspace;
use crate::model::{Error, Result, WarningCode};
use crate::project::{Moment, check_label, revision_named};
use crate::store::{Edit, NewRevision, Revision, Scope, Snapshot};
use crate::writing::record_knowledge;
use crate::writing::{Proposal, Written};

const REVISIONS_ON_A_PAGE: usize = 50;
const SNAPSHOTS_ON_A_PAGE: usize = 50;

/// One page of a memory's history, newest first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct History {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revisions: Vec<Revision>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub snapshots: Vec<Snapshot>,
    /// Gives the next page, when there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
}

impl Workspace {
    /// The revisions after `since`, which is a revision or a snapshot; or the page of a `cursor`.
    pub fn history(&self, since: Option<&str>, cursor: Option<&str>) -> Result<History> {
        self.read_store(|reader| {
            self.note_revision(reader.latest_revision()?);
            let [after, before, skipped] = match (cursor, since) {
                (Some(cursor), _) => parse_cursor(cursor)?,
                (None, Some(since)) => [revision_named(reader, &self.memory, since)?, u64::MAX, 0],
                (None, None) => [0, u64::MAX, 0],
            };
            let mut revisions = reader.revisions(&self.memory, after, before, REVISIONS_ON_A_PAGE + 1)?;
            let snapshots = reader.snapshots(&self.memory)?.into_iter().skip(skipped as usize);
            let mut snapshots: Vec<_> = snapshots.take(SNAPSHOTS_ON_A_PAGE + 1).collect();
            let more = revisions.len() > REVISIONS_ON_A_PAGE || snapshots.len() > SNAPSHOTS_ON_A_PAGE;
            revisions.truncate(REVISIONS_ON_A_PAGE);
            snapshots.truncate(SNAPSHOTS_ON_A_PAGE);
            let oldest = revisions.last().map_or(0, |revision| revision.revision);
            Ok(History {
                cursor: more.then(|| format!("{after}.{oldest}.{}", skipped + snapshots.len() as u64)),
                revisions,
                snapshots,
            })
        })
    }

    /// Names the present revision. A name that is in use moves, with a warning that says from where.
    pub fn snapshot(&self, name: &str) -> Result<Written> {
        check_label("name", name)?;
        if name.trim().parse::<u64>().is_ok() {
            return Err(Error::invalid("A snapshot's name cannot be a number, which would mean a revision."));
        }
        let (home, catalogue) = (self.project().writable_home(&self.memory)?, self.catalogue(Moment::Now)?);
        home.write(|writer| {
            let mut edited = NewRevision::begin(writer, &self.memory)?;
            edited.changed = record_knowledge(&edited, &catalogue, &BTreeMap::new())?;
            edited.finish("knowledge", "knowledge.pl as it is now", &self.identity().name)?;
            let revision = writer.reader().latest_revision()?;
            let earlier = writer.reader().snapshot(&self.memory, name)?.filter(|&old| old != revision);
            writer.name_revision(&self.memory, name, revision)?;
            let moved =
                |old| format!("The snapshot {name} was at revision {old}, which can still be restored by number.");
            Ok(Written {
                revision,
                warnings: earlier.map(moved).map(|text| WarningCode::Advice.saying(text)).into_iter().collect(),
                ..Written::default()
            })
        })
    }

    /// Goes back to a revision or a snapshot. That is a new revision, so it can be undone in turn.
    pub fn restore(&self, to: &str) -> Result<Written> {
        let mut revision = 0;
        let mut written = self.revise("restore", || {
            let catalogue = self.catalogue(Moment::Now)?;
            revision = self.read_store(|reader| revision_named(reader, &self.memory, to))?;
            let mut proposal = Proposal::new(catalogue, &format!("to {to}"), vec![Edit::Restore(revision)]);
            proposal.is_safe = true;
            Ok(proposal)
        })?;
        let was_edited = self.read_store(|reader| {
            let [then, now] = [revision, written.revision].map(|at| reader.knowledge(&self.memory, at));
            Ok(reader.has_knowledge(revision)? && then? != now?)
        });
        if was_edited.unwrap_or_default() {
            written.warnings.push(WarningCode::Advice.saying(format!(
                "knowledge.pl was different at revision {revision}. Hornbox never rewrites it, so it stays as it is today."
            )));
        }
        Ok(written)
    }

    /// Takes back one revision, and keeps the later ones.
    pub(crate) fn undo(&self, revision: &str) -> Result<Written> {
        self.revise("restore", || {
            let catalogue = self.catalogue(Moment::Now)?;
            let revision = self.read_store(|reader| revision_named(reader, &self.memory, revision))?;
            let change = self.changing(&catalogue).undo(revision)?;
            let mut proposal = Proposal::of_sources(catalogue, &format!("undo {revision}"), change);
            proposal.is_safe = false;
            Ok(proposal)
        })
    }

    /// Drops the history of a whole store before a revision, but for its snapshots. Returns how many revisions went.
    pub(crate) fn compact(&self, scope: Scope, before: &str) -> Result<u64> {
        let home = self.project().home_of(scope)?;
        home.read(|reader| reader.memory_names())?
            .iter()
            .try_for_each(|name| self.project().must_allow_changes_to(name))?;
        if home.read(|reader| revision_named(reader, &self.memory, before))? == 0 {
            return Ok(0);
        }
        let dropped = home.write(|writer| writer.compact(revision_named(writer.reader(), &self.memory, before)?))?;
        home.scrub().map(|()| dropped)
    }

    /// Copies a store to one file, while others may be writing to it.
    pub(crate) fn back_up(&self, scope: Scope, target: &Path) -> Result<()> {
        self.project().home_of(scope)?.back_up(target)
    }
}

fn parse_cursor(cursor: &str) -> Result<[u64; 3]> {
    let numbers: Option<Vec<u64>> = cursor.split('.').map(|number| number.parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(crate::paging::cursors::not_a_cursor)
}
