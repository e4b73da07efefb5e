//! What a caller can state about a table's file. docs/tables.md describes each.

use serde::{Deserialize, Serialize};

use super::{Deciding, Hit};

/// The store keeps these with the table, so that they hold for a reload.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub totals: Option<Totals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_column: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decides: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hit: Option<Hit>,
    /// What reading it as a decision table came to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deciding: Option<Deciding>,
    /// A checksum of what `lines` left out. Line numbers do not hold for a file in which that has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<u32>,
    /// The predicate's name was given, so a new file or sheet of the same load takes it too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_named: bool,
    /// It came with all the tables of its file, so a reload takes any new ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_among_all: bool,
}

/// What becomes of the rows that look like totals.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Totals {
    Skip,
    Keep,
}

impl Settings {
    /// These, and for the rest what was stated before. `lines` as `auto`, or `decides` as `none`, takes the earlier one back.
    pub fn over(&self, kept: &Self) -> Self {
        let either = |new: &Option<String>, old: &Option<String>| new.clone().or_else(|| old.clone());
        let header = if self.header.is_some() || self.header_rows.is_some() { self } else { kept };
        Self {
            header: header.header,
            header_rows: header.header_rows,
            lines: either(&self.lines, &kept.lines).filter(|lines| !lines.eq_ignore_ascii_case("auto")),
            totals: self.totals.or(kept.totals),
            separator: either(&self.separator, &kept.separator),
            encoding: either(&self.encoding, &kept.encoding),
            file_column: either(&self.file_column, &kept.file_column),
            decides: either(&self.decides, &kept.decides).filter(|names| !names.eq_ignore_ascii_case("none")),
            hit: self
                .hit
                .or(kept.hit.filter(|_| self.decides.as_ref().is_none_or(|it| !it.eq_ignore_ascii_case("none")))),
            deciding: None,
            left_out: kept.left_out.filter(|_| self.lines.is_none()),
            is_named: self.is_named || kept.is_named,
            is_among_all: self.is_among_all || kept.is_among_all,
        }
    }
}
