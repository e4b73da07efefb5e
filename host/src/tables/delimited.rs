//! CSV and TSV, as spreadsheets and people save them.

use std::collections::HashMap;

use super::columns::Column;
use super::{Cell, Table, mistake};
use crate::model::Result;

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
const SUM_LABELS: [&str; 4] = ["total", "totals", "grand total", "sum"];
const SAMPLED_ROWS: usize = 200;

/// A line number, and the cells up to the last one that has text.
struct Record {
    line: usize,
    cells: Vec<String>,
    /// With the empty cells at its end.
    width: usize,
}

/// Skips the rows that have no text.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut line, mut counted) = (1, 0);
    builder.from_reader(text.as_bytes()).into_records().flatten().filter_map(move |record| {
        // The reader's own line count misses blank lines before a record, and lone carriage returns.
        let before = record.position().map_or(counted, |position| position.byte() as usize);
        let start = text.len() - text[before..].trim_start_matches(['\r', '\n']).len();
        let passed = &text[counted..start];
        line += passed.matches('\n').count().max(passed.matches('\r').count());
        counted = start;
        let used = record.iter().enumerate().filter(|(_, cell)| !cell.is_empty()).last()?.0 + 1;
        Some(Record {
            line,
            cells: record.iter().take(used).map(|cell| cell.replace("\r\n", "\n")).collect(),
            width: record.len(),
        })
    })
}

/// The commonest width among the first rows, and how many rows have it.
fn usual_width(text: &str, separator: u8) -> (usize, usize) {
    let mut counts = HashMap::new();
    for record in records(text, separator).take(SAMPLED_ROWS) {
        *counts.entry(record.width).or_insert(0) += 1;
    }
    let rows: usize = counts.values().sum();
    let usual = counts.into_iter().filter(|&(width, count)| width > 1 && count * 3 >= rows);
    usual.max_by_key(|&(width, count)| (count, width)).unwrap_or((1, 0))
}

fn separator(text: &str, prefers_tabs: bool) -> u8 {
    let preferred = if prefers_tabs { b'\t' } else { b',' };
    let score = |&separator: &u8| {
        let (width, rows) = usual_width(text, separator);
        // A header has the separator too, unlike a lone column whose values happen to hold one.
        let has_header = records(text, separator).take(SAMPLED_ROWS).next().is_some_and(|first| first.width == width);
        let rows = if has_header || separator == preferred || width > 2 { rows } else { 0 };
        (rows, rows > 0 && separator == b'\t', if rows > 0 { width } else { 0 }, separator == preferred)
    };
    SEPARATORS.into_iter().max_by_key(score).unwrap_or(preferred)
}

pub fn read<'a>(label: &'a str, text: &'a str, prefers_tabs: bool) -> Result<Table<'a>> {
    let declared = text.trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.bytes().next());
    let declared = declared.filter(|separator| separator.is_ascii());
    let separator = declared.unwrap_or_else(|| separator(text, prefers_tabs));
    let rows = move || records(text, separator).skip(declared.is_some().into());
    check_quotes(label, text, separator)?;

    let sample: Vec<Record> = rows().take(SAMPLED_ROWS).collect();
    let titles = title_count(&sample);
    let mut warnings = Vec::new();
    let Some(header) = sample.get(titles) else {
        return Ok(Table { columns: Vec::new(), rows: Box::new(std::iter::empty()), count: 0, warnings });
    };
    if titles > 0 {
        warnings.push(format!("{label}: line {} is the header; the text above it is not loaded.", header.line));
    }

    let mut columns: Vec<Column> = Vec::new();
    let (mut count, mut sum_line) = (0, None);
    for record in rows().skip(titles + 1) {
        if record.cells.len() > header.width {
            return Err(mistake(
                label,
                record.line,
                &format!(
                    "this row has {} cells, but the header on line {} has {}. Put quotes around a value that holds `{}`.",
                    record.cells.len(),
                    header.line,
                    header.width,
                    (separator as char).escape_default()
                ),
            ));
        }
        columns.resize_with(columns.len().max(record.cells.len()), Column::default);
        columns.iter_mut().zip(&record.cells).for_each(|(column, cell)| column.observe(cell, record.line));
        count += 1;
        let first = record.cells.iter().find(|cell| !cell.is_empty());
        let is_sum = first.is_some_and(|cell| SUM_LABELS.iter().any(|word| cell.eq_ignore_ascii_case(word)));
        sum_line = is_sum.then_some(record.line);
    }
    warnings.extend(sum_line.map(|line| {
        format!(
            "{label}: line {line} looks like a total, and is loaded as a row. Remove it if sums should not count it."
        )
    }));
    columns.resize_with(columns.len().max(header.cells.len()), Column::default);

    let has_header = !looks_like_data(header, &columns);
    if !has_header {
        warnings
            .push(format!("{label}: line {} has numbers, so it is loaded as a row and not as a header.", header.line));
        columns.iter_mut().zip(&header.cells).for_each(|(column, cell)| column.observe(cell, header.line));
        count += 1;
    }
    let name = |index: usize| header.cells.get(index).filter(|name| has_header && !name.is_empty()).cloned();
    // A spreadsheet saves its empty margin too.
    let kept: Vec<usize> =
        (0..columns.len()).filter(|&index| name(index).is_some() || !columns[index].is_empty()).collect();
    let names: Vec<String> =
        (1..).zip(&kept).map(|(number, &index)| name(index).unwrap_or(format!("column{number}"))).collect();
    let mut readings = Vec::new();
    for (name, &index) in names.iter().zip(&kept) {
        let (reading, warning) = columns[index].conclude(separator == b';');
        warnings.extend(warning.map(|warning| format!("{label}: column {name:.80} {warning}")));
        readings.push((index, reading));
    }

    let rows = rows().skip(titles + usize::from(has_header)).map(move |record| {
        let cell = |index: usize| record.cells.get(index).map_or("", String::as_str);
        let cells = readings.iter().map(|(index, reading)| reading.value(cell(*index)));
        Ok([Cell::literal(record.line.to_string())].into_iter().chain(cells).collect())
    });
    Ok(Table { columns: names, rows: Box::new(rows), count, warnings })
}

/// The rows above the header: they start at the margin, and fill one cell or under half of the table's.
fn title_count(sample: &[Record]) -> usize {
    let filled = |record: &Record| record.cells.iter().filter(|cell| !cell.is_empty()).count();
    let margin = |record: &Record| record.cells.iter().position(|cell| !cell.is_empty());
    let fullest = sample.iter().map(filled).max().unwrap_or_default();
    let leftmost = sample.iter().map(margin).min().flatten();
    let is_title = |record: &&Record| filled(record) * 2 <= fullest && margin(record) == leftmost;
    let titles = sample.iter().take_while(is_title).count();
    let [header, rows @ ..] = &sample[titles..] else { return 0 };
    // Otherwise the short row is the header or a row of data, and taking it for a title would lose one.
    let is_table = rows.iter().filter(|row| row.width == header.width).count() * 2 > rows.len();
    let could_be_data = sample[0].width == header.width && header.cells.iter().any(|cell| cell.parse::<f64>().is_ok());
    if is_table && !could_be_data { titles } else { 0 }
}

fn looks_like_data(first: &Record, columns: &[Column]) -> bool {
    let mut numeric = columns.iter().zip(&first.cells).filter(|(column, _)| column.is_numeric()).peekable();
    numeric.peek().is_some() && numeric.all(|(_, cell)| cell.parse::<f64>().is_ok_and(f64::is_finite))
}

/// The reader would take all the rest of the file as one value.
fn check_quotes(label: &str, text: &str, separator: u8) -> Result<()> {
    let (mut open_since, mut at_cell_start, mut line) = (None, true, 1);
    let mut bytes = text.bytes().peekable();
    while let Some(byte) = bytes.next() {
        match (byte, open_since) {
            (b'"', None) if at_cell_start => open_since = Some(line),
            (b'"', Some(_)) if bytes.next_if_eq(&b'"').is_none() => open_since = None,
            _ => {}
        }
        line += usize::from(byte == b'\n');
        at_cell_start = byte == separator || byte == b'\n' || byte == b'\r';
    }
    open_since.map_or(Ok(()), |line| Err(mistake(label, line, "a quote opens here and is never closed.")))
}
