-- The first columns are the axes, in the order of sb_by.
WITH changed_files AS (
    SELECT json_array({{files: $column,}} NULL) AS files
    FROM cases
    GROUP BY files
    HAVING count(DISTINCT input_digest) > 1
)
SELECT
    device || iif(device_kind = 'software', ' (software)', ''),
    cache || ' cache',
    {{all: $column,}}
    items,
    ifnull(input, dist) || iif(
        input_digest IS NOT NULL AND json_array({{files: $column,}} NULL) IN changed_files,
        ' (' || substr(input_digest, 1, 8) || ')', ''),
    result_id,
    run_id,
    iif(:every_run, kernel, series),
    peer,
    status,
    median_ns,
    p10_ns,
    p90_ns,
    keys_per_second / roof_share,
    keys,
    noise,
    min_ns,
    device_kind IN ('gpu', 'integrated'),
    work,
    iif(:every_run, NULL, ifnull(failures, iif(params IS NULL, NULL, fault))),
    kernel,
    params,
    case_id
FROM selected_with_work
LEFT JOIN newest_ids ON newest_ids.id = result_id
LEFT JOIN series_failures USING (series, device)
LEFT JOIN faults ON faulty_kernel = kernel
WHERE status != 'unsupported' AND (status != 'ok' OR median_ns IS NOT NULL)
    AND (:every_run OR series IS NOT NULL)
ORDER BY result_id;
