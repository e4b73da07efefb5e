//! The tables of one `load`, as sources.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Changing;
use crate::guest::Shape;
use crate::model::progress::Progress;
use crate::model::{Column, Error, Result, Warning, WarningCode};
use crate::project::RootsTree;
use crate::sandbox::Spill;
use crate::store::{Contents, Source, Sources, Table};
use crate::tables::{self, Argument, Earlier, Expected, Format, Frame, Job, Survey, Wishes, names};

/// Up to this much of a load's text and chunks needs no file in the cache.
const ON_HEAP: usize = 32 << 20;

/// What a caller can say about tables. docs/tables.md describes each.
#[derive(Clone, Copy, Default)]
pub struct TableOptions<'a> {
    pub predicate: Option<&'a str>,
    pub table: Option<&'a str>,
    pub header: Option<bool>,
    pub columns: Option<&'a str>,
    pub lines: Option<&'a str>,
    pub encoding: Option<&'a str>,
    /// Those that the memory declares.
    pub shapes: &'a [Shape],
}

impl TableOptions<'_> {
    /// The name of the first that is given.
    pub(super) fn any(&self) -> Option<&'static str> {
        let texts = [
            ("predicate", self.predicate),
            ("table", self.table),
            ("columns", self.columns),
            ("lines", self.lines),
            ("encoding", self.encoding),
        ];
        texts.into_iter().find_map(|(name, given)| given.map(|_| name)).or(self.header.map(|_| "header"))
    }
}

#[derive(Default)]
pub(super) struct ReadTables {
    /// Each with its source's path.
    pub tables: Vec<(String, Table)>,
    pub contents: Contents,
    pub warnings: Vec<Warning>,
}

/// A table whose cells have been looked at, but whose types may still depend on the other files.
struct Surveyed<'a> {
    job: Job<'a>,
    path: String,
    predicate: String,
    header: Option<bool>,
    survey: Survey,
    arguments: Vec<Argument>,
}

pub(super) struct TableLoad<'a> {
    pub changing: &'a Changing<'a>,
    pub options: TableOptions<'a>,
    pub sources: &'a Sources,
    pub tree: &'a RootsTree,
    /// A project's folder has settings in JSON too, and databases that are not meant.
    pub is_among_programs: bool,
}

impl TableLoad<'_> {
    pub fn read(&self, files: &[&PathBuf]) -> Result<ReadTables> {
        let (spill, mut read, mut surveyed) = (Spill::after(ON_HEAP), ReadTables::default(), Vec::new());
        for (number, file) in files.iter().enumerate() {
            for part in self.parts_of(file) {
                let job = self.job(file, &spill, (number, files.len()));
                match self.survey(job, file, part, &surveyed) {
                    Err(error) if self.is_among_programs && may_be_no_table(file, &error) => {
                        read.warnings.push(WarningCode::Skipped.saying(format!("A file is left out. {error}")));
                    }
                    outcome => surveyed.push(outcome?),
                }
            }
        }
        let mut by_predicate = BTreeMap::<&str, Vec<_>>::new();
        for Surveyed { predicate, survey, arguments, .. } in &mut surveyed {
            by_predicate.entry(predicate).or_default().push((&*survey, arguments));
        }
        by_predicate.values_mut().filter(|files| files.len() > 1).for_each(|files| tables::agree(files));

        let count = surveyed.len();
        for (number, Surveyed { mut job, path, predicate, header, survey, arguments }) in
            surveyed.into_iter().enumerate()
        {
            job.progress = self.progress(number, count, true);
            let written = |argument: &Argument| match argument.found.filter(|_| survey.has_headings) {
                Some(found) if argument.column.name == argument.column.heading => survey.columns[found].written.clone(),
                _ => argument.column.name.clone(),
            };
            let doc = format!("{predicate}({})", Vec::from_iter(arguments.iter().map(written)).join(", "));
            let (columns, chunks) = tables::encode(&mut job, &survey, arguments, &mut read.contents)?;
            let rows = if columns.is_empty() { 0 } else { survey.rows };
            if rows == 0 {
                job.note("it has no rows.");
            }
            read.warnings.extend(job.warnings);
            read.tables.push((path, Table { predicate, doc, part: survey.grid.part, header, columns, rows, chunks }));
        }
        Ok(read)
    }

    /// With no `table`, a file of several means those that were picked before.
    fn parts_of(&self, file: &Path) -> Vec<Option<&str>> {
        let path = self.tree.path_of(file);
        let has_picked = self.sources.list.iter().any(|source| source.file() == path && source.path != path);
        if has_picked && self.options.table.is_none() { self.earlier_parts(&path) } else { vec![self.options.table] }
    }

    fn earlier_parts(&self, path: &str) -> Vec<Option<&str>> {
        let tables =
            self.sources.list.iter().filter(|source| source.file() == path).filter_map(|source| source.table.as_ref());
        tables.map(|table| table.part.as_deref()).collect()
    }

    fn job<'a>(&'a self, file: &Path, spill: &'a Spill, (number, count): (usize, usize)) -> Job<'a> {
        let Changing { project, caller, .. } = self.changing;
        let (label, progress) = (project.roots.label(file), self.progress(number, count, false));
        Job { label, spill, cancel: &caller.cancel, progress, patience: project.limits.time, warnings: Vec::new() }
    }

    /// All files are surveyed before any is encoded, so each has a share of both stretches.
    fn progress(&self, number: usize, count: usize, is_encoding: bool) -> Option<Progress> {
        let (start, length) = if is_encoding { (0.7, 0.3) } else { (0.0, 0.7) };
        let report = self.changing.caller.progress.clone()?;
        Some(Arc::new(move |fraction: f64| {
            report(0.9 * (start + (length * number as f64 + fraction - start) / count as f64))
        }))
    }

    fn survey<'a>(
        &self,
        mut job: Job<'a>,
        file: &Path,
        part: Option<&str>,
        before: &[Surveyed],
    ) -> Result<Surveyed<'a>> {
        let options = self.options;
        let stated = options.columns.map(tables::parse_stated).transpose()?.unwrap_or_default();
        let lines = options.lines.map(tables::parse_lines).transpose()?;
        let given_name = options.predicate.map(|name| names::given_name(name, None)).transpose()?;
        let wishes = Wishes { table: part, encoding: options.encoding, header: options.header };
        self.changing.project.roots.check_file(file, tables::TABLE_FILES)?;
        let grid = tables::read(&mut job, file, || self.changing.project.roots.open(file), wishes)?;

        let file_path = self.tree.path_of(file);
        let has_part =
            |source: &&Source| source.table.as_ref().is_some_and(|table| part.is_none() || table.part == grid.part);
        let own = self.sources.list.iter().filter(|source| source.file() == file_path).find(has_part);
        let own_table = own.and_then(|source| source.table.as_ref());
        let path = match (own, &grid.part) {
            (Some(own), _) => own.path.clone(),
            (None, Some(part)) if grid.parts.len() > 1 || !self.earlier_parts(&file_path).is_empty() => {
                format!("{file_path}#{part}")
            }
            (None, _) => file_path,
        };
        job.label = self.sources.label(&path).to_owned();
        let is_picked_again = own_table.filter(|_| part.is_some() && options.table.is_none());
        let is_named_by_part = part.is_some() || matches!(Format::of(file), Some((Format::Sqlite, _)));
        let predicate = given_name.or(is_picked_again.map(|table| table.predicate.clone())).unwrap_or_else(|| {
            grid.part
                .as_deref()
                .filter(|_| is_named_by_part)
                .map_or_else(|| names::name_from_file(file), names::predicate_name)
        });

        if let Some(old) = own_table.filter(|table| table.predicate != predicate && options.predicate.is_none()) {
            job.note(format!(
                "its rows move from {} to {predicate}. To keep them there, pass `predicate` again.",
                old.predicate
            ));
        }
        let is_partition = |name: &&str| name.contains('=') && matches!(Format::of(file), Some((Format::Parquet, _)));
        if let Some(name) = job.label.clone().rsplit('/').skip(1).find(is_partition) {
            job.note(format!(
                "its folder is named {name}, as a partition is. That value is in no column, unless the file has it too."
            ));
        }
        let earlier = self.earlier(&path, &predicate, before);
        let header = options.header.or(own_table.and_then(|table| table.header));
        let known = earlier.iter().flat_map(|earlier| &earlier.columns).map(|column| &*column.heading);
        let expected =
            Expected { header, lines, names: stated.iter().map(|stated| &*stated.name).chain(known).collect() };
        let frame = Frame::of(&mut job, &grid, &expected)?;
        let survey = Survey::of(&mut job, grid, frame)?;
        let arguments = tables::arrange(&mut job, &survey, &stated, &earlier)?;
        options.predicate.map(|name| names::given_name(name, Some(arguments.len()))).transpose()?;
        Ok(Surveyed { job, path, predicate, header, survey, arguments })
    }

    /// The columns that the predicate has in the memory, and then from the files before this one in the load.
    fn earlier(&self, path: &str, predicate: &str, before: &[Surveyed]) -> Vec<Earlier> {
        let stored = self.sources.list.iter().filter_map(|source| Some((&source.path, source.table.as_ref()?)));
        let stored = stored
            .filter(|(other, table)| table.predicate == predicate && before.iter().all(|new| new.path != **other));
        let stored = stored.map(|(other, table)| (other, table.columns.clone()));
        let columns = |new: &Surveyed| new.arguments.iter().map(|argument| argument.column.clone()).collect();
        // One of each is enough, however many files there are.
        let new = before.iter().filter(|new| new.predicate == predicate).take(8).map(|new| (&new.path, columns(new)));
        let earlier = |(other, columns): (&String, _)| Earlier {
            label: self.sources.label(other).to_owned(),
            columns,
            is_own: other == path,
            is_declared: false,
        };
        let declared = self.options.shapes.iter().filter(|shape| shape.name == predicate).map(|shape| Earlier {
            label: "its `columns` declaration".to_owned(),
            columns: shape.columns.iter().map(Column::declared).collect(),
            is_own: false,
            is_declared: true,
        });
        declared.chain(stored.chain(new).map(earlier)).filter(|earlier| !earlier.columns.is_empty()).collect()
    }
}

fn may_be_no_table(file: &Path, error: &Error) -> bool {
    matches!(Format::of(file), Some((Format::Json | Format::Workbook | Format::Sqlite, _))) && !error.kind.is_stop()
}
