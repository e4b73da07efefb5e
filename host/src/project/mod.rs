//! A project on disk: its folders, roots, configuration and mounts, and the catalogue that a call reads.

mod answers;
mod catalogue;
mod configuration;
mod declared;
mod folders;
mod knowledge;
mod limits;
mod mounts;
mod options;
mod own_folder;
mod roots;
mod trees;

use std::sync::Arc;

pub use answers::replace_file;
pub use catalogue::{Catalogue, Moment, Mounted, revision_named};
pub use configuration::Configuration;
pub use declared::{ArgumentType, DeclaredArgument, DeclaredTool};
pub use folders::Home;
pub use knowledge::KNOWLEDGE_FILE;
pub use limits::{LOADED_BYTES, Limits, check_call_text, check_label};
pub use mounts::{DEFAULT_MEMORY, Memory, is_name};
pub use options::Options;
pub use own_folder::OwnFolder;
pub use roots::{Located, PROLOG_FILES, Roots, check_size, extension};
pub use trees::{FileContent, RootsTree, Seen, StoredTree, Tree, tree_path};

use crate::model::Result;
use crate::store::Digest;

pub struct Project {
    pub home: Arc<Home>,
    /// The per-user project, which holds the global memories.
    user: Option<Arc<Home>>,
    pub roots: Arc<Roots>,
    pub configuration: Configuration,
    pub limits: Limits,
    read_only: bool,
}

impl Project {
    /// Reads `hornbox.toml`, and creates nothing.
    pub fn open(options: &Options) -> Result<Self> {
        let home = Arc::new(Home::at(&options.project)?);
        let user = match options::user_project().map(|folder| Home::at(&folder)).transpose()? {
            Some(user) if user.folder == home.folder => Some(home.clone()),
            user => user.map(Arc::new),
        };
        let configuration = Configuration::read(&home.folder)?;
        Ok(Self {
            roots: Arc::new(Roots::for_project(&home.folder, options)?),
            limits: Limits::new(&configuration.limits, &options.limits)?,
            read_only: options.read_only,
            home,
            user,
            configuration,
        })
    }

    /// From the project's store, or from that of the global memories.
    pub fn content(&self, digest: &Digest) -> Result<Vec<u8>> {
        let read = |home: &Arc<Home>| home.read(|reader| reader.content(digest));
        read(&self.home).or_else(|error| self.user.as_ref().and_then(|user| read(user).ok()).ok_or(error))
    }
}
