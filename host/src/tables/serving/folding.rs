//! Counts, sums and extremes of a run of rows. A row that Prolog might take otherwise ends the run.

use std::cmp::Ordering;

use super::comparing::{as_float, by_value, exact};
use super::scan::Match;
use crate::guest::{Fold, TermWriter};
use crate::model::{POWERS_OF_TEN, Value};
use crate::store::Segment;

pub enum Running<'a> {
    Count(i64),
    /// Exact sums can be taken in any order, so this one starts from zero.
    ExactSum {
        units: i128,
        scale: u8,
    },
    /// Each step rounds, so this one goes on from Prolog's sum so far.
    FloatSum(f64),
    Extreme(Ordering, Option<Value<'a>>),
}

impl<'a> Running<'a> {
    pub fn of(fold: Fold) -> Self {
        match fold {
            Fold::Count => Self::Count(0),
            Fold::Sum(Some(so_far)) => Self::FloatSum(so_far),
            Fold::Sum(None) => Self::ExactSum { units: 0, scale: 0 },
            Fold::Min => Self::Extreme(Ordering::Less, None),
            Fold::Max => Self::Extreme(Ordering::Greater, None),
        }
    }

    /// `None` leaves it as it was.
    #[inline(always)]
    pub fn take(&mut self, value: Value<'a>) -> Option<()> {
        match self {
            Self::Count(count) => *count += 1,
            Self::ExactSum { .. } => exact(value).and_then(|(units, places)| self.add_exactly(units, places))?,
            // Whether an overflow or an underflow is an error depends on Prolog's flags.
            Self::FloatSum(sum) => *sum = Some(*sum + as_float(value)?).filter(|sum| sum.is_normal() || *sum == 0.0)?,
            Self::Extreme(better, best) => match by_value(value, best.unwrap_or(value))? {
                Ordering::Equal if best.is_some_and(|best| best != value) => return None,
                order if order == *better || best.is_none() => *best = Some(value),
                _ => {}
            },
        }
        Some(())
    }

    /// Adds all these rows at once, if the sum and the segment are exact. `None` leaves it as it was.
    pub fn take_words(&mut self, segment: &Segment, matches: &[Match]) -> Option<()> {
        let places = segment
            .places()
            .filter(|_| matches!(self, Self::ExactSum { .. }) && matches.iter().all(|found| found.is_certain))?;
        self.add_exactly(matches.iter().map(|found| i128::from(segment.word(found.offset as usize))).sum(), places)
    }

    #[inline(always)]
    fn add_exactly(&mut self, more: i128, places: u8) -> Option<()> {
        let Self::ExactSum { units, scale } = self else { return None };
        let common = places.max(*scale);
        let scaled = |units: i128, places: u8| units.checked_mul(POWERS_OF_TEN[usize::from(common - places)].into());
        (*units, *scale) = (scaled(*units, *scale)?.checked_add(scaled(more, places)?)?, common);
        Some(())
    }

    pub fn write(&self, reply: &mut TermWriter) {
        match *self {
            Self::Count(count) => reply.value(Value::Integer(count)),
            Self::ExactSum { units, scale } => reply.decimal(units, scale),
            Self::FloatSum(sum) => reply.value(Value::Float(sum)),
            Self::Extreme(_, best) => reply.value(best.unwrap_or(Value::Text("none"))),
        }
    }
}
