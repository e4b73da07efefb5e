//! The only folders from which the host reads a file for a caller.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;

use super::Options;
use super::folders::resolved;
use super::limits::LOADED_BYTES;
use crate::error::{Error, ErrorKind, Result};

pub struct Roots {
    /// In the order in which a relative path is tried.
    roots: Vec<Root>,
    /// Files below this folder are named relative to it.
    labels_from: PathBuf,
}

struct Root {
    path: PathBuf,
    /// As the operator spelled it, perhaps through a link.
    given: PathBuf,
}

pub struct SourceFile {
    pub path: PathBuf,
    pub label: String,
    pub bytes: Vec<u8>,
}

impl Root {
    fn at(given: &Path) -> Result<Self> {
        let both = std::path::absolute(given).and_then(|given| Ok((resolved(&given)?, given)));
        let (path, given) = both.map_err(|error| Error::invalid(format!("{}: {error}", given.display())))?;
        Ok(Self { path, given })
    }
}

impl Roots {
    pub fn for_project(project: &Path, options: &Options) -> Result<Self> {
        let home = dirs::home_dir().and_then(|home| resolved(&home).ok()).unwrap_or_default();
        let mut roots = vec![Root::at(&options.project)?];
        if let Some(working) = &options.working_directory {
            let working = Root::at(working)?;
            // In a subfolder of the project, a person means the file that they see.
            let position = usize::from(!working.path.starts_with(project));
            roots.insert(position, working);
        }
        roots.retain(|root| root.path.parent().is_some() && !home.starts_with(&root.path));
        for folder in &options.roots {
            if !folder.is_dir() {
                return Err(Error::invalid(format!("The root {} is not a folder.", folder.display())));
            }
            roots.push(Root::at(folder)?);
        }
        roots.dedup_by(|a, b| a.given == b.given);
        Ok(Self { roots, labels_from: project.to_owned() })
    }

    pub fn only(folder: &Path, labels_from: &Path) -> Result<Self> {
        Ok(Self { roots: vec![Root::at(folder)?], labels_from: labels_from.to_owned() })
    }

    pub fn folders(&self) -> Vec<&Path> {
        let mut folders: Vec<&Path> = self.roots.iter().map(|root| &*root.path).collect();
        folders.dedup();
        folders
    }

    /// A relative path is tried in each root. `kinds` are the extensions that may be read.
    pub fn read(&self, path: &Path, kinds: &[&str]) -> Result<SourceFile> {
        let mut outcomes = self.roots.iter().map(|root| self.read_absolute(&root.path.join(path), kinds));
        let first = outcomes.next().unwrap_or_else(|| Err(self.outside(path)));
        let is_missing =
            |outcome: &Result<SourceFile>| outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::NotFound);
        match is_missing(&first) {
            true => outcomes.find(Result::is_ok).unwrap_or(first),
            false => first,
        }
    }

    fn read_absolute(&self, path: &Path, kinds: &[&str]) -> Result<SourceFile> {
        let path = without_dots(path);
        let inside = self.roots.iter().filter_map(|root| {
            let relative = path.strip_prefix(&root.path).or_else(|_| path.strip_prefix(&root.given));
            Some((root, relative.ok()?))
        });
        // The widest root gives a link the most room to stay inside.
        let (root, relative) =
            inside.min_by_key(|(root, _)| root.path.as_os_str().len()).ok_or_else(|| self.outside(&path))?;
        let label = self.label(&root.path.join(relative));
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ErrorKind::NotFound
                .because(format!("There is no file {label:.300}. Paths start from: {}.", self.listed())),
            _ => ErrorKind::Permission
                .because(format!("Cannot read {label:.300}: {error}. A link may not lead out of: {}.", self.listed())),
        };

        let folder = Dir::open_ambient_dir(&root.path, cap_std::ambient_authority()).map_err(failed)?;
        let real = folder.canonicalize(Path::new(".").join(relative)).map_err(failed)?;
        let metadata = folder.metadata(&real).map_err(failed)?;
        if !metadata.is_file() {
            return Err(Error::invalid(format!("{} is a folder or a device, not a file.", path.display())));
        }
        if !kinds.contains(&&*extension(&real)) {
            return Err(Error::invalid(format!(
                "{label} is not a kind of file that can be loaded here: .{}.",
                kinds.join(", .")
            )));
        }
        check_size(&label, metadata.len())?;
        let mut bytes = Vec::new();
        let file = folder.open(&real).map_err(failed)?;
        file.take(LOADED_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
        check_size(&label, bytes.len() as u64)?;
        let path = root.path.join(real);
        Ok(SourceFile { label: self.label(&path), path, bytes })
    }

    /// The names that a path may have been stored under, whether or not the file still exists.
    pub fn possible_labels(&self, path: &str) -> Vec<String> {
        let paths = self.roots.iter().filter_map(|root| resolved(&without_dots(&root.path.join(path))).ok());
        paths.flat_map(|path| [self.label(&path), path.display().to_string()]).collect()
    }

    fn label(&self, path: &Path) -> String {
        let shown = path.strip_prefix(&self.labels_from).unwrap_or(path).to_string_lossy();
        shown.replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn listed(&self) -> String {
        let folders: Vec<_> = self.folders().into_iter().map(Path::to_string_lossy).collect();
        if folders.is_empty() { "no folder".to_owned() } else { folders.join(", ") }
    }

    fn outside(&self, path: &Path) -> Error {
        ErrorKind::Permission.because(format!(
            "{:.300} is outside the folders that may be read: {}. Copy it there, or start Hornbox \
             with --root FOLDER.",
            path.display().to_string(),
            self.listed()
        ))
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn check_size(label: &str, bytes: u64) -> Result<()> {
    if bytes <= LOADED_BYTES {
        return Ok(());
    }
    Err(ErrorKind::SizeLimit.because(format!(
        "{label} makes this load larger than the limit of {} MiB. Split it, and load the parts. \
         Nothing was changed.",
        LOADED_BYTES >> 20
    )))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}
