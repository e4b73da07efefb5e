//! Gets the pinned `swipl-wasm` package and takes its three files out.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// Names a local copy of the package's tarball, for builds without a network.
pub const TARBALL_VARIABLE: &str = "HORNBOX_SWIPL_WASM_TARBALL";

#[derive(Deserialize)]
pub struct Pin {
    pub version: String,
    sha256: String,
}

impl Pin {
    pub fn read(path: &str) -> Result<Self> {
        serde_json::from_slice(&fs::read(path)?).with_context(|| format!("reading {path}"))
    }

    pub fn check(&self, tarball: &Path) -> Result<()> {
        let bytes = fs::read(tarball).with_context(|| format!("reading {}", tarball.display()))?;
        let found = format!("{:x}", Sha256::digest(bytes));
        ensure!(
            found == self.sha256,
            "{} has SHA-256 {found}, but wasm/swipl-wasm.json pins {} for swipl-wasm {}",
            tarball.display(),
            self.sha256,
            self.version
        );
        Ok(())
    }
}

/// The path of a tarball that has the pinned hash.
pub fn fetch(pin: &Pin, folder: &Path) -> Result<PathBuf> {
    if let Some(local) = env::var_os(TARBALL_VARIABLE) {
        let local = std::path::absolute(local)?;
        pin.check(&local)?;
        return Ok(local);
    }
    let tarball = folder.join(format!("swipl-wasm-{}.tgz", pin.version));
    if pin.check(&tarball).is_err() {
        npm_pack(pin, folder)?;
        pin.check(&tarball)?;
    }
    Ok(tarball)
}

fn npm_pack(pin: &Pin, folder: &Path) -> Result<()> {
    let package = format!("swipl-wasm@{}", pin.version);
    let offline = format!("or set {TARBALL_VARIABLE} to the file that `npm pack {package}` makes");
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let packed = Command::new(npm)
        .args(["pack", "--ignore-scripts", "--loglevel=error", &package])
        .current_dir(folder)
        .output()
        .with_context(|| format!("npm is needed to download {package}: install Node.js with npm, {offline}"))?;
    ensure!(
        packed.status.success(),
        "`npm pack {package}` failed. Check the network, {offline}.\n{}",
        String::from_utf8_lossy(&packed.stderr)
    );
    Ok(())
}

/// Upstream's Emscripten build.
pub struct Package {
    pub module: Vec<u8>,
    pub glue: String,
    pub library: Vec<u8>,
}

impl Package {
    pub fn unpack(tarball: &Path) -> Result<Self> {
        let mut archive = Vec::new();
        GzDecoder::new(fs::File::open(tarball)?).read_to_end(&mut archive)?;
        Ok(Self {
            module: member(&archive, "swipl-web.wasm")?,
            glue: String::from_utf8(member(&archive, "swipl-web.js")?)?,
            library: member(&archive, "swipl-web.data")?,
        })
    }
}

fn member(archive: &[u8], name: &str) -> Result<Vec<u8>> {
    let wanted = Path::new("package/dist/swipl").join(name);
    let mut archive = tar::Archive::new(archive);
    let mut entry = archive
        .entries()?
        .flatten()
        .find(|entry| entry.path().is_ok_and(|path| path == wanted))
        .with_context(|| format!("swipl-wasm has no {}", wanted.display()))?;
    let mut bytes = Vec::new();
    entry.read_to_end(&mut bytes)?;
    Ok(bytes)
}
