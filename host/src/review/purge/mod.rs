//! Erasing for good. Only a command does this, so that no model can.

mod data_files;
mod matching;
mod remains;

use std::collections::BTreeSet;
use std::path::Path;

use matching::Matcher;

use crate::asking::Workspace;
use crate::model::words::Mention;
use crate::model::{Error, ErrorKind, Result};
use crate::project::{Home, RootsTree};
use crate::sandbox::cache;
use crate::store::{ERASED, Erasure, Reader, Scope, Sources};

const EXAMPLES: usize = 200;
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
    /// The places that still have it after the purge, or would.
    pub remains: BTreeSet<String>,
}

impl Purged {
    pub fn has_matches(&self) -> bool {
        self.clauses + self.others > 0
    }
}

/// The search of one memory's whole history.
struct Search<'a> {
    workspace: Workspace,
    home: &'a Home,
    erasure: Erasure,
    report: Purged,
    /// The whole store is purged, and so its tokens and grants are.
    has_members: bool,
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
        let earlier = if is_confirmed { self.violations().unwrap_or_default() } else { BTreeSet::new() };
        let mut reports = self.noting_what_is_erased(|| self.erase(home, subject, memory, is_confirmed))?;
        for report in reports.iter_mut().filter(|report| is_confirmed || !report.has_matches()) {
            let mut search = self.memory(&report.memory).search_in(home, false);
            if let Some(matcher) = search.matcher_of(subject)? {
                report.remains = search.remains(matcher)?;
            }
        }
        for report in reports.iter_mut().filter(|report| report.has_matches()) {
            let exported = self.memory(&report.memory).exported_file().ok().and_then(|file| file.path);
            report.files.extend(exported.filter(|file| file.exists()).map(|file| file.display().to_string()));
        }
        if let Some(report) = reports.iter_mut().find(|report| is_confirmed && report.has_matches()) {
            let later = self.violations().unwrap_or_default();
            report.warnings.extend(later.difference(&earlier).map(|violation| format!("The purge broke {violation}.")));
        }
        // Other projects use these too, so they lose nothing unless they are named.
        for mount in project.mounts()?.iter().filter(|mount| mount.scope == Scope::Global && memory.is_none()) {
            let found = self.purge(subject, Some(&mount.name), false)?;
            if found.iter().any(|report| report.has_matches() || !report.remains.is_empty()) {
                let remains = [format!("It is a global one. Purge it with --memory {}.", mount.name)].into();
                reports.push(Purged { memory: mount.name.clone(), remains, ..Purged::default() });
            }
        }
        Ok(reports)
    }

    fn erase(&self, home: &Home, subject: &Subject, memory: Option<&str>, is_confirmed: bool) -> Result<Vec<Purged>> {
        for _ in 0..MOST_TRIES {
            let moment = |reader: Reader| Ok::<_, Error>((reader.latest_revision()?, reader.erasures()?));
            let (planned_at, mut names) = home.read(|reader| Ok((moment(reader)?, reader.memory_names()?)))?;
            // A memory may have only a knowledge file.
            let mounts = self.project().mounts()?.into_iter();
            names.extend(mounts.filter(|it| it.scope == Scope::Project || memory.is_some()).map(|mount| mount.name));
            let (mut erasures, mut reports) = (Vec::new(), Vec::new());
            for name in BTreeSet::from_iter(names).iter().filter(|name| memory.is_none_or(|memory| memory == *name)) {
                let mut search = self.memory(name).search_in(home, memory.is_none() && reports.is_empty());
                match (search.matcher_of(subject)?, subject) {
                    (Some(matcher), _) => search.match_all(matcher)?,
                    (None, Subject::Mentioning(name) | Subject::Pattern(name) | Subject::Source(name)) => {
                        search.take_source(name)?
                    }
                }
                if search.report.has_matches() {
                    self.project().must_allow_changes_to(name)?;
                    erasures.push(Erasure { count: search.report.clauses, ..search.erasure });
                }
                reports.push(search.report);
            }
            let author = Some(&*self.identity().name)
                .filter(|name| !matches!(subject, Subject::Mentioning(text) if Mention::of(text).is_in(name)));
            if !is_confirmed || planned_at.0 == 0 && erasures.is_empty() {
                return Ok(reports);
            }
            let is_done = erasures.is_empty()
                || home.write(|writer| match moment(writer.reader())? == planned_at {
                    true => writer.purge(&erasures, author).map(|()| true),
                    false => Ok(false),
                })?;
            if is_done {
                // Even with nothing to erase, since an earlier purge may have been cut short here.
                home.scrub()?;
                cache::remove_users_data().map_err(|error| {
                    ErrorKind::Storage
                        .because(format!("The store is purged, but the cache is not: {error}. Run the command again."))
                })?;
                return Ok(reports);
            }
        }
        Err(ErrorKind::Conflict
            .because("Other processes keep writing to the store, so nothing was purged. Pause them, and try again."))
    }

    fn search_in(self, home: &Home, has_members: bool) -> Search<'_> {
        let erasure = Erasure { memory: self.memory.clone(), ..Erasure::default() };
        let report = Purged { memory: self.memory.clone(), ..Purged::default() };
        Search { workspace: self, home, erasure, report, has_members }
    }
}

impl Search<'_> {
    /// A source needs none.
    fn matcher_of(&mut self, subject: &Subject) -> Result<Option<Matcher>> {
        match *subject {
            Subject::Mentioning(term) => self.matcher(Some(term), None).map(Some),
            Subject::Pattern(pattern) => self.matcher(None, Some(pattern)).map(Some),
            Subject::Source(_) => Ok(None),
        }
    }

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

    /// All that is neither a clause nor a file.
    fn match_names(&mut self, word: &Mention) -> Result<()> {
        let (memory, erasure) = (&self.report.memory, &mut self.erasure);
        let having =
            |names: Vec<String>| Vec::from_iter(BTreeSet::from_iter(names).into_iter().filter(|it| word.is_in(it)));
        self.home.read(|reader| {
            let labels = reader.origin_labels(memory)?.into_iter();
            erasure.unlabelled = labels.filter(|(_, label)| word.is_in(label)).map(|(id, _)| id).collect();
            let revisions = reader.revisions(memory, 0, u64::MAX, i64::MAX as usize)?;
            let told =
                revisions.iter().filter(|it| it.action != "purge" && it.detail != ERASED && word.is_in(&it.detail));
            erasure.revisions = told.map(|revision| revision.revision as i64).collect();
            erasure.authors =
                having(revisions.into_iter().filter_map(|it| it.author).filter(|it| it != ERASED).collect());
            erasure.names = having(reader.predicate_names(memory)?);
            erasure.snapshots = having(reader.snapshots(memory)?.into_iter().map(|it| it.name).collect());
            if self.has_members {
                let tokens = reader.tokens()?.into_iter().map(|token| token.name);
                erasure.members = having(tokens.chain(reader.grants(None)?.into_iter().map(|it| it.name)).collect());
            }
            Ok::<_, Error>(())
        })?;
        let named = [
            ("the author", &erasure.authors),
            ("the name of the snapshot", &erasure.snapshots),
            ("the token and the rights of", &erasure.members),
        ];
        let named =
            Vec::from_iter(named.iter().flat_map(|(what, names)| names.iter().map(move |it| format!("{what} {it}"))));
        self.report.others +=
            (erasure.unlabelled.len() + erasure.revisions.len() + erasure.names.len() + named.len()) as u64;
        self.report.examples.extend(named);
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
