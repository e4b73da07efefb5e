//! Listing, creating and mounting memories.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::{Home, Identity, Project, denied};
use crate::model::{Error, ErrorKind, Result};
use crate::store::{Access, Mode, Mount, Overview, Scope};

pub const DEFAULT_MEMORY: &str = "default";
/// The policy for an agent's tool calls. It is mounted wherever it exists, so that it works in a fresh clone.
pub const GATE_MEMORY: &str = "gate";

/// A named set of clauses.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Memory {
    pub name: String,
    pub scope: Scope,
    pub mode: Mode,
    pub mounted: bool,
    /// Its own folder, where a `knowledge.pl` goes.
    pub path: PathBuf,
}

impl Project {
    /// The project's memories and then the global ones, mounted or not.
    pub fn memories(&self) -> Result<Vec<Memory>> {
        let mounts = self.mounts()?;
        let mut memories = Vec::new();
        for scope in [Scope::Project, Scope::Global] {
            let mounted = mounts.iter().filter(|mount| mount.scope == scope);
            let mut names = self.existing(scope)?;
            names.extend(mounted.clone().map(|mount| mount.name.clone()));
            for name in names {
                let mount = mounted.clone().find(|mount| mount.name == name);
                memories.push(Memory {
                    mode: mount.map_or_else(|| self.widest_mode(&name), |mount| mount.mode),
                    mounted: mount.is_some(),
                    path: self.home_of(scope)?.memories_folder().join(&name),
                    name,
                    scope,
                });
            }
        }
        Ok(memories)
    }

    /// Makes an empty memory, and mounts it.
    pub fn create_memory(&self, name: &str, scope: Scope) -> Result<()> {
        self.may_change_mounts(name)?;
        let scope = self.effective(scope);
        if self.existing(scope)?.contains(name) || self.mounts()?.iter().any(|mount| mount.name == name) {
            return Err(Error::invalid(format!(
                "A memory named {name} exists already. Mount it, or choose another name."
            )));
        }
        let home = self.home_of(scope)?;
        home.create_memory_folder(name)?;
        home.write(|writer| writer.create_memory(name))?;
        self.mount(name, None, Some(scope))
    }

    /// With no mode, a mounted memory keeps its own. With no scope, the project's comes first.
    pub fn mount(&self, name: &str, mode: Option<Mode>, scope: Option<Scope>) -> Result<()> {
        self.may_change_mounts(name)?;
        let current = self.seen_by(Identity::operator(None)).mounts()?.into_iter().find(|mount| mount.name == name);
        let asked = scope.map(|scope| self.effective(scope));
        // A link is refused by name, rather than reported as no memory.
        self.home.memory_folder(name)?;
        let scope = match &current {
            Some(current) if asked.is_none_or(|scope| scope == current.scope) => current.scope,
            Some(current) => {
                return Err(Error::invalid(format!(
                    "The {} memory {name} is mounted, and a name can be mounted once. Unmount it first.",
                    current.scope.word()
                )));
            }
            None => self.scope_that_has(name, asked)?,
        };
        if mode == Some(Mode::ReadWrite) && self.widest_mode(name) == Mode::ReadOnly {
            return Err(self.read_only(name));
        }
        let mount = Mount {
            name: name.to_owned(),
            scope,
            mode: mode.or(current.map(|mount| mount.mode)).unwrap_or(Mode::ReadWrite),
        };
        self.note_consent(&mount, true)?;
        self.home.write(|writer| writer.mount(&mount))
    }

    /// Puts a memory out of reach. Its clauses, history and files stay.
    pub fn unmount(&self, name: &str) -> Result<()> {
        self.may_change_mounts(name)?;
        if name == DEFAULT_MEMORY || name == GATE_MEMORY && self.mount_of(name)?.scope == Scope::Project {
            return Err(Error::invalid(format!("The {name} memory cannot be unmounted.")));
        }
        self.note_consent(&self.mount_of(name)?, false)?;
        self.home.write(|writer| writer.unmount(name))
    }

    /// Those that the caller may read: `default` first, and with the modes that are in force.
    pub fn mounts(&self) -> Result<Vec<Mount>> {
        let mut mounts = self.mounts_in(&*self.home.overview()?);
        mounts.retain(|mount| self.identity.may_read(&mount.name));
        Ok(mounts)
    }

    pub(super) fn mounts_in(&self, overview: &Overview) -> Vec<Mount> {
        let mut mounts = overview.mounts.clone();
        mounts.retain(|mount| is_name(&mount.name));
        let mut mounts = Vec::from_iter(mounts.into_iter().filter_map(|mount| self.consented(mount)));
        let stored = mounts.extract_if(.., |mount| mount.name == DEFAULT_MEMORY).next();
        let default = Mount {
            name: DEFAULT_MEMORY.to_owned(),
            scope: Scope::Project,
            mode: stored.map_or(Mode::ReadWrite, |mount| mount.mode),
        };
        mounts.insert(0, default);
        if overview.memories.contains_key(GATE_MEMORY) || matches!(self.home.memory_folder(GATE_MEMORY), Ok(Some(_))) {
            mounts.retain(|mount| mount.name != GATE_MEMORY || mount.scope == Scope::Project);
            if mounts.iter().all(|mount| mount.name != GATE_MEMORY) {
                mounts.push(Mount { name: GATE_MEMORY.to_owned(), scope: Scope::Project, mode: Mode::ReadWrite });
            }
        }
        for mount in &mut mounts {
            if self.widest_mode(&mount.name) == Mode::ReadOnly {
                mount.mode = Mode::ReadOnly;
            }
        }
        mounts
    }

    pub fn mount_of(&self, name: &str) -> Result<Mount> {
        let mount = self.mounts()?.into_iter().find(|mount| mount.name == name);
        mount.ok_or_else(|| self.not_mounted(name))
    }

    pub(super) fn not_mounted(&self, name: &str) -> Error {
        let unmounted =
            |_| ErrorKind::NotFound.because(format!("The memory {name} is not mounted. Mount it with `memories`."));
        self.scope_that_has(name, None).map_or_else(|error| error, unmounted)
    }

    /// The home of a memory, provided that it may be written to.
    pub fn writable_home(&self, name: &str) -> Result<&Arc<Home>> {
        let mount = self.mount_of(name)?;
        match mount.mode {
            Mode::ReadWrite => self.home_of(mount.scope),
            Mode::ReadOnly => Err(self.read_only(&mount.name)),
        }
    }

    /// For a command that changes a whole store, whatever is mounted.
    pub fn must_allow_changes_to(&self, name: &str) -> Result<()> {
        if self.widest_mode(name) == Mode::ReadOnly { Err(self.read_only(name)) } else { Ok(()) }
    }

    pub fn home_of(&self, scope: Scope) -> Result<&Arc<Home>> {
        match scope {
            Scope::Project => Ok(&self.home),
            Scope::Global => self.user.as_ref().ok_or_else(|| {
                ErrorKind::NotFound.because(match self.home.shared() {
                    Some(_) => "A shared store has no global memories, since its replicas have no user in common.",
                    None => "This user has no data folder for global memories. Set HORNBOX_HOME.",
                })
            }),
        }
    }

    /// In the per-user project the two scopes are one.
    fn effective(&self, scope: Scope) -> Scope {
        let user = self.user.as_ref();
        match user.is_some_and(|user| user.folder == self.home.folder) {
            true => Scope::Project,
            false => scope,
        }
    }

    pub(super) fn existing(&self, scope: Scope) -> Result<BTreeSet<String>> {
        let Some(home) = self.home_of(scope).ok().filter(|_| self.effective(scope) == scope) else {
            return Ok(BTreeSet::new());
        };
        let mut names = BTreeSet::from_iter(home.overview()?.memories.keys().cloned());
        names.extend(home.memory_folder_names()?);
        names.retain(|name| is_name(name) && name != DEFAULT_MEMORY && self.identity.may_read(name));
        Ok(names)
    }

    fn scope_that_has(&self, name: &str, only: Option<Scope>) -> Result<Scope> {
        if !self.identity.may_read(name) {
            return Err(denied(Access::Read, name));
        }
        let mut known = vec![DEFAULT_MEMORY.to_owned()];
        for scope in only.map_or(vec![Scope::Project, Scope::Global], |scope| vec![scope]) {
            let names = self.existing(scope)?;
            if names.contains(name) {
                return Ok(scope);
            }
            known.extend(names);
        }
        Err(ErrorKind::NotFound.because(format!(
            "There is no memory named {name:.80}. There are: {:.1000}. `memories` can create one.",
            known.join(", ")
        )))
    }

    /// Unlike a mount's mode, no tool can lift this.
    pub fn is_listed_read_only(&self, name: &str) -> bool {
        self.configuration.read_only.iter().any(|listed| listed == name)
    }

    fn is_kept_from_agents(&self, name: &str) -> bool {
        self.serves_agents && name == GATE_MEMORY
    }

    fn widest_mode(&self, name: &str) -> Mode {
        if self.read_only
            || self.is_listed_read_only(name)
            || self.is_kept_from_agents(name)
            || self.identity.access(name) < Access::Write
        {
            Mode::ReadOnly
        } else {
            Mode::ReadWrite
        }
    }

    fn may_change_mounts(&self, name: &str) -> Result<()> {
        if !is_name(name) {
            return Err(Error::bad_argument(format!(
                "`{name:.80}` cannot name a memory. Use a lower-case letter, then up to 63 letters, digits or _."
            )));
        }
        match () {
            () if self.read_only || self.is_kept_from_agents(name) => Err(self.read_only(name)),
            () if !self.identity.is_admin() => {
                Err(ErrorKind::Permission.because("Only an admin may create, mount or unmount a memory."))
            }
            () if !self.identity.may_read(name) => Err(denied(Access::Read, name)),
            () => Ok(()),
        }
    }

    fn read_only(&self, name: &str) -> Error {
        if self.identity.access(name) < Access::Write {
            return denied(Access::Write, name);
        }
        ErrorKind::Permission.because(match self.widest_mode(name) {
            _ if self.read_only => "Hornbox was started with --read-only, so nothing can be changed. \
                `program` adds clauses for one call."
                .to_owned(),
            _ if self.is_kept_from_agents(name) => {
                "The memory gate has the rules for an agent's own calls, so only the user can change it.".to_owned()
            }
            Mode::ReadOnly => format!("hornbox.toml makes the memory {name} read-only. Write to another one."),
            Mode::ReadWrite => format!("The memory {name} is mounted read-only. Write to another, or mount it rw."),
        })
    }
}

/// Such a name is a Prolog atom without quotes, and a folder's name on any system.
pub fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}
