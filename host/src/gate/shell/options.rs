//! Telling a command's options from its operands.

use super::words::Field;

pub struct Parsed<'a> {
    /// Each by its letter or its long name, with its value if it takes one.
    pub options: Vec<(&'a str, Option<Field>)>,
    pub operands: Vec<Field>,
}

impl Parsed<'_> {
    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| is_among(names, name))
    }

    pub fn values(&self, names: &str) -> Vec<Field> {
        self.options.iter().filter(|(name, _)| is_among(names, name)).filter_map(|(_, value)| value.clone()).collect()
    }
}

pub fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// `valued` names the options that take a value. With `is_strict`, the first operand ends the options.
pub fn parsed<'a>(fields: &'a [Field], valued: &str, is_strict: bool) -> Parsed<'a> {
    let (mut parsed, mut rest) = (Parsed { options: Vec::new(), operands: Vec::new() }, fields.iter());
    while let Some(field) = rest.next() {
        let attached = |text: &str| Field { text: text.to_owned(), splits: field.splits };
        if field.text == "--" {
            parsed.operands.extend(rest.by_ref().cloned());
        } else if let Some(long) = field.text.strip_prefix("--") {
            parsed.options.push(match long.split_once('=') {
                Some((name, value)) => (name, Some(attached(value))),
                None => (long, is_among(valued, long).then(|| rest.next().cloned()).flatten()),
            });
        } else if let Some(letters) = field.text.strip_prefix('-').filter(|letters| !letters.is_empty()) {
            for (at, letter) in letters.char_indices() {
                let (name, after) = letters[at..].split_at(letter.len_utf8());
                if is_among(valued, name) {
                    parsed
                        .options
                        .push((name, if after.is_empty() { rest.next().cloned() } else { Some(attached(after)) }));
                    break;
                }
                parsed.options.push((name, None));
            }
        } else {
            parsed.operands.push(field.clone());
            parsed.operands.extend(rest.by_ref().take(if is_strict { usize::MAX } else { 0 }).cloned());
        }
    }
    parsed
}
