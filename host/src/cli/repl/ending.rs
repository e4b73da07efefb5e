//! Where one input of the toplevel ends.

use super::command_in;

/// An input without its comments, and without what its quotes hold.
struct Code {
    text: String,
    is_in_comment: bool,
    is_in_quotes: bool,
}

fn code_of(input: &str) -> Code {
    let (mut code, mut rest) = (Code { text: String::new(), is_in_comment: false, is_in_quotes: false }, input);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let follows_digit = code.text.ends_with(|last: char| last.is_ascii_digit());
        rest = match first {
            '%' => after.trim_start_matches(|next| next != '\n'),
            '/' if after.starts_with('*') => {
                let later = after[1..].split_once("*/").map(|(_, later)| later);
                code.is_in_comment = later.is_none();
                later.unwrap_or_default()
            }
            // A character's code, as in 0'%, or a number's base.
            '\'' if follows_digit => {
                let mut later = after.strip_prefix(['\\', '\'']).unwrap_or(after).chars();
                later.next();
                later.as_str()
            }
            '\'' | '"' | '`' => {
                let later = after_quotes(after, first);
                code.text.push(first);
                code.is_in_quotes = later.is_none();
                later.unwrap_or_default()
            }
            _ => {
                code.text.push(first);
                after
            }
        };
    }
    code
}

fn after_quotes(text: &str, quote: char) -> Option<&str> {
    let mut rest = text.chars();
    loop {
        match rest.next()? {
            '\\' => drop(rest.next()),
            next if next == quote => return Some(rest.as_str()),
            _ => {}
        }
    }
}

/// A full stop or an empty line sends the text, and Prolog says what is wrong with it.
pub fn is_whole(input: &str) -> bool {
    let code = code_of(input);
    let text = code.text.trim_end();
    let is_one_line = command_in(input).is_some_and(|(name, _)| name != "remember" && !text.ends_with(','));
    let has_full_stop = !code.is_in_quotes && text.ends_with('.') && !text.ends_with("=..");
    let has_empty_line = input.rsplit('\n').next().is_some_and(|line| line.trim().is_empty());
    // A path may have the /* of a pattern.
    let is_path = command_in(input).is_some_and(|(name, _)| name == "load");
    is_path || !code.is_in_comment && (is_one_line || has_full_stop || has_empty_line || text.is_empty())
}

pub fn is_blank(input: &str) -> bool {
    let code = code_of(input);
    !code.is_in_comment && code.text.trim().is_empty()
}
