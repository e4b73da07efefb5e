//! Whether enforced rules bind a write, where they cannot be run for its writer.

use std::collections::BTreeSet;

use super::constraints::{INTEGRITY, is_held};
use super::scrutiny::Review;
use crate::asking::Workspace;
use crate::guest::{Dialect, Request};
use crate::images::Preview;
use crate::model::{Error, ErrorKind, Group, Result};
use crate::paging::Query;
use crate::project::{Identity, Moment, denied};
use crate::store::Access;

const ENFORCE: &str = "enforce(";

impl Workspace {
    /// For a memory that cannot be loaded, and so cannot say.
    pub(crate) fn may_enforce(&self) -> Result<bool> {
        let catalogue = self.catalogue(Moment::Now)?;
        let (memory, mut is_declared) = (catalogue.addressed(), false);
        memory.home.read(|reader| {
            let revision = memory.head.revision;
            reader.each_clause(&memory.name, Some(&Group::Declaration), &(0..=i64::MAX), revision, |_, text, _| {
                is_declared |= text.contains(ENFORCE);
                Ok::<_, Error>(())
            })?;
            for digest in reader.sources(&memory.name, revision)?.files.values().filter_map(|file| file.digest) {
                is_declared |= memchr::memmem::find(&reader.content(&digest)?, ENFORCE.as_bytes()).is_some();
            }
            Ok(())
        })?;
        Ok(is_declared || memory.knowledge_has(&[ENFORCE])?)
    }

    /// For a memory that the writer may not read. Checking its rules would run the writer's own beside its
    /// facts, and even a bare yes or no would give those away.
    pub(crate) fn must_not_guard(&self, previews: &[Preview], review: &mut Review) -> Result<()> {
        let operator = self.used_by(Identity::operator(None));
        let guards = match operator.enforces_over(previews, review) {
            Err(error) if !matches!(error.kind, ErrorKind::Storage | ErrorKind::Cancelled) => operator.may_enforce(),
            guards => guards,
        };
        if !guards? {
            return Ok(());
        }
        let refusal = denied(Access::Read, &self.memory);
        let message =
            format!("Enforced integrity rules of another memory use this one, so nothing was changed. {refusal}");
        Err(refusal.reworded(message))
    }

    fn enforces_over(&self, previews: &[Preview], review: &mut Review) -> Result<bool> {
        let mut opened = self.open_before(&BTreeSet::new())?;
        let rules = self.ask(&mut opened.view, &Request::Constraints)?;
        if rules.is_enforced && rules.has_open_calls {
            let every_way = Query::new(format!("{INTEGRITY}(_), fail"));
            opened = self.page_from_memory(&every_way, &Dialect::default(), self.project().limits.time)?.0;
        }
        review.note_read(&opened);
        Ok(rules.is_enforced && previews.iter().any(|preview| is_held(&opened, preview)))
    }

    /// Whether this memory's rules, with those that the writer may not read, could use what is written. None of
    /// them is run: the writer may have made some, to learn from the outcome.
    pub(crate) fn may_lead_to(&self, previews: &[Preview], review: &mut Review) -> Result<bool> {
        let operator = self.used_by(Identity::operator(None));
        let mut look = || {
            let mut opened = operator.open_before(&BTreeSet::new())?;
            review.note_read(&opened);
            let is_open = operator.ask(&mut opened.view, &Request::Constraints)?.has_open_calls;
            Ok(is_open || previews.iter().any(|preview| is_held(&opened, preview)))
        };
        look().or_else(|error: Error| if error.kind == ErrorKind::Storage { Err(error) } else { Ok(true) })
    }
}
