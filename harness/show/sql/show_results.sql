-- Ordering the cases first leaves the far more numerous results a short key.
WITH case_places AS MATERIALIZED (
    SELECT
        id AS case_id,
        row_number() OVER (ORDER BY op, dtype, dist, input, segments, "inner", rows, n, k, id)
            AS place
    FROM cases
)
SELECT
    iif((SELECT count(*) FROM wanted_runs) > 1, run_id, ''),
    case_name,
    kernel,
    status,
    median_ns,
    noise,
    keys_per_second,
    roof_share,
    iif(kernel = peer_kernel, NULL, peer_ns / median_ns),
    message
FROM selected
JOIN case_places USING (case_id)
LEFT JOIN best_peers USING (run_id, case_id, device)
ORDER BY place, run_id, kernel;
