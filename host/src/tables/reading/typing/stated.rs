//! The `columns` argument, such as `id:text, amount:decimal, day:date(dmy)`.

use crate::model::{ColumnType, Error, Result, Spelling};
use crate::tables::reading::names::snake_case;

pub struct Stated {
    pub name: String,
    /// `None` where only the name is given.
    pub kind: Option<ColumnType>,
    pub spelling: Option<Spelling>,
    pub first_year: Option<u16>,
    /// The item as the caller wrote it.
    pub written: String,
}

pub fn parse_stated(text: &str) -> Result<Vec<Stated>> {
    let mut columns: Vec<Stated> = Vec::new();
    for item in text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty()) {
        let (name, kind) = item.rsplit_once(':').map_or((item, None), |(name, kind)| (name, Some(kind.to_lowercase())));
        let (kind, first_year) = kind.as_deref().map(split_first_year).unzip();
        let (kind, spelling) = kind.map(|kind| parse_type(item, kind)).transpose()?.unzip();
        let name = snake_case(name);
        if name.is_empty() || columns.iter().any(|earlier| earlier.name == name) {
            return Err(Error::invalid(format!("In `columns`, `{item:.80}` needs a name that no other column has.")));
        }
        let (spelling, first_year) = (spelling.flatten(), first_year.flatten());
        columns.push(Stated { name, kind, spelling, first_year, written: item.to_owned() });
    }
    Ok(columns)
}

/// Of `date(dmy from 1930)` or `date(from 1930)`.
fn split_first_year(kind: &str) -> (&str, Option<u16>) {
    let split = kind.split_once("from ").filter(|(start, _)| start.trim().starts_with("date"));
    let year = split
        .and_then(|(_, year)| year.trim_matches([')', ' ']).parse().ok().filter(|year| (1000..2900).contains(year)));
    split.filter(|_| year.is_some()).map_or((kind, None), |(start, _)| (start.trim_end_matches(['(', ' ']), year))
}

fn parse_type(item: &str, text: &str) -> Result<(ColumnType, Option<Spelling>)> {
    let (word, spelling) =
        text.split_once('(').map_or((text, None), |(word, rest)| (word, Some(rest.trim_matches([')', ' ']))));
    let parsed = ColumnType::ALL.into_iter().find(|kind| kind.word() == word.trim()).and_then(|kind| {
        let allowed = match kind {
            ColumnType::Date => &Spelling::OF_DATES[..],
            ColumnType::Text => &[Spelling::Time],
            _ if kind.is_numeric() || kind == ColumnType::Any => &Spelling::OF_NUMBERS,
            _ => &[],
        };
        let known = |word| allowed.iter().copied().find(|spelling| spelling.word() == word).map(Some);
        Some((kind, spelling.map_or(Some(None), known)?))
    });
    parsed.ok_or_else(|| {
        Error::invalid(format!(
            "In `columns`, `{item:.80}` has no known type. The types are text, integer, number, decimal, date, boolean \
             and any. A date may give its order, as date(dmy), date(mdy) or date(ymd), and its century, as date(dmy from 1930). \
             A number may give its decimal mark, as decimal(point) or decimal(comma). Times of day are text(time)."
        ))
    })
}
