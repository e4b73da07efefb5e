//! `hornbox query --format` and `--out`: all the answers, as a table.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Arg, ArgMatches};

use super::opening;
use crate::model::text::for_terminal;
use crate::model::{Error, ErrorKind, Result};
use crate::project::{extension, replace_file};
use crate::tables::AnswerFormat;
use crate::tools::{Arguments, Call, Reply, addressed, question, saved_reply};
use crate::workspace::Query;

pub fn flags() -> [Arg; 2] {
    [
        Arg::new("--as")
            .long("format")
            .value_name("csv|jsonl")
            .value_parser(["csv", "jsonl"])
            .hide_possible_values(true)
            .help("Print all the answers as a table"),
        Arg::new("--out")
            .long("out")
            .value_name("FILE")
            .value_parser(opening::path_parser())
            .help("Write all the answers to a .csv, .jsonl, .xlsx or .parquet file"),
    ]
}

pub fn are_wanted(matches: &ArgMatches) -> bool {
    ["--as", "--out"].iter().any(|flag| matches.try_contains_id(flag).unwrap_or(false))
}

pub fn write(call: &Call, arguments: &Arguments, matches: &ArgMatches) -> Result<Reply> {
    let (workspace, query) =
        (addressed(call, arguments), Query { limit: arguments.count("limit"), ..question(call, arguments) });
    if query.goal.is_empty() {
        return Err(Error::missing_argument("query", "goal"));
    }
    let (named, file) = (matches.get_one::<String>("--as").cloned(), matches.get_one::<PathBuf>("--out"));
    let format = AnswerFormat::named(&named.or(file.map(|file| extension(file))).unwrap_or_default())?;
    if let Some(file) = file {
        let keep = |table: &mut _| replace_file(file, table).map(|()| file.display().to_string());
        return workspace.spool_answers(&query, format, keep).map(|saved| saved_reply(&saved));
    }
    let saved = match workspace.write_answers(&query, format, &mut Printer(io::stdout().is_terminal().then(Vec::new))) {
        // A closed pipe, as after `| head`, is no error.
        Err(error) if error.kind == ErrorKind::Cancelled => Default::default(),
        outcome => outcome?,
    };
    let mut reply = Reply::ok(&saved).printed(String::new());
    reply.remarks.extend(Some(saved.output).filter(|output| !output.is_empty()));
    Ok(Reply { text: String::new(), ..reply })
}

/// Standard output. For a terminal it holds the last line until that has ended, to make it harmless.
struct Printer(Option<Vec<u8>>);

impl Write for Printer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(line) = &mut self.0 else { return io::stdout().write(bytes) };
        line.extend(bytes);
        let ended = Vec::from_iter(line.drain(..memchr::memrchr(b'\n', line).map_or(0, |end| end + 1)));
        io::stdout().write_all(for_terminal(&String::from_utf8_lossy(&ended)).as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
