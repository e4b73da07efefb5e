//! Finds two rows that apply to one input, and give different outputs.
//!
//! The values that a column names cut it into *regions*: each value, and each stretch between two. A test is a set of those.

use chrono::NaiveDate;
use rayon::prelude::*;

use super::DecisionTable;
use super::conditions::{Choice, Constant, End, ONE, Test};
use crate::model::{ColumnType, Result};
use crate::tables::reading::Job;

/// The first and last regions of each run, in order.
type Runs = Vec<[usize; 2]>;

struct Regions {
    /// Value `n` is region `2n + 1`.
    values: Vec<Constant>,
    /// For each region that an input can lie in, one such.
    examples: Vec<Option<String>>,
    /// For each region, the first from there on that has an example.
    next_filled: Vec<usize>,
}

impl Regions {
    fn of(table: &DecisionTable, column: usize) -> Self {
        let tests = table.rules.iter().map(|rule| &rule.tests[column]).chain([&table.allowed[column]]);
        let mut values = Vec::from_iter(tests.flat_map(Test::values).cloned());
        let kind = table.inputs[column].kind.unwrap_or(ColumnType::Any);
        values.extend(
            ["true", "false"]
                .map(|word| Constant::Text(word.into()))
                .into_iter()
                .filter(|_| kind == ColumnType::Boolean),
        );
        values.sort();
        values.dedup();
        let has_times = values.iter().any(|value| value.to_string().len() > 10);
        let example = |region: usize| match (region.checked_sub(1).map(|it| &values[it / 2]), values.get(region / 2)) {
            (Some(value), _) if region % 2 == 1 => Some(value.to_string()),
            (_, Some(Constant::Missing)) => None,
            (below, above) => between(below.filter(|it| **it != Constant::Missing), above, kind, has_times),
        };
        let examples = Vec::from_iter((0..=2 * values.len()).map(example));
        let mut regions = Self { values, examples, next_filled: Vec::new() };
        let (allowed, mut next) = (regions.runs(&table.allowed[column]), usize::MAX);
        for region in (0..regions.examples.len()).rev() {
            let run = allowed.get(allowed.partition_point(|[_, last]| *last < region));
            if regions.examples[region].is_some() && run.is_some_and(|[first, _]| *first <= region) {
                next = region;
            }
            regions.next_filled.push(next);
        }
        regions.next_filled.reverse();
        regions
    }

    fn runs(&self, test: &Test<Constant>) -> Runs {
        let (region, last) =
            (|value| 2 * self.values.partition_point(|other| other < value) + 1, 2 * self.values.len());
        let lowest = if self.values.first() == Some(&Constant::Missing) { 2 } else { 0 };
        let outside = |end: &End<Constant>| usize::from(end.as_ref().is_some_and(|(_, is_inside)| !is_inside));
        let mut runs = Vec::from_iter(test.choices.iter().map(|choice| match choice {
            Choice::Is(value) => [region(value); 2],
            Choice::Between(low, high) => [
                low.as_ref().map_or(lowest, |(value, _)| region(value) + outside(low)),
                high.as_ref().map_or(last, |(value, _)| region(value) - outside(high)),
            ],
        }));
        runs.sort_unstable();
        runs.dedup_by(|later, earlier| {
            let touches = later[0] <= earlier[1] + 1;
            earlier[1] = if touches { earlier[1].max(later[1]) } else { earlier[1] };
            touches
        });
        if !test.is_negated {
            return runs;
        }
        let (starts, ends) =
            ([0].into_iter().chain(runs.iter().map(|run| run[1] + 1)), runs.iter().map(|run| run[0]).chain([last + 1]));
        starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| [start, end - 1]).collect()
    }

    fn common(&self, one: &Runs, other: &Runs) -> Option<usize> {
        let (mut left, mut right) = (0, 0);
        while left < one.len() && right < other.len() {
            let (start, end) = (one[left][0].max(other[right][0]), one[left][1].min(other[right][1]));
            if start <= end && self.next_filled[start] <= end {
                return Some(self.next_filled[start]);
            }
            *(if one[left][1] == end { &mut left } else { &mut right }) += 1;
        }
        None
    }
}

/// An input that lies strictly between two values, if there is one.
fn between(below: Option<&Constant>, above: Option<&Constant>, kind: ColumnType, has_times: bool) -> Option<String> {
    let number = |end: Option<&Constant>| if let Some(Constant::Number(parts)) = end { Some(*parts) } else { None };
    let day = |end: Option<&Constant>| NaiveDate::parse_from_str(end?.to_string().get(..10)?, "%F").ok();
    let is_below_end = |text: &String| above.is_none_or(|above| *text < above.to_string());
    match kind {
        ColumnType::Boolean => None,
        ColumnType::Date if below.is_none() => {
            Some(day(above).and_then(|day| day.pred_opt()).unwrap_or_default().to_string())
        }
        ColumnType::Date => {
            let next = day(below).and_then(|day| day.succ_opt()).map(|day| day.to_string()).filter(is_below_end);
            next.or(below.filter(|_| has_times).map(|below| format!("just after {below}")))
        }
        kind if kind.is_numeric() => {
            let (low, high) = (number(below), number(above));
            let whole =
                low.map_or(high.map_or(0, |high| (high - 1).div_euclid(ONE)), |low| low.div_euclid(ONE) + 1) * ONE;
            let parts = match low.zip(high).filter(|(_, high)| whole >= *high) {
                Some((low, high)) => Some(low.midpoint(high)).filter(|_| kind != ColumnType::Integer)?,
                None => whole,
            };
            Some(Constant::Number(parts).to_string())
        }
        _ => Some("any other".to_owned()),
    }
}

pub fn must_agree(job: &Job, table: &DecisionTable, remedy: &str) -> Result<()> {
    let (rules, columns) =
        (&table.rules, Vec::from_iter((0..table.allowed.len()).map(|column| Regions::of(table, column))));
    let runs_of = |(column, regions): (usize, &Regions)| {
        Vec::from_iter(rules.iter().map(|rule| regions.runs(&rule.tests[column])))
    };
    let runs = Vec::from_iter(columns.iter().enumerate().map(runs_of));
    let shared =
        |column: usize, one: usize, other: usize| columns[column].common(&runs[column][one], &runs[column][other]);
    let (starts, later_ones) = sweep(&runs, rules.len());
    let clash = |(place, &one): (usize, &usize)| {
        let disagrees = |other: &&usize| {
            (0..columns.len()).all(|column| shared(column, one, **other).is_some())
                && rules[one].outputs != rules[**other].outputs
        };
        let others = starts[place + 1..later_ones[place]].iter().take_while(|_| !job.cancel.is_cancelled());
        others.into_iter().find(disagrees).map(|other| [one.min(*other), one.max(*other)])
    };
    let found = starts.par_iter().enumerate().find_map_first(clash);
    job.go_on()?;
    let Some([one, other]) = found else { return Ok(()) };
    let tested =
        (0..columns.len()).filter(|column| [one, other].iter().any(|rule| !rules[*rule].tests[*column].is_any()));
    let input = |column: usize| {
        let example = shared(column, one, other).and_then(|region| columns[column].examples[region].as_deref());
        format!("{} is {}", table.inputs[column].name, example.unwrap_or_default())
    };
    let inputs = tested.map(input).reduce(|all, next| format!("{all} and {next}"));
    let outputs = |rule: usize| Vec::from_iter(rules[rule].outputs.iter().map(Constant::to_string)).join(", ");
    let what = format!(
        "this row and {}:{} both apply {}. One gives {}, and the other {}. {remedy}",
        job.label,
        rules[other].line,
        inputs.map_or("to every input".to_owned(), |inputs| format!("where {inputs}")),
        outputs(one),
        outputs(other)
    );
    Err(job.doubt(rules[one].line, what, &[]))
}

/// The rules by where they start in the column that tells them apart best. For each, the place of the first that starts
/// after it has ended, since no later one can meet it.
fn sweep(runs: &[Vec<Runs>], count: usize) -> (Vec<usize>, Vec<usize>) {
    let along = |column: &Vec<Runs>| {
        let start = |rule: usize| column[rule].first().map_or(usize::MAX, |run| run[0]);
        let mut order = Vec::from_iter(0..count);
        order.sort_by_key(|rule| start(*rule));
        let end = |(place, rule): (usize, &usize)| {
            let last = column[*rule].last().map_or(0, |run| run[1]);
            order.partition_point(|other| start(*other) <= last).max(place + 1)
        };
        let ends = Vec::from_iter(order.iter().enumerate().map(end));
        (order, ends)
    };
    let best = runs.iter().map(along).min_by_key(|(_, ends)| ends.iter().sum::<usize>());
    best.unwrap_or_else(|| ((0..count).collect(), vec![count; count]))
}
