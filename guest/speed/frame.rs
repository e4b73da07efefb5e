//! Gives a function one frame on the C stack, for itself and all that was copied into it.
//!
//! Every address in the frame is then an offset from one variable, and the stack is checked once.

use std::collections::BTreeMap;

use wasmparser::{MemArg, Operator, ValType};

use crate::flow::{BlockId, Exit, Graph, Known, Step, Value, Variable, Variables, at_offset};

const SLOT_SIZE: usize = 8;
/// The C stack keeps this alignment.
const ALIGNMENT: usize = 16;

pub struct Frame {
    pub pointer: Variable,
    size: usize,
    /// Holds the size, in the prologue and the epilogues.
    size_variable: Variable,
    slots: BTreeMap<Variable, usize>,
}

/// What `guard_stack` put after each move of the stack pointer.
#[derive(Clone, Copy)]
struct Guard {
    limit: i32,
    overflow: BlockId,
}

impl Frame {
    /// Leaves alone a function that has no frame, or one whose size is known only when it runs.
    pub fn merge(graph: &mut Graph, stack_pointer: u32) -> Option<Self> {
        let mut merged = graph.clone();
        let [top, pointer, size_variable] = [(); 3].map(|()| merged.add_variable(ValType::I32));
        let guard = shadow_stack_pointer(&mut merged, stack_pointer, top)?;
        let known = Known::starting_with(top, Value::OnStack(0)).on_entry(&merged);
        let frame = Self { pointer, size: depth(&merged, &known, top)?, size_variable, slots: BTreeMap::new() };
        for (id, known) in known.into_iter().enumerate() {
            let set = Operator::GlobalSet { global_index: stack_pointer };
            merged.blocks[id].steps.retain(|step| step.operator() != Some(&set));
            frame.address_from_pointer(&mut merged, id, known.unwrap_or_default());
        }
        frame.add_prologue_and_epilogues(&mut merged, stack_pointer, guard, top);
        merged.tidy();
        *graph = merged;
        Some(frame)
    }

    /// As with `alloca`. A function that took in such a one could not have its frames merged.
    pub fn varies(graph: &Graph, stack_pointer: u32) -> bool {
        let set = Operator::GlobalSet { global_index: stack_pointer };
        graph.steps().any(|step| step.operator() == Some(&set))
            && Self::merge(&mut graph.clone(), stack_pointer).is_none()
    }

    fn address_from_pointer(&self, graph: &mut Graph, id: BlockId, mut known: Known) {
        for original in std::mem::take(&mut graph.blocks[id].steps) {
            let mut step = original.clone();
            for (place, &input) in original.inputs.iter().enumerate() {
                let Some(Value::OnStack(offset)) = known.get(input) else { continue };
                let offset = self.size as i32 + offset;
                if let (0, Some(memarg)) = (place, step.memarg_mut()) {
                    memarg.offset += offset as u64;
                    step.inputs[0] = self.pointer;
                } else {
                    let address = graph.add_variable(ValType::I32);
                    let add = Step::new(Operator::I32Add, &[self.pointer, address], Some(address));
                    graph.blocks[id].steps.extend([Step::constant(offset, address), add]);
                    step.inputs[place] = address;
                }
            }
            known.run(&original);
            graph.blocks[id].steps.push(step);
        }
    }

    fn add_prologue_and_epilogues(&self, graph: &mut Graph, global_index: u32, guard: Guard, top: Variable) {
        let size = Step::constant(self.size as i32, self.size_variable);
        let [limit, overflows] = [(); 2].map(|()| graph.add_variable(ValType::I32));
        for block in graph.blocks.iter_mut().filter(|block| matches!(block.exit, Exit::Return(_))) {
            block.steps.extend([
                size.clone(),
                Step::new(Operator::I32Add, &[self.pointer, self.size_variable], Some(top)),
                Step::new(Operator::GlobalSet { global_index }, &[top], None),
            ]);
        }
        let body = graph.blocks.len();
        graph.blocks.push(graph.blocks[0].clone());
        graph.blocks[0].exit = Exit::Branch(overflows, [guard.overflow, body]);
        graph.blocks[0].steps = vec![
            Step::new(Operator::GlobalGet { global_index }, &[], Some(top)),
            size,
            Step::new(Operator::I32Sub, &[top, self.size_variable], Some(self.pointer)),
            Step::new(Operator::GlobalSet { global_index }, &[self.pointer], None),
            Step::constant(guard.limit, limit),
            Step::new(Operator::I32LtS, &[self.pointer, limit], Some(overflows)),
        ];
    }

    /// The first block that may use the frame.
    pub fn body(graph: &Graph) -> BlockId {
        graph.blocks[0].exit.targets()[1]
    }

    fn slot(&mut self, variable: Variable) -> MemArg {
        let next = self.size + SLOT_SIZE * self.slots.len();
        at_offset(*self.slots.entry(variable).or_insert(next))
    }

    pub fn save<'a>(&mut self, types: &[ValType], variables: &Variables) -> Vec<Step<'a>> {
        let save = |variable: Variable| {
            let memarg = self.slot(variable);
            let store = match types[variable] {
                ValType::I32 => Operator::I32Store { memarg },
                ValType::I64 => Operator::I64Store { memarg },
                ValType::F32 => Operator::F32Store { memarg },
                _ => Operator::F64Store { memarg },
            };
            Step::new(store, &[self.pointer, variable], None)
        };
        variables.iter().map(save).collect()
    }

    pub fn restore<'a>(&mut self, types: &[ValType], variables: &Variables) -> Vec<Step<'a>> {
        let restore = |variable: Variable| {
            let memarg = self.slot(variable);
            let load = match types[variable] {
                ValType::I32 => Operator::I32Load { memarg },
                ValType::I64 => Operator::I64Load { memarg },
                ValType::F32 => Operator::F32Load { memarg },
                _ => Operator::F64Load { memarg },
            };
            Step::new(load, &[self.pointer], Some(variable))
        };
        variables.iter().map(restore).collect()
    }

    /// Makes the room for the slots that were asked for.
    pub fn enlarge(self, graph: &mut Graph) {
        let size = self.size + (SLOT_SIZE * self.slots.len()).next_multiple_of(ALIGNMENT);
        let steps = graph.blocks.iter_mut().flat_map(|block| &mut block.steps);
        for step in steps.filter(|step| step.output == Some(self.size_variable)) {
            *step = Step::constant(size as i32, self.size_variable);
        }
    }
}

/// Makes `top` follow the global and be read in its place, and drops the guards. Returns one of them.
fn shadow_stack_pointer(graph: &mut Graph, global_index: u32, top: Variable) -> Option<Guard> {
    let (get, set) = (Operator::GlobalGet { global_index }, Operator::GlobalSet { global_index });
    let mut guard = None;
    for block in &mut graph.blocks {
        if let ([.., moved, read, limit, compare], Exit::Branch(_, [overflow, next])) = (&block.steps[..], &block.exit)
            && [moved, read, compare].map(Step::operator) == [Some(&set), Some(&get), Some(&Operator::I32LtS)]
            && let Some(&Operator::I32Const { value }) = limit.operator()
        {
            guard = Some(Guard { limit: value, overflow: *overflow });
            block.exit = Exit::Jump(*next);
            block.steps.pop();
        }
        for step in std::mem::take(&mut block.steps) {
            if step.operator() == Some(&set) {
                block.steps.push(Step::copy(step.inputs[0], top));
            }
            block.steps.push(if step.operator() == Some(&get) { Step::copy(top, step.output?) } else { step });
        }
    }
    guard
}

/// How far below its start the function reaches.
fn depth(graph: &Graph, on_entry: &[Option<Known>], top: Variable) -> Option<usize> {
    let mut lowest = 0;
    for (block, known) in graph.blocks.iter().zip(on_entry) {
        let Some(mut known) = known.clone() else { continue };
        for step in &block.steps {
            known.run(step);
            match step.output.and_then(|output| known.get(output)) {
                Some(Value::OnStack(offset)) => lowest = lowest.min(offset),
                _ if step.output == Some(top) => return None,
                _ => {}
            }
        }
    }
    Some((lowest.unsigned_abs() as usize).next_multiple_of(ALIGNMENT))
}
