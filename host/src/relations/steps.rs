//! A rule once its untabled calls are unfolded. Each variable is given by one step, in the order in which the rule was
//! written, so the steps mean the same in any order that meets their needs.

use super::relation::Part;
use crate::guest::plan::{Fold, Meaning, Term};

#[derive(Clone)]
pub struct Rule {
    pub head: Vec<Term>,
    pub steps: Vec<Step>,
    pub variables: usize,
}

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub needs: Vec<usize>,
    /// These have values afterwards. One that had a value before is tested.
    pub gives: Vec<usize>,
    /// It may throw, so it must see just the rows that it would in Prolog: no step moves past it.
    pub is_barrier: bool,
}

#[derive(Clone)]
pub enum Source {
    Rows(usize, Part),
    /// With the arguments that Prolog would give it, where its meaning depends on that.
    Tabled(usize, Option<Vec<bool>>),
}

/// A step's `row` or `choice` is a variable that numbers its solutions. Those numbers sort a rule's answers as Prolog gives them.
#[derive(Clone)]
pub enum Action {
    Scan { source: Source, arguments: Vec<Term>, row: usize },
    Unify(Term, Term),
    Builtin(Builtin),
    Either { branches: Vec<Vec<Step>>, choice: usize },
    Exists { body: Vec<Step>, is_negated: bool },
    Fold(Folding, Vec<Step>),
    Select(Selecting, Vec<Step>),
}

#[derive(Clone)]
pub struct Builtin {
    pub id: usize,
    /// For each of its variables that has a value.
    pub inputs: Vec<Option<Term>>,
    /// The place of each of the others, and the variable that gets its value.
    pub outputs: Vec<(usize, usize)>,
    pub meaning: Meaning,
    pub row: usize,
    /// Prolog would run it on every row that we do.
    pub is_surely_reached: bool,
}

#[derive(Clone)]
pub struct Folding {
    pub fold: Fold,
    /// Each as the body has it, and the variable that gets it. With `None`, a count or sum of no rows is 0.
    pub groups: Option<Vec<(Term, usize)>>,
    pub value: Term,
    pub result: usize,
    pub row: usize,
    /// A sum of floats depends on their order.
    pub is_ordered: bool,
}

#[derive(Clone, Default)]
pub struct Selecting {
    pub order: Vec<(Term, bool)>,
    pub distinct: Option<Vec<Term>>,
    pub limit: Option<usize>,
    pub outputs: Vec<(Term, usize)>,
    pub row: usize,
}

pub fn variables<'a>(terms: impl IntoIterator<Item = &'a Term>) -> impl Iterator<Item = usize> {
    terms.into_iter().filter_map(|term| if let Term::Variable(variable) = term { Some(*variable) } else { None })
}

pub fn is_known(term: Term, bound: &[bool]) -> bool {
    variables([&term]).all(|variable| bound[variable])
}

/// The terms whose place is marked so.
pub fn marked(terms: &[Term], marks: &[bool], mark: bool) -> Vec<Term> {
    terms.iter().zip(marks).filter(|(_, own)| **own == mark).map(|(term, _)| *term).collect()
}

/// Each mention, at any depth.
pub fn mentions(steps: &[Step]) -> Vec<usize> {
    let mut found = Vec::new();
    steps.iter().for_each(|step| step.mention(&mut found));
    found
}

/// The variables that order the solutions, from the first.
pub fn path(steps: &[Step]) -> Vec<usize> {
    let of = |step: &Step| match &step.action {
        Action::Either { branches, choice } => {
            [*choice].into_iter().chain(branches.iter().flat_map(|it| path(it))).collect()
        }
        _ => Vec::from_iter(step.row()),
    };
    steps.iter().flat_map(of).collect()
}

/// For steps that Prolog may stop short of.
pub fn doubt_errors(steps: &mut [Step]) {
    for step in steps {
        if let Action::Builtin(builtin) = &mut step.action {
            builtin.is_surely_reached = false;
        }
        step.bodies_mut().iter_mut().for_each(|body| doubt_errors(body));
    }
}

impl Step {
    pub fn scan(relation: usize, arguments: Vec<Term>, row: usize) -> Self {
        let (gives, source) = (variables(&arguments).collect(), Source::Rows(relation, Part::All));
        Self { action: Action::Scan { source, arguments, row }, needs: Vec::new(), gives, is_barrier: false }
    }

    pub fn unify(left: Term, right: Term) -> Self {
        let gives = if let (Term::Variable(_), Term::Variable(_)) = (left, right) {
            Vec::new()
        } else {
            variables([&left, &right]).collect()
        };
        Self { action: Action::Unify(left, right), needs: Vec::new(), gives, is_barrier: false }
    }

    /// For a step that can have several solutions.
    pub fn row(&self) -> Option<usize> {
        match &self.action {
            Action::Scan { row, .. } | Action::Either { choice: row, .. } => Some(*row),
            Action::Builtin(builtin) if matches!(builtin.meaning, Meaning::OnlyPrologKnows) => Some(builtin.row),
            Action::Fold(folding, _) if folding.groups.as_ref().is_some_and(|groups| !groups.is_empty()) => {
                Some(folding.row)
            }
            Action::Select(selecting, _) if selecting.limit != Some(1) => Some(selecting.row),
            _ => None,
        }
    }

    pub fn bodies(&self) -> &[Vec<Self>] {
        match &self.action {
            Action::Either { branches, .. } => branches,
            Action::Exists { body, .. } | Action::Fold(_, body) | Action::Select(_, body) => std::slice::from_ref(body),
            _ => &[],
        }
    }

    pub fn bodies_mut(&mut self) -> &mut [Vec<Self>] {
        match &mut self.action {
            Action::Either { branches, .. } => branches,
            Action::Exists { body, .. } | Action::Fold(_, body) | Action::Select(_, body) => std::slice::from_mut(body),
            _ => &mut [],
        }
    }

    /// Whether this holds of it, or of a step inside it.
    pub fn any(&self, holds: &dyn Fn(&Self) -> bool) -> bool {
        holds(self) || self.bodies().iter().flatten().any(|step| step.any(holds))
    }

    pub fn is_ready(&self, bound: &[bool]) -> bool {
        match self.action {
            Action::Unify(left, right) => is_known(left, bound) || is_known(right, bound),
            _ => self.needs.iter().all(|variable| bound[*variable]),
        }
    }

    pub fn bind(&self, bound: &mut [bool]) {
        let unified = if let Action::Unify(left, right) = self.action { vec![left, right] } else { Vec::new() };
        self.gives.iter().copied().chain(variables(&unified)).for_each(|variable| bound[variable] = true);
    }

    pub fn mention(&self, found: &mut Vec<usize>) {
        let both = |pairs: &[(Term, usize)]| {
            Vec::from_iter(pairs.iter().flat_map(|(inner, outer)| [*inner, Term::Variable(*outer)]))
        };
        match &self.action {
            Action::Scan { arguments, .. } => found.extend(variables(arguments)),
            Action::Unify(left, right) => found.extend(variables([left, right])),
            Action::Builtin(builtin) => {
                found.extend(
                    variables(builtin.inputs.iter().flatten()).chain(builtin.outputs.iter().map(|output| output.1)),
                );
            }
            Action::Either { .. } | Action::Exists { .. } => {}
            Action::Fold(folding, _) => {
                found.extend(variables(&both(folding.groups.as_deref().unwrap_or_default())));
                found.extend(variables([&folding.value]).chain([folding.result]));
            }
            Action::Select(Selecting { order, distinct, outputs, .. }, _) => {
                found.extend(variables(
                    order.iter().map(|key| &key.0).chain(distinct.iter().flatten()).chain(&both(outputs)),
                ));
            }
        }
        self.bodies().iter().flatten().for_each(|step| step.mention(found));
    }
}

impl Rule {
    /// A selection need not keep what nothing reads. With no such column, `once/1` is only a test.
    pub fn without_unread_outputs(mut self) -> Self {
        fn prune(steps: &mut [Step], uses: &[usize]) {
            for step in steps {
                step.bodies_mut().iter_mut().for_each(|body| prune(body, uses));
                let Action::Select(selecting, body) = &mut step.action else { continue };
                selecting.outputs.retain(|(_, outer)| uses[*outer] > 1);
                step.gives.retain(|outer| uses[*outer] > 1);
                if selecting.outputs.is_empty() && selecting.limit == Some(1) {
                    step.action = Action::Exists { body: std::mem::take(body), is_negated: false };
                }
            }
        }
        let mut known = usize::MAX;
        loop {
            let all = Vec::from_iter(mentions(&self.steps).into_iter().chain(variables(&self.head)));
            if std::mem::replace(&mut known, all.len()) == all.len() {
                return self;
            }
            let mut uses = vec![0; self.variables];
            all.into_iter().for_each(|variable| uses[variable] += 1);
            prune(&mut self.steps, &uses);
        }
    }

    pub fn fresh(&mut self) -> usize {
        self.variables += 1;
        self.variables - 1
    }
}
