//! `hornbox import`: reads a `.zpm` folder, and never writes to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};

use crate::guest::Step;
use crate::model::text;
use crate::model::{ErrorKind, Result};
use crate::project::{DEFAULT_MEMORY, LOADED_BYTES, is_name};
use crate::store::{Mode, Scope};
use crate::workspace::Workspace;

const SNAPSHOT_HEADER: &str = "%% zpm snapshot ";

#[derive(Default, Serialize)]
pub struct Report {
    pub memories: Vec<Imported>,
    pub skipped: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Imported {
    pub name: String,
    pub added: u64,
    pub snapshots: Vec<String>,
    pub mounted: bool,
}

#[derive(Deserialize)]
struct Manifest {
    mounts: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    scope: String,
    mode: String,
}

#[derive(Deserialize)]
struct Record {
    op: String,
    clause: String,
}

/// One memory's files.
#[derive(Default)]
struct Files {
    sources: Vec<Step>,
    /// By the time in their headers.
    snapshots: BTreeMap<(u64, String), Step>,
    journal: Vec<Step>,
}

pub fn import(workspace: &Workspace, path: &Path) -> Result<Report> {
    let path = if path.join(".zpm").is_dir() { path.join(".zpm") } else { path.to_owned() };
    let zpm = open(&path).filter(|folder| folder.is_dir("kb") || folder.is_dir("data")).ok_or_else(|| {
        ErrorKind::NotFound.because(format!("{} is not a .zpm folder: it has no kb or data.", path.display()))
    })?;
    let mut report = Report::default();
    let manifest = read(&zpm, "mounts.json", &mut report).and_then(|text| {
        let parsed = serde_json::from_str::<Manifest>(&text);
        parsed.inspect_err(|error| report.skipped.push(format!("mounts.json: {error}; every memory is mounted"))).ok()
    });

    let mut memories = BTreeMap::from([(DEFAULT_MEMORY.to_owned(), Scope::Project)]);
    let folders = names_in(&zpm, "kb").into_iter().filter(|name| zpm.is_dir(format!("kb/{name}")));
    memories.extend(folders.map(|name| (name, Scope::Project)));
    let entries = manifest.as_ref().map_or(&[][..], |manifest| &manifest.mounts);
    let named = entries.iter().filter(|entry| entry.name != DEFAULT_MEMORY);
    memories.extend(named.map(|entry| (entry.name.clone(), Scope::from_word(&entry.scope))));

    // The manifest's own paths are not followed: it may have come with a cloned repository.
    let global = global_folder().and_then(|folder| open(&folder));
    for (name, scope) in memories {
        let base = if scope == Scope::Global { global.as_ref() } else { Some(&zpm) };
        let is_there = |base: &&Dir| is_name(&name) && (name == DEFAULT_MEMORY || base.is_dir(format!("kb/{name}")));
        let Some(base) = base.filter(is_there) else {
            report.skipped.push(format!("memory {name}: its folder is missing, or its name is not valid"));
            continue;
        };
        let entry = entries.iter().find(|entry| entry.name == name);
        let mode = match (entry, &manifest) {
            (Some(entry), _) => Some(Mode::from_word(&entry.mode)),
            (None, Some(_)) if name != DEFAULT_MEMORY => None,
            (None, _) => Some(Mode::ReadWrite),
        };
        let files = gather(base, &name, &mut report);
        if let Err(error) = import_memory(workspace, &name, scope, mode, &files, &mut report) {
            if error.kind == ErrorKind::Storage {
                return Err(error);
            }
            report.skipped.push(format!("memory {name}: {error}"));
        }
    }
    Ok(report)
}

fn open(path: &Path) -> Option<Dir> {
    Dir::open_ambient_dir(path, cap_std::ambient_authority()).ok()
}

fn global_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from);
    Some(chosen.or_else(|| Some(dirs::home_dir()?.join(".local/share")))?.join("zpm"))
}

fn names_in(base: &Dir, folder: &str) -> Vec<String> {
    let entries = base.read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

fn read_bytes(base: &Dir, path: &str, report: &mut Report) -> Option<Vec<u8>> {
    base.symlink_metadata(path).ok()?;
    let bytes = base.metadata(path).and_then(|metadata| match metadata.is_file() && metadata.len() <= LOADED_BYTES {
        true => base.read(path),
        false => Err(std::io::Error::other("it is not a plain file of at most 64 MiB")),
    });
    bytes.inspect_err(|error| report.skipped.push(format!("{path}: {error}"))).ok()
}

fn read(base: &Dir, path: &str, report: &mut Report) -> Option<String> {
    let text = text::decode(path, &read_bytes(base, path, report)?);
    text.inspect_err(|error| report.skipped.push(error.to_string())).ok()
}

fn gather(base: &Dir, name: &str, report: &mut Report) -> Files {
    let own = format!("kb/{name}");
    let (folders, journals) = match name {
        DEFAULT_MEMORY => (vec![&own, "kb"], vec![format!("{own}/journal.wal"), "data/journal.wal".to_owned()]),
        _ => (vec![&*own], vec![format!("{own}/journal.wal")]),
    };
    let mut files = Files::default();
    for folder in folders {
        for file in names_in(base, folder) {
            let place = format!("{folder}/{file}");
            let Some((stem, text)) =
                file.strip_suffix(".pl").and_then(|stem| Some((stem, read(base, &place, report)?)))
            else {
                continue;
            };
            let time = text.strip_prefix(SNAPSHOT_HEADER).and_then(|rest| rest.lines().next()?.trim().parse().ok());
            let step = |op: &str| Step { op: op.to_owned(), text, place };
            match time {
                Some(time) => drop(files.snapshots.insert((time, stem.to_owned()), step("snapshot"))),
                None => files.sources.push(step("source")),
            }
        }
    }
    for journal in journals {
        let bytes = read_bytes(base, &journal, report).unwrap_or_default();
        let lines = (1..).zip(bytes.split(|&byte| byte == b'\n')).filter(|(_, line)| !line.trim_ascii().is_empty());
        for (number, line) in lines {
            let place = format!("{journal}:{number}");
            match serde_json::from_slice::<Record>(line) {
                Ok(Record { op, clause }) if ["assert", "retract", "retractall"].contains(&&*op) => {
                    files.journal.push(Step { op, text: clause, place });
                }
                _ => report.skipped.push(format!("{place}: not a journal record")),
            }
        }
    }
    files
}

/// `mode` is `None` for a memory that ZPM has unmounted.
fn import_memory(
    workspace: &Workspace,
    name: &str,
    scope: Scope,
    mode: Option<Mode>,
    files: &Files,
    report: &mut Report,
) -> Result<()> {
    let memory = workspace.memory(name);
    let with = |snapshot: Option<&Step>, journal: &[Step]| -> Vec<Step> {
        files.sources.iter().chain(snapshot).chain(journal).cloned().collect()
    };
    let present = with(files.snapshots.values().next_back(), &files.journal);
    let content = serde_json::json!((&present, files.snapshots.values().collect::<Vec<_>>())).to_string();
    let detail = format!("zpm {:08x}", crc32fast::hash(content.as_bytes()));

    let before = memory.addressed().ok().map(|mount| mount.mode);
    if name != DEFAULT_MEMORY
        && !workspace.memories()?.iter().any(|known| known.name == name && (known.scope == scope || known.mounted))
    {
        workspace.create_memory(name, scope)?;
    }
    workspace.mount(name, Some(Mode::ReadWrite), Some(scope).filter(|_| name != DEFAULT_MEMORY))?;
    let mut imported = Imported { name: name.to_owned(), added: 0, snapshots: Vec::new(), mounted: mode.is_some() };
    let mut is_new = true;
    let mut store = || -> Result<()> {
        let recovered = memory.recover(&present)?;
        report.skipped.extend(recovered.skipped.iter().cloned());
        is_new = !memory.has_imported(&detail)?;
        if !is_new {
            return Ok(());
        }
        for ((_, title), snapshot) in &files.snapshots {
            let earlier = memory.recover(&with(Some(snapshot), &[]))?;
            let unseen =
                earlier.skipped.iter().filter(|line| !report.skipped.contains(line)).cloned().collect::<Vec<_>>();
            report.skipped.extend(unseen);
            memory.store_recovered("zpm import", &format!("zpm snapshot {title}"), &earlier)?;
            let title = if title.parse::<u64>().is_ok() { format!("{title}.pl") } else { title.clone() };
            memory.snapshot(&title)?;
            imported.snapshots.push(title);
        }
        let written = memory.store_recovered("zpm import", &detail, &recovered)?;
        imported.added = written.added;
        report.warnings.extend(written.warnings.into_iter().map(|warning| warning.message));
        Ok(())
    };
    let stored = store();
    match if is_new { mode } else { before } {
        Some(mode) => workspace.mount(name, Some(mode), None)?,
        None => workspace.unmount(name)?,
    }
    stored?;
    report.memories.push(imported);
    Ok(())
}
