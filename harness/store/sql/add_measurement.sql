-- Two processes may resume one run; the first result stands.
INSERT INTO measurements (
    run_id, case_id, kernel_id, status, message, samples, median_ns, min_ns, p10_ns, p90_ns, noise,
    upload_ns, download_ns, scratch_bytes, threads_used, traits
) VALUES (
    :run_id, :case_id, :kernel_id, :status, :message, :samples, :median_ns, :min_ns, :p10_ns,
    :p90_ns, iif(:samples > 1, :noise, NULL), nullif(:upload_ns, 0), nullif(:download_ns, 0),
    iif(:status = 'ok' AND (SELECT plugin != '' FROM kernels WHERE id = :kernel_id),
        :scratch_bytes, NULL),
    nullif(:threads_used, 0), :traits
)
ON CONFLICT DO NOTHING
RETURNING id;
