//! Where a load's sources go: among themselves, and among those that the memory has.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use crate::guest::{self, Request};
use crate::images::{Caller, GoalFiles, Images, PROGRAM_TREE};
use crate::model::Result;
use crate::project::{DEFAULT_MEMORY, Limits, RootsTree, extension};
use crate::sandbox::Watch;
use crate::store::Source;

/// Puts first the files that no other one loads, since those know the order of the rest, and tests last.
pub fn entries_first(
    paths: &mut [String],
    tree: RootsTree,
    images: &Images,
    limits: &Limits,
    caller: &Caller,
) -> Result<()> {
    if paths.len() < 2 {
        return Ok(());
    }
    let is_test = |path: &str| extension(path.as_ref()) == "plt";
    let asked = Vec::from_iter(paths.iter().filter(|path| !is_test(path)).map(|path| format!("{PROGRAM_TREE}{path}")));
    let mut view = images.open_empty(&[])?;
    view.serve(Arc::new(GoalFiles::new(None, Some(tree))));
    let watch = Watch::in_steps(&caller.cancel, limits.time, limits.time_for_loading());
    let reply = guest::ask(&mut view, DEFAULT_MEMORY, &Request::Entries { paths: &asked }, &watch)?.finished()?;
    let mut named = HashSet::new();
    for (file, name) in &reply.loads {
        let ending = name.rsplit("./").next().unwrap_or(name);
        let is_meant = |path: &&String| {
            let path = Path::new(path);
            path.ends_with(ending) || path.with_extension("").ends_with(ending)
        };
        named.extend(paths.iter().filter(is_meant).filter(|path| !file.ends_with(*path)).cloned());
    }
    paths.sort_by_key(|path| (is_test(path), named.contains(path)));
    Ok(())
}

/// A source that is there keeps its place, and a new one goes next to its neighbour among `members`.
/// `earlier_place` gives the place of a file whose clauses the store has one by one, as format 1 kept them.
pub fn merge(
    list: &mut Vec<Source>,
    members: Vec<Source>,
    mut earlier_place: impl FnMut(&str) -> Result<Option<i64>>,
) -> Result<()> {
    let position_of = |list: &[Source], path: &str| list.iter().position(|source| source.path == path);
    let first_old = members.iter().find_map(|member| position_of(list, &member.path));
    let mut next = first_old.map(|position| (position, list[position].place));
    for mut member in members {
        if let Some(position) = position_of(list, &member.path) {
            member.place = list[position].place;
            next = Some((position + 1, member.place));
            list[position] = member;
            continue;
        }
        let in_time = |place| (list.partition_point(|source| source.place <= place), place);
        let (position, place) =
            earlier_place(&member.path)?.map(in_time).or(next).unwrap_or((list.len(), member.place));
        list.insert(position, Source { place, ..member });
        next = Some((position + 1, place));
    }
    Ok(())
}
