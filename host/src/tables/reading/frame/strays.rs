//! Rows among the data that are none: totals, headings of sections, the header again, and another table's header.

use super::lines::sentence_about;
use super::totals::{Found, Ledger, has_total_word};
use super::{Frame, Lines};
use crate::model::{Result, Settings, Totals};
use crate::tables::reading::grid::{Grid, Row, Rows};
use crate::tables::reading::job::Job;
use crate::tables::reading::typing::is_value;

/// A longer argument is of no use to a caller.
const LONGEST_LINES: usize = 400;

/// What one pass over the pieces finds.
#[derive(Default)]
pub struct Strays {
    ledger: Ledger,
    repeated_headers: Vec<u32>,
    /// The line of the first, and the last line of the table above it.
    other_header: Option<(u32, u32)>,
    /// The words on the lines that `lines` leaves out, but for titles.
    left_out: crc32fast::Hasher,
}

impl Strays {
    pub fn in_piece(grid: &Grid, frame: &Frame, rows: &Rows) -> Self {
        let (mut found, mut before, mut table_end) = (Self::default(), None::<Row>, 0);
        let mut entries = Ledger::writer(grid, &frame.shape);
        let first_typed = frame.shape.typed().next();
        for (number, row) in rows.iter().enumerate() {
            if !frame.body.contains(row.line) {
                if frame.stated.as_ref().is_some_and(|lines| row.line > lines.first() && !lines.contains(row.line)) {
                    found.note_left_out(row);
                }
                continue;
            }
            let is_after_gap = before.is_some_and(|before| grid.has_gap(before, row));
            let starts_with_digit = |column| row.cell(column).text.starts_with(|first: char| first.is_ascii_digit());
            if !first_typed.is_some_and(starts_with_digit) && grid.names.is_none() {
                if frame.is_header_again(row) {
                    found.repeated_headers.push(row.line);
                    continue;
                }
                let is_set_off = is_after_gap || before.is_some_and(|before| before.filled().count() == 1);
                let is_early = frame.header.is_none() && number < 10;
                if found.other_header.is_none() && table_end > 0 && frame.is_other_header(row, is_set_off || is_early) {
                    found.other_header = Some((row.line, table_end));
                }
            }
            entries.enter(row, is_after_gap);
            if row.width > 1 && (!row.cell(1).is_blank() || row.filled().count() > 1) {
                table_end = row.line;
            }
            before = Some(row);
        }
        Self { ledger: entries.finish(), ..found }
    }

    /// Figures may change, since a total does with its rows.
    fn note_left_out(&mut self, row: Row) {
        let letters =
            row.filled().flat_map(|(_, cell)| cell.text.chars()).filter(|character| character.is_alphabetic());
        self.left_out.update(format!("{}\n", String::from_iter(letters)).as_bytes());
    }

    pub fn merge(&mut self, later: Self) {
        self.ledger.merge(later.ledger);
        self.repeated_headers.extend(later.repeated_headers);
        self.other_header = self.other_header.or(later.other_header);
        self.left_out.combine(&later.left_out);
    }
}

impl Frame {
    fn is_header_again(&self, row: Row) -> bool {
        let is_same = |cells: &Vec<String>| {
            cells.iter().enumerate().all(|(column, text)| row.cell(column).text == text) && row.filled().count() > 1
        };
        self.header.as_ref().is_some_and(|header| header.rows.iter().any(is_same))
    }

    fn is_other_header(&self, row: Row, is_set_off: bool) -> bool {
        let (values, words) = self.shape.fit(row);
        values == 0
            && words > usize::from(!is_set_off)
            && self.shape.is_wordy(row)
            && row.filled().count() > 1
            && !row.filled().any(|(_, cell)| is_value(cell))
            && !row.filled().take(1).all(|_| has_total_word(row) && row.filled().count() < 3)
    }

    /// Returns whether any row was left out.
    pub fn leave_out(&mut self, job: &mut Job, mut strays: Strays, settings: &mut Settings) -> Result<bool> {
        let found = if settings.totals == Some(Totals::Keep) { Found::default() } else { strays.ledger.find() };
        if let Some(line) = found.sure.iter().chain(&found.doubtful).min().filter(|_| self.shape.has_two_tables()) {
            let what = "there seem to be two tables side by side, and this line has a total of one of them. Put each in a \
                        sheet or a file of its own";
            return Err(job.doubt(
                *line,
                what,
                &[("it is one table, and all its rows are data", "`totals` as \"keep\"".to_owned())],
            ));
        }
        if let Some(lines) = self.stated.clone() {
            let mut totals = [&found.sure[..], &found.doubtful].concat();
            totals.sort_unstable();
            if settings.totals != Some(Totals::Skip) {
                strays.left_out.update(&(found.sure.len() as u32).to_le_bytes());
            }
            must_still_hold(job, &lines, strays.left_out.finalize(), settings)?;
            if settings.totals == Some(Totals::Skip) {
                return Ok(self.drop_rows(job, &totals, TOTALS, "`totals` as \"keep\""));
            }
            if !found.sure.is_empty() {
                let what = sentence_about(&found.sure, ["looks like a total", "look like totals"]);
                job.note(format!(
                    "{what}, but `lines` has made that data. To leave totals out, pass `totals` as \"skip\"."
                ));
            }
            return Ok(false);
        }

        let all = self.lines();
        if let Some((line, end)) = strays.other_header {
            let totals = all.without(&found.sure);
            let ways = [
                ("you want the table above", totals.within(0, end).argument()),
                ("you want the one below", totals.within(line, u32::MAX).argument()),
                ("it is a row", totals.argument()),
            ];
            return Err(job.doubt(line, "this line looks like the header of another table", &ways));
        }
        let mut has_dropped = self.drop_rows(
            job,
            &strays.repeated_headers,
            ["repeats the header, and is", "repeat the header, and are"],
            &all.argument(),
        );
        let Found { mut sure, doubtful, sections, trailing, unlabelled } = found;
        if !doubtful.is_empty() && settings.totals.is_none() {
            return Err(self.doubt_about_totals(job, &sure, &doubtful));
        }
        if sure.is_empty() && doubtful.is_empty() && !sections.is_empty() {
            let ways = [
                ("they are headings", self.lines().without(&sections).argument()),
                ("they are data", self.lines().argument()),
            ];
            return Err(job.doubt(
                sections[0],
                sentence_about(&sections, ["has only a label", "have only a label, as the headings of sections do"]),
                &ways,
            ));
        }
        sure.extend(doubtful);
        sure.sort_unstable();
        if !trailing.is_empty() {
            let kept = self.lines().without(&sure).without(&sections);
            let ways = [("that is no data", kept.without(&trailing).argument()), ("it is", kept.argument())];
            let what = sentence_about(&trailing, ["comes", "come"]) + " after the total that seems to end the table";
            return Err(job.doubt(trailing[0], what, &ways));
        }
        if let Some((line, label)) = unlabelled.first() {
            job.note(format!("rows with no label get that of their group, as line {line} gets {label:.80}."));
        }
        self.group_labels = unlabelled.into_iter().collect();
        has_dropped |=
            self.drop_rows(job, &sections, ["heads a section, and is", "head sections, and are"], &all.argument());
        Ok(self.drop_rows(job, &sure, TOTALS, "`totals` as \"keep\", or choose the `lines`") || has_dropped)
    }

    fn drop_rows(&mut self, job: &mut Job, lines: &[u32], what: [&str; 2], keeping: &str) -> bool {
        if !lines.is_empty() {
            job.note(format!("{} not loaded. To load such rows, pass {keeping}.", sentence_about(lines, what)));
            self.body = self.body.without(lines);
        }
        !lines.is_empty()
    }

    fn doubt_about_totals(&self, job: &Job, sure: &[u32], doubtful: &[u32]) -> crate::model::Error {
        let mut what = sentence_about(doubtful, ["may be a total", "may be totals"])
            + " of other rows, which a sum would count twice";
        let mut as_data = "`totals` as \"keep\"".to_owned();
        if !sure.is_empty() {
            what += &format!(", and {}", sentence_about(sure, ["is one", "are totals"]));
            as_data =
                Some(self.lines().without(sure).argument()).filter(|it| it.len() <= LONGEST_LINES).unwrap_or(as_data);
        }
        job.doubt(doubtful[0], what, &[("so", "`totals` as \"skip\"".to_owned()), ("not", as_data)])
    }
}

const TOTALS: [&str; 2] = ["is a total, and is", "are totals, and are"];

/// With `lines` from an earlier load, rows that were added since would be cut off or mistaken.
fn must_still_hold(job: &Job, lines: &Lines, left_out: u32, settings: &mut Settings) -> Result<()> {
    if settings.left_out.replace(left_out).is_none_or(|earlier| earlier == left_out) {
        return Ok(());
    }
    let change = if lines.is_open() { "its totals" } else { "the rows that this leaves out" };
    let ways = [
        ("those lines are still right", lines.argument()),
        ("not", "others, or `lines` as \"auto\" to have them found".to_owned()),
    ];
    Err(job.doubt(
        lines.first(),
        format!("it was loaded with {}, and {change} have changed since", lines.argument()),
        &ways,
    ))
}
