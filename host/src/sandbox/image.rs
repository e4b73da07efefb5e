//! The guest's linear memory at rest. Between requests it is the guest's whole state.

use std::io::{self, Read};
use std::sync::Arc;

use super::pages::{self, CHUNK, Pages, Sharing};
use super::{Instance, Reach, Sandbox, cache};
use crate::model::{Error, ErrorKind, Result};

/// Clones and views share the pages, and nothing changes pages that are shared.
#[derive(Clone)]
pub struct Image {
    sandbox: &'static Sandbox,
    pages: Arc<Pages>,
}

impl Image {
    pub fn capture(instance: &Instance) -> Result<Self> {
        let memory = instance.memory();
        let pages = Pages::zeroed(memory.len()).map_err(no_room)?;
        pages.fill(memory).map_err(no_room)?;
        Ok(Self { sandbox: instance.sandbox(), pages: Arc::new(pages) })
    }

    /// A new instance whose changes end with it.
    pub fn view(&self, reach: &Reach) -> Result<Instance> {
        let backing = (self.pages.clone(), Sharing::View);
        Instance::new(self.sandbox, Some(backing), reach)
    }

    pub(super) fn pages(&self) -> &Pages {
        &self.pages
    }

    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.pages) > 1
    }

    pub fn size(&self) -> usize {
        self.pages.length()
    }

    /// Changes the image in place, or a copy of it when it is shared. An error leaves it half
    /// changed, so it is not given back.
    pub fn change<E: From<Error>>(
        mut self,
        reach: &Reach,
        work: impl FnOnce(&mut Instance) -> Result<(), E>,
    ) -> Result<Self, E> {
        if self.is_shared() {
            let copy = Pages::zeroed(self.size()).map_err(no_room)?;
            self.pages.each_used_chunk(|index, chunk| copy.write_chunk(index, chunk)).map_err(no_room)?;
            self.pages = Arc::new(copy);
        }
        let backing = (self.pages.clone(), Sharing::InPlace);
        let mut instance = Instance::new(self.sandbox, Some(backing), reach)?;
        work(&mut instance)?;
        pages::write_back(&self.pages, instance.memory()).map_err(no_room)?;
        Ok(self)
    }

    /// The file is the label's length, the label, the image's size, and then numbered chunks.
    pub fn write_cached(&self, name: &str, label: &str) {
        cache::write(name, |file| {
            file.write_all(&(label.len() as u32).to_le_bytes())?;
            file.write_all(label.as_bytes())?;
            file.write_all(&((self.size() / CHUNK) as u32).to_le_bytes())?;
            self.pages.each_used_chunk(|index, chunk| {
                file.write_all(&(index as u32).to_le_bytes())?;
                file.write_all(chunk)
            })
        });
    }

    /// Unchecked, so that it costs no more than the label is long.
    pub fn cached_label(name: &str) -> Option<String> {
        read_label(&mut cache::open(name)?).ok()
    }

    pub fn read_cached(sandbox: &'static Sandbox, name: &str) -> Option<Self> {
        Self::cached_pages(name).map(|pages| Self::of(sandbox, pages))
    }

    pub(super) fn of(sandbox: &'static Sandbox, pages: Arc<Pages>) -> Self {
        Self { sandbox, pages }
    }

    pub(super) fn cached_pages(name: &str) -> Option<Arc<Pages>> {
        cache::read(name, |file| {
            read_label(file)?;
            let pages = Pages::zeroed(read_number(file)?.saturating_mul(CHUNK))?;
            let mut chunk = vec![0; CHUNK];
            while let Ok(index) = read_number(file) {
                file.read_exact(&mut chunk)?;
                pages.write_chunk(index, &chunk)?;
            }
            Ok(Arc::new(pages))
        })
    }
}

fn read_label(file: &mut dyn Read) -> io::Result<String> {
    let length = read_number(file)?;
    io::read_to_string(file.take(length as u64))
}

fn read_number(file: &mut dyn Read) -> io::Result<usize> {
    let mut bytes = [0; 4];
    file.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes) as usize)
}

fn no_room(error: io::Error) -> Error {
    ErrorKind::MemoryLimit
        .because(format!("This machine has no room for the sandbox's memory: {error}. Nothing was lost."))
}
