-- From format 1 to format 2: what changes in its tables. format_2_tables.sql has the new ones.
-- A new store is made by the same steps, so every store of format 2 is alike.

-- The revision that took the clause's last support. It lets a lookup pass over all the earlier
-- copies of a clause that was often forgotten and remembered.
ALTER TABLE clauses ADD COLUMN died INTEGER NOT NULL DEFAULT 9223372036854775807;
UPDATE clauses SET died = (SELECT max(removed) FROM supports WHERE clause = id)
WHERE id IN (SELECT clause FROM supports WHERE removed IS NOT NULL)
AND NOT EXISTS (SELECT 1 FROM supports WHERE clause = id AND removed IS NULL);
DROP INDEX clauses_by_hash;
CREATE INDEX clauses_by_hash ON clauses (hash, died);

-- 1 for a clause that was appended as assertz/1 does. Any other is left out where a source has it.
ALTER TABLE clauses ADD COLUMN repeats INTEGER NOT NULL DEFAULT 0;

-- 0 for the revisions of format 1, which did not record knowledge.pl.
ALTER TABLE revisions ADD COLUMN has_knowledge INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN author TEXT;

-- A server of format 1 that is still running would answer without the sources. Now it fails.
ALTER TABLE mounts RENAME TO mounted;
