//! Erasing for good. Only a command does this, so that no model can.

mod matching;

use std::collections::BTreeSet;
use std::path::Path;

use super::Workspace;
use crate::guest::{Patterns, Request};
use crate::model::text::has_word;
use crate::model::{Error, ErrorKind, Result};
use crate::project::{Home, Moment, RootsTree};
use crate::sandbox::cache;
use crate::store::{Erasure, Reader, Scope, Sources};

const EXAMPLES: usize = 10;
/// Each try reads the whole history, so busy writers are waited for no longer than this.
const MOST_TRIES: usize = 5;

pub enum Subject<'a> {
    Mentioning(&'a str),
    Pattern(&'a str),
    Source(&'a str),
}

/// What went, or would go, from one memory.
#[derive(Default)]
pub struct Purged {
    pub memory: String,
    /// Of the present and the history. A clause of a file counts once for each version of that.
    pub clauses: u64,
    /// Comments, labels and the like.
    pub others: u64,
    pub examples: Vec<String>,
    /// The files on disk that would bring it back.
    pub files: BTreeSet<String>,
    pub warnings: Vec<String>,
}

/// The search of one memory's whole history.
struct Search<'a> {
    workspace: Workspace,
    home: &'a Home,
    erasure: Erasure,
    report: Purged,
}

impl Workspace {
    /// With no `memory`, all those of the project's store, mounted or not. Changes nothing unless `is_confirmed`.
    pub(crate) fn purge(&self, subject: &Subject, memory: Option<&str>, is_confirmed: bool) -> Result<Vec<Purged>> {
        let (Subject::Mentioning(text) | Subject::Pattern(text) | Subject::Source(text)) = subject;
        if text.trim().is_empty() {
            return Err(Error::invalid("Say what to purge."));
        }
        let project = self.project();
        let named = memory.map(|name| {
            project
                .memories()?
                .into_iter()
                .find(|known| known.name == name)
                .map_or_else(|| project.mount_of(name).map(|it| it.scope), |known| Ok(known.scope))
        });
        let home = project.home_of(named.transpose()?.unwrap_or(Scope::Project))?;
        for _ in 0..MOST_TRIES {
            let moment = |reader: Reader| Ok::<_, Error>((reader.latest_revision()?, reader.erasures()?));
            let (planned_at, names) = home.read(|reader| Ok((moment(reader)?, reader.memory_names()?)))?;
            let (mut erasures, mut reports) = (Vec::new(), Vec::new());
            for name in names.iter().filter(|name| memory.is_none_or(|memory| memory == *name)) {
                let Search { erasure, report, .. } = self.memory(name).searched(home, subject)?;
                if report.clauses + report.others > 0 {
                    project.must_allow_changes_to(name)?;
                    erasures.push(Erasure { count: report.clauses, ..erasure });
                }
                reports.extend(
                    Some(report).filter(|report| report.clauses + report.others > 0 || !report.warnings.is_empty()),
                );
            }
            if !is_confirmed || planned_at.0 == 0 {
                return Ok(reports);
            }
            let is_done = erasures.is_empty()
                || home.write(|writer| match moment(writer.reader())? == planned_at {
                    true => writer.purge(&erasures, &self.identity().name).map(|()| true),
                    false => Ok(false),
                })?;
            if is_done {
                // Even with nothing to erase, since an earlier purge may have been cut short here.
                home.scrub()?;
                cache::remove_users_data().map_err(|error| {
                    ErrorKind::Storage
                        .because(format!("The store is purged, but the cache is not: {error}. Run the command again."))
                })?;
                reports
                    .iter_mut()
                    .for_each(|report| report.warnings.extend(self.memory(&report.memory).aftermath(subject)));
                return Ok(reports);
            }
        }
        Err(ErrorKind::Conflict
            .because("Other processes keep writing to the store, so nothing was purged. Pause them, and try again."))
    }

    fn searched<'a>(self, home: &'a Home, subject: &Subject) -> Result<Search<'a>> {
        let erasure = Erasure { memory: self.memory.clone(), ..Erasure::default() };
        let mut search = Search {
            report: Purged { memory: self.memory.clone(), ..Purged::default() },
            workspace: self,
            home,
            erasure,
        };
        match *subject {
            Subject::Mentioning(term) => search.match_all(Some(term), None)?,
            Subject::Pattern(pattern) => search.match_all(None, Some(pattern))?,
            Subject::Source(name) => search.take_source(name)?,
        }
        Ok(search)
    }

    fn aftermath(&self, subject: &Subject) -> Option<String> {
        self.addressed().ok()?;
        let mut opened = match self.open_view(Moment::Now) {
            Ok(opened) => opened,
            Err(error) => return Some(error.message),
        };
        let Subject::Pattern(pattern) = subject else { return None };
        let request = Request::Match { label: "pattern", patterns: &Patterns::of(pattern), keep: true };
        let place = self.ask(&mut opened.view, &request).ok()?.listed_sources.into_iter().next()?;
        Some(format!("{place} still gives a clause that matches. Edit that file, or purge it as a source."))
    }
}

impl Search<'_> {
    fn take_source(&mut self, name: &str) -> Result<()> {
        let (memory, roots) = (self.erasure.memory.clone(), &self.workspace.project().roots);
        let mut labels = Vec::from_iter(
            [name.to_owned()].into_iter().chain(roots.possible_labels(name)).filter(|label| !label.is_empty()),
        );
        let (sources, files) =
            self.home.read(|reader| Ok((reader.source_versions(&memory)?, reader.file_versions(&memory)?)))?;
        let anchors = BTreeSet::from_iter(sources.iter().map(|(anchor, _)| anchor.clone()));
        let label_of = |anchor: &str, path: &str| {
            Sources { anchor: anchor.to_owned(), ..Sources::default() }.label(path).to_owned()
        };
        let is_meant = |anchor: &str, path: &str| {
            labels.iter().any(|label| label != "/" && Path::new(&label_of(anchor, path)).starts_with(label))
        };
        let mut found = Vec::new();
        for (anchor, source) in &sources {
            if labels.contains(&source.loaded) || is_meant(anchor, &source.path) || is_meant(anchor, source.file()) {
                self.report.clauses += source.table.as_ref().map_or(0, |table| table.rows);
                found.push((anchor, &source.path, source.file()));
            }
        }
        for (anchor, file) in anchors.iter().flat_map(|anchor| files.iter().map(move |file| (anchor, file))) {
            found.extend((!file.is_knowledge && is_meant(anchor, &file.path)).then_some((
                anchor,
                &file.path,
                &*file.path,
            )));
        }
        for (anchor, path, file) in found {
            if self.erasure.paths.insert(path.clone()) {
                labels.push(label_of(anchor, path));
                self.report.others += 1;
                self.note_example(format!("every version of {}", label_of(anchor, path)));
                self.note_file(anchor, file);
            }
        }
        for digest in
            files.iter().filter(|file| self.erasure.paths.contains(&file.path)).filter_map(|file| file.fingerprints)
        {
            self.report.clauses += crate::model::Fingerprints::from_bytes(
                &self.home.read(|reader| reader.content(&digest))?,
            )
            .clauses
            .len() as u64;
        }
        let labelled = self.home.read(|reader| reader.labelled(&memory, &labels))?;
        for id in labelled.alone.iter().take(EXAMPLES) {
            let clause = self.home.read(|reader| reader.clause(*id))?.filter(|(group, ..)| group.is_predicate());
            clause.into_iter().for_each(|(_, canonical, text)| self.note_example(text.unwrap_or(canonical)));
        }
        self.report.clauses += labelled.alone.len() as u64;
        self.report.others += labelled.origins.len() as u64;
        if labelled.shared > 0 {
            self.warn(format!(
                "{} of its clauses had other supports too. Each stays in the revisions where one of those holds, and leaves the others.",
                labelled.shared
            ));
        }
        for path in self.home.read(|reader| reader.stored_with(&memory, &self.erasure.paths))? {
            let label = label_of(anchors.first().map_or("", |anchor| anchor), &path);
            self.report
                .warnings
                .push(format!("{label} was loaded with it, and stays in the store. It can be purged as a source too."));
        }
        (self.erasure.clauses, self.erasure.origins) = (labelled.alone, labelled.origins);
        self.erasure.words.extend(labels);
        Ok(())
    }

    /// What a purge does not rename, since other things refer to it.
    fn warn_of_names(&mut self, word: &str) -> Result<()> {
        let memory = &self.erasure.memory;
        let (snapshots, sources) =
            self.home.read(|reader| Ok((reader.snapshots(memory)?, reader.source_versions(memory)?)))?;
        let snapshots = snapshots.iter().filter(|snapshot| has_word(&snapshot.name, word));
        let mut warnings =
            BTreeSet::from_iter(snapshots.map(|snapshot| format!("The name of the snapshot {} stays.", snapshot.name)));
        for (anchor, source) in sources {
            let label = Sources { anchor, ..Sources::default() }.label(&source.path).to_owned();
            if has_word(&label, word) || source.table.is_some_and(|table| has_word(&table.doc, word)) {
                warnings.insert(format!(
                    "The name or the headings of {label} have it too, and stay. Purge that as a source."
                ));
            }
        }
        self.report.warnings.extend(warnings);
        Ok(())
    }

    fn warn(&mut self, text: String) {
        if !self.report.warnings.contains(&text) {
            self.report.warnings.push(text);
        }
    }

    fn note_example(&mut self, text: String) {
        if self.report.examples.len() < EXAMPLES && !self.report.examples.contains(&text) {
            self.report.examples.push(text);
        }
    }

    fn note_file(&mut self, anchor: &str, path: &str) {
        let project = self.workspace.project();
        let tree =
            RootsTree { roots: project.roots.clone(), anchor: anchor.to_owned(), project: project.home.folder.clone() };
        self.note_on_disk(&tree.file_at(path));
    }

    fn note_on_disk(&mut self, file: &Path) {
        self.report.files.extend(file.exists().then(|| file.display().to_string()));
    }
}
