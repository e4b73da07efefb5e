//! All the answers of a goal, as a table.

use std::io::{Seek, Write};
use std::time::Duration;

use serde::Serialize;

use crate::asking::Workspace;
use crate::asking::warning_of_knowledge;
use crate::guest::{self, CellReader, Dialect, Request};
use crate::images::Opened;
use crate::model::{ErrorKind, Hint, Result, Warning, first_hints, first_warnings};
use crate::paging::Query;
use crate::sandbox::{Watch, unnamed_file};
use crate::tables::{AnswerFormat, AnswerWriter};

#[derive(Default, Serialize)]
pub struct Saved {
    pub rows: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
}

/// It outlasts a run that reaches another memory, and starts over.
struct Sink<'a> {
    format: AnswerFormat,
    out: Option<&'a mut (dyn Write + Send)>,
    writer: Option<Box<dyn AnswerWriter + 'a>>,
    rows: u64,
}

impl Workspace {
    /// The time limit is that of the whole run, and the longest that is allowed unless the query sets one.
    pub(crate) fn write_answers(
        &self,
        query: &Query,
        format: AnswerFormat,
        out: &mut (dyn Write + Send),
    ) -> Result<Saved> {
        let time = query.timeout.map_or(Ok(self.project().limits.longest_time), |_| self.time_for_page(query))?;
        let _pass = self.wait_for_slot()?;
        let mut sink = Sink { format, out: Some(out), writer: None, rows: 0 };
        let (_, saved) = self.reaching_for(query, |opened| self.run_into(opened, query, time, &mut sink))?;
        sink.writer.map_or(Ok(()), |writer| writer.finish())?;
        Ok(saved)
    }

    /// `keep` gets the whole table, and is not called after an error.
    pub(crate) fn spool_answers(
        &self,
        query: &Query,
        format: AnswerFormat,
        keep: impl FnOnce(&mut std::fs::File) -> Result<String>,
    ) -> Result<Saved> {
        let failed = |error| ErrorKind::Storage.because(format!("Cannot write the answers: {error}."));
        let mut spool = unnamed_file().map_err(failed)?;
        let saved = self.write_answers(query, format, &mut spool)?;
        spool.rewind().map_err(failed)?;
        Ok(Saved { path: Some(keep(&mut spool)?), ..saved })
    }

    /// Into `.hornbox/answers`. A name with no extension is that of a CSV file.
    pub(crate) fn save_answers(&self, query: &Query, name: &str) -> Result<Saved> {
        let (project, name) =
            (self.project(), if name.contains('.') { name.to_owned() } else { format!("{name}.csv") });
        project.check_answers_name(&name)?;
        let format = AnswerFormat::named(name.rsplit('.').next().unwrap_or_default())?;
        self.spool_answers(query, format, |table| project.keep_answers(&name, table))
    }

    fn run_into(&self, opened: &mut Opened, query: &Query, time: Duration, sink: &mut Sink) -> Result<Saved> {
        let (dialect, mut watch) = (Dialect::default(), Watch::new(&self.caller.cancel, Some(time)));
        let question = &self.question(query, &dialect)?;
        let request = Request::Tabulate { question, most: query.limit, nested: sink.format == AnswerFormat::JsonLines };
        let view = (&mut opened.view, Some(&opened.catalogue));
        let mut reply = self.ask_under_program(view, (query, question), &request, &watch)?;
        reply.warnings.extend(warning_of_knowledge(opened));
        let mut rows = 0;
        loop {
            if let Some((names, out)) = reply.variables.take().and_then(|names| Some((names, sink.out.take()?))) {
                sink.writer = Some(sink.format.writer(&names, out)?);
            }
            // A slow reader is no fault of the goal's.
            let handed_over = std::mem::take(&mut reply.handed_over);
            watch.without_counting(|_| sink.take(&handed_over, &mut rows))?;
            if !reply.paused {
                break;
            }
            reply = guest::ask(&mut opened.view, &self.memory, &Request::Resume { limit: 0 }, &watch)?.after(reply);
            reply.output.truncate(reply.output.floor_char_boundary(16 << 10));
        }
        let reply = reply.finished()?;
        Ok(Saved {
            rows,
            path: None,
            output: reply.output,
            warnings: first_warnings(reply.warnings),
            hints: first_hints(reply.hints),
        })
    }
}

impl Sink<'_> {
    /// `rows` counts those of this run.
    fn take(&mut self, bytes: &[u8], rows: &mut u64) -> Result<()> {
        let (mut reader, mut cells) = (CellReader(bytes), Vec::new());
        while let Some(writer) = self.writer.as_mut().filter(|_| !reader.0.is_empty()) {
            reader.read_into(&mut cells)?;
            *rows += 1;
            if *rows > self.rows {
                writer.write(&cells)?;
                self.rows = *rows;
            }
        }
        Ok(())
    }
}
