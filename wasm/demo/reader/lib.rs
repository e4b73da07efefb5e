//! The server's reader of tables, for a page. It writes a request and then a file into `reserve`'s bytes,
//! and calls `read`. The reply is JSON: `tables` as the guest takes them and `warnings`, or an `error`.
//! For a request that is a list of typed answers, it has their `readings`.

#[allow(dead_code, unused_imports)]
#[path = "../../../host/src/model/mod.rs"]
mod model;
mod sandbox;
#[allow(dead_code, unused_imports)]
#[path = "../../../host/src/tables"]
mod tables {
    pub mod reading;
}

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use model::{Column, Result, Settings, Value};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tables::reading::{self, Conversion, Grid, Job, Parts, Stated, Survey, names};

thread_local! {
    /// The request and the file, and afterwards the reply.
    static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[derive(Deserialize)]
struct Request {
    file: String,
    predicate: Option<String>,
    table: Option<String>,
    columns: Option<String>,
    #[serde(flatten)]
    settings: Settings,
}

/// Keeps what the bytes were, so this gives the reply's address too.
#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    BYTES.with_borrow_mut(|bytes| {
        bytes.resize(length, 0);
        bytes.as_mut_ptr()
    })
}

/// Returns the length of the reply.
#[unsafe(no_mangle)]
extern "C" fn read(request_length: usize) -> usize {
    BYTES.with_borrow_mut(|bytes| {
        let (request, file) = bytes.split_at(request_length);
        let reply = match serde_json::from_slice::<Vec<String>>(request) {
            Ok(answers) => Ok(json!({"readings": reading::readings(answers.iter().map(String::as_str))})),
            Err(_) => serde_json::from_slice(request)
                .map_err(|error| model::Error::invalid(error.to_string()))
                .and_then(|request| read_file(&request, file)),
        };
        *bytes = reply.unwrap_or_else(|error| json!({"error": error.message})).to_string().into_bytes();
        bytes.len()
    })
}

fn read_file(request: &Request, file: &[u8]) -> Result<Json> {
    let (label, spill, cancel) = (request.file.clone(), &sandbox::Spill, &sandbox::Cancel);
    let mut job = Job { label, spill, cancel, progress: None, patience: Duration::MAX, warnings: Vec::new() };
    let stated = request.columns.as_deref().map(reading::parse_stated).transpose()?.unwrap_or_default();
    let (path, picked) = (Path::new(&request.file), Vec::from_iter(request.table.as_deref()));
    let parts = match picked[..] {
        [] => Parts::Unsaid,
        ["*"] => Parts::All,
        _ => Parts::Named(&picked),
    };
    let grids = reading::formats::read_stream(&mut job, path, (file, file.len() as u64), parts, &request.settings)?;
    let (is_alone, mut tables) = (grids.len() == 1, Vec::new());
    for grid in grids {
        let part = grid.part.as_ref().filter(|_| grid.is_one_of_several);
        let mut own =
            job.labelled(part.map_or_else(|| request.file.clone(), |part| format!("{}#{part}", request.file)));
        let name = match &request.predicate {
            Some(name) => names::given_name(name, None)?,
            None => names::name_of_table(path, &grid, matches!(parts, Parts::Named(_)), is_alone),
        };
        let (columns, rows) = read_table(&mut own, grid, request.settings.clone(), &stated, is_alone)?;
        let columns =
            columns.iter().map(Column::named).map(|it| json!({"name": it.name, "key": it.key(), "type": it.kind}));
        tables.push(json!({"name": name, "path": own.label, "columns": Vec::from_iter(columns), "rows": rows}));
        job.warnings.extend(own.warnings);
    }
    Ok(json!({"tables": tables, "warnings": model::first_warnings(job.warnings)}))
}

/// Each row starts with its line.
fn read_table(
    job: &mut Job,
    grid: Grid,
    mut settings: Settings,
    stated: &[Stated],
    is_alone: bool,
) -> Result<(Vec<Column>, Vec<Json>)> {
    let known = Vec::from_iter(stated.iter().map(|stated| &*stated.name));
    let survey = Survey::of(job, grid, &mut settings, &known)?;
    let request = reading::Request { stated, is_for_several: !is_alone, file_column: None };
    let arguments = reading::arrange(job, &survey, &request, &[])?;
    let conversion = Conversion::of(job, &survey, arguments, stated)?;
    let (mut rows, mut room) = (Vec::new(), String::new());
    for piece in &survey.grid.pieces {
        for row in survey.data(&piece()?) {
            let cells = (0..conversion.columns.len()).map(|index| conversion.value(row, index, &mut room).map(data));
            rows.push([Ok(row.line.into())].into_iter().chain(cells).collect::<Result<_>>()?);
        }
    }
    Ok((conversion.columns, rows))
}

/// As the guest's `data_term/2` takes it. A float would lose its point on the way through JavaScript.
fn data(value: Value) -> Json {
    match value {
        Value::Integer(number) if number.unsigned_abs() < model::EXACT_IN_FLOAT => number.into(),
        Value::Float(number) => json!({"float": format!("{number:e}")}),
        Value::Text(text) => text.into(),
        Value::Nested(json) => nested(json),
        exact => json!({"decimal": exact.to_string()}),
    }
}

/// An array is a list, and an object a list of Key-Value pairs.
fn nested(json: &str) -> Json {
    if let Some(items) = model::json::items(json) {
        items.iter().map(|item| nested(item.get())).collect()
    } else if let Some(members) = model::json::members(json) {
        members.iter().map(|(key, value)| json!({"functor": "-", "args": [key, nested(value.get())]})).collect()
    } else if json.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
        json!({"decimal": json})
    } else {
        serde_json::from_str::<String>(json).unwrap_or_else(|_| json.to_owned()).into()
    }
}
