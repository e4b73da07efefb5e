//! What a cursor asks, kept in a shared store so that any replica can give its next page.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::guest::Values;
use crate::model::Result;
use crate::paging::Query;
use crate::project::{Catalogue, Moment};

const KEPT_FOR: Duration = Duration::from_secs(12 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Note {
    owner: Option<String>,
    memory: String,
    /// Each is a revision, and whether it was asked for as the past.
    moments: Vec<(u64, bool)>,
    erasures: u64,
    goal: String,
    program: Option<String>,
    without: Option<String>,
    now: Option<String>,
    values: Values,
    limit: Option<u64>,
    timeout: Option<Duration>,
}

fn name(id: u64) -> String {
    format!("cursor {id:016x}")
}

impl Workspace {
    pub(crate) fn hand_over(&self, id: u64, catalogues: &[Catalogue], query: &Query) -> Result<()> {
        let Some(store) = self.project().home.shared() else { return Ok(()) };
        let Query { goal, program, without, now, values, limit, timeout, .. } = query.clone();
        let note = Note {
            owner: self.identity().member().map(str::to_owned),
            memory: self.memory.clone(),
            moments: catalogues.iter().map(|catalogue| (catalogue.revision, catalogue.is_past)).collect(),
            erasures: catalogues[0].addressed().erasures,
            goal,
            program,
            without,
            now,
            values,
            limit,
            timeout,
        };
        store.leave_note(&name(id), &serde_json::json!(note).to_string(), KEPT_FOR).map(drop)
    }

    /// With the caller's rights of now. `None` for a cursor that is gone, is another's, or is not of `N` moments.
    pub(crate) fn take_over<const N: usize>(&self, id: u64) -> Result<Option<([Catalogue; N], Query)>> {
        let text = self.project().home.shared().map(|store| store.note(&name(id))).transpose()?.flatten();
        let note = text.and_then(|text| serde_json::from_str::<Note>(&text).ok());
        let Some(note) = note.filter(|note| note.owner.as_deref() == self.identity().member()) else { return Ok(None) };
        let catalogue = |(revision, is_past): &(u64, bool)| {
            let revision = &revision.to_string();
            self.memory(&note.memory).catalogue(if *is_past { Moment::At(revision) } else { Moment::Pinned(revision) })
        };
        let mut catalogues = note.moments.iter().map(catalogue).collect::<Result<Vec<_>>>()?;
        catalogues.retain(|catalogue| catalogue.addressed().erasures == note.erasures);
        let Note { goal, program, without, now, values, limit, timeout, .. } = note;
        let query = Query { goal, program, without, now, values, limit, timeout, ..Query::default() };
        Ok(catalogues.try_into().ok().map(|catalogues| (catalogues, query)))
    }
}
