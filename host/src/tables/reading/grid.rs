//! A table as its file has it: rows of cells that are still text, in pieces that can be read side by side.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::job::Job;
use crate::model::Result;
use crate::sandbox::Spill;

/// SWI-Prolog's largest arity of a predicate.
pub const MOST_COLUMNS: usize = 1024;
pub const LONGEST_ROW: usize = 64 << 20;

/// A piece becomes a chunk of the store. It ends after a row that its own text chooses, so a row
/// that is added or removed leaves the other pieces as they were.
const FEWEST_PIECE_ROWS: usize = 1024;
const USUAL_FURTHER_ROWS: u32 = 3079;
const MOST_PIECE_ROWS: usize = 32_768;
const MOST_PIECE_BYTES: usize = 8 << 20;

pub fn ends_piece(last_row: &[u8], rows: usize, bytes: usize) -> bool {
    bytes >= MOST_PIECE_BYTES
        || rows >= MOST_PIECE_ROWS
        || rows >= FEWEST_PIECE_ROWS && crc32fast::hash(last_row).is_multiple_of(USUAL_FURTHER_ROWS)
}

/// What the file's format says about a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Nothing: it is as someone typed it.
    Typed,
    Text,
    /// With a point as its mark, and no grouping.
    Number,
    /// A binary float in a format that also has decimals, so it was meant as one.
    Float,
    Decimal,
    Boolean,
    /// In ISO 8601, perhaps with a time.
    Date,
    Null,
    /// An array or an object, as JSON.
    Nested,
}

const FORMS: [Form; 9] = [
    Form::Typed,
    Form::Text,
    Form::Number,
    Form::Float,
    Form::Decimal,
    Form::Boolean,
    Form::Date,
    Form::Null,
    Form::Nested,
];

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub form: Form,
    pub text: &'a str,
}

impl Cell<'_> {
    pub fn is_blank(self) -> bool {
        self.text.is_empty() || self.form == Form::Null
    }
}

#[derive(Default)]
pub struct Rows {
    text: String,
    /// Where the text of each cell ends.
    ends: Vec<u32>,
    forms: Vec<u8>,
    /// The line of each row, and where its cells end.
    rows: Vec<[u32; 2]>,
}

impl Rows {
    #[inline]
    pub fn push(&mut self, form: Form, text: &str) {
        self.text.push_str(if form == Form::Typed { trimmed(text) } else { text });
        self.ends.push(self.text.len() as u32);
        self.forms.push(form as u8);
    }

    /// A row in which nothing was typed is no row. Returns the text of one that is.
    pub fn end_row(&mut self, line: u32) -> Option<&str> {
        let first = self.rows.last().map_or(0, |[_, end]| *end as usize);
        let text = &self.text[self.start_of(first)..];
        if text.is_empty() && self.forms[first..].iter().all(|form| *form == Form::Typed as u8) {
            self.ends.truncate(first);
            self.forms.truncate(first);
            return None;
        }
        self.rows.push([line, self.ends.len() as u32]);
        Some(text)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Row<'_>> {
        self.rows.iter().enumerate().map(|(index, &[line, end])| {
            let first = index.checked_sub(1).map_or(0, |before| self.rows[before][1] as usize);
            Row { line, width: end as usize - first, first, of: self }
        })
    }

    #[inline]
    fn start_of(&self, cell: usize) -> usize {
        cell.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }

    fn spilled(self, spill: &Spill) -> Result<Piece> {
        let parts =
            [self.text.as_bytes(), bytemuck::cast_slice(&self.ends), &self.forms, bytemuck::cast_slice(&self.rows)];
        let (lengths, kept) = (parts.map(<[u8]>::len), spill.keep(parts.concat())?);
        Ok(Box::new(move || {
            let mut rest = &kept[..];
            let [text, ends, forms, rows] = lengths.map(|length| rest.split_off(..length).unwrap_or_default());
            let text = String::from_utf8_lossy(text).into_owned();
            let rows = bytemuck::pod_collect_to_vec(rows);
            Ok(Self { text, ends: bytemuck::pod_collect_to_vec(ends), forms: forms.to_vec(), rows })
        }))
    }
}

/// Pasted text often has marks of direction around it, which nobody can see. DOS ended a file with Ctrl-Z.
#[inline]
fn trimmed(text: &str) -> &str {
    if [text.bytes().next(), text.bytes().next_back()].iter().flatten().all(u8::is_ascii_graphic) {
        return text;
    }
    text.trim_matches(|character: char| {
        character.is_whitespace()
            || character == '\u{1a}'
            || matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    })
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub line: u32,
    /// With the empty cells at its end.
    pub width: usize,
    first: usize,
    of: &'a Rows,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn cell(self, index: usize) -> Cell<'a> {
        if index >= self.width {
            return Cell { form: Form::Typed, text: "" };
        }
        let (of, cell) = (self.of, self.first + index);
        Cell { form: FORMS[usize::from(of.forms[cell])], text: &of.text[of.start_of(cell)..of.ends[cell] as usize] }
    }

    pub fn filled(self) -> impl Iterator<Item = (usize, Cell<'a>)> {
        (0..self.width).map(move |index| (index, self.cell(index))).filter(|(_, cell)| !cell.is_blank())
    }
}

pub type Piece = Box<dyn Fn() -> Result<Rows> + Send + Sync>;

#[derive(Default)]
pub struct Grid {
    pub pieces: Vec<Piece>,
    /// Where the format names the columns, so that every row is data.
    pub names: Option<Vec<String>>,
    /// Of delimited text.
    pub separator: Option<u8>,
    /// A column that a row lacks is null there, as with JSON's keys.
    pub is_sparse: bool,
    /// The sheet, table or key that this is.
    pub part: Option<String>,
    /// The file has others.
    pub is_one_of_several: bool,
    pub marks: Marks,
}

impl Grid {
    /// Whether a line that is no row lies between the two.
    pub fn has_gap(&self, before: Row, after: Row) -> bool {
        let inner_lines = || before.filled().map(|(_, cell)| cell.text.matches('\n').count() as u32).sum::<u32>();
        after.line > before.line + 1 && (self.separator.is_none() || after.line > before.line + 1 + inner_lines())
    }
}

/// What a sheet says about its rows, besides their cells.
#[derive(Default)]
pub struct Marks {
    pub hidden: BTreeSet<u32>,
    /// The lines with a formula that adds up its own column, and with one that is otherwise worked out from it.
    pub sums: BTreeSet<u32>,
    pub derived: BTreeSet<u32>,
    /// The line and the columns of each cell that is merged with those to its right.
    pub spans: Vec<(u32, RangeInclusive<usize>)>,
    /// The line of each cell that is merged with those below it.
    pub tall: Vec<u32>,
}

/// Gathers the rows of a format that can be read only from its start.
pub struct Gatherer<'a> {
    job: &'a Job<'a>,
    pub rows: Rows,
    pieces: Vec<Piece>,
    packed: u64,
    unpacked: u64,
}

impl<'a> Gatherer<'a> {
    /// The rows come out of `packed` bytes.
    pub fn new(job: &'a Job, packed: u64) -> Self {
        Self { job, rows: Rows::default(), pieces: Vec::new(), packed, unpacked: 0 }
    }

    pub fn end_row(&mut self, line: u64) -> Result<()> {
        self.job.check_rows(line)?;
        let (rows, bytes) = (self.rows.rows.len() + 1, self.rows.text.len() + self.rows.ends.len());
        if bytes > MOST_PIECE_BYTES + LONGEST_ROW {
            return Err(self.job.too_large(format!("has a row of more than {} MiB.", LONGEST_ROW >> 20)));
        }
        if self.rows.end_row(line as u32).is_some_and(|row| ends_piece(row.as_bytes(), rows, bytes)) {
            self.unpacked += bytes as u64;
            self.job.check_unpacking(self.packed, self.unpacked)?;
            self.job.go_on()?;
            self.pieces.push(std::mem::take(&mut self.rows).spilled(self.job.spill)?);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Piece>> {
        self.pieces.push(self.rows.spilled(self.job.spill)?);
        Ok(self.pieces)
    }
}
