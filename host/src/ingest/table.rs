//! The tables of one `load`, as sources.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Changing;
use crate::guest::Shape;
use crate::model::progress::Progress;
use crate::model::{Column, Error, Result, Settings, Warning, WarningCode};
use crate::project::RootsTree;
use crate::sandbox::Spill;
use crate::store::{Contents, Source, Sources, Table};
use crate::tables::decisions::sheet;
use crate::tables::encode;
use crate::tables::reading::{
    self, Argument, Conversion, Earlier, Format, Grid, Job, Parts, Request, Standing, Stated, Survey, names,
};

/// Up to this much of a load's text and chunks needs no file in the cache.
const ON_HEAP: usize = 32 << 20;
/// As `table`.
pub(super) const ALL_TABLES: &str = "*";

/// What a caller can say about tables. docs/tables.md describes each.
#[derive(Clone, Default)]
pub struct TableOptions<'a> {
    pub predicate: Option<&'a str>,
    pub table: Option<&'a str>,
    pub columns: Option<&'a str>,
    pub settings: Settings,
    /// Those that the memory declares.
    pub shapes: &'a [Shape],
}

impl TableOptions<'_> {
    /// The name of the first that is given.
    pub(super) fn any(&self) -> Option<String> {
        let texts = [("predicate", self.predicate), ("table", self.table), ("columns", self.columns)];
        let text = texts.into_iter().find_map(|(name, given)| given.map(|_| name.to_owned()));
        text.or_else(|| serde_json::json!(self.settings).as_object()?.keys().next().cloned())
    }
}

#[derive(Default)]
pub(super) struct ReadTables {
    /// Each with its source's path.
    pub tables: Vec<(String, Table)>,
    pub contents: Contents,
    pub warnings: Vec<Warning>,
    /// Of several tables, one that lacks the columns which `decides` names is data, as long as another has them.
    lacks_outputs: Option<Error>,
}

/// A table whose cells have been looked at, but whose types may still depend on the other files.
struct Surveyed<'a> {
    job: Job<'a>,
    path: String,
    predicate: String,
    settings: Settings,
    survey: Survey,
    arguments: Vec<Argument>,
}

pub(super) struct TableLoad<'a> {
    pub changing: &'a Changing<'a>,
    pub options: &'a TableOptions<'a>,
    pub sources: &'a Sources,
    pub tree: &'a RootsTree,
    /// What `load` was given.
    pub label: &'a str,
    /// Whether the load takes a stored source away, or reads its file again.
    pub replaces: &'a dyn Fn(&Source) -> bool,
    /// A project's folder has settings in JSON too, and databases that are not meant.
    pub is_among_programs: bool,
}

impl TableLoad<'_> {
    pub fn read(&self, files: &[&PathBuf]) -> Result<ReadTables> {
        let (spill, mut read, mut surveyed) = (Spill::after(ON_HEAP), ReadTables::default(), Vec::new());
        let stated = self.options.columns.map(reading::parse_stated).transpose()?.unwrap_or_default();
        self.options.predicate.map(|name| names::given_name(name, None)).transpose()?;
        for (number, file) in files.iter().enumerate() {
            let (mut job, before) = (self.job(file, &spill, (number, files.len())), surveyed.len());
            let outcome = match Format::of(file) {
                Some((Format::Dmn, _)) => self.read_dmn(&job, file, &mut read),
                _ => self.survey_file(&mut job, file, (&stated, files.len() > 1), (&mut surveyed, &mut read)),
            };
            match outcome {
                Ok(()) => read.warnings.extend(job.warnings),
                Err(error) if self.is_among_programs && may_be_no_table(file, &error) => {
                    surveyed.truncate(before);
                    read.warnings.push(WarningCode::Skipped.saying(format!("A file is left out. {error}")));
                }
                Err(error) if files.len() == 1 || error.message.contains(&job.label) => return Err(error),
                Err(error) => return Err(error.clone().reworded(format!("{}: {error}", job.label))),
            }
        }
        match (read.tables.is_empty(), read.lacks_outputs.take()) {
            (true, Some(error)) => return Err(error),
            (true, None) => must_use_all(self.label, &stated, &surveyed)?,
            _ => {}
        }
        let mut by_predicate = BTreeMap::<&str, Vec<_>>::new();
        for Surveyed { predicate, survey, arguments, .. } in &mut surveyed {
            by_predicate.entry(predicate).or_default().push((&*survey, arguments));
        }
        by_predicate.values_mut().filter(|files| files.len() > 1).for_each(|files| reading::agree(files));

        let count = surveyed.len();
        for (number, Surveyed { mut job, path, predicate, settings, survey, arguments }) in
            surveyed.into_iter().enumerate()
        {
            job.progress = self.progress(number, count, true);
            let written = |argument: &Argument| match argument.found.filter(|_| survey.has_headings) {
                Some(found) if argument.column.name == argument.column.heading => survey.columns[found].written.clone(),
                _ => argument.column.name.clone(),
            };
            let doc = format!("{predicate}({})", Vec::from_iter(arguments.iter().map(written)).join(", "));
            let conversion = Conversion::of(&mut job, &survey, arguments, &stated)?;
            let (chunks, columns) = (encode(&job, &survey, &conversion, &mut read.contents)?, conversion.columns);
            let rows = if columns.is_empty() { 0 } else { survey.rows };
            if rows == 0 {
                job.note("it has no rows.");
            }
            read.warnings.extend(job.warnings);
            read.tables.push((path, Table { predicate, doc, part: survey.grid.part, settings, columns, rows, chunks }));
        }
        self.must_decide_alone(&read).map(|()| read)
    }

    pub(super) fn stored(&self, is_meant: impl Fn(&Source) -> bool) -> impl Iterator<Item = (&Source, &Table)> {
        self.sources
            .list
            .iter()
            .filter(move |source| is_meant(source))
            .filter_map(|source| Some((source, source.table.as_ref()?)))
    }

    /// What was stated for the folder, the glob or the workbook holds for a table that is new in it.
    fn sibling(&self, path: &str) -> Option<&Table> {
        let (_, first) = self
            .stored(|source| source.loaded == self.label)
            .find(|(_, table)| table.part.is_none() || table.settings.is_among_all)?;
        let mut others = self.stored(|source| source.loaded == self.label && source.path != path);
        let is_alike = |table: &Table| {
            Settings { left_out: first.settings.left_out, ..table.settings.clone() } == first.settings
                && (!first.settings.is_named || table.predicate == first.predicate)
        };
        others.all(|(_, table)| is_alike(table)).then_some(first)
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

    /// `stated` comes with whether the load has other files.
    fn survey_file<'a>(
        &self,
        job: &mut Job<'a>,
        file: &Path,
        (stated, has_other_files): (&[Stated], bool),
        (surveyed, read): (&mut Vec<Surveyed<'a>>, &mut ReadTables),
    ) -> Result<()> {
        let (options, roots, file_path) = (self.options, &self.changing.project.roots, self.tree.path_of(file));
        let stored = Vec::from_iter(self.stored(|source| source.file() == file_path));
        // With no `table`, a file of several means those that were picked before.
        let has_picked = stored.iter().any(|(source, _)| source.path != file_path);
        let was_whole = stored.iter().any(|(_, table)| table.settings.is_among_all);
        let picked = match options.table {
            None if has_picked && !was_whole => stored.iter().filter_map(|(_, table)| table.part.as_deref()).collect(),
            table => Vec::from_iter(table.filter(|name| *name != ALL_TABLES)),
        };
        let parts = match &picked[..] {
            [_, ..] => Parts::Named(&picked),
            [] if was_whole || options.table.is_some() => Parts::All,
            [] => Parts::Unsaid,
        };
        let kept = stored.first().map(|(_, table)| *table).or_else(|| self.sibling(&file_path));
        let settings = options.settings.over(&kept.map(|table| table.settings.clone()).unwrap_or_default());
        roots.check_file(file, reading::TABLE_FILES)?;
        let mut grids = reading::formats::read(job, file, || roots.open(file), parts, &settings)?;
        // A hidden sheet that was picked by its name stays.
        let is_extra = |table: &Table| {
            has_picked
                && picked.is_empty()
                && !table.settings.is_among_all
                && grids.iter().all(|it| it.part != table.part)
        };
        let extra = Vec::from_iter(
            stored.iter().filter(|(_, table)| is_extra(table)).filter_map(|(_, table)| table.part.as_deref()),
        );
        if !extra.is_empty() {
            grids.extend(reading::formats::read(job, file, || roots.open(file), Parts::Named(&extra), &settings)?);
        }

        let count = grids.len();
        for grid in grids {
            let has_part = |table: &Table| table.part == grid.part || count == 1 && !has_picked && picked.is_empty();
            let own = stored.iter().find(|(_, table)| has_part(table));
            let path = match (own, &grid.part) {
                (Some((own, table)), _) if table.part == grid.part || own.path == file_path => own.path.clone(),
                (_, Some(part)) if grid.is_one_of_several || !stored.is_empty() => format!("{file_path}#{part}"),
                _ => file_path.clone(),
            };
            let own = own.map(|(_, table)| *table);
            let kept = own.or_else(|| self.sibling(&path).filter(|_| picked.is_empty()));
            let mut settings = options.settings.over(&kept.map(|table| table.settings.clone()).unwrap_or_default());
            settings.is_named |= options.predicate.is_some();
            settings.is_among_all |= picked.is_empty()
                && grid.part.is_some()
                && !extra.iter().any(|it| Some(*it) == grid.part.as_deref())
                && (matches!(parts, Parts::All) || matches!(Format::of(file), Some((Format::Workbook, _))));
            let is_picked = !picked.is_empty() || matches!(Format::of(file), Some((Format::Sqlite, _)));
            let predicate = match (options.predicate, own.or(kept.filter(|table| table.settings.is_named))) {
                (Some(name), _) => names::given_name(name, None)?,
                (None, Some(table)) => table.predicate.clone(),
                (None, None) => names::name_of_table(file, &grid, is_picked, count == 1),
            };
            let (mut job, part) = (job.labelled(self.sources.label(&path).to_owned()), grid.part.clone());
            if settings.decides.is_some() {
                let earlier = own.map_or(&[][..], |table| &table.columns);
                match sheet::read(&mut job, &grid, &settings, (stated, earlier))? {
                    Ok(rules) => {
                        read.warnings.extend(job.warnings);
                        read.add_rules((path, part), predicate, settings, &rules);
                        continue;
                    }
                    Err(error) if own.is_some_and(|table| table.settings.deciding.is_some()) => return Err(error),
                    Err(error) => (read.lacks_outputs, settings.decides, settings.hit) = (Some(error), None, None),
                }
            } else if options.settings.hit.is_some() && count == 1 && !has_other_files {
                return Err(Error::invalid(
                    "`hit` is for a decision table, so name its output columns with `decides`.",
                ));
            }
            let is_for_several = (count > 1 || has_other_files) && options.predicate.is_none();
            let request = Request { stated, is_for_several, file_column: None };
            let table = self.survey(job, grid, (path, predicate, settings), request, surveyed);
            surveyed.push(table.map_err(|error| with_sheet(error, part.filter(|_| count > 1)))?);
        }
        Ok(())
    }

    fn survey<'a>(
        &self,
        mut job: Job<'a>,
        grid: Grid,
        (path, predicate, mut settings): (String, String, Settings),
        request: Request,
        before: &[Surveyed],
    ) -> Result<Surveyed<'a>> {
        let is_partition =
            |name: &&str| name.contains('=') && path.ends_with(".parquet") && settings.file_column.is_none();
        if let Some(name) = job.label.clone().rsplit('/').skip(1).find(is_partition) {
            job.note(format!(
                "its folder is named {name}, as a partition is. To keep that in each row, pass `file_column`."
            ));
        }
        let earlier = self.earlier(&path, &predicate, before);
        let known = earlier.iter().flat_map(|earlier| &earlier.columns).map(|column| &*column.heading);
        let known = Vec::from_iter(request.stated.iter().map(|stated| &*stated.name).chain(known));
        let survey = Survey::of(&mut job, grid, &mut settings, &known)?;
        let request = Request { file_column: settings.file_column.as_deref(), ..request };
        let arguments = reading::arrange(&mut job, &survey, &request, &earlier)?;
        self.options.predicate.map(|name| names::given_name(name, Some(arguments.len()))).transpose()?;
        Ok(Surveyed { job, path, predicate, settings, survey, arguments })
    }

    /// The columns that the predicate has in the memory, and from the latest file before this one in the load.
    fn earlier(&self, path: &str, predicate: &str, before: &[Surveyed]) -> Vec<Earlier> {
        let earlier =
            |other: &str, columns, standing| Earlier { label: self.sources.label(other).to_owned(), columns, standing };
        let is_meant = |table: &Table| table.predicate == predicate && table.settings.deciding.is_none();
        let stored = self.stored(|_| true).filter(|(_, table)| is_meant(table)).map(|(source, table)| {
            let standing = match () {
                () if source.path == path => Standing::Own,
                () if (self.replaces)(source) => Standing::Replaced,
                () => Standing::Stored,
            };
            earlier(&source.path, table.columns.clone(), standing)
        });
        let new = before.iter().rfind(|new| new.predicate == predicate && !new.arguments.is_empty());
        let new = new
            .map(|new| earlier(&new.path, new.arguments.iter().map(|it| it.column.clone()).collect(), Standing::New));
        let declared = self.options.shapes.iter().filter(|shape| shape.name == predicate).map(|shape| Earlier {
            label: "its `columns` declaration".to_owned(),
            columns: shape.columns.iter().map(Column::declared).collect(),
            standing: Standing::Declared,
        });
        declared.chain(new).chain(stored).filter(|earlier| !earlier.columns.is_empty()).collect()
    }
}

/// An argument that settles one table of several must not reach the others.
fn with_sheet(error: Error, part: Option<String>) -> Error {
    let Some(part) = part.filter(|_| error.line.is_some()) else { return error };
    let message = format!(
        "{error} Pass any such argument with `table` as \"{part:.100}\". It is kept, and `table` as \"{ALL_TABLES}\" then loads the others too."
    );
    error.reworded(message)
}

fn must_use_all(label: &str, stated: &[Stated], surveyed: &[Surveyed]) -> Result<()> {
    let columns = || surveyed.iter().flat_map(|table| &table.arguments).map(|argument| &argument.column);
    match stated
        .iter()
        .find(|stated| columns().all(|column| column.name != stated.name && column.heading != stated.name))
    {
        Some(unknown) if columns().next().is_some() => Err(Error::invalid(format!(
            "No table of {label} has the column {:.80}, which `columns` names.",
            unknown.name
        ))),
        _ => Ok(()),
    }
}

fn may_be_no_table(file: &Path, error: &Error) -> bool {
    matches!(Format::of(file), Some((Format::Json | Format::Workbook | Format::Sqlite, _))) && !error.kind.is_stop()
}
