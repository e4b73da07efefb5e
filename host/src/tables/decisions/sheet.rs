//! A CSV file or a sheet as a decision table.

use super::conditions::{Choice, Constant, Test};
use super::spelling::{self, Operand};
use super::{DecisionTable, Rule, must_be_few};
use crate::model::{Column, ColumnType, Error, Hit, Result, Settings, Spelling};
use crate::tables::reading::grid::{Form, Row, Rows};
use crate::tables::reading::names::{column_names, snake_case};
use crate::tables::reading::typing::{self, Evidence, Guess, Reading, is_missing, is_value};
use crate::tables::reading::{Grid, Job, Lines, Stated};

/// The names of columns that are for people to read.
const BOUNDS: [&str; 10] = ["from", "to", "min", "max", "minimum", "maximum", "over", "under", "threshold", "since"];
const NOTES: [&str; 14] = [
    "note",
    "notes",
    "comment",
    "comments",
    "remark",
    "remarks",
    "annotation",
    "annotations",
    "description",
    "rule",
    "rule_id",
    "rule_no",
    "rule_number",
    "rule_name",
];
const LONGEST_TEST: usize = 20_000;
const REMEDY: &str = "Mend one of them: an empty cell matches any value, and never repeats the one above it. \
    If the upper row is to win, pass `hit` as \"first\"";

/// The outputs that `decides` names, each with its values by their priority.
fn outputs_in(decides: &str) -> Result<Vec<(String, Vec<String>)>> {
    let (mut outputs, mut rest) = (Vec::new(), decides.trim_matches([' ', '[', ']']));
    while !rest.is_empty() {
        let (name, tail) = rest.split_at(rest.find([',', '(']).unwrap_or(rest.len()));
        let (order, tail) = tail.strip_prefix('(').and_then(|tail| tail.split_once(')')).unwrap_or(("", tail));
        let order = Vec::from_iter(order.split(',').map(|value| value.trim().to_owned()));
        // A heading may have brackets too, as `Fee (GBP)` does.
        outputs.push(if order.len() > 1 {
            (snake_case(name), order)
        } else {
            (snake_case(&format!("{name} {}", order[0])), Vec::new())
        });
        rest = tail.trim_start_matches([',', ' ', '(']);
    }
    let mistake = || Error::invalid("`decides` names the output columns, such as \"discount\" or \"status, rate\".");
    Some(outputs).filter(|outputs| !outputs.is_empty()).ok_or_else(mistake)
}

struct Sheet<'a> {
    grid: &'a Grid,
    stated: &'a [Stated],
    /// What the table had when it was last loaded.
    earlier: &'a [Column],
    headings: Vec<String>,
    names: Vec<String>,
    rows: Vec<Row<'a>>,
}

/// The inner error is for a grid that lacks the columns which `decides` names.
pub fn read(
    job: &mut Job,
    grid: &Grid,
    settings: &Settings,
    (stated, earlier): (&[Stated], &[Column]),
) -> Result<Result<DecisionTable>> {
    let wanted = outputs_in(settings.decides.as_deref().unwrap_or_default())?;
    let lines = settings.lines.as_deref().map_or(Ok(Lines::all()), Lines::parse)?;
    let mut pieces = Vec::<Rows>::new();
    for piece in &grid.pieces {
        pieces.push(piece()?);
        if pieces.iter().map(|rows| rows.iter().count()).sum::<usize>() > super::MOST_RULES + 1000 {
            break;
        }
    }
    let mut rows = Vec::from_iter(pieces.iter().flat_map(Rows::iter).filter(|row| lines.contains(row.line)));
    let headings_of = |row: &Row| Vec::from_iter((0..row.width).map(|column| row.cell(column).text.to_owned()));
    let has_outputs = |headings: &Vec<String>| {
        let names = column_names(headings);
        wanted.iter().all(|(name, _)| names.contains(name))
            && headings.iter().filter(|it| !it.is_empty()).count() > wanted.len()
    };
    let header =
        grid.names.is_none().then(|| rows.iter().take(100).position(|row| has_outputs(&headings_of(row)))).flatten();
    let Some(headings) = grid.names.clone().filter(has_outputs).or(header.map(|place| headings_of(&rows[place])))
    else {
        let widest = rows.iter().take(20).rev().max_by_key(|row| row.filled().count()).map(headings_of);
        let names = column_names(&grid.names.clone().or(widest).unwrap_or_default()).join(", ");
        let label = &job.label;
        return Ok(Err(Error::invalid(format!(
            "`decides` must name some of the columns of {label}, and leave others as inputs. It has: {names:.600}."
        ))));
    };
    rows.drain(..header.map_or(0, |place| place + 1));
    must_be_few(job, rows.len())?;
    let sheet = Sheet { grid, stated, earlier, names: column_names(&headings), headings, rows };
    sheet.must_be_plain(job, &lines)?;
    sheet.table(job, &wanted, settings.hit.unwrap_or_default()).map(Ok)
}

impl Sheet<'_> {
    fn must_be_plain(&self, job: &mut Job, lines: &Lines) -> Result<()> {
        let (marks, is_rule) = (&self.grid.marks, |line: &u32| self.rows.iter().any(|row| row.line == *line));
        if let Some(line) = marks.tall.iter().chain(marks.spans.iter().map(|(line, _)| line)).find(|line| is_rule(line))
        {
            let what = "this row has a merged cell, and the cells under that would match any input. Unmerge it, and fill each in";
            return Err(job.doubt(*line, what, &[("it is no rule", lines.without(&[*line]).argument())]));
        }
        let has_heading = |column: usize| self.headings.get(column).is_some_and(|heading| !heading.is_empty());
        if let Some((row, cell)) =
            self.rows.iter().find_map(|row| Some((row, row.filled().find(|(at, _)| !has_heading(*at))?.1)))
        {
            let what = format!(
                "`{:.80}` is in a column that has no heading. Name the column. In a CSV file, put quotes around a list",
                cell.text
            );
            return Err(job.doubt(row.line, what, &[]));
        }
        if let Some(line) = marks.hidden.iter().find(|line| is_rule(line)) {
            job.note(format!("line {line} is hidden, and is a rule all the same."));
        }
        Ok(())
    }

    fn table(&self, job: &mut Job, wanted: &[(String, Vec<String>)], hit: Hit) -> Result<DecisionTable> {
        if let Some(unknown) = self.stated.iter().find(|stated| !self.names.contains(&stated.name)) {
            return Err(Error::invalid(format!(
                "{} has no column {:.80}, which `columns` names.",
                job.label, unknown.name
            )));
        }
        let order_of =
            |column: &usize| wanted.iter().find(|(name, _)| *name == self.names[*column]).map(|(_, order)| order);
        let named = (0..self.names.len()).filter(|column| !self.headings[*column].is_empty());
        let (outputs, others) = named.partition::<Vec<_>, _>(|column| order_of(column).is_some());
        let is_note = |column: &usize| {
            (NOTES.contains(&&*self.names[*column]) || self.headings[*column] == "#")
                && !self.column(*column).0.is_stated
        };
        let (notes, inputs) = others.into_iter().partition::<Vec<_>, _>(is_note);
        for name in notes.iter().map(|column| &self.names[*column]) {
            job.note(format!("column {name} is taken as a note. To test it, pass `columns` as \"{name}:text\"."));
        }
        if let Some(row) = self.rows.iter().find(|row| outputs.iter().all(|column| row.cell(*column).is_blank())) {
            return Err(job.doubt(
                row.line,
                "this row has no output",
                &[("it is no rule", Lines::all().without(&[row.line]).argument())],
            ));
        }
        let mut table = DecisionTable { hit, allowed: vec![Test::any(); inputs.len()], ..DecisionTable::default() };
        table.rules =
            self.rows.iter().map(|row| Rule { line: row.line, tests: Vec::new(), outputs: Vec::new() }).collect();
        for &column in &inputs {
            let (typed, tests) = self.input(job, column)?;
            table.inputs.push(typed);
            table.rules.iter_mut().zip(tests).for_each(|(rule, test)| rule.tests.push(test));
        }
        for column in &outputs {
            let (typed, values) = self.output(job, *column)?;
            let meant = |word: &String| {
                let spelt = self.rows.iter().zip(&values).find(|(row, value)| {
                    [Operand::of(row.cell(*column).text).text, value.to_string()]
                        .iter()
                        .any(|own| own.eq_ignore_ascii_case(word))
                });
                spelt.map_or_else(|| Constant::Text(word.clone()), |(_, value)| value.clone())
            };
            table.orders.push(order_of(column).into_iter().flatten().map(meant).collect());
            table.outputs.push(typed);
            table.rules.iter_mut().zip(values).for_each(|(rule, value)| rule.outputs.push(value));
        }
        if matches!(hit, Hit::Priority | Hit::OutputOrder) == table.orders.iter().all(Vec::is_empty) {
            return Err(Error::invalid(
                "`hit` as priority or output_order needs the order of the outputs, and no other `hit` takes one. \
                 Give it in `decides`, highest first, as in \"status(declined, refer, approved)\".",
            ));
        }
        let says_otherwise = |row: &Row| inputs.iter().any(|column| spelling::says_otherwise(row.cell(*column).text));
        let is_default = self.rows.last().is_some_and(says_otherwise)
            && table.rules.last().is_some_and(|it| it.tests.iter().all(Test::is_any));
        table.default = table.rules.pop_if(|_| is_default).map(|rule| (rule.outputs, rule.line));
        if let Some(row) = self.rows[..table.rules.len()].iter().find(|row| hit != Hit::First && says_otherwise(row)) {
            let what = "a row that says `otherwise` must be the last, and test nothing else";
            return Err(job.doubt(row.line, what, &[("rows are tried from the top", "`hit` as \"first\"".to_owned())]));
        }
        table.checked(job, REMEDY)
    }

    /// With whether its spelling is stated.
    fn column(&self, column: usize) -> (Column, bool) {
        let name = &self.names[column];
        let kept = self.earlier.iter().find(|earlier| earlier.name == *name && earlier.is_stated).cloned();
        let given =
            self.stated.iter().find(|stated| stated.name == *name && stated.kind.is_some()).map(|stated| Column {
                kind: stated.kind,
                spelling: stated.spelling,
                first_year: stated.first_year,
                is_stated: true,
                ..Column::called(name)
            });
        let column = given.or(kept).unwrap_or_else(|| Column::called(name));
        let has_spelling = column.spelling.is_some();
        (column, has_spelling)
    }

    fn refusal(&self, job: &Job, (line, column): (u32, usize), text: &str, problem: &str) -> Error {
        job.doubt(line, format!("`{text:.80}` in column {:.80} {problem}", self.names[column]), &[])
    }

    fn input(&self, job: &mut Job, column: usize) -> Result<(Column, Vec<Test<Constant>>)> {
        let (stated, has_mark) = self.column(column);
        let manner = spelling::Stated { is_text: stated.kind == Some(ColumnType::Text), has_mark };
        let spelt = |row: &Row| {
            let cell = row.cell(column);
            let test = if cell.text.len() > LONGEST_TEST {
                Err("is too long for a test".into())
            } else {
                spelling::read(cell, manner)
            };
            job.go_on()?;
            test.map_err(|problem| self.refusal(job, (row.line, column), cell.text, &problem))
        };
        let tests = self.rows.iter().map(spelt).collect::<Result<Vec<_>>>()?;
        let operands =
            || self.rows.iter().zip(&tests).flat_map(|(row, test)| test.values().map(move |operand| (row, operand)));
        let compares =
            tests.iter().filter(|test| test.is_ordered()).flat_map(Test::values).any(|it| it.form != Form::Text);
        let (mut typed, reading) =
            self.typed(job, column, operands().map(|(row, operand)| (row.line, operand)), compares)?;
        let is_stray = |operand: &Operand| operand.form != Form::Null && !is_value(operand.cell());
        let is_mixed = reading.kind == ColumnType::Any && !typed.is_stated;
        if let Some((row, _)) = operands().find(|(_, operand)| is_stray(operand)).filter(|_| compares || is_mixed) {
            let problem = format!(
                "is no number, date or range, as the other tests there are. Mend it, or if they are all texts, pass `columns` as \"{}:text\"",
                typed.name
            );
            return Err(self.refusal(job, (row.line, column), row.cell(column).text, &problem));
        }
        let is_bound = typed.name.split('_').any(|word| BOUNDS.contains(&word));
        if let Some((row, _)) =
            operands().next().filter(|_| is_bound && !compares && !typed.is_stated && is_ordered(reading.kind))
        {
            let problem = format!(
                "is passed only by that very value, though the heading names a bound. Write a test such as >= 5 or \
                 [5..10), in one column for each input. If equality is meant, pass `columns` as \"{}:{}\"",
                typed.name,
                reading.kind.word()
            );
            return Err(self.refusal(job, (row.line, column), row.cell(column).text, &problem));
        }
        let read = |(row, test): (&Row, &Test<Operand>)| {
            let test = test
                .try_map(|operand| constant(operand, reading).filter(|_| !is_stray_marker(operand, reading)).ok_or(()));
            let problem = match &test {
                Err(()) => {
                    format!("has a value that is not of the type {}, or has more than 15 digits", reading.kind.word())
                }
                Ok(test) if test.is_always_met() => {
                    "holds for every value, since a comma means `or`. For both, write `and`".to_owned()
                }
                Ok(test) => return Ok(test.clone()),
            };
            Err(self.refusal(job, (row.line, column), row.cell(column).text, &problem))
        };
        let read = self.rows.iter().zip(&tests).map(read).collect::<Result<Vec<_>>>()?;
        // That its bounds are whole does not say that an input is.
        if typed.kind == Some(ColumnType::Integer) && !typed.is_stated {
            typed.kind = Some(ColumnType::Decimal);
        }
        let has_bounds =
            |test: &Test<Constant>| test.choices.iter().any(|choice| matches!(choice, Choice::Between(..)));
        match self
            .rows
            .iter()
            .zip(&read)
            .find(|(_, test)| has_bounds(test))
            .filter(|_| compares && !is_ordered(reading.kind))
        {
            Some((row, _)) => Err(self.refusal(
                job,
                (row.line, column),
                row.cell(column).text,
                &format!(
                    "compares values that are read as {}. State their type, with `columns` as \"{}:decimal\"",
                    reading.kind.word(),
                    typed.name
                ),
            )),
            None => Ok((typed, read)),
        }
    }

    fn output(&self, job: &mut Job, column: usize) -> Result<(Column, Vec<Constant>)> {
        let operand = |row: &Row| match row.cell(column) {
            cell if cell.form == Form::Typed && !cell.is_blank() => Operand::of(cell.text),
            cell => Operand { form: if cell.is_blank() { Form::Null } else { cell.form }, text: cell.text.to_owned() },
        };
        let operands = Vec::from_iter(self.rows.iter().map(operand));
        let (typed, reading) = self.typed(job, column, self.rows.iter().map(|row| row.line).zip(&operands), false)?;
        let problem = format!("is not of the type {}, or has more than 15 digits", reading.kind.word());
        let read = |(row, operand): (&Row, &Operand)| {
            constant(operand, reading).ok_or_else(|| self.refusal(job, (row.line, column), &operand.text, &problem))
        };
        Ok((typed, self.rows.iter().zip(&operands).map(read).collect::<Result<_>>()?))
    }

    /// As the reader of tables types a column that has just these values.
    fn typed<'o>(
        &self,
        job: &mut Job,
        column: usize,
        operands: impl Iterator<Item = (u32, &'o Operand)>,
        compares: bool,
    ) -> Result<(Column, Reading)> {
        // The first piece of a table is searched for versions such as 1.10, which bounds are not.
        let (mut evidence, (mut typed, has_spelling)) = (Evidence::new(!compares), self.column(column));
        let mut first_line = None;
        for (line, operand) in operands {
            evidence.observe(operand.cell(), line);
            first_line.get_or_insert(line);
        }
        let name = &self.names[column];
        let choice = typing::Choice {
            name,
            evidence: &evidence,
            separator: self.grid.separator,
            is_typed: false,
            elsewhere: &[],
        };
        let argument = |kind: &str| format!("`columns` as \"{name}:{kind}\"");
        if typed.kind.is_none() && matches!(choice.guess(), Guess::Ambiguous(ColumnType::Date)) {
            let ways = [("the day comes first", Spelling::Dmy), ("the month does", Spelling::Mdy)];
            let ways = ways.map(|(condition, order)| (condition, argument(&format!("date({})", order.word()))));
            return Err(job.doubt(
                first_line.unwrap_or(1),
                format!("the dates of column {name} can be read in two ways"),
                &ways,
            ));
        }
        let mut notes = Vec::new();
        let mut reading = choice.settle(&mut typed, has_spelling, &mut notes).map_err(|doubt| {
            let ways = Vec::from_iter(doubt.ways.iter().map(|(condition, kind)| (*condition, argument(kind))));
            job.doubt(doubt.line, format!("in column {name:.80}, {}", doubt.why), &ways)
        })?;
        notes
            .iter()
            .filter(|_| reading.kind == ColumnType::Text)
            .for_each(|note| job.note(format!("column {name:.80} {note}")));
        if reading.kind == ColumnType::Number {
            (reading.kind, typed.kind) = (ColumnType::Decimal, Some(ColumnType::Decimal));
        }
        Ok((typed, reading))
    }
}

fn is_ordered(kind: ColumnType) -> bool {
    kind.is_numeric() || kind == ColumnType::Date
}

fn is_stray_marker(operand: &Operand, reading: Reading) -> bool {
    is_ordered(reading.kind) && operand.form != Form::Null && is_missing(&operand.text)
}

fn constant(operand: &Operand, reading: Reading) -> Option<Constant> {
    match operand.form {
        Form::Null => Some(Constant::Missing),
        _ => Constant::of(reading.value(operand.cell(), &mut String::new())?),
    }
}
