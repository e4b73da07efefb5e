-- A store of format 2, after the writes of format_1_files.sql. Never change this file: every later release must open it.
PRAGMA application_id = 1215263342;
PRAGMA user_version = 2;
PRAGMA journal_mode = WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE memories (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;
INSERT INTO memories VALUES(1,'default');
INSERT INTO memories VALUES(2,'team');
CREATE TABLE IF NOT EXISTS "mounted" (
    name TEXT PRIMARY KEY,
    scope TEXT NOT NULL CHECK (scope IN ('project', 'global')),
    mode TEXT NOT NULL CHECK (mode IN ('rw', 'ro'))
) STRICT;
INSERT INTO mounted VALUES('team','project','rw');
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
, has_knowledge INTEGER NOT NULL DEFAULT 0, author TEXT) STRICT;
INSERT INTO revisions VALUES(1,1,-583298688809304112,'2026-12-26T11:17:29Z','remember','n(0).',1,0,1,NULL);
INSERT INTO revisions VALUES(2,1,72257758562356395,'2026-12-26T11:17:29Z','load','main.pl',4,0,1,NULL);
INSERT INTO revisions VALUES(3,1,-2517998428124375975,'2026-12-26T11:17:30Z','load','sale.csv',2,0,1,NULL);
INSERT INTO revisions VALUES(4,1,1003619883678927341,'2026-12-26T11:17:30Z','remember','n(9).',1,0,1,NULL);
INSERT INTO revisions VALUES(5,1,-9119640419010320961,'2026-12-26T11:17:30Z','forget','m(2)',0,1,1,NULL);
INSERT INTO revisions VALUES(6,1,-2003684342062639379,'2026-12-26T11:17:30Z','load','main.pl',1,0,1,NULL);
INSERT INTO revisions VALUES(7,2,894167687918979835,'2026-12-26T11:17:30Z','remember','n(7).',1,0,1,NULL);
INSERT INTO revisions VALUES(8,1,-3234112649763981341,'2026-12-26T11:17:30Z','remember','n(X) :- team:n(X).',1,0,1,NULL);
INSERT INTO revisions VALUES(9,1,7422542781772498250,'2026-12-26T11:17:30Z','forget','source sale.csv',0,2,1,NULL);
INSERT INTO revisions VALUES(10,1,-1972030792591941243,'2026-12-26T11:17:30Z','restore','to 4',3,2,1,NULL);
INSERT INTO revisions VALUES(11,1,4456744189962588927,'2026-12-26T11:17:30Z','remember','n(8).',1,1,1,NULL);
CREATE TABLE snapshots (
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time TEXT NOT NULL,
    PRIMARY KEY (memory, name)
) STRICT;
INSERT INTO snapshots VALUES(1,'middle',5,'2026-12-26T11:17:30Z');
CREATE TABLE predicates (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    arity INTEGER NOT NULL,
    UNIQUE (memory, name, arity)
) STRICT;
INSERT INTO predicates VALUES(1,1,'n',1);
INSERT INTO predicates VALUES(2,1,'m',1);
INSERT INTO predicates VALUES(3,1,'sale',2);
INSERT INTO predicates VALUES(4,1,'hide',-1);
INSERT INTO predicates VALUES(5,2,'n',1);
CREATE TABLE clauses (
    id INTEGER PRIMARY KEY,
    predicate INTEGER NOT NULL REFERENCES predicates,
    born INTEGER NOT NULL,
    -- The CRC-32 of canonical.
    hash INTEGER NOT NULL,
    canonical TEXT NOT NULL,
    -- As written; null for a clause that was made from data.
    text TEXT
, died INTEGER NOT NULL DEFAULT 9223372036854775807, repeats INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO clauses VALUES(1,1,1,1360520939,'n(0)','n(0).',11,0);
INSERT INTO clauses VALUES(2,1,4,-2133500510,'n(9)','n(9).',9223372036854775807,0);
INSERT INTO clauses VALUES(3,4,5,-1100405907,':-(hide(''/files/default/home/project/part.pl'',user,m(2),infinite))','[-857133754]',6,0);
INSERT INTO clauses VALUES(4,5,7,508981292,'n(7)','n(7).',9223372036854775807,0);
INSERT INTO clauses VALUES(5,1,8,-205966559,':-(n(A),:(team,n(A)))','n(X) :- team:n(X).',10,0);
INSERT INTO clauses VALUES(6,1,11,-1714524957,'n(8)','n(8).',9223372036854775807,0);
CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    source TEXT,
    assumption TEXT,
    loaded TEXT
) STRICT;
INSERT INTO origins VALUES(1,1,'notes',NULL,NULL);
INSERT INTO origins VALUES(2,1,NULL,'guess',NULL);
INSERT INTO origins VALUES(3,1,NULL,NULL,'part.pl');
INSERT INTO origins VALUES(4,2,NULL,NULL,NULL);
INSERT INTO origins VALUES(5,1,NULL,NULL,NULL);
CREATE TABLE supports (
    clause INTEGER NOT NULL REFERENCES clauses,
    origin INTEGER NOT NULL REFERENCES origins,
    added INTEGER NOT NULL,
    removed INTEGER,
    line INTEGER,
    PRIMARY KEY (clause, origin, added)
) STRICT, WITHOUT ROWID;
INSERT INTO supports VALUES(1,1,1,11,NULL);
INSERT INTO supports VALUES(2,2,4,NULL,NULL);
INSERT INTO supports VALUES(3,3,5,6,NULL);
INSERT INTO supports VALUES(4,4,7,NULL,NULL);
INSERT INTO supports VALUES(5,5,8,10,NULL);
INSERT INTO supports VALUES(6,5,11,NULL,NULL);
CREATE TABLE contents (
    digest BLOB PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;
INSERT INTO contents VALUES(X'71dc75bb207b99f13f065cc04a1fe45d5b0e3e1fbf48610e66516e8592142ff8',X'3a2d20696e636c7564652870617274292e0a6e2831292e0a6e285829203a2d206d2858292e0a');
INSERT INTO contents VALUES(X'b7c208355aa802486c68c73bae6ab8cb8be33071537c443211992fb2a422c6a4',X'02000000d50b4f7c1226a300');
INSERT INTO contents VALUES(X'2561c3b7deeef31667e057e330cfce15055be83141090900fe58afde12a6056d',X'6d2832292e206d2833292e0a');
INSERT INTO contents VALUES(X'e795459ca97302eceeff2386f6ef334141e5ef011d2c7d2b5975fca3d24632c9',X'02000000462de9ccf0aff95a');
INSERT INTO contents VALUES(X'fb0e484ce3c8db9bea79a4d1ebbd55ebf8f9b33cbb51025298d8e1b07e7e3d83',X'03000000220000003d0000005200000028b52ffd2415a900000200000000000000000001000000030000007465619edf1fbf28b52ffd240e71000000000200000000000000000000003b65fea928b52ffd240e45000010000001001cc002a15ff2f7');
INSERT INTO contents VALUES(X'5c8c70a0c86b9055af78e2abaeaccdacfad3805bd9b6444ce27e9afb42c20591',X'fb0e484ce3c8db9bea79a4d1ebbd55ebf8f9b33cbb51025298d8e1b07e7e3d830200000002000000');
INSERT INTO contents VALUES(X'c1cfefa3650238cf70e91972678b3b0de77c588e1499bc2590f8a369a89342fa',X'6d2833292e206d2834292e0a');
INSERT INTO contents VALUES(X'2b9b7f7140b26d958a40b9dddcb4119ed2cae5c158f461d258030b2bfccb3e89',X'02000000f0aff95a869a9f0f');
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
INSERT INTO sources VALUES(1,1,2,NULL,0,1,'/home/project/main.pl','/home/project','main.pl',NULL);
INSERT INTO sources VALUES(2,1,3,9,1,1,'/home/project/sale.csv','/home/project','sale.csv','{"predicate":"sale","doc":"sale(item, price)","part":null,"header":null,"columns":[{"name":"item","heading":"item","kind":"text","spelling":null,"is_stated":false},{"name":"price","heading":"price","kind":"integer","spelling":null,"is_stated":false}],"rows":2,"chunks":"5c8c70a0c86b9055af78e2abaeaccdacfad3805bd9b6444ce27e9afb42c20591"}');
INSERT INTO sources VALUES(3,1,10,NULL,1,1,'/home/project/sale.csv','/home/project','sale.csv','{"predicate":"sale","doc":"sale(item, price)","part":null,"header":null,"columns":[{"name":"item","heading":"item","kind":"text","spelling":null,"is_stated":false},{"name":"price","heading":"price","kind":"integer","spelling":null,"is_stated":false}],"rows":2,"chunks":"5c8c70a0c86b9055af78e2abaeaccdacfad3805bd9b6444ce27e9afb42c20591"}');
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
INSERT INTO files VALUES(1,'loaded','/home',2,NULL,NULL,NULL,'[]');
INSERT INTO files VALUES(1,'loaded','/home/project',2,NULL,NULL,NULL,'[]');
INSERT INTO files VALUES(1,'loaded','/home/project/main.pl',2,NULL,X'71dc75bb207b99f13f065cc04a1fe45d5b0e3e1fbf48610e66516e8592142ff8',X'b7c208355aa802486c68c73bae6ab8cb8be33071537c443211992fb2a422c6a4','[]');
INSERT INTO files VALUES(1,'loaded','/home/project/part.pl',2,6,X'2561c3b7deeef31667e057e330cfce15055be83141090900fe58afde12a6056d',X'e795459ca97302eceeff2386f6ef334141e5ef011d2c7d2b5975fca3d24632c9','[]');
INSERT INTO files VALUES(1,'loaded','/home/project/part.pl',6,10,X'c1cfefa3650238cf70e91972678b3b0de77c588e1499bc2590f8a369a89342fa',X'2b9b7f7140b26d958a40b9dddcb4119ed2cae5c158f461d258030b2bfccb3e89','[]');
INSERT INTO files VALUES(1,'loaded','/home/project/part.pl',10,NULL,X'2561c3b7deeef31667e057e330cfce15055be83141090900fe58afde12a6056d',X'e795459ca97302eceeff2386f6ef334141e5ef011d2c7d2b5975fca3d24632c9','[]');
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY,
    horizon INTEGER NOT NULL
) STRICT;
CREATE TABLE tokens (
    name TEXT PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    is_admin INTEGER NOT NULL,
    time TEXT NOT NULL
) STRICT;
CREATE TABLE grants (
    name TEXT NOT NULL,
    memory TEXT NOT NULL,
    access TEXT NOT NULL CHECK (access IN ('none', 'read', 'write')),
    PRIMARY KEY (name, memory)
) STRICT;
CREATE INDEX revisions_by_memory ON revisions (memory);
CREATE INDEX clauses_by_predicate ON clauses (predicate);
CREATE INDEX origins_by_source ON origins (memory, source, assumption, loaded);
CREATE INDEX supports_by_added ON supports (added);
CREATE INDEX supports_by_removed ON supports (removed) WHERE removed IS NOT NULL;
CREATE INDEX open_supports_by_origin ON supports (origin) WHERE removed IS NULL;
CREATE INDEX clauses_by_hash ON clauses (hash, died);
CREATE INDEX sources_by_memory ON sources (memory, removed);
CREATE INDEX files_by_memory ON files (memory, tree, removed);
CREATE INDEX open_files_by_path ON files (memory, tree, path) WHERE removed IS NULL;
COMMIT;
