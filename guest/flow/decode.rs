//! From structured code to a graph.

use anyhow::{Context, Result, bail};
use wasmparser::{BlockType, FuncValidator, FunctionBody, Operator, ValType, ValidatorResources};

use super::{Block, BlockId, Exit, Graph, Step, Variable};

struct Scope {
    label: BlockId,
    after: BlockId,
    result: Option<Variable>,
    /// Where a false `if` goes, until an `else` takes it.
    otherwise: Option<BlockId>,
    stack_height: usize,
}

struct Decoder<'a> {
    graph: Graph<'a>,
    locals: usize,
    current: BlockId,
    stack: Vec<Variable>,
    scopes: Vec<Scope>,
}

/// Also says whether the function throws or catches. Its graph then traps instead, and catches nothing.
pub fn decode<'a>(
    body: &FunctionBody<'a>,
    mut validator: FuncValidator<ValidatorResources>,
    result: Option<ValType>,
) -> Result<(Graph<'a>, bool)> {
    let parameters = validator.len_locals() as usize;
    validator.read_locals(&mut body.get_binary_reader())?;
    let types: Vec<ValType> = (0..validator.len_locals()).filter_map(|local| validator.get_local_type(local)).collect();
    let locals = types.len();
    let graph = Graph { parameters, result, types, blocks: vec![Block::default()] };
    let mut decoder = Decoder { graph, locals, current: 0, stack: Vec::new(), scopes: Vec::new() };
    decoder.open(result.map_or(BlockType::Empty, BlockType::Type))?;
    let Scope { after, result, .. } = decoder.scopes[0];
    decoder.graph.blocks[after].exit = Exit::Return(result);

    let mut has_exceptions = false;
    for next in body.get_operators_reader()?.into_iter_with_offsets() {
        let (operator, offset) = next?;
        has_exceptions |= matches!(operator, Operator::TryTable { .. } | Operator::Throw { .. });
        let arity = operator.operator_arity(&validator.visitor(offset)).context("an instruction has no arity")?;
        validator.op(offset, &operator)?;
        // Only unreachable code has values of no known type.
        let made = (arity.1 == 1).then(|| validator.get_operand_type(0).flatten().unwrap_or(ValType::I32));
        decoder.take(operator, arity.0 as usize, made)?;
    }
    decoder.graph.drop_unreachable();
    Ok((decoder.graph, has_exceptions))
}

impl<'a> Decoder<'a> {
    fn take(&mut self, operator: Operator<'a>, inputs: usize, made: Option<ValType>) -> Result<()> {
        match operator {
            Operator::LocalGet { local_index } => self.stack.push(local_index as Variable),
            Operator::LocalSet { local_index } => self.assign(local_index as Variable),
            Operator::LocalTee { local_index } => {
                self.assign(local_index as Variable);
                self.stack.push(local_index as Variable);
            }
            Operator::Drop => drop(self.pop()),
            Operator::Nop => {}
            Operator::Block { blockty } => self.open(blockty)?,
            Operator::TryTable { try_table } => self.open(try_table.ty)?,
            Operator::Loop { blockty } => {
                self.open(blockty)?;
                let header = self.new_block();
                self.scope().label = header;
                self.leave(Exit::Jump(header), header);
            }
            Operator::If { blockty } => {
                let condition = self.pop();
                self.open(blockty)?;
                let arms = [self.new_block(), self.new_block()];
                self.scope().otherwise = Some(arms[1]);
                self.leave(Exit::Branch(condition, arms), arms[0]);
            }
            Operator::Else => {
                let otherwise = self.scope().otherwise.take().context("an else has no if")?;
                self.finish_arm(otherwise);
            }
            Operator::End => self.close(),
            Operator::Br { relative_depth } => {
                let target = self.edge(relative_depth);
                self.leave_for_good(Exit::Jump(target));
            }
            Operator::BrIf { relative_depth } => {
                let condition = self.pop();
                let arms = [self.edge(relative_depth), self.new_block()];
                self.leave(Exit::Branch(condition, arms), arms[1]);
            }
            Operator::BrTable { targets } => {
                let index = self.pop();
                let depths = targets.targets().chain([Ok(targets.default())]);
                let targets = depths.map(|depth| Ok(self.edge(depth?))).collect::<Result<_>>()?;
                self.leave_for_good(Exit::Switch(index, targets));
            }
            Operator::Return => {
                let value = self.scopes[0].result.map(|_| self.pop());
                self.leave_for_good(Exit::Return(value));
            }
            Operator::Unreachable | Operator::Throw { .. } => self.leave_for_good(Exit::Trap),
            operator => {
                let mut inputs: Vec<Variable> = (0..inputs).map(|_| self.pop()).collect();
                inputs.reverse();
                let output = made.map(|ty| self.graph.add_variable(ty));
                self.steps().push(Step::new(operator, &inputs, output));
                self.stack.extend(output);
            }
        }
        Ok(())
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the validator saw the function's own scope")
    }

    fn steps(&mut self) -> &mut Vec<Step<'a>> {
        &mut self.graph.blocks[self.current].steps
    }

    fn new_block(&mut self) -> BlockId {
        self.graph.add_block(Vec::new(), Exit::Trap)
    }

    /// Only unreachable code takes more than its scope has.
    fn pop(&mut self) -> Variable {
        match self.stack.len() > self.scope().stack_height {
            true => self.stack.pop().unwrap_or_default(),
            false => self.graph.add_variable(ValType::I32),
        }
    }

    fn assign(&mut self, local: Variable) {
        let value = self.pop();
        self.keep_values(|held| held == local);
        let is_spent = value >= self.locals && !self.stack.contains(&value);
        match self.steps().last_mut() {
            Some(last) if is_spent && last.output == Some(value) => last.output = Some(local),
            _ => self.steps().push(Step::copy(value, local)),
        }
    }

    /// A local on the stack stands for the value that it had when it was pushed.
    fn keep_values(&mut self, may_change: impl Fn(Variable) -> bool) {
        for place in 0..self.stack.len() {
            let held = self.stack[place];
            if held < self.locals && may_change(held) {
                let kept = self.graph.add_variable(self.graph.types[held]);
                self.steps().push(Step::copy(held, kept));
                self.stack[place] = kept;
            }
        }
    }

    fn open(&mut self, ty: BlockType) -> Result<()> {
        self.keep_values(|_| true);
        let result = match ty {
            BlockType::Empty => None,
            BlockType::Type(ty) => Some(self.graph.add_variable(ty)),
            BlockType::FuncType(_) => bail!("a block takes values, or gives several"),
        };
        let after = self.new_block();
        self.scopes.push(Scope { label: after, after, result, otherwise: None, stack_height: self.stack.len() });
        Ok(())
    }

    fn finish_arm(&mut self, next: BlockId) {
        let Scope { after, result, stack_height, .. } = *self.scope();
        if let Some(result) = result {
            let value = self.pop();
            self.steps().push(Step::copy(value, result));
        }
        self.stack.truncate(stack_height);
        self.leave(Exit::Jump(after), next);
    }

    fn close(&mut self) {
        let Scope { after, result, otherwise, .. } = *self.scope();
        self.finish_arm(after);
        if let Some(otherwise) = otherwise {
            self.graph.blocks[otherwise].exit = Exit::Jump(after);
        }
        self.scopes.pop();
        self.stack.extend(result);
    }

    /// The block that a branch goes to, by way of one that hands over its value if it has one.
    fn edge(&mut self, depth: u32) -> BlockId {
        let Scope { label, after, result, .. } = self.scopes[self.scopes.len() - 1 - depth as usize];
        let Some(result) = result.filter(|_| label == after) else { return label };
        let value = self.pop();
        self.stack.push(value);
        self.graph.add_block(vec![Step::copy(value, result)], Exit::Jump(label))
    }

    fn leave(&mut self, exit: Exit, next: BlockId) {
        self.graph.blocks[self.current].exit = exit;
        self.current = next;
    }

    fn leave_for_good(&mut self, exit: Exit) {
        let unreachable = self.new_block();
        self.leave(exit, unreachable);
        let height = self.scope().stack_height;
        self.stack.truncate(height);
    }
}
