//! Rows that a plan can scan: a stored table, facts from the guest, or what rules have derived.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::allowance::{Allowance, Flow, Held, Reason};
use super::columns::{Column, Kept, Shelf};
use super::index::Index;
use super::keys::Keys;
use super::vectors::{Form, Vector};
use super::words::{Dictionary, Sorts, is_integer};
use crate::guest::plan::Fold;
use crate::tables::OpenTable;

/// Rows of words, one after another. The same row may come twice.
pub struct Listed {
    pub arity: usize,
    pub count: usize,
    pub words: Vec<i64>,
    pub held: Held,
}

impl Listed {
    pub fn new(arity: usize, held: Held) -> Self {
        Self { arity, count: 0, words: Vec::new(), held }
    }

    pub fn extend(&mut self, rows: &[i64], count: usize) -> Flow {
        self.held.grow_to(8 * (self.words.len() + rows.len()).max(self.count + count))?;
        self.count = Some(self.count + count).filter(|count| *count < 1 << 31).ok_or(Reason::Memory)?;
        self.words.extend_from_slice(rows);
        Ok(())
    }

    pub fn row(&self, number: usize) -> &[i64] {
        &self.words[number * self.arity..][..self.arity]
    }

    pub fn column(&self, column: usize) -> impl Iterator<Item = i64> {
        self.words.iter().skip(column).step_by(self.arity).copied()
    }
}

enum Cells {
    Stored { table: Arc<OpenTable>, kept: Arc<Kept>, columns: HashMap<usize, Arc<Column>> },
    Listed(Arc<Listed>),
    Derived(Keys),
}

/// For `min` and `max` tabling: the row that is the best so far for each value of the other columns.
struct Best {
    column: usize,
    better: Ordering,
    keys: Keys,
    rows: Vec<u32>,
}

/// The rows of a round are `New` in the next one, and then `Old`.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    All,
    Old,
    New,
}

pub struct Relation {
    pub arity: usize,
    cells: Cells,
    /// Forgotten, or bettered. It may be shorter than the relation.
    hidden: Vec<bool>,
    new: Range<u32>,
    best: Option<Best>,
    indexes: Vec<(Vec<usize>, Arc<Index>)>,
    /// For some columns, how many rows there were, and the chance that two of them agree.
    agreements: HashMap<usize, (u32, f64)>,
    shelf: Arc<Shelf>,
    allowance: Arc<Allowance>,
}

impl Relation {
    fn of(arity: usize, cells: Cells, rows: u32, shelf: &Arc<Shelf>, allowance: &Arc<Allowance>) -> Self {
        let (shelf, allowance, agreements) = (shelf.clone(), allowance.clone(), HashMap::new());
        Self {
            arity,
            cells,
            hidden: Vec::new(),
            new: rows..rows,
            best: None,
            indexes: Vec::new(),
            agreements,
            shelf,
            allowance,
        }
    }

    pub fn stored(table: Arc<OpenTable>, hidden: Vec<bool>, shelf: &Arc<Shelf>, allowance: &Arc<Allowance>) -> Self {
        let (arity, rows, kept) = (table.columns, table.rows, shelf.kept_of(&table));
        Self {
            hidden,
            ..Self::of(arity, Cells::Stored { table, kept, columns: HashMap::new() }, rows, shelf, allowance)
        }
    }

    pub fn listed(rows: Arc<Listed>, shelf: &Arc<Shelf>, allowance: &Arc<Allowance>) -> Self {
        Self::of(rows.arity, Cells::Listed(rows.clone()), rows.count as u32, shelf, allowance)
    }

    pub fn derived(arity: usize, best: Option<(Fold, usize)>, shelf: &Arc<Shelf>, allowance: &Arc<Allowance>) -> Self {
        let keys = |arity| Keys::new(arity, Held::within(allowance));
        let better = |fold| if fold == Fold::Min { Ordering::Less } else { Ordering::Greater };
        let best =
            best.map(|(fold, column)| Best { column, better: better(fold), keys: keys(arity - 1), rows: Vec::new() });
        Self { best, ..Self::of(arity, Cells::Derived(keys(arity)), 0, shelf, allowance) }
    }

    pub fn range(&self, part: Part) -> Range<u32> {
        match part {
            Part::All => 0..self.new.end,
            Part::Old => 0..self.new.start,
            Part::New => self.new.clone(),
        }
    }

    /// Returns whether there are new rows.
    pub fn next_round(&mut self) -> bool {
        self.new = self.new.end..self.set().map_or(self.new.end, |set| set.count() as u32);
        !self.new.is_empty()
    }

    /// Of a derived relation: all its rows, the latest included.
    pub fn set(&self) -> Option<&Keys> {
        if let Cells::Derived(keys) = &self.cells { Some(keys) } else { None }
    }

    pub fn hidden(&self) -> &[bool] {
        &self.hidden
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.cells, Cells::Stored { .. })
    }

    /// Returns the places of the rows that it took.
    pub fn insert(&mut self, rows: &[i64], count: usize) -> Flow<Vec<u32>> {
        let Cells::Derived(set) = &mut self.cells else { return Ok(Vec::new()) };
        let Some(best) = &mut self.best else { return set.add_new(rows, count) };
        let others = rows.iter().enumerate().filter(|(place, _)| place % self.arity != best.column);
        let numbers = best.keys.add(&Vec::from_iter(others.map(|(_, word)| *word)), count)?;
        let (mut taken, mut words, known) = (Vec::new(), Vec::new(), set.count());
        for (place, (row, number)) in rows.chunks_exact(self.arity).zip(numbers).enumerate() {
            let next = (known + taken.len()) as u32;
            let Some(earlier) = best.rows.get_mut(number as usize) else {
                compare(row[best.column], row[best.column], &self.shelf.dictionary)?;
                best.rows.push(next);
                taken.push(place as u32);
                words.extend(row);
                continue;
            };
            let place_in_batch = (*earlier as usize).checked_sub(known);
            let value = place_in_batch
                .map_or_else(|| set.row(*earlier as usize)[best.column], |it| words[it * self.arity + best.column]);
            if compare(row[best.column], value, &self.shelf.dictionary)? == best.better {
                self.hidden.resize(self.hidden.len().max(next as usize), false);
                self.hidden[std::mem::replace(earlier, next) as usize] = true;
                taken.push(place as u32);
                words.extend(row);
            }
        }
        set.add(&words, taken.len())?;
        Ok(taken)
    }

    /// A stored column must be opened before it is read.
    pub fn open(&mut self, column: usize) -> Flow {
        if let Cells::Stored { table, kept, columns } = &mut self.cells
            && !columns.contains_key(&column)
        {
            let open = |cancel: &_| kept.column(column, || Column::of(table, column, &self.shelf.dictionary, cancel));
            columns.insert(column, self.allowance.without_counting(open)?);
        }
        Ok(())
    }

    pub fn sorts(&mut self, column: usize) -> Flow<Sorts> {
        self.open(column)?;
        Ok(match &self.cells {
            Cells::Stored { columns, .. } => columns[&column].sorts,
            _ => self.shelf.dictionary.read().sorts_of(self.words().iter().skip(column).step_by(self.arity)),
        })
    }

    fn words(&self) -> &[i64] {
        match &self.cells {
            Cells::Stored { .. } => &[],
            Cells::Listed(rows) => &rows.words,
            Cells::Derived(keys) => keys.words(),
        }
    }

    pub fn fetch(&self, column: usize, rows: &Vector) -> Vector {
        match (&self.cells, rows.form) {
            (Cells::Stored { columns, .. }, Form::Counting) => {
                columns[&column].run(rows.cells[0] as usize..rows.cells[0] as usize + rows.cells.len())
            }
            (Cells::Stored { columns, .. }, _) => columns[&column].at(&rows.cells),
            _ => {
                let words = self.words();
                Vector::of_words(rows.cells.iter().map(|row| words[*row as usize * self.arity + column]).collect())
            }
        }
    }

    /// How likely two rows are to have the same value there, by a sample. A frequent value weighs as it would in a join.
    pub fn agreement(&mut self, column: usize) -> Flow<f64> {
        let count = self.new.end;
        match self.agreements.get(&column) {
            Some((then, agreement)) if count <= 2 * then => return Ok(*agreement),
            _ if count < 2 => return Ok(1.0),
            _ => self.open(column)?,
        }
        let scattered = |step: u64| {
            let mixed = step.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            ((mixed ^ mixed >> 29).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as i64 % i64::from(count)
        };
        let mut rows = Vec::from_iter((0..32 + 3 * u64::from(count.isqrt()).min(1500)).map(scattered));
        rows.sort_unstable();
        rows.dedup();
        let mut cells = self.fetch(column, &Vector::of_words(rows)).cells;
        cells.sort_unstable();
        let pairs = |count: usize| (count * (count - 1)) as f64;
        let alike = cells.chunk_by(|a, b| a == b).map(|same| pairs(same.len())).sum::<f64>();
        let agreement = (alike / pairs(cells.len()).max(1.0) + 1.0 / f64::from(count)).min(1.0);
        self.agreements.insert(column, (count, agreement));
        Ok(agreement)
    }

    pub fn index_on(&self, columns: &[usize]) -> Option<&Index> {
        self.indexes.iter().find(|(known, _)| known == columns).map(|(_, index)| &**index)
    }

    /// Builds it, or brings it up to date.
    pub fn index(&mut self, columns: &[usize]) -> Flow {
        if self.index_on(columns).is_some_and(|index| index.indexed() == self.new.end) {
            return Ok(());
        }
        columns.iter().try_for_each(|column| self.open(*column))?;
        let known = self.indexes.extract_if(.., |(known, _)| known == columns).next();
        let extended = |index: Option<Index>, held, may_go_on: &dyn Fn() -> Flow| {
            let mut index = index.unwrap_or_else(|| Index::new(columns.len(), self.new.end as usize, held));
            index.extend(self.new.end, |rows| may_go_on().map(|()| self.keys_of(columns, rows)))?;
            Flow::Ok(index)
        };
        let in_time = || self.allowance.check();
        let index = match &self.cells {
            // There are too many sets of columns for all their indexes to be free.
            Cells::Stored { kept, .. } if columns.len() > 2 => {
                kept.index(columns, || extended(None, Held::default(), &in_time))?
            }
            Cells::Stored { kept, .. } => self.allowance.without_counting(|cancel| {
                let is_wanted = || if cancel.is_cancelled() { Err(Reason::Time.into()) } else { Ok(()) };
                kept.index(columns, || extended(None, Held::default(), &is_wanted))
            })?,
            _ => {
                extended(known.and_then(|(_, index)| Arc::into_inner(index)), Held::within(&self.allowance), &in_time)?
                    .into()
            }
        };
        self.indexes.push((columns.to_vec(), index));
        Ok(())
    }

    fn keys_of(&self, columns: &[usize], rows: Range<u32>) -> Vec<i64> {
        let rows = Vector { form: Form::Counting, cells: rows.map(i64::from).collect() };
        let mut keys = vec![0; rows.cells.len() * columns.len()];
        for (place, column) in columns.iter().enumerate() {
            let cells = self.fetch(*column, &rows);
            keys[place..]
                .iter_mut()
                .step_by(columns.len())
                .zip(&*cells.words(&self.shelf.dictionary))
                .for_each(|(key, word)| *key = *word);
        }
        keys
    }
}

/// Of two numbers. Which of an equal float and integer stays would depend on their order.
fn compare(one: i64, other: i64, dictionary: &Dictionary) -> Flow<Ordering> {
    if is_integer(one) && is_integer(other) {
        return Ok(one.cmp(&other));
    }
    let symbols = dictionary.read();
    let order = symbols.number_of(one).zip(symbols.number_of(other)).and_then(|(one, other)| one.compare(other));
    order.filter(|order| order.is_ne() || one == other).ok_or(Reason::Values.into())
}
