//! Finding clauses by their words.

mod indexing;

use std::collections::HashSet;

use indexing::{Unit, Units};

use super::schema::Schema;
use crate::asking::Workspace;
use crate::guest::{ClauseListed, Hit, Request};
use crate::images::{Area, Opened};
use crate::model::words::{is_in_word, spaced, unescaped};
use crate::model::{Error, ErrorKind, Group, Result, WarningCode};
use crate::paging::fit_page;
use crate::project::Moment;
use crate::sandbox::cache;
use crate::store::{SearchIndex, best_first};

/// Stands in a cursor of `schema` where a listing has its revision.
pub(super) const IN_CURSOR: &str = "search";
const MOST_WORDS: usize = 12;
/// Of characters, in a script without spaces.
const MOST_PAIRS: usize = 60;
/// Only this many are ranked.
const MOST_CANDIDATES: usize = 100;
const ON_A_PAGE: usize = 20;
const CLAUSE_LENGTH: usize = 2000;

#[derive(Default)]
struct Candidates {
    seen: HashSet<(i64, i64)>,
    clauses: Vec<ClauseListed>,
}

impl Workspace {
    pub(crate) fn search(&self, text: &str) -> Result<Schema> {
        self.search_page(text, 0)
    }

    pub(super) fn search_page(&self, text: &str, offset: usize) -> Result<Schema> {
        let typed =
            Vec::from_iter(text.split(|character: char| !is_in_word(character)).filter(|word| !word.is_empty()));
        if typed.is_empty() || typed.len() > MOST_WORDS {
            return Err(Error::invalid(format!("`search` takes 1 to {MOST_WORDS} words of letters or digits.")));
        }
        let text = typed.join(" ");
        let looked_up = spaced(&text, true);
        let words = Vec::from_iter(looked_up.split_whitespace().take(MOST_PAIRS));
        let mut opened = self.open_view(Moment::Now)?;
        let memory = opened.catalogue.addressed().clone();
        let name = format!("words-{}-{}-2.search", memory.home.cache_name(), memory.name);
        let path = cache::created_folder().ok().map(|folder| folder.join(&name));
        let mut find = |path| self.candidates(&SearchIndex::open(path)?, &mut opened, &words);
        let found = find(path.as_deref()).or_else(|error| match error.kind {
            // The file is damaged, or cannot be written.
            ErrorKind::Storage => {
                cache::remove(&name);
                find(None)
            }
            _ => Err(error),
        })?;
        opened.catalogue.must_be_unerased().inspect_err(|_| cache::remove(&name))?;

        let texts = Vec::from_iter(found.iter().map(with_comment));
        let ranked = best_first(texts.iter().map(String::as_str), &words)?;
        let mut schema = Schema::default();
        let page = Vec::from_iter(ranked.iter().skip(offset).take(ON_A_PAGE).map(|position| found[*position].clone()));
        for (mut clause, ClauseListed { comment, .. }) in
            self.described(&memory, page.clone(), CLAUSE_LENGTH)?.into_iter().zip(page)
        {
            clause.text.insert_str(0, &comment.as_ref().map(|comment| format!("% {comment}\n")).unwrap_or_default());
            schema.clauses.push(clause);
        }
        let next = offset + fit_page(&mut schema.clauses).0;
        schema.cursor = (next < ranked.len()).then(|| format!("{}:{IN_CURSOR}:{next}:{text}", self.memory));
        if found.len() >= MOST_CANDIDATES {
            schema.warnings.push(WarningCode::Advice.saying(format!(
                "Only {MOST_CANDIDATES} of the clauses with these words were ranked. Add a word to narrow them."
            )));
        }
        Ok(schema)
    }

    /// Those with all the words come first, and then those with each word alone, the rarest first.
    fn candidates(&self, index: &SearchIndex, opened: &mut Opened, words: &[&str]) -> Result<Vec<ClauseListed>> {
        let units = self.indexed(index, opened)?;
        let mut alone = Vec::new();
        for word in words.chunks(1).filter(|_| words.len() > 1) {
            alone.push((index.having(word, false, 0, MOST_CANDIDATES)?.len(), word));
        }
        alone.sort_by_key(|(count, _)| *count);
        let mut candidates = Candidates::default();
        for words in [words].into_iter().chain(alone.into_iter().map(|(_, word)| word)) {
            // A short start would stand for most of the index.
            let may_be_starts = words.iter().all(|word| word.chars().count() >= 3 && !word.contains(char::is_numeric));
            for as_starts in [false, true].into_iter().take(1 + usize::from(may_be_starts)) {
                let mut skipped = 0;
                while candidates.clauses.len() < MOST_CANDIDATES {
                    let wanted = MOST_CANDIDATES - candidates.clauses.len();
                    let mut documents = index.having(words, as_starts, skipped, wanted.max(skipped))?;
                    if documents.is_empty() {
                        break;
                    }
                    skipped += documents.len();
                    documents.retain(|document| candidates.seen.insert(*document));
                    self.take_found(index, opened, (&units, &documents), &mut candidates.clauses)?;
                }
            }
        }
        let mut seen = HashSet::new();
        candidates.clauses.sort_by_key(|clause| clause.comment.is_none());
        candidates.clauses.retain(|clause| seen.insert((clause.canonical.clone(), clause.source.clone())));
        candidates.clauses.truncate(MOST_CANDIDATES);
        Ok(candidates.clauses)
    }

    /// The index still has the loaded clauses and the rows that were forgotten, so the view has the last word on those.
    fn take_found(
        &self,
        index: &SearchIndex,
        opened: &mut Opened,
        (units, documents): (&Units, &[(i64, i64)]),
        clauses: &mut Vec<ClauseListed>,
    ) -> Result<()> {
        let (memory, mut hits) = (opened.catalogue.addressed(), Vec::new());
        for &(unit, number) in documents {
            match units.get(&unit) {
                Some(Unit::Remembered) => match memory.home.read(|reader| reader.clause(number))? {
                    Some((Group::Doc, canonical, _)) => hits.push(Hit::Doc { canonical }),
                    Some((_, canonical, text)) => {
                        let readable = text.unwrap_or_else(|| format!("{canonical}."));
                        clauses.push(ClauseListed { canonical, readable, source: None, comment: None });
                    }
                    None => {}
                },
                Some(Unit::Loaded) => {
                    let noted = index.note((unit, number))?.and_then(|note| serde_json::from_str(&note).ok());
                    hits.extend(noted.map(|clause| Hit::Loaded { clause }));
                }
                Some(Unit::Chunk(places)) => hits.extend(places.iter().map(|place| Hit::Row {
                    path: Area::Stored.mount(&self.memory) + &place.path,
                    name: place.table.predicate.clone(),
                    arity: place.table.columns.len(),
                    chunks: place.table.chunks.to_hex(),
                    number: place.first_row + number as u32,
                })),
                None => {}
            }
        }
        if !hits.is_empty() {
            clauses.extend(self.ask(&mut opened.view, &Request::Found { hits: &hits })?.clauses);
        }
        Ok(())
    }
}

fn with_comment(clause: &ClauseListed) -> String {
    searchable(&format!("{} {}", clause.comment.as_deref().unwrap_or_default(), clause.readable))
}

fn searchable(text: &str) -> String {
    spaced(&unescaped(text), false).into_owned()
}
