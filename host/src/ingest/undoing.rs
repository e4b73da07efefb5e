//! Taking back one revision, and keeping the later ones.

use std::collections::BTreeSet;

use super::{Changing, SourceChange, would_not_load};
use crate::images::Draft;
use crate::model::{Error, ErrorKind, Result};
use crate::store::{Edit, Reader, Source, Sources, StoredFile};

impl Changing<'_> {
    pub fn undo(&self, revision: u64) -> Result<SourceChange> {
        let memory = self.catalogue.addressed();
        let sources = memory.home.read(|reader| {
            must_be_undoable(reader, &memory.name, revision)?;
            sources_without(reader, &memory.name, revision, memory.head.revision)
        })?;
        let mut change = match sources {
            Some(sources) => self.set_sources(Draft { sources, ..Draft::default() }).map_err(would_not_load)?,
            None => SourceChange::default(),
        };
        change.edits.insert(0, Edit::Undo(revision));
        Ok(change)
    }
}

fn must_be_undoable(reader: Reader, memory: &str, revision: u64) -> Result<()> {
    let refusal = match reader.revision_of(revision)? {
        _ if revision <= reader.erasures()?.horizon && revision > 0 => {
            "`compact` has dropped what came before it".to_owned()
        }
        None => "there is none of that number. `history` lists them".to_owned(),
        Some((owner, _)) if owner != memory => format!("it changed the memory {owner}. Name that one with `memory`"),
        Some((_, action)) if action == "purge" => "a purge is for good".to_owned(),
        Some(_) => {
            let taken = reader.taken_since(revision)?;
            return taken
                .map_or(Ok(()), |(later, text)| Err(in_the_way(revision, later, &format!("took away {text:.300}"))));
        }
    };
    Err(Error::invalid(format!("Revision {revision} cannot be undone: {refusal}.")))
}

/// `None` when the revision left the sources alone.
fn sources_without(reader: Reader, memory: &str, revision: u64, head: u64) -> Result<Option<Sources>> {
    let [before, after, now] = [revision - 1, revision, head].map(|at| reader.sources(memory, at));
    let (before, after, mut now) = (before?, after?, now?);
    let paths = [&before, &after].into_iter().flat_map(|sources| {
        let files = sources.files.iter().filter(|(_, file)| file.digest.is_some()).map(|(path, _)| path);
        sources.list.iter().map(|source| &source.path).chain(files)
    });
    let (paths, overlaid) = (BTreeSet::from_iter(paths), reader.overlaid_by(revision)?);
    let mut has_changed = false;
    for path in paths {
        let label = if after.list.is_empty() { &before } else { &after }.label(path);
        let is_changed = state(&before, path) != state(&after, path);
        // What a `forget` took from one version of a file says nothing about the next.
        if (is_changed || overlaid.iter().any(|overlaid| overlaid == label)) && state(&now, path) != state(&after, path)
        {
            for later in reader.source_revisions(memory, revision)? {
                if state(&reader.sources(memory, later)?, path) != state(&after, path) {
                    return Err(in_the_way(revision, later, &format!("changed {label} again")));
                }
            }
        }
        if is_changed {
            if let Some(later) = reader.laid_over_since(memory, label, revision)? {
                return Err(in_the_way(revision, later, &format!("forgot clauses of {label}")));
            }
            put_back(&mut now, &before, path);
            has_changed = true;
        }
    }
    Ok(has_changed.then_some(now))
}

fn state<'a>(sources: &'a Sources, path: &str) -> (Option<&'a Source>, Option<&'a StoredFile>) {
    (sources.list.iter().find(|source| source.path == path), sources.files.get(path))
}

/// A file that was new stays among the files, since a later source may load it. Trying the result out drops it otherwise.
fn put_back(now: &mut Sources, before: &Sources, path: &str) {
    if now.list.is_empty() {
        now.anchor = before.anchor.clone();
    }
    now.list.retain(|source| source.path != path);
    if let Some(position) = before.list.iter().position(|source| source.path == path) {
        let (earlier, source) = (&before.list[..position], &before.list[position]);
        let comes_first = |other: &Source| other.place < source.place || earlier.iter().any(|it| it.path == other.path);
        now.list.insert(now.list.iter().rposition(comes_first).map_or(0, |last| last + 1), source.clone());
    }
    now.files.extend(before.files.get_key_value(path).map(|(path, file)| (path.clone(), file.clone())));
}

fn in_the_way(revision: u64, later: u64, what: &str) -> Error {
    ErrorKind::Conflict.because(format!(
        "Revision {later} is in the way of undoing revision {revision}, since it {}. Nothing was changed. \
         Undo {later} first, or make the change with `remember` and `forget`.",
        what.trim_end_matches('.')
    ))
}
