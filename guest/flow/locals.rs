//! Puts a graph's variables back on the operand stack where it can, and in locals where it cannot.

use anyhow::Result;
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{Function, Instruction};
use wasmparser::ValType;

use super::{Block, Graph, Variable, Variables, live_on_entry, live_on_exit};

pub struct Locals {
    /// The types of the locals after the parameters.
    pub declared: Vec<ValType>,
    index: Vec<u32>,
    on_entry: Vec<Variables>,
}

impl Locals {
    /// Variables that are never live together share a local: compilers pay for each, in time and in stack.
    pub fn allot(graph: &Graph) -> Self {
        let on_entry = live_on_entry(graph);
        // For each variable, the earlier ones that it cannot share with.
        let mut rivals = vec![Vec::new(); graph.types.len()];
        let mut clash = |one: Variable, live: &Variables| {
            live.iter().filter(|&other| other != one).for_each(|other| rivals[one.max(other)].push(one.min(other)));
        };
        // A local that is read before it is set must keep its zero.
        let at_start: Variables = (0..graph.parameters).chain(on_entry[0].iter()).collect();
        at_start.iter().for_each(|variable| clash(variable, &at_start));
        for block in &graph.blocks {
            let mut live = live_on_exit(block, &on_entry);
            for step in block.steps.iter().rev() {
                step.output.inspect(|&output| clash(output, &live));
                step.undo(&mut live);
            }
        }
        let mut types = graph.types[..graph.parameters].to_vec();
        let mut index: Vec<u32> = (0..graph.parameters as u32).collect();
        for (rivals, &ty) in rivals.iter().zip(&graph.types).skip(graph.parameters) {
            let mut is_free: Vec<bool> = types.iter().map(|&other| other == ty).collect();
            rivals.iter().for_each(|&rival| is_free[index[rival] as usize] = false);
            let local = is_free.iter().position(|&free| free).unwrap_or_else(|| {
                types.push(ty);
                types.len() - 1
            });
            index.push(local as u32);
        }
        Self { declared: types.split_off(graph.parameters), index, on_entry }
    }

    /// Leaves the input of the block's exit on the stack.
    pub fn write_steps(&self, block: &Block, code: &mut Function) -> Result<()> {
        // Backwards, so that a step is written inside the one that reads its value from the stack.
        let mut backwards = Vec::new();
        let mut live: Variables = block.exit.targets().iter().flat_map(|&to| self.on_entry[to].iter()).collect();
        let mut wanted: Vec<Variable> = block.exit.input().into_iter().collect();
        let get = |variable: Variable| Instruction::LocalGet(self.index[variable]);
        for step in block.steps.iter().rev() {
            // What lies below this step's value is pushed before it runs, and what lies above it afterwards.
            let place = wanted.iter().position(|&variable| step.output == Some(variable));
            for variable in wanted.drain(place.map_or(0, |place| place + 1)..).rev() {
                backwards.push(get(variable));
                live.insert(variable);
            }
            if let Some(output) = step.output {
                match (wanted.pop().is_some(), live.remove(output)) {
                    (true, true) => backwards.push(Instruction::LocalTee(self.index[output])),
                    (true, false) => {}
                    (false, true) => backwards.push(Instruction::LocalSet(self.index[output])),
                    (false, false) => backwards.push(Instruction::Drop),
                }
            }
            if let Some(operator) = step.operator() {
                backwards.push(RoundtripReencoder.instruction(operator.clone())?);
            }
            wanted.extend(&step.inputs);
        }
        backwards.extend(wanted.into_iter().rev().map(get));
        backwards.iter().rev().for_each(|instruction| _ = code.instruction(instruction));
        Ok(())
    }
}
