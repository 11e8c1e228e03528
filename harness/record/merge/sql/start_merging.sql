CREATE TEMP TABLE merged_runs (id INTEGER PRIMARY KEY);

-- The id in the output of each row of the input in hand. A result that the output already has with
-- other figures has none.
CREATE TEMP TABLE new_ids (owner TEXT, old INTEGER, new INTEGER NOT NULL, PRIMARY KEY (owner, old))
WITHOUT ROWID;
