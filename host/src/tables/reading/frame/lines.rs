//! Sets of line numbers, as the argument `lines` writes them.

use std::fmt;
use std::ops::RangeInclusive;

use crate::model::{Error, Result};

const MOST_NAMED: usize = 12;

/// In order, with a gap between any two.
#[derive(Clone)]
pub struct Lines(Vec<RangeInclusive<u32>>);

impl Lines {
    pub fn all() -> Self {
        Self(vec![1..=u32::MAX])
    }

    /// `4-120`, `4-` for all from there, or several such as `1,4-9,11-`.
    pub fn parse(text: &str) -> Result<Self> {
        let number =
            |text: &str, default| if text.trim().is_empty() { Some(default) } else { text.trim().parse().ok() };
        let range = |item: &str| {
            let alone = (item, if text.contains(',') { item } else { "" });
            let (first, last) = item.split_once(['-', ':']).unwrap_or(alone);
            Some(number(first, 1)?..=number(last, u32::MAX)?).filter(|range| !range.is_empty())
        };
        let ranges: Option<Vec<_>> = text.split(',').filter(|item| !item.trim().is_empty()).map(range).collect();
        ranges.filter(|ranges| !ranges.is_empty()).map(Self::of).ok_or_else(|| {
            Error::invalid(
                "`lines` is the first and last line of the table, with its header, such as 4-120. For all the rest, \
                 write 4-. To leave lines out, give several: 1-9,11-.",
            )
        })
    }

    fn of(mut ranges: Vec<RangeInclusive<u32>>) -> Self {
        ranges.sort_by_key(|range| *range.start());
        ranges.dedup_by(|later, earlier| {
            let touches = *later.start() <= earlier.end().saturating_add(1);
            if touches {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            touches
        });
        Self(ranges)
    }

    #[inline]
    pub fn contains(&self, line: u32) -> bool {
        self.0.get(self.0.partition_point(|range| *range.end() < line)).is_some_and(|range| *range.start() <= line)
    }

    pub fn first(&self) -> u32 {
        self.0.first().map_or(u32::MAX, |range| *range.start())
    }

    /// Whether there is every line from the first on.
    pub fn is_open(&self) -> bool {
        matches!(&self.0[..], [only] if *only.end() == u32::MAX)
    }

    pub fn within(&self, first: u32, last: u32) -> Self {
        let cut = self.0.iter().map(|range| first.max(*range.start())..=last.min(*range.end()));
        Self(cut.filter(|range| !range.is_empty()).collect())
    }

    pub fn with(&self, more: RangeInclusive<u32>) -> Self {
        Self::of(self.0.iter().cloned().chain([more]).collect())
    }

    /// `lines` are in order.
    pub fn without(&self, lines: &[u32]) -> Self {
        let mut kept = Vec::new();
        for range in &self.0 {
            let inside = lines[lines.partition_point(|line| line < range.start())..].iter();
            let mut start = *range.start();
            for line in inside.take_while(|line| *line <= range.end()) {
                kept.push(start..=line - 1);
                start = line + 1;
            }
            kept.push(start..=*range.end());
        }
        kept.retain(|range| !range.is_empty());
        Self(kept)
    }

    pub fn argument(&self) -> String {
        format!("`lines` as \"{self}\"")
    }
}

impl fmt::Display for Lines {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let written = self.0.iter().map(|range| match (*range.start(), *range.end()) {
            (first, u32::MAX) => format!("{first}-"),
            (first, last) if first == last && self.0.len() > 1 => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        });
        formatter.write_str(&Vec::from_iter(written).join(","))
    }
}

/// `line 4 is …`, or `lines 4, 7 and 9 are …`, with the words for one or for several.
pub fn sentence_about(lines: &[u32], [one, several]: [&str; 2]) -> String {
    let listed = |lines: &[u32]| Vec::from_iter(lines.iter().map(u32::to_string)).join(", ");
    match lines {
        [line] => format!("line {line} {one}"),
        [others @ .., last] if lines.len() <= MOST_NAMED => format!("lines {} and {last} {several}", listed(others)),
        _ => format!("lines {} and {} more {several}", listed(&lines[..MOST_NAMED]), lines.len() - MOST_NAMED),
    }
}
