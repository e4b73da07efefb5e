//! What all writes share: one transaction and one revision, committed once the guest has accepted it.

use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Workspace;
use super::images::{Opened, settle};
use super::reading::{Reading, Run};
use crate::error::{Error, ErrorKind, Result};
use crate::sandbox::{Reply, Watch};
use crate::store::{Group, Head, NewRevision, Origin, Repeats};

/// From this many new clauses, copying the view is quicker than replaying them.
const WORTH_ADOPTING: u64 = 10_000;
const DETAIL_LENGTH: usize = 120;

/// What a write did. When it changed nothing, `revision` is the memory's latest one.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Written {
    /// Clauses that were not there before.
    pub added: u64,
    /// Clauses that were there already, and may have gained a support.
    pub already: u64,
    pub removed: u64,
    /// New declarations, such as `:- table p/2`.
    pub declared: u64,
    pub revision: u64,
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Matches {
    group: Group,
    texts: Vec<String>,
}

/// How the clauses of one write are stored.
pub struct Intake<'a> {
    pub action: &'a str,
    pub detail: &'a str,
    pub origin: Origin,
    pub repeats: Repeats,
    /// A `match` request for what to remove first, and whether it must find something.
    pub replace: Option<(Value, bool)>,
}

impl Workspace {
    /// `work` returns warnings.
    pub(super) fn revise(
        &self,
        action: &str,
        detail: &str,
        work: impl FnOnce(&mut NewRevision) -> Result<Vec<String>>,
    ) -> Result<(Written, Head, bool)> {
        self.writable_home()?.write(|writer| {
            let mut revision = NewRevision::begin(writer, &self.memory)?;
            let warnings = work(&mut revision)?;
            let head = revision.finish(&self.memory, action, &summary(detail))?;
            if self.cancel.is_cancelled() {
                return Err(ErrorKind::Cancelled.because("The call was cancelled, and changed nothing."));
            }
            let counts = revision.counts;
            let written = Written {
                added: counts.added,
                already: counts.already,
                removed: counts.removed,
                declared: counts.declared,
                revision: head.revision,
                warnings,
            };
            Ok((written, head, revision.only_appended))
        })
    }

    /// The guest reads on one thread while the store writes on another.
    pub(super) fn take_in(
        &self,
        intake: Intake,
        read: impl FnOnce(&mut Reading) -> Result<()> + Send,
    ) -> Result<Written> {
        // Outside the write lock, so that other processes need not wait for a first compile.
        self.writable_home()?;
        self.warm_up_sandbox()?;
        let began = Instant::now();
        let mut adoptable = None;
        let (written, head, only_appended) = self.revise(intake.action, intake.detail, |revision| {
            let mut opened = self.open_view(None, self.shared.limits.memory_for_writing()).map_err(too_large)?;
            let mut warnings = Vec::new();
            if let Some((request, must_match)) = &intake.replace {
                warnings = self.remove_matches(&mut opened, revision, request.clone())?;
                if *must_match && revision.counts.removed == 0 {
                    return Err(ErrorKind::NotFound.because("No clause matches what was to be replaced."));
                }
            }
            if let Some(loaded) = &intake.origin.loaded {
                revision.replace_file(loaded)?;
            }
            let knowledge = opened.addressed().knowledge.clone();
            let mut also_in_knowledge = 0;
            let (sender, runs) = mpsc::sync_channel::<Run>(8);
            let (stored, read) = thread::scope(|scope| {
                let reading = scope.spawn(|| self.read_in(&mut opened, sender, read));
                let stored = runs.into_iter().try_for_each(|run| {
                    let fraction = run.fraction;
                    let is_known = |canonical| knowledge.find(canonical).is_some();
                    let known = run.clauses.iter().filter(|clause| is_known(&clause.canonical)).count();
                    also_in_knowledge += known;
                    store_run(revision, &intake, run, known as u64)?;
                    self.progress.iter().for_each(|report| report(fraction));
                    Ok(())
                });
                (stored, reading.join().expect("reading does not panic"))
            });
            let (more_warnings, ran_goals) = stored.and(read.map_err(too_large))?;
            warnings.extend(more_warnings);
            if !ran_goals && also_in_knowledge == 0 && revision.counts.added >= WORTH_ADOPTING {
                adoptable = Some(opened);
            }
            Ok(warnings)
        })?;
        if let Some(mut opened) = adoptable.filter(|_| only_appended) {
            opened.advance_to(head);
            self.adopt(&opened, began.elapsed());
        }
        Ok(written)
    }

    fn read_in(
        &self,
        opened: &mut Opened,
        runs: mpsc::SyncSender<Run>,
        read: impl FnOnce(&mut Reading) -> Result<()>,
    ) -> Result<(Vec<String>, bool)> {
        let mut clauses = 0;
        let mut pass_on = |run: Run| {
            clauses += run.clauses.len() as u64;
            runs.send(run).map_err(|_| ErrorKind::Storage.because("The store stopped taking clauses."))
        };
        let watch = Watch::new(&self.cancel, Some(self.shared.limits.longest_time));
        let mut reading = Reading::new(&mut opened.view, &self.memory, "store", watch, &mut pass_on);
        read(&mut reading)?;
        let outcome = (reading.warnings, reading.ran_goals);
        drop(runs);
        // The indexes must fit as well.
        if clauses >= WORTH_ADOPTING {
            settle(&mut opened.view, json!({"tidy": true}))?;
        }
        Ok(outcome)
    }

    /// Returns warnings.
    pub(super) fn remove_matches(
        &self,
        opened: &mut Opened,
        revision: &mut NewRevision,
        mut request: Value,
    ) -> Result<Vec<String>> {
        request["op"] = "match".into();
        let mut reply: Reply = self.ask(&mut opened.view, request, &self.untimed())?;
        for matches in reply.take::<Matches>("matches")? {
            for canonical in &matches.texts {
                revision.remove(&matches.group, canonical)?;
            }
        }
        self.build_indexes(reply.take("index")?);
        Ok(reply.warnings)
    }
}

/// A clause of knowledge.pl is stored too, so that it outlives an edit there, but it is not news.
fn store_run(revision: &mut NewRevision, intake: &Intake, mut run: Run, in_knowledge: u64) -> Result<()> {
    let mut origin = intake.origin.clone();
    match &origin.loaded {
        Some(_) => origin.source = Some(run.source),
        None => run.clauses.iter_mut().for_each(|clause| clause.line = None),
    }
    let before = revision.counts;
    // Two copies of a declaration or a doc would mean no more than one.
    let repeats = match intake.repeats {
        Repeats::Keep if !run.group.is_predicate() => Repeats::Skip,
        repeats => repeats,
    };
    revision.add(&run.group, &origin, repeats, run.clauses)?;
    let counts = &mut revision.counts;
    let not_news = in_knowledge.saturating_sub(counts.already - before.already).min(counts.added - before.added);
    counts.added -= not_news;
    counts.already += not_news;
    Ok(())
}

fn too_large(error: Error) -> Error {
    match error.kind {
        ErrorKind::MemoryLimit => error.kind.because(
            "This write would fill more than three quarters of the sandbox's memory, so nothing was \
             changed. Forget or unmount something, or raise memory_mb in hornbox.toml.",
        ),
        _ => error,
    }
}

fn summary(detail: &str) -> String {
    let words = detail.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    let mut summary: String = words.take(DETAIL_LENGTH + 1).collect();
    if summary.chars().count() > DETAIL_LENGTH {
        summary.pop();
        summary.push('…');
    }
    summary.trim_end().to_owned()
}
