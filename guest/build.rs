//! Cargo's build script: makes `guest.wasm` for the host to embed.

mod component;
mod flow;
mod glue;
mod passes;
mod pipeline;
mod sources;
mod speed;
mod upstream;
mod zones;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot build the Prolog guest: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    for input in ["wasm/swipl-wasm.json", "wasm/shim", "wasm/hornbox.wit", "prolog"] {
        println!("cargo::rerun-if-changed={input}");
    }
    for variable in [upstream::TARBALL_VARIABLE, speed::SWITCH_VARIABLE] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo did not set OUT_DIR")?);

    let pin = upstream::Pin::read("wasm/swipl-wasm.json")?;
    let tarball = upstream::fetch(&pin, &out)?;
    let inputs = pipeline::Inputs::gather(&tarball)?;
    let guest = pipeline::run(&inputs)?;

    fs::write(out.join("guest.wasm"), &guest)?;
    let [before, after] = component::wrapping(&guest)?;
    fs::write(out.join("component.before"), before)?;
    fs::write(out.join("component.after"), after)?;
    let digest = format!("{:x}", Sha256::digest(&guest));
    println!("cargo::rustc-env=HORNBOX_GUEST_ID={}", &digest[..16]);
    println!("cargo::rustc-env=HORNBOX_SWIPL_WASM={}", pin.version);
    println!("cargo::rustc-env=HORNBOX_SWIPL_TARBALL={}", tarball.display());
    println!("cargo::rustc-env=HORNBOX_BUILD_SCRIPT={}", env::current_exe()?.display());
    Ok(())
}
