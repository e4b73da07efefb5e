//! Clears away what decoding and the passes leave behind.

use wasmparser::Operator;

use super::{Block, Exit, Graph, Order, Step, Variables, live_on_entry, live_on_exit};

impl Step<'_> {
    /// Not every such instruction is listed; Cranelift finds the rest.
    pub fn is_pure(&self) -> bool {
        use Operator::{I32Add, I32And, I32Const, I32Eq, I32Eqz, I32Ne, I32Or, I32Shl, I32ShrU, I32Sub, I64Const};
        self.operator().is_none_or(|operator| {
            matches!(operator, I32Const { .. } | I64Const { .. })
                || matches!(operator, I32Add | I32Sub | I32And | I32Or | I32Shl | I32ShrU | I32Eq | I32Ne | I32Eqz)
        })
    }

    pub fn is_needed(&self, live_after: &Variables) -> bool {
        !self.is_pure() || self.output.is_some_and(|output| live_after.contains(output))
    }
}

impl Graph<'_> {
    pub fn tidy(&mut self) {
        self.drop_unreachable();
        self.drop_dead_steps();
        self.skip_empty_blocks();
        self.drop_unreachable();
        self.join_blocks();
    }

    /// No block changes its number.
    pub(super) fn drop_unreachable(&mut self) {
        let order = Order::of(self);
        for (block, &position) in self.blocks.iter_mut().zip(&order.position) {
            if position == usize::MAX {
                *block = Block::default();
            }
        }
    }

    fn drop_dead_steps(&mut self) {
        let on_entry = live_on_entry(self);
        for block in &mut self.blocks {
            let mut live = live_on_exit(block, &on_entry);
            block.steps.reverse();
            block.steps.retain(|step| step.is_needed(&live).then(|| step.undo(&mut live)).is_some());
            block.steps.reverse();
        }
    }

    fn skip_empty_blocks(&mut self) {
        let order = Order::of(self);
        let mut leads_to: Vec<usize> = (0..self.blocks.len()).collect();
        for &id in order.blocks[1..].iter().rev() {
            if let (Exit::Jump(target), []) = (&self.blocks[id].exit, &self.blocks[id].steps[..]) {
                leads_to[id] = leads_to[*target];
            }
        }
        for target in self.blocks.iter_mut().flat_map(|block| block.exit.targets_mut()) {
            *target = leads_to[*target];
        }
    }

    fn join_blocks(&mut self) {
        let predecessors = self.predecessors();
        for id in Order::of(self).blocks {
            while let Exit::Jump(next) = self.blocks[id].exit
                && predecessors[next].len() == 1
            {
                let next = std::mem::take(&mut self.blocks[next]);
                self.blocks[id].steps.extend(next.steps);
                (self.blocks[id].exit, self.blocks[id].seldom_branches) = (next.exit, next.seldom_branches);
            }
        }
    }
}
