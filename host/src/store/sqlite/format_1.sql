-- Store format 1, which format_2.sql builds on. docs/store.md says what the formats promise.

CREATE TABLE memories (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;

-- What this project has mounted. A global memory's rows are in the per-user store.
CREATE TABLE mounts (
    name TEXT PRIMARY KEY,
    scope TEXT NOT NULL CHECK (scope IN ('project', 'global')),
    mode TEXT NOT NULL CHECK (mode IN ('rw', 'ro'))
) STRICT;

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    -- Random, so that a cached image cannot mistake another store's revision for this one.
    nonce INTEGER NOT NULL,
    time TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL,
    added INTEGER NOT NULL,
    removed INTEGER NOT NULL
) STRICT;
CREATE INDEX revisions_by_memory ON revisions (memory);

CREATE TABLE snapshots (
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time TEXT NOT NULL,
    PRIMARY KEY (memory, name)
) STRICT;

-- Arity -1 marks the two groups that are not predicates: 'declaration' and 'doc'.
CREATE TABLE predicates (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    arity INTEGER NOT NULL,
    UNIQUE (memory, name, arity)
) STRICT;

-- A predicate's clauses are in the order of their ids.
CREATE TABLE clauses (
    id INTEGER PRIMARY KEY,
    predicate INTEGER NOT NULL REFERENCES predicates,
    born INTEGER NOT NULL,
    -- The CRC-32 of canonical.
    hash INTEGER NOT NULL,
    canonical TEXT NOT NULL,
    -- As written; null for a clause that was made from data.
    text TEXT
) STRICT;
CREATE INDEX clauses_by_predicate ON clauses (predicate);
CREATE INDEX clauses_by_hash ON clauses (hash);

-- `loaded` is the file that `load` was given, and `source` may be one that it includes.
CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    source TEXT,
    assumption TEXT,
    loaded TEXT
) STRICT;
CREATE INDEX origins_by_source ON origins (memory, source, assumption, loaded);

-- A clause holds at revision R when it has a support with added <= R, and removed null or > R.
CREATE TABLE supports (
    clause INTEGER NOT NULL REFERENCES clauses,
    origin INTEGER NOT NULL REFERENCES origins,
    added INTEGER NOT NULL,
    removed INTEGER,
    line INTEGER,
    PRIMARY KEY (clause, origin, added)
) STRICT, WITHOUT ROWID;
CREATE INDEX supports_by_added ON supports (added);
CREATE INDEX supports_by_removed ON supports (removed) WHERE removed IS NOT NULL;
CREATE INDEX open_supports_by_origin ON supports (origin) WHERE removed IS NULL;
