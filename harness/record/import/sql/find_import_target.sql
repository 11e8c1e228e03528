-- The device and case of a result that the run measured itself.
-- Where its bandwidth could not be measured, none has 100 TB/s.
SELECT
    kernels.device_id,
    cases.id,
    -- With windows, only a result knows the keys, and it need not have read the short rows.
    min(ifnull(measurements.keys, cases.keys) * (ltrim(cases.dtype, 'bfiu') / 8),
        ifnull(measurements.moved_bytes, cases.moved_bytes)) * (ifnull(cases.k, 1) > 0) * 1e9
        / ifnull(nullif(devices.read_bytes_per_second, 0), 1e14),
    (SELECT cache = 'warm' FROM runs WHERE id = :run_id),
    devices.kind IN ('gpu', 'integrated'),
    measurements.keys,
    measurements.moved_bytes
FROM cases
JOIN measurements ON measurements.run_id = :run_id AND measurements.case_id = cases.id
JOIN kernels ON kernels.id = measurements.kernel_id
JOIN devices ON devices.id = kernels.device_id
WHERE cases.name = :case_name AND devices.name = :device
ORDER BY devices.id, measurements.keys IS NULL
LIMIT 1;
