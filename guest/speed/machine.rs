//! The function that runs Prolog's virtual machine, and half of all its time.

use anyhow::{Context, Result, bail};
use wasmparser::{Operator, ValType};

use super::dispatch::{Dispatch, Successors};
use super::frame::Frame;
use super::registers::{pin_busiest, save_around_calls};
use super::single_loop::{reroute, side_entries};
use super::thread_labels::{Loops, thread_labels};
use crate::flow::{Exit, Graph, Graphs, Step, Variable, live_on_entry};

/// The machine's first parameter points to the state of the engine that it runs.
pub const ENGINE: Variable = 0;

pub struct Machine {
    pub index: u32,
    /// The global that its prologue reads.
    pub stack_pointer: u32,
}

impl Machine {
    /// Finds the machine by its dispatch, and gives it back the gotos that it was written with.
    pub fn prepare(graphs: &mut Graphs) -> Result<Self> {
        let mut candidates = graphs.iter_mut().filter(|(_, graph)| Dispatch::of(graph).is_some());
        let (Some((&index, graph)), None) = (candidates.next(), candidates.next()) else {
            bail!("expected one function that switches on hundreds of opcodes");
        };
        let Some(&Operator::GlobalGet { global_index }) = graph.blocks[0].steps.first().and_then(Step::operator) else {
            bail!("the virtual machine does not begin by making a frame");
        };
        graph.tidy();
        thread_labels(graph, Loops::Entered);
        Dispatch::make_bare(graph)?;
        Ok(Self { index, stack_pointer: global_index })
    }

    fn graph<'g, 'a>(&self, graphs: &'g mut Graphs<'a>) -> &'g mut Graph<'a> {
        graphs.get_mut(&self.index).expect("the training ran the machine")
    }

    pub fn make_one_loop(&self, graphs: &mut Graphs, frame: Option<Frame>, successors: &Successors) -> Result<()> {
        let graph = self.graph(graphs);
        let mut frame = frame.context("the virtual machine's frame has no fixed size")?;
        let dispatch = Dispatch::of(graph).context("the dispatch is gone")?;
        let pinned = pin_busiest(graph, dispatch, &mut frame);
        let mut edges = dispatch.link_instructions(graph, successors);
        edges.extend(side_entries(graph, dispatch));
        let (live, types) = (live_on_entry(graph), graph.types.clone());
        reroute(graph, dispatch, &edges, |target| {
            let carried = live[target].without(&pinned);
            [frame.save(&types, &carried), frame.restore(&types, &carried)]
        });
        save_around_calls(graph, &pinned, &mut frame);
        frame.enlarge(graph);
        Ok(())
    }

    /// The main engine's state is static, so its address can be a constant and need no register. The engines
    /// that a goal creates are handed to a copy of the machine, which becomes function `copy`.
    pub fn specialise(&self, graphs: &mut Graphs, copy: u32, main_engine: i32) {
        let graph = self.graph(graphs);
        let general = graph.clone();
        let body = graph.split_block(0, 0);
        graph.blocks[body].steps.insert(0, Step::constant(main_engine, ENGINE));
        let [differs, result] = [(); 2].map(|()| graph.add_variable(ValType::I32));
        let arguments = Vec::from_iter(0..graph.parameters);
        let call = Step::new(Operator::Call { function_index: copy }, &arguments, Some(result));
        let hand_over = graph.add_block(vec![call], Exit::Return(Some(result)));
        let entry = &mut graph.blocks[0];
        entry.steps =
            vec![Step::constant(main_engine, differs), Step::new(Operator::I32Ne, &[ENGINE, differs], Some(differs))];
        entry.exit = Exit::Branch(differs, [hand_over, body]);
        graphs.insert(copy, general);
    }
}
