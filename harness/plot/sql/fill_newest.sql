-- A gate times two builds of one kernel, so its results count only where there are no others.
WITH named AS (
    SELECT
        *,
        kernel || iif(:by_run, ' (' || ifnull(label, 'run ' || run_id) || ')', '') AS series,
        run_id IN (SELECT id FROM runs WHERE kind = 'run') AS is_sweep
    FROM selected
),

aged AS (
    SELECT result_id, series, row_number() OVER (
        PARTITION BY case_id, device, cache, series
        ORDER BY is_sweep DESC, started_at DESC, result_id DESC) AS age
    FROM named
)

INSERT INTO newest_ids
SELECT result_id, series FROM aged WHERE age = 1;
