-- Store format 3 in PostgreSQL. The files in ../sqlite say what the tables mean.
-- One writer at a time gives the ids and keeps rows unique, so a text of any length needs no unique index.

CREATE TABLE store (
    format bigint PRIMARY KEY,
    -- Random, and new with every write. Changing it takes the write lock.
    stamp bigint NOT NULL
);
INSERT INTO store VALUES (3, 0);

CREATE TABLE memories (id bigint PRIMARY KEY, name text COLLATE "C" NOT NULL UNIQUE);

CREATE TABLE mounted (name text COLLATE "C" PRIMARY KEY, scope text NOT NULL, mode text NOT NULL);

CREATE TABLE revisions (
    id bigint PRIMARY KEY,
    memory bigint NOT NULL,
    nonce bigint NOT NULL,
    time text NOT NULL,
    action text NOT NULL,
    detail text NOT NULL,
    added bigint NOT NULL,
    removed bigint NOT NULL,
    has_knowledge bigint NOT NULL,
    author text
);
CREATE INDEX ON revisions (memory, id);

CREATE TABLE snapshots (
    rowid bigint PRIMARY KEY,
    memory bigint NOT NULL,
    name text COLLATE "C" NOT NULL,
    revision bigint NOT NULL,
    time text NOT NULL,
    UNIQUE (memory, name)
);

CREATE TABLE predicates (
    id bigint PRIMARY KEY,
    memory bigint NOT NULL,
    name text COLLATE "C" NOT NULL,
    arity bigint NOT NULL
);
CREATE INDEX ON predicates (memory);
CREATE INDEX ON predicates USING hash (name);

CREATE TABLE clauses (
    id bigint PRIMARY KEY,
    predicate bigint NOT NULL,
    born bigint NOT NULL,
    hash bigint NOT NULL,
    died bigint NOT NULL,
    repeats bigint NOT NULL,
    canonical text COLLATE "C" NOT NULL,
    text text COLLATE "C"
);
CREATE INDEX ON clauses (predicate, id);
CREATE INDEX ON clauses (hash, died);

CREATE TABLE origins (
    id bigint PRIMARY KEY,
    memory bigint NOT NULL,
    source text COLLATE "C",
    assumption text COLLATE "C",
    loaded text COLLATE "C"
);
CREATE INDEX ON origins (memory, (source IS NULL));
CREATE INDEX ON origins USING hash (source);

CREATE TABLE supports (
    clause bigint NOT NULL,
    origin bigint NOT NULL,
    added bigint NOT NULL,
    removed bigint,
    line bigint,
    PRIMARY KEY (clause, origin, added)
);
CREATE INDEX ON supports (added);
CREATE INDEX ON supports (removed) WHERE removed IS NOT NULL;
CREATE INDEX ON supports (origin) WHERE removed IS NULL;

CREATE TABLE contents (digest bytea PRIMARY KEY, bytes bytea NOT NULL);
-- The chunks of tables are compressed already.
ALTER TABLE contents ALTER bytes SET STORAGE EXTERNAL;

CREATE TABLE sources (
    id bigint PRIMARY KEY,
    memory bigint NOT NULL,
    added bigint NOT NULL,
    removed bigint,
    position bigint NOT NULL,
    place bigint NOT NULL,
    path text COLLATE "C" NOT NULL,
    anchor text NOT NULL,
    loaded text NOT NULL,
    layout text COLLATE "C"
);
CREATE INDEX ON sources (memory, removed);

CREATE TABLE files (
    memory bigint NOT NULL,
    added bigint NOT NULL,
    removed bigint,
    tree text COLLATE "C" NOT NULL,
    path text COLLATE "C" NOT NULL,
    digest bytea,
    fingerprints bytea,
    stopped text NOT NULL,
    -- Only for logical replication, which needs a key.
    row_key uuid PRIMARY KEY DEFAULT gen_random_uuid()
);
CREATE INDEX ON files (memory, tree, removed);

CREATE TABLE erasures (id bigint PRIMARY KEY, horizon bigint NOT NULL);

CREATE TABLE tokens (
    name text COLLATE "C" PRIMARY KEY,
    digest bytea NOT NULL UNIQUE,
    is_admin bigint NOT NULL,
    time text NOT NULL
);

CREATE TABLE grants (
    name text COLLATE "C" NOT NULL,
    memory text COLLATE "C" NOT NULL,
    access text NOT NULL,
    PRIMARY KEY (name, memory)
);

-- What replicas tell each other for a while: whose turn it is to write, and what a cursor asks. Losing it harms no answer.
CREATE TABLE notes (name text COLLATE "C" PRIMARY KEY, note text NOT NULL, until timestamptz NOT NULL);
CREATE INDEX ON notes (until);
