//! Which rows of a grid are the table: not its titles, its header, a row of units, totals or notes.

mod header;
mod lines;
mod shape;
mod strays;
mod titles;
mod totals;

use std::collections::HashMap;

use header::MOST_HEADER_ROWS;
pub use lines::{Lines, sentence_about};
use shape::Shape;
pub use strays::Strays;
pub use titles::is_prose;

use super::grid::{Grid, Piece, Row, Rows};
use super::job::Job;
use super::typing::currency_in;
use crate::model::{Error, Result, Settings};

const SAMPLED_ROWS: usize = 200;
const MOST_NOTES: usize = 100;
/// More rows of words than these, under a header, are a column of text.
const MOST_WORDY_ROWS: usize = 30;

pub struct Frame {
    pub header: Option<Header>,
    /// The lines of the data.
    pub body: Lines,
    /// What `lines` said. Then nothing on them is left out by a guess.
    stated: Option<Lines>,
    shape: Shape,
    /// By line, what stands in for a first cell that is empty.
    pub group_labels: HashMap<u32, String>,
}

pub struct Header {
    pub first_line: u32,
    last_line: u32,
    pub headings: Vec<String>,
    /// The currency in each heading, or the unit under it.
    pub units: Vec<Option<&'static str>>,
    /// The cells of each of its rows, to know them by when they come again.
    rows: Vec<Vec<String>>,
}

impl Frame {
    /// `known` are the names that the caller or an earlier file has given to columns.
    pub fn of(job: &mut Job, grid: &Grid, settings: &Settings, known: &[&str]) -> Result<Self> {
        let stated = settings.lines.as_deref().map(Lines::parse).transpose()?;
        let mut frame = Self {
            header: None,
            body: stated.clone().unwrap_or_else(Lines::all),
            stated,
            shape: Shape::default(),
            group_labels: HashMap::new(),
        };
        if settings.header_rows.is_some_and(|rows| rows > MOST_HEADER_ROWS as u64) {
            return Err(Error::invalid(format!(
                "`header_rows` is at most {MOST_HEADER_ROWS}. Leave titles out with `lines`."
            )));
        }
        if grid.names.is_some() {
            return Ok(frame);
        }
        let pieces = sampled(grid.pieces.iter(), &frame.body, SAMPLED_ROWS)?;
        let rows = pieces.iter().flat_map(Rows::iter).filter(|row| frame.body.contains(row.line));
        let sample = Vec::from_iter(rows.take(SAMPLED_ROWS));
        if sample.is_empty() {
            return Ok(frame);
        }
        let data = frame.find_start(job, grid, &sample, settings, known)?;
        frame.shape = Shape::of(data);
        if frame.stated.is_none() {
            frame.leave_out_notes(job, grid)?;
            frame.shape = Shape::of(&data[..data.partition_point(|row| frame.body.contains(row.line))]);
        }
        Ok(frame)
    }

    /// Returns the rows of the sample that are data.
    fn find_start<'s, 'r>(
        &mut self,
        job: &mut Job,
        grid: &Grid,
        sample: &'s [Row<'r>],
        settings: &Settings,
        known: &[&str],
    ) -> Result<&'s [Row<'r>]> {
        let is_guessing = self.stated.is_none();
        let titles = if is_guessing { titles::title_count(grid, sample, &Shape::of(&sample[1..])) } else { 0 };
        let groups = |upper: usize| {
            upper + 2 < sample.len()
                && header::groups(grid, [sample[upper], sample[upper + 1]], &sample[upper + 2..], upper < titles)
        };
        let may_group = settings.header != Some(false) && settings.header_rows.is_none_or(|rows| rows > 1);
        let top = titles
            - (0..titles).rev().take(MOST_HEADER_ROWS - 1).take_while(|upper| may_group && groups(*upper)).count();
        let uppers = (top..).take(MOST_HEADER_ROWS - 1).take_while(|upper| may_group && groups(*upper)).count();
        let height = match (settings.header_rows, settings.header) {
            (Some(rows), _) => (rows as usize).min(sample.len() - top),
            _ if uppers > 0 => uppers + 1,
            (_, Some(has_header)) => has_header.into(),
            _ => header::is_header(job, sample[top], &sample[top + 1..], known)?.into(),
        };
        let (rows, mut data) = sample[top..].split_at(height);
        let first_line = sample[top].line;
        if top > 0 {
            job.note(format!("the table starts on line {first_line}, and the text above it is not loaded. `lines` sets where it starts."));
        }
        self.body = self.body.within(rows.last().map_or(first_line, |row| row.line + 1), u32::MAX);
        let Some(last_line) = rows.last().map(|row| row.line) else { return Ok(data) };
        if height > 1 && settings.header_rows.is_none() {
            job.note(format!(
                "the header is on lines {first_line} to {last_line}. `header_rows` sets how many rows it has."
            ));
        }
        let cells = |row: &Row| (0..row.width).map(|column| row.cell(column).text.to_owned()).collect();
        let headings = header::headings(grid, rows);
        let units = headings.iter().map(|heading| currency_in(heading)).collect();
        self.header = Some(Header { first_line, last_line, headings, units, rows: rows.iter().map(cells).collect() });

        if let [second, rest @ ..] = data
            && is_guessing
            && titles::is_units(*second, &Shape::of(rest))
        {
            job.note(format!(
                "line {} has units, and is not loaded. To load it, pass {}.",
                second.line,
                self.lines().argument()
            ));
            for (column, unit) in self.header.iter_mut().flat_map(|header| header.units.iter_mut().enumerate()) {
                let text = second.cell(column).text;
                *unit = currency_in(text).or_else(|| titles::unit_in(text)).or(*unit);
            }
            (self.body, data) = (self.body.within(second.line + 1, u32::MAX), rest);
        }
        if is_guessing {
            self.refuse_wordy_rows(job, data, height)?;
        }
        Ok(data)
    }

    /// Words between the header and the first values: more of the header, the true header, or notes on a series.
    fn refuse_wordy_rows(&self, job: &Job, data: &[Row], height: usize) -> Result<()> {
        let shape = Shape::of(data);
        let before_values = data.iter().take(MOST_WORDY_ROWS).position(|row| shape.fit(*row).0 > 0).unwrap_or_default();
        let is_wordy = |row: &Row| shape.is_wordy(*row) && row.filled().count() > 1 && !totals::has_total_word(*row);
        let Some(last) = data[..before_values].iter().rposition(is_wordy) else { return Ok(()) };
        let count = last + 1 + data[last + 1..].iter().take_while(|row| row.filled().count() == 1).count();
        let lines = Vec::from_iter(data[..count].iter().map(|row| row.line));
        let mut ways = vec![
            ("that is a description of the columns", self.lines().without(&lines).argument()),
            (
                "the last row of words is the header",
                self.body.within(data[last].line, u32::MAX).without(&lines[last + 1..]).argument(),
            ),
            ("it is data", self.lines().argument()),
        ];
        if height + count <= MOST_HEADER_ROWS {
            ways.insert(2, ("it is more of the header", format!("`header_rows` as {}", height + count)));
        }
        let what = sentence_about(&lines, ["has", "have"]);
        Err(job.doubt(
            lines[0],
            format!("under the header, {what} words where the later rows have numbers or dates"),
            &ways,
        ))
    }

    fn leave_out_notes(&mut self, job: &mut Job, grid: &Grid) -> Result<()> {
        let pieces = sampled(grid.pieces.iter().rev(), &self.body, MOST_NOTES)?;
        let tail = pieces.iter().flat_map(|rows| rows.iter().rev()).filter(|row| self.body.contains(row.line));
        let tail = Vec::from_iter(tail.take(MOST_NOTES));
        // Under a short table, the notes are most of the rows.
        let fuller = Vec::from_iter(tail.iter().copied().rev().filter(|row| self.shape.fit(*row).0 > 0));
        let shape = if fuller.is_empty() { Shape::of(&tail) } else { Shape::of(&fuller) };
        let Some(notes) = titles::notes(grid, &tail, &shape) else { return Ok(()) };
        let (line, all) = (notes.first_line, self.lines());
        if !notes.are_sure {
            let ways = [("it is notes", all.within(0, line - 1).argument()), ("it is data", all.argument())];
            return Err(job.doubt(line, "the text from here on stands apart from the table", &ways));
        }
        job.note(format!(
            "the text from line {line} on is taken as notes, and is not loaded. To load it, pass {}.",
            all.argument()
        ));
        self.body = self.body.within(0, line - 1);
        Ok(())
    }

    /// Those of the header and the data.
    fn lines(&self) -> Lines {
        match &self.header {
            Some(header) => self.body.with(header.first_line..=header.last_line),
            None => self.body.clone(),
        }
    }
}

/// As many pieces as it takes to have `count` rows on those lines.
fn sampled<'a>(pieces: impl Iterator<Item = &'a Piece>, lines: &Lines, count: usize) -> Result<Vec<Rows>> {
    let (mut sampled, mut found) = (Vec::new(), 0);
    for piece in pieces {
        let rows = piece()?;
        let within = rows.iter().filter(|row| lines.contains(row.line)).count();
        sampled.extend((within > 0).then_some(rows));
        found += within;
        if found >= count {
            break;
        }
    }
    Ok(sampled)
}
