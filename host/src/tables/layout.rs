//! Which argument each column of a file becomes, and of which type: as stated, as before, or as guessed.

use std::collections::HashMap;

use super::grid::Job;
use super::survey::{Survey, Surveyed};
use super::typing::{Guess, Stated};
use crate::model::{Column, ColumnType, Error, Result};

/// The columns that the predicate has from one file.
pub struct Earlier {
    pub label: String,
    pub columns: Vec<Column>,
    /// It is the version of this file that the load replaces.
    pub is_own: bool,
    /// It is no file, but a `columns` declaration.
    pub is_declared: bool,
}

pub struct Argument {
    pub column: Column,
    /// Its index in the survey. `None` for a key that no row of the file has.
    pub found: Option<usize>,
    pub is_spelling_stated: bool,
}

impl Argument {
    fn guess(&self, survey: &Survey) -> Guess {
        self.found.map_or(Guess::Unknown, |found| survey.choice(&survey.columns[found], &self.column.name).guess())
    }
}

pub fn arrange(job: &mut Job, survey: &Survey, stated: &[Stated], earlier: &[Earlier]) -> Result<Vec<Argument>> {
    let plain = |(index, found): (usize, &Surveyed)| {
        let (name, heading) = (found.heading.clone(), found.heading.clone());
        let column = Column { name, heading, kind: None, spelling: None, is_stated: false, currency: None };
        Argument { column, found: Some(index), is_spelling_stated: false }
    };
    let mut arguments = Vec::from_iter(survey.columns.iter().enumerate().map(plain));
    if survey.rows == 0 && arguments.is_empty() {
        return Ok(arguments);
    }
    let is_renamed = rename(job, survey, stated, earlier, &mut arguments)?;
    let has_names = survey.has_headings || is_renamed;

    let matches = |earlier: &&Earlier| match has_names {
        true => positions(&arguments, &earlier.columns, survey.grid.is_sparse).is_some(),
        false => earlier.columns.len() == arguments.len(),
    };
    let mut alike = Vec::from_iter(earlier.iter().filter(matches));
    alike.sort_by_key(|earlier| (!earlier.is_declared, !earlier.is_own));
    if let Some(model) = alike.first() {
        let by_position = || (0..arguments.len()).map(Some).collect();
        let order = positions(&arguments, &model.columns, survey.grid.is_sparse)
            .filter(|_| has_names)
            .unwrap_or_else(by_position);
        let moved = |(position, column): (Option<usize>, &Column)| {
            let heading = position
                .filter(|_| survey.has_headings)
                .map_or(&column.heading, |it| &arguments[it].column.heading)
                .clone();
            Argument {
                column: Column { heading, ..inherited(column, &alike) },
                found: position,
                is_spelling_stated: false,
            }
        };
        arguments = order.into_iter().zip(&model.columns).map(moved).collect();
    } else {
        take_unlike(job, survey, earlier, is_renamed, &mut arguments);
    }

    for stated in stated.iter().filter(|stated| stated.kind.is_some()) {
        let is_meant =
            |argument: &&mut Argument| [&argument.column.name, &argument.column.heading].contains(&&stated.name);
        if let Some(argument) = arguments.iter_mut().find(is_meant) {
            (argument.column.kind, argument.column.spelling) = (stated.kind, stated.spelling);
            (argument.column.is_stated, argument.is_spelling_stated) = (true, stated.spelling.is_some());
            warn_of_other_type(job, &argument.column, earlier);
        }
    }
    Ok(arguments)
}

fn warn_of_other_type(job: &mut Job, Column { name, kind, .. }: &Column, earlier: &[Earlier]) {
    let others = earlier.iter().filter(|other| !other.is_own && !other.is_declared);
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

/// `columns` names all of them in order where the file does not, or has none of those names.
fn rename(
    job: &Job,
    survey: &Survey,
    stated: &[Stated],
    earlier: &[Earlier],
    arguments: &mut [Argument],
) -> Result<bool> {
    let is_in_file = |stated: &&Stated| arguments.iter().any(|argument| argument.column.name == stated.name);
    let is_known = |stated: &&Stated| {
        is_in_file(stated) || earlier.iter().flat_map(|it| &it.columns).any(|column| column.name == stated.name)
    };
    let Some(unknown) = stated.iter().find(|stated| !is_known(stated)) else { return Ok(false) };
    if stated.len() == arguments.len() && !(survey.has_headings && stated.iter().any(|stated| is_in_file(&stated))) {
        arguments.iter_mut().zip(stated).for_each(|(argument, stated)| argument.column.name = stated.name.clone());
        return Ok(true);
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

/// For each of `columns`, which argument has its name. `None` unless that uses them all.
fn positions(arguments: &[Argument], columns: &[Column], may_lack: bool) -> Option<Vec<Option<usize>>> {
    [false, true].into_iter().find_map(|by_heading| {
        let key = |column: &'_ Column| if by_heading { column.heading.clone() } else { column.name.clone() };
        let find = |column| arguments.iter().position(|argument| key(&argument.column) == key(column));
        let positions = Vec::from_iter(columns.iter().map(find));
        let found = positions.iter().flatten().count();
        (found == arguments.len() && (may_lack || found == columns.len())).then_some(positions)
    })
}

/// A stated type comes before a guessed one, and the file's own before another's.
fn inherited(column: &Column, alike: &[&Earlier]) -> Column {
    let same = alike.iter().flat_map(|earlier| &earlier.columns).filter(|other| other.name == column.name);
    let best = same.min_by_key(|other| (!other.is_stated, other.kind.is_none())).unwrap_or(column);
    Column { spelling: column.spelling.filter(|_| column.kind == best.kind).or(best.spelling), ..best.clone() }
}

/// No earlier file has just these columns. Those that it shares with one still keep their types.
fn take_unlike(job: &mut Job, survey: &Survey, earlier: &[Earlier], is_renamed: bool, arguments: &mut [Argument]) {
    let all = Vec::from_iter(earlier);
    for argument in arguments.iter_mut().filter(|_| survey.has_headings) {
        let known = earlier.iter().flat_map(|it| &it.columns).find(|column| column.name == argument.column.name);
        if let Some(known) = known {
            argument.column = Column { heading: argument.column.heading.clone(), ..inherited(known, &all) };
        }
    }
    let listed =
        |columns: &mut dyn Iterator<Item = &Column>| Vec::from_iter(columns.map(|column| &*column.name)).join(", ");
    let own = listed(&mut arguments.iter().map(|argument| &argument.column));
    let sharing = earlier.iter().find(|it| !it.is_own && it.columns.len() == arguments.len());
    let Some(other) = sharing.or(earlier.first()).filter(|other| !(other.is_own && is_renamed)) else { return };
    let theirs = listed(&mut other.columns.iter());
    let consequence = match sharing {
        Some(_) => "So it is loaded by position, and goals know its columns by those names",
        None if other.columns.len() == arguments.len() => {
            "So it is loaded by position, under its new names. Rows that you remembered keep their positions"
        }
        None => {
            "So its facts have another number of arguments, and a goal or a fact that is written by position for one does not fit the other"
        }
    };
    let whose = if other.is_own { "its earlier version had".to_owned() } else { format!("{} has", other.label) };
    job.note(format!("its columns are ({own:.400}), but {whose} ({theirs:.400}). {consequence}."));
    for (argument, column) in arguments.iter_mut().zip(sharing.iter().flat_map(|other| &other.columns)) {
        let fits = match (column.kind, argument.guess(survey)) {
            (Some(ColumnType::Text), Guess::Sure(guessed, _)) => guessed != ColumnType::Any,
            (Some(kind), Guess::Sure(guessed, _)) => kind.is_numeric() && guessed.is_numeric(),
            _ => false,
        };
        argument.column.name = column.name.clone();
        if fits && argument.column.kind.is_none() {
            (argument.column.kind, argument.column.is_stated) = (column.kind, column.is_stated);
        }
    }
}

/// Files that come in one load are typed together, so their order does not matter.
pub fn agree(files: &mut [(&Survey, &mut Vec<Argument>)]) {
    let (mut agreed, mut units) = (HashMap::new(), HashMap::new());
    for (survey, arguments) in files.iter() {
        for argument in arguments.iter().filter(|argument| argument.column.kind.is_none()) {
            let (kind, spelling) = match argument.guess(survey) {
                Guess::Sure(kind, spelling) => (kind, spelling),
                Guess::Spoilt(_) => (ColumnType::Text, None),
                Guess::Ambiguous(_) | Guess::Unknown => continue,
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
                (Some((ColumnType::Text, _)), Guess::Spoilt(_)) | (None, _) => {}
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
        _ if is_typed => ColumnType::Any,
        _ => ColumnType::Text,
    }
}
