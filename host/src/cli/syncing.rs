//! `export`, `sync`, and the `merge` that git calls.

use std::io::{BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::git;
use super::tool_commands::{read_file, show};
use crate::model::{ErrorKind, Result, paths};
use crate::project::{DEFAULT_MEMORY, replace_file, resolved};
use crate::tools::written_reply;
use crate::workspace::{Exported, Terms, Winner, Workspace};

const MOST_SYNCED: u64 = 512 << 20;
const MERGED: [&str; 3] = ["base", "ours", "theirs"];

pub fn commands() -> [Command; 3] {
    let memory = || Arg::new("memory").long("memory").default_value(DEFAULT_MEMORY).help("A mounted memory");
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    [
        Command::new("export")
            .about("Print a memory as one stable, loadable Prolog file")
            .args([memory(), Arg::new("at").long("at").help("As of this revision or snapshot")])
            .arg(switch("exact", "With sources, assumptions and order, for sync"))
            .arg(switch("replace", "Even if the file has changes that were never synced").requires("exact")),
        Command::new("sync")
            .about("Bring the changes of a file that export --exact wrote into a memory, in one revision")
            .args([Arg::new("file").required(true).help("The file (- is standard input)"), memory()])
            .arg(switch("dry-run", "Say what would change, and change nothing"))
            .arg(switch("keep", "Where the two cannot be merged, keep the memory's side"))
            .arg(
                switch("replace", "Make the memory equal to the file, and drop its own changes").conflicts_with("keep"),
            ),
        Command::new("merge")
            .about("Merge two exact exports into the file of ours, as git's merge driver")
            .args(MERGED.map(|name| Arg::new(name).required(true))),
    ]
}

/// The file that the shell has opened for `> kb.pl`, and so has emptied already.
fn file_of_output() -> Option<PathBuf> {
    #[cfg(target_vendor = "apple")]
    let file = rustix::fs::getpath(std::io::stdout()).ok().and_then(|path| path.into_string().ok()).map(PathBuf::from);
    #[cfg(not(target_vendor = "apple"))]
    let file = std::fs::read_link("/proc/self/fd/1").ok();
    file.filter(|file| file.is_file())
}

pub fn export(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let word = |name| matches.get_one::<String>(name).map(String::as_str);
    let workspace = workspace.memory(word("memory").unwrap_or(DEFAULT_MEMORY));
    let mut out = BufWriter::new(std::io::stdout().lock());
    let cannot_write = |error| ErrorKind::Storage.because(format!("Cannot write the export: {error}."));
    match () {
        () if !matches.get_flag("exact") => workspace.export(word("at"), &mut out)?,
        () if word("at").is_some() || std::io::stdout().is_terminal() => {
            workspace.export_exactly(word("at"), &mut out)?
        }
        () => out.write_all(&export_for_file(&workspace, matches.get_flag("replace"))?).map_err(cannot_write)?,
    }
    out.flush().map(|()| 0).map_err(cannot_write)
}

fn export_for_file(workspace: &Workspace, may_replace: bool) -> Result<Vec<u8>> {
    let (earlier, output) = (workspace.exported_file()?, file_of_output());
    if let Some(file) = output.as_deref().filter(|file| !may_replace && git::has_conflict(file)) {
        git::show_conflict_again(file);
        return Err(ErrorKind::Conflict.because(format!(
            "{} has a merge conflict, and the export would drop the other side. Settle it in the file, then run `git add` \
             and `hornbox sync` on it. To drop the other side, add --replace.",
            file.display()
        )));
    }
    // Any other file may be on its way there, or be only a copy.
    let path = output.clone().filter(|file| git::staged(file).is_some()).or(earlier.path).or(output);
    let staged = path.as_deref().and_then(git::staged);
    let old = path.as_deref().and_then(git::staged_text);
    let is_pulled = |text: &&str| staged != earlier.staged && !may_replace && text.starts_with("%@");
    let exported =
        workspace.export_for(Exported { path: path.clone(), staged: staged.clone() }, old.as_deref().filter(is_pulled));
    let is_emptied = path.as_ref().is_some_and(|path| path.metadata().is_ok_and(|file| file.len() == 0));
    match (&exported, &old) {
        (Ok(_), _) => _ = path.as_deref().and_then(git::merge_by_clauses),
        (Err(_), Some(old)) if is_emptied => super::print(old),
        _ => {}
    }
    exported
}

pub fn sync(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let [file, memory] = ["file", "memory"].map(|name| matches.get_one::<String>(name).expect("it has a value"));
    let (text, is_dry_run) = (read_file(file, MOST_SYNCED)?, matches.get_flag("dry-run"));
    let winner =
        [("keep", Winner::Memory), ("replace", Winner::File)].into_iter().find(|(flag, _)| matches.get_flag(flag));
    let path = resolved(&paths::with_home(file)).ok().filter(|_| file != "-");
    let exported = Exported { staged: path.as_deref().and_then(git::staged), path: path.clone() };
    let workspace = workspace.memory(memory).on_terms(Terms { only_if: None, is_dry_run });
    let written = workspace.sync((file, &text), exported, winner.map(|(_, winner)| winner))?;
    path.as_deref().filter(|_| !is_dry_run).and_then(git::merge_by_clauses);
    Ok(show(&written_reply(&written, &["added", "removed"], is_dry_run)))
}

pub fn merge(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let files = MERGED.map(|name| matches.get_one::<String>(name).expect("it is required"));
    let [base, ours, theirs] = files.map(|file| read_file(file, MOST_SYNCED));
    let texts = [base?, ours?, theirs?];
    let merged = workspace.merge_exports([0, 1, 2].map(|side| (MERGED[side], &*texts[side])))?;
    replace_file(Path::new(files[1]), &mut merged.as_bytes()).map(|()| 0)
}
