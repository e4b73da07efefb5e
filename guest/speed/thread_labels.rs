//! Sends a jump straight to where a label variable would have steered it.
//!
//! C's gotos became nested loops, whose headers test a variable that each jump sets beforehand.

use std::collections::BTreeSet;

use crate::flow::{BlockId, Exit, Graph, Known, Order, Step};

/// The most steps that are copied to take one shortcut.
const LONGEST_SHORTCUT: usize = 24;
/// A shortcut can make the next one visible.
const ROUNDS: usize = 3;

/// A shortcut past a loop's header gives the loop a second entry, which only the virtual machine may have.
#[derive(PartialEq)]
pub enum Loops {
    Kept,
    Entered,
}

pub fn thread_labels(graph: &mut Graph, loops: Loops) {
    for _ in 0..ROUNDS {
        let stops = if loops == Loops::Kept { Order::of(graph).loop_headers(graph) } else { BTreeSet::new() };
        for (from, known) in Known::default().on_entry(graph).into_iter().enumerate() {
            let Some(known) = known.map(|known| known.after(&graph.blocks[from].steps)) else { continue };
            if let Some(target) = known.target_of(&graph.blocks[from].exit) {
                graph.blocks[from].exit = Exit::Jump(target);
            }
            for to in graph.blocks[from].exit.distinct_targets() {
                if let Some((steps, next)) = shortcut(graph, to, known.clone(), &stops) {
                    graph.divert(from, to, steps, next);
                }
            }
        }
        graph.tidy();
    }
}

/// Follows the blocks for as long as their exits are known, and stops after the last test among them.
fn shortcut<'a>(
    graph: &Graph<'a>,
    mut at: BlockId,
    mut known: Known,
    stops: &BTreeSet<BlockId>,
) -> Option<(Vec<Step<'a>>, BlockId)> {
    let (mut steps, mut passed, mut last_test) = (Vec::new(), Vec::new(), None);
    while !passed.contains(&at)
        && !stops.contains(&at)
        && steps.len() + graph.blocks[at].steps.len() <= LONGEST_SHORTCUT
    {
        passed.push(at);
        let block = &graph.blocks[at];
        known = known.after(&block.steps);
        steps.extend(&block.steps);
        let Some(next) = known.target_of(&block.exit) else { break };
        if block.exit.input().is_some() {
            last_test = Some((steps.len(), next));
        }
        at = next;
    }
    last_test.map(|(length, next)| (steps[..length].iter().copied().cloned().collect(), next))
}
