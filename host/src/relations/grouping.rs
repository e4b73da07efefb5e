//! Counts, sums and extremes, for each row of the outer batch and each group.

use std::cmp::Ordering;

use super::allowance::{Flow, Held, Reason};
use super::keys::{ABSENT, Keys};
use super::number::{Number, common_divisor, is_usual};
use super::operations::Node;
use super::running::{Runner, Sink, counting};
use super::selecting::sorted;
use super::steps::Folding;
use super::vectors::{BATCH, Batch, Form, Vector, number_in};
use crate::guest::plan::{Fold, Term};

/// Of a group that has had no exact value.
const EMPTY: i128 = i128::MIN;

pub struct Totalled {
    fold: Fold,
    is_ordered: bool,
    /// The origin, where there are several, and then the groups. With no groups, a total's number is its origin.
    keys: Option<Keys>,
    numerators: Vec<i128>,
    denominator: i128,
    /// It stays empty until a float comes.
    floats: Vec<Option<f64>>,
    held: Held,
}

struct Totalling<'a> {
    value: Term,
    columns: &'a [Term],
    totalled: Totalled,
}

impl Runner<'_> {
    pub fn total(&self, folding: &Folding, body: &[Node], origin: usize, batch: &Batch) -> Flow<Totalled> {
        let origins = (batch.count > 1 || folding.groups.is_none()).then_some(Term::Variable(origin));
        let columns = Vec::from_iter(origins.into_iter().chain(folding.groups.iter().flatten().map(|group| group.0)));
        let keys = folding.groups.as_ref().map(|_| Keys::new(columns.len(), self.held()));
        let mut totalled = Totalled::new(folding.fold, folding.is_ordered, keys, self.held());
        totalled.grow_to(if folding.groups.is_none() { batch.count } else { 0 })?;
        let mut sink = Totalling { value: folding.value, columns: &columns, totalled };
        self.run_within(body, origin, batch, &mut sink)?;
        Ok(sink.totalled)
    }
}

impl Sink for Totalling<'_> {
    fn take(&mut self, batch: &Batch, runner: &Runner) -> Flow {
        let totalled = &mut self.totalled;
        let groups = match &mut totalled.keys {
            Some(keys) => keys.add(&batch.rows(self.columns, runner.dictionary), batch.count)?,
            None => batch.vector(self.columns[0]).cells.iter().map(|origin| *origin as u32).collect(),
        };
        totalled.grow_to(totalled.keys.as_ref().map_or(0, Keys::count))?;
        let values = batch.vector(self.value);
        match values.numbers(runner.dictionary) {
            Some(numbers) if let (Form::Over(denominator), true) = (numbers.form, totalled.floats.is_empty()) => {
                totalled.take_exact(&groups, &numbers.cells, denominator, batch.count)
            }
            Some(numbers) => (0..batch.count).try_for_each(|row| {
                totalled.take(cell(&groups, row), number_in(numbers.form, cell(&numbers.cells, row)))
            }),
            None => {
                let numbers = values.each_number(runner.dictionary);
                (0..batch.count)
                    .try_for_each(|row| totalled.take(cell(&groups, row), cell(&numbers, row).ok_or(Reason::Values)?))
            }
        }
    }

    fn fork(&self) -> Flow<Option<Self>> {
        let own = &self.totalled;
        let keys = own.keys.as_ref().map(|keys| Keys::new(keys.arity(), own.held.another()));
        let mut totalled = Totalled::new(own.fold, false, keys, own.held.another());
        totalled.grow_to(if own.keys.is_none() { own.numerators.len() } else { 0 })?;
        Ok((!own.is_ordered).then_some(Self { totalled, ..*self }))
    }

    fn merge(&mut self, later: Self, _: &Runner) -> Flow {
        let (own, later) = (&mut self.totalled, later.totalled);
        for start in (0..later.numerators.len()).step_by(BATCH) {
            let span = start..later.numerators.len().min(start + BATCH);
            let groups = match own.keys.as_mut().zip(later.keys.as_ref()) {
                Some((keys, others)) => {
                    keys.add(&others.words()[start * others.arity()..span.end * others.arity()], span.len())?
                }
                None => span.clone().map(|origin| origin as u32).collect(),
            };
            own.grow_to(own.keys.as_ref().map_or(0, Keys::count))?;
            groups
                .into_iter()
                .zip(span)
                .try_for_each(|(group, other)| later.result(other).map_or(Ok(()), |number| own.take(group, number)))?;
        }
        Ok(())
    }
}

/// A list of one has that for every row.
#[inline(always)]
fn cell<T: Copy>(cells: &[T], row: usize) -> T {
    cells[row.min(cells.len() - 1)]
}

impl Totalled {
    fn new(fold: Fold, is_ordered: bool, keys: Option<Keys>, held: Held) -> Self {
        Self { fold, is_ordered, keys, numerators: Vec::new(), denominator: 1, floats: Vec::new(), held }
    }

    fn adds(&self) -> bool {
        matches!(self.fold, Fold::Count | Fold::Sum)
    }

    fn grow_to(&mut self, groups: usize) -> Flow {
        if groups > self.numerators.len() {
            self.held.grow_to(groups * if self.floats.is_empty() { 16 } else { 32 })?;
            self.numerators.resize(groups, if self.adds() { 0 } else { EMPTY });
            self.floats.resize(if self.floats.is_empty() { 0 } else { groups }, None);
        }
        Ok(())
    }

    /// What numerators of this denominator must be multiplied by.
    #[inline]
    fn factor_for(&mut self, denominator: i128) -> Flow<i128> {
        if denominator == self.denominator {
            return Ok(1);
        }
        let widening = denominator / common_divisor(denominator, self.denominator);
        for numerator in self.numerators.iter_mut().filter(|numerator| widening > 1 && **numerator != EMPTY) {
            *numerator = numerator.checked_mul(widening).ok_or(Reason::Values)?;
        }
        self.denominator = self.denominator.checked_mul(widening).filter(|it| *it < 1 << 60).ok_or(Reason::Values)?;
        Ok(self.denominator / denominator)
    }

    fn take_exact(&mut self, groups: &[u32], values: &[i64], denominator: i64, count: usize) -> Flow {
        let (factor, fold) = (self.factor_for(denominator.into())? as i64, self.fold);
        let (numerators, scaled) = (&mut self.numerators[..], |value: i64| i128::from(value) * i128::from(factor));
        let mut is_wrong = false;
        let mut add = |group: u32, more: i128| {
            let (sum, overflows) = numerators[group as usize].overflowing_add(more);
            (numerators[group as usize], is_wrong) = (sum, is_wrong | overflows);
        };
        match (fold, groups, values) {
            (Fold::Count | Fold::Sum, &[group], _) => {
                let sum = if let [value] = values {
                    i128::from(*value) * count as i128
                } else {
                    values.iter().map(|value| i128::from(*value)).sum()
                };
                add(group, sum.checked_mul(factor.into()).ok_or(Reason::Values)?);
            }
            (Fold::Count | Fold::Sum, _, &[value]) => groups.iter().for_each(|group| add(*group, scaled(value))),
            (Fold::Count | Fold::Sum, ..) => {
                groups.iter().zip(values).for_each(|(group, value)| add(*group, scaled(*value)))
            }
            (_, &[group], _) => {
                let best = if fold == Fold::Min { values.iter().min() } else { values.iter().max() };
                keep_better(&mut numerators[group as usize], scaled(*best.unwrap_or(&0)), fold);
            }
            _ => (0..count)
                .for_each(|row| keep_better(&mut numerators[groups[row] as usize], scaled(cell(values, row)), fold)),
        }
        if is_wrong { Err(Reason::Values.into()) } else { Ok(()) }
    }

    #[inline]
    fn take(&mut self, group: u32, number: Number) -> Flow {
        let (group, adds) = (group as usize, self.adds());
        let float = match (number, self.floats.get(group).copied().flatten()) {
            (Number::Exact(top, bottom), None) => {
                let more = top.checked_mul(self.factor_for(bottom)?).ok_or(Reason::Values)?;
                match &mut self.numerators[group] {
                    sum if adds => *sum = sum.checked_add(more).ok_or(Reason::Values)?,
                    best => keep_better(best, more, self.fold),
                }
                return Ok(());
            }
            (_, so_far) if adds && self.is_ordered => {
                let so_far =
                    so_far.or_else(|| Number::Exact(self.numerators[group], self.denominator).reduced().as_float());
                so_far.zip(number.as_float()).map(|(sum, more)| sum + more).filter(|sum| is_usual(*sum))
            }
            (Number::Float(float), so_far) if !adds && self.numerators[group] == EMPTY && float.is_finite() => {
                let best = so_far.unwrap_or(float);
                match float.partial_cmp(&best) {
                    Some(Ordering::Equal) => Some(best).filter(|best| best.to_bits() == float.to_bits()),
                    order => order.map(|order| if order.is_lt() == (self.fold == Fold::Min) { float } else { best }),
                }
            }
            _ => None,
        };
        self.floats.resize(self.numerators.len(), None);
        self.floats[group] = Some(float.ok_or(Reason::Values)?);
        Ok(())
    }

    fn result(&self, group: usize) -> Option<Number> {
        let exact =
            || Some(self.numerators[group]).filter(|top| *top != EMPTY).map(|top| Number::Exact(top, self.denominator));
        self.floats.get(group).copied().flatten().map(Number::Float).or_else(exact)
    }

    /// `ABSENT` stands for a sum of no rows.
    fn results(&self, groups: &[u32], runner: &Runner) -> Vector {
        let number = |group: &u32| {
            (*group != ABSENT).then(|| self.result(*group as usize)).flatten().unwrap_or(Number::Exact(0, 1))
        };
        let exact = |group| if let Number::Exact(top, _) = number(group) { i64::try_from(top).ok() } else { None };
        let float = |group| if let Number::Float(float) = number(group) { Some(float.to_bits() as i64) } else { None };
        if let Some(cells) = groups.iter().map(exact).collect() {
            return Vector { form: Form::Over(self.denominator as i64), cells };
        }
        if let Some(cells) = groups.iter().map(float).collect() {
            return Vector { form: Form::Floats, cells };
        }
        let mut symbols = runner.dictionary.write();
        Vector::of_words(groups.iter().map(|group| symbols.code_number(number(group))).collect())
    }

    pub fn each_batch(
        &self,
        (folding, is_sorted): (&Folding, bool),
        batch: &Batch,
        kept: &[usize],
        runner: &Runner,
        pass_on: &mut dyn FnMut(Batch) -> Flow,
    ) -> Flow {
        let mut groups =
            Vec::from_iter((0..self.numerators.len() as u32).filter(|group| self.result(*group as usize).is_some()));
        if let Some(keys) = self.keys.as_ref().filter(|_| is_sorted) {
            let column = |column| {
                Ok((
                    runner
                        .dictionary
                        .read()
                        .ranks(keys.words().iter().skip(column).step_by(keys.arity()).copied().collect())?,
                    false,
                ))
            };
            groups = sorted(keys.count(), (0..keys.arity()).map(column).collect::<Flow<_>>()?);
        }
        for (number, groups) in groups.chunks(BATCH).enumerate() {
            let key = |keys: &Keys, column: usize| {
                Vec::from_iter(groups.iter().map(|group| keys.row(*group as usize)[column]))
            };
            let origins = match &self.keys {
                None => groups.to_vec(),
                Some(_) if batch.count == 1 => vec![0; groups.len()],
                Some(keys) => key(keys, 0).into_iter().map(|origin| origin as u32).collect(),
            };
            let mut next = batch.picked(&origins, kept);
            for (keys, (column, (_, into))) in self.keys.iter().cycle().zip(folding.groups.iter().flatten().enumerate())
            {
                next.set(*into, Vector::of_words(key(keys, column + usize::from(batch.count > 1))));
            }
            next.set(folding.result, self.results(groups, runner));
            next.set(folding.row, counting(number * BATCH..number * BATCH + groups.len()));
            pass_on(next)?;
        }
        Ok(())
    }

    pub fn recall(
        &self,
        mut batch: Batch,
        keys: &[Term],
        folding: &Folding,
        kept: &[usize],
        runner: &Runner,
    ) -> Flow<Batch> {
        let known = self.keys.as_ref().ok_or(Reason::Size)?;
        let groups = known.find(&batch.rows(keys, runner.dictionary), batch.count);
        batch.set(folding.result, self.results(&groups, runner));
        Ok(batch.filtered(&Vec::from_iter(groups.iter().map(|group| self.adds() || *group != ABSENT)), kept))
    }
}

#[inline(always)]
fn keep_better(best: &mut i128, value: i128, fold: Fold) {
    *best = if fold == Fold::Max || *best == EMPTY { value.max(*best) } else { value.min(*best) };
}
