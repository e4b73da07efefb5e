//! The second look after a purge: where the data still is, and which constraints have broken.

use std::collections::BTreeSet;

use super::Search;
use super::matching::{Matcher, text_of};
use crate::asking::Workspace;
use crate::guest::Purge;
use crate::model::words::Mention;
use crate::model::{Error, Result};
use crate::store::Sources;
use crate::writing::{declaring_constraints, may_have_constraints};

const MOST_PLACES: usize = 10;

impl Search<'_> {
    /// Each is a place, and what to do about it.
    pub(super) fn remains(&mut self, mut matcher: Matcher) -> Result<BTreeSet<String>> {
        let mut places = matcher.word.as_ref().map_or(Ok(BTreeSet::new()), |word| self.stored_remains(word))?;
        if matcher.has_memory {
            let given = self.ask(&mut matcher, Purge::Remains)?.texts.into_iter();
            places.extend(given.map(|place| format!("{place}. Edit that file, or purge it with --source.")));
        }
        Ok(places.into_iter().take(MOST_PLACES).collect())
    }

    fn stored_remains(&self, word: &Mention) -> Result<BTreeSet<String>> {
        let (memory, mut places) = (&self.erasure.memory, BTreeSet::new());
        if word.is_in(memory) {
            places.insert("The memory's own name has it. Export its clauses, and sync them into another.".to_owned());
        }
        self.home.read(|reader| {
            let sources = reader.source_versions(memory)?;
            let anchor = sources.last().map(|(anchor, _)| anchor.clone()).unwrap_or_default();
            let label_of = |anchor: &str, path: &str| {
                Sources { anchor: anchor.to_owned(), ..Sources::default() }.label(path).to_owned()
            };
            let mut note =
                |what: &str, label: &str| places.insert(format!("{what} has it. Purge it with --source {label}."));
            for (anchor, source) in &sources {
                let (label, table) = (label_of(anchor, &source.path), source.table.as_ref());
                let headings = table.iter().flat_map(|table| &table.columns).flat_map(|it| [&it.name, &it.heading]);
                let names = table.iter().flat_map(|table| [&table.predicate, &table.doc]).chain(headings);
                if names.chain([&label]).any(|name| word.is_in(name)) {
                    note(&format!("The name or a heading of {label}"), &label);
                }
            }
            for file in reader.file_versions(memory)? {
                let (label, text) = (label_of(&anchor, &file.path), text_of(&reader.content(&file.digest)?).0);
                if let Some(line) = word.lines_in(&Vec::from_iter(text.lines())).first() {
                    note(&format!("A stored version of {label}:{}", line + 1), &label);
                } else if word.is_in(&label) {
                    note(&format!("The name of {label}"), &label);
                }
            }
            Ok::<_, Error>(())
        })?;
        Ok(places)
    }
}

impl Workspace {
    /// Of all the mounted memories, each in a sentence. One that cannot be checked has none.
    pub(super) fn violations(&self) -> Result<BTreeSet<String>> {
        let (project, mut found) = (self.project(), BTreeSet::new());
        for memory in &self.catalogue(crate::project::Moment::Now)?.memories {
            if may_have_constraints(&project.home_of(memory.scope)?.read(declaring_constraints)?, memory, false)? {
                let violations = self.memory(&memory.name).check(None).map(|checked| checked.violations);
                let told = |violation: &str| format!("an integrity rule of the memory {}: {violation}", memory.name);
                found.extend(violations.iter().flatten().map(|found| told(&found.violation)));
            }
        }
        Ok(found)
    }
}
