//! The truth about every memory. `sql` has the statements, and each database has a folder for what is its own.

mod erasure;
mod postgres;
mod rights;
mod rows;
mod sources;
mod sql;
mod sqlite;
mod values;

use std::sync::Arc;

pub use erasure::{ERASED, Erasure, Erasures, FileVersion, Labelled};
pub use postgres::{Address, Lease, Postgres, cryptography};
pub use rights::{Access, Grant, Token};
pub use rows::{Chunk, ChunkEntry, ChunkWriter, ForgottenRows, Segment, SegmentWriter};
pub use sources::{Contents, Digest, FileTree, Source, Sources, Stop, StoredFile, Table};
pub use sql::{NewRevision, Reader, Writer};
pub use sqlite::{SearchIndex, Sqlite, beside, best_first, frozen, version};
pub use values::{
    Arrangement, Basis, ChangedClause, Counts, Edit, Entry, Head, Hidden, Mode, Mount, Origin, Overview, Provenance,
    Repeats, Revision, Scope, Snapshot, Standing, Support,
};

use crate::model::{ErrorKind, Result};

const FORMAT: i64 = 3;

pub enum Store {
    Sqlite(Box<Sqlite>),
    Postgres(Arc<Postgres>),
}

impl Store {
    /// One transaction.
    pub fn read<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        match self {
            Self::Sqlite(store) => store.read(work),
            Self::Postgres(store) => store.read(work),
        }
    }

    /// One transaction. When this returns `Ok`, it is on disk; otherwise none of it is, unless the error says
    /// that it is in doubt.
    pub fn write<T>(&self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        match self {
            Self::Sqlite(store) => store.write(work),
            Self::Postgres(store) => store.write(work),
        }
    }

    pub fn overview(&self) -> Result<Arc<Overview>> {
        match self {
            Self::Sqlite(store) => store.read(|reader| reader.overview().map(Arc::new)),
            Self::Postgres(store) => store.overview(),
        }
    }

    /// Writes the tables anew, so that they have no byte of what was deleted.
    pub fn scrub(&self) -> Result<()> {
        let scrubbed = match self {
            Self::Sqlite(store) => store.scrub(),
            Self::Postgres(store) => store.scrub(),
        };
        scrubbed.map_err(|why| {
            ErrorKind::Storage.because(format!(
                "No call can reach what was erased, but the store's file still has its bytes: {why}. Run the command again."
            ))
        })
    }
}

fn newer_format(format: i64) -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!("has store format {format}, which is newer than format {FORMAT} of Hornbox {version}. Upgrade Hornbox")
}
