//! Has a view read Prolog text, and passes on its clauses in canonical form.

use std::collections::HashSet;
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use serde::Deserialize;
use serde_json::{Value, json};

use super::roots::{Roots, SourceFile, check_size};
use crate::error::{Error, ErrorKind, Result};
use crate::sandbox::{Instance, Reply, Request, Watch};
use crate::store::{Group, NewClause};
use crate::text;

pub const PROLOG_FILES: &[&str] = &["pl", "pro", "prolog"];
const DEEPEST_INCLUDE: usize = 32;
const MOST_WARNINGS: usize = 20;

/// Consecutive clauses of one group, from one source.
pub struct Run {
    pub source: String,
    pub group: Group,
    pub clauses: Vec<NewClause>,
    /// How much of the outermost text has been read, from 0 to 1.
    pub fraction: f64,
}

#[derive(Deserialize)]
struct Rows {
    source: String,
    group: Group,
    lines: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Next {
    More,
    End,
    Include { files: Vec<String>, once: bool, line: u32 },
}

pub struct Reading<'a> {
    view: &'a mut Instance,
    memory: &'a str,
    /// `store`, `facts` or `knowledge`.
    pub purpose: &'a str,
    watch: Watch,
    take: &'a mut (dyn FnMut(Run) -> Result<()> + Send),
    open_files: Vec<PathBuf>,
    bytes_read: u64,
    fraction: f64,
    pub files_read: HashSet<PathBuf>,
    pub warnings: Vec<String>,
    /// The view ran a condition of the text's, so it may hold more than the clauses.
    pub ran_goals: bool,
}

impl<'a> Reading<'a> {
    pub fn new(
        view: &'a mut Instance,
        memory: &'a str,
        purpose: &'a str,
        watch: Watch,
        take: &'a mut (dyn FnMut(Run) -> Result<()> + Send),
    ) -> Self {
        Self {
            view,
            memory,
            purpose,
            watch,
            take,
            open_files: Vec::new(),
            bytes_read: 0,
            fraction: 0.0,
            files_read: HashSet::new(),
            warnings: Vec::new(),
            ran_goals: false,
        }
    }

    /// Each request gets the whole time limit: only a condition that never ends can reach it.
    pub fn ask(&mut self, mut fields: Value, attachment: Option<&[u8]>) -> Result<Reply> {
        fields["memory"] = self.memory.into();
        fields["purpose"] = self.purpose.into();
        let request = Request::new(&fields).attach(attachment);
        let mut reply = self.view.run(&request, &self.watch.restarted())?.finished()?;
        for warning in reply.warnings.drain(..) {
            self.warn(warning);
        }
        Ok(reply)
    }

    pub fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(warning),
            MOST_WARNINGS => self.warnings.push(format!("There are more warnings than these {MOST_WARNINGS}.")),
            _ => {}
        }
    }

    /// Text from a call, which cannot name files.
    pub fn text(&mut self, label: &str, text: &str) -> Result<()> {
        self.ask(json!({"op": "begin_reading", "source": label, "text": text}), None)?;
        self.batches(text, |reading, _, _, line| {
            reading.warn(format!("{label}:{line}: the directive is skipped; `load` reads files."));
            Ok(())
        })
    }

    pub fn file(&mut self, mut file: SourceFile, roots: &Roots) -> Result<()> {
        self.bytes_read += file.bytes.len() as u64;
        check_size(&file.label, self.bytes_read)?;
        let bytes = std::mem::take(&mut file.bytes);
        let text = text::decode_as(self.declared_encoding(&file.label, &bytes)?, &file.label, &bytes)?;
        drop(bytes);
        self.ask(json!({"op": "begin_reading", "source": file.label}), Some(text.as_bytes()))?;
        self.files_read.insert(file.path.clone());
        self.open_files.push(file.path.clone());
        self.batches(&text, |reading, name, once, line| {
            reading.include(&file, name, once, roots).map_err(|error| match error.line {
                Some(_) => error,
                None => error.kind.because(format!("{}:{line}: {error}", file.label)).at_line(line),
            })
        })?;
        self.open_files.pop();
        Ok(())
    }

    fn include(&mut self, from: &SourceFile, name: &str, once: bool, roots: &Roots) -> Result<()> {
        let beside = |name: &str| roots.read(&from.path.with_file_name(name), PROLOG_FILES);
        let has_kind = PROLOG_FILES.iter().any(|kind| name.ends_with(&format!(".{kind}")));
        let file = beside(&if has_kind { name.to_owned() } else { format!("{name}.pl") })?;
        if once && self.files_read.contains(&file.path) {
            return Ok(());
        }
        if self.open_files.contains(&file.path) || self.open_files.len() >= DEEPEST_INCLUDE {
            return Err(Error::invalid(format!(
                "{} includes itself, or is included more than {DEEPEST_INCLUDE} deep.",
                file.label
            )));
        }
        self.file(file, roots)
    }

    fn declared_encoding(&mut self, label: &str, bytes: &[u8]) -> Result<&'static Encoding> {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(8192)]);
        let mut reply = self.ask(json!({"op": "encoding", "text": start}), None)?;
        match reply.take_last::<String>("encoding")?.as_deref() {
            None | Some("utf8" | "text" | "ascii") => Ok(UTF_8),
            Some("iso_latin_1" | "octet") => Ok(WINDOWS_1252),
            Some(other) => Encoding::for_label(other.as_bytes()).ok_or_else(|| {
                Error::invalid(format!("{label} declares the unknown encoding {other}. Save it as UTF-8."))
            }),
        }
    }

    fn batches(&mut self, text: &str, mut include: impl FnMut(&mut Self, &str, bool, u32) -> Result<()>) -> Result<()> {
        let mut excerpts = Excerpts::of(text);
        loop {
            let mut reply = self.ask(json!({"op": "read_batch"}), None)?;
            self.ran_goals |= reply.take_last("ran_goals")?.unwrap_or(false);
            self.pass_on(&mut reply, &mut excerpts)?;
            if self.open_files.len() <= 1 {
                self.fraction = excerpts.bytes as f64 / text.len().max(1) as f64;
            }
            match reply.take_one("next")? {
                Next::More => {}
                Next::End => return Ok(()),
                Next::Include { files, once, line } => {
                    files.iter().try_for_each(|name| include(self, name, once, line))?;
                }
            }
        }
    }

    /// `rows` is a JSON array of rows, each a line number and then the fact's arguments.
    pub fn facts(&mut self, label: &str, name: &str, doc: Option<&str>, rows: &[u8], fraction: f64) -> Result<()> {
        let fields = json!({"op": "read_rows", "source": label, "name": name, "doc": doc});
        let mut reply = self.ask(fields, Some(&[rows, b" ."].concat()))?;
        self.fraction = fraction;
        self.pass_on(&mut reply, &mut Excerpts::of(""))
    }

    fn pass_on(&mut self, reply: &mut Reply, excerpts: &mut Excerpts) -> Result<()> {
        for rows in reply.take::<Rows>("rows")? {
            let clauses = rows.lines.split_terminator('\n').map(|line| parse_row(line, excerpts));
            let clauses = clauses.collect::<Option<_>>().ok_or_else(|| {
                ErrorKind::Exception.because("The sandbox gave a malformed clause. Nothing was changed.")
            })?;
            (self.take)(Run { source: rows.source, group: rows.group, clauses, fraction: self.fraction })?;
        }
        Ok(())
    }
}

fn parse_row(row: &str, excerpts: &mut Excerpts) -> Option<NewClause> {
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
struct Excerpts<'a> {
    text: &'a str,
    characters: usize,
    bytes: usize,
    line: usize,
}

impl<'a> Excerpts<'a> {
    fn of(text: &'a str) -> Self {
        Self { text, characters: 0, bytes: 0, line: 1 }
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
