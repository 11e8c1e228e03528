-- Of one setting's results in a case, the newest comes first.
SELECT tuning, number, case_id, cases.name, median_ns, noise, min_ns
FROM measurements
CROSS JOIN swept_kernels USING (kernel_id)
CROSS JOIN cases ON cases.id = case_id
WHERE run_id IN wanted_runs
    AND (NOT EXISTS (SELECT 1 FROM wanted) OR measurements.id IN (SELECT result_id FROM selected))
ORDER BY tuning, case_id, number;
