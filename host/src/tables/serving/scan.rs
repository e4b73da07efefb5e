//! Finding the rows that pass some tests, in the table's order.

use std::collections::HashMap;

use rayon::prelude::*;

use super::comparing::{Threshold, Verdict, verdict};
use super::open::OpenTable;
use crate::guest::{Operand, Test};
use crate::model::Result;
use crate::sandbox::Watch;

/// An index that leaves more rows than this is worth another.
const FEW_CANDIDATES: usize = 64;
/// Reading all rows is quicker than following an index to more than this share of them.
const WORTH_SCANNING: usize = 8;
/// The guest cannot be stopped while it waits, so one question reads no more chunks than this.
const MOST_CHUNKS: usize = 2048;
const MOST_CHUNKS_AT_ONCE: usize = 128;

/// A row of a chunk.
#[derive(Clone, Copy)]
pub struct Match {
    pub offset: u32,
    /// Otherwise Prolog must run the tests on it.
    pub is_certain: bool,
}

#[derive(Clone)]
pub struct Scan<'a> {
    pub table: &'a OpenTable,
    /// The first `keys` are the goal's own arguments, which any row passes or fails with no error.
    pub tests: Vec<Test<'a>>,
    pub keys: usize,
    /// A row is gone if it has a generation up to this one, or passes all the tests of a pattern.
    pub hidden_rows: (&'a HashMap<u32, usize, foldhash::fast::RandomState>, usize),
    pub hidden_patterns: Vec<Vec<Test<'a>>>,
    /// The columns that will be read of a row that passes.
    pub wanted: Vec<usize>,
}

impl Scan<'_> {
    /// Gives `visit` the matches of each chunk from the row `from`, until it returns the offset that
    /// is to come next. Returns that row's number, or `None` at the table's end.
    pub fn run(
        &self,
        from: u32,
        watch: &mut Watch,
        mut visit: impl FnMut(usize, &[Match]) -> Result<Option<u32>>,
    ) -> Result<Option<u32>> {
        let table = self.table;
        if let Some(candidates) = self.candidates(watch)? {
            let number = |row: &[u8; 4]| u32::from_ne_bytes(*row);
            let (mut rest, mut matches) =
                (&candidates[candidates.partition_point(|row| number(row) < from)..], Vec::new());
            for _ in 0..MOST_CHUNKS {
                let Some(chunk) = rest.first().map(|row| table.chunk_of(number(row))) else { break };
                let start = table.starts[chunk];
                let inside =
                    rest.iter().map(|row| number(row) - start).take_while(|offset| *offset < table.chunks[chunk].rows);
                matches.clear();
                matches.extend(inside.map(|offset| Match { offset, is_certain: true }));
                rest = &rest[matches.len()..];
                self.refine(chunk, &mut matches)?;
                if let Some(next) = visit(chunk, &matches)? {
                    return Ok(Some(start + next));
                }
            }
            return Ok(rest.first().map(number));
        }
        let (first, mut at_once) = (table.chunk_of(from), 1);
        let (mut chunk, end) = (first, table.chunks.len().min(first + MOST_CHUNKS));
        while chunk < end {
            let select = |chunk: usize| {
                let offsets = from.saturating_sub(table.starts[chunk])..table.chunks[chunk].rows;
                let mut matches = Vec::from_iter(offsets.map(|offset| Match { offset, is_certain: true }));
                self.refine(chunk, &mut matches).map(|()| matches)
            };
            let selected = match at_once {
                1 => vec![select(chunk)?],
                _ => (chunk..end.min(chunk + at_once)).into_par_iter().map(select).collect::<Result<_>>()?,
            };
            for matches in selected {
                if let Some(next) = visit(chunk, &matches)? {
                    return Ok(Some(table.starts[chunk] + next));
                }
                chunk += 1;
            }
            at_once = (chunk - first).div_ceil(2).min(MOST_CHUNKS_AT_ONCE);
        }
        Ok(table.starts.get(end).copied())
    }

    /// `None` where no index helps.
    fn candidates(&self, watch: &mut Watch) -> Result<Option<&[[u8; 4]]>> {
        let keys = || self.tests[..self.keys].iter().filter_map(|test| Some((test.column, test.key()?)));
        let built = keys().filter_map(|(column, value)| Some(self.table.built_index(column)?.candidates(value)));
        let mut best = built.min_by_key(|candidates| candidates.len());
        for (column, value) in keys().filter(|(column, _)| self.table.built_index(*column).is_none()) {
            if best.is_some_and(|best| best.len() <= FEW_CANDIDATES) {
                break;
            }
            let candidates = watch.without_counting(|cancel| self.table.index(column, cancel))?.candidates(value);
            best = best.filter(|best| best.len() < candidates.len()).or(Some(candidates));
        }
        Ok(best.filter(|best| best.len() <= FEW_CANDIDATES.max(self.table.rows as usize / WORTH_SCANNING)))
    }

    fn refine(&self, chunk: usize, matches: &mut Vec<Match>) -> Result<()> {
        let (rows, generation) = self.hidden_rows;
        if !rows.is_empty() {
            let start = self.table.starts[chunk];
            matches.retain(|found| rows.get(&(start + found.offset)).is_none_or(|since| *since > generation));
        }
        for (position, test) in self.tests.iter().enumerate() {
            self.apply(chunk, test, position < self.keys, matches)?;
        }
        for pattern in &self.hidden_patterns {
            let mut gone = matches.clone();
            pattern.iter().try_for_each(|test| self.apply(chunk, test, true, &mut gone))?;
            let mut gone = gone.iter().peekable();
            matches.retain(|found| gone.next_if(|gone| gone.offset == found.offset).is_none());
        }
        self.table.unpack(chunk, self.wanted.iter().copied().filter(|_| !matches.is_empty()))
    }

    /// After a test that only Prolog can decide, the later ones must wait for it, unless they are keys.
    fn apply(&self, chunk: usize, test: &Test, is_key: bool, matches: &mut Vec<Match>) -> Result<()> {
        if matches.is_empty() {
            return Ok(());
        }
        let (left, operator) = (self.table.segment(chunk, test.column)?, test.operator);
        match (test.operand, left.dictionary().filter(|texts| texts.len() < matches.len())) {
            (Operand::Value(right), Some(texts)) => {
                let verdicts = Vec::from_iter(texts.map(|text| verdict(operator, text, right)));
                keep(matches, is_key, |row| verdicts.get(left.word(row) as usize).copied().flatten());
            }
            (Operand::Value(right), None) => match Threshold::of(left, operator, right, matches.len()) {
                Some(Threshold { near, sides }) => {
                    let exactly: &dyn Fn(usize) -> Verdict = &|row| verdict(operator, left.value(row), right);
                    let width = near.end.abs_diff(near.start);
                    keep(
                        matches,
                        is_key,
                        #[inline(always)]
                        |row| {
                            let past = left.word(row).wrapping_sub(near.start);
                            if (past as u64) < width { exactly(row) } else { sides[usize::from(past >= 0)] }
                        },
                    );
                }
                None => keep(matches, is_key, |row| verdict(operator, left.value(row), right)),
            },
            (Operand::Column(column), _) => {
                let right = self.table.segment(chunk, column)?;
                keep(matches, is_key, |row| verdict(operator, left.value(row), right.value(row)));
            }
        }
        Ok(())
    }
}

/// With no branch on the verdict, which the processor could not foresee.
#[inline(always)]
fn keep(matches: &mut Vec<Match>, is_key: bool, verdict: impl Fn(usize) -> Verdict) {
    let mut kept = 0;
    for index in 0..matches.len() {
        let Match { offset, is_certain } = matches[index];
        let verdict = if is_certain || is_key { verdict(offset as usize) } else { None };
        matches[kept] = Match { offset, is_certain: is_certain && verdict.is_some() };
        kept += usize::from(verdict != Some(false));
    }
    matches.truncate(kept);
}
