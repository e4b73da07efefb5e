//! Running a memory's PlUnit tests, each in a view of its own.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use crate::asking::Workspace;
use crate::asking::has_assumptions;
use crate::asking::warning_of_knowledge;
use crate::guest::{self, Dialect, Reply, Request, TestListed, TestOutcome, Verdict};
use crate::images::Opened;
use crate::model::{Error, ErrorKind, Result, Warning, WarningCode, first_warnings};
use crate::paging::Query;
use crate::project::{Catalogue, Moment};
use crate::sandbox::{Image, Watch};

const RULE_LENGTH: usize = 160;

/// The outcome of a memory's PlUnit tests.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tested {
    /// A test with `forall` has one for each of its cases.
    pub cases: Vec<Case>,
    /// The rules that no test proved.
    pub uncovered: Vec<Uncovered>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Case {
    pub unit: String,
    pub name: String,
    pub place: String,
    pub outcome: TestOutcome,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Uncovered {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    pub rule: String,
}

impl Workspace {
    /// Runs those whose `unit:name` has `filter` in it. The query's goal is not used, and its time is that of one test.
    pub fn test(&self, query: &Query, filter: Option<&str>) -> Result<Tested> {
        let _pass = self.wait_for_slot()?;
        let catalogue = self.catalogue(Moment::of(query.at.as_deref()))?;
        let (mut bench, mut listing) = self.list_tests(&catalogue, query, BTreeSet::new())?;
        let name = |test: &TestListed| format!("{}:{}", test.unit, test.name);
        let is_chosen =
            |(_, test): &(usize, &TestListed)| filter.is_none_or(|filter| name(test).contains(filter.trim()));
        let chosen = Vec::from_iter(listing.tests.iter().enumerate().filter(is_chosen));
        if chosen.is_empty() {
            let names = Vec::from_iter(listing.tests.iter().map(name)).join(", ");
            listing.warnings.push(WarningCode::Skipped.saying(match listing.tests.is_empty() {
                true => "There are no tests. Write them between `:- begin_tests(name).` and `:- end_tests(name).`, in a file for \
                         `load` or in `program`."
                    .to_owned(),
                false => format!("No test has `{:.200}` in its name. There are: {names:.1000}.", filter.unwrap_or_default()),
            }));
        }
        let unloaded = |outcome: TestOutcome| Case {
            unit: "loading".to_owned(),
            name: "skipped".to_owned(),
            place: outcome.case.clone().unwrap_or_default(),
            outcome,
        };
        let (mut cases, mut proved) = (Vec::from_iter(listing.outcomes.drain(..).map(unloaded)), HashSet::new());
        for (done, (number, test)) in chosen.iter().enumerate() {
            let mut run = |covering| self.run_test(&mut bench, query, (*number, covering));
            // Coverage keeps the frames of last calls, so a long loop may fit only without it.
            let is_too_deep = |error: &Error| matches!(error.kind, ErrorKind::MemoryLimit | ErrorKind::DepthLimit);
            let reply = run(true).or_else(|error| if is_too_deep(&error) { run(false) } else { Err(error) });
            let outcomes = match reply {
                Ok(reply) => {
                    proved.extend(reply.texts);
                    reply.outcomes
                }
                Err(error) if matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Storage | ErrorKind::Conflict) => {
                    return Err(error);
                }
                Err(error) => {
                    let expected = "an end within the limits".to_owned();
                    vec![TestOutcome { verdict: Verdict::Failed, case: None, expected, got: error.message, why: None }]
                }
            };
            cases.extend(outcomes.into_iter().map(|outcome| Case {
                unit: test.unit.clone(),
                name: outcome.case.as_ref().map_or_else(|| test.name.clone(), |case| format!("{} ({case})", test.name)),
                place: test.place.clone(),
                outcome,
            }));
            self.caller.progress.iter().for_each(|report| report((done + 1) as f64 / chosen.len() as f64));
        }
        let unproved = listing.rules.into_iter().filter(|rule| !proved.contains(&rule.key)).map(|rule| rule.clause);
        let uncovered =
            self.described(catalogue.addressed(), unproved.collect(), RULE_LENGTH)?.into_iter().map(|clause| {
                let rule = Vec::from_iter(clause.text.split_whitespace()).join(" ");
                Uncovered { place: clause.sources.into_iter().next(), rule }
            });
        Ok(Tested { cases, uncovered: uncovered.collect(), warnings: first_warnings(listing.warnings) })
    }

    fn list_tests(&self, catalogue: &Catalogue, query: &Query, guests: BTreeSet<String>) -> Result<(Bench, Reply)> {
        let time = self.time_for_page(query)?;
        let work = |opened: &mut Opened| {
            let (watch, dialect) = (Watch::new(&self.caller.cancel, Some(time)), Dialect::default());
            let question = &self.question(query, &dialect)?;
            let view = (&mut opened.view, Some(&opened.catalogue));
            let mut reply = self
                .ask_under_program(view, (query, question), &Request::ListTests { question }, &watch)?
                .finished()?;
            reply.warnings.extend(warning_of_knowledge(opened));
            Ok(reply)
        };
        let room = (guests.clone(), self.project().limits.memory);
        let (opened, listing) = self.reaching(&|| self.pinned_catalogue(catalogue), room, work)?;
        Ok((
            Bench { image: Image::capture(&opened.view)?, assumptions: has_assumptions(&opened)?, opened, guests },
            listing,
        ))
    }

    fn run_test(&self, bench: &mut Bench, query: &Query, (number, covering): (usize, bool)) -> Result<Reply> {
        let watch = Watch::new(&self.caller.cancel, Some(self.time_for_page(query)?));
        self.shared.images.renew(&mut bench.opened, &bench.image)?;
        let request = Request::RunTest { number, assumptions: bench.assumptions, covering };
        let mut reply = match guest::ask(&mut bench.opened.view, &self.memory, &request, &watch)?.finished() {
            Err(error) if error.partial.needs.iter().any(|name| !bench.guests.contains(name)) => {
                bench.guests.extend(error.partial.needs);
                *bench = self.list_tests(&bench.opened.catalogue, query, bench.guests.clone())?.0;
                return self.run_test(bench, query, (number, covering));
            }
            reply => reply?,
        };
        let last = self.answer_citations(&mut bench.opened, &mut reply, &watch)?;
        reply.outcomes.extend(last.into_iter().flat_map(|last| last.outcomes));
        Ok(reply)
    }
}

/// The memory with the program laid over it, once for all the tests.
struct Bench {
    opened: Opened,
    image: Image,
    assumptions: bool,
    /// The other memories that tests have reached so far.
    guests: BTreeSet<String>,
}
