//! How to get from one image to another.
//!
//! A memory is its `knowledge.pl`, and then its sources and remembered clauses in the order of their
//! places. An image can take more at the end, and can lose a clause that no directive has seen.
//! Anything else needs another image to start from, or the first one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::recorder::MemoryTrees;
use super::{Draft, Held, Part};
use crate::model::{Decimals, Group, Result};
use crate::project::{Catalogue, GATE_MEMORY, Mounted};
use crate::store::{ChangedClause, Sources};

/// Past this many changes, new clauses are streamed, and building anew is as quick as removing old ones.
const MOST_LISTED_CHANGES: usize = 50_000;

/// A memory as an image is to hold it.
pub struct Recipe {
    pub memory: Mounted,
    pub sources: Sources,
    pub draft: Option<Arc<Draft>>,
}

impl Recipe {
    pub fn of(memory: &Mounted) -> Result<Self> {
        let sources = memory.home.read(|reader| reader.sources(&memory.name, memory.head.revision))?;
        Ok(Self { memory: memory.clone(), sources, draft: None })
    }

    pub fn trees(&self) -> Result<MemoryTrees> {
        MemoryTrees::new(&self.memory, self.sources.files.clone(), self.draft.clone())
    }
}

pub struct Step<'a> {
    pub recipe: &'a Recipe,
    /// `None` for a memory that the image does not have yet.
    pub from: Option<Part>,
    pub lost: Vec<ChangedClause>,
    /// `None` stands for all that the store has after the image's last id.
    pub gained: Option<Vec<ChangedClause>>,
}

pub struct Plan<'a> {
    pub catalogue: &'a Catalogue,
    /// The addressed memory first.
    pub steps: Vec<Step<'a>>,
    pub lists_memories: bool,
    pub program_decimals: Option<Decimals>,
}

impl<'a> Plan<'a> {
    pub fn from_nothing(catalogue: &'a Catalogue, recipes: &'a [Recipe], program_decimals: Option<Decimals>) -> Self {
        let steps = recipes.iter().map(Step::from_nothing).collect();
        Self { catalogue, steps, lists_memories: true, program_decimals }
    }

    /// `None` when that image cannot become the one that is wanted.
    pub fn from_image(held: &Held, catalogue: &'a Catalogue, recipes: &'a [Recipe]) -> Result<Option<Self>> {
        let remounted = remounted(held, catalogue);
        // A rule was compiled, or a module was named, for the memories of that time.
        let is_named = |part: &Part| remounted.iter().any(|name| part.names.contains(*name));
        if held.parts.iter().any(|part| part.failure.is_some() || is_named(part))
            || held.parts.len() > 1 && !remounted.is_empty()
        {
            return Ok(None);
        }
        let mut steps = Vec::new();
        for recipe in recipes {
            let step = match held.parts.iter().find(|part| part.name == recipe.memory.name) {
                Some(part) => Step::from_part(part, recipe)?,
                None => Some(Step::from_nothing(recipe)),
            };
            // A new module could have the name of another memory's.
            let Some(step) =
                step.filter(|step| held.parts.len() == 1 || step.from.is_none() || !step.has_new_sources())
            else {
                return Ok(None);
            };
            steps.push(step);
        }
        Ok(Some(Self {
            catalogue,
            steps,
            lists_memories: !remounted.is_empty(),
            program_decimals: held.program_decimals,
        }))
    }

    pub fn is_from_nothing(&self) -> bool {
        self.steps.iter().all(|step| step.from.is_none())
    }

    /// By memory, what can be told with no loading. The guest finds the declarations.
    pub fn known_decimals(&self) -> BTreeMap<String, Decimals> {
        let known = self.steps.iter().enumerate().filter_map(|(position, Step { recipe, .. })| {
            let has_table = recipe.sources.list.iter().any(|source| source.table.is_some());
            let implied = (has_table || recipe.memory.name == GATE_MEMORY).then_some(Decimals::Implied);
            Some((recipe.memory.name.clone(), implied.max(self.program_decimals.filter(|_| position == 0))?))
        });
        known.collect()
    }

    /// It runs none of the user's code, and takes as long as the changes are many.
    pub fn is_light(&self) -> bool {
        self.steps.iter().all(|step| step.gained.is_some())
    }
}

fn remounted<'a>(held: &'a Held, catalogue: &'a Catalogue) -> BTreeSet<&'a String> {
    let differing = |before: &'a [String], after: &'a [String]| {
        let gone = before.iter().filter(move |name| after.binary_search(name).is_err());
        gone.chain(after.iter().filter(move |name| before.binary_search(name).is_err()))
    };
    differing(&held.mounted, &catalogue.mounted).chain(differing(&held.unmounted, &catalogue.unmounted)).collect()
}

impl<'a> Step<'a> {
    fn from_nothing(recipe: &'a Recipe) -> Self {
        Self { recipe, from: None, lost: Vec::new(), gained: None }
    }

    /// `None` unless an image can take these changes as it is.
    pub fn in_place(part: &Part, recipe: &'a Recipe, changed: Vec<ChangedClause>) -> Option<Self> {
        let (gained, lost): (Vec<_>, Vec<_>) = changed.into_iter().partition(|clause| clause.is_gained);
        let can_gain = |clause: &ChangedClause| clause.group != Group::HideDeclaration && clause.id > part.last_id;
        // The guest cannot tell two copies apart, and takes the first.
        let can_lose = |clause: &ChangedClause| {
            matches!(clause.group, Group::Clauses { .. } | Group::Doc)
                && clause.id > part.observed_until
                && clause.is_first_copy
        };
        let fits = gained.iter().all(can_gain) && lost.iter().all(can_lose);
        fits.then(|| Self { recipe, from: Some(part.clone()), lost, gained: Some(gained) })
    }

    fn has_new_sources(&self) -> bool {
        self.from.as_ref().map_or(0, |part| part.sources.len()) < self.recipe.sources.list.len()
    }

    fn from_part(part: &Part, recipe: &'a Recipe) -> Result<Option<Self>> {
        let (memory, list) = (&recipe.memory, &recipe.sources.list);
        let Some(new_sources) = list.strip_prefix(&part.sources[..]) else {
            return Ok(None);
        };
        let is_redone = |draft: &Arc<Draft>| {
            !draft.hidden_declarations.is_empty()
                || draft.without.iter().chain(&draft.revived).any(|id| *id <= part.last_id)
                || part.sources.iter().any(|source| draft.fresh.contains(&source.path))
                || draft.refreshed.iter().any(|path| part.files_seen.contains_key(path))
        };
        if part.scope != memory.scope
            || new_sources.iter().any(|source| source.place < part.last_id)
            || recipe.draft.as_ref().is_some_and(is_redone)
            || !MemoryTrees::own_is_as_seen(memory, &part.own_seen)?
            || !part.files_seen.is_empty() && !recipe.trees()?.files_are_as_seen(&part.files_seen)?
        {
            return Ok(None);
        }
        memory.home.read(|reader| {
            let (name, span) = (&memory.name, (part.head.revision, memory.head.revision));
            if reader.head(name, Some(part.head.revision))? != part.head
                || reader.head(name, Some(part.known.0))?.revision != part.known.0
            {
                return Ok(None);
            }
            let listed = match new_sources.is_empty() && recipe.draft.is_none() {
                true => reader.changed_clauses(name, span, i64::MAX, MOST_LISTED_CHANGES)?,
                false => None,
            };
            let is_listed = listed.is_some();
            let Some(changed) = listed.map_or_else(
                || reader.changed_clauses(name, span, part.last_id, MOST_LISTED_CHANGES),
                |all| Ok(Some(all)),
            )?
            else {
                return Ok(None);
            };
            let mut hides_declaration = false;
            if !is_listed {
                reader.each_clause(
                    name,
                    Some(&Group::HideDeclaration),
                    &(part.last_id + 1..=i64::MAX),
                    span.1,
                    |_, _, _| {
                        hides_declaration = true;
                        Ok::<_, crate::model::Error>(())
                    },
                )?;
            }
            let step = Self::in_place(part, recipe, changed).filter(|_| !hides_declaration);
            Ok(step.map(|step| Self { gained: step.gained.filter(|_| is_listed), ..step }))
        })
    }
}
