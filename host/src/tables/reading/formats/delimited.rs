//! CSV and TSV, as spreadsheets and people save them.

use bytes::Bytes;

use super::quotes::Syntax;
use super::separator;
use super::text::line_breaks;
use crate::model::Result;
use crate::tables::reading::grid::{Form, Grid, LONGEST_ROW, Piece, Rows, ends_piece};
use crate::tables::reading::job::Job;

pub fn read(job: &Job, mut text: Bytes, stated: Option<&str>, prefers_tabs: bool) -> Result<Grid> {
    let declared =
        text.strip_prefix(b"\"").unwrap_or(&text).strip_prefix(b"sep=").and_then(|rest| rest.first().copied());
    let declared = declared.filter(u8::is_ascii);
    if declared.is_some() {
        text = text.slice(memchr::memchr2(b'\n', b'\r', &text).unwrap_or(text.len())..);
    }
    let separator = match stated.map(separator::parse).transpose()?.or(declared) {
        Some(separator) => separator,
        None => separator::guess(job, &text, if prefers_tabs { b'\t' } else { b',' })?,
    };
    let syntax = Syntax::of(separator, &text);
    Ok(Grid { pieces: pieces(job, text, syntax)?, separator: Some(separator), ..Grid::default() })
}

fn pieces(job: &Job, mut text: Bytes, syntax: Syntax) -> Result<Vec<Piece>> {
    let (mut pieces, mut line) = (Vec::<Piece>::new(), 1);
    while !text.is_empty() {
        let (mut end, mut count) = (0, 0);
        while end < text.len() {
            let (start, line_at) = (end, |offset| line + line_breaks(&text[..offset]));
            let unclosed = |quote| job.mistake(line_at(quote), "a quote opens here and is never closed.");
            let row = &text[start..syntax.row_end(&text, start).map_err(unclosed)?];
            if row.len() > LONGEST_ROW {
                return Err(job.too_large(format!(
                    "has a row of more than {} MiB, on line {}.",
                    LONGEST_ROW >> 20,
                    line_at(start)
                )));
            }
            end += row.len();
            end += text[end..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).take(1 << 20).count();
            end += usize::from(text[..end].ends_with(b"\r") && text[end..].starts_with(b"\n"));
            count += 1;
            if ends_piece(row, count, end) {
                break;
            }
        }
        let (piece, first_line) = (text.split_to(end), line);
        line += line_breaks(&piece);
        job.check_rows(u64::from(line).saturating_sub(2))?;
        job.go_on()?;
        pieces.push(Box::new(move || Ok(rows(&piece, syntax, first_line, usize::MAX))));
    }
    Ok(pieces)
}

pub(super) fn rows(text: &[u8], syntax: Syntax, first_line: u32, most: usize) -> Rows {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(syntax.separator).quoting(syntax.has_quotes).has_headers(false).flexible(true);
    let (mut reader, mut record) = (builder.from_reader(text), csv::StringRecord::new());
    let has_returns = memchr::memchr(b'\r', text).is_some();
    let (mut rows, mut count, mut line, mut counted) = (Rows::default(), 0, first_line, 0);
    while count < most && reader.read_record(&mut record).unwrap_or(false) {
        // The reader's own line count misses blank lines before a record, and lone carriage returns.
        let position = record.position().expect("the reader gives one");
        let before = position.byte() as usize;
        let blank = text[before..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
        line = match has_returns {
            true => line + line_breaks(&text[std::mem::replace(&mut counted, before + blank)..before + blank]),
            false => first_line + position.line() as u32 - 1 + blank as u32,
        };
        for cell in &record {
            match has_returns && cell.contains("\r\n") {
                true => rows.push(Form::Typed, &cell.replace("\r\n", "\n")),
                false => rows.push(Form::Typed, cell),
            }
        }
        count += usize::from(rows.end_row(line).is_some());
    }
    rows
}
