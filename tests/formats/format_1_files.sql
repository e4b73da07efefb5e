-- A store of format 1, with loaded files and two memories. Never change this file: every later release must open it.
PRAGMA application_id = 1215263342;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE memories (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
) STRICT;
INSERT INTO memories VALUES(1,'default');
INSERT INTO memories VALUES(2,'team');
CREATE TABLE mounts (
    name TEXT PRIMARY KEY,
    scope TEXT NOT NULL CHECK (scope IN ('project', 'global')),
    mode TEXT NOT NULL CHECK (mode IN ('rw', 'ro'))
) STRICT;
INSERT INTO mounts VALUES('team','project','rw');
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
INSERT INTO revisions VALUES(1,1,1044997018942185121,'2026-12-26T11:17:28Z','remember','n(0).',1,0);
INSERT INTO revisions VALUES(2,1,-8514661683401506117,'2026-12-26T11:17:28Z','load','main.pl',4,0);
INSERT INTO revisions VALUES(3,1,-5630217184367542545,'2026-12-26T11:17:28Z','load','sale.csv',2,0);
INSERT INTO revisions VALUES(4,1,456234336368567822,'2026-12-26T11:17:28Z','remember','n(9).',1,0);
INSERT INTO revisions VALUES(5,1,-5587345362813575164,'2026-12-26T11:17:29Z','forget','m(2)',0,1);
INSERT INTO revisions VALUES(6,1,4586016412291915399,'2026-12-26T11:17:29Z','load','main.pl',1,0);
INSERT INTO revisions VALUES(7,2,-3724609553854382467,'2026-12-26T11:17:29Z','remember','n(7).',1,0);
INSERT INTO revisions VALUES(8,1,-8555492270329773111,'2026-12-26T11:17:29Z','remember','n(X) :- team:n(X).',1,0);
INSERT INTO revisions VALUES(9,1,-3237877786607090744,'2026-12-26T11:17:29Z','forget','source sale.csv',0,2);
INSERT INTO revisions VALUES(10,1,-6648469663713131287,'2026-12-26T11:17:29Z','restore','to 4',3,2);
INSERT INTO revisions VALUES(11,1,1323746716165848931,'2026-12-26T11:17:29Z','remember','n(8).',1,1);
CREATE TABLE snapshots (
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time TEXT NOT NULL,
    PRIMARY KEY (memory, name)
) STRICT;
INSERT INTO snapshots VALUES(1,'middle',5,'2026-12-26T11:17:29Z');
CREATE TABLE predicates (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    name TEXT NOT NULL,
    arity INTEGER NOT NULL,
    UNIQUE (memory, name, arity)
) STRICT;
INSERT INTO predicates VALUES(1,1,'n',1);
INSERT INTO predicates VALUES(2,1,'m',1);
INSERT INTO predicates VALUES(3,1,'doc',-1);
INSERT INTO predicates VALUES(4,1,'sale',2);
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
) STRICT;
INSERT INTO clauses VALUES(1,1,1,1360520939,'n(0)','n(0).');
INSERT INTO clauses VALUES(2,2,2,1905535879,'m(2)','m(2).');
INSERT INTO clauses VALUES(3,2,2,1754208966,'m(3)','m(3).');
INSERT INTO clauses VALUES(4,1,2,1208801194,'n(1)','n(1).');
INSERT INTO clauses VALUES(5,1,2,-1033846181,':-(n(A),m(A))','n(X) :- m(X).');
INSERT INTO clauses VALUES(6,3,3,-516962006,':-(doc(/(sale,2),"sale(item, price)"))',NULL);
INSERT INTO clauses VALUES(7,4,3,805443025,'sale(tea,2)',NULL);
INSERT INTO clauses VALUES(8,4,3,805443025,'sale(tea,2)',NULL);
INSERT INTO clauses VALUES(9,1,4,-2133500510,'n(9)','n(9).');
INSERT INTO clauses VALUES(10,2,6,667847681,'m(4)','m(4).');
INSERT INTO clauses VALUES(11,5,7,508981292,'n(7)','n(7).');
INSERT INTO clauses VALUES(12,1,8,-205966559,':-(n(A),:(team,n(A)))','n(X) :- team:n(X).');
INSERT INTO clauses VALUES(13,1,11,-1714524957,'n(8)','n(8).');
CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    memory INTEGER NOT NULL REFERENCES memories,
    source TEXT,
    assumption TEXT,
    loaded TEXT
) STRICT;
INSERT INTO origins VALUES(1,1,'notes',NULL,NULL);
INSERT INTO origins VALUES(2,1,'part.pl',NULL,'main.pl');
INSERT INTO origins VALUES(3,1,'main.pl',NULL,'main.pl');
INSERT INTO origins VALUES(4,1,'sale.csv',NULL,'sale.csv');
INSERT INTO origins VALUES(5,1,NULL,'guess',NULL);
INSERT INTO origins VALUES(6,2,NULL,NULL,NULL);
INSERT INTO origins VALUES(7,1,NULL,NULL,NULL);
CREATE TABLE supports (
    clause INTEGER NOT NULL REFERENCES clauses,
    origin INTEGER NOT NULL REFERENCES origins,
    added INTEGER NOT NULL,
    removed INTEGER,
    line INTEGER,
    PRIMARY KEY (clause, origin, added)
) STRICT, WITHOUT ROWID;
INSERT INTO supports VALUES(1,1,1,11,NULL);
INSERT INTO supports VALUES(2,2,2,5,1);
INSERT INTO supports VALUES(2,2,10,NULL,1);
INSERT INTO supports VALUES(3,2,2,NULL,1);
INSERT INTO supports VALUES(4,3,2,NULL,2);
INSERT INTO supports VALUES(5,3,2,NULL,3);
INSERT INTO supports VALUES(6,4,3,9,2);
INSERT INTO supports VALUES(6,4,10,NULL,2);
INSERT INTO supports VALUES(7,4,3,9,2);
INSERT INTO supports VALUES(7,4,10,NULL,2);
INSERT INTO supports VALUES(8,4,3,9,3);
INSERT INTO supports VALUES(8,4,10,NULL,3);
INSERT INTO supports VALUES(9,5,4,NULL,NULL);
INSERT INTO supports VALUES(10,2,6,10,1);
INSERT INTO supports VALUES(11,6,7,NULL,NULL);
INSERT INTO supports VALUES(12,7,8,10,NULL);
INSERT INTO supports VALUES(13,7,11,NULL,NULL);
CREATE INDEX revisions_by_memory ON revisions (memory);
CREATE INDEX clauses_by_predicate ON clauses (predicate);
CREATE INDEX clauses_by_hash ON clauses (hash);
CREATE INDEX origins_by_source ON origins (memory, source, assumption, loaded);
CREATE INDEX supports_by_added ON supports (added);
CREATE INDEX supports_by_removed ON supports (removed) WHERE removed IS NOT NULL;
CREATE INDEX open_supports_by_origin ON supports (origin) WHERE removed IS NULL;
COMMIT;
