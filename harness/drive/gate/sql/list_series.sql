-- Host threads bear only on a device that the host's cores run. A crash or a hang reports none, so
-- it takes the count of the run before it, or else of the first that has one.
WITH
    marked AS (
        SELECT
            *,
            iif(device_kind IN ('gpu', 'integrated'), 0, threads_used) AS reported_threads,
            count(threads_used) OVER runs_so_far AS reports
        FROM selected
        WHERE status != 'unsupported' AND (status != 'ok' OR median_ns IS NOT NULL)
        WINDOW runs_so_far AS (
            PARTITION BY case_id, kernel, device, cache ORDER BY started_at, run_id, result_id)
    )
SELECT
    case_name,
    kernel,
    device,
    cache,
    device_kind IN ('gpu', 'integrated'),
    run_id,
    git_commit,
    label,
    started_at,
    git_dirty,
    median_ns,
    result_id,
    ifnull(
        iif(status = 'ok', reported_threads, max(reported_threads) OVER (
            PARTITION BY case_id, kernel, device, cache, max(reports, 1))),
        0) AS series_threads,
    status,
    message,
    traits,
    proven IS NULL,
    keys
FROM marked
ORDER BY
    {{all: $column,}} case_id, kernel, device, cache, series_threads,
    started_at, run_id;
