//! Puts a large C stack between upstream's 1 MiB one and the heap.
//!
//! ```text
//! static data | spare (the old stack; the shim's data goes here) | new stack | heap
//! ```
//!
//! Exports `stack_pointer`, `stack_limit`, `spare_start` and `spare_end` for the passes that follow.

use anyhow::{Context, Result, bail, ensure};
use walrus::ir::Instr;
use walrus::{GlobalId, GlobalKind, Module};

use super::module::{constant, data_address, export_number, initial_value, pushed, rewrite};

/// Enough to read and write a term nested some tens of thousands deep.
const STACK_SIZE: i32 = 16 << 20;
/// A leaf function may use a small frame without moving the stack pointer, and so without a check.
const RED_ZONE: i32 = 64 << 10;
const PAGE_SIZE: u64 = 64 << 10;

pub fn enlarge_stack(wasm: &[u8]) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        let pointer = stack_pointer(module)?;
        let old_top = initial_value(module, pointer)?;
        let old_bottom = stack_bottom(module, old_top)?;
        let new_top = old_top + STACK_SIZE;

        move_heap(module, old_top, new_top)?;
        module.globals.get_mut(pointer).kind = GlobalKind::Local(constant(new_top));
        let memory = module.get_memory_id()?;
        module.memories.get_mut(memory).initial = (new_top as u64).div_ceil(PAGE_SIZE);

        module.exports.add("stack_pointer", pointer);
        export_number(module, "stack_limit", old_top + RED_ZONE);
        export_number(module, "spare_start", old_bottom);
        export_number(module, "spare_end", old_top);
        Ok(())
    })
}

fn body_of<'a>(module: &'a Module, export: &str) -> Result<Vec<&'a Instr>> {
    let function = module.funcs.get(module.exports.get_func(export)?);
    let function = function.kind.unwrap_local();
    let body = &function.block(function.entry_block()).instrs;
    Ok(body.iter().map(|(instruction, _)| instruction).collect())
}

fn stack_pointer(module: &Module) -> Result<GlobalId> {
    match body_of(module, "emscripten_stack_get_current")?[..] {
        [Instr::GlobalGet(get)] => Ok(get.global),
        _ => bail!("emscripten_stack_get_current does more than read one global"),
    }
}

fn stack_bottom(module: &Module, top: i32) -> Result<i32> {
    let body = body_of(module, "emscripten_stack_init")?;
    match body.into_iter().filter_map(pushed).collect::<Vec<_>>()[..] {
        [first, bottom] if first == top && 0 < bottom && bottom < top => Ok(bottom),
        _ => bail!("the stack no longer lies between the static data and the heap"),
    }
}

/// `sbrk` keeps the heap's end in a static variable, which starts at the top of the stack.
fn move_heap(module: &mut Module, from: i32, to: i32) -> Result<()> {
    // A segment may have lost the word's last byte, which is zero.
    let (old, new) = (&from.to_le_bytes()[..3], to.to_le_bytes());
    let mut places = Vec::new();
    for segment in module.data.iter() {
        let address = data_address(&segment.kind)?.context("upstream has a passive segment")?;
        for (offset, word) in segment.value.windows(3).enumerate() {
            let ends_in_zero = segment.value.get(offset + 3).is_none_or(|&byte| byte == 0);
            if word == old && ends_in_zero && (address + offset) % 4 == 0 {
                places.push((segment.id(), offset));
            }
        }
    }
    ensure!(places.len() == 1, "expected the heap's start once in the static data, found it {} times", places.len());
    let (segment, offset) = places[0];
    let bytes = &mut module.data.get_mut(segment).value;
    bytes.splice(offset..bytes.len().min(offset + 4), new);
    Ok(())
}
