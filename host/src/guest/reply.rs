//! The events of one run, sorted by what they are.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::event::{Event, Position};
use super::{
    Cases, ClauseListed, Cut, Decision, Directive, GateReply, Hiding, Index, Indicator, Kept, Line, Matches, Obstacle,
    PartListed, Place, PredicateListed, Reference, Rewrite, Rows, RuleListed, Shape, SharedTable, TestListed,
    TestOutcome, stops,
};
use crate::model::{
    Answer, Decimals, Error, ErrorKind, Fingerprints, Hint, Problem, Result, Truth, Violation, Warning, WarningCode,
    first_hints, first_warnings,
};
use crate::sandbox::{Ending, Output, garbled};

/// What follows a batch of clauses.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    More,
    End,
    /// A directive names other files.
    Include {
        line: u32,
    },
}

/// All that one run said, up to where it ended or was stopped.
#[derive(Default)]
pub struct Reply {
    pub output: String,
    pub warnings: Vec<Warning>,
    pub hints: Vec<Hint>,
    /// The request has more to give, and `Request::Resume` goes on with it.
    pub paused: bool,
    pub error: Option<Error>,
    pub answers: Vec<Answer>,
    status: Option<Truth>,
    pub indexes: Vec<Index>,
    pub shared_tables: Vec<SharedTable>,
    pub variables: Option<Vec<String>>,
    /// Answers as rows of cells.
    pub handed_over: Vec<u8>,

    pub explanation: Option<String>,
    pub tree: Option<Value>,
    pub view: Option<Value>,
    pub decision: Option<Box<Decision>>,
    pub gate: Option<Box<GateReply>>,
    /// For the other view of a comparison.
    pub carry: Option<String>,
    pub cases: Option<Box<Cases>>,
    /// A false goal changed the facts, so this view cannot tell why it failed.
    pub spoiled: bool,
    /// Remembered clauses, each as its memory and its canonical text.
    pub cite: Option<Vec<(String, String)>>,
    pub violations: Vec<Violation>,
    pub problems: Vec<Problem>,

    /// The change cannot be made in place.
    pub stale: bool,
    /// What the new rules put before a colon, which may be memories.
    pub names: Vec<String>,
    pub ran_goals: bool,
    /// The directives that had begun and not ended, outermost first.
    pub running: Vec<Directive>,
    pub files_read: BTreeSet<String>,
    pub fingerprints: BTreeMap<String, Fingerprints>,
    pub uses: Vec<String>,
    /// Directives that could not find or open a file.
    pub missing_files: Vec<Place>,
    pub defined: Vec<Indicator>,
    /// A file, and a path that it seems to load.
    pub loads: Vec<(String, String)>,

    pub rows: Vec<Rows>,
    pub next: Option<Next>,
    /// Canonical texts of new clauses that a source has, and that were remembered.
    pub in_source: Vec<String>,
    pub present: Vec<String>,
    pub matches: Vec<Matches>,
    /// Remembered clauses that were left out of the image, since a source had them.
    pub unneeded: Vec<Matches>,
    pub hidings: Vec<Hiding>,
    pub listed: Vec<String>,
    pub listed_sources: Vec<String>,

    pub predicates: Vec<PredicateListed>,
    pub declarations: Vec<String>,
    pub clauses: Vec<ClauseListed>,
    pub lines: Vec<Line>,
    pub texts: Vec<String>,

    /// The first few clauses that a `Match` took away.
    pub removed: Vec<String>,
    pub has_constraints: bool,
    pub is_enforced: bool,
    /// An integrity rule calls goals that are known only when it runs.
    pub has_open_calls: bool,
    pub shapes: Vec<Shape>,
    pub tests: Vec<TestListed>,
    pub rules: Vec<RuleListed>,
    pub outcomes: Vec<TestOutcome>,
    pub parts: Vec<PartListed>,
    pub numbers: Vec<i64>,
    pub cuts: Vec<Cut>,

    pub references: Vec<Reference>,
    pub rewrites: Vec<Rewrite>,
    pub obstacle: Option<Obstacle>,
    pub arity: Option<u64>,
    pub kept: Vec<Kept>,
    pub skipped: Vec<String>,
    pub unloaded: Vec<String>,

    stopped: Option<ErrorKind>,
    position: Option<Position>,
    unplanned: String,
    limit_hints: Vec<Hint>,
    is_complete: bool,
    needs: Vec<String>,
}

impl Reply {
    pub(super) fn read(output: Output, memory_limit: usize) -> Result<Self> {
        let mut reply = Self { output: String::from_utf8_lossy(&output.printed).into_owned(), ..Self::default() };
        let events = String::from_utf8_lossy(&output.events);
        let mut rest = &*events;
        while let Some((line, after)) = rest.split_once('\n') {
            let mut event = serde_json::from_str(line).map_err(garbled)?;
            rest = after;
            // A blank line ends the plain lines after it.
            if let Event::Rows(rows) = &mut event {
                let (lines, after) = rest.split_once("\n\n").unwrap_or(("", rest));
                (rows.lines, rest) = (lines.to_owned(), after);
            }
            reply.take(event);
        }
        if output.was_cut {
            let cut = format!("The output is cut after {} KB.", output.printed.len() >> 10);
            reply.warnings.push(WarningCode::Cut.saying(cut));
        }
        reply.handed_over = output.handed_over;
        reply.end(output.ending, memory_limit);
        Ok(reply)
    }

    fn end(&mut self, ending: Ending, memory_limit: usize) {
        let position = self.position.take();
        self.error = Some(match (ending, self.stopped) {
            (Ending::Finished, _) => return,
            (Ending::Paused, _) => return self.paused = true,
            _ if self.is_complete => return,
            (Ending::Stopped(kind, time), _) => stops::explain(kind, time, memory_limit, position, &self.unplanned),
            (Ending::Trapped(_), Some(kind)) => stops::explain(kind, None, memory_limit, position, &self.unplanned),
            (Ending::Trapped(cause), None) => {
                let mut error =
                    Decimals::among(&self.needs).map_or_else(|| stops::crash(&cause), |_| stops::late_decimals());
                error.partial.needs = std::mem::take(&mut self.needs);
                error
            }
        });
        self.hints.append(&mut self.limit_hints);
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Answer(answer) => self.answers.push(answer),
            Event::Status(status) => self.status = Some(status),
            Event::Warning(warning) => self.warnings.push(warning),
            Event::Error(error) => self.error = Some(error),
            Event::Hint(hint) => self.hints.push(hint),
            Event::LimitHints(hints) => self.limit_hints = hints,
            Event::Complete(is_complete) => self.is_complete = is_complete,
            Event::Stopped(kind) => self.stopped = Some(kind),
            Event::Position(position) => self.position = Some(position),
            Event::Unplanned(why) => self.unplanned = why,
            Event::Needs(memories) => self.needs = memories,
            Event::Index(index) => self.indexes.push(index),
            Event::SharedTable(table) => self.shared_tables.push(table),
            Event::Variables(names) => self.variables = Some(names),
            Event::Explanation(text) => self.explanation = Some(text),
            Event::View(tree) => self.view = Some(tree),
            Event::Tree(tree) => self.tree = Some(tree),
            Event::Decision(decision) => self.decision = Some(decision),
            Event::Gate(reply) => self.gate = Some(reply),
            Event::Carry(text) => self.carry = Some(text),
            Event::Cases(cases) => self.cases = Some(cases),
            Event::Spoiled(spoiled) => self.spoiled = spoiled,
            Event::Cite(clauses) => self.cite = Some(clauses),
            Event::Violation(violation) => self.violations.push(violation),
            Event::Problem(problem) => self.problems.push(problem),
            Event::Stale(stale) => self.stale |= stale,
            Event::Names(name) => self.names.push(name),
            Event::RanGoals(ran) => self.ran_goals |= ran,
            Event::Directive(Some(directive)) => self.running.push(directive),
            Event::Directive(None) => drop(self.running.pop()),
            Event::Reading(reading) => {
                // A file that is consulted again replaces what it gave.
                if reading.counted {
                    self.fingerprints.insert(reading.file.clone(), Fingerprints::default());
                }
                self.files_read.insert(reading.file);
            }
            Event::Fingerprints(found) => {
                let (file, more) = found.split();
                self.fingerprints.entry(file).or_default().extend(more);
            }
            Event::Uses(file) => self.uses.push(file),
            Event::MissingFile(place) => self.missing_files.push(place),
            Event::Defined(predicates) => self.defined = predicates,
            Event::Loads(loads) => self.loads.push((loads.file, loads.name)),
            Event::Rows(rows) => self.rows.push(rows),
            Event::Next(next) => self.next = Some(next),
            Event::InSource(canonical) => self.in_source.push(canonical),
            Event::Present(canonical) => self.present.push(canonical),
            Event::Matches(matches) => self.matches.push(matches),
            Event::Unneeded(matches) => self.unneeded.push(matches),
            Event::Hiding(hiding) => self.hidings.push(hiding),
            Event::Match(canonical) => self.listed.push(canonical),
            Event::MatchSource(place) => self.listed_sources.push(place),
            Event::Predicate(predicate) => self.predicates.push(predicate),
            Event::Declaration(text) => self.declarations.push(text),
            Event::Clause(clause) => self.clauses.push(clause),
            Event::Lines(lines) => self.lines.extend(lines),
            Event::Texts(texts) => self.texts.extend(texts),
            Event::Clauses(clauses) => self.clauses.extend(clauses),
            Event::Removed(text) => self.removed.push(text),
            Event::HasConstraints(has_them) => self.has_constraints |= has_them,
            Event::Enforced(is_enforced) => self.is_enforced |= is_enforced,
            Event::OpenCalls(has_them) => self.has_open_calls |= has_them,
            Event::Shape(shape) => self.shapes.push(shape),
            Event::Test(test) => self.tests.push(test),
            Event::Rule(rule) => self.rules.push(rule),
            Event::Outcome(outcome) => self.outcomes.push(outcome),
            Event::Part(part) => self.parts.push(part),
            Event::Numbers(numbers) => self.numbers.extend(numbers),
            Event::Cut(cut) => self.cuts.push(cut),
            Event::Reference(reference) => self.references.push(reference),
            Event::Rewrite(rewrite) => self.rewrites.push(rewrite),
            Event::Obstacle(obstacle) => self.obstacle = self.obstacle.or(Some(obstacle)),
            Event::Arity(arity) => self.arity = Some(arity),
            Event::Kept(kept) => self.kept.push(kept),
            Event::Skipped(text) => self.skipped.push(text),
            Event::Unloaded(text) => self.unloaded.push(text),
        }
    }

    /// For a request that runs a goal, and so always gives one.
    pub fn status(&self) -> Result<Truth> {
        self.status.ok_or_else(|| garbled("it has no status"))
    }

    /// Puts what an earlier request of the same call printed, warned and hinted before this one's.
    pub fn after(mut self, earlier: Self) -> Self {
        self.output.insert_str(0, &earlier.output);
        self.warnings.splice(..0, earlier.warnings);
        self.hints.splice(..0, earlier.hints);
        self
    }

    /// Turns a reply that has an error into that error, with what was printed and warned before it.
    pub fn finished(mut self) -> Result<Self> {
        let Some(mut error) = self.error.take() else {
            return Ok(self);
        };
        error.partial.output = self.output;
        error.partial.warnings = first_warnings(self.warnings);
        error.partial.hints = first_hints(self.hints);
        Err(error)
    }
}
