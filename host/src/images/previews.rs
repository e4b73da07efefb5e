//! A view of the memories as a write would leave them.

use std::sync::Arc;

use super::plan::{Plan, Recipe, Step};
use super::{Caller, Draft, GoalFiles, Held, Images, Opened, Tried};
use crate::model::Result;
use crate::sandbox::Reach;
use crate::store::{ChangedClause, Sources};

/// What a write does to one memory.
pub struct Preview {
    pub memory: String,
    pub draft: Arc<Draft>,
    pub changed: Vec<ChangedClause>,
    pub old_sources: Sources,
}

impl Images {
    /// `before` is a view that has run no goal. `tried` is an image of the first preview's memory, where the write made one.
    pub fn previewed(
        &self,
        mut before: Opened,
        previews: &[Preview],
        tried: Option<&Tried>,
        caller: &Caller,
    ) -> Result<Opened> {
        let (catalogue, memory) = (&before.catalogue, self.project.limits.memory);
        let files = Arc::new(GoalFiles::new(Some(catalogue), None));
        let preview_of = |name: &str| previews.iter().find(|preview| preview.memory == name);
        let mut recipes = Vec::new();
        for mounted in before.held.parts.iter().filter_map(|part| catalogue.find(&part.name)) {
            recipes.push(match preview_of(&mounted.name) {
                Some(Preview { draft, .. }) => {
                    Recipe { memory: mounted.clone(), sources: draft.sources.clone(), draft: Some(draft.clone()) }
                }
                None => Recipe::of(mounted)?,
            });
        }
        let steps = before.held.parts.iter().zip(&recipes).map(|(part, recipe)| match preview_of(&part.name) {
            Some(preview) if preview.old_sources != recipe.sources || part.failure.is_some() => None,
            preview => Step::in_place(part, recipe, preview.map(|it| it.changed.clone()).unwrap_or_default()),
        });
        let tried = tried.filter(|tried| recipes.len() == 1 && tried.part().name == recipes[0].memory.name);
        if let Some(steps) = steps.collect::<Option<_>>().filter(|_| tried.is_none()) {
            let plan = Plan { catalogue, steps, lists_memories: false, program_decimals: before.key.program_decimals };
            if let Some(held) = self.builder(&plan, caller).change_view(&mut before.view) {
                before.view.serve(files);
                return Ok(Opened { held: Arc::new(held), ..before });
            }
        }
        let built;
        let tried = match tried {
            Some(tried) => tried,
            None => {
                built = self.build_draft(catalogue, before.key.clone(), &recipes, (memory, caller))?;
                &built
            }
        };
        let mut view = tried.built.image.view(&Reach { files, memory })?;
        view.respond_with(self.relations.session(tried.built.held.sources()));
        Ok(Opened { view, held: Arc::new(Held::clone(&tried.built.held)), ..before })
    }
}
