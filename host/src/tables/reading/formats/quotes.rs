//! Where the rows of delimited text end, which only its quotes can say.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

#[derive(Clone, Copy)]
pub struct Syntax {
    pub separator: u8,
    /// Otherwise a quote is a character like any other.
    pub has_quotes: bool,
}

impl Syntax {
    pub fn of(separator: u8, text: &[u8]) -> Self {
        Self { separator, has_quotes: separator != b'\t' || tabs_are_quoted(text) }
    }

    /// The offset of the first line break from `start` that is in no quotes. An error is the offset
    /// of a quote that is never closed: the reader would take all the rest as one value.
    pub fn row_end(self, text: &[u8], start: usize) -> Result<usize, usize> {
        let mut from = start;
        loop {
            let Some(found) = memchr3(b'\n', b'\r', b'"', &text[from..]).map(|offset| from + offset) else {
                return Ok(text.len());
            };
            from = match text[found] {
                b'"' if self.has_quotes && starts_cell(text, found, self.separator) => {
                    quoted(text, found).filter(|cell| !self.runs_into_another(text, cell)).ok_or(found)?.end
                }
                b'"' => found + 1,
                _ => return Ok(found),
            };
        }
    }

    /// A quote that lacks its partner is closed by the one that opens a later row's cell.
    fn runs_into_another(self, text: &[u8], cell: &Range<usize>) -> bool {
        text.get(cell.end).is_some_and(|next| ![self.separator, b'\n', b'\r', b' '].contains(next))
            && memchr2(b'\n', b'\r', &text[cell.clone()]).is_some()
    }
}

fn starts_cell(text: &[u8], offset: usize, separator: u8) -> bool {
    offset == 0 || [separator, b'\n', b'\r'].contains(&text[offset - 1])
}

/// From the quote at `start` to the one that closes it.
fn quoted(text: &[u8], start: usize) -> Option<Range<usize>> {
    let mut end = start + 1;
    loop {
        end += memchr(b'"', &text[end..])? + 1;
        if text.get(end) != Some(&b'"') {
            return Some(start..end);
        }
        end += 1;
    }
}

/// Tab-separated text has no quoting, but spreadsheets and R add it. Then every quote is around a
/// cell, and either the first row has them, or each cell that has them needs them.
fn tabs_are_quoted(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    let first_row_end = memchr2(b'\n', b'\r', text).unwrap_or(text.len());
    let (mut from, mut is_first_quoted, mut is_each_needed, mut has_doubled) = (0, false, true, false);
    while let Some(start) = memchr(b'"', &text[from..]).map(|offset| from + offset) {
        let ends_cell = |cell: &Range<usize>| text.get(cell.end).is_none_or(|next| b"\t\n\r".contains(next));
        let Some(cell) = quoted(text, start).filter(|cell| starts_cell(text, start, b'\t') && ends_cell(cell)) else {
            return false;
        };
        let inside = &text[cell.start + 1..cell.end - 1];
        let is_broken = memchr2(b'\n', b'\r', inside).is_some();
        if is_broken && inside.contains(&b'\t') {
            return false;
        }
        is_first_quoted |= start < first_row_end;
        has_doubled |= inside.contains(&b'"');
        is_each_needed &= is_broken || inside.is_empty() || memchr3(b'"', b',', b'\t', inside).is_some();
        from = cell.end;
    }
    is_first_quoted || has_doubled || is_each_needed
}
