//! Which argument each column of a file becomes, and of which type: as stated, as before, or as guessed.

mod matching;

use std::collections::HashMap;

use matching::Matching;

use super::job::Job;
use super::names::snake_case;
use super::survey::{Survey, Surveyed};
use super::typing::{Guess, Stated};
use crate::model::{Column, ColumnType, Error, Result};

/// The columns that the predicate has from one file, or from a `columns` declaration.
pub struct Earlier {
    pub label: String,
    pub columns: Vec<Column>,
    pub standing: Standing,
}

/// In the order in which they count as the model for a new file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Declared,
    /// It comes before this file in the same load.
    New,
    Stored,
    /// The version of this file that the load replaces.
    Own,
    /// Another that the load replaces.
    Replaced,
}

/// What the caller has said about columns.
#[derive(Default)]
pub struct Request<'a> {
    pub stated: &'a [Stated],
    /// The load has tables for several predicates, so each may have only some of the stated columns.
    pub is_for_several: bool,
    pub file_column: Option<&'a str>,
}

#[derive(Clone)]
pub struct Argument {
    pub column: Column,
    /// Its index in the survey. `None` for a column that the file does not have.
    pub found: Option<usize>,
    pub is_spelling_stated: bool,
    /// Its value is the name of the file.
    pub is_file: bool,
}

impl Argument {
    fn absent(column: Column) -> Self {
        Self { column, found: None, is_spelling_stated: false, is_file: false }
    }

    fn guess(&self, survey: &Survey) -> Guess {
        self.found.map_or(Guess::Unknown, |found| survey.choice(&survey.columns[found], &self.column.name).guess())
    }
}

pub fn arrange(job: &mut Job, survey: &Survey, request: &Request, earlier: &[Earlier]) -> Result<Vec<Argument>> {
    let plain = |(index, it): (usize, &Surveyed)| Argument {
        found: Some(index),
        ..Argument::absent(Column::called(&it.heading))
    };
    let mut arguments = Vec::from_iter(survey.columns.iter().enumerate().map(plain));
    if survey.rows == 0 && arguments.is_empty() {
        return Ok(arguments);
    }
    let is_renamed = rename(job, survey, request, earlier, &mut arguments)?;
    if let Some(name) = request.file_column.map(snake_case) {
        if name.is_empty() || arguments.iter().any(|argument| argument.column.name == name) {
            return Err(Error::invalid(format!("`file_column` needs a name that no column of {} has.", job.label)));
        }
        let column = Column { kind: Some(ColumnType::Text), ..Column::called(&name) };
        arguments.push(Argument { is_file: true, ..Argument::absent(column) });
    }
    let mut arguments = Matching { survey, earlier, is_renamed }.apply(job, arguments)?;

    for stated in request.stated.iter().filter(|stated| stated.kind.is_some()) {
        let by = |name: fn(&Column) -> &String| arguments.iter().position(|it| *name(&it.column) == stated.name);
        if let Some(index) = by(|column| &column.name).or_else(|| by(|column| &column.heading)) {
            let Argument { column, is_spelling_stated, .. } = &mut arguments[index];
            (column.kind, column.spelling, column.first_year) = (stated.kind, stated.spelling, stated.first_year);
            (column.is_stated, *is_spelling_stated) = (true, stated.spelling.is_some());
            warn_of_other_type(job, column, earlier);
        }
    }
    Ok(arguments)
}

fn warn_of_other_type(job: &mut Job, Column { name, kind, .. }: &Column, earlier: &[Earlier]) {
    let others = earlier.iter().filter(|other| other.standing == Standing::Stored);
    let mut columns = others.flat_map(|other| other.columns.iter().map(move |column| (&other.label, column)));
    if let Some((label, theirs)) =
        columns.find(|(_, column)| column.name == *name && column.kind.is_some() && column.kind != *kind)
    {
        let [own, theirs] = [*kind, theirs.kind].map(|kind| kind.map_or("any", ColumnType::word));
        job.note(format!(
            "column {name:.80} is now {own} here, but {theirs} in {label}, so one value may not match both. Load that with the same `columns`."
        ));
    }
}

/// `columns` names all of them in order, where it has a name that the file lacks and moves none that it has.
fn rename(
    job: &Job,
    survey: &Survey,
    request: &Request,
    earlier: &[Earlier],
    arguments: &mut [Argument],
) -> Result<bool> {
    let stated = request.stated;
    let place = |stated: &Stated| arguments.iter().position(|argument| argument.column.name == stated.name);
    // An earlier load may have given that name to one of the file's headings.
    let is_earlier_name = |stated: &Stated| {
        let mut columns = earlier.iter().flat_map(|it| &it.columns).filter(|column| column.name == stated.name);
        columns.any(|column| arguments.iter().any(|argument| argument.column.heading == column.heading))
    };
    let is_whole = stated.len() == arguments.len();
    let is_known =
        |stated: &&Stated| place(stated).is_some() || is_earlier_name(stated) && (stated.kind.is_some() || !is_whole);
    let Some(unknown) = stated.iter().find(|stated| !is_known(stated)) else { return Ok(false) };
    let moves_none = (0..).zip(stated).all(|(index, stated)| place(stated).is_none_or(|place| place == index));
    if is_whole && moves_none && !(request.is_for_several && survey.has_headings) {
        arguments.iter_mut().zip(stated).for_each(|(argument, stated)| argument.column.name = stated.name.clone());
        return Ok(true);
    }
    let is_shared = earlier.iter().flat_map(|it| &it.columns).any(|column| column.name == unknown.name);
    if request.is_for_several || is_shared {
        return Ok(false);
    }
    let names = Vec::from_iter(arguments.iter().map(|argument| &*argument.column.name)).join(", ");
    Err(Error::invalid(match survey.has_headings {
        true => {
            format!("{} has no column {:.80}, which `columns` names. It has: {names:.1500}.", job.label, unknown.name)
        }
        false => format!(
            "{} has no header, so `columns` must name all its {} columns, in order.",
            job.label,
            arguments.len()
        ),
    }))
}

/// Files that come in one load are typed together, so their order does not matter.
pub fn agree(files: &mut [(&Survey, &mut Vec<Argument>)]) {
    // A later file has the columns of those before it, and perhaps more.
    let widest = files.iter().map(|(_, arguments)| arguments.to_vec()).max_by_key(Vec::len).unwrap_or_default();
    for (_, arguments) in files.iter_mut().filter(|(_, arguments)| !arguments.is_empty()) {
        let lacking = widest[arguments.len()..].iter().map(|argument| Argument::absent(argument.column.clone()));
        arguments.extend(lacking);
    }
    let (mut agreed, mut units) = (HashMap::new(), HashMap::new());
    for (survey, arguments) in files.iter() {
        for argument in arguments.iter().filter(|argument| argument.column.kind.is_none()) {
            let (kind, spelling) = match argument.guess(survey) {
                Guess::Sure(kind, spelling) => (kind, spelling),
                Guess::Spoilt(_) => (ColumnType::Text, None),
                Guess::Ambiguous(_) | Guess::InDoubt(_) | Guess::Unknown => continue,
            };
            let own_units = argument.found.iter().flat_map(|found| &survey.columns[*found].evidence.units);
            let mut named = own_units.map(|(unit, _)| *unit).filter(|unit| !unit.is_empty() && kind.is_numeric());
            let is_mixed = named.any(|unit| *units.entry(&argument.column.name).or_insert(unit) != unit);
            let kind = if is_mixed { ColumnType::Text } else { kind };
            let entry = agreed.entry(argument.column.name.clone()).or_insert((kind, spelling));
            *entry = (common_type(entry.0, kind, survey.grid.names.is_some()), entry.1.or(spelling));
        }
    }
    for (survey, arguments) in files {
        for argument in arguments.iter_mut().filter(|argument| argument.column.kind.is_none()) {
            match (agreed.get(&argument.column.name), argument.guess(survey)) {
                // Its own guess comes with its own reason.
                (Some((ColumnType::Text, _)), Guess::Spoilt(_)) | (_, Guess::InDoubt(_)) | (None, _) => {}
                (Some(&(kind, spelling)), _) => {
                    (argument.column.kind, argument.column.spelling) = (Some(kind), spelling)
                }
            }
        }
    }
}

fn common_type(first: ColumnType, second: ColumnType, is_typed: bool) -> ColumnType {
    match (first, second) {
        _ if first == second => first,
        (ColumnType::Decimal, other) | (other, ColumnType::Decimal) if other.is_numeric() => ColumnType::Decimal,
        _ if first.is_numeric() && second.is_numeric() => ColumnType::Number,
        (ColumnType::Any, ColumnType::Integer) | (ColumnType::Integer, ColumnType::Any) => ColumnType::Any,
        _ if is_typed => ColumnType::Any,
        _ => ColumnType::Text,
    }
}
