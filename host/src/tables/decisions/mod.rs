//! Decision tables: sheets and DMN files whose rows are rules. Their cells are stored as data, and the guest makes the clauses.

mod conditions;
pub mod dmn;
mod feel;
mod overlap;
pub mod sheet;
mod spelling;
mod xml;

use conditions::{Constant, Test};

use super::reading::Job;
use crate::model::{Column, ColumnType, Deciding, Hit, Result, UsedTable, Value};
use crate::store::{ChunkEntry, ChunkWriter, Contents, Digest};

/// Each pair of rows is checked for an overlap.
const MOST_RULES: usize = 50_000;
const CHUNK_ROWS: usize = 4096;

#[derive(Clone)]
struct Rule {
    line: u32,
    tests: Vec<Test<Constant>>,
    outputs: Vec<Constant>,
}

#[derive(Clone, Default)]
pub struct DecisionTable {
    hit: Hit,
    /// The first are tested, one for each of `allowed`. The others are for the tables that it uses.
    inputs: Vec<Column>,
    outputs: Vec<Column>,
    allowed: Vec<Test<Constant>>,
    orders: Vec<Vec<Constant>>,
    rules: Vec<Rule>,
    default: Option<(Vec<Constant>, u32)>,
    uses: Vec<UsedTable>,
}

impl DecisionTable {
    pub fn columns(&self) -> Vec<Column> {
        let mut columns = [&self.inputs[..], &self.outputs].concat();
        if let (Hit::Count, Some(count)) = (self.hit, columns.last_mut()) {
            count.kind = Some(ColumnType::Integer);
        }
        columns
    }

    pub fn rows(&self) -> u64 {
        self.rules.len() as u64
    }

    pub fn deciding(&self) -> Deciding {
        let cells = |values: &Vec<Constant>| values.iter().map(Constant::to_json).collect();
        Deciding {
            hit: self.hit,
            allowed: self.allowed.iter().map(Test::to_json).collect(),
            orders: self.orders.iter().map(cells).collect(),
            default: self.default.as_ref().map(|(values, line)| (cells(values), *line)),
            uses: self.uses.clone(),
        }
    }

    /// Returns the digest of the list of chunks. All the bytes go to `contents`.
    pub fn encode(&self, contents: &mut Contents) -> Digest {
        let (mut entries, untested) = (Vec::new(), vec![Test::any(); self.inputs.len() - self.allowed.len()]);
        for rules in self.rules.chunks(CHUNK_ROWS) {
            let mut chunk = ChunkWriter::new(self.inputs.len() + self.outputs.len());
            for rule in rules {
                let (inputs, outputs) = chunk.begin_row(rule.line).split_at_mut(self.inputs.len());
                for (segment, test) in inputs.iter_mut().zip(rule.tests.iter().chain(&untested)) {
                    match test.only_value() {
                        Some(value) => segment.push(value.to_value()),
                        None => segment.push(Value::Nested(&test.to_json().to_string())),
                    }
                }
                outputs.iter_mut().zip(&rule.outputs).for_each(|(segment, value)| segment.push(value.to_value()));
            }
            if let Some((entry, bytes)) = chunk.finish() {
                contents.insert(entry.digest, bytes.into());
                entries.push(entry);
            }
        }
        contents.add(ChunkEntry::list_to_bytes(&entries))
    }

    /// `remedy` says what to do about rows that disagree.
    fn checked(self, job: &Job, remedy: &str) -> Result<Self> {
        let first_line = self.rules.first().map_or(1, |rule| rule.line);
        let refused = |line, what: String| Err(job.doubt(line, what, &[]));
        must_be_few(job, self.rules.len())?;
        job.check_columns(self.inputs.len() + self.outputs.len())?;
        if matches!(self.hit, Hit::Sum | Hit::Min | Hit::Max | Hit::Count) && self.outputs.len() > 1 {
            return refused(first_line, "a table that totals its rows has one output, and this has several".into());
        }
        for rule in &self.rules {
            let is_totalled = matches!(self.hit, Hit::Sum | Hit::Min | Hit::Max);
            if is_totalled && !matches!(rule.outputs[0], Constant::Number(_)) {
                return refused(rule.line, format!("the outputs are totalled, and {} is no number", rule.outputs[0]));
            }
            let mut ordered = rule.outputs.iter().zip(&self.orders).filter(|(_, order)| !order.is_empty());
            if let Some((value, _)) = ordered.find(|(value, order)| !order.contains(value)) {
                return refused(rule.line, format!("the output {value} has no place in the order of the outputs"));
            }
            if let Some((_, column)) = rule.tests.iter().zip(&self.inputs).find(|(test, _)| test.has_empty_range()) {
                return refused(rule.line, format!("the range in column {} ends before it starts", column.name));
            }
        }
        if self.hit == Hit::Unique {
            overlap::must_agree(job, &self, remedy)?;
        }
        Ok(self)
    }
}

fn must_be_few(job: &Job, rules: usize) -> Result<()> {
    let how = || format!("has more than {MOST_RULES} rules. Load a plain lookup as a table, without `decides`.");
    if rules <= MOST_RULES { Ok(()) } else { Err(job.too_large(how())) }
}
