//! A test as people type it into a cell, such as `18-65` or `not(a, b)`. Its values are still text.

use super::conditions::{Choice, Test};
use crate::tables::reading::grid::{Cell, Form};
use crate::tables::reading::typing::{is_missing, is_value};

const ANY: [&str; 11] = ["", "-", "--", "–", "—", "*", "any", "(any)", "anything", "all", "any value"];
const OTHERWISE: [&str; 9] = [
    "otherwise",
    "else",
    "default",
    "(default)",
    "all others",
    "all other",
    "any other",
    "anything else",
    "everything else",
];
const DAYS_AND_MONTHS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    january february march april may june july august september october november december";
const BLANK: [&str; 4] = ["null", "(blank)", "(empty)", "\"\""];
const NEGATIONS: [&str; 8] = ["!=", "<>", "≠", "except ", "all except ", "any except ", "anything but ", "other than "];
/// Of those that start alike, the longer comes first.
const SIGNS: [(&str, &str); 2] = [(">=", ">= => ≥ ⩾"), ("<=", "<= =< ≤ ⩽")];
const WORDS_BEFORE: [(&str, &[&str]); 4] = [
    (">=", &["at least ", "from ", "since ", "on or after ", "min ", "no less than "]),
    ("<=", &["at most ", "up to and including ", "up to ", "on or before ", "max ", "no more than "]),
    (">", &["more than ", "greater than ", "over ", "above ", "after "]),
    ("<", &["less than ", "fewer than ", "under ", "below ", "before "]),
];
const WORDS_AFTER: [(&str, &[&str]); 2] = [
    (
        ">=",
        &[
            "+",
            " or more",
            " or over",
            " and over",
            " or above",
            " and above",
            " and up",
            " or older",
            " or later",
            " onwards",
        ],
    ),
    (
        "<=",
        &[" or less", " or fewer", " or under", " and under", " or below", " and below", " or younger", " or earlier"],
    ),
];

/// One value in a test.
#[derive(Clone)]
pub struct Operand {
    pub form: Form,
    pub text: String,
}

impl Operand {
    pub fn cell(&self) -> Cell<'_> {
        Cell { form: self.form, text: &self.text }
    }

    /// Quotes make it a text.
    pub fn of(text: &str) -> Self {
        match quoted(text) {
            _ if is_among(&BLANK, text) => Self { form: Form::Null, text: String::new() },
            Some(inside) => Self { form: Form::Text, text: inside.to_owned() },
            None => Self { form: Form::Typed, text: text.to_owned() },
        }
    }
}

/// What `columns` says of the cell's column.
#[derive(Clone, Copy)]
pub struct Stated {
    pub is_text: bool,
    pub has_mark: bool,
}

fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

pub fn says_otherwise(text: &str) -> bool {
    is_among(&OTHERWISE, text)
}

fn after<'a>(start: &str, text: &'a str) -> Option<&'a str> {
    text.split_at_checked(start.len()).filter(|(own, _)| own.eq_ignore_ascii_case(start)).map(|(_, rest)| rest.trim())
}

fn before<'a>(end: &str, text: &'a str) -> Option<&'a str> {
    let split = text.split_at_checked(text.len().checked_sub(end.len())?);
    split.filter(|(_, own)| own.eq_ignore_ascii_case(end)).map(|(rest, _)| rest.trim())
}

/// Each way to cut the text at one of these.
fn cuts<'a>(text: &'a str, marks: &[&str]) -> Vec<(&'a str, &'a str)> {
    let lower = text.to_ascii_lowercase();
    let found = marks.iter().flat_map(|mark| lower.match_indices(mark));
    found.map(|(at, mark)| (text[..at].trim(), text[at + mark.len()..].trim())).collect()
}

fn quoted(text: &str) -> Option<&str> {
    let inside =
        |(open, close): (char, char)| text.strip_prefix(open)?.strip_suffix(close).filter(|it| !it.contains(close));
    [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')].into_iter().find_map(inside)
}

/// A number, a date or a quoted text.
fn bound(text: &str) -> Option<Operand> {
    let operand = Operand::of(text);
    (operand.form == Form::Text || is_value(operand.cell()) && !text.ends_with('-')).then_some(operand)
}

/// The error says what is wrong with it.
pub fn read(cell: Cell, stated: Stated) -> Result<Test<Operand>, String> {
    let text = cell.text.trim();
    if cell.is_blank() || is_among(&ANY, text) || says_otherwise(text) {
        return Ok(Test::any());
    }
    if cell.form != Form::Typed {
        return Ok(Test {
            is_negated: false,
            choices: vec![Choice::Is(Operand { form: cell.form, text: text.to_owned() })],
        });
    }
    let bracketed = after("not", text).and_then(|rest| rest.strip_prefix('(')?.strip_suffix(')'));
    let negated = bracketed.or_else(|| NEGATIONS.iter().find_map(|word| after(word, text)));
    if let (None, Some(rest)) = (negated, after("not ", text)) {
        return Err(format!("may be a text or a negation. Write \"{text}\" in quotes, or not({rest})"));
    }
    Ok(Test { is_negated: negated.is_some(), choices: choices(negated.unwrap_or(text).trim(), stated)? })
}

fn choices(text: &str, stated: Stated) -> Result<Vec<Choice<Operand>>, String> {
    let is_digits = text.split(',').all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
    if is_digits && text.contains(',') && !text.contains(",0") && !stated.has_mark && bound(text).is_some() {
        return Err(
            "may be one number or several. Put a space after each comma of a list, or write the number with none"
                .into(),
        );
    }
    if let Some(only) = choice(text, stated) {
        return Ok(vec![only]);
    }
    let plain = |item: &str| {
        let is_marker = is_missing(item) && !item.chars().all(char::is_alphabetic);
        let has_signs = item.contains(['<', '>', '=', '≤', '≥', '*', '"'])
            || item.contains("..")
            || item.starts_with(['[', '(', ']']);
        match () {
            () if item.is_empty() => Err("has an empty place in its list".to_owned()),
            () if is_marker => {
                Err("may mean any value or a missing one. Write - for any, or null for a missing one".to_owned())
            }
            () if has_signs => {
                Err("is no test that Hornbox reads. Write one as >= 18, [18..65) or a, b, and a text in quotes"
                    .to_owned())
            }
            () if !stated.is_text && is_range_of_names(item) => {
                Err("may be a text or a range. List its values with commas, or put a text in quotes".to_owned())
            }
            () => Ok(Choice::Is(Operand::of(item))),
        }
    };
    items(text, stated).into_iter().map(|item| choice(item, stated).map_or_else(|| plain(item), Ok)).collect()
}

/// As `Mon-Fri`, `A-C` and `09:00-17:00`.
fn is_range_of_names(text: &str) -> bool {
    let is_end = |end: &str| {
        let is_name = end.len() >= 3 && DAYS_AND_MONTHS.split(' ').any(|name| after(end, name).is_some());
        let is_letter = matches!(end.as_bytes(), [letter] if letter.is_ascii_uppercase());
        is_name || is_letter || end.contains(':') && end.starts_with(|first: char| first.is_ascii_digit())
    };
    cuts(text, &[" to ", "–", "—", "-"]).into_iter().any(|(low, high)| is_end(low) && is_end(high))
}

/// Where some commas have a space after them, one between two digits belongs to a number.
fn items(text: &str, stated: Stated) -> Vec<&str> {
    let (is_spaced, mut items, mut start) =
        (text.contains(", ") || text.contains(';') || text.contains(" or "), Vec::new(), 0);
    for (at, _) in text.char_indices() {
        let (item, rest) = (&text[start.min(at)..at], &text[at..]);
        let is_in_number = is_spaced
            && item.ends_with(|it: char| it.is_ascii_digit())
            && rest.chars().nth(1).is_some_and(|it| it.is_ascii_digit());
        let ends_choice = WORDS_AFTER
            .iter()
            .flat_map(|(_, ends)| *ends)
            .any(|end| after(end, rest).is_some() && choice(format!("{item}{end}").trim(), stated).is_some());
        let length = match () {
            () if item.matches(['"', '“', '”']).count() % 2 == 1 => continue,
            () if rest.starts_with([';', '\n', '|']) || rest.starts_with(',') && !is_in_number => 1,
            () if after(" or ", rest).is_some() && !ends_choice && at >= start => 4,
            () => continue,
        };
        items.push(item.trim());
        start = at + length;
    }
    items.push(text[start..].trim());
    items
}

/// `None` for a plain word, and for a list.
fn choice(text: &str, stated: Stated) -> Option<Choice<Operand>> {
    let operand = Operand::of(text);
    if operand.form != Form::Typed {
        return Some(Choice::Is(operand));
    }
    if let Some(word) = text
        .strip_prefix("==")
        .or(text.strip_prefix('='))
        .map(str::trim)
        .filter(|it| it.chars().all(char::is_alphanumeric))
    {
        return Some(Choice::Is(Operand::of(word)));
    }
    if stated.is_text {
        return compared(text).filter(|choice| choice.values().iter().all(|value| value.form == Form::Text));
    }
    interval(text)
        .or_else(|| bound(text).map(Choice::Is))
        .or_else(|| span(text))
        .or_else(|| compared(text))
        .or_else(|| both(text))
}

/// As `[1..5)`. With a comma, `[1, 5]` may as well be a list.
fn interval(text: &str) -> Option<Choice<Operand>> {
    let inside = text.strip_prefix(['[', '(', ']'])?.strip_suffix([']', ')', '['])?;
    let (has_low, has_high) = (text.starts_with('['), text.ends_with(']'));
    let marks: &[&str] = if has_low == has_high { &["..", "…"] } else { &["..", "…", ", ", ";"] };
    let ends = |(low, high)| Some(Choice::Between(Some((bound(low)?, has_low)), Some((bound(high)?, has_high))));
    cuts(inside, marks).into_iter().find_map(ends)
}

/// As `18-65`, with both its ends.
fn span(text: &str) -> Option<Choice<Operand>> {
    let between = after("between ", text).map(|rest| cuts(rest, &[" and "]));
    let ends = |(low, high): (&str, &str)| {
        let (mut low, high) = (bound(low)?, bound(high)?);
        if high.text.ends_with('%') && !low.text.ends_with('%') {
            low.text.push('%');
        }
        Some(Choice::Between(Some((low, true)), Some((high, true))))
    };
    between
        .unwrap_or_else(|| cuts(after("from ", text).unwrap_or(text), &[" to ", "..", "…", "–", "—", "-"]))
        .into_iter()
        .find_map(ends)
}

fn compared(text: &str) -> Option<Choice<Operand>> {
    let signs = SIGNS.into_iter().chain([("=", "== ="), (">", ">"), ("<", "<")]);
    let signed = signs.flat_map(|(sign, spellings)| spellings.split(' ').map(move |start| (sign, after(start, text))));
    let starting = WORDS_BEFORE.iter().flat_map(|(sign, words)| words.iter().map(|start| (*sign, after(start, text))));
    let ending = WORDS_AFTER.iter().flat_map(|(sign, words)| words.iter().map(|end| (*sign, before(end, text))));
    signed.chain(starting).chain(ending).find_map(|(sign, rest)| Some(Choice::compared(sign, bound(rest?)?)))
}

/// As `>= 5 and < 10`.
fn both(text: &str) -> Option<Choice<Operand>> {
    cuts(text, &[" and ", " but ", "&&", "&", " "]).into_iter().find_map(|(one, other)| {
        match (compared(one)?, compared(other)?) {
            (Choice::Between(low, None), Choice::Between(None, high))
            | (Choice::Between(None, high), Choice::Between(low, None)) => Some(Choice::Between(low, high)),
            _ => None,
        }
    })
}
