//! The only folders from which the host reads a file for a caller.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;

use super::Options;
use super::folders::resolved;
use super::limits::LOADED_BYTES;
use crate::model::{Code, Error, ErrorKind, Result};

pub const PROLOG_FILES: &[&str] = &["pl", "plt", "pro", "prolog"];

pub struct Roots {
    /// In the order in which a relative path is tried.
    roots: Vec<Root>,
    /// Files below this folder are named relative to it.
    labels_from: PathBuf,
    /// For a member of a team, the files that are kept from them, besides all in a `.hornbox` folder.
    hidden: Option<HashSet<PathBuf>>,
}

#[derive(Clone)]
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

/// With links resolved.
pub enum Located {
    File(PathBuf),
    Folder(PathBuf),
}

impl Root {
    fn at(given: &Path) -> Result<Self> {
        let both = std::path::absolute(given).and_then(|given| Ok((resolved(&given)?, given)));
        let (path, given) = both.map_err(|error| Error::invalid(format!("{}: {error}", given.display())))?;
        Ok(Self { path, given })
    }

    /// `None` for a path outside. One in another letter case is inside only where the file system says so.
    fn way_to<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let is_respelt = |above: &&Path| {
            [&self.path, &self.given].iter().any(|root| folded(above) == folded(root))
                && resolved(above).is_ok_and(|real| real == self.path)
        };
        let exact = path.strip_prefix(&self.path).or_else(|_| path.strip_prefix(&self.given));
        exact.ok().or_else(|| path.strip_prefix(path.ancestors().find(is_respelt)?).ok())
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
        roots.retain(|root| {
            !options.has_only_named_roots && root.path.parent().is_some() && !home.starts_with(&root.path)
        });
        for folder in &options.roots {
            if !folder.is_dir() {
                return Err(Error::invalid(format!("The root {} is not a folder.", folder.display())));
            }
            roots.push(Root::at(folder)?);
        }
        roots.dedup_by(|a, b| a.given == b.given);
        Ok(Self { roots, labels_from: project.to_owned(), hidden: None })
    }

    pub fn only(folder: &Path, labels_from: &Path) -> Result<Self> {
        Ok(Self { roots: vec![Root::at(folder)?], labels_from: labels_from.to_owned(), hidden: None })
    }

    pub(super) fn hiding(&self, files: HashSet<PathBuf>) -> Self {
        Self { roots: self.roots.clone(), labels_from: self.labels_from.clone(), hidden: Some(files) }
    }

    /// Both as the path is spelt and with its links followed, so that the error does not say what exists.
    fn must_not_hide(&self, path: &Path) -> Result<()> {
        let Some(hidden) = &self.hidden else { return Ok(()) };
        let is_hidden =
            |path: &Path| hidden.contains(path) || path.iter().any(|name| name.eq_ignore_ascii_case(".hornbox"));
        if !is_hidden(path) && !resolved(path).is_ok_and(|real| is_hidden(&real)) {
            return Ok(());
        }
        Err(ErrorKind::Permission.because(format!(
            "You may not load {:.300}: it is the server's own, or a source of a memory that you may not read.",
            self.label(path)
        )))
    }

    /// Whether its name starts with a dot, or that of a folder between it and its root.
    pub(super) fn is_hidden(&self, file: &Path) -> bool {
        let mut insides = self.roots.iter().filter_map(|root| file.strip_prefix(&root.path).ok());
        insides.all(|inside| inside.iter().any(|name| name.as_encoded_bytes().starts_with(b".")))
    }

    pub fn folders(&self) -> Vec<&Path> {
        let mut folders: Vec<&Path> = self.roots.iter().map(|root| &*root.path).collect();
        folders.dedup();
        folders
    }

    /// A relative path is tried in each root, and as the name of a source, which starts from the project.
    pub fn locate(&self, path: &Path) -> Result<Located> {
        let mut outcomes = self.roots.iter().map(|root| self.locate_absolute(&root.path.join(path)));
        match outcomes.next().unwrap_or_else(|| Err(self.outside(path))) {
            Err(missing) if missing.kind == ErrorKind::NotFound => {
                let named = std::iter::once_with(|| self.locate_absolute(&self.labels_from.join(path)));
                outcomes.chain(named).find(Result::is_ok).unwrap_or(Err(missing))
            }
            first => first,
        }
    }

    pub(super) fn locate_absolute(&self, path: &Path) -> Result<Located> {
        self.within(path, |folder, root, relative| {
            let real = folder.canonicalize(relative)?;
            let path = without_dots(&root.join(&real));
            // Where letter case does not count, a file must still have one name, or it would be two sources.
            let path = resolved(&path).ok().filter(|spelt| spelt.starts_with(root)).unwrap_or(path);
            Ok(if folder.metadata(&real)?.is_dir() { Located::Folder(path) } else { Located::File(path) })
        })
    }

    /// Whether a root lies below this folder, which must then exist for a path to be followed.
    pub(super) fn lead_through(&self, folder: &Path) -> bool {
        self.roots
            .iter()
            .any(|root| root.path != folder && (root.path.starts_with(folder) || root.given.starts_with(folder)))
    }

    /// `kinds` are the extensions that may be read.
    pub fn read(&self, path: &Path, kinds: &[&str]) -> Result<SourceFile> {
        let (Located::File(path) | Located::Folder(path)) = self.locate(path)?;
        check_size(&self.label(&path), self.check_file(&path, kinds)?)?;
        let (label, mut bytes) = (self.label(&path), Vec::new());
        self.within(&path, |folder, _, relative| {
            folder.open(relative)?.take(LOADED_BYTES + 1).read_to_end(&mut bytes)
        })?;
        check_size(&label, bytes.len() as u64)?;
        Ok(SourceFile { label, path, bytes })
    }

    /// For a path that was located and checked, and may be too large to `read`.
    pub fn open(&self, path: &Path) -> Result<std::fs::File> {
        self.within(path, |folder, _, relative| Ok(folder.open(relative)?.into_std()))
    }

    /// Whether a path that was located is a file of one of these kinds. Returns its size.
    pub fn check_file(&self, path: &Path, kinds: &[&str]) -> Result<u64> {
        let label = self.label(path);
        let metadata = self.within(path, |folder, _, relative| folder.metadata(relative))?;
        if !metadata.is_file() {
            return Err(Error::invalid(format!("{label} is a folder or a device, not a file.")).coded(Code::NotAFile));
        }
        if !kinds.contains(&&*extension(path)) {
            return Err(Error::invalid(format!(
                "{label} is not a kind of file that can be loaded here: .{}.",
                kinds.join(", .")
            )));
        }
        Ok(metadata.len())
    }

    /// The names in a folder, in order and without the hidden ones, and whether each is a real folder.
    pub fn entries(&self, path: &Path) -> Result<Vec<(String, bool)>> {
        let mut entries = self.within(path, |folder, _, relative| {
            let describe = |entry: io::Result<cap_std::fs::DirEntry>| {
                let entry = entry?;
                Ok((entry.file_name().to_string_lossy().into_owned(), entry.file_type()?.is_dir()))
            };
            folder.read_dir(relative)?.map(describe).collect::<io::Result<Vec<_>>>()
        })?;
        entries.retain(|(name, _)| !name.starts_with('.'));
        entries.sort();
        Ok(entries)
    }

    /// `work` gets the root that has the path, open and by name, and the path from there.
    fn within<T>(&self, path: &Path, work: impl FnOnce(&Dir, &Path, &Path) -> io::Result<T>) -> Result<T> {
        let path = without_dots(dunce::simplified(path));
        let inside = self.roots.iter().filter_map(|root| Some((root, root.way_to(&path)?)));
        // The widest root gives a link the most room to stay inside.
        let (root, relative) =
            inside.min_by_key(|(root, _)| root.path.as_os_str().len()).ok_or_else(|| self.outside(&path))?;
        self.must_not_hide(&root.path.join(relative))?;
        let folder = Dir::open_ambient_dir(&root.path, cap_std::ambient_authority());
        folder.and_then(|folder| work(&folder, &root.path, &Path::new(".").join(relative))).map_err(|error| {
            let label = self.label(&root.path.join(relative));
            match error {
                _ if is_missing(&error) => ErrorKind::NotFound
                    .because(format!("There is no file {label:.300}. Paths start from: {}.", self.listed())),
                _ if is_refusal(&error) => ErrorKind::Permission.because(format!(
                    "Cannot read {label:.300}: {error}. A link may not lead out of: {}.",
                    self.listed()
                )),
                _ => ErrorKind::Storage.because(format!("Cannot read {label:.300}: {error}. Nothing was changed.")),
            }
        })
    }

    /// The names that a path may have been stored under, whether or not the file still exists.
    pub fn possible_labels(&self, path: &str) -> Vec<String> {
        let path = &crate::model::paths::with_home(path);
        let paths = self.roots.iter().filter_map(|root| resolved(&without_dots(&root.path.join(path))).ok());
        paths.flat_map(|path| [self.label(&path), path.display().to_string()]).collect()
    }

    pub fn label(&self, path: &Path) -> String {
        let shown = path.strip_prefix(&self.labels_from).unwrap_or(path).to_string_lossy();
        shown.replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn listed(&self) -> String {
        let folders: Vec<_> = self.folders().into_iter().map(Path::to_string_lossy).collect();
        if folders.is_empty() { "none".to_owned() } else { folders.join(", ") }
    }

    fn outside(&self, path: &Path) -> Error {
        ErrorKind::Permission
            .because(format!(
                "{:.300} is outside the folders that may be read: {}. Copy it there, or start Hornbox \
             with --root FOLDER.",
                path.display().to_string(),
                self.listed()
            ))
            .coded(Code::OutsideRoots)
    }
}

/// On Windows no file can have a name such as `*.csv`.
pub(super) fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        || cfg!(windows) && error.kind() == io::ErrorKind::InvalidFilename
}

/// The path itself is at fault. Other errors, such as having no descriptor left, say nothing about the file.
pub(super) fn is_refusal(error: &io::Error) -> bool {
    #[cfg(unix)]
    if error.raw_os_error() == Some(rustix::io::Errno::LOOP.raw_os_error()) {
        return true;
    }
    matches!(
        error.kind(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidFilename | io::ErrorKind::InvalidInput
    )
}

pub(super) fn folded(path: &Path) -> Vec<String> {
    path.iter().map(|name| name.to_string_lossy().to_lowercase()).collect()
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
            Component::CurDir => {}
            other => plain.push(other),
        }
    }
    plain
}
