//! Makes the VM's dispatch the only loop of its function.
//!
//! Every other way back becomes one more case of the dispatch. So no instruction passes a second
//! epoch check, and any graph can be written as structured code again.

use std::collections::BTreeMap;

use super::dispatch::Dispatch;
use crate::flow::{BlockId, Exit, Graph, Order, Step};

pub type Edge = (BlockId, BlockId);

/// A graph with no cycle, grown an edge at a time.
pub struct Acyclic(Vec<Vec<BlockId>>);

impl Acyclic {
    pub fn new(graph: &Graph) -> Self {
        Self(vec![Vec::new(); graph.blocks.len()])
    }

    /// Adds the edge unless it would close a cycle.
    pub fn admit(&mut self, (from, to): Edge) -> bool {
        let (mut seen, mut waiting) = (vec![false; self.0.len()], vec![to]);
        while let Some(block) = waiting.pop() {
            if block == from {
                return false;
            }
            waiting.extend(self.0[block].iter().filter(|&&next| !std::mem::replace(&mut seen[next], true)));
        }
        self.0[from].push(to);
        true
    }
}

/// The code before the first dispatch jumps into the middle of the loop.
pub fn side_entries(graph: &Graph, dispatch: Dispatch) -> Vec<Edge> {
    let order = Order::from_root(graph, dispatch.block);
    let is_inside = |block: BlockId| order.position[block] != usize::MAX;
    Order::of(graph)
        .edges(graph)
        .filter(|&(from, to)| !is_inside(from) && is_inside(to) && to != dispatch.block)
        .collect()
}

/// `carry` gives, for the target of an edge, the steps to run before and after the dispatch.
pub fn reroute<'a>(
    graph: &mut Graph<'a>,
    dispatch: Dispatch,
    edges: &[Edge],
    mut carry: impl FnMut(BlockId) -> [Vec<Step<'a>>; 2],
) {
    let mut cases = BTreeMap::new();
    for &(from, to) in edges {
        let [mut before, after] = carry(to);
        let case = *cases.entry(to).or_insert_with(|| {
            let resume = graph.add_block(after, Exit::Jump(to));
            let mut targets = graph.blocks[dispatch.block].exit.targets().to_vec();
            let case = targets.len() - 1;
            targets.insert(case, resume);
            graph.blocks[dispatch.block].exit = Exit::Switch(dispatch.opcode, targets);
            case
        });
        before.push(Step::constant(case as i32, dispatch.opcode));
        graph.divert(from, to, before, dispatch.block);
    }
}

/// With no care for speed.
pub fn make_encodable(graph: &mut Graph, dispatch: Dispatch) {
    let mut edges = Order::from_root(graph, dispatch.block).back_edges(graph);
    edges.retain(|&(_, to)| to != dispatch.block);
    edges.extend(side_entries(graph, dispatch));
    reroute(graph, dispatch, &edges, |_| Default::default());
}
