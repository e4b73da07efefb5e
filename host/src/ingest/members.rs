//! The files that a `load` is given: one, those of a folder, or those that match a glob.

use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use crate::model::{Code, Error, ErrorKind, Result};
use crate::project::{Located, PROLOG_FILES, Roots, RootsTree, Seen, Tree, extension};
use crate::tables::reading::{Format, TABLE_FILES};

const MOST_FILES: usize = 10_000;
const MOST_ENTRIES: usize = 200_000;
/// It describes a pack, and is no part of its program.
const PACK_FILE: &str = "pack.pl";

pub struct Members {
    /// The file or folder, or the glob below its folder.
    pub given: PathBuf,
    /// In order of name.
    pub files: Vec<PathBuf>,
    pub is_one_file: bool,
    folder: PathBuf,
    glob: Option<Pattern>,
}

fn is_table(file: &Path) -> bool {
    Format::of(file).is_some()
}

impl Members {
    pub fn of(roots: &Roots, path: &Path) -> Result<Self> {
        match (roots.locate(path), split_glob(path)) {
            (Ok(Located::File(file)), _) => {
                roots.check_file(&file, &[PROLOG_FILES, TABLE_FILES].concat())?;
                Ok(Self { files: vec![file.clone()], given: file.clone(), is_one_file: true, folder: file, glob: None })
            }
            (Ok(Located::Folder(folder)), _) => {
                let files = files_below(roots, &folder, usize::MAX, |file| !file.ends_with(PACK_FILE))?;
                Ok(Self { given: folder.clone(), files, is_one_file: false, folder, glob: None })
            }
            (Err(missing), Some((start, rest))) if missing.kind == ErrorKind::NotFound => {
                let Located::Folder(folder) = roots.locate(&start)? else { return Err(missing) };
                let pattern = Pattern::new(&rest.to_string_lossy()).map_err(|error| {
                    Error::invalid(format!("{:.300} is not a glob: {}.", path.display(), error.msg))
                })?;
                let depth = if pattern.as_str().contains("**") { usize::MAX } else { rest.components().count() };
                let files = files_below(roots, &folder, depth, |file| matches(&pattern, file))?;
                Ok(Self { given: folder.join(rest), files, is_one_file: false, folder, glob: Some(pattern) })
            }
            (Err(error), _) => Err(error),
        }
    }

    /// Whether a file at this path of the tree would be found, but is not there.
    pub fn has_lost(&self, tree: &RootsTree, path: &str) -> bool {
        let is_inside = |inside| self.glob.as_ref().is_none_or(|glob| matches(glob, inside));
        tree.file_at(path).strip_prefix(&self.folder).is_ok_and(is_inside)
            && matches!(tree.seen(path), Ok(Seen::Missing))
    }
}

/// Excel keeps one beside each workbook that is open.
fn is_lock_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("~$"))
}

fn matches(glob: &Pattern, file: &Path) -> bool {
    glob.matches_path_with(file, MatchOptions { require_literal_separator: true, ..MatchOptions::new() })
}

/// The folder before the first wildcard, and the rest.
fn split_glob(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let plain = path.components().position(|name| name.as_os_str().to_string_lossy().contains(['*', '?', '[']))?;
    Some((path.components().take(plain).collect(), path.components().skip(plain).collect()))
}

/// `is_wanted` gets paths from `top`. No hidden name counts, and no link to a folder is followed.
fn files_below(roots: &Roots, top: &Path, depth: usize, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    if top.ends_with(".hornbox") {
        return Err(Error::invalid(".hornbox is the folder of the store, and cannot be loaded.").coded(Code::NotAFile));
    }
    let (mut files, mut waiting, mut entries) = (Vec::new(), vec![PathBuf::new()], 0);
    while let Some(folder) = waiting.pop() {
        for (name, is_folder) in roots.entries(&top.join(&folder))? {
            let path = folder.join(name);
            entries += 1;
            if is_folder {
                waiting.extend((path.components().count() < depth).then_some(path));
            } else if !is_lock_file(&path)
                && (is_table(&path) || PROLOG_FILES.contains(&&*extension(&path)))
                && is_wanted(&path)
                && let Located::File(file) = roots.locate(&top.join(path))?
            {
                files.push(file);
            }
        }
        if files.len() > MOST_FILES || entries > MOST_ENTRIES {
            return Err(ErrorKind::SizeLimit.because(format!(
                "One load takes at most {MOST_FILES} files, from among {MOST_ENTRIES}. Name a smaller folder. \
                 Nothing was changed."
            )));
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}
