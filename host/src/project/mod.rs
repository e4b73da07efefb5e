//! A project on disk: its folders, roots, configuration and mounts, and the catalogue that a call reads.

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

pub use catalogue::{Catalogue, Moment, Mounted, revision_named};
pub use configuration::Configuration;
pub use declared::{ArgumentType, DeclaredArgument, DeclaredTool};
pub use folders::Home;
pub use knowledge::KNOWLEDGE_FILE;
pub use limits::{LOADED_BYTES, Limits, check_call_text, check_label};
pub use mounts::{DEFAULT_MEMORY, Memory, is_name};
pub use options::Options;
pub use own_folder::OwnFolder;
pub use roots::{Located, PROLOG_FILES, Roots, SourceFile, check_size, extension};
pub use trees::{FileContent, RootsTree, Seen, StoredTree, Tree, tree_path};

use crate::model::Result;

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
}
