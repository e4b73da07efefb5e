//! Adding files to a memory's sources, and taking them away. Each change is tried in the sandbox first.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::members::Members;
use super::order;
use super::table::{ALL_TABLES, TableLoad, TableOptions};
use crate::images::{Caller, Draft, Images, Report, Tried};
use crate::model::{Code, Error, ErrorKind, Group, Result, Warning, WarningCode};
use crate::project::{Catalogue, PROLOG_FILES, Project, RootsTree, Seen, Tree, check_size, extension, tree_path};
use crate::store::{Contents, Edit, FileTree, Reader, Scope, Source, Sources, StoredFile, Table};

pub struct Changing<'a> {
    pub project: &'a Project,
    pub images: &'a Images,
    pub catalogue: &'a Catalogue,
    pub caller: &'a Caller,
}

#[derive(Default)]
pub struct SourceChange {
    pub label: String,
    pub edits: Vec<Edit>,
    pub warnings: Vec<Warning>,
    pub output: String,
    pub tried: Option<Tried>,
    /// Those that were read.
    pub tables: Vec<Table>,
    pub refused_clauses: Vec<String>,
}

impl Changing<'_> {
    pub fn sources(&self) -> Result<Sources> {
        let memory = self.catalogue.addressed();
        self.read(|reader| reader.sources(&memory.name, memory.head.revision))
    }

    /// Loading a path again replaces what it gave before. With `keeps_going`, a file that loads only in part is stored too.
    pub fn load(&self, path: &Path, options: &TableOptions, keeps_going: bool) -> Result<SourceChange> {
        let members = Members::of(&self.project.roots, path)?;
        let mut draft = Draft { sources: self.sources()?, ..Draft::default() };
        if draft.sources.list.is_empty() {
            // Another project may have a file of the same name, so a global memory knows its files by their whole paths.
            let is_global = self.catalogue.addressed().scope == Scope::Global;
            draft.sources.anchor = if is_global { String::new() } else { tree_path(&self.project.home.folder) };
        }
        let tree = Arc::new(self.roots_tree(&draft.sources));
        let given = tree.path_of(&members.given);
        let label = if given == draft.sources.anchor { "." } else { draft.sources.label(&given) };
        let mut change = SourceChange { label: label.to_owned(), ..SourceChange::default() };
        if self.project.home.shared().is_some() && !members.given.starts_with(&self.project.home.folder) {
            change.warnings.push(WarningCode::Advice.saying(format!(
                "{label} is outside the project, so the shared store knows it by its whole path. Loaded from another \
                 path, it would be a second source."
            )));
        }
        let sources = self.new_sources(&members, options, &mut draft, &mut change)?;

        // A sheet that a workbook has lost goes too, unless just another was asked for.
        let is_gone = |old: &mut Source| match sources.iter().any(|new| new.file() == old.file()) {
            true => {
                options.table.is_none_or(|name| name == ALL_TABLES) && sources.iter().all(|new| new.path != old.path)
            }
            false => old.loaded == change.label || members.has_lost(&tree, old.file()),
        };
        let mut withdrawn = BTreeSet::from_iter(draft.sources.list.extract_if(.., is_gone).map(|source| source.path));
        if sources.is_empty() && withdrawn.is_empty() {
            return Err(nothing_to_load(&change.label));
        }
        let is_reload = sources.iter().any(|new| draft.sources.list.iter().any(|old| old.path == new.path));
        withdrawn.extend(sources.iter().map(|source| source.path.clone()));
        draft.fresh.extend(sources.iter().filter(|source| source.table.is_none()).map(|source| source.path.clone()));
        let mut list = std::mem::take(&mut draft.sources.list);
        order::merge(&mut list, sources, |path| Ok(self.clauses_of(&draft.sources, [path])?.1.map(|first| first - 1)))?;
        (draft.sources.list, draft.refreshed, draft.roots) = (list, draft.fresh.clone(), Some(tree));

        let (tried, report) = self
            .try_until_settled(&mut draft, &mut withdrawn, is_reload)
            .map_err(|error| self.with_later_operators(error, &draft))?;
        if !report.unloaded.is_empty() && !keeps_going {
            return Err(loaded_in_part(&report.unloaded));
        }
        let counted = report.uses.iter().filter_map(|path| report.fingerprints.get(path));
        let rows: u64 = change.tables.iter().map(|table| table.rows).sum();
        let given = rows + counted.map(|numbers| numbers.clauses.len() as u64).sum::<u64>();
        Ok(change.completed(draft, &withdrawn, (tried, report), given))
    }

    /// A memory that `is_broken` already may lose a source even if the rest still cannot be loaded.
    pub fn drop_sources(
        &self,
        is_meant: impl Fn(&Source) -> bool,
        is_broken: impl Fn() -> bool,
    ) -> Result<SourceChange> {
        let mut draft = Draft { sources: self.sources()?, ..Draft::default() };
        let dropped = draft.sources.list.extract_if(.., |source| is_meant(source));
        let withdrawn = BTreeSet::from_iter(dropped.map(|source| source.path));
        let mut change = SourceChange::default();
        if draft.sources.list.iter().all(|source| source.table.is_some()) {
            draft.sources.files.clear();
        } else {
            draft.without = self.clauses_of(&draft.sources, withdrawn.iter().map(String::as_str))?.0;
            match self.images.try_out(self.catalogue, draft.clone(), self.caller) {
                Ok(mut tried) => {
                    let report = tried.take_report();
                    return Ok(change.completed(draft, &withdrawn, (tried, report), 0));
                }
                Err(error) if !is_broken() => return Err(would_not_load(error)),
                Err(_) => {}
            }
        }
        change.edits = withdrawals(&draft.sources, &withdrawn);
        change.edits.push(Edit::SetSources { sources: draft.sources, contents: Contents::default(), given: 0 });
        Ok(change)
    }

    /// For sources whose files are all in the store or the draft.
    pub fn set_sources(&self, draft: Draft) -> Result<SourceChange> {
        let mut tried = self.images.try_out(self.catalogue, draft.clone(), self.caller)?;
        let mut report = tried.take_report();
        let change =
            SourceChange { refused_clauses: std::mem::take(&mut report.refused_clauses), ..Default::default() };
        Ok(SourceChange { tried: None, ..change.completed(draft, &BTreeSet::new(), (tried, report), 0) })
    }

    /// Tables come first, so that a directive can use their facts.
    fn new_sources(
        &self,
        members: &Members,
        options: &TableOptions,
        draft: &mut Draft,
        change: &mut SourceChange,
    ) -> Result<Vec<Source>> {
        let (tree, place) = (self.roots_tree(&draft.sources), self.read(|reader| reader.last_clause_id())?);
        let old = |path: &str| draft.sources.list.iter().find(|source| source.path == path);
        let source = |path: String, table| {
            let kept = old(&path).filter(|_| members.is_one_file);
            Source { loaded: kept.map_or(&change.label, |old| &old.loaded).clone(), path, place, table }
        };
        let is_program = |file: &&PathBuf| PROLOG_FILES.contains(&&*extension(file));
        let (programs, tables): (Vec<_>, Vec<_>) = members.files.iter().partition(is_program);
        if let Some(name) = options.any().filter(|_| tables.is_empty() && !programs.is_empty()) {
            return Err(Error::invalid(format!("`{name}` is for tables; a Prolog file names its own predicates.")));
        }
        let sizes = programs.iter().filter_map(|file| tree.size(&tree.path_of(file)));
        check_size(&change.label, sizes.sum::<usize>() as u64)?;
        let is_among_programs = !programs.is_empty();
        let files = HashSet::<String>::from_iter(tables.iter().map(|file| tree.path_of(file)));
        let replaces = &|old: &Source| match files.contains(old.file()) {
            true => options.table.is_none_or(|name| name == ALL_TABLES),
            false => old.loaded == change.label || members.has_lost(&tree, old.file()),
        };
        let (sources, label) = (&draft.sources, &change.label);
        let read = TableLoad { changing: self, options, sources, tree: &tree, label, replaces, is_among_programs }
            .read(&tables)?;
        let mut sources = Vec::from_iter(read.tables.into_iter().map(|(path, table)| source(path, Some(table))));
        draft.contents.extend(read.contents);
        change.warnings.extend(read.warnings);
        change.tables.extend(sources.iter().filter_map(|source| source.table.clone()));
        let mut paths = Vec::from_iter(programs.iter().map(|file| tree.path_of(file)));
        order::entries_first(&mut paths, tree, self.images, &self.project.limits, self.caller)?;
        sources.extend(paths.into_iter().map(|path| source(path, None)));
        Ok(sources)
    }

    /// Only loading shows which files a source uses. Those that have changed must be new for every
    /// source, and lose what was laid over them, so that may take another try.
    fn try_until_settled(
        &self,
        draft: &mut Draft,
        withdrawn: &mut BTreeSet<String>,
        is_reload: bool,
    ) -> Result<(Tried, Report)> {
        let roots = self.roots_tree(&draft.sources);
        let lost = |draft: &Draft, withdrawn: &BTreeSet<String>| {
            self.clauses_of(&draft.sources, withdrawn.iter().map(String::as_str)).map(|(ids, _)| ids)
        };
        draft.without = lost(draft, withdrawn)?;
        loop {
            let mut tried = self.images.try_out(self.catalogue, draft.clone(), self.caller)?;
            let (report, mut is_settled) = (tried.take_report(), true);
            for path in &report.uses {
                let stored = draft.sources.files.get(path).and_then(|file| file.digest).map(Seen::File);
                let is_read = report.from_roots.contains(path);
                let now = if is_read { tried.part().files_seen.get(path).copied() } else { roots.seen(path).ok() };
                let has_changed = matches!(now, Some(Seen::File(_))) && now != stored;
                is_settled &= !(has_changed && !is_read && draft.refreshed.insert(path.clone()));
                withdrawn.extend((has_changed || is_reload).then(|| path.clone()));
            }
            let without = lost(draft, withdrawn)?;
            if is_settled && without == draft.without {
                return Ok((tried, report));
            }
            draft.without = without;
        }
    }

    /// A file keeps its place, so it cannot use an operator that came after its first load.
    fn with_later_operators(&self, mut error: Error, draft: &Draft) -> Error {
        let (memory, mut list) = (self.catalogue.addressed(), draft.sources.list.iter());
        let Some(first) =
            list.find(|source| draft.fresh.contains(&source.path)).filter(|_| error.kind == ErrorKind::Syntax)
        else {
            return error;
        };
        let mut has_later = list.any(|source| source.table.is_none() && !draft.fresh.contains(&source.path));
        let later = first.place + 1..=i64::MAX;
        let _ = self.read(|reader| {
            reader.each_clause(&memory.name, Some(&Group::Declaration), &later, memory.head.revision, |id, _, _| {
                has_later |= !draft.without.contains(&id);
                Ok(())
            })
        });
        if has_later {
            error.message +=
                "\nIf it needs an operator that came after its first load, forget it as a source, and load it again.";
        }
        error
    }

    fn clauses_of<'p>(
        &self,
        sources: &'p Sources,
        paths: impl IntoIterator<Item = &'p str>,
    ) -> Result<(HashSet<i64>, Option<i64>)> {
        let labels = Vec::from_iter(paths.into_iter().map(|path| sources.label(path)));
        let (ids, first) = self.read(|reader| reader.clauses_of_files(&self.catalogue.addressed().name, &labels))?;
        Ok((ids.into_iter().collect(), first))
    }

    fn roots_tree(&self, sources: &Sources) -> RootsTree {
        let project = self.project.home.folder.clone();
        RootsTree { roots: self.project.roots.clone(), anchor: sources.anchor.clone(), project }
    }

    fn read<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        self.catalogue.addressed().home.read(work)
    }
}

impl SourceChange {
    fn completed(
        mut self,
        draft: Draft,
        withdrawn: &BTreeSet<String>,
        (tried, mut report): (Tried, Report),
        given: u64,
    ) -> Self {
        let files = stored_files(&draft, &tried, &mut report);
        let (sources, mut contents) = (Sources { files, ..draft.sources }, draft.contents);
        contents.extend(report.contents);
        let known = report.defined.into_iter().map(|found| Group::Clauses { name: found.name, arity: found.arity });
        let known = known.chain(report.has_constraints.then_some(Group::Constraints));
        self.edits = withdrawals(&sources, withdrawn);
        self.edits.extend([Edit::SetSources { sources, contents, given }, Edit::KeepKnown(known.collect())]);
        self.warnings.extend(report.warnings);
        Self { output: report.output, tried: Some(tried), ..self }
    }
}

/// All that loading looked at and found.
fn stored_files(draft: &Draft, tried: &Tried, report: &mut Report) -> FileTree {
    let mut files = FileTree::new();
    for (path, seen) in &tried.part().files_seen {
        let mut file = StoredFile::default();
        match *seen {
            Seen::File(digest) => file.digest = Some(digest),
            Seen::Folder => {}
            _ => continue,
        }
        let old = draft.sources.files.get(path).filter(|old| old.digest == file.digest);
        if tried.part().loaded.contains(path) {
            let counted = report.fingerprints.get(path).map(|numbers| report.contents.add(numbers.to_bytes()));
            file.fingerprints = counted.or(old.and_then(|old| old.fingerprints));
        }
        file.stopped
            .extend(old.filter(|_| !draft.refreshed.contains(path)).into_iter().flat_map(|old| old.stopped.clone()));
        file.stopped.extend(report.stopped.iter().filter(|(stopped, _)| stopped == path).map(|(_, stop)| stop.clone()));
        files.insert(path.clone(), file);
    }
    files
}

fn withdrawals(sources: &Sources, paths: &BTreeSet<String>) -> Vec<Edit> {
    paths.iter().map(|path| Edit::WithdrawFile(sources.label(path).to_owned())).collect()
}

fn loaded_in_part(problems: &[String]) -> Error {
    const LISTED: usize = 5;
    let more =
        problems.get(LISTED..).filter(|more| !more.is_empty()).map(|more| format!("There are {} more. ", more.len()));
    Error::invalid(format!(
        "{}\n{}Answers could be wrong without that, so nothing was changed. Mend it, or pass `keep_going` to store the rest.",
        problems[..LISTED.min(problems.len())].join("\n"),
        more.unwrap_or_default()
    ))
}

fn nothing_to_load(label: &str) -> Error {
    let error = Error::invalid(format!("{label:.300} has no Prolog file and no table, so nothing was changed."));
    error.coded(Code::NotAFile)
}

pub fn would_not_load(error: Error) -> Error {
    if matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled) {
        return error;
    }
    let message = format!("A loaded file needs what this would take away, so nothing was changed. Without it: {error}");
    error.reworded(message)
}
