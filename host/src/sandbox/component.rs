//! The guest as a module or a WASI component that has booted already, for hosts that make an instance for each call.

use wasm_encoder::{ConstExpr, DataCountSection, DataSection, Encode, MemorySection, MemoryType, Module, RawSection};
use wasmtime::wasmparser::{Parser, Payload};

use super::engine::cannot_start;
use super::pages::CHUNK;
use super::{GUEST, Image, Sandbox};
use crate::model::Result;

static BEFORE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.before"));
static AFTER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/component.after"));

pub fn booted_component() -> Result<Vec<u8>> {
    let mut component = BEFORE.to_vec();
    booted_module()?.as_slice().encode(&mut component);
    Ok([&component, AFTER].concat())
}

pub fn booted_module() -> Result<Vec<u8>> {
    starting_from(&Sandbox::shared()?.first_image()?).map(Module::finish).map_err(cannot_start)
}

/// The guest, with the image as the first content of its memory.
fn starting_from(image: &Image) -> wasmtime::Result<Module> {
    let (mut module, mut chunks) = (Module::new(), Vec::new());
    image.pages().each_used_chunk(|index, chunk| {
        chunks.push((ConstExpr::i32_const((index * CHUNK) as i32), chunk.to_vec()));
        Ok(())
    })?;
    for payload in Parser::new(0).parse_all(GUEST) {
        match payload? {
            Payload::MemorySection(memories) => {
                let mut section = MemorySection::new();
                for memory in memories {
                    let (minimum, maximum) = ((image.size() / CHUNK) as u64, memory?.maximum);
                    section.memory(MemoryType {
                        minimum,
                        maximum,
                        memory64: false,
                        shared: false,
                        page_size_log2: None,
                    });
                }
                module.section(&section);
            }
            Payload::DataCountSection { count, .. } => {
                module.section(&DataCountSection { count: count + chunks.len() as u32 });
            }
            // The guest's own segments are all passive.
            Payload::DataSection(segments) => {
                let mut section = DataSection::new();
                for segment in segments {
                    section.passive(segment?.data.iter().copied());
                }
                for (address, bytes) in chunks.drain(..) {
                    section.active(0, &address, bytes);
                }
                module.section(&section);
            }
            other => {
                if let Some((id, range)) = other.as_section() {
                    module.section(&RawSection { id, data: &GUEST[range] });
                }
            }
        }
    }
    Ok(module)
}
