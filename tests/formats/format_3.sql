-- format_2_money.sql in format 3. Never change this file: every later release must open it.
PRAGMA application_id = 1215263342;
PRAGMA user_version = 3;
PRAGMA journal_mode = WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE memories (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;
INSERT INTO memories VALUES(1,'default');
INSERT INTO memories VALUES(2,'plain');
CREATE TABLE IF NOT EXISTS "mounted" (
    name TEXT PRIMARY KEY,
    scope TEXT NOT NULL CHECK (scope IN ('project', 'global')),
    mode TEXT NOT NULL CHECK (mode IN ('rw', 'ro'))
) STRICT;
INSERT INTO mounted VALUES('plain','project','rw');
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
INSERT INTO revisions VALUES(1,1,891421611651991206,'2026-12-30T00:39:57Z','load','claim.csv',5,0,1,'ann');
INSERT INTO revisions VALUES(2,1,5034529004506740674,'2026-12-30T00:39:57Z','load','rules.pl',3,0,1,'ann');
INSERT INTO revisions VALUES(3,1,-2968791633459010053,'2026-12-30T00:39:58Z','remember','cap(60000.0). tiny(1.0e-9). fee(10.0).',3,0,1,'ann');
INSERT INTO revisions VALUES(4,1,3868714721087608457,'2026-12-30T00:39:58Z','remember','claim(f, 2.5, ''2026-02-01'').',1,0,1,'ann');
INSERT INTO revisions VALUES(5,1,-4133777700866983957,'2026-12-30T00:39:58Z','load','claim.csv',2,3,1,'ann');
INSERT INTO revisions VALUES(6,2,4763693170241543729,'2026-12-30T00:39:58Z','remember','price(0.1). price(0.2).',2,0,1,'ann');
INSERT INTO revisions VALUES(7,1,-8000626914057590738,'2026-12-30T00:39:58Z','load','part.csv',2,0,1,'ann');
INSERT INTO revisions VALUES(8,1,-9088433279369968217,'2026-12-30T00:39:58Z','forget','claim(g, _, _)',0,1,1,'ann');
CREATE TABLE snapshots (
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time TEXT NOT NULL,
    PRIMARY KEY (memory, name)
) STRICT;
INSERT INTO snapshots VALUES(1,'first',3,'2026-12-30T00:39:58Z');
CREATE TABLE predicates (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    arity INTEGER NOT NULL,
    UNIQUE (memory, name, arity)
) STRICT;
INSERT INTO predicates VALUES(1,1,'claim',3);
INSERT INTO predicates VALUES(2,1,'rate',1);
INSERT INTO predicates VALUES(3,1,'gross',2);
INSERT INTO predicates VALUES(4,1,'within',1);
INSERT INTO predicates VALUES(5,1,'cap',1);
INSERT INTO predicates VALUES(6,1,'tiny',1);
INSERT INTO predicates VALUES(7,1,'fee',1);
INSERT INTO predicates VALUES(8,2,'price',1);
INSERT INTO predicates VALUES(9,1,'part',2);
INSERT INTO predicates VALUES(10,1,'hide',-1);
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
INSERT INTO clauses VALUES(1,5,3,1500239315,'cap(6.0e+04)','cap(60000.0).',9223372036854775807,0);
INSERT INTO clauses VALUES(2,6,3,-1986235443,'tiny(1.0E-09)','tiny(1.0e-9).',9223372036854775807,0);
INSERT INTO clauses VALUES(3,7,3,-1605956956,'fee(10.0)','fee(10.0).',9223372036854775807,0);
INSERT INTO clauses VALUES(4,1,4,627716158,'claim(f,2.5,''2026-02-01'')','claim(f, 2.5, ''2026-02-01'').',9223372036854775807,0);
INSERT INTO clauses VALUES(5,8,6,1374887404,'price(0.1)','price(0.1).',9223372036854775807,0);
INSERT INTO clauses VALUES(6,8,6,2061389359,'price(0.2)','price(0.2).',9223372036854775807,0);
INSERT INTO clauses VALUES(7,10,8,188497140,':-(hide(''/files/default/home/project/claim.csv'',user,claim(g,_,_),infinite))','{"path":"/home/project/claim.csv","count":1,"hashes":[5513543446156770658]}',9223372036854775807,0);
CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    source TEXT,
    assumption TEXT,
    loaded TEXT
) STRICT;
INSERT INTO origins VALUES(1,1,NULL,NULL,NULL);
INSERT INTO origins VALUES(2,2,NULL,NULL,NULL);
INSERT INTO origins VALUES(3,1,NULL,NULL,'claim.csv');
CREATE TABLE supports (
    clause INTEGER NOT NULL REFERENCES clauses,
    origin INTEGER NOT NULL REFERENCES origins,
    added INTEGER NOT NULL,
    removed INTEGER,
    line INTEGER,
    PRIMARY KEY (clause, origin, added)
) STRICT, WITHOUT ROWID;
INSERT INTO supports VALUES(1,1,3,NULL,NULL);
INSERT INTO supports VALUES(2,1,3,NULL,NULL);
INSERT INTO supports VALUES(3,1,3,NULL,NULL);
INSERT INTO supports VALUES(4,1,4,NULL,NULL);
INSERT INTO supports VALUES(5,2,6,NULL,NULL);
INSERT INTO supports VALUES(6,2,6,NULL,NULL);
INSERT INTO supports VALUES(7,3,8,NULL,NULL);
CREATE TABLE contents (
    digest BLOB PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;
INSERT INTO contents VALUES(X'49f248c7f2d7be3cc2ecf5a0097a7393962f4b82a2abc3fc771f2eda1e9c4e44',X'7261746528302e32292e0a67726f737328432c204729203a2d20636c61696d7b69643a20432c206e65743a204e7d2c206e756d626572284e292c20726174652852292c2047206973204e202b204e202a20522e0a77697468696e284329203a2d2067726f737328432c2047292c2047203d3c2033362e31322e0a');
INSERT INTO contents VALUES(X'bc97fed306fc7ecabd7bb11857d5d6897be893f174ae2c7831b3cabc0167fc98',X'03000000e5e3ab55d2ff5b003ecd2300');
INSERT INTO contents VALUES(X'76dcd8b1958e212aac8ed91e7946764c9d669cac68cf626ac86bea93ba1f8a77',X'e8c0874b05efbd7660b1d4d15332c7b67f6f85e821baedf504dec58ec64314dd0200000002000000');
INSERT INTO contents VALUES(X'e8c0874b05efbd7660b1d4d15332c7b67f6f85e821baedf504dec58ec64314dd',X'0300000027000000420000005700000028b52ffd241ad100000201000000000000000002000000000101000000020000006162849cdd1d28b52ffd241275000040ff0101002100000601001b20021031561a28b52ffd240e45000010000001001cc002a15ff2f7');
INSERT INTO contents VALUES(X'b5fbef5cce1eb2c21f91ea39708148e2fc657bba0159142f363bea965505af7b',X'040000003300000064000000b1000000c600000028b52ffd242c350100f0020100050000000001020304010000000200000003000000046162636465020078e69681219f29b11628b52ffd2424210100ff020000000000000000010000004141414102010002002d0164000000030000004e2f419bf4745828b52ffd244f05020034030201000500000000010203040a0000000a000000140000001e00000028000000323032362d30332d3330342d3031312d3035360400a01030c85bc6cbc010a67d92fa28b52ffd240e45000010000001001cc002a15ff2f7');
INSERT INTO contents VALUES(X'571a53793b9736e1d7ac777b52acecfa98dd502630c0d57b831af1ce0c101501',X'b5fbef5cce1eb2c21f91ea39708148e2fc657bba0159142f363bea965505af7b0500000002000000');
INSERT INTO contents VALUES(X'd82a1091bb23cf3bad7cfd98d0a43386f492c0215ce22a713489895192ce5cba',X'04000000330000005000000095000000aa00000028b52ffd24263101000201000000000000000004000000000102030100000002000000030000000400000061626367c3a5b6ad28b52ffd24168500005042020a000f00b80bb20201001c20022104134d28b52ffd2440c50100d40202010004000000000102030a0000000a000000140000001e000000323032362d30332d3330342d3031312d303503006010b58c978121507226e428b52ffd240e45000010000001001cc002a15ff2f7');
INSERT INTO contents VALUES(X'0ba3dd077b6476fb65cf24a6546213a88df4025b3d8cdd65fefc2abbc4695685',X'd82a1091bb23cf3bad7cfd98d0a43386f492c0215ce22a713489895192ce5cba0400000002000000');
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
INSERT INTO sources VALUES(1,1,1,5,0,0,'/home/project/claim.csv','/home/project','claim.csv','{"predicate":"claim","doc":"claim(id, net, due)","part":null,"header":null,"columns":[{"name":"id","heading":"id","kind":"text","spelling":null,"is_stated":false},{"name":"net","heading":"net","kind":"decimal","spelling":"point","is_stated":false},{"name":"due","heading":"due","kind":"date","spelling":null,"is_stated":false}],"rows":5,"chunks":"571a53793b9736e1d7ac777b52acecfa98dd502630c0d57b831af1ce0c101501"}');
INSERT INTO sources VALUES(2,1,2,NULL,1,0,'/home/project/rules.pl','/home/project','rules.pl',NULL);
INSERT INTO sources VALUES(3,1,5,NULL,0,0,'/home/project/claim.csv','/home/project','claim.csv','{"predicate":"claim","doc":"claim(id, net, due)","part":null,"header":null,"columns":[{"name":"id","heading":"id","kind":"text","spelling":null,"is_stated":false},{"name":"net","heading":"net","kind":"decimal","spelling":"point","is_stated":false},{"name":"due","heading":"due","kind":"date","spelling":null,"is_stated":false}],"rows":4,"chunks":"0ba3dd077b6476fb65cf24a6546213a88df4025b3d8cdd65fefc2abbc4695685"}');
INSERT INTO sources VALUES(4,1,7,NULL,2,6,'/home/project/part.csv','/home/project','part.csv','{"predicate":"part","doc":"part(id, mass)","part":null,"header":null,"columns":[{"name":"id","heading":"id","kind":"text","spelling":null,"is_stated":false},{"name":"mass","heading":"mass","kind":"number","spelling":"point","is_stated":true}],"rows":2,"chunks":"76dcd8b1958e212aac8ed91e7946764c9d669cac68cf626ac86bea93ba1f8a77"}');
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
INSERT INTO files VALUES(1,'loaded','/home/project/rules.pl',2,NULL,X'49f248c7f2d7be3cc2ecf5a0097a7393962f4b82a2abc3fc771f2eda1e9c4e44',X'bc97fed306fc7ecabd7bb11857d5d6897be893f174ae2c7831b3cabc0167fc98','[]');
CREATE TABLE erasures (
    id INTEGER PRIMARY KEY,
    -- Of the revisions before this one, only those that snapshots named are left. 0 for a purge.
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
