//! What a memory holds, for an agent that is new to it.

use serde::Serialize;

use crate::asking::{Clause, Workspace};
use crate::guest::{Reply, Request};
use crate::images::Opened;
use crate::model::{NamedColumn, Result, Warning, first_warnings};
use crate::paging::{MOST_ON_A_PAGE, PAGE_BYTES, cursors, cut_list, fit_page};
use crate::project::{Moment, Mounted};

const EXAMPLES: usize = 2;
const EXAMPLE_LENGTH: usize = 300;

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
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Predicate {
    pub name: String,
    pub arity: u32,
    /// The loaded module that defines it, unless it is the memory's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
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
    pub(crate) columns: Vec<NamedColumn>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
}

impl Workspace {
    /// With a `predicate` (`parent` or `parent/2`), its clauses too. A `cursor` needs nothing else.
    pub fn schema(&self, predicate: Option<&str>, cursor: Option<&str>) -> Result<Schema> {
        if let Some(cursor) = cursor {
            let [memory, revision, offset, predicate] = cursor.splitn(4, ':').collect::<Vec<_>>()[..] else {
                return Err(cursors::not_a_cursor());
            };
            let offset = offset.parse().map_err(|_| cursors::not_a_cursor())?;
            if revision == super::search::IN_CURSOR {
                return self.memory(memory).search_page(predicate, offset);
            }
            let predicate = Some(predicate).filter(|predicate| !predicate.is_empty());
            return self.memory(memory).schema_page(predicate, Moment::Pinned(revision), offset);
        }
        self.schema_page(predicate, Moment::Now, 0)
    }

    fn schema_page(&self, predicate: Option<&str>, moment: Moment, offset: usize) -> Result<Schema> {
        let mut opened = self.open_view(moment)?;
        let (memory, mut schema) = (opened.catalogue.addressed().clone(), Schema::default());
        let (shown, more) = if let Some(named) = predicate {
            let request = Request::Predicates { predicate, offset: 0, limit: MOST_ON_A_PAGE, examples: 0 };
            schema.predicates = self.list_predicates(&mut opened, &request)?.0;
            let request = Request::Clauses { predicate: named, offset, limit: MOST_ON_A_PAGE + 1 };
            schema.clauses = self.described(&memory, self.ask(&mut opened.view, &request)?.clauses, PAGE_BYTES)?;
            fit_page(&mut schema.clauses)
        } else {
            let request = Request::Predicates { predicate, offset, limit: MOST_ON_A_PAGE + 1, examples: EXAMPLES };
            let (predicates, reply) = self.list_predicates(&mut opened, &request)?;
            schema.predicates = predicates;
            if offset == 0 {
                (schema.declarations, schema.warnings) = (reply.declarations, first_warnings(reply.warnings));
                schema.sources = self.source_names(&memory)?;
                schema.assumptions = memory.home.read(|reader| reader.assumptions(&memory.name))?;
                [&mut schema.declarations, &mut schema.sources, &mut schema.assumptions].into_iter().for_each(cut_list);
            }
            fit_page(&mut schema.predicates)
        };
        if more {
            let (revision, next) = (memory.head.revision, offset + shown);
            schema.cursor = Some(format!("{}:{revision}:{next}:{}", self.memory, predicate.unwrap_or_default()));
        }
        Ok(schema)
    }

    /// What `forget` takes as a source: the paths that were loaded, and the labels.
    pub(crate) fn source_names(&self, memory: &Mounted) -> Result<Vec<String>> {
        memory.home.read(|reader| {
            let loaded =
                reader.sources(&memory.name, memory.head.revision)?.list.into_iter().map(|source| source.loaded);
            let mut names = Vec::from_iter(loaded.chain(reader.labels(&memory.name)?));
            let mut seen = std::collections::HashSet::new();
            names.retain(|name| seen.insert(name.clone()));
            Ok(names)
        })
    }

    /// All of them, on no page.
    pub(crate) fn predicates(&self, examples: usize) -> Result<Vec<Predicate>> {
        let request = Request::Predicates { predicate: None, offset: 0, limit: u32::MAX as usize, examples };
        Ok(self.list_predicates(&mut self.open_view(Moment::Now)?, &request)?.0)
    }

    fn list_predicates(&self, opened: &mut Opened, request: &Request) -> Result<(Vec<Predicate>, Reply)> {
        let (mut reply, mut predicates) = (self.ask(&mut opened.view, request)?, Vec::new());
        let examples = reply.predicates.iter().flat_map(|found| found.examples.clone()).collect();
        let mut examples = self.described(opened.catalogue.addressed(), examples, EXAMPLE_LENGTH)?.into_iter();
        for found in reply.predicates.drain(..) {
            predicates.push(Predicate {
                name: found.name,
                arity: found.arity,
                module: found.module,
                kind: found.r#type,
                count: found.count,
                facts: found.count.saturating_sub(found.rules),
                doc: found.doc,
                columns: found.columns,
                examples: examples.by_ref().take(found.examples.len()).map(|clause| clause.text).collect(),
            });
        }
        Ok((predicates, reply))
    }
}
