//! The passes, in order, that turn upstream's Emscripten module into our WASI guest.

use std::path::Path;

use anyhow::{Context, Result};

use crate::sources::Files;
use crate::{glue, passes, sources, speed, upstream, zones};

pub struct Inputs {
    pub module: Vec<u8>,
    pub names: glue::Names,
    pub shim: Vec<u8>,
    pub files: Files,
    pub switches: speed::Switches,
}

impl Inputs {
    pub fn gather(tarball: &Path) -> Result<Self> {
        let package = upstream::Package::unpack(tarball)?;
        let mut files = glue::library(&package.glue, &package.library)?;
        files.extend(sources::runtime()?);
        files.extend(zones::files()?);
        let switches = speed::Switches::read(&std::env::var(speed::SWITCH_VARIABLE).unwrap_or_default())?;
        Ok(Self { switches, names: glue::names(&package.glue)?, module: package.module, shim: sources::shim()?, files })
    }
}

type Pass = fn(&[u8], &Inputs) -> Result<Vec<u8>>;

const PASSES: &[(&str, Pass)] = &[
    ("restore_names", |wasm, inputs| passes::restore_names(wasm, &inputs.names)),
    ("disown_rounding", |wasm, _| passes::disown_rounding(wasm)),
    ("narrow_integers", |wasm, _| passes::narrow_integers(wasm)),
    ("sign_constants", |wasm, _| passes::sign_constants(wasm)),
    ("import_sorting", |wasm, _| passes::import_sorting(wasm)),
    ("reroute_numbers", |wasm, inputs| passes::reroute_numbers(wasm, &inputs.module)),
    ("enlarge_stack", |wasm, _| passes::enlarge_stack(wasm)),
    ("guard_stack", |wasm, _| passes::guard_stack(wasm)),
    ("link_shim", |wasm, inputs| passes::link_shim(wasm, &inputs.shim)),
    ("embed_files", |wasm, inputs| passes::embed_files(wasm, &inputs.files)),
    ("defer_data", |wasm, _| passes::defer_data(wasm)),
    ("speed_up", |wasm, inputs| speed::speed_up(wasm, &inputs.files, &inputs.switches)),
];

pub fn run(inputs: &Inputs) -> Result<Vec<u8>> {
    PASSES.iter().try_fold(inputs.module.clone(), |wasm, (name, pass)| {
        pass(&wasm, inputs).with_context(|| format!("pass {name}"))
    })
}
