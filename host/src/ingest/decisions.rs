//! The decision tables of one `load`, as sources.

use std::path::Path;

use super::table::{ALL_TABLES, ReadTables, TableLoad};
use crate::model::{Error, Result, Settings};
use crate::store::Table;
use crate::tables::decisions::{DecisionTable, dmn};
use crate::tables::reading::{Job, formats, names};

impl ReadTables {
    pub(super) fn add_rules(
        &mut self,
        (path, part): (String, Option<String>),
        predicate: String,
        settings: Settings,
        rules: &DecisionTable,
    ) {
        let (columns, settings) = (rules.columns(), Settings { deciding: Some(rules.deciding()), ..settings });
        let doc = format!("{predicate}({})", Vec::from_iter(columns.iter().map(|column| &*column.name)).join(", "));
        let (rows, chunks) = (rules.rows(), rules.encode(&mut self.contents));
        self.tables.push((path, Table { predicate, doc, part, settings, columns, rows, chunks }));
    }
}

impl TableLoad<'_> {
    pub(super) fn read_dmn(&self, job: &Job, file: &Path, read: &mut ReadTables) -> Result<()> {
        let (options, file_path) = (self.options, self.tree.path_of(file));
        let for_sheets =
            [options.columns.is_some(), options.settings.decides.is_some(), options.settings.hit.is_some()];
        if for_sheets.contains(&true) && self.label == job.label {
            return Err(Error::invalid(
                "A DMN file states its own types, outputs and hit policies, so leave `columns`, `decides` and `hit` out.",
            ));
        }
        let stored = Vec::from_iter(self.stored(|source| source.file() == file_path).map(|(_, table)| table));
        let picked = match options.table {
            None => stored
                .iter()
                .filter(|table| !table.settings.is_among_all)
                .filter_map(|table| table.part.as_deref())
                .collect(),
            table => Vec::from_iter(table.filter(|name| *name != ALL_TABLES)),
        };
        let mut settings =
            options.settings.over(&stored.first().map(|table| table.settings.clone()).unwrap_or_default());
        (settings.decides, settings.hit, settings.is_among_all) = (None, None, picked.is_empty());
        let opened = self.changing.project.roots.open(file)?;
        let size = opened.metadata().map_err(|error| job.unreadable("a file", error))?.len();
        let (decisions, has_several) =
            dmn::read(job, &formats::read_text(job, (opened, size), false, settings.encoding.as_deref())?, &picked)?;
        if has_several && options.predicate.is_some() {
            return Err(Error::invalid(format!(
                "{} has several decisions, which keep their own names, so leave `predicate` out.",
                job.label
            )));
        }
        let kept =
            stored.first().filter(|table| table.settings.is_named && !has_several).map(|table| &*table.predicate);
        settings.is_named = options.predicate.or(kept).is_some();
        for dmn::Decision { predicate, table } in decisions {
            let part = has_several.then(|| predicate.clone());
            let path = part.as_ref().map_or(file_path.clone(), |part| format!("{file_path}#{part}"));
            let predicate = options.predicate.or(kept).map_or(Ok(predicate), |name| names::given_name(name, None))?;
            read.add_rules((path, part), predicate, settings.clone(), &table);
        }
        Ok(())
    }

    /// Another file's rows would not be checked against its own, nor come under its hit policy.
    pub(super) fn must_decide_alone(&self, read: &ReadTables) -> Result<()> {
        let stays = |source: &_| !(self.replaces)(source);
        let stored = self.stored(stays).map(|(source, table)| (&source.path, table));
        let all = Vec::from_iter(read.tables.iter().map(|(path, table)| (path, table)).chain(stored));
        for (path, table) in all.iter().filter(|(_, table)| table.settings.deciding.is_some()) {
            if let Some((other, _)) = all.iter().find(|(other, own)| other != path && own.predicate == table.predicate)
            {
                let ([label, other], name) = ([path, other].map(|path| self.sources.label(path)), &table.predicate);
                return Err(Error::invalid(format!(
                    "{label} and {other} would both be {name}, and a decision table has its predicate to itself. Pass another \
                     `predicate`, or forget the earlier source. Nothing was changed."
                )));
            }
        }
        Ok(())
    }
}
