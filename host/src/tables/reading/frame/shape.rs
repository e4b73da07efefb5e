//! What the rows of a table usually have in each column, so that another kind of row stands out.

use crate::model::Spelling;
use crate::tables::reading::grid::{Cell, Row};
use crate::tables::reading::typing::{Kind, Numeral, is_code, is_missing, kind_of};

#[derive(Default)]
pub struct Shape(pub Vec<Usual>);

pub struct Usual {
    /// `None` for text.
    pub kind: Option<Kind>,
    /// Its decimal mark.
    pub mark: Spelling,
    pub is_filled: bool,
    is_empty: bool,
    pub has_years: bool,
    /// It counts the rows.
    pub is_serial: bool,
    /// Once its values begin, hardly any text comes among them.
    pub is_pure: bool,
}

/// Neither blank nor missing.
pub fn says_something(cell: Cell) -> bool {
    !cell.is_blank() && !is_missing(cell.text)
}

pub fn year_in(cell: Cell) -> Option<i32> {
    cell.text.parse().ok().filter(|year| (1800..=2100).contains(year))
}

/// A published figure may have a flag, as `13.1 p` has for provisional.
fn rough_kind(cell: Cell) -> Option<Kind> {
    let is_flag = |flag: &str| flag.len() == 1 && flag.starts_with(|letter: char| letter.is_ascii_lowercase());
    let flagged = cell.text.rsplit_once(' ').filter(|(_, flag)| is_flag(flag));
    kind_of(cell).or_else(|| kind_of(Cell { text: flagged?.0, ..cell }))
}

fn follows(before: Cell, after: Cell) -> bool {
    before.text.parse::<u32>().is_ok_and(|number| after.text.parse() == Ok(u64::from(number) + 1))
}

impl Shape {
    pub fn of(rows: &[Row]) -> Self {
        let width = rows.iter().map(|row| row.width).max().unwrap_or_default();
        Self((0..width).map(|column| Usual::of(rows, column)).collect())
    }

    pub fn kind(&self, column: usize) -> Option<Kind> {
        self.0.get(column)?.kind
    }

    /// The columns of numbers, dates or truth values.
    pub fn typed(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|column| self.kind(*column).is_some())
    }

    /// How many of the row's cells in typed columns have their column's kind, and how many have not.
    pub fn fit(&self, row: Row) -> (usize, usize) {
        let said = self.typed().filter(|column| says_something(row.cell(*column)));
        said.fold((0, 0), |(right, wrong), column| match (self.kind(column), rough_kind(row.cell(column))) {
            (Some(Kind::Date), Some(Kind::Number)) => (right + 1, wrong),
            (usual, own) if usual == own => (right + 1, wrong),
            _ => (right, wrong + 1),
        })
    }

    /// It has no value where the other rows have one, but words where they never do.
    pub fn is_wordy(&self, row: Row) -> bool {
        let is_word = |cell: Cell| says_something(cell) && !is_code(cell.text);
        self.fit(row).0 == 0 && self.typed().any(|column| self.0[column].is_pure && is_word(row.cell(column)))
    }

    /// After a column of numbers and an empty one, names and numbers begin again.
    pub fn has_two_tables(&self) -> bool {
        let has_numbers = |columns: &[Usual]| columns.iter().any(|usual| usual.kind == Some(Kind::Number));
        let is_table = |columns: &&[Usual]| has_numbers(columns) && columns[0].kind != Some(Kind::Number);
        self.0.split(|usual| usual.is_empty).filter(is_table).count() > 1
    }

    /// It lacks a cell that most rows have.
    pub fn has_gap(&self, row: Row) -> bool {
        self.0.iter().enumerate().any(|(column, usual)| usual.is_filled && row.cell(column).is_blank())
    }
}

impl Usual {
    fn of(rows: &[Row], column: usize) -> Self {
        let cells = Vec::from_iter(rows.iter().map(|row| row.cell(column)).filter(|cell| says_something(*cell)));
        let kinds = Vec::from_iter(cells.iter().map(|cell| rough_kind(*cell)));
        let most_of = |kinds: &[Option<Kind>]| {
            let is_most = |kind: &Kind| kinds.iter().filter(|own| **own == Some(*kind)).count() * 2 > kinds.len();
            [Kind::Number, Kind::Date, Kind::Truth].into_iter().find(is_most)
        };
        let among_values = Vec::from_iter(kinds.iter().skip_while(|kind| kind.is_none()));
        let count = |test: &dyn Fn(Cell) -> bool| cells.iter().filter(|cell| test(**cell)).count();
        let [points, commas] = Spelling::OF_NUMBERS.map(|mark| count(&|cell| Numeral::read(cell.text, mark).is_some()));
        Self {
            // Lines of notes above the data may outnumber it.
            kind: most_of(&kinds).or_else(|| most_of(&kinds[kinds.len() * 2 / 3..]).filter(|_| kinds.len() > 3)),
            mark: if commas > points { Spelling::Comma } else { Spelling::Point },
            is_filled: rows.iter().filter(|row| !row.cell(column).is_blank()).count() * 2 > rows.len(),
            is_empty: cells.is_empty(),
            has_years: count(&|cell| year_in(cell).is_some()) * 3 > cells.len() * 2,
            is_serial: cells.len() > 4 && cells.windows(2).all(|pair| follows(pair[0], pair[1])),
            is_pure: among_values.iter().filter(|kind| kind.is_none()).count() <= 1 + among_values.len() / 20,
        }
    }
}
