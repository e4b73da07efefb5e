//! Storing what a file holds: Prolog clauses, or a fact for each row of a table.

use std::path::Path;

use super::reading::{PROLOG_FILES, Reading};
use super::roots::{SourceFile, extension};
use super::writing::Intake;
use super::{Workspace, Written};
use crate::error::{Error, Result};
use crate::sandbox::Request;
use crate::store::{Origin, Repeats, Scope};
use crate::tables::{self, TABLE_FILES};
use crate::text;

const ROWS_AT_ONCE: usize = 2000;

impl Workspace {
    /// Loading a path again replaces what it gave before. `predicate` names a table's facts, which
    /// are otherwise named after the file.
    pub fn load(&self, path: impl AsRef<Path>, predicate: Option<&str>) -> Result<Written> {
        self.writable_home()?;
        let roots = &self.shared.roots;
        let mut file = roots.read(path.as_ref(), &[PROLOG_FILES, TABLE_FILES].concat())?;
        // Another project may have a file of the same name.
        if self.addressed()?.scope == Scope::Global {
            file.label = file.path.display().to_string();
        }
        let label = file.label.clone();
        let intake = Intake {
            action: "load",
            detail: &label,
            origin: Origin { loaded: Some(label.clone()), ..Origin::default() },
            repeats: Repeats::AsInFile,
            replace: None,
        };
        if TABLE_FILES.contains(&&*extension(&file.path)) {
            return self.take_in(intake, |reading| read_table(reading, file, predicate));
        }
        if predicate.is_some() {
            return Err(Error::invalid("`predicate` is for tables; a Prolog file names its own predicates."));
        }
        self.take_in(intake, |reading| reading.file(file, roots))
    }
}

fn read_table(reading: &mut Reading, file: SourceFile, predicate: Option<&str>) -> Result<()> {
    let text = text::decode(&file.label, &file.bytes)?;
    drop(file.bytes);
    let table = tables::read(&file.label, &extension(&file.path), &text)?;
    let name = match predicate {
        Some(predicate) => tables::given_name(predicate, table.columns.len())?,
        None => tables::name_from_file(&file.path),
    };
    table.warnings.iter().for_each(|warning| reading.warn(warning.clone()));
    let mut doc = Some(format!("{name}({})", table.columns.join(", ")));
    let (mut rows, mut done) = (table.rows.peekable(), 0);
    while rows.peek().is_some() {
        let batch: Vec<_> = rows.by_ref().take(ROWS_AT_ONCE).collect::<Result<_>>()?;
        let mut json = Vec::new();
        Request::write_json(&mut json, &batch);
        done += batch.len();
        reading.facts(&file.label, &name, doc.take().as_deref(), &json, done as f64 / table.count as f64)?;
    }
    Ok(())
}
