-- `selected` is `results`, narrowed to the runs and the axis values that the user asked for.

CREATE TEMP TABLE wanted_runs (id INTEGER PRIMARY KEY);
CREATE TEMP TABLE wanted (axis TEXT NOT NULL, value);
-- What a case's NULL stands for on the axes that a filter names, as its n does for `stride`.
CREATE TEMP TABLE implied (case_id INTEGER, axis TEXT, value, PRIMARY KEY (case_id, axis));

CREATE TEMP VIEW unwanted_cases AS
SELECT id
FROM cases
WHERE EXISTS (SELECT 1 FROM wanted) AND ({{all:
    (EXISTS (SELECT 1 FROM wanted WHERE axis = '$name')
        AND ifnull($column, '') NOT IN (SELECT ifnull(value, '') FROM wanted WHERE axis = '$name')
        AND id NOT IN (SELECT case_id FROM implied JOIN wanted USING (axis, value) WHERE axis = '$name')) OR
}} FALSE);

-- A kernel without the parameter stays, so that a setting can be seen beside its rivals.
CREATE TEMP VIEW unwanted_params AS
SELECT params
FROM (SELECT DISTINCT params FROM kernels WHERE params IS NOT NULL), json_each(params) AS own
JOIN wanted ON lower(replace(axis, '_', '-')) = 'param:' || lower(replace(own.key, '_', '-'))
GROUP BY params, own.key
HAVING NOT max(own.value = wanted.value);

CREATE TEMP VIEW selected AS
SELECT *
FROM results
WHERE run_id IN wanted_runs
    AND case_id NOT IN unwanted_cases
    AND (params IS NULL OR params NOT IN unwanted_params)
    AND (NOT EXISTS (SELECT 1 FROM wanted WHERE axis = 'kernel') OR kernel IN (
        SELECT name FROM kernels, wanted
        WHERE axis = 'kernel' AND kernel_matches(value, name, peer)))
    AND (NOT EXISTS (SELECT 1 FROM wanted WHERE axis = 'device') OR device IN (
        SELECT name FROM devices, wanted WHERE axis = 'device' AND instr(lower(name), lower(value))));
