//! The fewest changes that give a memory the wanted clauses in the wanted order.
//!
//! The order of clauses is that of their ids, and a new one always gets the highest. So a stored clause can
//! stay only while all that must come before it has stayed too.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::model::Group;
use crate::store::{Arrangement, Entry, Source};

pub struct Wanted {
    /// How many sources come before it.
    pub stretch: usize,
    pub entry: Entry,
}

/// `exported` has the text that an export gives each stored clause. Each source comes with its old place, or 0.
pub fn arrange(
    (stored, exported): (&[Entry], &[String]),
    wanted: Vec<Wanted>,
    sources: &mut [Source],
    last_id: i64,
) -> Arrangement {
    let mut copies = HashMap::<&str, VecDeque<(&Entry, &String)>>::new();
    stored.iter().zip(exported).for_each(|copy| copies.entry(&copy.0.canonical).or_default().push_back(copy));
    let mut arrangement = Arrangement { last_id, ..Arrangement::default() };
    let (mut wanted, mut kept) = (without_repeats(wanted).into_iter().peekable(), HashSet::new());
    let (mut floor, mut highest, mut last_of_group) = (0, 0, HashMap::<Group, i64>::new());
    let mut balance = HashMap::<String, i64>::new();
    for stretch in 0..=sources.len() {
        while let Some(Wanted { mut entry, .. }) = wanted.next_if(|wanted| wanted.stretch == stretch) {
            let last = last_of_group.entry(entry.group.clone()).or_default();
            let can_stay = |(old, exported): &(&Entry, &String)| {
                old.id > floor.max(*last)
                    && old.repeats == entry.repeats
                    && (!entry.group.is_predicate()
                        || [old.text.as_ref(), Some(exported)].contains(&entry.text.as_ref()))
            };
            match copies.get_mut(&*entry.canonical).and_then(|copies| copies.remove(copies.iter().position(can_stay)?))
            {
                Some((old, _)) => {
                    *last = old.id;
                    kept.insert(old.id);
                    arrangement.counts.already += u64::from(old.group.is_predicate());
                    arrangement.supported.extend((old.bases != entry.bases).then_some((old.id, entry.bases)));
                }
                None => {
                    entry.id = last_id + 1 + arrangement.appended.len() as i64;
                    *last = entry.id;
                    arrangement.appended.push(entry);
                }
            }
            highest = highest.max(*last);
        }
        if let Some(source) = sources.get_mut(stretch) {
            source.place = source.place.max(highest).max(floor);
            floor = source.place;
        }
    }
    let dropped = Vec::from_iter(stored.iter().filter(|old| !kept.contains(&old.id)));
    dropped.iter().for_each(|old| *balance.entry(old.canonical.clone()).or_default() += 1);
    let counts = &mut arrangement.counts;
    counts.removed = dropped.iter().filter(|old| old.group.is_predicate()).count() as u64;
    for new in &arrangement.appended {
        let has_moved = balance.get_mut(&new.canonical).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        match (&new.group, has_moved) {
            (Group::Clauses { .. }, true) => {
                (counts.already, counts.removed) = (counts.already + 1, counts.removed - 1)
            }
            (Group::Clauses { .. }, false) => counts.added += 1,
            (Group::Declaration, false) => counts.declared += 1,
            _ => {}
        }
    }
    Arrangement { dropped: dropped.iter().map(|old| old.id).collect(), ..arrangement }
}

/// Two branches may each have added a clause. As with `remember`, it is there once, with the supports of both.
fn without_repeats(wanted: Vec<Wanted>) -> Vec<Wanted> {
    let (mut first_places, mut distinct) = (HashMap::<String, usize>::new(), Vec::<Wanted>::new());
    for new in wanted {
        let may_repeat = new.entry.repeats || matches!(new.entry.group, Group::Hide | Group::HideDeclaration);
        match first_places.get(&new.entry.canonical).filter(|_| !may_repeat) {
            Some(&first) => {
                let bases = &mut distinct[first].entry.bases;
                bases.extend(new.entry.bases);
                bases.sort();
                bases.dedup_by(|a, b| a.origin == b.origin);
            }
            None => {
                first_places.entry(new.entry.canonical.clone()).or_insert(distinct.len());
                distinct.push(new);
            }
        }
    }
    distinct
}
