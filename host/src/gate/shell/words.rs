//! What the words of a shell line expand to, as far as the line shows.

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, BraceExpressionMember, BraceExpressionOrText, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::Walk;
use crate::gate::call::Word;

/// Stands for text that the line does not show.
pub const UNKNOWN: char = '\u{e000}';
/// Stands for a name that `find` or `xargs` fills in, which is data even where a shell reads it.
pub const ITEM: char = '\u{e001}';
/// Stands for text that cannot lead out of the folder before it.
pub const BELOW: char = '\u{e002}';
const MARKS: [char; 3] = [UNKNOWN, ITEM, BELOW];
const MOST_EXPANDED: usize = 200;

#[derive(Clone, Default)]
pub struct Field {
    pub text: String,
    /// The shell may split it into any number of words.
    pub splits: bool,
}

impl Field {
    pub fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), splits: false }
    }

    pub fn many(mark: char) -> Self {
        Self { text: mark.to_string(), splits: true }
    }

    pub fn known(&self) -> Option<&str> {
        (!self.text.contains(MARKS)).then_some(&self.text)
    }

    /// The folder that it is sure to be in.
    pub fn surrounding(&self) -> Option<&str> {
        let (start, rest) = self.text.split_once(BELOW)?;
        let is_sure = !self.text.contains([UNKNOWN, ITEM]) && !rest.contains("..");
        start.rfind('/').filter(|_| is_sure).map(|slash| &start[..=slash])
    }

    pub fn word(&self) -> Word {
        match (self.text.split(MARKS).next(), self.text.rsplit(MARKS).next()) {
            _ if self.known().is_some() => Word::Known(self.text.clone()),
            (Some(starts), Some(ends)) if !self.splits => {
                Word::Open { starts: starts.into(), ends: ends.into(), many: false }
            }
            _ => Word::unknown(true),
        }
    }
}

#[derive(Default)]
struct Expansion {
    field: Field,
    /// The same text, with what was quoted escaped.
    pattern: String,
    is_pattern: bool,
}

impl Expansion {
    fn quoted(&mut self, text: &str) {
        self.field.text += text;
        self.pattern += &glob::Pattern::escape(text);
    }

    fn unknown(&mut self, splits: bool) {
        self.field.text.push(UNKNOWN);
        self.field.splits |= splits;
    }
}

impl Walk<'_> {
    /// The commands that it substitutes are noted on the way.
    pub(super) fn fields(&mut self, written: &str) -> Vec<Field> {
        let braced = written.contains('{').then(|| word::parse_brace_expansions(written, &ParserOptions::default()));
        let spellings = match braced {
            Some(Ok(Some(parts))) => without_braces(&parts).filter(|spellings| self.is_bash || spellings == &[written]),
            _ => Some(vec![written.to_owned()]),
        };
        let Some(spellings) = spellings else {
            self.expansion(written);
            return vec![Field::many(UNKNOWN)];
        };
        let mut fields = Vec::new();
        for spelling in spellings.iter().filter(|spelling| !spelling.is_empty()) {
            let expansion = self.expansion(spelling);
            fields.extend(self.matches(expansion));
        }
        fields
    }

    /// For a place where the shell does not split.
    pub(super) fn text(&mut self, written: &str) -> String {
        self.expansion(written).field.text
    }

    /// For a here-document or an arithmetic expression, in which quotes are text.
    pub(super) fn document(&mut self, written: &str) -> String {
        let mut expansion = Expansion::default();
        match word::parse_heredoc(written, &ParserOptions::default()) {
            Ok(pieces) => self.expand(&pieces, (written, true), &mut expansion),
            Err(_) => self.effects.add_anything(),
        }
        expansion.field.text
    }

    fn expansion(&mut self, written: &str) -> Expansion {
        let mut expansion = Expansion::default();
        match word::parse(written, &ParserOptions::default()) {
            Ok(pieces) => self.expand(&pieces, (written, false), &mut expansion),
            Err(_) => {
                self.effects.add_anything();
                expansion.unknown(true);
            }
        }
        expansion
    }

    fn expand(&mut self, pieces: &[WordPieceWithSource], (written, is_quoted): (&str, bool), out: &mut Expansion) {
        for piece in pieces {
            let source = written.get(piece.start_index..piece.end_index).unwrap_or(written);
            match &piece.piece {
                WordPiece::Text(text) if is_quoted => out.quoted(text),
                WordPiece::Text(text) if text.contains('(') => out.unknown(true),
                WordPiece::Text(text) => {
                    out.field.text += text;
                    out.pattern += text;
                    out.is_pattern |= text.contains(['*', '?', '[']);
                    out.field.splits |= text.contains(UNKNOWN);
                }
                WordPiece::SingleQuotedText(text) => out.quoted(text),
                WordPiece::AnsiCQuotedText(text) => match text.replace(r"\n", "\n").replace(r"\t", "\t") {
                    plain if plain.contains('\\') => out.unknown(false),
                    plain => out.quoted(&plain),
                },
                WordPiece::EscapeSequence(text) => {
                    out.quoted(text.get(1..).filter(|it| *it != "\n").unwrap_or_default())
                }
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.expand(inner, (written, true), out);
                }
                WordPiece::TildeExpansion(TildeExpr::Home) if let Some(home) = self.home.clone() => out.quoted(&home),
                WordPiece::TildeExpansion(_) => {
                    out.quoted("/");
                    out.unknown(false);
                }
                WordPiece::ParameterExpansion(_) => {
                    if let Some(inside) = source.strip_prefix("${").filter(|it| it.contains(['(', '`'])) {
                        self.nested(|walk| drop(walk.document(&inside.replace("<(", "$(").replace(">(", "$("))));
                    }
                    if source.ends_with("@P}") {
                        self.effects.add_anything();
                    }
                    let is_number = ["$$", "$?", "$#", "$!"].contains(&source) || source.starts_with("${#");
                    if is_number { out.field.text.push(BELOW) } else { out.unknown(!is_quoted || source.contains('@')) }
                }
                WordPiece::CommandSubstitution(line) => {
                    let before = self.steps;
                    self.in_subshell(|walk| walk.line(line));
                    let is_alone = self.steps == before + 1 && line.trim_start().starts_with("cat <<");
                    match self.shown.take().filter(|_| is_quoted && is_alone) {
                        Some(text) => out.quoted(text.trim_end_matches('\n')),
                        None => out.unknown(!is_quoted),
                    }
                }
                WordPiece::BackquotedCommandSubstitution(line) => {
                    self.in_subshell(|walk| walk.line(&without_backslashes(line)));
                    out.unknown(!is_quoted);
                }
                WordPiece::ArithmeticExpression(expression) => {
                    self.nested(|walk| drop(walk.document(&expression.value)));
                    out.unknown(false);
                }
            }
        }
    }

    /// A pattern that matches nothing stays as it is, as it does in the shell.
    fn matches(&self, Expansion { field, pattern, is_pattern }: Expansion) -> Vec<Field> {
        if !is_pattern {
            return vec![field];
        }
        let (Some(_), [Some(folder)]) = (field.known(), &self.folders[..]) else {
            return vec![Field { text: field.text.replace(['*', '?', '['], &ITEM.to_string()), splits: true }];
        };
        let options = glob::MatchOptions {
            require_literal_leading_dot: !pattern.contains("/.") && !pattern.starts_with('.'),
            ..glob::MatchOptions::new()
        };
        let whole = std::path::Path::new(&glob::Pattern::escape(&folder.to_string_lossy()))
            .join(pattern.replace("**", "*").replace("[^", "[!"));
        let found = glob::glob_with(&whole.to_string_lossy(), options).into_iter().flatten().flatten();
        let is_relative = !field.text.starts_with('/');
        let name = |path: std::path::PathBuf| {
            Field::of(path.strip_prefix(folder).ok().filter(|_| is_relative).unwrap_or(&path).to_string_lossy())
        };
        let mut fields = Vec::from_iter(found.take(MOST_EXPANDED + 1).map(name));
        match fields.len() {
            0 => fields.push(field),
            1..=MOST_EXPANDED => {}
            _ => fields.push(Field::many(ITEM)),
        }
        fields
    }
}

/// Between backquotes, the shell takes one backslash away before it reads the line.
fn without_backslashes(line: &str) -> String {
    Vec::from_iter(line.split(r"\\").map(|part| part.replace(r"\$", "$").replace(r"\`", "`"))).join("\\")
}

/// `None` if there are too many.
fn without_braces(parts: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    parts.iter().try_fold(vec![String::new()], |starts, part| {
        let ends = match part {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => members.iter().map(choices).collect::<Option<Vec<_>>>()?.concat(),
        };
        let all = starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
        (starts.len() * ends.len() <= MOST_EXPANDED).then(|| all.collect())
    })
}

fn choices(member: &BraceExpressionMember) -> Option<Vec<String>> {
    match member {
        BraceExpressionMember::Child(parts) => without_braces(parts),
        BraceExpressionMember::NumberSequence { start, end, increment: 1 }
            if (0..100).contains(&end.checked_sub(*start)?) =>
        {
            Some((*start..=*end).map(|number| number.to_string()).collect())
        }
        _ => None,
    }
}
