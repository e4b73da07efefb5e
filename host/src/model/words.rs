//! What counts as a word of a text, for a search and for a purge alike.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_normalization::UnicodeNormalization;

/// An accent that is typed apart belongs to its letter.
pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || is_accent(character) || is_unspaced(character)
}

fn is_accent(character: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&character)
}

/// Of Thai, Lao, Burmese, Khmer, Japanese, Chinese or Korean, where no space shows where a word ends.
fn is_unspaced(character: char) -> bool {
    matches!(u32::from(character), 0xe00..=0xeff | 0x1000..=0x11ff | 0x1780..=0x17ff | 0x3041..=0x30fa | 0x30fc..=0x30ff
        | 0x3400..=0x9fff | 0xac00..=0xd7ff | 0xf900..=0xfaff | 0xff66..=0xff9f | 0x2_0000..=0x3_ffff)
}

/// For an index: in a script without spaces, each character and each pair of them becomes a word.
/// `only_pairs` is for what is looked up there.
pub fn spaced(text: &str, only_pairs: bool) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_unspaced) {
        return text.into();
    }
    let (characters, mut words) = (Vec::from_iter(text.nfkc()), String::new());
    for (index, &character) in characters.iter().enumerate() {
        if !is_unspaced(character) {
            words.push(character);
            continue;
        }
        // In digits, which the index neither splits nor stems.
        let next = characters.get(index + 1).filter(|next| is_unspaced(**next));
        if let Some(next) = next {
            let _ = write!(words, " u{}u{} ", u32::from(character), u32::from(*next));
        }
        if !only_pairs || next.is_none() && !characters[..index].last().is_some_and(|last| is_unspaced(*last)) {
            let _ = write!(words, " u{} ", u32::from(character));
        }
    }
    words.into()
}

/// With the escapes of Prolog and JSON read, such as `\n` and `\u00fc`.
pub fn unescaped(text: &str) -> Cow<'_, str> {
    let Some((start, rest)) = text.split_once('\\') else { return text.into() };
    let mut units = Vec::from_iter(start.encode_utf16());
    for piece in rest.split('\\') {
        let number = |digits: Option<&str>, radix| u32::from_str_radix(digits?, radix).ok();
        let code = match piece.as_bytes().first() {
            Some(b'u') => number(piece.get(1..5), 16).map(|code| (code, 5)),
            Some(b'U') => number(piece.get(1..9), 16).map(|code| (code, 9)),
            Some(b'x') => number(piece.get(1..), 16).map(|code| (code, piece.len())),
            Some(b'0'..=b'7') => number(Some(piece), 8).map(|code| (code, piece.len())),
            _ => None,
        };
        // After a code in Prolog, a backslash only ends it.
        let is_after_code = units.pop_if(|last| *last == END_OF_CODE).is_some();
        let (code, length) = match code {
            _ if is_after_code => {
                units.extend(piece.encode_utf16());
                continue;
            }
            Some(found) => found,
            None => (u32::from(' '), usize::from(piece.starts_with(['n', 'r', 't', 'f', 'v', 'b', 's']))),
        };
        match char::from_u32(code) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
        units.extend(piece[length..].encode_utf16());
        units.extend((length > 1 && !piece.starts_with(['u', 'U'])).then_some(END_OF_CODE));
    }
    String::from_utf16_lossy(&units).into()
}

const END_OF_CODE: u16 = 0xffff;

/// Without its letter case and its accents.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let letters = text.nfkd().filter(|character| !is_accent(*character) && *character != '\u{ad}');
    String::from_iter(letters.flat_map(char::to_uppercase).flat_map(char::to_lowercase))
}

/// A decimal is one word, without the zeros at its end. So 4711.0 is 4711, and 4711.5 is not.
fn words_of(folded: &str) -> Vec<&str> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let mut words = Vec::new();
    for part in folded.split(|character| character != '.' && !is_in_word(character)) {
        let mut start = 0;
        let alone = part.match_indices(is_unspaced).chain([(part.len(), "")]);
        for (end, character) in alone {
            let run = part[start..end].trim_matches('.');
            match run.split_once('.').filter(|(whole, fraction)| is_digits(whole) && is_digits(fraction)) {
                Some(_) => words.push(run.trim_end_matches('0').trim_end_matches('.')),
                None => words.extend(run.split('.')),
            }
            words.push(character);
            start = end + character.len();
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// A name or a number to look for, however it is spelt.
#[derive(Clone)]
pub struct Mention {
    pub text: String,
    words: Vec<String>,
    /// It has spaces, as a person's name does. Then its words may come in any order, and in cells side by side.
    is_phrase: bool,
}

impl Mention {
    pub fn of(text: &str) -> Self {
        let words = Vec::from_iter(words_of(&folded(text)).into_iter().map(str::to_owned));
        Self { text: text.to_owned(), is_phrase: words.len() > 1 && text.trim().contains(' '), words }
    }

    /// A backslash may be an escape, or only itself.
    pub fn is_in(&self, text: &str) -> bool {
        self.is_plainly_in(text) || text.contains('\\') && self.is_plainly_in(&unescaped(text))
    }

    /// A name may also fill cells side by side, as a first name and a surname do.
    pub fn is_among(&self, cells: &[impl AsRef<str>]) -> bool {
        let fills = |run: &[_]| {
            let text = Vec::from_iter(run.iter().map(AsRef::as_ref)).join(" ");
            self.is_plainly_in(&text) && self.counted(&folded(&text)).len() == self.words.len()
        };
        cells.iter().any(|cell| self.is_in(cell.as_ref()))
            || self.is_phrase && (2..=self.words.len() + 1).any(|width| cells.windows(width).any(fills))
    }

    /// An initial inside a name is no word of it.
    fn counted<'a>(&self, folded: &'a str) -> Vec<&'a str> {
        let skips_initials = self.is_phrase && self.words.iter().all(|word| word.len() > 1);
        let mut words = words_of(folded);
        words.retain(|word| !skips_initials || word.len() > 1 || word.starts_with(char::is_numeric));
        words
    }

    fn is_plainly_in(&self, text: &str) -> bool {
        if self.words.is_empty() {
            return text.contains(&self.text);
        }
        let text = folded(text).replace("%20", " ").replace("%40", "@");
        let count = |words: &[&str], word: &String| words.iter().filter(|other| **other == word).count();
        let own = Vec::from_iter(self.words.iter().map(String::as_str));
        let is_same = |words: &[&str]| {
            words == own || self.is_phrase && self.words.iter().all(|word| count(words, word) == count(&own, word))
        };
        let has_it = |words: Vec<&str>| {
            words.windows(own.len()).any(is_same) || self.is_phrase && words.contains(&&*own.concat())
        };
        own.iter().all(|word| text.contains(word)) && has_it(self.counted(&text))
    }

    /// Of lines that have it, alone or wrapped over two, in order.
    pub fn lines_in(&self, lines: &[&str]) -> Vec<usize> {
        let own = Vec::from_iter(lines.iter().map(|line| self.is_in(line)));
        let is_wrapped = |first: usize| {
            self.words.len() > 1
                && own.get(first..first + 2) == Some(&[false; 2])
                && self.is_in(&lines[first..first + 2].join(" "))
        };
        (0..lines.len()).filter(|&line| own[line] || is_wrapped(line) || line > 0 && is_wrapped(line - 1)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Mention;

    #[test]
    fn a_mention_is_found_in_each_spelling_and_in_no_longer_word() {
        for (mention, with, without) in [
            (
                "Müller",
                &["MÜLLER.", "mu\u{308}ller", r"M\u00fcller", r"M\xfc\ller", "old_muller"][..],
                &["Müllers"][..],
            ),
            (
                "John Smith",
                &[
                    "john\nsmith",
                    r"John\nSmith",
                    "Smith, John",
                    "John A. Smith",
                    "JohnSmith",
                    "john%20smith",
                    r"C:\john\smith",
                ],
                &["John and Smith"],
            ),
            ("4711", &["4711.0", "no. 4711.", "第4711号", "４７１１"], &["4711.5", "0.4711", "47110", "e4711"]),
            ("上海", &["到上海举行", r"\u4e0a\u6d77"], &["海上"]),
            ("nora", &[r"C:\nora"], &["honorary"]),
            ("strasse", &["Straße"], &["strass"]),
            ("𠮷田", &[r"\ud842\udfb7\u7530"], &["田"]),
            ("+++", &["a+++b"], &["++"]),
        ] {
            let mention = Mention::of(mention);
            with.iter().for_each(|text| assert!(mention.is_in(text), "{text}"));
            without.iter().for_each(|text| assert!(!mention.is_in(text), "{text}"));
        }
    }
}
