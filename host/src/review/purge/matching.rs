//! Finding what mentions a term or matches a pattern, in every clause, file and table that a memory has ever had.

use std::collections::{BTreeMap, HashMap, HashSet};

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};

use super::Search;
use super::data_files::without_mentions;
use crate::guest::{Cell, CellReader, Cut, Purge, Reply, Request};
use crate::images::Area;
use crate::model::text::decode;
use crate::model::words::Mention;
use crate::model::{Column, Fingerprints, Group, Result, Value};
use crate::project::{Moment, PROLOG_FILES, extension};
use crate::sandbox::{Instance, garbled};
use crate::store::{Chunk, ChunkEntry, ChunkWriter, Contents, Digest, FileVersion, Table};

const BATCH_BYTES: usize = 1 << 20;

pub(super) struct Matcher {
    view: Instance,
    /// For `--mentioning`, the text to look for where there is no Prolog.
    pub word: Option<Mention>,
    /// The names of the predicates of a pattern.
    names: Vec<Mention>,
    /// The view is the memory's own.
    pub has_memory: bool,
}

impl Search<'_> {
    pub(super) fn matcher(&mut self, mentioning: Option<&str>, pattern: Option<&str>) -> Result<Matcher> {
        // The memory's own view knows its operators and columns, but one that is unmounted or broken must be purged too.
        let own = self.workspace.open_view(Moment::Now).ok();
        let own = own.filter(|opened| opened.catalogue.addressed().home.folder == self.home.folder);
        let has_memory = own.is_some();
        let view = own.map_or_else(|| self.workspace.open_empty_view(), |opened| Ok(opened.view))?;
        if !has_memory {
            self.workspace = self.workspace.memory(crate::project::DEFAULT_MEMORY);
        }
        let mut matcher = Matcher { view, word: None, names: Vec::new(), has_memory };
        let texts = self.ask(&mut matcher, Purge::Begin { mentioning, pattern })?.texts;
        matcher.names = texts.iter().map(|text| Mention::of(text)).collect();
        matcher.word = matcher.names.pop_if(|_| mentioning.is_some());
        Ok(matcher)
    }

    pub(super) fn match_all(&mut self, mut matcher: Matcher) -> Result<()> {
        self.match_clauses(&mut matcher)?;
        let memory = self.erasure.memory.clone();
        let (sources, files) =
            self.home.read(|reader| Ok((reader.source_versions(&memory)?, reader.file_versions(&memory)?)))?;
        let anchor = sources.last().map(|(anchor, _)| anchor.clone()).unwrap_or_default();
        files.iter().try_for_each(|file| self.match_file(&mut matcher, file, &anchor))?;
        let mut rewritten = HashMap::new();
        for (anchor, source) in &sources {
            if let Some(table) = &source.table
                && self.match_table(&mut matcher, &source.path, table, &mut rewritten)?
            {
                self.note_file(anchor, source.file());
            }
        }
        let last = self.ask(&mut matcher, Purge::Finish)?;
        self.report.others += last.numbers.len() as u64;
        self.erasure.clauses.extend(last.numbers);
        self.erasure.words.extend(last.texts);
        matcher.word.map_or(Ok(()), |word| self.match_names(&word))
    }

    pub(super) fn ask(&mut self, matcher: &mut Matcher, step: Purge) -> Result<Reply> {
        let is_of_file = matches!(step, Purge::File { .. });
        let mut reply = self.workspace.ask(&mut matcher.view, &Request::Purge { step })?;
        std::mem::take(&mut reply.removed).into_iter().for_each(|text| self.note_example(text));
        if is_of_file {
            reply.warnings.drain(..).for_each(|warning| self.warn(warning.message));
        }
        Ok(reply)
    }

    fn match_clauses(&mut self, matcher: &mut Matcher) -> Result<()> {
        let (mut batches, mut uncounted, mut commented) = (vec![String::new()], HashSet::new(), Vec::new());
        self.home.read(|reader| {
            reader.each_text(&self.erasure.memory, None, |id, group, canonical, text| {
                if batches.last().is_some_and(|batch| batch.len() > BATCH_BYTES) {
                    batches.push(String::new());
                }
                batches.last_mut().into_iter().for_each(|batch| *batch += &format!("-({id},{canonical}) .\n"));
                uncounted.extend((!group.is_predicate()).then_some(id));
                let has_it = |(text, word): (&str, &Mention)| *group != Group::Hide && word.is_in(text);
                commented.extend(text.zip(matcher.word.as_ref()).is_some_and(has_it).then_some(id));
                Ok(())
            })
        })?;
        for terms in &batches {
            let found = self.ask(matcher, Purge::Clauses { terms })?.numbers;
            self.erasure.clauses.extend(found);
        }
        let erased = HashSet::<&i64>::from_iter(&self.erasure.clauses);
        self.erasure.texts = commented.into_iter().filter(|id| !erased.contains(id)).collect();
        let counted = erased.iter().filter(|id| !uncounted.contains(id)).count();
        self.report.clauses += counted as u64;
        self.report.others += (erased.len() - counted + self.erasure.texts.len()) as u64;
        Ok(())
    }

    fn match_file(&mut self, matcher: &mut Matcher, file: &FileVersion, anchor: &str) -> Result<()> {
        let bytes = self.home.read(|reader| reader.content(&file.digest))?;
        let (text, is_unicode) = &text_of(&bytes);
        let is_prolog = file.fingerprints.is_some() || PROLOG_FILES.contains(&&*extension(file.path.as_ref()));
        let path = &(if file.is_knowledge { Area::Own } else { Area::Stored }.mount(&self.erasure.memory) + &file.path);
        let cuts = if is_prolog { self.ask(matcher, Purge::File { path, terms: text })?.cuts } else { Vec::new() };
        let (mut kept, has_unread) = without_cuts(text, &cuts, matcher);
        if let Some(word) = matcher.word.as_ref().filter(|_| !is_prolog) {
            let (name, lost);
            (name, (kept, lost)) = (file.path.rsplit('/').next().unwrap_or_default(), without_mentions(text, word));
            for part in lost.iter().take(3) {
                self.warn(format!("{name}, which a directive reads, loses all of `{:.200}`.", part.trim()));
            }
        }
        if has_unread {
            self.report.warnings.push(format!(
                "A version of {} has text that cannot be read, and that may match. Purge it as a source.",
                file.path
            ));
        }
        if kept == *text {
            return Ok(());
        }
        let kept = if *is_unicode { kept.into_bytes() } else { encode_latin1_lossy(&kept).into_owned() };
        self.erasure.files.insert(file.digest, self.erasure.contents.add(kept));
        let gone = Vec::from_iter(cuts.iter().filter_map(|cut| cut.fingerprint));
        if let Some(digest) = file.fingerprints {
            let (mut left, mut fingerprints) = (
                BTreeMap::<i32, usize>::new(),
                Fingerprints::from_bytes(&self.home.read(|reader| reader.content(&digest))?),
            );
            gone.iter().for_each(|number| *left.entry(*number).or_default() += 1);
            fingerprints
                .clauses
                .retain(|number| left.get_mut(number).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
            self.erasure.files.insert(digest, self.erasure.contents.add(fingerprints.to_bytes()));
        }
        self.report.clauses += gone.len() as u64;
        self.report.others += u64::from(gone.is_empty());
        match file.is_knowledge {
            true => self.note_on_disk(
                &self.home.memories_folder().join(&self.erasure.memory).join(file.path.trim_start_matches('/')),
            ),
            false => self.note_file(anchor, &file.path),
        }
        Ok(())
    }

    /// Returns whether it loses rows. `rewritten` has the rows that go from each chunk that has been looked at, so
    /// that the versions of a table cost only what they do not share.
    fn match_table(
        &mut self,
        matcher: &mut Matcher,
        path: &str,
        table: &Table,
        rewritten: &mut HashMap<(String, Digest), HashSet<u32>>,
    ) -> Result<bool> {
        let entries = ChunkEntry::list_of(&self.home.read(|reader| reader.content(&table.chunks))?);
        let key = |entry: &ChunkEntry| (format!("{path} {}", table.doc), entry.digest);
        let is_unseen = |entry: &ChunkEntry| {
            !rewritten.contains_key(&key(entry)) && rewritten.insert(key(entry), HashSet::new()).is_none()
        };
        let unseen = Vec::from_iter(entries.iter().copied().filter(is_unseen));
        if !unseen.is_empty() {
            let mut list = Contents::default();
            let step = Purge::Rows {
                path: &(Area::Stored.mount(&self.erasure.memory) + path),
                name: &table.predicate,
                columns: table.columns.iter().map(Column::named).collect(),
                chunks: list.add(ChunkEntry::list_to_bytes(&unseen)).to_hex(),
            };
            let shared = self.workspace.shared.clone();
            let handed_over = shared.images.with_tables(list, || self.ask(matcher, step))?.handed_over;
            let (mut reader, mut chunks, mut start) = (CellReader(&handed_over), unseen.iter().peekable(), 0);
            while !reader.0.is_empty() {
                let [Cell::Value(Value::Integer(number))] = reader.read()?[..] else {
                    return Err(garbled("a row has no number"));
                };
                while let Some(passed) = chunks.next_if(|chunk| number >= start + i64::from(chunk.rows)) {
                    start += i64::from(passed.rows);
                }
                let chunk = chunks.peek().ok_or_else(|| garbled("a row is past the table's end"))?;
                rewritten.entry(key(chunk)).or_default().insert((number - start) as u32);
                self.report.clauses += 1;
            }
        }
        if entries.iter().all(|entry| rewritten[&key(entry)].is_empty()) {
            return Ok(false);
        }
        let mut kept = Vec::new();
        for entry in &entries {
            kept.extend(self.without_rows(entry, table.columns.len(), &rewritten[&key(entry)])?);
        }
        let new = (
            self.erasure.contents.add(ChunkEntry::list_to_bytes(&kept)),
            kept.iter().map(|entry| u64::from(entry.rows)).sum(),
        );
        self.erasure.tables.insert((path.to_owned(), table.chunks), new);
        Ok(true)
    }

    /// The other rows keep their lines.
    fn without_rows(&mut self, entry: &ChunkEntry, columns: usize, gone: &HashSet<u32>) -> Result<Option<ChunkEntry>> {
        if gone.is_empty() {
            return Ok(Some(*entry));
        }
        let (mut writer, mut numbers) = (ChunkWriter::new(columns), 0..);
        Chunk(self.home.read(|reader| reader.content(&entry.digest))?.into()).each_row(
            entry,
            columns,
            |line, cells| {
                if numbers.next().is_some_and(|number| !gone.contains(&number)) {
                    writer.begin_row(line).iter_mut().zip(cells).for_each(|(segment, cell)| segment.push(*cell));
                }
                Ok(())
            },
        )?;
        Ok(writer.finish().map(|(entry, bytes)| {
            self.erasure.contents.insert(entry.digest, bytes.into());
            entry
        }))
    }
}

/// And whether it is Unicode. Any other bytes are Latin-1, and come back from it as they were.
pub(super) fn text_of(bytes: &[u8]) -> (String, bool) {
    decode("", bytes).map_or_else(|_| (decode_latin1(bytes).into_owned(), false), |text| (text, true))
}

/// Line breaks stay, so that citations do. Also says whether a stretch that could not be read may match the pattern.
fn without_cuts(text: &str, cuts: &[Cut], matcher: &Matcher) -> (String, bool) {
    let (characters, mut has_unread) = (Vec::from_iter(text.chars()), false);
    let mut is_cut = vec![false; characters.len()];
    for Cut { start, end, is_unread, .. } in cuts {
        let range = (*start).min(characters.len())..(*end).max(*start).min(characters.len());
        let has = |word: &Mention| word.is_in(&String::from_iter(&characters[range.clone()]));
        has_unread |= *is_unread && matcher.names.iter().any(has);
        if !is_unread || matcher.word.as_ref().is_some_and(has) {
            is_cut[range].fill(true);
        }
    }
    let kept = characters.iter().zip(is_cut).filter(|(character, is_cut)| !is_cut || matches!(character, '\r' | '\n'));
    (kept.map(|(character, _)| character).collect(), has_unread)
}
