//! Copies a function into the places that call it often.
//!
//! A call costs some thirty instructions here: it checks the stack and the epoch, and the epoch's
//! slow path makes it save registers.

use std::collections::BTreeMap;

use wasmparser::{Ieee32, Ieee64, Operator, ValType};

use super::frame::Frame;
use crate::flow::{BlockId, Exit, Graph, Graphs, Step, Variable, live_on_entry};

/// A copy is made where it saves this many of the training's calls for each step that it adds.
const CALLS_PER_STEP: f64 = 3.0;
/// Beside a callee that runs more steps than this, the call costs too little to matter.
const LONGEST_RUN: f64 = 400.0;
/// Each round copies the results of the one before, so two reach three calls deep.
const ROUNDS: usize = 2;

pub fn inline_hot_calls(graphs: &mut Graphs, stack_pointer: u32) {
    (0..ROUNDS).for_each(|_| inline_once(graphs, stack_pointer));
}

fn inline_once(graphs: &mut Graphs, stack_pointer: u32) {
    let mut callees = graphs.clone();
    callees.retain(|_, graph| !Frame::varies(graph, stack_pointer));
    let costs: BTreeMap<u32, (f64, f64)> = callees
        .iter()
        .map(|(&index, graph)| (index, (graph.size() as f64, graph.work() / graph.blocks[0].runs.max(1.0))))
        .collect();
    for (&caller, graph) in graphs.iter_mut() {
        for id in 0..graph.blocks.len() {
            // Last first, so that the earlier calls keep their places.
            for place in (0..graph.blocks[id].steps.len()).rev() {
                let Some(callee) = graph.blocks[id].steps[place].callee() else { continue };
                let Some(&(size, run)) = costs.get(&callee).filter(|_| callee != caller) else { continue };
                if graph.blocks[id].runs >= CALLS_PER_STEP * size && run <= LONGEST_RUN {
                    inline(graph, id, place, &callees[&callee]);
                }
            }
        }
    }
}

fn inline<'a>(graph: &mut Graph<'a>, id: BlockId, place: usize, callee: &Graph<'a>) {
    let (first_variable, first_block) = (graph.types.len(), graph.blocks.len() + 1);
    graph.types.extend(&callee.types);
    graph.split_block(id, place + 1);

    let block = &mut graph.blocks[id];
    let call = block.steps.drain(place..).next().expect("the call is there");
    block.exit = Exit::Jump(first_block);
    let mut renamed: Vec<Variable> = (first_variable..first_variable + callee.types.len()).collect();
    for variable in live_on_entry(callee)[0].iter() {
        match call.inputs.get(variable) {
            Some(&argument) if callee.steps().all(|step| step.output != Some(variable)) => renamed[variable] = argument,
            Some(&argument) => block.steps.push(Step::copy(argument, renamed[variable])),
            None => block.steps.push(zero(callee.types[variable], renamed[variable])),
        }
    }
    let share = block.runs / callee.blocks[0].runs.max(1.0);
    for mut block in callee.blocks.iter().cloned() {
        block.runs *= share;
        block.variables_mut().for_each(|variable| *variable = renamed[*variable]);
        block.exit.targets_mut().iter_mut().for_each(|target| *target += first_block);
        if let Exit::Return(value) = block.exit {
            block.steps.extend(value.zip(call.output).map(|(value, output)| Step::copy(value, output)));
            block.exit = Exit::Jump(first_block - 1);
        }
        graph.blocks.push(block);
    }
}

fn zero<'a>(ty: ValType, variable: Variable) -> Step<'a> {
    let operator = match ty {
        ValType::I32 => Operator::I32Const { value: 0 },
        ValType::I64 => Operator::I64Const { value: 0 },
        ValType::F32 => Operator::F32Const { value: Ieee32::from(0.0) },
        _ => Operator::F64Const { value: Ieee64::from(0.0) },
    };
    Step::new(operator, &[], Some(variable))
}
