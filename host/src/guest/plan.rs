//! A plan: the rules that a goal can reach, as plain data. `prolog/solve/plans/translation.pl` writes it.
//!
//! It comes as one flat list of cells, in which a name or a count says what follows. Every number in it is checked here.

use super::{Cell, Relation};
use crate::model::{Result, Value};
use crate::sandbox::garbled;

const DEEPEST: usize = 200;
const MOST_VARIABLES: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    Variable(usize),
    /// A constant, in the evaluator's code for it.
    Word(i64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    /// `/` where that gives a fraction.
    DivideExactly,
    Divide,
    Quotient,
    Modulo,
    Least,
    Greatest,
}

#[derive(Clone)]
pub enum Expression {
    Leaf(Term),
    Apply(Function, Box<[Expression; 2]>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Number,
    Integer,
    Float,
    Atom,
    Missing,
}

/// What a built-in does, where the host can do it too.
#[derive(Clone)]
pub enum Meaning {
    Compare(Relation, [Expression; 2]),
    /// In the standard order of terms.
    Order(Relation, [Term; 2]),
    Has(Property, Term),
    /// The result is the built-in's last variable, which occurs in no earlier goal.
    Calculate(Expression),
    OnlyPrologKnows,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Count,
    Sum,
    Min,
    Max,
}

#[derive(Clone)]
pub enum Goal {
    Scan(usize, Vec<Term>),
    Call(usize, Vec<Term>),
    Among(Term, Vec<i64>),
    Unify(Term, Term),
    /// The guest knows it by its id, and can run it on the values of its variables.
    Builtin {
        id: usize,
        variables: Vec<usize>,
        meaning: Meaning,
    },
    /// The plan holds only if this has no value yet.
    Unbound(Term),
    /// The plan holds only if this is no float.
    Exact(Term),
    Or(Vec<Vec<Goal>>),
    Not(Vec<Goal>),
    /// With `groups`, it has a result for each value of those variables, as `aggregate/3` has.
    Fold {
        fold: Fold,
        groups: Option<Vec<usize>>,
        value: Term,
        result: Term,
        body: Vec<Goal>,
    },
    /// A key of `order` is descending if it is marked.
    Select {
        order: Vec<(Term, bool)>,
        distinct: Option<Vec<Term>>,
        limit: Option<Term>,
        body: Vec<Goal>,
    },
}

#[derive(Clone)]
pub struct Clause {
    pub variables: usize,
    pub head: Vec<Term>,
    pub body: Vec<Goal>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tabling {
    None,
    All,
    /// It keeps only the least or the greatest value in this column.
    Best(Fold, usize),
}

#[derive(Clone)]
pub struct Predicate {
    pub arity: usize,
    pub tabling: Tabling,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy)]
pub enum Rows {
    /// A served table, by its stamp.
    Table(i64),
    /// Facts that the guest has sent under this number.
    Facts(i64),
}

pub struct Program {
    /// Each with its arity.
    pub relations: Vec<(Rows, usize)>,
    pub predicates: Vec<Predicate>,
}

/// The arities that a goal's scans and calls must have.
#[derive(Clone, Default)]
pub struct Arities {
    relations: Vec<usize>,
    predicates: Vec<usize>,
}

pub struct PlanReader<'a, 'b> {
    cells: std::slice::Iter<'a, Cell<'a>>,
    code: &'b mut dyn FnMut(Cell) -> Option<i64>,
    arities: &'b mut Arities,
    variables: usize,
    depth: usize,
}

impl<'a, 'b> PlanReader<'a, 'b> {
    pub fn of(cells: &'a [Cell<'a>], arities: &'b mut Arities, code: &'b mut dyn FnMut(Cell) -> Option<i64>) -> Self {
        Self { cells: cells.iter(), code, arities, variables: 0, depth: 0 }
    }

    pub fn program(mut self) -> Result<Program> {
        let mut read = || {
            let relations = self.several(|it| Some((it.rows()?, it.below(1025)?)))?;
            self.arities.relations = relations.iter().map(|(_, arity)| *arity).collect();
            self.arities.predicates = self.several(|it| it.below(1025))?;
            let predicates = self.arities.predicates.clone().into_iter().map(|arity| self.predicate(arity));
            Some(Program { relations, predicates: predicates.collect::<Option<_>>()? })
        };
        read().ok_or_else(|| garbled("its plan has a mistake"))
    }

    /// Its head has the variables whose values are wanted.
    pub fn goal(mut self) -> Result<Clause> {
        self.clause().ok_or_else(|| garbled("its plan's goal has a mistake"))
    }

    fn integer(&mut self) -> Option<i64> {
        if let Cell::Value(Value::Integer(number)) = self.cells.next()? { Some(*number) } else { None }
    }

    fn below(&mut self, end: usize) -> Option<usize> {
        usize::try_from(self.integer()?).ok().filter(|number| *number < end)
    }

    fn name(&mut self) -> Option<&'a str> {
        if let Cell::Value(Value::Text(name)) = self.cells.next()? { Some(name) } else { None }
    }

    fn named<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        let name = self.name()?;
        choices.iter().find(|(known, _)| *known == name).map(|(_, choice)| *choice)
    }

    fn several<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.below(self.cells.len().max(1))?).map(|_| read(self)).collect()
    }

    fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.named(&[("some", true), ("none", false)])? { read(self).map(Some) } else { Some(None) }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= DEEPEST)?;
        read(self).inspect(|_| self.depth -= 1)
    }

    fn rows(&mut self) -> Option<Rows> {
        let is_table = self.named(&[("table", true), ("facts", false)])?;
        self.integer().map(if is_table { Rows::Table } else { Rows::Facts })
    }

    fn predicate(&mut self, arity: usize) -> Option<Predicate> {
        let tabling = match self.name()? {
            "none" => Tabling::None,
            "all" => Tabling::All,
            "min" => Tabling::Best(Fold::Min, self.below(arity)?),
            "max" => Tabling::Best(Fold::Max, self.below(arity)?),
            _ => return None,
        };
        let clauses = self.several(|it| it.clause().filter(|clause| clause.head.len() == arity))?;
        Some(Predicate { arity, tabling, clauses })
    }

    fn clause(&mut self) -> Option<Clause> {
        self.variables = self.below(MOST_VARIABLES)?;
        Some(Clause { variables: self.variables, head: self.several(Self::term)?, body: self.body()? })
    }

    fn variable(&mut self) -> Option<usize> {
        self.below(self.variables)
    }

    fn word(&mut self) -> Option<i64> {
        (self.code)(*self.cells.next()?)
    }

    fn term(&mut self) -> Option<Term> {
        match self.named(&[("v", true), ("c", false)])? {
            true => self.variable().map(Term::Variable),
            false => self.word().map(Term::Word),
        }
    }

    fn arguments(&mut self, arity: usize) -> Option<Vec<Term>> {
        self.several(Self::term).filter(|terms| terms.len() == arity)
    }

    fn body(&mut self) -> Option<Vec<Goal>> {
        self.nested(|it| it.several(Self::step))
    }

    fn step(&mut self) -> Option<Goal> {
        Some(match self.name()? {
            "scan" => {
                let relation = self.below(self.arities.relations.len())?;
                Goal::Scan(relation, self.arguments(self.arities.relations[relation])?)
            }
            "call" => {
                let predicate = self.below(self.arities.predicates.len())?;
                Goal::Call(predicate, self.arguments(self.arities.predicates[predicate])?)
            }
            "among" => Goal::Among(self.term()?, self.several(Self::word)?),
            "unify" => Goal::Unify(self.term()?, self.term()?),
            "builtin" => Goal::Builtin {
                id: self.below(usize::MAX)?,
                variables: self.several(Self::variable)?,
                meaning: self.meaning()?,
            },
            "unbound" => Goal::Unbound(self.term()?),
            "exact" => Goal::Exact(self.term()?),
            "or" => Goal::Or(self.several(Self::body)?),
            "not" => Goal::Not(self.body()?),
            "fold" => Goal::Fold {
                fold: self.named(&[
                    ("count", Fold::Count),
                    ("sum", Fold::Sum),
                    ("min", Fold::Min),
                    ("max", Fold::Max),
                ])?,
                groups: self.optional(|it| it.several(Self::variable))?,
                value: self.term()?,
                result: self.term()?,
                body: self.body()?,
            },
            "select" => Goal::Select {
                order: self.several(|it| Some((it.term()?, it.named(&[("desc", true), ("asc", false)])?)))?,
                distinct: self.optional(|it| it.several(Self::term))?,
                limit: self.optional(Self::term)?,
                body: self.body()?,
            },
            _ => return None,
        })
    }

    fn meaning(&mut self) -> Option<Meaning> {
        use Property::*;
        Some(match self.name()? {
            "compare" => {
                Meaning::Compare(Relation::arithmetic(self.name()?)?, [self.expression()?, self.expression()?])
            }
            "order" => Meaning::Order(Relation::standard(self.name()?)?, [self.term()?, self.term()?]),
            "has" => {
                let names =
                    [("number", Number), ("integer", Integer), ("float", Float), ("atom", Atom), ("missing", Missing)];
                Meaning::Has(self.named(&names)?, self.term()?)
            }
            "is" => Meaning::Calculate(self.expression()?),
            "other" => Meaning::OnlyPrologKnows,
            _ => return None,
        })
    }

    fn expression(&mut self) -> Option<Expression> {
        let function = match self.name()? {
            "leaf" => return self.term().map(Expression::Leaf),
            "+" => Function::Add,
            "-" => Function::Subtract,
            "*" => Function::Multiply,
            "exactly" => Function::DivideExactly,
            "/" => Function::Divide,
            "//" => Function::Quotient,
            "mod" => Function::Modulo,
            "min" => Function::Least,
            "max" => Function::Greatest,
            _ => return None,
        };
        self.nested(|it| Some(Expression::Apply(function, Box::new([it.expression()?, it.expression()?]))))
    }
}

/// What the guest asks about plans. `prolog/solve/plans/asking.pl` is the other side.
#[derive(Clone, Copy)]
pub enum PlanCall {
    /// One more fact of this number. A string in it names a term that only the guest knows, where `has_names` says so.
    Fact {
        number: i64,
        has_names: bool,
    },
    NewFacts(i64),
    ForgetFacts(i64),
    /// For a proof, each derived row keeps the rows that it came from.
    Rules {
        keeps_causes: bool,
    },
    /// The first `most` answers. They are in Prolog's order, or else each comes once.
    /// Where Prolog `has_begun` to give them, no other order will do.
    Solve {
        is_ordered: bool,
        most: Option<usize>,
        has_begun: bool,
        is_again: bool,
    },
    /// The tabled answers from which the goal, a call with no variables, was first derived.
    Why {
        is_again: bool,
    },
    /// The built-ins that the last run could not settle, each with the values of its variables.
    Doubts,
    /// The solutions of one of those, or `None` if it throws.
    Settle {
        doubt: usize,
        solutions: Option<usize>,
    },
    Fetch {
        handle: i64,
        from: usize,
    },
    Release(i64),
}

impl PlanCall {
    pub fn of(cells: &[Cell]) -> Option<Self> {
        let value = |index: usize| if let Cell::Value(value) = cells.get(index)? { Some(*value) } else { None };
        let number = |index| if let Value::Integer(number) = value(index)? { Some(number) } else { None };
        let size = |index| usize::try_from(number(index)?).ok();
        let is = |index, name| value(index) == Some(Value::Text(name));
        let Value::Text(name) = value(0)? else { return None };
        Some(match name {
            "fact" => Self::Fact { number: number(1)?, has_names: is(2, "named") },
            "new_facts" => Self::NewFacts(number(1)?),
            "forget_facts" => Self::ForgetFacts(number(1)?),
            "rules" => Self::Rules { keeps_causes: is(1, "why") },
            "solve" => Self::Solve {
                is_again: is(1, "again"),
                is_ordered: is(2, "ordered"),
                most: size(3),
                has_begun: size(4)? > 0,
            },
            "why" => Self::Why { is_again: is(1, "again") },
            "doubts" => Self::Doubts,
            "settle" => Self::Settle { doubt: size(1)?, solutions: size(2) },
            "fetch" => Self::Fetch { handle: number(1)?, from: size(2)? },
            "release" => Self::Release(number(1)?),
            _ => return None,
        })
    }
}
