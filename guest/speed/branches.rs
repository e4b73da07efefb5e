//! Makes the common way through a branch or a switch the cheap one.

use wasmparser::{Operator, ValType};

use super::dispatch::Dispatch;
use crate::flow::{BlockId, Exit, Graph, Step, Variable};

/// A jump table takes eight instructions and a comparison two.
const MOST_COMPARISONS: usize = 4;
/// A case is compared for when it has this share of what the earlier comparisons left.
const LEAST_SHARE: f64 = 0.25;
/// An arm is rare when the other is taken this many times as often.
const RARE_ODDS: f64 = 10.0;

pub fn compare_for_common_cases(graph: &mut Graph) {
    let dispatch = Dispatch::of(graph).map(|dispatch| dispatch.block);
    for id in (0..graph.blocks.len()).filter(|&id| Some(id) != dispatch) {
        let Exit::Switch(index, targets) = graph.blocks[id].exit.clone() else { continue };
        let (&default, listed) = targets.split_last().expect("a switch has a default");
        let mut cases: Vec<(usize, BlockId)> =
            listed.iter().copied().enumerate().filter(|&(_, to)| to != default).collect();
        cases.sort_by(|a, b| graph.blocks[b.1].runs.total_cmp(&graph.blocks[a.1].runs));
        let (mut at, needs_no_table) = (id, cases.len() < MOST_COMPARISONS);
        for &(value, target) in cases.iter().take(MOST_COMPARISONS) {
            let runs = graph.blocks[target].runs / listed.iter().filter(|&&to| to == target).count() as f64;
            if !needs_no_table && runs <= LEAST_SHARE * graph.blocks[at].runs {
                break;
            }
            at = compare_first(graph, at, index, value, target, runs);
        }
        if needs_no_table {
            graph.blocks[at].exit = Exit::Jump(default);
        }
    }
}

/// Ends block `at` by going to `target` when `index` is `value`. Returns the block that has its old exit.
pub fn compare_first(
    graph: &mut Graph,
    at: BlockId,
    index: Variable,
    value: usize,
    target: BlockId,
    runs: f64,
) -> BlockId {
    let exit = std::mem::take(&mut graph.blocks[at].exit);
    let [equal, other] = [Exit::Jump(target), exit].map(|exit| graph.add_block(Vec::new(), exit));
    (graph.blocks[equal].runs, graph.blocks[other].runs) = (runs, (graph.blocks[at].runs - runs).max(0.0));
    let test = graph.add_variable(ValType::I32);
    let block = &mut graph.blocks[at];
    block.steps.extend([Step::constant(value as i32, test), Step::new(Operator::I32Eq, &[index, test], Some(test))]);
    block.exit = Exit::Branch(test, [equal, other]);
    other
}

/// Cranelift lets a branch fall through to its second arm, and moves an arm that is hinted as rare away.
pub fn straighten_common_paths(graph: &mut Graph) {
    for id in 0..graph.blocks.len() {
        let Exit::Branch(condition, [first, second]) = graph.blocks[id].exit else { continue };
        let [often, seldom] = [first, second].map(|arm| graph.blocks[arm].runs);
        if often > seldom {
            let opposite = graph.add_variable(ValType::I32);
            graph.blocks[id].steps.push(Step::new(Operator::I32Eqz, &[condition], Some(opposite)));
            graph.blocks[id].exit = Exit::Branch(opposite, [second, first]);
        }
        graph.blocks[id].seldom_branches = often.min(seldom) * RARE_ODDS < often.max(seldom);
    }
}

/// Branches on each of two comparisons in turn. Cranelift would compute both as numbers first.
pub fn split_compound_tests(graph: &mut Graph) {
    for id in 0..graph.blocks.len() {
        let block = &graph.blocks[id];
        let (&Exit::Branch(condition, [yes, no]), [earlier @ .., last]) = (&block.exit, &block.steps[..]) else {
            continue;
        };
        let is_test = |&input: &Variable| {
            input != condition && earlier.iter().rfind(|step| step.output == Some(input)).is_some_and(is_comparison)
        };
        if last.output != Some(condition) || !last.inputs.iter().all(is_test) {
            continue;
        }
        let second = graph.blocks.len();
        let arms = match last.operator() {
            Some(Operator::I32And) => [second, no],
            Some(Operator::I32Or) => [yes, second],
            _ => continue,
        };
        let tests = [last.inputs[0], last.inputs[1]];
        graph.add_block(Vec::new(), Exit::Branch(tests[1], [yes, no]));
        graph.blocks[id].exit = Exit::Branch(tests[0], arms);
    }
}

fn is_comparison(step: &Step) -> bool {
    use Operator::*;
    matches!(
        step.operator(),
        Some(
            I32Eqz
                | I32Eq
                | I32Ne
                | I32LtU
                | I32LeU
                | I32GtU
                | I32GeU
                | I64Eqz
                | I64Eq
                | I64Ne
                | I64LtU
                | I64LeU
                | I64GtU
                | I64GeU
        )
    )
}
