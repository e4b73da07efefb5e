//! One instance's questions about tables.
//!
//! What a memory has forgotten is part of its image. The guest names each state of a table by a stamp,
//! and where the session does not know one, the guest opens the table again and says what is hidden.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use foldhash::fast::RandomState;

use super::Library;
use super::open::OpenTable;
use super::scan::{Match, Scan};
use crate::guest::{Cell, CellReader, TableCall, TableQuestion, TermWriter, Test};
use crate::model::words::Mention;
use crate::model::{Result, Value};
use crate::sandbox::{Respondent, Watch, garbled};
use crate::store::Digest;
use crate::tables::reading::grid::MOST_COLUMNS;

/// A batch of rows ends once it is this large.
const BATCH_BYTES: usize = 48 << 10;
/// Of stamps, rows and the bytes of patterns. The guest's own memory holds fewer.
const MOST_NOTED: usize = 30_000_000;
const MOST_OPENED: usize = 100_000;

pub struct Session {
    library: Arc<Library>,
    allowed: Vec<Digest>,
    opened: Vec<Opened>,
    /// Which of them, and after how many of its generations.
    stamps: HashMap<i64, (usize, usize), RandomState>,
    noted: usize,
    mention: Option<Mention>,
}

struct Opened {
    table: Arc<OpenTable>,
    generations: usize,
    hidden_rows: HashMap<u32, usize, RandomState>,
    /// Each with its generation, as the guest sent it.
    hidden_patterns: Vec<(usize, Vec<u8>)>,
}

impl Respondent for Session {
    fn respond(&mut self, question: &[u8], reply: &mut Vec<u8>, watch: &mut Watch, _room: usize) -> Result<()> {
        let (question, reply) = (TableQuestion::read(question)?, &mut TermWriter(reply));
        let known = |stamp| self.stamps.get(&stamp).map(|&(index, generation)| (&self.opened[index], generation));
        let is_answered = match question.call {
            TableCall::Open { stamp, list, is_kept } => {
                self.open(stamp, list, &question, is_kept)?;
                reply.list(0);
                true
            }
            TableCall::Hide { before, after, has_pattern } => {
                let is_hidden = self.hide([before, after], has_pattern, &question)?;
                is_hidden.then(|| reply.list(0)).is_some()
            }
            TableCall::Rows { stamp, from, most, skipped, is_numbered } => {
                let rows = |state| Asked::of(state, &question, skipped, is_numbered)?.rows(from, most, watch, reply);
                known(stamp).map(rows).transpose()?.is_some()
            }
            TableCall::Count { stamp, from } => {
                let counted = |state| Asked::of(state, &question, u64::MAX, false)?.count(from, watch, reply);
                known(stamp).map(counted).transpose()?.is_some()
            }
            TableCall::Hash => {
                let value = |cell: &Cell<'_>| if let Cell::Value(value) = *cell { value.hash() } else { 0 };
                reply.value(Value::Integer(Value::hash_of_row(question.row.iter().map(value)) as i64));
                true
            }
            TableCall::Mentions(text) => {
                self.mention.take_if(|known| known.text != text);
                let is_found = mentions(self.mention.get_or_insert_with(|| Mention::of(text)), &question.row);
                reply.value(Value::Integer(is_found.into()));
                true
            }
        };
        if !is_answered {
            reply.value(Value::Text("unknown"));
        }
        Ok(())
    }
}

impl Session {
    pub(super) fn of(library: Arc<Library>, allowed: Vec<Digest>) -> Self {
        Self { library, allowed, opened: Vec::new(), stamps: HashMap::default(), noted: 0, mention: None }
    }

    /// The table, and which of its rows are hidden. That list is empty if none is.
    pub fn state(&self, stamp: i64) -> Result<Option<(Arc<OpenTable>, Vec<bool>)>> {
        let Some(&(index, generation)) = self.stamps.get(&stamp) else { return Ok(None) };
        let (opened, mut hidden) = (&self.opened[index], Vec::new());
        let table = &*opened.table;
        let mut hide = |row: u32| {
            hidden.resize(table.rows as usize, false);
            hidden.get_mut(row as usize).into_iter().for_each(|is_hidden| *is_hidden = true);
        };
        opened.hidden_rows.iter().filter(|(_, since)| **since <= generation).for_each(|(row, _)| hide(*row));
        for (_, pattern) in opened.hidden_patterns.iter().filter(|(since, _)| *since <= generation) {
            let (row, nothing) = (CellReader(pattern).read()?, HashMap::default());
            let tests = if row.len() == table.columns { Test::of_arguments(&row) } else { return Ok(None) };
            let scan = Scan {
                table,
                keys: 0,
                tests,
                hidden_rows: (&nothing, 0),
                hidden_patterns: Vec::new(),
                wanted: Vec::new(),
            };
            let mut next = Some(0);
            while let Some(from) = next {
                next = scan.run(from, &mut Watch::default(), |chunk, matches| {
                    matches.iter().for_each(|found| hide(table.starts[chunk] + found.offset));
                    Ok(None)
                })?;
            }
        }
        Ok(Some((opened.table.clone(), hidden)))
    }

    fn open(&mut self, stamp: i64, list: &str, question: &TableQuestion, is_kept: bool) -> Result<()> {
        let columns = question.row.len();
        let is_named = |column| question.more.iter().any(|cell| matches!(cell, Cell::Value(value) if *value == column));
        let list = Digest::from_hex(list).filter(|_| columns <= MOST_COLUMNS && self.opened.len() < MOST_OPENED);
        let list = list.filter(|list| self.allowed.contains(list) || self.library.is_drafted(list));
        let list = list.ok_or_else(|| garbled("it names no table"))?;
        let as_floats = (0..columns as i64).map(|column| is_named(Value::Integer(column))).collect();
        let table = self.library.open(list, as_floats, is_kept)?;
        self.stamps.insert(stamp, (self.opened.len(), 0));
        self.opened.push(Opened {
            table,
            generations: 0,
            hidden_rows: HashMap::default(),
            hidden_patterns: Vec::new(),
        });
        Ok(())
    }

    /// False unless `before` is the table's latest state: a transaction in the guest may have gone back.
    fn hide(&mut self, [before, after]: [i64; 2], has_pattern: bool, question: &TableQuestion) -> Result<bool> {
        let latest =
            self.stamps.get(&before).filter(|(index, generation)| self.opened[*index].generations == *generation);
        let Some(&(index, _)) = latest else { return Ok(false) };
        self.noted += 1 + question.more.len() + if has_pattern { question.row_bytes.len() } else { 0 };
        if self.noted > MOST_NOTED {
            return Err(garbled("it hides too many rows one by one"));
        }
        let opened = &mut self.opened[index];
        opened.generations += 1;
        for cell in &question.more {
            let Cell::Value(Value::Integer(row)) = *cell else { return Err(garbled("a row has no number")) };
            opened.hidden_rows.entry(row as u32).or_insert(opened.generations);
        }
        opened.hidden_patterns.extend(has_pattern.then(|| (opened.generations, question.row_bytes.to_vec())));
        self.stamps.insert(after, (index, opened.generations));
        Ok(true)
    }
}

fn mentions(mention: &Mention, row: &[Cell]) -> bool {
    let texts = row.iter().map(|cell| match *cell {
        Cell::Value(Value::Text(text)) | Cell::String(text) => Cow::from(text),
        Cell::Value(value) => value.to_string().into(),
        Cell::Unbound | Cell::Compound => "".into(),
    });
    mention.is_among(&Vec::from_iter(texts))
}

/// A goal on one state of a table.
struct Asked<'a> {
    scan: Scan<'a>,
    is_numbered: bool,
}

impl<'a> Asked<'a> {
    /// `skipped` has a bit for each of the first columns that nothing will look at.
    fn of(
        (opened, generation): (&'a Opened, usize),
        question: &TableQuestion<'a>,
        skipped: u64,
        is_numbered: bool,
    ) -> Result<Self> {
        let table = &*opened.table;
        let keys_of = |row: &[Cell<'a>]| {
            (row.len() == table.columns)
                .then(|| Test::of_arguments(row))
                .ok_or_else(|| garbled("a row is too long or too short"))
        };
        let mut tests = keys_of(&question.row)?;
        let keys = tests.len();
        tests.extend(Test::read_all(&question.more, table.columns)?);
        let patterns = opened.hidden_patterns.iter().filter(|(since, _)| *since <= generation);
        let is_wanted = |column: &usize| {
            !matches!(question.row[*column], Cell::Value(_))
                && skipped.checked_shr(*column as u32).is_none_or(|bits| bits & 1 == 0)
        };
        let scan = Scan {
            hidden_rows: (&opened.hidden_rows, generation),
            hidden_patterns: patterns.map(|(_, bytes)| keys_of(&CellReader(bytes).read()?)).collect::<Result<_>>()?,
            wanted: (0..table.columns).filter(is_wanted).collect(),
            table,
            tests,
            keys,
        };
        Ok(Self { scan, is_numbered })
    }

    /// The reply is a list: the rows, and before them the number of the next one to look at, or `end`.
    fn rows(&self, from: u32, most: usize, watch: &mut Watch, reply: &mut TermWriter) -> Result<()> {
        let (mut rows, mut count) = (Vec::with_capacity(256), 0);
        let next = self.scan.run(from, watch, |chunk, matches| {
            for &Match { offset, .. } in matches {
                if count >= most || rows.len() > BATCH_BYTES {
                    return Ok(Some(offset));
                }
                self.write_row(chunk, offset, &mut TermWriter(&mut rows))?;
                count += 1;
            }
            Ok(None)
        })?;
        reply.list(count + 1);
        write_next(next, reply);
        reply.0.extend(rows);
        Ok(())
    }

    /// As `rows`, with their number in their place.
    fn count(&self, from: u32, watch: &mut Watch, reply: &mut TermWriter) -> Result<()> {
        let mut count = 0;
        let next = self.scan.run(from, watch, |_, matches| {
            count += matches.len() as i64;
            Ok(None)
        })?;
        reply.list(2);
        write_next(next, reply);
        reply.value(Value::Integer(count));
        Ok(())
    }

    /// A numbered row is Number-Line-Row.
    fn write_row(&self, chunk: usize, offset: u32, out: &mut TermWriter) -> Result<()> {
        let table = self.scan.table;
        if self.is_numbered {
            out.pair();
            out.pair();
            out.value(Value::Integer((table.starts[chunk] + offset).into()));
            out.value(Value::Integer(table.line(chunk, offset)?));
        }
        out.row(table.columns);
        let mut wanted = self.scan.wanted.iter().peekable();
        for column in 0..table.columns {
            match wanted.next_if_eq(&&column) {
                Some(_) => out.value(table.segment(chunk, column)?.value(offset as usize)),
                None => out.unbound(),
            }
        }
        Ok(())
    }
}

fn write_next(next: Option<u32>, reply: &mut TermWriter) {
    reply.value(next.map_or(Value::Text("end"), |row| Value::Integer(row.into())));
}
