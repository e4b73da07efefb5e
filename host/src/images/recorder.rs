//! The files that a memory sees while it loads, and a record of each that it looked at.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Draft;
use crate::model::progress::Progress;
use crate::model::{Error, ErrorKind, Result};
use crate::project::{FileContent, Mounted, Seen, StoredTree, Tree, check_size};
use crate::sandbox::{Content, Files, Node};
use crate::store::{Digest, FileTree};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Area {
    /// The memory's own folder.
    Own,
    /// The files that were loaded into it.
    Stored,
}

impl Area {
    /// Where the guest finds it.
    pub fn mount(self, memory: &str) -> String {
        format!("{}/{memory}", if self == Self::Own { "/memories" } else { "/files" })
    }

    /// The area, the memory, and the path inside.
    pub fn of(path: &str) -> Option<(Self, &str, &str)> {
        let (area, rest) = [(Self::Own, "/memories/"), (Self::Stored, "/files/")]
            .into_iter()
            .find_map(|(area, top)| Some((area, path.strip_prefix(top)?)))?;
        let (memory, inside) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        Some((area, memory, inside))
    }
}

pub struct MemoryTrees {
    name: String,
    own: Box<dyn Tree>,
    stored: StoredTree,
    draft: Option<Arc<Draft>>,
}

impl MemoryTrees {
    pub fn new(memory: &Mounted, files: FileTree, draft: Option<Arc<Draft>>) -> Result<Self> {
        let drafted = draft.as_ref().map(|draft| draft.contents.clone()).unwrap_or_default();
        let stored = StoredTree { drafted, ..StoredTree::new(&memory.home, files) };
        Ok(Self { name: memory.name.clone(), own: memory.own_tree()?, stored, draft })
    }

    pub fn own_is_as_seen(memory: &Mounted, seen: &BTreeMap<String, Seen>) -> Result<bool> {
        let tree = memory.own_tree()?;
        is_as_seen(seen, |_| Ok(&*tree))
    }

    pub fn files_are_as_seen(&self, seen: &BTreeMap<String, Seen>) -> Result<bool> {
        is_as_seen(seen, |path| Ok(self.choose(Area::Stored, path, false)?.0))
    }

    /// Also says whether the tree is that of the roots.
    fn choose(&self, area: Area, path: &str, is_fresh: bool) -> Result<(&dyn Tree, bool)> {
        if area == Area::Own {
            return Ok((&*self.own, false));
        }
        let Some((draft, roots)) = self.draft.as_ref().and_then(|draft| Some((draft, draft.roots.as_deref()?))) else {
            return Ok((&self.stored, false));
        };
        let is_stored = self.stored.seen(path)? != Seen::Missing;
        let is_wanted_anew = is_fresh || draft.refreshed.contains(path);
        // A source that was loaded by name stays when its file is deleted, so others can still use it.
        let is_kept = || !draft.fresh.contains(path) && draft.sources.list.iter().any(|source| source.path == path);
        Ok(match is_stored && (!is_wanted_anew || is_kept() && matches!(roots.seen(path), Ok(Seen::Missing))) {
            true => (&self.stored, false),
            false if is_wanted_anew || roots.seen(path).is_ok() => (roots, true),
            false => (&self.stored, false),
        })
    }
}

/// A listing is recorded under its folder's path with a `/` after it.
fn is_as_seen<'a>(seen: &BTreeMap<String, Seen>, tree_of: impl Fn(&str) -> Result<&'a dyn Tree>) -> Result<bool> {
    for (path, then) in seen {
        let now = match path.strip_suffix('/') {
            Some(folder) => tree_of(folder)?.names(folder).map(|names| listing(&names)),
            None => tree_of(path)?.seen(path),
        };
        if now.or_else(denied)? != *then {
            return Ok(false);
        }
    }
    Ok(true)
}

fn listing(names: &[String]) -> Seen {
    Seen::Listing(Digest::of(names.join("/").as_bytes()))
}

fn denied(error: Error) -> Result<Seen> {
    if error.kind == ErrorKind::Storage { Err(error) } else { Ok(Seen::Denied) }
}

/// A path gives the same each time that it is looked at, even if its file changes meanwhile.
pub struct Recorder {
    trees: MemoryTrees,
    pub record: Mutex<Record>,
    progress: Option<(Progress, usize)>,
}

#[derive(Default)]
pub struct Record {
    pub own_seen: BTreeMap<String, Seen>,
    pub files_seen: BTreeMap<String, Seen>,
    contents: HashMap<(Area, String), FileContent>,
    pub from_roots: BTreeMap<String, FileContent>,
    /// Why paths could not be read.
    pub denials: Vec<Error>,
    /// A source that a `load` was given is loading.
    pub is_fresh: bool,
    bytes_read: usize,
}

impl Record {
    fn seen(&mut self, area: Area) -> &mut BTreeMap<String, Seen> {
        if area == Area::Own { &mut self.own_seen } else { &mut self.files_seen }
    }
}

impl Recorder {
    /// `progress` comes with the number of bytes that are to be read.
    pub fn new(trees: MemoryTrees, seen: [BTreeMap<String, Seen>; 2], progress: Option<(Progress, usize)>) -> Self {
        let [own_seen, files_seen] = seen;
        Self { trees, record: Mutex::new(Record { own_seen, files_seen, ..Record::default() }), progress }
    }

    pub fn look(&self, area: Area, path: &str) -> Result<Seen> {
        let record = &mut *self.record.lock();
        if let Some(&seen) = record.seen(area).get(path) {
            return Ok(seen);
        }
        let seen = self.take(record, area, path).or_else(|error| {
            record.denials.push(error.clone());
            // What the store will not have is simply not there when the memory is loaded again.
            denied(error).map(|seen| if area == Area::Own { seen } else { Seen::Missing })
        })?;
        record.seen(area).insert(path.to_owned(), seen);
        Ok(seen)
    }

    fn take(&self, record: &mut Record, area: Area, path: &str) -> Result<Seen> {
        let (tree, is_from_roots) = self.trees.choose(area, path, record.is_fresh)?;
        let Seen::File(_) = tree.seen(path)? else {
            return tree.seen(path);
        };
        let content = tree.read(path)?;
        if is_from_roots {
            let total: usize = record.from_roots.values().chain([&content]).map(|content| content.bytes.len()).sum();
            check_size(path.rsplit('/').next().unwrap_or(path), total as u64)?;
            record.from_roots.insert(path.to_owned(), content.clone());
        }
        Ok(Seen::File(record.contents.entry((area, path.to_owned())).or_insert(content).digest))
    }

    /// An earlier image may have looked at the file, so that only its digest is known.
    fn content(&self, area: Area, path: &str) -> Result<FileContent> {
        let record = &mut *self.record.lock();
        if let Some(content) = record.contents.get(&(area, path.to_owned())) {
            return Ok(content.clone());
        }
        let content = self.trees.choose(area, path, false)?.0.read(path)?;
        Ok(record.contents.entry((area, path.to_owned())).or_insert(content).clone())
    }

    fn own_path<'a>(&self, path: &'a str) -> Option<(Area, &'a str)> {
        Area::of(path).filter(|(_, memory, _)| *memory == self.trees.name).map(|(area, _, inside)| (area, inside))
    }
}

impl Files for Recorder {
    fn node(&self, path: &str) -> Result<Node> {
        let Some((area, inside)) = self.own_path(path) else {
            return Ok(if matches!(path, "/memories" | "/files") { Node::Folder } else { Node::Missing });
        };
        Ok(match if inside.is_empty() { Seen::Folder } else { self.look(area, inside)? } {
            Seen::File(_) => Node::File { size: self.content(area, inside)?.bytes.len() as u64, modified: 1 },
            Seen::Folder => Node::Folder,
            Seen::Denied => Node::Denied,
            _ => Node::Missing,
        })
    }

    fn open(&self, path: &str) -> Result<Content> {
        let (area, inside) = self.own_path(path).expect("only a file that was found is opened");
        Ok(Content::Bytes(self.content(area, inside)?.bytes))
    }

    /// Each name is looked at too, so that the store has all that the listing showed.
    fn names(&self, path: &str) -> Result<Vec<String>> {
        let Some((area, inside)) = self.own_path(path) else {
            return Ok(Vec::new());
        };
        let is_fresh = self.record.lock().is_fresh;
        let names = self
            .trees
            .choose(area, inside, is_fresh)?
            .0
            .names(inside)
            .or_else(|error| denied(error).map(|_| Vec::new()))?;
        for name in &names {
            self.look(area, &format!("{inside}/{name}"))?;
        }
        self.record.lock().seen(area).insert(format!("{inside}/"), listing(&names));
        Ok(names)
    }

    fn note_read(&self, bytes: usize) {
        let record = &mut *self.record.lock();
        if let Some((report, total)) = self.progress.as_ref().filter(|_| record.is_fresh) {
            record.bytes_read += bytes;
            report((record.bytes_read as f64 / *total as f64).min(0.99));
        }
    }
}
