//! The `columns` argument, such as `id:text, amount:decimal, day:date(dmy)`.

use crate::model::{ColumnType, Error, Result, Spelling};
use crate::tables::names::snake_case;

pub struct Stated {
    pub name: String,
    /// `None` where only the name is given.
    pub kind: Option<ColumnType>,
    pub spelling: Option<Spelling>,
}

pub fn parse_stated(text: &str) -> Result<Vec<Stated>> {
    let mut columns: Vec<Stated> = Vec::new();
    for item in text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty()) {
        let (name, kind) = item.rsplit_once(':').map_or((item, None), |(name, kind)| (name, Some(kind)));
        let (kind, spelling) = kind.map(|kind| parse_type(item, &kind.to_lowercase())).transpose()?.unzip();
        let name = snake_case(name);
        if name.is_empty() || columns.iter().any(|earlier| earlier.name == name) {
            return Err(Error::invalid(format!("In `columns`, `{item:.80}` needs a name that no other column has.")));
        }
        columns.push(Stated { name, kind, spelling: spelling.flatten() });
    }
    Ok(columns)
}

fn parse_type(item: &str, text: &str) -> Result<(ColumnType, Option<Spelling>)> {
    let (word, spelling) =
        text.split_once('(').map_or((text, None), |(word, rest)| (word, Some(rest.trim_matches([')', ' ']))));
    let parsed = ColumnType::ALL.into_iter().find(|kind| kind.word() == word.trim()).and_then(|kind| {
        let allowed = match kind {
            ColumnType::Date => &Spelling::OF_DATES[..],
            _ if kind.is_numeric() => &Spelling::OF_NUMBERS,
            _ => &[],
        };
        let known = |word| allowed.iter().copied().find(|spelling| spelling.word() == word).map(Some);
        Some((kind, spelling.map_or(Some(None), known)?))
    });
    parsed.ok_or_else(|| {
        Error::invalid(format!(
            "In `columns`, `{item:.80}` has no known type. The types are text, integer, number, decimal, date, boolean \
             and any. A date may give its order, as date(dmy), date(mdy) or date(ymd), and a number its decimal mark, as \
             decimal(point) or decimal(comma)."
        ))
    })
}
