//! Storing a state that was recovered from another tool's files.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reading::{Reading, Run};
use super::{Workspace, Written};
use crate::error::Result;
use crate::store::{Origin, Repeats};

/// A file to read (`source`, `snapshot`), or a journal's record (`assert`, `retract`, `retractall`).
#[derive(Clone, Serialize)]
pub struct Step {
    pub op: String,
    pub text: String,
    pub place: String,
}

#[derive(Deserialize)]
struct Kept {
    text: String,
    #[serde(default)]
    assumptions: Vec<String>,
    #[serde(default)]
    sources: Vec<String>,
}

/// The clauses that some steps leave.
pub struct Recovered {
    kept: Vec<Kept>,
    pub skipped: Vec<String>,
}

impl Workspace {
    pub(crate) fn recover(&self, steps: &[Step]) -> Result<Recovered> {
        let mut view = self.open_empty_view()?.view;
        let request = json!({"op": "import", "own_name": self.memory, "steps": steps});
        let mut reply = self.ask(&mut view, request, &self.untimed())?;
        Ok(Recovered { kept: reply.take("kept")?, skipped: reply.take("skipped")? })
    }

    /// Whether this memory's history has an import with this detail.
    pub(crate) fn has_imported(&self, detail: &str) -> Result<bool> {
        self.read_store(|reader| reader.has_revision(&self.memory, "import", detail))
    }

    /// Replaces what an earlier import with this label gave.
    pub(crate) fn store_recovered(&self, label: &str, detail: &str, recovered: &Recovered) -> Result<Written> {
        let text: String = recovered.kept.iter().map(|kept| format!("{} .\n", kept.text)).collect();
        let outcome = self.revise("import", detail, |revision| {
            let mut view = self.open_view(None, self.shared.limits.memory_for_writing())?.view;
            let mut runs = Vec::new();
            let mut keep = |run: Run| {
                runs.push(run);
                Ok(())
            };
            let mut reading = Reading::new(&mut view, &self.memory, "store", self.untimed(), &mut keep);
            reading.text(label, &text)?;
            let warnings = reading.warnings;

            revision.withdraw_source(label)?;
            revision.counts.removed = 0;
            for (group, mut clause) in
                runs.into_iter().flat_map(|run| run.clauses.into_iter().map(move |clause| (run.group.clone(), clause)))
            {
                let Some(kept) = clause.line.take().and_then(|line| recovered.kept.get(line as usize - 1)) else {
                    continue;
                };
                clause.text = None;
                let origin = |assumption: Option<&String>| Origin {
                    source: Some(kept.sources.first().map_or(label, String::as_str).to_owned()),
                    assumption: assumption.cloned(),
                    loaded: Some(label.to_owned()),
                };
                for assumption in &kept.assumptions {
                    revision.add(&group, &origin(Some(assumption)), Repeats::Skip, [clause.clone()])?;
                }
                // ZPM marks a fact that was remembered, which then holds without its assumptions too.
                match (kept.assumptions.is_empty(), kept.sources.is_empty()) {
                    (true, _) => revision.add(&group, &origin(None), Repeats::Keep, [clause])?,
                    (false, false) => revision.add(&group, &origin(None), Repeats::Skip, [clause])?,
                    (false, true) => {}
                }
            }
            Ok(warnings)
        });
        Ok(outcome?.0)
    }
}
