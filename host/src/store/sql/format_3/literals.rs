//! A remembered literal with an exponent stays a float in an exact memory. Format 2 did not mark it as one.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::Result;
use crate::store::sql::clauses::hash;
use crate::store::{Reader, Writer};

impl Reader<'_> {
    /// The id of each clause that has such a literal, and its new canonical text.
    pub(super) fn clauses_with_exponents(&self) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT id, canonical, text FROM clauses WHERE canonical LIKE '%.%' AND lower(text) LIKE '%e%'";
        let mut found = Vec::new();
        self.each(sql, &[], |row| {
            let (id, canonical, written): (i64, String, String) = (row.get(0)?, row.get(1)?, row.get(2)?);
            found.extend(marked(&canonical, &written).map(|text| (id, text)));
            Ok(())
        })?;
        Ok(found)
    }
}

impl Writer<'_> {
    pub(super) fn mark_float_literals(&self) -> Result<()> {
        for (id, text) in self.reader().clauses_with_exponents()? {
            self.execute("UPDATE clauses SET canonical = ?, hash = ? WHERE id = ?", &[&text, &hash(&text), &id])?;
        }
        Ok(())
    }
}

/// `None` if nothing changes.
fn marked(canonical: &str, written: &str) -> Option<String> {
    let with_exponent = floats(written).into_iter().filter(|(place, _)| written[place.clone()].contains(['e', 'E']));
    let values = Vec::from_iter(with_exponent.map(|(_, value)| value));
    let mut text = canonical.to_owned();
    for (place, _) in floats(canonical).into_iter().rev().filter(|(_, value)| *value != 0.0 && values.contains(value)) {
        let literal = canonical[place.clone()].to_uppercase();
        text.replace_range(place, &if literal.contains('E') { literal } else { literal + "E0" });
    }
    (text != canonical && !canonical.starts_with(":-(askable(")).then_some(text)
}

/// Those outside quotes and comments, with no sign.
fn floats(text: &str) -> Vec<(Range<usize>, f64)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let quoted = |mark| format!(r"{mark}(?:\\(?:x[[:xdigit:]]+|[0-7]+)\\|\\.|[^{mark}])*{mark}");
        let float = r"\d+\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+";
        Regex::new(&format!(r"({float})|0'.|\w+|%.*|{}|{}", quoted('\''), quoted('"'))).expect("it is well-formed")
    });
    let literals = TOKEN.captures_iter(text).filter_map(|token| token.get(1));
    literals.filter_map(|literal| Some((literal.range(), literal.as_str().parse().ok()?))).collect()
}
