//! What a memory holds, for an agent that is new to it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::images::Opened;
use super::replay::Mounted;
use super::{Workspace, cursors};
use crate::error::Result;
use crate::store::Support;

const PAGE_BYTES: usize = 14_000;
const MOST_ON_A_PAGE: usize = 200;
const EXAMPLES: usize = 2;
const EXAMPLE_LENGTH: usize = 300;
const LISTED_NAMES: usize = 40;

/// One page of a memory's predicates, or of one predicate's clauses.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Schema {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predicates: Vec<Predicate>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<Clause>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declarations: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Gives the next page, when there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Predicate {
    pub name: String,
    pub arity: u32,
    /// `fact`, `rule` or `both`.
    #[serde(rename = "type")]
    pub kind: String,
    pub count: u64,
    #[serde(skip)]
    pub(crate) facts: u64,
    /// The comment above its clauses, or a table's column names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Clause {
    /// As it was written.
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
}

#[derive(Deserialize)]
struct GuestPredicate {
    name: String,
    arity: u32,
    r#type: String,
    count: u64,
    rules: u64,
    doc: Option<String>,
    examples: Vec<GuestClause>,
}

#[derive(Deserialize)]
pub struct GuestClause {
    canonical: String,
    readable: String,
}

/// A clause's text as written, and all that supports it.
#[derive(Default)]
pub struct Provenance {
    pub text: Option<String>,
    pub supports: Vec<Support>,
}

impl Workspace {
    /// With a `predicate` (`parent` or `parent/2`), its clauses too. A `cursor` needs nothing else.
    pub fn schema(&self, predicate: Option<&str>, cursor: Option<&str>) -> Result<Schema> {
        if let Some(cursor) = cursor {
            let [memory, revision, offset, predicate] = cursor.splitn(4, ':').collect::<Vec<_>>()[..] else {
                return Err(cursors::not_a_cursor());
            };
            let offset = offset.parse().map_err(|_| cursors::not_a_cursor())?;
            let predicate = Some(predicate).filter(|predicate| !predicate.is_empty());
            return self.memory(memory).schema_page(predicate, Some(revision), offset);
        }
        self.schema_page(predicate, None, 0)
    }

    fn schema_page(&self, predicate: Option<&str>, at: Option<&str>, offset: usize) -> Result<Schema> {
        let mut opened = self.open_view(at, self.shared.limits.memory)?;
        let mut schema = Schema::default();
        let (shown, more) = if predicate.is_some() {
            schema.predicates = self.list_predicates(&mut opened, predicate, 0, MOST_ON_A_PAGE, 0)?.0;
            let request =
                json!({"op": "clauses", "predicate": predicate, "offset": offset, "limit": MOST_ON_A_PAGE + 1});
            for clause in self.ask(&mut opened.view, request, &self.untimed())?.take("clause")? {
                schema.clauses.push(self.described(opened.addressed(), clause, PAGE_BYTES)?);
            }
            fit_page(&mut schema.clauses)
        } else {
            (schema.predicates, schema.declarations) =
                self.list_predicates(&mut opened, None, offset, MOST_ON_A_PAGE + 1, EXAMPLES)?;
            fit_page(&mut schema.predicates)
        };
        let memory = opened.addressed();
        if more {
            let (revision, next) = (memory.state.head.revision, offset + shown);
            schema.cursor = Some(format!("{}:{revision}:{next}:{}", self.memory, predicate.unwrap_or_default()));
        }
        if offset == 0 && predicate.is_none() {
            schema.warnings = memory.knowledge.warnings.clone();
            (schema.sources, schema.assumptions) =
                self.read_store(|reader| Ok((reader.sources(&self.memory)?, reader.assumptions(&self.memory)?)))?;
            [&mut schema.declarations, &mut schema.sources, &mut schema.assumptions].into_iter().for_each(cut_list);
        } else {
            schema.declarations.clear();
        }
        Ok(schema)
    }

    /// All of them, on no page.
    pub(crate) fn predicates(&self, examples: usize) -> Result<Vec<Predicate>> {
        let mut opened = self.open_view(None, self.shared.limits.memory)?;
        Ok(self.list_predicates(&mut opened, None, 0, u32::MAX as usize, examples)?.0)
    }

    /// Also returns the declarations.
    pub(super) fn list_predicates(
        &self,
        opened: &mut Opened,
        predicate: Option<&str>,
        offset: usize,
        limit: usize,
        examples: usize,
    ) -> Result<(Vec<Predicate>, Vec<String>)> {
        let request =
            json!({"op": "predicates", "predicate": predicate, "offset": offset, "limit": limit, "examples": examples});
        let mut reply = self.ask(&mut opened.view, request, &self.untimed())?;
        let mut predicates = Vec::new();
        for found in reply.take::<GuestPredicate>("predicate")? {
            let examples = found.examples.into_iter();
            let examples = examples.map(|clause| Ok(self.described(opened.addressed(), clause, EXAMPLE_LENGTH)?.text));
            predicates.push(Predicate {
                name: found.name,
                arity: found.arity,
                kind: found.r#type,
                count: found.count,
                facts: found.count.saturating_sub(found.rules),
                doc: found.doc,
                examples: examples.collect::<Result<_>>()?,
            });
        }
        Ok((predicates, reply.take("declaration")?))
    }

    fn described(&self, memory: &Mounted, clause: GuestClause, longest: usize) -> Result<Clause> {
        let provenance = self.provenance(memory, &clause.canonical)?;
        let mut text = provenance.text.unwrap_or(clause.readable);
        if let Some((end, _)) = text.char_indices().nth(longest) {
            text.replace_range(end.., "…");
        }
        let supports = provenance.supports.iter();
        let mut sources: Vec<_> = supports.clone().filter_map(|support| support.source.clone()).collect();
        let mut assumptions: Vec<_> = supports.filter_map(|support| support.assumption.clone()).collect();
        [&mut sources, &mut assumptions].into_iter().for_each(cut_list);
        Ok(Clause { text, sources, assumptions })
    }

    pub(super) fn provenance(&self, memory: &Mounted, canonical: &str) -> Result<Provenance> {
        let mut provenance = Provenance::default();
        if let Some((file, clause)) = memory.knowledge.find(canonical) {
            provenance.text = clause.text.clone();
            provenance.supports.push(Support {
                source: Some(format!("{file}:{}", clause.line.unwrap_or_default())),
                assumption: None,
            });
        }
        let (name, revision) = (&memory.state.name, memory.state.head.revision);
        self.home_of(memory.state.scope)?.read(|reader| {
            for copy in reader.copies(name, canonical, revision)?.into_iter().take(LISTED_NAMES) {
                provenance.text = provenance.text.take().or(copy.text);
                provenance.supports.extend(reader.supports(copy.id, revision)?);
            }
            Ok(provenance)
        })
    }
}

/// Returns how many items are left, and whether any were dropped.
fn fit_page(items: &mut Vec<impl Serialize>) -> (usize, bool) {
    let mut bytes = 0;
    let fitting = items.iter().take(MOST_ON_A_PAGE).take_while(|item| {
        bytes += json!(item).to_string().len();
        bytes <= PAGE_BYTES
    });
    let (kept, found) = (fitting.count().max(1), items.len());
    items.truncate(kept);
    (items.len(), kept < found)
}

fn cut_list(names: &mut Vec<String>) {
    names.dedup();
    if names.len() > LISTED_NAMES {
        let rest = format!("… and {} more", names.len() - LISTED_NAMES);
        names.splice(LISTED_NAMES.., [rest]);
    }
}
