//! Some rows of a running plan, by column, and arithmetic on whole columns.

use std::borrow::Cow;
use std::sync::Arc;

use super::number::{Number, common_divisor, with_floats};
use super::words::{Dictionary, is_integer, units_of, word_of};
use crate::guest::Relation;
use crate::guest::plan::{Function, Term};
use crate::model::{EXACT_IN_FLOAT, POWERS_OF_TEN, Value};

/// The rows of a batch, so that its columns stay in the processor's cache.
pub const BATCH: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Words,
    /// Numerators of this denominator.
    Over(i64),
    /// The bits of floats.
    Floats,
    /// Integers that count up by one.
    Counting,
}

/// One that has a single cell has that in every row.
#[derive(Clone)]
pub struct Vector {
    pub form: Form,
    pub cells: Vec<i64>,
}

/// Its form is `Over` or `Floats`.
pub struct Numbers<'a> {
    pub form: Form,
    pub cells: Cow<'a, [i64]>,
}

impl Vector {
    pub fn of_words(cells: Vec<i64>) -> Self {
        Self { form: Form::Words, cells }
    }

    #[inline(always)]
    pub fn cell(&self, row: usize) -> i64 {
        self.cells[row.min(self.cells.len() - 1)]
    }

    fn picked(&self, rows: &[u32]) -> Self {
        let form = if self.form == Form::Counting { Form::Words } else { self.form };
        Self { form, cells: rows.iter().map(|row| self.cells[*row as usize]).collect() }
    }

    pub fn words(&self, dictionary: &Dictionary) -> Cow<'_, [i64]> {
        let decimals = |denominator| {
            let scale = POWERS_OF_TEN.iter().position(|power| *power == denominator)? as u8;
            self.cells.iter().map(|units| word_of(Value::decimal(*units, scale))).collect::<Option<Vec<_>>>()
        };
        match self.form {
            Form::Words | Form::Counting => Cow::Borrowed(&self.cells),
            Form::Over(1) if are_integers(&self.cells) => Cow::Borrowed(&self.cells),
            Form::Over(denominator) if let Some(words) = decimals(denominator) => words.into(),
            form => {
                let mut symbols = dictionary.write();
                self.cells.iter().map(|cell| symbols.code_number(number_in(form, *cell))).collect()
            }
        }
    }

    /// `None` unless they are all small exact numbers, or all floats.
    pub fn numbers(&self, dictionary: &Dictionary) -> Option<Numbers<'_>> {
        let cells = &self.cells[..];
        if matches!(self.form, Form::Over(_) | Form::Floats) {
            return Some(Numbers { form: self.form, cells: cells.into() });
        }
        if are_integers(cells) {
            return Some(Numbers { form: Form::Over(1), cells: cells.into() });
        }
        if let Some(most) = cells.iter().try_fold(0, |most, word| Some(units_of(*word)?.1.max(most))) {
            let scaled = |(units, scale): (i64, u8)| units.checked_mul(POWERS_OF_TEN[usize::from(most - scale)]);
            let cells = cells.iter().map(|word| scaled(units_of(*word)?)).collect::<Option<_>>()?;
            return Some(Numbers { form: Form::Over(POWERS_OF_TEN[usize::from(most)]), cells });
        }
        let symbols = dictionary.read();
        let bits = |word: &i64| {
            if let Number::Float(float) = symbols.number_of(*word)? { Some(float.to_bits() as i64) } else { None }
        };
        Some(Numbers { form: Form::Floats, cells: cells.iter().map(bits).collect::<Option<_>>()? })
    }

    pub fn each_number(&self, dictionary: &Dictionary) -> Vec<Option<Number>> {
        match self.form {
            Form::Words | Form::Counting => {
                let symbols = dictionary.read();
                self.cells.iter().map(|word| symbols.number_of(*word)).collect()
            }
            form => self.cells.iter().map(|cell| Some(number_in(form, *cell))).collect(),
        }
    }
}

fn are_integers(words: &[i64]) -> bool {
    words.iter().fold(true, |all, word| all & is_integer(*word))
}

pub fn number_in(form: Form, cell: i64) -> Number {
    match form {
        Form::Over(denominator) => Number::Exact(cell.into(), denominator.into()),
        _ => Number::Float(f64::from_bits(cell as u64)),
    }
}

#[inline(always)]
pub fn pairwise<A: Copy, T>(left: &[A], right: &[A], mut combine: impl FnMut(A, A) -> T) -> Vec<T> {
    match (left, right) {
        (_, &[b]) => left.iter().map(|a| combine(*a, b)).collect(),
        (&[a], _) => right.iter().map(|b| combine(a, *b)).collect(),
        _ => left.iter().zip(right).map(|(a, b)| combine(*a, *b)).collect(),
    }
}

/// `combine` also says whether its result is wrong. The loop has no exit, which keeps it tight.
#[inline(always)]
fn checked<A: Copy>(left: &[A], right: &[A], combine: impl Fn(A, A) -> (i64, bool)) -> Option<Cow<'static, [i64]>> {
    let mut is_wrong = false;
    let results = pairwise(left, right, |a, b| {
        let (result, is_this_wrong) = combine(a, b);
        is_wrong |= is_this_wrong;
        result
    });
    (!is_wrong).then_some(results.into())
}

pub fn tested<A: Copy + PartialOrd>(relation: Relation, left: &[A], right: &[A]) -> Vec<bool> {
    match relation {
        Relation::Less => pairwise(left, right, |a, b| a < b),
        Relation::AtMost => pairwise(left, right, |a, b| a <= b),
        Relation::Greater => pairwise(left, right, |a, b| a > b),
        Relation::AtLeast => pairwise(left, right, |a, b| a >= b),
        Relation::Equal => pairwise(left, right, |a, b| a == b),
        Relation::Unequal => pairwise(left, right, |a, b| a != b),
    }
}

impl Numbers<'_> {
    pub fn into_vector(self) -> Vector {
        Vector { form: self.form, cells: self.cells.into_owned() }
    }

    fn times(&self, factor: i64) -> Option<Cow<'_, [i64]>> {
        if factor == 1 {
            Some(Cow::Borrowed(&self.cells))
        } else {
            checked(&self.cells, &[factor], i64::overflowing_mul)
        }
    }

    /// Both over one denominator.
    fn aligned<'a>(&'a self, other: &'a Numbers) -> Option<([Cow<'a, [i64]>; 2], i64)> {
        let (Form::Over(p), Form::Over(q)) = (self.form, other.form) else { return None };
        let common = (p / common_divisor(p.into(), q.into()) as i64).checked_mul(q)?;
        Some(([self.times(common / p)?, other.times(common / q)?], common))
    }

    fn floats(&self) -> Option<Vec<f64>> {
        let is_small = |part: &i64| part.unsigned_abs() < EXACT_IN_FLOAT;
        match self.form {
            Form::Over(bottom) => (is_small(&bottom) && self.cells.iter().all(is_small))
                .then(|| self.cells.iter().map(|top| *top as f64 / bottom as f64).collect()),
            _ => Some(self.cells.iter().map(|bits| f64::from_bits(*bits as u64)).collect()),
        }
    }

    /// `None` where some row needs a closer look.
    pub fn apply(&self, function: Function, other: &Numbers) -> Option<Numbers<'static>> {
        use Function::*;
        let (Form::Over(p), Form::Over(q)) = (self.form, other.form) else {
            let combine = |a, b| with_floats(function, a, b).map_or((0, true), |float| (float.to_bits() as i64, false));
            return Some(Numbers { form: Form::Floats, cells: checked(&self.floats()?, &other.floats()?, combine)? });
        };
        let (cells, denominator) = match (function, &other.cells[..]) {
            (Multiply, _) => (checked(&self.cells, &other.cells, i64::overflowing_mul)?, p.checked_mul(q)?),
            (DivideExactly, &[divisor @ (1..)]) => (self.times(q)?.into_owned().into(), p.checked_mul(divisor)?),
            (Quotient, &[divisor @ (1..)]) if (p, q) == (1, 1) => (self.cells.iter().map(|a| a / divisor).collect(), 1),
            (Modulo, &[divisor @ (1..)]) if (p, q) == (1, 1) => {
                (self.cells.iter().map(|a| a.rem_euclid(divisor)).collect(), 1)
            }
            (Add | Subtract | Least | Greatest, _) => {
                let ([left, right], common) = self.aligned(other)?;
                let cells = match function {
                    Add => checked(&left, &right, i64::overflowing_add)?,
                    Subtract => checked(&left, &right, i64::overflowing_sub)?,
                    Least => pairwise(&left, &right, i64::min).into(),
                    _ => pairwise(&left, &right, i64::max).into(),
                };
                (cells, common)
            }
            _ => return None,
        };
        Some(Numbers { form: Form::Over(denominator), cells })
    }

    pub fn compare(&self, relation: Relation, other: &Numbers) -> Option<Vec<bool>> {
        if let Some(([left, right], _)) = self.aligned(other) {
            return Some(tested(relation, &left, &right));
        }
        let forms = [self.form, other.form];
        let (left, right) = (self.floats().filter(|_| forms.contains(&Form::Floats))?, other.floats()?);
        // How the engine rounds a fraction matters only where the two are next to each other.
        let margin = if forms.iter().any(|form| matches!(form, Form::Over(2..))) { 1e-12 } else { -1.0 };
        let is_apart = |a: f64, b: f64| (a - b).abs() > a.abs() * margin || margin < 0.0 && a == b;
        pairwise(&left, &right, is_apart).iter().all(|apart| *apart).then(|| tested(relation, &left, &right))
    }
}

/// A column for each variable that has a value.
#[derive(Clone)]
pub struct Batch {
    pub count: usize,
    columns: Vec<Option<Arc<Vector>>>,
}

impl Batch {
    pub fn of(count: usize) -> Self {
        Self { count, columns: Vec::new() }
    }

    pub fn get(&self, variable: usize) -> Option<&Arc<Vector>> {
        self.columns.get(variable)?.as_ref()
    }

    pub fn set(&mut self, variable: usize, vector: impl Into<Arc<Vector>>) {
        if self.columns.len() <= variable {
            self.columns.resize(variable + 1, None);
        }
        self.columns[variable] = Some(vector.into());
    }

    /// A column that it lacks is 0: the row of a branch that was not taken, or the origin of a lone row.
    pub fn vector(&self, term: Term) -> Arc<Vector> {
        match term {
            Term::Variable(variable) if let Some(vector) = self.get(variable) => vector.clone(),
            Term::Variable(_) => Vector::of_words(vec![0]).into(),
            Term::Word(word) => Vector::of_words(vec![word]).into(),
        }
    }

    /// These rows, with only these columns.
    pub fn picked(&self, rows: &[u32], kept: &[usize]) -> Self {
        let mut picked = Self { count: rows.len(), columns: vec![None; self.columns.len()] };
        for (variable, vector) in kept.iter().filter_map(|variable| Some((*variable, self.get(*variable)?))) {
            picked.columns[variable] =
                Some(if vector.cells.len() == 1 { vector.clone() } else { vector.picked(rows).into() });
        }
        picked
    }

    /// `passes` has one for each row, or one for all.
    pub fn filtered(self, passes: &[bool], kept: &[usize]) -> Self {
        if let [passes] = passes {
            return if *passes { self } else { Self::of(0) };
        }
        let (mut rows, mut count) = (vec![0; passes.len()], 0);
        for (row, passes) in passes.iter().enumerate() {
            rows[count] = row as u32;
            count += usize::from(*passes);
        }
        if count == self.count { self } else { self.picked(&rows[..count], kept) }
    }

    /// The words of these terms, row after row.
    pub fn rows(&self, terms: &[Term], dictionary: &Dictionary) -> Cow<'_, [i64]> {
        if let [Term::Variable(variable)] = terms
            && let Some(vector) = self.get(*variable).filter(|vector| vector.cells.len() == self.count)
        {
            return vector.words(dictionary);
        }
        let mut rows = vec![0; self.count * terms.len()];
        for (column, term) in terms.iter().enumerate() {
            let places = rows[column..].iter_mut().step_by(terms.len());
            match &self.vector(*term).words(dictionary)[..] {
                [word] => places.for_each(|place| *place = *word),
                words => places.zip(words).for_each(|(place, word)| *place = *word),
            }
        }
        rows.into()
    }
}
