//! `order_by`, `distinct`, `limit` and `once`, for each row of the outer batch.

use super::allowance::{Flow, Held};
use super::keys::Keys;
use super::operations::Selection;
use super::relation::Listed;
use super::running::{Runner, Sink, counting};
use super::vectors::{BATCH, Batch, Form, Vector};
use crate::guest::Relation;
use crate::guest::plan::Term;

/// The numbers of the rows in the order of these keys, each descending if it is marked. Ties stay as they were.
pub fn sorted(count: usize, keys: Vec<(Vec<i64>, bool)>) -> Vec<u32> {
    let mut rows = Vec::from_iter((0..count as u32).map(|row| (0, row)));
    for (cells, is_descending) in keys.into_iter().rev() {
        rows.iter_mut()
            .for_each(|(key, row)| *key = if is_descending { !cells[*row as usize] } else { cells[*row as usize] });
        rows.sort_by_key(|(key, _)| *key);
    }
    rows.into_iter().map(|(_, row)| row).collect()
}

struct Gathering<'a> {
    selection: &'a Selection,
    /// Those of the selection, and then the origin if there are several.
    columns: &'a [Term],
    rows: Listed,
    /// Until the rows are in their final order, none can be turned away for coming late.
    is_in_order: bool,
    seen: Option<Keys>,
    /// For each origin.
    counts: Vec<usize>,
    /// The first key of the last row that is still within the limit.
    worst: Option<i64>,
}

impl Runner<'_> {
    pub fn select(
        &self,
        selection: &Selection,
        batch: &Batch,
        kept: &[usize],
        pass_on: &mut dyn FnMut(Batch) -> Flow,
    ) -> Flow {
        let origins = (batch.count > 1).then_some(Term::Variable(selection.origin));
        let columns = Vec::from_iter(selection.columns().into_iter().chain(origins));
        let mut sink = Gathering::new(selection, &columns, batch.count, self.held());
        self.run_within(&selection.body, selection.origin, batch, &mut sink)?;
        let rows = sink.settled(self)?;
        for start in (0..rows.count).step_by(BATCH) {
            let span = start..rows.count.min(start + BATCH);
            let column =
                |column: usize| span.clone().map(move |row| (row, column)).map(|(row, column)| rows.row(row)[column]);
            let origins = if batch.count > 1 {
                column(rows.arity - 1).map(|origin| origin as u32).collect()
            } else {
                vec![0; span.len()]
            };
            let mut next = batch.picked(&origins, kept);
            for (place, (_, into)) in selection.selecting.outputs.iter().enumerate() {
                next.set(*into, Vector::of_words(column(place).collect()));
            }
            next.set(selection.selecting.row, counting(span));
            pass_on(next)?;
        }
        Ok(())
    }
}

impl<'a> Gathering<'a> {
    fn new(selection: &'a Selection, columns: &'a [Term], origins: usize, held: Held) -> Self {
        let [_, order, path, distinct] = selection.layout();
        let seen =
            selection.selecting.distinct.as_ref().map(|_| Keys::new(columns.len() - distinct.start, held.another()));
        let (rows, is_in_order) = (Listed::new(columns.len(), held), order.is_empty() && path.is_empty());
        Self { selection, columns, rows, is_in_order, seen, counts: vec![0; origins], worst: None }
    }

    fn limit(&self) -> usize {
        self.selection.selecting.limit.unwrap_or(usize::MAX)
    }

    fn admit(&mut self, words: &[i64], count: usize) -> Flow {
        let (arity, limit) = (self.columns.len(), self.limit());
        if !self.is_in_order || self.seen.is_none() && limit == usize::MAX {
            return self.rows.extend(words, count);
        }
        let row = |place: u32| &words[place as usize * arity..][..arity];
        let places = match &mut self.seen {
            Some(seen) => {
                let keys =
                    Vec::from_iter((0..count as u32).flat_map(|place| &row(place)[arity - seen.arity()..]).copied());
                seen.add_new(&keys, count)?
            }
            None => (0..count as u32).collect(),
        };
        let (mut admitted, mut taken) = (Vec::new(), 0);
        for row in places.into_iter().map(row) {
            let origin = if self.counts.len() > 1 { row[arity - 1] as usize } else { 0 };
            if self.counts[origin] < limit {
                (self.counts[origin], taken) = (self.counts[origin] + 1, taken + 1);
                admitted.extend(row);
            }
        }
        self.rows.extend(&admitted, taken)
    }

    /// The rows that count, of those so far, in their order.
    fn settled(&mut self, runner: &Runner) -> Flow<Listed> {
        let empty = Listed::new(self.columns.len(), runner.held());
        let rows = std::mem::replace(&mut self.rows, empty);
        if self.is_in_order {
            return Ok(rows);
        }
        let ([_, order, path, _], mut keys) = (self.selection.layout(), Vec::new());
        let mut room = runner.held();
        room.grow_to(rows.count * (40 + 8 * (order.len() + path.len())))?;
        keys.extend((self.counts.len() > 1).then(|| (rows.column(rows.arity - 1).collect(), false)));
        for (column, (_, is_descending)) in order.zip(&self.selection.selecting.order) {
            keys.push((runner.dictionary.read().ranks(rows.column(column).collect())?, *is_descending));
        }
        keys.extend(path.map(|column| (rows.column(column).collect(), false)));
        let mut kept =
            Self { is_in_order: true, ..Self::new(self.selection, self.columns, self.counts.len(), runner.held()) };
        for numbers in sorted(rows.count, keys).chunks(BATCH) {
            runner.allowance.check()?;
            kept.admit(
                &Vec::from_iter(numbers.iter().flat_map(|number| rows.row(*number as usize)).copied()),
                numbers.len(),
            )?;
        }
        Ok(kept.rows)
    }

    /// Which rows could still be within the limit, where that is quick to tell.
    fn hopeful(&self, batch: &Batch, runner: &Runner) -> Option<Vec<bool>> {
        let (&(key, is_descending), worst) =
            (self.selection.selecting.order.first()?, Vector::of_words(vec![self.worst?]));
        let keys = batch.vector(key);
        let (keys, worst) = (keys.numbers(runner.dictionary)?, worst.numbers(runner.dictionary)?);
        let is_alike = (keys.form == Form::Floats) == (worst.form == Form::Floats);
        keys.compare(if is_descending { Relation::AtLeast } else { Relation::AtMost }, &worst).filter(|_| is_alike)
    }
}

impl Sink for Gathering<'_> {
    fn take(&mut self, batch: &Batch, runner: &Runner) -> Flow {
        let kept = || Vec::from_iter(super::steps::variables(self.columns));
        let batch = self
            .hopeful(batch, runner)
            .map_or_else(|| batch.clone(), |passes| batch.clone().filtered(&passes, &kept()));
        if batch.count > 0 {
            self.admit(&batch.rows(self.columns, runner.dictionary), batch.count)?;
        }
        if !self.is_in_order
            && self.rows.count > self.limit().saturating_mul(2 * self.counts.len()).saturating_add(BATCH)
        {
            self.rows = self.settled(runner)?;
            let is_cut = self.counts.len() == 1 && self.rows.count == self.limit();
            self.worst = self.selection.layout()[1]
                .clone()
                .next()
                .filter(|_| is_cut)
                .map(|column| self.rows.row(self.rows.count - 1)[column]);
        }
        Ok(())
    }

    fn fork(&self) -> Flow<Option<Self>> {
        Ok(Some(Self {
            worst: self.worst,
            ..Self::new(self.selection, self.columns, self.counts.len(), self.rows.held.another())
        }))
    }

    fn merge(&mut self, later: Self, _: &Runner) -> Flow {
        let Listed { arity, count, words, .. } = &later.rows;
        (0..*count).step_by(BATCH).try_for_each(|start| {
            let end = (*count).min(start + BATCH);
            self.admit(&words[start * arity..end * arity], end - start)
        })
    }

    fn may_fill(&self) -> bool {
        self.is_in_order && self.limit() < usize::MAX
    }

    fn is_full(&self) -> bool {
        self.may_fill() && self.counts.iter().all(|count| *count >= self.limit())
    }

    fn wants(&self, batch: &Batch, row: usize) -> bool {
        self.counts[batch.get(self.selection.origin).map_or(0, |origins| origins.cell(row) as usize)] < self.limit()
    }
}
