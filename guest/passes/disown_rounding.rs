//! WebAssembly rounds only to nearest, and the engine would take the other modes and ignore them.
//! With its own names for them misspelt, `roundtoward/2` and the flag `float_rounding` refuse them.

use anyhow::{Result, ensure};

use super::module::rewrite;

const MODES: [&str; 3] = ["to_positive", "to_negative", "to_zero"];

pub fn disown_rounding(wasm: &[u8]) -> Result<Vec<u8>> {
    rewrite(wasm, |module| {
        let segments: Vec<_> = module.data.iter().map(|segment| segment.id()).collect();
        for mode in MODES {
            let (name, mut found) = (format!("\0{mode}\0"), 0);
            for &segment in &segments {
                let bytes = &mut module.data.get_mut(segment).value;
                if let Some(at) = bytes.windows(name.len()).position(|window| window == name.as_bytes()) {
                    // The first letter, since the linker lets shorter texts share the end of a longer one.
                    bytes[at + 1] = b'$';
                    found += 1;
                }
            }
            ensure!(found == 1, "the name {mode} is in {found} data segments");
        }
        Ok(())
    })
}
