//! Trying a write out before it is committed, and keeping the image that this made.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::building::{Builder, Built, settle};
use super::plan::{Plan, Recipe};
use super::pool::{Entry, Key};
use super::{Caller, Draft, Held, Images, Opened, Part, Report};
use crate::guest::Request;
use crate::model::Result;
use crate::project::Catalogue;
use crate::sandbox::{Image, Sandbox, garbled};
use crate::store::Head;

/// An image of a memory as a write leaves it.
pub struct Tried {
    key: Key,
    pub(super) built: Built,
}

impl Tried {
    pub fn part(&self) -> &Part {
        self.built.held.addressed()
    }

    pub fn take_report(&mut self) -> Report {
        std::mem::take(&mut self.built.report)
    }

    /// From the view in which a large `remember` was checked, rather than read all of it a second time.
    pub fn of_view(mut opened: Opened, names: Vec<String>, cost: Duration) -> Result<Self> {
        // The indexes must fit as well.
        settle(&mut opened.view, &Request::Settle { view: false, tidy: true, indexes: &[] })?;
        let mut held = Held::clone(&opened.held);
        held.parts[0].names.extend(names);
        let built = Built { image: Image::capture(&opened.view)?, held, report: Report::default(), cost };
        Ok(Self { key: opened.key, built })
    }
}

impl Images {
    /// Loads the addressed memory as the draft has it, within the memory that a write may fill.
    pub fn try_out(&self, catalogue: &Catalogue, draft: Draft, caller: &Caller) -> Result<Tried> {
        let (memory, contents) = (catalogue.addressed(), draft.contents.clone());
        let key =
            Key { addressed: memory.name.clone(), guests: BTreeSet::new(), is_past: false, program_decimals: None };
        let recipes = [Recipe { memory: memory.clone(), sources: draft.sources.clone(), draft: Some(Arc::new(draft)) }];
        let room = self.project.limits.memory_for_writing();
        self.relations.tables.with_draft(contents, || self.build_draft(catalogue, key, &recipes, (room, caller)))
    }

    pub(super) fn build_draft(
        &self,
        catalogue: &Catalogue,
        key: Key,
        recipes: &[Recipe],
        (memory, caller): (usize, &Caller),
    ) -> Result<Tried> {
        let build = |plan: &Plan, image: Option<Image>| match image {
            Some(image) => Builder { memory, ..self.builder(plan, caller) }.build_on(&image),
            None => Ok(None),
        };
        for (_, held) in self.pool.within(&key) {
            if let Some(plan) = Plan::from_image(&held, catalogue, recipes)?
                && let Some(built) = build(&plan, self.pool.using(&held, |entry| entry.image.clone()))?
            {
                return Ok(Tried { key, built });
            }
        }
        for (name, held) in self.pool.cached_within(&key) {
            if let Some(plan) = Plan::from_image(&held, catalogue, recipes)?
                && let Some(built) = build(&plan, self.pool.read_cached(&name))?
            {
                return Ok(Tried { key, built });
            }
        }
        let built = build(
            &Plan::from_nothing(catalogue, recipes, key.program_decimals),
            Some(Sandbox::shared()?.first_image()?),
        )?;
        Ok(Tried { key, built: built.ok_or_else(|| garbled("a new image was stale"))? })
    }

    /// Once the write is the memory's `head`. `last_id` is that of its last clause, if it added any.
    pub fn adopt(
        &self,
        catalogue: &Catalogue,
        Tried { key, mut built }: Tried,
        head: Head,
        last_id: Option<i64>,
    ) -> Result<()> {
        let mut memory = catalogue.addressed().clone();
        memory.head = head;
        let (recipe, part) = (Recipe::of(&memory)?, &mut built.held.parts[0]);
        // A listing may have shown less than the store now has.
        if recipe.trees()?.files_are_as_seen(&part.files_seen)? {
            (part.head, part.sources) = (head, recipe.sources.list);
            part.last_id = last_id.unwrap_or(part.last_id);
            self.pool.put(Entry::new(key, built));
        }
        Ok(())
    }
}
