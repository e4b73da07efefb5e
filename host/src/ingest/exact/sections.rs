//! The files and tables inside an exact export, each between a `begin` and an `end` line.

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy, is_str_latin1};

use super::{END, FIRST_LINE, Heading, KNOWN, MARK, QUOTE};
use crate::model::{Error, ErrorKind, Result};

const CONFLICT_MARKS: [&str; 2] = ["<<<<<<< ", ">>>>>>> "];

pub struct Section<'a> {
    pub heading: Heading,
    /// That of its heading.
    pub line: u32,
    pub first_line: &'a str,
    pub lines: Vec<&'a str>,
}

pub struct Parts<'a> {
    /// The text with all else blanked out, so that its lines keep their numbers.
    pub rest: String,
    pub sections: Vec<Section<'a>>,
    pub known: Vec<(String, u32)>,
}

pub fn split<'a>(label: &str, text: &'a str) -> Result<Parts<'a>> {
    if text.lines().next().map(str::trim_end) != Some(FIRST_LINE) {
        return Err(Error::invalid(format!(
            "{label} does not start with `{FIRST_LINE}`, so `hornbox export --exact` did not write it. \
             `load` reads any other Prolog file. Nothing was changed."
        )));
    }
    let (mut rest, mut sections, mut open) = (String::new(), Vec::new(), None::<Section>);
    let mut known = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let marked = line.strip_prefix(MARK).filter(|_| number > 1);
        match (&mut open, marked) {
            _ if CONFLICT_MARKS.iter().any(|mark| line.starts_with(mark)) => {
                return Err(mistake(label, number, "this is the mark of a merge conflict. Settle that first"));
            }
            (Some(_), Some(_)) if line.trim_end() == END => sections.extend(open.take()),
            (Some(section), Some(_)) => return Err(mistake(label, section.line, &format!("this has no `{END}`"))),
            (Some(section), None) => section.lines.push(line),
            (None, Some(marked)) if marked.starts_with("begin ") => {
                let heading = serde_json::from_str(&marked["begin ".len()..]);
                let heading =
                    heading.map_err(|error| mistake(label, number, &format!("this heading is malformed: {error}")))?;
                open = Some(Section { heading, line: number, first_line: line, lines: Vec::new() });
            }
            (None, Some(_)) if line.starts_with(KNOWN) => {
                let named = serde_json::from_str(&line[KNOWN.len()..]);
                known.push(named.map_err(|_| mistake(label, number, "this needs a name and an arity, as [\"p\", 2]"))?);
            }
            (None, Some(marked)) if marked.starts_with("doc(") || marked.starts_with("hide") => {
                rest.extend([":- ", marked])
            }
            (None, Some(_)) => {
                return Err(mistake(label, number, "this remark must stand after its clause, on the same line"));
            }
            (None, None) => rest += line,
        }
        rest.push('\n');
    }
    open.map_or(Ok(Parts { rest, sections, known }), |section| {
        Err(mistake(label, section.line, &format!("this has no `{END}`")))
    })
}

pub fn mistake(label: &str, line: u32, problem: &str) -> Error {
    ErrorKind::Syntax.because(format!("{label}:{line}: {problem}. Nothing was changed.")).at_line(line)
}

/// The lines that stand for a file. What they cannot show goes in its heading, so git may change their endings.
pub fn embedded(bytes: &[u8], is_prolog: bool, heading: &mut Heading) -> String {
    let plain = str::from_utf8(bytes).ok().filter(|text| {
        let counts = ["\r", "\r\n", "\n"].map(|ending| text.matches(ending).count());
        !text.contains('\0') && (counts[0] == 0 || counts == [counts[0]; 3])
    });
    let Some(text) = plain else {
        heading.bytes = true;
        let line = |line| format!("{QUOTE}{}\n", serde_json::json!(decode_latin1(line)));
        return bytes.split_inclusive(|byte| *byte == b'\n').map(line).collect();
    };
    (heading.crlf, heading.no_last_newline) = (text.contains('\r'), !text.is_empty() && !text.ends_with('\n'));
    let is_quoted = |line: &str| {
        !is_prolog || ["%@", "\u{feff}"].iter().chain(&CONFLICT_MARKS).any(|start| line.starts_with(start))
    };
    text.lines().flat_map(|line| [if is_quoted(line) { QUOTE } else { "" }, line, "\n"]).collect()
}

impl Section<'_> {
    /// The file that it stands for.
    pub fn bytes(&self, label: &str) -> Result<Vec<u8>> {
        let (mut bytes, ending) = (Vec::new(), if self.heading.crlf { "\r\n" } else { "\n" });
        for (line, number) in
            self.lines.iter().map(|line| line.strip_prefix(QUOTE).unwrap_or(line)).zip(self.line + 1..)
        {
            if self.heading.bytes {
                let text = serde_json::from_str::<String>(line).ok().filter(|text| is_str_latin1(text));
                let text =
                    text.ok_or_else(|| mistake(label, number, "this must be a JSON string of Latin-1 characters"))?;
                bytes.extend(&*encode_latin1_lossy(&text));
            } else {
                bytes.extend([line, ending].concat().bytes());
            }
        }
        bytes.truncate(bytes.len().saturating_sub(if self.heading.no_last_newline { ending.len() } else { 0 }));
        Ok(bytes)
    }
}
