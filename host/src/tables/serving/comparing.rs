//! Prolog's comparisons, on cells. Where the engine might answer otherwise, or raise an error, it is asked itself.

use std::cmp::Ordering;
use std::ops::Range;

use crate::guest::{Operand, Operator, Relation, Test};
use crate::model::{EXACT_IN_FLOAT, POWERS_OF_TEN, Value};
use crate::store::Segment;
use crate::tables::reading::typing::{is_missing, iso};

const WORTH_A_THRESHOLD: usize = 200;

/// `None` leaves the row to Prolog.
pub type Verdict = Option<bool>;

#[inline(always)]
pub fn verdict(operator: Operator, left: Value, right: Value) -> Verdict {
    match operator {
        Operator::Arithmetic(relation) => by_value(left, right).map(|order| relation.holds(order)),
        Operator::Standard(relation @ (Relation::Equal | Relation::Unequal)) => match (left, right) {
            (Value::Nested(_), Value::Nested(_)) => None,
            _ => Some((left == right) == (relation == Relation::Equal)),
        },
        Operator::Standard(relation) => in_standard_order(left, right).map(|order| relation.holds(order)),
        Operator::IsNumber => Some(!matches!(left, Value::Text(_) | Value::Nested(_))),
        Operator::IsAtom => Some(matches!(left, Value::Text(_))),
        Operator::IsPresent => is_present(left),
        Operator::IsNested => (!matches!(left, Value::Nested(_))).then_some(false),
    }
}

/// Whether a word such as `NA` is missing depends on the other columns: see prolog/memory/tables/missing.pl.
#[inline(always)]
fn is_present(cell: Value) -> Verdict {
    match cell {
        Value::Text("" | "null" | "NULL" | "N/A" | "n/a" | "-") => Some(false),
        Value::Text(text) if is_missing(text) => None,
        _ => Some(true),
    }
}

/// Where a comparison with a number changes its verdict, among a segment's words. The others then need no decoding.
pub struct Threshold {
    pub near: Range<i64>,
    /// Below those, and above them.
    pub sides: [Verdict; 2],
}

impl Threshold {
    #[inline]
    pub fn of(segment: &Segment, operator: Operator, right: Value, rows: usize) -> Option<Self> {
        let Operator::Arithmetic(relation) = operator else { return None };
        let (words, value) = segment.scale().filter(|_| rows >= WORTH_A_THRESHOLD)?;
        let first_where = |is_past: &dyn Fn(Option<Ordering>) -> bool| {
            let Range { mut start, mut end } = words;
            while start < end {
                let middle = start.midpoint(end).min(end - 1);
                if is_past(by_value(value(middle), right)) { end = middle } else { start = middle + 1 }
            }
            start
        };
        let start = first_where(&|order| order != Some(Ordering::Less));
        let end = first_where(&|order| order == Some(Ordering::Greater));
        let sides = [Ordering::Less, Ordering::Greater].map(|order| Some(relation.holds(order)));
        Some(Self { near: start..end, sides })
    }
}

/// The units and the scale.
#[inline(always)]
fn exact(value: Value) -> Option<(i128, u8)> {
    match value {
        Value::Integer(number) => Some((number.into(), 0)),
        Value::Decimal { units, scale } => Some((units.into(), scale)),
        _ => None,
    }
}

/// Only where there is one float that it could become.
#[inline(always)]
fn as_float(value: Value) -> Option<f64> {
    match value {
        Value::Float(number) => Some(number),
        Value::Integer(number) if number.unsigned_abs() < EXACT_IN_FLOAT => Some(number as f64),
        _ => None,
    }
}

#[inline(always)]
fn by_value(left: Value, right: Value) -> Option<Ordering> {
    let power = |scale: u8| POWERS_OF_TEN[usize::from(scale)];
    // How the engine rounds a fraction matters only where the two are next to each other.
    let apart = |units: i64, scale, float: f64| {
        let difference = units as f64 / power(scale) as f64 - float;
        (difference.abs() > float.abs() * 1e-12).then(|| difference.total_cmp(&0.0))
    };
    match (left, right) {
        (Value::Integer(a), Value::Integer(b)) => Some(a.cmp(&b)),
        (Value::Decimal { units, scale }, Value::Float(float)) => apart(units, scale, float),
        (Value::Float(float), Value::Decimal { units, scale }) => apart(units, scale, float).map(Ordering::reverse),
        (Value::Float(_), _) | (_, Value::Float(_)) => as_float(left)?.partial_cmp(&as_float(right)?),
        _ => {
            let ((a, p), (b, q)) = (exact(left)?, exact(right)?);
            Some((a * i128::from(power(q))).cmp(&(b * i128::from(power(p)))))
        }
    }
}

/// Prolog refuses to order a missing value, or a date against anything else: see prolog/memory/tables/ordering.pl.
fn in_standard_order(left: Value, right: Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Text(a), Value::Text(b)) => {
            matches!([a, b].map(text_kind), [TextKind::Date, TextKind::Date] | [TextKind::Word, TextKind::Word])
                .then(|| a.cmp(b))
        }
        _ => exact(left).zip(exact(right)).and_then(|_| by_value(left, right)),
    }
}

pub enum TextKind {
    Word,
    Date,
    /// It may stand for a missing value.
    Marker,
    /// It may be a date or a time in another spelling.
    Other,
}

pub fn text_kind(text: &str) -> TextKind {
    let is_time = text.starts_with(|first: char| first.is_ascii_digit()) && text.contains(':');
    match text.split_at_checked(10) {
        Some((day, time)) if iso(day).is_some() && !time.starts_with('T') => TextKind::Date,
        _ if text.is_empty() || is_missing(text) => TextKind::Marker,
        _ if is_time || may_be_date(text) => TextKind::Other,
        _ => TextKind::Word,
    }
}

/// It has two digits, and two of the marks that part a date.
fn may_be_date(text: &str) -> bool {
    text.bytes().filter(u8::is_ascii_digit).count() >= 2
        && text.bytes().filter(|byte| b"-/. ".contains(byte)).count() >= 2
}

impl<'a> Test<'a> {
    /// The value that an index can look up.
    pub(super) fn key(&self) -> Option<Value<'a>> {
        match (self.operator, self.operand) {
            (Operator::Standard(Relation::Equal), Operand::Value(value)) => Some(value),
            _ => None,
        }
    }
}
