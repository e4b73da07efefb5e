//! `purge` and `compact`. They are commands and no tools, so that no model can call them.

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command};

use super::{print, remark};
use crate::gate::Log;
use crate::model::text::for_terminal;
use crate::model::words::Mention;
use crate::model::{ErrorKind, Result};
use crate::project::GATE_MEMORY;
use crate::store::Scope;
use crate::workspace::{Purged, Subject, Workspace};

const SUBJECTS: [&str; 3] = ["mentioning", "pattern", "source"];

pub fn commands() -> [Command; 2] {
    let flag = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    [
        Command::new("purge")
            .about("Erase clauses for good, from the history and the caches too")
            .arg(flag("mentioning", "TERM", "All that has this term, or its words in any letter case"))
            .arg(flag("pattern", "PATTERN", "The clauses that match, as for forget"))
            .arg(flag("source", "SOURCE", "All versions of a file or folder, or what has a source label"))
            .group(ArgGroup::new("subject").args(SUBJECTS).required(true))
            .arg(flag("memory", "NAME", "Only this memory, which may be a global one (default: all of the project's)"))
            .arg(switch("yes", "Erase. Without this, only show what would go")),
        Command::new("compact")
            .about("Drop old history, and keep the snapshots")
            .arg(
                flag("before", "REVISION", "The oldest revision to keep, or a snapshot of the default memory")
                    .required(true),
            )
            .arg(switch("global", "The store of the global memories")),
    ]
}

/// Exits with 1 when it has only shown what would go.
pub fn purge(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let word = |name| matches.get_one::<String>(name).map(String::as_str);
    let subject = match SUBJECTS.map(word) {
        [Some(term), ..] => Subject::Mentioning(term),
        [_, Some(pattern), _] => Subject::Pattern(pattern),
        [.., source] => Subject::Source(source.expect("one of them is required")),
    };
    let is_confirmed = matches.get_flag("yes");
    let reports = workspace.purge(&subject, word("memory"), is_confirmed)?;
    let found = Vec::from_iter(reports.iter().filter(|report| report.has_matches()));
    let calls = purge_log(workspace, &subject, (word("memory"), !found.is_empty()), is_confirmed)?;
    found.iter().for_each(|report| print(&for_terminal(&described(report, is_confirmed))));
    reports.iter().flat_map(|report| &report.warnings).for_each(|warning| remark(&format!("Warning: {warning}")));
    let told = |report: &Purged| {
        Vec::from_iter(report.remains.iter().map(|it| format!("In the memory {}: {it}", report.memory)))
    };
    let remains = Vec::from_iter(reports.iter().flat_map(told));
    if !remains.is_empty() && (is_confirmed || found.is_empty()) {
        return Err(ErrorKind::Conflict.because(format!("The data is not all gone.\n{}", remains.join("\n"))));
    }
    remains.iter().for_each(|place| remark(&format!("Warning: {place}")));
    let has_none = found.is_empty() && calls == 0;
    print(match (has_none, is_confirmed) {
        (true, _) => "Nothing in the store matches.",
        (false, true) => "Backups, exports and saved answers are files of your own, and may still have it.",
        (false, false) => "Nothing was changed. Add --yes to erase this for good.",
    });
    Ok(u8::from(!is_confirmed && !has_none))
}

/// Returns the number of the gate's calls that mention it. Their proofs may quote any clause that has gone.
fn purge_log(
    workspace: &Workspace,
    subject: &Subject,
    (memory, has_found): (Option<&str>, bool),
    is_confirmed: bool,
) -> Result<usize> {
    let Some(log) = Log::existing(workspace.project())? else { return Ok(0) };
    let count = match subject {
        Subject::Mentioning(term) if memory.is_none_or(|name| name == GATE_MEMORY) => {
            log.purge(&Mention::of(term.trim_matches(['\'', '"'])), is_confirmed)?
        }
        _ => 0,
    };
    if has_found && is_confirmed {
        log.erase_reasons()?;
    }
    if count > 0 {
        print(&format!(
            "{} {count} of the calls in the gate's log.",
            if is_confirmed { "Erased" } else { "Would erase" }
        ));
    }
    Ok(count)
}

fn described(Purged { memory, clauses, others, examples, files, .. }: &Purged, is_done: bool) -> String {
    let verb = if is_done { "Erased" } else { "Would erase" };
    let others = if *others > 0 { ", with the comments, labels and notes that go with them" } else { "" };
    let plural = if *clauses == 1 { "" } else { "s" };
    let mut lines = vec![format!("{verb} {clauses} clause{plural} of the memory {memory} and its history{others}:")];
    lines.extend(examples.iter().map(|example| format!("    {:.300}", example.replace('\n', " "))));
    lines.extend((*clauses > examples.len() as u64).then(|| "    … and other versions of these, or more".to_owned()));
    lines.extend(files.iter().map(|file| format!("{file} is not changed, and would bring it back.")));
    lines.join("\n")
}

pub fn compact(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let scope = if matches.get_flag("global") { Scope::Global } else { Scope::Project };
    let dropped = workspace.compact(scope, matches.get_one::<String>("before").expect("it is required"))?;
    print(&format!("Dropped {dropped} revision{}.", if dropped == 1 { "" } else { "s" }));
    Ok(0)
}
