//! A memory's past: its revisions, names for them, and going back.

use serde::Serialize;

use super::limits::check_label;
use super::{Workspace, Written};
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Reader, Revision, Snapshot};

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
            let [after, before, skipped] = match (cursor, since) {
                (Some(cursor), _) => parse_cursor(cursor)?,
                (None, Some(since)) => [self.revision_named(reader, since)?, u64::MAX, 0],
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
        self.writable_home()?.write(|writer| {
            let revision = writer.reader().latest_revision()?;
            let earlier = writer.reader().snapshot(&self.memory, name)?.filter(|&old| old != revision);
            writer.name_revision(&self.memory, name, revision)?;
            let moved =
                |old| format!("The snapshot {name} was at revision {old}, which can still be restored by number.");
            Ok(Written { revision, warnings: earlier.map(moved).into_iter().collect(), ..Written::default() })
        })
    }

    /// Goes back to a revision or a snapshot. That is a new revision, so it can be undone in turn.
    pub fn restore(&self, to: &str) -> Result<Written> {
        let outcome = self.revise("restore", &format!("to {to}"), |revision| {
            revision.restore(self.revision_named(revision.reader(), to)?)?;
            Ok(Vec::new())
        });
        Ok(outcome?.0)
    }

    /// Newest first.
    pub(crate) fn snapshots(&self) -> Result<Vec<Snapshot>> {
        self.read_store(|reader| reader.snapshots(&self.memory))
    }

    pub(super) fn revision_named(&self, reader: Reader, name: &str) -> Result<u64> {
        let latest = reader.latest_revision()?;
        let found = match name.trim().parse::<u64>() {
            Ok(number) => (number <= latest).then_some(number),
            Err(_) => reader.snapshot(&self.memory, name)?,
        };
        found.map_or_else(
            || {
                let snapshots = reader.snapshots(&self.memory)?.into_iter().map(|snapshot| snapshot.name);
                let snapshots = snapshots.reduce(|all, name| all + ", " + &name);
                Err(ErrorKind::NotFound.because(format!(
                    "There is no revision or snapshot `{name:.200}`. Revisions go from 0 to {latest}; \
                     this memory's snapshots are: {:.1000}.",
                    snapshots.as_deref().unwrap_or("none")
                )))
            },
            Ok,
        )
    }

    /// The store that has the addressed memory.
    pub(super) fn read_store<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.home_of(self.addressed()?.scope)?.read(work)
    }
}

fn parse_cursor(cursor: &str) -> Result<[u64; 3]> {
    let numbers: Option<Vec<u64>> = cursor.split('.').map(|number| number.parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(super::cursors::not_a_cursor)
}
