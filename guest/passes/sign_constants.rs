//! A clause keeps the constant of `X = -3`, `X == -3` or `X \== -3` in 32 bits. Upstream widens it without its sign when it
//! turns the clause back into a term, so `clause/2` gives 33554429 for -3. An atom there has its top bit clear.

use anyhow::{Result, ensure};
use walrus::ir::{ExtendedLoad, Instr, LoadKind};

use super::module::{pushed, rewrite, sequences};

const PLACES: usize = 3;
/// Of the variable and the constant, as cells of a term.
const BOTH_BYTES: i32 = 16;

pub fn sign_constants(wasm: &[u8]) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        let mut found = 0;
        for (_, function) in module.funcs.iter_local_mut() {
            for sequence in sequences(function) {
                let body = &mut function.block_mut(sequence).instrs;
                for at in 0..body.len() {
                    if copies_constant(&body[at..])
                        && let Instr::Load(load) = &mut body[at].0
                    {
                        load.kind = LoadKind::I64_32 { kind: ExtendedLoad::SignExtend };
                        found += 1;
                    }
                }
            }
        }
        ensure!(found == PLACES, "{found} places look like the decompiling of a constant");
        Ok(())
    })
}

/// Loads an instruction's second operand, makes room for two cells, and stores it in the second.
fn copies_constant<Place>(body: &[(Instr, Place)]) -> bool {
    use Instr::{Load, LocalSet, Store};
    matches!(
        body,
        [(Load(load), _), (LocalSet(_), _), _, _, (room, _), _, (Store(_), _), _, _, (Store(cell), _), ..]
            if matches!(load.kind, LoadKind::I64_32 { kind: ExtendedLoad::ZeroExtend })
                && (load.arg.offset, cell.arg.offset, pushed(room)) == (4, 8, Some(BOTH_BYTES))
    )
}
