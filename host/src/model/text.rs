//! Users' text at the edges: decoded on the way in, and made harmless on the way to a terminal.

use encoding_rs::UTF_8;

use crate::model::{ErrorKind, Result};

/// Decodes a file as UTF-8, or as its byte order mark says.
pub fn decode(label: &str, bytes: &[u8]) -> Result<String> {
    let (text, used, malformed) = UTF_8.decode(bytes);
    if !malformed {
        return Ok(text.into_owned());
    }
    let line = text.lines().position(|line| line.contains('\u{fffd}'));
    let line = line.unwrap_or_default() as u32 + 1;
    let error = ErrorKind::Syntax
        .because(format!("{label}:{line}: this line is not valid {}. Save the file as UTF-8.", used.name()));
    Err(error.at_line(line))
}

/// Spells out control characters, so that no stored text can move the cursor or retitle a window.
pub fn for_terminal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// At most this many characters, and a mark where it is cut.
pub fn shortened(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
