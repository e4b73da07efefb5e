//! The switch on the opcode, and the ways from one instruction to the next.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use wasmparser::ValType;

use super::branches::compare_first;
use super::single_loop::{Acyclic, Edge};
use crate::flow::{BlockId, Exit, Graph, Order, Step, Variable};

/// Fewer cases than this is some other switch.
const FEWEST_INSTRUCTIONS: usize = 200;
/// The most steps that it may take to get the next opcode.
const LONGEST_FETCH: usize = 12;
/// An instruction is linked to one that follows it this share of the time, and at least this often.
const LEAST_SHARE: f64 = 0.1;
const LEAST_RUNS: f64 = 100.0;
/// Sending an edge through the dispatch costs more than losing a link, since variables must be saved too.
const EDGE_WORTH: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Dispatch {
    pub block: BlockId,
    pub opcode: Variable,
}

/// For each block that ends an instruction, how often each opcode came next.
pub type Successors = BTreeMap<BlockId, Vec<f64>>;

impl Dispatch {
    pub fn of(graph: &Graph) -> Option<Self> {
        let block = graph.blocks.iter().position(|block| {
            block.exit.targets().len() >= FEWEST_INSTRUCTIONS
                && block.exit.distinct_targets().len() >= FEWEST_INSTRUCTIONS
        })?;
        Some(Self { block, opcode: graph.blocks[block].exit.input()? })
    }

    /// Leaves nothing in the block but the switch, on a variable of its own. Each case gets a copy of the
    /// steps, and needs few of them.
    pub fn make_bare(graph: &mut Graph) -> Result<()> {
        let Self { block, opcode } = Self::of(graph).context("the dispatch is gone")?;
        let own = graph.add_variable(ValType::I32);
        let mut steps = std::mem::replace(&mut graph.blocks[block].steps, vec![Step::copy(opcode, own)]);
        ensure!(steps.iter().all(|step| step.is_pure() && step.output != Some(opcode)), "the dispatch does other work");
        steps.insert(0, Step::copy(own, opcode));
        let bare = graph.add_block(Vec::new(), Exit::Switch(own, graph.blocks[block].exit.targets().to_vec()));
        graph.blocks[block].exit = Exit::Jump(bare);
        for case in graph.blocks[bare].exit.distinct_targets() {
            graph.divert(bare, case, steps.clone(), case);
        }
        // Each instruction ends in its own copy of the fetch of the next one.
        for _ in 0..3 {
            let predecessors = graph.predecessors();
            for &fetch in &predecessors[bare] {
                let steps = graph.blocks[fetch].steps.clone();
                if predecessors[fetch].len() > 1 && steps.len() <= LONGEST_FETCH {
                    predecessors[fetch].iter().for_each(|&from| graph.divert(from, fetch, steps.clone(), bare));
                }
            }
            graph.tidy();
        }
        Ok(())
    }

    /// Lets an instruction go straight on to those that often follow it, and returns the edges that must
    /// pass through the dispatch instead. Only that may close a cycle, so the busiest edges are served first.
    pub fn link_instructions(self, graph: &mut Graph, successors: &Successors) -> Vec<Edge> {
        let cases = graph.blocks[self.block].exit.targets().to_vec();
        let order = Order::from_root(graph, self.block);
        let mut wishes: Vec<(f64, Edge, Option<usize>)> = Vec::new();
        for (from, to) in order.edges(graph).filter(|&(from, to)| from != self.block && to != self.block) {
            // Other things being equal, a loop is cut at its end.
            let runs = graph.blocks[from].runs.min(graph.blocks[to].runs);
            wishes.push((EDGE_WORTH * runs + f64::from(!order.goes_back(from, to)), (from, to), None));
        }
        for (&from, counts) in successors.iter().filter(|(from, _)| order.position[**from] != usize::MAX) {
            let least = (graph.blocks[from].runs * LEAST_SHARE).max(LEAST_RUNS);
            let common = counts.iter().enumerate().filter(|&(_, &runs)| runs >= least);
            wishes.extend(common.map(|(opcode, &runs)| (runs, (from, cases[opcode]), Some(opcode))));
        }
        wishes.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut acyclic, mut refused, mut ends) = (Acyclic::new(graph), Vec::new(), BTreeMap::new());
        for (runs, edge @ (from, to), opcode) in wishes {
            match (acyclic.admit(edge), opcode) {
                (false, None) => refused.push(edge),
                (true, Some(opcode)) => {
                    let end = ends.entry(from).or_insert(from);
                    *end = compare_first(graph, *end, self.opcode, opcode, to, runs);
                }
                _ => {}
            }
        }
        refused
    }
}
