//! A function's body, with variables in place of the operand stack.

use std::collections::BTreeMap;

use wasmparser::{MemArg, Operator, ValType};

pub type BlockId = usize;
pub type Variable = usize;
/// By function index.
pub type Graphs<'a> = BTreeMap<u32, Graph<'a>>;

#[derive(Clone, PartialEq)]
pub enum Action<'a> {
    Copy,
    Wasm(Operator<'a>),
}

#[derive(Clone)]
pub struct Step<'a> {
    pub action: Action<'a>,
    pub inputs: Vec<Variable>,
    pub output: Option<Variable>,
}

#[derive(Clone, Default)]
pub enum Exit {
    Jump(BlockId),
    /// To the first block unless the variable is zero.
    Branch(Variable, [BlockId; 2]),
    /// The last block is the default.
    Switch(Variable, Vec<BlockId>),
    Return(Option<Variable>),
    #[default]
    Trap,
}

#[derive(Clone, Default)]
pub struct Block<'a> {
    pub steps: Vec<Step<'a>>,
    pub exit: Exit,
    /// How often the training ran it.
    pub runs: f64,
    /// Its branch nearly always goes to the second block.
    pub seldom_branches: bool,
}

/// Block 0 is the entry, and nothing jumps to it. The parameters are the first variables.
#[derive(Clone)]
pub struct Graph<'a> {
    pub parameters: usize,
    pub result: Option<ValType>,
    pub types: Vec<ValType>,
    pub blocks: Vec<Block<'a>>,
}

pub fn at_offset(offset: usize) -> MemArg {
    MemArg { offset: offset as u64, align: 0, max_align: 0, target: Default::default(), ordering: None }
}

impl<'a> Step<'a> {
    pub fn copy(from: Variable, to: Variable) -> Self {
        Self { action: Action::Copy, inputs: vec![from], output: Some(to) }
    }

    pub fn new(operator: Operator<'a>, inputs: &[Variable], output: Option<Variable>) -> Self {
        Self { action: Action::Wasm(operator), inputs: inputs.to_vec(), output }
    }

    pub fn constant(value: i32, to: Variable) -> Self {
        Self::new(Operator::I32Const { value }, &[], Some(to))
    }

    pub fn operator(&self) -> Option<&Operator<'a>> {
        match &self.action {
            Action::Wasm(operator) => Some(operator),
            Action::Copy => None,
        }
    }

    pub fn callee(&self) -> Option<u32> {
        match self.operator()? {
            Operator::Call { function_index } => Some(*function_index),
            _ => None,
        }
    }

    pub fn memarg_mut(&mut self) -> Option<&mut MemArg> {
        use Operator::*;
        match &mut self.action {
            Action::Wasm(
                I32Load { memarg }
                | I32Load8U { memarg }
                | I32Load16U { memarg }
                | I64Load { memarg }
                | F64Load { memarg }
                | I32Store { memarg }
                | I32Store8 { memarg }
                | I32Store16 { memarg }
                | I64Store { memarg }
                | F64Store { memarg },
            ) => Some(memarg),
            _ => None,
        }
    }

    /// Wasmtime turns most bulk memory instructions into calls too.
    pub fn is_call(&self) -> bool {
        use Operator::{Call, CallIndirect, MemoryCopy, MemoryFill};
        matches!(self.operator(), Some(Call { .. } | CallIndirect { .. } | MemoryCopy { .. } | MemoryFill { .. }))
    }
}

impl Exit {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
            Self::Switch(_, targets) => targets,
            Self::Return(_) | Self::Trap => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Branch(_, targets) => targets,
            Self::Switch(_, targets) => targets,
            Self::Return(_) | Self::Trap => &mut [],
        }
    }

    pub fn distinct_targets(&self) -> Vec<BlockId> {
        let mut targets = self.targets().to_vec();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    pub fn redirect(&mut self, from: BlockId, to: BlockId) {
        self.targets_mut().iter_mut().filter(|target| **target == from).for_each(|target| *target = to);
    }

    pub fn input(&self) -> Option<Variable> {
        match self {
            Self::Branch(input, _) | Self::Switch(input, _) | Self::Return(Some(input)) => Some(*input),
            _ => None,
        }
    }

    pub fn input_mut(&mut self) -> Option<&mut Variable> {
        match self {
            Self::Branch(input, _) | Self::Switch(input, _) | Self::Return(Some(input)) => Some(input),
            _ => None,
        }
    }
}

impl Block<'_> {
    pub fn variables_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        let in_steps = self.steps.iter_mut().flat_map(|step| step.inputs.iter_mut().chain(&mut step.output));
        in_steps.chain(self.exit.input_mut())
    }
}

impl<'a> Graph<'a> {
    pub fn add_variable(&mut self, ty: ValType) -> Variable {
        self.types.push(ty);
        self.types.len() - 1
    }

    pub fn add_block(&mut self, steps: Vec<Step<'a>>, exit: Exit) -> BlockId {
        self.blocks.push(Block { steps, exit, ..Block::default() });
        self.blocks.len() - 1
    }

    /// Runs `steps` on the way from `from` to `to`, and then goes to `next`.
    pub fn divert(&mut self, from: BlockId, to: BlockId, steps: Vec<Step<'a>>, next: BlockId) {
        let between = self.add_block(steps, Exit::Jump(next));
        self.blocks[from].exit.redirect(to, between);
    }

    /// Moves the steps from `place` on, and the exit, to a new block.
    pub fn split_block(&mut self, id: BlockId, place: usize) -> BlockId {
        let rest = self.blocks.len();
        let block = &mut self.blocks[id];
        let (steps, exit) = (block.steps.split_off(place), std::mem::replace(&mut block.exit, Exit::Jump(rest)));
        let runs = block.runs;
        self.blocks.push(Block { steps, exit, runs, ..Block::default() });
        rest
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step<'a>> {
        self.blocks.iter().flat_map(|block| &block.steps)
    }

    pub fn size(&self) -> usize {
        self.steps().count() + self.blocks.iter().filter(|block| block.exit.input().is_some()).count()
    }

    /// The steps that the training ran here.
    pub fn work(&self) -> f64 {
        self.blocks.iter().map(|block| block.runs * (block.steps.len() + 1) as f64).sum()
    }

    /// Afterwards each target of a branch or a switch has no other way in.
    pub fn split_edges(&mut self) {
        let predecessors = self.predecessors();
        for from in 0..self.blocks.len() {
            let targets = self.blocks[from].exit.distinct_targets();
            for &to in targets.iter().filter(|&&to| targets.len() > 1 && predecessors[to].len() > 1) {
                self.divert(from, to, Vec::new(), to);
            }
        }
    }

    pub fn predecessors(&self) -> Vec<Vec<BlockId>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (id, block) in self.blocks.iter().enumerate() {
            for target in block.exit.distinct_targets() {
                predecessors[target].push(id);
            }
        }
        predecessors
    }
}
