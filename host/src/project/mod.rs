//! A project on disk: its folders, roots, configuration and mounts, and the catalogue that a call reads.

mod answers;
mod catalogue;
mod configuration;
mod consent;
mod copying;
mod declared;
mod folders;
mod identity;
mod knowledge;
mod limits;
mod members;
mod mounts;
mod options;
mod own_folder;
mod roots;
mod trees;
mod turns;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub use answers::replace_file;
pub use catalogue::{Catalogue, Moment, Mounted, revision_named};
pub use configuration::Configuration;
pub use declared::{ArgumentType, DeclaredArgument, DeclaredTool};
pub use folders::{Home, resolved};
pub use identity::{EVERY_MEMORY, Identity, denied};
pub use knowledge::KNOWLEDGE_FILE;
pub use limits::{LOADED_BYTES, Limits, check_call_text, check_label};
pub use members::{OPERATOR, TOKEN_PREFIX};
pub use mounts::{DEFAULT_MEMORY, GATE_MEMORY, Memory, is_name};
pub use options::Options;
pub use own_folder::OwnFolder;
pub use roots::{Located, PROLOG_FILES, Roots, check_size, extension};
pub use trees::{FileContent, RootsTree, Seen, StoredTree, Tree, tree_path};
pub use turns::Turn;

use crate::model::Result;
use crate::store::Digest;

/// As one caller sees it.
#[derive(Clone)]
pub struct Project {
    pub home: Arc<Home>,
    /// The per-user project, which holds the global memories.
    user: Option<Arc<Home>>,
    pub roots: Arc<Roots>,
    pub configuration: Arc<Configuration>,
    pub identity: Identity,
    private_files: Vec<PathBuf>,
    pub limits: Limits,
    read_only: bool,
    serves_agents: bool,
}

impl Project {
    /// Reads `hornbox.toml`, and creates nothing.
    pub fn open(options: &Options) -> Result<Self> {
        let home = Arc::new(Home::at(&options.project, options.store.clone())?);
        // Replicas must answer alike, and each has a user of its own.
        let user = options::user_project().filter(|_| options.store.is_none());
        let user = match user.map(|folder| Home::at(&folder, None)).transpose()? {
            Some(user) if user.folder == home.folder => Some(home.clone()),
            user => user.map(Arc::new),
        };
        let configuration = Configuration::read(&home.folder)?;
        Ok(Self {
            roots: Arc::new(Roots::for_project(&home.folder, options)?),
            limits: Limits::new(&configuration.limits, &options.limits)?,
            read_only: options.read_only,
            serves_agents: options.serves_agents,
            home,
            user,
            configuration: Arc::new(configuration),
            identity: Identity::operator(options.author.as_deref()),
            private_files: options.private_files.iter().filter_map(|file| folders::resolved(file).ok()).collect(),
        })
    }

    pub fn seen_by(&self, identity: Identity) -> Self {
        Self { identity, ..self.clone() }
    }

    /// A member of a team could otherwise load a memory's files into one that they may read.
    pub fn for_loading(&self) -> Result<Self> {
        if self.identity.member().is_none() {
            return Ok(self.clone());
        }
        let (mut hidden, mut known) = (HashSet::from_iter(self.private_files.clone()), Vec::new());
        for home in [&self.home].into_iter().chain(&self.user) {
            for name in home.overview()?.memories.keys() {
                let [paths, anchors] = home.read(|reader| reader.paths_ever_loaded(name))?;
                for anchor in anchors {
                    let tree = RootsTree { roots: self.roots.clone(), anchor, project: self.home.folder.clone() };
                    let files = paths.iter().map(|path| tree.file_at(path));
                    if self.identity.may_read(name) { known.extend(files) } else { hidden.extend(files) }
                }
            }
        }
        known.iter().for_each(|file| _ = hidden.remove(file));
        Ok(Self { roots: Arc::new(self.roots.hiding(hidden)), ..self.clone() })
    }

    /// From the project's store, or from that of the global memories.
    pub fn content(&self, digest: &Digest) -> Result<Vec<u8>> {
        let read = |home: &Arc<Home>| home.read(|reader| reader.content(digest));
        read(&self.home).or_else(|error| self.user.as_ref().and_then(|user| read(user).ok()).ok_or(error))
    }
}
