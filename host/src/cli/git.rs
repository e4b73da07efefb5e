//! What git knows about a memory's file. With no git, or outside a repository, it knows nothing.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::remark;

const ATTRIBUTE: &str = "merge=hornbox";

fn git(file: &Path, words: &[&str]) -> Option<String> {
    let output = Command::new("git").current_dir(file.parent()?).args(words).stdin(Stdio::null()).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}

fn in_index(file: &Path, stage: &str) -> Option<String> {
    Some(format!(":{stage}:./{}", file.file_name()?.to_str()?))
}

/// Names its version in the index. The same bytes, brought back by a later commit, get another name.
pub fn staged(file: &Path) -> Option<String> {
    let bytes = git(file, &["rev-parse", "--verify", "--quiet", &in_index(file, "0")?])?;
    let commit = git(file, &["rev-list", "-1", "HEAD", "--", file.file_name()?.to_str()?]).unwrap_or_default();
    Some(format!("{} {}", bytes.trim(), commit.trim()))
}

pub fn staged_text(file: &Path) -> Option<String> {
    git(file, &["cat-file", "blob", &in_index(file, "0")?])
}

/// Where a merge has left a conflict in it that is not settled yet.
pub fn has_conflict(file: &Path) -> bool {
    in_index(file, "3").and_then(|name| git(file, &["rev-parse", "--verify", "--quiet", &name])).is_some()
}

pub fn show_conflict_again(file: &Path) -> Option<String> {
    git(file, &["checkout", "--merge", "--", file.file_name()?.to_str()?])
}

/// Git takes a merge driver only from a clone's own settings, so no committed file could bring it.
pub fn merge_by_clauses(file: &Path) -> Option<()> {
    let (name, program) = (file.file_name()?.to_str()?, std::env::current_exe().ok()?);
    let said = git(file, &["check-attr", "merge", "--", name])?;
    let is_new = said.trim_end().ends_with("unspecified");
    if !is_new && !said.trim_end().ends_with("hornbox") {
        return None;
    }
    let program = dunce::simplified(&program).to_str()?.replace('\'', r"'\''").replace('%', "%%");
    let driver = format!("'{program}' merge %O %A %B || git merge-file -L ours -L base -L theirs %A %O %B");
    git(file, &["config", "--local", "merge.hornbox.driver", &driver])?;
    if is_new {
        let found = git(file, &["rev-parse", "--git-path", "info/attributes", "--show-prefix"])?;
        let (attributes, folder) = found.split_once('\n')?;
        let attributes = file.with_file_name(attributes);
        let escaped =
            |character: char| if "*?[\\".contains(character) { format!("\\{character}") } else { character.into() };
        let pattern = String::from_iter(format!("/{}{name}", folder.trim_end_matches('\n')).chars().map(escaped));
        let old = fs::read_to_string(&attributes).unwrap_or_default();
        fs::create_dir_all(attributes.parent()?).ok()?;
        let lines = [old.trim_end(), &format!("{} {ATTRIBUTE}\n", serde_json::json!(pattern))].join("\n");
        fs::write(attributes, lines.trim_start()).ok()?;
        remark(&format!("In this clone, git now merges {name} by its clauses."));
    }
    Some(())
}
