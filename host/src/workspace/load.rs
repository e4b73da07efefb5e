//! Making files sources of a memory: Prolog text, or a fact for each row of a table.

use std::path::{Path, PathBuf};

use crate::asking::Workspace;
use crate::guest::Shape;
use crate::ingest::{Changing, TableOptions};
use crate::model::{Column, Hit, Result, Settings, Totals, paths};
use crate::project::Moment;
use crate::store::Table;
use crate::writing::too_large;
use crate::writing::{LoadedPredicate, Proposal, Written};

/// A path to load, and what to make of its tables. Each option is the tool's argument of that name: see `docs/tables.md`.
#[derive(Clone, Default)]
pub struct Load {
    pub path: PathBuf,
    pub predicate: Option<String>,
    pub table: Option<String>,
    pub columns: Option<String>,
    pub header: Option<bool>,
    pub header_rows: Option<u64>,
    pub lines: Option<String>,
    pub totals: Option<Totals>,
    pub separator: Option<String>,
    pub encoding: Option<String>,
    pub file_column: Option<String>,
    pub decides: Option<String>,
    pub hit: Option<Hit>,
    pub keep_going: bool,
}

impl Load {
    /// Set the options as in `Load { separator: Some(";".into()), ..Load::new("claims.csv") }`.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().to_owned(), ..Self::default() }
    }

    fn table_options<'a>(&'a self, shapes: &'a [Shape]) -> TableOptions<'a> {
        let Self { header, header_rows, lines, totals, separator, encoding, file_column, decides, hit, .. } =
            self.clone();
        let settings = Settings {
            header,
            header_rows,
            lines,
            totals,
            separator,
            encoding,
            file_column,
            decides,
            hit,
            ..Settings::default()
        };
        let [predicate, table, columns] = [&self.predicate, &self.table, &self.columns].map(Option::as_deref);
        TableOptions { predicate, table, columns, settings, shapes }
    }
}

impl Workspace {
    /// `path` is a file, a folder or a glob. Loading it again replaces what it gave before.
    /// `predicate` names a table's facts, which are otherwise named after the file.
    pub fn load(&self, path: impl AsRef<Path>, predicate: Option<&str>) -> Result<Written> {
        self.load_with(&Load { predicate: predicate.map(str::to_owned), ..Load::new(path) })
    }

    pub fn load_with(&self, load: &Load) -> Result<Written> {
        let mut predicates = Vec::new();
        let written = self.revise("load", || {
            let catalogue = self.catalogue(Moment::Now)?;
            let shapes = self.declared_shapes(catalogue.addressed())?;
            let changing = Changing { project: &self.project().for_loading()?, ..self.changing(&catalogue) };
            let change = changing
                .load(&paths::with_home(&load.path), &load.table_options(&shapes), load.keep_going)
                .map_err(too_large)?;
            predicates = loaded_predicates(&change.tables);
            Ok(Proposal::of_sources(catalogue, &change.label.clone(), change))
        })?;
        Ok(Written { predicates, ..written })
    }
}

fn loaded_predicates(tables: &[Table]) -> Vec<LoadedPredicate> {
    let mut predicates: Vec<LoadedPredicate> = Vec::new();
    for Table { predicate, columns, rows, .. } in tables.iter().filter(|table| !table.columns.is_empty()) {
        match predicates.iter_mut().find(|known| (&known.name, known.arity) == (predicate, columns.len())) {
            Some(known) => known.count += rows,
            None => predicates.push(LoadedPredicate {
                name: predicate.clone(),
                arity: columns.len(),
                count: *rows,
                columns: columns.iter().map(Column::named).collect(),
            }),
        }
    }
    predicates
}
