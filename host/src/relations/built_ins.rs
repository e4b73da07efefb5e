//! Tests and arithmetic on a batch. A row that we cannot be sure of is a *doubt*: it fails for now, the guest runs the
//! built-in on its values, and the plan runs again with that answer. So results and errors are always Prolog's own.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use parking_lot::Mutex;

use super::allowance::{Flow, Halt, Reason};
use super::number::Number;
use super::relation::Listed;
use super::running::Runner;
use super::steps::Builtin;
use super::vectors::{BATCH, Batch, Form, Numbers, Vector, pairwise, tested};
use super::words::{ATOM, DATE, FLOAT, INTEGER, MARKER, NAMED, NUMBER, PLAIN_TEXT, UNBOUND};
use crate::guest::Relation;
use crate::guest::plan::{Expression, Meaning, Property, Term};

const MOST_DOUBTS: usize = 100_000;

/// The id of a built-in, and then the values of its variables.
pub type Doubt = Vec<i64>;

#[derive(Default)]
pub struct Oracle {
    /// The solutions of each, or `None` where it throws.
    pub answers: HashMap<Doubt, Option<Listed>, RandomState>,
    pub doubts: Mutex<IndexSet<Doubt, RandomState>>,
    /// With whether Prolog would surely come to it.
    thrown: Mutex<Option<(Doubt, bool)>>,
}

impl Oracle {
    pub fn begin(&mut self) {
        self.doubts.get_mut().clear();
        *self.thrown.get_mut() = None;
    }

    pub fn has_doubts(&self) -> bool {
        !self.doubts.lock().is_empty()
    }

    /// An error counts only in a run that had no doubts, since a row that fails for now may let others through.
    pub fn outcome(&mut self) -> Flow {
        match self.thrown.get_mut().take().filter(|_| !self.has_doubts()) {
            Some((doubt, true)) => Err(Halt::Throws(doubt[0] as usize, doubt[1..].to_vec())),
            Some(_) => Err(Reason::Values.into()),
            None => Ok(()),
        }
    }

    fn solutions(&self, builtin: &Builtin, doubt: &Doubt) -> Flow<Option<&Listed>> {
        match self.answers.get(doubt) {
            Some(Some(solutions)) => return Ok(Some(solutions)),
            Some(None) => {
                let mut thrown = self.thrown.lock();
                if thrown.as_ref().is_none_or(|(_, is_sure)| !is_sure) {
                    *thrown = Some((doubt.clone(), builtin.is_surely_reached));
                }
            }
            None => {
                let mut doubts = self.doubts.lock();
                if !doubts.contains(doubt)
                    && doubts.insert(doubt.clone())
                    && doubts.len() + self.answers.len() > MOST_DOUBTS
                {
                    return Err(Halt::Declined(Reason::Doubts, Some(builtin.id)));
                }
            }
        }
        Ok(None)
    }
}

/// What we can tell of one row.
#[derive(Clone, Copy)]
enum Verdict {
    Fails,
    /// With the result of a calculation.
    Holds(i64),
    Unsure,
}

fn verdict(holds: Option<bool>) -> Verdict {
    holds.map_or(Verdict::Unsure, |holds| if holds { Verdict::Holds(0) } else { Verdict::Fails })
}

impl Runner<'_> {
    pub fn are_same(&self, batch: &Batch, terms: [Term; 2]) -> Vec<bool> {
        let [left, right] = terms.map(|term| batch.vector(term));
        let is_fraction = |vector: &Vector| matches!(vector.form, Form::Over(2..));
        let as_numbers = || {
            let (left, right) = (left.numbers(self.dictionary)?, right.numbers(self.dictionary)?);
            (left.form != Form::Floats && right.form != Form::Floats).then(|| left.compare(Relation::Equal, &right))?
        };
        let quickly = (is_fraction(&left) || is_fraction(&right)).then(as_numbers).flatten();
        quickly.unwrap_or_else(|| tested(Relation::Equal, &left.words(self.dictionary), &right.words(self.dictionary)))
    }

    fn with_numbers<T>(
        &self,
        expression: &Expression,
        batch: &Batch,
        then: &mut dyn FnMut(Numbers) -> Option<T>,
    ) -> Option<T> {
        match expression {
            Expression::Leaf(term) => then(batch.vector(*term).numbers(self.dictionary)?),
            Expression::Apply(function, parts) => {
                then(self.with_both(parts, batch, &|left, right| left.apply(*function, right))?)
            }
        }
    }

    fn with_both<T>(
        &self,
        parts: &[Expression; 2],
        batch: &Batch,
        combine: &dyn Fn(&Numbers, &Numbers) -> Option<T>,
    ) -> Option<T> {
        let vector = |part: &Expression| match part {
            Expression::Leaf(term) => Some(batch.vector(*term)),
            _ => self.with_numbers(part, batch, &mut |numbers| Some(numbers.into_vector().into())),
        };
        let (left, right) = (vector(&parts[0])?, vector(&parts[1])?);
        combine(&left.numbers(self.dictionary)?, &right.numbers(self.dictionary)?)
    }

    /// Gives the batch back where its rows need a look one by one.
    pub fn at_once(&self, builtin: &Builtin, mut batch: Batch, kept: &[usize]) -> Result<Batch, Batch> {
        let passes = match &builtin.meaning {
            Meaning::Calculate(expression) => {
                let result = match expression {
                    Expression::Leaf(term) if matches!(batch.vector(*term).form, Form::Over(_) | Form::Floats) => {
                        Some(batch.vector(*term))
                    }
                    _ => self.with_numbers(expression, &batch, &mut |numbers| Some(numbers.into_vector().into())),
                };
                let Some(result) = result else { return Err(batch) };
                batch.set(builtin.outputs[0].1, result);
                return Ok(batch);
            }
            Meaning::Compare(relation, sides) => {
                self.with_both(sides, &batch, &|left, right| left.compare(*relation, right))
            }
            Meaning::Order(Relation::Equal, terms) => Some(self.are_same(&batch, *terms)),
            Meaning::Order(Relation::Unequal, terms) => {
                Some(self.are_same(&batch, *terms).into_iter().map(|same| !same).collect())
            }
            Meaning::Order(relation, terms) => self.with_both(&terms.map(Expression::Leaf), &batch, &|left, right| {
                (left.form != Form::Floats && right.form != Form::Floats).then(|| left.compare(*relation, right))?
            }),
            Meaning::Has(..) | Meaning::OnlyPrologKnows => None,
        };
        let sure =
            |verdict: Verdict| (!matches!(verdict, Verdict::Unsure)).then_some(matches!(verdict, Verdict::Holds(_)));
        let is_test = !matches!(builtin.meaning, Meaning::OnlyPrologKnows);
        match passes
            .or_else(|| is_test.then(|| self.verdicts(&builtin.meaning, &batch).into_iter().map(sure).collect())?)
        {
            Some(passes) => Ok(batch.filtered(&passes, kept)),
            None => Err(batch),
        }
    }

    fn each_number(&self, expression: &Expression, batch: &Batch) -> Vec<Option<Number>> {
        match expression {
            Expression::Leaf(term) => batch.vector(*term).each_number(self.dictionary),
            Expression::Apply(function, parts) => {
                let [left, right] = parts.each_ref().map(|part| self.each_number(part, batch));
                pairwise(&left, &right, |a, b| a?.apply(*function, b?))
            }
        }
    }

    /// One for each row, or one for all.
    fn verdicts(&self, meaning: &Meaning, batch: &Batch) -> Vec<Verdict> {
        match meaning {
            Meaning::Compare(relation, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.each_number(side, batch));
                pairwise(&left, &right, |a, b| {
                    verdict(a.zip(b).and_then(|(a, b)| a.compare(b)).map(|order| relation.holds(order)))
                })
            }
            Meaning::Calculate(expression) => {
                let (numbers, mut symbols) = (self.each_number(expression, batch), self.dictionary.write());
                numbers
                    .into_iter()
                    .map(|number| number.map_or(Verdict::Unsure, |number| Verdict::Holds(symbols.code_number(number))))
                    .collect()
            }
            Meaning::Order(relation, terms) => {
                let vectors = terms.map(|term| batch.vector(term));
                let [left, right] = vectors.each_ref().map(|vector| vector.words(self.dictionary));
                let symbols = self.dictionary.read();
                // Prolog refuses to order a missing value, or a date against anything else.
                let order = |a: i64, b: i64| match symbols.sort_of(a) | symbols.sort_of(b) {
                    DATE | PLAIN_TEXT => Some(symbols.bytes_of(a).cmp(symbols.bytes_of(b))),
                    _ => symbols.number_of(a)?.compare(symbols.number_of(b)?).filter(|order| order.is_ne() || a == b),
                };
                pairwise(&left, &right, |a, b| verdict(order(a, b).map(|order| relation.holds(order))))
            }
            Meaning::Has(property, term) => self.having(*property, &batch.vector(*term)),
            Meaning::OnlyPrologKnows => vec![Verdict::Unsure],
        }
    }

    fn having(&self, property: Property, vector: &Vector) -> Vec<Verdict> {
        let sorts = match property {
            Property::Number => NUMBER,
            Property::Integer => INTEGER,
            Property::Float => FLOAT,
            Property::Atom => ATOM,
            Property::Missing => 0,
        };
        match vector.form {
            Form::Floats => return vec![verdict(Some(sorts & FLOAT != 0))],
            Form::Over(_) if property != Property::Integer => return vec![verdict(Some(sorts & INTEGER != 0))],
            _ => {}
        }
        let (words, symbols) = (vector.words(self.dictionary), self.dictionary.read());
        let holds = |word: &i64| match symbols.sort_of(*word) {
            NAMED => None,
            // Whether a word such as `NA` is missing depends on the other columns.
            MARKER if property == Property::Missing => matches!(symbols.bytes_of(*word), b"" | b"null").then_some(true),
            sort => Some(sort & sorts != 0),
        };
        words.iter().map(|word| verdict(holds(word))).collect()
    }

    pub fn row_by_row(
        &self,
        builtin: &Builtin,
        batch: &Batch,
        kept: &[usize],
        pass_on: &mut dyn FnMut(Batch) -> Flow,
    ) -> Flow {
        let verdicts = self.verdicts(&builtin.meaning, batch);
        let inputs = builtin.inputs.iter().map(|input| input.unwrap_or(Term::Word(UNBOUND)));
        let columns = Vec::from_iter([Term::Word(builtin.id as i64)].into_iter().chain(inputs));
        let unsure = Vec::from_iter(
            (0..batch.count as u32)
                .filter(|row| matches!(verdicts[(*row as usize).min(verdicts.len() - 1)], Verdict::Unsure)),
        );
        let asked = batch.picked(&unsure, &Vec::from_iter(super::steps::variables(&columns)));
        let asked = if unsure.is_empty() { Vec::new() } else { asked.rows(&columns, self.dictionary).into_owned() };
        let (mut doubts, mut doubt) = (asked.chunks_exact(columns.len()), Vec::new());

        // The last column numbers the solutions of each row.
        let (mut sources, mut results) = (Vec::new(), vec![Vec::new(); builtin.outputs.len() + 1]);
        let mut flush = |sources: &mut Vec<u32>, results: &mut [Vec<i64>]| {
            let mut next = batch.picked(&std::mem::take(sources), kept);
            let into = builtin.outputs.iter().map(|output| output.1).chain([builtin.row]);
            into.zip(results).for_each(|(into, words)| next.set(into, Vector::of_words(std::mem::take(words))));
            pass_on(next)
        };
        for row in 0..batch.count {
            match verdicts[row.min(verdicts.len() - 1)] {
                Verdict::Fails => {}
                Verdict::Holds(result) => {
                    sources.push(row as u32);
                    results.iter_mut().for_each(|column| column.push(result));
                }
                Verdict::Unsure => {
                    doubts.next().unwrap_or_default().clone_into(&mut doubt);
                    let Some(solutions) = self.oracle.solutions(builtin, &doubt)? else { continue };
                    for number in 0..solutions.count {
                        let values =
                            builtin.outputs.iter().map(|output| solutions.row(number)[output.0]).chain([number as i64]);
                        results.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
                        sources.push(row as u32);
                        if sources.len() >= BATCH {
                            flush(&mut sources, &mut results)?;
                        }
                    }
                }
            }
        }
        flush(&mut sources, &mut results)
    }
}
