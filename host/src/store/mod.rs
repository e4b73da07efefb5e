//! The truth about every memory. All SQL is in the folder of its database.

mod rows;
mod sources;
mod sqlite;
mod values;

pub use rows::{Chunk, ChunkEntry, ForgottenRows, Segment, SegmentWriter};
pub use sources::{Contents, Digest, FileTree, Source, Sources, Stop, StoredFile, Table};
pub use sqlite::{NewRevision, Reader, Store, Writer, beside, frozen, version};
pub use values::{
    ChangedClause, Counts, Edit, Head, Hidden, Mode, Mount, Origin, Repeats, Revision, Scope, Snapshot, StoredClause,
    Support,
};
