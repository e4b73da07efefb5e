//! What only the store knows of a clause: how it was written, what supports it, and who wrote it.

use std::collections::HashMap;

use serde::Serialize;

use super::Workspace;
use crate::guest::{Citation, ClauseListed};
use crate::model::Result;
use crate::model::text::shortened;
use crate::paging::cut_list;
use crate::project::{Catalogue, Mounted};
use crate::store::Provenance;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Clause {
    /// As it was written.
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Who remembered or loaded it. One who never chose a name is not listed to themselves.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<String>,
}

const CITED_SUPPORTS: usize = 3;

/// By canonical text, for those of the clauses that are remembered.
pub fn provenances<'a>(
    memory: &Mounted,
    canonicals: impl IntoIterator<Item = &'a String>,
) -> Result<HashMap<String, Provenance>> {
    let canonicals = Vec::from_iter(canonicals.into_iter().map(String::as_str));
    memory.home.read(|reader| reader.provenances(&memory.name, &canonicals, memory.head.revision))
}

/// By label, who loaded each file.
fn loaders(memory: &Mounted) -> Result<HashMap<String, String>> {
    memory.home.read(|reader| reader.source_authors(&memory.name, memory.head.revision))
}

/// A place is a label, a colon and a line or a row.
fn label_of(place: &str) -> &str {
    place.rsplit_once(':').map_or(place, |(label, _)| label)
}

impl Workspace {
    fn told_authors<'a>(&self, authors: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        let told = authors.into_iter().filter(|author| self.identity().is_told_of(author));
        indexmap::IndexSet::<&String>::from_iter(told).into_iter().cloned().collect()
    }

    /// No text is longer than `longest`.
    pub(crate) fn described(
        &self,
        memory: &Mounted,
        clauses: Vec<ClauseListed>,
        longest: usize,
    ) -> Result<Vec<Clause>> {
        let (stored, unknown) = (provenances(memory, clauses.iter().map(|it| &it.canonical))?, Provenance::default());
        let has_loaded = clauses.iter().any(|clause| clause.source.is_some());
        let loaders = if has_loaded { loaders(memory)? } else { HashMap::new() };
        let describe = |ClauseListed { canonical, readable, source, .. }| {
            let Provenance { text, supports, .. } = stored.get(&canonical).unwrap_or(&unknown);
            let text = shortened(text.as_ref().filter(|_| source.is_none()).unwrap_or(&readable), longest);
            let loader = source.as_ref().and_then(|place| loaders.get(label_of(place)));
            let mut authors = self.told_authors(loader.into_iter().chain(supports.iter().flat_map(|it| &it.author)));
            let mut sources =
                Vec::from_iter(source.into_iter().chain(supports.iter().flat_map(|it| it.source.clone())));
            let mut assumptions = Vec::from_iter(supports.iter().flat_map(|support| support.assumption.clone()));
            [&mut sources, &mut assumptions, &mut authors].into_iter().for_each(cut_list);
            Clause { text, sources, assumptions, authors }
        };
        Ok(clauses.into_iter().map(describe).collect())
    }

    /// Each question is a memory, and a clause's canonical text or else the place of a loaded one.
    pub(crate) fn citations(&self, catalogue: &Catalogue, questions: &[(String, String)]) -> Result<Vec<Citation>> {
        let mut citations = Vec::from_iter(questions.iter().map(|_| Citation::default()));
        for memory in catalogue.memories.iter().filter(|memory| questions.iter().any(|(name, _)| *name == memory.name))
        {
            let asked = || questions.iter().enumerate().filter(|(_, (name, _))| *name == memory.name);
            let stored = provenances(memory, asked().map(|(_, (_, subject))| subject))?;
            let has_loaded = asked().any(|(_, (_, subject))| !stored.contains_key(subject));
            let loaders = if has_loaded { loaders(memory)? } else { HashMap::new() };
            for (position, (_, subject)) in asked() {
                citations[position] = match stored.get(subject) {
                    Some(provenance) => self.citation(provenance),
                    None => {
                        Citation { authors: self.told_authors(loaders.get(label_of(subject))), ..Citation::default() }
                    }
                };
            }
        }
        Ok(citations)
    }

    fn citation(&self, Provenance { text, supports, .. }: &Provenance) -> Citation {
        let mut sources = Vec::from_iter(supports.iter().filter_map(|support| support.source.clone()));
        let assumed: Option<Vec<String>> = supports.iter().map(|support| support.assumption.clone()).collect();
        let mut assumptions = assumed.unwrap_or_default();
        let mut authors = self.told_authors(supports.iter().flat_map(|support| &support.author));
        for names in [&mut sources, &mut assumptions, &mut authors] {
            names.dedup();
            if names.len() > CITED_SUPPORTS {
                names.splice(CITED_SUPPORTS.., ["…".to_owned()]);
            }
        }
        Citation { sources, assumptions, authors, text: text.clone() }
    }

    /// Who wrote the revisions between two moments, to the addressed memory or to one of `others`.
    pub(crate) fn authors_between(&self, moments: &[Catalogue; 2], others: &[String]) -> Result<Vec<String>> {
        let is_used = |memory: &&Mounted| memory.name == moments[1].addressed().name || others.contains(&memory.name);
        let mut all = Vec::new();
        for memory in moments[1].memories.iter().filter(is_used) {
            let (one, other) = (moments[0].find(&memory.name).map_or(0, |it| it.head.revision), memory.head.revision);
            all.extend(memory.home.read(|reader| reader.authors(&memory.name, (one.min(other), one.max(other))))?);
        }
        let mut authors = self.told_authors(&all);
        cut_list(&mut authors);
        Ok(authors)
    }
}
