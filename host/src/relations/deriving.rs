//! Derives the answers of tabled predicates in rounds. Each round joins only what the last one added: it is *semi-naive*.

use super::allowance::{Flow, Held};
use super::demand::{Call, Rewriter, Rewritten};
use super::engine::Engine;
use super::keys::{ABSENT, Keys};
use super::lowering::lower;
use super::operations::{Demand, Node, Pipeline};
use super::ordering::Wanted;
use super::relation::{Listed, Part};
use super::running::{Rest, Runner, Sink};
use super::steps::{Action, Rule, Source, marked, variables};
use super::vectors::{BATCH, Batch};
use crate::guest::plan::{Tabling, Term};

/// Calls that give all their arguments share more work without factoring, once there are many of them.
const MOST_FACTORED_TESTS: usize = 8;

#[derive(Clone, PartialEq)]
enum Manner {
    Whole,
    OnDemand,
    Factored(Option<Vec<Term>>),
}

/// An order of a rule's goals, and the steps that run them in it.
type Ordered = (Vec<usize>, Pipeline);

/// What has been derived for one way to call a predicate.
pub struct Instance {
    call: Call,
    manner: Manner,
    pub rewritten: Rewritten,
    /// For each rule, and each of its steps whose new rows it starts from: the sizes that its order was chosen for.
    pipelines: Vec<Vec<Option<Ordered>>>,
}

/// How a rule reads a tabled call.
pub struct Calling {
    pub instance: usize,
    pub keys: Vec<Term>,
    pub relation: usize,
    pub arguments: Vec<Term>,
}

/// The rows that a relation does not have yet, each with the numbers of those that it came from.
struct Finding<'a> {
    known: &'a Keys,
    head: &'a [Term],
    parents: &'a [Term],
    pieces: Vec<(Keys, Listed)>,
}

impl Sink for Finding<'_> {
    const PIECES_FOR_A_CORE: usize = 4;

    fn take(&mut self, batch: &Batch, runner: &Runner) -> Flow {
        let (rows, arity) = (batch.rows(self.head, runner.dictionary), self.head.len());
        let found = self.known.find(&rows, batch.count).into_iter().zip(0..);
        let unknown = Vec::from_iter(found.filter(|(number, _)| *number == ABSENT).map(|(_, place)| place));
        if unknown.is_empty() {
            return Ok(());
        }
        if self.pieces.is_empty() {
            self.pieces.push((Keys::new(arity, runner.held()), Listed::new(self.parents.len(), runner.held())));
        }
        let last = self.pieces.len() - 1;
        let (keys, causes) = &mut self.pieces[last];
        let new = keys.add_new(&picked(&rows, arity, unknown.iter().copied()), unknown.len())?;
        if !self.parents.is_empty() {
            let places = new.iter().map(|place| unknown[*place as usize]);
            causes
                .extend(&picked(&batch.rows(self.parents, runner.dictionary), self.parents.len(), places), new.len())?;
        }
        Ok(())
    }

    fn fork(&self) -> Flow<Option<Self>> {
        Ok(Some(Self { pieces: Vec::new(), ..*self }))
    }

    fn merge(&mut self, mut later: Self, _: &Runner) -> Flow {
        self.pieces.append(&mut later.pieces);
        Ok(())
    }
}

fn picked(rows: &[i64], arity: usize, places: impl ExactSizeIterator<Item = u32>) -> Vec<i64> {
    let mut words = Vec::with_capacity(arity * places.len());
    places.for_each(|place| words.extend(rows[place as usize * arity..][..arity].iter().copied()));
    words
}

impl Engine {
    /// `rows` is the estimated number of calls.
    pub fn instance_for(&mut self, predicate: usize, given: &[bool], arguments: &[Term], rows: f64) -> Flow<Calling> {
        let (call, own) = ((predicate, self.without_best(predicate, given.to_vec())), self.tabled[predicate].clone());
        let (keys, results) = (marked(arguments, &call.1, true), marked(arguments, &call.1, false));
        let whole = |it: &Self| {
            it.instances.iter().position(|known| known.manner == Manner::Whole && own.group.contains(&known.call.0))
        };
        let is_factored = |known: &&Instance| known.call == call && matches!(known.manner, Manner::Factored(_));
        let is_one_of_many = results.is_empty()
            && (rows > 4.0 || self.instances.iter().filter(is_factored).count() >= MOST_FACTORED_TESTS);
        let can_factor =
            own.group.len() == 1 && self.predicates[predicate].tabling == Tabling::All && self.causes.is_none();
        let constants = (variables(&keys).count() == 0).then(|| keys.clone());
        let manners = match own.is_rigid {
            true => vec![Manner::OnDemand],
            false if keys.is_empty() || whole(self).is_some() => vec![],
            false if can_factor && !is_one_of_many => vec![Manner::Factored(constants), Manner::OnDemand],
            false => vec![Manner::OnDemand],
        };
        for manner in manners {
            let known = self.instances.iter().position(|known| known.call == call && known.manner == manner);
            let Some(instance) = known.map_or_else(|| self.new_instance(&call, &manner), |known| Ok(Some(known)))?
            else {
                continue;
            };
            let (keys, arguments) = match manner {
                Manner::Factored(Some(_)) => (Vec::new(), results),
                Manner::Factored(None) => (keys.clone(), [keys, results].concat()),
                _ => (keys, arguments.to_vec()),
            };
            return Ok(Calling {
                instance,
                keys,
                relation: self.instances[instance].rewritten.answers[&call],
                arguments,
            });
        }
        let call = (predicate, vec![false; given.len()]);
        let instance = match whole(self) {
            Some(known) => known,
            None => self.new_instance(&call, &Manner::Whole)?.unwrap_or_default(),
        };
        Ok(Calling {
            instance,
            keys: Vec::new(),
            relation: self.instances[instance].rewritten.answers[&call],
            arguments: arguments.to_vec(),
        })
    }

    fn new_instance(&mut self, call: &Call, manner: &Manner) -> Flow<Option<usize>> {
        let rewriter = Rewriter::of(self, call.0);
        let rewritten = match manner {
            Manner::Whole => Some(rewriter.whole()?),
            Manner::OnDemand => rewriter.on_demand(call.clone())?,
            Manner::Factored(constants) => rewriter.factored(call.clone(), constants.as_deref())?,
        };
        Ok(rewritten.map(|rewritten| {
            let pipelines = rewritten.rules.iter().map(|(_, rule)| rule.steps.iter().map(|_| None).collect()).collect();
            self.instances.push(Instance { call: call.clone(), manner: manner.clone(), rewritten, pipelines });
            self.instances.len() - 1
        }))
    }

    /// Derives all that the calls of this demand can give.
    pub fn answer(&mut self, demand: &Demand) -> Flow {
        let instance = &mut self.instances[demand.instance];
        let (target, is_whole) = (instance.rewritten.demand, instance.manner == Manner::Whole);
        if self.relations[target].arity == 0 && !self.relations[target].range(Part::All).is_empty() {
            return Ok(());
        }
        self.derive(target, &demand.nodes, &demand.keys, &[])?;
        let instance = &mut self.instances[demand.instance];
        let (rules, mut pipelines) =
            (std::mem::take(&mut instance.rewritten.rules), std::mem::take(&mut instance.pipelines));
        let (own, demands) = (instance.rewritten.relations.clone(), instance.rewritten.demands.clone());
        let was_deriving_all = std::mem::replace(&mut self.is_deriving_all, is_whole);
        while own.iter().fold(false, |has_grown, relation| self.relations[*relation].next_round() | has_grown) {
            self.allowance.check()?;
            for ((target, rule), pipelines) in rules.iter().zip(&mut pipelines) {
                self.apply((*target, rule), pipelines, &own, &demands)?;
            }
        }
        self.is_deriving_all = was_deriving_all;
        let instance = &mut self.instances[demand.instance];
        (instance.rewritten.rules, instance.pipelines) = (rules, pipelines);
        Ok(())
    }

    /// Once for each step that has new rows. The steps before it see only old ones, so that nothing is joined twice.
    fn apply(
        &mut self,
        (target, rule): (usize, &Rule),
        pipelines: &mut [Option<(Vec<usize>, Pipeline)>],
        own: &[usize],
        demands: &[usize],
    ) -> Flow {
        let scans = Vec::from_iter(rule.steps.iter().enumerate().filter_map(|(place, step)| match step.action {
            Action::Scan { source: Source::Rows(relation, _), row, .. } if own.contains(&relation) => {
                Some((place, relation, row))
            }
            _ => None,
        }));
        let parents = Vec::from_iter(
            scans
                .iter()
                .filter(|scan| self.causes.is_some() && !demands.contains(&scan.1))
                .map(|scan| (scan.1, scan.2)),
        );
        for &(newest, ..) in &scans {
            let part = |place: usize| {
                [Part::Old, Part::New, Part::All][usize::from(place >= newest) + usize::from(place > newest)]
            };
            let sizes = Vec::from_iter(
                scans.iter().map(|&(place, relation, _)| self.relations[relation].range(part(place)).len()),
            );
            if sizes.contains(&0) {
                continue;
            }
            let is_alike = |(then, now): (&usize, &usize)| then.max(now) <= &(4 * then.min(now) + 32);
            if !pipelines[newest].as_ref().is_some_and(|(then, _)| then.iter().zip(&sizes).all(is_alike)) {
                let mut variant = rule.clone();
                for &(place, relation, _) in &scans {
                    if let Action::Scan { source, .. } = &mut variant.steps[place].action {
                        *source = Source::Rows(relation, part(place));
                    }
                }
                let rows = Vec::from_iter(parents.iter().map(|parent| parent.1));
                pipelines[newest] = Some((sizes, lower(self, &variant, &rows, Wanted::Set)?));
            }
            if let Some((_, pipeline)) = &pipelines[newest] {
                pipeline.demands.iter().try_for_each(|demand| self.answer(demand))?;
                self.derive(target, &pipeline.nodes, &rule.head, &parents)?;
            }
        }
        Ok(())
    }

    /// `parents` has the relations whose rows are a new row's causes, each with the variable that has the row's number.
    fn derive(&mut self, target: usize, nodes: &[Node], head: &[Term], parents: &[(usize, usize)]) -> Flow {
        self.prepare(nodes)?;
        let (rows, runner) = (Vec::from_iter(parents.iter().map(|parent| Term::Variable(parent.1))), self.runner());
        let Some(known) = self.relations[target].set() else { return Ok(()) };
        let mut finding = Finding { known, head, parents: &rows, pieces: Vec::new() };
        runner.run(Rest { nodes, then: None }, Batch::of(1), &mut finding)?;
        let pieces = finding.pieces;
        drop(runner);
        for (keys, causes) in pieces {
            for start in (0..keys.count()).step_by(BATCH) {
                self.allowance.check()?;
                let end = keys.count().min(start + BATCH);
                let taken =
                    self.relations[target].insert(&keys.words()[start * head.len()..end * head.len()], end - start)?;
                if let Some(kept) = &mut self.causes {
                    let rows = taken.iter().map(|place| causes.row(start + *place as usize));
                    kept.note(target, &Vec::from_iter(parents.iter().map(|parent| parent.0)), rows, || {
                        Held::within(&self.allowance)
                    })?;
                }
            }
        }
        Ok(())
    }
}
