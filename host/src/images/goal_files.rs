//! The files that a goal can read: the folders of the mounted memories, and the stored files of
//! those in its image. Nothing is opened until the goal asks.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::recorder::Area;
use crate::model::{Error, ErrorKind, Result};
use crate::project::{Catalogue, Mounted, RootsTree, Seen, StoredTree, Tree};
use crate::sandbox::{Content, Files, Node};

/// Where the guest finds the files beside a `program` that came from one.
pub const PROGRAM_TREE: &str = "/program/files";

pub struct GoalFiles {
    memories: Vec<Mounted>,
    stored: Mutex<HashMap<String, Arc<StoredTree>>>,
    program: Option<RootsTree>,
    /// Why files beside the program could not be read.
    pub denials: Mutex<Vec<Error>>,
    /// A goal has looked into a memory's own folder, which can change with no revision.
    pub has_seen_disk: AtomicBool,
}

enum Found<'a> {
    Own(&'a Mounted, &'a str),
    Stored(Arc<StoredTree>, &'a str),
    Program(&'a RootsTree, &'a str),
    Nothing,
}

impl GoalFiles {
    pub fn new(catalogue: Option<&Catalogue>, program: Option<RootsTree>) -> Self {
        let memories = catalogue.map(|catalogue| catalogue.memories.clone()).unwrap_or_default();
        Self { memories, stored: Mutex::default(), program, denials: Mutex::default(), has_seen_disk: false.into() }
    }

    fn find<'a>(&'a self, path: &'a str) -> Result<Found<'a>> {
        if let Some((roots, inside)) = self.program.as_ref().zip(path.strip_prefix(PROGRAM_TREE)) {
            return Ok(Found::Program(roots, inside));
        }
        let Some((area, name, inside)) = Area::of(path) else {
            return Ok(Found::Nothing);
        };
        let Some(memory) = self.memories.iter().find(|memory| memory.name == name) else {
            return Ok(Found::Nothing);
        };
        if area == Area::Own {
            self.has_seen_disk.store(true, Ordering::Relaxed);
            return Ok(match memory.knowledge_at.filter(|_| memory.home.shared().is_some()) {
                Some(revision) => Found::Stored(Arc::new(memory.recorded_tree(revision)?), inside),
                None => Found::Own(memory, inside),
            });
        }
        let mut trees = self.stored.lock();
        if !trees.contains_key(name) {
            let files = memory.home.read(|reader| reader.sources(name, memory.head.revision))?.files;
            trees.insert(name.to_owned(), Arc::new(StoredTree::new(&memory.home, files)));
        }
        Ok(Found::Stored(trees[name].clone(), inside))
    }

    fn describe(&self, path: &str) -> Result<Node> {
        let of_tree = |seen: Seen, size: &dyn Fn(_) -> Result<u64>| match seen {
            Seen::File(digest) => Ok(Node::File { size: size(digest)?, modified: 1 }),
            Seen::Folder => Ok(Node::Folder),
            _ => Ok(Node::Missing),
        };
        match self.find(path)? {
            Found::Own(memory, inside) => Ok(match memory.own_folder().metadata(inside)? {
                None => Node::Missing,
                Some(metadata) if metadata.is_dir() => Node::Folder,
                Some(metadata) => {
                    let time = metadata
                        .modified()
                        .ok()
                        .and_then(|time| time.into_std().duration_since(SystemTime::UNIX_EPOCH).ok());
                    Node::File { size: metadata.len(), modified: time.unwrap_or_default().as_secs() }
                }
            }),
            Found::Stored(tree, inside) => of_tree(tree.seen(inside)?, &|digest| tree.size(&digest)),
            Found::Program(tree, inside) => {
                let seen = tree.seen(inside).inspect_err(|error| self.denials.lock().push(error.clone()))?;
                of_tree(seen, &|_| Ok(tree.read(inside)?.bytes.len() as u64))
            }
            Found::Nothing if matches!(path, "/files" | "/program") => Ok(Node::Folder),
            Found::Nothing => Ok(Node::Missing),
        }
    }
}

impl Files for GoalFiles {
    fn node(&self, path: &str) -> Result<Node> {
        self.describe(path)
            .or_else(|error| if error.kind == ErrorKind::Storage { Err(error) } else { Ok(Node::Denied) })
    }

    fn open(&self, path: &str) -> Result<Content> {
        Ok(match self.find(path)? {
            Found::Own(memory, inside) => Content::File(memory.own_folder().open(inside)?),
            Found::Stored(tree, inside) => Content::Bytes(tree.read(inside)?.bytes),
            Found::Program(tree, inside) => Content::Bytes(tree.read(inside)?.bytes),
            Found::Nothing => Content::Bytes(Default::default()),
        })
    }

    fn names(&self, path: &str) -> Result<Vec<String>> {
        match self.find(path)? {
            Found::Own(memory, inside) => memory.own_folder().names(inside),
            Found::Stored(tree, inside) => tree.names(inside),
            Found::Program(tree, inside) => tree.names(inside),
            Found::Nothing => Ok(Vec::new()),
        }
    }
}
