//! `hornbox repl`: a Prolog toplevel, with short commands for the other tools.

mod editing;
mod ending;
mod interrupts;

use std::io::{self, IsTerminal, Write};

use clap::{Arg, ArgMatches, Command};
use console::{Key, Term};
use editing::Lines;
use interrupts::Interrupts;
use serde_json::Map;

use super::tool_commands::show;
use super::{interview, print, remark};
use crate::guest::Values;
use crate::model::text::for_terminal;
use crate::model::{Error, ErrorKind, Result};
use crate::project::DEFAULT_MEMORY;
use crate::tools::{Call, Reply, Tool, Toolsets, bindings, ended_line};
use crate::workspace::{Query, Workspace};

/// A command, the tool and the argument that its text goes to, and its help.
const COMMANDS: [(&str, &str, &str, &str); 11] = [
    ("why", "explain", "goal", "[GOAL]     why a goal holds, or why not; the last one unless given"),
    ("decide", "decide", "goal", "[GOAL]     yes, no or open, after asking for the missing facts"),
    ("remember", "remember", "clauses", "CLAUSES.   store facts and rules"),
    ("forget", "forget", "pattern", "PATTERN    remove the clauses that match"),
    ("load", "load", "path", "PATH       store a Prolog file, a folder or a table"),
    ("schema", "schema", "predicate", "[NAME]     list the predicates, or the clauses of one"),
    ("history", "history", "since", "[REVISION] list the revisions"),
    ("check", "check", "", "           look for mistakes in the rules"),
    ("memory", "", "", "NAME       go to another memory"),
    ("help", "", "", "           this list"),
    ("quit", "", "", "           leave, as Ctrl-D does"),
];
const KEYS: &str = "A goal ends in a full stop, and may have several lines. After an answer, ; gives the next and Enter \
                    stops.\nTab completes a predicate or a column. Ctrl-C stops a goal.";

pub fn command() -> Command {
    Command::new("repl")
        .about("Ask goals one after another, as at Prolog's own prompt")
        .arg(Arg::new("memory").long("memory").default_value(DEFAULT_MEMORY).help("A mounted memory"))
}

struct Toplevel {
    workspace: Workspace,
    tools: Vec<Tool>,
    lines: Lines,
    interrupts: Interrupts,
    last_goal: String,
}

pub fn run(workspace: &Workspace, matches: &ArgMatches) -> Result<u8> {
    let workspace = workspace.memory(matches.get_one::<String>("memory").expect("it has a default"));
    workspace.addressed()?;
    let (tools, interrupts) = (Toolsets::parse("core")?.built_in(), Interrupts::listen());
    let mut toplevel =
        Toplevel { lines: Lines::new(&workspace)?, workspace, tools, interrupts, last_goal: String::new() };
    if io::stdin().is_terminal() {
        let project = workspace_place(&toplevel.workspace);
        remark(&format!("Hornbox {}, on {project}. :help lists the commands.", env!("CARGO_PKG_VERSION")));
    }
    while let Some(input) = toplevel.lines.next_input(&toplevel.workspace)? {
        let outcome = match command_in(&input) {
            Some(("quit", _)) => break,
            // The rest of a script would go to the wrong memory.
            Some(("memory", text)) if !io::stdin().is_terminal() => Ok(toplevel.obey("memory", text)?),
            Some((name, text)) => toplevel.obey(name, text),
            None if input.trim() == "halt." => break,
            None => toplevel.solve(input.trim()),
        };
        outcome.unwrap_or_else(|error| _ = show(&Reply::from_error(error)));
    }
    Ok(0)
}

fn workspace_place(workspace: &Workspace) -> String {
    let home = &workspace.project().home;
    home.shared().map_or_else(|| home.folder.display().to_string(), |_| home.place())
}

/// The name of a command, and its text.
fn command_in(input: &str) -> Option<(&str, &str)> {
    let input = input.trim().strip_prefix(':').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let (name, text) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
    Some((name.trim_end_matches('.'), text.trim()))
}

impl Toplevel {
    /// A handle whose calls the next Ctrl-C stops.
    fn stoppable(&self) -> Workspace {
        self.workspace.observed(self.interrupts.next(), None)
    }

    fn solve(&mut self, goal: &str) -> Result<()> {
        goal.clone_into(&mut self.last_goal);
        let is_asked = io::stdin().is_terminal() && io::stdout().is_terminal();
        if !is_asked {
            return self.call("query", "goal", goal);
        }
        let query = Query { values: Values::Toplevel, ..Query::new(goal).limit(1) };
        let query = query.timeout(self.workspace.project().limits.longest_time);
        let mut page = self.stoppable().query(&query)?;
        loop {
            Reply::structured(&page).remarks.iter().for_each(|text| remark(text));
            let answer = page.answers.first().map_or("false".to_owned(), bindings);
            let _ = write!(io::stdout(), "{}", for_terminal(&(ended_line(&page.output) + &answer)));
            let Some(cursor) = page.cursor.filter(|_| wants_more()) else { break };
            print(";");
            page = self.stoppable().next_page_with(&cursor, &query)?;
        }
        print(".");
        Ok(())
    }

    fn obey(&mut self, name: &str, text: &str) -> Result<()> {
        // Out of habit, a name or a path may get a full stop or quotes too.
        let word = text.trim_end_matches('.').trim_matches(['\'', '"']);
        match COMMANDS.iter().find(|(known, ..)| *known == name) {
            Some(("help", ..)) => {
                print(KEYS);
                COMMANDS.iter().for_each(|(name, .., help)| print(&format!("  :{name:9}{help}")));
            }
            Some(("memory", ..)) => {
                let other = self.workspace.memory(if word.is_empty() { DEFAULT_MEMORY } else { word });
                self.workspace = other.addressed().map(|_| other)?;
            }
            Some((_, tool, "goal", _)) => {
                if !text.is_empty() {
                    text.clone_into(&mut self.last_goal);
                }
                self.call(tool, "goal", &self.last_goal.clone())?;
            }
            Some((_, tool, argument @ ("clauses" | "pattern"), _)) => self.call(tool, argument, text)?,
            Some((_, tool, argument, _)) => self.call(tool, argument, if word.is_empty() { text } else { word })?,
            None => {
                return Err(ErrorKind::NotFound.because(format!("There is no :{name:.40}. :help lists the commands.")));
            }
        }
        Ok(())
    }

    fn call(&mut self, tool: &str, argument: &str, text: &str) -> Result<()> {
        if argument.is_empty() && !text.is_empty() {
            return Err(Error::invalid(format!(":{tool} takes nothing after it.")));
        }
        let tool = self.tools.iter().find(|known| known.name == tool).expect("it is of the core");
        let arguments = Map::from_iter((!text.is_empty()).then(|| (argument.to_owned(), text.into())));
        let call = Call {
            workspace: self.stoppable(),
            on_command_line: true,
            for_terminal: true,
            has_view: false,
            file: None,
        };
        show(&match &*tool.name {
            "decide" => tool.call_with(&call, arguments, |call, arguments| {
                interview::ask_with(call, arguments, |question| self.lines.answer_to(question))
            }),
            _ => tool.call(&call, arguments),
        });
        Ok(())
    }
}

/// With the keys of SWI-Prolog's own toplevel.
fn wants_more() -> bool {
    let mut terminal = Term::stdout();
    let _ = io::stdout().flush().and_then(|()| terminal.write_all(b" "));
    matches!(terminal.read_key_raw(), Ok(Key::Char(';' | ' ' | 'n' | 'r') | Key::Tab))
}
