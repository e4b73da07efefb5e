//! Reading the toplevel's input: several lines, history and completion.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::COMMANDS;
use super::ending::{is_blank, is_whole};
use crate::model::text::for_terminal;
use crate::model::{ErrorKind, Result};
use crate::project::DEFAULT_MEMORY;
use crate::sandbox::cache;
use crate::workspace::{Query, Workspace};

const KEPT_INPUTS: usize = 1000;
/// Gives each `Name` that starts with `Start`, among the predicates that need no loading or can be autoloaded.
const LIBRARY_NAMES: &str = "findall(Name, ( ( current_predicate(system:Name/_) ; '$in_library'(Name, _, _) ), \
                             start(Start), sub_atom(Name, 0, _, _, Start) ), _All), sort(_All, Names)";

pub struct Lines {
    editor: Editor<Typing, FileHistory>,
    /// In the cache, where a purge reaches it.
    history: Option<PathBuf>,
}

impl Lines {
    pub fn new(workspace: &Workspace) -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(KEPT_INPUTS);
        let mut editor = Editor::with_config(config.map_err(unreadable)?.build()).map_err(unreadable)?;
        let name = format!("{}.history", workspace.project().home.cache_name());
        let history = cache::created_folder().ok().map(|folder| folder.join(name));
        // There is none at first.
        let _ = history.as_ref().map(|file| editor.load_history(file));
        Ok(Self { editor, history })
    }

    /// `None` at the end of the input.
    pub fn next_input(&mut self, workspace: &Workspace) -> Result<Option<String>> {
        if !std::io::stdin().is_terminal() {
            return next_piped();
        }
        let memory = Some(workspace.memory_name()).filter(|name| *name != DEFAULT_MEMORY);
        let prompt = memory.map_or("?- ".to_owned(), |name| format!("{name} ?- "));
        self.editor.set_helper(Some(Typing(workspace.clone())));
        loop {
            match self.editor.readline(&prompt) {
                Ok(input) if is_blank(&input) => {}
                Ok(input) => {
                    // A purge has deleted the file, and what it held must not be written again.
                    if self.history.as_ref().is_some_and(|file| !file.exists()) {
                        let _ = self.editor.clear_history();
                    }
                    // Losing the history is no reason to lose the goal.
                    let _ = self.editor.add_history_entry(input.trim());
                    let _ = self.history.as_ref().map(|file| self.editor.append_history(file));
                    return Ok(Some(input));
                }
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => return Err(unreadable(error)),
            }
        }
    }

    /// One plain line. `None` ends the questions.
    pub fn answer_to(&mut self, question: &str) -> Option<String> {
        self.editor.set_helper(None);
        self.editor.readline(question).ok()
    }
}

fn unreadable(error: ReadlineError) -> crate::model::Error {
    ErrorKind::Exception.because(format!("Cannot read from the terminal: {error}."))
}

struct Typing(Workspace);

impl Helper for Typing {}
impl Highlighter for Typing {}

impl Hinter for Typing {
    type Hint = String;
}

impl Validator for Typing {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_whole(context.input()) { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

/// The editor would drop an input that the end of a pipe cuts short.
fn next_piped() -> Result<Option<String>> {
    let mut input = String::new();
    for line in std::io::stdin().lines() {
        input += &line.map_err(|error| unreadable(error.into()))?;
        if is_blank(&input) {
            input.clear();
        } else if is_whole(&input) {
            break;
        } else {
            input.push('\n');
        }
    }
    Ok(Some(input).filter(|input| !input.is_empty()))
}

fn word_at_end(text: &str) -> &str {
    &text[text.trim_end_matches(|character: char| character.is_alphanumeric() || character == '_').len()..]
}

impl Typing {
    /// The columns inside `table{`, and elsewhere the memory's predicates or, if none fits, the library's.
    fn names(&self, before: &str, start: &str) -> Result<BTreeSet<String>> {
        let fitting =
            |names: Vec<String>| BTreeSet::from_iter(names.into_iter().filter(|name| name.starts_with(start)));
        if before.trim_start() == ":" {
            return Ok(fitting(COMMANDS.iter().map(|(name, ..)| format!("{name} ")).collect()));
        }
        let predicates = self.0.predicates(0)?;
        if let Some((outside, _)) = before.rsplit_once('{').filter(|(_, inside)| !inside.contains('}')) {
            let tables = predicates.iter().filter(|predicate| predicate.name == word_at_end(outside));
            return Ok(fitting(tables.flat_map(|table| &table.columns).map(|it| format!("{}: ", it.name)).collect()));
        }
        let own = fitting(predicates.into_iter().map(|predicate| predicate.name).collect());
        if !own.is_empty() || !start.starts_with(|first: char| first.is_ascii_lowercase()) || !start.is_ascii() {
            return Ok(own);
        }
        let found = self.0.query(&Query::new(LIBRARY_NAMES).program(format!("start({start}).")).json_values())?;
        let names = found.answers.iter().filter_map(|answer| answer.get("Names")?.as_array()).flatten();
        Ok(names.filter_map(|name| name.as_str()).map(str::to_owned).collect())
    }
}

impl Completer for Typing {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, context: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        if line[..position].starts_with(":load ") {
            return FilenameCompleter::new().complete(line, position, context);
        }
        let word = word_at_end(&line[..position]);
        let start = position - word.len();
        // A memory that cannot be read says so at the next goal.
        let names = self.names(&line[..start], word).unwrap_or_default().into_iter().map(|name| for_terminal(&name));
        Ok((start, names.map(|name| Pair { display: name.to_string(), replacement: name.to_string() }).collect()))
    }
}
