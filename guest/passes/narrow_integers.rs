//! An integer has one form in the engine, or it would not unify with its equal. Upstream stores a result of
//! big-number arithmetic in the small form only if it fits a C `long`, which has 32 bits here, while that form
//! holds 57. So there `2**70 // 2**35` is not `==` to `34359738368`. This makes the test and the copy use all 57.

use anyhow::{Context, Result, bail};
use walrus::ir::{BinaryOp, Binop, BrIf, Const, Instr, InstrSeqId, Value};

use super::module::{rewrite, sequences};

const TAG_BITS: i64 = 7;
/// The shifts that cut a value to 32 bits and make room for the tag: left, then right.
const CUT: [i64; 2] = [32, 32 - TAG_BITS];
/// Where `put_mpz` compares with the bounds of a `long`, converts to 64 bits, and loads the converted value.
const BOUNDS: std::ops::Range<usize> = 0..12;
const CONVERSION: std::ops::Range<usize> = 12..18;
const LOAD: std::ops::Range<usize> = 19..21;

pub fn narrow_integers(wasm: &[u8]) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        let mut found = 0;
        for (_, function) in module.funcs.iter_local_mut() {
            for sequence in sequences(function) {
                let body = &mut function.block_mut(sequence).instrs;
                let instructions = Vec::from_iter(body.iter().map(|(instruction, _)| instruction));
                if is_put_mpz(&instructions) {
                    let changed = with_all_bits(&instructions, sequence)?;
                    *body = changed.into_iter().map(|instruction| (instruction, Default::default())).collect();
                    found += 1;
                }
            }
        }
        if found != 1 {
            bail!("{found} blocks look like put_mpz");
        }
        Ok(())
    })
}

fn is_put_mpz(instructions: &[&Instr]) -> bool {
    use Instr::{BrIf, Call, Load};
    matches!(
        instructions,
        [_, _, Call(lower), _, _, BrIf(_), _, _, Call(upper), _, _, BrIf(_), _, _, _, _, _, Call(_), _, _, Load(_), ..]
            if lower.func == upper.func && cut_position(instructions).is_some()
    )
}

fn cut_position(instructions: &[&Instr]) -> Option<usize> {
    let is =
        |instruction: &Instr, bits| matches!(instruction, Instr::Const(Const { value: Value::I64(n) }) if *n == bits);
    instructions.windows(3).position(|window| is(window[0], CUT[0]) && is(window[2], CUT[1]))
}

fn with_all_bits(instructions: &[&Instr], too_large: InstrSeqId) -> Result<Vec<Instr>> {
    let copy = |range: std::ops::Range<usize>| Vec::from_iter(instructions[range].iter().copied().cloned());
    let by_tag = |op| vec![Const { value: Value::I64(TAG_BITS) }.into(), Binop { op }.into()];
    let leave = || vec![Instr::from(BrIf { block: too_large })];
    let cut = cut_position(instructions).context("put_mpz does not cut its value")?;
    let fits_64_bits = [copy(CONVERSION), leave()].concat();
    let differs = vec![Binop { op: BinaryOp::I64Ne }.into()];
    let fits_beside_tag =
        [copy(LOAD), by_tag(BinaryOp::I64Shl), by_tag(BinaryOp::I64ShrS), copy(LOAD), differs, leave()].concat();
    let store = [copy(BOUNDS.end..cut), by_tag(BinaryOp::I64Shl), copy(cut + 4..instructions.len())].concat();
    Ok([fits_64_bits, fits_beside_tag, store].concat())
}
