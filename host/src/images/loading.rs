//! Giving an instance one memory, or what that memory has gained.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::plan::{Recipe, Step};
use super::recorder::{Area, Recorder};
use super::{Caller, Draft, Part, Report};
use crate::guest::{self, Change, Count, Directive, Indicator, Reply, Request, StoppedDirective};
use crate::model::{Column, ColumnType, Decimals, Error, ErrorKind, Group, Result, WarningCode};
use crate::project::{KNOWLEDGE_FILE, Limits, Seen};
use crate::sandbox::{Instance, Watch};
use crate::store::{ChangedClause, Source, Table};

const BATCH_BYTES: usize = 256 << 10;
/// A call of a fact is several times as quick as one that asks the host, but each image must load them all.
const MOST_ASSERTED_CELLS: u64 = 200_000;
const MOST_ASSERTED_IN_A_MEMORY: u64 = 2_000_000;
/// Tests and benchmarks set this, to serve tables that are small.
const ASSERTED_CELLS_VARIABLE: &str = "HORNBOX_ASSERTED_CELLS";

/// Why an instance is of no more use.
pub enum Setback {
    /// The changes cannot be made in place.
    Stale,
    Stopped(StoppedDirective),
    /// What was loaded so far was read in another way than the memory now asks for.
    Needs(Decimals),
    Failed(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Outcome<T = ()> = Result<T, Setback>;

pub struct Loading<'a> {
    pub instance: &'a mut Instance,
    pub recipe: &'a Recipe,
    pub part: &'a mut Part,
    pub report: &'a mut Report,
    pub limits: &'a Limits,
    pub caller: &'a Caller,
    /// The directives that earlier attempts were stopped in.
    pub stopped: &'a [StoppedDirective],
}

impl Loading<'_> {
    pub fn take(&mut self, step: &Step) -> Outcome {
        self.send_listed(&step.lost, |terms| Change::Remove { terms })?;
        match &step.gained {
            Some(gained) => {
                // A pattern may match a rule only as its file has it.
                if gained.iter().any(|clause| clause.group == Group::Hide) {
                    self.instance.serve(Arc::new(Recorder::new(self.recipe.trees()?, Default::default(), None)));
                }
                self.send_listed(gained, |terms| Change::Add { terms })?;
                self.part.last_id = gained.iter().map(|clause| clause.id).fold(self.part.last_id, i64::max);
            }
            None => self.load_rest(step.from.is_none())?,
        }
        self.keep_known()
    }

    fn load_rest(&mut self, is_new: bool) -> Outcome {
        let draft = self.recipe.draft.as_ref();
        let seen = [self.part.own_seen.clone(), self.part.files_seen.clone()];
        let recorder =
            Arc::new(Recorder::new(self.recipe.trees()?, seen, self.caller.progress.clone().zip(self.fresh_bytes())));
        self.instance.serve(recorder.clone());
        let loaded = self.load_in_order(&recorder, is_new);
        // Even a failure holds only while the files are as it saw them.
        let record = std::mem::take(&mut *recorder.record.lock());
        (self.part.own_seen, self.part.files_seen) = (record.own_seen, record.files_seen);
        for (path, content) in record.from_roots {
            self.report.contents.insert(content.digest, content.bytes);
            self.report.from_roots.insert(path);
        }
        loaded?;
        if draft.is_some() {
            let reply = self.change(Change::ReportDefined)?;
            (self.report.defined, self.report.has_constraints) = (reply.defined, reply.has_constraints);
        }
        Ok(())
    }

    fn fresh_bytes(&self) -> Option<usize> {
        let draft = self.recipe.draft.as_ref()?;
        let sizes = draft.fresh.iter().filter_map(|path| draft.roots.as_ref()?.size(path));
        Some(sizes.sum::<usize>().max(1))
    }

    fn load_in_order(&mut self, recorder: &Recorder, is_new: bool) -> Outcome {
        let mut is_first = true;
        if is_new {
            self.send_group(Some(&Group::HideDeclaration), &(0..=i64::MAX))?;
            self.part.last_id = 0;
            let mut terms = String::new();
            for canonical in self.recipe.draft.iter().flat_map(|draft| &draft.hidden_declarations) {
                Change::push_term(&mut terms, canonical, false);
            }
            self.change(Change::Add { terms: &terms })?;
            self.load_knowledge(recorder)?;
        }
        for source in &self.recipe.sources.list[self.part.sources.len()..] {
            self.send_remembered(source.place)?;
            self.part.last_id = self.part.last_id.max(source.place);
            match &source.table {
                Some(table) => self.load_table(source, table)?,
                None => self.load_file(recorder, source, std::mem::take(&mut is_first))?,
            }
            self.part.sources.push(source.clone());
        }
        self.send_remembered(i64::MAX)
    }

    fn load_knowledge(&mut self, recorder: &Recorder) -> Outcome {
        match recorder.look(Area::Own, KNOWLEDGE_FILE)? {
            Seen::File(_) => {
                let folder = Area::Own.mount(&self.part.name);
                let (path, stopped) = (&format!("{folder}{KNOWLEDGE_FILE}"), self.stopped_directives());
                self.ask(&Request::Load {
                    path,
                    folder: &folder,
                    labels_from: &[],
                    stopped,
                    count: None,
                    uncounted: None,
                })?;
                Ok(())
            }
            Seen::Denied => Err(recorder.record.lock().denials.remove(0).into()),
            _ => Ok(()),
        }
    }

    fn load_file(&mut self, recorder: &Recorder, source: &Source, is_first: bool) -> Outcome {
        let (sources, draft) = (&self.recipe.sources, self.recipe.draft.as_ref());
        let is_fresh = draft.is_some_and(|draft| draft.fresh.contains(&source.path));
        recorder.record.lock().is_fresh = is_fresh;
        recorder.record.lock().denials.clear();
        // Where `swipl` would be started.
        let folder = match sources.label(&source.path) == source.path {
            true => source.path.rsplit_once('/').unwrap_or_default().0,
            false => &sources.anchor,
        };
        let uncounted = draft.filter(|_| is_first).map(|draft| {
            let counted = sources
                .files
                .iter()
                .filter(|(path, file)| file.fingerprints.is_some() && !draft.refreshed.contains(*path));
            counted.map(|(path, _)| self.guest_path(path)).collect()
        });
        let request = Request::Load {
            path: &self.guest_path(&source.path),
            folder: &self.guest_path(folder),
            labels_from: &self.labels_from(),
            stopped: if is_first { self.stopped_directives() } else { Vec::new() },
            count: draft.map(|_| if is_fresh { Count::All } else { Count::New }),
            uncounted,
        };
        let mut reply = self.run(&request)?;
        let denials = std::mem::take(&mut recorder.record.lock().denials);
        if let Some((denial, place)) = denials.first().zip(reply.missing_files.first()).filter(|_| is_fresh) {
            let label = self.stored_path(&place.file).map_or(&*place.file, |path| sources.label(path));
            return Err(denial
                .clone()
                .reworded(format!("{label}:{}: {denial}", place.line))
                .at_line(place.line)
                .into());
        }
        reply.warnings.extend(
            denials.iter().map(|denial| WarningCode::Skipped.saying(format!("A directive found no file. {denial}"))),
        );
        let reply = self.settle(reply)?;
        if reply.ran_goals {
            self.part.observed_until = source.place;
        }
        let stored = |files: Vec<String>| {
            Vec::from_iter(files.iter().filter_map(|file| self.stored_path(file).map(str::to_owned)))
        };
        let (loaded, uses) = (stored(reply.files_read.into_iter().collect()), stored(reply.uses));
        self.part.loaded.extend(loaded);
        self.report.uses.extend(uses);
        for (file, fingerprints) in reply.fingerprints {
            self.report.fingerprints.extend(self.stored_path(&file).map(|path| (path.to_owned(), fingerprints)));
        }
        // What the other sources say was told when they were loaded, unless it bears on the answers.
        self.report
            .warnings
            .extend(reply.warnings.into_iter().filter(|warning| is_fresh || warning.code == WarningCode::Skipped));
        self.report.unloaded.extend(reply.unloaded.into_iter().filter(|_| is_fresh));
        self.report.output.extend(is_fresh.then_some(reply.output));
        Ok(())
    }

    fn load_table(&mut self, source: &Source, table: &Table) -> Outcome {
        let is_guessed = |column: &Column| column.kind == Some(ColumnType::Decimal) && !column.is_stated;
        let reply = self.ask(&Request::LoadTable {
            path: &self.guest_path(&source.path),
            name: &table.predicate,
            doc: &table.doc,
            labels_from: &self.labels_from(),
            columns: table.columns.iter().map(Column::named).collect(),
            guessed_decimals: (0..table.columns.len()).filter(|at| is_guessed(&table.columns[*at])).collect(),
            rows: table.rows,
            chunks: table.chunks.to_hex(),
            served: table.settings.deciding.is_none() && is_served(table, &self.part.sources),
            deciding: table.settings.deciding.as_ref(),
        })?;
        let is_new = self.recipe.draft.as_ref().is_some_and(|draft| draft.contents.get(&table.chunks).is_some());
        self.report.warnings.extend(reply.warnings.into_iter().filter(|_| is_new));
        Ok(())
    }

    fn guest_path(&self, path: &str) -> String {
        Area::Stored.mount(&self.part.name) + path
    }

    fn stored_path<'p>(&self, guest_path: &'p str) -> Option<&'p str> {
        Area::of(guest_path)
            .filter(|(area, memory, _)| *area == Area::Stored && *memory == self.part.name)
            .map(|(.., path)| path)
    }

    fn labels_from(&self) -> Vec<String> {
        let anchor = Some(&self.recipe.sources.anchor).filter(|anchor| !anchor.is_empty());
        [self.guest_path("")].into_iter().chain(anchor.map(|anchor| self.guest_path(anchor) + "/")).collect()
    }

    fn stopped_directives(&self) -> Vec<StoppedDirective> {
        let is_refreshed =
            |path: &String| self.recipe.draft.as_ref().is_some_and(|draft| draft.refreshed.contains(path));
        let stored =
            self.recipe.sources.files.iter().filter(|(path, _)| !is_refreshed(path)).flat_map(|(path, file)| {
                file.stopped.iter().map(|stop| StoppedDirective {
                    directive: Directive { file: self.guest_path(path), line: stop.line, nth: stop.nth },
                    why: stop.why.clone(),
                })
            });
        stored.chain(self.stopped.iter().cloned()).collect()
    }

    /// Those after the image's last, up to this id. What is laid over earlier files comes first.
    fn send_remembered(&mut self, until: i64) -> Outcome {
        let ids = self.part.last_id + 1..=until;
        if ids.is_empty() {
            return Ok(());
        }
        [Some(&Group::Declaration), Some(&Group::Doc), Some(&Group::Hide), None]
            .into_iter()
            .try_for_each(|group| self.send_group(group, &ids))
    }

    fn send_group(&mut self, group: Option<&Group>, ids: &RangeInclusive<i64>) -> Outcome {
        let (recipe, mut terms, nothing) = (self.recipe, String::new(), Draft::default());
        let (memory, draft) = (&recipe.memory, recipe.draft.as_deref().unwrap_or(&nothing));
        let mut send = |id, canonical: &str, repeats| {
            if !draft.without.contains(&id) {
                self.part.last_id = self.part.last_id.max(id);
                Change::push_term(&mut terms, canonical, repeats);
            }
            match terms.len() < BATCH_BYTES {
                true => Ok(()),
                false => self.change(Change::Add { terms: &std::mem::take(&mut terms) }).map(drop),
            }
        };
        let moment = (memory.head.revision, &draft.revived[..]);
        memory.home.read(|reader| Ok(reader.each_clause_with(&memory.name, group, ids, moment, &mut send)))??;
        for clause in draft.appended.iter().filter(|clause| ids.contains(&clause.id)) {
            if group.map_or(clause.group.is_predicate(), |group| *group == clause.group) {
                send(clause.id, &clause.canonical, clause.repeats)?;
            }
        }
        if terms.is_empty() { Ok(()) } else { self.change(Change::Add { terms: &terms }).map(drop) }
    }

    fn send_listed(&mut self, clauses: &[ChangedClause], change: impl Fn(&str) -> Change) -> Outcome {
        let mut terms = String::new();
        for clause in clauses {
            Change::push_term(&mut terms, &clause.canonical, clause.repeats && clause.is_gained);
        }
        if terms.is_empty() { Ok(()) } else { self.change(change(&terms)).map(drop) }
    }

    fn keep_known(&mut self) -> Outcome {
        let memory = &self.recipe.memory;
        let (groups, last) = memory.home.read(|reader| reader.predicates_after(&memory.name, self.part.known.1))?;
        let indicator = |group| match group {
            Group::Clauses { name, arity } => Some(Indicator { name, arity }),
            _ => None,
        };
        for predicates in Vec::from_iter(groups.into_iter().filter_map(indicator)).chunks(5000) {
            self.change(Change::KeepKnown { predicates })?;
        }
        self.part.known.1 = last;
        Ok(())
    }

    pub fn change(&mut self, change: Change) -> Outcome<Reply> {
        self.ask(&Request::Change { change })
    }

    fn ask(&mut self, request: &Request) -> Outcome<Reply> {
        let reply = self.run(request)?;
        self.report.refused_clauses.extend(reply.skipped.iter().cloned());
        self.settle(reply)
    }

    fn run(&mut self, request: &Request) -> Result<Reply> {
        let watch = Watch::in_steps(&self.caller.cancel, self.limits.time, self.limits.time_for_loading());
        guest::ask(self.instance, &self.part.name, request, &watch)
    }

    fn settle(&mut self, mut reply: Reply) -> Outcome<Reply> {
        self.part.names.extend(reply.names.drain(..));
        if let Some(decimals) = reply.error.as_ref().and_then(|error| Decimals::among(&error.partial.needs)) {
            return Err(Setback::Needs(decimals));
        }
        let stop = reply.error.as_ref().filter(|error| error.kind != ErrorKind::Cancelled);
        match (stop, reply.running.pop()) {
            (Some(error), Some(directive)) => {
                Err(Setback::Stopped(StoppedDirective { directive, why: self.why_stopped(error) }))
            }
            _ if reply.stale => Err(Setback::Stale),
            _ => Ok(reply.finished()?),
        }
    }

    fn why_stopped(&self, error: &Error) -> String {
        match error.kind {
            ErrorKind::TimeLimit => format!(
                "It did not finish in {} ms. Look for an endless loop, or raise timeout_ms in hornbox.toml.",
                self.limits.time.as_millis()
            ),
            _ => error.message.clone(),
        }
    }
}

/// It depends on nothing after the table, so an image that has taken more sources equals a new one.
fn is_served(table: &Table, before: &[Source]) -> bool {
    let chosen = std::env::var(ASSERTED_CELLS_VARIABLE).ok().and_then(|text| text.parse().ok());
    let (most, cells) =
        (chosen.unwrap_or(MOST_ASSERTED_CELLS), |table: &Table| table.rows * table.columns.len() as u64);
    let small = before.iter().filter_map(|source| source.table.as_ref()).map(cells).filter(|cells| *cells <= most);
    cells(table) > most || small.sum::<u64>() > MOST_ASSERTED_IN_A_MEMORY && table.rows > 1000
}
