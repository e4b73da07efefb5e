//! Each folder, of the host and of the Prolog, uses only those below it, so there is no cycle among them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::support::repository;

const HOST: &str = "cli mcp tools gate workspace review writing asking paging ingest images project relations tables guest store sandbox model";
const PROLOG: &str =
    "requests compat gate decide constraints hints review explain solve load analyse memory engine library base";
/// Terms of our own, whose names only look like the engine's.
const OUR_TAGS: [&str; 6] = ["text", "goal", "row", "VAR", "unknown", "alarm"];

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

/// Each file of each layer, from the top, with its level and its text.
fn layered(root: &str, layers: &str) -> Vec<(usize, PathBuf, String)> {
    let folders = fs::read_dir(repository(root)).unwrap().map(|entry| entry.unwrap()).filter(|it| it.path().is_dir());
    let mut files = Vec::new();
    for folder in folders.filter(|folder| folder.file_name() != "tests") {
        let level = level_of(layers, folder.file_name().to_str().unwrap());
        files.extend(
            files_below(&folder.path())
                .into_iter()
                .map(|file| (level, file.clone(), fs::read_to_string(file).unwrap())),
        );
    }
    files
}

fn level_of(layers: &str, folder: &str) -> usize {
    layers
        .split(' ')
        .position(|layer| layer == folder)
        .unwrap_or_else(|| panic!("{folder} has no place among the layers"))
}

fn captured(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn each_folder_of_the_host_uses_only_those_below_it() {
    for (level, file, text) in layered("host/src", HOST) {
        for used in captured(r"\bcrate::(\w+)", &text) {
            assert!(level_of(HOST, &used) >= level, "{} uses {used}", file.display());
        }
    }
}

/// Several folders add methods to `Workspace`, and a call of one needs no import.
#[test]
fn no_method_of_the_workspace_calls_one_from_above() {
    let files = layered("host/src", HOST);
    let blocks = files.iter().flat_map(|(level, file, text)| {
        captured(r"(?s)\nimpl Workspace \{(.*?)\n\}", text).into_iter().map(move |block| (*level, file, block))
    });
    let blocks = Vec::from_iter(blocks);
    let defined =
        blocks.iter().flat_map(|(level, _, block)| captured(r"fn (\w+)", block).into_iter().map(|name| (name, *level)));
    let defined = HashMap::<String, usize>::from_iter(defined);
    for (level, file, block) in &blocks {
        for called in captured(r"\bself\s*\.(\w+)\(", block) {
            assert!(defined.get(&called).is_none_or(|home| home >= level), "{} calls {called}", file.display());
        }
    }
}

#[test]
fn each_folder_of_the_prolog_imports_only_from_those_below_it() {
    let root = repository("prolog").canonicalize().unwrap();
    for (level, file, text) in layered("prolog", PROLOG) {
        for path in captured(r":- (?:use_module|reexport)\('(\.[^']*)'", &text) {
            let used = file.with_file_name(format!("{path}.pl")).canonicalize().unwrap();
            let folder = used.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
            assert!(level_of(PROLOG, folder) >= level, "{} imports {path}", file.display());
        }
    }
}

#[test]
fn only_the_engine_folder_names_a_private_predicate() {
    for (_, file, text) in layered("prolog", PROLOG).iter().filter(|(level, ..)| *level != level_of(PROLOG, "engine")) {
        for name in captured(r"'\$(\w+)'", text) {
            assert!(OUR_TAGS.contains(&&*name), "{} names ${name}", file.display());
        }
    }
}
