//! Doubles the bodies of busy loops, so that fewer turns pay for an epoch check.

use std::collections::{BTreeMap, BTreeSet};

use crate::flow::{BlockId, Graph, Order};

/// A copy is made where it saves this many of the training's checks for each step that it adds.
const CHECKS_PER_STEP: f64 = 5.0;
const MOST_TURNS_TO_PEEL: f64 = 8.0;
const LARGEST_BODY: usize = 1000;

struct Loop {
    header: BlockId,
    body: BTreeSet<BlockId>,
    entries: Vec<BlockId>,
    size: usize,
    /// How often the training entered it, and how many turns that took in all.
    entered: f64,
    turns: f64,
}

/// Runs the first turn before the loop. Most follow a chain of references or clauses, and end there.
pub fn peel_short_loops(graph: &mut Graph) {
    let is_worth_it =
        |it: &Loop| it.entered >= CHECKS_PER_STEP * it.size as f64 && it.turns < MOST_TURNS_TO_PEEL * it.entered;
    for it in separate_loops(graph, is_worth_it) {
        it.copy_in_front(graph);
    }
}

/// For the virtual machine, where the first turn is free and every other one passes the dispatch.
pub fn unroll_busy_loops(graph: &mut Graph) {
    for it in separate_loops(graph, |it| it.turns - it.entered >= CHECKS_PER_STEP * it.size as f64) {
        let first_turn = it.copy_in_front(graph);
        it.body.iter().for_each(|&id| graph.blocks[id].exit.redirect(it.header, first_turn));
    }
}

/// Those with one entry that are worth it and do not touch each other, the smallest first.
fn separate_loops(graph: &Graph, is_worth_it: impl Fn(&Loop) -> bool) -> Vec<Loop> {
    let (order, predecessors) = (Order::of(graph), graph.predecessors());
    let mut loops = Vec::new();
    for header in order.loop_headers(graph) {
        let body = order.loop_at(header, &predecessors);
        let outside = |id: BlockId| predecessors[id].iter().copied().filter(|from| !body.contains(from));
        let entries: Vec<BlockId> = outside(header).collect();
        let size = body.iter().map(|&id| graph.blocks[id].steps.len() + 1).sum();
        if size <= LARGEST_BODY && body.iter().all(|&id| id == header || outside(id).next().is_none()) {
            let entered = entries.iter().map(|&from| graph.blocks[from].runs).sum();
            loops.push(Loop { header, body, entries, size, entered, turns: graph.blocks[header].runs });
        }
    }
    loops.sort_by_key(|it| it.size);
    let mut taken = BTreeSet::new();
    loops.retain(|it| {
        let is_chosen = is_worth_it(it) && it.body.iter().chain(&it.entries).all(|id| !taken.contains(id));
        if is_chosen {
            taken.extend(it.body.iter().chain(&it.entries).copied());
        }
        is_chosen
    });
    loops
}

impl Loop {
    /// Returns the copy of the header, which the entries now lead to.
    fn copy_in_front(&self, graph: &mut Graph) -> BlockId {
        let copies: BTreeMap<BlockId, BlockId> = self.body.iter().copied().zip(graph.blocks.len()..).collect();
        for &id in &self.body {
            let mut copy = graph.blocks[id].clone();
            for target in copy.exit.targets_mut().iter_mut().filter(|target| **target != self.header) {
                *target = *copies.get(target).unwrap_or(target);
            }
            graph.blocks.push(copy);
        }
        self.entries.iter().for_each(|&from| graph.blocks[from].exit.redirect(self.header, copies[&self.header]));
        copies[&self.header]
    }
}
