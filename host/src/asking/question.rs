//! Putting a query to a view, with its program laid over the memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Workspace;
use crate::guest::{self, Dialect, Question, Reply, Request};
use crate::images::{GoalFiles, Opened, PROGRAM_TREE};
use crate::model::Result;
use crate::paging::{ProgramFile, Query};
use crate::project::{Catalogue, Moment, Roots, RootsTree, check_call_text, tree_path};
use crate::sandbox::{Instance, Watch};

impl Workspace {
    pub(crate) fn reaching_for<T>(
        &self,
        query: &Query,
        work: impl FnMut(&mut Opened) -> Result<T>,
    ) -> Result<(Opened, T)> {
        let catalogue = || self.catalogue(Moment::of(query.at.as_deref()));
        self.reaching(&catalogue, (BTreeSet::new(), self.project().limits.memory), work)
    }

    pub(crate) fn question<'a>(&'a self, query: &'a Query, dialect: &'a Dialect) -> Result<Question<'a>> {
        check_call_text([&query.goal].into_iter().chain(&query.program).chain(&query.without))?;
        let file = query.program_file.as_ref();
        let project = || format!("{PROGRAM_TREE}{}/", tree_path(&self.project().home.folder));
        Ok(Question {
            goal: &query.goal,
            program: query.program.as_deref(),
            program_path: file.map(|file| format!("{PROGRAM_TREE}{}", tree_path(&file.path))),
            program_label: file.map(|file| &*file.label),
            labels_from: file.map(|_| vec![PROGRAM_TREE.to_owned(), project()]).unwrap_or_default(),
            without: query.without.as_deref(),
            now: query.now.as_deref(),
            timeout_ms: query.timeout.unwrap_or(self.project().limits.time).as_millis() as u64,
            values: query.values,
            packs: &self.shared.packs,
            keeps_going: self.shared.keeps_going,
            dialect,
        })
    }

    /// The files beside a program can be read while it loads, and not by the goal.
    pub(crate) fn ask_under_program(
        &self,
        (view, catalogue): (&mut Instance, Option<&Catalogue>),
        (query, question): (&Query, &Question),
        request: &Request,
        watch: &Watch,
    ) -> Result<Reply> {
        let Some(file) = &query.program_file else {
            return guest::ask(view, &self.memory, request, watch);
        };
        let files = Arc::new(GoalFiles::new(catalogue, Some(self.files_beside(file)?)));
        view.serve(files.clone());
        let mut laid = guest::ask(view, &self.memory, &Request::LayOver { question }, watch)?;
        if let Some(error) = &mut laid.error {
            if let Some(denial) = files.denials.lock().last().filter(|_| !laid.missing_files.is_empty()) {
                let place = error.line.map(|line| format!("{}:{line}: ", file.label)).unwrap_or_default();
                (error.kind, error.message) = (denial.kind, format!("{place}{denial}"));
            }
            return Ok(laid);
        }
        view.serve(Arc::new(GoalFiles::new(catalogue, None)));
        Ok(guest::ask(view, &self.memory, request, watch)?.after(laid))
    }

    fn files_beside(&self, file: &ProgramFile) -> Result<RootsTree> {
        let project = self.project().home.folder.clone();
        let roots =
            if file.is_confined { Arc::new(Roots::only(&project, &project)?) } else { self.project().roots.clone() };
        Ok(RootsTree { roots, anchor: String::new(), project })
    }
}
