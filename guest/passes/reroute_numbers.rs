//! Puts the shim in front of the engine's functions that read, write and calculate exact numbers.
//!
//! Upstream's module names none of them, so they are known by their indexes in one pinned build. The shim gets
//! each under its name in the C source, and its export `env.NAME` takes the calls that are rerouted.

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use walrus::ir::Instr;
use walrus::{ElementItems, FunctionId, Module};

use super::module::{export_number, rewrite, sequences};

/// How the SHA-256 of the module starts in which the indexes and addresses below were looked up.
const KNOWN_MODULE: &str = "3223ce237f3ec3f0";

const ADDRESSES: [(&str, i32); 2] = [("bf_context", 371_936), ("local_data", 421_280)];

/// The shim only calls these.
const CALLED: [(&str, usize); 17] = [
    ("growBuffer", 57),
    ("Sputcode", 63),
    ("clearNumber", 169),
    ("promoteToFloatNumber", 177),
    ("bf_set_si", 182),
    ("separate", 245),
    ("findBuffer", 276),
    ("bf_op2", 306),
    ("PL_unify_number", 330),
    ("get_rational", 369),
    ("valueExpression", 726),
    ("promoteToMPQNumber", 758),
    ("ar_minus", 887),
    ("mpz_pow_ui", 975),
    ("writeMPZ", 1454),
    ("bf_ftoa", 1707),
    ("ar_integer_part", 1978),
];

/// All calls of these go to the shim, except their own.
const WRAPPED: [(&str, usize); 11] = [
    ("PL_get_text", 171),
    ("bf_divrem", 264),
    ("str_number", 599),
    ("mpq_canonicalize", 716),
    ("format_float", 775),
    ("mpq_add_or_sub", 820),
    ("mpz_gcd", 1231),
    ("ar_pow", 1323),
    ("ar_fractional_part", 1989),
    ("ar_negation", 2037),
    ("ar_lcm", 2056),
];

const WRITE_TERM: usize = 263;
const DO_FORMAT: usize = 1737;
/// Code that the compiler inlined is reached through its calls: the caller, and a run of calls in it.
const SITES: [(usize, &[(&str, usize)]); 4] = [
    (WRITE_TERM, &[("write_numerator", 1454), ("write_fraction_mark", 63), ("write_denominator", 1454)]),
    (DO_FORMAT, &[("format_number", 369), ("format_expression", 726)]),
    (DO_FORMAT, &[("format_quotient", 306)]),
    (DO_FORMAT, &[("format_digits", 1707)]),
];

/// `upstream` is the module before any pass.
pub fn reroute_numbers(wasm: &[u8], upstream: &[u8]) -> Result<Vec<u8>> {
    ensure!(
        format!("{:x}", Sha256::digest(upstream)).starts_with(KNOWN_MODULE),
        "this is another build of the engine: look up its functions and structures again"
    );
    rewrite(wasm, |module| {
        for (caller, calls) in SITES {
            reroute_run(module, caller, calls)?;
        }
        for (name, index) in WRAPPED {
            reroute_all(module, name, function_at(module, index)?);
        }
        for (name, index) in CALLED.into_iter().chain(WRAPPED) {
            module.exports.add(name, function_at(module, index)?);
        }
        ADDRESSES.into_iter().for_each(|(name, address)| export_number(module, name, address));
        Ok(())
    })
}

fn function_at(module: &Module, index: usize) -> Result<FunctionId> {
    module.funcs.by_name(&format!("swipl_{index}")).with_context(|| format!("there is no function {index}"))
}

fn import_like(module: &mut Module, name: &str, function: FunctionId) -> FunctionId {
    module.add_import_func("env", name, module.funcs.get(function).ty()).0
}

fn reroute_all(module: &mut Module, name: &str, original: FunctionId) {
    let import = import_like(module, name, original);
    for (_, caller) in module.funcs.iter_local_mut().filter(|(id, _)| *id != original) {
        for sequence in sequences(caller) {
            let calls = callees(&mut caller.block_mut(sequence).instrs);
            calls.filter(|callee| **callee == original).for_each(|callee| *callee = import);
        }
    }
    for segment in module.elements.iter_mut() {
        if let ElementItems::Functions(functions) = &mut segment.items {
            functions.iter_mut().filter(|function| **function == original).for_each(|function| *function = import);
        }
    }
}

fn reroute_run(module: &mut Module, caller: usize, calls: &[(&str, usize)]) -> Result<()> {
    let originals = calls.iter().map(|(_, index)| function_at(module, *index)).collect::<Result<Vec<_>>>()?;
    let imports = Vec::from_iter(calls.iter().zip(&originals).map(|((name, _), id)| import_like(module, name, *id)));
    let function = module.funcs.get_mut(function_at(module, caller)?).kind.unwrap_local_mut();
    let mut found = 0;
    for sequence in sequences(function) {
        let mut called = Vec::from_iter(callees(&mut function.block_mut(sequence).instrs));
        if let Some(start) = called.windows(calls.len()).position(|run| run.iter().map(|id| &**id).eq(&originals)) {
            called[start..].iter_mut().zip(&imports).for_each(|(callee, import)| **callee = *import);
            found += 1;
        }
    }
    ensure!(found == 1, "function {caller} has {found} places that look like {}", calls[0].0);
    Ok(())
}

fn callees<Place>(instructions: &mut [(Instr, Place)]) -> impl Iterator<Item = &mut FunctionId> {
    instructions.iter_mut().filter_map(|(instruction, _)| match instruction {
        Instr::Call(call) => Some(&mut call.func),
        _ => None,
    })
}
