//! Every `console` block of the README and the manual shows what the commands really print.

use std::fs;

use crate::support::{Project, repository};

/// Words, of which those in quotes may have spaces.
fn words(command: &str) -> Vec<&str> {
    let Some(start) = command.find(['\'', '"']) else { return command.split_whitespace().collect() };
    let (quoted, rest) = command[start + 1..].split_once(&command[start..=start]).expect("a closing quote");
    command[..start].split_whitespace().chain([quoted]).chain(words(rest)).collect()
}

#[test]
fn the_manuals_outputs_are_real() {
    let mut checked = 0;
    let pages = [
        "query",
        "hints",
        "memories",
        "explain",
        "decide",
        "proofs",
        "tables",
        "spreadsheets",
        "values",
        "calendar",
        "decision-tables",
        "saving",
        "constraints",
        "reviewing",
        "erasing",
        "git",
        "guide",
    ]
    .map(|name| format!("docs/{name}.md"));
    for page in pages.iter().map(String::as_str).chain(["README.md"]) {
        let project = Project::new();
        for file in glob::glob(&repository("examples/**/*.*").to_string_lossy()).unwrap().flatten() {
            let name = file.strip_prefix(repository("")).unwrap().to_string_lossy();
            project.write(&name, fs::read(&file).unwrap());
        }
        let text = fs::read_to_string(repository(page)).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            for session in block.strip_prefix("console").into_iter().flat_map(|block| block.split("$ hornbox ").skip(1))
            {
                let (command, shown) = session.split_once('\n').unwrap();
                let finished = project.run(&words(command));
                assert_eq!(finished.stdout + &finished.stderr, shown, "{page}: {command}");
                checked += 1;
            }
            for exchange in block.split("\n→ ").skip(1) {
                let (sent, shown) = exchange.split_once("\n← ").unwrap();
                let result = project.serve().request("tools/call", sent.parse().unwrap());
                assert_eq!(result["structuredContent"], shown.parse::<serde_json::Value>().unwrap(), "{page}: {sent}");
            }
        }
    }
    assert!(checked >= 10);
}
