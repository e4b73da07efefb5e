//! Storing a state that was recovered from another tool's files.

use crate::guest::{Kept, Purpose, Request, Step};
use crate::model::Result;
use crate::project::Moment;
use crate::store::{Edit, Origin, Repeats};
use crate::workspace::{Proposal, Workspace, Written};

/// The clauses that some steps leave.
pub struct Recovered {
    kept: Vec<Kept>,
    pub skipped: Vec<String>,
}

impl Workspace {
    pub(crate) fn recover(&self, steps: &[Step]) -> Result<Recovered> {
        let reply = self.ask(&mut self.open_empty_view()?, &Request::Import { own_name: self.memory_name(), steps })?;
        Ok(Recovered { kept: reply.kept, skipped: reply.skipped })
    }

    /// Whether this memory's history has an import with this detail.
    pub(crate) fn has_imported(&self, detail: &str) -> Result<bool> {
        self.read_store(|reader| reader.has_revision(self.memory_name(), "import", detail))
    }

    /// Replaces what an earlier import with this label gave.
    pub(crate) fn store_recovered(&self, label: &str, detail: &str, recovered: &Recovered) -> Result<Written> {
        let text: String = recovered.kept.iter().map(|kept| format!("{} .\n", kept.text)).collect();
        self.revise("import", || {
            let room = self.project().limits.memory_for_writing();
            let mut opened = self.open_with(&|| self.catalogue(Moment::Now), &Default::default(), room)?;
            let mut proposal = Proposal::checked_in(&opened, detail, vec![Edit::WithdrawSource(label.to_owned())]);
            let mut reading = self.reading(&mut opened);
            reading.text(label, &text, Purpose::Store)?;
            proposal.warnings = reading.warnings;
            for (group, _, mut clause) in reading.clauses {
                let Some(kept) = clause.line.take().and_then(|line| recovered.kept.get(line as usize - 1)) else {
                    continue;
                };
                clause.text = None;
                let origin = |assumption: Option<&String>| Origin {
                    source: Some(kept.sources.first().map_or(label, String::as_str).to_owned()),
                    assumption: assumption.cloned(),
                    loaded: Some(label.to_owned()),
                };
                let add = |assumption, repeats| Edit::Add {
                    group: group.clone(),
                    origin: origin(assumption),
                    repeats,
                    clauses: vec![clause.clone()],
                };
                proposal.edits.extend(kept.assumptions.iter().map(|assumption| add(Some(assumption), Repeats::Skip)));
                // ZPM marks a fact that was remembered, which then holds without its assumptions too.
                proposal.edits.extend(match (kept.assumptions.is_empty(), kept.sources.is_empty()) {
                    (true, _) => Some(add(None, Repeats::Keep)),
                    (false, false) => Some(add(None, Repeats::Skip)),
                    (false, true) => None,
                });
            }
            Ok(proposal)
        })
    }
}
