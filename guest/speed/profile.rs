//! Counts how often each block runs while an interpreter takes the guest through `training.pl`.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use wasmi::{Engine, Linker, Module, Store, Val};
use wasmparser::{Operator, ValType};

use super::dispatch::{Dispatch, Successors};
use super::machine::ENGINE;
use super::single_loop::make_encodable;
use crate::flow::{BlockId, Code, Graph, Graphs, Step, Variable, at_offset};
use crate::passes::embed_files;
use crate::sources::Files;

/// Words between the static data and the deepest that the training takes the C stack.
const COUNTERS: Range<usize> = 4 << 20..8 << 20;
/// Every call of WASI fails alike, so that each build counts the same.
const EBADF: i32 = 8;

/// What was seen of the virtual machine.
pub struct Profile {
    pub successors: Successors,
    /// The address of the engine that it ran.
    pub engine: i32,
}

pub struct Trainer<'a>(Code<'a>);

/// The guest, but booting into the training.
pub fn trainee(wasm: &[u8], files: &Files) -> Result<Vec<u8>> {
    let mut files = files.clone();
    files.insert("hornbox/boot.pl".to_owned(), include_bytes!("training.pl").to_vec());
    embed_files(wasm, &files)
}

impl<'a> Trainer<'a> {
    pub fn new(trainee: &'a [u8], guest: &Code) -> Result<Self> {
        let trainee = Code::read(trainee)?;
        ensure!(trainee.has_functions_of(guest), "embedding the training changed the guest's functions");
        Ok(Self(trainee))
    }

    /// Sets `runs` in every block. Edges get blocks of their own first, so that they are counted too.
    pub fn measure(&self, graphs: &mut Graphs<'a>) -> Result<Profile> {
        graphs.values_mut().for_each(Graph::split_edges);
        let (mut counting, mut counters) = (graphs.clone(), 0);
        counting.values_mut().for_each(|graph| count_blocks(graph, &mut counters));
        let machine = counting.values_mut().find_map(|graph| Some((Dispatch::of(graph)?, graph)));
        let (dispatch, machine) = machine.context("the dispatch is gone")?;
        let tables = count_successors(machine, dispatch, &mut counters);
        note_engine(machine, counters);
        make_encodable(machine, dispatch);
        ensure!(4 * counters < COUNTERS.len(), "there are too many blocks to count");

        let memory = train(&self.0.write_without_exceptions(counting)?)?;
        let words: Vec<i32> = memory[COUNTERS].as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
        for (block, &runs) in graphs.values_mut().flat_map(|graph| &mut graph.blocks).zip(&words) {
            block.runs = runs.into();
        }
        let counts = |table: Range<usize>| words[table].iter().map(|&runs| runs.into()).collect();
        let successors = tables.into_iter().map(|(from, table)| (from, counts(table))).collect();
        Ok(Profile { successors, engine: words[counters] })
    }
}

fn count_blocks(graph: &mut Graph, counters: &mut usize) {
    let scratch = [(); 3].map(|()| graph.add_variable(ValType::I32));
    for block in &mut graph.blocks {
        block.steps.push(Step::constant(0, scratch[0]));
        block.steps.extend(count(*counters, scratch));
        *counters += 1;
    }
}

/// Gives each block that ends an instruction a counter for each opcode.
fn count_successors(graph: &mut Graph, dispatch: Dispatch, counters: &mut usize) -> BTreeMap<BlockId, Range<usize>> {
    let scratch @ [address, ..] = [(); 3].map(|()| graph.add_variable(ValType::I32));
    let opcodes = graph.blocks[dispatch.block].exit.targets().len();
    let mut tables = BTreeMap::new();
    for from in graph.predecessors().swap_remove(dispatch.block) {
        let steps = &mut graph.blocks[from].steps;
        steps.extend([
            Step::constant(2, address),
            Step::new(Operator::I32Shl, &[dispatch.opcode, address], Some(address)),
        ]);
        steps.extend(count(*counters, scratch));
        tables.insert(from, *counters..*counters + opcodes);
        *counters += opcodes;
    }
    tables
}

fn note_engine(graph: &mut Graph, counter: usize) {
    let zero = graph.add_variable(ValType::I32);
    let store = Operator::I32Store { memarg: at_offset(COUNTERS.start + 4 * counter) };
    graph.blocks[0].steps.extend([Step::constant(0, zero), Step::new(store, &[zero, ENGINE], None)]);
}

/// Adds one to the counter that lies `address` bytes after counter `first`.
fn count<'a>(first: usize, [address, number, total]: [Variable; 3]) -> [Step<'a>; 4] {
    let memarg = at_offset(COUNTERS.start + 4 * first);
    [
        Step::new(Operator::I32Load { memarg }, &[address], Some(total)),
        Step::constant(1, number),
        Step::new(Operator::I32Add, &[total, number], Some(total)),
        Step::new(Operator::I32Store { memarg }, &[address, total], None),
    ]
}

/// Returns the guest's memory afterwards.
fn train(wasm: &[u8]) -> Result<Vec<u8>> {
    let engine = Engine::default();
    let module = Module::new(&engine, wasm)?;
    let (mut store, mut linker) = (Store::new(&engine, ()), Linker::new(&engine));
    for import in module.imports() {
        let ty = import.ty().func().context("the guest imports more than functions")?;
        linker.func_new(import.module(), import.name(), ty.clone(), |_, _, results| {
            results.fill(Val::I32(EBADF));
            Ok(())
        })?;
    }
    let guest = linker.instantiate_and_start(&mut store, &module)?;
    let mut call = |name| anyhow::Ok(guest.get_typed_func::<(), u32>(&store, name)?.call(&mut store, ())? as usize);
    call("boot").context("running training.pl")?;
    let (address, length) = (call("output_address")?, call("output_length")?);
    let memory = guest.get_memory(&store, "memory").context("the guest exports no memory")?.data(&store);
    let printed = String::from_utf8_lossy(&memory[address..address + length]);
    ensure!(printed == "trained", "training.pl printed: {printed}");
    Ok(memory.to_vec())
}
