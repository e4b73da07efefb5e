//! Whether a row has the sum of the rows above or below it, and whether that could be chance.

use std::collections::VecDeque;

use super::{Entry, Figure, Word};

/// A total's group begins where one of so many earlier groups began or ended, or with the table.
const MOST_STARTS: usize = 40;
/// Without a label, the first or last row must have the sum of all others with this many bits of surprise.
const SURPRISE_AT_AN_END: f64 = 4.0;
const SURPRISE_OF_TWO_TERMS: f64 = 8.0;
/// And a lone row between them this many.
const SURPRISE_BETWEEN: f64 = 16.0;
/// For the sum of any run of rows beside it, of which so many are tried, in a table of up to so many.
const SURPRISE_ANYWHERE: f64 = 23.0;
const MOST_PARTS: usize = 16;
const MOST_SEARCHED_ANYWHERE: usize = 1000;
/// What it adds that the row lacks a cell.
const SURPRISE_OF_A_GAP: f64 = 3.0;

#[derive(Clone, Copy)]
pub struct Sum {
    /// How many rows that are not zero it adds up.
    pub terms: u32,
    /// Equal, but for rounding.
    pub is_close: bool,
    /// As a total is that was not brought up to date. Otherwise it is merely their count, or no less than their average.
    pub is_near: bool,
    /// The rows that it adds up come after it.
    pub is_above: bool,
    /// In bits: one in two to this power of other rows would come as close.
    surprise: f64,
}

impl Sum {
    pub fn is_telling(self) -> bool {
        self.terms > 1 && self.surprise >= if self.terms > 2 { SURPRISE_AT_AN_END } else { SURPRISE_OF_TWO_TERMS }
    }
}

/// Finds the sums of the rows that look like totals. Returns whether their word is just a value of its column.
pub fn match_labelled(entries: &mut [Entry]) -> bool {
    let is_labelled = |entry: &Entry| entry.word.is_some() || entry.is_nameless || entry.has_sum_formula;
    let steps = steps(entries);
    for is_upwards in [false, true] {
        for (index, sum) in sweep(entries, &steps, (is_upwards, 2), is_labelled) {
            let known = &mut entries[index].sum;
            *known = known.filter(|known| !sum.is_close && (known.is_near || !sum.is_near)).or(Some(sum));
        }
    }
    let worded = Vec::from_iter(entries.iter().filter(|entry| entry.is_plainly_worded()));
    let matched = worded.iter().filter(|entry| is_matched(entry)).count();
    worded.len() > 3 && matched * 3 < worded.len()
}

pub fn match_unlabelled(entries: &mut [Entry]) {
    let (steps, last) = (steps(entries), entries.len().saturating_sub(1));
    let is_plain = |entry: &Entry| entry.word.is_none() && !entry.is_nameless;
    // Sales are the sum of a profit and its costs, and are no total.
    let has_results = entries.iter().any(|entry| entry.is_derived && entry.names_result);
    for is_upwards in [false, true].into_iter().take(if has_results { 1 } else { 2 }) {
        let mut found = sweep(entries, &steps, (is_upwards, 2), is_plain);
        // Subtotals go on to the table's end. A few rows at its start add up to the next by chance often enough.
        let reach = found.last().map_or(0, |(index, _)| if is_upwards { last - index } else { *index });
        // The longer a group may be, the more rows had the chance.
        let surprise: f64 = found.iter().map(|(_, sum)| sum.surprise - (f64::from(sum.terms) / 2.0).log2()).sum();
        let is_enough = surprise >= SURPRISE_OF_TWO_TERMS.max(2.5 * found.len() as f64);
        if found.len() < 2 || reach * 4 < last * 3 || !is_enough {
            found.retain(|(_, sum)| sum.surprise >= SURPRISE_BETWEEN);
        }
        if found.is_empty() {
            // A chance match on the way would have hidden it.
            let end = entries.get(if is_upwards { 0 } else { last }).and_then(|entry| entry.line);
            found = sweep(entries, &steps, (is_upwards, 2), |entry| entry.line == end && is_plain(entry));
            found.retain(|(_, sum)| sum.is_telling());
        }
        // A pivot table has groups of one row too, which only its grand total can vouch for.
        let all = sweep(entries, &steps, (is_upwards, 1), is_plain);
        if all.len() > found.len() && add_up_to_total(entries, &all) {
            found = all.into_iter().map(|(index, sum)| (index, Sum { terms: sum.terms.max(2), ..sum })).collect();
        }
        found.into_iter().for_each(|(index, sum)| entries[index].sum = Some(sum));
    }
}

/// Whether the table's first or last row is a total of all the others but these.
fn add_up_to_total(entries: &[Entry], subtotals: &[(usize, Sum)]) -> bool {
    let is_total = |entry: &&Entry| entry.word == Some(Word::Total) && !is_matched(entry);
    let Some(total) = [entries.first(), entries.last()].into_iter().flatten().find(is_total) else { return false };
    let fits = |(column, own): (usize, &Figure)| {
        let all: f64 = entries.iter().map(|entry| entry.figures[column].value).sum();
        let parts: f64 = subtotals.iter().map(|(index, _)| entries[*index].figures[column].value).sum();
        own.terms > 0 && (all - parts - 2.0 * own.value).abs() <= own.value.abs() * 1e-9
    };
    total.figures.iter().enumerate().any(fits)
}

/// Marks each profit that is an earlier row less the rows since.
pub fn match_results(entries: &mut [Entry]) {
    for index in 0..entries.len() {
        let own = &entries[index];
        let is_difference = |start: usize| {
            let fits = |column: usize| {
                let costs = entries[start + 1..index].iter().filter(|it| !it.is_derived && !is_matched(it));
                let rest = entries[start].figures[column].value - costs.map(|it| it.figures[column].value).sum::<f64>();
                (rest - own.figures[column].value).abs() <= rest.abs() * 1e-9
            };
            own.figures.iter().any(|it| it.terms > 0) && (0..own.figures.len()).all(fits)
        };
        let is_result =
            own.names_result && (index.saturating_sub(MOST_STARTS)..index.saturating_sub(1)).any(is_difference);
        entries[index].is_derived |= is_result;
    }
}

fn is_matched(entry: &Entry) -> bool {
    entry.sum.is_some_and(|sum| sum.is_close && (sum.terms > 1 || entry.word.is_some_and(Word::is_total)))
}

/// For each column, the amount that all its figures are multiples of.
fn steps(entries: &[Entry]) -> Vec<f64> {
    const FINEST: f64 = 1e4;
    fn divisor(a: u64, b: u64) -> u64 {
        if b == 0 { a } else { divisor(b, a % b) }
    }
    let step = |column: usize| {
        let units = entries.iter().map(|entry| (entry.figures[column].value.abs() * FINEST).round() as u64);
        units.fold(0, |common, units| divisor(units, common)).max(1) as f64 / FINEST
    };
    (0..entries.first().map_or(0, |entry| entry.figures.len())).map(step).collect()
}

/// Adds the rows up in one direction, and gives the best sum of each row that `may_be_total`.
fn sweep(
    entries: &[Entry],
    steps: &[f64],
    (is_upwards, least_terms): (bool, u32),
    may_be_total: impl Fn(&Entry) -> bool,
) -> Vec<(usize, Sum)> {
    let mut running = vec![Figure::default(); steps.len()];
    let (mut starts, mut found, mut follows_total) = (vec![running.clone()], Vec::new(), false);
    let mut recent = VecDeque::<Vec<Figure>>::new();
    for step in 0..entries.len() {
        let index = if is_upwards { entries.len() - 1 - step } else { step };
        let entry = &entries[index];
        let is_set_apart = entry.has_gap && !entry.is_dated || step == 0 || step + 1 == entries.len();
        let mut is_total =
            is_matched(entry) || entry.has_sum_formula || entry.word == Some(Word::Total) && is_set_apart;
        let is_labelled = entry.word.is_some() || entry.is_nameless;
        if entry.line.is_some() && !is_matched(entry) && may_be_total(entry) {
            // A net profit adds up all the rows from the first on, past the gross profit.
            let is_tried = |place: &usize| is_labelled || follows_total || *place == 0 || place + 1 == starts.len();
            let sums =
                (0..starts.len()).filter(is_tried).filter_map(|place| compare(entry, &starts[place], &running, steps));
            // An area may stand beside its parts anywhere, as England and Wales does.
            let nearby = recent.iter().filter_map(|start| compare(entry, start, &running, steps));
            let sums = sums.chain(nearby.filter(|sum| sum.is_close && sum.surprise >= SURPRISE_ANYWHERE));
            let best = sums.max_by(|a, b| {
                (a.is_close, a.is_near).cmp(&(b.is_close, b.is_near)).then(a.surprise.total_cmp(&b.surprise))
            });
            let counts =
                |sum: &Sum| sum.is_close && sum.terms >= least_terms && (entry.is_nameless || sum.surprise > 0.0);
            let best = best.filter(|sum| entry.word.is_some() || counts(sum));
            let says_total = entry.word.is_some_and(Word::is_total);
            is_total |= best.is_some_and(|sum| {
                sum.is_close && (sum.terms >= least_terms || says_total) || says_total && sum.is_near && sum.terms > 1
            });
            found.extend(best.map(|sum| (index, Sum { is_above: is_upwards, ..sum })));
        }
        if !is_total {
            if entries.len() <= MOST_SEARCHED_ANYWHERE {
                recent.push_front(running.clone());
                recent.truncate(MOST_PARTS);
            }
            running.iter_mut().zip(&entry.figures).for_each(|(all, figure)| all.add(*figure));
        }
        if is_total || entry.is_only_a_label {
            starts.drain(1..starts.len().saturating_sub(MOST_STARTS).max(1));
            starts.push(running.clone());
        }
        follows_total = is_total;
    }
    found
}

/// With the rows that were added between `start` and `end`.
fn compare(entry: &Entry, start: &[Figure], end: &[Figure], steps: &[f64]) -> Option<Sum> {
    let (mut sum, mut is_plausible) =
        (Sum { terms: 0, is_close: false, is_near: false, is_above: false, surprise: 0.0 }, false);
    let mut nearer_than_far = 0;
    for (column, own) in entry.figures.iter().enumerate().filter(|(_, own)| own.cells > 0) {
        let (cells, terms) = (end[column].cells - start[column].cells, end[column].terms - start[column].terms);
        let (added, size, step) = (end[column].value - start[column].value, own.value.abs(), steps[column]);
        let expected = if entry.word == Some(Word::Average) { added / f64::from(cells) } else { added };
        let off = (own.value - expected).abs();
        // The parts of a published total are often rounded.
        let share = if terms > 1 { size } else { 0.0 };
        let rounding =
            if entry.word.is_some() { share * 0.01 } else { (share * 0.002).min(step * f64::from(terms) / 2.0) };
        if cells > 0 && off <= rounding + size * 1e-9 + end[column].value.abs() * 1e-13 {
            sum.surprise += (size / step.max(2.0 * off)).max(1.0).log2();
            sum.terms = if sum.is_close { sum.terms.max(terms) } else { terms };
            sum.is_close |= terms > 0 || entry.figures.iter().all(|figure| figure.terms == 0);
        } else if cells > 0 {
            sum.surprise -= 1.5;
            sum.terms = if sum.is_close { sum.terms } else { sum.terms.max(terms) };
            nearer_than_far += if off <= size * 0.25 { 1 } else { -1 };
            is_plausible |= size * f64::from(cells) >= added.abs() || size == f64::from(cells);
        }
    }
    sum.is_near = nearer_than_far > 0;
    sum.surprise += if entry.has_gap && sum.surprise > 0.0 { SURPRISE_OF_A_GAP } else { 0.0 };
    (sum.is_close || sum.is_near || is_plausible).then_some(sum)
}

/// Whether the rows with `Total` as a value, as in a table by age and sex, add up to the others once or more.
pub fn category_doubles(entries: &[Entry]) -> bool {
    let doubles = |column: usize| {
        let sum = |is_total| {
            entries
                .iter()
                .filter(|it| (it.word == Some(Word::Total)) == is_total)
                .map(|it| it.figures[column].value)
                .sum::<f64>()
        };
        [1.0, 3.0, 7.0].iter().any(|times| (sum(true) / sum(false) / times - 1.0).abs() < 0.02)
    };
    (0..entries.first().map_or(0, |entry| entry.figures.len())).any(doubles)
}

/// Whether the row is the difference or the sum of two totals above it, as a profit is.
pub fn is_balance(entries: &[Entry], index: usize) -> bool {
    let totals = Vec::from_iter(
        entries[..index].iter().rev().take(1000).filter(|it| is_matched(it) || it.has_sum_formula).take(4),
    );
    let combines = |a: &Entry, b: &Entry, sign: f64| {
        let figures = entries[index].figures.iter().zip(a.figures.iter().zip(&b.figures));
        let mut said = figures.filter(|(own, (a, b))| own.terms > 0 && a.terms > 0 && b.terms > 0).peekable();
        said.peek().is_some()
            && said.all(|(own, (a, b))| (own.value - (a.value + sign * b.value)).abs() <= own.value.abs() * 1e-9)
    };
    let [latest, earlier @ ..] = &totals[..] else { return false };
    // The first row of a further group may be that by chance.
    let is_set_apart = entries.get(index + 1).is_none_or(|next| next.is_after_gap || next.is_only_a_label)
        || entries.len() - index <= 3;
    is_set_apart && earlier.iter().any(|other| combines(other, latest, -1.0) || combines(other, latest, 1.0))
}
