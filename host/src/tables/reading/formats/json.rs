//! JSON Lines, and JSON arrays. An object's keys are the columns, in order of first appearance.

use bytes::Bytes;
use indexmap::IndexSet;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::text::line_breaks;
use super::{Parts, pick};
use crate::model::json::{items, members};
use crate::model::{Error, Result};
use crate::tables::reading::grid::{Form, Gatherer, Grid, Rows};
use crate::tables::reading::job::{Job, mistake};

const DEEPEST_VALUE: usize = 50;

pub fn read(job: &mut Job, text: Bytes, is_lines: bool, parts: Parts, header: Option<bool>) -> Result<Vec<Grid>> {
    let text = str::from_utf8(&text).expect("it was decoded");
    let label = job.label.clone();
    let not_json =
        |error: serde_json::Error| mistake(&label, error.line() as u32, format!("this is not JSON: {error}."));
    let mut values = Deserializer::from_str(text).into_iter::<&RawValue>().map(|value| value.map_err(not_json));
    let mut rows: Vec<&RawValue> = values.by_ref().take(2).collect::<Result<_>>()?;
    if let [only] = rows[..] {
        // In JSON Lines, a lone array or object is one row, unless it is plainly a list of rows.
        let is_object = |item: &&RawValue| item.get().starts_with('{');
        match items(only.get()) {
            Some(items) if !is_lines || items.iter().all(is_object) => rows = items,
            None if !is_lines && let Some(grids) = wrapped_tables(job, text, only, parts, header)? => return Ok(grids),
            _ => {}
        }
    }
    if let Parts::Named(_) = parts {
        return Err(Error::invalid(format!(
            "{label} is not one object with lists under its keys, so leave `table` out."
        )));
    }
    Ok(vec![grid_of(job, text, rows.into_iter().map(Ok).chain(values), header)?])
}

/// The rows are parts of `text`.
fn grid_of<'a>(
    job: &Job,
    text: &str,
    rows: impl Iterator<Item = Result<&'a RawValue>>,
    header: Option<bool>,
) -> Result<Grid> {
    let mut rows = rows.peekable();
    let is_header =
        |row: &Result<&RawValue>| header == Some(true) && row.as_ref().is_ok_and(|row| row.get().starts_with('['));
    let header = rows.next_if(is_header).transpose()?.and_then(|row| items(row.get()));
    let (mut gatherer, mut keys) = (Gatherer::new(job, u64::MAX), IndexSet::<String>::new());
    let (mut line, mut counted, mut cells) = (1, 0, Vec::new());
    for row in rows {
        let row = row?.get();
        let offset = row.as_ptr() as usize - text.as_ptr() as usize;
        line += line_breaks(&text.as_bytes()[std::mem::replace(&mut counted, offset)..offset]);
        let unreadable =
            || job.mistake(line, format!("a value is nested more than {DEEPEST_VALUE} deep, or is not valid Unicode."));
        for (key, value) in fields(row).ok_or_else(unreadable)? {
            let (column, _) = keys.insert_full(key);
            job.check_columns(keys.len())?;
            cells.resize(keys.len(), None);
            if cells[column].replace(value).is_some() {
                return Err(job.mistake(line, format!("the key {:.80} is given twice.", keys[column])));
            }
        }
        cells.resize(cells.len().max(1), None);
        for value in cells.iter_mut().map(|value| value.take().unwrap_or("null")) {
            push(&mut gatherer.rows, value).ok_or_else(unreadable)?;
        }
        gatherer.end_row(line.into())?;
        job.report(0.2 + 0.3 * offset as f64 / text.len() as f64);
    }
    let heading = |item: &RawValue| serde_json::from_str(item.get()).unwrap_or_else(|_| item.to_string());
    let names =
        Some(header.map_or_else(|| keys.into_iter().collect(), |items| items.into_iter().map(heading).collect()));
    Ok(Grid { pieces: gatherer.finish()?, names, is_sparse: true, ..Grid::default() })
}

/// A row's values by column name. An array's columns are numbered, and a lone value is one column.
fn fields(row: &str) -> Option<Vec<(String, &str)>> {
    Some(match row.as_bytes()[0] {
        b'{' => members(row)?.into_iter().map(|(key, value)| (key, value.get())).collect(),
        b'[' => (1..).zip(items(row)?).map(|(number, item)| (format!("column{number}"), item.get())).collect(),
        _ => vec![("value".to_owned(), row)],
    })
}

/// APIs often put the rows under a key, beside a count or a status. `None` where the object is a row itself.
fn wrapped_tables(
    job: &mut Job,
    text: &str,
    wrapper: &RawValue,
    parts: Parts,
    header: Option<bool>,
) -> Result<Option<Vec<Grid>>> {
    let is_named = matches!(parts, Parts::Named(_));
    let members = members(wrapper.get()).unwrap_or_default();
    let mut lists = Vec::from_iter(members.iter().filter_map(|(key, value)| Some((key, items(value.get())?))));
    let is_table = |rows: &[&RawValue]| rows.iter().all(|row| row.get().starts_with('{'));
    let is_lone = lists.len() == 1;
    lists.retain(|(_, rows)| is_named || is_table(rows) && (is_lone || !rows.is_empty()));
    if lists.is_empty() {
        if !members.is_empty() && members.iter().all(|(_, value)| value.get().starts_with(['[', '{'])) {
            job.note("it is one object, and so one row of lists. For a row each, save a list of objects, as pandas does with orient=\"records\".");
        }
        return Ok(None);
    }
    let keys = pick(job, "list", &Vec::from_iter(lists.iter().map(|(key, _)| (*key).clone())), parts)?;
    if !is_named && members.len() > keys.len() {
        let keys = keys.join("` and `");
        job.note(format!(
            "the rows are those under `{keys:.200}`, and the other keys are not loaded. `table` picks a key."
        ));
    }
    let is_one_of_several = lists.len() > 1;
    let grid = |(key, rows): (&String, Vec<&RawValue>)| {
        Ok(Grid { part: Some(key.clone()), is_one_of_several, ..grid_of(job, text, rows.into_iter().map(Ok), header)? })
    };
    lists.into_iter().filter(|(key, _)| keys.contains(key)).map(grid).collect::<Result<_>>().map(Some)
}

fn push(rows: &mut Rows, json: &str) -> Option<()> {
    match json.as_bytes()[0] {
        b'"' if !json.contains('\\') => rows.push(Form::Text, &json[1..json.len() - 1]),
        b'"' => rows.push(Form::Text, &serde_json::from_str::<String>(json).ok()?),
        b'[' | b'{' => rows.push(Form::Nested, Some(json).filter(|_| is_sound(json))?),
        b't' | b'f' => rows.push(Form::Boolean, json),
        b'n' => rows.push(Form::Null, json),
        _ => rows.push(Form::Number, json),
    }
    Some(())
}

fn is_sound(json: &str) -> bool {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    serde_json::from_str(json).is_ok_and(|value| depth(&value) <= DEEPEST_VALUE)
}
