//! The `declared` toolset: predicates as typed tools, with langchain-prolog's results.

mod numbers;

use serde_json::Value;

use super::values::as_janus;
use crate::guest::{Dialect, Values};
use crate::model::{Answer, Error, ErrorKind, Result, Term, Truth, WarningCode, text};
use crate::project::{ArgumentType, DeclaredArgument, DeclaredTool, PROLOG_FILES, Roots, is_name};
use crate::tools::{Arguments, Call, Effect, Kind, Parameter, Reply, Tool};
use crate::workspace::{Answers, ProgramFile, Query, Workspace};

const MOST_SOLUTIONS: u64 = 1000;
/// Flags of the command line, which an argument's flag would clash with.
const RESERVED: [&str; 8] = ["json", "help", "dir", "root", "tools", "read_only", "max_timeout_ms", "memory_limit_mb"];

/// `taken` are the names of the other tools and commands.
pub fn tools(workspace: &Workspace, taken: &[String]) -> Result<Vec<Tool>> {
    let mut tools: Vec<Tool> = Vec::new();
    for (declared, mistake) in workspace.project().configuration.tools() {
        let same = |other: &String| other.replace('-', "_") == declared.name.replace('-', "_");
        if taken.iter().chain(tools.iter().map(|tool| &tool.name)).any(same) {
            return Err(mistake(&format!("the name {} is taken by another tool or command", declared.name)));
        }
        check_form(declared).map_err(|problem| mistake(&problem))?;
        tools.push(tool(declared.clone()));
    }
    Ok(tools)
}

/// Loads each tool's rules, so that a mistake in them stops the start and not a later call.
pub fn check_rules(workspace: &Workspace) -> Result<()> {
    for (declared, mistake) in workspace.project().configuration.tools() {
        let arity = declared.args.as_ref().map_or(Term::variable("_"), |args| Term::Number(args.len().into()));
        let indicator = |name: &String| Term::call("/", [Term::atom(name), arity]);
        let goal = declared
            .predicate
            .as_ref()
            .map_or(Term::atom("true"), |name| Term::call("current_predicate", [indicator(name)]));
        let found = solve(workspace, declared, "", Dialect { goal_data: Some(goal), ..Dialect::default() }, 1);
        let found = found.map_err(|error| if error.line.is_some() { error } else { mistake(&error.message) })?;
        if found.status != Truth::True {
            let arity = declared.args.as_ref().map(|args| format!("/{}", args.len())).unwrap_or_default();
            return Err(mistake(&format!(
                "the rules do not define {}{arity}",
                declared.predicate.as_deref().unwrap_or_default()
            )));
        }
    }
    Ok(())
}

fn check_form(declared: &DeclaredTool) -> std::result::Result<(), String> {
    let is_word = |name: &str| is_name(&name.to_lowercase().replace('-', "_"));
    let arguments: Vec<&DeclaredArgument> = declared.args.iter().flatten().map(|form| &form.0).collect();
    let mut variables: Vec<String> = arguments.iter().map(|argument| variable(&argument.name)).collect();
    variables.sort();
    variables.dedup();
    let bad = arguments.iter().find(|argument| !is_word(&argument.name) || RESERVED.contains(&&*argument.name));
    match () {
        () if !is_word(&declared.name) => {
            Err("a tool's name is a letter, then up to 63 letters, digits, _ or -".to_owned())
        }
        () if declared.rules_file.is_some() == declared.memory.is_some() => {
            Err("give exactly one of rules_file and memory".to_owned())
        }
        () if declared.args.is_some() && declared.predicate.is_none() => Err("args needs a predicate".to_owned()),
        () if variables.len() < arguments.len() => Err("two arguments have the same name".to_owned()),
        () => bad.map_or(Ok(()), |argument| Err(format!("`{}` cannot name an argument", argument.name))),
    }
}

/// As langchain-prolog names it: `first_name` gives `First_name`, and `userId` gives `Userid`.
fn variable(name: &str) -> String {
    let mut characters = name.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters.flat_map(char::to_lowercase)).collect()
}

fn parameter(argument: &DeclaredArgument) -> Parameter {
    let kind = match argument.r#type {
        None => Kind::Data,
        Some(ArgumentType::String) => Kind::Text,
        Some(ArgumentType::Integer) => Kind::Integer,
        Some(ArgumentType::Number) => Kind::Number,
        Some(ArgumentType::Boolean) => Kind::Boolean,
        Some(ArgumentType::Array) => Kind::List,
    };
    let description = match argument.description.as_str() {
        "" if !argument.required => "Leave it out to ask for it",
        given => given,
    };
    Parameter {
        required: argument.required,
        allowed: argument.values.clone(),
        is_data: true,
        ..Parameter::new(&argument.name, kind, description)
    }
}

fn tool(declared: DeclaredTool) -> Tool {
    let parameters = match &declared.args {
        Some(arguments) => arguments.iter().map(|form| parameter(&form.0)).collect(),
        None => vec![
            Parameter::text("tool_input", "A Prolog goal, or the predicate's arguments with commas between them")
                .positional()
                .optional(),
        ],
    };
    let (name, description) = (declared.name.clone(), declared.description.clone());
    Tool::new(&name, Effect::Reads, &description, parameters, move |call, arguments| run(&declared, call, arguments))
}

fn run(declared: &DeclaredTool, call: &Call, arguments: &Arguments) -> Result<Reply> {
    let found = match (&declared.args, &declared.predicate) {
        (Some(forms), Some(predicate)) => {
            let terms = Vec::from_iter(forms.iter().map(|form| argument_term(&form.0, arguments)));
            let names = Vec::from_iter(forms.iter().map(|form| &*form.0.name));
            numbers::in_any_spelling(&names, &terms, |terms| {
                let dialect = Dialect { goal_data: Some(Term::call(predicate, terms.to_vec())), ..Dialect::default() };
                solve(&call.workspace, declared, "", dialect, MOST_SOLUTIONS + 1)
            })
        }
        (_, predicate) => {
            let dialect = Dialect { predicate: predicate.clone(), ..Dialect::default() };
            solve(&call.workspace, declared, arguments.required("tool_input"), dialect, MOST_SOLUTIONS + 1)
        }
    };
    let mut found = found.map_err(|mut error| {
        // Others would show rules and facts that the model is not meant to see.
        error.partial.hints.retain(|hint| error.kind == ErrorKind::Syntax && hint.place == "goal");
        error
    })?;
    if found.status == Truth::Undefined {
        return Err(ErrorKind::Exception.because("The answer is undefined: it rests on a loop through negation."));
    }
    if found.answers.len() as u64 > MOST_SOLUTIONS {
        found.answers.pop();
        found.warnings.push(WarningCode::Cut.saying(format!(
            "Cut off: these are the first {MOST_SOLUTIONS} solutions. Give more arguments to narrow them."
        )));
    }
    let solution =
        |answer: &Answer| -> Value { answer.iter().map(|(name, value)| (name.clone(), as_janus(value))).collect() };
    let result: Value = match found.answers.iter().all(|answer| answer.is_empty()) {
        true => (found.status == Truth::True).into(),
        false => found.answers.iter().map(solution).collect(),
    };
    Ok(Reply::json_text(&result).noting(found.warnings).exit_code(u8::from(found.status == Truth::False)))
}

fn argument_term(argument: &DeclaredArgument, arguments: &Arguments) -> Term {
    let Some(value) = arguments.get(&argument.name) else {
        return Term::variable(&variable(&argument.name));
    };
    let is_number = matches!(argument.r#type, Some(ArgumentType::Integer | ArgumentType::Number));
    value
        .as_str()
        .filter(|_| is_number)
        .and_then(|digits| Term::big_integer(digits).or_else(|| Term::decimal(digits)))
        .unwrap_or_else(|| Term::from_json(value))
}

fn solve(workspace: &Workspace, declared: &DeclaredTool, goal: &str, dialect: Dialect, most: u64) -> Result<Answers> {
    let flag =
        |(name, value): (&String, &Value)| Term::call("set_prolog_flag", [Term::atom(name), Term::from_json(value)]);
    let query = Query { values: Values::Json, ..Query::new(goal).limit(most) };
    // The model cannot mend the rules, so it gets only the warnings that bear on its answer.
    let dialect = Dialect { directives: declared.flags.iter().map(flag).collect(), terse: true, ..dialect };
    match (&declared.rules_file, &declared.memory) {
        (Some(file), _) => workspace
            .answers_up_to_limit(&with_rules_file(workspace, query, file)?, &Dialect { alone: true, ..dialect }),
        (None, Some(memory)) => workspace.memory(memory).answers_up_to_limit(&query, &dialect),
        (None, None) => Err(Error::invalid("The tool has no rules.")),
    }
}

/// The file must be in the project, since `hornbox.toml` names it. It is read again at each call.
fn with_rules_file(workspace: &Workspace, query: Query, path: &str) -> Result<Query> {
    let project = &workspace.project().home.folder;
    let file = Roots::only(project, project)?.read(path.as_ref(), PROLOG_FILES)?;
    Ok(Query {
        program: Some(text::decode(&file.label, &file.bytes)?),
        program_file: Some(ProgramFile { path: file.path, label: file.label, is_confined: true }),
        ..query
    })
}
