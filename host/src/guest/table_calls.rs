//! What a running goal can ask about a table. `prolog/memory/tables/served.pl` asks it.
//!
//! A question is three flat terms: the call, a row with its arguments bound or not, and tests or row numbers.

use std::cmp::Ordering;

use super::{Cell, CellReader};
use crate::model::{Result, Value};
use crate::sandbox::garbled;

pub struct TableQuestion<'a> {
    pub call: TableCall<'a>,
    pub row: Vec<Cell<'a>>,
    pub row_bytes: &'a [u8],
    pub more: Vec<Cell<'a>>,
}

#[derive(Clone, Copy)]
pub enum TableCall<'a> {
    /// `list` is the digest of the table's list of chunks. The third term has the columns that are to be floats.
    Open {
        stamp: i64,
        list: &'a str,
        is_kept: bool,
    },
    /// The rows with these numbers, and those that match the row where it is a pattern.
    Hide {
        before: i64,
        after: i64,
        has_pattern: bool,
    },
    Rows {
        stamp: i64,
        from: u32,
        most: usize,
        skipped: u64,
        is_numbered: bool,
    },
    /// For a row that only has variables and constants.
    Count {
        stamp: i64,
        from: u32,
    },
    Hash,
    /// Whether a cell of the row has this text, as a purge matches it.
    Mentions(&'a str),
}

impl<'a> TableQuestion<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = CellReader(bytes);
        let call = TableCall::of(&reader.read()?).ok_or_else(|| garbled("it is no question about a table"))?;
        let (before, row) = (reader.0, reader.read()?);
        Ok(Self { call, row, row_bytes: &before[..before.len() - reader.0.len()], more: reader.read()? })
    }
}

impl<'a> TableCall<'a> {
    fn of(cells: &[Cell<'a>]) -> Option<Self> {
        let value = |index: usize| if let Cell::Value(value) = cells.get(index)? { Some(*value) } else { None };
        let number = |index| if let Value::Integer(number) = value(index)? { Some(number) } else { None };
        let text = |index| if let Value::Text(text) = value(index)? { Some(text) } else { None };
        match text(0)? {
            name @ ("rows" | "numbered") => Some(Self::Rows {
                stamp: number(1)?,
                from: number(2)? as u32,
                skipped: number(3)? as u64,
                most: number(4)? as usize,
                is_numbered: name == "numbered",
            }),
            "count" => Some(Self::Count { stamp: number(1)?, from: number(2)? as u32 }),
            "open" => Some(Self::Open { stamp: number(1)?, list: text(2)?, is_kept: text(3)? == "kept" }),
            "hide" => Some(Self::Hide { before: number(1)?, after: number(2)?, has_pattern: text(3)? == "pattern" }),
            "hash" => Some(Self::Hash),
            "mentions" => Some(Self::Mentions(text(1)?)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Arithmetic(Relation),
    /// In the standard order of terms.
    Standard(Relation),
    IsNumber,
    IsAtom,
    /// `\+ missing(Cell)`.
    IsPresent,
    /// Only Prolog can tell whether a list matches.
    IsNested,
}

#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Value(Value<'a>),
    Column(usize),
}

#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub column: usize,
    pub operator: Operator,
    pub operand: Operand<'a>,
}

impl<'a> Test<'a> {
    /// What it takes for a row to unify with these.
    pub fn of_arguments(row: &[Cell<'a>]) -> Vec<Self> {
        let test = |(column, cell): (usize, &Cell<'a>)| match *cell {
            Cell::Unbound => None,
            Cell::Value(value) => {
                Some(Self { column, operator: Operator::Standard(Relation::Equal), operand: Operand::Value(value) })
            }
            Cell::Compound | Cell::String(_) => {
                Some(Self { column, operator: Operator::IsNested, operand: Operand::Column(column) })
            }
        };
        row.iter().enumerate().filter_map(test).collect()
    }

    /// Each is four cells: a column, the name of a built-in, and then `column` or `value` with one of those.
    pub fn read_all(cells: &[Cell<'a>], columns: usize) -> Result<Vec<Self>> {
        let column = |cell: Cell| match cell {
            Cell::Value(Value::Integer(column)) => usize::try_from(column).ok().filter(|column| *column < columns),
            _ => None,
        };
        let test = |&[left, name, sort, right]: &[Cell<'a>; 4]| {
            let operand = match (sort, right) {
                (Cell::Value(Value::Text("value")), Cell::Value(value)) => Operand::Value(value),
                _ => Operand::Column(column(right)?),
            };
            let Cell::Value(Value::Text(name)) = name else { return None };
            Some(Self { column: column(left)?, operator: Operator::named(name)?, operand })
        };
        cells.as_chunks().0.iter().map(test).collect::<Option<_>>().ok_or_else(|| garbled("it has an unknown test"))
    }
}

impl Relation {
    fn among(names: [&str; 6], name: &str) -> Option<Self> {
        use Relation::*;
        names
            .iter()
            .position(|known| *known == name)
            .map(|index| [Less, AtMost, Greater, AtLeast, Equal, Unequal][index])
    }

    pub(super) fn arithmetic(name: &str) -> Option<Self> {
        Self::among(["<", "=<", ">", ">=", "=:=", "=\\="], name)
    }

    pub(super) fn standard(name: &str) -> Option<Self> {
        Self::among(["@<", "@=<", "@>", "@>=", "==", "\\=="], name)
    }

    #[inline(always)]
    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
        }
    }
}

impl Operator {
    fn named(name: &str) -> Option<Self> {
        match name {
            "number" => Some(Self::IsNumber),
            "atom" => Some(Self::IsAtom),
            "present" => Some(Self::IsPresent),
            _ => Relation::arithmetic(name).map(Self::Arithmetic).or(Relation::standard(name).map(Self::Standard)),
        }
    }
}
