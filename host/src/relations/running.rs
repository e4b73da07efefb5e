//! Pushes batches through operations, on as many cores as have enough to do.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use super::allowance::{Allowance, Flow, Held, Reason};
use super::built_ins::Oracle;
use super::keys::ABSENT;
use super::operations::{Matching, Node, Operation};
use super::relation::{Listed, Relation};
use super::vectors::{BATCH, Batch, Form, Vector};
use super::words::Dictionary;
use crate::guest::plan::Term;

/// Less work than this, in the units of a cost, is not worth a thread.
const WORTH_SHARING: f64 = 150_000.0;
const STACK: usize = 1 << 20;

/// Where the rows at the end of some operations go.
pub trait Sink: Send + Sized {
    /// More pieces than cores even out their work, but each has to be merged.
    const PIECES_FOR_A_CORE: usize = 1;

    fn take(&mut self, batch: &Batch, runner: &Runner) -> Flow;

    /// An empty one, for later rows. `None` if it must see them one after another.
    fn fork(&self) -> Flow<Option<Self>>;

    fn merge(&mut self, later: Self, runner: &Runner) -> Flow;

    /// Whether it may come to want no more rows, or no more from some origins.
    fn may_fill(&self) -> bool {
        false
    }

    fn is_full(&self) -> bool {
        false
    }

    fn wants(&self, _batch: &Batch, _row: usize) -> bool {
        true
    }
}

/// What follows the end of a branch.
#[derive(Clone, Copy)]
pub struct Rest<'a> {
    pub nodes: &'a [Node],
    pub then: Option<&'a Rest<'a>>,
}

pub struct Runner<'a> {
    pub relations: &'a [Relation],
    pub dictionary: &'a Dictionary,
    pub allowance: &'a std::sync::Arc<Allowance>,
    pub oracle: &'a Oracle,
    /// What the dictionary's size was at the start, and what it has grown by since.
    pub symbols: Mutex<(usize, Held)>,
}

/// For each row of a batch, a part of `rows`. With no `rows`, that part has the numbers themselves.
struct Matches<'a> {
    lists: Vec<[u32; 2]>,
    rows: Option<&'a [u32]>,
    hidden: &'a [bool],
}

pub fn counting(numbers: Range<usize>) -> Vector {
    Vector { form: Form::Counting, cells: (numbers.start as i64..numbers.end as i64).collect() }
}

impl Runner<'_> {
    pub fn held(&self) -> Held {
        Held::within(self.allowance)
    }

    fn check(&self) -> Flow {
        let (size, mut symbols) = (self.dictionary.read().size(), self.symbols.lock());
        let grown = size.saturating_sub(symbols.0);
        symbols.1.grow_to(grown).and_then(|()| self.allowance.check())
    }

    /// Runs a body for each row of a batch.
    pub fn run_within<S: Sink>(&self, body: &[Node], origin: usize, batch: &Batch, sink: &mut S) -> Flow {
        let mut batch = batch.clone();
        batch.set(origin, counting(0..batch.count));
        self.run(Rest { nodes: body, then: None }, batch, sink)
    }

    pub fn run<S: Sink>(&self, rest: Rest, batch: Batch, sink: &mut S) -> Flow {
        stacker::maybe_grow(STACK / 8, STACK, || self.advance(rest, batch, sink))
    }

    fn advance<S: Sink>(&self, mut rest: Rest, mut batch: Batch, sink: &mut S) -> Flow {
        while batch.count > 0 {
            let Some((node, nodes)) = rest.nodes.split_first() else {
                let Some(then) = rest.then else { return sink.take(&batch, self) };
                rest = *then;
                continue;
            };
            rest.nodes = nodes;
            match &node.operation {
                Operation::Fetch { relation, column, row, into } => {
                    batch.set(*into, self.relations[*relation].fetch(*column, &batch.vector(Term::Variable(*row))));
                }
                Operation::Copy(from, into) => batch.set(*into, batch.vector(*from)),
                Operation::Same(left, right) => {
                    let passes = self.are_same(&batch, [*left, *right]);
                    batch = batch.filtered(&passes, &node.kept);
                }
                Operation::Builtin(builtin) => match self.at_once(builtin, batch, &node.kept) {
                    Ok(next) => batch = next,
                    Err(batch) => {
                        return self.row_by_row(builtin, &batch, &node.kept, &mut |next| self.go_on(rest, next, sink));
                    }
                },
                Operation::Exists { body, origin, is_negated, is_exhaustive, is_for_all_rows } => {
                    let asked = if *is_for_all_rows { &Batch::of(1) } else { &batch };
                    let mut marks =
                        Marks { origin: *origin, found: vec![false; asked.count], is_exhaustive: *is_exhaustive };
                    self.run_within(body, *origin, asked, &mut marks)?;
                    batch = batch
                        .filtered(&Vec::from_iter(marks.found.iter().map(|found| found != is_negated)), &node.kept);
                }
                Operation::Recall { totalled, keys, folding } => {
                    batch = totalled.recall(batch, keys, folding, &node.kept, self)?
                }
                Operation::Match(matching) => return self.expand((matching, node), &batch, rest, sink),
                Operation::Either(branches) => {
                    for nodes in branches {
                        if !sink.is_full() {
                            self.run(Rest { nodes, then: Some(&rest) }, batch.clone(), sink)?;
                        }
                    }
                    return Ok(());
                }
                Operation::Fold { folding, body, origin, is_sorted } => {
                    let totalled = self.total(folding, body, *origin, &batch)?;
                    return totalled.each_batch((folding, *is_sorted), &batch, &node.kept, self, &mut |next| {
                        self.go_on(rest, next, sink)
                    });
                }
                Operation::Select(selection) => {
                    return self.select(selection, &batch, &node.kept, &mut |next| self.go_on(rest, next, sink));
                }
            }
        }
        Ok(())
    }

    fn go_on<S: Sink>(&self, rest: Rest, batch: Batch, sink: &mut S) -> Flow {
        if sink.is_full() { Ok(()) } else { self.check().and_then(|()| self.run(rest, batch, sink)) }
    }

    fn matches<'a>(&'a self, matching: &Matching, batch: &Batch) -> Matches<'a> {
        let relation = &self.relations[matching.relation];
        let (range, hidden, keys) =
            (relation.range(matching.part), relation.hidden(), batch.rows(&matching.keys, self.dictionary));
        let (mut lists, rows) = match (relation.index_on(&matching.columns), relation.set()) {
            _ if matching.columns.is_empty() => (vec![[range.start, range.len() as u32]; batch.count], None),
            (Some(index), _) => (index.lists_of(&keys, batch.count, &range), Some(index.rows())),
            (None, set) => {
                let found = set.map_or_else(|| vec![ABSENT; batch.count], |set| set.find(&keys, batch.count));
                (found.into_iter().map(|row| if range.contains(&row) { [row, 1] } else { [0, 0] }).collect(), None)
            }
        };
        if matching.is_first_only && hidden.is_empty() {
            lists.iter_mut().for_each(|[_, length]| *length = (*length).min(1));
        }
        Matches { lists, rows, hidden }
    }

    fn expand<S: Sink>(&self, (matching, node): (&Matching, &Node), batch: &Batch, rest: Rest, sink: &mut S) -> Flow {
        let matches = self.matches(matching, batch);
        let total = matches.lists.iter().map(|[_, length]| *length as usize).sum::<usize>();
        let emit = |span, sink: &mut S| self.emit(&matches, span, (matching.row, &node.kept), batch, rest, sink);
        // A sink that fills up gets the matches in ever larger waves, so that little is done in vain.
        let (mut start, mut wave) = (0, if sink.may_fill() { 4 * BATCH } else { total });
        while start < total && !sink.is_full() {
            let span = start..total.min(start + wave);
            (start, wave) = (span.end, 2 * wave);
            if span.len() > 1 && span.len() as f64 * node.weight > WORTH_SHARING && self.allowance.has_idle_cores() {
                self.allowance.with_idle_cores(|cores| self.share(span, cores, sink, &emit))?;
            } else {
                emit(span, sink)?;
            }
        }
        Ok(())
    }

    /// The pieces are merged in their order, so the number of cores changes no result.
    fn share<S: Sink>(
        &self,
        span: Range<usize>,
        helpers: usize,
        sink: &mut S,
        emit: &(dyn Fn(Range<usize>, &mut S) -> Flow + Sync),
    ) -> Flow {
        let pieces = span.len().min((helpers + 1) * S::PIECES_FOR_A_CORE);
        let Some(mut forks) = (1..pieces).map(|_| sink.fork()).collect::<Flow<Option<Vec<_>>>>()? else {
            return emit(span, sink);
        };
        let slots = Vec::from_iter([&mut *sink].into_iter().chain(&mut forks).map(Mutex::new));
        let (next, edge) = (AtomicUsize::new(0), |piece: usize| span.start + span.len() * piece / pieces);
        let work = || -> Flow {
            loop {
                let piece = next.fetch_add(1, Relaxed);
                let Some(slot) = slots.get(piece) else { return Ok(()) };
                emit(edge(piece)..edge(piece + 1), &mut slot.lock()).inspect_err(|_| next.store(pieces, Relaxed))?;
            }
        };
        std::thread::scope(|scope| {
            let helpers = Vec::from_iter(
                (0..helpers.min(pieces - 1)).filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok()),
            );
            let own = work();
            helpers.into_iter().try_for_each(|helper| helper.join().unwrap_or(Err(Reason::Size.into()))).and(own)
        })?;
        drop(slots);
        forks.into_iter().try_for_each(|fork| sink.merge(fork, self))
    }

    /// `span` is a part of all the matches, counted through the batch.
    fn emit<S: Sink>(
        &self,
        matches: &Matches,
        span: Range<usize>,
        (row, kept): (usize, &[usize]),
        batch: &Batch,
        rest: Rest,
        sink: &mut S,
    ) -> Flow {
        let (is_read, may_fill) = (kept.contains(&row) || !matches.hidden.is_empty(), sink.may_fill());
        let pass_on = |sources: &[u32], rows: Vector, sink: &mut S| {
            let mut next = batch.picked(sources, kept);
            next.count = rows.cells.len().max(sources.len());
            let is_shown = |row: &i64| !matches.hidden.get(*row as usize).is_some_and(|is_hidden| *is_hidden);
            let shown = (!matches.hidden.is_empty()).then(|| Vec::from_iter(rows.cells.iter().map(is_shown)));
            if !rows.cells.is_empty() {
                next.set(row, rows);
            }
            self.go_on(rest, if let Some(shown) = shown { next.filtered(&shown, kept) } else { next }, sink)
        };
        if let (&[[first, _]], None) = (&matches.lists[..], matches.rows) {
            for start in span.clone().step_by(BATCH) {
                if sink.is_full() {
                    break;
                }
                pass_on(&[0], counting(first as usize + start..first as usize + span.end.min(start + BATCH)), sink)?;
            }
            return Ok(());
        }
        let (mut sources, mut rows, mut passed) = (Vec::with_capacity(BATCH.min(span.len())), Vec::new(), 0);
        for (source, &[start, length]) in matches.lists.iter().enumerate() {
            let own = passed..passed + length as usize;
            passed = own.end;
            let (mut from, end) = (own.start.max(span.start), own.end.min(span.end));
            while from < end && (!may_fill || sink.wants(batch, source)) {
                let (first, count) = (start as usize + from - own.start, (end - from).min(BATCH - sources.len()));
                sources.extend(std::iter::repeat_n(source as u32, count));
                match matches.rows {
                    _ if !is_read => {}
                    Some(listed) => rows.extend(listed[first..first + count].iter().map(|row| i64::from(*row))),
                    None => rows.extend(first as i64..(first + count) as i64),
                }
                from += count;
                if sources.len() == BATCH {
                    pass_on(&sources, Vector::of_words(std::mem::replace(&mut rows, Vec::with_capacity(BATCH))), sink)?;
                    sources.clear();
                }
            }
        }
        if sources.is_empty() { Ok(()) } else { pass_on(&sources, Vector::of_words(rows), sink) }
    }
}

/// Which rows of the outer batch have a solution.
#[derive(Clone)]
struct Marks {
    origin: usize,
    found: Vec<bool>,
    /// Prolog may meet an error before the solution that we find first.
    is_exhaustive: bool,
}

impl Sink for Marks {
    fn take(&mut self, batch: &Batch, _: &Runner) -> Flow {
        batch.vector(Term::Variable(self.origin)).cells.iter().for_each(|origin| self.found[*origin as usize] = true);
        Ok(())
    }

    fn fork(&self) -> Flow<Option<Self>> {
        Ok(Some(self.clone()))
    }

    fn merge(&mut self, later: Self, _: &Runner) -> Flow {
        self.found.iter_mut().zip(later.found).for_each(|(own, other)| *own |= other);
        Ok(())
    }

    fn may_fill(&self) -> bool {
        !self.is_exhaustive
    }

    fn is_full(&self) -> bool {
        !self.is_exhaustive && self.found.iter().all(|found| *found)
    }

    fn wants(&self, batch: &Batch, row: usize) -> bool {
        !self.found[batch.get(self.origin).map_or(0, |origins| origins.cell(row) as usize)]
    }
}

/// Keeps every row.
pub struct Keeping<'a> {
    pub columns: &'a [Term],
    pub rows: Listed,
}

impl Sink for Keeping<'_> {
    fn take(&mut self, batch: &Batch, runner: &Runner) -> Flow {
        self.rows.extend(&batch.rows(self.columns, runner.dictionary), batch.count)
    }

    fn fork(&self) -> Flow<Option<Self>> {
        Ok(Some(Self { columns: self.columns, rows: Listed::new(self.rows.arity, self.rows.held.another()) }))
    }

    fn merge(&mut self, later: Self, _: &Runner) -> Flow {
        self.rows.extend(&later.rows.words, later.rows.count)
    }
}
