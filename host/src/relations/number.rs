//! Prolog's arithmetic on one pair of numbers. `None` leaves the case to Prolog.

use std::cmp::Ordering;

use crate::guest::plan::Function;
use crate::model::EXACT_IN_FLOAT;

#[derive(Clone, Copy)]
pub enum Number {
    /// A numerator and a positive denominator, which need not be in lowest terms.
    Exact(i128, i128),
    Float(f64),
}

pub fn common_divisor(one: i128, other: i128) -> i128 {
    let (mut a, mut b) = (one.unsigned_abs(), other.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a as i128
}

/// Whether an overflow or an underflow is an error depends on Prolog's flags.
pub fn is_usual(float: f64) -> bool {
    float.is_normal() || float == 0.0
}

impl Number {
    pub fn reduced(self) -> Self {
        match self {
            Self::Exact(top, bottom @ 2..) => {
                let divisor = common_divisor(top, bottom);
                Self::Exact(top / divisor, bottom / divisor)
            }
            _ => self,
        }
    }

    fn integer(self) -> Option<i128> {
        if let Self::Exact(integer, 1) = self.reduced() { Some(integer) } else { None }
    }

    pub fn roughly(self) -> f64 {
        match self {
            Self::Exact(top, bottom) => top as f64 / bottom as f64,
            Self::Float(float) => float,
        }
    }

    /// Only where one rounding gives it.
    pub fn as_float(self) -> Option<f64> {
        let is_small = |part: i128| part.unsigned_abs() < EXACT_IN_FLOAT.into();
        match self {
            Self::Exact(top, bottom) if !is_small(top) || !is_small(bottom) => None,
            _ => Some(self.roughly()),
        }
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Exact(a, p), Self::Exact(b, q)) => Some(a.checked_mul(q)?.cmp(&b.checked_mul(p)?)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Exact(..), Self::Float(float)) => {
                let is_apart = (self.roughly() - float).abs() > float.abs() * 1e-12;
                let is_sure = is_apart || self.integer().is_some() && self.as_float().is_some();
                self.roughly().partial_cmp(&float).filter(|_| is_sure)
            }
            (Self::Float(_), Self::Exact(..)) => other.compare(self).map(Ordering::reverse),
        }
    }

    pub fn apply(self, function: Function, other: Self) -> Option<Self> {
        use Function::*;
        match (function, self, other) {
            (Least | Greatest, ..) => match self.compare(other)? {
                Ordering::Equal => matches!((self, other), (Self::Exact(..), Self::Exact(..))).then_some(self),
                order => Some(if order.is_lt() == (function == Least) { self } else { other }),
            },
            (Quotient, ..) => Some(Self::Exact(self.integer()?.checked_div(other.integer()?)?, 1)),
            (Modulo, ..) => {
                Some(Self::Exact(self.integer()?.checked_rem_euclid(other.integer().filter(|it| *it > 0)?)?, 1))
            }
            (Divide, ..) if self.integer().zip(other.integer()).is_some_and(|(a, b)| a.checked_rem(b) != Some(0)) => {
                with_floats(function, self.as_float()?, other.as_float()?).map(Self::Float)
            }
            (_, Self::Exact(a, p), Self::Exact(b, q)) => {
                let (top, bottom) = match function {
                    Add if p == q => (a.checked_add(b)?, p),
                    Add => (a.checked_mul(q)?.checked_add(b.checked_mul(p)?)?, p.checked_mul(q)?),
                    Subtract => (a.checked_mul(q)?.checked_sub(b.checked_mul(p)?)?, p.checked_mul(q)?),
                    Multiply => (a.checked_mul(b)?, p.checked_mul(q)?),
                    _ => (a.checked_mul(q)?.checked_mul(b.signum())?, p.checked_mul(b.checked_abs()?)?),
                };
                (bottom > 0).then_some(Self::Exact(top, bottom))
            }
            _ => with_floats(function, self.as_float()?, other.as_float()?).map(Self::Float),
        }
    }
}

#[inline(always)]
pub fn with_floats(function: Function, a: f64, b: f64) -> Option<f64> {
    let result = match function {
        Function::Add => a + b,
        Function::Subtract => a - b,
        Function::Multiply => a * b,
        Function::Divide | Function::DivideExactly => a / b,
        _ => return None,
    };
    Some(result).filter(|result| is_usual(*result))
}
