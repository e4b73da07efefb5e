//! Commands that run other commands.

use super::options::{Parsed, is_among, parsed};
use super::words::{BELOW, Field, ITEM, UNKNOWN};
use super::{Input, Walk, is_file};
use crate::gate::call::{Command, Word};
use crate::gate::files::{Access, Depth};

const SHELLS: &str = "sh bash zsh dash ksh ash mksh csh tcsh fish";
const INTERPRETERS: &str = "python python3 py node ruby";
/// Each with its options that take a value, and the number of operands before the command.
const WRAPPERS: [(&str, &str, usize); 17] = [
    ("sudo doas", "u g h p C D R T r t U user group host prompt chdir chroot role type", 0),
    ("env", "u C S P unset chdir split-string", 0),
    ("nice ionice", "n c p adjustment class classdata", 0),
    ("nohup setsid builtin command unbuffer caffeinate busybox fakeroot chronic noglob pkexec", "", 0),
    ("exec", "a", 0),
    ("time", "f o format output", 0),
    ("timeout", "s k signal kill-after", 1),
    ("stdbuf", "i o e input output error", 0),
    ("chroot taskset chrt", "userspec groups", 1),
    ("flock", "w E c timeout command", 1),
    ("strace ltrace", "e o p s u E P a", 0),
    ("sshpass", "p f d P", 0),
    ("xvfb-run", "n s f e server-args", 0),
    ("unshare nsenter", "t S G target", 0),
    ("npx bunx uvx", "p c package call from with", 0),
    ("su runuser", "c s u g G command shell user", 0),
    ("script sg", "c command", 1),
];
/// A program, and its subcommands that run the rest of the line.
const RUNNERS: [(&str, &str); 2] = [("uv poetry pipenv pdm hatch pixi", "run"), ("npm pnpm yarn bundle", "exec dlx")];
const SSH_OPTIONS: &str = "B b c D E e F I i J L l m O o p Q R S W w";
const XARGS_OPTIONS: &str = "a d E I J L n P s R S arg-file delimiter max-args max-procs max-chars";
const FIND_ACTIONS: &str = "-exec -execdir -ok -okdir";

impl Walk<'_> {
    pub(super) fn run(&mut self, fields: &[Field], input: &Input) {
        let Some((first, arguments)) = fields.split_first() else { return };
        let base = first.text.rsplit('/').next().unwrap_or_default();
        let name = Field::of(base.strip_suffix(".exe").unwrap_or(base));
        let Some(name) = name.known().filter(|_| !first.splits) else { return self.effects.add_anything() };
        let name = &if cfg!(target_os = "linux") { name.to_owned() } else { name.to_lowercase() };
        let (words, before) = (arguments.iter().map(Field::word).collect(), std::mem::take(&mut self.effects.writes));
        self.operands(name, arguments, input);
        let writes = std::mem::replace(&mut self.effects.writes, before);
        self.effects.add(Access::Write, writes.clone());
        self.effects.add_command(Command { program: Word::Known(name.clone()), arguments: words, writes });
        self.nested(|walk| walk.inner_commands(name, arguments, input));
    }

    fn inner_commands(&mut self, name: &str, arguments: &[Field], input: &Input) {
        let plain = parsed(arguments, "", true);
        match name {
            "cd" | "pushd" => {
                let target = plain.operands.first().map_or(self.home.as_deref().filter(|_| name == "cd"), Field::known);
                self.change_folder(
                    target.filter(|it| *it != "-" && !it.starts_with('+')).map(str::to_owned).as_deref(),
                );
            }
            "popd" => self.folders = vec![None],
            "eval" => self.script(&joined(arguments.iter().skip_while(|field| field.text == "--"))),
            "trap" => plain.operands.first().into_iter().for_each(|action| self.later(&action.text)),
            "alias" => arguments
                .iter()
                .filter_map(|it| it.text.split_once('='))
                .for_each(|(_, text)| self.later(&format!("{text} \"$@\""))),
            "hash" if plain.has("p") => self.effects.add_anything(),
            "source" | "." => self.script_file(&plain.operands, input),
            _ if is_among(INTERPRETERS, name) => self.interpreted(arguments),
            "watch" => self.in_subshell(|walk| walk.script(&joined(&parsed(arguments, "n interval", true).operands))),
            "ssh" => self.remotely(arguments, input),
            "xargs" => self.xargs(&parsed(arguments, XARGS_OPTIONS, true), arguments),
            "parallel" => self.parallel(&parsed(arguments, "j n N S a I jobs", true)),
            "find" => self.find(arguments),
            "command" if plain.has("v V") => {}
            "builtin" | "command" => self.run(&plain.operands, input),
            _ if is_among(SHELLS, name) => {
                let outer = std::mem::replace(&mut self.is_bash, is_among("bash zsh", name));
                self.in_subshell(|walk| walk.shell(arguments, input));
                self.is_bash = outer;
            }
            _ if let Some((_, valued, skipped)) = WRAPPERS.iter().find(|(names, ..)| is_among(names, name)) => {
                self.in_subshell(|walk| walk.wrapped(name, arguments, (valued, *skipped), input));
            }
            _ if let [verb, rest @ ..] = arguments
                && RUNNERS.iter().any(|(names, verbs)| is_among(names, name) && is_among(verbs, &verb.text)) =>
            {
                self.in_subshell(|walk| walk.wrapped("npx", rest, ("p c package call with python project", 0), input));
            }
            _ => {}
        }
    }

    /// For commands that run at some later point of the line, or after it.
    fn later(&mut self, text: &str) {
        self.perhaps(|walk| walk.script(text));
    }

    fn wrapped(&mut self, name: &str, arguments: &[Field], (valued, skipped): (&str, usize), input: &Input) {
        let takes_line = is_among("su runuser script sg flock", name);
        let given = parsed(arguments, valued, true);
        let lines = match name {
            "env" => given.values("S split-string"),
            "npx" => given.values("c call"),
            _ if takes_line => parsed(arguments, valued, false).values("c command"),
            _ => Vec::new(),
        };
        if is_among("env sudo", name) {
            given
                .values("D chdir")
                .iter()
                .chain(&given.values(if name == "env" { "C" } else { "" }))
                .for_each(|folder| self.change_folder(folder.known()));
        }
        let is_setting = |field: &&Field| is_among("env sudo", name) && (field.text.contains('=') || field.text == "-");
        let command = Vec::from_iter(given.operands.iter().skip(skipped).skip_while(is_setting).cloned());
        let opens_shell = is_among("su runuser script sg chroot", name) && (command.is_empty() || name == "su")
            || is_among("sudo doas", name) && given.has("s i shell login") && command.is_empty();
        match &lines[..] {
            [] if opens_shell => self.shell(&[], input),
            [] => self.run(&command, input),
            _ if name == "env" => self.script(&joined(lines.iter().chain(&command))),
            _ => lines.iter().for_each(|line| self.script(&line.text)),
        }
    }

    fn shell(&mut self, arguments: &[Field], input: &Input) {
        let signed = |field: &Field| Field {
            text: field.text.strip_prefix('+').map_or(field.text.clone(), |it| format!("-{it}")),
            ..*field
        };
        let arguments = Vec::from_iter(arguments.iter().map(signed));
        let given = parsed(&arguments, "o O rcfile init-file", true);
        if given.options.iter().any(|(name, _)| name.contains(UNKNOWN)) {
            self.effects.add_anything();
        }
        match given.operands.first().filter(|first| first.text != "-") {
            _ if given.has("version help") => {}
            Some(line) if given.has("c") => self.script(&line.text),
            // It may be `-c`.
            Some(file) if file.text.starts_with(UNKNOWN) && (file.splits || given.operands.len() > 1) => {
                self.effects.add_anything()
            }
            Some(_) if !given.has("s") => self.script_file(&given.operands, input),
            _ => self.commands_from(input),
        }
    }

    /// What a script does inside is not the gate's to know, but a stream is part of the line.
    fn script_file(&mut self, words: &[Field], input: &Input) {
        let Some(file) = words.first() else { return };
        match file.text.as_str() {
            "/dev/stdin" => self.commands_from(input),
            _ if is_file(file) => {
                self.touch(Access::Read, file, &Depth::Name);
                self.run_if_named(words);
            }
            _ => self.effects.add_anything(),
        }
    }

    /// `python -m pytest` runs `pytest`, and `python deploy.py` runs `deploy.py`.
    fn interpreted(&mut self, arguments: &[Field]) {
        match arguments.iter().position(|word| !word.text.starts_with('-')) {
            Some(at) if !parsed(&arguments[..at], "", true).has("c e p eval print") => {
                self.run_if_named(&arguments[at..])
            }
            _ => {}
        }
    }

    fn run_if_named(&mut self, words: &[Field]) {
        if words[0].known().is_some() {
            self.in_subshell(|walk| walk.run(words, &Input::File));
        }
    }

    fn commands_from(&mut self, input: &Input) {
        match input {
            Input::Text(text) => self.script(text),
            Input::File => {}
            Input::Unknown => self.effects.add_anything(),
        }
    }

    /// Its files are another machine's.
    fn remotely(&mut self, arguments: &[Field], input: &Input) {
        let after_host = Vec::from_iter(parsed(arguments, SSH_OPTIONS, true).operands.into_iter().skip(1));
        let (command, files) = (parsed(&after_host, SSH_OPTIONS, true).operands, self.effects.clone());
        match input {
            Input::Text(text) if command.is_empty() => self.in_subshell(|walk| walk.script(text)),
            _ => self.in_subshell(|walk| walk.script(&joined(&command))),
        }
        (self.effects.reads, self.effects.writes) = (files.reads, files.writes);
    }

    fn xargs(&mut self, given: &Parsed, arguments: &[Field]) {
        // The value of -i is attached to it, or left out.
        let options = &arguments[..arguments.len() - given.operands.len()];
        let attached =
            options.iter().find_map(|field| field.text.strip_prefix("-i").or(field.text.strip_prefix("--replace")));
        let attached =
            attached.map(|mark| mark.trim_start_matches('=')).map(|mark| if mark.is_empty() { "{}" } else { mark });
        let named = given.values("I J").pop().map(|field| field.text);
        let command = match named.as_deref().or(attached).or(given.has("i").then_some("{}")) {
            Some(mark) => with_items(&given.operands, mark, &ITEM.to_string()),
            None if given.operands.is_empty() => Vec::new(),
            None => [&given.operands[..], &[Field::many(UNKNOWN)]].concat(),
        };
        self.in_subshell(|walk| walk.run(&command, &Input::File));
    }

    fn parallel(&mut self, given: &Parsed) {
        let command = joined(given.operands.iter().take_while(|field| !field.text.starts_with(":::")));
        let line =
            if command.contains("{}") { command.replace("{}", &ITEM.to_string()) } else { format!("{command} {ITEM}") };
        self.in_subshell(|walk| walk.script(&line));
    }

    fn find(&mut self, arguments: &[Field]) {
        let (mut rest, mut is_value) = (arguments, true);
        let is_folder = |path: &str| self.folders.iter().all(|it| it.as_ref().is_some_and(|it| it.join(path).is_dir()));
        let found = match arguments {
            [path, test, ..] if test.text.starts_with('-') && path.known().is_some_and(is_folder) => {
                format!("{}/{BELOW}", path.text)
            }
            _ => ITEM.to_string(),
        };
        while let Some((field, after)) = rest.split_first() {
            rest = after;
            if is_among(FIND_ACTIONS, &field.text) {
                let is_end = |at: &usize| {
                    after[*at].text == ";" || after[*at].text == "+" && *at > 0 && after[at - 1].text.contains("{}")
                };
                let end = (0..after.len()).find(is_end).unwrap_or(after.len());
                let mut command = with_items(&after[..end], "{}", &found);
                if after.get(end).is_some_and(|last| last.text == "+") {
                    command.last_mut().into_iter().for_each(|names| names.splits = true);
                }
                self.in_subshell(|walk| {
                    if field.text.ends_with("dir") {
                        walk.folders = vec![None];
                    }
                    walk.run(&command, &Input::Unknown);
                });
                rest = after.get(end + 1..).unwrap_or_default();
            } else if field.text == "-delete" {
                self.touch(Access::Write, &Field::of(&found), &Depth::Name);
            } else if let (true, Some(file)) =
                (field.text.starts_with("-fprint") || field.text == "-fls", after.first())
            {
                self.touch(Access::Write, file, &Depth::Name);
            } else if field.splits && field.text.starts_with(UNKNOWN) && !is_value {
                // The first path and a test's value are taken for what they seem. Elsewhere it may be an -exec.
                self.effects.add_anything();
            }
            is_value = field.text.starts_with('-') && !is_among(FIND_ACTIONS, &field.text);
        }
    }
}

fn joined<'a>(fields: impl IntoIterator<Item = &'a Field>) -> String {
    Vec::from_iter(fields.into_iter().map(|field| field.text.as_str())).join(" ")
}

fn with_items(fields: &[Field], mark: &str, item: &str) -> Vec<Field> {
    fields.iter().map(|field| Field { text: field.text.replace(mark, item), ..*field }).collect()
}
