-- `newest` is `selected`, with only the newest result of each series in each case. A series is a
-- kernel or, where runs are kept apart, a kernel in one run.

CREATE TEMP TABLE newest_ids (id INTEGER PRIMARY KEY, series TEXT NOT NULL);

CREATE TEMP VIEW newest AS
SELECT results.*, series
FROM newest_ids
JOIN results ON result_id = newest_ids.id;
