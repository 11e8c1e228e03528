SELECT
    backend,
    name || iif(kind = 'software', ' (software)', ''),
    iif(max(read_bytes_per_second) > 0,
        printf('%.*f GB/s', 2 * (max(read_bytes_per_second) < 1e10), max(read_bytes_per_second) / 1e9), NULL),
    iif(max(copy_bytes_per_second) > 0,
        printf('%.*f GB/s', 2 * (max(copy_bytes_per_second) < 1e10), max(copy_bytes_per_second) / 1e9), NULL),
    driver
FROM devices
WHERE run_id IN wanted_runs
GROUP BY backend, name, driver
ORDER BY backend;
