//! Moving a project to another store, with its whole history.

use super::{Home, Mounted, Project, answers::replace_file, folders::cannot, is_name};
use crate::model::{Error, Result};
use crate::store::{Mount, NewRevision, Reader, Scope, Writer};

pub struct Copied {
    pub revision: u64,
    pub warnings: Vec<String>,
}

impl Project {
    /// The copy is of one moment, and appears whole or not at all. This store is not changed.
    pub fn copy_to(&self, target: &Home) -> Result<Copied> {
        if target.place() == self.home.place() {
            return Err(Error::invalid("That is the store to copy from. Name the other one with --to."));
        }
        let names =
            Vec::from_iter(self.existing(Scope::Project)?.into_iter().chain([super::DEFAULT_MEMORY.to_owned()]));
        let mut warnings = Vec::new();
        let revision = target.write(|writer| {
            self.home.read(|reader| writer.copy_from(reader))?;
            if target.shared().is_some() {
                self.fit_for_sharing(writer, &names, &mut warnings)?;
            } else {
                names.iter().try_for_each(|name| self.bring_knowledge(writer.reader(), name, target))?;
            }
            writer.reader().latest_revision()
        })?;
        Ok(Copied { revision, warnings })
    }

    fn own_memory(&self, name: &str) -> Mounted {
        Mounted::of(&self.home, (name, Scope::Project), Default::default(), 0)
    }

    /// A replica has neither this user's global memories nor these folders.
    fn fit_for_sharing(&self, writer: &Writer, names: &[String], warnings: &mut Vec<String>) -> Result<()> {
        for Mount { name, .. } in writer.reader().overview()?.mounts.iter().filter(|it| it.scope == Scope::Global) {
            writer.unmount(name)?;
            warnings.push(format!("The global memory {name} stays with this user, and is not in the shared store."));
        }
        for name in names {
            let mut revision = NewRevision::begin(writer, name)?;
            if let Some(record) = self.own_memory(name).whole_record(writer.reader())? {
                revision.set_knowledge(name, &record.files, &record.contents)?;
                revision.changed = true;
                revision.finish("knowledge", "the memory's folder as it is now", &self.identity.name)?;
            }
            if !writer.reader().knowledge(name, u64::MAX)?.is_empty() {
                warnings.push(format!(
                    "The folder of {name}, with any knowledge.pl, is copied as it is now, and cannot be edited in a \
                     shared store. To keep a file editable, `load` it instead, and copy again into an empty database."
                ));
            }
        }
        Ok(())
    }

    /// A SQLite store reads today's files from a memory's folder, so they must be there.
    fn bring_knowledge(&self, reader: Reader, name: &str, target: &Home) -> Result<()> {
        let recorded = reader.knowledge(name, u64::MAX)?;
        let record = self.own_memory(name).whole_record(reader)?;
        let files = record.as_ref().map_or(&recorded, |record| &record.files);
        for (path, digest) in files.iter().filter_map(|(path, file)| Some((path, file.digest?))) {
            let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
            if !is_name(name) || !path.split('/').skip(1).all(is_plain) {
                continue;
            }
            let newer = record.as_ref().and_then(|record| record.contents.get(&digest));
            let bytes = newer.map_or_else(|| reader.content(&digest), |bytes| Ok(bytes.to_vec()))?;
            target.create_memory_folder(name)?;
            let file = target.memories_folder().join(name).join(path.trim_start_matches('/'));
            match std::fs::read(&file) {
                Ok(there) if there == bytes => continue,
                Ok(_) => {
                    let file = file.display();
                    return Err(Error::invalid(format!("{file} differs from the store's copy. Move it aside first.")));
                }
                Err(_) => {}
            }
            let folder = file.parent().expect("it is in the memory's folder");
            std::fs::create_dir_all(folder).map_err(|error| cannot("create", folder, &error))?;
            replace_file(&file, &mut &bytes[..])?;
        }
        Ok(())
    }
}
