//! Makes `boot`, not instantiation, write the static data. An instance can then be made on top of
//! an image without overwriting it, and one module serves for both.

use anyhow::Result;
use walrus::DataKind;
use walrus::ir::MemoryInit;

use super::module::{data_address, push, rewrite};

pub fn defer_data(wasm: &[u8]) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        let (mut static_data, mut merged) = (Vec::new(), Vec::new());
        for segment in module.data.iter() {
            if let Some(start) = data_address(&segment.kind)? {
                let end = start + segment.value.len();
                static_data.resize(static_data.len().max(end), 0);
                static_data[start..end].copy_from_slice(&segment.value);
                merged.push(segment.id());
            }
        }
        for segment in merged {
            module.data.delete(segment);
        }
        let memory = module.get_memory_id()?;
        module.memories.get_mut(memory).data_segments.clear();

        let length = static_data.len() as i32;
        let data = module.data.add(DataKind::Passive, static_data);
        let copy = [push(0), push(0), push(length), MemoryInit { memory, data }.into()];
        let boot = module.exports.get_func("boot")?;
        let boot = module.funcs.get_mut(boot).kind.unwrap_local_mut();
        for (position, instruction) in copy.into_iter().enumerate() {
            boot.builder_mut().func_body().instr_at(position, instruction);
        }
        Ok(())
    })
}
