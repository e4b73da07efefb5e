//! Each folder of the host uses only those below it, so there is no cycle among them.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::support::repository;

const LAYERS: [&str; 12] =
    ["cli", "mcp", "tools", "workspace", "ingest", "images", "project", "tables", "guest", "store", "sandbox", "model"];

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let path = Regex::new(r"\bcrate::(\w+)").unwrap();
    for (level, layer) in LAYERS.iter().enumerate() {
        for file in files_below(&repository(&format!("host/src/{layer}"))) {
            for used in path.captures_iter(&fs::read_to_string(&file).unwrap()) {
                assert!(LAYERS[level..].contains(&&used[1]), "{} uses {}", file.display(), &used[1]);
            }
        }
    }
}
