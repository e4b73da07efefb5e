//! From a rule's steps to its operations.

use std::sync::Arc;

use super::allowance::{Flow, Held};
use super::engine::Engine;
use super::operations::{Demand, Matching, Node, Operation, Pipeline, Selection, trim};
use super::ordering::Wanted;
use super::relation::{Listed, Part, Relation};
use super::running::Keeping;
use super::steps::{Action, Builtin, Folding, Rule, Selecting, Source, Step, doubt_errors, is_known, path, variables};
use crate::guest::plan::Term;

#[derive(Clone)]
struct Known {
    bound: Vec<bool>,
    /// The operation that reads a variable which is bound, but still lies in its relation.
    unread: Vec<Option<Operation>>,
}

struct Lowering<'a> {
    engine: &'a mut Engine,
    known: Known,
    nodes: Vec<Node>,
    /// The nodes before each body that we are inside.
    enclosing: Vec<Vec<Node>>,
    demands: Vec<Demand>,
    rows: f64,
    /// No step so far can have had two solutions.
    is_single: bool,
    is_in_order: bool,
}

/// The head, and the further variables that are wanted, have values at the pipeline's end.
pub fn lower(engine: &mut Engine, rule: &Rule, further: &[usize], wanted: Wanted) -> Flow<Pipeline> {
    let mut lowering = Lowering::new(engine, rule.variables);
    lowering.body(&rule.steps, wanted)?;
    lowering.read(variables(&rule.head));
    Ok(lowering.finish(variables(&rule.head).chain(further.iter().copied()).collect(), wanted == Wanted::Set))
}

impl<'a> Lowering<'a> {
    fn new(engine: &'a mut Engine, variables: usize) -> Self {
        let known = Known { bound: vec![false; variables], unread: vec![None; variables] };
        let (nodes, enclosing, demands) = (Vec::new(), Vec::new(), Vec::new());
        Self { engine, known, nodes, enclosing, demands, rows: 1.0, is_single: true, is_in_order: true }
    }

    fn finish(mut self, live: Vec<usize>, wants_set: bool) -> Pipeline {
        trim(&mut self.nodes, live, wants_set);
        Pipeline { nodes: self.nodes, demands: self.demands }
    }

    fn fresh(&mut self) -> usize {
        self.known.bound.push(false);
        self.known.unread.push(None);
        self.known.bound.len() - 1
    }

    fn push(&mut self, operation: Operation) {
        self.nodes.push(Node { operation, kept: Vec::new(), weight: 1.0 });
    }

    fn read(&mut self, wanted: impl IntoIterator<Item = usize>) {
        for variable in wanted {
            if let Some(fetch) = self.known.unread[variable].take() {
                self.push(fetch);
            }
        }
    }

    fn same(&mut self, left: Term, right: Term) {
        self.read(variables([&left, &right]));
        self.push(Operation::Same(left, right));
    }

    /// `make` gives values to these. One that has a value already is compared with a stand-in afterwards.
    fn giving(&mut self, mut outputs: Vec<usize>, make: impl FnOnce(&mut Self, &[usize]) -> Flow<Operation>) -> Flow {
        let mut compared = Vec::new();
        for output in &mut outputs {
            if self.known.bound[*output] {
                let stand_in = self.fresh();
                compared.push((std::mem::replace(output, stand_in), stand_in));
            }
        }
        let operation = make(self, &outputs)?;
        self.push(operation);
        outputs.iter().for_each(|output| self.known.bound[*output] = true);
        compared.into_iter().for_each(|(own, stand_in)| self.same(Term::Variable(own), Term::Variable(stand_in)));
        Ok(())
    }

    /// The nodes of a body, and whether its rows come in Prolog's order. What it binds is forgotten afterwards.
    fn inside(&mut self, make: impl FnOnce(&mut Self) -> Flow) -> Flow<(Vec<Node>, bool)> {
        let (mut known, state) = (self.known.clone(), (self.rows, self.is_single, self.is_in_order));
        self.enclosing.push(std::mem::take(&mut self.nodes));
        self.is_in_order = true;
        make(self)?;
        let found = (std::mem::replace(&mut self.nodes, self.enclosing.pop().unwrap_or_default()), self.is_in_order);
        known.bound.resize(self.known.bound.len(), false);
        known.unread.resize(self.known.bound.len(), None);
        (self.known, (self.rows, self.is_single, self.is_in_order)) = (known, state);
        Ok(found)
    }

    fn body(&mut self, steps: &[Step], wanted: Wanted) -> Flow {
        let mut steps = steps.to_vec();
        let (order, total) = loop {
            let (order, total) = self.engine.order(&steps, &self.known.bound, self.rows, wanted)?;
            if !self.derive_one_now(&mut steps, &order)? {
                break (order, total);
            }
        };
        self.is_in_order &= order.iter().filter(|place| steps[**place].row().is_some()).is_sorted();
        let mut cost = total.cost;
        for step in order.into_iter().map(|place| &steps[place]) {
            self.engine.effort = usize::MAX;
            let (estimate, first) = (self.engine.estimate(step, &self.known.bound, self.rows)?, self.nodes.len());
            self.step(step, wanted)?;
            (cost, self.rows) = (cost - estimate.cost, estimate.rows.clamp(1e-9, 1e30));
            self.nodes[first..].iter_mut().for_each(|node| node.weight = 3.0 + cost.max(0.0) / self.rows.max(1.0));
            self.is_single &= step.row().is_none();
        }
        Ok(())
    }

    /// A tabled call that takes nothing from the rows before it is derived at once. Its real size may then change the order.
    fn derive_one_now(&mut self, steps: &mut [Step], order: &[usize]) -> Flow<bool> {
        let (mut bound, mut rows) = (self.known.bound.clone(), self.rows);
        for &place in order {
            self.engine.effort = usize::MAX;
            if let Action::Scan { source: Source::Tabled(predicate, None), arguments, row } = &steps[place].action {
                let has_constant = variables(arguments).count() < arguments.len();
                let is_asked_for_all =
                    !has_constant && (self.engine.is_deriving_all || rows > self.engine.stored_rows / 4.0);
                if is_asked_for_all || variables(arguments).all(|variable| !bound[variable]) {
                    let given = Vec::from_iter(arguments.iter().map(|term| matches!(term, Term::Word(_))));
                    let call = self.engine.instance_for(*predicate, &given, arguments, 1.0)?;
                    self.engine.answer(&Demand { instance: call.instance, nodes: Vec::new(), keys: call.keys })?;
                    steps[place] = Step::scan(call.relation, call.arguments, *row);
                    return Ok(true);
                }
            }
            rows = self.engine.estimate(&steps[place], &bound, rows)?.rows.clamp(1e-9, 1e30);
            steps[place].bind(&mut bound);
        }
        Ok(false)
    }

    fn step(&mut self, step: &Step, wanted: Wanted) -> Flow {
        self.read(step.needs.iter().copied());
        match &step.action {
            Action::Scan { source: Source::Rows(relation, part), arguments, row } => {
                self.scan((*relation, *part), arguments, *row)
            }
            Action::Scan { source: Source::Tabled(predicate, given), arguments, row } => {
                self.call(*predicate, given.as_deref(), arguments, *row)
            }
            &Action::Unify(left, right) => {
                match if is_known(left, &self.known.bound) { (left, right) } else { (right, left) } {
                    (from, Term::Variable(into)) if !self.known.bound[into] => {
                        self.read(variables([&from]));
                        self.push(Operation::Copy(from, into));
                        self.known.bound[into] = true;
                    }
                    _ => self.same(left, right),
                }
                Ok(())
            }
            Action::Builtin(builtin) => self.giving(step.gives.clone(), |_, into| {
                let outputs = builtin.outputs.iter().zip(into).map(|(output, into)| (output.0, *into)).collect();
                Ok(Operation::Builtin(Builtin { outputs, ..builtin.clone() }))
            }),
            Action::Either { branches, choice } => self.either(branches, *choice, &step.gives, wanted),
            Action::Exists { body, is_negated } => {
                let (origin, is_for_all_rows) = (self.fresh(), step.needs.is_empty());
                let (body, _) = self.inside(|it| {
                    it.rows = if is_for_all_rows { 1.0 } else { it.rows };
                    it.body(body, Wanted::Set)
                })?;
                self.push(Operation::Exists {
                    body,
                    origin,
                    is_negated: *is_negated,
                    is_exhaustive: step.is_barrier,
                    is_for_all_rows,
                });
                Ok(())
            }
            Action::Fold(..) | Action::Select(..) if step.needs.is_empty() && !self.is_single => {
                self.once_for_all(step, wanted)
            }
            Action::Fold(folding, body) if self.is_quicker_for_all_keys(step, folding, body)? => {
                self.recall(step, folding, body)
            }
            Action::Fold(folding, body) => {
                self.giving(step.gives.clone(), |it, into| it.fold(folding, body, into, wanted))
            }
            Action::Select(selecting, body) => self.giving(step.gives.clone(), |it, into| {
                let outputs = selecting.outputs.iter().zip(into).map(|(output, into)| (output.0, *into)).collect();
                it.select(Selecting { outputs, ..selecting.clone() }, body, wanted)
            }),
        }
    }

    fn scan(&mut self, (relation, part): (usize, Part), arguments: &[Term], row: usize) -> Flow {
        let columns = self.engine.access((relation, part), arguments, &self.known.bound, self.rows)?.keys;
        self.scan_by(columns, (relation, part), arguments, row);
        Ok(())
    }

    fn scan_by(&mut self, columns: Vec<usize>, (relation, part): (usize, Part), arguments: &[Term], row: usize) {
        let keys = Vec::from_iter(columns.iter().map(|column| arguments[*column]));
        self.read(variables(&keys));
        self.push(Operation::Match(Matching {
            relation,
            part,
            columns: columns.clone(),
            keys,
            row,
            is_first_only: false,
        }));
        for (column, &argument) in arguments.iter().enumerate().filter(|(column, _)| !columns.contains(column)) {
            match argument {
                Term::Variable(into) if !self.known.bound[into] => {
                    self.known.bound[into] = true;
                    self.known.unread[into] = Some(Operation::Fetch { relation, column, row, into });
                }
                _ => {
                    let into = self.fresh();
                    self.push(Operation::Fetch { relation, column, row, into });
                    self.same(argument, Term::Variable(into));
                }
            }
        }
    }

    fn call(&mut self, predicate: usize, given: Option<&[bool]>, arguments: &[Term], row: usize) -> Flow {
        let known = Vec::from_iter(arguments.iter().map(|term| is_known(*term, &self.known.bound)));
        let call = self.engine.instance_for(predicate, given.unwrap_or(&known), arguments, self.rows)?;
        self.read(variables(&call.keys));
        let mut nodes = Vec::from_iter(self.enclosing.iter().flatten().chain(&self.nodes).cloned());
        trim(&mut nodes, variables(&call.keys).collect(), true);
        self.demands.push(Demand { instance: call.instance, nodes, keys: call.keys });
        // It has no rows yet, which would make reading them all look best.
        let columns = Vec::from_iter(
            (0..call.arguments.len()).filter(|column| is_known(call.arguments[*column], &self.known.bound)),
        );
        self.scan_by(columns, (call.relation, Part::All), &call.arguments, row);
        Ok(())
    }

    fn either(&mut self, branches: &[Vec<Step>], choice: usize, gives: &[usize], wanted: Wanted) -> Flow {
        self.read(gives.iter().copied());
        let mut lowered = Vec::new();
        for (number, branch) in branches.iter().enumerate() {
            let (nodes, is_in_order) = self.inside(|it| {
                it.push(Operation::Copy(Term::Word(number as i64), choice));
                it.body(branch, wanted)?;
                it.read(gives.iter().copied());
                Ok(())
            })?;
            self.is_in_order &= is_in_order && self.is_single;
            lowered.push(nodes);
        }
        gives.iter().for_each(|variable| self.known.bound[*variable] = true);
        self.push(Operation::Either(lowered));
        Ok(())
    }

    /// `into` has the variables for the groups, and then for the result.
    fn fold(&mut self, folding: &Folding, body: &[Step], into: &[usize], wanted: Wanted) -> Flow<Operation> {
        let inputs = Vec::from_iter(folding.groups.iter().flatten().map(|group| group.0).chain([folding.value]));
        let (origin, mut inner) = (self.fresh(), inputs.clone());
        let (body, _) = self.inside(|it| {
            if !folding.is_ordered {
                it.body(body, Wanted::Bag)?;
                it.read(variables(&inputs));
                return Ok(());
            }
            let outputs = Vec::from_iter(inputs.iter().map(|input| (*input, it.fresh())));
            let selecting = Selecting { outputs: outputs.clone(), row: it.fresh(), ..Selecting::default() };
            match it.select(selecting, body, Wanted::Order(None))? {
                Operation::Select(selection) if selection.path.is_empty() => it.nodes.extend(selection.body),
                sorting => {
                    it.push(sorting);
                    inner = outputs.iter().map(|output| Term::Variable(output.1)).collect();
                }
            }
            Ok(())
        })?;
        let groups = folding
            .groups
            .as_ref()
            .map(|_| inner.iter().copied().zip(into.iter().copied()).take(into.len() - 1).collect());
        let folding = Folding { groups, value: inner[into.len() - 1], result: into[into.len() - 1], ..folding.clone() };
        Ok(Operation::Fold { folding, body, origin, is_sorted: matches!(wanted, Wanted::Order(_)) })
    }

    fn select(&mut self, selecting: Selecting, steps: &[Step], wanted: Wanted) -> Flow<Operation> {
        let Selecting { order, distinct, limit, outputs, .. } = &selecting;
        let is_witness = |term: &Term| distinct.iter().flatten().any(|key| key == term);
        let keeps_one_of_several = distinct.is_some() && !outputs.iter().all(|output| is_witness(&output.0));
        let inner = match wanted {
            _ if limit.is_some() => Wanted::Order(limit.filter(|_| order.is_empty())),
            Wanted::Order(_) => Wanted::Order(None),
            _ if keeps_one_of_several => Wanted::Order(None),
            _ if distinct.is_some() => Wanted::Set,
            _ => wanted,
        };
        let (origin, wants_set) = (self.fresh(), inner == Wanted::Set || distinct.is_some() && order.is_empty());
        let mut selection = Selection { selecting, body: Vec::new(), origin, path: Vec::new(), wants_set };
        let is_in_order;
        (selection.body, is_in_order) = self.inside(|it| {
            it.body(steps, inner)?;
            it.read(variables(&selection.columns()));
            Ok(())
        })?;
        if matches!(inner, Wanted::Order(_)) && !is_in_order {
            selection.path = path(steps);
        }
        Ok(Operation::Select(selection))
    }

    /// A step that needs nothing has the same solutions for every row.
    fn once_for_all(&mut self, step: &Step, wanted: Wanted) -> Flow {
        let head = Vec::from_iter(step.gives.iter().map(|variable| Term::Variable(*variable)));
        let mut rule = Rule { head: head.clone(), steps: vec![step.clone()], variables: self.known.bound.len() };
        doubt_errors(&mut rule.steps);
        let wanted = if wanted == Wanted::Set { Wanted::Bag } else { wanted };
        let pipeline = lower(self.engine, &rule, &[], wanted)?;
        let mut keeping =
            Keeping { columns: &head, rows: Listed::new(head.len(), Held::within(&self.engine.allowance)) };
        self.engine.run(&pipeline, &mut keeping)?;
        let relation = self.engine.add(|shelf, allowance| Relation::listed(Arc::new(keeping.rows), shelf, allowance));
        let row = step.row().unwrap_or_else(|| self.fresh());
        self.scan((relation, Part::All), &head, row)
    }

    fn is_quicker_for_all_keys(&mut self, step: &Step, folding: &Folding, body: &[Step]) -> Flow<bool> {
        let is_given = |variable: &usize| body.iter().any(|inner| inner.gives.contains(variable));
        let calls = |inner: &Step| matches!(inner.action, Action::Scan { source: Source::Tabled(..), .. });
        if self.is_single
            || step.is_barrier
            || folding.groups.is_some()
            || !step.needs.iter().all(is_given)
            || step.any(&calls)
        {
            return Ok(false);
        }
        let each = self.engine.order(body, &self.known.bound, self.rows, Wanted::Bag)?.1;
        let all = self.engine.order(body, &vec![false; self.known.bound.len()], 1.0, Wanted::Bag);
        Ok(all.is_ok_and(|(_, all)| all.cost + 3.0 * all.rows < each.cost + each.rows))
    }

    fn recall(&mut self, step: &Step, folding: &Folding, body: &[Step]) -> Flow {
        let keys = Vec::from_iter(step.needs.iter().map(|variable| Term::Variable(*variable)));
        let mut alone = Lowering::new(self.engine, self.known.bound.len());
        let into = Vec::from_iter((0..=keys.len()).map(|_| alone.fresh()));
        let grouped =
            Folding { groups: Some(keys.iter().copied().zip(into.iter().copied()).collect()), ..folding.clone() };
        let operation = alone.fold(&grouped, body, &into, Wanted::Bag)?;
        alone.push(operation);
        let pipeline = alone.finish(Vec::new(), false);
        let totalled = Arc::new(self.engine.total(&pipeline)?);
        self.giving(step.gives.clone(), |_, into| {
            Ok(Operation::Recall { totalled, keys, folding: Folding { result: into[0], ..folding.clone() } })
        })
    }
}
