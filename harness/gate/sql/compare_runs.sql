-- One row for each kernel and case of either run. A side without it has NULLs.
WITH both_runs AS (
    SELECT TRUE AS is_baseline, * FROM baseline
    UNION ALL
    SELECT FALSE, * FROM selected
)
SELECT
    case_name,
    kernel,
    min(device_kind IN ('gpu', 'integrated')),
    max(status) FILTER (WHERE is_baseline),
    max(status) FILTER (WHERE NOT is_baseline),
    max(message) FILTER (WHERE is_baseline),
    max(message) FILTER (WHERE NOT is_baseline),
    max(median_ns) FILTER (WHERE is_baseline),
    max(median_ns) FILTER (WHERE NOT is_baseline)
FROM both_runs
GROUP BY case_id, kernel
ORDER BY op, dtype, dist, "inner", rows, n, k, case_id, kernel;
