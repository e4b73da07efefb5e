//! What a rule's steps become once their order is settled: operations on batches.

use std::ops::Range;
use std::sync::Arc;

use super::grouping::Totalled;
use super::relation::Part;
use super::steps::{Builtin, Folding, Selecting, variables};
use crate::guest::plan::Term;

#[derive(Clone)]
pub struct Node {
    pub operation: Operation,
    /// The variables that are read later.
    pub kept: Vec<usize>,
    /// The estimated cost of all that follows, for each of its rows.
    pub weight: f64,
}

/// An `origin` is the variable that tells, inside a body, which row of the outer batch a row came from.
#[derive(Clone)]
pub enum Operation {
    Match(Matching),
    /// Reads a cell of the row that a `Match` found. That is put off until something needs it.
    Fetch {
        relation: usize,
        column: usize,
        row: usize,
        into: usize,
    },
    Copy(Term, usize),
    Same(Term, Term),
    Builtin(Builtin),
    Either(Vec<Vec<Node>>),
    Exists {
        body: Vec<Node>,
        origin: usize,
        is_negated: bool,
        is_exhaustive: bool,
        is_for_all_rows: bool,
    },
    Fold {
        folding: Folding,
        body: Vec<Node>,
        origin: usize,
        is_sorted: bool,
    },
    /// The result of a fold that was worked out beforehand for all its keys.
    Recall {
        totalled: Arc<Totalled>,
        keys: Vec<Term>,
        folding: Folding,
    },
    Select(Selection),
}

#[derive(Clone)]
pub struct Matching {
    pub relation: usize,
    pub part: Part,
    pub columns: Vec<usize>,
    pub keys: Vec<Term>,
    pub row: usize,
    /// Nothing reads the row, or counts how many there are.
    pub is_first_only: bool,
}

#[derive(Clone)]
pub struct Selection {
    pub selecting: Selecting,
    pub body: Vec<Node>,
    pub origin: usize,
    /// What sorts the body's rows, where their order matters and they do not come in it.
    pub path: Vec<usize>,
    pub wants_set: bool,
}

/// The keys that a tabled call will be asked for. Its answers are derived before the pipeline runs.
pub struct Demand {
    pub instance: usize,
    pub nodes: Vec<Node>,
    pub keys: Vec<Term>,
}

pub struct Pipeline {
    pub nodes: Vec<Node>,
    pub demands: Vec<Demand>,
}

impl Node {
    pub fn bodies(&self) -> &[Vec<Self>] {
        match &self.operation {
            Operation::Either(branches) => branches,
            Operation::Exists { body, .. }
            | Operation::Fold { body, .. }
            | Operation::Select(Selection { body, .. }) => std::slice::from_ref(body),
            _ => &[],
        }
    }
}

impl Selection {
    /// The columns of the rows that it gathers.
    pub fn columns(&self) -> Vec<Term> {
        let Selecting { order, distinct, outputs, .. } = &self.selecting;
        let path = self.path.iter().map(|variable| Term::Variable(*variable));
        outputs
            .iter()
            .map(|output| output.0)
            .chain(order.iter().map(|key| key.0))
            .chain(path)
            .chain(distinct.iter().flatten().copied())
            .collect()
    }

    /// Where the outputs, the keys of the order, the path and the distinct values are among those.
    pub fn layout(&self) -> [Range<usize>; 4] {
        let Selecting { order, distinct, outputs, .. } = &self.selecting;
        let mut end = 0;
        [outputs.len(), order.len(), self.path.len(), distinct.as_ref().map_or(0, Vec::len)].map(|length| {
            end += length;
            end - length..end
        })
    }
}

/// Takes out what nothing reads, and notes what each node must keep. Returns what the first node needs.
pub fn trim(nodes: &mut Vec<Node>, mut live: Vec<usize>, wants_set: bool) -> Vec<usize> {
    let mut trimmed = Vec::new();
    for mut node in std::mem::take(nodes).into_iter().rev() {
        live.sort_unstable();
        live.dedup();
        node.kept = live.clone();
        let mut gives = |variable: usize| live.extract_if(.., |other| *other == variable).count() > 0;
        let reads: Vec<usize> = match &mut node.operation {
            Operation::Fetch { into, .. } | Operation::Copy(_, into) if !node.kept.contains(into) => continue,
            Operation::Fetch { row, into, .. } => gives(*into).then_some(*row).into_iter().collect(),
            Operation::Copy(from, into) => gives(*into).then(|| variables([&*from])).into_iter().flatten().collect(),
            Operation::Match(matching) => {
                matching.is_first_only = !gives(matching.row) && wants_set;
                variables(&matching.keys).collect()
            }
            Operation::Same(left, right) => variables([&*left, &*right]).collect(),
            Operation::Builtin(builtin) => variables(builtin.inputs.iter().flatten()).collect(),
            Operation::Either(branches) => {
                branches.iter_mut().flat_map(|branch| trim(branch, node.kept.clone(), wants_set)).collect()
            }
            Operation::Exists { body, origin, .. } => trim(body, vec![*origin], true),
            Operation::Fold { folding, body, origin, .. } => {
                let groups = folding.groups.iter().flatten().map(|group| &group.0);
                trim(body, variables(groups.chain([&folding.value])).chain([*origin]).collect(), false)
            }
            Operation::Recall { keys, .. } => variables(&*keys).collect(),
            Operation::Select(selection) => {
                let columns = variables(&selection.columns()).chain([selection.origin]).collect();
                trim(&mut selection.body, columns, selection.wants_set)
            }
        };
        live.extend(reads);
        trimmed.push(node);
    }
    nodes.extend(trimmed.into_iter().rev());
    live
}
