//! From a path in a call to the names by which rules know that file.

use std::collections::VecDeque;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::call::Word;

/// Of what is in a folder that a command takes whole, nearest first.
const MOST_INSIDE: usize = 200;
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone)]
pub struct Places {
    pub project: PathBuf,
    /// Where relative paths start.
    pub folder: PathBuf,
}

impl Places {
    pub fn within(&self, folder: &str) -> Self {
        Self { folder: self.folder.join(folder), ..self.clone() }
    }

    /// A link counts under its own name and its target's. A folder ends in `/`, and `is_whole` adds what is in it.
    pub fn files(&self, path: &str, is_whole: bool) -> Vec<Word> {
        let given = self.folder.join(path);
        let real = followed(&given, MOST_LINKS);
        let link = given.parent().zip(given.file_name()).map(|(folder, name)| followed(folder, MOST_LINKS).join(name));
        let mut waiting = VecDeque::from_iter(link.filter(|link| *link != real).into_iter().chain([real]));
        let mut found = Vec::new();
        while let Some(file) = waiting.pop_front().filter(|_| found.len() < MOST_INSIDE) {
            let is_folder = file.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
            if is_folder && is_whole && waiting.len() < MOST_INSIDE {
                let entries = fs::read_dir(&file).into_iter().flatten().flatten().take(10 * MOST_INSIDE);
                let mut inside = Vec::from_iter(entries.map(|entry| entry.path()));
                inside.sort();
                waiting.extend(inside);
            }
            found.push(self.name_of(&file, is_folder || found.is_empty() && path.ends_with('/')));
        }
        found.into_iter().filter(|name| !name.starts_with("/dev/")).map(Word::Known).collect()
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

/// Those that a patch in Codex's format names.
pub fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    let headings = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    patch
        .lines()
        .filter_map(move |line| headings.iter().find_map(|heading| line.trim().strip_prefix(heading)))
        .map(str::trim)
}
