-- Lets one connection read a store of format 1 as format 2, so that only a write ever migrates it.
CREATE TEMP VIEW clauses AS SELECT *, 9223372036854775807 AS died, 0 AS repeats FROM main.clauses;
CREATE TEMP VIEW revisions AS SELECT *, 0 AS has_knowledge, NULL AS author FROM main.revisions;
CREATE TEMP VIEW mounted AS SELECT * FROM main.mounts;
