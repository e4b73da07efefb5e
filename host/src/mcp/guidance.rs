//! Instructions and prompts, written for the tools that are switched on.

use crate::model::{Error, ErrorKind, Result};
use crate::tools::Tool;
use crate::tools::manual::PROMPTS;
use crate::workspace::Workspace;

const INTRODUCTION: &str = "Hornbox is full SWI-Prolog in a sandbox. Use it for logic, search, constraints and exact arithmetic instead of guessing.";

/// Each applies when the tool that it starts with is listed.
const HOW_TO: [(&str, &str); 5] = [
    (
        "query",
        "- query(goal, program): put facts, rules and directives in `program`, and one goal in `goal`.
- Variables start with a capital; names that start with _ are left out of answers. Quote 'Other Text'.
- For #= and label/1, start the program with `:- use_module(library(clpfd)).` For left recursion or cycles, add `:- table name/arity.`
- status false means there is no proof. A typo or a limit is an error, whose message says what to do.
- If a reply has `hints`, read them before you trust it: each names a likely mistake, and its `fix` is the corrected text.
- When `more` is true, send `cursor` alone for the next page.",
    ),
    (
        "remember",
        "- Queries change nothing. `remember` and `load` store clauses for good; call `schema` first, and reuse its names.
- `load` takes spreadsheets and databases too. Ask a table by column name: staff{id: Id, city: 'York'}.
- With a table or `:- decimals(exact).`, decimals are exact: use rounded(Expr, 2, R) for money. Compare dates as D @< '2026-03-31', and skip empty cells with \\+ missing(D).
- Use date_plus(D, months(3), Last), date_difference(Born, Day, years(Age)) and today(D). `load` with `decides` reads a sheet of rules.
- `explain` says why a goal holds, or why not. `check` finds broken rules.
- Where facts may be missing, declare them, as in `:- askable(income(+, -)).`, and call `decide`: `query` takes a missing fact as false.
- While its outcome is open, put the first of `ask` to the user, add the answer as a fact or as known_false(Goal), and decide again.
- Before you change a rule, `diff` with a goal and the proposal shows which answers flip, in all cases too for a goal such as eligible(anyone), and `test` runs the stored tests.
- `:- columns(age(person:text, years:integer)).` and `:- key(age(person)).` guard later writes. So does `:- enforce(integrity).`, with rules for integrity_violation/1.",
    ),
    ("find_root_causes", "- Record what you see with assert_dependency and assert_error, then call find_root_causes."),
    (
        "query_start",
        "- Store clauses with knowledge_base_assert; symbols_list shows what is there.
- Open a goal with query_start, call query_next for each solution, and end with query_close.",
    ),
    (
        "query_logic",
        "- Store with remember_fact and define_rule; get_knowledge_schema shows what is there.
- Ask with query_logic, get a proof with explain_why, and check with verify_consistency.",
    ),
];

pub fn instructions(tools: &[Tool]) -> String {
    let applying = HOW_TO.iter().filter(|(name, _)| tools.iter().any(|tool| tool.name == *name));
    match Vec::from_iter(applying.map(|(_, lines)| *lines)) {
        lines if lines.is_empty() => {
            let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
            format!(
                "These tools answer from fixed logical rules: {}. Leave an argument out to ask for its values.",
                names.join(", ")
            )
        }
        lines => format!("{INTRODUCTION}\n{}", lines.join("\n")),
    }
}

/// With only declared tools, a model is not meant to see the memories.
pub fn shows_memories(tools: &[Tool]) -> bool {
    HOW_TO.iter().any(|(name, _)| tools.iter().any(|tool| tool.name == *name))
}

pub fn prompt(
    workspace: &Workspace,
    tools: &[Tool],
    name: &str,
    given: &serde_json::Map<String, serde_json::Value>,
) -> Result<String> {
    let prompt = PROMPTS.iter().find(|prompt| prompt.name == name || prompt.alias == Some(name));
    let prompt = prompt.ok_or_else(|| ErrorKind::NotFound.because(format!("There is no prompt `{name:.60}`.")))?;
    let argument = match prompt
        .argument
        .map(|(name, required)| (name, required, given.get(name).and_then(|value| value.as_str())))
    {
        Some((name, true, None)) => return Err(Error::invalid(format!("This prompt needs the argument `{name}`."))),
        found => found.and_then(|(.., value)| value).unwrap_or("ask me for it."),
    };
    let mut text = String::new();
    // In one pass, so that braces in a user's text stay text.
    for piece in prompt.template.split(['{', '}']) {
        match piece {
            "argument" => text += argument,
            "tools" => text += &instructions(tools),
            "schema" if shows_memories(tools) => text += &schema_summary(workspace),
            "schema" => {}
            literal => text += literal,
        }
    }
    Ok(text)
}

fn schema_summary(workspace: &Workspace) -> String {
    match workspace.schema(None, None) {
        Ok(schema) => format!("The default memory now holds:\n{}", crate::tools::printed_schema(&schema).trim_end()),
        Err(error) => format!("The default memory cannot be read: {error}"),
    }
}
