//! One instance's questions about plans. Those about single tables go on to `tables`.

use std::collections::HashMap;
use std::sync::Arc;

use super::allowance::{Allowance, Flow, Halt, Held, Reason};
use super::built_ins::Oracle;
use super::columns::Shelf;
use super::engine::Engine;
use super::relation::{Listed, Relation};
use super::vectors::BATCH;
use crate::guest::plan::{Arities, Clause, Goal, PlanCall, PlanReader, Predicate, Rows, Tabling, Term};
use crate::guest::{Cell, CellReader, TermWriter};
use crate::model::{Result, Value};
use crate::sandbox::{Respondent, Watch, garbled};
use crate::tables;

const MOST_PREDICATES: usize = 1000;
/// Each goal may leave a few relations behind, and each fact's number and each answer a little more than is counted.
const MOST_KEPT: usize = 100_000;
const REPLY_BYTES: usize = 48 << 10;

pub struct Session {
    tables: tables::Session,
    shelf: Arc<Shelf>,
    allowance: Arc<Allowance>,
    facts: HashMap<i64, Arc<Listed>>,
    /// For goals, and for proofs.
    programs: [Option<Program>; 2],
    latest: usize,
    oracle: Oracle,
    answers: HashMap<i64, Listed>,
    handles: i64,
}

/// A later goal over the same rules finds what the earlier ones derived.
struct Program {
    sent: Vec<u8>,
    arities: Arities,
    relations: Vec<(Rows, usize)>,
    predicates: Vec<Arc<Predicate>>,
    engine: Option<Engine>,
}

impl Respondent for Session {
    fn respond(&mut self, question: &[u8], reply: &mut Vec<u8>, watch: &mut Watch, room: usize) -> Result<()> {
        let mut reader = CellReader(question);
        let Some(call) = reader.read().map(|cells| PlanCall::of(&cells))? else {
            return self.tables.respond(question, reply, watch, room);
        };
        let (row, more, out) = (reader.read()?, reader.read()?, &mut TermWriter(reply));
        match self.allowance.clone().during(watch, room, || self.answer(call, (&row, &more, question), out)) {
            Ok(()) => {}
            Err(Halt::Failed(error)) => return Err(*error),
            Err(Halt::Throws(id, values)) => self.write_list("throws", &[&[id as i64], &values[..]].concat(), out),
            Err(Halt::Declined(reason, about)) => {
                self.write_list(reason.name(), about.map(|id| id as i64).as_slice(), out)
            }
        }
        Ok(())
    }
}

impl Session {
    pub fn of(tables: tables::Session, shelf: Arc<Shelf>) -> Self {
        let (facts, answers, oracle) = (HashMap::new(), HashMap::new(), Oracle::default());
        Self {
            tables,
            shelf,
            allowance: Arc::default(),
            facts,
            programs: [None, None],
            latest: 0,
            oracle,
            answers,
            handles: 0,
        }
    }

    fn write_list(&self, name: &str, words: &[i64], out: &mut TermWriter) {
        out.list(1 + words.len());
        out.value(Value::Text(name));
        let symbols = self.shelf.dictionary.read();
        words.iter().for_each(|word| symbols.write(*word, out));
    }

    fn words(&self, cells: &[Cell]) -> Option<Vec<i64>> {
        let mut symbols = self.shelf.dictionary.write();
        cells.iter().map(|cell| symbols.code_cell(*cell)).collect()
    }

    fn answer(&mut self, call: PlanCall, (row, more, sent): (&[Cell], &[Cell], &[u8]), out: &mut TermWriter) -> Flow {
        let mut outcome = ("ok", Vec::new());
        match call {
            PlanCall::Fact { number, has_names } => {
                let is_named = has_names || !row.iter().any(|cell| matches!(cell, Cell::String(_)));
                let words = self.words(row).filter(|_| is_named).ok_or(Reason::Values)?;
                let facts = self.facts.get_mut(&number).and_then(Arc::get_mut).filter(|facts| facts.arity == row.len());
                let facts = facts.ok_or_else(|| garbled("it adds a fact to no list"))?;
                // The dictionary keeps their texts.
                facts.held.grow_to(facts.held.bytes() + sent.len())?;
                facts.extend(&words, 1)?;
            }
            PlanCall::NewFacts(number) if self.facts.len() < MOST_KEPT => {
                self.facts.insert(number, Listed::new(row.len(), Held::within(&self.allowance)).into());
            }
            PlanCall::NewFacts(_) => return Err(Reason::Size.into()),
            PlanCall::ForgetFacts(number) => drop(self.facts.remove(&number)),
            PlanCall::Rules { keeps_causes } => self.take_rules(usize::from(keeps_causes), more, sent)?,
            PlanCall::Solve { is_ordered, most, has_begun, is_again } => {
                let found = self.evaluate(more, is_again, |engine, goal| {
                    let most = most.filter(|_| !engine.reaches_tabled(goal));
                    if has_begun && most.is_none() {
                        return Err(Reason::Size.into());
                    }
                    engine.solve(goal, is_ordered, most).map(|rows| (most != Some(rows.count), rows))
                })?;
                outcome = found.map_or(Ok(("doubts", Vec::new())), |(is_all, rows)| self.keep(is_all, rows))?;
            }
            PlanCall::Why { is_again } => {
                let Some((group, causes)) = self.evaluate(more, is_again, why)? else {
                    self.write_list("doubts", &[], out);
                    return Ok(());
                };
                out.list(2 + causes.len());
                out.value(Value::Text("causes"));
                self.write_list("group", &group, out);
                causes.iter().for_each(|cause| self.write_list("answer", cause, out));
                return Ok(());
            }
            PlanCall::Doubts => {
                let doubts = self.oracle.doubts.lock();
                out.list(doubts.len());
                doubts.iter().for_each(|doubt| self.write_list("doubt", doubt, out));
                return Ok(());
            }
            PlanCall::Settle { doubt, solutions } => self.settle(doubt, solutions, more)?,
            PlanCall::Fetch { handle, from } => return self.fetch(handle, from, row.len(), out),
            PlanCall::Release(handle) => drop(self.answers.remove(&handle)),
        }
        self.write_list(outcome.0, &outcome.1, out);
        Ok(())
    }

    fn take_rules(&mut self, which: usize, cells: &[Cell], sent: &[u8]) -> Flow {
        self.latest = which;
        if self.programs[which].as_ref().is_some_and(|known| known.sent == sent) {
            return Ok(());
        }
        self.programs[which] = None;
        let (mut arities, mut symbols) = (Arities::default(), self.shelf.dictionary.write());
        let read = PlanReader::of(cells, &mut arities, &mut |cell| symbols.code_cell(cell)).program()?;
        if read.predicates.len() > MOST_PREDICATES {
            return Err(Reason::Size.into());
        }
        let predicates = read.predicates.into_iter().map(Arc::new).collect();
        self.programs[which] =
            Some(Program { sent: sent.to_vec(), arities, relations: read.relations, predicates, engine: None });
        Ok(())
    }

    fn new_engine(&self, program: &Program) -> Flow<Engine> {
        let relation = |&(rows, arity): &(Rows, usize)| {
            let relation = match rows {
                Rows::Table(stamp) => self
                    .tables
                    .state(stamp)?
                    .map(|(table, hidden)| Relation::stored(table, hidden, &self.shelf, &self.allowance)),
                Rows::Facts(number) => {
                    self.facts.get(&number).map(|facts| Relation::listed(facts.clone(), &self.shelf, &self.allowance))
                }
            };
            relation
                .filter(|relation| relation.arity == arity)
                .ok_or_else(|| garbled("its plan names no such relation"))
        };
        let relations = program.relations.iter().map(relation).collect::<Result<_>>()?;
        Engine::of(relations, &program.predicates, self.latest == 1, self.shelf.clone(), self.allowance.clone())
    }

    /// `None` where there are doubts. What a run has derived is kept only if it had none, and came to its end.
    fn evaluate<T>(
        &mut self,
        goal: &[Cell],
        is_again: bool,
        work: impl FnOnce(&mut Engine, &Clause) -> Flow<T>,
    ) -> Flow<Option<T>> {
        let program = self.programs[self.latest].as_mut().ok_or_else(|| garbled("its plan has no rules"))?;
        let mut symbols = self.shelf.dictionary.write();
        let goal = PlanReader::of(goal, &mut program.arities, &mut |cell| symbols.code_cell(cell)).goal()?;
        drop(symbols);
        // A proof must go on with the same causes.
        let is_worth_keeping = |engine: &Engine| {
            engine.causes.is_some() || !self.allowance.is_crowded() && engine.relations.len() < MOST_KEPT
        };
        let earlier = program.engine.take().filter(is_worth_keeping);
        let mut engine = match (earlier, &self.programs[self.latest]) {
            (Some(engine), _) => engine,
            (None, program) => self.new_engine(program.as_ref().ok_or(Reason::Size)?)?,
        };
        engine.oracle = Some(std::mem::take(&mut self.oracle)).filter(|_| is_again).unwrap_or_default();
        engine.oracle.begin();
        let found = work(&mut engine, &goal);
        self.oracle = std::mem::take(&mut engine.oracle);
        let found = found.and_then(|found| self.oracle.outcome().map(|()| found))?;
        if self.oracle.has_doubts() {
            return Ok(None);
        }
        self.programs[self.latest].iter_mut().zip([engine]).for_each(|(program, engine)| program.engine = Some(engine));
        Ok(Some(found))
    }

    fn keep(&mut self, is_all: bool, rows: Listed) -> Flow<(&'static str, Vec<i64>)> {
        if self.answers.len() >= MOST_KEPT {
            return Err(Reason::Size.into());
        }
        self.handles += 1;
        let described = vec![self.handles, rows.count as i64];
        self.answers.insert(self.handles, rows);
        Ok((if is_all { "all" } else { "some" }, described))
    }

    fn settle(&mut self, doubt: usize, solutions: Option<usize>, values: &[Cell]) -> Flow {
        let doubt =
            self.oracle.doubts.get_mut().get_index(doubt).cloned().ok_or_else(|| garbled("it settles no doubt"))?;
        let mut rows = Listed::new(doubt.len() - 1, Held::within(&self.allowance));
        let words = self
            .words(values)
            .filter(|words| solutions.unwrap_or_default().checked_mul(rows.arity) == Some(words.len()));
        rows.extend(&words.ok_or(Reason::Unbound)?, solutions.unwrap_or_default().min(1 << 31))?;
        self.oracle.answers.insert(doubt, solutions.map(|_| rows));
        Ok(())
    }

    fn fetch(&self, handle: i64, from: usize, arity: usize, out: &mut TermWriter) -> Flow {
        let rows = self
            .answers
            .get(&handle)
            .filter(|rows| rows.arity == arity)
            .ok_or_else(|| garbled("it fetches no answers"))?;
        let (symbols, mut bytes, mut count) = (self.shelf.dictionary.read(), Vec::new(), 0);
        // A page seldom takes more than the first few.
        for number in (from..rows.count).take(BATCH.min(64 + from)) {
            let row = &mut TermWriter(&mut bytes);
            row.row(arity);
            rows.row(number).iter().for_each(|word| symbols.write(*word, row));
            count += 1;
            if bytes.len() > REPLY_BYTES {
                break;
            }
        }
        out.list(count);
        out.0.extend(bytes);
        Ok(())
    }
}

/// The predicates of the answer's group, and its causes.
fn why(engine: &mut Engine, goal: &Clause) -> Flow<(Vec<i64>, Vec<Vec<i64>>)> {
    let [Goal::Call(predicate, arguments)] = &goal.body[..] else { return Err(Reason::Size.into()) };
    let words = arguments.iter().map(|term| if let Term::Word(word) = term { Some(*word) } else { None });
    let answer = words.collect::<Option<Vec<_>>>().filter(|_| engine.predicates[*predicate].tabling != Tabling::None);
    let causes = engine.why(*predicate, &answer.ok_or(Reason::Unbound)?)?.ok_or(Reason::Values)?;
    Ok((engine.tabled[*predicate].group.iter().map(|member| *member as i64).collect(), causes))
}
