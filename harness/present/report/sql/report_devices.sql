SELECT
    backend,
    name || iif(kind = 'software', ' (software)', '') AS device,
    driver,
    iif(read_bytes_per_second > 0,
        printf('%.*f GB/s', 2 * (read_bytes_per_second < 1e10), read_bytes_per_second / 1e9), NULL) AS read,
    iif(copy_bytes_per_second > 0,
        printf('%.*f GB/s', 2 * (copy_bytes_per_second < 1e10), copy_bytes_per_second / 1e9), NULL) AS copy,
    (SELECT replace(group_concat(DISTINCT library), ',', ', ') FROM kernels WHERE device_id = devices.id)
        AS libraries
FROM devices
WHERE run_id = :run_id
ORDER BY backend;
