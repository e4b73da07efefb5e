//! The order in which a rule's steps run, from the sizes of its relations. A cost is roughly in nanoseconds.

use super::allowance::{Flow, Reason};
use super::engine::Engine;
use super::relation::Part;
use super::steps::{Action, Source, Step, is_known, variables};
use crate::guest::plan::Term;

/// A guess at the share of rows that pass a test.
const PASSING: f64 = 0.3;
/// A guess at the answers of a tabled call that has an argument.
const ANSWERS: f64 = 100.0;
/// Rows of a relation this large are not in the processor's cache.
const FAR: f64 = 1e6;
/// With more steps than this, only one order is tried.
const MOST_STARTS: usize = 12;

#[derive(Clone, Copy)]
pub struct Estimate {
    pub rows: f64,
    pub cost: f64,
}

pub struct Access {
    /// The columns of the index. With none, all rows are read.
    pub keys: Vec<usize>,
    pub estimate: Estimate,
}

/// What matters of a body's solutions.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// Which there are.
    Set,
    /// How often each comes too.
    Bag,
    /// Their order too, up to so many.
    Order(Option<usize>),
}

impl Engine {
    pub fn access(
        &mut self,
        (relation, part): (usize, Part),
        arguments: &[Term],
        bound: &[bool],
        input: f64,
    ) -> Flow<Access> {
        let relation = &mut self.relations[relation];
        let (rows, all) = (relation.range(part).len() as f64, relation.range(Part::All).len() as f64);
        let mut known = Vec::new();
        for column in (0..arguments.len()).filter(|column| is_known(arguments[*column], bound)) {
            known.push((relation.agreement(column)?, column));
        }
        known.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut keys, mut matches) = (Vec::new(), rows);
        for (agreement, column) in &known {
            if keys.is_empty() || matches > 3.0 || !relation.is_shared() {
                keys.push(*column);
                matches *= agreement;
            }
        }
        keys.sort_unstable();
        let found = input * rows * known.iter().map(|(agreement, _)| agreement).product::<f64>();
        let is_built = !relation.is_shared()
            && (relation.index_on(&keys).is_some() || relation.set().is_some() && keys.len() == relation.arity);
        // The index of a stored table serves later calls too.
        let building = all
            * if is_built {
                0.0
            } else if relation.is_shared() {
                0.2
            } else {
                3.0
            };
        let step = if all > FAR { 6.0 } else { 2.0 };
        let (by_index, by_reading) =
            (building + input * step * (1.5 + matches), input * (1.0 + rows * (1 + known.len()) as f64));
        Ok(match keys.is_empty() || by_reading < by_index {
            true => Access { keys: Vec::new(), estimate: Estimate { rows: found, cost: by_reading } },
            false => Access { keys, estimate: Estimate { rows: found, cost: by_index } },
        })
    }

    pub fn estimate(&mut self, step: &Step, bound: &[bool], input: f64) -> Flow<Estimate> {
        self.effort = self.effort.checked_sub(1).ok_or(Reason::Size)?;
        let simple = |share: f64| Estimate { rows: input * share, cost: input * 2.0 };
        let binds = !step.gives.iter().all(|variable| bound[*variable]);
        Ok(match &step.action {
            Action::Scan { source: Source::Rows(relation, part), arguments, .. } => {
                self.access((*relation, *part), arguments, bound, input)?.estimate
            }
            Action::Scan { arguments, .. } => {
                let given = arguments.iter().filter(|term| is_known(**term, bound)).count();
                let whole = 100.0 * self.stored_rows;
                let rows = if given == 0 {
                    whole
                } else if given < arguments.len() {
                    ANSWERS
                } else {
                    PASSING
                };
                let seeds = if variables(arguments).any(|variable| bound[variable]) { input } else { 1.0 };
                let work = if given == 0 { whole } else { whole.min(seeds * self.stored_rows / 10.0) };
                Estimate { rows: input * rows, cost: 10.0 * work + input * rows }
            }
            Action::Unify(left, right) => {
                simple(if is_known(*left, bound) && is_known(*right, bound) { 0.1 } else { 1.0 })
            }
            Action::Builtin(_) => simple(if binds { 1.0 } else { PASSING }),
            Action::Either { branches, .. } => {
                let mut sum = simple(0.0);
                for branch in branches {
                    let (_, own) = self.greedy(branch, bound, input, None)?;
                    sum = Estimate { rows: sum.rows + own.rows, cost: sum.cost + own.cost };
                }
                sum
            }
            Action::Exists { body, .. } => Estimate { rows: input * 0.5, ..self.greedy(body, bound, input, None)?.1 },
            Action::Fold(_, body) | Action::Select(_, body) => {
                let runs = if step.needs.is_empty() { input.min(1.0) } else { input };
                let own = self.greedy(body, bound, runs, None)?.1;
                let each = match &step.action {
                    Action::Select(selecting, _) => {
                        (own.rows / runs).min(selecting.limit.map_or(f64::MAX, |limit| limit as f64))
                    }
                    _ if step.row().is_some() => (own.rows / runs / 10.0).max(1.0),
                    _ => 1.0,
                };
                Estimate {
                    rows: input * if binds { each } else { PASSING },
                    cost: own.cost + 3.0 * own.rows + input * each,
                }
            }
        })
    }

    /// Takes the step that leaves the fewest rows each time, but `start` before any other that adds some.
    pub fn greedy(
        &mut self,
        steps: &[Step],
        bound: &[bool],
        input: f64,
        start: Option<usize>,
    ) -> Flow<(Vec<usize>, Estimate)> {
        let (mut bound, mut waiting, mut order) = (bound.to_vec(), Vec::from_iter(0..steps.len()), Vec::new());
        let mut total = Estimate { rows: input.max(1e-9), cost: 0.0 };
        while !waiting.is_empty() {
            let free = waiting.iter().position(|place| steps[*place].is_barrier).unwrap_or(waiting.len()).max(1);
            let mut choices = Vec::new();
            for &place in waiting[..free].iter().filter(|place| steps[**place].is_ready(&bound)) {
                choices.push((place, self.estimate(&steps[place], &bound, total.rows)?));
            }
            let fewest =
                choices.iter().min_by(|(_, a), (_, b)| a.rows.total_cmp(&b.rows).then(a.cost.total_cmp(&b.cost)));
            let fewest = fewest.ok_or(Reason::Unbound)?;
            let preferred = choices.iter().find(|(place, _)| Some(*place) == start && fewest.1.rows > total.rows);
            let (place, estimate) = *preferred.unwrap_or(fewest);
            total = Estimate { rows: estimate.rows.clamp(1e-9, 1e30), cost: total.cost + estimate.cost };
            steps[place].bind(&mut bound);
            waiting.retain(|other| *other != place);
            order.push(place);
        }
        Ok((order, total))
    }

    /// The steps that have several solutions stay as they were written, and each of the others runs as soon as it can.
    fn as_written(&mut self, steps: &[Step], bound: &[bool], input: f64) -> Flow<Option<(Vec<usize>, Estimate)>> {
        let (mut bound, mut waiting, mut order) = (bound.to_vec(), Vec::from_iter(0..steps.len()), Vec::new());
        let mut total = Estimate { rows: input.max(1e-9), cost: 0.0 };
        while !waiting.is_empty() {
            let free = waiting.iter().map(|place| &steps[*place]).take_while(|step| !step.is_barrier);
            let is_test = |step: &Step| step.row().is_none() && step.bodies().is_empty() && step.is_ready(&bound);
            let place = waiting.remove(free.into_iter().position(is_test).unwrap_or_default());
            if !steps[place].is_ready(&bound) {
                return Ok(None);
            }
            let estimate = self.estimate(&steps[place], &bound, total.rows)?;
            total = Estimate { rows: estimate.rows.clamp(1e-9, 1e30), cost: total.cost + estimate.cost };
            steps[place].bind(&mut bound);
            order.push(place);
        }
        Ok(Some((order, total)))
    }

    pub fn order(
        &mut self,
        steps: &[Step],
        bound: &[bool],
        input: f64,
        wanted: Wanted,
    ) -> Flow<(Vec<usize>, Estimate)> {
        self.effort = 300_000;
        let mut best = self.greedy(steps, bound, input, None)?;
        let starts = Vec::from_iter((0..steps.len()).filter(|place| steps[*place].row().is_some()));
        for &start in starts.iter().filter(|_| (2..=MOST_STARTS).contains(&starts.len())) {
            let other = self.greedy(steps, bound, input, Some(start))?;
            best = if other.1.cost < best.1.cost { other } else { best };
        }
        let Wanted::Order(most) = wanted else { return Ok(best) };
        // Any other order must find all the answers, and sort them.
        let cost = |Estimate { rows, cost }| cost * most.map_or(1.0, |most| (most as f64 / rows).clamp(0.01, 1.0));
        let written = self.as_written(steps, bound, input)?;
        Ok(written.filter(|written| cost(written.1) <= 2.0 * best.1.cost + 50.0 * best.1.rows).unwrap_or(best))
    }
}
