//! From a clause to its steps. The goals are followed in their written order, as Prolog would run them, which settles
//! for each one which of its variables have values by then.

use std::sync::Arc;

use super::allowance::{Flow, Halt, Held, Reason};
use super::engine::Engine;
use super::relation::{Listed, Relation};
use super::sorts::{Origin, Origins};
use super::steps::{Action, Builtin, Folding, Rule, Selecting, Source, Step, doubt_errors, mentions, path, variables};
use super::words::{FLOAT, INTEGER, NUMBER, Sorts, UNBOUND};
use crate::guest::plan::{Clause, Expression, Fold, Goal, Meaning, Tabling, Term};

const MOST_GOALS: usize = 4000;
const DEEPEST: usize = 100;

/// What is known of one of Prolog's variables.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Free,
    Same(usize),
    Bound(Term),
    /// It has a value after some branches, and not after others.
    Unsure,
}

/// A term of a clause: either its value, or the variable that has none yet.
type Found = Result<Term, usize>;

pub struct Unfolded {
    pub rule: Rule,
    /// It may mean something else for a call that gives more of its arguments.
    pub depends_on_call: bool,
    origins: Origins,
}

impl Unfolded {
    pub fn sorts(&self, engine: &mut Engine) -> Flow<Vec<Sorts>> {
        self.rule.head.iter().map(|term| self.origins.sorts(*term, engine)).collect()
    }
}

struct Unfolder<'a> {
    engine: &'a mut Engine,
    /// The first `arity` are the arguments of the call.
    states: Vec<State>,
    arity: usize,
    origins: Origins,
    depends_on_call: bool,
    open: Vec<usize>,
    goals: usize,
    depth: usize,
}

/// For a call that gives the marked arguments. One that the clause leaves with no value is `UNBOUND`.
pub fn unfold(engine: &mut Engine, clause: &Clause, given: &[bool]) -> Flow<Unfolded> {
    let (arity, origins) = (given.len(), Origins::default());
    let states = vec![State::Free; arity];
    let mut it =
        Unfolder { engine, states, arity, origins, depends_on_call: false, open: Vec::new(), goals: 0, depth: 0 };
    (0..arity).filter(|place| given[*place]).for_each(|place| _ = it.give(place, Origin::Known(Sorts::MAX)));
    let (arguments, mut steps) = (Vec::from_iter((0..arity).map(Term::Variable)), Vec::new());
    it.clause(clause, &arguments, &mut steps)?;
    let result = |(place, argument): (usize, &Term)| match it.find(*argument)? {
        Ok(term) => Flow::Ok(term),
        Err(free) if free == place => Ok(Term::Word(UNBOUND)),
        Err(_) => Err(Reason::Unbound.into()),
    };
    let head = arguments.iter().enumerate().map(result).collect::<Flow<_>>()?;
    let rule = Rule { head, steps, variables: it.origins.count() }.without_unread_outputs();
    Ok(Unfolded { rule, depends_on_call: it.depends_on_call, origins: it.origins })
}

fn shifted(term: Term, base: usize) -> Term {
    if let Term::Variable(variable) = term { Term::Variable(base + variable) } else { term }
}

impl Unfolder<'_> {
    fn find(&self, term: Term) -> Flow<Found> {
        let Term::Variable(mut variable) = term else { return Ok(Ok(term)) };
        loop {
            match self.states[variable] {
                State::Free => return Ok(Err(variable)),
                State::Same(other) => variable = other,
                State::Bound(value) => return Ok(Ok(value)),
                State::Unsure => return Err(Reason::Unbound.into()),
            }
        }
    }

    fn value(&self, term: Term, base: usize) -> Flow<Term> {
        self.find(shifted(term, base))?.or(Err(Reason::Unbound.into()))
    }

    fn give(&mut self, free: usize, origin: Origin) -> usize {
        let variable = self.origins.add(origin);
        self.states[free] = State::Bound(Term::Variable(variable));
        variable
    }

    fn counter(&mut self) -> usize {
        self.origins.add(Origin::Known(INTEGER))
    }

    fn unify(&mut self, left: Found, right: Found, steps: &mut Vec<Step>) {
        match (left, right) {
            _ if left == right => {}
            (Err(one), Err(other)) => self.states[one.max(other)] = State::Same(one.min(other)),
            (Err(free), Ok(value)) | (Ok(value), Err(free)) => self.states[free] = State::Bound(value),
            (Ok(left), Ok(right)) => steps.push(Step::unify(left, right)),
        }
    }

    fn clause(&mut self, clause: &Clause, arguments: &[Term], steps: &mut Vec<Step>) -> Flow {
        let base = self.states.len();
        self.states.resize(base + clause.variables, State::Free);
        for (parameter, argument) in clause.head.iter().zip(arguments) {
            self.unify(self.find(shifted(*parameter, base))?, self.find(*argument)?, steps);
        }
        self.body(&clause.body, base, steps)
    }

    fn body(&mut self, goals: &[Goal], base: usize, steps: &mut Vec<Step>) -> Flow {
        (self.goals, self.depth) = (self.goals + goals.len() + 1, self.depth + 1);
        if self.goals > MOST_GOALS || self.depth > DEEPEST || self.states.len() > 20 * MOST_GOALS {
            return Err(Reason::Size.into());
        }
        self.engine.allowance.check()?;
        goals.iter().try_for_each(|goal| self.goal(goal, base, steps))?;
        self.depth -= 1;
        Ok(())
    }

    fn goal(&mut self, goal: &Goal, base: usize, steps: &mut Vec<Step>) -> Flow {
        let all = |terms: &[Term]| Vec::from_iter(terms.iter().map(|term| shifted(*term, base)));
        match goal {
            Goal::Scan(relation, arguments) => steps.push(self.scan(*relation, &all(arguments))?),
            Goal::Call(predicate, arguments) => self.call(*predicate, &all(arguments), steps)?,
            Goal::Among(term, words) => {
                let mut rows = Listed::new(1, Held::within(&self.engine.allowance));
                rows.extend(words, words.len())?;
                let relation = self.engine.add(|shelf, allowance| Relation::listed(Arc::new(rows), shelf, allowance));
                steps.push(self.scan(relation, &all(&[*term]))?);
            }
            Goal::Unify(left, right) => {
                self.unify(self.find(shifted(*left, base))?, self.find(shifted(*right, base))?, steps)
            }
            Goal::Builtin { id, variables, meaning } => match self.builtin(*id, variables, meaning, base) {
                Err(Halt::Declined(reason, None)) => return Err(Halt::Declined(reason, Some(*id))),
                step => steps.push(step?),
            },
            Goal::Unbound(term) => {
                self.depends_on_call |= self.find(shifted(*term, base))?.err().ok_or(Reason::Values)? < self.arity
            }
            Goal::Exact(term) => match self.find(shifted(*term, base))? {
                Ok(value) if self.origins.may_be_float(value, self.engine)? => return Err(Reason::Values.into()),
                found => self.engine.fears_floats |= found.is_err_and(|free| free < self.arity),
            },
            Goal::Or(branches) => self.either(branches, |it, branch, steps| it.body(branch, base, steps), steps)?,
            Goal::Not(body) => {
                let (first, (mut body, ())) = (self.origins.count(), self.apart(body, base, |_, _| Ok(()))?);
                if !path(&body).is_empty() {
                    doubt_errors(&mut body);
                }
                steps.push(enclosing(Action::Exists { body, is_negated: true }, first, Vec::new()));
            }
            Goal::Fold { fold, groups, value, result, body } => {
                self.fold(*fold, groups.as_deref(), [*value, *result], (body, base), steps)?;
            }
            Goal::Select { order, distinct, limit, body } => {
                steps.push(self.select(order, distinct.as_deref(), *limit, (body, base))?)
            }
        }
        Ok(())
    }

    fn arguments(&mut self, terms: &[Term], origin: impl Fn(usize) -> Origin) -> Flow<Vec<Term>> {
        let argument = |(column, term): (usize, &Term)| {
            Ok(self.find(*term)?.unwrap_or_else(|free| Term::Variable(self.give(free, origin(column)))))
        };
        terms.iter().enumerate().map(argument).collect()
    }

    fn scan(&mut self, relation: usize, terms: &[Term]) -> Flow<Step> {
        Ok(Step::scan(relation, self.arguments(terms, |column| Origin::Column(relation, column))?, self.counter()))
    }

    fn call(&mut self, predicate: usize, arguments: &[Term], steps: &mut Vec<Step>) -> Flow {
        let called = self.engine.predicates[predicate].clone();
        if called.tabling != Tabling::None {
            steps.push(self.tabled(predicate, called.tabling, arguments)?);
            return Ok(());
        }
        if self.open.contains(&predicate) {
            return Err(Halt::Declined(Reason::Untabled, Some(predicate)));
        }
        let found = arguments.iter().map(|argument| self.find(*argument)).collect::<Flow<Vec<_>>>()?;
        let clashes = |pair| matches!(pair, (&Term::Word(one), &Ok(Term::Word(other))) if one != other);
        let clauses =
            Vec::from_iter(called.clauses.iter().filter(|clause| !clause.head.iter().zip(&found).any(clashes)));
        // Clauses that cannot match still tell which variables get values.
        let clauses = if clauses.is_empty() { Vec::from_iter(called.clauses.first()) } else { clauses };
        self.open.push(predicate);
        self.either(&clauses, |it, clause, steps| it.clause(clause, arguments, steps), steps)?;
        self.open.pop();
        Ok(())
    }

    fn tabled(&mut self, predicate: usize, tabling: Tabling, terms: &[Term]) -> Flow<Step> {
        let found = terms.iter().map(|term| self.find(*term)).collect::<Flow<Vec<_>>>()?;
        let (given, known) = (Vec::from_iter(found.iter().map(Result::is_ok)), self.engine.tabled[predicate].clone());
        let repeats = |place: usize| found[place].is_err() && found[..place].contains(&found[place]);
        if matches!(tabling, Tabling::Best(_, column) if given[column])
            || known.is_rigid && (0..terms.len()).any(repeats)
        {
            return Err(Reason::Values.into());
        }
        for value in found.iter().flatten() {
            if self.engine.fears_floats && self.origins.may_be_float(*value, self.engine)? {
                return Err(Reason::Values.into());
            }
        }
        let first = self.origins.count();
        let arguments = self.arguments(terms, |column| Origin::Known(known.sorts[column]))?;
        let (needs, gives) = variables(&arguments).partition(|variable| known.is_rigid && *variable < first);
        let source = Source::Tabled(predicate, known.is_rigid.then_some(given));
        Ok(Step {
            action: Action::Scan { source, arguments, row: self.counter() },
            needs,
            gives,
            is_barrier: known.is_rigid,
        })
    }

    fn expression(&self, expression: &Expression, base: usize) -> Flow<Expression> {
        Ok(match expression {
            Expression::Leaf(term) => Expression::Leaf(self.value(*term, base)?),
            Expression::Apply(function, parts) => Expression::Apply(
                *function,
                Box::new([self.expression(&parts[0], base)?, self.expression(&parts[1], base)?]),
            ),
        })
    }

    fn builtin(&mut self, id: usize, own: &[usize], meaning: &Meaning, base: usize) -> Flow<Step> {
        let meaning = match meaning {
            Meaning::Compare(relation, [left, right]) => {
                Meaning::Compare(*relation, [self.expression(left, base)?, self.expression(right, base)?])
            }
            Meaning::Order(relation, [left, right]) => {
                Meaning::Order(*relation, [self.value(*left, base)?, self.value(*right, base)?])
            }
            Meaning::Has(property, term) => Meaning::Has(*property, self.value(*term, base)?),
            Meaning::Calculate(expression) => Meaning::Calculate(self.expression(expression, base)?),
            Meaning::OnlyPrologKnows => Meaning::OnlyPrologKnows,
        };
        let found = own.iter().map(|variable| self.find(Term::Variable(base + variable))).collect::<Flow<Vec<_>>>()?;
        let (may_throw, sorts) = self.origins.outcome(&meaning, self.engine)?;
        let mut outputs = Vec::new();
        for (place, free) in found.iter().enumerate().filter_map(|(place, found)| Some((place, found.err()?))) {
            if self.states[free] != State::Free {
                return Err(Reason::Unbound.into());
            }
            outputs.push((place, self.give(free, Origin::Known(sorts))));
        }
        let inputs = Vec::from_iter(found.iter().map(|found| found.ok()));
        let (needs, gives) =
            (Vec::from_iter(variables(inputs.iter().flatten())), Vec::from_iter(outputs.iter().map(|it| it.1)));
        let is_whole = match &meaning {
            Meaning::Calculate(_) => outputs.len() == 1,
            Meaning::OnlyPrologKnows => true,
            _ => outputs.is_empty(),
        };
        if !is_whole {
            return Err(Reason::Unbound.into());
        }
        let builtin = Builtin { id, inputs, outputs, meaning, row: self.counter(), is_surely_reached: may_throw };
        Ok(Step { action: Action::Builtin(builtin), needs, gives, is_barrier: may_throw })
    }

    fn either<T>(
        &mut self,
        choices: &[T],
        unfold: impl Fn(&mut Self, &T, &mut Vec<Step>) -> Flow,
        steps: &mut Vec<Step>,
    ) -> Flow {
        if let [only] = choices {
            return unfold(self, only, steps);
        }
        let (first, before, mut branches, mut ends) =
            (self.origins.count(), self.states.clone(), Vec::new(), Vec::new());
        let free = Vec::from_iter((0..before.len()).filter(|variable| before[*variable] == State::Free));
        for choice in choices {
            let mut branch = Vec::new();
            unfold(self, choice, &mut branch)?;
            ends.push(Vec::from_iter(free.iter().map(|variable| self.find(Term::Variable(*variable)).ok())));
            branches.push(branch);
            self.states.clone_from(&before);
        }
        let is_given = |variable: &usize, branch: &Vec<Step>| branch.iter().any(|step| step.gives.contains(variable));
        let mut gives = Vec::from_iter(branches.iter().take(1).flat_map(|branch| mentions(branch)));
        gives.retain(|variable| *variable < first && branches.iter().all(|branch| is_given(variable, branch)));
        for (place, &variable) in free.iter().enumerate().filter(|_| !ends.is_empty()) {
            if let Some(values) = ends.iter().map(|end| end[place]?.ok()).collect::<Option<Vec<_>>>() {
                let joined = self.give(variable, Origin::Any(values.clone()));
                branches
                    .iter_mut()
                    .zip(values)
                    .for_each(|(branch, value)| branch.push(Step::unify(Term::Variable(joined), value)));
                gives.push(joined);
            } else if ends.iter().any(|end| end[place] != Some(Err(variable))) {
                // One that is now the same as another makes that one unsure too.
                let others = ends.iter().filter_map(|end| end[place]?.err());
                others.chain([variable]).for_each(|unsure| self.states[unsure] = State::Unsure);
            }
        }
        steps.push(enclosing(Action::Either { branches, choice: self.counter() }, first, gives));
        Ok(())
    }

    /// The steps of a body whose bindings do not last. `read` sees those, and the variables that were free before.
    fn apart<T>(
        &mut self,
        goals: &[Goal],
        base: usize,
        read: impl FnOnce(&mut Self, Vec<usize>) -> Flow<T>,
    ) -> Flow<(Vec<Step>, T)> {
        let (before, mut body) = (self.states.clone(), Vec::new());
        self.body(goals, base, &mut body)?;
        let changed = Vec::from_iter((0..before.len()).filter(|variable| before[*variable] != self.states[*variable]));
        let is_of_call = |variable: &usize| {
            *variable < self.arity || matches!(self.states[*variable], State::Same(other) if other < self.arity)
        };
        self.depends_on_call |= changed.iter().any(is_of_call);
        let found = read(self, changed)?;
        self.states = before;
        Ok((body, found))
    }

    /// Each variable that a body has bound gets its value outside it too.
    fn carry_out(&mut self, values: Vec<(usize, Term)>) -> Vec<(Term, usize)> {
        values.into_iter().map(|(free, inner)| (inner, self.give(free, Origin::Any(vec![inner])))).collect()
    }

    fn fold(
        &mut self,
        fold: Fold,
        groups: Option<&[usize]>,
        [value, result]: [Term; 2],
        (goals, base): (&[Goal], usize),
        steps: &mut Vec<Step>,
    ) -> Flow {
        let (first, mut keys) = (self.origins.count(), Vec::new());
        for variable in groups.unwrap_or_default() {
            keys.extend(self.find(Term::Variable(base + variable))?.err().filter(|free| !keys.contains(free)));
        }
        let (body, (value, keys)) = self.apart(goals, base, |it, _| {
            let mut bound = Vec::new();
            for key in keys {
                match it.find(Term::Variable(key))? {
                    Ok(value) => bound.push((key, value)),
                    Err(free) if free == key => {}
                    Err(_) => return Err(Reason::Unbound.into()),
                }
            }
            Ok((it.value(value, base)?, bound))
        })?;
        let sorts = self.origins.sorts(value, self.engine)?;
        let (keys, wanted) = (self.carry_out(keys), self.find(shifted(result, base))?);
        let result = self.origins.add(Origin::Known(sorts & NUMBER | INTEGER));
        let gives = keys.iter().map(|key| key.1).chain([result]).collect();
        let is_ordered = fold == Fold::Sum && sorts & FLOAT != 0;
        let folding = Folding { fold, groups: groups.map(|_| keys), value, result, row: self.counter(), is_ordered };
        let step = enclosing(Action::Fold(folding, body), first, gives);
        steps.push(Step { is_barrier: step.is_barrier || sorts & !NUMBER != 0, ..step });
        self.unify(wanted, Ok(Term::Variable(result)), steps);
        Ok(())
    }

    fn select(
        &mut self,
        order: &[(Term, bool)],
        distinct: Option<&[Term]>,
        limit: Option<Term>,
        (goals, base): (&[Goal], usize),
    ) -> Flow<Step> {
        let limit = match limit.map(|limit| self.value(limit, base)).transpose()? {
            Some(Term::Word(count @ 1..1_000_000_000)) => Some(count as usize),
            Some(_) => return Err(Reason::Values.into()),
            None => None,
        };
        let first = self.origins.count();
        let (mut body, (order, distinct, changed)) = self.apart(goals, base, |it, changed| {
            let order = order
                .iter()
                .map(|(key, is_descending)| Ok((it.value(*key, base)?, *is_descending)))
                .collect::<Flow<Vec<_>>>()?;
            let witness = |keys: &[Term]| {
                keys.iter()
                    .filter_map(|key| it.find(shifted(*key, base)).map(Result::ok).transpose())
                    .collect::<Flow<_>>()
            };
            let changed =
                Vec::from_iter(changed.into_iter().map(|variable| (variable, it.find(Term::Variable(variable)).ok())));
            Ok((order, distinct.map(witness).transpose()?, changed))
        })?;
        let outputs =
            self.carry_out(changed.iter().filter_map(|(free, found)| Some((*free, (*found)?.ok()?))).collect());
        for (variable, found) in changed.into_iter().filter(|(_, found)| !matches!(found, Some(Ok(_)))) {
            found
                .and_then(Result::err)
                .into_iter()
                .chain([variable])
                .for_each(|unsure| self.states[unsure] = State::Unsure);
        }
        if limit.is_some() && order.is_empty() && !path(&body).is_empty() {
            doubt_errors(&mut body);
        }
        let gives = outputs.iter().map(|output| output.1).collect();
        Ok(enclosing(
            Action::Select(Selecting { order, distinct, limit, outputs, row: self.counter() }, body),
            first,
            gives,
        ))
    }
}

/// The variables below `first` come from outside it.
fn enclosing(action: Action, first: usize, gives: Vec<usize>) -> Step {
    let mut step = Step { action, needs: Vec::new(), gives, is_barrier: false };
    let mut needs = mentions(std::slice::from_ref(&step));
    needs.sort_unstable();
    needs.dedup();
    needs.retain(|variable| *variable < first && !step.gives.contains(variable));
    step.is_barrier = step.bodies().iter().flatten().any(|inner| inner.is_barrier);
    Step { needs, ..step }
}
