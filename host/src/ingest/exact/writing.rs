//! Writing a memory exactly. Equal memories give equal bytes, whatever their histories and wherever they are.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Write;

use serde_json::json;

use super::sections::embedded;
use super::{ENCODING, END, FIRST_LINE, Heading, KNOWN, LINE_REMARK, MARK, Remark, Scribe, TableHeading};
use crate::guest::Exact;
use crate::ingest::Changing;
use crate::model::{ErrorKind, Group, Result};
use crate::sandbox::garbled;
use crate::store::{Contents, Entry, Hidden, Source, Sources};

const BATCH: usize = 5000;

impl Changing<'_> {
    pub fn export_exactly(&self, out: &mut dyn Write) -> Result<()> {
        let (memory, sources) = (self.catalogue.addressed(), self.sources()?);
        let mut write = |text: &str| {
            writeln!(out, "{text}")
                .map_err(|error| ErrorKind::Storage.because(format!("Cannot write the export: {error}.")))
        };
        write(&format!("{FIRST_LINE}\n{ENCODING}"))?;
        let mut scribe = Scribe::new(self, &sources)?;
        let entries =
            in_order(memory.home.read(|reader| reader.entries(&memory.name, memory.head.revision))?, &sources);
        let (texts, mut next) = (scribe.texts(&entries)?, 0);
        let hidings = entries.iter().filter(|entry| entry.group == Group::Hide);
        let files = BTreeSet::from_iter(hidings.filter_map(|entry| entry.bases.first()?.origin.loaded.as_deref()));
        let version = |file| Ok((file, scribe.version(file, &sources, &Contents::default())?));
        let versions = files.into_iter().map(version).collect::<Result<_>>()?;
        for source in sources.list.iter().map(Some).chain([None]) {
            let start = next;
            while entries.get(next).is_some_and(|entry| source.is_none_or(|source| entry.id <= source.place)) {
                if next == start || entries[next].group != entries[next - 1].group {
                    write("")?;
                }
                write(&line_of(&entries[next], &texts[next], &sources, &versions))?;
                next += 1;
            }
            source.map_or(Ok(()), |source| scribe.write_source(source, &sources, &mut write))?;
        }
        for path in sources.files.keys().filter(|path| sources.list.iter().all(|source| source.path != **path)) {
            scribe.write_file(path, None, &sources, &mut write)?;
        }
        let (known, _) = memory.home.read(|reader| reader.predicates_after(&memory.name, 0))?;
        let filled = HashSet::<&Group>::from_iter(entries.iter().map(|entry| &entry.group));
        let tables = Vec::from_iter(sources.list.iter().filter_map(|source| source.table.as_ref()));
        let emptied = known.iter().filter(|group| !filled.contains(group)).filter_map(|group| match group {
            Group::Clauses { name, arity } if name != ":" => Some((name, *arity as usize)),
            _ => None,
        });
        let emptied = emptied.filter(|it| tables.iter().all(|table| (&table.predicate, table.columns.len()) != *it));
        let lines = String::from_iter(BTreeSet::from_iter(emptied).iter().map(|it| format!("\n{KNOWN}{}", json!(it))));
        if lines.is_empty() { Ok(()) } else { write(&lines) }
    }
}

/// Only the order within a predicate matters, and that between a clause and the sources.
pub(super) fn in_order(mut entries: Vec<Entry>, sources: &Sources) -> Vec<Entry> {
    entries.sort_by_cached_key(|entry| {
        let rank = match &entry.group {
            Group::Declaration => (0, String::new(), 0),
            Group::HideDeclaration => (1, String::new(), 0),
            Group::Hide => (2, String::new(), 0),
            Group::Doc | Group::Constraints => (3, String::new(), 0),
            Group::Clauses { name, arity } => (4, name.clone(), *arity),
        };
        (sources.list.partition_point(|source| source.place < entry.id), rank)
    });
    entries
}

fn line_of(entry: &Entry, text: &str, sources: &Sources, versions: &BTreeMap<&str, Option<String>>) -> String {
    let mut remarks = Vec::from_iter(entry.bases.iter().cloned().map(Remark::of));
    remarks[0].again = entry.repeats;
    if entry.group == Group::Hide {
        remarks[0].version = remarks[0].until.as_deref().and_then(|file| versions.get(file)?.clone());
        remarks[0].hidden = entry.text.as_deref().and_then(|text| serde_json::from_str(text).ok());
    }
    if let Some(Hidden::Rows(rows)) = &mut remarks[0].hidden {
        rows.path = sources.label(&rows.path).to_owned();
    }
    let text = match entry.group {
        Group::Clauses { .. } | Group::Declaration => text.to_owned(),
        _ => text.replacen(":- ", MARK, 1),
    };
    match Vec::from_iter(remarks.iter().map(|remark| json!(remark).to_string())).join(" ") {
        plain if plain == "{}" => text,
        remarks => format!("{text}  {MARK}{remarks}"),
    }
}

impl Scribe<'_> {
    /// The entries must be in the order of the file, in which an operator comes before its uses.
    pub(super) fn texts(&mut self, entries: &[Entry]) -> Result<Vec<String>> {
        let (mut texts, folders) = (Vec::new(), &self.folders.clone());
        for batch in entries.chunks(BATCH) {
            let clauses = &Vec::from_iter(batch.iter().map(|entry| (&*entry.canonical, entry.text.as_deref())));
            self.ask(Exact::Write { clauses, folders }, |reply| {
                texts.extend(reply.texts);
                Ok(())
            })?;
        }
        if texts.len() == entries.len() { Ok(texts) } else { Err(garbled("a clause has no text")) }
    }

    fn write_source(
        &mut self,
        source: &Source,
        sources: &Sources,
        write: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let loaded = Some(source.loaded.clone());
        let Some(table) = source.table.clone() else { return self.write_file(&source.path, loaded, sources, write) };
        let step = Exact::WriteRows {
            name: &table.predicate.clone(),
            arity: table.columns.len(),
            chunks: table.chunks.to_hex(),
        };
        let has_rows = table.rows > 0;
        let table = TableHeading {
            predicate: table.predicate,
            doc: table.doc,
            part: table.part,
            settings: table.settings,
            columns: table.columns,
        };
        let heading =
            Heading { path: sources.label(&source.path).to_owned(), loaded, table: Some(table), ..Heading::default() };
        write(&format!("\n{MARK}begin {}", json!(heading)))?;
        let mut last_line = 0;
        let rows = |reply: crate::guest::Reply| {
            reply.texts.iter().zip(reply.numbers).try_for_each(|(text, line)| {
                match std::mem::replace(&mut last_line, line) {
                    last if last + 1 == line => write(text),
                    _ => write(&format!("{text}{LINE_REMARK}{line}")),
                }
            })
        };
        if has_rows {
            self.ask(step, rows)?;
        }
        write(END)
    }

    fn write_file(
        &self,
        path: &str,
        loaded: Option<String>,
        sources: &Sources,
        write: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let Some((file, digest)) = sources.files.get(path).and_then(|file| Some((file, file.digest?))) else {
            return Ok(());
        };
        let bytes = self.changing.catalogue.addressed().home.read(|reader| reader.content(&digest))?;
        let mut heading = Heading { path: sources.label(path).to_owned(), loaded, ..Heading::default() };
        let lines = embedded(&bytes, file.fingerprints.is_some(), &mut heading);
        write(&format!("\n{MARK}begin {}\n{lines}{END}", json!(heading)))
    }
}
