-- `selected` is `results`, narrowed to the runs and the axis values that the user asked for.

CREATE TEMP TABLE wanted_runs (id INTEGER PRIMARY KEY);
CREATE TEMP TABLE wanted (axis TEXT NOT NULL, value);

CREATE TEMP VIEW case_axes AS
SELECT id, 'op' AS axis, op AS value FROM cases
UNION ALL SELECT id, 'dtype', dtype FROM cases
UNION ALL SELECT id, 'rows', rows FROM cases
UNION ALL SELECT id, 'n', n FROM cases
UNION ALL SELECT id, 'inner', "inner" FROM cases
UNION ALL SELECT id, 'k', k FROM cases
UNION ALL SELECT id, 'direction', direction FROM cases
UNION ALL SELECT id, 'dist', dist FROM cases
UNION ALL SELECT id, 'input', input FROM cases
UNION ALL SELECT id, 'segments', ifnull(segments, 'none') FROM cases
UNION ALL SELECT id, 'sorted', iif(sorted, 'true', 'false') FROM cases
UNION ALL SELECT id, 'index', 'i' || (8 * index_bytes) FROM cases
UNION ALL SELECT id, 'payload', '' || payload_bytes FROM cases
UNION ALL SELECT id, 'threads', threads FROM cases;

CREATE TEMP VIEW unwanted_cases AS
SELECT id
FROM case_axes
WHERE EXISTS (SELECT 1 FROM wanted)
    AND axis IN (SELECT axis FROM wanted)
    AND NOT ifnull((axis, value) IN (SELECT axis, value FROM wanted), FALSE);

CREATE TEMP VIEW selected AS
SELECT *
FROM results
WHERE run_id IN wanted_runs
    AND case_id NOT IN unwanted_cases
    AND (NOT EXISTS (SELECT 1 FROM wanted WHERE axis = 'kernel') OR kernel IN (
        SELECT name FROM kernels, wanted
        WHERE axis = 'kernel' AND kernel_matches(value, name, peer)))
    AND (NOT EXISTS (SELECT 1 FROM wanted WHERE axis = 'device') OR device IN (
        SELECT name FROM devices, wanted WHERE axis = 'device' AND instr(lower(name), lower(value))));
