//! A memory as one Prolog file. The same clauses always give the same bytes, so it suits git.

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::json;

use super::Workspace;
use super::images::Opened;
use crate::error::{ErrorKind, Result};
use crate::store::{Group, Reader};

/// A canonical text, the text as written, and a remark for the end of its line.
type Entry = (String, Option<String>, String);

impl Workspace {
    /// Declarations come first, then the predicates by name, each with its clauses in their order.
    pub(crate) fn export(&self, at: Option<&str>, out: &mut dyn Write) -> Result<()> {
        let mut opened = self.open_view(at, self.shared.limits.memory)?;
        let knowledge = opened.addressed().knowledge.clone();
        let mut write = |text: &str| {
            writeln!(out, "{text}")
                .map_err(|error| ErrorKind::Storage.because(format!("Cannot write the export: {error}.")))
        };
        let (predicates, _) = self.list_predicates(&mut opened, None, 0, u32::MAX as usize, 0)?;
        let docs: BTreeMap<_, _> = predicates.into_iter().map(|found| ((found.name, found.arity), found.doc)).collect();
        let named = docs.keys().cloned().map(|(name, arity)| Group::Clauses { name, arity });
        let groups: Vec<Group> = [Group::Declaration, Group::ConstraintRule].into_iter().chain(named).collect();

        write(":- encoding(utf8).")?;
        self.read_store(|reader| {
            for group in &groups {
                if let Group::Clauses { name, arity } = group {
                    write("")?;
                    docs[&(name.clone(), *arity)].iter().try_for_each(|doc| write(&format!("%! {doc}")))?;
                }
                let written = knowledge.runs.iter().filter(|run| run.group == *group).flat_map(|run| &run.clauses);
                let written = written.map(|clause| (clause.canonical.clone(), clause.text.clone(), String::new()));
                self.export_entries(&mut opened, written.collect(), &mut write)?;
                self.export_stored(&mut opened, reader, group, &mut write)?;
            }
            Ok(())
        })
    }

    fn export_stored(
        &self,
        opened: &mut Opened,
        reader: Reader,
        group: &Group,
        write: &mut impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        let memory = opened.addressed().clone();
        let revision = memory.state.head.revision;
        reader.each_clause(&self.memory, group, revision, |batch| {
            let mut entries = Vec::new();
            for clause in batch.into_iter().filter(|clause| memory.knowledge.find(&clause.canonical).is_none()) {
                let supports = reader.supports(clause.id, revision)?.into_iter();
                let assumed: Option<Vec<String>> = supports.map(|support| support.assumption).collect();
                let remark = assumed.map(|names| format!(" % assuming {}", names.join(" or ")));
                entries.push((clause.canonical, clause.text, remark.unwrap_or_default()));
            }
            self.export_entries(opened, entries, write)
        })
    }

    fn export_entries(
        &self,
        opened: &mut Opened,
        entries: Vec<Entry>,
        write: &mut impl FnMut(&str) -> Result<()>,
    ) -> Result<()> {
        for batch in entries.chunks(5000) {
            let clauses: Vec<_> = batch.iter().map(|(canonical, text, _)| (canonical, text)).collect();
            let mut reply = self.ask(&mut opened.view, json!({"op": "render", "clauses": clauses}), &self.untimed())?;
            let texts: Vec<String> = reply.take_one("texts")?;
            texts.into_iter().zip(batch).try_for_each(|(text, (.., remark))| write(&(text + remark)))?;
        }
        Ok(())
    }
}
