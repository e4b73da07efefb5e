//! The commands that a shell line may run, and the files that they may touch.
//!
//! Every branch, loop and function counts, whether or not it would be reached. What the line does not show is unknown.

mod operands;
mod options;
mod words;
mod wrappers;

use std::path::PathBuf;

use brush_parser::ast::{
    AndOr, AndOrList, ArithmeticCommand, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand,
    CompoundList, ExtendedTestExpr, IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, Pipeline, RedirectList,
    SeparatorOperator, SimpleCommand,
};
use brush_parser::{Parser, ParserOptions};
pub(super) use options::is_among;
use words::{Field, UNKNOWN};

use super::call::{Effects, Word};
use super::files::{Access, Depth, Places, followed};

const LONGEST_LINE: usize = 1 << 20;
/// Of shells inside shells.
const DEEPEST: usize = 16;
/// The parser recurses at each bracket.
const STACK_BYTES: usize = 256 << 20;
const MOST_FOLDERS: usize = 8;
/// Loops in loops are each walked twice.
const MOST_STEPS: usize = 20_000;

struct Walk<'a> {
    places: &'a Places,
    effects: Effects,
    /// Those that the shell may be in by now. `None` is one that is not known.
    folders: Vec<Option<PathBuf>>,
    /// The links that the line has made so far.
    links: Vec<PathBuf>,
    home: Option<String>,
    /// The line that is being walked.
    source: Vec<char>,
    /// `sh` may be one that lacks braces and `((`.
    is_bash: bool,
    /// The command comes after a `|`.
    is_piped: bool,
    /// What the last command prints, if it is a `cat` of a here-document. Agents write commit messages so.
    shown: Option<String>,
    depth: usize,
    steps: usize,
}

/// What a command gets on its standard input.
#[derive(Clone)]
enum Input {
    Text(String),
    File,
    Unknown,
}

pub fn effects_of_line(line: &str, places: &Places) -> Effects {
    walked(places, line, |walk| walk.line(line))
}

pub fn effects_of_words<'a>(words: impl Iterator<Item = Option<&'a str>>, places: &Places) -> Effects {
    let fields = Vec::from_iter(words.map(|word| word.map_or(Field::many(UNKNOWN), Field::of)));
    walked(places, "", |walk| walk.run(&fields, &Input::Unknown))
}

fn walked(places: &Places, line: &str, work: impl FnOnce(&mut Walk)) -> Effects {
    let home = dirs::home_dir().filter(|_| !line.contains("HOME=")).map(|home| home.to_string_lossy().into_owned());
    let folders = vec![Some(followed(&places.folder, 0))];
    let (effects, links, source, is_piped, shown) = Default::default();
    let mut walk =
        Walk { places, effects, folders, links, home, source, is_bash: true, is_piped, shown, depth: 0, steps: 0 };
    stacker::grow(STACK_BYTES, || work(&mut walk));
    walk.effects
}

impl Walk<'_> {
    fn line(&mut self, line: &str) {
        let parse = || Parser::new(line.as_bytes(), &ParserOptions::default()).parse_program().ok();
        let Some(program) = (line.len() <= LONGEST_LINE).then(parse).flatten() else {
            return self.effects.add_anything();
        };
        let outer = std::mem::replace(&mut self.source, line.chars().collect());
        self.nested(|walk| program.complete_commands.iter().for_each(|list| walk.list(list)));
        self.source = outer;
    }

    /// For text that a shell reads as commands.
    fn script(&mut self, text: &str) {
        if text.contains(UNKNOWN) {
            self.effects.add_anything();
        }
        self.line(text);
    }

    fn nested(&mut self, work: impl FnOnce(&mut Self)) {
        if self.depth == DEEPEST {
            return self.effects.add_anything();
        }
        self.depth += 1;
        work(self);
        self.depth -= 1;
    }

    fn in_subshell(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = self.folders.clone();
        work(self);
        self.folders = outer;
    }

    /// For a part that may not run, or only partly.
    fn perhaps(&mut self, work: impl FnOnce(&mut Self)) {
        let before = self.folders.clone();
        work(self);
        self.may_be_in(before);
    }

    /// A later turn starts where the one before it ended.
    fn repeatedly(&mut self, work: impl Fn(&mut Self)) {
        let before = self.folders.clone();
        self.perhaps(&work);
        if self.folders.len() > before.len() {
            self.may_be_in(vec![None]);
            self.perhaps(&work);
        }
    }

    fn may_be_in(&mut self, folders: Vec<Option<PathBuf>>) {
        self.folders.extend(folders);
        self.folders.sort();
        self.folders.dedup();
        if self.folders.len() > MOST_FOLDERS {
            self.folders = vec![None];
        }
    }

    fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            match item.1 {
                SeparatorOperator::Async => self.in_subshell(|walk| walk.chain(&item.0)),
                SeparatorOperator::Sequence => self.chain(&item.0),
            }
        }
    }

    /// After `&&`, a `cd` has worked. Elsewhere it has if its folder is there.
    fn chain(&mut self, chain: &AndOrList) {
        let mut passed = self.folders.clone();
        self.pipeline(&chain.first);
        if self.folders.iter().all(|folder| folder.as_ref().is_some_and(|it| it.is_dir())) {
            passed.clone_from(&self.folders);
        }
        for next in &chain.additional {
            if matches!(next, AndOr::Or(_)) {
                self.may_be_in(passed.clone());
            }
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = next;
            passed.extend(self.folders.clone());
            self.pipeline(pipeline);
        }
        self.may_be_in(passed);
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        match &pipeline.seq[..] {
            [only] => self.command(only),
            several => {
                for (position, command) in several.iter().enumerate() {
                    self.is_piped = position > 0;
                    self.in_subshell(|walk| walk.command(command));
                }
                self.is_piped = false;
            }
        }
    }

    fn command(&mut self, command: &Command) {
        self.steps += 1;
        match command {
            _ if self.steps > MOST_STEPS => self.effects.add_anything(),
            Command::Simple(simple) => self.simple(simple),
            Command::Compound(compound, redirects) => {
                self.redirects(redirects);
                self.compound(compound);
            }
            Command::Function(function) => {
                self.redirects(&function.body.1);
                self.repeatedly(|walk| walk.compound(&function.body.0));
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirects(redirects);
                self.test(&test.expr);
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::Arithmetic(command) => self.arithmetic(command),
            CompoundCommand::ArithmeticForClause(clause) => {
                let expressions = [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten();
                expressions.for_each(|expression| drop(self.document(&expression.value)));
                self.repeatedly(|walk| walk.list(&clause.body.list));
            }
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.in_subshell(|walk| walk.list(&subshell.list)),
            CompoundCommand::ForClause(clause) => {
                clause.values.iter().flatten().for_each(|value| drop(self.text(&value.value)));
                self.repeatedly(|walk| walk.list(&clause.body.list));
            }
            CompoundCommand::CaseClause(clause) => {
                let patterns = clause.cases.iter().flat_map(|case| &case.patterns);
                [&clause.value].into_iter().chain(patterns).for_each(|word| drop(self.text(&word.value)));
                clause.cases.iter().flat_map(|case| &case.cmd).for_each(|list| self.perhaps(|walk| walk.list(list)));
            }
            CompoundCommand::IfClause(clause) => {
                let others =
                    clause.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then]
                    .into_iter()
                    .chain(others)
                    .for_each(|list| self.perhaps(|walk| walk.list(list)));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.repeatedly(|walk| [&clause.0, &clause.1.list].into_iter().for_each(|list| walk.list(list)));
            }
            CompoundCommand::Coprocess(process) => self.in_subshell(|walk| walk.command(&process.body)),
        }
    }

    /// The parser takes `( (a) )` for arithmetic too, which is a subshell in a subshell.
    fn arithmetic(&mut self, command: &ArithmeticCommand) {
        self.document(&command.expr.value);
        match self.source.get(command.loc.start.index..command.loc.end.index) {
            Some(['(', '(', .., ')', ')']) if self.is_bash => {}
            Some(['(', inner @ .., ')']) => {
                let inner = String::from_iter(inner);
                self.in_subshell(|walk| walk.line(&inner));
            }
            _ => self.effects.add_anything(),
        }
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        match test {
            ExtendedTestExpr::And(one, other) | ExtendedTestExpr::Or(one, other) => {
                [one, other].into_iter().for_each(|it| self.test(it))
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.test(inner),
            ExtendedTestExpr::UnaryTest(_, word) => drop(self.text(&word.value)),
            ExtendedTestExpr::BinaryTest(_, one, other) => {
                [one, other].into_iter().for_each(|it| drop(self.text(&it.value)))
            }
        }
    }

    fn simple(&mut self, command: &SimpleCommand) {
        let (mut fields, mut input) = (Vec::new(), Input::Unknown);
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item, &mut input);
        }
        command.word_or_name.iter().for_each(|word| fields.extend(self.fields(&word.value)));
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            fields.extend(self.item(item, &mut input));
        }
        self.run(&fields, &input);
        let is_bare = command.suffix.as_ref().is_some_and(|suffix| suffix.0.len() == 1) && fields.len() == 1;
        self.shown = if let (Input::Text(text), true) = (input, is_bare) { Some(text) } else { None };
    }

    fn item(&mut self, item: &Item, input: &mut Input) -> Vec<Field> {
        match item {
            Item::IoRedirect(redirect) => {
                self.redirect(redirect, input);
                Vec::new()
            }
            Item::AssignmentWord(assignment, _) if let AssignmentValue::Array(items) = &assignment.value => {
                items
                    .iter()
                    .flat_map(|(key, value)| key.iter().chain([value]))
                    .for_each(|word| drop(self.text(&word.value)));
                Vec::new()
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => self.fields(&word.value),
            Item::ProcessSubstitution(_, subshell) => {
                self.in_subshell(|walk| walk.list(&subshell.list));
                vec![Field::of("/dev/fd/63")]
            }
        }
    }

    fn redirects(&mut self, redirects: &Option<RedirectList>) {
        redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect, &mut Input::Unknown));
    }

    fn redirect(&mut self, redirect: &IoRedirect, input: &mut Input) {
        let (descriptor, given) = match redirect {
            IoRedirect::HereDocument(descriptor, document) if document.requires_expansion => {
                (descriptor, Input::Text(self.document(&document.doc.value)))
            }
            IoRedirect::HereDocument(descriptor, document) => (descriptor, Input::Text(document.doc.value.clone())),
            IoRedirect::HereString(descriptor, word) => (descriptor, Input::Text(self.text(&word.value))),
            IoRedirect::OutputAndError(word, _) => {
                self.redirected(Access::Write, &word.value);
                return;
            }
            IoRedirect::File(descriptor, kind, target) => {
                let is_input = matches!(kind, IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput);
                let access = if is_input { Access::Read } else { Access::Write };
                let is_file = match target {
                    IoFileRedirectTarget::Duplicate(word)
                        if word.value.trim_end_matches('-').bytes().all(|it| it.is_ascii_digit()) =>
                    {
                        false
                    }
                    IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word) => {
                        self.redirected(access, &word.value)
                    }
                    IoFileRedirectTarget::ProcessSubstitution(_, subshell) => {
                        self.in_subshell(|walk| walk.list(&subshell.list));
                        false
                    }
                    IoFileRedirectTarget::Fd(_) => false,
                };
                if !is_input && !matches!(kind, IoFileRedirectKind::ReadAndWrite) {
                    return;
                }
                (descriptor, if is_file { Input::File } else { Input::Unknown })
            }
        };
        if descriptor.unwrap_or(0) == 0 {
            *input = given;
        }
    }

    /// Returns whether it is a file, and no stream under a file's name.
    fn redirected(&mut self, access: Access, written: &str) -> bool {
        let fields = self.fields(written);
        fields.iter().for_each(|field| self.touch(access, field, &Depth::Name));
        fields.iter().all(is_file)
    }

    fn touch(&mut self, access: Access, field: &Field, depth: &Depth) {
        let name = field.text.rsplit('/').next().unwrap_or_default();
        let ends = match Field::of(name).word() {
            Word::Known(ends) | Word::Open { ends, .. }
                if !field.splits && matches!(depth, Depth::Name) && !ends.trim_matches('.').is_empty() =>
            {
                ends
            }
            _ => String::new(),
        };
        for folder in self.folders.clone() {
            let places = folder
                .or_else(|| field.text.starts_with('/').then(PathBuf::new))
                .map(|folder| Places { folder, ..self.places.clone() });
            let is_linked =
                |places: &Places| self.links.iter().any(|link| places.folder.join(&field.text).starts_with(link));
            let files = match (field.known(), places) {
                (Some(path), Some(places)) if !is_linked(&places) => places.files(path, depth),
                (Some(_), Some(_)) => vec![Word::unknown(false)],
                (None, Some(places)) if let (Some(folder), []) = (field.surrounding(), &self.links[..]) => {
                    let open = |name: Word| Word::below(name.known().unwrap_or_default());
                    places.files(folder, &Depth::Name).into_iter().map(open).collect()
                }
                _ => vec![Word::Open { starts: String::new(), ends: ends.clone(), many: false }],
            };
            self.effects.add(access, files);
        }
    }

    fn change_folder(&mut self, target: Option<&str>) {
        let changed = |folder: &Option<PathBuf>| {
            let start = folder.clone().or_else(|| target?.starts_with('/').then(PathBuf::new));
            Some(followed(&start?.join(target?), 0))
        };
        let folders = self.folders.iter().map(changed).collect();
        self.folders.clear();
        self.may_be_in(folders);
    }
}

fn is_file(field: &Field) -> bool {
    field.text == "/dev/null" || !field.text.starts_with("/dev/") && !field.text.starts_with("/proc/")
}
