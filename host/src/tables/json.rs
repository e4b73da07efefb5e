//! JSON Lines, and JSON arrays. An object's keys are the columns, in order of first appearance.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Cell, Table, mistake};
use crate::model::Result;

const DEEPEST_VALUE: usize = 50;

/// An object's members in order, with their values still unparsed.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect;
        impl<'de> Visitor<'de> for Collect {
            type Value = Members<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let members = std::iter::from_fn(|| map.next_entry().transpose());
                members.collect::<Result<_, _>>().map(Members)
            }
        }
        deserializer.deserialize_map(Collect)
    }
}

fn members(value: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    let text = Some(value.get()).filter(|text| text.starts_with('{'))?;
    serde_json::from_str::<Members>(text).ok().map(|members| members.0)
}

fn items(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(Some(value.get()).filter(|text| text.starts_with('['))?).ok()
}

/// A row's values by column name. An array's columns are numbered, and a lone value is one column.
fn fields(row: &RawValue) -> Vec<(String, &RawValue)> {
    members(row).unwrap_or_else(|| match items(row) {
        Some(items) => (1..).map(|number| format!("column{number}")).zip(items).collect(),
        None => vec![("value".to_owned(), row)],
    })
}

pub fn read<'a>(label: &'a str, text: &'a str) -> Result<Table<'a>> {
    let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    let values = values.collect::<Result<Vec<_>, _>>();
    let mut rows = values.map_err(|error| mistake(label, error.line(), &format!("this is not JSON: {error}.")))?;
    let mut warnings = Vec::new();
    if let [only] = rows[..] {
        // In JSON Lines, a lone array or object is one row, unless it is plainly a list of rows.
        let is_lines = label.to_lowercase().ends_with('l');
        let listed = items(only).filter(|items| !is_lines || items.iter().all(|item| item.get().starts_with('{')));
        rows = listed.or_else(|| wrapped_rows(label, Some(only).filter(|_| !is_lines)?, &mut warnings)).unwrap_or(rows);
    }

    let (mut line, mut counted) = (1, 0);
    let mut numbered = Vec::with_capacity(rows.len());
    let mut columns: Vec<String> = Vec::new();
    for row in rows {
        let offset = row.get().as_ptr() as usize - text.as_ptr() as usize;
        line += text[counted..offset].matches('\n').count();
        counted = offset;
        let mut seen = Vec::new();
        for (name, _) in fields(row) {
            let column = columns.iter().position(|known| *known == name);
            if column.is_some_and(|column| seen.contains(&column)) {
                return Err(mistake(label, line, &format!("the key {name:.80} is given twice.")));
            }
            seen.push(column.unwrap_or(columns.len()));
            columns.extend(column.is_none().then_some(name));
            if columns.len() > super::MOST_COLUMNS {
                return Err(mistake(label, line, "there are more keys than a fact can have arguments."));
            }
        }
        numbered.push((line, row));
    }

    let names = columns.clone();
    let count = numbered.len();
    let rows = numbered.into_iter().map(move |(line, row)| {
        let fields = fields(row);
        let cells = names.iter().map(|name| match fields.iter().find(|(key, _)| key == name) {
            Some((_, value)) => cell(value, DEEPEST_VALUE),
            None => Some(Cell::literal("null")),
        });
        let cells = [Some(Cell::literal(line.to_string()))].into_iter().chain(cells);
        let problem = format!("a value is nested more than {DEEPEST_VALUE} deep, or is not valid Unicode.");
        cells.collect::<Option<_>>().ok_or_else(|| mistake(label, line, &problem))
    });
    Ok(Table { columns, rows: Box::new(rows), count, warnings })
}

/// APIs often put the rows under one key, beside a count or a status.
fn wrapped_rows<'a>(label: &str, wrapper: &'a RawValue, warnings: &mut Vec<String>) -> Option<Vec<&'a RawValue>> {
    let members = members(wrapper)?;
    let mut lists = members.iter().filter_map(|(key, value)| Some((key, items(value)?)));
    let (key, rows) = lists.next().filter(|_| lists.next().is_none())?;
    if !rows.iter().all(|row| row.get().starts_with('{')) {
        return None;
    }
    if members.len() > 1 {
        warnings.push(format!("{label}: the rows are those under `{key}`; the other keys are not loaded."));
    }
    Some(rows)
}

/// A nested object becomes a list of Key-Value pairs.
fn cell(value: &RawValue, room: usize) -> Option<Cell> {
    let inner = |value| cell(value, room.checked_sub(1)?);
    Some(match value.get().as_bytes()[0] {
        b'"' => Cell::Text(serde_json::from_str(value.get()).ok()?),
        b'[' => Cell::List(items(value)?.into_iter().map(inner).collect::<Option<_>>()?),
        b'{' => {
            let pair = |(key, value)| Some(Cell::Compound { functor: "-", args: vec![Cell::Text(key), inner(value)?] });
            Cell::List(members(value)?.into_iter().map(pair).collect::<Option<_>>()?)
        }
        _ => Cell::Literal(value.to_owned()),
    })
}
