//! Wraps the guest as a WASI component. The host has the guest already, so only the wrapping is kept.

use anyhow::{Context, Result};
use serde_json::{Map, json};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wasm_encoder::{CustomSection, Encode, Section};
use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding};
use wit_parser::{PackageMetadata, World, WorldItem};

/// What comes before the guest's length and bytes, and what comes after them.
pub fn wrapping(guest: &[u8]) -> Result<[Vec<u8>; 2]> {
    let mut wit = wit_parser::Resolve::default();
    let package = wit.push_str("hornbox.wit", include_str!("../wasm/hornbox.wit"))?;
    let world = wit.select_world(&[package], None)?;
    let mut module = guest.to_vec();
    wit_component::embed_component_metadata(&mut module, &wit, world, StringEncoding::UTF8, false)?;
    let mut component = ComponentEncoder::default()
        .validate(true)
        .module(&module)?
        .adapter(WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER)?
        .encode()
        .context("making the component")?;
    descriptions(&wit.worlds[world]).append_to(&mut component);

    let modules = Parser::new(0).parse_all(&component).filter_map(|payload| match payload {
        Ok(Payload::ModuleSection { unchecked_range, .. }) => Some(unchecked_range),
        _ => None,
    });
    let inner = modules.map(|range| range.start as usize..range.end as usize).max_by_key(|range| range.len());
    let (inner, mut length) = (inner.context("the component has no module")?, Vec::new());
    inner.len().encode(&mut length);
    Ok([component[..inner.start - length.len()].to_vec(), component[inner.end..].to_vec()])
}

/// Version 1 of this section. wit-parser would write version 0, where Wassette finds no exports.
fn descriptions(world: &World) -> CustomSection<'static> {
    let exports = Map::from_iter(world.exports.values().filter_map(|item| match item {
        WorldItem::Function(function) => Some((function.name.clone(), json!({"docs": function.docs.contents}))),
        _ => None,
    }));
    // A component does not keep its world's name, and readers call it this.
    let docs = json!({"worlds": {"root": {"docs": world.docs.contents, "func_exports": exports}}});
    CustomSection { name: PackageMetadata::SECTION_NAME.into(), data: format!("\x01{docs}").into_bytes().into() }
}
