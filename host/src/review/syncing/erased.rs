//! A clone may still have what a purge took away here. A sync must not bring that back.

use std::collections::HashSet;

use super::common::Common;
use super::{Workspace, text_and_items};
use crate::ingest::{Changing, Item, Key, Merged, Sort};
use crate::model::{Result, Warning, WarningCode};
use crate::project::Moment;

fn contents(items: &[Item]) -> HashSet<Key> {
    items.iter().filter(|item| item.sort != Sort::Aside).map(|item| item.content).collect()
}

impl Workspace {
    /// A purge changes every revision's identity, and the common state must outlive that.
    pub(crate) fn noting_what_is_erased<T>(&self, purge: impl FnOnce() -> Result<T>) -> Result<T> {
        let (home, mut states) = (&self.project().home, Vec::new());
        for memory in self.catalogue(Moment::Now)?.memories {
            if let Some(common) = Common::of(home, &memory)? {
                states.push((self.memory(&memory.name).exported_contents().unwrap_or_default(), memory, common));
            }
        }
        let outcome = purge();
        for (before, mut memory, mut common) in states {
            let old = std::mem::replace(&mut memory.head, memory.home.read(|reader| reader.head(&memory.name, None))?);
            if old != memory.head {
                // A memory that cannot be exported must still be purged.
                let after = self.memory(&memory.name).exported_contents();
                common.erased.extend(after.iter().flat_map(|after| before.difference(after)));
                common.keep(home, &memory)?;
            }
        }
        outcome
    }

    fn exported_contents(&self) -> Result<HashSet<Key>> {
        Ok(contents(&text_and_items(&self.changing(&self.catalogue(Moment::Now)?))?.1))
    }
}

/// `None` where the text has nothing erased. What the memory has been given again no longer counts as erased.
pub fn without_erased(
    changing: &Changing,
    erased: &mut HashSet<Key>,
    (label, text): (&str, &str),
    warnings: &mut Vec<Warning>,
) -> Result<Option<String>> {
    if erased.is_empty() {
        return Ok(None);
    }
    let (ours, theirs) = (text_and_items(changing)?.1, changing.items_in(label, text)?);
    let held = contents(&ours);
    erased.retain(|content| !held.contains(content));
    let (mut items, mut is_changed) = (Vec::new(), false);
    for item in &theirs {
        let is_file = item.sort == Sort::Section;
        if erased.contains(&item.content) {
            is_changed = true;
            items.extend(ours.iter().find(|own| is_file && own.key.is_in_group_of(item.key)));
            continue;
        }
        if is_file && !held.contains(&item.content) && erased.iter().any(|old| old.is_in_group_of(item.key)) {
            let advice =
                "has a new version of a file that was purged here. Run that purge again, in case it has the data.";
            warnings.push(WarningCode::Advice.saying(format!("{label} {advice}")));
        }
        items.push(item);
    }
    let remark =
        format!("{label} has data that was purged here, and that stays out. Export again to take it out of the file.");
    warnings.extend(is_changed.then(|| WarningCode::Advice.saying(remark)));
    Ok(is_changed.then(|| Merged { items, conflicts: Vec::new() }.to_text()))
}
