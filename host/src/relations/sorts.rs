//! Which kinds of value each variable can have, and so whether a built-in could throw.

use super::allowance::Flow;
use super::engine::Engine;
use super::words::{DATE, EXACT, FLOAT, INTEGER, NUMBER, PLAIN_TEXT, Sorts, UNBOUND};
use crate::guest::Relation;
use crate::guest::plan::{Expression, Function, Meaning, Term};

/// A column is not read until its sorts are asked for.
pub enum Origin {
    Known(Sorts),
    Column(usize, usize),
    Any(Vec<Term>),
}

/// Of each variable of a rule.
#[derive(Default)]
pub struct Origins(Vec<Origin>);

fn within(sorts: Sorts, allowed: Sorts) -> bool {
    sorts & !allowed == 0
}

impl Origins {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, origin: Origin) -> usize {
        self.0.push(origin);
        self.0.len() - 1
    }

    pub fn sorts(&self, term: Term, engine: &mut Engine) -> Flow<Sorts> {
        let (mut sorts, mut waiting, mut seen) = (0, vec![term], Vec::new());
        while let Some(term) = waiting.pop() {
            match term {
                Term::Word(UNBOUND) => sorts = Sorts::MAX,
                Term::Word(word) => sorts |= engine.shelf.dictionary.read().sort_of(word),
                Term::Variable(variable) if seen.contains(&variable) => {}
                Term::Variable(variable) => {
                    seen.push(variable);
                    match &self.0[variable] {
                        Origin::Known(known) => sorts |= known,
                        Origin::Column(relation, column) => sorts |= engine.relations[*relation].sorts(*column)?,
                        Origin::Any(terms) => waiting.extend(terms),
                    }
                }
            }
        }
        Ok(sorts)
    }

    pub fn may_be_float(&self, term: Term, engine: &mut Engine) -> Flow<bool> {
        Ok(self.sorts(term, engine)? & FLOAT != 0)
    }

    /// Whether it may throw, and the sorts of its results.
    pub fn outcome(&self, meaning: &Meaning, engine: &mut Engine) -> Flow<(bool, Sorts)> {
        Ok(match meaning {
            Meaning::Compare(_, [left, right]) => {
                (self.calculated(left, engine)?.0 | self.calculated(right, engine)?.0, 0)
            }
            Meaning::Order(Relation::Equal | Relation::Unequal, _) | Meaning::Has(..) => (false, 0),
            Meaning::Order(_, [left, right]) => {
                let sorts = self.sorts(*left, engine)? | self.sorts(*right, engine)?;
                (![NUMBER, DATE, PLAIN_TEXT].iter().any(|alike| within(sorts, *alike)), 0)
            }
            Meaning::Calculate(expression) => self.calculated(expression, engine)?,
            Meaning::OnlyPrologKnows => (true, Sorts::MAX),
        })
    }

    fn calculated(&self, expression: &Expression, engine: &mut Engine) -> Flow<(bool, Sorts)> {
        use Function::*;
        let (function, parts) = match expression {
            Expression::Leaf(term) => {
                return self.sorts(*term, engine).map(|sorts| (!within(sorts, NUMBER), sorts & NUMBER));
            }
            Expression::Apply(function, parts) => (*function, parts),
        };
        let (left, right) = (self.calculated(&parts[0], engine)?, self.calculated(&parts[1], engine)?);
        let (sorts, is_by_constant) =
            (left.1 | right.1, matches!(parts[1], Expression::Leaf(Term::Word(word)) if word != 0));
        let (may_throw, more) = match function {
            Least | Greatest => (false, 0),
            // A float can overflow.
            Add | Subtract | Multiply => (!within(sorts, EXACT), INTEGER),
            DivideExactly => (!is_by_constant || !within(sorts, EXACT), EXACT),
            Divide => (true, NUMBER),
            Quotient | Modulo => (!is_by_constant || !within(sorts, INTEGER), 0),
        };
        Ok((left.0 || right.0 || may_throw, sorts | more))
    }
}
