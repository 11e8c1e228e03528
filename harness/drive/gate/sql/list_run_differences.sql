-- What differs between the runs, besides the code, where they have a kernel and case in common.
WITH shared AS MATERIALIZED (
    SELECT DISTINCT
        baseline.device AS old_device, selected.device AS new_device,
        baseline.cache AS old_cache, selected.cache AS new_cache,
        baseline.driver AS old_driver, selected.driver AS new_driver,
        baseline.seed AS old_seed, selected.seed AS new_seed,
        baseline.threads_used AS old_threads, selected.threads_used AS new_threads,
        baseline.host AS old_host, selected.host AS new_host,
        -- Only release 0.1 did not count the samples that it proved.
        iif(baseline.proven IS NULL, 'that of release 0.1', 'today''s') AS old_method,
        iif(selected.proven IS NULL, 'that of release 0.1', 'today''s') AS new_method
    FROM baseline
    JOIN selected USING (case_id, kernel)
)
SELECT what, old, new, needs_force
FROM (
    SELECT 'devices' AS what, old_device AS old, new_device AS new, TRUE AS needs_force FROM shared
    UNION SELECT 'cache modes', old_cache, new_cache, TRUE FROM shared
    UNION SELECT 'drivers', old_driver, new_driver, FALSE FROM shared
    UNION SELECT 'seeds', old_seed, new_seed, FALSE FROM shared
    UNION SELECT 'thread counts', old_threads, new_threads, FALSE FROM shared
    UNION SELECT 'hosts', old_host, new_host, FALSE FROM shared
    UNION SELECT 'timing methods', old_method, new_method, FALSE FROM shared
)
WHERE old != new
ORDER BY needs_force DESC, what;
