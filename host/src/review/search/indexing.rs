//! Bringing the search index up to date with a view's memory. No write pays for that: the next search does.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;

use super::{searchable, with_comment};
use crate::asking::Workspace;
use crate::guest::Request;
use crate::images::Opened;
use crate::model::words::spaced;
use crate::model::{ErrorKind, Group, Result, Value};
use crate::project::Mounted;
use crate::store::{Chunk, ChunkEntry, Digest, Head, SearchIndex, Table};

const REMEMBERED: &str = "remembered";
const LOADED: &str = "loaded";
/// Past this many, indexing all is as quick.
const MOST_CHANGES: usize = 100_000;
const CHUNKS_IN_A_TRANSACTION: usize = 64;

pub enum Unit {
    Remembered,
    Loaded,
    /// Several tables may share one.
    Chunk(Vec<ChunkPlace>),
}

pub struct ChunkPlace {
    pub path: Arc<str>,
    pub table: Arc<Table>,
    pub first_row: u32,
    entry: ChunkEntry,
}

pub type Units = HashMap<i64, Unit>;

impl Workspace {
    pub(super) fn indexed(&self, index: &SearchIndex, opened: &mut Opened) -> Result<Units> {
        let memory = opened.catalogue.addressed().clone();
        let (chunks, loaded) = (chunks_of(opened)?, LoadedState::of(opened)?);
        let (mut known, head) = (index.units()?, json!(memory.head).to_string());
        let is_spare = |name: &String| !chunks.contains_key(name) && ![REMEMBERED, LOADED].contains(&&**name);
        let has_loaded = |known: &HashMap<String, (i64, String)>| {
            known.get(LOADED).is_some_and(|(_, state)| loaded.is_within(state))
        };
        if known.get(REMEMBERED).is_none_or(|(_, state)| *state != head)
            || !has_loaded(&known)
            || known.keys().any(is_spare)
        {
            known = index.changing(|| {
                let known = index.units()?;
                known
                    .iter()
                    .filter(|(name, _)| is_spare(name))
                    .try_for_each(|(_, (unit, _))| index.drop_unit(*unit))?;
                index_remembered(index, &memory, known.get(REMEMBERED))?;
                if !has_loaded(&known) {
                    known.get(LOADED).map_or(Ok(()), |(unit, _)| index.drop_unit(*unit))?;
                    self.index_loaded(
                        index,
                        opened,
                        index.set_unit(LOADED, &json!((loaded.files, &loaded.hidings)).to_string())?,
                    )?;
                }
                index.units()
            })?;
        }
        let missing = Vec::from_iter(chunks.iter().filter(|(name, _)| !known.contains_key(*name)));
        let mut missing = Vec::from_iter(missing.into_iter().map(|(name, places)| (name, &places[0])));
        missing.sort_by_key(|(_, place)| (&place.path, place.first_row));
        for (done, batch) in missing.chunks(CHUNKS_IN_A_TRANSACTION).enumerate() {
            if self.caller.cancel.is_cancelled() {
                return Err(
                    ErrorKind::Cancelled.because("The call was cancelled. The next search goes on indexing from here.")
                );
            }
            self.caller
                .progress
                .iter()
                .for_each(|report| report((done * CHUNKS_IN_A_TRANSACTION) as f64 / missing.len() as f64));
            known = index.changing(|| {
                let known = index.units()?;
                for (name, place) in batch.iter().filter(|(name, _)| !known.contains_key(*name)) {
                    index_chunk(index, &memory, index.set_unit(name, "")?, place)?;
                }
                index.units()
            })?;
        }
        let named = chunks.into_iter().map(|(name, places)| (name, Unit::Chunk(places)));
        let named = named.chain([(REMEMBERED.to_owned(), Unit::Remembered), (LOADED.to_owned(), Unit::Loaded)]);
        Ok(named.filter_map(|(name, unit)| Some((known.get(&name)?.0, unit))).collect())
    }

    fn index_loaded(&self, index: &SearchIndex, opened: &mut Opened, unit: i64) -> Result<()> {
        let mut numbers = 0..;
        self.ask_in_batches(&mut opened.view, &Request::Documents, |reply| {
            for (clause, number) in reply.clauses.iter().zip(&mut numbers) {
                index.add((unit, number), &with_comment(clause), Some(&json!(clause).to_string()))?;
            }
            Ok(())
        })
    }
}

/// What the loaded clauses depend on.
struct LoadedState {
    files: Digest,
    /// The ids of the changes that are laid over files.
    hidings: HashSet<i64>,
}

impl LoadedState {
    fn of(opened: &Opened) -> Result<Self> {
        let (memory, part, mut hidings) = (opened.catalogue.addressed(), opened.held.addressed(), HashSet::new());
        let programs = Vec::from_iter(part.sources.iter().filter(|source| source.table.is_none()));
        // A directive may have made clauses of whatever came before it.
        let observed = (part.observed_until > 0).then_some((part.head, &part.sources));
        let files = Digest::of(
            json!((env!("HORNBOX_GUEST_ID"), programs, &part.files_seen, &part.own_seen, observed))
                .to_string()
                .as_bytes(),
        );
        memory.home.read(|reader| {
            reader.each_clause(&memory.name, Some(&Group::Hide), &(0..=i64::MAX), memory.head.revision, |id, _, _| {
                hidings.insert(id);
                Ok(())
            })
        })?;
        Ok(Self { files, hidings })
    }

    /// Whether an index that was made in that state has all of these clauses.
    fn is_within(&self, state: &str) -> bool {
        let state = serde_json::from_str::<(Digest, HashSet<i64>)>(state);
        state.is_ok_and(|(files, hidings)| files == self.files && hidings.is_subset(&self.hidings))
    }
}

/// By the name of their units.
fn chunks_of(opened: &Opened) -> Result<HashMap<String, Vec<ChunkPlace>>> {
    let (memory, mut chunks) = (opened.catalogue.addressed(), HashMap::<_, Vec<_>>::new());
    for source in &opened.held.addressed().sources {
        let Some(table) = source.table.clone().map(Arc::new) else { continue };
        let (path, mut first_row) = (Arc::<str>::from(&*source.path), 0);
        for entry in ChunkEntry::list_of(&memory.home.read(|reader| reader.content(&table.chunks))?) {
            let place = ChunkPlace { path: path.clone(), table: table.clone(), first_row, entry };
            chunks.entry(format!("{} {}", entry.digest.to_hex(), table.predicate)).or_default().push(place);
            first_row += entry.rows;
        }
    }
    Ok(chunks)
}

fn index_remembered(index: &SearchIndex, memory: &Mounted, known: Option<&(i64, String)>) -> Result<()> {
    let state = json!(memory.head).to_string();
    memory.home.read(|reader| {
        let indexed = known.and_then(|(_, state)| serde_json::from_str::<Head>(state).ok());
        let changed = match indexed {
            Some(head) if reader.head(&memory.name, Some(head.revision))? == head => {
                reader.changed_clauses(&memory.name, (head.revision, memory.head.revision), i64::MAX, MOST_CHANGES)?
            }
            _ => None,
        };
        known.filter(|_| changed.is_none()).map_or(Ok(()), |(unit, _)| index.drop_unit(*unit))?;
        let unit = index.set_unit(REMEMBERED, &state)?;
        let is_indexed = |group: &Group| matches!(group, Group::Clauses { .. } | Group::Doc | Group::Declaration);
        let add = |id, group: &Group, canonical: &str, text: Option<&str>| match is_indexed(group) {
            true => index.add((unit, id), &searchable(text.unwrap_or(canonical)), None),
            false => Ok(()),
        };
        let Some(changed) = changed else { return reader.each_text(&memory.name, Some(memory.head.revision), add) };
        changed.iter().try_for_each(|clause| match clause.is_gained {
            true => add(clause.id, &clause.group, &clause.canonical, clause.text.as_deref()),
            false => index.remove((unit, clause.id)),
        })
    })
}

fn index_chunk(
    index: &SearchIndex,
    memory: &Mounted,
    unit: i64,
    ChunkPlace { table, entry, .. }: &ChunkPlace,
) -> Result<()> {
    let chunk = Chunk(memory.home.read(|reader| reader.content(&entry.digest))?.into());
    let (mut text, mut numbers) = (String::new(), 0..);
    chunk.each_row(entry, table.columns.len(), |_, cells| {
        text.clone_from(&table.predicate);
        for cell in cells.iter().filter(|cell| !matches!(cell, Value::Float(_) | Value::Decimal { .. })) {
            let _ = write!(text, " {cell}");
        }
        index.add((unit, numbers.next().unwrap_or_default()), &spaced(&text, false), None)
    })
}
