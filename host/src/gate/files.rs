//! From a path in a call to the names by which rules know that file.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::{Component, Path, PathBuf};

use ignore::overrides::{Override, OverrideBuilder};
use ignore::{DirEntry, WalkBuilder};

use super::call::Word;

/// Of what is in a folder that a command takes whole, nearest first. The rest is open.
const MOST_INSIDE: usize = 200;
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// How much of a folder a command takes.
pub enum Depth {
    /// Only the folder itself.
    Name,
    Whole,
    Search(Search),
}

/// Which files a program such as `rg` looks in.
#[derive(Default)]
pub struct Search {
    /// As in `.gitignore`, but one with `!` leaves files out.
    pub globs: Vec<String>,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
}

#[derive(Clone)]
pub struct Places {
    pub project: PathBuf,
    /// Where relative paths start.
    pub folder: PathBuf,
}

impl Depth {
    pub fn of(is_whole: bool) -> Self {
        if is_whole { Self::Whole } else { Self::Name }
    }

    fn inside(&self, folder: &Path, start: &Path) -> Vec<PathBuf> {
        let search = match self {
            Self::Name => return Vec::new(),
            Self::Whole => &Search::default(),
            Self::Search(search) => search,
        };
        let mut globs = OverrideBuilder::new(start);
        search.globs.iter().for_each(|glob| drop(globs.add(glob)));
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(search.skips_ignored).hidden(search.skips_hidden).max_depth(Some(1));
        walk.overrides(globs.build().unwrap_or_else(|_| Override::empty())).sort_by_file_name(Ord::cmp);
        walk.build().flatten().filter(|entry| entry.depth() == 1).map(DirEntry::into_path).collect()
    }
}

impl Places {
    pub fn within(&self, folder: &str) -> Self {
        Self { folder: self.folder.join(folder), ..self.clone() }
    }

    /// A link counts under its own name and its target's. A folder ends in `/`.
    pub fn files(&self, path: &str, depth: &Depth) -> Vec<Word> {
        let given = self.folder.join(path);
        let real = followed(&given, MOST_LINKS);
        let link = given.parent().zip(given.file_name()).map(|(folder, name)| followed(folder, MOST_LINKS).join(name));
        let mut waiting = VecDeque::from_iter(link.filter(|link| *link != real).into_iter().chain([real.clone()]));
        let mut found = Vec::new();
        while found.len() < MOST_INSIDE
            && let Some(file) = waiting.pop_front()
        {
            let is_folder = file.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
            if is_folder && !file.starts_with("/dev") {
                waiting.extend(depth.inside(&file, &real));
            }
            found.push(self.name_of(&file, is_folder || found.is_empty() && path.ends_with('/')));
        }
        let unlisted = BTreeSet::from_iter(waiting.iter().filter_map(|file| {
            let top = file.parent()?.strip_prefix(&real).ok()?.components().take(1);
            Some(self.name_of(&real.components().chain(top).collect::<PathBuf>(), true))
        }));
        let listed = found.into_iter().filter(|name| !name.starts_with("/dev/")).map(Word::Known);
        listed.chain(unlisted.iter().map(|folder| Word::below(folder))).collect()
    }

    fn name_of(&self, file: &Path, is_folder: bool) -> String {
        let name = file.strip_prefix(&self.project).unwrap_or(file).to_string_lossy();
        let name = if cfg!(windows) { name.replace('\\', "/") } else { name.into_owned() };
        match name.as_str() {
            "" => "./".to_owned(),
            _ if is_folder && !name.ends_with('/') => name + "/",
            _ => name,
        }
    }
}

/// As the system would follow it, though its last parts may not exist yet.
pub fn followed(path: &Path, links_left: usize) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::Normal(name) => {
                let next = real.join(name);
                // Where letter case does not count, this gives the file's own spelling.
                real = match (dunce::canonicalize(&next), fs::read_link(&next)) {
                    (Ok(found), _) if !found.starts_with("/proc") && !next.starts_with("/dev") => found,
                    (Err(_), Ok(target)) if links_left > 0 => followed(&real.join(target), links_left - 1),
                    _ => next,
                };
            }
            start => real.push(start),
        }
    }
    real
}

/// Those that a patch names, in Codex's format or as a unified diff.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    let headings = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:", "--- a/", "+++ b/"];
    let named = patch.lines().filter_map(move |line| headings.iter().find_map(|it| line.trim().strip_prefix(it)));
    named.filter_map(|name| name.trim().split('\t').next())
}
