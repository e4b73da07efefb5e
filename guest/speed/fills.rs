//! Writes a short `memory.fill` of zeros as stores. Wasmtime would call the host for it.

use wasmparser::{Operator, ValType};

use crate::flow::{Exit, Graph, Known, Step, Variable, at_offset};

const LONGEST_KNOWN: i32 = 256;
/// A length that is known only at run time is tested for lying between each of these and its double.
const SHORT_LENGTHS: [i32; 3] = [8, 16, 32];

pub fn unroll_short_fills(graph: &mut Graph) {
    for id in 0..graph.blocks.len() {
        // Last first, so that the earlier ones keep their places.
        for place in (0..graph.blocks[id].steps.len()).rev() {
            let (earlier, fill) = (&graph.blocks[id].steps[..place], &graph.blocks[id].steps[place]);
            let (Some(Operator::MemoryFill { .. }), &[address, byte, length]) = (fill.operator(), &fill.inputs[..])
            else {
                continue;
            };
            let known = Known::default().after(earlier);
            match (known.number(byte), known.number(length)) {
                (Some(0), Some(length @ 8..=LONGEST_KNOWN)) => {
                    let stores = zeros(graph, address, length);
                    graph.blocks[id].steps.splice(place..=place, stores);
                }
                (Some(0), None) => test_for_short_lengths(graph, id, place, [address, length]),
                _ => {}
            }
        }
    }
}

/// The last store may overlap the one before it.
fn zeros<'a>(graph: &mut Graph, address: Variable, length: i32) -> Vec<Step<'a>> {
    let zero = graph.add_variable(ValType::I64);
    let store = |offset: i32| {
        Step::new(Operator::I64Store { memarg: at_offset(offset.min(length - 8) as usize) }, &[address, zero], None)
    };
    let stores = (0..length).step_by(8).map(store);
    [Step::new(Operator::I64Const { value: 0 }, &[], Some(zero))].into_iter().chain(stores).collect()
}

fn test_for_short_lengths(graph: &mut Graph, mut id: usize, place: usize, [address, length]: [Variable; 2]) {
    let after = graph.split_block(id, place + 1);
    let fill = graph.blocks[id].steps.split_off(place);
    for shortest in SHORT_LENGTHS {
        let [number, excess, fits, tail] = [(); 4].map(|()| graph.add_variable(ValType::I32));
        graph.blocks[id].steps.extend([
            Step::constant(shortest, number),
            Step::new(Operator::I32Sub, &[length, number], Some(excess)),
            Step::new(Operator::I32LeU, &[excess, number], Some(fits)),
        ]);
        let tail_address = Step::new(Operator::I32Add, &[address, excess], Some(tail));
        let both_ends = [zeros(graph, address, shortest), vec![tail_address], zeros(graph, tail, shortest)].concat();
        let arms = [both_ends, Vec::new()].map(|steps| graph.add_block(steps, Exit::Jump(after)));
        graph.blocks[id].exit = Exit::Branch(fits, arms);
        id = arms[1];
    }
    graph.blocks[id].steps = fill;
}
