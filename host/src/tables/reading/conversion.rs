//! The type of each column is settled, and its cells become values.

use std::collections::HashMap;

use super::grid::{Cell, Form, Row};
use super::job::Job;
use super::layout::Argument;
use super::survey::Survey;
use super::typing::{Doubt, Reading, Stated};
use crate::model::{Column, Error, Result, Value};

/// An error names so many columns that are in doubt.
const MOST_DOUBTS: usize = 8;

pub struct Conversion {
    pub columns: Vec<Column>,
    origins: Vec<Origin>,
    label: String,
    is_sparse: bool,
    group_labels: HashMap<u32, String>,
}

enum Origin {
    Cell(usize, Reading),
    /// The same in every row.
    Text(String),
}

impl Conversion {
    /// An error has all the doubts at once, with a `columns` that repeats what was `stated`.
    pub fn of(job: &mut Job, survey: &Survey, arguments: Vec<Argument>, stated: &[Stated]) -> Result<Self> {
        let (mut columns, mut origins, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        for Argument { mut column, found, is_spelling_stated, is_file } in arguments {
            let (name, mut notes) = (column.name.clone(), Vec::new());
            match found.map(|found| &survey.columns[found]) {
                None if is_file => origins.push(Origin::Text(job.label.clone())),
                None => origins.push(Origin::Text(if survey.grid.is_sparse { "null" } else { "" }.to_owned())),
                Some(found) => match survey.choice(found, &name).settle(&mut column, is_spelling_stated, &mut notes) {
                    Ok(reading) => origins.push(Origin::Cell(found.position, reading)),
                    Err(doubt) => doubts.push((name.clone(), doubt)),
                },
            }
            if column.named().key() != name {
                notes.push(format!("needs quotes in a goal: write {}.", column.named().key()));
            }
            notes.iter().for_each(|note| job.note(format!("column {name:.80} {note}")));
            columns.push(column);
        }
        if !doubts.is_empty() {
            return Err(refusal(job, &doubts, stated));
        }
        Ok(Self {
            columns,
            origins,
            label: job.label.clone(),
            is_sparse: survey.grid.is_sparse,
            group_labels: survey.frame.group_labels.clone(),
        })
    }

    /// Of the argument with this index. `room` holds a text that is not the cell's own.
    #[inline]
    pub fn value<'a>(&'a self, row: Row<'a>, index: usize, room: &'a mut String) -> Result<Value<'a>> {
        match &self.origins[index] {
            Origin::Text(text) => Ok(Value::Text(text)),
            Origin::Cell(position, _) if self.is_sparse && *position >= row.width => Ok(Value::Text("null")),
            Origin::Cell(position, reading) => {
                let mut cell = row.cell(*position);
                if *position == 0 && cell.is_blank() {
                    cell.text = self.group_labels.get(&row.line).map_or("", String::as_str);
                }
                reading.value(cell, room).ok_or_else(|| self.misfit(row.line, cell, &self.columns[index], *reading))
            }
        }
    }

    #[cold]
    fn misfit(&self, line: u32, cell: Cell, column: &Column, reading: Reading) -> Error {
        let (name, kind) = (&column.name, reading.kind.word());
        let spelling = reading.spelling.map(|spelling| format!("({})", spelling.word())).unwrap_or_default();
        let whence = if column.is_stated { "that `columns` gave it" } else { "that it has in this predicate" };
        let problem = format!(
            "`{:.80}` in column {name:.80} is not of the type {kind}{spelling} {whence}. Mend the cell, or pass another type \
             in `columns`, such as \"{name:.80}:{}\", for each of the predicate's files. Nothing was changed.",
            cell.text,
            if cell.form == Form::Typed { "text" } else { "any" }
        );
        Error::invalid(format!("{}:{line}: {problem}", self.label)).at_line(line)
    }
}

fn refusal(job: &Job, doubts: &[(String, Doubt)], stated: &[Stated]) -> Error {
    // Each other doubt is settled in its first way.
    let argument = |name: &str, kind: &str| {
        let mut items = Vec::from_iter(stated.iter().map(|stated| (&*stated.name, stated.written.clone())));
        for (other, doubt) in doubts {
            let written = format!("{other}:{}", if other == name { kind } else { &doubt.ways[0].1 });
            match items.iter_mut().find(|(known, _)| known == other) {
                Some(item) => item.1 = written,
                None => items.push((other, written)),
            }
        }
        format!("`columns` as \"{}\"", Vec::from_iter(items.into_iter().map(|(_, written)| written)).join(", "))
    };
    let (name, first) = &doubts[0];
    if doubts.len() == 1 {
        let ways = Vec::from_iter(first.ways.iter().map(|(condition, kind)| (*condition, argument(name, kind))));
        return job.doubt(first.line, format!("in column {name:.80}, {}", first.why), &ways);
    }
    let told = doubts.iter().take(MOST_DOUBTS).map(|(name, doubt)| {
        let ways = Vec::from_iter(doubt.ways.iter().map(|(condition, kind)| format!("{kind} if {condition}")));
        format!("\nIn column {name:.80}, {}. Its type is {}", doubt.why, ways.join(", or "))
    });
    let what = format!("{} columns are in doubt.{}", doubts.len(), Vec::from_iter(told).join("."));
    job.doubt(first.line, what, &[("the first type is right for each", argument(name, &first.ways[0].1))])
}
