//! Leaves the processor's few callee-saved registers to the VM's own.
//!
//! Cranelift's allocator gives up on a value that it has had to move twice, and from then on loads it
//! at every use. So nothing else may want such a register, by living across a call or the dispatch.

use std::cmp::Reverse;

use wasmparser::Operator;

use super::dispatch::Dispatch;
use super::frame::Frame;
use crate::flow::{Graph, Step, Variable, Variables, at_offset, live_on_entry, live_on_exit};

/// The engine's state, the frame and the program counter.
const PINNED: usize = 3;

/// Of the variables that outlast an instruction, returns the busiest and moves the rest to the frame.
pub fn pin_busiest(graph: &mut Graph, dispatch: Dispatch, frame: &mut Frame) -> Variables {
    let mut reads = vec![0; graph.types.len()];
    graph.steps().flat_map(|step| &step.inputs).for_each(|&input| reads[input] += 1);
    let mut lasting: Vec<Variable> = live_on_entry(graph).swap_remove(dispatch.block).iter().collect();
    lasting.retain(|&variable| variable != dispatch.opcode);
    lasting.sort_by_key(|&variable| Reverse(reads[variable]));
    let evicted: Variables = lasting.split_off(PINNED.min(lasting.len())).into_iter().collect();
    let among = |variables: &[Variable]| variables.iter().copied().filter(|&one| evicted.contains(one)).collect();
    for block in &mut graph.blocks {
        for step in std::mem::take(&mut block.steps) {
            block.steps.extend(frame.restore(&graph.types, &among(&step.inputs)));
            let changed = frame.save(&graph.types, &among(step.output.as_slice()));
            block.steps.extend([step].into_iter().chain(changed));
        }
        block.steps.extend(frame.restore(&graph.types, &among(block.exit.input().as_slice())));
    }
    let body = Frame::body(graph);
    graph.blocks[body].steps.splice(0..0, frame.save(&graph.types, &evicted));
    // Cranelift widens an address where it is first used, and shares that only with the blocks that follow.
    for &pointer in lasting.iter().filter(|&&variable| variable < graph.parameters || variable == frame.pointer) {
        let unread = graph.types.len();
        graph.types.push(graph.types[pointer]);
        graph.blocks[body]
            .steps
            .insert(0, Step::new(Operator::I32Load { memarg: at_offset(0) }, &[pointer], Some(unread)));
    }
    lasting.into_iter().collect()
}

pub fn save_around_calls(graph: &mut Graph, pinned: &Variables, frame: &mut Frame) {
    let on_entry = live_on_entry(graph);
    for block in &mut graph.blocks {
        let mut live = live_on_exit(block, &on_entry);
        let mut backwards = Vec::new();
        for step in block.steps.drain(..).rev() {
            let is_carried = |variable: &Variable| step.is_call() && step.output != Some(*variable);
            let carried: Variables = live.without(pinned).iter().filter(is_carried).collect();
            step.undo(&mut live);
            backwards.extend(frame.restore(&graph.types, &carried));
            backwards.push(step);
            backwards.extend(frame.save(&graph.types, &carried));
        }
        block.steps.extend(backwards.into_iter().rev());
    }
}
