//! Has a view read Prolog text, and turns its clauses into edits.

use std::collections::{HashMap, HashSet};

use super::excerpts::{Excerpts, parse_row};
use crate::guest::{self, Next, Purpose, Reply, Request, Rows};
use crate::images::Opened;
use crate::model::progress::Progress;
use crate::model::{Group, Hint, NewClause, Result, Warning, WarningCode};
use crate::sandbox::Watch;
use crate::store::{Edit, Origin, Repeats};

pub struct Reading<'a> {
    opened: &'a mut Opened,
    /// Each request gets the whole time: only a condition that never ends can reach it.
    watch: Watch,
    progress: Option<Progress>,
    pub clauses: Vec<(Group, Repeats, NewClause)>,
    pub warnings: Vec<Warning>,
    pub hints: Vec<Hint>,
    /// What the new rules put before a colon.
    pub names: Vec<String>,
    /// The view ran a condition of the text's, so it may hold more than the clauses.
    pub ran_goals: bool,
    has_constraints: bool,
}

impl<'a> Reading<'a> {
    pub fn new(opened: &'a mut Opened, watch: Watch, progress: Option<Progress>) -> Self {
        Self {
            opened,
            watch,
            progress,
            clauses: Vec::new(),
            warnings: Vec::new(),
            hints: Vec::new(),
            names: Vec::new(),
            ran_goals: false,
            has_constraints: false,
        }
    }

    /// Text from a call, which cannot name files.
    pub fn text(&mut self, source: &str, text: &str, purpose: Purpose) -> Result<()> {
        self.ask(&Request::BeginReading { source, text, purpose, report_present: self.observed_until() > 0 })?;
        let mut excerpts = Excerpts::of(text);
        loop {
            let mut reply = self.ask(&Request::ReadBatch)?;
            let next = reply.next.take();
            self.take(reply, &mut excerpts)?;
            self.progress.iter().for_each(|report| report(excerpts.bytes as f64 / text.len().max(1) as f64));
            match next {
                Some(Next::More) => {}
                Some(Next::Include { line }) => {
                    let skipped = format!("{source}:{line}: the directive is skipped; `load` reads files.");
                    self.warnings.push(WarningCode::Advice.saying(skipped));
                }
                Some(Next::End) | None => return Ok(()),
            }
        }
    }

    /// `rows` is a JSON array of rows, each a line number and then the fact's arguments.
    pub fn facts(&mut self, source: &str, name: &str, rows: &[u8]) -> Result<()> {
        let reply = self.ask(&Request::ReadRows { source, name, report_present: self.observed_until() > 0, rows })?;
        self.take(reply, &mut Excerpts::of(""))
    }

    /// With `keep_repeats`, a clause that is there already is added again, as `assertz/1` does.
    pub fn edits(&mut self, origin: &Origin, keep_repeats: bool) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (group, repeats, clause) in self.clauses.drain(..) {
            // Two copies of a declaration or a doc would mean no more than one.
            let repeats = if keep_repeats && group.is_predicate() { Repeats::Keep } else { repeats };
            let clause = NewClause { line: None, ..clause };
            match edits.last_mut() {
                Some(Edit::Add { group: last, repeats: same, clauses, .. }) if (&*last, *same) == (&group, repeats) => {
                    clauses.push(clause);
                }
                _ => edits.push(Edit::Add { group, origin: origin.clone(), repeats, clauses: vec![clause] }),
            }
        }
        edits.extend(self.has_constraints.then(|| Edit::KeepKnown(vec![Group::Constraints])));
        edits
    }

    fn observed_until(&self) -> i64 {
        self.opened.held.addressed().observed_until
    }

    fn ask(&mut self, request: &Request) -> Result<Reply> {
        let memory = &self.opened.catalogue.addressed().name;
        let mut reply = guest::ask(&mut self.opened.view, memory, request, &self.watch.restarted())?.finished()?;
        self.warnings.append(&mut reply.warnings);
        self.hints.append(&mut reply.hints);
        self.names.append(&mut reply.names);
        self.ran_goals |= reply.ran_goals;
        self.has_constraints |= reply.has_constraints;
        Ok(reply)
    }

    fn take(&mut self, reply: Reply, excerpts: &mut Excerpts) -> Result<()> {
        let mut present: HashMap<&String, usize> = HashMap::new();
        reply.present.iter().for_each(|canonical| *present.entry(canonical).or_default() += 1);
        let in_source = HashSet::<&String>::from_iter(&reply.in_source);
        let mut parse = |rows: &Rows| rows.lines.split_terminator('\n').map(|line| parse_row(line, excerpts)).collect();
        let parsed = reply.rows.iter().map(&mut parse).collect::<Result<Vec<Vec<_>>>>()?;
        let observed = self.observed(&parsed)?;
        for (rows, clauses) in reply.rows.iter().zip(parsed) {
            for clause in clauses {
                let is_present =
                    present.get_mut(&clause.canonical).filter(|count| **count > 0).map(|count| *count -= 1);
                let repeats = match () {
                    () if in_source.contains(&clause.canonical) => Repeats::InSource,
                    () if is_present.is_none() && rows.group.is_predicate() && observed.contains(&clause.canonical) => {
                        Repeats::Revive
                    }
                    () => Repeats::Skip,
                };
                self.clauses.push((rows.group.clone(), repeats, clause));
            }
        }
        Ok(())
    }

    /// Of the clauses in a reply, those that the store has from before a directive, which could have retracted them.
    fn observed(&self, clauses: &[Vec<NewClause>]) -> Result<HashSet<String>> {
        let (memory, until) = (self.opened.catalogue.addressed(), self.observed_until());
        let asked = Vec::from_iter(clauses.iter().flatten().filter(|_| until > 0).map(|clause| &*clause.canonical));
        let stored = memory.home.read(|reader| reader.provenances(&memory.name, &asked, memory.head.revision))?;
        Ok(stored.into_iter().filter(|(_, stored)| stored.first_id <= until).map(|(canonical, _)| canonical).collect())
    }
}

/// The edits that take out of the store what a `Match` took out of its view.
pub fn removals(reply: &mut Reply) -> Vec<Edit> {
    let counted = reply.matches.drain(..).map(|found| (found, true));
    let removed = counted.chain(reply.unneeded.drain(..).map(|found| (found, false)));
    let removed = removed.filter(|(found, _)| !found.texts.is_empty());
    let removed =
        removed.map(|(found, is_counted)| Edit::Remove { group: found.group, texts: found.texts, is_counted });
    let hidden = reply.hidings.drain(..).map(|hiding| Edit::Hide {
        group: hiding.group,
        label: hiding.label,
        canonical: hiding.canonical,
        hidden: hiding.hidden,
    });
    removed.chain(hidden).collect()
}
