//! Calls `env.stack_overflow` when a frame would pass the C stack's limit, before it is written to.

use anyhow::{Result, ensure};
use walrus::ir::{BinaryOp, Instr, InstrSeqId};
use walrus::{FunctionId, GlobalId, LocalFunction};

use super::module::{exported_global, exported_number, pushed, rewrite, sequences};

struct Guard {
    pointer: GlobalId,
    limit: i32,
    overflow: FunctionId,
}

pub fn guard_stack(wasm: &[u8]) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        let no_values = module.types.add(&[], &[]);
        let guard = Guard {
            pointer: exported_global(module, "stack_pointer")?,
            limit: exported_number(module, "stack_limit")?,
            overflow: module.add_import_func("env", "stack_overflow", no_values).0,
        };
        let mut checks = 0;
        for (_, function) in module.funcs.iter_local_mut() {
            for sequence in sequences(function) {
                checks += guard.insert_checks(function, sequence);
            }
        }
        ensure!(checks > 0, "no function moves the stack pointer");
        Ok(())
    })
}

impl Guard {
    fn insert_checks(&self, function: &mut LocalFunction, sequence: InstrSeqId) -> usize {
        let old = std::mem::take(&mut function.block_mut(sequence).instrs);
        let mut body = function.builder_mut().instr_seq(sequence);
        let mut checks = 0;
        for (index, (instruction, _)) in old.iter().enumerate() {
            body.instr(instruction.clone());
            let moves = matches!(instruction, Instr::GlobalSet(set) if set.global == self.pointer);
            let pops_frame = matches!(
                &old[..index],
                [.., (size, _), (Instr::Binop(add), _)]
                    if matches!(add.op, BinaryOp::I32Add) && pushed(size).is_some_and(|size| size > 0)
            );
            if moves && !pops_frame {
                checks += 1;
                // Signed, so that an alloca that wraps past zero is caught as well.
                body.global_get(self.pointer).i32_const(self.limit).binop(BinaryOp::I32LtS).if_else(
                    None,
                    |overflowed| {
                        overflowed.call(self.overflow).unreachable();
                    },
                    |_| {},
                );
            }
        }
        checks
    }
}
