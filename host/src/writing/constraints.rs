//! Whether a write breaks a memory's constraints in a way that is new.
//!
//! A view that has the write names the *suspects*: the violations that the changed clauses could have made.
//! A view from before it says which of those are new, and the first then explains them.

use std::collections::BTreeSet;

use super::scrutiny::{Review, Sides};
use crate::asking::Workspace;
use crate::asking::has_assumptions;
use crate::guest::{self, Change, Check, Indicator, Reply, Request, Shape};
use crate::images::{Opened, Preview};
use crate::model::{Code, Error, ErrorKind, Group, Result, Violation, WarningCode};
use crate::project::{Moment, Mounted, denied};
use crate::sandbox::Watch;
use crate::store::{Access, Reader, Source, Sources};

pub const INTEGRITY: &str = "integrity_violation";
const DESCRIBED: usize = 3;

/// The memories of a store that ever had a constraint among their clauses and sources.
pub fn declaring_constraints(reader: Reader) -> Result<Vec<String>> {
    reader.memories_that_had(&[Group::Constraints, Group::Clauses { name: INTEGRITY.to_owned(), arity: 1 }])
}

/// Decided without loading the memory, so one that has none costs a write nothing. Shapes bind only
/// the memory that is written.
pub fn may_have_constraints(declaring: &[String], memory: &Mounted, is_written: bool) -> Result<bool> {
    Ok(declaring.contains(&memory.name)
        || memory.knowledge_has(if is_written { &[INTEGRITY, "columns", "key", "askable"] } else { &[INTEGRITY] })?)
}

#[derive(Default)]
struct Breach {
    described: Vec<Violation>,
    count: usize,
}

/// One memory's check, which starts over when a rule reaches another memory.
struct Checking<'a> {
    workspace: &'a Workspace,
    sides: &'a Sides<'a>,
    review: &'a mut Review,
    guests: BTreeSet<String>,
    /// Before the write or after it.
    is_enforced: bool,
    /// A sync brings the memory its first constraints of these kinds, with any violations that they had there.
    newly_copied: Vec<Check>,
    /// An error would not be the fault of the write.
    is_in_old_memory: bool,
}

impl Workspace {
    pub(crate) fn declared_shapes(&self, memory: &Mounted) -> Result<Vec<Shape>> {
        if !may_have_constraints(&memory.home.read(declaring_constraints)?, memory, true)? {
            return Ok(Vec::new());
        }
        let asked =
            self.open_view(Moment::Now).and_then(|mut opened| self.ask(&mut opened.view, &Request::Constraints));
        asked
            .map(|reply| reply.shapes)
            .or_else(|error| if error.kind == ErrorKind::Storage { Err(error) } else { Ok(Vec::new()) })
    }

    pub(crate) fn check_constraints(&self, sides: &Sides, review: &mut Review) -> Result<()> {
        let guests = BTreeSet::new();
        let mut checking = Checking {
            workspace: self,
            sides,
            review,
            guests,
            is_enforced: false,
            newly_copied: Vec::new(),
            is_in_old_memory: true,
        };
        let outcome = loop {
            let (known, outcome) = (checking.guests.len(), checking.run());
            checking.guests.extend(needs(&outcome));
            if checking.guests.len() == known || outcome.is_ok() {
                break outcome;
            }
        };
        let whose = if sides.previews[0].memory == self.memory {
            String::new()
        } else {
            format!(" of the memory {}", self.memory)
        };
        let Checking { is_enforced, is_in_old_memory, newly_copied, .. } = checking;
        let warning = match outcome {
            Ok(None) => return Ok(()),
            Ok(Some((check, breach))) if newly_copied.contains(&check) => {
                format!("The file breaks its own constraints, which `check` lists too:\n{}", breach.explanations())
            }
            Ok(Some((Check::Shapes, breach))) => return Err(misshapen(&breach)),
            Ok(Some((_, breach))) if is_enforced => return Err(violating(&breach, &whose)),
            Ok(Some((_, breach))) => format!(
                "This write breaks an integrity rule{whose}: {}. `check` has the proof, and `:- enforce(integrity).` refuses such writes.",
                breach.listed()
            ),
            Err(error) if matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled) => return Err(error),
            Err(error) if is_enforced && error.code == Some(Code::Denied) => {
                let message = format!("The integrity rules{whose} are enforced, and use another memory. {error}");
                return Err(error.reworded(message));
            }
            // The memory that is written must stay open to repair.
            Err(error) if if is_in_old_memory { !whose.is_empty() && self.may_enforce()? } else { is_enforced } => {
                return Err(ErrorKind::Integrity.because(format!(
                    "The integrity rules{whose} are enforced, and could not be checked for this write, so nothing was changed. {error}"
                )));
            }
            Err(error) => format!("The constraints{whose} could not be checked for this write. {error}"),
        };
        review.warnings.push(WarningCode::Skipped.saying(warning));
        Ok(())
    }
}

pub fn is_held(opened: &Opened, preview: &Preview) -> bool {
    opened.held.parts.iter().any(|part| part.name == preview.memory)
}

fn needs<T>(outcome: &Result<T>) -> Vec<String> {
    outcome.as_ref().err().map(|error| error.partial.needs.clone()).unwrap_or_default()
}

impl Checking<'_> {
    fn run(&mut self) -> Result<Option<(Check, Breach)>> {
        let (workspace, previews) = (self.workspace, self.sides.previews);
        self.is_in_old_memory = true;
        let mut before = self.open_before()?;
        let old = workspace.ask(&mut before.view, &Request::Constraints)?;
        let is_named = |memory: &&Mounted| before.held.parts.iter().any(|part| part.names.contains(&memory.name));
        if let Some(unseen) = before.catalogue.denied.iter().find(is_named) {
            if !workspace.may_lead_to(previews, self.review)? {
                return Ok(None);
            }
            if old.is_enforced {
                self.is_enforced = true;
                return Err(denied(Access::Read, &unseen.name));
            }
        }
        let is_held = |preview: &Preview| is_held(&before, preview);
        if old.has_open_calls && !previews.iter().all(is_held) {
            self.guests.extend(previews.iter().map(|preview| preview.memory.clone()));
            before = self.open_before()?;
        } else if !previews.iter().any(is_held) {
            return Ok(None);
        }
        (self.is_enforced, self.is_in_old_memory) = (old.is_enforced, false);
        let mut after = workspace.after(before, self.sides)?;
        let is_written = previews.iter().any(|preview| preview.memory == workspace.memory);
        let lacking = [(Check::Shapes, !old.has_constraints), (Check::Integrity, !old.is_enforced)];
        let is_copy = self.sides.is_copy && is_written;
        self.newly_copied =
            lacking.into_iter().filter(|(_, lacks)| *lacks && is_copy).map(|(check, _)| check).collect();
        // What only warns must not hide what refuses.
        let mut checks = [Check::Shapes, Check::Integrity];
        checks.sort_by_key(|check| self.newly_copied.contains(check));
        for check in checks.into_iter().filter(|check| is_written || *check != Check::Shapes) {
            if let Some(breach) = self.find(check, &mut after, &old.texts)? {
                return Ok(Some((check, breach)));
            }
        }
        Ok(None)
    }

    fn open_before(&mut self) -> Result<Opened> {
        self.workspace.open_before(&self.guests).inspect(|opened| self.review.note_read(opened))
    }

    fn find(&mut self, check: Check, after: &mut Opened, earlier: &[String]) -> Result<Option<Breach>> {
        let previews = self.sides.previews;
        let terms = &lines(previews.iter().flat_map(|preview| &preview.changed).map(|clause| &clause.canonical));
        let tables = &Vec::from_iter(previews.iter().flat_map(changed_tables));
        let files = previews.iter().any(has_changed_files);
        let suspects = self.ask(check, after, &Request::Suspects { check, files, tables, earlier, terms })?.texts;
        if suspects.is_empty() {
            return Ok(None);
        }
        let mut before = self.open_before()?;
        let fresh = self.ask(check, &mut before, &Request::Fresh { check, terms: &lines(suspects.iter()) })?.numbers;
        if fresh.is_empty() {
            return Ok(None);
        }
        let numbers = &Vec::from_iter(fresh.iter().take(DESCRIBED).map(|number| *number as usize));
        let request = Request::Violations { check, numbers, assumptions: has_assumptions(after)? };
        let mut reply = self.ask(check, after, &request)?;
        let last = self.workspace.answer_citations(after, &mut reply, &self.watch(check))?;
        Ok(Some(Breach { described: last.unwrap_or(reply).violations, count: fresh.len() }))
    }

    fn ask(&mut self, check: Check, opened: &mut Opened, request: &Request) -> Result<Reply> {
        let mut reply = guest::ask(&mut opened.view, &self.workspace.memory, request, &self.watch(check))?;
        self.is_enforced |= reply.is_enforced;
        self.workspace.shared.images.build_indexes(&opened.indexed(), std::mem::take(&mut reply.indexes));
        if matches!(request, Request::Suspects { .. }) {
            self.review.warnings.append(&mut reply.warnings);
        }
        reply.finished()
    }

    /// Shapes run none of the user's rules.
    fn watch(&self, check: Check) -> Watch {
        Watch::new(
            &self.workspace.caller.cancel,
            (check == Check::Integrity).then_some(self.workspace.project().limits.time),
        )
    }
}

impl Breach {
    fn listed(&self) -> String {
        let listed = Vec::from_iter(self.described.iter().map(|found| &*found.violation)).join(", ");
        match self.count.saturating_sub(self.described.len()) {
            0 => listed,
            more => format!("{listed}, and {more} more"),
        }
    }

    fn explanations(&self) -> String {
        Vec::from_iter(self.described.iter().map(|found| &*found.explanation)).join("\n")
    }
}

fn violating(breach: &Breach, whose: &str) -> Error {
    ErrorKind::Integrity.because(format!(
        "This write would break an integrity rule{whose}, so nothing was changed: {}.\n{}",
        breach.listed(),
        breach.explanations()
    ))
}

fn misshapen(breach: &Breach) -> Error {
    let more = if breach.count > breach.described.len() { "\nThere are more." } else { "" };
    ErrorKind::Integrity.because(format!("{}{more}\nNothing was changed.", breach.explanations()))
}

fn lines<'a>(terms: impl Iterator<Item = &'a String>) -> String {
    let mut lines = String::new();
    terms.for_each(|canonical| Change::push_term(&mut lines, canonical, false));
    lines
}

fn changed_tables(Preview { old_sources, draft, .. }: &Preview) -> Vec<Indicator> {
    let only_in = |one: &Sources, other: &Sources| {
        let tables =
            one.list.iter().filter(|source| !other.list.contains(source)).filter_map(|source| source.table.as_ref());
        Vec::from_iter(
            tables.map(|table| Indicator { name: table.predicate.clone(), arity: table.columns.len() as u32 }),
        )
    };
    [only_in(old_sources, &draft.sources), only_in(&draft.sources, old_sources)].concat()
}

/// A file that comes after a change may have directives that see it.
fn has_changed_files(preview: &Preview) -> bool {
    let (old, new) = (&preview.old_sources, &preview.draft.sources);
    let programs =
        |sources: &Sources| Vec::from_iter(sources.list.iter().filter(|source| source.table.is_none()).cloned());
    let Some(last) = new.list.iter().rposition(|source| source.table.is_none()) else {
        return !programs(old).is_empty();
    };
    let before_last: &[Source] = &new.list[..=last];
    old.files != new.files
        || programs(old) != programs(new)
        || !old.list.starts_with(before_last)
        || preview.changed.iter().any(|clause| clause.id <= before_last[last].place)
}
