SELECT
    place,
    iif((SELECT count(*) FROM wanted_runs) > 1, listed.run_id, ''),
    case_name,
    kernel,
    status,
    median_ns,
    noise,
    min_ns,
    keys_per_second,
    roof_share,
    ifnull(beside.base_kernel, anywhere.base_kernel) = kernel,
    ifnull(beside.base_ns, anywhere.base_ns) / median_ns,
    work,
    ifnull(beside.base_work, anywhere.base_work),
    message,
    result.device,
    device_kind IN ('gpu', 'integrated'),
    fault,
    iif(median_ns IS NULL, NULL, proven || '/' || samples)
FROM listed
CROSS JOIN selected_with_work AS result USING (run_id, case_id)
LEFT JOIN baselines AS beside
    ON (beside.case_id, beside.run_id, beside.device) = (listed.case_id, listed.run_id, result.device)
LEFT JOIN baselines AS anywhere
    ON (anywhere.case_id, anywhere.run_id, anywhere.device) = (listed.case_id, listed.run_id, '')
LEFT JOIN faults ON faulty_kernel = kernel
ORDER BY place;
