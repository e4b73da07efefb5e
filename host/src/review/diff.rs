//! What differs between two revisions, or between one and a proposal: clauses, or the answers of a goal.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use serde_json::{Value, json};

use crate::asking::Workspace;
use crate::asking::warning_of_knowledge;
use crate::asking::{on_page, surplus};
use crate::guest::{self, Cases, CellReader, ClauseListed, Dialect, Request};
use crate::images::Opened;
use crate::model::{Error, ErrorKind, Group, Hint, Result, Warning, WarningCode, first_hints, first_warnings};
use crate::paging::{Pinned, Query, cursors};
use crate::project::{Catalogue, Moment};
use crate::sandbox::{Watch, garbled};
use crate::store::ChangedClause;

const USUAL_LIMIT: usize = 20;
const MOST_ON_A_PAGE: usize = 2000;
const PAGE_BYTES: usize = 16_000;
const CLAUSE_LENGTH: usize = 2000;
/// Two for each pass over the rules, and a pass is repeated only a few times.
const MOST_TURNS: usize = 24;

/// Two sides to compare: by their clauses, or by the answers of a goal.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub(crate) from: Option<String>,
    pub(crate) to: Option<String>,
    pub(crate) query: Query,
    /// A terminal takes a page of any size.
    pub(crate) is_unbounded: bool,
}

impl Diff {
    /// The earlier side is this revision or snapshot. Both sides are the present unless set.
    pub fn since(mut self, revision_or_snapshot: impl ToString) -> Self {
        self.from = Some(revision_or_snapshot.to_string());
        self
    }

    pub fn until(mut self, revision_or_snapshot: impl ToString) -> Self {
        self.to = Some(revision_or_snapshot.to_string());
        self
    }

    /// Compares the answers of its goal, if it has one. Its `program` and `without` are laid over the later side.
    pub fn of(query: Query) -> Self {
        Self { query, ..Self::default() }
    }
}

/// One page. The items are answers for a goal, and otherwise clauses.
#[derive(Debug)]
#[non_exhaustive]
pub struct Difference {
    pub is_of_answers: bool,
    /// What only the earlier side has, and what only the later one has.
    pub items: [Vec<Value>; 2],
    pub counts: [usize; 2],
    /// On the first page, where the goal reaches open questions.
    pub cases: Option<Cases>,
    /// Who wrote the revisions between the two.
    pub authors: Vec<String>,
    pub cursor: Option<String>,
    pub warnings: Vec<Warning>,
    pub hints: Vec<Hint>,
}

#[derive(Default)]
struct Found {
    /// Those that the goal used.
    memories: Vec<String>,
    items: [Vec<Value>; 2],
    counts: [usize; 2],
    cases: Option<Cases>,
    warnings: Vec<Warning>,
    hints: Vec<Hint>,
}

/// A view that keeps all the answers of a goal, and a row of bytes for each.
struct Collected {
    opened: Opened,
    rows: Vec<u8>,
    warnings: Vec<Warning>,
    hints: Vec<Hint>,
}

impl Workspace {
    pub fn diff(&self, diff: &Diff) -> Result<Difference> {
        let Diff { from, to, query, is_unbounded } = diff.clone();
        if from.is_none() && query.program.is_none() && query.without.is_none() {
            return Err(Error::invalid(
                "`diff` needs `from`, a revision or snapshot; or a proposal, as `program` or `without`.",
            ));
        }
        self.time_for_page(&query)?;
        let later = self.catalogue(Moment::of(to.as_deref()))?;
        let earlier = from.map_or_else(|| Ok(later.clone()), |from| self.catalogue(Moment::At(&from)))?;
        let is_idle = earlier.revision == later.revision && query.program.is_none() && query.without.is_none();
        let advice =
            format!("Both sides are revision {}. To see what it changed, start from the one before.", later.revision);
        let (id, pinned) = (cursors::new_id(), Pinned::of([earlier, later], query, is_unbounded));
        let mut page = self.diff_page(id, &pinned, 0)?;
        page.warnings.extend(
            (is_idle && page.is_of_answers && page.counts == [0, 0]).then(|| WarningCode::Advice.saying(advice)),
        );
        if page.cursor.is_some() && !is_unbounded {
            self.hand_over(id, &pinned.catalogues, &pinned.queries[1])?;
            self.shared.diffs.keep(id, self.identity().member(), pinned);
        }
        Ok(page)
    }

    pub fn next_diff_page(&self, cursor: &str) -> Result<Difference> {
        let (id, start) = cursors::parse(cursor)?;
        let found = match self.shared.diffs.find(id, self.identity().member()) {
            Some(pinned) => Some(pinned),
            None => self.take_over(id)?.map(|(catalogues, query)| Pinned::of(catalogues, query, false)),
        };
        let expired = "This cursor has expired, or is another caller's. Ask for the diff again.";
        let mut pinned = found.ok_or_else(|| ErrorKind::NotFound.because(expired))?;
        pinned.catalogues[0].must_be_unerased()?;
        for catalogue in &mut pinned.catalogues {
            *catalogue = catalogue.clone().readable_by(self.identity())?;
        }
        self.memory(&pinned.catalogues[0].addressed().name).diff_page(id, &pinned, start)
    }

    fn diff_page(&self, id: u64, pinned: &Pinned, start: usize) -> Result<Difference> {
        let query = &pinned.queries[1];
        let limit = query.limit.map_or(USUAL_LIMIT, |limit| limit as usize);
        let page = start..start.saturating_add(if pinned.is_unbounded { limit } else { limit.min(MOST_ON_A_PAGE) });
        let _pass = self.wait_for_slot()?;
        let is_of_answers = !query.goal.is_empty();
        let mut found =
            if is_of_answers { self.differing_answers(pinned, &page) } else { self.differing_clauses(pinned, &page) }?;
        let mut bytes = 0;
        let fits = |position: &usize| {
            bytes += found
                .items
                .iter()
                .filter_map(|items| items.get(*position))
                .map(|item| item.to_string().len())
                .sum::<usize>();
            pinned.is_unbounded || bytes <= PAGE_BYTES
        };
        let shown = (0..found.items[0].len().max(found.items[1].len())).take_while(fits).count().max(1);
        found.items.iter_mut().for_each(|items| items.truncate(shown));
        let has_more = found.counts.iter().any(|count| *count > start + shown);
        Ok(Difference {
            is_of_answers,
            items: found.items,
            counts: found.counts,
            cases: found.cases,
            authors: self.authors_between(&pinned.catalogues, &found.memories)?,
            cursor: has_more.then(|| cursors::cursor(id, start + shown)),
            warnings: first_warnings(found.warnings),
            hints: first_hints(found.hints),
        })
    }

    /// Answers count as a set: how often and in which order a goal gives one is no decision.
    fn differing_answers(&self, pinned: &Pinned, page: &Range<usize>) -> Result<Found> {
        let collect = |side: usize| {
            self.collect(&pinned.catalogues[side], &pinned.queries[side]).map_err(|error| {
                let message = format!("{} the change: {error}", ["Before", "After"][side]);
                error.reworded(message)
            })
        };
        let (earlier, later) = std::thread::scope(|scope| {
            let earlier = scope.spawn(|| collect(0));
            let later = collect(1);
            (earlier.join().expect("a view does not panic"), later)
        });
        let (later, earlier) = (later?, earlier?);
        let (mut sides, mut found) = ([earlier, later], Found::default());
        let rows = [split_rows(&sides[0].rows)?, split_rows(&sides[1].rows)?];
        let (lost, gained) = rayon::join(|| only_in(&rows[0], &rows[1]), || only_in(&rows[1], &rows[0]));
        for (side, (collected, numbers)) in sides.iter_mut().zip([lost, gained]).enumerate() {
            found.memories.extend(collected.opened.held.parts.iter().map(|part| part.name.clone()));
            let request = Request::ShowAnswers { numbers: on_page(&numbers, page) };
            let reply = self.ask(&mut collected.opened.view, &request)?;
            (found.counts[side], found.items[side]) =
                (numbers.len(), reply.answers.into_iter().map(Value::Object).collect());
            found.warnings.extend(collected.warnings.drain(..).chain(reply.warnings));
        }
        found.hints = std::mem::take(&mut sides[1].hints);
        if page.start == 0 {
            found.cases = self.differing_cases(&mut sides, &pinned.queries[1])?;
        }
        // The facts that exist are a case too.
        found.cases.iter_mut().for_each(|cases| cases.proved_same &= found.counts == [0, 0]);
        Ok(found)
    }

    /// The two views work this out between them, the later one first.
    fn differing_cases(&self, sides: &mut [Collected; 2], query: &Query) -> Result<Option<Cases>> {
        let (time, mut carried) = (self.time_for_page(query)?, None::<String>);
        for side in [1, 0].into_iter().cycle().take(MOST_TURNS) {
            let request = Request::Compare { carried: carried.as_deref(), timeout_ms: time.as_millis() as u64 };
            let watch = Watch::new(&self.caller.cancel, Some(time));
            let reply = match guest::ask(&mut sides[side].opened.view, &self.memory, &request, &watch)?.finished() {
                Ok(reply) => reply,
                Err(error) if error.kind == ErrorKind::Cancelled => return Err(error),
                Err(error) => return Ok(Some(Cases::unfollowed(error.message))),
            };
            if reply.carry.is_none() {
                return Ok(reply.cases.map(|cases| *cases));
            }
            carried = reply.carry;
        }
        Err(garbled("its comparison does not end"))
    }

    fn collect(&self, catalogue: &Catalogue, query: &Query) -> Result<Collected> {
        let time = self.time_for_page(query)?;
        let work = |opened: &mut Opened| {
            let (dialect, watch) = (Dialect::default(), Watch::new(&self.caller.cancel, Some(time)));
            let question = &self.question(query, &dialect)?;
            let view = (&mut opened.view, Some(&opened.catalogue));
            let mut reply =
                self.ask_under_program(view, (query, question), &Request::Collect { question }, &watch)?.finished()?;
            reply.warnings.extend(warning_of_knowledge(opened));
            let mut rows = std::mem::take(&mut reply.handed_over);
            while reply.paused {
                let request = Request::Resume { limit: 0 };
                reply =
                    guest::ask(&mut opened.view, &self.memory, &request, &watch.restarted())?.finished()?.after(reply);
                rows.append(&mut reply.handed_over);
            }
            self.shared.images.build_indexes(&opened.indexed(), std::mem::take(&mut reply.indexes));
            Ok((rows, reply.warnings, reply.hints))
        };
        let room = (BTreeSet::new(), self.project().limits.memory);
        let (opened, (rows, warnings, hints)) = self.reaching(&|| self.pinned_catalogue(catalogue), room, work)?;
        Ok(Collected { opened, rows, warnings, hints })
    }

    fn differing_clauses(&self, pinned: &Pinned, page: &Range<usize>) -> Result<Found> {
        let ([earlier, later], query) = (pinned.catalogues.each_ref().map(Catalogue::addressed), &pinned.queries[1]);
        let (name, span) = (&self.memory, (earlier.head.revision, later.head.revision));
        let (changed, sources) = later.home.read(|reader| {
            let changed = reader.changed_clauses(name, span, i64::MAX, usize::MAX)?.unwrap_or_default();
            Ok((changed, [reader.sources(name, span.0)?, reader.sources(name, span.1)?]))
        })?;
        let has_same_files = sources[0] == sources[1] && earlier.has_knowledge_of(later)?;
        let last_file = sources[1].list.iter().rfind(|source| source.table.is_none()).map_or(0, |source| source.place);
        let bears_on_files = |clause: &ChangedClause| {
            matches!(clause.group, Group::Hide | Group::HideDeclaration) || clause.id <= last_file
        };
        let is_proposal = query.program.is_some() || query.without.is_some();
        if has_same_files && !is_proposal && !changed.iter().any(bears_on_files) {
            return remembered_difference(self, &pinned.catalogues, changed, page);
        }

        let names = BTreeSet::from_iter(changed.into_iter().filter_map(|clause| match clause.group {
            Group::Clauses { name, .. } => Some(name),
            _ => None,
        }));
        let names = Some(Vec::from_iter(names)).filter(|names| !is_proposal && !names.iter().any(|name| name == ":"));
        let (room, [plain, proposed]) = (self.project().limits.memory, &pinned.queries);
        let work = |after: &mut Opened| {
            let mut before =
                self.open_with(&|| self.pinned_catalogue(&pinned.catalogues[0]), &BTreeSet::new(), room)?;
            let mut compared = self.compare([(&mut before, plain), (after, proposed)], names.as_deref())?;
            let mut found = Found { warnings: std::mem::take(&mut compared.warnings), ..Found::default() };
            for (side, opened) in [&mut before, after].into_iter().enumerate() {
                found.counts[side] = compared.only_in[side].len();
                found.items[side] =
                    shown(self, &opened.catalogue.clone(), compared.listed(self, side, opened, page.clone())?)?;
                found.warnings.extend(warning_of_knowledge(opened));
            }
            let remark = match compared.reordered().join(", ") {
                parts if !parts.is_empty() => {
                    Some(format!("These have the same clauses, but in another order or place: {parts:.500}."))
                }
                _ if found.counts == [0, 0] && !has_same_files => {
                    Some("Files differ, but only in their comments, layout, tests or directives.".to_owned())
                }
                _ => None,
            };
            found.warnings.extend(remark.map(|remark| WarningCode::Advice.saying(remark)));
            Ok(found)
        };
        Ok(self.reaching(&|| self.pinned_catalogue(&pinned.catalogues[1]), (BTreeSet::new(), room), work)?.1)
    }
}

/// The store alone can tell this, however large the memory is.
fn remembered_difference(
    workspace: &Workspace,
    catalogues: &[Catalogue; 2],
    changed: Vec<ChangedClause>,
    page: &Range<usize>,
) -> Result<Found> {
    let is_clause = |clause: &ChangedClause| clause.group != Group::Doc;
    let (gained, lost): (Vec<_>, Vec<_>) = changed.into_iter().filter(is_clause).partition(|clause| clause.is_gained);
    let (sides, mut found) = ([lost, gained], Found::default());
    let texts = sides.each_ref().map(|clauses| Vec::from_iter(clauses.iter().map(|clause| &clause.canonical)));
    let only_in = surplus(&texts);
    for (side, numbers) in only_in.iter().enumerate() {
        let listed = |number: &usize| {
            let canonical = texts[side][*number].clone();
            ClauseListed { readable: format!("{canonical}."), canonical, source: None, comment: None }
        };
        found.counts[side] = numbers.len();
        found.items[side] = shown(workspace, &catalogues[side], on_page(numbers, page).iter().map(listed).collect())?;
    }
    if only_in[0].len() < sides[0].len() {
        let moved =
            "Some clauses were forgotten and remembered again, and so may have another place in their predicates.";
        found.warnings.push(WarningCode::Advice.saying(moved));
    }
    Ok(found)
}

fn shown(workspace: &Workspace, catalogue: &Catalogue, clauses: Vec<ClauseListed>) -> Result<Vec<Value>> {
    Ok(workspace.described(catalogue.addressed(), clauses, CLAUSE_LENGTH)?.iter().map(|clause| json!(clause)).collect())
}

fn split_rows(bytes: &[u8]) -> Result<Vec<&[u8]>> {
    let (mut reader, mut cells, mut rows) = (CellReader(bytes), Vec::new(), Vec::new());
    while !reader.0.is_empty() {
        let rest = reader.0;
        reader.read_into(&mut cells)?;
        rows.push(&rest[..rest.len() - reader.0.len()]);
    }
    Ok(rows)
}

/// The position of the first of each row that the others lack. Two runs mostly start and end alike, so only
/// what lies between is looked for.
fn only_in(own: &[&[u8]], others: &[&[u8]]) -> Vec<usize> {
    let start = own.iter().zip(others).take_while(|(a, b)| a == b).count();
    let alike = own[start..].iter().rev().zip(others.iter().rev()).take_while(|(a, b)| a == b).count();
    let between = start..own.len() - alike;
    let mut missing = HashSet::<&[u8], foldhash::fast::RandomState>::from_iter(own[between.clone()].iter().copied());
    for row in others {
        missing.remove(row);
    }
    between.filter(|position| missing.remove(own[*position])).collect()
}
