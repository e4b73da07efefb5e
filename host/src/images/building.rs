//! Carrying out a plan, again and again until nothing stops it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::loading::{Loading, Setback};
use super::plan::Plan;
use super::recorder::Area;
use super::{Caller, Held, Part, Report};
use crate::guest::{self, Change, Index, Request, StoppedDirective};
use crate::model::{Decimals, Error, ErrorKind, Result};
use crate::project::{DEFAULT_MEMORY, Limits};
use crate::relations::Relations;
use crate::sandbox::{Image, Instance, NoFiles, Reach, Watch, garbled};
use crate::store::Stop;

/// After loading for this long, there is garbage worth collecting.
const WORTH_TIDYING: Duration = Duration::from_millis(250);
/// Each costs the time limit, and a new start.
const MOST_STOPPED: usize = 8;

pub struct Built {
    pub image: Image,
    pub held: Held,
    pub report: Report,
    pub cost: Duration,
}

pub struct Builder<'a> {
    pub plan: &'a Plan<'a>,
    pub limits: &'a Limits,
    pub memory: usize,
    pub caller: &'a Caller,
    pub relations: &'a Relations,
}

#[derive(Default)]
struct Lessons {
    stopped: Vec<StoppedDirective>,
    /// The memories that cannot be loaded.
    failed: HashMap<String, Part>,
    decimals: BTreeMap<String, Decimals>,
}

/// A setback, and the memory that was loading.
struct Blamed(Setback, Option<Box<Part>>);

impl From<Error> for Blamed {
    fn from(error: Error) -> Self {
        Self(error.into(), None)
    }
}

impl Builder<'_> {
    /// For a light plan. `None` when it turns out not to fit the image, which is then lost.
    pub fn change_in_place(&self, image: Image) -> Option<Built> {
        self.attempt(image, &Lessons::default()).ok()
    }

    /// For a light plan.
    pub fn change_view(&self, view: &mut Instance) -> Option<Held> {
        let (held, _) = self.carry_out(view, &Lessons::default()).ok()?;
        settle(view, &Request::Settle { view: true, tidy: false, indexes: &[] }).ok().map(|()| held)
    }

    /// A memory that cannot be loaded is marked so, and the others still answer. `None` when the
    /// plan turns out not to fit the image.
    pub fn build_on(&self, image: &Image) -> Result<Option<Built>> {
        let (began, mut lessons) =
            (Instant::now(), Lessons { decimals: self.plan.known_decimals(), ..Lessons::default() });
        loop {
            let (error, part) = match self.attempt(image.clone(), &lessons) {
                Ok(built) => return Ok(Some(built)),
                Err(Blamed(Setback::Stale, _)) => return Ok(None),
                Err(Blamed(Setback::Needs(_), _)) if !self.plan.is_from_nothing() => return Ok(None),
                Err(Blamed(Setback::Needs(decimals), part)) => {
                    let name = part.map(|part| part.name).unwrap_or_default();
                    if lessons.decimals.insert(name, decimals) < Some(decimals) {
                        continue;
                    }
                    return Err(garbled("it asks again for the same decimals"));
                }
                Err(Blamed(Setback::Stopped(directive), _)) if lessons.stopped.len() < MOST_STOPPED => {
                    lessons.stopped.push(directive);
                    continue;
                }
                Err(Blamed(Setback::Stopped(_), part)) => {
                    let many = format!("More than {MOST_STOPPED} directives met a limit. Look for an endless loop.");
                    (ErrorKind::TimeLimit.because(many), part)
                }
                Err(Blamed(Setback::Failed(error), part)) => (error, part),
            };
            let Some(mut part) = part.filter(|_| !matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled))
            else {
                return Err(error);
            };
            let position = self.plan.steps.iter().position(|step| step.recipe.memory.name == part.name);
            let step = &self.plan.steps[position.expect("the memory is one of the plan's")];
            if step.recipe.draft.is_some() {
                return Err(error);
            }
            if step.from.is_some() {
                return Ok(None);
            }
            part.failure = Some(cannot_load(&part.name, error));
            if position == Some(0) {
                let held = self.held(vec![*part]);
                return Ok(Some(Built {
                    image: image.clone(),
                    held,
                    report: Report::default(),
                    cost: began.elapsed(),
                }));
            }
            lessons.failed.insert(part.name.clone(), *part);
        }
    }

    fn attempt(&self, image: Image, lessons: &Lessons) -> Result<Built, Blamed> {
        let (began, mut outcome) = (Instant::now(), None);
        let image = image.change(&Reach { files: Arc::new(NoFiles), memory: self.memory }, |instance| {
            let (held, report) = self.carry_out(instance, lessons)?;
            let tidy = began.elapsed() > WORTH_TIDYING;
            let settled = settle(instance, &Request::Settle { view: false, tidy, indexes: &[] });
            settled.map_err(|error| Blamed(error.into(), held.parts.last().cloned().map(Box::new)))?;
            outcome = Some((held, report));
            Ok::<_, Blamed>(())
        })?;
        let (held, report) = outcome.expect("the change ran");
        Ok(Built { image, held, report, cost: began.elapsed() })
    }

    fn carry_out(&self, instance: &mut Instance, lessons: &Lessons) -> Result<(Held, Report), Blamed> {
        instance
            .respond_with(self.relations.session(self.plan.steps.iter().flat_map(|step| &step.recipe.sources.list)));
        let (catalogue, mut report, mut parts) = (self.plan.catalogue, Report::default(), Vec::new());
        let (limits, caller, stopped) = (self.limits, self.caller, &lessons.stopped[..]);
        for (position, step) in self.plan.steps.iter().enumerate() {
            let (recipe, memory) = (step.recipe, &step.recipe.memory);
            let failed = lessons.failed.get(&memory.name);
            let mut part = failed.or(step.from.as_ref()).cloned().unwrap_or_else(|| Part::empty(memory));
            (part.head, part.known.0) = (memory.head, memory.latest);
            let mut loading =
                Loading { instance, recipe, part: &mut part, report: &mut report, limits, caller, stopped };
            let mut load = || {
                if position == 0 && step.from.is_none() && !lessons.decimals.is_empty() {
                    loading.change(Change::Decimals { memories: &lessons.decimals })?;
                }
                if position == 0 && step.from.is_none() && memory.name != DEFAULT_MEMORY {
                    loading.change(Change::Address)?;
                }
                if position == 0 && self.plan.lists_memories {
                    loading.change(Change::ListMemories {
                        mounted: &catalogue.mounted,
                        unmounted: &catalogue.unmounted,
                    })?;
                }
                if position > 0 && step.from.is_none() {
                    loading.change(Change::Mount)?;
                }
                match failed.and_then(|part| part.failure.as_ref()) {
                    Some(error) => loading.change(Change::Unloadable { error }).map(drop),
                    None => loading.take(step),
                }
            };
            if let Err(setback) = load() {
                return Err(Blamed(setback, Some(Box::new(part))));
            }
            note_stops(stopped, &mut part, &mut report, recipe.draft.is_some());
            parts.push(part);
        }
        Ok((self.held(parts), report))
    }

    fn held(&self, parts: Vec<Part>) -> Held {
        let catalogue = self.plan.catalogue;
        let program_decimals = self.plan.program_decimals;
        Held { parts, mounted: catalogue.mounted.clone(), unmounted: catalogue.unmounted.clone(), program_decimals }
    }
}

/// A write stores the stops in its files, and any other belongs to this process alone.
fn note_stops(stopped: &[StoppedDirective], part: &mut Part, report: &mut Report, is_write: bool) {
    for StoppedDirective { directive, why } in stopped {
        match Area::of(&directive.file).filter(|(_, memory, _)| *memory == part.name) {
            Some((Area::Stored, _, path)) if is_write => {
                report
                    .stopped
                    .push((path.to_owned(), Stop { line: directive.line, nth: directive.nth, why: why.clone() }));
            }
            Some(_) => part.met_limit = true,
            None => {}
        }
    }
}

pub fn settle(instance: &mut Instance, request: &Request) -> Result<()> {
    guest::ask(instance, DEFAULT_MEMORY, request, &Watch::default())?.finished().map(drop)
}

pub fn with_indexes(image: Image, indexes: &[Index], memory: usize) -> Result<Image> {
    let request = Request::Settle { view: false, tidy: false, indexes };
    image.change(&Reach { files: Arc::new(NoFiles), memory }, |instance| settle(instance, &request))
}

fn cannot_load(name: &str, mut error: Error) -> Error {
    let cause = match error.kind {
        ErrorKind::MemoryLimit => "it does not fit in the sandbox's memory limit.",
        _ => &error.message,
    };
    let message = format!(
        "The memory {name} cannot be loaded: {cause}\nIts clauses are safe in the store; \
         `history`, `restore` and `forget` by source still work."
    );
    error.partial = Box::default();
    error.reworded(message)
}
