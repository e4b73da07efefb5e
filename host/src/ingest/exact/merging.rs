//! Three-way merges of exact exports. They go by clauses and not by lines, so additions side by side are no conflict.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::sections::split;
use super::{END, FIRST_LINE, KNOWN, MARK, Scribe};
use crate::ingest::Changing;
use crate::model::{Group, Result};
use crate::store::{Digest, Sources};

const ENCODING: &str = ":- encoding(utf8).";

/// Hashes, which say nothing of how an item is laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    /// Of its predicate, or its file.
    group: u64,
    own: u64,
}

/// A clause with its supports, or a whole file or table.
pub struct Item {
    pub key: Key,
    pub sort: Sort,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Clause,
    Section,
    /// A comment, or the name of an emptied predicate. No memory can lose or gain a fact by it.
    Aside,
}

fn hash_of(text: &str) -> u64 {
    u64::from_str_radix(&Digest::of(text.as_bytes()).to_hex()[..16], 16).expect("it is hexadecimal")
}

impl Changing<'_> {
    /// In the file's order.
    pub fn items_in(&self, label: &str, text: &str) -> Result<Vec<Item>> {
        let parts = split(label, text)?;
        let (mut items, mut copies) = (Vec::new(), HashMap::<u64, u64>::new());
        let mut add = |line: u32, sort, [group, own]: [&str; 2], text: String| {
            let own = hash_of(own);
            let copy = copies.entry(own).and_modify(|count| *count += 1).or_default();
            items.push((line, Item { key: Key { group: hash_of(group), own: own.wrapping_add(*copy) }, sort, text }));
        };
        for section in &parts.sections {
            let text = [&[section.first_line][..], &section.lines, &[END]].concat().join("\n");
            add(section.line, Sort::Section, [&section.heading.path, &text], text.clone());
        }
        let rest = parts.rest.replacen(FIRST_LINE, &" ".repeat(FIRST_LINE.len()), 1);
        let tidied = |text: &str| text.trim().strip_prefix(ENCODING).unwrap_or(text).trim().to_owned();
        let mut start = 0;
        for read in Scribe::new(self, &Sources::default())?.entries_in(label, &parts.rest, "")? {
            let (entry, mut text) = (read.entry, tidied(&rest[start.min(read.end)..read.end]));
            if !matches!(entry.group, Group::Clauses { .. } | Group::Declaration) {
                text = text.replacen(":- ", MARK, 1);
            }
            let bases =
                entry.bases.iter().map(|it| (&it.origin.source, &it.origin.assumption, &it.origin.loaded, it.line));
            let own = serde_json::json!((&entry.canonical, entry.repeats, Vec::from_iter(bases))).to_string();
            add(read.line, Sort::Clause, [&serde_json::json!(entry.group).to_string(), &own], text);
            start = read.end;
        }
        let known = parts.known.iter().map(|name| format!("{KNOWN}{}", serde_json::json!(name)));
        for text in known.chain([tidied(&rest[start..])]).filter(|text| !text.is_empty()) {
            add(u32::MAX, Sort::Aside, ["", &text], text.clone());
        }
        items.sort_by_key(|(line, _)| *line);
        Ok(items.into_iter().map(|(_, item)| item).collect())
    }
}

pub struct Merged<'a> {
    pub items: Vec<&'a Item>,
    /// What each side has where both have changed the same thing. `items` has our side of those.
    pub conflicts: Vec<[Option<&'a Item>; 2]>,
}

impl Merged<'_> {
    /// Whether it has the same clauses and files as these, in the same order.
    pub fn equals(&self, items: &[Item]) -> bool {
        let key = |item: &Item| (item.sort != Sort::Aside).then_some(item.key);
        by_group(self.items.iter().filter_map(|item| key(item))) == by_group(items.iter().filter_map(key))
    }

    pub fn to_text(&self) -> String {
        let (mut text, mut group) = (format!("{FIRST_LINE}\n{ENCODING}\n"), None);
        for item in &self.items {
            let gap = if group.replace(item.key.group) == Some(item.key.group) { "" } else { "\n" };
            text.extend([gap, &item.text, "\n"]);
        }
        text
    }
}

fn by_group(keys: impl Iterator<Item = Key>) -> HashMap<u64, Vec<Key>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    keys.for_each(|key| groups.entry(key.group).or_default().push(key));
    groups
}

/// `base` is what both sides had when they parted.
pub fn merge<'a>(base: &[Key], ours: &'a [Item], theirs: &'a [Item]) -> Merged<'a> {
    let keys = |items: &[Item]| HashSet::<Key>::from_iter(items.iter().map(|item| item.key));
    let (in_base, in_ours, in_theirs) = (HashSet::<&Key>::from_iter(base), keys(ours), keys(theirs));
    let is_shared = |key: &Key| in_ours.contains(key) && in_theirs.contains(key);
    let is_new = |item: &Item| !in_base.contains(&item.key) && !is_shared(&item.key);
    let [our_news, their_news] = [ours, theirs].map(|items| {
        let news = items.iter().rev().filter(|item| is_new(item) && item.sort != Sort::Aside);
        HashMap::<u64, &Item>::from_iter(news.map(|item| (item.key.group, item)))
    });
    let gone = base.iter().filter(|key| !in_ours.contains(key) && !in_theirs.contains(key));
    let replaced = HashSet::<u64>::from_iter(gone.map(|key| key.group));
    let sides = |group: u64| [&our_news, &their_news].map(|news| news.get(&group).copied());
    let is_conflict = |item: &Item| {
        let (is_new_in_both, is_replaced) =
            (sides(item.key.group).iter().all(Option::is_some), replaced.contains(&item.key.group));
        if item.sort == Sort::Section { is_new_in_both || is_replaced } else { is_new_in_both && is_replaced }
    };
    let firsts = ours
        .iter()
        .chain(theirs)
        .filter(|item| sides(item.key.group).iter().flatten().next().is_some_and(|first| std::ptr::eq(*first, *item)));
    let mut conflicts = Vec::from_iter(firsts.filter(|item| is_conflict(item)).map(|item| sides(item.key.group)));

    let is_old = |key: &Key| is_shared(key) && in_base.contains(key);
    let order = |items: &[Item]| by_group(items.iter().map(|item| item.key).filter(is_old));
    let (old, our_order, their_order) = (by_group(base.iter().copied().filter(is_old)), order(ours), order(theirs));
    if our_order != old && their_order != old && our_order != their_order {
        let differs = |item: &&Item| our_order.get(&item.key.group) != their_order.get(&item.key.group);
        conflicts.push([ours, theirs].map(|items| items.iter().find(differs)));
    }
    let ours = Vec::from_iter(ours.iter().filter(|item| is_shared(&item.key) || is_new(item)));
    let theirs =
        Vec::from_iter(theirs.iter().filter(|item| is_shared(&item.key) || is_new(item) && !is_conflict(item)));
    let (frame, other) = if our_order == old { (theirs, ours) } else { (ours, theirs) };
    Merged { items: interleaved(frame, other, is_shared), conflicts }
}

/// What only `other` has follows the same clause as it does there, or else comes before the same one.
fn interleaved<'a>(frame: Vec<&'a Item>, other: Vec<&'a Item>, is_shared: impl Fn(&Key) -> bool) -> Vec<&'a Item> {
    let places = HashMap::<Key, usize>::from_iter(frame.iter().enumerate().map(|(place, item)| (item.key, place)));
    let (mut added, mut place) = (vec![Vec::new(); frame.len() + 1], 0);
    for item in other {
        if is_shared(&item.key) {
            place = places[&item.key] + 1;
            continue;
        }
        // The frame's own additions at that place come first, so that a predicate's clauses stay together.
        let before = place.checked_sub(1).map(|before| frame[before].key.group);
        let comes_first =
            |next: &&&Item| !is_shared(&next.key) && [Some(item.key.group), before].contains(&Some(next.key.group));
        place += frame[place..].iter().take_while(comes_first).count();
        added[place].push(item);
    }
    added
        .into_iter()
        .zip(frame.into_iter().map(Some).chain([None]))
        .flat_map(|(new, own)| new.into_iter().chain(own))
        .collect()
}
