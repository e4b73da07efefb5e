//! The file that `export --exact` writes and `sync` reads. docs/git.md describes it.
//!
//! All that is not a clause stands in a comment that starts with `%@`, so the file is plain Prolog too.

mod arranging;
mod items;
mod merging;
mod reading;
mod sections;
mod versions;
mod writing;

pub use items::{Item, Key, Sort};
pub use merging::{Merged, merge};
use serde::{Deserialize, Serialize};

use super::Changing;
use crate::guest::{self, Exact, Reply, Request};
use crate::images::Area;
use crate::model::{Column, Result, Settings};
use crate::sandbox::{Instance, Watch};
use crate::store::{Basis, Hidden, Sources};

const FIRST_LINE: &str = "%@ hornbox exact 1";
const ENCODING: &str = ":- encoding(utf8).";
const MARK: &str = "%@ ";
const END: &str = "%@ end";
/// Starts a line of a file that is not Prolog, or that would look like one of ours.
const QUOTE: &str = "%@|";
/// Starts the line of a predicate that has no clauses left. Its name and arity follow.
const KNOWN: &str = "%@ known ";
const LINE_REMARK: &str = "  %@ line ";

/// One support of a remembered clause, after that clause on its line.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Remark {
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumption: Option<String>,
    /// The file whose next load takes it away.
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<String>,
    /// The version of that file. Laid over another, a pattern could take clauses that nobody forgot.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    /// It was appended as assertz/1 does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    again: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    hidden: Option<Hidden>,
}

impl Remark {
    fn of(Basis { origin, line }: Basis) -> Self {
        Self { source: origin.source, line, assumption: origin.assumption, until: origin.loaded, ..Self::default() }
    }
}

/// The line that opens a file or a table.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Heading {
    path: String,
    /// What `load` was given. A file that only another one loads has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    loaded: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<TableHeading>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    crlf: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    no_last_newline: bool,
    /// It is not UTF-8, or its lines do not all end alike. Each line is then a JSON string with a character for each byte.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    bytes: bool,
}

#[derive(Serialize, Deserialize)]
struct TableHeading {
    predicate: String,
    doc: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    part: Option<String>,
    #[serde(flatten)]
    settings: Settings,
    columns: Vec<Column>,
}

/// An empty view, which learns only the operators that the file itself declares.
struct Scribe<'a> {
    changing: &'a Changing<'a>,
    view: Instance,
    folders: [String; 2],
}

impl<'a> Scribe<'a> {
    fn new(changing: &'a Changing<'a>, sources: &Sources) -> Result<Self> {
        let anchor = &sources.anchor;
        let top = Area::Stored.mount(&changing.catalogue.addressed().name);
        let inside = if anchor.is_empty() { top.clone() } else { format!("{top}{anchor}/") };
        Ok(Self { changing, view: changing.images.open_empty(&sources.list)?, folders: [top, inside] })
    }

    fn ask(&mut self, step: Exact, mut take: impl FnMut(Reply) -> Result<()>) -> Result<()> {
        let (watch, mut request) = (Watch::new(&self.changing.caller.cancel, None), Request::Exact { step });
        loop {
            let reply = guest::ask(&mut self.view, crate::project::DEFAULT_MEMORY, &request, &watch)?.finished()?;
            let is_paused = reply.paused;
            take(reply)?;
            if !is_paused {
                return Ok(());
            }
            request = Request::Resume { limit: 0 };
        }
    }
}
