//! Wraps the guest, unchanged, as a WASI component.

use anyhow::{Context, Result};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wit_component::{ComponentEncoder, StringEncoding};

pub fn wrap(guest: &[u8]) -> Result<Vec<u8>> {
    let mut wit = wit_parser::Resolve::default();
    let package = wit.push_str("hornbox.wit", include_str!("../wasm/hornbox.wit"))?;
    let world = wit.select_world(&[package], None)?;
    let mut module = guest.to_vec();
    wit_component::embed_component_metadata(&mut module, &wit, world, StringEncoding::UTF8, false)?;
    ComponentEncoder::default()
        .validate(true)
        .module(&module)?
        .adapter(WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER)?
        .encode()
        .context("making the component")
}
