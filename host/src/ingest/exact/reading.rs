//! From an exact export to the edits that make a memory equal to it.

use std::collections::{BTreeMap, HashSet};

use super::arranging::{Wanted, arrange};
use super::sections::{Parts, Section, mistake, split};
use super::writing::in_order;
use super::{LINE_REMARK, MARK, Remark, Scribe, TableHeading};
use crate::guest::{Cell, CellReader, Exact};
use crate::images::Draft;
use crate::ingest::excerpts::{Excerpts, parse_row};
use crate::ingest::{Changing, SourceChange};
use crate::model::{Error, Group, Result, Value};
use crate::project::tree_path;
use crate::store::{
    Basis, ChangedClause, ChunkEntry, ChunkWriter, Contents, Edit, Entry, Hidden, Origin, Source, Sources, StoredFile,
    Table,
};

/// A chunk ends at a row that its hash picks, so that two versions of a table share most of theirs.
const USUAL_CHUNK_ROWS: u64 = 4096;
const MOST_CHUNK_ROWS: u32 = 16_384;

impl Changing<'_> {
    pub fn sync(&self, label: &str, text: &str) -> Result<SourceChange> {
        let (memory, old) = (self.catalogue.addressed(), self.sources()?);
        let anchor = if old.list.is_empty() { tree_path(&self.project.home.folder) } else { old.anchor.clone() };
        let Parts { rest, sections, known } = split(label, text)?;
        let mut draft = Draft { sources: Sources { anchor, ..Sources::default() }, ..Draft::default() };
        let mut scribe = Scribe::new(self, &draft.sources)?;
        let (mut source_lines, mut paths) = (Vec::new(), HashSet::new());
        for section in &sections {
            if !paths.insert(&section.heading.path) {
                return Err(mistake(label, section.line, "an earlier section has this path too"));
            }
            scribe.read_section(label, section, &old, &mut draft)?;
            source_lines.resize(draft.sources.list.len(), section.line);
        }
        let wanted = scribe.read_entries(label, &rest, &draft)?;
        let wanted = wanted
            .into_iter()
            .map(|(line, entry)| Wanted { stretch: source_lines.partition_point(|at| *at < line), entry });

        let (stored, last_id) = memory
            .home
            .read(|reader| Ok((reader.entries(&memory.name, memory.head.revision)?, reader.last_clause_id()?)))?;
        let stored = in_order(stored, &old);
        let exported = Scribe::new(self, &old)?.texts(&stored)?;
        let mut arrangement = arrange((&stored, &exported), wanted.collect(), &mut draft.sources.list, last_id);
        let had = HashSet::<Group>::from_iter(memory.home.read(|reader| reader.predicates_after(&memory.name, 0))?.0);
        let known = known.into_iter().map(|(name, arity)| Group::Clauses { name, arity });
        arrangement.known = known.filter(|group| !had.contains(group)).collect();

        let appended = arrangement.appended.iter().cloned().map(|Entry { id, group, canonical, repeats, .. }| {
            ChangedClause { id, group, canonical, text: None, repeats, is_gained: true, is_first_copy: true }
        });
        let mut draft = Draft::of_changes(draft.sources, draft.contents, &Vec::from_iter(appended), last_id);
        draft.without.extend(&arrangement.dropped);
        let mut change = self.set_sources(draft)?;
        if let Some(why) = change.refused_clauses.first() {
            return Err(Error::invalid(format!(
                "{label} has a clause that cannot be stored, so nothing was changed: {why}"
            )));
        }
        change.edits.insert(0, Edit::Rearrange(arrangement));
        Ok(change)
    }
}

/// `None` for one that could lead elsewhere than it seems to.
fn path_of(label: &str, anchor: &str) -> Option<String> {
    let is_plain = label.strip_prefix('/').unwrap_or(label).split('/').all(|name| !matches!(name, "" | "." | ".."));
    is_plain.then(|| if label.starts_with('/') { label.to_owned() } else { format!("{anchor}/{label}") })
}

impl Scribe<'_> {
    fn read_section(&mut self, label: &str, section: &Section, old: &Sources, draft: &mut Draft) -> Result<()> {
        let heading = &section.heading;
        let path = path_of(&heading.path, &draft.sources.anchor);
        let path = path.ok_or_else(|| mistake(label, section.line, "this needs a `path` with no . or .. in it"))?;
        let table = match &heading.table {
            Some(table) => Some(self.read_table(label, (section, table), old.table_at(&path), &mut draft.contents)?),
            None => {
                let digest = Some(draft.contents.add(section.bytes(label)?));
                let same = old.files.get(&path).filter(|file| file.digest == digest).cloned();
                draft
                    .sources
                    .files
                    .insert(path.clone(), same.unwrap_or(StoredFile { digest, ..StoredFile::default() }));
                None
            }
        };
        let place = old.list.iter().find(|source| source.path == path).map_or(0, |source| source.place);
        let loaded = heading.loaded.clone().or(table.as_ref().map(|_| heading.path.clone()));
        draft.sources.list.extend(loaded.map(|loaded| Source { path, loaded, place, table }));
        Ok(())
    }

    fn read_table(
        &mut self,
        label: &str,
        (section, heading): (&Section, &TableHeading),
        old: Option<&Table>,
        contents: &mut Contents,
    ) -> Result<Table> {
        let (arity, mut entries) = (heading.columns.len(), Vec::new());
        let mut finish = |chunk: &mut ChunkWriter| {
            if let Some((entry, bytes)) = std::mem::replace(chunk, ChunkWriter::new(arity)).finish() {
                contents.insert(entry.digest, bytes.into());
                entries.push(entry);
            }
        };
        let terms = &("\n".repeat(section.line as usize) + &section.lines.join("\n") + "\n");
        let (mut chunk, mut line) = (ChunkWriter::new(arity), 0u32);
        self.ask(Exact::ReadRows { label, name: &heading.predicate, arity, terms }, |reply| {
            let (mut reader, mut cells) = (CellReader(&reply.handed_over), Vec::new());
            while !reader.0.is_empty() {
                reader.read_into(&mut cells)?;
                let (at, values) =
                    row_of(&cells, arity).ok_or_else(|| crate::sandbox::garbled("a row is malformed"))?;
                let written = section.lines.get((at as usize).wrapping_sub(section.line as usize + 1));
                let stated = written.and_then(|text| text.rsplit_once(LINE_REMARK)?.1.trim().parse().ok());
                line = line.saturating_add(1).max(stated.unwrap_or_default());
                chunk.begin_row(line).iter_mut().zip(&values).for_each(|(segment, value)| segment.push(*value));
                if Value::hash_of_row(values.iter().map(|value| value.hash())).is_multiple_of(USUAL_CHUNK_ROWS)
                    || chunk.rows == MOST_CHUNK_ROWS
                {
                    finish(&mut chunk);
                }
            }
            Ok(())
        })?;
        finish(&mut chunk);
        let mut table = Table {
            predicate: heading.predicate.clone(),
            doc: heading.doc.clone(),
            part: heading.part.clone(),
            settings: heading.settings.clone(),
            columns: heading.columns.clone(),
            rows: entries.iter().map(|entry| u64::from(entry.rows)).sum(),
            chunks: contents.add(ChunkEntry::list_to_bytes(&entries)),
        };
        // `load` cuts the same rows into other chunks.
        if let Some(old) = old.filter(|old| (old.rows, old.columns.len()) == (table.rows, arity))
            && self.rows_digest(old, contents)? == self.rows_digest(&table, contents)?
        {
            table.chunks = old.chunks;
        }
        Ok(table)
    }

    pub(super) fn entries_in(&mut self, label: &str, text: &str, anchor: &str) -> Result<Vec<Read>> {
        let (mut entries, mut excerpts, folders) = (Vec::new(), Excerpts::of(text), &self.folders.clone());
        self.ask(Exact::Read { label, folders, terms: text }, |reply| {
            for (group, row) in reply.rows.iter().flat_map(|rows| rows.lines.lines().map(|row| (&rows.group, row))) {
                let clause = parse_row(row, &mut excerpts)?;
                let line = clause.line.unwrap_or_default();
                let mut remarks =
                    remarks_in(excerpts.rest_of_line()).map_err(|problem| mistake(label, line, &problem))?;
                let text = match (group, remarks[0].hidden.take()) {
                    (Group::Hide, Some(Hidden::Rows(mut rows))) => {
                        rows.path = path_of(&rows.path, anchor).unwrap_or_default();
                        Some(serde_json::json!(rows).to_string())
                    }
                    (Group::Hide | Group::HideDeclaration, hidden) => {
                        Some(serde_json::json!(hidden.unwrap_or_default()).to_string())
                    }
                    (Group::Doc, _) => None,
                    _ => clause.text,
                };
                let made_on = remarks[0].until.clone().zip(remarks[0].version.take());
                let repeats = remarks[0].again;
                let mut bases = remarks
                    .into_iter()
                    .map(basis_of)
                    .collect::<Result<Vec<_>>>()
                    .map_err(|error| mistake(label, line, &error.message))?;
                bases.sort();
                bases.dedup_by(|a, b| a.origin == b.origin);
                let entry = Entry { id: 0, group: group.clone(), canonical: clause.canonical, text, repeats, bases };
                let remark = Some(excerpts.rest_of_line()).filter(|rest| rest.trim_start().starts_with('%'));
                entries.push(Read {
                    line,
                    ends: [0, remark.map_or(0, str::len)].map(|more| excerpts.bytes + more),
                    entry,
                    made_on,
                });
            }
            Ok(())
        })?;
        Ok(entries)
    }

    /// Each with its line.
    fn read_entries(&mut self, label: &str, text: &str, draft: &Draft) -> Result<Vec<(u32, Entry)>> {
        let (sources, entries) = (&draft.sources, self.entries_in(label, text, &draft.sources.anchor)?);
        let versions =
            BTreeMap::from_iter(entries.iter().rev().filter_map(|read| Some((read.made_on.clone()?, read.line))));
        for ((file, version), line) in versions {
            if self.version(&file, sources, &draft.contents)? != Some(version) {
                return Err(mistake(
                    label,
                    line,
                    &format!(
                        "this `forget` was made on another version of {file}, and could take other clauses from this one. \
                     Remove the line, or to apply it all the same, remove its \"version\""
                    ),
                ));
            }
        }
        Ok(entries.into_iter().map(|read| (read.line, read.entry)).collect())
    }
}

pub(super) struct Read {
    pub line: u32,
    /// The byte after it, and that after its remark.
    pub ends: [usize; 2],
    pub entry: Entry,
    /// For a `forget` of loaded clauses, the file and its version.
    made_on: Option<(String, String)>,
}

/// The line on which it ends, and its values. A nested one comes as a string of JSON.
fn row_of<'a>(cells: &[Cell<'a>], arity: usize) -> Option<(i64, Vec<Value<'a>>)> {
    let (Cell::Value(Value::Integer(line)), cells) = cells.split_first().filter(|(_, rest)| rest.len() == arity)?
    else {
        return None;
    };
    let value = |cell: &Cell<'a>| match *cell {
        Cell::Value(value) => Some(value),
        Cell::String(json) => Some(Value::Nested(json)),
        _ => None,
    };
    Some((*line, cells.iter().map(value).collect::<Option<_>>()?))
}

/// Never empty.
fn remarks_in(rest_of_line: &str) -> Result<Vec<Remark>, String> {
    let written = rest_of_line.trim_start().strip_prefix(MARK).unwrap_or("{}");
    let remarks = serde_json::Deserializer::from_str(written).into_iter().collect::<Result<Vec<Remark>, _>>();
    let remarks = remarks.map_err(|error| format!("the remark after this clause is malformed: {error}"))?;
    Ok(if remarks.is_empty() { vec![Remark::default()] } else { remarks })
}

fn basis_of(Remark { source, line, assumption, until, .. }: Remark) -> Result<Basis> {
    assumption.iter().try_for_each(|name| crate::project::check_label("assumption", name))?;
    Ok(Basis { origin: Origin { source, assumption, loaded: until }, line })
}
