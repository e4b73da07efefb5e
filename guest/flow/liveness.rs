//! Which variables hold a value that may still be read.

use super::{Block, Graph, Order, Step, Variables};

impl Step<'_> {
    /// Turns what is live after this step into what is live before it.
    pub fn undo(&self, live: &mut Variables) {
        if let Some(output) = self.output {
            live.remove(output);
        }
        self.inputs.iter().for_each(|&input| live.insert(input));
    }
}

/// What is live after the block's last step.
pub fn live_on_exit(block: &Block, on_entry: &[Variables]) -> Variables {
    let in_targets = block.exit.targets().iter().flat_map(|&target| on_entry[target].iter());
    in_targets.chain(block.exit.input()).collect()
}

/// A step whose only work is a value that nobody reads keeps nothing alive.
pub fn live_on_entry(graph: &Graph) -> Vec<Variables> {
    let predecessors = graph.predecessors();
    let mut on_entry = vec![Variables::default(); graph.blocks.len()];
    let mut is_stale = vec![true; graph.blocks.len()];
    let order = Order::of(graph);
    while order.blocks.iter().any(|&id| is_stale[id]) {
        for &id in order.blocks.iter().rev() {
            if !std::mem::take(&mut is_stale[id]) {
                continue;
            }
            let mut live = live_on_exit(&graph.blocks[id], &on_entry);
            for step in graph.blocks[id].steps.iter().rev() {
                if step.is_needed(&live) {
                    step.undo(&mut live);
                }
            }
            if live != on_entry[id] {
                on_entry[id] = live;
                predecessors[id].iter().for_each(|&from| is_stale[from] = true);
            }
        }
    }
    on_entry
}
