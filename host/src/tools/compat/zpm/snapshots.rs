//! ZPM's tools for snapshots and memories.

use super::{because, reworded, text, tool, unaddressed};
use crate::model::{Error, ErrorKind, Result};
use crate::project::{DEFAULT_MEMORY, is_name};
use crate::store::{Mode, Scope};
use crate::tools::{Arguments, Effect, Parameter, Reply, Tool};

/// A number would mean a revision, so such a name keeps ZPM's suffix.
fn stored_name(given: &str) -> String {
    let name = given.strip_suffix(".pl").unwrap_or(given);
    if name.trim().parse::<u64>().is_ok() { format!("{name}.pl") } else { name.to_owned() }
}

fn file_name(stored: &str) -> String {
    format!("{}.pl", stored.strip_suffix(".pl").unwrap_or(stored))
}

fn scope(arguments: &Arguments) -> Result<Option<Scope>> {
    match arguments.text("scope") {
        Some(word) if !["project", "global"].contains(&word) => Err(Error::invalid(format!("Invalid scope: {word}"))),
        word => Ok(word.map(Scope::from_word)),
    }
}

pub fn tools() -> Vec<Tool> {
    let snapshot = || [text("name", "The snapshot's name")];
    let name = || text("name", "The memory's name");
    let scoped = || Parameter::text("scope", "project (default) or global");
    vec![
        tool("save_snapshot", Effect::Adds, "Name the memory's present state.", snapshot(), |memory, arguments| {
            let name = arguments.required("name");
            memory.snapshot(&stored_name(name)).map_err(because("ExecutionFailed".to_owned()))?;
            Ok(Reply::plain(&format!("Snapshot '{name}' saved successfully.")))
        }),
        tool(
            "restore_snapshot",
            Effect::Removes,
            "Return the memory to a snapshot.",
            snapshot(),
            |memory, arguments| {
                let name = arguments.required("name");
                memory.restore(&stored_name(name)).map_err(because("ExecutionFailed".to_owned()))?;
                Ok(Reply::plain(&format!("Snapshot '{name}' restored successfully.")))
            },
        ),
        tool("list_snapshots", Effect::Reads, "List the memory's snapshots.", [], |memory, _| {
            let names: Vec<String> =
                memory.snapshots()?.iter().rev().map(|snapshot| file_name(&snapshot.name)).collect();
            Ok(Reply::plain(&format!("Snapshots: [{}]", names.join(", "))))
        }),
        unaddressed(
            "get_persistence_status",
            Effect::Reads,
            "Say where the store is, and its latest snapshot.",
            [],
            |workspace, _| {
                let latest =
                    workspace.snapshots()?.first().map_or("none".to_owned(), |snapshot| file_name(&snapshot.name));
                let place = std::path::PathBuf::from(workspace.project().home.place());
                let size = place.metadata().map_or(0, |metadata| metadata.len());
                let folder = place.parent().filter(|_| workspace.project().home.shared().is_none()).unwrap_or(&place);
                let status = if workspace.addressed()?.mode == Mode::ReadWrite { "active" } else { "disabled" };
                Ok(Reply::plain(&format!(
                    "status: {status}\ndir: {}\nlast_snapshot: {latest}\njournal_size: {size} bytes",
                    folder.display()
                )))
            },
        ),
        unaddressed(
            "create_memory",
            Effect::Adds,
            "Create a named memory, and mount it.",
            [name(), scoped()],
            |workspace, arguments| {
                let name = arguments.required("name");
                if !is_name(name) {
                    return Err(Error::invalid(format!("Invalid memory name: {name}")));
                }
                let created = workspace.create_memory(name, scope(arguments)?.unwrap_or(Scope::Project));
                created.map_err(|error| {
                    reworded(error, ErrorKind::InvalidArgument, &format!("Memory already exists: {name}"))
                })?;
                Ok(Reply::plain(&format!("Memory created: {name}")))
            },
        ),
        unaddressed(
            "mount_memory",
            Effect::Adds,
            "Mount a memory, or change its mode.",
            [name(), Parameter::text("mode", "rw (default) or ro"), scoped()],
            |workspace, arguments| {
                let name = arguments.required("name");
                workspace.mount(name, arguments.text("mode").map(Mode::from_word), scope(arguments)?).map_err(
                    |error| match error.kind {
                        ErrorKind::NotFound => error.kind.because(format!("Memory directory not found: {name}")),
                        _ => because(format!("Failed to mount memory: {name}"))(error),
                    },
                )?;
                Ok(Reply::plain(&format!(
                    "Memory mounted: {name} ({})",
                    workspace.memory(name).addressed()?.mode.word()
                )))
            },
        ),
        unaddressed(
            "unmount_memory",
            Effect::Adds,
            "Put a memory out of reach. Its clauses stay.",
            [name()],
            |workspace, arguments| {
                let name = arguments.required("name");
                if name == DEFAULT_MEMORY {
                    return Err(Error::invalid("Cannot unmount the default memory"));
                }
                workspace
                    .unmount(name)
                    .map_err(|error| reworded(error, ErrorKind::NotFound, &format!("Memory not mounted: {name}")))?;
                Ok(Reply::plain(&format!("Memory unmounted: {name}")))
            },
        ),
        unaddressed("list_memories", Effect::Reads, "List the mounted memories.", [], |workspace, _| {
            let mounted = workspace.memories()?.into_iter().filter(|memory| memory.mounted);
            let listed: Vec<String> = mounted
                .map(|it| format!("{} (scope={}, mode={}, mounted=true)", it.name, it.scope.word(), it.mode.word()))
                .collect();
            Ok(Reply::plain(&listed.join(", ")))
        }),
    ]
}
