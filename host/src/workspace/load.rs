//! Making files sources of a memory: Prolog text, or a fact for each row of a table.

use std::path::Path;

use super::proposal::too_large;
use super::{Proposal, Workspace, Written};
use crate::ingest::{Changing, TableOptions};
use crate::model::{Column, NamedColumn, Result, paths};
use crate::project::{Catalogue, Moment};
use crate::store::Table;

/// A predicate that a load's tables have given facts to.
#[derive(Clone, Debug, serde::Serialize)]
pub struct LoadedPredicate {
    pub name: String,
    pub arity: usize,
    pub count: u64,
    pub columns: Vec<NamedColumn>,
}

impl Workspace {
    /// `path` is a file, a folder or a glob. Loading it again replaces what it gave before.
    /// `predicate` names a table's facts, which are otherwise named after the file.
    pub fn load(&self, path: impl AsRef<Path>, predicate: Option<&str>) -> Result<Written> {
        self.load_with(path.as_ref(), TableOptions { predicate, ..TableOptions::default() }, false)
    }

    pub(crate) fn load_with(&self, path: &Path, options: TableOptions, keeps_going: bool) -> Result<Written> {
        let mut predicates = Vec::new();
        let written = self.revise("load", || {
            let catalogue = self.catalogue(Moment::Now)?;
            let options = TableOptions { shapes: &self.declared_shapes(catalogue.addressed())?, ..options.clone() };
            let changing = Changing { project: &self.project().for_loading()?, ..self.changing(&catalogue) };
            let change = changing.load(&paths::with_home(path), &options, keeps_going).map_err(too_large)?;
            predicates = loaded_predicates(&change.tables);
            Ok(Proposal::of_sources(catalogue, &change.label.clone(), change))
        })?;
        Ok(Written { predicates, ..written })
    }

    pub(super) fn changing<'a>(&'a self, catalogue: &'a Catalogue) -> Changing<'a> {
        Changing { project: self.project(), images: &self.shared.images, catalogue, caller: &self.caller }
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
