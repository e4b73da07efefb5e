//! A memory as one Prolog file. The same clauses always give the same bytes, so it suits git.

use std::io::Write;

use crate::asking::{Workspace, provenances};
use crate::guest::{Line, Request};
use crate::model::{ErrorKind, Result};
use crate::project::{Moment, Mounted};
use crate::sandbox::Instance;

impl Workspace {
    /// Declarations come first, then the predicates by name, each with its clauses in their order.
    pub(crate) fn export(&self, at: Option<&str>, out: &mut dyn Write) -> Result<()> {
        let mut opened = self.open_view(Moment::of(at))?;
        // The first view is paused in the middle of the listing.
        let mut renderer =
            self.open_with(&|| Ok(opened.catalogue.clone()), opened.guests(), self.project().limits.memory)?;
        let memory = opened.catalogue.addressed();
        let has_assumptions = memory.home.read(|reader| reader.ever_assumed(&memory.name))?;
        let mut write = |text: &str| {
            writeln!(out, "{text}")
                .map_err(|error| ErrorKind::Storage.because(format!("Cannot write the export: {error}.")))
        };
        write(":- encoding(utf8).")?;
        let mut request = Request::Export;
        loop {
            let mut reply = self.ask(&mut opened.view, &request)?;
            self.complete(&mut reply.lines, memory, has_assumptions, &mut renderer.view)?;
            reply.lines.iter().try_for_each(|line| write(&line.text))?;
            if !reply.paused {
                return Ok(());
            }
            request = Request::Resume { limit: 0 };
        }
    }

    /// Only the store knows how a remembered rule was written, and what a clause assumes.
    fn complete(
        &self,
        lines: &mut [Line],
        memory: &Mounted,
        has_assumptions: bool,
        renderer: &mut Instance,
    ) -> Result<()> {
        let (mut written, mut clauses, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
        let asked = lines.iter().enumerate().filter(|(_, line)| has_assumptions || !line.fact);
        let stored = provenances(memory, asked.clone().flat_map(|(_, line)| &line.canonical))?;
        for (position, line) in asked {
            let Some(canonical) = &line.canonical else { continue };
            let provenance = stored.get(canonical).cloned().unwrap_or_default();
            let assumed: Option<Vec<String>> =
                provenance.supports.into_iter().map(|support| support.assumption).collect();
            remarks.extend(assumed.filter(|names| !names.is_empty()).map(|names| (position, names.join(" or "))));
            if let Some(text) = provenance.text.filter(|_| !line.fact) {
                written.push(position);
                clauses.push((canonical.clone(), text));
            }
        }
        for (position, text) in
            written.into_iter().zip(self.ask(renderer, &Request::Render { clauses: &clauses })?.texts)
        {
            lines[position].text = text;
        }
        for (position, names) in remarks {
            lines[position].text += &format!(" % assuming {names}");
        }
        Ok(())
    }
}
