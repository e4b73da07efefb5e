//! The variables whose values are known before the function runs.

use wasmparser::Operator;

use super::{Action, BlockId, Exit, Graph, Order, Step, Variable, Variables, live_on_entry};

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Number(i32),
    /// So many bytes from where the C stack's pointer was when the function began.
    OnStack(i32),
}

#[derive(Clone, Default, PartialEq)]
pub struct Known(Vec<(Variable, Value)>);

impl Known {
    pub fn starting_with(variable: Variable, value: Value) -> Self {
        Self(vec![(variable, value)])
    }

    /// What holds at the start of each block that can be reached, when `self` holds at the first.
    pub fn on_entry(self, graph: &Graph) -> Vec<Option<Self>> {
        let (order, live) = (Order::of(graph), live_on_entry(graph));
        let mut on_entry = vec![None; graph.blocks.len()];
        on_entry[0] = Some(self);
        let mut is_stale = vec![true; graph.blocks.len()];
        while order.blocks.iter().any(|&id| is_stale[id]) {
            for &id in &order.blocks {
                let (true, Some(known)) = (std::mem::take(&mut is_stale[id]), &on_entry[id]) else { continue };
                let known = known.clone().after(&graph.blocks[id].steps);
                for &target in graph.blocks[id].exit.targets() {
                    let met = Some(known.shared_with(on_entry[target].as_ref(), &live[target]));
                    is_stale[target] |= met != on_entry[target];
                    on_entry[target] = met;
                }
            }
        }
        on_entry
    }

    fn shared_with(&self, other: Option<&Self>, live: &Variables) -> Self {
        let known = live.iter().filter_map(|variable| Some((variable, self.get(variable)?)));
        Self(known.filter(|&(variable, value)| other.is_none_or(|other| other.get(variable) == Some(value))).collect())
    }

    pub fn get(&self, variable: Variable) -> Option<Value> {
        self.0.iter().rfind(|(known, _)| *known == variable).map(|&(_, value)| value)
    }

    pub fn number(&self, variable: Variable) -> Option<i32> {
        match self.get(variable)? {
            Value::Number(number) => Some(number),
            Value::OnStack(_) => None,
        }
    }

    pub fn after(mut self, steps: &[Step]) -> Self {
        steps.iter().for_each(|step| self.run(step));
        self
    }

    pub fn run(&mut self, step: &Step) {
        let Some(output) = step.output else { return };
        let value = self.value_of(step);
        self.0.retain(|(known, _)| *known != output);
        self.0.extend(value.map(|value| (output, value)));
    }

    fn value_of(&self, step: &Step) -> Option<Value> {
        let Action::Wasm(operator) = &step.action else { return self.get(step.inputs[0]) };
        let input = |place: usize| self.number(step.inputs[place]);
        Some(match (operator, step.inputs.first().and_then(|&first| self.get(first))) {
            (Operator::I32Add, Some(Value::OnStack(offset))) => Value::OnStack(offset.checked_add(input(1)?)?),
            (Operator::I32Sub, Some(Value::OnStack(offset))) => Value::OnStack(offset.checked_sub(input(1)?)?),
            _ => Value::Number(match operator {
                Operator::I32Const { value } => *value,
                Operator::I32Eqz => (input(0)? == 0).into(),
                Operator::I32Eq => (input(0)? == input(1)?).into(),
                Operator::I32Ne => (input(0)? != input(1)?).into(),
                Operator::I32Add => input(0)?.wrapping_add(input(1)?),
                Operator::I32Sub => input(0)?.wrapping_sub(input(1)?),
                Operator::I32And => input(0)? & input(1)?,
                Operator::I32Or => input(0)? | input(1)?,
                _ => return None,
            }),
        })
    }

    pub fn target_of(&self, exit: &Exit) -> Option<BlockId> {
        match exit {
            Exit::Jump(target) => Some(*target),
            Exit::Branch(condition, arms) => Some(arms[usize::from(self.number(*condition)? == 0)]),
            Exit::Switch(index, targets) => {
                targets.get(self.number(*index)? as u32 as usize).or(targets.last()).copied()
            }
            Exit::Return(_) | Exit::Trap => None,
        }
    }
}
