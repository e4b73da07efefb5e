//! Keeping a memory and its exact export in step, so that neither loses what only it has.

mod common;
mod erased;

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use common::Common;

use regex_lite::Regex;

use crate::asking::Workspace;
use crate::ingest::{Changing, Item, Key, Merged, Sort, merge};
use crate::model::{Error, ErrorKind, Result, WarningCode};
use crate::project::Moment;
use crate::writing::too_large;
use crate::writing::{Proposal, Written};

const LISTED: usize = 5;

/// Which side is right, where the last common state cannot say.
#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    Memory,
    /// And the memory keeps none of its own changes.
    File,
}

/// A memory's file on disk.
#[derive(Clone, Default)]
pub struct Exported {
    pub path: Option<PathBuf>,
    /// What tells this version of it in git from any other.
    pub staged: Option<String>,
}

fn text_and_items(changing: &Changing) -> Result<(Vec<u8>, Vec<Item>)> {
    let mut bytes = Vec::new();
    changing.export_exactly(&mut bytes)?;
    let items = changing.items_in("the export", &String::from_utf8_lossy(&bytes))?;
    Ok((bytes, items))
}

fn shown(item: Option<&Item>) -> String {
    format!(
        "{:.200}",
        item.map_or("nothing", |item| item.text.lines().find(|it| !it.starts_with("% ")).unwrap_or_default())
    )
}

fn conflicts_in(merged: &Merged, [ours, theirs]: [&str; 2]) -> Vec<String> {
    let told = |[own, other]: &[Option<&Item>; 2]| {
        format!("{ours} has {}\n    and {theirs} has {}", shown(*own), shown(*other))
    };
    merged.conflicts.iter().take(LISTED).map(told).collect()
}

impl Workspace {
    /// With the sources, the assumptions and the order, as `sync` reads them.
    pub(crate) fn export_exactly(&self, at: Option<&str>, out: &mut dyn Write) -> Result<()> {
        let catalogue = self.catalogue(Moment::of(at))?;
        self.changing(&catalogue).export_exactly(out)?;
        catalogue.must_be_unerased()
    }

    /// As the last sync or export left it.
    pub(crate) fn exported_file(&self) -> Result<Exported> {
        let common = Common::of(&self.project().home, self.catalogue(Moment::Now)?.addressed())?.unwrap_or_default();
        Ok(Exported { path: common.file, staged: common.staged })
    }

    /// An export that is to replace `file`. `pulled` is a text that has come into that since the last sync or export.
    pub(crate) fn export_for(&self, file: Exported, pulled: Option<&str>) -> Result<Vec<u8>> {
        let (catalogue, home) = (self.catalogue(Moment::Now)?, &self.project().home);
        let (changing, memory) = (self.changing(&catalogue), catalogue.addressed());
        let (bytes, ours) = text_and_items(&changing)?;
        let mut common = Common::of(home, memory)?.unwrap_or_default();
        let label =
            file.path.iter().filter_map(|path| path.file_name()).next().unwrap_or_default().display().to_string();
        if let Some(theirs) = pulled.map(|text| changing.items_in(&label, text)).transpose()? {
            let (base, unsure) = common.base_for(&theirs);
            let merged = merge(&base, &ours, &theirs);
            if !merged.equals(&ours) || !merged.conflicts.is_empty() || !in_doubt(&unsure, &ours, &theirs).is_empty() {
                return Err(ErrorKind::Conflict.because(format!(
                    "{label} has changes that this memory lacks, which the export would drop. Run `hornbox sync {label}` \
                     first. To drop them, add --replace."
                )));
            }
        }
        catalogue.must_be_unerased()?;
        common.note_export(&ours);
        (common.file, common.staged) = (file.path, file.staged);
        if memory.head.revision > 0 && !self.project().is_read_only() {
            // Without it, the next sync keeps more, or asks.
            let _ = common.keep(home, memory);
        }
        Ok(bytes)
    }

    /// Brings the changes of an exact export into the memory, in one revision.
    pub(crate) fn sync(&self, (label, text): (&str, &str), file: Exported, winner: Option<Winner>) -> Result<Written> {
        let (home, mut common, mut has_own) = (&self.project().home, Common::default(), false);
        let mut written = self.revise("sync", || {
            let catalogue = self.catalogue(Moment::Now)?;
            let changing = self.changing(&catalogue);
            let theirs = changing.items_in(label, text).map_err(too_large)?;
            let earlier = Common::of(home, catalogue.addressed())?;
            let mut erased = earlier.as_ref().map(|common| common.erased.clone()).unwrap_or_default();
            let merged = match winner {
                Some(Winner::File) => None,
                _ => with_own_changes(&changing, earlier, (label, &theirs), winner)?,
            };
            (common, has_own) = (Common::synced(&theirs), merged.is_some());
            let merged_label = format!("{label}, with this memory's own changes");
            let (name, text) = merged.as_deref().map_or((label, text), |merged| (&*merged_label, merged));
            let mut warnings = Vec::new();
            let cleaned = erased::without_erased(&changing, &mut erased, (label, text), &mut warnings)?;
            common.erased = erased;
            let mut change = changing.sync(name, cleaned.as_deref().unwrap_or(text)).map_err(too_large).map_err(|mut error| {
                if has_own && winner.is_none() {
                    error.message +=
                        "\n--keep lays this memory's `forget`s over the new files, and --replace drops its changes.";
                }
                error
            })?;
            change.warnings.extend(warnings);
            Ok(Proposal { is_copy: true, ..Proposal::of_sources(catalogue, label, change) })
        })?;
        if !self.terms.is_dry_run {
            (common.file, common.staged) = (file.path, file.staged);
            common.keep(home, self.catalogue(Moment::Now)?.addressed())?;
        }
        let advice = format!("The memory keeps changes of its own, which {label} lacks until you export again.");
        written.warnings.extend(has_own.then(|| WarningCode::Advice.saying(advice)));
        Ok(written)
    }

    /// Of three exact exports: the common ancestor, ours and theirs.
    pub(crate) fn merge_exports(&self, texts: [(&str, &str); 3]) -> Result<String> {
        let catalogue = self.catalogue(Moment::Now)?;
        let changing = self.changing(&catalogue);
        // Git gives an empty ancestor where both sides have added the file.
        let [base, ours, theirs] =
            texts.map(|(label, text)| if text.is_empty() { Ok(Vec::new()) } else { changing.items_in(label, text) });
        let (base, ours, theirs) = (Vec::from_iter(base?.iter().map(|item| item.key)), ours?, theirs?);
        let merged = merge(&base, &ours, &theirs);
        let conflicts = conflicts_in(&merged, ["ours", "theirs"]).join("\n");
        match conflicts.is_empty() {
            true => Ok(merged.to_text()),
            false => Err(ErrorKind::Conflict.because(format!("Both sides have changed the same thing:\n{conflicts}"))),
        }
    }
}

fn keys(items: &[Item]) -> HashSet<Key> {
    items.iter().map(|item| item.key).collect()
}

/// What only one side has, though nothing shows which side changed.
fn in_doubt<'a>(unsure: &HashSet<Key>, ours: &'a [Item], theirs: &'a [Item]) -> Vec<&'a Item> {
    let (in_ours, in_theirs) = (keys(ours), keys(theirs));
    let differs = |key: &Key| unsure.contains(key) && in_ours.contains(key) != in_theirs.contains(key);
    ours.iter().chain(theirs).filter(|item| item.sort != Sort::Aside && differs(&item.key)).collect()
}

/// `None` where the memory has none.
fn with_own_changes(
    changing: &Changing,
    common: Option<Common>,
    (label, theirs): (&str, &[Item]),
    winner: Option<Winner>,
) -> Result<Option<String>> {
    let (_, ours) = text_and_items(changing)?;
    let in_ours = keys(&ours);
    // With no common state, what only the memory has may be new here, or gone there.
    let (base, unsure) = common.map_or_else(|| (Vec::new(), in_ours.clone()), |common| common.base_for(theirs));
    let merged = merge(&base, &ours, theirs);
    let told = |item: &Item| {
        format!("only {} has {}", if in_ours.contains(&item.key) { "the memory" } else { label }, shown(Some(item)))
    };
    let mut doubts = conflicts_in(&merged, ["the memory", label]);
    let why = if doubts.is_empty() { "nothing shows which side changed" } else { "both sides have changed" };
    if doubts.is_empty() {
        doubts.extend(in_doubt(&unsure, &ours, theirs).into_iter().take(LISTED).map(told));
    }
    if winner.is_none() && !doubts.is_empty() {
        return Err(undecided(label, why, &doubts));
    }
    // Without its version, a `forget` is laid over whichever the file has now.
    let version = Regex::new(r#"(?m)^(%@ hide\(.*)"version":"\w+","#).expect("it is valid");
    let text =
        || if winner.is_some() { version.replace_all(&merged.to_text(), "$1").into_owned() } else { merged.to_text() };
    Ok((!merged.equals(theirs)).then(text))
}

fn undecided(label: &str, why: &str, doubts: &[String]) -> Error {
    ErrorKind::Conflict.because(format!(
        "The memory and {label} differ where {why}:\n  {}\nAdd --keep to keep the memory's side of these, or --replace \
         to make the memory equal to the file. Nothing was changed.",
        doubts.join("\n  ")
    ))
}
