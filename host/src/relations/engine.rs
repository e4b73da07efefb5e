//! One program of rules, with all that has been derived from it so far.

use std::sync::Arc;

use parking_lot::Mutex;

use super::allowance::{Allowance, Flow, Held, Reason};
use super::built_ins::Oracle;
use super::causes::Causes;
use super::columns::Shelf;
use super::deriving::Instance;
use super::grouping::Totalled;
use super::lowering::lower;
use super::operations::{Node, Operation, Pipeline};
use super::ordering::Wanted;
use super::relation::{Listed, Part, Relation};
use super::running::{Keeping, Rest, Runner, Sink};
use super::steps::{Action, Selecting, Step, doubt_errors, path};
use super::tabling::Tabled;
use super::unfolding::unfold;
use super::vectors::Batch;
use crate::guest::plan::{Clause, Predicate, Tabling, Term};

pub struct Engine {
    pub shelf: Arc<Shelf>,
    pub allowance: Arc<Allowance>,
    pub relations: Vec<Relation>,
    pub predicates: Vec<Arc<Predicate>>,
    /// For each predicate.
    pub tabled: Vec<Tabled>,
    pub instances: Vec<Instance>,
    pub oracle: Oracle,
    pub causes: Option<Causes>,
    /// Of all the program's own relations.
    pub stored_rows: f64,
    /// The estimates that one choice of an order may still make.
    pub effort: usize,
    pub is_deriving_all: bool,
    /// A tabled rule takes an argument for a column of decimals, which a float would match in Prolog and not here.
    pub fears_floats: bool,
}

impl Engine {
    pub fn of(
        relations: Vec<Relation>,
        predicates: &[Arc<Predicate>],
        keeps_causes: bool,
        shelf: Arc<Shelf>,
        allowance: Arc<Allowance>,
    ) -> Flow<Self> {
        let mut engine = Self {
            stored_rows: 1.0 + relations.iter().map(|relation| relation.range(Part::All).len() as f64).sum::<f64>(),
            predicates: predicates.to_vec(),
            causes: keeps_causes.then(Causes::default),
            tabled: Vec::new(),
            instances: Vec::new(),
            oracle: Oracle::default(),
            effort: 0,
            is_deriving_all: false,
            fears_floats: false,
            shelf,
            allowance,
            relations,
        };
        engine.analyse_tabled().map(|()| engine)
    }

    pub fn add(&mut self, make: impl FnOnce(&Arc<Shelf>, &Arc<Allowance>) -> Relation) -> usize {
        self.relations.push(make(&self.shelf, &self.allowance));
        self.relations.len() - 1
    }

    pub fn runner(&self) -> Runner<'_> {
        let (dictionary, allowance) = (&self.shelf.dictionary, &self.allowance);
        let symbols = Mutex::new((dictionary.read().size(), Held::within(allowance)));
        Runner { relations: &self.relations, dictionary, allowance, oracle: &self.oracle, symbols }
    }

    /// Opens the columns that these read, and brings their indexes up to date.
    pub fn prepare(&mut self, nodes: &[Node]) -> Flow {
        for node in nodes {
            match &node.operation {
                Operation::Fetch { relation, column, .. } => self.relations[*relation].open(*column)?,
                Operation::Match(matching) => {
                    let (relation, columns) = (&mut self.relations[matching.relation], &matching.columns);
                    // A derived relation is its own index on all its columns.
                    if !columns.is_empty() && (relation.set().is_none() || columns.len() < relation.arity) {
                        relation.index(columns)?;
                    }
                }
                _ => node.bodies().iter().try_for_each(|body| self.prepare(body))?,
            }
        }
        Ok(())
    }

    pub fn run(&mut self, pipeline: &Pipeline, sink: &mut impl Sink) -> Flow {
        pipeline.demands.iter().try_for_each(|demand| self.answer(demand))?;
        self.prepare(&pipeline.nodes)?;
        self.runner().run(Rest { nodes: &pipeline.nodes, then: None }, Batch::of(1), sink)
    }

    /// For a pipeline that is one fold.
    pub fn total(&mut self, pipeline: &Pipeline) -> Flow<Totalled> {
        let [Node { operation: Operation::Fold { folding, body, origin, .. }, .. }] = &pipeline.nodes[..] else {
            return Err(Reason::Size.into());
        };
        self.prepare(&pipeline.nodes)?;
        self.runner().total(folding, body, *origin, &Batch::of(1))
    }

    /// The order of a table's answers is our own, so Prolog cannot take over in the middle of those.
    pub fn reaches_tabled(&self, goal: &Clause) -> bool {
        self.reached(&goal.body)
            .iter()
            .zip(&self.predicates)
            .any(|(is_reached, it)| *is_reached && it.tabling != Tabling::None)
    }

    /// The first `most` answers in Prolog's order, or else each different one.
    pub fn solve(&mut self, goal: &Clause, is_ordered: bool, most: Option<usize>) -> Flow<Listed> {
        let mut rule = unfold(self, goal, &vec![false; goal.head.len()])?.rule;
        let has_several = !path(&rule.steps).is_empty();
        if most.is_some() && has_several {
            doubt_errors(&mut rule.steps);
        }
        if has_several {
            let outputs = Vec::from_iter(rule.head.clone().into_iter().map(|term| (term, rule.fresh())));
            let (gives, body) =
                (Vec::from_iter(outputs.iter().map(|output| output.1)), std::mem::take(&mut rule.steps));
            let distinct = (!is_ordered).then(|| rule.head.clone());
            let selecting = Selecting { order: Vec::new(), distinct, limit: most, outputs, row: rule.fresh() };
            rule.head = gives.iter().copied().map(Term::Variable).collect();
            rule.steps =
                vec![Step { action: Action::Select(selecting, body), needs: Vec::new(), gives, is_barrier: false }];
        }
        let pipeline = lower(self, &rule, &[], if is_ordered { Wanted::Order(None) } else { Wanted::Bag })?;
        let mut keeping =
            Keeping { columns: &rule.head, rows: Listed::new(rule.head.len(), Held::within(&self.allowance)) };
        self.run(&pipeline, &mut keeping)?;
        Ok(keeping.rows)
    }
}
