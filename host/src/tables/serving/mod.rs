//! Serving the rows of stored tables to the guest. `prolog/memory/tables` is the other side.

mod comparing;
mod index;
mod open;
mod scan;
mod session;

use std::sync::Arc;

use bytes::Bytes;
pub use comparing::{TextKind, text_kind};
pub use open::OpenTable;
use parking_lot::Mutex;
pub use session::Session;

use crate::model::Result;
use crate::store::{Contents, Digest, Source};

/// Past either, the tables that were used longest ago lose what was unpacked of them.
const MOST_OPEN: usize = 1024;
const MOST_UNPACKED: usize = 4 << 30;

type ReadContent = Box<dyn Fn(&Digest) -> Result<Bytes> + Send + Sync>;

/// The bytes of tables: those of the stores, and those that writes are trying out.
struct Shelves {
    stored: ReadContent,
    drafts: Mutex<Vec<Arc<Contents>>>,
}

impl Shelves {
    fn content(&self, digest: &Digest) -> Result<Bytes> {
        let drafted = self.drafts.lock().iter().find_map(|contents| contents.get(digest));
        drafted.map_or_else(|| (self.stored)(digest), Ok)
    }
}

/// All the tables of a process. One is named by the digest of its list of chunks, so it never changes.
pub struct Library {
    shelves: Arc<Shelves>,
    /// Least recently used first.
    open: Mutex<Vec<Arc<OpenTable>>>,
}

impl Library {
    pub fn new(stored: impl Fn(&Digest) -> Result<Bytes> + Send + Sync + 'static) -> Self {
        Self {
            shelves: Arc::new(Shelves { stored: Box::new(stored), drafts: Mutex::default() }),
            open: Mutex::default(),
        }
    }

    /// During `work`, the tables among `contents` can be served too.
    pub fn with_draft<T>(&self, contents: Contents, work: impl FnOnce() -> T) -> T {
        let contents = Arc::new(contents);
        self.shelves.drafts.lock().push(contents.clone());
        let outcome = work();
        self.shelves.drafts.lock().retain(|other| !Arc::ptr_eq(other, &contents));
        outcome
    }

    pub fn content(&self, digest: &Digest) -> Result<Bytes> {
        self.shelves.content(digest)
    }

    pub fn close_all(&self) {
        self.open.lock().clear();
    }

    /// It serves the tables among these sources and those of drafts, whatever else the guest names.
    pub fn session<'a>(self: &Arc<Self>, sources: impl IntoIterator<Item = &'a Source>) -> Session {
        Session::of(
            self.clone(),
            sources.into_iter().filter_map(|source| Some(source.table.as_ref()?.chunks)).collect(),
        )
    }

    fn is_drafted(&self, list: &Digest) -> bool {
        self.shelves.drafts.lock().iter().any(|contents| contents.get(list).is_some())
    }

    /// One that is not `kept` is read once from start to end.
    fn open(&self, list: Digest, as_floats: Vec<bool>, is_kept: bool) -> Result<Arc<OpenTable>> {
        if !is_kept {
            return OpenTable::of(self.shelves.clone(), list, as_floats, usize::MAX).map(Arc::new);
        }
        let mut open = self.open.lock();
        let known = open.extract_if(.., |table| table.list == list && table.as_floats == as_floats).next();
        let table = known.map_or_else(|| OpenTable::of(self.shelves.clone(), list, as_floats, 0).map(Arc::new), Ok)?;
        while open.len() >= MOST_OPEN || open.iter().map(|table| table.unpacked()).sum::<usize>() > MOST_UNPACKED {
            open.remove(0);
        }
        open.push(table.clone());
        Ok(table)
    }
}
