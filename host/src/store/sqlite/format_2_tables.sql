-- The tables that format 2 adds. A row with `added` and `removed` holds at revision R when
-- added <= R, and removed is null or > R.

-- Bytes, under their SHA-256. Versions and memories share them.
CREATE TABLE contents (
    digest BLOB PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;

-- The files and tables that `load` was given, in the order of `position`.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER,
    position INTEGER NOT NULL,
    -- The source comes after the memory's clauses up to this id, and before the others.
    place INTEGER NOT NULL,
    -- Absolute, with / between names. Labels leave out `anchor`, the project's folder at the first load.
    path TEXT NOT NULL,
    anchor TEXT NOT NULL,
    -- The file, folder or glob that `load` was given.
    loaded TEXT NOT NULL,
    -- Null for a Prolog file. For a table, JSON: its predicate, its columns, and the digest of its list of chunks.
    layout TEXT
) STRICT;
CREATE INDEX sources_by_memory ON sources (memory, removed);

-- All that loading the sources looked at ('loaded'), and the memory's own folder ('knowledge').
CREATE TABLE files (
    memory INTEGER NOT NULL,
    tree TEXT NOT NULL CHECK (tree IN ('loaded', 'knowledge')),
    path TEXT NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER,
    -- Null for a folder.
    digest BLOB,
    -- Null for a file that was not loaded as Prolog.
    fingerprints BLOB,
    -- JSON: the directives that met a limit, and are skipped.
    stopped TEXT NOT NULL
) STRICT;
CREATE INDEX files_by_memory ON files (memory, tree, removed);
CREATE INDEX open_files_by_path ON files (memory, tree, path) WHERE removed IS NULL;

-- A row for each purge and each compaction, by which a running server learns that it holds what is gone.
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY,
    -- Of the revisions before this one, only those that snapshots named are left. 0 for a purge.
    horizon INTEGER NOT NULL
) STRICT;

-- Who may call over HTTP. `digest` is the SHA-256 of the secret.
CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    is_admin INTEGER NOT NULL,
    time TEXT NOT NULL
) STRICT;

-- `memory` may be *, for every memory that has no row of its own.
CREATE TABLE grants (
    name TEXT NOT NULL,
    memory TEXT NOT NULL,
    access TEXT NOT NULL CHECK (access IN ('none', 'read', 'write')),
    PRIMARY KEY (name, memory)
) STRICT;
