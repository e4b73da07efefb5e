//! The `memories` tool.

use serde_json::json;

use crate::model::{Error, Result};
use crate::store::{Mode, Scope};
use crate::tools::{Arguments, Call, Effect, Kind, Parameter, Reply, Tool};

pub fn tool() -> Tool {
    let parameters = [
        Parameter::new("action", Kind::OneOf(&["list", "create", "mount", "unmount"]), "Default: list")
            .positional()
            .optional(),
        Parameter::text("name", "Lower-case, such as project_notes").positional().optional(),
        Parameter::new("mode", Kind::OneOf(&["rw", "ro"]), "Read-write (default) or read-only"),
        Parameter::new(
            "scope",
            Kind::OneOf(&["project", "global"]),
            "A global memory can be mounted by all of this user's projects",
        ),
    ];
    let description =
        "List, create, mount or unmount named memories. Goals and rules reach a mounted one as name:Goal.";
    Tool::new("memories", Effect::Adds, description, parameters, run)
}

fn run(call: &Call, arguments: &Arguments) -> Result<Reply> {
    let workspace = &call.workspace;
    let mode = arguments.text("mode").map(Mode::from_word);
    let scope = arguments.text("scope").map(Scope::from_word);
    match (arguments.text("action").unwrap_or("list"), arguments.text("name")) {
        ("list", _) => {}
        (action, None) => return Err(Error::invalid(format!("To {action} a memory, give its `name`."))),
        ("create", Some(name)) => {
            workspace.create_memory(name, scope.unwrap_or(Scope::Project))?;
            workspace.mount(name, mode, None)?;
        }
        ("mount", Some(name)) => workspace.mount(name, mode, scope)?,
        (_, Some(name)) => workspace.unmount(name)?,
    }
    let memories = workspace.memories()?;
    let width = memories.iter().map(|memory| memory.name.len()).max().unwrap_or_default();
    let lines = memories.iter().map(|memory| {
        let state = if memory.mounted { memory.mode.word() } else { "unmounted" };
        format!("{:width$}  {:7}  {state:9}  {}\n", memory.name, memory.scope.word(), memory.path.display())
    });
    Ok(Reply::ok(&json!({"memories": memories})).printed(lines.collect()))
}
