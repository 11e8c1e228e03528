CREATE TEMP VIEW results_with_work AS
SELECT *, work_of(
    kernel, library, verified, iif(device_kind = 'cpu', threads_used, 0), trait_flags, traits, op,
    sorted AND k > 1, index_bytes, outputs, keys) AS work
FROM results;

CREATE TEMP VIEW selected_with_work AS
SELECT *, work_of(
    kernel, library, verified, iif(device_kind = 'cpu', threads_used, 0), trait_flags, traits, op,
    sorted AND k > 1, index_bytes, outputs, keys) AS work
FROM selected;
