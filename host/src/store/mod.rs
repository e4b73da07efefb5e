//! The truth about every memory. All SQL is in the folder of its database.

mod erasure;
mod rows;
mod sources;
mod sqlite;
mod values;

pub use erasure::{Erasure, Erasures, FileVersion, Labelled};
pub use rows::{Chunk, ChunkEntry, ChunkWriter, ForgottenRows, Segment, SegmentWriter};
pub use sources::{Contents, Digest, FileTree, Source, Sources, Stop, StoredFile, Table};
pub use sqlite::{NewRevision, Reader, SearchIndex, Store, Writer, beside, best_first, frozen, version};
pub use values::{
    Arrangement, Basis, ChangedClause, Counts, Edit, Entry, Head, Hidden, Mode, Mount, Origin, Repeats, Revision,
    Scope, Snapshot, StoredClause, Support,
};
