//! Three-way merges of exact exports. They go by clauses and not by lines, so additions side by side are no conflict.

use std::collections::{HashMap, HashSet};

use super::items::{Item, Key, Sort};
use super::{ENCODING, FIRST_LINE, MARK};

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
        let is_same =
            |a: &&Item, b: &&Item| a.sort == Sort::Clause && a.text == b.text && !b.remark.contains("\"again\"");
        for supports in self.items.chunk_by(is_same) {
            let gap = if group.replace(supports[0].key.group) == Some(supports[0].key.group) { "" } else { "\n" };
            let remarks = supports.iter().map(|item| item.remark.trim_start().strip_prefix(MARK).unwrap_or("{}"));
            let joined = format!("  {MARK}{}", Vec::from_iter(remarks).join(" "));
            text.extend([gap, &supports[0].text, if let [only] = supports { &only.remark } else { &joined }, "\n"]);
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
        HashMap::<u64, &Item>::from_iter(news.flat_map(|item| item.topics.iter().map(move |topic| (*topic, item))))
    });
    let gone = base.iter().filter(|key| !in_ours.contains(key) && !in_theirs.contains(key));
    let replaced = HashSet::<u64>::from_iter(gone.map(|key| key.group));
    let hidden = ours.iter().filter(|it| it.sort == Sort::Hiding && is_shared(&it.key) && !in_base.contains(&it.key));
    let hidden = Vec::from_iter(hidden.map(|item| &item.text));
    // The other side's item, where both have put something in the place of the same thing.
    let rival = |item: &Item, others: &HashMap<u64, &'a Item>| {
        let other = item.topics.iter().find_map(|topic| others.get(topic)).copied();
        let is_hidden = !item.name.is_empty() && hidden.iter().any(|hiding| hiding.contains(&item.name));
        let is_replaced = replaced.contains(&item.key.group) || is_hidden;
        let clashes =
            if item.sort == Sort::Section { other.is_some() || is_replaced } else { other.is_some() && is_replaced };
        (is_new(item) && clashes).then_some(other)
    };
    let is_conflict = |item: &Item| rival(item, &our_news).is_some();
    let mut conflicts = Vec::from_iter(ours.iter().filter_map(|item| Some([Some(item), rival(item, &their_news)?])));
    conflicts.extend(
        theirs.iter().filter(|item| matches!(rival(item, &our_news), Some(None))).map(|item| [None, Some(item)]),
    );

    let is_old = |key: &Key| is_shared(key) && in_base.contains(key);
    let order = |items: &[Item]| by_group(items.iter().map(|item| item.key).filter(is_old));
    let (old, our_order, their_order) = (by_group(base.iter().copied().filter(is_old)), order(ours), order(theirs));
    if our_order != old && their_order != old && our_order != their_order {
        let differs = |item: &&Item| our_order.get(&item.key.group) != their_order.get(&item.key.group);
        conflicts.push([ours, theirs].map(|items| items.iter().find(differs)));
    }
    // One side has put a clause in a place that only means something in an order that the other has changed.
    for (side, own, other, in_other) in [(0, ours, theirs, &in_theirs), (1, theirs, ours, &in_ours)] {
        let other_order = if side == 0 { &their_order } else { &our_order };
        let others_new = other.iter().filter(|item| is_new(item)).map(|item| (item.key.group, item));
        let others_new = HashMap::<u64, &Item>::from_iter(others_new);
        for (place, item) in own.iter().enumerate().filter(|(_, item)| item.sort == Sort::Clause && is_new(item)) {
            let group = item.key.group;
            let next = own.get(place + 1).filter(|next| next.key.group == group && in_base.contains(&next.key));
            let replacement = others_new.get(&group).filter(|_| next.is_some_and(|it| !in_other.contains(&it.key)));
            let is_reordered =
                other_order.get(&group) != old.get(&group) && our_order.get(&group) != their_order.get(&group);
            if replacement.is_some() || is_reordered {
                let mut pair =
                    [Some(item), replacement.copied().or_else(|| other.iter().find(|it| it.key.group == group))];
                pair.rotate_left(side);
                conflicts.push(pair);
            }
        }
    }
    let stays = |item: &Item, is_ours: bool| is_shared(&item.key) || is_new(item) && (is_ours || !is_conflict(item));
    let staying = theirs.iter().filter(|it| stays(it, false)).chain(ours.iter().filter(|it| stays(it, true)));
    let files =
        HashMap::<u64, &Item>::from_iter(staying.filter(|it| it.sort == Sort::Section).map(|it| (it.key.group, it)));
    // A file's new version takes the place of its old one, so that what came after it still does.
    let [ours, theirs] = [(ours, true), (theirs, false)].map(|(items, is_ours)| {
        let kept = |item: &'a Item| files.get(&item.key.group).copied().or(stays(item, is_ours).then_some(item));
        Vec::from_iter(items.iter().filter_map(kept))
    });
    let (frame, other) = if our_order == old { (theirs, ours) } else { (ours, theirs) };
    Merged { items: interleaved(frame, other), conflicts }
}

/// What only `other` has follows the same clause as it does there, or else comes before the same one.
fn interleaved<'a>(frame: Vec<&'a Item>, other: Vec<&'a Item>) -> Vec<&'a Item> {
    let places = HashMap::<Key, usize>::from_iter(frame.iter().enumerate().map(|(place, item)| (item.key, place)));
    let in_other = HashSet::<Key>::from_iter(other.iter().map(|item| item.key));
    let is_shared = |key: &Key| places.contains_key(key) && in_other.contains(key);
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
