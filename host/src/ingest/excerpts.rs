//! The clauses that a view has read, each with its piece of the text.

use crate::model::{ErrorKind, NewClause, Result};

/// One line of a `rows` event.
pub fn parse_row(row: &str, excerpts: &mut Excerpts) -> Result<NewClause> {
    parsed_row(row, excerpts)
        .ok_or_else(|| ErrorKind::Exception.because("The sandbox gave a malformed clause. Nothing was changed."))
}

fn parsed_row(row: &str, excerpts: &mut Excerpts) -> Option<NewClause> {
    let mut fields = row.splitn(3, ' ');
    let mut number = || fields.next()?.parse::<usize>().ok();
    let (line, text) = match (number()?, number()?) {
        (line, 0) => (line, None),
        (start, end) => {
            excerpts.advance(start);
            (excerpts.line, Some(excerpts.up_to(end)))
        }
    };
    Some(NewClause { canonical: fields.next()?.to_owned(), text, line: line.try_into().ok().filter(|&line| line > 0) })
}

/// Cuts a text by the guest's offsets, which count characters and only grow.
pub struct Excerpts<'a> {
    text: &'a str,
    characters: usize,
    pub bytes: usize,
    line: usize,
}

impl<'a> Excerpts<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, characters: 0, bytes: 0, line: 1 }
    }

    /// What follows the last excerpt on its line.
    pub fn rest_of_line(&self) -> &'a str {
        self.text[self.bytes..].lines().next().unwrap_or_default()
    }

    fn advance(&mut self, to: usize) -> usize {
        let mut rest = self.text[self.bytes..].char_indices();
        let step = rest.nth(to.saturating_sub(self.characters));
        let end = step.map_or(self.text.len(), |(offset, _)| self.bytes + offset);
        self.line += self.text[self.bytes..end].matches('\n').count();
        self.bytes = end;
        self.characters = self.characters.max(to);
        self.bytes
    }

    fn up_to(&mut self, end: usize) -> String {
        let range = self.bytes..self.advance(end);
        let written = self.text[range].trim_end().trim_end_matches('`').trim_end().replace("\r\n", "\n");
        // The last clause of a call may lack its stop; the reader is then past the end of the text.
        match written.ends_with('.') {
            true => written,
            false if written.lines().last().is_some_and(|line| line.contains('%')) => written + "\n.",
            false => written + ".",
        }
    }
}
