//! What can be told of tabled predicates from their clauses: which depend on each other, and how freely they can be called.

use std::sync::Arc;

use super::allowance::{Flow, Halt, Reason};
use super::engine::Engine;
use super::steps::{Action, Step};
use super::unfolding::unfold;
use super::words::{NUMBER, Sorts, UNBOUND};
use crate::guest::plan::{Clause, Goal, Meaning, Predicate, Tabling, Term};

#[derive(Clone, Default, PartialEq)]
pub struct Tabled {
    /// The tabled predicates that it depends on and that depend on it, and itself.
    pub group: Vec<usize>,
    pub is_recursive: bool,
    /// It must be called just as Prolog would call it. Otherwise any call gives a part of one and the same relation.
    pub is_rigid: bool,
    pub sorts: Vec<Sorts>,
}

fn note_calls(goals: &[Goal], called: &mut Vec<usize>) {
    for goal in goals {
        match goal {
            Goal::Call(predicate, _) => called.push(*predicate),
            Goal::Or(branches) => branches.iter().for_each(|branch| note_calls(branch, called)),
            Goal::Not(body) | Goal::Fold { body, .. } | Goal::Select { body, .. } => note_calls(body, called),
            _ => {}
        }
    }
}

impl Engine {
    /// For each predicate, whether these goals can come to it.
    pub fn reached(&self, goals: &[Goal]) -> Vec<bool> {
        let (mut reached, mut waiting) = (vec![false; self.predicates.len()], Vec::new());
        note_calls(goals, &mut waiting);
        while let Some(predicate) = waiting.pop() {
            if !std::mem::replace(&mut reached[predicate], true) {
                self.predicates[predicate].clauses.iter().for_each(|clause| note_calls(&clause.body, &mut waiting));
            }
        }
        reached
    }

    pub fn analyse_tabled(&mut self) -> Flow {
        let tabled =
            Vec::from_iter((0..self.predicates.len()).filter(|place| self.predicates[*place].tabling != Tabling::None));
        let mut reached = vec![Vec::new(); self.predicates.len()];
        for &predicate in &tabled {
            self.allowance.check()?;
            reached[predicate] =
                self.reached(&Vec::from_iter(self.predicates[predicate].clauses.iter().flat_map(|it| it.body.clone())));
        }
        self.tabled = vec![Tabled::default(); self.predicates.len()];
        for &own in &tabled {
            let group = Vec::from_iter(
                tabled.iter().copied().filter(|&other| other == own || reached[own][other] && reached[other][own]),
            );
            // Such a predicate would keep what it derived from values that were bettered later.
            if group.iter().any(|other| {
                (self.predicates[*other].tabling == Tabling::All) != (self.predicates[own].tabling == Tabling::All)
            }) {
                return Err(Halt::Declined(Reason::Unstratified, Some(own)));
            }
            self.tabled[own] = Tabled {
                group,
                is_recursive: reached[own][own],
                is_rigid: false,
                sorts: vec![0; self.predicates[own].arity],
            };
        }
        loop {
            let before = self.tabled.clone();
            tabled.iter().try_for_each(|predicate| self.widen(*predicate))?;
            if self.tabled == before {
                tabled.into_iter().for_each(|predicate| self.straighten(predicate));
                return Ok(());
            }
        }
    }

    fn widen(&mut self, predicate: usize) -> Flow {
        let own = self.predicates[predicate].clone();
        // A rule that makes new values may end for one call, and not for all.
        let calculates =
            |step: &Step| matches!(&step.action, Action::Builtin(it) if matches!(it.meaning, Meaning::Calculate(_)));
        let may_not_end = own.tabling == Tabling::All && self.tabled[predicate].is_recursive;
        for clause in &own.clauses {
            let (is_rigid, sorts) = match unfold(self, clause, &vec![false; own.arity]) {
                Ok(unfolded) => {
                    let is_rigid = |step: &Step| step.is_barrier || may_not_end && step.any(&calculates);
                    let is_open = unfolded.depends_on_call || unfolded.rule.head.contains(&Term::Word(UNBOUND));
                    (
                        is_open || unfolded.rule.steps.iter().any(is_rigid),
                        if is_open { Vec::new() } else { unfolded.sorts(self)? },
                    )
                }
                Err(Halt::Declined(Reason::Unbound, _)) => (true, Vec::new()),
                Err(halt) => return Err(halt),
            };
            let known = &mut self.tabled[predicate];
            known.is_rigid |= is_rigid;
            for (column, known) in known.sorts.iter_mut().enumerate() {
                let is_best = matches!(own.tabling, Tabling::Best(_, best) if best == column);
                *known |= sorts.get(column).copied().unwrap_or(Sorts::MAX) & if is_best { NUMBER } else { Sorts::MAX };
            }
        }
        Ok(())
    }

    /// `p(X, Z) :- p(X, Y), p(Y, Z)` gives the same as a rule whose second goal has only the other clauses.
    fn straighten(&mut self, predicate: usize) {
        let mut own = Predicate::clone(&self.predicates[predicate]);
        let (recursive, others) =
            own.clauses.iter().cloned().partition::<Vec<_>, _>(|clause| self.reached(&clause.body)[predicate]);
        let [Clause { variables, head, body }] = &recursive[..] else { return };
        let [Goal::Call(one, first), Goal::Call(other, second)] = &body[..] else { return };
        let is_chain = |first: &[Term], second: &[Term]| match (&head[..], first, second) {
            (&[x, z], &[from, y @ Term::Variable(_)], &[via, to]) => {
                [from, via, to] == [x, y, z]
                    && matches!((x, z), (Term::Variable(_), Term::Variable(_)))
                    && x != y
                    && y != z
                    && x != z
            }
            _ => false,
        };
        let chain = [(first, second), (second, first)].into_iter().find(|(first, second)| is_chain(first, second));
        let is_plain =
            [*one, *other] == [predicate; 2] && own.tabling == Tabling::All && !self.tabled[predicate].is_rigid;
        let Some((first, second)) = chain.filter(|_| is_plain && !others.is_empty()) else { return };
        let body = vec![Goal::Call(predicate, first.clone()), Goal::Call(self.predicates.len(), second.clone())];
        own.clauses = [others.clone(), vec![Clause { variables: *variables, head: head.clone(), body }]].concat();
        self.predicates.push(Arc::new(Predicate { arity: 2, tabling: Tabling::None, clauses: others }));
        self.predicates[predicate] = Arc::new(own);
        self.tabled.push(Tabled::default());
    }

    /// The value that a table keeps the best of is never asked for.
    pub fn without_best(&self, predicate: usize, mut given: Vec<bool>) -> Vec<bool> {
        if let Tabling::Best(_, column) = self.predicates[predicate].tabling {
            given[column] = false;
        }
        given
    }
}
