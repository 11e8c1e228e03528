-- The device and case of a result that the run measured itself.
SELECT kernels.device_id, cases.id
FROM cases
JOIN measurements ON measurements.run_id = :run_id AND measurements.case_id = cases.id
JOIN kernels ON kernels.id = measurements.kernel_id
JOIN devices ON devices.id = kernels.device_id
WHERE cases.name = :case_name AND devices.name = :device
ORDER BY devices.id
LIMIT 1;
