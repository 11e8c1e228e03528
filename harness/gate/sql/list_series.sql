SELECT
    case_name,
    kernel,
    device,
    selected.cache,
    device_kind IN ('gpu', 'integrated'),
    run_id,
    runs.git_commit,
    runs.label,
    runs.started_at,
    runs.git_dirty,
    median_ns,
    result_id
FROM selected
JOIN runs ON runs.id = run_id
WHERE status = 'ok'
ORDER BY
    op, dtype, dist, "inner", rows, n, k, case_id, kernel, device, selected.cache, runs.started_at,
    run_id;
