//! The truth about every memory. All SQL is in the folder of its database.

mod sources;
mod sqlite;
mod values;

pub use sources::{Contents, Digest, FileTree, Source, Sources, Stop, StoredFile, Table};
pub use sqlite::{NewRevision, Reader, Store, Writer, version};
pub use values::{
    ChangedClause, Counts, Edit, Head, Mode, Mount, Origin, Repeats, Revision, Scope, Snapshot, StoredClause, Support,
};
