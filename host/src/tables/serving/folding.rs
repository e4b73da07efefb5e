//! Counts, sums and extremes of a run of rows. A row that Prolog might take otherwise ends the run.

use std::cmp::Ordering;

use super::comparing::{as_float, by_value, exact};
use crate::guest::{Fold, TermWriter};
use crate::model::{POWERS_OF_TEN, Value};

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
            Self::ExactSum { units, scale } => {
                let power = |places: u8| i128::from(POWERS_OF_TEN[usize::from(places)]);
                let (more, places) = exact(value)?;
                (*units, *scale) = match places.cmp(scale) {
                    Ordering::Greater => (units.checked_mul(power(places - *scale))?.checked_add(more)?, places),
                    _ => (units.checked_add(more * power(*scale - places))?, *scale),
                };
            }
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

    pub fn write(&self, reply: &mut TermWriter) {
        match *self {
            Self::Count(count) => reply.value(Value::Integer(count)),
            Self::ExactSum { units, scale } => reply.decimal(units, scale),
            Self::FloatSum(sum) => reply.value(Value::Float(sum)),
            Self::Extreme(_, best) => reply.value(best.unwrap_or(Value::Text("none"))),
        }
    }
}
