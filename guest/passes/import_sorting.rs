//! Turns the C library's `qsort_r` into an import, so that the shim can supply a quicker one.

use anyhow::{Result, bail};
use walrus::ir::{Call, Instr, LocalGet};
use walrus::{FunctionId, LocalFunction, Module};

use super::module::{rewrite, sequences};

/// The function has no name, so it is known by how many parameters it has, and those that it calls:
/// smoothsort's count of zeros, two shifts, `sift` and `trinkle`.
const SHAPE: (usize, [usize; 5]) = (5, [1, 2, 2, 6, 8]);

pub fn import_sorting(wasm: &[u8]) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        let has_shape =
            |function: &LocalFunction| function.args.len() == SHAPE.0 && callee_sizes(module, function) == SHAPE.1;
        let found =
            Vec::from_iter(module.funcs.iter_local().filter(|(_, function)| has_shape(function)).map(|(id, _)| id));
        let [sorting] = found[..] else { bail!("{} functions look like qsort_r", found.len()) };
        let (func, _) = module.add_import_func("env", "qsort_r", module.funcs.get(sorting).ty());
        let function = module.funcs.get_mut(sorting).kind.unwrap_local_mut();
        let arguments = function.args.iter().map(|&local| Instr::from(LocalGet { local }));
        let body =
            arguments.chain([Call { func }.into()]).map(|instruction| (instruction, Default::default())).collect();
        let entry = function.entry_block();
        function.block_mut(entry).instrs = body;
        Ok(())
    })
}

fn callee_sizes(module: &Module, function: &LocalFunction) -> Vec<usize> {
    let instructions = sequences(function).into_iter().flat_map(|sequence| &function.block(sequence).instrs);
    let callees = instructions.filter_map(|(instruction, _)| match instruction {
        Instr::Call(call) => Some(call.func),
        _ => None,
    });
    let callees = std::collections::HashSet::<FunctionId>::from_iter(callees);
    let mut sizes = Vec::from_iter(callees.into_iter().map(|id| module.types.params(module.funcs.get(id).ty()).len()));
    sizes.sort();
    sizes
}
