//! The second pass over a table: its cells become values, in the chunks that the store keeps.

use super::grid::{Cell, Form, Job, Rows};
use super::layout::Argument;
use super::survey::{Survey, each_piece};
use super::typing::Reading;
use crate::model::{Column, ColumnType, Error, Result};
use crate::store::{ChunkEntry, ChunkWriter, Contents, Digest};

/// Returns the columns, and the digest of the list of chunks. All the bytes go to `contents`.
pub fn encode(
    job: &mut Job,
    survey: &Survey,
    arguments: Vec<Argument>,
    contents: &mut Contents,
) -> Result<(Vec<Column>, Digest)> {
    let mut plans = Vec::new();
    for Argument { mut column, found, is_spelling_stated } in arguments {
        let (name, mut notes) = (column.name.clone(), Vec::new());
        let (position, reading) = match found.map(|found| &survey.columns[found]) {
            None => (usize::MAX, Reading { kind: ColumnType::Any, spelling: None, is_lenient: false }),
            Some(found) => {
                let settled = survey.choice(found, &name).settle(&mut column, is_spelling_stated, &mut notes);
                let refused =
                    |why| Error::invalid(format!("{}: in column {name:.80}, {why}. Nothing was changed.", job.label));
                (found.position, settled.map_err(refused)?)
            }
        };
        notes.iter().for_each(|note| job.note(format!("column {name:.80} {note}")));
        plans.push(Plan { column, position, reading });
    }
    let (job, mut entries) = (&*job, Vec::new());
    let work = |_, rows: Rows| {
        let Some((entry, bytes)) = chunk(job, survey, &plans, &rows)? else { return Ok(None) };
        Ok(Some((entry, job.spill.keep(bytes)?)))
    };
    each_piece(job, &survey.grid, 0.7..1.0, work, |chunk| {
        if let Some((entry, bytes)) = chunk {
            contents.insert(entry.digest, bytes);
            entries.push(entry);
        }
    })?;
    Ok((plans.into_iter().map(|plan| plan.column).collect(), contents.add(ChunkEntry::list_to_bytes(&entries))))
}

struct Plan {
    column: Column,
    position: usize,
    reading: Reading,
}

/// `None` for a piece that has no data.
fn chunk(job: &Job, survey: &Survey, plans: &[Plan], rows: &Rows) -> Result<Option<(ChunkEntry, Vec<u8>)>> {
    let (mut chunk, mut room) = (ChunkWriter::new(plans.len()), String::new());
    for row in rows.iter().filter(|row| survey.frame.body.contains(&row.line)) {
        for (plan, segment) in plans.iter().zip(chunk.begin_row(row.line)) {
            let is_absent = survey.grid.is_sparse && plan.position >= row.width;
            let cell = if is_absent { Cell { form: Form::Null, text: "null" } } else { row.cell(plan.position) };
            segment.push(plan.reading.value(cell, &mut room).ok_or_else(|| misfit(job, row.line, cell, plan))?);
        }
    }
    Ok(chunk.finish())
}

fn misfit(job: &Job, line: u32, cell: Cell, Plan { column, reading, .. }: &Plan) -> Error {
    let (name, kind) = (&column.name, reading.kind.word());
    let spelling = reading.spelling.map(|spelling| format!("({})", spelling.word())).unwrap_or_default();
    let whence = if column.is_stated { "that `columns` gave it" } else { "that it has in this predicate" };
    let problem = format!(
        "`{:.80}` in column {name:.80} is not of the type {kind}{spelling} {whence}. Mend the cell, or pass another type \
         in `columns`, such as \"{name:.80}:{}\", for each of the predicate's files. Nothing was changed.",
        cell.text,
        if cell.form == Form::Typed { "text" } else { "any" }
    );
    Error::invalid(format!("{}:{line}: {problem}", job.label)).at_line(line)
}
