//! Reads what only Emscripten's JavaScript glue knows: the real names, and the library's index.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;

use crate::sources::Files;

const CHUNK_SIZE: usize = 2048;

/// From minified names to the names in the C source.
pub struct Names {
    pub imports: HashMap<String, String>,
    pub exports: HashMap<String, String>,
}

pub fn names(glue: &str) -> Result<Names> {
    let imports = Regex::new(r"([\w$]+):_?(\w+)")?
        .captures_iter(between(glue, "wasmImports={", "}")?)
        .map(|found| (found[1].to_owned(), found[2].to_owned()))
        .collect();

    let assignments = between(glue, "function assignWasmExports(wasmExports){", "}")?;
    let assignment = Regex::new(r#"^(\w+)=.*wasmExports\["([\w$]+)"\]$"#)?;
    let mut exports = HashMap::new();
    for statement in assignments.split(';') {
        let found =
            assignment.captures(statement).with_context(|| format!("`{statement}` does not assign an export"))?;
        // C symbols gain one underscore in JavaScript; the memory and the table do not.
        let name = match &found[1] {
            table @ "__indirect_function_table" => table,
            symbol => symbol.strip_prefix('_').unwrap_or(symbol),
        };
        exports.insert(found[2].to_owned(), name.to_owned());
    }
    let start_up = between(glue, "function initRuntime(){", "}")?;
    let constructors = between(start_up, "wasmExports[\"", "\"]()")?;
    exports.insert(constructors.to_owned(), "constructors".to_owned());
    Ok(Names { imports, exports })
}

/// The files of `swipl-web.data`, which is a run of LZ4 chunks.
pub fn library(glue: &str, packed: &[u8]) -> Result<Files> {
    let index = between(glue, "compressedData={data:null", "}")?;
    let offsets = numbers(index, "offsets")?;
    let sizes = numbers(index, "sizes")?;
    let compressed = numbers(index, "successes")?;
    let mut unpacked = Vec::new();
    for ((offset, size), compressed) in offsets.into_iter().zip(sizes).zip(compressed) {
        let chunk = packed.get(offset..offset + size).context("a chunk lies outside swipl-web.data")?;
        match compressed {
            0 => unpacked.extend(chunk),
            _ => {
                let mut plain = [0; CHUNK_SIZE];
                let length = lz4_flex::block::decompress_into(chunk, &mut plain).map_err(anyhow::Error::msg)?;
                unpacked.extend(&plain[..length]);
            }
        }
    }

    let mut files = Files::new();
    let entry = Regex::new(r#"filename:"/([^"]+)",start:([\de]+),end:([\de]+)"#)?;
    let list = between(glue, "loadPackage({files:[", "]")?;
    for found in entry.captures_iter(list) {
        let content = unpacked
            .get(number(&found[2])?..number(&found[3])?)
            .with_context(|| format!("{} lies outside swipl-web.data", &found[1]))?;
        files.insert(found[1].to_owned(), content.to_vec());
    }
    ensure!(
        files.len() == list.matches("filename:").count() && files.contains_key("swipl/boot.prc"),
        "the list of library files in swipl-web.js has a new form"
    );
    Ok(files)
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Result<&'a str> {
    text.split_once(start)
        .and_then(|(_, rest)| rest.split_once(end))
        .map(|(inside, _)| inside)
        .with_context(|| format!("swipl-web.js no longer has `{start}…{end}`"))
}

fn numbers(index: &str, key: &str) -> Result<Vec<usize>> {
    between(index, &format!("{key}:["), "]")?.split(',').map(number).collect()
}

/// The minifier writes round numbers with an exponent, as in `256e3`.
fn number(text: &str) -> Result<usize> {
    Ok(text.parse::<f64>()? as usize)
}
