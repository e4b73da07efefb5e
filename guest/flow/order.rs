//! The blocks in reverse postorder, and what follows from that: back edges, dominators and loops.

use std::collections::BTreeSet;

use super::{BlockId, Graph};

pub struct Order {
    /// The blocks that can be reached. Each comes before its targets, but for back edges.
    pub blocks: Vec<BlockId>,
    pub position: Vec<usize>,
}

impl Order {
    pub fn of(graph: &Graph) -> Self {
        Self::from_root(graph, 0)
    }

    pub fn from_root(graph: &Graph, root: BlockId) -> Self {
        let mut seen = vec![false; graph.blocks.len()];
        let (mut blocks, mut path) = (Vec::new(), vec![(root, 0)]);
        seen[root] = true;
        while let Some((block, tried)) = path.pop() {
            let Some(&target) = graph.blocks[block].exit.targets().get(tried) else {
                blocks.push(block);
                continue;
            };
            path.push((block, tried + 1));
            if !std::mem::replace(&mut seen[target], true) {
                path.push((target, 0));
            }
        }
        blocks.reverse();
        let mut position = vec![usize::MAX; graph.blocks.len()];
        for (place, &block) in blocks.iter().enumerate() {
            position[block] = place;
        }
        Self { blocks, position }
    }

    pub fn goes_back(&self, from: BlockId, to: BlockId) -> bool {
        self.position[to] <= self.position[from]
    }

    pub fn edges(&self, graph: &Graph) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges = |&from: &BlockId| graph.blocks[from].exit.distinct_targets().into_iter().map(move |to| (from, to));
        self.blocks.iter().flat_map(edges)
    }

    pub fn back_edges(&self, graph: &Graph) -> Vec<(BlockId, BlockId)> {
        self.edges(graph).filter(|&(from, to)| self.goes_back(from, to)).collect()
    }

    pub fn loop_headers(&self, graph: &Graph) -> BTreeSet<BlockId> {
        self.back_edges(graph).into_iter().map(|(_, header)| header).collect()
    }

    /// Each block's nearest dominator. One sweep is enough where every loop has a single entry.
    pub fn dominators(&self, graph: &Graph) -> Vec<BlockId> {
        let mut dominators = vec![usize::MAX; graph.blocks.len()];
        for &block in &self.blocks {
            for &target in graph.blocks[block].exit.targets().iter().filter(|&&to| !self.goes_back(block, to)) {
                let (mut known, mut new) = (dominators[target], block);
                while known != usize::MAX && known != new {
                    match self.position[known] > self.position[new] {
                        true => known = dominators[known],
                        false => new = dominators[new],
                    }
                }
                dominators[target] = new;
            }
        }
        dominators
    }

    /// The blocks that can get back to `header` and come after it.
    pub fn loop_at(&self, header: BlockId, predecessors: &[Vec<BlockId>]) -> BTreeSet<BlockId> {
        let (mut body, mut waiting) = (BTreeSet::from([header]), vec![header]);
        while let Some(block) = waiting.pop() {
            let inside = predecessors[block].iter().filter(|&&from| self.goes_back(from, header));
            waiting.extend(inside.filter(|&&from| body.insert(from)));
        }
        body
    }
}
