//! From a graph back to structured code, along its dominator tree. Every loop must have one entry.

use anyhow::{Context, Result};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{BlockType, BranchHint, Function, Instruction};

use super::locals::Locals;
use super::{BlockId, Exit, Graph, Order};

enum Task {
    Write(BlockId),
    GoTo(BlockId),
    End,
}

struct Encoder<'g, 'a> {
    graph: &'g Graph<'a>,
    locals: Locals,
    is_header: Vec<bool>,
    /// Reached by a branch to a label, and not written in place.
    has_label: Vec<bool>,
    /// For each block, the blocks that it dominates and that follow a label's end, the last first.
    followers: Vec<Vec<BlockId>>,
    labels: Vec<Option<BlockId>>,
    /// A stack, since the nesting is too deep for recursion.
    tasks: Vec<Task>,
    code: Function,
    hints: Vec<BranchHint>,
}

pub fn encode(graph: &Graph) -> Result<(Function, Vec<BranchHint>)> {
    let order = Order::of(graph);
    let mut entries = vec![0; graph.blocks.len()];
    let mut is_header = vec![false; graph.blocks.len()];
    for &from in &order.blocks {
        let exit = &graph.blocks[from].exit;
        for &to in exit.targets() {
            match order.goes_back(from, to) {
                true => is_header[to] = true,
                false => entries[to] += if matches!(exit, Exit::Switch(..)) { 2 } else { 1 },
            }
        }
    }
    let mut followers = vec![Vec::new(); graph.blocks.len()];
    let dominators = order.dominators(graph);
    for &block in order.blocks.iter().rev().filter(|&&block| entries[block] > 1) {
        followers[dominators[block]].push(block);
    }
    let locals = Locals::allot(graph);
    let declared = locals.declared.iter().map(|&ty| RoundtripReencoder.val_type(ty));
    let mut encoder = Encoder {
        code: Function::new_with_locals_types(declared.collect::<Result<Vec<_>, _>>()?),
        has_label: entries.iter().map(|&count| count > 1).collect(),
        labels: Vec::new(),
        tasks: vec![Task::Write(0)],
        hints: Vec::new(),
        graph,
        locals,
        is_header,
        followers,
    };
    while let Some(task) = encoder.tasks.pop() {
        encoder.perform(task)?;
    }
    encoder.code.instructions().unreachable().end();
    Ok((encoder.code, encoder.hints))
}

impl Encoder<'_, '_> {
    fn perform(&mut self, task: Task) -> Result<()> {
        match task {
            Task::Write(id) => self.write_block(id)?,
            Task::GoTo(id) if self.is_written_in_place(id) => self.write_block(id)?,
            Task::GoTo(id) => _ = self.code.instruction(&Instruction::Br(self.depth(id)?)),
            Task::End => {
                self.labels.pop();
                self.code.instructions().end();
            }
        }
        Ok(())
    }

    fn is_written_in_place(&self, id: BlockId) -> bool {
        let is_open_loop = self.is_header[id] && self.labels.contains(&Some(id));
        !self.has_label[id] && !is_open_loop
    }

    fn depth(&self, id: BlockId) -> Result<u32> {
        let depth = self.labels.iter().rev().position(|&label| label == Some(id));
        Ok(depth.context("a loop has more than one entry")? as u32)
    }

    fn open(&mut self, instruction: &Instruction, label: Option<BlockId>) {
        self.code.instruction(instruction);
        self.labels.push(label);
        self.tasks.push(Task::End);
    }

    fn write_block(&mut self, id: BlockId) -> Result<()> {
        if self.is_header[id] {
            self.open(&Instruction::Loop(BlockType::Empty), Some(id));
        }
        for follower in std::mem::take(&mut self.followers[id]) {
            self.tasks.push(Task::Write(follower));
            self.open(&Instruction::Block(BlockType::Empty), Some(follower));
        }
        let block = &self.graph.blocks[id];
        self.locals.write_steps(block, &mut self.code)?;
        match &block.exit {
            Exit::Jump(target) => self.tasks.push(Task::GoTo(*target)),
            &Exit::Branch(_, arms) => self.write_branch(arms, block.seldom_branches)?,
            Exit::Switch(_, targets) => {
                let mut depths = targets.iter().map(|&target| self.depth(target)).collect::<Result<Vec<_>>>()?;
                let default = depths.pop().context("a switch has no default")?;
                self.code.instructions().br_table(depths, default);
            }
            Exit::Return(_) => _ = self.code.instructions().return_(),
            Exit::Trap => _ = self.code.instructions().unreachable(),
        }
        Ok(())
    }

    fn write_branch(&mut self, [first, second]: [BlockId; 2], is_seldom: bool) -> Result<()> {
        if is_seldom {
            self.hints.push(BranchHint { branch_func_offset: self.code.byte_len() as u32, branch_hint_value: 0 });
        }
        self.tasks.push(Task::GoTo(second));
        if self.is_written_in_place(first) {
            self.open(&Instruction::If(BlockType::Empty), None);
            self.tasks.push(Task::Write(first));
        } else {
            self.code.instruction(&Instruction::BrIf(self.depth(first)?));
        }
        Ok(())
    }
}
