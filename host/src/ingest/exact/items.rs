//! An exact export as the pieces that a merge keeps or drops.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::reading::Read;
use super::sections::split;
use super::{ENCODING, END, FIRST_LINE, KNOWN, MARK, Remark, Scribe};
use crate::ingest::Changing;
use crate::model::{Group, Result};
use crate::store::{Digest, Entry, Sources};

/// Hashes, which say nothing of how an item is laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    /// Of its predicate, or its file.
    pub(super) group: u64,
    own: u64,
}

impl Key {
    pub fn is_in_group_of(self, other: Self) -> bool {
        self.group == other.group
    }
}

/// One support of a clause, or a whole file or table.
pub struct Item {
    pub key: Key,
    /// The same for all the supports of a clause.
    pub content: Key,
    pub sort: Sort,
    pub text: String,
    /// What follows the text on its line.
    pub(super) remark: String,
    /// The name of a clause's predicate.
    pub(super) name: String,
    /// Two new items that share one may be two corrections of the same thing.
    pub(super) topics: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Clause,
    /// A `forget` of loaded clauses.
    Hiding,
    Section,
    /// A comment, or the name of an emptied predicate. No memory can lose or gain a fact by it.
    Aside,
}

fn hash_of(text: &str) -> u64 {
    u64::from_str_radix(&Digest::of(text.as_bytes()).to_hex()[..16], 16).expect("it is hexadecimal")
}

impl Item {
    fn new(sort: Sort, [group, own]: [&str; 2], text: String) -> Self {
        let key = Key { group: hash_of(group), own: hash_of(own) };
        Self { key, content: key, sort, text, remark: String::new(), name: String::new(), topics: vec![key.group] }
    }

    fn supports_of(entry: &Entry, text: &str, remark: &str) -> Vec<Self> {
        let (group, is_plain) = (json!(entry.group).to_string(), entry.bases.len() == 1);
        let sort = if entry.group == Group::Hide { Sort::Hiding } else { Sort::Clause };
        let is_clause = matches!(entry.group, Group::Clauses { .. } | Group::Declaration);
        let text = if is_clause { text.to_owned() } else { text.replacen(":- ", MARK, 1) };
        let item = |basis| {
            let own = json!(Remark { again: entry.repeats, ..Remark::of(basis) }).to_string();
            let mut item = Self::new(sort, [&group, &format!("{} {own}", entry.canonical)], text.clone());
            item.content.own = hash_of(&entry.canonical);
            item.remark = if is_plain { remark.to_owned() } else { format!("  {MARK}{own}") };
            if let Group::Clauses { name, arity } = &entry.group {
                item.name.clone_from(name);
                if *arity > 1 && !entry.canonical.starts_with(":-(") {
                    let cells = entry.canonical.split(',').enumerate();
                    item.topics =
                        cells.map(|(position, cell)| hash_of(&format!("{group} {position} {cell}"))).collect();
                }
            }
            item
        };
        entry.bases.iter().cloned().map(item).collect()
    }
}

impl Changing<'_> {
    /// In the file's order.
    pub fn items_in(&self, label: &str, text: &str) -> Result<Vec<Item>> {
        let (parts, mut items) = (split(label, text)?, Vec::new());
        for section in &parts.sections {
            let text = [&[section.first_line][..], &section.lines, &[END]].concat().join("\n");
            items.push((section.line, Item::new(Sort::Section, [&section.heading.path, &text.clone()], text)));
        }
        let (rest, mut start) = (&parts.rest, FIRST_LINE.len());
        let tidied = |text: &str| text.trim().strip_prefix(ENCODING).unwrap_or(text).trim().to_owned();
        for Read { line, ends: [clause, end], entry, .. } in
            Scribe::new(self, &Sources::default())?.entries_in(label, rest, "")?
        {
            let supports = Item::supports_of(&entry, &tidied(&rest[start.min(clause)..clause]), &rest[clause..end]);
            items.extend(supports.into_iter().map(|item| (line, item)));
            start = end;
        }
        let known = parts.known.iter().map(|name| format!("{KNOWN}{}", json!(name)));
        let asides = known.chain([tidied(&rest[start..])]).filter(|text| !text.is_empty());
        items.extend(asides.map(|text| (u32::MAX, Item::new(Sort::Aside, ["", &text.clone()], text))));
        items.sort_by_key(|(line, _)| *line);
        let mut copies = HashMap::<u64, u64>::new();
        for (_, Item { key, .. }) in &mut items {
            key.own = key.own.wrapping_add(*copies.entry(key.own).and_modify(|count| *count += 1).or_default());
        }
        Ok(items.into_iter().map(|(_, item)| item).collect())
    }
}
