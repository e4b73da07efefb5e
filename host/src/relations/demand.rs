//! Rules that derive only what a call asks for.
//!
//! A *demand* is a relation of the arguments that calls give, as in the method of magic sets. Each rule starts from a
//! demand, and adds to the demands of the calls in it. That alone would make `reach(a, X)` derive all that each node
//! below `a` reaches. So where a rule hands its results on unchanged, it only follows the path: that is *factoring*.

use std::collections::HashMap;

use super::allowance::{Flow, Halt, Reason};
use super::engine::Engine;
use super::relation::Relation;
use super::steps::{Action, Rule, Source, Step, is_known, marked, mentions, variables};
use super::unfolding::unfold;
use super::words::UNBOUND;
use crate::guest::plan::{Tabling, Term};

const MOST_RULES: usize = 2000;

/// A predicate, and which of its arguments are given.
pub type Call = (usize, Vec<bool>);

/// The rules for one way to call a group of predicates that depend on each other.
#[derive(Default)]
pub struct Rewritten {
    pub demand: usize,
    pub answers: HashMap<Call, usize>,
    pub demands: Vec<usize>,
    /// All that it derives.
    pub relations: Vec<usize>,
    /// Each with the relation that it adds to.
    pub rules: Vec<(usize, Rule)>,
}

pub struct Rewriter<'a> {
    engine: &'a mut Engine,
    group: Vec<usize>,
    done: Rewritten,
}

fn count(marks: &[bool]) -> usize {
    marks.iter().filter(|mark| **mark).count()
}

impl<'a> Rewriter<'a> {
    pub fn of(engine: &'a mut Engine, predicate: usize) -> Self {
        Self { group: engine.tabled[predicate].group.clone(), engine, done: Rewritten::default() }
    }

    fn relation(&mut self, arity: usize, tabling: Tabling) -> usize {
        let best = if let Tabling::Best(fold, column) = tabling { Some((fold, column)) } else { None };
        let relation = self.engine.add(|shelf, allowance| Relation::derived(arity, best, shelf, allowance));
        self.done.relations.push(relation);
        relation
    }

    fn new_demand(&mut self, arity: usize) -> usize {
        let demand = self.relation(arity, Tabling::None);
        self.done.demands.push(demand);
        demand
    }

    fn new_answers(&mut self, call: Call) -> usize {
        let called = self.engine.predicates[call.0].clone();
        let answers = self.relation(called.arity, called.tabling);
        self.done.answers.insert(call, answers);
        answers
    }

    /// The predicate, the arguments and the row of a call within the group.
    fn recursive<'s>(&self, step: &'s Step) -> Option<(usize, &'s [Term], usize)> {
        match &step.action {
            Action::Scan { source: Source::Tabled(predicate, _), arguments, row } if self.group.contains(predicate) => {
                Some((*predicate, arguments, *row))
            }
            _ => None,
        }
    }

    /// With each call within the group among the rule's own steps.
    fn rules(&mut self, predicate: usize, given: &[bool]) -> Flow<Vec<Rule>> {
        let (called, is_rigid) = (self.engine.predicates[predicate].clone(), self.engine.tabled[predicate].is_rigid);
        let given = Vec::from_iter(given.iter().map(|is_given| *is_given && is_rigid));
        let mut waiting = called
            .clauses
            .iter()
            .rev()
            .map(|clause| Ok(unfold(self.engine, clause, &given)?.rule))
            .collect::<Flow<Vec<_>>>()?;
        let mut rules = Vec::new();
        while let Some(rule) = waiting.pop() {
            let hides_call = |step: &Step| {
                step.bodies().iter().flatten().any(|inner| inner.any(&|step| self.recursive(step).is_some()))
            };
            match rule.steps.iter().position(hides_call).map(|place| (place, &rule.steps[place].action)) {
                _ if rule.head.contains(&Term::Word(UNBOUND)) => return Err(Reason::Unbound.into()),
                _ if rules.len() + waiting.len() + self.done.rules.len() > MOST_RULES => {
                    return Err(Reason::Size.into());
                }
                None => rules.push(rule),
                Some((place, Action::Either { branches, .. })) => waiting.extend(branches.iter().rev().map(|branch| {
                    Rule { steps: [&rule.steps[..place], branch, &rule.steps[place + 1..]].concat(), ..rule.clone() }
                })),
                Some(_) => return Err(Halt::Declined(Reason::Unstratified, Some(predicate))),
            }
        }
        Ok(rules)
    }

    /// Every answer of the whole group.
    pub fn whole(mut self) -> Flow<Rewritten> {
        self.done.demand = self.new_demand(0);
        let calls = Vec::from_iter(
            self.group.iter().map(|predicate| (*predicate, vec![false; self.engine.predicates[*predicate].arity])),
        );
        let answers =
            HashMap::<usize, usize>::from_iter(calls.iter().map(|call| (call.0, self.new_answers(call.clone()))));
        for (predicate, given) in calls {
            for mut rule in self.rules(predicate, &given)? {
                let mut is_recursive = false;
                for step in &mut rule.steps {
                    if let Some((called, arguments, row)) = self.recursive(step) {
                        (*step, is_recursive) = (Step::scan(answers[&called], arguments.to_vec(), row), true);
                    }
                }
                let start = Step::scan(self.done.demand, Vec::new(), rule.fresh());
                rule.steps.extend((!is_recursive).then_some(start));
                self.done.rules.push((answers[&predicate], rule));
            }
        }
        Ok(self.done)
    }

    /// The steps in an order that passes what is given on to the calls. `None` if some step never gets what it needs.
    fn sideways(&self, mut waiting: Vec<Step>, bound: &mut [bool]) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        while !waiting.is_empty() {
            let remoteness = |step: &Step| {
                let is_joined = step.row().is_none()
                    || mentions(std::slice::from_ref(step)).iter().any(|variable| bound[*variable]);
                let has_constant = matches!(&step.action, Action::Scan { arguments, .. } if variables(arguments).count() < arguments.len());
                (!is_joined, !is_joined && !has_constant, self.recursive(step).is_some())
            };
            let ready = (0..waiting.len()).filter(|place| waiting[*place].is_ready(bound));
            let step = waiting.remove(ready.min_by_key(|place| remoteness(&waiting[*place]))?);
            step.bind(bound);
            steps.push(step);
        }
        Some(steps)
    }

    /// `None` where some call would ask for everything anyway.
    pub fn on_demand(mut self, first: Call) -> Flow<Option<Rewritten>> {
        let is_rigid = self.engine.tabled[first.0].is_rigid;
        self.done.demand = self.new_demand(count(&first.1));
        self.new_answers(first.clone());
        let (mut demands, mut waiting) = (HashMap::from([(first.clone(), self.done.demand)]), vec![first]);
        while let Some(call) = waiting.pop() {
            for mut rule in self.rules(call.0, &call.1)? {
                let (asked, mut bound) = (marked(&rule.head, &call.1, true), vec![false; rule.variables]);
                variables(&asked).for_each(|variable| bound[variable] = true);
                let written = std::mem::take(&mut rule.steps);
                let steps = if is_rigid {
                    written
                } else {
                    self.sideways(written, &mut bound.clone()).ok_or(Reason::Unbound)?
                };
                rule.steps = vec![Step::scan(demands[&call], asked, rule.fresh())];
                for (place, step) in steps.iter().enumerate() {
                    let Some((predicate, arguments, row)) = self.recursive(step) else {
                        step.bind(&mut bound);
                        rule.steps.push(step.clone());
                        continue;
                    };
                    let known = Vec::from_iter(arguments.iter().map(|term| is_known(*term, &bound)));
                    let inner = (predicate, self.engine.without_best(predicate, known));
                    if !is_rigid && count(&inner.1) == 0 {
                        return Ok(None);
                    }
                    if !demands.contains_key(&inner) {
                        demands.insert(inner.clone(), self.new_demand(count(&inner.1)));
                        self.new_answers(inner.clone());
                        waiting.push(inner.clone());
                    }
                    if is_rigid {
                        self.keep_so_far(&mut rule, &bound, &steps[place..]);
                    }
                    self.done
                        .rules
                        .push((demands[&inner], Rule { head: marked(arguments, &inner.1, true), ..rule.clone() }));
                    rule.steps.push(Step::scan(self.done.answers[&inner], arguments.to_vec(), row));
                    step.bind(&mut bound);
                }
                self.done.rules.push((self.done.answers[&call], rule));
            }
        }
        Ok(Some(self.done))
    }

    /// The steps before a call cannot change places with it. So their results are kept, for its answers to join as they come.
    fn keep_so_far(&mut self, rule: &mut Rule, bound: &[bool], later: &[Step]) {
        let mut needed = Vec::from_iter(
            mentions(later).into_iter().chain(variables(&rule.head)).filter(|variable| bound[*variable]),
        );
        needed.sort_unstable();
        needed.dedup();
        let head = Vec::from_iter(needed.into_iter().map(Term::Variable));
        let kept = self.relation(head.len(), Tabling::None);
        self.done.rules.push((kept, Rule { head: head.clone(), ..rule.clone() }));
        rule.steps = vec![Step::scan(kept, head, rule.fresh())];
    }

    /// With `constants`, it serves only that one call, and its answers lack the given columns.
    pub fn factored(mut self, (predicate, given): Call, constants: Option<&[Term]>) -> Flow<Option<Rewritten>> {
        let (asked, seeds) = (count(&given), if constants.is_some() { 0 } else { count(&given) });
        self.done.demand = self.new_demand(seeds);
        let [reached, answers] = [asked, given.len() - asked].map(|arity| self.relation(seeds + arity, Tabling::None));
        self.done.answers.insert((predicate, given.clone()), answers);

        let seed = Vec::from_iter((0..seeds).map(Term::Variable));
        let start = Step::scan(self.done.demand, seed.clone(), seeds);
        let head = [&seed, constants.unwrap_or(&seed)].concat();
        self.done.rules.push((reached, Rule { head, steps: vec![start], variables: seeds + 1 }));
        for mut rule in self.rules(predicate, &given)? {
            let seed = Vec::from_iter((0..seeds).map(|_| Term::Variable(rule.fresh())));
            let (calls, others) = std::mem::take(&mut rule.steps)
                .into_iter()
                .partition::<Vec<_>, _>(|step| self.recursive(step).is_some());
            let part = |terms: &[Term], is_given| [seed.clone(), marked(terms, &given, is_given)].concat();
            let all =
                Vec::from_iter(mentions(&others).into_iter().chain(mentions(&calls)).chain(variables(&rule.head)));
            let is_handed_on = |arguments: &[Term], is_given| {
                let own = marked(&rule.head, &given, is_given);
                let occurs_twice = |term: &Term| matches!(term, Term::Variable(own) if all.iter().filter(|it| *it == own).count() == 2);
                own == marked(arguments, &given, is_given) && own.iter().all(occurs_twice)
            };
            let ((source, read), (target, head)) =
                match calls.iter().filter_map(|step| self.recursive(step)).collect::<Vec<_>>()[..] {
                    [] => ((reached, part(&rule.head, true)), (answers, part(&rule.head, false))),
                    [(_, call, _)] if is_handed_on(call, false) => {
                        ((reached, part(&rule.head, true)), (reached, part(call, true)))
                    }
                    [(_, call, _)] if is_handed_on(call, true) => {
                        ((answers, part(call, false)), (answers, part(&rule.head, false)))
                    }
                    _ => return Ok(None),
                };
            let start = Step::scan(source, read, rule.fresh());
            let (steps, mut bound) = ([vec![start], others].concat(), vec![false; rule.variables]);
            if self.sideways(steps.clone(), &mut bound).is_none() || !head.iter().all(|term| is_known(*term, &bound)) {
                return Ok(None);
            }
            self.done.rules.push((target, Rule { head, steps, ..rule }));
        }
        Ok(Some(self.done))
    }
}
